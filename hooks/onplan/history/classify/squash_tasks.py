"""Which tasks a squash carries out and follows up, from its items and from the rows that the log gains.

A body may mention tasks that its commit does not carry out, so an item counts only if the change bears it out.
"""

from collections import Counter
from collections.abc import Collection

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import row_key
from onplan.change import Change
from onplan.history.classify.identity import Claim, Item, merged
from onplan.history.classify.rivals import Chooser
from onplan.history.commits import TaskCommits
from onplan.history.overlap import lists_any, touches
from onplan.history.state import takes_commits, unused_subjects
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.verdict import TaskKey


class SquashTasks:
    """Sorts the items of one squash into open tasks, tasks that have landed already, and follow-ups."""

    def __init__(self, change: Change, commits: TaskCommits, chooser: Chooser, catalog: Catalog) -> None:
        self._change = change
        self._commits = commits
        self._config = commits.config
        self._chooser = chooser
        self._new_rows = chooser.new_rows
        self._catalog = catalog

    def has_landed(self, item: Item) -> bool:
        """Return True if the item has a planned subject that already has its commit."""
        return any(self._commits.commit_for(task, subject) for task, subjects in item.claims for subject in subjects)

    def carried_out(self, own: Claim | None, items: list[Item]) -> list[Claim]:
        """Return the claims of those items for open tasks that the change bears out.

        `own` is the claim that the squash's title makes.
        """
        listed = [claim for item in items if self._is_work_on_a_task(item) for claim in item.claims]
        if not listed:
            return []
        if own:
            paths = self._paths_beyond(own.task)
            return [claim for claim in listed if self._is_shown_by(claim.task, paths)]
        # Under a title that is no task's, one task that is carried out makes the whole list a list of commits.
        return listed if any(self._is_mostly_there(claim.task) for claim in listed) else []

    def logged(self) -> list[Task]:
        """Return the open tasks that gain a row, if there are two or more: that makes a squash, whatever its title."""
        if len(self._new_rows.cells) < 2:
            return []
        tasks = []
        for log, cell in self._new_rows.cells:
            owners = (task for task in self._catalog.lookup(row_key(cell)) if self._new_rows.place_of(task)[0] == log)
            tasks += self._chooser.best([task for task in owners if takes_commits(task, self._commits)])[:1]
        tasks = [task for task in tasks if not self._is_only_its_old_row(task)]
        return tasks if len(tasks) > 1 else []

    def _is_only_its_old_row(self, task: Task) -> bool:
        """Return True if a reverted task's work is not back. Git's union merge can bring its row back in a rebase."""
        is_there = all(path in self._change.files for path in self._required_paths(task))
        return not is_there and self._commits.was_reverted(task)

    def is_missing(self, item: Item) -> bool:
        """Return True if the item is a task's commit, and the change does not have that task's work."""
        is_task = bool(item.identity and item.identity.kind == "task")
        return is_task and not any(self._is_mostly_there(claim.task) for claim in item.claims)

    def with_unlisted(self, claims: list[Claim], logged: list[Task], items: list[Item]) -> tuple[Claim, ...]:
        """Add the open tasks that only a row or a trailer of the body names."""
        claimed = {claim.task.key for claim in claims}
        by_row = [Claim(t, tuple(unused_subjects(t, self._commits))) for t in logged if t.key not in claimed]
        by_trailer = (
            claim
            for item in items
            if item.identity and item.identity.kind == "task" and not item.identity.doubt and not item.is_commit
            for claim in item.claims
            if not claim.subjects
        )
        return merged([*claims, *by_row, *by_trailer])

    def followed(self, items: list[Item], claims: tuple[Claim, ...]) -> tuple[Task, ...]:
        """Return the finished tasks that items follow up."""
        tasks = [
            claim.task
            for item in items
            if item.identity and item.identity.kind == "follow-up" and self._would_pass(item)
            for claim in item.claims
        ]
        if self._has_suggestions(items):
            tasks += self._lately_finished()
        claimed = {claim.task.key for claim in claims}
        return tuple({task.key: task for task in tasks if task.key not in claimed}.values())

    def amended(self, own: Claim | None, items: list[Item], claims: tuple[Claim, ...]) -> frozenset[TaskKey]:
        """Return the squash's own tasks that it also holds a follow-up of, so that their files need not be exact."""
        if self._has_suggestions(items):
            return frozenset(claim.task.key for claim in claims)
        if not self._may_follow_up:
            return frozenset()
        by_trailer: Counter[TaskKey] = Counter()
        by_subject = {own.task.key} if own else set()
        for item in items:
            for task, _ in item.claims:
                if task.planned_subject(item.message.title):
                    by_subject.add(task.key)
                elif item.is_commit and item.message.task_ids:
                    by_trailer[task.key] += 1
        return frozenset(key for key, count in by_trailer.items() if count + (key in by_subject) > 1)

    def needs_no_subject(self, item: Item) -> bool:
        """Return True if the item would pass as a commit whatever its subject, by the config or by its own waiver."""
        if self._config.level("subject") != "error":
            return True
        has_waiver = any(waiver.rule == "subject" and waiver.reason for waiver in item.message.waivers)
        return has_waiver and self._config.can_waive("subject")

    @property
    def _may_follow_up(self) -> bool:
        return self._config.follow_ups or self._config.level("subject") != "error"

    def _would_pass(self, item: Item) -> bool:
        """Return True if the rule `subject` would have let the item through, as a commit of its own."""
        return bool(item.identity and not item.identity.doubt) or (item.is_commit and self.needs_no_subject(item))

    def _is_work_on_a_task(self, item: Item) -> bool:
        if not item.identity or item.identity.kind != "task" or not self._would_pass(item):
            return False
        return item.is_commit or any(claim.subjects for claim in item.claims)

    def _has_suggestions(self, items: list[Item]) -> bool:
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
