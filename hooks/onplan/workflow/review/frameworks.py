"""Finds the tests and the assertions in a file, for the usual frameworks of Python, JavaScript, Go, Rust and Java.

It goes by how lines start, and parses nothing. What it finds only makes notes, which refuse nothing.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from onplan.base.paths import name_of
from onplan.base.text import regex
from onplan.scope.file_kinds import is_test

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
