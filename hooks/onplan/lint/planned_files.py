"""The files as the open tasks will leave them, one task after the other, as far as their plans settle that."""

import heapq
import os
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.encoding import decode, to_git
from onplan.base.paths import is_single_path, leaves_repository, name_of
from onplan.base.text import lines_of, natural_order
from onplan.change import Entry
from onplan.git.checkout import uncommitted_among
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.plan.contract import Check, Listed, Quantity
from onplan.plan.model import Task
from onplan.rules.exact_edits import apply_edits
from onplan.scope.scope import Scope
from onplan.verdict import TaskKey


class PlannedFile(NamedTuple):
    """What is at one path, before or after a task."""

    exists: bool | None  # None if that is left to whoever does the work
    entry: Entry | None  # its content or, where that is not certain, the last that is known
    is_certain: bool = True
    lines: int | None = None  # its length, if the plans give that and not its content
    last_task: Task | None = None  # the latest that changes it


class PlannedLength(NamedTuple):
    """A length that a task gives a file, and the plan's line that it follows from."""

    lines: int
    line: int
    is_exact: bool  # if not, the file has at least so many


_NO_FILE = PlannedFile(False, None)


class PlannedFiles:
    """Follows each path through the open tasks that list it. Share one between checks, so that each is followed once.

    The tasks come in the order of their plans, except that one waits for those it depends on. With `from_head`, no
    task comes first. With `is_planning`, a given file is read as it is on disk.
    """

    def __init__(
        self, repository: Repository, commits: TaskCommits, from_head: bool = False, is_planning: bool = False
    ) -> None:
        self._repository = repository
        self._tree = repository.head_tree
        self._commits = commits
        self._from_head = from_head
        self._is_planning = is_planning
        self._versions: dict[str, list[PlannedFile]] = {}  # of a path: at HEAD, and after each task that lists it
        self._places_listing = cache(self._find_places_listing)
        self._is_open = cache(self._find_whether_open)
        self.scope_of = cache(self._resolved_list)

    def before(self, task: Task, path: str) -> PlannedFile:
        """Return the file as the task will find it."""
        places = self._places_listing(path)
        earlier = bisect_left(places, self._place_of(task))
        if path not in self._versions:
            self._versions[path] = [self.at_head(path)]
        versions = self._versions[path]
        while len(versions) <= earlier:
            scope = self._scopes[places[len(versions) - 1]]
            versions.append(self.after(scope, path) if self._is_open(scope.task) else versions[-1])
        return versions[earlier]

    def after(self, scope: Scope, path: str) -> PlannedFile:
        """Return the file as a task that lists it will leave it."""
        task, listed = scope.task, scope.entry_for(path)
        before = self.before(task, path)
        if listed and listed.action in ("modify", "delete") and before.exists is False and not listed.given:
            return before  # a fault of that task, which mends nothing for the later ones
        if listed and listed.action == "delete":
            if listed.required:
                return _NO_FILE._replace(last_task=task)
            return before._replace(exists=None, is_certain=False, last_task=task)
        entry, is_certain = self._content_after(scope, path)
        is_required = path in scope.edits or bool(listed and listed.required and listed.action != "any")
        exists = True if is_certain or is_required or before.exists else None
        lines = None if is_certain else self._length_after(scope, path, entry)
        return PlannedFile(exists, entry, is_certain, lines, task)

    def at_head(self, path: str) -> PlannedFile:
        """Return the file from HEAD or else from disk, since it may be committed with the plan."""
        if entry := self._tree.entry(path):
            return PlannedFile(True, entry)
        return self._on_disk(path)

    def _on_disk(self, path: str) -> PlannedFile:
        on_disk = self._repository.path(path)
        if leaves_repository(path) or not os.path.isfile(on_disk) or os.path.islink(on_disk):
            return _NO_FILE
        return PlannedFile(None, self._repository.imagined_file(read_start(on_disk, limits.EDITED_FILE_BYTES)))

    def starting_version(self, scope: Scope, path: str) -> PlannedFile:
        """Return the file that the task's work on a path starts from: its given file, or else its baseline."""
        listed = scope.entry_for(path)
        if listed and listed.given and is_single_path(listed.given):
            is_edited = self._is_planning and bool(uncommitted_among(self._repository, [listed.given]))
            return self._on_disk(listed.given) if is_edited else self.at_head(listed.given)
        return self.baseline(scope, path)

    def baseline(self, scope: Scope, path: str) -> PlannedFile:
        """Return the file's earlier version: for one that the task moves, that at its old path."""
        listed = scope.entry_for(path)
        if listed and listed.moved_from:
            return self.before(scope.task, listed.moved_from)
        before = self.before(scope.task, path)
        return _NO_FILE if listed and listed.action == "create" and not before.exists else before

    def stated_lengths(self, scope: Scope, path: str) -> Iterator[PlannedLength]:
        """Yield each length that follows for the file from the task's checks and numbers."""
        for check in _checks_on(scope, path):
            if check.kind in ("lines", "newlines") and check.least:
                yield PlannedLength(check.least, check.line, is_exact=check.least == check.most)
            elif check.kind in ("start", "end", "within"):
                yield PlannedLength(len(lines_of(check.texts[0])), check.line, is_exact=False)
        numbers = {number.what: number for number in scope.numbers if number.path == path and not number.is_ceiling}
        if not numbers:
            return
        baseline = self.baseline(scope, path)
        if baseline.exists is False:
            kinds: tuple[Quantity, ...] = ("added", "changed")
            for number in filter(None, map(numbers.get, kinds)):
                yield PlannedLength(number.value, number.line, is_exact=True)
        elif "added" in numbers and "removed" in numbers:
            lines = self.length(baseline) + numbers["added"].value - numbers["removed"].value
            yield PlannedLength(lines, numbers["added"].line, is_exact=True)

    def length(self, file: PlannedFile) -> int:
        """Return the file's number of lines. A binary file has none."""
        if file.lines is not None:
            return file.lines
        if not file.entry or not file.entry.is_file:
            return 0
        return self._tree.blobs.lines_of_text(file.entry.oid) or 0

    def text(self, file: PlannedFile) -> str:
        if not file.entry or not file.entry.is_file:
            return ""
        return decode(self._tree.blobs.read(file.entry.oid, limits.EDITED_FILE_BYTES))

    def open_scopes(self) -> Iterator[Scope]:
        """Yield the scopes of the open tasks, in the order of work."""
        return (scope for scope in self._scopes if self._is_open(scope.task))

    def earlier_scopes(self, task: Task) -> Iterator[Scope]:
        """Yield the scopes of the open tasks that come before this one."""
        return (scope for scope in self._scopes[: self._place_of(task)] if self._is_open(scope.task))

    def listed_paths(self, folder: str) -> list[str]:
        """Return the files below a folder that some task lists by name."""
        return [path for path in self._places_by_file if path.startswith(folder)]

    def _content_after(self, scope: Scope, path: str) -> tuple[Entry | None, bool]:
        """Return the content that the task leaves at the path, and whether its plan settles that."""
        listed = scope.entry_for(path)
        if not scope.task.takes_several_commits:  # else a block may show the file on the way
            for check in _checks_on(scope, path):
                if check.kind == "whole":
                    return self._imagined(check.texts[0]), True
                if check.kind == "same_as" and (model := self.before(scope.task, scope.path_of(check.texts[0]))).entry:
                    return model.entry, model.is_certain
        start = self.starting_version(scope, path)
        if edits := scope.edits.get(path):
            edited = apply_edits(self.text(start), edits)
            is_partial = any(edit.path in scope.contract.partly_edited for edit in edits)
            return self._imagined(edited.text), start.is_certain and not edited.failed and not is_partial
        return start.entry, _is_a_copy(listed) and start.entry is not None

    def _length_after(self, scope: Scope, path: str, entry: Entry | None) -> int | None:
        """Return the length of a file whose content the task does not settle, if the plans give it."""
        for length in self.stated_lengths(scope, path):
            if length.is_exact:
                return length.lines
        start = self.starting_version(scope, path)
        if start.lines is None:
            return None
        # Any edits were made in the last content that is known, which has another length.
        growth = self.length(PlannedFile(True, entry)) - self.length(start._replace(lines=None))
        return start.lines + growth

    def _imagined(self, text: str) -> Entry:
        return self._repository.imagined_file(to_git(text))

    def _resolved_list(self, task: Task) -> Scope:
        def is_misread(path: str, longer: str) -> bool:
            return self._is_like_a_given_file(task, path, longer) or self._is_coming(path)

        return Scope(task, self._tree, None, is_misread)

    def _is_like_a_given_file(self, task: Task, path: str, longer: str) -> bool:
        """Return True if the longer path is among the plans, where each given file ends with the path of its copy."""
        return task.has_exact_list and longer in self._commits.config.plans

    def _is_coming(self, path: str) -> bool:
        """Return True if an open task is to create the path. It then means that file, and no other that ends so."""
        for task in self._tasks_by_new_name.get(name_of(path), ()):
            listed = Scope(task, self._tree, None, partial(self._is_like_a_given_file, task)).entry_for(path)
            if listed and _makes_a_file(listed) and self._is_open(task):
                return True
        return False

    @cached_property
    def _tasks_by_new_name(self) -> dict[str, list[Task]]:
        found: dict[str, list[Task]] = {}
        for task in self._tasks:
            for listed in filter(_makes_a_file, task.contract.files):
                found.setdefault(name_of(listed.path), []).append(task)
        return found

    def _find_whether_open(self, task: Task) -> bool:
        state = TaskState(task, self._commits)
        return not state.is_superseded and not state.is_done

    def _find_places_listing(self, path: str) -> list[int]:
        """Return the places, in the order of work, of the tasks that list the path."""
        by_pattern = [place for place in self._places_with_patterns if self._scopes[place].lists(path)]
        return sorted({*self._places_by_file.get(path, ()), *by_pattern})

    @cached_property
    def _places_by_file(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for place, scope in enumerate(self._scopes):
            for listed in scope.files:
                if is_single_path(listed.path):
                    found.setdefault(listed.path, []).append(place)
        return found

    @cached_property
    def _places_with_patterns(self) -> list[int]:
        return [place for place, scope in enumerate(self._scopes) if not scope.lists_only_files]

    def _place_of(self, task: Task) -> int:
        """Return how many tasks come before this one. That of a plain plan goes by its plan's name alone."""
        if task.key not in self._places:
            self._places[task.key] = bisect_left(self._tasks, _by_plan(task), key=_by_plan)
        return self._places[task.key]

    @cached_property
    def _places(self) -> dict[TaskKey, int]:
        return {scope.task.key: place for place, scope in enumerate(self._scopes)}

    @cached_property
    def _scopes(self) -> list[Scope]:
        """The scope of each task, in the order of work."""
        return list(map(self.scope_of, self._dependencies_first(self._tasks)))

    @cached_property
    def _tasks(self) -> list[Task]:
        return [] if self._from_head else sorted(self._commits.catalog.governing_tasks(), key=_by_plan)

    def _dependencies_first(self, tasks: list[Task]) -> list[Task]:
        """Return the tasks, each time taking the first that waits for no other. Any in a circle come last."""
        index_of = {task.key: index for index, task in enumerate(tasks)}
        waits_for: list[set[int]] = [set() for _ in tasks]
        dependents: list[set[int]] = [set() for _ in tasks]
        for index, task in enumerate(tasks):
            for key in self._commits.catalog.dependencies(task.key):
                needed = index_of.get(key, index)
                # Whether a task is open takes a search of history, and matters only if it could move this one.
                may_move = needed > index or (needed < index and bool(waits_for[needed]))
                if may_move and self._is_open(tasks[needed]):
                    waits_for[index].add(needed)
                    dependents[needed].add(index)
        ready = [index for index in range(len(tasks)) if not waits_for[index]]
        order = []
        while ready:
            index = heapq.heappop(ready)
            order.append(index)
            for dependent in dependents[index]:
                waits_for[dependent].remove(index)
                if not waits_for[dependent]:
                    heapq.heappush(ready, dependent)
        order += (index for index in range(len(tasks)) if waits_for[index])
        return [tasks[index] for index in order]


def _by_plan(task: Task) -> tuple[list[str], int]:
    return natural_order(task.plan), task.line


def _makes_a_file(listed: Listed) -> bool:
    return listed.action == "create" or bool(listed.given)


def _is_a_copy(listed: Listed | None) -> bool:
    return bool(listed and listed.given and listed.required)


def _checks_on(scope: Scope, path: str) -> list[Check]:
    """Return the task's checks that are about this one file."""
    return [check for check in scope.contract.checks if scope.path_of(check.paths[0]) == path]
