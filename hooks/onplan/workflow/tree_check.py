"""Checks a task against the tree that it is to be carried out on, before any work on it begins."""

import os
from collections.abc import Iterator
from functools import cached_property, lru_cache

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.encoding import decode, to_git
from onplan.base.paths import is_absolute, is_single_path, leaves_repository
from onplan.base.text import counted, did_you_mean
from onplan.change import Tree
from onplan.checks.text import lines_of
from onplan.git.repository import Repository
from onplan.history.commits import TaskCommits
from onplan.plan.contract import Check, Edit, Fault, Level, Listed
from onplan.plan.model import Task
from onplan.rules.apply_edits import apply_edits
from onplan.rules.line_limit import is_excluded
from onplan.scope.scope import Scope
from onplan.workflow.earlier_tasks import EarlierTasks, Listings
from onplan.workflow.forecast import Forecast


class TreeCheck:
    """Checks a task against HEAD, allowing for what the open tasks before it will do."""

    def __init__(
        self, repository: Repository, task_commits: TaskCommits, task: Task, listings: Listings | None = None
    ) -> None:
        listings = listings or Listings(task_commits.catalog, repository.head_tree)
        self._earlier = EarlierTasks(task, task_commits, listings)
        self.repository = repository
        self.task_commits = task_commits
        self.config = task_commits.config
        self.task = task
        self.tree = repository.head_tree
        self.scope = Scope(task, self.tree, None)
        self._forecast = Forecast(self.scope, self.tree, self._earlier, task_commits)

    def faults(self) -> Iterator[Fault]:
        """Yield each reason why the task could not be done on this tree as it is written."""
        if not self.task.dialect.is_hint:
            yield from self._check_list()
        yield from self._forecast.faults()  # last, since checking the list tells it how files will end

    def _check_list(self) -> Iterator[Fault]:
        for listed in self.scope.files:
            if leaves_repository(listed.path):
                continue  # a fault of the plan in itself
            if is_absolute(listed.path):
                fix = "Give the path from the repository's root."
                yield Fault(f"{listed.path} is outside the repository", fix, listed.line)
            elif is_single_path(listed.path) and not self.task_commits.catalog.is_log(listed.path):
                yield from self._check_entry(listed)
        for path, edits in self.scope.edits.items():
            yield from self._check_edits(path, edits)

    @cached_property
    def _lengths(self) -> dict[str, list[Check]]:
        """The lengths that the plan gives, in its prose or its blocks, by path."""
        found: dict[str, list[Check]] = {}
        for check in self.task.contract.checks:
            if check.kind in ("lines", "newlines"):
                found.setdefault(self.scope.path_of(check.paths[0]), []).append(check)
        return found

    def _content(self, path: str) -> bytes | None:
        """Return the file from HEAD, else from disk, as it may be committed with the plan; else None."""
        entry = self.tree.entry(path)
        if entry:
            return self.tree.blobs.read(entry.oid, limits.EDITED_FILE_BYTES) if entry.is_file else b""
        on_disk = self.repository.path(path)
        is_inside = not leaves_repository(path) and os.path.isfile(on_disk) and not os.path.islink(on_disk)
        return read_start(on_disk, limits.EDITED_FILE_BYTES) if is_inside else None

    def _check_entry(self, listed: Listed) -> Iterator[Fault]:
        content = self._content(listed.path)
        yield from self._check_existence(listed, exists=content is not None)
        yield from self._check_given_file(listed)
        yield from self._check_numbers(listed, content)

    def _check_existence(self, listed: Listed, exists: bool) -> Iterator[Fault]:
        """A file to create must not be at HEAD, and one to modify or delete must exist, once earlier tasks are done."""
        path, line = listed.path, listed.line
        level: Level = "error" if listed.required else "warning"
        if listed.action == "create" and self.tree.entry(path) and not any(self._earlier.doing(path, "delete")):
            yield Fault(f"{path} is to be created, but it already exists", "List it under Modify.", line, level)
        if listed.action in ("modify", "delete") and not exists and not any(self._earlier.doing(path, "create", "any")):
            problem = f"{path} does not exist, and no earlier task creates it{did_you_mean(path, _files_of(self.tree))}"
            yield Fault(problem, "Correct the path, or list it under Create.", line, level)

    def _check_given_file(self, listed: Listed) -> Iterator[Fault]:
        """A file that the task is to copy must exist, and the copy must fit the line limit."""
        if not listed.given:
            return
        given = self._content(listed.given) if is_single_path(listed.given) else None
        if given is None:
            yield Fault(f"the given file {listed.given} does not exist", "Commit it with the plan.", listed.line)
            return
        if given and b"\0" not in given:
            yield from self._check_size(listed.path, len(lines_of(decode(given))), listed.line)
        if listed.required and listed.path not in self.scope.edits and not self._earlier.change(listed.path):
            self._forecast.foresee(listed.path, self._content(listed.path), given)

    def _check_numbers(self, listed: Listed, content: bytes | None) -> Iterator[Fault]:
        """The size that the plan's numbers give the file must fit the line limit."""
        path = listed.path
        numbers = {n.what: n for n in self.scope.numbers if n.path == path and not n.is_ceiling}
        length = next((length for length in self._lengths.get(path, ()) if length.least), None)
        if length:
            yield from self._check_size(path, length.least, length.line)
        elif "added" in numbers and (listed.action == "create" or "removed" in numbers):
            growth = numbers["added"].value - (numbers["removed"].value if "removed" in numbers else 0)
            now = 0 if listed.action == "create" else len(lines_of(decode(content or b"")))
            yield from self._check_size(path, now + growth, numbers["added"].line)

    def _check_size(self, path: str, planned: int, line: int) -> Iterator[Fault]:
        """Yield a fault if the line limit would refuse the file at its planned number of lines."""
        limit = self.task.contract.max_lines or self.config.line_limit(path)
        entry = self.tree.entry(path)
        now = self.tree.blobs.measure(entry.oid).lines if entry and entry.is_file else 0
        if self.config.level("line-limit") == "off" or planned <= max(limit, now):
            return
        only_warns = now > limit and self.config.already_over != "error"
        if not only_warns and not is_excluded(path, self.config, self.task_commits.catalog.plans):
            yield Fault(f"{path} is planned at {planned} lines; the limit is {limit}", "Plan to split it.", line)

    def _check_edits(self, path: str, edits: list[Edit]) -> Iterator[Fault]:
        """Each edit's before block must occur once in the file, and the result must fit the line limit."""
        source = next((e.given or e.moved_from for e in self.scope.files if e.path == path), None)
        text = decode(self._content(source or path) or b"")
        earlier = list(self._earlier.doing(path, "create", "modify", "any"))
        for scope in earlier:
            text = apply_edits(text, scope.edits.get(path, [])).text
        is_certain = all(path in scope.edits for scope in earlier)
        outcome = apply_edits(text, edits)
        for edit, places in outcome.failed.items():
            problem = f"the before block of {edit.label} occurs {counted(places, 'time')} in {path}, not once"
            fix = "Quote the file as it is, with enough lines to be unique."
            unsure = "" if is_certain else f" (task {earlier[-1].task.id} may yet change that)"
            yield Fault(problem + unsure, fix, edit.line, "error" if is_certain else "warning")
        if outcome.failed:
            return
        if path not in self._lengths and not any(number.path == path for number in self.scope.numbers):
            yield from self._check_size(path, len(lines_of(outcome.text)), edits[0].line)
        is_partial = any(
            edit.path in s.contract.partly_edited for s in (*earlier, self.scope) for edit in s.edits.get(path, ())
        )
        if is_certain and not is_partial:
            before = self._content(path) if source else to_git(text)
            self._forecast.foresee(path, before, to_git(outcome.text))


@lru_cache(1)  # `lint` asks for each missing path
def _files_of(tree: Tree) -> list[str]:
    return list(tree.files())
