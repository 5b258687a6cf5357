"""The guard rail for coding agents: whether to block a tool call, and the reason to give.

An edit is made in memory, and is blocked if the rules would refuse a commit for it. A command is blocked if it would
skip the hooks.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.encoding import decode, to_git
from onplan.base.paths import is_single_path
from onplan.base.text import printable
from onplan.change import Entry, FileChange
from onplan.config import CONFIG_PATH, is_markdown
from onplan.daily.standing import IdlePlans
from onplan.git.checkout import is_being_merged
from onplan.git.repository import NotARepositoryError, Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.integrations.agent.calls import ProposedEdit, Skip
from onplan.integrations.agent.events import ToolCall
from onplan.jobs.cases import commits_at_head
from onplan.jobs.elsewhere import start_applies
from onplan.jobs.imagined import findings_if_committed
from onplan.jobs.judged import is_ignored_here
from onplan.jobs.started import started_task
from onplan.plan.model import Task
from onplan.rules.case import copy_command, stop_step
from onplan.rules.plan_edit import is_only_ticked
from onplan.scope.scope import Scope, can_be_committed
from onplan.verdict import Finding

_SOMEWHERE = "\n(somewhere in the file)\n"


_LISTED = 15
_RULES = ("plan-edit", "given-files", "scope")  # those that one edit can break, whatever edits follow it


_HOOK_NAMES = ("commit-msg", "prepare-commit-msg", "pre-push")


class _EditedFiles:
    """The files of one tool call, with its edits made in memory."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._now: dict[str, str] = {}  # each file's text on disk
        self._edited: dict[str, str | None] = {}  # and after the edits; None if it is removed
        self._moves: dict[str, str] = {}  # from the old path to the new
        self._last_path = ""

    @property
    def paths(self) -> list[str]:
        return list(self._edited)

    def add(self, edit: ProposedEdit) -> None:
        """Make one more edit, unless its file is outside the worktree."""
        if not (path := self._path_of(edit)):
            return
        if path not in self._now:
            self._now[path] = self._edited[path] = decode(self._on_disk(path, limits.EDITED_FILE_BYTES) or b"")
        text = self._edited[path] or ""
        if edit.is_removal:
            self._edited[path] = None
        elif edit.is_new_name and self._last_path:
            self._moves[self._last_path] = path
            self._edited[path] = self._now[self._last_path]
        elif edit.old is None:
            self._edited[path] = edit.new
        elif edit.old in text:
            self._edited[path] = text.replace(edit.old, edit.new, 1)
        else:
            # A patch's lines may lie apart, and some agents match loosely. It is the change that counts, not its place.
            self._now[path] += _SOMEWHERE + edit.old
            self._edited[path] = text + _SOMEWHERE + edit.new
        self._last_path = path

    def since_head(self) -> dict[str, FileChange]:
        """Return each file's change as a commit would have it."""
        tree = self._repository.head_tree
        files = {
            path: FileChange(path, tree.entry(path), self._entry(path, text)) for path, text in self._edited.items()
        }
        for old, new in self._moves.items():
            files[old].moved_to = new
            files[new].moved_from = files[old]
        return files

    def by_this_call(self, path: str) -> FileChange:
        """Return what the tool call alone does to a file."""
        return FileChange(path, self._entry(path, self._now[path]), self._entry(path, self._edited[path]))

    def listed_files(self, scope: Scope) -> dict[str, FileChange]:
        """Return a task's files as they are on disk. Each counts as changed, since tests often come first."""
        files = {}
        for listed in scope.files:
            if is_single_path(listed.path) and can_be_committed(listed.path):
                data = self._on_disk(listed.path, limits.COMPANION_BYTES + 1)
                new = None if data is None else self._repository.imagined_file(data)
                files[listed.path] = FileChange(listed.path, scope.tree.entry(listed.path), new)
        return files

    def _path_of(self, edit: ProposedEdit) -> str | None:
        """Return the edited path from the repository's root, or None if it is outside."""
        if edit.tail and edit.old and not os.path.lexists(edit.path):
            found = [path for path in self._repository.checkout_paths([""]) if path.endswith("/" + edit.tail)]
            return found[0] if len(found) == 1 else None  # else the agent's own tool will refuse
        return self._repository.relative(edit.path)

    def _on_disk(self, path: str, limit: int) -> bytes | None:
        file = self._repository.path(path)
        return read_start(file, limit) if os.path.isfile(file) else None

    def _entry(self, path: str, text: str | None) -> Entry | None:
        """Return the entry of the file with that text. An edit leaves its mode as it is."""
        if text is None:
            return None
        old = self._repository.head_tree.entry(path)
        entry = self._repository.imagined_file(to_git(text))
        return entry._replace(mode=old.mode) if old and old.is_file else entry


