"""Finds what would be refused in a commit that does just what a task says, before any work on it begins.

Whether something is refused is for its rule to say. This module feeds each rule the files as the plans will leave them,
and words the answer for the planner.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from itertools import islice

from onplan.base.paths import is_absolute, is_single_path, leaves_repository
from onplan.base.text import counted, did_you_mean, lines_of, shown
from onplan.change import Entry, FileChange, Tree
from onplan.checks.evaluator import Evaluator, Failure
from onplan.checks.files import Selection, Snapshot
from onplan.git.repository import Repository
from onplan.history.task_commits import TaskCommits
from onplan.jobs.imagined import findings_if_committed
from onplan.lint.planned_files import PlannedFile, PlannedFiles, PlannedLength
from onplan.log import log_of
from onplan.plan.contract import Check, Edit, Fault, Level, Listed, Number
from onplan.plan.model import Task
from onplan.rules import diff_stat, line_limit
from onplan.rules.case import is_plan_or_log
from onplan.rules.exact_edits import apply_edits
from onplan.scope.file_kinds import MANIFESTS, is_manifest_of
from onplan.scope.scope import can_be_committed

_MOST_FILES = 3  # to report for one check
_MAKE_THEM_AGREE = "Make the check agree with the plan's edits and its file list."
_COUNT_AGAIN = "Count the lines of the edits again."


class TreeCheck:
    """Checks one task against the files as the open tasks before it will leave them."""

    def __init__(self, repository: Repository, commits: TaskCommits, task: Task, files: PlannedFiles) -> None:
        self._repository = repository
        self._commits = commits
        self._config = commits.config
        self._task = task
        self._files = files
        self.tree = repository.head_tree
        self.scope = files.scope_of(task)
        self._is_plan_or_log = partial(is_plan_or_log, self.scope, commits.catalog.is_log, commits.config)

    def faults(self) -> Iterator[Fault]:
        """Yield each reason why the task could not be done as it is written."""
        if not self._task.list_is_a_hint:
            yield from self._faults_of_list()
            for path, edits in self.scope.edits.items():
                yield from self._faults_of_edits(path, edits)
            yield from self._faults_of_protected_files()
        yield from self._faults_of_checks()
        if not self._task.takes_several_commits:  # else no one commit is held to the numbers
            yield from self._faults_of_numbers()
            yield from self._faults_of_total_size()

    @cached_property
    def _paths(self) -> list[str]:
        """The files that the task lists by name or edits, less the log."""
        paths = dict.fromkeys([*(listed.path for listed in self.scope.files), *self.scope.edits])
        in_repository = [path for path in paths if is_single_path(path) and can_be_committed(path)]
        return [path for path in in_repository if not self._commits.catalog.is_log(path)]

    @cached_property
    def _after(self) -> dict[str, PlannedFile]:
        return {path: self._files.after(self.scope, path) for path in self._paths}

    @cached_property
    def _settled(self) -> dict[str, PlannedFile]:
        """The files whose end the plan settles. In a task of several commits, no one commit is held to that."""
        if self._task.takes_several_commits:
            return {}
        return {path: file for path, file in self._after.items() if file.is_certain}

    def _before(self, path: str) -> PlannedFile:
        return self._files.before(self._task, path)

    # The file list and the edits.

    def _faults_of_list(self) -> Iterator[Fault]:
        for listed in self.scope.files:
            if is_absolute(listed.path) and not leaves_repository(listed.path):  # else it is a fault of the plan itself
                fix = "Give the path from the repository's root."
                yield Fault(f"{listed.path} is outside the repository", fix, listed.line)
            elif listed.path in self._after:
                yield from self._faults_of_existence(listed)
                yield from self._faults_of_content(listed)
        for path in self._paths:
            yield from islice(self._faults_of_length(path), 1)

    def _faults_of_existence(self, listed: Listed) -> Iterator[Fault]:
        """A file to create must not exist, and one to modify or delete must."""
        path, before = listed.path, self._before(listed.path)
        if before.exists is None or diff_stat.starts_as_planned(listed, before.exists):
            return
        if before.exists and before.last_task and not self.tree.entry(path):
            problem = f"{path} is to be created, but it exists once task {before.last_task.id} is done"
        elif before.exists:
            problem = f"{path} is to be created, but it already exists"
        elif before.last_task:
            problem = f"{path} will not exist, since task {before.last_task.id} deletes it"
        else:
            problem = f"{path} does not exist, and no earlier task creates it{did_you_mean(path, _files_of(self.tree))}"
        fix = "List it under Modify." if before.exists else "Correct the path, or list it under Create."
        yield Fault(problem, fix, listed.line, "error" if listed.required else "warning")

    def _faults_of_content(self, listed: Listed) -> Iterator[Fault]:
        """A given file must exist, and a required file that the plan spells out must change."""
        path = listed.path
        if listed.given:
            if not is_single_path(listed.given) or not self._files.at_head(listed.given).entry:
                yield Fault(f"the given file {listed.given} does not exist", "Commit it with the plan.", listed.line)
            elif path in self.scope.edits:
                yield from self._faults_of_edited_copy(listed)
            return
        before, after = self._before(path), self._settled.get(path)
        is_known = after and after.entry and before.exists and before.is_certain
        if not after or not is_known or not listed.required or self._config.level("diff-stat") == "off":
            return
        old, new = (Entry("100644", file.entry.oid) if file.entry else None for file in (before, after))
        sets_a_mode = any(check.kind == "executable" for check in self.scope.contract.checks)
        if not sets_a_mode and not diff_stat.ends_as_planned(listed, FileChange(path, old, new)):
            problem = f"{path} is to be changed, but done as the plan spells it out, it stays as it is"
            yield Fault(problem, "Take it off the list, or spell out its change.", listed.line)

    def _faults_of_edited_copy(self, listed: Listed) -> Iterator[Fault]:
        edited = FileChange(listed.path, self.tree.entry(listed.path), self._after[listed.path].entry)
        for finding in findings_if_committed(self._repository, self._commits, self._task, [edited], ["given-files"]):
            if finding.path == listed.path and finding.severity == "error":
                fix = "Make the edits in the given file itself, and drop them from the plan."
                yield Fault(f"once it is edited, {finding.message}", fix, listed.line)

    def _faults_of_length(self, path: str) -> Iterator[Fault]:
        """Yield a fault for each length that the plan gives the file, and that the line limit would refuse."""
        config = self._config
        if config.level("line-limit") == "off" or line_limit.is_excluded(path, config, self._commits.catalog.plans):
            return
        limit = line_limit.limit_for(path, [self._task], config)
        baseline = self._files.baseline(self.scope, path)
        for length in self._lengths(path):
            if line_limit.exceeds(self._files.length(baseline), length.lines, limit, config) == "error":
                problem = f"{path} is planned at {length.lines} lines; the limit is {limit.lines}"
                yield Fault(problem, "Plan to split it.", length.line)

    def _lengths(self, path: str) -> Iterator[PlannedLength]:
        """Yield the lengths that the plan states for a file, and then that of the content which it spells out."""
        yield from self._files.stated_lengths(self.scope, path)
        after, listed, edits = self._after[path], self.scope.entry_for(path), self.scope.edits.get(path)
        if edits:
            yield PlannedLength(self._files.length(after), edits[0].line, after.is_certain)
        elif listed and (listed.given or after.is_certain):
            yield PlannedLength(self._files.length(after), listed.line, after.is_certain)

    def _faults_of_edits(self, path: str, edits: list[Edit]) -> Iterator[Fault]:
        """Each edit's before block must occur once in the file."""
        start = self._files.starting_version(self.scope, path)
        for edit, places in apply_edits(self._files.text(start), edits).failed.items():
            problem = f"the before block of {edit.label} occurs {counted(places, 'time')} in {path}, not once"
            fix = "Quote the file as it is, with enough lines to be unique."
            if start.last_task and not start.is_certain:
                yield Fault(f"{problem} (task {start.last_task.id} may yet change that)", fix, edit.line, "warning")
            else:
                yield Fault(problem, fix, edit.line)

    def _faults_of_protected_files(self) -> Iterator[Fault]:
        """Yield a fault for each file that the task must change, and that the rules keep from the task's commit."""
        anything = self._repository.imagined_file(b"whatever the work makes of it\n")
        lines, changes = {}, []
        for listed in self.scope.files:
            path = listed.path
            is_upkeep = self._task.is_card and self._task.is_bookkeeping(path)
            if path in self._after and (listed.required or path in self.scope.edits) and not is_upkeep:
                after = self._after[path]
                lines[path] = listed.line
                changes.append(
                    FileChange(path, self._before(path).entry, after.entry if after.is_certain else anything)
                )
        for finding in findings_if_committed(self._repository, self._commits, self._task, changes, ["plan-edit"]):
            path = finding.path or ""
            may_mean_a_tick = not self._after[path].is_certain and "[ ]" in self._files.text(self._before(path))
            level: Level = "error" if finding.severity == "error" and not may_mean_a_tick else "warning"
            fix = "Take it off the list. Such a change needs a commit of its own, and ticking a box needs no entry."
            yield Fault(finding.message, fix, lines[path], level)

    # The checks.

    def _faults_of_checks(self) -> Iterator[Fault]:
        """Yield a fault for each check that no commit within the plan could meet."""
        if not self.scope.contract.checks:
            return
        evaluator = self._evaluator()
        for check in self.scope.contract.checks:
            is_held = check.rule == "checks" or not self._task.takes_several_commits
            if is_held and self._config.level(check.rule) != "off":
                yield from self._faults_of_check(check, evaluator)
        yield from self._opposed_checks(evaluator)

    def _evaluator(self) -> Evaluator:
        """Return what works out checks on HEAD, with all that this task and the earlier ones settle."""
        at_head = Evaluator(self.scope, Snapshot(self.tree, {}), self._is_plan_or_log)
        paths = set(self._settled)
        for selected in map(at_head.selection, self.scope.contract.checks):
            paths.update(selected.places)
            paths.update(path for folder in selected.folders for path in self._files.listed_paths(folder))
        paths.update(self.scope.path_of(c.texts[0]) for c in self.scope.contract.checks if c.kind == "same_as")
        at_start = {}
        for path in filter(is_single_path, sorted(paths)):
            before = self._before(path)
            if before.last_task and before.is_certain:
                at_start[path] = FileChange(path, before.entry, before.entry)
        at_end = dict(at_start)
        for path, after in self._settled.items():
            before = self._before(path)
            old = before.entry if before.is_certain else after.entry  # with no known start, no line is known to change
            at_end[path] = FileChange(path, old, after.entry)
        for listed in self.scope.files:
            if listed.moved_from in at_end and listed.path in at_end:
                at_end[listed.path].moved_from = at_end[listed.moved_from]
                at_end[listed.moved_from].moved_to = listed.path
        start = Snapshot(self.tree, at_start)
        return Evaluator(self.scope, Snapshot(self.tree, at_end), self._is_plan_or_log, lambda: start)

    def _faults_of_check(self, check: Check, evaluator: Evaluator) -> Iterator[Fault]:
        selected = evaluator.selection(check)
        if check.rule == "checks" and not any(selected.paths()) and not self._may_be_made(selected):
            yield selected.unmatched()
            return
        is_unknown = check.kind != "contains" and selected.file and self._before(selected.file).exists is False
        if is_unknown and evaluator.if_idle(check):
            problem = f"{selected.file} does not exist, and the list does not name it"
            problem += did_you_mean(selected.places[0], _files_of(self.tree))
            yield Fault(problem, "Correct the path, or list it under Create.", check.line, "warning")
        failures = evaluator.failures(check.widened(self._config.tolerance) if check.rule == "diff-stat" else check)
        certain = (failure for failure in failures if self._is_certain(check, selected, failure))
        for failure in islice(certain, _MOST_FILES):
            cause = "done as the plan spells it out" if failure.path in self._settled else "outside the task's list"
            yield Fault(f"this cannot hold: {cause}, {failure.message}", _MAKE_THEM_AGREE, check.line)

    def _may_be_made(self, selected: Selection) -> bool:
        """Return True if this task or an earlier one may make a path that is selected."""
        if selected.may_come_from(self.scope):
            return True
        return any(map(selected.may_come_from, self._files.earlier_scopes(self._task)))

    def _is_certain(self, check: Check, selected: Selection, failure: Failure) -> bool:
        """Return True if nothing that this task or an earlier one is free to do could mend the failure."""
        path = failure.path
        if not failure.is_sure or self._task.list_is_a_hint:
            return False
        if not path:
            return self._is_all_settled(selected)
        if check.kind == "same_as" and not self._before(self.scope.path_of(check.texts[0])).is_certain:
            return False
        if path in self._settled:
            is_moved = any(listed.moved_from == path for listed in self.scope.files)
            if check.kind == "only_adds" and is_moved:
                return False
            return check.kind != "executable" or not self._settled[path].entry  # no plan spells out a mode
        before = self._before(path)
        if check.kind == "executable" and before.last_task:
            return False
        return before.is_certain and not self.scope.allows(path, self._config)

    def _is_all_settled(self, selected: Selection) -> bool:
        """Return True if no task up to this one is free to make or change a selected file."""
        for scope in (self.scope, *self._files.earlier_scopes(self._task)):
            if not selected.may_come_from(scope):
                continue
            if not scope.lists_only_files:
                return False
            for listed in scope.files:
                is_own = self.scope.lists(listed.path)
                is_settled = listed.path in self._settled if is_own else self._before(listed.path).is_certain
                if listed.path in selected and not is_settled:
                    return False
        return True

    def _opposed_checks(self, evaluator: Evaluator) -> Iterator[Fault]:
        """Yield a fault for each text that one check wants in a file, and another keeps out of it."""
        checks = self.scope.contract.checks_of("checks")
        lacking = [(check, evaluator.selection(check)) for check in checks if check.kind == "lacks"]
        for wanted in checks:
            path = evaluator.selection(wanted).file if wanted.kind == "contains" and wanted.least else None
            for check, selected in lacking:
                if path and path in selected and any(text in wanted.texts[0] for text in check.texts):
                    problem = f"{path} is to contain {shown(wanted.texts[0])}, which line {check.line} rules out"
                    yield Fault(problem, "Drop or narrow one of the two checks.", wanted.line)

    # The numbers.

    def _faults_of_numbers(self) -> Iterator[Fault]:
        """Yield a fault for each file, and for the whole commit, whose planned numbers the plan's own text misses."""
        if self._config.level("diff-stat") == "off":
            return
        wrong: dict[str | None, Fault] = {}
        for number in self.scope.numbers:
            problem = self._why_wrong_for_file(number, number.path) if number.path else self._why_wrong_total(number)
            if problem:
                problem = f"these numbers cannot hold: done as the plan spells it out, {problem}"
                wrong.setdefault(number.path, Fault(problem, _COUNT_AGAIN, number.line))
        yield from wrong.values()

    def _why_wrong_for_file(self, number: Number, path: str) -> str | None:
        counts = self._counts.get(path)
        if not counts or diff_stat.admits(number, diff_stat.quantity(number.what, *counts), self._config):
            return None
        added, removed = counts
        growth = f"{'grows' if added >= removed else 'shrinks'} by {counted(abs(added - removed), 'line')}"
        return f"{path} {growth} (+{added} -{removed})"

    def _why_wrong_total(self, number: Number) -> str | None:
        """The commit has at least what is spelled out, and at most that and its row if nothing is left open."""
        if number.what == "files" or self._may_have_renames:
            return None  # the list alone says how many files there are
        least = sum(diff_stat.quantity(number.what, *counts) for counts in self._counts.values())
        most = least
        has_log = self.tree.entry(log_of(self._task, self._config, self.tree)) is not None
        if has_log:
            row = diff_stat.quantity(number.what, 1, 0)
            least += row if self._config.level("log-row") == "error" else 0
            most += row
        is_bounded = self._is_spelled_out_in_full and (has_log or not self._task.log_row)
        nearest = max(least, min(number.value, most) if is_bounded else number.value)
        if diff_stat.admits(number, nearest, self._config):
            return None
        return f"the commit has {'' if is_bounded else 'at least '}{counted(nearest, diff_stat.UNITS[number.what])}"

    def _faults_of_total_size(self) -> Iterator[Fault]:
        config = self._config
        if config.max_changed is None or config.level("line-limit") == "off":
            return
        changed = 0
        for path in self._paths:
            if not line_limit.is_excluded(path, config, self._commits.catalog.plans):
                changed += self._least_changed(path)
        if line_limit.exceeds_total(changed, 1, config):
            problem = f"the commit is planned to add and remove {changed} lines"
            line = self.scope.contract.list_line or self._task.line
            yield Fault(f"{problem}; the limit (max_changed) is {config.max_changed}", "Plan to split the task.", line)

    def _least_changed(self, path: str) -> int:
        """Return how many lines of the file the task is known to add and remove."""
        if path in self._counts:
            return sum(self._counts[path])
        stated = {n.what: n.value for n in self.scope.numbers if n.path == path and not n.is_ceiling}
        return stated.get("changed") or stated.get("added", 0) + stated.get("removed", 0)

    @cached_property
    def _counts(self) -> dict[str, tuple[int, int]]:
        """The added and removed lines of each text file that is settled both before the task and after it."""
        counts = {}
        for path, after in self._settled.items():
            before = self._files.baseline(self.scope, path)
            may_be_renamed = self._may_have_renames and not (self._before(path).exists and after.exists)
            if before.is_certain and not may_be_renamed:
                old, new = self._files.text(before), self._files.text(after)
                if "\0" not in old and "\0" not in new:
                    counts[path] = self._added_and_removed(old, new)
        return counts

    def _added_and_removed(self, old_text: str, new_text: str) -> tuple[int, int]:
        old, new = lines_of(old_text), lines_of(new_text)
        if not old or not new:
            return len(new), len(old)
        if not old_text.endswith("\n") and old[-1] != new[-1]:
            old[-1] += "\0"  # to git, a last line changes when it gains its end
        hunks = self.tree.blobs.text_hunks(old, new)
        return sum(hunk.added for hunk in hunks), sum(hunk.removed for hunk in hunks)

    @cached_property
    def _may_have_renames(self) -> bool:
        """Whether git may pair a file that the task deletes with one that it creates, and so count other lines."""
        deleted, created = [], []
        for path, after in self._after.items():
            before = self._before(path)
            if before.exists is not False and not after.exists:
                deleted.append(before)
            if not before.exists and after.exists is not False:
                created.append(after)
        if not deleted or not created:
            return False
        if not all(file.is_certain for file in (*deleted, *created)):
            return True
        return not self._lines_in(deleted).isdisjoint(self._lines_in(created))

    def _lines_in(self, files: list[PlannedFile]) -> set[str]:
        return set(lines_of("".join(map(self._files.text, files))))

    @property
    def _is_spelled_out_in_full(self) -> bool:
        """Whether the commit can change nothing but the counted files and its log."""
        contract = self.scope.contract
        if self._config.allow.patterns or contract.open_line or not self.scope.lists_only_files:
            return False
        has_manifest = any(is_manifest_of(lock, path) for lock in MANIFESTS for path in self._paths)
        has_boxes = self._task.can_be_marked_finished
        return not has_manifest and not has_boxes and all(path in self._counts for path in self._paths)


@lru_cache(1)  # `lint` asks for each missing path
def _files_of(tree: Tree) -> list[str]:
    return list(tree.files())
