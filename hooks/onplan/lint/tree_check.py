"""Checks a task against the tree that it is to be carried out on, before any work on it begins.

Works out a task's checks before any work, on the files whose end the plan already settles.

Those are the files with exact edits, the given and the deleted ones, and all that the task may not change.

The open tasks that come before a given one, and what they will do to a path.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.encoding import decode, to_git
from onplan.base.paths import is_absolute, is_single_path, leaves_repository
from onplan.base.text import counted, did_you_mean, natural_order
from onplan.catalog.catalog import Catalog
from onplan.change import Entry, FileChange, SearchableTree, Tree
from onplan.checks.evaluator import Evaluator, Failure
from onplan.checks.files import Selection, Snapshot
from onplan.checks.formatting import lines_of, shown
from onplan.git.repository import Repository
from onplan.history.state import is_done
from onplan.history.task_commits import TaskCommits
from onplan.plan.contract import Check, Edit, Fault, Level, Listed, Number
from onplan.plan.model import Task
from onplan.rules.exact_edits import apply_edits
from onplan.rules.line_limit import is_excluded
from onplan.scope.scope import Scope
from onplan.verdict import TaskKey

_MOST_FILES = 3
_MAKE_THEM_AGREE = "Make the check agree with the plan's edits and its file list."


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
        if not self.task.list_is_a_hint:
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


class Forecast:
    """How one task will leave its files, as far as that is certain."""

    def __init__(self, scope: Scope, tree: SearchableTree, earlier: EarlierTasks, task_commits: TaskCommits) -> None:
        self._scope = scope
        self._tree = tree
        self._earlier = earlier
        self._config, self._catalog = task_commits.config, task_commits.catalog
        self._settled: dict[str, FileChange] = {}
        self._drafts: dict[str, bytes] = {}

    def foresee(self, path: str, before: bytes | None, after: bytes) -> None:
        """Note that the task will turn a file's content, or its absence, into exactly this."""
        if not self._scope.task.takes_several_commits:  # else no commit is held to its edits
            old = None if before is None else self._draft(f"before {path}", before)
            self._settled[path] = FileChange(path, old, self._draft(f"after {path}", after))

    def _draft(self, name: str, data: bytes) -> Entry:
        self._drafts[name] = data
        return Entry("100644", name)

    def faults(self) -> Iterator[Fault]:
        """Yield each check and number that no commit within the plan could meet."""
        scope, is_one_commit = self._scope, not self._scope.task.takes_several_commits
        for listed in scope.files:
            if listed.action == "delete" and listed.required and is_one_commit and not self._is_moved(listed.path):
                self._settled[listed.path] = FileChange(listed.path, self._tree.entry(listed.path), None)
        files = Snapshot(self._tree, self._settled, self._drafts)
        evaluator = Evaluator(scope, files, self._is_plan_or_log)
        held = [check for check in scope.contract.checks if check.rule == "checks" or is_one_commit]
        for check in (check for check in held if self._config.level(check.rule) != "off"):
            yield from self._faults_of(check, evaluator)
        yield from self._opposed_checks(evaluator)
        if self._config.level("diff-stat") != "off":
            yield from self._impossible_numbers(files)

    def _is_moved(self, path: str) -> bool:
        return any(listed.moved_from == path for listed in self._scope.files)

    def _is_plan_or_log(self, path: str) -> bool:
        return self._catalog.is_log(path) or self._scope.is_among_plans(path, self._config)

    def _faults_of(self, check: Check, evaluator: Evaluator) -> Iterator[Fault]:
        selected = evaluator.selection(check)
        if check.rule == "checks" and not self._can_match(selected):
            yield selected.unmatched()
            return
        failures = evaluator.failures(check.widened(self._config.tolerance) if check.rule == "diff-stat" else check)
        certain = (failure for failure in failures if self._is_certain(check, selected, failure))
        for failure in islice(certain, _MOST_FILES):
            cause = "done as the plan spells it out" if failure.path in self._settled else "outside the task's list"
            yield Fault(f"this cannot hold: {cause}, {failure.message}", _MAKE_THEM_AGREE, check.line)

    def _can_match(self, selected: Selection) -> bool:
        if any(selected.paths()) or selected.may_come_from(self._scope):
            return True
        return any(map(selected.may_come_from, self._earlier.all()))

    def _is_certain(self, check: Check, selected: Selection, failure: Failure) -> bool:
        """Return True if nothing that this task or an earlier one is free to do could mend the failure."""
        path = failure.path
        if not failure.is_sure or self._scope.task.list_is_a_hint:
            return False
        if not path:
            return not any(map(selected.may_come_from, [self._scope, *self._earlier.all()]))
        if check.kind == "same_as" and self._earlier.change(self._scope.path_of(check.texts[0])):
            return False
        if path in self._settled:  # a draft has neither a mode nor an id in git
            return check.kind not in ("executable", "same_as") or not self._settled[path].new
        return not self._scope.allows(path, self._config) and not self._earlier.change(path)

    def _opposed_checks(self, evaluator: Evaluator) -> Iterator[Fault]:
        """Yield a fault for each text that one check wants in a file, and another keeps out of it."""
        checks = self._scope.contract.checks_of("checks")
        lacking = [(check, evaluator.selection(check)) for check in checks if check.kind == "lacks"]
        for wanted in (check for check in checks if check.kind == "contains" and check.least):
            if not (path := evaluator.selection(wanted).file):
                continue
            for check, selected in lacking:
                if path in selected and any(text in wanted.texts[0] for text in check.texts):
                    problem = f"{path} is to contain {shown(wanted.texts[0])}, which line {check.line} rules out"
                    yield Fault(problem, "Drop or narrow one of the two checks.", wanted.line)

    def _impossible_numbers(self, files: Snapshot) -> Iterator[Fault]:
        """However git lines up a diff, the added lines less the removed ones are what the file grows by."""
        by_path: dict[str | None, dict[str, Number]] = {}
        for number in self._scope.numbers:
            by_path.setdefault(number.path, {})[number.what] = number
        moved = {listed.path for listed in self._scope.files if listed.moved_from}
        for path, file in self._settled.items():
            added, removed = (by_path.get(path, {}).get(what) for what in ("added", "removed"))
            if not added or not file.new or path in moved or b"\0" in self._drafts[file.new.oid]:
                continue
            growth = files.measure(file.new).git_lines - (files.measure(file.old).git_lines if file.old else 0)
            is_exact = removed and not added.is_ceiling and not removed.is_ceiling
            miss = abs(added.value - removed.value - growth) if is_exact and removed else growth - added.value
            if miss > self._config.tolerance * (2 if is_exact else 1):
                change = f"{'grows' if growth >= 0 else 'shrinks'} by {counted(abs(growth), 'line')}"
                problem = f"these numbers cannot hold: done as the plan spells it out, {path} {change}"
                yield Fault(problem, "Count the lines of the edits again.", added.line)