def reason_to_block(call: ToolCall, skips: list[Skip], edits: list[ProposedEdit]) -> str:
    """Return why a tool call must be blocked; the text is empty if it may go ahead.

    Each path is judged by the worktree that holds it, and a command by the one that it acts on.
    """
    with ExitStack() as opened:
        by_root: dict[str, _Guard] = {}

        @cache
        def guard_for(folder: str) -> _Guard | None:
            try:
                repository = opened.enter_context(Repository(_outside_git(folder)))
            except NotARepositoryError:
                return None
            if repository.has_work_tree and repository.root not in by_root:
                by_root[repository.root] = _Guard(repository, commits_at_head(repository))
            return by_root.get(repository.root)

        of_hooks = [edit.path for edit in edits if os.path.basename(os.path.abspath(edit.path)).lower() in _HOOK_NAMES]
        for skip in [*skips, *(Skip(f"editing {path}", call.folder, path) for path in of_hooks)]:
            guard = guard_for(skip.folder)
            # The hooks of the agent's own repository may be kept outside it. And a folder that is not there may be
            # that repository as only the shell knows it, or leave the shell where it was.
            if not guard and (skip.path or not os.path.isdir(skip.folder)):
                guard = guard_for(call.folder)
            if guard and guard.minds(skip):
                return printable(
                    f"onplan: blocked: {skip.words} would skip this repository's hooks. Go on without it. "
                    "If a hook then refuses the commit, do what it says."
                )
        for edit in edits:
            if guard := guard_for(os.path.dirname(edit.path)):
                guard.edited.add(edit)
        lines: list[str] = []
        for guard in by_root.values():
            lines += (printable(f"onplan: blocked: {reason}") for reason in guard.objections(call))
        return "\n".join(dict.fromkeys(lines))


def _outside_git(folder: str) -> str:
    """Return the nearest folder that exists, and is not within a `.git`."""
    names = os.path.abspath(folder).split(os.sep)
    folder = os.sep.join(takewhile(lambda name: name.lower() != ".git", names)) + os.sep
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


