"""Whether tasks may change the same file, and so cannot be carried out side by side."""

from collections.abc import Callable, Iterator

from onplan.base.paths import Patterns, fixed_folder, is_single_path
from onplan.plan.model import Task
from onplan.scope.scope import Scope


class ListedPaths:
    """The paths that some tasks list. The log is left out, since every task adds to it and git merges those rows."""

    def __init__(self, is_log: Callable[[str], bool]) -> None:
        self._is_log = is_log
        self._files: dict[str, list[Task]] = {}
        self._patterns: list[tuple[str, Patterns, Task]] = []

    def add(self, scope: Scope) -> None:
        for path in self._paths_of(scope):
            if is_single_path(path):
                self._files.setdefault(path, []).append(scope.task)
            else:
                self._patterns.append((path, Patterns([path]), scope.task))

    def shared_with(self, scope: Scope) -> tuple[str, Task] | None:
        """Return a path that the scope's task shares with another task here, and that task."""
        for own in self._paths_of(scope):
            for path, task in self._overlaps(own):
                if task.key != scope.task.key:
                    return path, task
        return None

    def _paths_of(self, scope: Scope) -> list[str]:
        return [listed.path for listed in scope.files if not self._is_log(listed.path)]

    def _overlaps(self, path: str) -> Iterator[tuple[str, Task]]:
        if is_single_path(path):
            yield from ((path, task) for task in self._files.get(path, ()))
            yield from ((path, task) for _, patterns, task in self._patterns if path in patterns)
            return
        own = Patterns([path])
        for file, tasks in self._files.items():
            if file in own:
                yield from ((file, task) for task in tasks)
        yield from ((path, task) for other, _, task in self._patterns if _may_match_one_file(path, other))


def _may_match_one_file(one: str, other: str) -> bool:
    """Return False only if the two patterns surely have no file in common, by their folders or by how they end."""
    short_folder, long_folder = sorted((fixed_folder(one), fixed_folder(other)), key=len)
    short_end, long_end = sorted((_fixed_end(one), _fixed_end(other)), key=len)
    return long_folder.startswith(short_folder) and long_end.endswith(short_end)


def _fixed_end(pattern: str) -> str:
    return "" if pattern.endswith("/") else pattern.replace("?", "*").rpartition("*")[2]
