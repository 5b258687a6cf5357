"""A review as headings and entries in plain words, which each format then lays out in its own way."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from onplan.base.text import counted
from onplan.config import Config
from onplan.plan.contract import Check
from onplan.report.formats.wording import plan_place
from onplan.report.tasks import check_in_words, unheld_in_words
from onplan.review.model import (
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
from onplan.scope.scope import Scope
from onplan.verdict import Finding

Tone = Literal["bad", "look", "good", "plain"]


class Bullet(NamedTuple):
    """One item of a list, with the place that it is about and any lines that it quotes."""

    text: str
    place: str = ""
    quoted: Sequence[tuple[int | None, str]] = ()
    note: Note | None = None


class Topic(NamedTuple):
    title: str
    tone: Tone
    entries: list[Bullet]
    is_minor: bool = False  # it is only counted, or folded, unless the reviewer asks


class Chapter(NamedTuple):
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
    if unfinished := sum(not task.completion.has_nothing_left for task in review.tasks):
        return f"No rule blocks the merge, but {counted(unfinished, 'task')} {_is(unfinished)} not done.", "look"
    return "Nothing blocks the merge.", "good"


def reading(review: Review) -> str:
    """Return how many lines of how many are left to read."""
    to_read, changed = line_counts(review.files)
    return f"{to_read} of {counted(changed, 'changed line')} {_is(to_read)} left to read."


def facts(review: Review) -> str:
    """Return the rest of the summary, in a few sentences."""
    commits = counted(len(review.report.verdicts), "commit")
    tasks = counted(len(review.tasks), "task")
    notes = counted(len(review.notes), "note")
    unheld = counted(sum(len(task.unheld) for task in review.tasks), "item")
    sentences = [f"{commits}, {tasks}, {notes}, {unheld} that no rule holds."]
    if outside := sum(line_counts(work.files)[0] for work in review.other):
        sentences.append(f"Of the lines to read, {outside} {_is(outside)} in commits of no task.")
    if review.gate:
        has_passed = review.gate == "passed"
        sentences.append(f"The gate has {'passed' if has_passed else 'not been seen to pass'} on these files.")
    return " ".join([*sentences, *(f"{remark}." for remark in review.remarks)])


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


def chapters(review: Review) -> list[Chapter]:
    """Return the tasks and then the other commits, those that need most attention first."""
    tasks = [_task_chapter(task, review) for task in review.tasks]
    return [*sorted(tasks, key=_attention), *sorted(map(_other_chapter, review.other), key=_attention)]


def _attention(chapter: Chapter) -> tuple[int, ...]:
    to_check = sum(len(topic.entries) for topic in chapter.topics if topic.tone == "look")
    return chapter.tone != "bad", chapter.tone != "look", -to_check, -line_counts(chapter.files)[0]


def _task_chapter(review: TaskReview, whole: Review) -> Chapter:
    task, completion = review.task, review.completion
    in_range = {work.commit for work in review.work}
    earlier_errors = [(commit, error) for commit, error in completion.errors if commit not in in_range]
    left = [*earlier_errors, *(("", finding) for finding in completion.unfinished)]
    topics = [
        *_finding_topics(review.findings),
        Topic("Not done", "look", [_finding(commit, finding) for commit, finding in left]),
        Topic("Stops", "look", [Bullet(event.text, event.commit[:10]) for event in review.stops]),
        Topic("Amendments of its plan", "look", [Bullet(event.text, event.commit[:10]) for event in review.amendments]),
        Topic("Notes", "look", list(map(_note, review.notes))),
        *_unheld_topics(review),
        Topic("Proven", "good", list(proven(review, whole.config))),
        Topic("Log rows", "plain", list(map(Bullet, review.log_rows))),
    ]
    state, tone = _state(review)
    commits = [f'{work.commit[:10]} "{work.subject[:200]}"' for work in review.work]
    topics = [topic for topic in topics if topic.entries]
    return Chapter(task.id, task.title, state, tone, commits, topics, review.files, review.notes)


def _state(review: TaskReview) -> tuple[str, Tone]:
    if any(finding.severity == "error" for _, finding in review.findings):
        return "refused", "bad"
    return ("done", "good") if review.completion.has_nothing_left else ("not done", "look")


def _other_chapter(work: Work) -> Chapter:
    findings = [(work.commit, finding) for finding in work.findings]
    topics = [*_finding_topics(findings), Topic("Notes", "look", list(map(_note, work.notes)))]
    is_refused = any(finding.severity == "error" for finding in work.findings)
    topics = [topic for topic in topics if topic.entries]
    chapter = Chapter(work.commit[:10], work.subject[:200], work.kind, "plain", [], topics, work.files, work.notes)
    return chapter._replace(state=f"{work.kind}, refused", tone="bad") if is_refused else chapter


def _finding_topics(findings: list[tuple[str, Finding]]) -> Iterator[Topic]:
    kinds: tuple[tuple[str, str, Tone], ...] = (
        ("error", "Blocks the merge", "bad"),
        ("waived", "Waivers", "look"),
        ("warning", "Warnings", "look"),
    )
    for severity, title, tone in kinds:
        yield Topic(title, tone, [_finding(commit, found) for commit, found in findings if found.severity == severity])


def _finding(commit: str, finding: Finding) -> Bullet:
    why = f". The reason given: {finding.waiver}" if finding.waiver else ""
    place = ", ".join(filter(None, (plan_place(finding), commit[:10])))
    return Bullet(f"[{finding.rule}] {finding.message}{why}", place, [(None, line) for line in finding.detail])


def _note(note: Note) -> Bullet:
    return Bullet(f"[{note.kind}] {note.message}", f"{note.path}:{note.line}" if note.line else note.path, note=note)


def _unheld_topics(review: TaskReview) -> Iterator[Topic]:
    """Yield the unheld items that need a reader, then the rest: steps, and blocks whose lines are all there."""
    to_check, minor = list[Bullet](), list[Bullet]()
    for unheld in review.unheld:
        is_all_there = unheld.item.kind == "block" and unheld.lacking == []
        is_minor = is_all_there or (unheld.item.kind == "step" and not unheld.lacking)
        (minor if is_minor else to_check).append(_unheld(unheld, review.task.plan))
    yield Topic("The plan asks for this, and no rule holds it", "look", to_check)
    yield Topic("Steps that no rule holds, and blocks whose code is all there", "plain", minor, is_minor=True)


def _unheld(unheld: UnheldItem, plan: str) -> Bullet:
    item, lacking = unheld
    text = unheld_in_words(item)
    if lacking:
        text += f" The task's files lack {'this line' if len(lacking) == 1 else f'these {len(lacking)} lines'} of it:"
    return Bullet(text, f"{plan}:{item.line}", lacking or ())


def runs_of(hunk: list[Line]) -> Iterator[tuple[bool, list[Line]]]:
    """Cut a hunk into runs. Yield each after whether it is to be shown: it has lines to read, with their context."""
    shown: set[int] = set()
    for at, line in enumerate(hunk):
        if line.state == "to read":
            shown.update(range(at - CONTEXT_LINES, at + CONTEXT_LINES + 1))
    for is_shown, run in groupby(enumerate(hunk), key=lambda numbered: numbered[0] in shown):
        yield is_shown, [line for _, line in run]


def excerpts(file: ChangedFile) -> Iterator[list[Line]]:
    """Yield the file's lines to read as a plain diff, in which every other line of the new file is context."""
    for hunk in file.hunks:
        for is_shown, lines in runs_of(hunk):
            if not is_shown:
                continue
            kept = (line for line in lines if line.state == "to read" or line.sign != "-")
            yield [line if line.state == "to read" else line._replace(sign=" ") for line in kept]


