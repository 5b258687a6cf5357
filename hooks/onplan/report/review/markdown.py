"""A review in Markdown, for a step summary or a comment on a request. Code stays inside fences that it cannot close."""

import html
from collections.abc import Iterable, Iterator, Sequence

from onplan.base.text import printable, regex, shortened
from onplan.report.formats.markdown import escape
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
from onplan.report.review.outline import Bullet, Chapter, Outline, Topic
from onplan.review.model import NetFile, Review

_COMMENT_BYTES = 65_000  # GitHub takes 65,536 characters in a comment, which is the least among the forges
_CUT_SHORT = "**Cut short here**, to fit the size limit. `onplan review --html FILE` has the rest.\n"
_LINES_IN_A_FENCE = 100
_LONGEST_LINE = 1000  # characters
_MOST_QUOTED = 40  # lines
_MOST_FOLDED = 30  # entries of one topic, so that a long plan leaves room for the code
_BACKTICKS = regex(r"`+")


def render(review: Review, most_bytes: int = _COMMENT_BYTES) -> str:
    """Return the Markdown. Past `most_bytes` it is cut between two whole pieces, and says so."""
    kept: list[str] = []
    room = most_bytes - len(_CUT_SHORT) - 2
    for piece in _pieces(review):
        room -= len(piece.encode())
        if room < 0:
            return "".join(kept).rstrip("\n") + "\n\n" + _CUT_SHORT
        kept.append(piece)
    return "".join(kept)


def _pieces(review: Review) -> Iterator[str]:
    """Yield the text in pieces. It is whole Markdown after any of them, and what matters least comes last."""
    outline = Outline(review)
    yield f"## Review: {outline.verdict}\n\n"
    if not review.report.verdicts:
        return
    yield f"**{outline.amounts}** {escape(outline.facts)}\n\n"
    for topic in outline.to_look_at:
        yield from _topic(topic)
    yield "### Tasks\n\n" if outline.tasks else ""
    for chapter in outline.tasks:
        yield from _task(chapter)
    if outline.other_commits:
        yield from _topic(Topic("Commits of no task", "plain", outline.other_commits))
    yield from _files(review)
    yield from (_folded(chapter) for chapter in outline.tasks if chapter.minor)


def _task(chapter: Chapter) -> Iterator[str]:
    yield f"**{escape(chapter.name)}** ({chapter.state}): {escape(chapter.title)}\n\n"
    yield from (*map(_entry, chapter.commits), "\n")
    for topic in chapter.topics:
        yield from _topic(topic, "*{}*")


def _folded(chapter: Chapter) -> str:
    """Return what is proven of a task, and the rest of its plan."""
    name = html.escape(printable(chapter.name))
    pieces = [f"<details><summary>Proven of <code>{name}</code>, and the rest of its plan</summary>\n\n"]
    for topic in chapter.minor:
        more = [Bullet(f"and {len(topic.entries) - _MOST_FOLDED} more")] if topic.entries[_MOST_FOLDED:] else []
        pieces += _topic(topic._replace(entries=topic.entries[:_MOST_FOLDED] + more), "*{}*")
    return "".join(pieces) + "</details>\n\n"


def _topic(topic: Topic, form: str = "### {}") -> Iterator[str]:
    yield from (form.format(escape(topic.title)) + "\n\n", *map(_entry, topic.entries), "\n")


def _entry(entry: Bullet) -> str:
    line = f"- {escape(shortened(entry.text, _LONGEST_LINE))}" + (f" ({_code(entry.place)})" if entry.place else "")
    more = [f"... and {len(entry.quoted) - _MOST_QUOTED} more lines"] if entry.quoted[_MOST_QUOTED:] else []
    quoted = _fenced([*entry.quoted[:_MOST_QUOTED], *more], "text") if entry.quoted else []
    return _lines([line, *(f"  {row}" for row in quoted)])


def _files(review: Review) -> Iterator[str]:
    """Name every file first, so that a review which is cut short still does."""
    tasks, marks = task_labels(review), proof_marks(review)
    yield "### Files\n\n" if review.files else ""
    for file in sorted(review.files, key=lambda file: not file.to_read):
        yield f"- {_code(file.path)}: {escape(about(file, tasks[file.path]))}\n"
    has_marks = any(file.to_read and file.dictated for file in review.files)
    yield f"\n{DICTATED_MARKS}\n\n" if has_marks else "\n"
    for file in review.files:
        if file.to_read > bool(file.remark):
            yield from _file(file, marks)


def _file(file: NetFile, marks: Marks) -> Iterator[str]:
    yield f"**To read in** {_code(file.path)}\n\n"
    rows = []
    for words, lines in excerpts(file):
        rows.append(f"@@ {f'line {lines[0].number} ' if lines else ''}@@ {words}".rstrip())
        for line in lines:
            rows += (f"!   {mark}" for mark in marks_above(line, file, marks))
            rows.append(f"{mark_of(line):<3} {line.text.expandtabs(4)}".rstrip(" "))
    for start in range(0, len(rows), _LINES_IN_A_FENCE):
        yield _lines([*_fenced(rows[start : start + _LINES_IN_A_FENCE], "diff"), ""])


def _code(text: str) -> str:
    """Return the text as a code span, in which a path can be copied as it is."""
    safe = printable(text)
    marks = "`" * (_most_backticks(safe) + 1)
    return f"{marks} {safe} {marks}" if "`" in safe else f"`{safe}`"


def _fenced(lines: Sequence[str], language: str) -> list[str]:
    """Return the lines between fences that are longer than any run of backticks in them."""
    safe = [printable(shortened(line.expandtabs(4), _LONGEST_LINE)) for line in lines]
    fence = "`" * max(_most_backticks("\n".join(safe)) + 1, 3)
    return [fence + language, *safe, fence]


def _most_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
