"""The page of `onplan review --html`."""

from collections.abc import Iterator

from onplan.base.text import counted, regex
from onplan.report.pages.code import Colours
from onplan.report.pages.frame import attribute, day_of, escape, page
from onplan.report.review.files import about, runs_of, task_labels
from onplan.report.review.outline import Bullet, Chapter, Outline, Spot, Topic
from onplan.review.model import Line, NetFile, Review

_MOST_FOLDED_LINES = 400  # of a lock file, a log or a record, that are in the page to be unfolded
_MOST_OPEN_ENTRIES = 12  # of one topic that only needs a look
_WHOLE_ID = regex(r"\b([0-9a-f]{10})[0-9a-f]{30,54}\b")
_SIDES = {"+": "added", "-": "removed", " ": "same"}


def render(review: Review, name: str, range_name: str) -> str:
    """Return the whole page. `name` is the repository's, and `range_name` the range as it was asked for."""
    outline = Outline(review)
    layout = _Layout(review, outline)
    verdicts = review.report.verdicts
    when = f" at {(verdicts[-1].commit or '')[:10]}, {day_of(verdicts[-1].time)}" if verdicts else ""
    to_look_at = "".join(map(layout.topic, outline.to_look_at))
    tasks = "".join(map(layout.task, outline.tasks))
    others = layout.topic(Topic("Commits of no task", "plain", outline.other_commits)) if outline.other_commits else ""
    body = f"""\
<header class="verdict {outline.tone}"><p class="lead">{escape(outline.verdict)}</p>
<p><b>{escape(outline.amounts)}</b> {escape(outline.facts)}</p></header>
<div class="columns">
<nav aria-label="Files"><input id="filter" type="search" placeholder="Filter the files" aria-label="Filter the files">
<p><button id="toggle" aria-pressed="false">Show dictated lines</button> <span id="progress" class="dim"></span></p>
<p class="dim keys"><kbd>j</kbd> <kbd>k</kbd> next, previous lines to read<br><kbd>m</kbd> mark the file as read<br>
<kbd>d</kbd> dictated lines, shown as (+) <kbd>/</kbd> filter</p>
<ul id="contents">{"".join(layout.contents())}</ul></nav>
<main>{_section("To look at", to_look_at)}{_section("Tasks and commits", tasks + others)}
{"".join(layout.files())}</main></div>
"""
    short_range = _WHOLE_ID.sub(r"\1", range_name)
    return page("review", f"onplan review: {name}, {short_range}{when}", body)


def _section(title: str, content: str) -> str:
    return f"<section><h2>{title}</h2>{content}</section>" if content else ""


