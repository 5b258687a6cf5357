"""Cuts a source file's change into pieces, each of which can be undone by itself."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby

from onplan.change import Hunk
from onplan.review.diffs import FileDiff, added_lines, removed_lines
from onplan.syntax.code.compare import compare, skeleton
from onplan.syntax.code.forms import Parsed, is_well_formed
from onplan.syntax.code.outline import definition_at, is_in_a_function
from onplan.syntax.code.undoing import UNREADABLE, ChangedCode, Part, Splice, spliced

_MOST_HUNKS_IN_A_PIECE = 4
_COMMENT_MARKS = ("#", "//", "/*", "* ", "*/", "--")
_IMPORT_WORDS = ("import ", "using ", "require ", "require_relative ", "use ")
_WORDS = {
    "body": "the body of {} can be skipped",
    "ending": "the rest of {} can be skipped from here",
    "branch": "this branch of {} can be skipped",
    "handler": "this handler in {} can be taken out",
}


class Piece:
    """A part of the change. Each of its `ways` gives the file without it, and is tried if the last did not build."""

    def __init__(self, diff: FileDiff, lines: range, words: str, ways: Sequence[Callable[[], str]]) -> None:
        self.diff = diff
        self.lines = lines  # in the new file. For removed code, that is the line above it
        self.words = words
        self.ways = ways
        self.removed: list[str] = []  # its lines, if it only removes some
        self.has_all_hunks = False  # of its function
        self.inner: list[Piece] = []

    def holds(self, other: "Piece") -> bool:
        is_around = other.lines.start in self.lines and other.lines.stop <= self.lines.stop
        return is_around and not self.removed and (self.has_all_hunks or not other.removed)

    @property
    def count(self) -> int:
        """How many pieces it stands for, with all those inside it."""
        return 1 + sum(piece.count for piece in self.inner)


class _Side:
    """The changed lines of one version of a file. With no tree, a line is told from a comment by how it starts."""

    def __init__(self, lines: list[str], tree: Parsed | None, changed: list[int]) -> None:
        self.lines = lines
        self.code = ChangedCode(tree, changed) if tree else None
        self.definitions = list(self.code.definitions()) if self.code else []
        self.apart = set(self.code.test_lines) if self.code else set()  # the lines that no hunk's piece touches
        self.words = self.code.words if self.code else {at: _words_of(lines[at]) for at in changed}

    def set_apart_all_but(self, names: set[tuple[str, ...]]) -> None:
        self.apart.update(at for one in self.definitions if one.name not in names for at in one.lines)

    def own(self, indexes: Iterator[int]) -> list[int]:
        return [at for at in indexes if at not in self.apart]

    def words_at(self, indexes: list[int]) -> list[str]:
        return [word for at in indexes for word in self.words.get(at, ())]

    def text_at(self, indexes: list[int]) -> str:
        return "\n".join(self.lines[at] for at in indexes)


def _words_of(line: str) -> list[str]:
    text = line.strip() + " "
    return [] if text.startswith((*_COMMENT_MARKS, *_IMPORT_WORDS)) else text.split()


class ChangedSource:
    """One changed source file."""

    def __init__(self, diff: FileDiff) -> None:
        self.diff = diff
        self._text = "".join(f"{line}\n" for line in diff.new)
        self._old = _Side(diff.old, diff.old_tree if diff.old else None, list(removed_lines(diff.hunks)))
        self._new = _Side(diff.new, diff.new_tree, list(added_lines(diff.hunks)))
        self._old_names = {definition.name for definition in self._old.definitions}
        # A whole function that comes or goes is no part of a hunk: the one has a body to skip, and the other no effect.
        self._new.set_apart_all_but(self._old_names)
        self._old.set_apart_all_but({definition.name for definition in self._new.definitions})

    @property
    def has_new_code(self) -> bool:
        return bool(self.pieces) or (not self.diff.old and any(self._new.words.values()))

    @property
    def new_functions(self) -> list[tuple[str, range]]:
        """The name and the lines of each plain function that the change adds."""
        functions = self._new.code.plain_functions() if self._new.code else ()
        return [(name[0], lines) for name, lines in functions if name not in self._old_names]

    @property
    def empty_handlers(self) -> list[range]:
        return list(self._new.code.empty_handlers()) if self._new.code else []

    @property
    def test_lines(self) -> set[int]:
        return self._new.code.test_lines if self._new.code else set()

    def unreadable(self) -> str:
        """Return a text that fails whatever loads the file."""
        # A shell goes on after a line that it cannot read.
        splice = self._new.code.failing_at_load() if self._new.code else Splice(0, 0, f"exit 1\n{UNREADABLE}")
        return spliced(self.diff.new, [splice])

    @cached_property
    def pieces(self) -> list[Piece]:
        """The outermost pieces, which hold the others."""
        parts = list(map(self._of_part, self._new.code.parts(self._old_names))) if self._new.code else []
        code_of_parts = {self._code_in(piece.lines) for piece in parts}
        groups = list(self._groups_of_hunks())
        hunks = [piece for piece in map(self._of_group, groups) if not self._is_just(piece, code_of_parts)]
        hunks[:0] = self._of_functions(groups)
        outermost: list[Piece] = []
        around: list[Piece] = []
        for piece in sorted([*hunks, *parts], key=lambda piece: (piece.lines.start, -piece.lines.stop)):
            while around and not around[-1].holds(piece):
                around.pop()
            (around[-1].inner if around else outermost).append(piece)
            if not piece.removed:
                around.append(piece)
        return outermost

    def _is_just(self, hunk: Piece, code_of_parts: set[tuple[int, ...]]) -> bool:
        """Return True if a hunk does no more than add one of the parts."""
        return hunk.lines.start not in self._replacing and self._code_in(hunk.lines) in code_of_parts

    @cached_property
    def _replacing(self) -> set[int]:
        """The added lines that stand in place of others."""
        return set(added_lines(hunk for hunk in self.diff.hunks if hunk.removed))

    def _code_in(self, lines: range) -> tuple[int, ...]:
        return tuple(at for at in lines if self._new.words.get(at))

    def _of_part(self, part: Part) -> Piece:
        words = _WORDS[part.kind].format(f"`{part.name}`" if part.name else "a function")
        return Piece(self.diff, part.lines, words, [partial(spliced, self.diff.new, [splice]) for splice in part.ways])

    def _of_functions(self, groups: list[list[Hunk]]) -> Iterator[Piece]:
        """Yield one piece for all the hunks of a function that has several. If that is unpinned, it spares them all."""
        for name, of_function in groupby(groups, self._function_around):
            several = list(of_function)
            if name and len(several) > 1:
                hunks = [hunk for group in several for hunk in group]
                first, last = (self._of_group(group).lines for group in (several[0], several[-1]))
                words = f"these {len(several)} changes in `{name}` can be undone"
                piece = Piece(self.diff, range(first.start, last.stop), words, [partial(self._undone, hunks)])
                piece.has_all_hunks = True
                yield piece

    def _function_around(self, hunks: list[Hunk]) -> str:
        """Return the name of the function that the hunks lie in, or nothing."""
        tree, lines = self.diff.new_tree, self._of_group(hunks).lines
        ends = [(self.diff.new[at], at) for at in (lines.start, lines[-1])] if self.diff.new else []
        if not tree or not ends or not all(is_in_a_function(tree, *end) for end in ends):
            return ""
        first, last = (definition_at(tree, *end) for end in ends)
        return first if first == last else ""

    def _groups_of_hunks(self) -> Iterator[list[Hunk]]:
        """Yield each hunk of code. One that would leave the file broken takes the next few along."""
        hunks = self.diff.hunks if self.diff.old else []
        can_be_checked = self.diff.new_tree is not None and not self.diff.new_tree.root.has_error
        taken_to = 0
        for at, hunk in enumerate(hunks):
            if at < taken_to or not self._changes_code([hunk]):
                continue
            groups = (hunks[at : at + size] for size in range(1, _MOST_HUNKS_IN_A_PIECE + 1))
            whole = next((group for group in groups if not can_be_checked or self._can_be_undone(group)), None)
            if whole:
                taken_to = at + len(whole)
                yield whole

    def _changes_code(self, hunks: list[Hunk]) -> bool:
        removed, added = self._old.own(removed_lines(hunks)), self._new.own(added_lines(hunks))
        old_words, new_words = self._old.words_at(removed), self._new.words_at(added)
        if not old_words and not new_words:
            return False
        if skeleton(self._old.text_at(removed)) == skeleton(self._new.text_at(added)):
            return compare(self._undone(hunks), self._text, self.diff.path) == "different"
        return old_words != new_words

    def _can_be_undone(self, hunks: list[Hunk]) -> bool:
        return is_well_formed(self._undone(hunks), self.diff.path, like=self._text)

    def _of_group(self, hunks: list[Hunk]) -> Piece:
        code = [at for at in self._new.own(added_lines(hunks)) if self._new.words.get(at)]
        above = max(hunks[0].new_start - 1, 0)
        lines = range(code[0], code[-1] + 1) if code else range(above, above + 1)
        tree = self.diff.new_tree
        name = definition_at(tree, self.diff.new[lines.start], lines.start) if tree and self.diff.new else ""
        where = f" in `{name}`" if name else ""
        words = f"this change{where} can be undone" if code else f"the code that is removed here{where} can be put back"
        piece = Piece(self.diff, lines, words, [partial(self._undone, hunks)])
        if not code:
            piece.removed = [self.diff.old[at] for at in self._old.own(removed_lines(hunks))]
        return piece

    def _undone(self, hunks: list[Hunk]) -> str:
        """Return the file with these hunks taken back, but for the definitions that they add or remove whole."""
        lines = list(self.diff.new)
        for hunk in reversed(hunks):
            added = list(added_lines([hunk]))
            first_own = next((at for at in self._new.own(iter(added)) if self._new.words.get(at)), hunk.new_start)
            kept = [at for at in added if at in self._new.apart]
            before = [self.diff.new[at] for at in kept if at < first_own]
            after = [self.diff.new[at] for at in kept if at >= first_own]
            old = [self.diff.old[at] for at in self._old.own(removed_lines([hunk]))]
            lines[hunk.new_start : hunk.new_start + hunk.added] = [*before, *old, *after]
        return "".join(f"{line}\n" for line in lines)
