"""The classifier's answer: what kind of commit a change is, and which tasks it is for."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from onplan.history.classify.replays import Replayed
from onplan.history.ties import Tie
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


class Claim(NamedTuple):
    """One task of a commit, with the planned subjects that the commit carries out."""

    task: Task
    subjects: tuple[str, ...] = ()


class Identity(NamedTuple):
    kind: Kind
    claims: tuple[Claim, ...] = ()  # one for each task; `merged` and `claims_on` see to that
    doubt: Doubt | None = None
    rivals: tuple[Task, ...] = ()  # the tasks of a draw
    followed: tuple[Task, ...] = ()  # finished tasks whose follow-ups a squash also holds
    replayed: Replayed | None = None  # how git's own revert or cherry-pick gives the change
    copied: tuple[Tie, ...] = ()  # the tasks of a backport's source
    is_squash: bool = False
    is_by_start: bool = False  # only `onplan start` ties it to its task, so its message needs the trailer
    is_self_planned: bool = False  # its plan first appears in the commit

    @property
    def tasks(self) -> list[Task]:
        return [claim.task for claim in self.claims]


def merged(claims: Iterable[Claim]) -> tuple[Claim, ...]:
    """Return the claims with those on the same task joined into one."""
    by_task: dict[TaskKey, Claim] = {}
    for task, subjects in claims:
        first = by_task.get(task.key, Claim(task))
        by_task[task.key] = Claim(first.task, tuple(dict.fromkeys([*first.subjects, *subjects])))
    return tuple(by_task.values())


def claims_on(tasks: Iterable[Task]) -> tuple[Claim, ...]:
    """Return a claim on each task, with no subject used."""
    return merged(map(Claim, tasks))


def claim_by_subject(task: Task, subject: str) -> Claim:
    """Return a claim on the task with the subject, spelled as its plan has it."""
    return Claim(task, (task.planned_subject(subject) or subject,))
