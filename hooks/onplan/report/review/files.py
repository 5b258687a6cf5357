"""How every format shows a file of the net change: what it says of it, and which of its lines are in view."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from onplan.base.text import counted, first_few
from onplan.review.model import CONTEXT_LINES, Line, NetFile, Review

DICTATED_MARKS = "(+) and (-) mark a change that the plan dictates."
_FEW_DICTATED = 8  # lines. To fold so few would save less than it costs to wonder what they are
_ACTIONS = {"create": "new", "delete": "deleted", "modify": ""}

Marks = dict[tuple[str, int], list[str]]


class Run(NamedTuple):
    """Lines of a hunk that are shown, or folded, together."""

    is_shown: bool
    lines: list[Line]

    @property
    def dictated(self) -> int:
        return sum(line.state == "dictated" for line in self.lines)


def runs_of(hunk: list[Line]) -> Iterator[Run]:
    """Yield the runs of a hunk. The lines to read are shown with their context, and so are a few dictated lines."""
    is_shown = [False] * len(hunk)
    for at, line in enumerate(hunk):
        if line.state == "to read":
            near = slice(max(at - CONTEXT_LINES, 0), at + CONTEXT_LINES + 1)
            is_shown[near] = [True] * len(is_shown[near])
    pairs = groupby(zip(is_shown, hunk, strict=True), key=lambda pair: pair[0])
    runs = (Run(shown, [line for _, line in run]) for shown, run in pairs)
    for shown, joined in groupby(runs, key=lambda run: run.is_shown or 0 < run.dictated <= _FEW_DICTATED):
        yield Run(shown, [line for run in joined for line in run.lines])


def excerpts(file: NetFile) -> Iterator[tuple[str, list[Line]]]:
    """Yield each run of lines to show, after words on what is folded above it and where it is. The last may be []."""
    folded = 0
    for hunk in file.hunks:
        for run in runs_of(hunk):
            if not run.is_shown:
                folded += run.dictated
                continue
            words = [counted(folded, "dictated line")] if folded else []
            words += [f"in {name}"] if (name := file.heading(run.lines)) else []
            yield "; then ".join(words), run.lines
            folded = 0
    if folded:
        yield counted(folded, "dictated line"), []


def mark_of(line: Line) -> str:
    """Return the three characters that say what became of a line."""
    return f"({line.sign})" if line.state == "dictated" else line.sign


def proof_marks(review: Review) -> Marks:
    """Return the proof's notes by their file and their first line, to stand above that line."""
    marks: Marks = {}
    for note in review.proof.notes if review.proof else ():
        if note.path and note.line:
            marks.setdefault((note.path, note.line), []).append(f"[{note.kind}] {note.message}")
    return marks


def marks_above(line: Line, file: NetFile, marks: Marks) -> list[str]:
    return marks.get((file.path, line.number), []) if line.sign != "-" else []


def task_ids(review: Review) -> dict[str, list[str]]:
    """Return the ids of the tasks that changed each file."""
    ids = {work: task.task.id for task in review.tasks for work in task.work}
    return {file.path: list(dict.fromkeys(ids[work] for work in file.work if work in ids)) for file in review.files}


def task_labels(review: Review) -> dict[str, list[str]]:
    """Return the same for the words beside each file, where a range of only one task's commits needs none."""
    needs_none = len(review.tasks) == 1 and not review.other
    return {path: [] if needs_none else ids for path, ids in task_ids(review).items()}


def about(file: NetFile, tasks: list[str]) -> str:
    """Return what to say after a file's path: what became of it, how much is to be read, and whose work it is."""
    words = [file.folded or "", _ACTIONS[file.action]]
    if file.remark:
        words.append(file.remark.text[1:-1])
    elif file.old_path != file.path:
        words.append(f"renamed from {file.old_path}")
    if file.added or file.removed:
        words.append(f"+{file.added} -{file.removed}")
    elif not any(words):
        words.append("as given" if file.work[-1].task and file.path in file.work[-1].planned_paths else "only ticks")
    if file.dictated:
        words.append(f"{file.to_read} to read" if file.to_read else "all dictated")
    whose = [f"{'task' if len(tasks) == 1 else 'tasks'} {first_few(tasks, 3)}"] if tasks else []
    if any(work.kind == "unplanned" for work in file.work):
        whose.append("unplanned work")
    return "; ".join([", ".join(filter(None, words)), *whose])
