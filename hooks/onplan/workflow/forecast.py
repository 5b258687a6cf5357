"""Works out a task's checks before any work, on the files whose end the plan already settles.

Those are the files with exact edits, the given and the deleted ones, and all that the task may not change.
"""

from collections.abc import Iterator
from itertools import islice

from onplan.base.text import counted
from onplan.change import Entry, FileChange, SearchableTree
from onplan.checks.evaluator import Evaluator, Failure
from onplan.checks.selection import Selection
from onplan.checks.snapshot import Snapshot
from onplan.checks.text import shown
from onplan.history.commits import TaskCommits
from onplan.plan.contract import Check, Fault, Number
from onplan.scope.scope import Scope
from onplan.workflow.earlier_tasks import EarlierTasks

_MOST_FILES = 3
_MAKE_THEM_AGREE = "Make the check agree with the plan's edits and its file list."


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
        evaluator = Evaluator(scope, files, self._is_record)
        held = [check for check in scope.contract.checks if check.rule == "checks" or is_one_commit]
        for check in (check for check in held if self._config.level(check.rule) != "off"):
            yield from self._faults_of(check, evaluator)
        yield from self._opposed_checks(evaluator)
        if self._config.level("diff-stat") != "off":
            yield from self._impossible_numbers(files)

    def _is_moved(self, path: str) -> bool:
        return any(listed.moved_from == path for listed in self._scope.files)

    def _is_record(self, path: str) -> bool:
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
        if not failure.is_sure or self._scope.task.dialect.is_hint:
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
