"""Which tasks a squash carries out and follows up, from its items and from the rows that the log gains.

A body may mention tasks that its commit does not carry out, so an item counts only if the change bears it out.

A squash is the sum of its commits. The classifier reads each item that it lists, and this module adds them up.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import row_key
from onplan.change import Change, Step
from onplan.history.classify.identity import Attribution, Identity, Squash, SquashItem, attributions_to, merged
from onplan.history.classify.naming import Chooser
from onplan.history.classify.planning import exempt_paths
from onplan.history.classify.replays import ReplayCheck, RevertSearch, picks
from onplan.history.likeness import lists_any, touches
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.verdict import TaskKey

_MOST_LANDED_REVERTS = 4

_StepsByItem = dict[SquashItem, Step]


class SquashTasks:
    """Sorts the items of one squash into open tasks, tasks that have landed already, and follow-ups."""

    def __init__(self, change: Change, commits: TaskCommits, chooser: Chooser, catalog: Catalog) -> None:
        self._change = change
        self._commits = commits
        self._config = commits.config
        self._chooser = chooser
        self._new_rows = chooser.new_rows
        self._catalog = catalog

    def has_landed(self, item: SquashItem) -> bool:
        """Return True if the item has a planned subject that already has its commit."""
        return any(
            self._commits.commit_for(task, subject) for task, subjects in item.attributions for subject in subjects
        )

    def carried_out(self, own: Attribution | None, items: list[SquashItem]) -> list[Attribution]:
        """Return the attributions of those items for open tasks that the change bears out.

        `own` is the attribution that the squash's title makes.
        """
        listed = [attribution for item in items if self._is_work_on_a_task(item) for attribution in item.attributions]
        if not listed:
            return []
        if own:
            paths = self._paths_beyond(own.task)
            return [attribution for attribution in listed if self._is_shown_by(attribution.task, paths)]
        # Under a title that is no task's, one task that is carried out makes the whole list a list of commits.
        return listed if any(self._is_mostly_there(attribution.task) for attribution in listed) else []

    def logged(self) -> list[Task]:
        """Return the open tasks that gain a row, if there are two or more: that makes a squash, whatever its title."""
        if len(self._new_rows.cells) < 2:
            return []
        tasks = []
        for log, cell in self._new_rows.cells:
            owners = (task for task in self._catalog.lookup(row_key(cell)) if self._new_rows.place_of(task)[0] == log)
            tasks += self._chooser.best([task for task in owners if TaskState(task, self._commits).takes_commits])[:1]
        tasks = [task for task in tasks if not self._is_only_its_old_row(task)]
        return tasks if len(tasks) > 1 else []

    def _is_only_its_old_row(self, task: Task) -> bool:
        """Return True if a reverted task's work is not back. Git's union merge can bring its row back in a rebase."""
        is_there = all(path in self._change.files for path in self._required_paths(task))
        return not is_there and self._commits.was_reverted(task)

    def is_missing(self, item: SquashItem) -> bool:
        """Return True if the item is a task's commit, and the change does not have that task's work."""
        is_task = bool(item.identity and item.identity.kind == "task")
        return is_task and not any(self._is_mostly_there(attribution.task) for attribution in item.attributions)

    def with_unlisted(
        self, attributions: list[Attribution], logged: list[Task], items: list[SquashItem]
    ) -> tuple[Attribution, ...]:
        """Add the open tasks that only a row or a trailer of the body names."""
        attributed = {attribution.task.key for attribution in attributions}
        by_row = [
            Attribution(t, tuple(TaskState(t, self._commits).unused_subjects()))
            for t in logged
            if t.key not in attributed
        ]
        by_trailer = (
            attribution
            for item in items
            if item.identity and item.identity.kind == "task" and not item.identity.doubt and not item.is_commit
            for attribution in item.attributions
            if not attribution.subjects
        )
        return merged([*attributions, *by_row, *by_trailer])

    def followed(self, items: list[SquashItem], attributions: tuple[Attribution, ...]) -> tuple[Task, ...]:
        """Return the finished tasks that items follow up."""
        tasks = [
            attribution.task
            for item in items
            if item.identity and item.identity.kind == "follow-up" and self._would_pass(item)
            for attribution in item.attributions
        ]
        if self._has_suggestions(items):
            tasks += self._lately_finished()
        attributed = {attribution.task.key for attribution in attributions}
        return tuple({task.key: task for task in tasks if task.key not in attributed}.values())

    def amended(
        self, own: Attribution | None, items: list[SquashItem], attributions: tuple[Attribution, ...]
    ) -> frozenset[TaskKey]:
        """Return the squash's own tasks that it also holds a follow-up of, so that their files need not be exact."""
        if self._has_suggestions(items):
            return frozenset(attribution.task.key for attribution in attributions)
        if not self._may_follow_up:
            return frozenset()
        by_trailer: Counter[TaskKey] = Counter()
        by_subject = {own.task.key} if own else set()
        for item in items:
            for task, _ in item.attributions:
                if task.planned_subject(item.message.title):
                    by_subject.add(task.key)
                elif item.is_commit and item.message.task_ids:
                    by_trailer[task.key] += 1
        return frozenset(key for key, count in by_trailer.items() if count + (key in by_subject) > 1)

    def needs_no_subject(self, item: SquashItem) -> bool:
        """Return True if the item would pass as a commit whatever its subject, by the config or by its own waiver."""
        if self._config.level("subject") != "error":
            return True
        has_waiver = any(waiver.rule == "subject" and waiver.reason for waiver in item.message.waivers)
        return has_waiver and self._config.can_waive("subject")

    @property
    def _may_follow_up(self) -> bool:
        return self._config.follow_ups or self._config.level("subject") != "error"

    def _would_pass(self, item: SquashItem) -> bool:
        """Return True if the rule `subject` would have let the item through, as a commit of its own."""
        return bool(item.identity and not item.identity.doubt) or (item.is_commit and self.needs_no_subject(item))

    def _is_work_on_a_task(self, item: SquashItem) -> bool:
        if not item.identity or item.identity.kind != "task" or not self._would_pass(item):
            return False
        return item.is_commit or any(attribution.subjects for attribution in item.attributions)

    def _has_suggestions(self, items: list[SquashItem]) -> bool:
        return self._may_follow_up and any(item.is_commit and item.message.applies_suggestions for item in items)

    def _lately_finished(self) -> list[Task]:
        """Return the recent tasks whose files the change touches, any of which a suggestion may have been for."""
        recent = self._commits.recent_tasks()
        return [t for t in recent if touches(self._change, t, self._catalog) and self._commits.has_commit(t)]

    def _is_shown_by(self, task: Task, paths: Collection[str]) -> bool:
        return lists_any(task, self._change.before, paths, self._catalog) or self._new_rows.has_row_for(task)

    def _is_mostly_there(self, task: Task) -> bool:
        """Under a title that is no task's, one shared file is too little: it takes the row, or most of the files."""
        if not touches(self._change, task, self._catalog):
            return False
        if task.takes_several_commits:
            return True
        if self._new_rows.cells:
            return self._new_rows.has_row_for(task)
        required = self._required_paths(task)
        return not required or 2 * sum(path in self._change.files for path in required) > len(required)

    def _required_paths(self, task: Task) -> list[str]:
        files = Scope(task, self._change.before, self._change.files).files
        return [listed.path for listed in files if listed.required and not self._catalog.is_log(listed.path)]

    def _paths_beyond(self, own: Task) -> Collection[str]:
        """Return the changed paths that could be another task's work, in a commit under this task's subject."""
        change = self._change
        is_plainly_a_squash = any(map(own.planned_subject, change.message.listed_subjects))
        if is_plainly_a_squash or len(self._new_rows.cells) > 1:
            return change.files
        scope = Scope(own, change.before, change.files)
        return dict.fromkeys(path for path in change.files if not scope.allows(path, self._config))


