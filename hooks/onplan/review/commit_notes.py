"""Notes on one commit: tests that it removes, skips or weakens, and stubs that it adds. A dictated change gets none.

It knows the usual test frameworks of Python, JavaScript, Go, Rust and Java by how their lines start, and parses
nothing. That is enough for notes, which refuse nothing."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from onplan.base.paths import name_of
from onplan.base.text import counted, regex
from onplan.config import is_markdown
from onplan.review.diffs import FileDiff, added_lines
from onplan.review.model import Note, NoteKind
from onplan.scope.file_kinds import is_test, tool_pattern

_STUB = regex(
    r"(?:^\W{0,4}|(?:#|//|/\*|<!--|--)\s{0,4})(?:TODO|FIXME)\b|\b(?:todo|unimplemented)!\(|\bTODO\(\)"
    r"|\b(?:raise|throw new) (?:NotImplemented|UnsupportedOperation)|(?i:\bnot (?:yet )?implemented\b)"
    r"|(?i:[\"'`](?:todo|unimplemented)[\"'`]\))"
)
_LONGEST_LINE = 1_000
_MOST_LINES = 30  # of an assertion
_FORMATTING = str.maketrans({"'": '"', ",": None, ";": None, "(": None, ")": None})


class Framework(NamedTuple):
    """How the tests of one language look. Each pattern is matched against a line without its indentation."""

    name: re.Pattern[str]  # gives a test's name in its last group
    assertion: re.Pattern[str]
    skip: re.Pattern[str]
    mark: re.Pattern[str] | None = None  # an attribute that makes the next function a test
    fails: re.Pattern[str] | None = None  # a line that makes the `if` above it an assertion


class Assertion(NamedTuple):
    lines: range
    text: str  # less what formatters change: white space, quotes, commas and round brackets


class Test:
    """One test of a file. Its lines run to the next test."""

    def __init__(self, name: str, lines: range, texts: list[str], framework: Framework) -> None:
        self.name = name
        self.lines = lines
        self._texts = texts
        self._framework = framework

    @cached_property
    def assertions(self) -> list[Assertion]:
        return list(_assertions(self._texts, self.lines, self._framework))


class CommitNotes:
    """Gives the notes for each file of a commit. What it only moves, within a file or between two, gets none."""

    def __init__(self, commit: str, diffs: Sequence[FileDiff]) -> None:
        self._commit = commit
        self._moved_lines = Counter[str]()
        for diff in diffs:
            self._moved_lines.update(diff.old[at].strip() for at in diff.removed)
        self._tests = {diff.path: (tests_in(diff.old, diff.old_path), tests_in(diff.new, diff.path)) for diff in diffs}
        self._gained_tests = Counter[str]()
        for old, new in self._tests.values():
            self._gained_tests += Counter(test.name for test in new) - Counter(test.name for test in old)

    def of(self, diff: FileDiff) -> list[Note]:
        notes = [*self._of_tests(diff), *self._of_added_lines(diff)]
        return [note._replace(commit=self._commit) for note in notes]

    def _of_added_lines(self, diff: FileDiff) -> Iterator[Note]:
        if is_markdown(diff.path) or tool_pattern(diff.path):
            return
        framework = framework_of(diff.path)
        for at in (at for at, state in diff.added.items() if state == "to read"):
            text = diff.new[at].strip()
            is_skip = framework and framework.skip.match(text[:_LONGEST_LINE])
            if not is_skip and not _STUB.search(text[:_LONGEST_LINE]):
                continue
            if self._moved_lines[text]:
                self._moved_lines[text] -= 1
            elif is_skip:
                yield Note("test-skipped", diff.path, at + 1, f"tests may no longer run: {text[:120]}")
            else:
                yield Note("stub", diff.path, at + 1, f"work may be left undone: {text[:120]}")

    def _of_tests(self, diff: FileDiff) -> Iterator[Note]:
        old, new = self._tests[diff.path]
        pairs = list(_with_successors(old, new, diff))
        gone = [test for test, successor in pairs if not successor and self._is_lost(test, diff)]
        if len(gone) > 1 and not new:
            yield Note("test-removed", diff.path, 1, f"all its {counted(len(gone), 'test')} are removed", sign="-")
        else:
            yield from (_on_old_line("test-removed", diff, t.lines, f"the test {t.name} is removed") for t in gone)
        for test, successor in pairs:
            if not successor or not _hunks_at(test.lines, diff):
                continue
            if changed := _changed_assertions(test, successor, diff):
                message = f"{counted(len(changed), 'assertion')} of {test.name} changed or removed"
                yield _on_old_line("assertion-changed", diff, changed[0].lines, message)

    def _is_lost(self, test: Test, diff: FileDiff) -> bool:
        if self._gained_tests[test.name]:
            self._gained_tests[test.name] -= 1
            return False
        return not _is_dictated_away(test.lines, diff)


def _with_successors(old: list[Test], new: list[Test], diff: FileDiff) -> Iterator[tuple[Test, Test | None]]:
    """Yield each old test with what became of it: one of the same name, else a new one that has its assertions."""
    by_name: dict[str, list[Test]] = {}
    for test in reversed(new):
        by_name.setdefault(test.name, []).append(test)
    spare = Counter(test.name for test in old) - Counter(test.name for test in new)
    kept = {}
    for test in old:
        if spare[test.name] and test.lines.start in diff.removed:  # of tests that share a name, this one is gone
            spare[test.name] -= 1
        elif by_name.get(test.name):
            kept[test.lines] = by_name[test.name].pop()
    renamed: dict[str, Test] = {}  # the new tests that no name has claimed, by their assertions
    if len(kept) < len(old):
        for test in chain.from_iterable(by_name.values()):
            renamed |= {assertion.text: test for assertion in test.assertions}
    for test in old:
        if test.lines in kept:
            yield test, kept[test.lines]
        else:
            yield test, next((renamed[one.text] for one in test.assertions if one.text in renamed), None)


def _changed_assertions(test: Test, successor: Test, diff: FileDiff) -> list[Assertion]:
    remaining = Counter(assertion.text for assertion in successor.assertions)
    changed = []
    for assertion in sorted(test.assertions, key=lambda assertion: assertion.lines.start in diff.removed):
        remaining[assertion.text] -= 1
        if remaining[assertion.text] < 0 and _hunks_at(assertion.lines, diff):
            changed.append(assertion)
    return [assertion for assertion in changed if not _is_dictated_away(assertion.lines, diff)]


def _hunks_at(lines: range, diff: FileDiff) -> range:
    """Return the positions of the hunks that change some old lines, or add between them or right below them."""
    first = bisect_left(diff.hunks, lines.start + 1, key=lambda hunk: hunk.old_start + hunk.removed)
    return range(first, bisect_left(diff.hunks, lines.stop + 1, key=lambda hunk: hunk.old_start))


def _is_dictated_away(lines: range, diff: FileDiff) -> bool:
    """Return True if the plan asks for these old lines to go, or gives all that stands in their place."""
    removed = {diff.removed.get(at) for at in lines} - {None, "neither"}
    if removed == {"dictated"}:
        return True
    hunks = (diff.hunks[position] for position in _hunks_at(lines, diff))
    added = (diff.added[at] for at in added_lines(hunks))
    counted_lines = (state for state in added if state != "neither")
    return next(counted_lines, None) == "dictated" and "to read" not in counted_lines


def _on_old_line(kind: NoteKind, diff: FileDiff, lines: range, message: str) -> Note:
    """Return a note at the first of the old lines that the change removes."""
    at = next((at for at in lines if at in diff.removed), lines.start)
    return Note(kind, diff.path, at + 1, message, sign="-")


_PYTHON = Framework(
    name=regex(r"(?:async )?def (test\w*)"),
    assertion=regex(
        r"(?:with |await )?(?:assert\b|[\w.\[\]()]{0,200}\bassert_?[A-Za-z]\w*\("
        r"|(?:pytest\.)?(?:raises|warns)\()"
    ),
    skip=regex(
        r".*\bmark\.(?:skip|skipif|xfail)\b|.*\bpytest\.(?:skip|xfail|importorskip)\(|self\.skipTest\("
        r"|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|raise (?:unittest\.)?SkipTest|__test__ = False"
    ),
)
_JAVASCRIPT = Framework(
    name=regex(
        r"""(?:Deno\.)?[xf]?(?:it|test)(?:\.(?!describe|step|before|after)\w+(?:\(.*\))?)?\(\s*(['"`])(.*?)\1"""
    ),
    assertion=regex(
        r"(?:await |return )?(?:expect|assert\w*|t\.(?:assert|is|not|true|false|deepEqual|throws\w*))[.(]"
        r"|.*\.should[.(]"
    ),
    skip=regex(
        r"(?:it|test|describe|suite|context)(?:\.\w+){0,2}\.(?:skip|skipIf|todo|only|fixme|failing|fails)\b"
        r"|(?:x(?:it|test|describe)|f(?:it|describe))\(|(?:this|t|ctx)\.skip\("
        r"|(?:it|test|describe)\(.*\{ ?(?:skip|todo):"
    ),
)
_GO = Framework(
    name=regex(r"func (?:\([^()]*\) )?((?:Test|Fuzz)(?!Main\b)\w*)\("),
    assertion=regex(r"(?:assert|require|s|suite|is)\.(?!Run\b)[A-Z]\w*\(|(?:g\.)?Expect\("),
    skip=regex(r"(?:t|b|tb|s\.T\(\))\.Skip(?:f|Now)?\(|//go:build ignore"),
    fails=regex(r"t\.(?:Error|Fatal|Fail)"),
)
_RUST = Framework(
    name=regex(r"(?:pub )?(?:async )?fn (\w+)"),
    assertion=regex(r"(?:\w+::)?(?:debug_|prop_)?assert\w*!|#\[should_panic"),
    skip=regex(r"#\[(?:ignore\b|cfg_attr\(.*\bignore\b)"),
    mark=regex(r"#\[(?:\w+::)*(?:test|rstest|test_case|wasm_bindgen_test)\b"),
)
_JAVA = Framework(
    name=regex(r"(?:@\w+(?:\([^()]*\))? )*(?:\w+ )*(?:void|fun|Task) (\w+|`[^`]+`) ?\("),
    assertion=regex(r"(?:\w+\.)?(?:assert\w*|verify\w*) ?\(|assert |Assert\.|\.andExpect\("),
    skip=regex(
        r"@(?:Disabled\w*|Ignore)\b|@Test ?\(.*enabled ?= ?false|(?:\w+\.)?assume(?:True|False|That)\("
        r"|\[Ignore\b|\[(?:Fact|Theory)\(Skip"
    ),
    mark=regex(
        r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b|\[(?:Fact|Theory|Test|TestMethod)\b"
    ),
)
_BY_EXTENSION = {
    "py": _PYTHON,
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"), _JAVASCRIPT),
    "go": _GO,
    "rs": _RUST,
    **dict.fromkeys(("java", "kt", "cs"), _JAVA),
}


def framework_of(path: str) -> Framework | None:
    """Return how the file's tests look, if its runner would find any there. A marked test counts in any file."""
    framework = _BY_EXTENSION.get(name_of(path).rpartition(".")[2])
    if framework is _GO:
        return framework if path.endswith("_test.go") else None
    return framework if framework and (framework.mark or is_test(path)) else None


def tests_in(lines: Sequence[str], path: str) -> list[Test]:
    if not (framework := framework_of(path)):
        return []
    texts = [line.strip()[:_LONGEST_LINE] for line in lines]
    starts = list(_starts(texts, framework))
    ends = [*(at for at, _ in starts[1:]), len(texts)]
    return [Test(name, range(start, end), texts, framework) for (start, name), end in zip(starts, ends, strict=False)]


def _starts(texts: list[str], framework: Framework) -> Iterator[tuple[int, str]]:
    """Yield the first line of each test, with its name."""
    marked_at = None
    for at, text in enumerate(texts):
        if framework.mark and marked_at is None and framework.mark.match(text):
            marked_at = at
        if framework.mark and marked_at is None:
            continue
        is_wrapped = text.endswith("(") and at + 1 < len(texts)
        if found := framework.name.match(text + texts[at + 1] if is_wrapped else text):
            yield at if marked_at is None else marked_at, found.groups()[-1]
            marked_at = None


def _assertions(texts: list[str], lines: range, framework: Framework) -> Iterator[Assertion]:
    at = lines.start
    while at < lines.stop:
        is_guard = framework.fails and texts[at].startswith("if ") and at + 1 < lines.stop
        if is_guard and framework.fails and framework.fails.match(texts[at + 1]):
            end = at + 1
        elif framework.assertion.match(texts[at]):
            end = _end_of_statement(texts, at, min(lines.stop, at + _MOST_LINES))
        else:
            at += 1
            continue
        yield Assertion(range(at, end), "".join("".join(texts[at:end]).split()).translate(_FORMATTING))
        at = end


def _end_of_statement(texts: list[str], start: int, limit: int) -> int:
    """Return the line after a statement, which goes on while a bracket is open or the next line starts with a dot."""
    depth = 0
    for at in range(start, limit):
        depth += sum(map(texts[at].count, "([{")) - sum(map(texts[at].count, ")]}"))
        if depth <= 0 and not (at + 1 < limit and texts[at + 1].startswith(".")):
            return at + 1
    return start + 1
