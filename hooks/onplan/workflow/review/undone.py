"""Notes on what later commits of the range do to a task: they change a dictated line, or break one of its checks."""

from collections import Counter
from collections.abc import Iterator, Mapping

from onplan.base.text import counted
from onplan.workflow.completion import FinishedFiles
from onplan.workflow.review.diffs import FileDiff
from onplan.workflow.review.model import Note

_MOST_FILES = 10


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
        for text in (diff.new[at].strip() for at, state in diff.added.items() if state == "dictated"):
            known[text] = (known.get(text, (0, notes))[0] + 1, notes)

    def _note_losses(self, known: dict[str, tuple[int, list[Note]]], diff: FileDiff, commit: str) -> None:
        removed = [(at, text) for at in diff.removed if (text := diff.old[at].strip()) in known]
        left = Counter(map(str.strip, diff.new)) if removed else Counter[str]()
        lost: dict[int, tuple[list[Note], list[int]]] = {}  # for each earlier piece of work
        for at, text in removed:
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
    failed_then, evaluator = {(check, failure.path) for check, failure in files.failures}, files.evaluator(tip)
    for check in files.final_checks:
        path = evaluator.selection(check).file
        if path and files.after.entry(path) == files.tree_at(tip).entry(path):
            continue
        failures = [failure for failure in evaluator.failures(check) if (check, failure.path) not in failed_then]
        for failure in failures[:_MOST_FILES]:
            commit = last_to_change.get(failure.path or "")
            message = f"a later commit breaks the check on line {check.line} of the plan: {failure.message}"
            yield Note("undone", failure.path or check.paths[0], failure.line, message, commit)