def proven(review: TaskReview, config: Config) -> Iterator[Bullet]:
    """Yield what the rules have proven of a task, in words. It claims only what was checked, and found nothing."""
    files = review.completion.files
    if not files or not review.work or not review.task.contract.is_readable:
        return
    findings = [finding for _, finding in review.findings]
    findings += review.completion.left
    faulted = {finding.rule for finding in findings}

    def holds(rule: str) -> bool:
        return rule not in faulted and config.level(rule) != "off"

    if holds("scope"):
        yield Bullet("These commits change only files that the plan allows.")
    required = sum(listed.required for listed in files.scope.files)
    if required and not any(files.departures()):
        yield Bullet(f"Every required file is changed as planned: {counted(required, 'file')}.")
    if all(work.is_whole_task for work in review.work) and len(files.work) == 1:
        yield from (Bullet(text) for rule, text in _of_whole_commit(files.scope) if holds(rule))
    failed = {check.line for check, _ in files.failures} | {f.plan_line for f in findings if f.rule == "checks"}
    each_commit = [check for check in review.task.contract.checks if check.is_for_each_commit]
    checks = [*files.final_checks, *(each_commit if config.level("checks") != "off" else [])]
    yield from _of_checks(review, files.scope, sorted(checks, key=lambda check: check.line), failed)


def _of_whole_commit(scope: Scope) -> Iterator[tuple[str, str]]:
    """Yield what a task's only commit is held to, each after its rule."""
    if given := sum(bool(listed.given and listed.required) for listed in scope.files):
        yield "given-files", f"Each given file is copied byte for byte: {counted(given, 'file')}."
    if edits := len(scope.contract.edits):
        yield "exact-edits", f"Each exact edit is made as written: {counted(edits, 'edit')}."
    if numbers := len(scope.numbers) + len(scope.lengths):
        yield "diff-stat", f"The plan's figures hold: {counted(numbers, 'figure')}."


def _of_checks(review: TaskReview, scope: Scope, checks: list[Check], failed: set[int | None]) -> Iterator[Bullet]:
    """Yield the checks that hold. Those that restate an item stand below it, for a person to compare the two."""
    plan = review.task.plan
    fences = {fence.first + 1: fence for fence in review.task.blocks}
    below_an_item = set[Check]()
    for item in review.restated:
        own = [check for check in checks if item.block_line <= check.line <= fences[item.block_line].last]
        below_an_item.update(own)
        if own and not any(check.line in failed for check in own):
            quoted = [(check.line, check_in_words(check, scope)) for check in own]
            yield Bullet(f'"{item.text}" holds as far as its checks go:', f"{plan}:{item.line}", quoted)
    for check in checks:
        if check not in below_an_item and check.line not in failed:
            yield Bullet(check_in_words(check, scope), f"{plan}:{check.line}")
