"""The page of `onplan review --html`."""

from collections.abc import Iterator

from onplan.base.text import counted
from onplan.report.pages.frame import escape, page
from onplan.report.review.outline import Bullet, Chapter, Topic, chapters, facts, reading, runs_of, verdict
from onplan.review.model import ChangedFile, Line, Note, Review

_Spot = tuple[str | None, str, str, int | None]  # a commit, a path, a side of its diff and a line


def render(review: Review, name: str) -> str:
    """Return the whole page. `name` is the repository's."""
    headline, tone = verdict(review)
    ordered = chapters(review)
    layout = _Layout(review)
    body = f"""\
<header class="verdict {tone}"><p class="lead">{escape(headline)}<br>{escape(reading(review))}</p>
<p>{escape(facts(review))}</p></header>
<p><button id="toggle" aria-pressed="false">Show dictated lines</button>
<span class="dim keys">Press j and k for the next and the previous lines to read.</span></p>
{_contents(ordered) if len(ordered) > 1 else ""}
<main>{"".join(layout.chapter(number, chapter) for number, chapter in enumerate(ordered))}</main>
"""
    return page("review", f"onplan review: {name}", body)


def _contents(ordered: list[Chapter]) -> str:
    rows = ""
    for number, chapter in enumerate(ordered):
        link = f'<a href="#part-{number}">{escape(chapter.name)}</a>'
        rows += f'<tr><td>{link} <span class="dim">{escape(chapter.title)}</span></td>'
        rows += f"<td>{_state(chapter)}</td><td>{chapter.share}</td><td>{len(chapter.notes) or ''}</td></tr>"
    head = "<tr><th>Task or commit</th><th>State</th><th>Lines</th><th>Notes</th></tr>"
    return f'<nav aria-label="Tasks and other commits"><table>{head}{rows}</table></nav>'


def _state(chapter: Chapter) -> str:
    return f'<span class="tag {chapter.tone}">{chapter.state}</span>'


def _spot(note: Note) -> _Spot:
    return note.commit, note.path, note.sign, note.line


class _Layout:
    """Lays out the chapters. A note stands in its task's list, and again below the line that it is about."""

    def __init__(self, review: Review) -> None:
        notes = review.notes
        shown: set[_Spot] = set()
        for file in review.files if notes else []:
            shown.update((file.commit, file.path, line.sign, line.number) for line in file.lines_to_read())
        self._anchors = {note: f"note-{number}" for number, note in enumerate(notes) if _spot(note) in shown}
        self._notes_at: dict[_Spot, list[Note]] = {}
        for note in self._anchors:
            self._notes_at.setdefault(_spot(note), []).append(note)

    def chapter(self, number: int, chapter: Chapter) -> str:
        """Return a chapter's section: what needs a decision, then the code, and last what is settled."""
        heading = f"<h2>{escape(chapter.name)}: {escape(chapter.title)} {_state(chapter)}</h2>"
        summary = f'<p class="dim">{escape("; ".join([chapter.share, *chapter.commits]))}</p>'
        urgent = "".join(self._topic(topic) for topic in chapter.topics if topic.tone in ("bad", "look"))
        settled = "".join(self._topic(topic) for topic in chapter.topics if topic.tone not in ("bad", "look"))
        files = "".join(map(self._file, sorted(chapter.files, key=lambda file: not file.to_read)))
        return f'<section id="part-{number}">{heading}{summary}{urgent}{files}{settled}</section>\n'

    def _topic(self, topic: Topic) -> str:
        entries = f"<ul>{''.join(map(self._entry, topic.entries))}</ul>"
        if topic.is_minor:
            return f"<details><summary>{topic.title}: {len(topic.entries)}</summary>{entries}</details>"
        return f'<h3><span class="tag {topic.tone}">{len(topic.entries)}</span> {topic.title}</h3>{entries}'

    def _entry(self, entry: Bullet) -> str:
        place = f'<code class="dim">{escape(entry.place)}</code>'
        if entry.note in self._anchors and entry.note:
            place = f'<a href="#{self._anchors[entry.note]}">{place}</a>'
        quoted = "".join(_row("", number or "", "", text) for number, text in entry.quoted)
        return f"<li>{escape(entry.text)} {place}{quoted}</li>"

    def _file(self, file: ChangedFile) -> str:
        counts = f"{file.to_read} to read, {file.dictated} dictated"
        summary = f'<code><b>{escape(file.path)}</b></code> <span class="dim">{counts}; {file.commit[:10]}</span>'
        remark = f'<p class="note stop" tabindex="-1">{escape(file.remark)}</p>' if file.remark else ""
        hunks = "".join(f'<div class="hunk">{"".join(self._hunk(file, hunk))}</div>' for hunk in file.hunks)
        opening = '<details class="file" open>' if file.to_read else '<details class="file quiet">'
        return f"{opening}<summary>{summary}</summary>{remark}{hunks}</details>"

    def _hunk(self, file: ChangedFile, hunk: list[Line]) -> Iterator[str]:
        for is_shown, lines in runs_of(hunk):
            rows = "".join(self._line(file, line) for line in lines)
            dictated = sum(line.state == "dictated" for line in lines)
            if is_shown:
                name = file.heading(lines)
                heading = f'<p class="heading">in <code>{escape(name)}</code></p>' if name else ""
                yield f'<div class="stop" tabindex="-1">{heading}{rows}</div>'
            elif not file.to_read:
                yield rows
            elif dictated:
                yield f'<details class="fold"><summary>{counted(dictated, "dictated line")}</summary>{rows}</details>'

    def _line(self, file: ChangedFile, line: Line) -> str:
        if line.state != "to read":
            return _row("dictated" if line.sign != " " else "", line.number, line.sign, line.text)
        notes = self._notes_at.get((file.commit, file.path, line.sign, line.number), ())
        below = (
            f'<p class="note" id="{self._anchors[note]}" tabindex="-1"><b>{note.kind}</b> {escape(note.message)}</p>'
            for note in notes
        )
        return _row("added" if line.sign == "+" else "removed", line.number, line.sign, line.text) + "".join(below)


def _row(style: str, number: int | str, sign: str, text: str) -> str:
    cells = f"<span>{number}</span><span>{sign}</span><span>{escape(text.expandtabs(4))}</span>"
    return f'<div class="line {style}">{cells}</div>'
