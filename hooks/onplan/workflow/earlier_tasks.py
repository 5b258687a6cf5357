"""The open tasks that come before a given one, and what they will do to a path."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from onplan.base.paths import is_single_path
from onplan.base.text import natural_order
from onplan.catalog.catalog import Catalog
from onplan.change import Tree
from onplan.history.commits import TaskCommits
from onplan.history.state import is_done
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.verdict import TaskKey


class Listings:
    """An index of which tasks list each path. Share one between checks, so that each file list is read once."""

    def __init__(self, catalog: Catalog, tree: Tree) -> None:
        self._catalog, self._tree = catalog, tree

    @cached_property
    def scopes(self) -> list[Scope]:
        return [Scope(task, self._tree, ()) for task in self._catalog.governing_tasks()]

    @cached_property
    def _by_path(self) -> dict[tuple[str | None, str], list[Scope]]:
        """Return the tasks' scopes by path and action. Those with a folder or a glob are under None."""
        found: dict[tuple[str | None, str], list[Scope]] = {}
        for scope in self.scopes:
            for key in {(e.path, e.action) if is_single_path(e.path) else (None, "any") for e in scope.files}:
                found.setdefault(key, []).append(scope)
        return found

    def doing(self, path: str, actions: Sequence[str]) -> list[Scope]:
        """Return the scopes of the tasks that list the path for one of the actions, in the plans' order."""
        named = [scope for action in actions for scope in self._by_path.get((path, action), ())]
        covering = (scope for scope in self._by_path.get((None, "any"), ()) if "any" in actions and scope.lists(path))
        return sorted({*named, *covering}, key=lambda scope: (scope.task.plan, scope.task.line))


class EarlierTasks:
    """The open tasks that come first: those that sort before the task, and those that it depends on."""

    def __init__(self, task: Task, task_commits: TaskCommits, listings: Listings) -> None:
        self._task = task
        self._task_commits = task_commits
        self._listings = listings

    def doing(self, path: str, *actions: str) -> Iterator[Scope]:
        """Yield the scopes of those that do one of these things to the path."""
        return filter(self._is_earlier, self._listings.doing(path, actions))

    def change(self, path: str) -> bool:
        """Return True if any of them lists the path."""
        return any(self.doing(path, "create", "modify", "delete", "any"))

    def all(self) -> Iterator[Scope]:
        return filter(self._is_earlier, self._listings.scopes)

    def _is_earlier(self, scope: Scope) -> bool:
        task, own = scope.task, self._task
        sorts_first = (natural_order(task.plan), task.line) < (natural_order(own.plan), own.line)
        is_first = sorts_first or task.key in self._needed
        return is_first and task.key != own.key and not is_done(task, self._task_commits)

    @cached_property
    def _needed(self) -> set[TaskKey]:
        """The tasks that this one depends on, directly or not."""
        found, pending = set[TaskKey](), [self._task.key]
        while pending:
            fresh = set(self._task_commits.catalog.dependencies(pending.pop())) - found
            found |= fresh
            pending += fresh
        return found
