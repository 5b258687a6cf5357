"""`onplan lint --run`: carries out the tasks that are spelled out in full, and runs the gate after each."""

from collections.abc import Callable
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import with_text
from onplan.base.paths import folder_of
from onplan.base.text import counted
from onplan.catalog.catalog import Catalog
from onplan.change import Entry
from onplan.config import CONFIG_PATH, Config
from onplan.daily.gate import problems_of
from onplan.daily.gate_output import GateOutput
from onplan.git.repository import Repository
from onplan.git.scratch_clone import Overlay, Written
from onplan.jobs.cases import commits_with
from onplan.jobs.governing import CommittedPlans
from onplan.lint.planned_files import PlannedFile, PlannedFiles
from onplan.plan.contract import Check, Gate
from onplan.plan.model import Task
from onplan.plan.prose.gate import expected_gate
from onplan.prove.workshop import CouldNotTellError, Ran, Workshop, workshop_at
from onplan.scope.file_kinds import is_lock_file
from onplan.scope.scope import Scope, can_be_committed
from onplan.verdict import Finding, Report, TaskKey, Verdict


class _GateRun(NamedTuple):
    ran: Ran
    output: GateOutput


def rehearse(
    repository: Repository,
    catalog: Catalog,
    named_config: Config | None,
    report: Report,
    announce: Callable[[str], None],
) -> None:
    """Add to lint's report a `gate` error for each task whose gate would fail, and a note for each that is left out."""
    config = named_config or CommittedPlans(repository).config_at(repository.head)
    if not repository.head or not config.gate_command:
        raise CouldNotTellError(f"the committed {CONFIG_PATH} sets no gate.run; a command in a plan is never run")
    verdicts = {verdict.subject: verdict for verdict in report.verdicts}
    files = PlannedFiles(repository, commits_with(repository, catalog=catalog), is_planning=True)
    scopes = list(files.open_scopes())
    while scopes and scopes[-1].task.plan not in verdicts:
        scopes.pop()
    announce("setting up")
    with workshop_at(repository, repository.head, config, files.listed_paths("")) as workshop:
        rehearsal = _Rehearsal(repository, catalog, config, files, workshop)
        for scope in scopes:
            verdict = verdicts.get(scope.task.plan)
            announce(f"task {scope.task.id}")
            why_not = rehearsal.take_turn(scope, verdict)
            if why_not and verdict:
                report.notes.append(f"task {scope.task.id} could not be rehearsed: {why_not}")
    report.notes.append(f"{counted(rehearsal.count, 'task')} rehearsed in a scratch clone")


