"""Works out what a squash is: the sum of the commits that its message lists, and of the rows that the log gains.

The classifier reads each listed item, and `SquashSum` adds them up. A body may mention tasks that its commit does not
carry out, so an item counts only if the change bears it out, which `_SquashTasks` decides.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import row_key
from onplan.change import Change, Step
from onplan.history.classify.identity import Attribution, Identity, Squash, SquashItem, attributions_to, merged
from onplan.history.classify.naming import Chooser
from onplan.history.classify.planning import exempt_paths
from onplan.history.classify.replays import ReplayCheck, RevertSearch, picks
from onplan.history.likeness import lists_any, touches
from onplan.history.records import Tie
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.verdict import TaskKey

_MOST_LANDED_REVERTS = 4

_StepsByItem = dict[SquashItem, Step]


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
        self._tasks = _SquashTasks(change, commits, chooser, catalog)
        self._own = own
        self._listed_commits = [item for item in items if item.is_commit]
        self._items = _without_cancelled(items, self._tasks)
        self._work = work
        if own:  # under a task's own subject, the items may be just the points of its body
            self._is_list_of_commits = any(item.kind or item.is_revert for item in self._listed_commits)
        else:
            self._is_list_of_commits = bool(self._listed_commits)
        # If a listed commit has the squash's own subject, only that commit's attribution counts.
        is_title_listed = any(item.message.title == change.message.title for item in self._listed_commits)
        self._by_title = [own] if own and not is_title_listed else []

    def identity(self) -> Identity | None:
        """Return what the items come to, or None if nothing shows that the change is a squash of them."""
        # Items are first taken for the reverts and backports that they may be. If git disagrees, their words count.
        for steps in self._steps_to_try():
            identity = self._sum_without(steps)
            replayed = self._with_replay(identity, steps) if identity else None
            if replayed:
                return self._with_kind(replayed)
        identity = self._sum_without({})
        return self._with_kind(identity) if identity else None

    def _steps_to_try(self) -> Iterator[_StepsByItem]:
        """Yield the sets of items to have git replay."""
        steps = {}
        for item in self._items:
            if step := self._step_of(item):
                steps[item] = step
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
        change = self._change.with_message(item.message)
        records = self._commits.records
        if item.is_revert and item.message.reverts:
            step = RevertSearch(change, records.history, item.message.reverts).likeliest()
            return step if step and step.source and not self._commits.is_reverted(step.source) else None
        return next(picks(change, records.history, records.branches), None)

    def _sum_without(self, steps: _StepsByItem) -> Identity | None:
        """Add up all the items but those with a step, as a commit of kind `task`, which may yet have no task."""
        undone = tuple(step for item, step in steps.items() if item.is_revert)
        items = [item for item in self._items if item not in steps]
        redone = [item for item in items if self._is_redone(item, undone)]
        live = [item for item in items if item in redone or not self._tasks.has_landed(item)]
        # A revert and the redoing of its task may cancel out, so no changed file need bear that task out.
        listed = self._tasks.carried_out(self._own, live) + _attributions_of(redone)
        logged = self._tasks.logged() if self._work and not steps else []
        if not listed and not logged and not self._is_list_of_commits:
            return None
        known = self._by_title + listed
        attributions = merged(known + self._tasks.unlisted(known, logged, live))
        own_keys = _task_keys(attributions)
        squash = self._squash(own_keys, live, redone, undone)
        doubted = self._reworded(live) & own_keys
        if not doubted:
            return Identity("task", attributions, squash=squash)
        doubted_first = sorted(attributions, key=lambda attribution: attribution.task.key not in doubted)
        return Identity("task", tuple(doubted_first), "reworded", squash=squash)

    def _is_redone(self, item: SquashItem, undone: tuple[Step, ...]) -> bool:
        """Return True if the squash reverts the commit that the item's subject has, so that the item redoes it."""
        reverted = {step.source for step in undone}
        return bool(reverted) and not reverted.isdisjoint(self._tasks.landed_commits(item))

    def _squash(
        self, own_keys: set[TaskKey], live: list[SquashItem], redone: list[SquashItem], undone: tuple[Step, ...]
    ) -> Squash:
        """Return what the squash holds besides its own tasks. `live` has the items that have not landed."""
        commits = [item for item in live if item.is_commit and self._is_list_of_commits]
        of_no_task = [item for item in commits if not item.kind]
        granted = self._granted_to(of_no_task)
        has_unplanned = any(map(self._tasks.needs_no_subject, of_no_task))
        return Squash(
            followed=self._tasks.followed(live, own_keys),
            amended=self._tasks.amended(self._own, live, own_keys) | _task_keys(_attributions_of(redone)),
            granted=granted,
            undone=undone,
            has_unplanned=has_unplanned,
            commit_count=len(commits) if granted or has_unplanned else len(commits) - len(of_no_task),
            listed_cells=frozenset(task.log_cell for task, _ in _attributions_of(self._listed_commits)),
        )

    def _granted_to(self, of_no_task: list[SquashItem]) -> frozenset[str]:
        """Return the changed paths that these items may have changed, as planning or as exempt commits."""
        if not of_no_task:
            return frozenset()
        paths = self._change.files.keys() - self._work
        for item in of_no_task:
            paths.update(exempt_paths(self._change.with_message(item.message), self._work, self._commits.config))
        return frozenset(path for path in paths if not self._commits.catalog.is_log(path))

    def _reworded(self, live: list[SquashItem]) -> set[TaskKey]:
        """Return the tasks that are listed only under other words than their planned subjects."""
        listed = _attributions_of(item for item in live if item.is_commit)
        well_worded = _attributions_of(item for item in live if item.is_well_worded)
        return _task_keys(listed) - _task_keys(well_worded + self._by_title)

    def _with_replay(self, identity: Identity, steps: _StepsByItem) -> Identity | None:
        """Add the reverts and backports, if their steps give all that the other items do not account for."""
        commits = self._commits
        squash = identity.squash
        assert squash
        scopes = [Scope(task, self._change.before, self._change.files) for task in [*identity.tasks, *squash.followed]]

        def is_other_work(path: str) -> bool:
            return path in squash.granted or any(scope.allows(path, commits.config) for scope in scopes)

        check = ReplayCheck(self._change, commits.history, commits.catalog, is_other_work)
        replayed = check.best([tuple(steps.values())])
        if not replayed:
            return None
        granted = squash.granted | check.paths_of(replayed.steps) | replayed.exact | replayed.conflicts
        copied: list[Tie] = []
        for item, step in steps.items():
            if not item.is_revert and step.result:
                copied += commits.records.ties_of_original(step.result)
        return identity._replace(replayed=replayed, copied=tuple(copied), squash=squash._replace(granted=granted))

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


