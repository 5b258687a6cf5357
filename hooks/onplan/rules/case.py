"""A `Case` is everything that a rule may look at: one change, its tasks, its config and plans, and what came before."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from onplan.base import limits
from onplan.base.shell_words import onplan_command, quoted, root_pathspec
from onplan.catalog.catalog import Catalog
from onplan.change import Change, Entry, Receipt, Tree
from onplan.commit_graph import Placement
from onplan.config import Config
from onplan.history.classify.identity import Identity
from onplan.history.classify.replays import Replayed
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.log import LogChange, log_of
from onplan.plan.contract import Fault
from onplan.plan.model import GivenFiles, Task
from onplan.scope.scope import Scope
from onplan.verdict import Finding, Kind

if TYPE_CHECKING:
    from onplan.checks.evaluator import Evaluator
    from onplan.checks.files import Snapshot

WORK: tuple[Kind, ...] = ("task", "follow-up")
REPLAYED: tuple[Kind, ...] = ("revert", "backport")
PAST_TENSE = {"create": "created", "modify": "modified", "delete": "deleted", "any": "changed"}


class Governing(NamedTuple):
    """The config and the plans that a commit is held to."""

    config: Config
    catalog: Catalog
    given: Tree  # the tree that the plans, and the files they hand over, come from
    is_governed: bool  # False with neither config nor plans
    reviewed: tuple[str, ...] | None = None  # the only commits whose plans count, if there is such a limit
    unreviewed: Catalog | None = None  # with such a limit, the plans of the commit's own parent


class Widening(NamedTuple):
    """What a task's plan would have refused in a commit, before the commit's own range loosened it."""

    task: Task
    findings: list[Finding]


class Case:
    """One change, ready to be judged. `commits` has what came before it, and `receipt` the gate's last pass."""

    def __init__(
        self,
        change: Change,
        identity: Identity,
        governing: Governing,
        commits: TaskCommits,
        placement: Placement,
        receipt: Receipt | None = None,
        widening: Widening | None = None,
    ) -> None:
        self.change = change
        self.identity = identity
        self.governing = governing
        self.commits = commits
        self.history = commits.history
        self.branches = commits.records.branches
        self.placement = placement
        self.receipt = receipt
        self.widening = widening
        self.config = governing.config
        self.catalog = governing.catalog
        self.given = governing.given
        self.kind = identity.kind
        self.tasks = identity.tasks
        self.scopes = [Scope(task, change.before, change.files) for task in self.tasks]
        # A squash may also hold follow-ups of finished tasks, whose scopes count here too.
        self.all_scopes = self.scopes + [Scope(task, change.before, change.files) for task in identity.followed]

    def with_widening(self, widening: Widening) -> "Case":
        return Case(self.change, self.identity, self.governing, self.commits, self.placement, self.receipt, widening)

    @cached_property
    def guessed(self) -> "Case | None":
        """For an unplanned commit, the same change as that of the task which it seems to be for."""
        if self.kind != "unplanned" or not self.catalog.has_tasks:
            return None
        from onplan.history.classify.guesses import guess_identity  # a task's commit does without it

        identity = guess_identity(self.change, self.commits)
        return Case(self.change, identity, self.governing, self.commits, self.placement) if identity else None

    @property
    def trusted_replay(self) -> Replayed | None:
        """How git gives the change, for a revert, a backport or a squash. A task that is a revert keeps to its plan."""
        return self.identity.replayed if self.kind in REPLAYED or self.identity.squash else None

    def state(self, task: Task) -> TaskState:
        """Return the state that the task was in before this change."""
        return TaskState(task, self.commits)

    def log_of(self, task: Task) -> str:
        """Return the path of the log that the task writes to."""
        return log_of(task, self.config, self.change.before)

    def is_log(self, path: str) -> bool:
        return self.catalog.is_log(path) or path in self._logs_of_tasks

    @cached_property
    def _logs_of_tasks(self) -> set[str]:
        """The tasks' own logs. The catalog does not know that of a plan which first appears in this commit."""
        return set(map(self.log_of, self.tasks))

    def log_change(self, log: str) -> LogChange:
        """Return the rows that the change adds to a log and takes from it."""
        return self.commits.records.logs.changed_by(self.change, log)

    def read(self, entry: Entry | None, path: str, limit: int) -> bytes:
        """Return a file's content, or nothing if it is absent. One past the limit is an error that names `path`."""
        data = self.change.before.blobs.read(entry.oid, limit) if entry and entry.is_file else b""
        return limits.require_size(data, path, limit)

    def evaluator(self, scope: Scope, files: "Snapshot | None" = None) -> "Evaluator":
        """Return what works out a task's checks: on the files as this commit leaves them, unless others are given."""
        from onplan.checks.evaluator import Evaluator  # most commits have no checks
        from onplan.checks.files import Snapshot

        files = files or Snapshot(self.change.before, self.change.files)
        is_skipped = partial(is_plan_or_log, scope, self.is_log, self.config)

        def start() -> Snapshot:
            return Snapshot.with_new_names(self.commits.tree_before(scope.task), self.commits.renames_by(scope.task))

        return Evaluator(scope, files, is_skipped, start)

    def unread_entries(self, task: Task) -> list[Fault]:
        """Return the entries of the task's list that were not understood. If it is left open, they refuse nothing."""
        contract = task.contract
        is_open = contract.open_line and contract.is_readable and not contract.is_closed
        return [] if is_open and self.config.companions == "warning" else contract.unread

    def holds_tasks(self, path: str) -> bool:
        """Return True if a changed file is a plan, before the change or after it.

        A plain plan counts as one only in the commits of its own task.
        """
        if path in self._own_plain_plans:
            return True
        if not self.config.is_plan_file(path):
            return False
        file = self.change.files[path]
        versions = [entry.oid for entry in (file.old, file.new) if entry and entry.is_file]
        return any(self.catalog.index.plan(path, oid).governs for oid in versions)

    @cached_property
    def _own_plain_plans(self) -> set[str]:
        return {task.plan for task in self.tasks if not task.governs and not task.list_is_a_hint}

    @cached_property
    def given_files(self) -> GivenFiles:
        """The files that the commit's tasks hand over."""
        return GivenFiles(self.tasks)

    @cached_property
    def has_free_files(self) -> bool:
        """Whether one of its tasks is a box whose paths bind nothing, so that only a `forbid` keeps a file out."""
        return any(task.box and not self.state(task).is_list_binding for task in self.tasks)

    @cached_property
    def forbidding(self) -> list[Scope]:
        return [scope for scope in self.scopes if scope.contract.forbidden]

    def is_finished_state(self, scope: Scope) -> bool:
        """Return True if the commit is all of the task's work, so that it must leave the files as the plan says."""
        squash = self.identity.squash
        is_amended = squash and (squash.has_unplanned or scope.task.key in squash.amended)
        return not scope.task.takes_several_commits and not is_amended

    def is_granted_by_squash(self, path: str) -> bool:
        """Return True if a squashed commit of no task may have changed the path."""
        return bool(self.identity.squash and path in self.identity.squash.granted)

    def is_shared(self, path: str, own: Scope) -> bool:
        """Return True if another part of a squash may also change the path, so that no one task says how it ends."""
        if self.is_granted_by_squash(path):
            return True
        return len(self.all_scopes) > 1 and any(scope is not own for scope in self.listing(path))

    def listing(self, path: str) -> list[Scope]:
        """Return the scopes that list the path."""
        if len(self.all_scopes) < 2:
            return [scope for scope in self.all_scopes if scope.lists(path)]
        by_file, with_patterns = self._scopes_by_file
        return by_file.get(path, []) + [scope for scope in with_patterns if scope.lists(path)]

    @cached_property
    def _scopes_by_file(self) -> tuple[dict[str, list[Scope]], list[Scope]]:
        """The scopes that list only files, by each file; and those with a folder or a glob, which must be asked."""
        by_file: dict[str, list[Scope]] = {}
        with_patterns = []
        for scope in self.all_scopes:
            if scope.lists_only_files:
                for listed in scope.files:
                    by_file.setdefault(listed.path, []).append(scope)
            else:
                with_patterns.append(scope)
        return by_file, with_patterns

    def stop(self, task: Task | None = None) -> str:
        """Return the end of a sentence that says to stop and report: on this task, or else on the commit's only one."""
        if not task and len(self.tasks) == 1:
            task = self.tasks[0]
        is_open = self.kind == "task" and task not in self.identity.followed
        if task and is_open and self.change.origin in ("commit", "amend"):  # a task with a commit cannot be stopped
            return f"take the commit back, then {stop_step(task)}"
        return stop_step(task if is_open else None)

    def only_stop(self, task: Task | None = None) -> str:
        """Return the next step where the person who commits can do nothing."""
        return f"This is not yours to mend, so {self.stop(task)}"

    def cannot_hold(self, task: Task) -> str:
        """Return the next step where a fault of the plan keeps the commit from being judged."""
        return "The commit cannot be checked against this plan as it stands. " + self.only_stop(task)

    def leave_out(self, path: str, task: Task | None = None) -> str:
        """Return the next step for a path that should not be in the change."""
        return f"{self.take_out(path)} If the task cannot be done without it, {self.stop(task)}"

    def take_out(self, path: str) -> str:
        """Return how to take a path out of the change."""
        origin = self.change.origin
        if self.change.is_final:
            return f"Redo the {origin} without this change."
        if self.change.is_on_disk:
            return self._set_aside(path)
        if not self.change.parents:
            command = ["rm", "--cached", "-f"]
        elif origin == "amend":
            command = ["restore", "--staged", "--source=HEAD~1"]
        else:
            command = ["restore", "--staged"]
        return f"Unstage it: `{git_command(command, path)}`."

    def _set_aside(self, path: str) -> str:
        """Return how to take a change out of the work tree. It never loses what was written."""
        if not self.change.new_entry(path):
            source = "HEAD~1" if self.change.origin == "amend" else "HEAD"
            command = git_command(["restore", f"--source={source}", "--staged", "--worktree"], path)
            return f"Bring it back: `{command}`."
        if self.change.origin != "index" or len(self.change.parents) != 1:  # a stash holds only what HEAD lacks
            return "Undo that change." if self.change.old_entry(path) else "Move the file out of the work tree."
        return f"Set it aside: `{stash_command(path)}`."


def is_plan_or_log(scope: Scope, is_log: Callable[[str], bool], config: Config, path: str) -> bool:
    """Return True for a path that a task's checks skip: a log, a plan, or the bookkeeping of the plan's tool."""
    return is_log(path) or scope.is_among_plans(path, config)


def stop_step(task: Task | None) -> str:
    """Return the end of a sentence that tells whoever works on the task to stop and report."""
    if not task:
        return "report that to whoever plans the work."
    return f"stop and report: `{stop_command(task)}`."


def stop_command(task: Task) -> str:
    return onplan_command("stop", task.id, "-m", "REASON")


def git_command(words: list[str], path: str) -> str:
    """Return the git command for one path, to be pasted in any folder of the work tree."""
    return f"{quoted('git', *words)} -- {pathspec(path)}"


def pathspec(path: str) -> str:
    """Return a path as a quoted word of a git command that someone is to run."""
    return quoted(root_pathspec(path))


def stash_command(path: str) -> str:
    return git_command(["stash", "push", "--include-untracked"], path)


def copy_command(source: str, path: str) -> str:
    """Return the command that copies a file. Git runs an alias from the root, and on Windows with its own cp."""
    return quoted("git", "-c", "alias.root-cp=!cp", "root-cp", "--", source, path)
