"""The guard rail for coding agents: whether to block a tool call, and the reason to give.

The files that decide whether git runs onplan's hooks.
"""

import os
from contextlib import ExitStack
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile

from onplan.base import limits
from onplan.base.disk import read_if_present, read_start
from onplan.base.encoding import decode
from onplan.base.paths import is_single_path
from onplan.base.text import printable
from onplan.config import CONFIG_PATH, is_markdown
from onplan.daily.standing import IdlePlans
from onplan.git.checkout import is_being_merged
from onplan.git.repository import NotARepositoryError, Repository
from onplan.history.state import is_list_binding, sign_of_done, started_task_applies, takes_commits
from onplan.history.task_commits import TaskCommits
from onplan.integrations.agent.calls import ProposedEdit, Skip
from onplan.integrations.agent.events import ToolCall
from onplan.jobs.cases import commits_at_head
from onplan.jobs.judged import is_ignored_here
from onplan.jobs.started import started_task
from onplan.plan.model import Task
from onplan.rules.case import copy_command, stop_step
from onplan.scope.companions import Companions, Texts, as_texts, stored_bytes
from onplan.scope.scope import Scope, can_be_committed
from onplan.syntax.markdown import only_ticks_differ

_LISTED = 15


HOOK_NAMES = ("commit-msg", "prepare-commit-msg", "pre-push")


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

        of_hooks = [edit.path for edit in edits if os.path.basename(os.path.abspath(edit.path)).lower() in HOOK_NAMES]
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
        reasons = (guard.objection(edit, call) for edit in edits if (guard := guard_for(os.path.dirname(edit.path))))
        return "\n".join(dict.fromkeys(printable(f"onplan: blocked: {reason}") for reason in reasons if reason))


def _outside_git(folder: str) -> str:
    """Return the nearest folder that exists, and is not within a `.git`."""
    names = os.path.abspath(folder).split(os.sep)
    folder = os.sep.join(takewhile(lambda name: name.lower() != ".git", names)) + os.sep
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