class _SquashTasks:
    """Tells which tasks the items of one squash carry out, which have landed already, and which they follow up."""

    def __init__(self, change: Change, commits: TaskCommits, chooser: Chooser, catalog: Catalog) -> None:
        self._change = change
        self._commits = commits
        self._config = commits.config
        self._chooser = chooser
        self._new_rows = chooser.new_rows
        self._catalog = catalog
        self._may_follow_up = self._config.follow_ups or self._config.level("subject") != "error"

    def landed_commits(self, item: SquashItem) -> Iterator[str]:
        """Yield the commits that the item's planned subjects have already."""
        for task, subjects in item.attributions:
            for subject in subjects:
                if oid := self._commits.commit_for(task, subject):
                    yield oid

    def has_landed(self, item: SquashItem) -> bool:
        return any(self.landed_commits(item))

    def carried_out(self, own: Attribution | None, items: list[SquashItem]) -> list[Attribution]:
        """Return the attributions of those items that the change bears out. `own` is that of the squash's title."""
        listed = _attributions_of(filter(self._is_work_on_a_task, items))
        if not listed:
            return []
        if own:
            paths = self._paths_beyond(own.task)
            return [attribution for attribution in listed if self._is_shown_by(attribution.task, paths)]
        # Under a title that is no task's, one task that is carried out makes the whole list a list of commits.
        return listed if any(self._is_mostly_there(task) for task, _ in listed) else []

    def logged(self) -> list[Task]:
        """Return the open tasks that gain a row, if there are two or more: that makes a squash, whatever its title."""
        if len(self._new_rows.cells) < 2:
            return []
        tasks = []
        for log, cell in self._new_rows.cells:
            owners = [task for task in self._catalog.lookup(row_key(cell)) if self._new_rows.log_of(task) == log]
            still_open = [task for task in owners if TaskState(task, self._commits).takes_commits]
            tasks += self._chooser.best(still_open)[:1]
        tasks = [task for task in tasks if not self._is_only_its_old_row(task)]
        return tasks if len(tasks) > 1 else []

    def is_missing(self, item: SquashItem) -> bool:
        """Return True if the item is a task's commit, and the change does not have that task's work."""
        return item.kind == "task" and not any(self._is_mostly_there(task) for task, _ in item.attributions)

    def unlisted(self, known: list[Attribution], logged: list[Task], items: list[SquashItem]) -> list[Attribution]:
        """Return an attribution to each open task that only a row or a trailer of the body names."""
        found = []
        known_keys = _task_keys(known)
        for task in logged:
            if task.key not in known_keys:
                found.append(Attribution(task, tuple(TaskState(task, self._commits).unused_subjects())))
        for item in items:
            if item.kind == "task" and item.is_well_worded and not item.is_commit:
                found += (attribution for attribution in item.attributions if not attribution.subjects)
        return found

    def followed(self, items: list[SquashItem], own_keys: set[TaskKey]) -> tuple[Task, ...]:
        """Return the finished tasks that items follow up, less the squash's own tasks."""
        follow_ups = [item for item in items if item.kind == "follow-up" and self._would_pass(item)]
        tasks = [task for task, _ in _attributions_of(follow_ups)]
        if self._has_suggestions(items):  # one may have been for any recent task whose files the change touches
            for task in self._commits.recent_tasks():
                if touches(self._change, task, self._catalog) and self._commits.has_commit(task):
                    tasks.append(task)
        by_key = {task.key: task for task in tasks if task.key not in own_keys}
        return tuple(by_key.values())

    def amended(self, own: Attribution | None, items: list[SquashItem], own_keys: set[TaskKey]) -> frozenset[TaskKey]:
        """Return the squash's own tasks that it also holds a follow-up of, so that their files need not be exact."""
        if self._has_suggestions(items):
            return frozenset(own_keys)
        if not self._may_follow_up:
            return frozenset()
        by_trailer: Counter[TaskKey] = Counter()  # how many listed commits name each task by a trailer alone
        by_subject = {own.task.key} if own else set()
        for item in items:
            for task, _ in item.attributions:
                if task.planned_subject(item.message.title):
                    by_subject.add(task.key)
                elif item.is_commit and item.message.task_ids:
                    by_trailer[task.key] += 1
        return frozenset(key for key, count in by_trailer.items() if count > 1 or key in by_subject)

    def needs_no_subject(self, item: SquashItem) -> bool:
        """Return True if the item would pass as a commit whatever its subject, by the config or by its own waiver."""
        if self._config.level("subject") != "error":
            return True
        has_waiver = any(waiver.rule == "subject" and waiver.reason for waiver in item.message.waivers)
        return has_waiver and self._config.can_waive("subject")

    def _is_only_its_old_row(self, task: Task) -> bool:
        """Return True if a reverted task's work is not back. Git's union merge can bring its row back in a rebase."""
        is_there = all(path in self._change.files for path in self._required_paths(task))
        return not is_there and self._commits.was_reverted(task)

    def _would_pass(self, item: SquashItem) -> bool:
        """Return True if the rule `subject` would have let the item through, as a commit of its own."""
        return item.is_well_worded or (item.is_commit and self.needs_no_subject(item))

    def _is_work_on_a_task(self, item: SquashItem) -> bool:
        if item.kind != "task" or not self._would_pass(item):
            return False
        return item.is_commit or any(attribution.subjects for attribution in item.attributions)

    def _has_suggestions(self, items: list[SquashItem]) -> bool:
        return self._may_follow_up and any(item.is_commit and item.message.applies_suggestions for item in items)

    def _is_shown_by(self, task: Task, paths: Collection[str]) -> bool:
        return lists_any(task, self._change.before, paths, self._catalog) or self._new_rows.has_row_for(task)

    def _is_mostly_there(self, task: Task) -> bool:
        """Return True if the change has the task's row or, where it adds no rows, most of the task's required files."""
        if not touches(self._change, task, self._catalog):
            return False
        if task.takes_several_commits:
            return True
        if self._new_rows.cells:
            return self._new_rows.has_row_for(task)
        required = self._required_paths(task)
        changed = [path for path in required if path in self._change.files]
        return not required or 2 * len(changed) > len(required)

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


def _without_cancelled(items: list[SquashItem], tasks: _SquashTasks) -> list[SquashItem]:
    """Return the items less each one that a later item reverts, and less that revert. A revert may be reverted too.

    A reverted item may itself be a squash, whose own list follows it. Only the change shows where that list ends.
    """
    cancelled: set[SquashItem] = set()
    for place in reversed(range(len(items))):
        revert = items[place]
        named = revert.message.reverts
        if not revert.is_revert or not named or revert in cancelled:
            continue
        earlier = (item for item in reversed(items[:place]) if item not in cancelled)
        target = next((item for item in earlier if named.names_by_words(item.message)), None)
        if not target or tasks.has_landed(target):
            continue
        cancelled |= {revert, target}
        is_a_squash = target.message.title != target.message.subject
        if is_a_squash:
            between = items[items.index(target) + 1 : place]
            cancelled.update(filter(tasks.is_missing, between))
    return [item for item in items if item not in cancelled]


def _attributions_of(items: Iterable[SquashItem]) -> list[Attribution]:
    found: list[Attribution] = []
    for item in items:
        found += item.attributions
    return found


def _task_keys(attributions: Iterable[Attribution]) -> set[TaskKey]:
    return {attribution.task.key for attribution in attributions}
