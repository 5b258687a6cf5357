"""Evaluates each thing that a plan says of its task, on the task's commits and files. `done` and `review` read these.

Nothing here goes by what a commit's verdict found. That was reached under the plan of its time, by rules that skip
what they cannot judge.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from onplan.base.paths import Patterns, is_single_path
from onplan.change import FileChange, Tree
from onplan.checks.evaluator import Failure
from onplan.daily.task_work import TaskWork
from onplan.plan.contract import Check, Edit, Listed
from onplan.rules import diff_stat, exact_edits, given_files, plan_edit, scope
from onplan.rules.case import PAST_TENSE, Case
from onplan.verdict import Finding

About = Literal["scope", "required files", "given files", "exact edits", "figures"] | Check
_MOST_FAILURES = 50  # of one check


class Claim(NamedTuple):
    """One thing that the plan says, and what its evaluation found against it.

    An error among the `failures` is work that is left. A warning only keeps the claim from being proven: it cannot be
    told, or no further commit could mend it.
    """

    about: About
    amount: int  # of the files, edits or figures; for "scope", of the other tasks that share its commits
    failures: list[Finding]

    @property
    def holds(self) -> bool:
        return not self.failures


def claims_of(work: TaskWork) -> list[Claim]:
    """Return all the claims of a task, evaluated on its commits and its finished files."""
    on_each_commit = (_on_each_commit(work, check) for check in _checks_of_lines(work))
    return [*scope_claim(work), *claims_on_files(work, work.last), *on_each_commit]


def claims_on_files(work: TaskWork, commit: str, before: Tree | None = None) -> list[Claim]:
    """Return the claims that are about how the files end, evaluated at the task's last commit or a later one.

    `before` has the files without the task's work, if those are not the ones from before its first commit.
    """
    claims = [*_required_files(work, commit, before or work.before), *_given_files(work, commit)]
    if not work.task.takes_several_commits:  # else the prose may show a file on the way
        claims += [*_exact_edits(work, commit), *_figures(work, commit)]
    claims += _checks(work, commit)
    return _without_ignored_files(work, commit, claims)


def claims_on_lines(work: TaskWork, commit: str) -> Iterator[Claim]:
    """Yield `never_adds` and `only_adds`, evaluated on all that the task's files go through up to a later commit."""
    if not (checks := _checks_of_lines(work)):
        return
    # A pattern is left to the files that the task changes, or all later work would have to meet it.
    named = (work.evaluator(work.last).selection(check).file for check in checks)
    evaluator = work.evaluator_of(work.change_up_to(commit, filter(None, named)))
    for check in checks:
        failures = islice(evaluator.failures(check), _MOST_FAILURES)
        yield Claim(check, 1, [_finding(work, "checks", failure, check) for failure in failures])


def _checks_of_lines(work: TaskWork) -> list[Check]:
    is_on = work.config.level("checks") != "off"
    return [check for check in work.task.contract.checks if is_on and check.is_for_each_commit]


def scope_claim(work: TaskWork) -> Iterator[Claim]:
    """Yield the claim that the commits keep to the list. A spec's box has none.

    A stray stays in history whatever follows, so it is for its commit's verdict to keep the task from being done.
    """
    if work.task.box or not work.task.contract.is_readable or work.config.level("scope") == "off":
        return
    failures: list[Finding] = []
    sharers = 0
    for judged in work.own:
        others = work.others_in(judged)
        sharers += len(others)
        case = work.case_of(judged.change, others)
        failures += as_doubts([*scope.unlisted(case), *plan_edit.check(case)])
    yield Claim("scope", sharers, failures)


def _required_files(work: TaskWork, commit: str, before: Tree) -> Iterator[Claim]:
    required = [listed for listed in work.scope.files if listed.required]
    failures = []
    for listed in required:
        file = FileChange(listed.path, before.entry(listed.path), work.tree_at(commit).entry(listed.path))
        planned = f"but the plan has it {PAST_TENSE[listed.action]}"
        if actual := _wrong_end(work, listed, file):
            failures.append(
                _finding(work, "diff-stat", Failure(f"{file.path} is {actual}, {planned}", file.path), listed)
            )
        elif actual := _wrong_start(work, listed):
            doubt = Failure(f"{file.path} {actual}, {planned}", file.path, is_sure=False)
            failures.append(_finding(work, "diff-stat", doubt, listed))
    if required:
        yield Claim("required files", len(required), failures)


def _wrong_end(work: TaskWork, listed: Listed, file: FileChange) -> str | None:
    """Return how a required file ends otherwise than its entry says, in words that follow "PATH is"."""
    if listed.path not in work.touched and listed.action != "delete":
        if not file.new:
            return "missing"
        is_in_place = any(diff_stat.is_in_place(listed, file.new, given) for given in (work.plans.given, work.before))
        if is_in_place:
            return None
        unchanged = "unchanged by the task's commits"
        return f"there from before, and {unchanged}" if listed.action == "create" and file.old else unchanged
    if diff_stat.ends_as_planned(listed, file):
        return None
    if listed.action == "delete":
        return "still there"
    return "back as it was" if file.new else "deleted"


def _wrong_start(work: TaskWork, listed: Listed) -> str | None:
    """Return, in words that follow its path, that a file to create was there already, or the reverse."""
    existed = work.before.entry(listed.path) is not None
    is_given_in_place = listed.given and listed.path not in work.touched
    if diff_stat.starts_as_planned(listed, existed) or is_given_in_place or work.plans.catalog.is_log(listed.path):
        return None
    return "was there before the task" if existed else "was not there before the task"