class _Guard:
    """Judges an agent's edits in one worktree."""

    def __init__(self, repository: Repository, commits: TaskCommits) -> None:
        self.repository = repository
        self.commits = commits
        self.config = commits.config
        self.catalog = commits.catalog
        self.idle_plans = IdlePlans(commits)
        self.tree = repository.head_tree
        self.started = started_task(repository, self.catalog)
        self.edited = _EditedFiles(repository)

    @property
    def is_enforcing(self) -> bool:
        """Whether the hooks could refuse a commit here at all."""
        return self.config.can_refuse and (self.config.exists or self.catalog.has_tasks or bool(self.started))

    def minds(self, skip: Skip) -> bool:
        """Return True if the hooks that would be skipped could refuse a commit, and no task is to change them."""
        if not self.is_enforcing or not skip.path:
            return self.is_enforcing
        path = self.repository.relative(skip.path)
        is_planned = self.started and path and Scope(self.started, self.tree, [path]).lists(path)
        repository = self.repository
        return not is_planned and _is_or_holds_a_hook(skip.path, repository.hooks_folder, repository.ignores_case)

    def objections(self, call: ToolCall) -> Iterator[str]:
        """Yield a reason for each edited file that must be left as it is."""
        for path in self.edited.paths:
            reason = self._inside_git(path) if path.lower().startswith(".git/") else self._objection(path, call)
            if reason:
                yield reason

    def _inside_git(self, path: str) -> str | None:
        """Git tracks nothing there, however the folder is spelled. Only the hooks and their settings matter."""
        lower = path.lower()
        is_setting = lower.startswith((".git/hooks/", ".git/onplan/task")) or lower == ".git/config"
        return f"{path} decides what the hooks check. Leave it as it is." if is_setting and self.is_enforcing else None

    def _objection(self, path: str, call: ToolCall) -> str | None:
        task = self.started
        reason = self._outside_task(task, path) if task else self._outside_open_tasks(path)
        # A started task that no longer applies holds nothing, though its files stay open for a follow-up.
        if reason and task and not start_applies(self.repository, task, self.commits):
            reason = self._outside_open_tasks(path)
        if not reason or self.repository.ignore_rule(path) or is_ignored_here(self.repository):
            return None
        is_plan_modes_file = call.is_in_plan_mode and is_markdown(path) and not self.tree.entry(path)
        return None if is_plan_modes_file or is_being_merged(self.repository, path) else reason

    def _outside_task(self, task: Task, path: str) -> str | None:
        """Return why the task may not make the edit, or None if it may."""
        # A plan on disk may differ from HEAD's, or not be committed at all, and a tick in it is still only a tick.
        is_plan = path == task.plan or self.catalog.plan(path).governs
        if is_plan and is_only_ticked(self.edited.by_this_call(path), self.tree.blobs, self.catalog):
            return None
        scope = Scope(task, self.tree, [path])
        files = self.edited.since_head()
        if self.config.companions == "warning" and not scope.allows(path, self.config):
            files = self.edited.listed_files(scope) | files
        for finding in findings_if_committed(self.repository, self.commits, task, files.values(), _RULES):
            if finding.path == path and finding.severity == "error":
                return self._in_words(finding, scope, path)
        return None

    def _in_words(self, error: Finding, scope: Scope, path: str) -> str:
        """Return an error for an agent that has not made the edit yet, and so has nothing to undo."""
        task = scope.task
        stop = f"If the task cannot be done without it, {stop_step(task)}"
        if error.rule == "plan-edit":
            return f"{path} sets the rules for task {task.id}, so the task may not change it. {stop}"
        source = scope.given_for(path)
        if error.rule == "given-files" and source and self.tree.entry(source):
            has_folder = os.path.isdir(os.path.dirname(self.repository.path(path)))
            copy = "Copy it" if has_folder else "Make its folder, copy it"
            return (
                f"{path} must be the given file, byte for byte. {copy} with `{copy_command(source, path)}`, "
                f"and change your own code instead. If it seems wrong as given, {stop_step(task)}"
            )
        if error.rule == "scope" and not scope.allows(path, self.config):
            listed = ", ".join(entry.path for entry in scope.files[:_LISTED])
            more = ", ..." if scope.files[_LISTED:] else ""
            place = f"{task.plan}:{scope.contract.list_line}"
            return (
                f"{path} is not among the files of task {task.id} ({place}). Change only these: {listed}{more}. {stop}"
            )
        return f"{error.message}. {stop}"

    def _outside_open_tasks(self, path: str) -> str | None:
        """Return why the path is out of bounds with no task started, or None if some commit could change it."""
        config = self.config
        is_free = path in config.plans or path in config.allow or any(path in entry.paths for entry in config.exempt)
        # Where a commit needs no task, the commit hook would accept any file.
        if is_free or self.catalog.is_log(path) or not config.level("scope") == config.level("subject") == "error":
            return None
        if path == CONFIG_PATH and not config.exists and os.path.exists(self.repository.path(path)):
            return None  # onplan is still being set up
        if not self.is_enforcing:
            return None
        reason = (
            f"no open task lists {path}. Find your task with `onplan status` and begin it with `onplan start TASK`. "
            "If no task covers this change, tell the user that it needs a plan."
        )
        for task in self.catalog.governing_tasks():
            is_allowed = Scope(task, self.tree, [path]).allows(path, config)
            may_be_tolerated = task.list_is_a_hint or (config.companions == "warning" and task.contract.is_readable)
            if not (is_allowed or may_be_tolerated) or not self._is_live(task):  # history is read only if it must be
                continue
            if not (objection := self._outside_task(task, path)):
                return None
            if is_allowed:
                reason = objection
        return reason

    def _is_live(self, task: Task) -> bool:
        """Return True if the task is still to be worked on."""
        state = TaskState(task, self.commits)
        return state.takes_commits and not state.sign_of_done and not self.idle_plans.is_idle(task)


def _is_or_holds_a_hook(path: str, hooks_folder: str, ignores_case: bool) -> bool:
    """Return True if a path, or a shell's pattern, covers one of those hooks in git's hooks folder.

    Husky points git at `.husky/_`, whose scripts run those in `.husky`.
    """
    folders = [hooks_folder, *([os.path.dirname(hooks_folder)] if os.path.basename(hooks_folder) == "_" else [])]
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    folders = list(map(os.path.realpath, folders))
    if ignores_case:
        real, folders = real.lower(), [folder.lower() for folder in folders]
    for folder in folders:
        targets = [folder, *(os.path.join(folder, name) for name in _HOOK_NAMES)]
        if any(real == target or _matches(target, real) for target in targets):
            return True
    return False


def _matches(target: str, pattern: str) -> bool:
    folder, name = os.path.split(pattern)
    return folder == os.path.dirname(target) and fnmatchcase(os.path.basename(target), name)
