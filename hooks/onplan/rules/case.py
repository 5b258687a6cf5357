"""Everything that a rule may look at."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from onplan.base import limits
from onplan.base.errors import OnplanError
from onplan.base.text import quoted
from onplan.catalog.catalog import Catalog
from onplan.change import Branches, Change, Entry, Receipt, Tree
from onplan.config import Config
from onplan.history.commits import TaskCommits
from onplan.history.identity import Identity
from onplan.log.table import LogChange
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.verdict import Finding, Kind

if TYPE_CHECKING:
    from onplan.history.guesses import Guess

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
    unreviewed: Catalog | None = None  # then, the plans of the commit's own parent


def stop_step(task: Task | None) -> str:
    """How a sentence that says to stop ends."""
    if not task:
        return "report that to whoever plans the work."
    return f"stop and report: `onplan stop {quoted(task.id)} -m REASON`."


class Case:
    def __init__(
        self,
        change: Change,
        identity: Identity,
        governing: Governing,
        task_commits: TaskCommits,
        branches: Branches,
        earlier: Callable[[], Iterable[Governing]] = tuple,
        receipt: Callable[[], Receipt | None] = lambda: None,
    ) -> None:
        self.change = change
        self.identity = identity
        self.governing = governing
        self.config = governing.config.for_project(
            identity.tasks[0].project if identity.tasks else "", change.before.entry
        )
        self.catalog, self.given = governing.catalog, governing.given
        self.task_commits = task_commits
        self.branches = branches
        self.earlier = earlier  # the plans as they stand outside the commit's range
        self.receipt = receipt
        self.kind = identity.kind
        self.tasks = identity.tasks
        self.scopes = [Scope(task, change.before, change.files) for task in self.tasks]
        self.all_scopes = [*self.scopes, *(Scope(task, change.before, change.files) for task in identity.followed)]

    @cached_property
    def guess(self) -> "Guess | None":
        if self.kind != "unplanned" or not self.catalog.has_tasks:
            return None
        from onplan.history.guesses import guess_task

        return guess_task(self.change, self.task_commits)

    def as_guessed(self) -> "Case | None":
        if not self.guess:
            return None
        identity = Identity("follow-up" if self.guess.is_follow_up else "task", [self.guess.task])
        return Case(self.change, identity, self.governing, self.task_commits, self.branches)

    @cached_property
    def log_change(self) -> LogChange:
        path = self.config.log_path
        return self.task_commits.logs.between(self.change.old_entry(path), self.change.new_entry(path))

    def read(self, entry: Entry | None, path: str, limit: int) -> bytes:
        data = self.change.before.blobs.read(entry.oid, limit) if entry and entry.is_file else b""
        if len(data) > limit:
            raise OnplanError(limits.too_large(path, limit))
        return data

    def holds_tasks(self, path: str) -> bool:
        """Whether a changed file is a plan, before the change or after it. A plain plan counts for its own commits."""
        if any(task.plan == path and not task.dialect.governs and not task.dialect.is_hint for task in self.tasks):
            return True
        file = self.change.files[path]
        entries = (entry for entry in (file.old, file.new) if entry and entry.is_file)
        return self.config.is_plan_file(path) and any(self.catalog.index.plan(path, e.oid).governs for e in entries)

    def is_shared(self, path: str, own: Scope) -> bool:
        """Whether another task of a squash also lists the path, so that no one task says how it ends."""
        return len(self.all_scopes) > 1 and any(scope is not own for scope in self.listing(path))

    def listing(self, path: str) -> list[Scope]:
        """The scopes that list the path."""
        if len(self.all_scopes) < 2:
            return [scope for scope in self.all_scopes if scope.lists(path)]
        return [*self._by_path.get(path, ()), *(scope for scope in self._by_path.get(None, ()) if scope.lists(path))]

    @cached_property
    def _by_path(self) -> dict[str | None, list[Scope]]:
        """One that lists a folder or a glob stands under None."""
        found: dict[str | None, list[Scope]] = {}
        for scope in self.all_scopes:
            for path in [listed.path for listed in scope.files] if scope.lists_only_files else [None]:
                found.setdefault(path, []).append(scope)
        return found

    @property
    def stop(self) -> str:
        return stop_step(self.tasks[0] if self.tasks and self.kind == "task" else None)

    @property
    def only_stop(self) -> str:
        """The next step where the person who commits can do nothing."""
        return f"This is not yours to mend, so {self.stop}"

    def leave_out(self, path: str) -> str:
        """The next step for a path that should not be in the change."""
        origin, then = self.change.origin, f"If the task cannot be done without it, {self.stop}"
        if self.change.is_final:
            return f"Redo the {origin} without this change. {then}"
        source = " --source=HEAD~1" if origin == "amend" and self.change.parents else ""
        command = f"git restore --staged{source}" if self.change.parents else "git rm --cached -f"
        return f"Unstage it: `{command} -- {pathspec(path)}`. {then}"


def pathspec(path: str) -> str:
    """A path as a word of a git command that someone is to run."""
    is_special = path.startswith(":") or any(char in path for char in "*?[\\")
    return quoted(":(literal)" + path if is_special else path)


class Rule(NamedTuple):
    check: Callable[[Case], Iterator[Finding]]
    kinds: tuple[Kind, ...]  # of the commits that it applies to
    needs_a_list: bool = False  # it must not pass a task for want of a readable file list