class SquashSum:
    """Adds up the items of one change.

    `own` is the attribution by its title. `work` holds its paths that are not planning; it is empty for a change
    that cannot be a forge's or git's squash.
    """

    def __init__(
        self,
        change: Change,
        commits: TaskCommits,
        chooser: Chooser,
        catalog: Catalog,
        own: Attribution | None,
        items: list[SquashItem],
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

    def _step_of(self, item: SquashItem) -> Step | None:
        """Return what git would do to make the item, if its message says that it reverts or copies a commit."""
        if not item.is_commit or len(self._change.parents) != 1 or self._tasks.has_landed(item):
            return None
        change, records = self._change.with_message(item.message), self._commits.records
        if item.is_revert and item.message.reverts:
            step = RevertSearch(change, records.history, item.message.reverts).likeliest()
            return step if step and step.source and not self._commits.is_reverted(step.source) else None
        return next(picks(change, records.history, records.branches), None)

    def _of_tasks(self, steps: _StepsByItem) -> Identity | None:
        """Add up all the items but those with a step, as a commit of kind `task`, which may yet have no task."""
        undone = tuple(step for item, step in steps.items() if item.is_revert)
        items = [item for item in self._items if item not in steps]
        redone = [item for item in items if self._is_undone_by(undone, item)]
        live = [item for item in items if item in redone or not self._tasks.has_landed(item)]
        # A revert and the redoing of its task may cancel out, so no changed file need bear that task out.
        listed = [
            *self._tasks.carried_out(self._own, live),
            *(attribution for item in redone for attribution in item.attributions),
        ]
        logged = self._tasks.logged() if self._work and not steps else []
        if not listed and not logged and not self._is_list_of_commits:
            return None
        attributions = self._tasks.with_unlisted([*self._attribution_by_title, *listed], logged, live)
        return self._with_doubt(
            Identity("task", attributions, squash=self._squash(attributions, live, redone, undone)), live
        )

    @property
    def _attribution_by_title(self) -> list[Attribution]:
        """The title's attribution. If a listed commit has the same subject, only that commit's attribution counts."""
        is_listed = any(item.message.title == self._change.message.title for item in self._listed_commits)
        return [self._own] if self._own and not is_listed else []

    @cached_property
    def _is_list_of_commits(self) -> bool:
        """Whether the items are commits. Under a task's own subject they may be just the points of its body."""
        if self._own:
            return any(item.identity or item.is_revert for item in self._listed_commits)
        return bool(self._listed_commits)

    def _is_undone_by(self, undone: tuple[Step, ...], item: SquashItem) -> bool:
        """Return True if the squash reverts the commit that the item's subject has, so that the item redoes it."""
        landed = (
            self._commits.commit_for(task, subject) for task, subjects in item.attributions for subject in subjects
        )
        return bool(undone) and not {step.source for step in undone}.isdisjoint(landed)

    def _squash(
        self,
        attributions: tuple[Attribution, ...],
        live: list[SquashItem],
        redone: list[SquashItem],
        undone: tuple[Step, ...],
    ) -> Squash:
        commits = [item for item in live if item.is_commit] if self._is_list_of_commits else []
        of_no_task = [item for item in commits if not item.identity]
        granted = self._granted_to(of_no_task)
        has_unplanned = any(map(self._tasks.needs_no_subject, of_no_task))
        return Squash(
            followed=self._tasks.followed(live, attributions),
            amended=self._tasks.amended(self._own, live, attributions) | {task.key for task in _tasks_of(redone)},
            granted=granted,
            undone=undone,
            has_unplanned=has_unplanned,
            commit_count=len(commits) if granted or has_unplanned else len(commits) - len(of_no_task),
            listed_cells=frozenset(task.log_cell for task in _tasks_of(self._listed_commits)),
        )

    def _granted_to(self, of_no_task: list[SquashItem]) -> frozenset[str]:
        """Return the changed paths that these items may have changed, as planning or as exempt commits."""
        if not of_no_task:
            return frozenset()
        planning = self._change.files.keys() - self._work
        changes = (self._change.with_message(item.message) for item in of_no_task)
        exempt = (path for change in changes for path in exempt_paths(change, self._work, self._commits.config))
        return frozenset(path for path in [*planning, *exempt] if not self._commits.catalog.is_log(path))

    def _with_doubt(self, identity: Identity, live: list[SquashItem]) -> Identity:
        """If a task is listed only under other words than its planned subject, put it first and say so."""
        worded_well = _tasks_of([item for item in live if item.identity and not item.identity.doubt])
        doubted = {task.key for task in _tasks_of([item for item in live if item.is_commit])}
        doubted -= {
            task.key for task in [*worded_well, *(attribution.task for attribution in self._attribution_by_title)]
        }
        if doubted.isdisjoint(task.key for task in identity.tasks):
            return identity
        attributions = sorted(identity.attributions, key=lambda attribution: attribution.task.key not in doubted)
        return identity._replace(attributions=tuple(attributions), doubt="reworded")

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
        if identity.attributions:
            return identity
        if squash.followed:
            attributions = attributions_to(squash.followed)
            return identity._replace(kind="follow-up", attributions=attributions, squash=squash._replace(followed=()))
        if identity.replayed:
            return identity._replace(kind="revert" if squash.undone else "backport")
        is_exempt = bool(self._work) and squash.granted.issuperset(self._work)
        return identity._replace(kind="exempt") if is_exempt else None


def _tasks_of(items: list[SquashItem]) -> list[Task]:
    return [attribution.task for item in items for attribution in item.attributions]


def _without_cancelled(items: list[SquashItem], tasks: SquashTasks) -> list[SquashItem]:
    """Return the items less each one that a later item reverts, and less that revert. A revert may be reverted too.

    A reverted item may itself be a squash, whose own list follows it. Only the change shows where that list ends.
    """
    cancelled: set[SquashItem] = set()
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
