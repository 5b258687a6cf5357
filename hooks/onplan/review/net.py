"""Makes the net change of a range: each file's diff from the merge base, with what its commits show laid over it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile

from onplan.base.paths import is_in_folder
from onplan.base.text import counted, regex, shortened, shown
from onplan.catalog.catalog import Catalog
from onplan.change import FileChange
from onplan.config import is_markdown
from onplan.git.repository import Repository
from onplan.plan.model import GivenFiles, Task
from onplan.review.diffs import DiffQueue, DiffReader, FileDiff, index_after
from onplan.review.line_notes import LineNotes
from onplan.review.model import CONTEXT_LINES, Folded, Line, NetChange, NetFile, Note, Sign, Work
from onplan.review.origins import Loss, Origins
from onplan.rules.beside_plans import instructs_agents
from onplan.scope.file_kinds import is_lock_file, tool_pattern
from onplan.syntax.code.compare import margin_of, skeleton
from onplan.syntax.code.outline import definition_at

_MOST_LOOKED_AT = 200  # lines, in search of a heading
_LONGEST_HEADING = 100
_RECORD_ENDINGS = (".md", ".json", ".yaml", ".yml")
_NEAR = 5  # lines
_TOKEN = regex(r"\w+|\S")
_FOLDERS_OF_TOOLS = (".planning", ".gsd", ".superpowers")


class NetReading:
    """Reads the change from a base to a tip. `tasks` are the range's, and `catalog` has the plans at its end."""

    def __init__(self, repository: Repository, origins: Origins, catalog: Catalog, tasks: Sequence[Task]) -> None:
        self._store = repository.objects
        self._origins = origins
        self._catalog = catalog
        self._plans = {task.plan for task in tasks}
        self._given = GivenFiles(tasks)
        self._listed = {listed.path for task in tasks for listed in task.contract.files}
        self._with_requirements = list({task.plan: task for task in tasks if task.box}.values())
        self._with_records = list({task.format_name: task for task in tasks if task.has_bookkeeping}.values())

    def change(self, base: str | None, last: Work, changed: Mapping[str, FileChange]) -> NetChange:
        """Return the net change up to the commit of `last`, and give each note on it to the work that it is about."""
        reader = DiffReader(self._store.read, DiffQueue(self._store.text_differ))
        # If the change is too large, it is what a tool has made that goes unread.
        files = sorted((file for file in changed.values() if not file.moved_to), key=_reading_order)
        diffs = [reader.diff(file, self._is_among_plans(file.path)) for file in files]
        diffs.sort(key=lambda diff: diff.path)
        authors = {diff: self._origins.lay_over(diff) for diff in diffs}
        folds = {diff: self._folded(diff) for diff in diffs}
        for diff, folded in folds.items():
            _fold(diff, folded)
        notes = LineNotes([diff for diff in diffs if not folds[diff]])
        found = []
        for diff in diffs:
            work = self._origins.work_on(diff.path) or [last]
            lines = _Lines(diff, *authors.pop(diff), work[-1])
            for note in () if folds[diff] else notes.of(diff):
                lines.hand_over(note)
            found.append(lines.as_file(folds[diff], work))
            diff.forget_trees()
        self._note_losses(last.commit, diffs)
        return NetChange(
            base, last.commit, found, sum(diff.is_unread for diff in diffs), sum(diff.is_lost for diff in diffs)
        )

    def _is_among_plans(self, path: str) -> bool:
        return self._catalog.index.config.is_plan_file(path) or path in self._plans

    def _folded(self, diff: FileDiff) -> Folded | None:
        """Return why the file's lines are left out. One that was renamed to such a name is no such file."""
        if self._catalog.is_log(diff.path) and self._catalog.is_log(diff.old_path):
            return "log"
        if is_lock_file(diff.path) and is_lock_file(diff.old_path):
            return "lock file"
        sides = ((diff.old_path, diff.file.baseline), (diff.path, diff.file.new))
        return "record" if all(self._is_a_record(path, entry.oid) for path, entry in sides if entry) else None

    def _is_a_record(self, path: str, oid: str) -> bool:
        """Return True for a file that a planning tool keeps for itself, and that neither plans nor is planned."""
        is_kept = is_in_folder(path, *_FOLDERS_OF_TOOLS) or any(task.is_record(path) for task in self._with_records)
        if not is_kept or not path.endswith(_RECORD_ENDINGS) or instructs_agents(path):
            return False
        if path in self._plans or path in self._given or path in self._listed:
            return False
        if any(task.is_requirement(path) or task.is_living_spec(path) for task in self._with_requirements):
            return False
        return not (self._is_among_plans(path) and self._catalog.index.plan(path, oid).governs)

    def _note_losses(self, tip: str, diffs: list[FileDiff]) -> None:
        """Note the lines that the plan gave and a later commit dropped, unless they are only moved or formatted."""
        by_work: dict[tuple[str, Work, Work], list[Loss]] = {}
        for path, loss in self._origins.losses_in(self._store.tree(tip)):
            by_work.setdefault((path, loss.added_by, loss.dropped_by), []).append(loss)
        lossy = {path for path, _, _ in by_work}
        by_path = {diff.path: diff for diff in diffs if diff.path in lossy}
        rewritten = {path: _rewritten_code(diff) for path, diff in by_path.items()}
        for (path, added_by, dropped_by), losses in by_work.items():
            lost = [(loss.at, text) for loss in losses for text in loss.texts if skeleton(text)]
            lost = [(at, text) for at, text in lost if skeleton(text) not in rewritten.get(path, "")]
            lost = [(at, text) for at, text in lost if not _has_only_grown(text, at, by_path.get(path))]
            if lost:
                commit = f"{dropped_by.commit[:10]} {shown(dropped_by.subject)}"
                message = f"{commit} drops or changes {counted(len(lost), 'line')} that the plan gave"
                note = Note("undone", path, lost[0][0] + 1, message, dropped_by.commit)
                added_by.notes.append(note._replace(quoted=[text for _, text in lost]))


