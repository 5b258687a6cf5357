"""The classifier's answer: what kind of commit a change is, and which tasks it is for."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from onplan.change import Step
from onplan.history.classify.replays import Replayed
from onplan.history.records import Tie
from onplan.message import Message
from onplan.plan.model import Task
from onplan.verdict import Kind, TaskKey

# Why a commit's subject will not do. The rule `subject` words each one.
Doubt = Literal[
    "near miss",  # it only resembles the planned subject
    "reworded",  # it names a task that plans another subject
    "not done",  # it follows up a task that has no commit yet
    "stored fixup",  # it is a `fixup!` that was never folded in
    "no follow-ups",  # it is a follow-up, and the config has turned those off
    "draw",  # several tasks fit it equally
    "unplanned",
]


class Attribution(NamedTuple):
    """One task of a commit, with the planned subjects that the commit carries out."""

    task: Task
    subjects: tuple[str, ...] = ()

    @classmethod
    def by_subject(cls, task: Task, subject: str) -> "Attribution":
        """Return an attribution to the task with the subject, spelled as its plan has it."""
        return cls(task, (task.planned_subject(subject) or subject,))


class Squash(NamedTuple):
    """What a squash holds besides the commits of its tasks."""

    followed: tuple[Task, ...] = ()  # finished tasks whose follow-ups it holds
    amended: frozenset[TaskKey] = frozenset()  # its own tasks that it also holds a follow-up or a revert of
    granted: frozenset[str] = frozenset()  # paths that its exempt, planning, reverting and backported commits change
    undone: tuple[Step, ...] = ()  # earlier commits that it reverts
    has_unplanned: bool = False  # it lists a commit of no task, which the config lets pass
    commit_count: int = 1
    listed_cells: frozenset[str] = frozenset()  # the log cells of all tasks that it lists, be they landed or reverted


class Identity(NamedTuple):
    """What one change is."""

    kind: Kind
    attributions: tuple[Attribution, ...] = ()  # one for each task; `merged` and `attributions_to` see to that
    doubt: Doubt | None = None
    rivals: tuple[Task, ...] = ()  # the tasks of a draw
    replayed: Replayed | None = None  # how git's own revert or cherry-pick gives the change
    copied: tuple[Tie, ...] = ()  # the tasks of a backport's source
    squash: Squash | None = None
    is_by_start: bool = False  # only `onplan start` ties it to its task, so its message needs the trailer
    is_self_planned: bool = False  # its plan first appears in the commit

    @property
    def tasks(self) -> list[Task]:
        return [attribution.task for attribution in self.attributions]

    @property
    def followed(self) -> tuple[Task, ...]:
        return self.squash.followed if self.squash else ()

    @property
    def undone(self) -> tuple[Step, ...]:
        """The steps by which it reverts earlier commits."""
        if self.squash:
            return self.squash.undone
        return self.replayed.steps if self.replayed and self.kind != "backport" else ()


class SquashItem:
    """One thing that a squash's message lists, with what the classifier makes of it."""

    def __init__(self, message: Message, identity: Identity | None, is_commit: bool) -> None:
        self.message = message
        self.kind = identity.kind if identity else None  # None if it names no task
        self.is_well_worded = bool(identity and not identity.doubt)
        self.is_commit = is_commit  # a forge or git listed it as a commit; if not, it is only a line or a trailer
        self.attributions = identity.attributions if identity else ()
        self.is_revert = bool(message.reverts and not identity)  # a plan may ask for a revert, which is then a task


def merged(attributions: Iterable[Attribution]) -> tuple[Attribution, ...]:
    """Return the attributions, with those to the same task joined into one."""
    by_task: dict[TaskKey, Attribution] = {}
    for task, subjects in attributions:
        first = by_task.get(task.key, Attribution(task))
        once_each = dict.fromkeys(first.subjects + subjects)
        by_task[task.key] = Attribution(first.task, tuple(once_each))
    return tuple(by_task.values())


def attributions_to(tasks: Iterable[Task]) -> tuple[Attribution, ...]:
    """Return an attribution to each task, with no subject used."""
    return merged(map(Attribution, tasks))
