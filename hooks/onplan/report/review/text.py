"""A review for a terminal or a log. Every line starts with words or marks of ours, so no code can pose as a command."""

from collections.abc import Iterator

from onplan.base.text import printable, shortened
from onplan.report.formats.wording import steps_not_checked
from onplan.report.painter import Painter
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


def render(review: Review, paint: Painter, everything: bool) -> str:
    """Return the text. What is settled or is background is left out, unless `everything` is asked for."""
    outline = Outline(review)
    if not review.report.verdicts:
        return f"onplan: {outline.verdict}\n"
    summary = paint.wrap(f"onplan: {paint(outline.verdict, _STYLES[outline.tone])} {outline.amounts}")
    hint = " `--all` adds what is proven, and the rest of each plan." if outline.tasks and not everything else ""
    lines = [summary, paint.wrap(f"onplan: {printable(outline.facts)}{hint}")]
    for topic in outline.to_look_at:
        lines += ["", *_topic(topic, paint, "", None if everything else _MOST_QUOTED)]
    if outline.tasks:
        lines += ["", paint("Tasks:", "bold")]
    for chapter in outline.tasks:
        lines += _task(chapter, paint, everything)
    if (steps := outline.unchecked_steps) and not everything:
        lines.append(paint.wrap(f"  {steps_not_checked(steps, '--all')}"))
    if outline.other_commits:
        lines += ["", *_topic(Topic("Commits of no task", "plain", outline.other_commits), paint, "")]
    lines += _files(review, paint)
    if len(lines) > _A_SCREEN:
        lines += ["", summary]
    return "\n".join(lines) + "\n"


def _task(chapter: Chapter, paint: Painter, everything: bool) -> Iterator[str]:
    line = f"  {paint(chapter.name, 'bold')} ({paint(chapter.state, _STYLES[chapter.tone])}): {_safe(chapter.title)}"
    if len(chapter.commits) == 1:
        yield paint.wrap(f"{line} {paint(f'[{chapter.commits[0].text}]', 'dim')}", hanging=6)
        yield from _quoted(chapter.commits[0], "    ")
    else:
        yield paint.wrap(line, hanging=6)
        for commit in chapter.commits:
            yield from _bullet(commit, paint, "    ")
    for topic in [*chapter.topics, *(chapter.minor if everything else ())]:
        yield from _topic(topic, paint, "    ")


def _topic(topic: Topic, paint: Painter, margin: str, most_quoted: int | None = None) -> Iterator[str]:
    yield paint.wrap(margin + paint(f"{topic.title}:", _STYLES[topic.tone]))
    for entry in topic.entries:
        yield from _bullet(entry, paint, margin + "  ", most_quoted)


def _bullet(entry: Bullet, paint: Painter, margin: str, most_quoted: int | None = None) -> Iterator[str]:
    place = f" {paint(f'({entry.place})', 'dim')}" if entry.place else ""
    paths = [entry.spot.path if entry.spot else None, entry.place.partition(":")[0]]
    yield paint.wrap(f"{margin}- {_safe(entry.text)}{place}", keep=paths)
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
        heading = paint("To read:", "bold") + (f" {DICTATED_MARKS}" if has_marks else "")
        yield from ("", paint.wrap(heading, hanging=2), *to_read)
    if settled := [file for file in review.files if not file.to_read]:
        yield from ("", paint("Nothing to read in:", "bold"))
        for file in settled:
            yield paint.wrap(f"  - {printable(f'{file.path} ({about(file, tasks[file.path])})')}", keep=[file.path])


def _file(file: NetFile, tasks: list[str], marks: Marks, paint: Painter) -> Iterator[str]:
    yield ""
    yield paint.wrap(f"== {paint(file.path, 'bold')} ({printable(about(file, tasks))})", hanging=3, keep=[file.path])
    for position, (words, lines) in enumerate(excerpts(file)):
        if words or position:
            yield paint.wrap(paint(f"      ... {words}".rstrip(), "dim"), hanging=10)
        for line in lines:
            for mark in marks_above(line, file, marks):
                yield paint.wrap(paint(f"       v  {mark}", "warning"), hanging=10)
            style = _SIGN_STYLES[line.sign] if line.sign != " " and line.state != "dictated" else "dim"
            code = f"{mark_of(line):^3} {shortened(line.text.expandtabs(4), _LONGEST_LINE)}".rstrip(" ")
            yield f"{line.number:>5} {paint(code, style)}".rstrip(" ")


def _safe(text: str) -> str:
    return printable(shortened(text.expandtabs(4), _LONGEST_LINE))