class _Guard:
    """Judges an agent's edits in one worktree."""

    def __init__(self, repository: Repository, task_commits: TaskCommits) -> None:
        self.repository = repository
        self.task_commits = task_commits
        self.config = task_commits.config
        self.catalog = task_commits.catalog
        self.idle_plans = IdlePlans(task_commits)
        self.tree = repository.head_tree
        self.started = started_task(repository, self.catalog)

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
        return not is_planned and is_or_holds_a_hook(skip.path, repository.hooks_folder, repository.ignores_case)

    def _path_of(self, edit: ProposedEdit) -> str | None:
        """Return the edited path from the repository's root, or None if it is outside."""
        if edit.tail and edit.old and not os.path.lexists(edit.path):
            found = [path for path in self.repository.checkout_paths([""]) if path.endswith("/" + edit.tail)]
            return found[0] if len(found) == 1 else None  # else the agent's own tool will refuse
        return self.repository.relative(edit.path)

    def objection(self, edit: ProposedEdit, call: ToolCall) -> str | None:
        """Return why the edit must not be made, or None to allow it."""
        if not (path := self._path_of(edit)):
            return None
        if (lower := path.lower()).startswith(".git/"):  # git tracks nothing there, in any case
            is_setting = lower.startswith((".git/hooks/", ".git/onplan/task")) or lower == ".git/config"
            if is_setting and self.is_enforcing:
                return f"{path} decides what the hooks hold. Leave it as it is."
            return None
        task = self.started
        reason = self._outside_task(task, path, edit) if task else self._outside_open_tasks(path, edit)
        # A started task that no longer applies holds nothing, though its files stay open for a follow-up.
        if reason and task and not started_task_applies(task, self.repository.branch, self.task_commits):
            reason = self._outside_open_tasks(path, edit)
        if not reason or self.repository.ignore_rule(path) or is_ignored_here(self.repository):
            return None
        is_plan_modes_file = call.is_in_plan_mode and is_markdown(path) and not self.tree.entry(path)
        return None if is_plan_modes_file or is_being_merged(self.repository, path) else reason

    def _outside_task(self, task: Task, path: str, edit: ProposedEdit) -> str | None:
        """Return why the task may not make the edit, or None if it may."""
        scope = Scope(task, self.tree, [path])
        stop = f"If the task cannot be done without it, {stop_step(task)}"
        is_plan = self.catalog.plan(path).governs or (path == task.plan and not scope.task.is_bookkeeping(path))
        if is_plan and self._only_ticks_boxes(path, edit):
            return None
        is_rule = is_plan or path == CONFIG_PATH or task.hands_over(path)
        if is_rule and self.config.level("plan-edit") == "error":
            return f"{path} sets the rules for task {task.id}, so the task may not change it. {stop}"
        if spoiled := self._spoils_a_copy(scope, path, edit):
            return spoiled
        is_enforced = self.config.level("scope") == "error" and scope.contract.is_readable
        if is_plan or not is_enforced or scope.allows(path, self.config):
            return None
        if not is_list_binding(task, self.task_commits) or self._is_tolerated(scope, path, edit):
            return None
        listed = ", ".join(entry.path for entry in scope.files[:_LISTED]) + (", ..." if scope.files[_LISTED:] else "")
        place = f"{task.plan}:{scope.contract.list_line}"
        return f"{path} is not among the files of task {task.id} ({place}). Change only these: {listed}. {stop}"

    def _is_tolerated(self, scope: Scope, path: str, edit: ProposedEdit) -> bool:
        """Return True if the edit makes a companion, and the config only warns of those.

        The listed files are taken as they are on disk, and as still to be changed, since tests often come first.
        """
        if self.config.companions != "warning" or edit.is_removal:
            return False

        def texts_of(name: str) -> Texts | None:
            file = self.repository.path(name)
            on_disk = read_start(file, limits.COMPANION_BYTES + 1) if os.path.isfile(file) else b""
            texts = as_texts(stored_bytes(self.tree.entry(name), self.tree.blobs), on_disk)
            return Texts(texts.old, edit.applied_to(texts.new)) if texts and name == path else texts

        listed = [entry.path for entry in scope.files if is_single_path(entry.path) and can_be_committed(entry.path)]
        return Companions(scope, listed, texts_of).sign(path) is not None

    def _spoils_a_copy(self, scope: Scope, path: str, edit: ProposedEdit) -> str | None:
        """Return why the edit must not be made, if the path is to be a copy of a given file and would not be."""
        source = scope.given_for(path)
        given = self.tree.entry(source) if source and self.config.level("given-files") == "error" else None
        if not source or not given or not given.is_file:
            return None
        current = decode(read_if_present(self.repository.path(path), limits.EDITED_FILE_BYTES) or b"")
        if edit.applied_to(current) == decode(self.tree.blobs.read(given.oid, limits.EDITED_FILE_BYTES)):
            return None
        copy = "Copy it" if os.path.isdir(os.path.dirname(self.repository.path(path))) else "Make its folder, copy it"
        return (
            f"{path} must be the given file, byte for byte. {copy} with `{copy_command(source, path)}`, "
            f"and change your own code instead. If it seems wrong as given, {stop_step(scope.task)}"
        )

    def _only_ticks_boxes(self, path: str, edit: ProposedEdit) -> bool:
        current = decode(read_if_present(self.repository.path(path), limits.PLAN_BYTES) or b"")
        return only_ticks_differ(current if edit.old is None else edit.old, edit.new)

    def _outside_open_tasks(self, path: str, edit: ProposedEdit) -> str | None:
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
        spoiled = None
        for task in (task for task in self.catalog.governing_tasks() if self._is_open_for(task, path, edit)):
            if not (spoiled := self._spoils_a_copy(Scope(task, self.tree, [path]), path, edit)):
                return None
        return spoiled or (
            f"no open task lists {path}. Find your task with `onplan status` and begin it with `onplan start TASK`. "
            "If no task covers this change, tell the user that it needs a plan."
        )

    def _is_open_for(self, task: Task, path: str, edit: ProposedEdit) -> bool:
        """Return True if the task is still to be worked on, and allows the edit as listed or as a companion."""
        scope = Scope(task, self.tree, [path])
        is_allowed = task.list_is_a_hint or scope.allows(path, self.config)
        if not is_allowed and self.config.companions != "warning":
            return False  # this is known without reading history
        commits = self.task_commits
        if not takes_commits(task, commits) or sign_of_done(task, commits) or self.idle_plans.is_idle(task):
            return False
        return is_allowed or self._is_tolerated(scope, path, edit)


def is_or_holds_a_hook(path: str, hooks_folder: str, ignores_case: bool) -> bool:
    """Return True if a path, or a shell's pattern, covers one of those hooks in git's hooks folder.

    Husky points git at `.husky/_`, whose scripts run those in `.husky`.
    """
    folders = [hooks_folder, *([os.path.dirname(hooks_folder)] if os.path.basename(hooks_folder) == "_" else [])]
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    folders = list(map(os.path.realpath, folders))
    if ignores_case:
        real, folders = real.lower(), [folder.lower() for folder in folders]
    for folder in folders:
        targets = [folder, *(os.path.join(folder, name) for name in HOOK_NAMES)]
        if any(real == target or _matches(target, real) for target in targets):
            return True
    return False


def _matches(target: str, pattern: str) -> bool:
    folder, name = os.path.split(pattern)
    return folder == os.path.dirname(target) and fnmatchcase(os.path.basename(target), name)
