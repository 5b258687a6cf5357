"""A squash is the sum of its commits. The classifier reads each item that it lists, and this module adds them up."""

from collections.abc import Iterator
from functools import cached_property

from onplan.catalog.catalog import Catalog
from onplan.change import Change, Step
from onplan.history.classify.exemptions import exempt_paths
from onplan.history.classify.identity import Claim, Identity, Item, Squash, claims_on
from onplan.history.classify.nominations import RevertSearch, picks
from onplan.history.classify.replays import ReplayCheck
from onplan.history.classify.rivals import Chooser
from onplan.history.classify.squash_tasks import SquashTasks
from onplan.history.commits import TaskCommits
from onplan.plan.model import Task
from onplan.scope.scope import Scope

_MOST_LANDED_REVERTS = 4

_StepsByItem = dict[Item, Step]


class SquashSum:
    """Adds up the items of one change.

    `own` is the claim that its title makes. `work` holds its paths that are not planning; it is empty for a change
    that cannot be a forge's or git's squash.
    """

    def __init__(
        self,
        change: Change,
        commits: TaskCommits,
        chooser: Chooser,
        catalog: Catalog,
        own: Claim | None,
        items: list[Item],
        work: list[str],
    ) -> None:
        self._change = change
        self._commits = commits
        self._tasks = SquashTasks(change, commits, chooser, catalog)
        self._own = own
        self._listed_commits = [item for item in items if item.is_commit]
        self._items = _without_cancelled(items, self._tasks)
        self._work = work

    def identity(self) -> Identity | None:
        """Return what the items come to, or None if nothing shows that the change is a squash of them."""
        # Items are first taken for the reverts and backports that they may be. If git disagrees, their words count.
        for steps in self._steps_to_try():
            if (identity := self._of_tasks(steps)) and (identity := self._with_replay(identity, steps)):
                return self._with_kind(identity)
        identity = self._of_tasks({})
        return self._with_kind(identity) if identity else None

    def _steps_to_try(self) -> Iterator[_StepsByItem]:
        """Yield the sets of items to have git replay."""
        steps = {item: step for item in self._items if (step := self._step_of(item))}
        reverts = [(item, step) for item, step in steps.items() if item.is_revert]
        if len(reverts) < len(steps):
            yield steps
        # The list of a stacked request may start with reverts that have landed already.
        for landed in range(min(len(reverts), _MOST_LANDED_REVERTS + 1)):
            yield dict(reverts[landed:])

    def _step_of(self, item: Item) -> Step | None:
        """Return what git would do to make the item, if its message says that it reverts or copies a commit."""
        if not item.is_commit or len(self._change.parents) != 1 or self._tasks.has_landed(item):
            return None
        change, records = self._change.with_message(item.message), self._commits.records
        if item.is_revert and item.message.reverts:
            step = RevertSearch(change, records.history, item.message.reverts).likeliest()
            return step if step and step.source and not self._commits.is_reverted(step.source) else None
        return next(picks(change, records.history, records.branches), None)

    def _of_tasks(self, steps: _StepsByItem) -> Identity | None:
        """Add up all the items but those with a step, as a commit of kind `task`, which may yet have no claims."""
        undone = tuple(step for item, step in steps.items() if item.is_revert)
        items = [item for item in self._items if item not in steps]
        redone = [item for item in items if self._is_undone_by(undone, item)]
        live = [item for item in items if item in redone or not self._tasks.has_landed(item)]
        # A revert and the redoing of its task may cancel out, so no changed file need bear that task out.
        listed = [*self._tasks.carried_out(self._own, live), *(claim for item in redone for claim in item.claims)]
        logged = self._tasks.logged() if self._work and not steps else []
        if not listed and not logged and not self._is_list_of_commits:
            return None
        claims = self._tasks.with_unlisted([*self._claim_by_title, *listed], logged, live)
        return self._with_doubt(Identity("task", claims, squash=self._squash(claims, live, redone, undone)), live)

    @property
    def _claim_by_title(self) -> list[Claim]:
        """The title's claim. If a listed commit has the same subject, only that commit's claim counts."""
        is_listed = any(item.message.title == self._change.message.title for item in self._listed_commits)
        return [self._own] if self._own and not is_listed else []

    @cached_property
    def _is_list_of_commits(self) -> bool:
        """Whether the items are commits. Under a task's own subject they may be just the points of its body."""
        if self._own:
            return any(item.identity or item.is_revert for item in self._listed_commits)
        return bool(self._listed_commits)

    def _is_undone_by(self, undone: tuple[Step, ...], item: Item) -> bool:
        """Return True if the squash reverts the commit that the item's subject has, so that the item redoes it."""
        landed = (self._commits.commit_for(task, subject) for task, subjects in item.claims for subject in subjects)
        return bool(undone) and not {step.source for step in undone}.isdisjoint(landed)

    def _squash(
        self, claims: tuple[Claim, ...], live: list[Item], redone: list[Item], undone: tuple[Step, ...]
    ) -> Squash:
        commits = [item for item in live if item.is_commit] if self._is_list_of_commits else []
        of_no_task = [item for item in commits if not item.identity]
        granted = self._granted_to(of_no_task)
        has_unplanned = any(map(self._tasks.needs_no_subject, of_no_task))
        return Squash(
            followed=self._tasks.followed(live, claims),
            amended=self._tasks.amended(self._own, live, claims) | {task.key for task in _tasks_of(redone)},
            granted=granted,
            undone=undone,
            has_unplanned=has_unplanned,
            commit_count=len(commits) if granted or has_unplanned else len(commits) - len(of_no_task),
            listed_cells=frozenset(task.log_cell for task in _tasks_of(self._listed_commits)),
        )

    def _granted_to(self, of_no_task: list[Item]) -> frozenset[str]:
        """Return the changed paths that these items may have changed, as planning or as exempt commits."""
        if not of_no_task:
            return frozenset()
        planning = self._change.files.keys() - self._work
        changes = (self._change.with_message(item.message) for item in of_no_task)
        exempt = (path for change in changes for path in exempt_paths(change, self._work, self._commits.config))
        return frozenset(path for path in [*planning, *exempt] if not self._commits.catalog.is_log(path))

    def _with_doubt(self, identity: Identity, live: list[Item]) -> Identity:
        """If a task is listed only under other words than its planned subject, put it first and say so."""
        worded_well = _tasks_of([item for item in live if item.identity and not item.identity.doubt])
        doubted = {task.key for task in _tasks_of([item for item in live if item.is_commit])}
        doubted -= {task.key for task in [*worded_well, *(claim.task for claim in self._claim_by_title)]}
        if doubted.isdisjoint(task.key for task in identity.tasks):
            return identity
        claims = sorted(identity.claims, key=lambda claim: claim.task.key not in doubted)
        return identity._replace(claims=tuple(claims), doubt="reworded")

    def _with_replay(self, identity: Identity, steps: _StepsByItem) -> Identity | None:
        """Add the reverts and backports, if their steps give all that the other items do not account for."""
        change, commits, squash = self._change, self._commits, identity.squash
        assert squash
        scopes = [Scope(task, change.before, change.files) for task in [*identity.tasks, *squash.followed]]

        def is_other_work(path: str) -> bool:
            return path in squash.granted or any(scope.allows(path, commits.config) for scope in scopes)

        replayed = ReplayCheck(change, commits.history, commits.catalog, is_other_work).best([tuple(steps.values())])
        if not replayed:
            return None
        stepped = {path for step in steps.values() for path in commits.history.diff(*step)}
        sources = (step.result for item, step in steps.items() if not item.is_revert and step.result)
        originals = [original for original in map(commits.records.of_original, sources) if original.kind == "task"]
        return identity._replace(
            replayed=replayed,
            copied=tuple(tie for original in originals for tie in original.ties),
            squash=squash._replace(granted=squash.granted | stepped | replayed.exact | replayed.conflicts),
        )

    def _with_kind(self, identity: Identity) -> Identity | None:
        """Give the sum the first kind that it has a part of: task, follow-up, revert or backport, exempt. Else None."""
        squash = identity.squash
        assert squash
        if identity.claims:
            return identity
        if squash.followed:
            claims = claims_on(squash.followed)
            return identity._replace(kind="follow-up", claims=claims, squash=squash._replace(followed=()))
        if identity.replayed:
            return identity._replace(kind="revert" if squash.undone else "backport")
        is_exempt = bool(self._work) and squash.granted.issuperset(self._work)
        return identity._replace(kind="exempt") if is_exempt else None


def _tasks_of(items: list[Item]) -> list[Task]:
    return [claim.task for item in items for claim in item.claims]


def _without_cancelled(items: list[Item], tasks: SquashTasks) -> list[Item]:
    """Return the items less each one that a later item reverts, and less that revert. A revert may be reverted too.

    A reverted item may itself be a squash, whose own list follows it. Only the change shows where that list ends.
    """
    cancelled: set[Item] = set()
    for n, item in reversed(list(enumerate(items))):
        if item.is_revert and item.message.reverts and item not in cancelled:
            named = item.message.reverts
            earlier = (other for other in reversed(items[:n]) if other not in cancelled)
            target = next((other for other in earlier if named.names_by_words(other.message)), None)
            if target and not tasks.has_landed(target):
                is_a_squash = target.message.title != target.message.subject
                between = items[items.index(target) + 1 : n] if is_a_squash else []
                cancelled |= {item, target, *filter(tasks.is_missing, between)}
    return [item for item in items if item not in cancelled]
