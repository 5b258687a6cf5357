"""The tasks that a squash carries out, known by the subjects that its body lists or by the rows that the log gains."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import row_key
from onplan.change import Change
from onplan.history.best_fit import listed_changes
from onplan.history.commits import TaskCommits
from onplan.history.identity import Identity
from onplan.message import without_forge_marks
from onplan.plan.model import Task
from onplan.scope.scope import Scope


class Squash:
    def __init__(self, change: Change, task_commits: TaskCommits, best: Callable[[Sequence[Task]], list[Task]]) -> None:
        self._change = change
        self._commits = task_commits
        self._config = task_commits.config
        self._best = best

    @cached_property
    def logged(self) -> Collection[str]:
        """The Task cells of the rows that the change adds, less those that record a stop."""
        rows = (row for row in self._commits.logs.gained_by(self._change) if not row.is_stopped)
        return dict.fromkeys(filter(None, (row.cell(self._config.log_column) for row in rows)))

    def add_listed(self, identity: Identity, catalog: Catalog) -> None:
        """A body may mention tasks that the commit does not carry out, so it must change what they list."""
        message, has_own = self._change.message, bool(identity.tasks)
        # A rebase leaves squashed subjects as plain paragraphs, but under the first task's own subject.
        lines = message.listed_subjects if has_own else message.itemised_subjects
        planning = catalog.with_subjects([form for line in lines for form in (line, without_forge_marks(line))])
        listed = [
            (task, task.planned_subject(s) or s) for s, tasks in planning.items() for task in self._best(tasks)[:1]
        ]
        if has_own or message.task_ids or message.fixes_up:
            listed = [(task, subject) for task, subject in listed if not self._commits.commit_for(task, subject)]
        if not listed:
            return
        evidence = self._beyond(identity.tasks[0]) if has_own else self._change.files
        shown = [pair for pair in listed if listed_changes(pair[0], self._change.before, evidence, self._config)]
        shown = [pair for pair in shown if has_own or self._is_carried_out(pair[0])]
        identity.is_squash |= bool(shown)
        for task, subject in shown if has_own or not shown else listed:
            is_redone = task.log_cell in self.logged if self.logged else (task, subject) in shown
            if is_redone or f'Revert "{subject}"' not in lines:
                identity.add(task, subject)

    def add_logged(self, identity: Identity, catalog: Catalog) -> None:
        """The rows of two or more open tasks make a squash, whatever its title."""
        if len(self.logged) < 2:
            return
        rivals = (
            [task for task in catalog.lookup(row_key(cell)) if self._commits.takes_commits(task)]
            for cell in self.logged
        )
        tasks = [self._best(tasks)[0] for tasks in rivals if tasks]
        for task in tasks if len(tasks) > 1 else ():
            identity.is_squash = True
            if task.id not in identity.subjects:
                identity.add(task, *(s for s in task.subjects if not self._commits.commit_for(task, s)))

    def _is_carried_out(self, task: Task) -> bool:
        """Under a title that is no task's, one shared file is too little: it takes the row, or most of the files."""
        if task.takes_several_commits or self.logged:
            return task.takes_several_commits or task.log_cell in self.logged
        files = Scope(task, self._change.before, self._change.files).files
        required = [listed.path for listed in files if listed.required and listed.path != self._config.log_path]
        return not required or 2 * sum(path in self._change.files for path in required) > len(required)

    def _beyond(self, own: Task) -> Collection[str]:
        """The changed paths that could be another task's work, in a commit under this task's subject."""
        change = self._change
        if any(map(own.planned_subject, change.message.listed_subjects)) or len(self.logged) > 1:
            return change.files
        scope = Scope(own, change.before, change.files)
        return dict.fromkeys(path for path in change.files if not scope.allows(path, self._config))
