"""The classifier's answer: what kind of commit a change is, and whose."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from onplan.base.paths import name_of
from onplan.catalog.catalog import Catalog
from onplan.change import Step
from onplan.history.replays import Replayed
from onplan.plan.model import Task
from onplan.verdict import Kind

Doubt = Literal["near miss", "reworded", "not done", "stored fixup", "no follow-ups", "tie", "unplanned"]


class Identity:
    def __init__(self, kind: Kind, tasks: list[Task] | None = None, doubt: Doubt | None = None) -> None:
        self.kind = kind
        self.tasks = tasks or []
        self.doubt = doubt  # why the subject will not do
        self.subjects: dict[str, list[str]] = {}  # by task id, the planned subjects that the commit carries out
        self.rivals: list[Task] = []  # tasks that fit as well
        self.followed: list[Task] = []  # finished tasks whose follow-ups a squash also holds
        self.replayed: Replayed | None = None
        self.copied: list[Tie] = []  # of a backport's source
        self.is_squash = False
        self.is_by_start = False  # only `onplan start` ties it, so its message needs the trailer
        self.is_self_planned = False  # its plan first appears in the commit

    def add(self, task: Task, *subjects: str) -> None:
        if task.id not in self.subjects:
            self.tasks.append(task)
        used = self.subjects.setdefault(task.id, [])
        used += [subject for subject in subjects if subject not in used]

    def summary(self, title: str) -> "Classified":
        ties = [tie_to(task, self.subjects.get(task.id, ())) for task in self.tasks]
        undone = self.replayed.steps if self.replayed and self.kind != "backport" else ()
        return Classified(self.kind, self.copied or ties, undone, title if self.doubt == "near miss" else None)


class Tie(NamedTuple):
    """A task as its plan stood when a commit was made, and the planned subjects that the commit carried out."""

    id: str
    plan: str
    line: int
    number: str | None
    title: str
    subjects: tuple[str, ...]
    used: tuple[str, ...]

    def is_to(self, task: Task, catalog: Catalog) -> bool:
        """Whether it is this task of a later catalog, whose plan may since have been amended, renumbered or moved."""
        shared = [subject for subject in self.used or self.subjects if subject in task.subjects]
        if task.plan != self.plan:
            is_alike = task.title == self.title and (
                name_of(task.plan) == name_of(self.plan) or bool(shared and task.title)
            )
            if self.plan in catalog.plans or not is_alike:
                return False
        if self.subjects and task.subjects and not task.dialect.open_ended:
            if not shared or task.number == self.number:
                return bool(shared)
            siblings = catalog.with_subjects(shared[:1])[shared[0]]
            return not any(other.plan == task.plan and other.number == self.number for other in siblings)
        return task.number == self.number


def tie_to(task: Task, used: Iterable[str] = ()) -> Tie:
    return Tie(task.id, task.plan, task.line, task.number, task.title, tuple(task.subjects), tuple(used))


class Classified(NamedTuple):
    """What is kept of a stored commit's identity."""

    kind: Kind
    ties: list[Tie]
    undone: tuple[Step, ...]
    near_title: str | None  # its own subject, where that only resembled the planned one
