"""A review as headings and entries in plain words, which each format then lays out in its own way."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from onplan.base.text import counted
from onplan.report.formats.wording import plan_place
from onplan.report.review.proven import proven
from onplan.verdict import Finding
from onplan.workflow.review.model import (
    CONTEXT_LINES,
    ChangedFile,
    Line,
    Note,
    Review,
    TaskReview,
    UnheldItem,
    Work,
    line_counts,
)

Tone = Literal["bad", "look", "good", "plain"]


class Entry(NamedTuple):
    """One item of a list, with the place that it is about and any lines that it quotes."""

    text: str
    place: str = ""
    quoted: Sequence[tuple[int | None, str]] = ()
    note: Note | None = None


class Topic(NamedTuple):
    title: str
    tone: Tone
    entries: list[Entry]
    is_minor: bool = False  # it is only counted, or folded, unless the reviewer asks


class Part(NamedTuple):
    """One task, or one commit of no task."""

    name: str
    title: str
    state: str
    tone: Tone
    commits: list[str]
    topics: list[Topic]
    files: list[ChangedFile]
    notes: list[Note]

    @property
    def share(self) -> str:
        to_read, changed = line_counts(self.files)
        return f"{to_read} of {counted(changed, 'line')} to read"


def verdict(review: Review) -> tuple[str, Tone]:
    """Return whether anything blocks the merge."""
    if not review.report.verdicts:
        return "Nothing to review: the range is empty.", "plain"
    errors = sum(finding.severity == "error" for _, finding in review.report.findings)
    if errors:
        return f"{counted(errors, 'error')} block{'s' * (errors == 1)} the merge.", "bad"
    if unfinished := sum(not task.completion.is_done for task in review.tasks):
        return f"No rule blocks the merge, but {counted(unfinished, 'task')} {_is(unfinished)} not done.", "look"
    return "Nothing blocks the merge.", "good"


def reading(review: Review) -> str:
    """Return how many lines of how many are left to read."""
    to_read, changed = line_counts(review.files)
    return f"{to_read} of {counted(changed, 'changed line')} {_is(to_read)} left to read."


def facts(review: Review) -> str:
    """Return the rest of the summary, in a few sentences."""
    notes = sum(len(part.notes) for part in review.tasks) + sum(len(work.notes) for work in review.other)
    unheld = sum(len(task.unheld) for task in review.tasks)
    counts = [
        counted(len(review.report.verdicts), "commit"),
        counted(len(review.tasks), "task"),
        counted(notes, "note"),
    ]
    sentences = [f"{', '.join(counts)}, {counted(unheld, 'item')} that no rule holds."]
    if outside := line_counts([file for work in review.other for file in work.files])[0]:
        sentences.append(f"Of the lines to read, {outside} {_is(outside)} in commits of no task.")
    if review.gate:
        has_passed = review.gate == "passed"
        sentences.append(f"The gate has {'passed' if has_passed else 'not been seen to pass'} on these files.")
    return " ".join([*sentences, *(f"{remark}." for remark in review.remarks)])


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


def parts(review: Review) -> list[Part]:
    """Return the tasks and then the other commits, those that need most attention first."""
    tasks = [_task_part(task, review) for task in review.tasks]
    return [*sorted(tasks, key=_attention), *sorted(map(_other_part, review.other), key=_attention)]


def _attention(part: Part) -> tuple[int, ...]:
    to_check = sum(len(topic.entries) for topic in part.topics if topic.tone == "look")
    return part.tone != "bad", part.tone != "look", -to_check, -line_counts(part.files)[0]


def _task_part(review: TaskReview, whole: Review) -> Part:
    task, completion, in_range = review.task, review.completion, {work.commit for work in review.work}
    earlier_errors = [(commit, error) for commit, error in completion.errors if commit not in in_range]
    left = [*earlier_errors, *(("", finding) for finding in completion.unfinished)]
    topics = [
        *_finding_topics(review.findings),
        Topic("Not done", "look", [_finding(commit, finding) for commit, finding in left]),
        Topic("Stops", "look", [Entry(event.text, event.commit[:10]) for event in review.stops]),
        Topic("Amendments of its plan", "look", [Entry(event.text, event.commit[:10]) for event in review.amendments]),
        Topic("Notes", "look", list(map(_note, review.notes))),
        *_unheld_topics(review),
        Topic("Proven", "good", [Entry(text, place, quoted) for text, place, quoted in proven(review, whole.config)]),
        Topic("Log rows", "plain", list(map(Entry, review.log_rows))),
    ]
    state, tone = _state(review)
    commits = [f'{work.commit[:10]} "{work.subject[:200]}"' for work in review.work]
    return Part(task.id, task.title, state, tone, commits, [t for t in topics if t.entries], review.files, review.notes)


def _state(review: TaskReview) -> tuple[str, Tone]:
    if any(finding.severity == "error" for _, finding in review.findings):
        return "refused", "bad"
    return ("done", "good") if review.completion.is_done else ("not done", "look")


def _other_part(work: Work) -> Part:
    findings = [(work.commit, finding) for finding in work.findings]
    topics = [*_finding_topics(findings), Topic("Notes", "look", list(map(_note, work.notes)))]
    is_refused = any(finding.severity == "error" for finding in work.findings)
    topics = [topic for topic in topics if topic.entries]
    part = Part(work.commit[:10], work.subject[:200], work.kind, "plain", [], topics, work.files, work.notes)
    return part._replace(state=f"{work.kind}, refused", tone="bad") if is_refused else part


def _finding_topics(findings: list[tuple[str, Finding]]) -> Iterator[Topic]:
    kinds: tuple[tuple[str, str, Tone], ...] = (
        ("error", "Blocks the merge", "bad"),
        ("waived", "Waivers", "look"),
        ("warning", "Warnings", "look"),
    )
    for severity, title, tone in kinds:
        yield Topic(title, tone, [_finding(commit, found) for commit, found in findings if found.severity == severity])


def _finding(commit: str, finding: Finding) -> Entry:
    why = f". The reason given: {finding.waiver}" if finding.waiver else ""
    place = ", ".join(filter(None, (plan_place(finding), commit[:10])))
    return Entry(f"[{finding.rule}] {finding.message}{why}", place, [(None, line) for line in finding.detail])


def _note(note: Note) -> Entry:
    return Entry(f"[{note.kind}] {note.message}", f"{note.path}:{note.line}" if note.line else note.path, note=note)


def _unheld_topics(review: TaskReview) -> Iterator[Topic]:
    """A block whose lines are all there needs no reader, so it goes with the steps."""
    to_check, minor = list[Entry](), list[Entry]()
    for unheld in review.unheld:
        is_all_there = unheld.item.kind == "block" and unheld.lacking == []
        is_minor = is_all_there or (unheld.item.kind == "step" and not unheld.lacking)
        (minor if is_minor else to_check).append(_unheld(unheld, review.task.plan))
    yield Topic("The plan asks for this, and no rule holds it", "look", to_check)
    yield Topic("Steps that no rule holds, and blocks whose code is all there", "plain", minor, is_minor=True)


def _unheld(unheld: UnheldItem, plan: str) -> Entry:
    item, lacking = unheld
    text = f"{'for review' if item.part == 'review' else item.kind}: {item.text}"
    if lacking:
        text += f" The task's files lack {'this line' if len(lacking) == 1 else f'these {len(lacking)} lines'} of it:"
    return Entry(text, f"{plan}:{item.line}", lacking or ())


def stretches(hunk: list[Line]) -> Iterator[tuple[bool, list[Line]]]:
    """Cut a hunk into runs. Yield each after whether it is to be shown: it has lines to read, with their context."""
    shown = {
        near
        for at, line in enumerate(hunk)
        if line.state == "to read"
        for near in range(at - CONTEXT_LINES, at + CONTEXT_LINES + 1)
    }
    for is_shown, run in groupby(enumerate(hunk), key=lambda numbered: numbered[0] in shown):
        yield is_shown, [line for _, line in run]


def excerpts(file: ChangedFile) -> Iterator[list[Line]]:
    """Yield the file's lines to read as a plain diff, in which every other line of the new file is context."""
    for hunk in file.hunks:
        for lines in (lines for is_shown, lines in stretches(hunk) if is_shown):
            kept = (line for line in lines if line.state == "to read" or line.sign != "-")
            yield [line if line.state == "to read" else line._replace(sign=" ") for line in kept]