def _given_files(work: TaskWork, commit: str) -> Iterator[Claim]:
    copies: dict[str, tuple[str, Listed]] = {}  # each path, with its given file and its entry
    for listed in work.scope.files:
        if listed.given and not is_single_path(listed.path):
            paths = filter(Patterns([listed.path]).__contains__, sorted(work.touched))
            copies |= {path: (listed.given + path, listed) for path in paths}
        elif listed.given and (listed.required or listed.path in work.touched):
            copies[listed.path] = (listed.given, listed)
    if not copies or work.config.level("given-files") == "off":
        return
    case = work.case_of(work.change_up_to(commit))
    failures = []
    for path, (source, listed) in copies.items():
        found = given_files.check_copy(case, work.task, path, source)
        placed = [finding._replace(plan=work.task.plan, plan_line=listed.line) for finding in found]
        failures += as_doubts(placed) if placed and work.may_be_anothers(path) else placed
    yield Claim("given files", len(copies), failures)


def _exact_edits(work: TaskWork, commit: str) -> Iterator[Claim]:
    if work.scope.edits and work.config.level("exact-edits") != "off":
        failures = []
        for path, edits in work.scope.edits.items():
            found = _unmade_edits(work, commit, path, edits)
            failures += as_doubts(found) if found and work.may_be_anothers(path) else found
        yield Claim("exact edits", len(work.task.contract.edits), failures)


def _unmade_edits(work: TaskWork, commit: str, path: str, edits: list[Edit]) -> list[Finding]:
    """A file must get its edits and no other change. Once it has, later work may change the rest of it."""
    owners = dict.fromkeys(edits, work.task)

    def case_at(oid: str) -> Case:
        return work.case_of(work.change_up_to(oid))

    found = list(exact_edits.check_file(case_at(commit), path, owners))
    if not found and path not in work.task.contract.partly_edited:
        return []
    earlier = (oid for oid in work.oids if oid != commit)
    was_as_planned = not found or any(not any(exact_edits.check_file(case_at(oid), path, owners)) for oid in earlier)
    if was_as_planned:
        return list(exact_edits.check_file(case_at(commit), path, owners, only_the_edits=True))
    if any(judged.identity.squash and judged.identity.squash.amended for judged in work.own):
        # A follow-up is folded in, so the other changes may be its own.
        return list(exact_edits.check_file(case_at(commit), path, owners, only_the_edits=True)) or as_doubts(found)
    return found


def _figures(work: TaskWork, commit: str) -> Iterator[Claim]:
    """The figures are those of one commit. With a follow-up or in a squash, none is left that they describe."""
    count = len(work.scope.numbers) + len(work.scope.lengths)
    if not count or work.config.level("diff-stat") == "off" or len(work.own) > 1 or work.may_be_anothers(None):
        return
    case = work.case_of(work.own[0].change)
    failures = as_doubts(diff_stat.wrong_figures(case, case.scopes[0]))
    for _, length in work.scope.lengths if commit != work.last else ():
        found = work.evaluator(commit).failures(length.widened(work.config.tolerance))
        failures += as_doubts(_finding(work, "diff-stat", failure, length) for failure in found)
    yield Claim("figures", count, failures)


def _checks(work: TaskWork, commit: str) -> Iterator[Claim]:
    evaluator = work.evaluator(commit)
    for check in work.task.contract.checks:
        is_held = check.rule == "checks" or check.kind == "search" or not work.task.takes_several_commits
        if (
            check.rule == "diff-stat"
            or check.is_for_each_commit
            or not is_held
            or work.config.level(check.rule) == "off"
        ):
            continue
        failures = list(islice(evaluator.failures(check), _MOST_FAILURES)) or evaluator.if_idle(check, work.touched)
        yield Claim(check, 1, [_finding(work, check.rule, failure, check) for failure in failures])


def _on_each_commit(work: TaskWork, check: Check) -> Claim:
    """Evaluate `never_adds` or `only_adds`. What a later commit of the task has mended is not left to do."""
    failures: list[Failure] = []
    for judged in work.own:
        failures += islice(work.evaluator_of(judged.change).failures(check), _MOST_FAILURES)
    is_left = bool(failures) and any(work.evaluator_of(work.as_one_commit).failures(check))
    failures = [failure._replace(is_sure=is_left and not work.may_be_anothers(failure.path)) for failure in failures]
    failures = failures or work.evaluator(work.last).if_idle(check, work.touched)
    return Claim(check, 1, [_finding(work, "checks", failure, check) for failure in failures])


def _without_ignored_files(work: TaskWork, commit: str, claims: list[Claim]) -> list[Claim]:
    """Return the claims, with what they ask of an absent file that git ignores only in doubt: no commit can have it."""
    tree = work.tree_at(commit)
    paths = {failure.path for claim in claims for failure in claim.failures if failure.path}
    absent = [path for path in sorted(paths - work.touched) if not tree.entry(path)]
    if not (ignored := diff_stat.ignored_among(absent, work.scope, tree.entry)):
        return claims

    def softened(failure: Finding) -> Finding:
        if failure.path not in ignored:
            return failure
        return failure._replace(message=diff_stat.IS_IGNORED.format(failure.path), severity="warning")

    return [claim._replace(failures=list(map(softened, claim.failures))) for claim in claims]


def _finding(work: TaskWork, rule: str, failure: Failure, source: Check | Listed) -> Finding:
    finding = Finding(rule, failure.message, "", failure.path, failure.line, work.task.plan, source.line)
    return finding._replace(detail=failure.detail, severity="error" if failure.is_sure else "warning")


def as_doubts(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings as failures that keep a claim from being proven, and leave nothing to do."""
    return [finding._replace(severity="warning") for finding in findings]
