"""`onplan lint`: tells a planner of every fault in a plan before an implementer meets it."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from onplan.base.paths import folder_of, has_tail, is_absolute, leaves_repository
from onplan.base.progress import counting
from onplan.base.text import first_few
from onplan.catalog.catalog import Catalog
from onplan.catalog.consistency import plan_faults
from onplan.change import Tree
from onplan.config import CONFIG_PATH, Config
from onplan.git.repository import Repository
from onplan.history.state import is_met_by_row
from onplan.jobs.cases import commits_with
from onplan.jobs.on_disk import tree_at_head
from onplan.lint.planned_files import PlannedFiles
from onplan.lint.tree_check import TreeCheck
from onplan.lint.unheld import account_of, notes_of, unchecked_outcomes
from onplan.plan.accounting import Unheld
from onplan.plan.blocks import FIRST_WITH_BLOCKS
from onplan.plan.contract import Fault, Listed
from onplan.plan.dialects import ADD_A_LIST
from onplan.plan.file_list.words import PATH_LIKE, has_extension
from onplan.plan.model import Task
from onplan.plan.template import unfilled_parts
from onplan.rules.plan import as_finding
from onplan.scope.file_kinds import is_lock_file
from onplan.scope.scope import Scope
from onplan.scope.sharing import ListedPaths
from onplan.verdict import Finding, Report, Severity, Verdict

_LIST_IT = "If it changes, give it an entry of its own. If not, name it under `Read:` or `Do not touch:`."
_NOT_GIVEN = "If the task is to change it, list it under Create and not Copy. If not, take the remark off."


class Depth(NamedTuple):
    """How far `lint` goes beyond the faults of plans in themselves."""

    against_tree: Severity | None  # of the faults that the tree shows; with None the tree is not looked at
    is_strict: bool = False
    named: Collection[str] = ()  # the plans that are held to `--strict` even where their tasks are done


def lint_plans(
    repository: Repository | None, catalog: Catalog, config: Config, paths: Sequence[str], depth: Depth
) -> Report:
    """Return a report with a verdict for each plan."""
    linter = _Linter(repository, catalog, config, depth)
    verdicts = [linter.verdict(path) for path in counting("Checking plans", paths, len(paths))]
    notes = linter.notes if len(paths) == 1 else []
    if not config.min_version and any(task.blocks for path in paths for task in catalog.plan(path).tasks):
        setting = f"min_version: {FIRST_WITH_BLOCKS}"
        notes.append(f"an older onplan ignores `onplan` blocks: put `{setting}` in {CONFIG_PATH}")
    return Report("plan", verdicts, notes)


class _Linter:
    """Gives each plan its verdict, and gathers notes on what was not looked at."""

    def __init__(self, repository: Repository | None, catalog: Catalog, config: Config, depth: Depth) -> None:
        self._repository = repository
        self._catalog = catalog
        self._config = config
        self._depth = depth
        self._commits = commits_with(repository, catalog=catalog) if repository else None
        self._files = PlannedFiles(repository, self._commits) if repository and self._commits else None
        self._tree = tree_at_head(repository)
        self._groups_by_folder: dict[str, dict[str, ListedPaths]] = {}
        self.notes: list[str] = []

    def verdict(self, path: str) -> Verdict:
        plan = self._catalog.plan(path)
        findings = [as_finding(fault, path) for fault in plan_faults(plan, self._catalog, self._config, self._has_row)]
        if self._depth.against_tree:
            for task in plan.tasks:
                findings += self._findings_before_work(task)
        if not plan.tasks and not plan.faults:
            self.notes.append(f"{path} holds no task, so it is not a plan. {ADD_A_LIST}")
            if self._depth.is_strict:
                findings.append(as_finding(Fault("this file holds no task", ADD_A_LIST, 1), path))
        if self._depth.is_strict:
            findings = [finding._replace(severity="error") for finding in findings]
        verdict = Verdict(None, path, "planning", [task.key for task in plan.tasks])
        verdict.findings = sorted(findings, key=lambda finding: finding.line or 0)
        return verdict

    def _has_row(self, name: str, dependent: Task) -> bool:
        return bool(self._commits and is_met_by_row(name, dependent, self._commits))

    def _findings_before_work(self, task: Task) -> Iterator[Finding]:
        """Yield what would stop an implementer, or leave a reviewer guessing, once the task is begun."""
        repository, commits, depth = self._repository, self._commits, self._depth
        is_begun = bool(commits and commits.has_commit(task))
        if is_begun:
            self.notes.append(f"task {task.id} has its commit, so it is not checked against the tree")
        if task.contract.is_broken or (is_begun and not (depth.is_strict and task.plan in depth.named)):
            return
        if repository and commits and self._files and not is_begun:
            check = TreeCheck(repository, commits, task, self._files)
            faults = [*check.faults(), *_likely_refusals(check.scope, check.tree, self._config)]
            yield from (as_finding(fault, task.plan, depth.against_tree or "error") for fault in faults)
        if not is_begun:
            yield from self._shared_in_parallel(task)
        if depth.is_strict:
            yield from (as_finding(fault, task.plan) for fault in unfilled_parts(task))
            yield from unchecked_outcomes(task, account_of(task, self._config))

    def _shared_in_parallel(self, task: Task) -> Iterator[Finding]:
        """Yield a warning if the task shares a file with another that is meant to run at the same time."""
        group = task.parallel_group
        paths = self._parallel_groups(folder_of(task.plan)).get(group) if group else None
        shared = paths.shared_with(Scope(task, self._tree, None)) if paths else None
        if shared:
            path, other = shared
            problem = f"tasks {task.id} and {other.id} are marked to run in parallel, but both list {path}"
            fix = "Have one follow the other, or give the file to one of them."
            yield as_finding(Fault(problem, fix, task.contract.list_line or task.line, "warning"), task.plan)

    def _parallel_groups(self, folder: str) -> dict[str, ListedPaths]:
        """Return the paths of each group of parallel tasks in a folder of plans. No group reaches beyond its folder."""
        if folder not in self._groups_by_folder:
            groups = self._groups_by_folder[folder] = {}
            plans = [path for path in self._catalog.plans if folder_of(path) == folder]
            for task in self._catalog.only(plans).tasks():
                if group := task.parallel_group:
                    groups.setdefault(group, ListedPaths(self._catalog.is_log)).add(Scope(task, self._tree, None))
        return self._groups_by_folder[folder]


def _likely_refusals(scope: Scope, tree: Tree, config: Config) -> Iterator[Fault]:
    """Yield a warning for each place where a plan's words invite a change that its own list will refuse."""
    if scope.task.list_is_a_hint:
        return
    notes = notes_of(scope.task, config)
    yield from _paths_not_allowed(scope, tree, config, notes)
    given = [listed for listed in scope.files if listed.given and listed.path not in scope.edits]
    yield from _given_with_remarks(given, notes)
    yield from _given_and_to_modify(given, scope)


