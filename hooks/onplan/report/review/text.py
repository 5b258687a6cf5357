"""A review for a terminal or a log. Every line starts with words or marks of ours, so no code can pose as a command."""

from collections.abc import Iterator

from onplan.base.text import printable, shortened
from onplan.report.formats.text import Painter
from onplan.report.review.files import (
    DICTATED_MARKS,
    Marks,
    about,
    excerpts,
    mark_of,
    marks_above,
    proof_marks,
    task_labels,
)
from onplan.report.review.outline import Bullet, Chapter, Outline, Tone, Topic
from onplan.review.model import NetFile, Review

_STYLES: dict[Tone, str] = {"bad": "error", "look": "warning", "good": "ok", "plain": "bold"}
_SIGN_STYLES = {"+": "added", "-": "removed"}
_LONGEST_LINE = 1000  # characters
_MOST_QUOTED = 4  # lines below a thing to look at, without `--all`
_A_SCREEN = 50  # lines. A longer report ends with its first line again


def render(review: Review, colour: bool, everything: bool) -> str:
    """Return the text. What is settled or is background is left out, unless `everything` is asked for."""
    paint = Painter(colour)
    outline = Outline(review)
    if not review.report.verdicts:
        return f"onplan: {outline.verdict}\n"
    summary = f"onplan: {paint(outline.verdict, _STYLES[outline.tone])} {outline.amounts}"
    hint = " `--all` adds what is proven, and the rest of each plan." if outline.tasks and not everything else ""
    lines = [summary, f"onplan: {printable(outline.facts)}{hint}"]
    for topic in outline.to_look_at:
        lines += ["", *_topic(topic, paint, "", None if everything else _MOST_QUOTED)]
    if outline.tasks:
        lines += ["", paint("Tasks:", "bold")]
    for chapter in outline.tasks:
        lines += _task(chapter, paint, everything)
    if outline.other_commits:
        lines += ["", *_topic(Topic("Commits of no task", "plain", outline.other_commits), paint, "")]
    lines += _files(review, paint)
    if len(lines) > _A_SCREEN:
        lines += ["", summary]
    return "\n".join(lines) + "\n"


def _task(chapter: Chapter, paint: Painter, everything: bool) -> Iterator[str]:
    line = f"  {paint(chapter.name, 'bold')} ({paint(chapter.state, _STYLES[chapter.tone])}): {_safe(chapter.title)}"
    if len(chapter.commits) == 1:
        yield f"{line} {paint(f'[{chapter.commits[0].text}]', 'dim')}"
        yield from _quoted(chapter.commits[0], "    ")
    else:
        yield line
        for commit in chapter.commits:
            yield from _bullet(commit, paint, "    ")
    for topic in [*chapter.topics, *(chapter.minor if everything else ())]:
        yield from _topic(topic, paint, "    ")


def _topic(topic: Topic, paint: Painter, margin: str, most_quoted: int | None = None) -> Iterator[str]:
    yield margin + paint(f"{topic.title}:", _STYLES[topic.tone])
    for entry in topic.entries:
        yield from _bullet(entry, paint, margin + "  ", most_quoted)


def _bullet(entry: Bullet, paint: Painter, margin: str, most_quoted: int | None = None) -> Iterator[str]:
    yield f"{margin}- {_safe(entry.text)}" + (f" {paint(f'({entry.place})', 'dim')}" if entry.place else "")
    yield from _quoted(entry, margin + "  ", most_quoted)


def _quoted(entry: Bullet, margin: str, most: int | None = None) -> Iterator[str]:
    shown = entry.quoted[: most - 1] if most and len(entry.quoted) > most else entry.quoted
    yield from (f"{margin}| {_safe(text)}" for text in shown)
    if len(shown) < len(entry.quoted):
        yield f"{margin}... and {len(entry.quoted) - len(shown)} more lines"


def _files(review: Review, paint: Painter) -> Iterator[str]:
    tasks, marks = task_labels(review), proof_marks(review)
    to_read = [line for file in review.files if file.to_read for line in _file(file, tasks[file.path], marks, paint)]
    if to_read:
        has_marks = any(file.to_read and file.dictated for file in review.files)
        yield from ("", paint("To read:", "bold") + (f" {DICTATED_MARKS}" if has_marks else ""), *to_read)
    if settled := [file for file in review.files if not file.to_read]:
        yield from ("", paint("Nothing to read in:", "bold"))
        yield from (f"  - {printable(f'{file.path} ({about(file, tasks[file.path])})')}" for file in settled)


def _file(file: NetFile, tasks: list[str], marks: Marks, paint: Painter) -> Iterator[str]:
    yield from ("", f"== {paint(file.path, 'bold')} ({printable(about(file, tasks))})")
    for position, (words, lines) in enumerate(excerpts(file)):
        if words or position:
            yield paint(f"      ... {words}".rstrip(), "dim")
        for line in lines:
            yield from (paint(f"       v  {mark}", "warning") for mark in marks_above(line, file, marks))
            style = _SIGN_STYLES[line.sign] if line.sign != " " and line.state != "dictated" else "dim"
            code = f"{mark_of(line):^3} {shortened(line.text.expandtabs(4), _LONGEST_LINE)}".rstrip(" ")
            yield f"{line.number:>5} {paint(code, style)}".rstrip(" ")


def _safe(text: str) -> str:
    return printable(shortened(text.expandtabs(4), _LONGEST_LINE))
