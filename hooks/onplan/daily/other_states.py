"""Evaluates a task's claims once more: after a conflict, at the end of a range, and under another version of its plan.

Each function returns the claims with whatever more it finds against them.
"""

from collections.abc import Iterable
from functools import cache

from onplan.change import first_of
from onplan.daily.claims import About, Claim, as_doubts, claims_of, claims_on_files, claims_on_lines
from onplan.daily.task_work import TaskWork
from onplan.git.repository import Repository
from onplan.history.task_commits import TaskCommits
from onplan.jobs.stored import Outside
from onplan.plan.contract import Check
from onplan.rules.case import Governing
from onplan.verdict import Finding


class Conflicts:
    """Looks again after each merge that had a conflict in one of a task's files, which may have dropped its work."""

    def __init__(self, repository: Repository, commits: TaskCommits) -> None:
        self._history = commits.history
        self._tip = first_of(commits.parents) or ""
        self._on_both_sides = cache(self._changed_on_both_sides)
        self._conflicts = cache(lambda merge: repository.replayer.conflicts(self._history.commit(merge).parents))

    def looked_at(self, work: TaskWork, claims: list[Claim]) -> list[Claim]:
        for merge in self._history.merges_between(work.last, self._tip):
            paths = self._on_both_sides(merge) & work.touched
            if paths and (paths := paths & self._conflicts(merge)):
                claims = _with_failures(claims, self._lost_in(merge, paths, work))
        return claims

    def _changed_on_both_sides(self, merge: str) -> set[str]:
        """Return the paths that may have had a conflict. This spares having git redo every merge."""
        first, *others = self._history.commit(merge).parents
        paths: set[str] = set()
        for other in others:
            base = first_of(self._history.merge_bases([first, other]))
            if theirs := self._history.diff(base, other):
                paths |= theirs.keys() & self._history.diff(base, first).keys()
        return paths

    def _lost_in(self, merge: str, paths: set[str], work: TaskWork) -> dict[About, list[Finding]]:
        """Return the failures in those paths that the merge has, and the sides with the task's work had not."""
        parents = self._history.commit(merge).parents
        with_work = [oid for oid in parents if self._history.is_ancestor(work.last, oid)]
        without = [oid for oid in parents if not any(self._history.is_ancestor(own, oid) for own in work.oids)]
        before = work.tree_at(without[0]) if without else None
        lost = _new_failures(claims_on_files(work, merge, before), [])
        for parent in with_work if lost else ():
            lost = _new_failures(_as_claims(lost), claims_on_files(work, parent, before))
        for about, failures in lost.items():
            in_conflict = (found for found in failures if not found.path or found.path in paths)
            lost[about] = [_told(f"after the conflict in {merge[:10]}", found) for found in in_conflict]
        return lost


def undone_at(tip: str, work: TaskWork, claims: list[Claim]) -> dict[About, list[Finding]]:
    """Return what held once the task was finished, and no longer does at a later commit."""
    if tip == work.last:
        return {}
    return _new_failures([*claims_on_files(work, tip), *claims_on_lines(work, tip)], claims)


def held_to(outside: Outside, work: TaskWork, claims: list[Claim]) -> list[Claim]:
    """Return the claims as far as they also hold under the plan that a range lands on, where that differs.

    So a range proves nothing by loosening its plan. What fails there and is no claim here is added as one.
    """
    if not (other := _version_on_target(outside, work)):
        return claims
    of_target = claims_of(other)
    own = {_meaning(claim.about): claim.about for claim in claims}
    kept = {_meaning(claim.about) for claim in of_target}
    # Any check that the range has added or changed may be a weaker form of one that it has dropped.
    weaker = [about for meaning, about in own.items() if isinstance(about, Check) and meaning not in kept]
    since_added = _checks_since_added(outside, work, of_target)
    doubts: dict[About, list[Finding]] = {}
    lacking = []
    for claim in of_target:
        is_check = isinstance(claim.about, Check)
        is_own = _meaning(claim.about) in own
        if claim.holds or (is_check and is_own) or claim.about in {new.about for new in since_added}:
            continue
        failures = [_told(f"as {outside.name} has the plan", found) for found in as_doubts(claim.failures)]
        for about in weaker if is_check else [claim.about]:
            doubts.setdefault(about, []).extend(failures)
        if not is_own:
            lacking.append(claim._replace(failures=failures))
    return [*_with_failures(claims, doubts), *lacking, *since_added]


def failed_checks_since_added(outside: Outside, work: TaskWork) -> list[Claim]:
    """Return each check that the target has added to the task since the range left it, and that the work fails."""
    other = _version_on_target(outside, work)
    return _checks_since_added(outside, work, claims_of(other)) if other else []


def _checks_since_added(outside: Outside, work: TaskWork, of_target: list[Claim]) -> list[Claim]:
    known: set[About] = set()
    for version in filter(None, (work, work.under(outside.base))):
        known.update(map(_meaning, version.task.contract.checks))
    found = []
    for claim in of_target:
        if isinstance(claim.about, Check) and _meaning(claim.about) not in known and not claim.holds:
            failures = [_told(f"by a check that {outside.name} has since added", one) for one in claim.failures]
            found.append(claim._replace(failures=failures))
    return found


def _version_on_target(outside: Outside, work: TaskWork) -> TaskWork | None:
    """Return the work under the target's version of its task, or None if that has none or the same."""
    return None if _is_the_same(work, outside.target) else work.under(outside.target)


def _is_the_same(work: TaskWork, other: Governing) -> bool:
    """Return True if the other plans have the task's plan and its given files as they are."""
    given = (listed.given for listed in work.scope.files if listed.given)
    has_same_files = all(work.plans.given.entry(path) == other.given.entry(path) for path in given)
    return has_same_files and work.plans.catalog.reads_the_same(work.task.plan, other.catalog)


def _meaning(about: About) -> About:
    """Return what is the same for one claim in two versions of a plan."""
    return about._replace(line=0) if isinstance(about, Check) else about


def _new_failures(later: Iterable[Claim], earlier: Iterable[Claim]) -> dict[About, list[Finding]]:
    known = {(claim.about, failure.path) for claim in earlier for failure in claim.failures}
    found = {claim.about: [new for new in claim.failures if (claim.about, new.path) not in known] for claim in later}
    return {about: failures for about, failures in found.items() if failures}


def _as_claims(failures: dict[About, list[Finding]]) -> list[Claim]:
    return [Claim(about, 0, found) for about, found in failures.items()]


def _with_failures(claims: list[Claim], more: dict[About, list[Finding]]) -> list[Claim]:
    """Return the claims with more failures. One about a path that the claim fails on already adds nothing."""
    new = _new_failures(_as_claims(more), claims)
    return [claim._replace(failures=[*claim.failures, *new.get(claim.about, ())]) for claim in claims]


def _told(when: str, failure: Finding) -> Finding:
    return failure._replace(message=f"{when}, {failure.message}")
