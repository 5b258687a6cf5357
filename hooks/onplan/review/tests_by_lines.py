"""The tests of Kotlin and C#, which have no grammar here. They are known by how their lines start."""

from collections.abc import Iterator, Sequence

from onplan.base.text import regex
from onplan.syntax.code.compare import balance
from onplan.syntax.code.tests import TestParts, TestStep

EXTENSIONS = (".kt", ".cs")
SKIP = regex(
    r"@(?:Disabled\w*|Ignore)\b|@Test ?\(.*enabled ?= ?false|(?:\w+\.)?assume(?:True|False|That)\("
    r"|\[Ignore\b|\[(?:Fact|Theory)\(Skip"
)
LONGEST_LINE = 1_000
_MARK = regex(
    r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b|\[(?:Fact|Theory|Test|TestMethod)\b"
)
_NAME = regex(r"(?:@\w+(?:\([^()]*\))? )*(?:\w+ )*(?:void|fun|Task) (\w+|`[^`]+`) ?\(")
_ASSERTION = regex(r"(?:\w+\.)?(?:assert\w*|verify\w*) ?\(|assert |Assert\.|\.andExpect\(")
_MOST_LINES = 30  # of an assertion


class LineTest:
    """One test, whose lines run to the next. Its steps are only its assertions."""

    def __init__(self, name: str, lines: range, texts: list[str]) -> None:
        self.name = name
        self.lines = lines
        self.text = self.with_its_cases = "\n".join(texts[lines.start : lines.stop])
        self._texts = texts

    def parts_beside(self, other: object) -> TestParts:
        found = []
        at = self.lines.start
        while at < self.lines.stop:
            end = at + 1
            if _ASSERTION.match(self._texts[at]):
                end = self._end_of_statement(at)
                found.append(TestStep("".join("".join(self._texts[at:end]).split()), range(at, end)))
            at = end
        return TestParts(found, [], [])

    def _end_of_statement(self, start: int) -> int:
        """Return the line after a statement, which goes on while a bracket is open or a line starts with a dot."""
        depth = 0
        limit = min(self.lines.stop, start + _MOST_LINES)
        for at in range(start, limit):
            depth += balance(self._texts[at])
            if depth <= 0 and not (at + 1 < limit and self._texts[at + 1].startswith(".")):
                return at + 1
        return start + 1


def tests_in(lines: Sequence[str]) -> list[LineTest]:
    texts = [line.strip()[:LONGEST_LINE] for line in lines]
    starts = list(_starts(texts))
    ends = [*(at for at, _ in starts[1:]), len(texts)]
    return [LineTest(name, range(start, end), texts) for (start, name), end in zip(starts, ends, strict=False)]


def _starts(texts: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the line of each test's mark, with its name."""
    marked_at = None
    for at, text in enumerate(texts):
        if marked_at is None and _MARK.match(text):
            marked_at = at
        if marked_at is not None and (found := _NAME.match(text)):
            yield marked_at, found[1]
            marked_at = None
