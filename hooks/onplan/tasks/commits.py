"""Which tasks have their commits, read from history."""

from collections.abc import Sequence

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.paths import name_of
from onplan.change import Commit, History
from onplan.config import Config
from onplan.message import Message
from onplan.plan.dialects import commit_names
from onplan.plan.model import Task
from onplan.tasks.best_fit import best_fits, listed_changes
from onplan.tasks.catalog import Catalog, catalog_of
from onplan.tasks.keys import answers_to, id_key, subject_key
from onplan.tasks.log import LogChange, read_rows
from onplan.tasks.reverts import reverted_commit

_MERGE_REVERT = "reverts a merge"


def keys_of_message(message: Message) -> list[str]:
    """Everything that a commit may be looked up by."""
    keys = [subject_key(message.subject), *commit_names(message.subject)]
    if (bare := message.subject_less_number) != message.subject:
        keys.append(subject_key(bare))
    if message.body:
        keys += map(subject_key, message.listed_subjects)
        keys += map(id_key, message.task_ids)
        if reverts := message.reverts:
            keys.append(_MERGE_REVERT if reverts[1] else f"reverts {reverts[0][:7]}")
    return keys


class TaskCommits:
    """History as the commit with these parents sees it. `own` is that commit, if it is stored."""

    def __init__(
        self, history: History, catalog: Catalog, config: Config, parents: Sequence[str], own: str | None = None
    ) -> None:
        self.history = history
        self.catalog = catalog
        self.config = config
        self.parents = parents
        self._own = own

    def commit_for(self, task: Task, subject: str) -> str | None:
        """The commit that carries out one planned subject and has not been reverted."""
        found = self._standing(subject_key(subject))
        return next((commit.oid for commit in found if self._carries(commit, task, subject)), None)

    def unused_subject(self, task: Task) -> str | None:
        return next((subject for subject in task.subjects if not self.commit_for(task, subject)), None)

    def commits_of(self, task: Task) -> list[str]:
        found = [oid for subject in task.subjects if (oid := self.commit_for(task, subject))]
        if task.dialect.open_ended or not task.subjects:
            keys = [*task.names, *map(id_key, [task.id, *task.aliases])]
            found += [commit.oid for key in keys for commit in self._standing(key) if self._names(commit, task)]
        return list(dict.fromkeys(found))

    def is_done(self, task: Task) -> bool:
        """Each planned subject has its commit; where none is planned, the task has at least one."""
        if task.subjects and not task.dialect.open_ended:
            return not self.unused_subject(task)
        return bool(self.commits_of(task))

    def may_be_cut_off(self, task: Task) -> bool:
        """Whether the task's commit could lie below a shallow clone's cut, for all that the plan and log show."""
        for oid in self.history.cut_points:
            if self.history.tree(oid).entry(task.plan) and self.is_logged(task.log_cell, oid) is not False:
                return True
        return False

    def is_logged(self, cell: str, commit: str) -> bool | None:
        """None when there is no log."""
        if not self.history.tree(commit).entry(self.config.log_path):
            return None
        return any(row.cell(self.config.log_column) == cell for row in read_rows(self.log_at(commit)))

    def log_at(self, commit: str | None) -> str:
        tree = self.history.tree(commit)
        entry = tree.entry(self.config.log_path)
        return decode(tree.blobs.read(entry.oid, limits.LOG_BYTES)) if entry and entry.is_file else ""

    def _below(self, key: str) -> list[Commit]:
        found = (oid for oid in dict.fromkeys(self.history.find(key)) if oid != self._own)
        return [
            self.history.commit(oid) for oid in found if any(self.history.is_ancestor(oid, p) for p in self.parents)
        ]

    def _standing(self, key: str) -> list[Commit]:
        return [commit for commit in self._below(key) if not self._is_reverted(commit.oid)]

    def _is_reverted(self, oid: str) -> bool:
        history = self.history
        for revert in self._below(f"reverts {oid[:7]}") + self._below(_MERGE_REVERT):
            if revert.oid == oid or not revert.parents or not history.is_ancestor(oid, revert.parents[0]):
                continue
            files = history.diff(revert.parents[0], revert.oid)
            undone = reverted_commit(history, revert.message, revert.parents, files, self.config.log_path)
            if not undone or not history.is_ancestor(oid, undone[0]):
                continue
            if not (undone[1] and history.is_ancestor(oid, undone[1])) and not self._is_reverted(revert.oid):
                return True
        return False

    def _carries(self, commit: Commit, task: Task, subject: str) -> bool:
        message = commit.message
        is_own = subject in map(task.planned_subject, (message.subject, message.subject_less_number))
        if not is_own and subject not in map(task.planned_subject, message.listed_subjects):
            return False
        rivals = self.catalog.with_subjects([subject]).get(subject, [])
        if not self._was_planned(commit, task, subject):
            return False
        if is_own and len(rivals) < 2:
            return True
        return self._fits(commit, task, rivals, must_touch=not is_own)

    def _names(self, commit: Commit, task: Task) -> bool:
        names = [name for name in commit_names(commit.message.subject) if name in task.names]
        if not names and not any(answers_to(task, text) for text in commit.message.task_ids):
            return False
        rivals = self.catalog.named(names[:1]).get(names[0], []) if names else []
        return self._was_planned(commit, task, None) and self._fits(commit, task, rivals, must_touch=False)

    def _was_planned(self, commit: Commit, task: Task, subject: str | None) -> bool:
        """A commit from before the task was planned is not the task's, whatever its subject."""
        index = self.catalog.index
        if index.reviewed:
            return True
        for tree in map(self.history.tree, (commit.oid, *commit.parents[:1])):
            entry = tree.entry(task.plan)
            if entry and entry.oid == self.catalog.plans.get(task.plan):
                return True
            # A plan that has since been moved is known by its file name.
            then = {task.plan: entry.oid} if entry and entry.is_file else catalog_of(index, tree).plans
            for path, oid in then.items():
                is_same = path == task.plan or (name_of(path) == name_of(task.plan) and path not in self.catalog.plans)
                if is_same and any(not subject or subject in old.subjects for old in index.plan(path, oid).tasks):
                    return True
        return False

    def _fits(self, commit: Commit, task: Task, rivals: list[Task], must_touch: bool) -> bool:
        parent = commit.parents[0] if commit.parents else None
        if commit.oid in self.history.cut_points:
            return not must_touch
        paths, tree, config = self.history.diff(parent, commit.oid), self.history.tree(parent), self.config
        is_planning = bool(paths) and all(path in config.plans or path == config.log_path for path in paths)
        if (is_planning or must_touch) and not listed_changes(task, tree, paths, config):
            return False
        best = best_fits(rivals, None, tree, paths) or [task]
        if len(best) > 1:  # the branch decided at the time; now only the log can tell
            gained = LogChange(self.log_at(parent), self.log_at(commit.oid)).gained
            logged = {row.cell(config.log_column) for row in gained}
            best = [rival for rival in best if rival.log_cell in logged] or best[:1]
        return task.key in (rival.key for rival in best)