class _Layout:
    """Lays out the parts. What needs a look stands in its list, and again in the file that it is about."""

    def __init__(self, review: Review, outline: Outline) -> None:
        self._files = sorted(review.files, key=lambda file: (not file.to_read, bool(file.folded)))
        self._numbers = {file.path: number for number, file in reversed(list(enumerate(self._files)))}
        self._tasks = task_labels(review)
        self._colours = Colours()
        self._at: dict[Spot, list[tuple[str, Bullet]]] = {}  # each entry after its tone
        self._spots: dict[str, set[Spot]] = {}
        self._refused: set[str] = set()
        for topic in outline.to_look_at:
            for entry in topic.entries:
                if spot := self._spot_in_view(entry):
                    self._at.setdefault(spot, []).append((topic.tone, entry))
                    self._refused.update([spot.path] if topic.tone == "bad" else [])

    def _spot_in_view(self, entry: Bullet) -> Spot | None:
        """Return the entry's line if the page has that, else its file if the page has that."""
        spot = entry.spot
        if not spot or spot.path not in self._numbers:
            return None
        file = self._files[self._numbers[spot.path]]
        if not spot.line or file.folded:
            return Spot(spot.path)
        return spot if spot in self._spots_of(spot.path) else Spot(spot.path)

    def _spots_of(self, path: str) -> set[Spot]:
        if path not in self._spots:
            hunks = self._files[self._numbers[path]].hunks
            self._spots[path] = {_spot_of(path, line) for hunk in hunks for line in hunk}
        return self._spots[path]

    def _anchor(self, spot: Spot) -> str:
        line = f"-{'old' if spot.sign == '-' else 'new'}-{spot.line}" if spot.line else ""
        return f"file-{self._numbers[spot.path]}{line}"

    def topic(self, topic: Topic, is_folded: bool = False) -> str:
        is_open = not is_folded and (topic.tone == "bad" or len(topic.entries) <= _MOST_OPEN_ENTRIES)
        title = f'<span class="tag {topic.tone}">{len(topic.entries)}</span> {escape(topic.title)}'
        entries = "".join(map(self._entry, topic.entries))
        return f'<details class="topic"{" open" * is_open}><summary>{title}</summary><ul>{entries}</ul></details>'

    def _entry(self, entry: Bullet) -> str:
        place = f' <code class="dim">{escape(entry.place)}</code>' if entry.place else ""
        text = escape(entry.text)
        if spot := self._spot_in_view(entry):
            text = f'<a href="#{self._anchor(spot)}">{text}</a>'
        return f"<li>{text}{place}{_quoted(entry)}</li>"

    def task(self, chapter: Chapter) -> str:
        state = f'<span class="tag {chapter.tone}">{chapter.state}</span>'
        heading = f"<h3>{state} {escape(chapter.name)}: {escape(chapter.title)}</h3>"
        commits = f"<ul>{''.join(map(self._entry, chapter.commits))}</ul>"
        minor = "".join(self.topic(topic, is_folded=True) for topic in chapter.minor)
        topics = "".join(map(self.topic, chapter.topics))
        return f'<div class="task">{heading}{commits}{topics}<div class="minor">{minor}</div></div>'

    def contents(self) -> Iterator[str]:
        for number, file in enumerate(self._files):
            name = "/<wbr>".join(map(escape, file.path.split("/")))  # so that a long path wraps between its folders
            link = f'<a href="#file-{number}">{name}</a>'
            yield f'<li>{link}{self._refusal(file)} <span class="dim">{file.to_read or file.folded or 0}</span></li>'

    def _refusal(self, file: NetFile) -> str:
        return ' <span class="tag bad">refused</span>' if file.path in self._refused else ""

    def files(self) -> Iterator[str]:
        for number, file in enumerate(self._files):
            name = f"<code><b>{escape(file.path)}</b></code>{self._refusal(file)}"
            words = f'<span class="dim">{escape(about(file, self._tasks[file.path]))}</span>'
            mark = '<label><input type="checkbox" class="mark"> Read</label>'
            notes = self._notes(Spot(file.path))
            remark = f'<p class="note stop" tabindex="-1">{escape(file.remark.text)}</p>' if file.remark else ""
            is_open = bool(file.to_read or notes)
            data = f'data-path="{attribute(file.path)}" data-version="{file.version}"'
            classes = "file" if is_open or file.folded else "file quiet"
            yield f'<details class="{classes}" id="file-{number}" {data}{" open" * is_open}>'
            yield f"<summary><span>{name} {words}</span>{mark}</summary>"
            height = 19 * sum(len(run.lines) if run.is_shown else 1 for hunk in file.hunks for run in runs_of(hunk))
            yield f'<div class="body" style="contain-intrinsic-height: auto {height}px">{notes}{remark}'
            yield from self._hunks(file)
            yield "</div></details>\n"

    def _hunks(self, file: NetFile) -> Iterator[str]:
        if not file.to_read and file.folded and sum(map(len, file.hunks)) > _MOST_FOLDED_LINES:
            yield '<p class="heading">Its lines are not in this page. <code>git diff</code> shows them.</p>'
            return
        for hunk, codes in zip(file.hunks, self._colours.of(file), strict=True):
            yield '<div class="hunk">'
            remaining = iter(codes)
            for run in runs_of(hunk):
                rows = "".join(self._line(file, line, next(remaining)) for line in run.lines)
                if any(line.state == "to read" for line in run.lines):
                    name = file.heading(run.lines)
                    heading = f'<p class="heading">in <code>{escape(name)}</code></p>' if name else ""
                    yield f'<div class="stop" tabindex="-1">{heading}{rows}</div>'
                elif run.is_shown or not file.to_read:
                    yield rows
                else:
                    words = (
                        counted(run.dictated, "dictated line") if run.dictated else counted(len(run.lines), "more line")
                    )
                    yield f'<details class="fold"><summary>{words}</summary>{rows}</details>'
            yield "</div>"

    def _line(self, file: NetFile, line: Line, code: str) -> str:
        """A line is one element that holds only its text. The style sheet puts its number and its sign before that."""
        state = {"to read": " to-read", "dictated": " dictated", "neither": ""}[line.state]
        spot = _spot_of(file.path, line)
        anchor = f' id="{self._anchor(spot)}"' if spot in self._at else ""
        return (
            f'<div class="line {_SIDES[line.sign]}{state}" data-n={line.number}{anchor}>{code}</div>{self._notes(spot)}'
        )

    def _notes(self, spot: Spot) -> str:
        entries = self._at.get(spot, ())
        return "".join(
            f'<div class="note {tone}">{escape(entry.text)}{_quoted(entry)}</div>' for tone, entry in entries
        )


def _spot_of(path: str, line: Line) -> Spot:
    return Spot(path, line.number, "-" if line.sign == "-" else "+")


def _quoted(entry: Bullet) -> str:
    return "<pre>" + "\n".join(map(escape, entry.quoted)) + "</pre>" if entry.quoted else ""
