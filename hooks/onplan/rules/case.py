"""Everything that a rule may look at."""

import shlex
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import OnplanError
from onplan.change import Change, Entry
from onplan.config import CONFIG_PATH, Config
from onplan.tasks.catalog import Catalog
from onplan.tasks.classify import Identity
from onplan.tasks.commits import TaskCommits
from onplan.tasks.log import LogChange
from onplan.tasks.scope import Scope
from onplan.verdict import Finding, Kind

WORK: tuple[Kind, ...] = ("task", "follow-up")
STOP = "Stop and report this."
PAST_TENSE = {"create": "created", "modify": "modified", "delete": "deleted", "any": "changed"}


class Branches:
    """What is known about the branch that a change is on."""

    def __init__(
        self,
        name: str | None,
        default: Callable[[], str | None],
        holds: Callable[[str, str], bool] = lambda branch, commit: False,
    ) -> None:
        self.name = name
        self.default = default
        self.holds = holds


class Case:
    def __init__(
        self, change: Change, config: Config, task_commits: TaskCommits, branches: Branches, identity: Identity
    ) -> None:
        self.change = change
        self.config = config
        self.task_commits = task_commits
        self.catalog: Catalog = task_commits.catalog
        self.branches = branches
        self.identity = identity
        self.kind = identity.kind
        self.tasks = identity.tasks
        self.scopes = [Scope(task, change.before, change.files) for task in self.tasks]

    @cached_property
    def log_change(self) -> LogChange:
        path = self.config.log_path
        return LogChange(self.log_text(self.change.old_entry(path)), self.log_text(self.change.new_entry(path)))

    def log_text(self, entry: Entry | None) -> str:
        return decode(self.read(entry, self.config.log_path, limits.LOG_BYTES))

    def read(self, entry: Entry | None, path: str, limit: int) -> bytes:
        data = self.change.before.blobs.read(entry.oid, limit) if entry and entry.is_file else b""
        if len(data) > limit:
            raise OnplanError(limits.too_large(path, limit))
        return data

    def holds_tasks(self, path: str) -> bool:
        """Whether a changed file is a plan, before the change or after it."""
        file = self.change.files[path]
        entries = (entry for entry in (file.old, file.new) if entry and entry.is_file)
        return self.config.is_plan_file(path) and any(self.catalog.index.plan(path, e.oid).tasks for e in entries)

    def is_shared(self, path: str, own: Scope) -> bool:
        """Whether another task of a squash also lists the path, so that no one task says how it ends."""
        return any(scope is not own and scope.lists(path) for scope in self.scopes)

    def leave_out(self, path: str) -> str:
        """The next step for a path that should not be in the change."""
        origin = self.change.origin
        if origin in ("commit", "patch"):
            return f"Redo the {origin} without this change. If the task cannot be done without it, stop and report."
        source = " --source=HEAD~1" if origin == "amend" and self.change.parents else ""
        command = f"git restore --staged{source}" if self.change.parents else "git rm --cached -f"
        name = ":(literal)" + path if path.startswith(":") or any(char in path for char in "*?[\\") else path
        then = "If the task cannot be done without it, stop and report."
        return f"Unstage it: `{command} -- {shlex.quote(name)}`. {then}"

    @property
    def changes_config(self) -> bool:
        return CONFIG_PATH in self.change.files


class Rule(NamedTuple):
    check: Callable[[Case], Iterator[Finding]]
    kinds: tuple[Kind, ...]  # of the commits that it applies to
    needs_a_list: bool = False  # it must not pass a task for want of a readable file list
