"""A review in Markdown, for a step summary or a comment on a request. Code stays inside fences that it cannot close."""

from collections.abc import Iterable, Iterator, Sequence

from onplan.base.text import printable, regex
from onplan.report.formats.markdown import escape, table
from onplan.report.review.outline import Bullet, Chapter, Topic, chapters, excerpts, facts, reading, verdict
from onplan.review.model import ChangedFile, Review

_COMMENT_BYTES = 65_000  # GitHub takes 65,536 characters in a comment, which is the least among the forges
_CUT_SHORT = "**Cut short here**, to fit the size limit. `onplan review --html FILE` has the rest.\n"
_LINES_IN_A_FENCE = 100
_CHAPTERS_IN_THE_TABLE = 100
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
    """Yield the text in pieces. It is whole Markdown after any of them."""
    yield f"## Review: {verdict(review)[0]}\n\n"
    if not review.report.verdicts:
        return
    yield f"**{reading(review)}** {escape(facts(review))}\n\n"
    ordered = chapters(review)
    if len(ordered) > 1:
        listed = ordered[:_CHAPTERS_IN_THE_TABLE]
        rows = ((chapter.name, chapter.state, chapter.share, str(len(chapter.notes))) for chapter in listed)
        yield _lines(table(("Task or commit", "State", "Lines", "Notes"), rows))
    for chapter in ordered:
        yield from _chapter(chapter)


def _chapter(chapter: Chapter) -> Iterator[str]:
    yield f"### {escape(f'{chapter.name}: {chapter.title}')}\n\n"
    yield f"**{chapter.state}**; {chapter.share}. {escape(', '.join(chapter.commits[:10]))}".rstrip() + "\n\n"
    for topic in chapter.topics:
        yield from _topic(topic)
    for file in chapter.files:
        if file.to_read:
            yield from _file(file)


def _topic(topic: Topic) -> Iterator[str]:
    if topic.is_minor:
        entries = "".join(map(_entry, topic.entries))
        yield f"<details><summary>{topic.title}: {len(topic.entries)}</summary>\n\n{entries}\n</details>\n\n"
    else:
        yield from (f"**{topic.title}**\n\n", *map(_entry, topic.entries), "\n")


def _entry(entry: Bullet) -> str:
    line = f"- {escape(entry.text)}" + (f" ({escape(entry.place)})" if entry.place else "")
    quoted = _fenced([text for _, text in entry.quoted], "text") if entry.quoted else []
    return _lines([line, *(f"  {row}" for row in quoted)])


def _file(file: ChangedFile) -> Iterator[str]:
    remark = f": {escape(file.remark)}" if file.remark else ""
    yield f"**To read in {escape(file.path)}** ({file.commit[:10]}){remark}\n\n"
    rows = []
    for lines in excerpts(file):
        rows += [
            f"@@ line {lines[0].number} @@ {file.heading(lines)}".rstrip(),
            *(line.sign + line.text for line in lines),
        ]
    for start in range(0, len(rows), _LINES_IN_A_FENCE):
        yield _lines([*_fenced(rows[start : start + _LINES_IN_A_FENCE], "diff"), ""])


def _fenced(lines: Sequence[str], language: str) -> list[str]:
    """Return the lines between fences that are longer than any run of backticks in them."""
    safe = [printable(line.expandtabs(4)) for line in lines]
    longest = max(map(len, _BACKTICKS.findall("\n".join(safe))), default=0)
    fence = "`" * max(longest + 1, 3)
    return [fence + language, *safe, fence]


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
