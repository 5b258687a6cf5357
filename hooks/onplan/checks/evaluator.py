"""The one evaluator of checks, whether they come from an `onplan` block or from a plan's prose."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import NamedTuple, cast

from onplan.base import limits
from onplan.base.encoding import decode, from_git
from onplan.base.paths import is_glob
from onplan.base.text import counted, line_at, lines_of, nearest, regex, shown
from onplan.change import Entry, FileChange
from onplan.checks.files import IsPlanOrLog, Selection, Snapshot
from onplan.plan.contract import Check, Place
from onplan.scope.scope import Scope

WITH_OTHER_SPACING = "with other spacing, and no parser here can tell whether that changes its meaning"
COMPARE_IT = "Compare the two yourself, or write it as the plan has it."
_WORD = regex(r"\b[A-Za-z_][A-Za-z0-9_]+")
_MOST_WORDS = 8
_MOST_LINES_TO_COMPARE = 20_000
_EXECUTABLE = "100755"
_MISPLACED = {"start": "does not start with", "end": "does not end with", "whole": "is not", "within": "does not hold"}


class Failure(NamedTuple):
    """One way in which the files do not meet a check."""

    message: str
    path: str | None  # None if it is about all the files of a pattern
    line: int | None = None
    detail: tuple[str, ...] = ()
    is_sure: bool = True  # False if the check could not be worked out whole, or holds but for spacing


class Evaluator:
    """Works out one task's checks on a snapshot. `start` gives the files from before the task's first commit."""

    def __init__(
        self,
        scope: Scope,
        files: Snapshot,
        is_plan_or_log: IsPlanOrLog,
        start: Callable[[], Snapshot] | None = None,
    ) -> None:
        self._scope = scope
        self._files = files
        self._is_plan_or_log = is_plan_or_log
        self._find_start = start

    def selection(self, check: Check) -> Selection:
        return Selection(check, self._scope, self._files, self._is_plan_or_log)

    def failures(self, check: Check) -> Iterator[Failure]:
        """Yield the check's failures, one for each file at the most. The work is done only as they are asked for."""
        evaluate = {
            "contains": self._contains,
            "lacks": self._lacks,
            "search": self._search,
            "never_adds": self._never_adds,
            "only_adds": self._only_adds,
            "same_as": self._same_as,
            "executable": self._executable,
            "lines": self._length,
            "newlines": self._length,
        }.get(check.kind, self._block)
        return evaluate(check, self.selection(check))

    def if_idle(self, check: Check, touched: Collection[str] = ()) -> list[Failure]:
        """Return a failure if a check of a finished task is about no file at all, as with a misspelt path.

        A file that the task lists by name, has `touched` or has deleted counts. For a glob, the failure is not sure.
        """
        selected = self.selection(check)
        if check.rule != "checks" or any(selected.paths()) or any(map(selected.__contains__, touched)):
            return []
        place = selected.places[0]
        at_start = Selection(check, self._scope, self._start, self._is_plan_or_log)
        if self._scope.entry_for(place) or any(at_start.paths()):
            return []
        message = f"{selected} matches no file, before the task or after it, so its check proves nothing"
        return [Failure(message, selected.file, is_sure=not is_glob(place))]

    def length(self, check: Check, path: str) -> int:
        """Return a file's lines, counted in the check's way. A file that is not there has none."""
        if not (entry := self._files.file(path)):
            return 0
        measure = self._files.tree.blobs.measure(entry.oid)
        return measure.newlines if check.kind == "newlines" else measure.lines

    @cached_property
    def _start(self) -> Snapshot:
        return self._find_start() if self._find_start else Snapshot(self._files.tree, {})

    def _text(self, path: str) -> str:
        """Return a file's text, in which the last line too has its end."""
        text = self._files.text(self._files.entry(path), path)
        return text if not text or text.endswith("\n") else text + "\n"

    def _may_hold(self, texts: list[str], selected: Selection, needs_all: bool) -> Iterator[str]:
        """Yield the selected paths that are worth reading for the texts."""
        if selected.file or not texts:
            return selected.paths()
        return filter(selected.__contains__, self._files.paths_holding(texts, selected.folder, needs_all))

    def _block(self, check: Check, selected: Selection) -> Iterator[Failure]:
        from onplan.syntax.code.compare import stands_in  # most tasks have no such check

        path = selected.places[0]
        text = self._files.text(self._files.entry(path), path, limits.EDITED_FILE_BYTES)
        likeness = stands_in(check.texts[0], cast("Place", check.kind), text, path)
        if likeness == "different":
            yield Failure(f"{path} {_MISPLACED[check.kind]} the block that the plan gives", path)
        elif likeness != "same":
            yield Failure(f"{path} has the block that the plan gives {WITH_OTHER_SPACING}", path, is_sure=False)

    def _contains(self, check: Check, selected: Selection) -> Iterator[Failure]:
        """Count the text over all the selected files together."""
        wanted = check.texts[0]
        words = sorted(set(_WORD.findall(wanted)), key=len)[-_MOST_WORDS:]  # a formatter keeps these as they are
        # Where one too many matters, a text with a space or a comma at one end would be found in too many places.
        is_as_written = check.most is not None and wanted != wanted.strip(" \t,")
        sure = probable = 0
        for path in self._may_hold(words, selected, needs_all=True):
            text = self._text(path)
            enough = check.least - sure if check.most is None else None
            counts = (text.count(wanted),) * 2
            if not is_as_written and (enough is None or counts[0] < enough) and all(word in text for word in words):
                from onplan.syntax.code.compare import occurrences  # a text that is there as written does without it

                counts = occurrences(wanted, text, path, enough)
            sure += counts[0]
            probable += counts[1]
            if check.most is None and sure >= check.least:
                return
        if check.admits(sure) and check.admits(probable):
            return
        if check.admits(sure) or check.admits(probable):
            yield Failure(f"{selected} has {shown(wanted)} {WITH_OTHER_SPACING}", selected.file, is_sure=False)
        else:
            yield self._miscounted(check, selected, probable)

    def _miscounted(self, check: Check, selected: Selection, count: int) -> Failure:
        wanted, path = check.texts[0], selected.file
        if path and not self._files.file(path):
            return Failure(f"{path} is to contain {shown(wanted)}, but there is no such file", path)
        if (check.least, check.most) != (1, None):
            planned = f"at least {check.least}" if check.most is None else str(check.least)
            return Failure(
                f"{selected} has {shown(wanted)} {counted(count, 'time')}, but the plan says {planned}", path
            )
        if not path:
            return Failure(f"no file in {selected} contains {shown(wanted)}", None)
        lines = [line.strip()[:300] for line in lines_of(self._text(path))[:_MOST_LINES_TO_COMPARE]]
        near = nearest(wanted.strip().partition("\n")[0][:300], lines, 0.5)
        detail = (f"the nearest is line {lines.index(near) + 1}: {near}",) if near else ()
        return Failure(f"{path} does not contain {shown(wanted)}", path, None, detail)

    def _lacks(self, check: Check, selected: Selection) -> Iterator[Failure]:
        longest_lines = [max(text.split("\n"), key=len) for text in check.texts]  # git searches line by line
        for path in self._may_hold(longest_lines, selected, needs_all=False):
            text = self._text(path)
            if found := next((unwanted for unwanted in check.texts if unwanted in text), None):
                line = line_at(text, text.index(found))
                message = f"{path} has {shown(found)} at line {line}, which the plan rules out"
                yield Failure(message, path, line)

    def _search(self, check: Check, selected: Selection) -> Iterator[Failure]:
        """Work out a `grep` that is to print nothing. As grep does, it reads bytes and not text."""
        entries = {path: entry for path in selected.paths() if (entry := self._files.file(path))}
        command, limit = check.texts[0], limits.EDITED_FILE_BYTES
        for path in self._files.tree.blobs.expecting(sorted(entries), lambda path: [entries[path].oid]):
            data = self._files.data(entries[path], limit)
            if not data or (check.skips_binary and b"\0" in data):
                continue
            text = from_git(data)
            if match := re.search(check.expression, text):
                line = line_at(text, match.start())
                message = f"{path} has a match at line {line}, but the plan says that `{command}` prints nothing"
                yield Failure(message, path, line)
            elif len(data) > limit:
                yield Failure(
                    f"`{command}` was not worked out whole: {limits.too_large(path, limit)}", path, is_sure=False
                )

    def _never_adds(self, check: Check, selected: Selection) -> Iterator[Failure]:
        for path in selected.changed():
            text = self._text(path)
            if not (present := [unwanted for unwanted in check.texts if unwanted in text]):
                continue
            runs = self._added_runs(self._files.changed[path], text)
            hits = ((first, run, unwanted) for first, run in runs for unwanted in present if unwanted in run)
            if hit := next(hits, None):
                first, run, found = hit
                line = first + line_at(run, run.index(found))
                message = f"{path} adds {shown(found)} at line {line}, but the plan says that no added line has it"
                yield Failure(message, path, line)

    def _added_runs(self, file: FileChange, text: str) -> list[tuple[int, str]]:
        """Return each run of lines that the change adds to a file, after the index of its first line."""
        old, new = lines_of(self._files.text(file.baseline, file.path)), lines_of(text)
        if not old:
            return [(0, text)]
        hunks = self._files.tree.blobs.text_hunks(old, new)
        return [(h.new_start, "".join(f"{line}\n" for line in new[h.new_start : h.new_start + h.added])) for h in hunks]

    def _only_adds(self, check: Check, selected: Selection) -> Iterator[Failure]:
        for path in selected.changed():
            file = self._files.changed[path]
            if file.moved_from and file.moved_from.path not in selected:
                file = file.moved_from  # the check has only its new name
            original = self._start.entry(file.path)
            if not file.old or not original or original.is_folder:
                continue  # the task made it
            new = self._files.entry(file.moved_to) if file.moved_to and file.moved_to in selected else file.new
            if loss := self._loss(path, original, file.old, new):
                yield loss._replace(message=f"{path} {loss.message}, but the plan says that it only gains lines")

    def _loss(self, path: str, original: Entry, old: Entry, new: Entry | None) -> Failure | None:
        """Return what a file loses of the lines that it has had since before the task, if anything."""
        if not new:
            return Failure("is deleted", path)
        if new.oid == old.oid:
            return None
        if not new.is_file or not old.is_file:
            return Failure("is replaced", path)
        before, after = self._lines_as_stored(old, path), self._lines_as_stored(new, path)
        kept = list(enumerate(before, 1))
        if original.oid != old.oid:
            hunks = self._files.tree.blobs.text_hunks(self._lines_as_stored(original, path), before)
            added = {n for hunk in hunks for n in range(hunk.new_start + 1, hunk.new_start + hunk.added + 1)}
            kept = [(number, line) for number, line in kept if number not in added]
        remaining = iter(after)
        if all(line in remaining for _, line in kept):  # each is still there, and in the same order
            return None
        hunks = self._files.tree.blobs.text_hunks([line for _, line in kept], after)
        number, line = kept[next(hunk.old_start for hunk in hunks if hunk.removed)]
        return Failure(f"loses or changes its line {number}", path, None, (f"it was: {line[:300]}",))

    def _lines_as_stored(self, entry: Entry, path: str) -> list[str]:
        """Return a file's lines, even if it is binary: a changed image has lost some of what it had."""
        data = self._files.data(entry, limits.SEARCHED_FILE_BYTES)
        return lines_of(decode(limits.require_size(data, path, limits.SEARCHED_FILE_BYTES)))

    def _same_as(self, check: Check, selected: Selection) -> Iterator[Failure]:
        path, other = selected.places[0], self._scope.path_of(check.texts[0])
        entry, model = self._files.entry(path), self._start.entry(other) or self._files.tree.entry(other)
        if not entry or not model:
            absent = "there is no such file" if model else f"there was no {other} before the task"
            yield Failure(f"{path} is to be the same as {other} was, but {absent}", path)
        elif entry.oid != model.oid:
            lines, model_lines = lines_of(self._text(path)), lines_of(self._files.text(model, other))
            pairs = enumerate(zip([*lines, None], [*model_lines, None], strict=False), 1)
            line = next((number for number, (one, another) in pairs if one != another), None)
            where = f"from line {line}" if line else "in its bytes"
            yield Failure(f"{path} is to be the same as {other} was, but it differs {where}", path, line)

    def _executable(self, check: Check, selected: Selection) -> Iterator[Failure]:
        planned = "executable" if check.least else "not executable"
        if selected.file and not self._files.file(selected.file):
            yield Failure(f"{selected.file} is to be {planned}, but there is no such file", selected.file)
        for path in selected.paths():
            if (entry := self._files.file(path)) and not check.admits(entry.mode == _EXECUTABLE):
                yield Failure(f"{path} has the mode {entry.mode}, but the plan says that it is {planned}", path)

    def _length(self, check: Check, selected: Selection) -> Iterator[Failure]:
        """A pattern's binary files are left out. A file that is named, and is not there, has no lines."""
        for path in [selected.file] if selected.file else selected.paths():
            entry = self._files.file(path)
            is_measured = selected.file or (entry and not self._files.tree.blobs.measure(entry.oid).is_binary)
            if is_measured and not check.admits(length := self.length(check, path)):
                yield Failure(f"{path} has {counted(length, 'line')}, but the plan says {planned_length(check)}", path)


def planned_length(check: Check) -> str:
    """Return the bounds of a length in words: "12", "at most 40", "at least 10" or "10 to 40"."""
    if check.least == check.most:
        return str(check.least)
    if check.most is None:
        return f"at least {check.least}"
    return f"{check.least} to {check.most}" if check.least else f"at most {check.most}"