class _Rehearsal:
    """Takes the open tasks in the order of work. Each finds the files as those before it have left them."""

    def __init__(
        self, repository: Repository, catalog: Catalog, config: Config, files: PlannedFiles, workshop: Workshop
    ) -> None:
        self._repository = repository
        self._catalog = catalog
        self._config = config
        self._files = files
        self._workshop = workshop
        self._version: dict[str, Entry | Written | None] = {}
        self._left_out: dict[TaskKey, Task] = {}  # the tasks whose work the version lacks
        self._is_known_to_work = False
        self.count = 0

    def take_turn(self, scope: Scope, verdict: Verdict | None) -> str | None:
        """Carry a task out and, if its plan is being linted, run the gate. Return why that could not be done."""
        task = scope.task
        if why_not := self._why_not(scope, verdict):
            self._left_out[task.key] = task
            return why_not
        version = self._version | {path: self._file_after(scope, path) for path in self._settled_paths(scope)}
        if not verdict:
            self._version = version
            return None
        expected = expected_gate(task, self._config.gate_text)
        run = self._run_gate(version)
        if self._problems(run, Gate()):  # it would fail whatever the plan expects, so later tasks go on without it
            self._require_a_working_gate(run)
            self._left_out[task.key] = task
        else:
            self._version, self._is_known_to_work = version, True
        problems = self._problems(run, expected)
        if problems and (earlier := self._may_need(task)):
            return f"its gate may need task {earlier.id}, which is left out. Without that, {problems[0]}"
        self.count += 1
        verdict.findings += (_as_finding(problem, task, expected, run.ran) for problem in problems)
        return None

    def _why_not(self, scope: Scope, verdict: Verdict | None) -> str | None:
        task = scope.task
        start, end = task.share
        if verdict and any(one.severity == "error" and start < (one.line or 0) <= end for one in verdict.findings):
            return "its plan has an error"
        if (
            task.list_is_a_hint
            or not scope.contract.is_readable
            or scope.contract.open_line
            or not scope.lists_only_files
        ):
            return "its plan does not name each of its files"
        for key in self._catalog.dependencies(task.key):
            if key in self._left_out:
                return f"it depends on task {key.id}, which is left out"
        for path in self._paths(scope):
            listed, before = scope.entry_for(path), self._files.baseline(scope, path)
            if before.last_task and before.last_task.key in self._left_out:
                return f"task {before.last_task.id} is left out, and changes {path} first"
            is_needed = path in scope.edits or (listed and listed.required and not is_lock_file(path))
            if is_needed and not self._after(scope, path).is_certain:
                return f"its plan does not give the whole of its change to {path}"
        return None if self._settled_paths(scope) else "its plan spells out no file"

    def _paths(self, scope: Scope) -> list[str]:
        paths = dict.fromkeys([*(listed.path for listed in scope.files), *scope.edits])
        return [path for path in paths if can_be_committed(path) and not self._catalog.is_log(path)]

    def _settled_paths(self, scope: Scope) -> list[str]:
        return [path for path in self._paths(scope) if self._after(scope, path).is_certain]

    def _after(self, scope: Scope, path: str) -> PlannedFile:
        """Return the file as the task leaves it. One that is moved, and of which no more is said, stays the same."""
        after, listed = self._files.after(scope, path), scope.entry_for(path)
        if listed and listed.moved_from and path not in scope.edits and not after.is_certain:
            return self._files.baseline(scope, path)
        return after

    def _file_after(self, scope: Scope, path: str) -> Entry | Written | None:
        after, start = self._after(scope, path), self._files.starting_version(scope, path)
        objects = self._repository.objects
        if not after.entry:
            return None
        listed = scope.entry_for(path)
        given = self._repository.head_tree.entry(listed.given) if listed and listed.given else None
        current = given or self._version.get(path) or start.entry or after.entry
        modes = ["100755" if check.least else "100644" for check in scope.contract.checks if _sets_mode(check, path)]
        mode = modes[-1] if modes else current.mode
        if after.entry.oid not in objects.imagined:
            return Entry(mode, after.entry.oid)
        data = objects.imagined[after.entry.oid]
        if path in scope.edits and (saved := self._repository.head_tree.entry(path)) and saved.is_file:
            data = with_text(objects.read(saved.oid, limits.EDITED_FILE_BYTES), self._files.text(after))
        return Written(mode, data)

    def _run_gate(self, version: Overlay) -> _GateRun:
        assert self._config.gate_command
        self._workshop.clone.show(version)
        output = GateOutput(self._config.gate_pattern)
        ran = self._workshop.run(self._config.gate_command, self._config.prove_timeout, read=output.read)
        return _GateRun(ran, output)

    def _problems(self, run: _GateRun, expected: Gate) -> list[str]:
        if run.ran.status is None:
            return [f"it runs for over prove.timeout, {self._config.prove_timeout} s"]
        return problems_of(run.ran.status, run.output, expected, self._config)

    def _require_a_working_gate(self, failed: _GateRun) -> None:
        """Raise an error if the gate fails in the same way with no task done, since then no plan is to blame."""
        if self._is_known_to_work:
            return
        bare = self._run_gate({})
        ends_alike = _without_digits(bare.output.last_line) == _without_digits(failed.output.last_line)
        if self._problems(bare, Gate()) and bare.ran.status == failed.ran.status and ends_alike:
            raise CouldNotTellError(
                "the gate fails in a scratch clone before any task is done. "
                "If it needs what is not committed, such as node_modules, have prove.setup make it",
                bare.ran.last_lines,
            )
        self._is_known_to_work = True

    def _may_need(self, task: Task) -> Task | None:
        """Return an earlier task of the same folder that is left out. Its planner may have counted on that one."""
        others = (other for other in self._left_out.values() if other is not task)
        return next((other for other in others if folder_of(other.plan) == folder_of(task.plan)), None)


def _sets_mode(check: Check, path: str) -> bool:
    return check.kind == "executable" and path in check.paths


def _without_digits(line: str) -> str:
    """A summary has the time that the run took."""
    return "".join(char for char in line if not char.isdigit())


def _as_finding(problem: str, task: Task, expected: Gate, ran: Ran) -> Finding:
    line = expected.line or task.line
    message = f"done as the plan spells it out, task {task.id} fails the gate: {problem}"
    fix = "Correct the plan's code, or what it expects of the gate."
    detail = tuple(ran.last_lines) if ran.status != 0 else ()
    return Finding("gate", message, fix, task.plan, line, task.plan, line, detail=detail)
