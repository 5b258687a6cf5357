"""Notes on a task as the range leaves it: a dictated line or a check that is undone, or an unmet `must_haves` entry.

Many real GSD plans fail one of their `must_haves` through a moved file, so those only make notes. Their `truths` are
prose, and stay with the items that are not held."""

from collections import Counter
from collections.abc import Iterator, Mapping

from onplan.base.errors import InputError
from onplan.base.text import counted, lines_of, regex, shown
from onplan.daily.evidence import FinishedFiles
from onplan.plan.file_list.anywhere import front_keys
from onplan.review.diffs import FileDiff, text_of
from onplan.review.model import Note
from onplan.syntax.safe_yaml import Node

_MOST_FILES = 10
_GAP = regex(r"(?:\.|\\s)[*+]\??")
_ESCAPED = regex(r"\\(\W)")
_SYNTAX = regex(r"(?<!\\)[\[\](){}*+?^$]|\\\w")


class DictatedLines:
    """Remembers the dictated lines of a range by their text, since merges and edits move them."""

    def __init__(self) -> None:
        # For each path and text: how many such lines were dictated, and the notes of the work that added them.
        self._by_path: dict[str, dict[str, tuple[int, list[Note]]]] = {}

    def follow(self, diff: FileDiff, commit: str, notes: list[Note]) -> None:
        """Note on earlier work the dictated lines that this change takes away. Then remember the change's own."""
        known = self._by_path[diff.path] = self._by_path.pop(diff.old_path, {})
        if known:
            self._note_losses(known, diff, commit)
        for at, state in diff.added.items():
            if state == "dictated":
                text = diff.new[at].strip()
                count = known[text][0] if text in known else 0
                known[text] = (count + 1, notes)

    def _note_losses(self, known: dict[str, tuple[int, list[Note]]], diff: FileDiff, commit: str) -> None:
        removed = [at for at in diff.removed if diff.old[at].strip() in known]
        left = Counter(map(str.strip, diff.new)) if removed else Counter[str]()
        lost: dict[int, tuple[list[Note], list[int]]] = {}  # for each earlier piece of work
        for at in removed:
            text = diff.old[at].strip()
            count, notes = known[text]
            if left[text] < count:
                known[text] = (count - 1, notes)
                if diff.removed[at] == "to read":
                    lost.setdefault(id(notes), (notes, []))[1].append(at)
        for notes, lines in lost.values():
            message = f"{commit[:10]} changes {counted(len(lines), 'line')} that this task's plan dictated"
            notes.append(Note("undone", diff.path, lines[0] + 1, message, commit, "-"))


def broken_checks(files: FinishedFiles, tip: str, last_to_change: Mapping[str, str]) -> Iterator[Note]:
    """Yield a note for each check that held after the task's last commit, and no longer does at the range's tip."""
    if files.last == tip:
        return
    failed_then = {(check, failure.path) for check, failure in files.failures}
    evaluator = files.evaluator(tip)
    for check in files.final_checks:
        path = evaluator.selection(check).file
        if path and files.after.entry(path) == files.tree_at(tip).entry(path):
            continue
        failures = [failure for failure in evaluator.failures(check) if (check, failure.path) not in failed_then]
        for failure in failures[:_MOST_FILES]:
            commit = last_to_change.get(failure.path or "")
            message = f"a later commit breaks the check on line {check.line} of the plan: {failure.message}"
            yield Note("undone", failure.path or check.paths[0], failure.line, message, commit)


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
    """Yield a note for each pattern of a link that is in the file at neither end, as GSD has it."""
    texts = {}
    for path in map(files.scope.path_of, _texts(link, "from") + _texts(link, "to")):
        if (text := _file_text(files, path)) is not None:
            texts[path] = text
    for pattern in filter(_is_simple, _texts(link, "pattern") if texts else []):
        if not any(_matches(pattern, text) for text in texts.values()):
            message = f"nothing in {' or '.join(texts)} matches {shown(pattern)}, from line {link.line} of the plan"
            yield Note("must-have", next(iter(texts)), None, message)


def _texts(node: Node, key: str) -> list[str]:
    """Return the values of one key of an entry. An entry in another shape has none."""
    found = node.value.get(key) if isinstance(node.value, dict) else None
    return [item.value for item in found.items() if isinstance(item.value, str)] if found else []


def _file_text(files: FinishedFiles, path: str) -> str | None:
    entry = files.after.entry(path)
    return text_of(entry, files.after.blobs.read) if entry and entry.is_file else None


def _is_simple(pattern: str) -> bool:
    """Return True if a pattern has only words, `.*` and `|`. No other is tried, since a plan's pattern is never run."""
    return not _SYNTAX.search(_GAP.sub(" ", pattern))


def _matches(pattern: str, text: str) -> bool:
    """Return True if a line has the words of one of the pattern's choices, in their order."""
    for choice in pattern.split("|"):
        words = [_ESCAPED.sub(r"\1", piece) for piece in _GAP.split(choice)]
        if words[0] in text and any(_has_in_order(line, words) for line in text.split("\n")):
            return True
    return False


def _has_in_order(line: str, pieces: list[str]) -> bool:
    at = 0
    for piece in pieces:
        if (at := line.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True