def _rewritten_code(diff: FileDiff) -> str:
    """Return the skeleton of the added lines that are not those of the plan, with a break between their runs."""
    is_own = {at for at in diff.added if at not in diff.given}
    return "".join(skeleton(text) if at in is_own else "\n" for at, text in enumerate(diff.new))


def _has_only_grown(text: str, at: int, diff: FileDiff | None) -> bool:
    """Return True if a line near the index is this one with more items in a list, as with one more imported name."""
    tokens = _TOKEN.findall(text)
    for line in diff.new[max(at - _NEAR, 0) : at + _NEAR] if diff else ():
        if line.count(",") > text.count(","):
            remaining = iter(_TOKEN.findall(line))
            if all(token in remaining for token in tokens):
                return True
    return False


def _reading_order(file: FileChange) -> tuple[bool, str]:
    return is_lock_file(file.path) or bool(tool_pattern(file.path)), file.path


def _fold(diff: FileDiff, folded: Folded | None) -> None:
    """Take a folded file's lines out of the count. Of the log, that is only the rows which it gains."""
    if folded == "log":
        diff.added.update((at, "neither") for at in diff.added if diff.new[at].lstrip().startswith("|"))
        moved = Counter(diff.new[at] for at in diff.added)
        diff.removed.update((at, "neither") for at in diff.removed if moved[diff.old[at]])
    elif folded:
        diff.added.update(dict.fromkeys(diff.added, "neither"))
        diff.removed.update(dict.fromkeys(diff.removed, "neither"))