def _paths_not_allowed(scope: Scope, tree: Tree, config: Config, notes: list[Unheld]) -> Iterator[Fault]:
    """Warn of a path in a note of the list, and of one that a step says to change though the list is closed."""
    for written, line in _named_words(scope.task, notes).items():
        if not _is_a_file(written, scope, tree):
            continue
        path = scope.path_of(written)
        is_accounted_for = scope.allows(path, config) or scope.forbids(path) or scope.is_among_plans(path, config)
        if not is_accounted_for and not any(has_tail(listed.path, written) for listed in scope.files):
            problem = f"the plan names {path} here, but its list does not allow a change to it"
            yield Fault(problem, _LIST_IT, line, "warning")


def _named_words(task: Task, notes: list[Unheld]) -> dict[str, int]:
    """Return the path-like words of the notes and steps, each with its first line, less those that an entry has."""
    contract = task.contract
    in_steps = task.step_files if contract.is_closed else []
    named = {listed.path: listed.line for listed in reversed(in_steps) if listed.line != task.line}
    for note in reversed(notes):
        named |= dict.fromkeys(PATH_LIKE.findall(note.text), note.line)
    spoken_for = [note.text for note in notes if note.line in contract.left_alone_lines]
    spoken_for += [use.text for use in contract.uses if use.rule == "scope" and use.line in contract.entry_lines]
    for word in PATH_LIKE.findall(" ".join(spoken_for)):
        named.pop(word, None)
    return named


def _is_a_file(word: str, scope: Scope, tree: Tree) -> bool:
    """Return True if the tree has such a file, or the word can hardly be anything else."""
    if is_absolute(word) or leaves_repository(word):
        return False
    entry = tree.entry(scope.path_of(word))
    if entry:
        return entry.is_file
    return ("/" in word and has_extension(word)) or is_lock_file(word)


def _given_with_remarks(given: list[Listed], notes: list[Unheld]) -> Iterator[Fault]:
    """Warn once of each entry of given files that has a remark, such as "(then fill it in)"."""
    for note in notes:
        if paths := [listed.path for listed in given if note.line <= listed.line <= note.end_line]:
            problem = f"this entry has a remark, but what it gives is checked byte for byte: {first_few(paths)}"
            yield Fault(problem, _NOT_GIVEN, note.line, "warning")


def _given_and_to_modify(given: list[Listed], scope: Scope) -> Iterator[Fault]:
    """Warn of a file that one entry copies and another lists to modify. A `cp` step may well replace such a file."""
    entries = scope.contract.files
    copied = {scope.path_of(entry.path) for entry in entries if entry.given} & {listed.path for listed in given}
    for entry in entries:
        if entry.action == "modify" and not entry.given and scope.path_of(entry.path) in copied:
            path = scope.path_of(entry.path)
            problem = f"{path} is listed to modify, but it is also given, so it is checked byte for byte"
            yield Fault(problem, "Keep one of the two entries.", entry.line, "warning")
