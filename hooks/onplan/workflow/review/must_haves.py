"""GSD's `must_haves` that the finished files do not meet. Many real plans fail one through a moved file, so they only
make notes. Its `truths` are prose, and stay with the items that are not held.
"""

from collections.abc import Iterator

from onplan.base.errors import InputError
from onplan.base.text import regex
from onplan.checks.text import lines_of, shown
from onplan.plan.file_list.tagged import front_keys
from onplan.syntax.safe_yaml import Node
from onplan.workflow.completion import FinishedFiles
from onplan.workflow.review.diffs import text_of
from onplan.workflow.review.model import Note

_GAP = regex(r"(?:\.|\\s)[*+]\??")
_ESCAPED = regex(r"\\(\W)")
_SYNTAX = regex(r"(?<!\\)[\[\](){}*+?^$]|\\\w")


def unmet_must_haves(files: FinishedFiles) -> Iterator[Note]:
    for key in front_keys(files.task.section.document, ("must_haves",)):
        try:
            parts = key.load().mapping("must_haves")
        except InputError as error:
            yield Note("must-have", files.task.plan, key.line, f"must_haves cannot be read: {error.reason}")
            continue
        for artifact in parts.get("artifacts", Node(None, 0)).items():
            yield from _unmet_artifact(files, artifact)
        for link in parts.get("key_links", Node(None, 0)).items():
            yield from _unmet_link(files, link)


def _texts(node: Node, key: str) -> list[str]:
    """Return the values of one key of an entry. An entry in another shape has none."""
    found = node.value.get(key) if isinstance(node.value, dict) else None
    return [item.value for item in found.items() if isinstance(item.value, str)] if found else []


def _file_text(files: FinishedFiles, path: str) -> str | None:
    entry = files.after.entry(path)
    return text_of(entry, files.after.blobs.read) if entry and entry.is_file else None


def _unmet_artifact(files: FinishedFiles, artifact: Node) -> Iterator[Note]:
    for path in map(files.scope.path_of, _texts(artifact, "path")):
        said = f"line {artifact.line} of the plan"
        if not files.after.entry(path):
            yield Note("must-have", path, None, f"{path} does not exist, but {said} asks for it")
        if (text := _file_text(files, path)) is None:
            continue
        for wanted in (*_texts(artifact, "contains"), *_texts(artifact, "exports")):
            if wanted not in text and not (_is_simple(wanted) and _matches(wanted, text)):
                yield Note("must-have", path, None, f"{path} lacks {shown(wanted)}, which {said} asks for")
        for least in filter(str.isdecimal, _texts(artifact, "min_lines")):
            if len(lines_of(text)) < int(least[:9]):
                message = f"{path} has {len(lines_of(text))} lines, but {said} asks for {least}"
                yield Note("must-have", path, None, message)


def _unmet_link(files: FinishedFiles, link: Node) -> Iterator[Note]:
    """As GSD has it, a link holds if its pattern is in the file at either end."""
    paths = [files.scope.path_of(path) for end in ("from", "to") for path in _texts(link, end)]
    texts = {path: text for path in paths if (text := _file_text(files, path)) is not None}
    for pattern in filter(_is_simple, _texts(link, "pattern") if texts else []):
        if not any(_matches(pattern, text) for text in texts.values()):
            message = f"nothing in {' or '.join(texts)} matches {shown(pattern)}, from line {link.line} of the plan"
            yield Note("must-have", next(iter(texts)), None, message)


def _is_simple(pattern: str) -> bool:
    """Return True if a pattern has only words, `.*` and `|`. No other is tried, since a plan's pattern is never run."""
    return not _SYNTAX.search(_GAP.sub(" ", pattern))


def _matches(pattern: str, text: str) -> bool:
    """Return True if a line has the words of one of the pattern's choices, in their order."""
    choices = [[_ESCAPED.sub(r"\1", words) for words in _GAP.split(choice)] for choice in pattern.split("|")]
    return any(_has_in_order(line, words) for words in choices if words[0] in text for line in text.split("\n"))


def _has_in_order(line: str, pieces: list[str]) -> bool:
    at = 0
    for piece in pieces:
        if (at := line.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True