class _Lines:
    """One file's changed lines, each with its work. `latest` answers for a line whose own is not known."""

    def __init__(self, diff: FileDiff, adders: dict[int, Work], removers: dict[int, Work], latest: Work) -> None:
        self._diff = diff
        self._adders = adders
        self._removers = removers
        self._latest = latest

    def hand_over(self, note: Note) -> None:
        """Give a note to the work that made its line."""
        at = (note.line or 1) - 1
        work = (self._adders if note.sign == "+" else self._removers).get(at, self._latest)
        new_line = min(index_after(at, self._diff.hunks) + 1, len(self._diff.new) or 1) if note.sign == "-" else None
        work.notes.append(note._replace(commit=work.commit, new_line=new_line))

    def as_file(self, folded: Folded | None, work: list[Work]) -> NetFile:
        diff, file = self._diff, self._diff.file
        hunks = list(self._with_context())
        states = Counter(diff.added.values()) + Counter(diff.removed.values())
        words = diff.remark
        if not words and diff.hunks and not folded and set(states) == {"neither"}:
            words = "only blank lines change"
        remark = Line("+", 0, f"({words})", "to read", self._latest) if words else None
        sides = (f"{entry.mode}{entry.oid[:12]}" if entry else "" for entry in (file.baseline, file.new))
        return NetFile(
            diff.path,
            FileChange(diff.path, file.baseline, file.new).action,
            diff.old_path,
            "-".join(sides),
            hunks,
            diff.new,
            remark,
            folded,
            work,
            self._definitions(hunks),
            states["to read"] + bool(remark),
            states["dictated"],
            len(diff.added),
            len(diff.removed),
        )

    def _with_context(self) -> Iterator[list[Line]]:
        """Yield the changed lines with a few lines around them. Hunks that are near each other are joined."""
        diff = self._diff
        lines: list[Line] = []
        shown_to = 0
        for old_start, removed, new_start, added in diff.hunks:
            if lines and new_start - shown_to > 2 * CONTEXT_LINES:
                yield lines + self._unchanged(shown_to, shown_to + CONTEXT_LINES)
                lines = []
            lines += self._unchanged(shown_to if lines else max(new_start - CONTEXT_LINES, 0), new_start)
            for at in range(old_start, old_start + removed):
                lines.append(Line("-", at + 1, diff.old[at], diff.removed[at], self._removers.get(at, self._latest)))
            for at in range(new_start, new_start + added):
                lines.append(Line("+", at + 1, diff.new[at], diff.added[at], self._adders.get(at, self._latest)))
            shown_to = new_start + added
        if lines:
            yield lines + self._unchanged(shown_to, shown_to + CONTEXT_LINES)

    def _unchanged(self, start: int, end: int) -> list[Line]:
        return [Line(" ", number, text, "neither") for number, text in enumerate(self._diff.new[start:end], start + 1)]

    def _definitions(self, hunks: list[list[Line]]) -> dict[tuple[Sign, int], str]:
        """Return the definition that each excerpt is in, by its first line to read. Lines that are near share one."""
        found = {}
        for hunk in hunks:
            to_read = [at for at, line in enumerate(hunk) if line.state == "to read"]
            for above, at in zip([None, *to_read], to_read, strict=False):
                if above is None or at - above > 2 * CONTEXT_LINES + 1:
                    found[hunk[at].sign, hunk[at].number] = self._definition_of(hunk, at)
        return found

    def _definition_of(self, hunk: list[Line], at: int) -> str:
        """Go by the new version, unless nothing is added there. The top of a file is in no definition."""
        changed = takewhile(lambda line: line.sign != " ", (hunk[later] for later in range(at, len(hunk))))
        added = [line for line in islice(changed, _MOST_LOOKED_AT) if line.sign == "+" and line.state != "neither"]
        line = min(added, key=lambda line: line.state != "to read", default=hunk[at])
        if line.number == 1:
            return ""
        tree = self._diff.new_tree if line.sign == "+" else self._diff.old_tree
        if tree:
            return definition_at(tree, line.text, line.number - 1)
        lines = self._diff.new if line.sign == "+" else self._diff.old
        above = lines[max(line.number - _MOST_LOOKED_AT, 0) : line.number - 1][::-1]
        return _enclosing_line(above, line.text, is_markdown(self._diff.path))


def _enclosing_line(above: list[str], text: str, is_prose: bool) -> str:
    """For a file with no tree, return the heading above a line, or else the nearest line of words that it is under."""
    if is_prose:
        return shortened(next((line.lstrip("# ") for line in above if line.startswith("#")), ""), _LONGEST_HEADING)
    depth = len(margin_of(text))
    for line in above:
        if (words := line.strip(" \t{:")) and len(margin_of(line)) < depth:
            if words[0].isalpha():
                return shortened(words, _LONGEST_HEADING)
            depth = len(margin_of(line))
    return ""
