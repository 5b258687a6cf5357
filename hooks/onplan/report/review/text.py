"""A review for a terminal or a log. Every line starts with words or marks of ours, so no code can pose as a command."""

from collections.abc import Iterator

from onplan.base.text import printable
from onplan.report.formats.text import Painter
from onplan.report.review.outline import Chapter, Tone, Topic, chapters, excerpts, facts, reading, verdict
from onplan.review.model import ChangedFile, Review

_STYLES: dict[Tone, str] = {"bad": "error", "look": "warning", "good": "ok", "plain": "bold"}
_SIGN_STYLES = {"+": "added", "-": "removed", " ": "dim"}


def render(review: Review, colour: bool, everything: bool) -> str:
    """Return the text. Minor topics are only counted, unless `everything` is asked for."""
    paint = Painter(colour)
    headline, tone = verdict(review)
    if not review.report.verdicts:
        return f"onplan: {headline}\n"
    summary = f"onplan: {paint(headline, _STYLES[tone])} {reading(review)}"
    lines = [summary, f"onplan: {printable(facts(review))}"]
    for chapter in chapters(review):
        lines += _chapter(chapter, paint, everything)
    return "\n".join([*lines, "", summary]) + "\n"


def _chapter(chapter: Chapter, paint: Painter, everything: bool) -> Iterator[str]:
    name = paint(f"{chapter.name}: {chapter.title}", "bold")
    yield from ("", f"== {name} ({paint(chapter.state, _STYLES[chapter.tone])}; {chapter.share})")
    yield from (f"  commit {printable(commit)}" for commit in chapter.commits)
    for topic in chapter.topics:
        yield from _topic(topic, paint, everything)
    for file in chapter.files:
        if file.to_read:
            yield from _file(file, paint)


def _topic(topic: Topic, paint: Painter, everything: bool) -> Iterator[str]:
    title = paint(f"{topic.title}:", _STYLES[topic.tone])
    if topic.is_minor and not everything:
        yield f"  {title} {len(topic.entries)}, which `--all` lists"
        return
    yield f"  {title}"
    for entry in topic.entries:
        yield f"    - {printable(entry.text)}" + (f" {paint(f'({entry.place})', 'dim')}" if entry.place else "")
        yield from (f"      | {printable(text.expandtabs(4))}" for _, text in entry.quoted)


def _file(file: ChangedFile, paint: Painter) -> Iterator[str]:
    yield f"  {paint('To read in ' + file.path, 'bold')} ({file.commit[:10]}): {printable(file.remark or '')}".rstrip()
    for position, lines in enumerate(excerpts(file)):
        if heading := file.heading(lines):
            yield f"       ... {paint('in ' + heading, 'dim')}"
        elif position:
            yield "       ..."
        for sign, number, text, _ in lines:
            yield f"    {number:>5} {paint(f'{sign} {text.expandtabs(4)}'.rstrip(' '), _SIGN_STYLES[sign])}".rstrip(" ")
