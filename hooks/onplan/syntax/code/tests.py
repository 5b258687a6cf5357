"""A file's tests, each cut into the statements and the rows of cases that it could lose."""

from collections import Counter
from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from onplan.base.text import regex
from onplan.syntax.code.compare import skeleton
from onplan.syntax.code.forms import Parsed, form_of
from onplan.syntax.code.language import Form, Language, TestNode, ancestors, code_in, text_of

_WORD = regex(r"[^\W\d]\w*")
_LOOP_HEAD = regex(r"(?m)^[ \t]*(?:for\b.*|\w+(?=\.forEach))")
_DECLARED_NAME = regex(r"(?:(?:export|const|let|var|static|pub|mut|final|private)\s+)*+(\w+)[^=\n]{0,200}=")
_MOST_NODES_TO_A_TABLE = 6  # from a declaration down to its list


class TestStep(NamedTuple):
    """A statement of a test, less the blocks inside it; or one row of its cases."""

    code: Form | str  # its words, if it does not parse
    lines: range
    within: tuple[str, ...] = ()  # the kinds of the statements that it stands in
    is_row: bool = False

    @property
    def key(self) -> Hashable:
        return self.within, self.code


class TestParts(NamedTuple):
    """What a test has that another version of it may not."""

    steps: list[TestStep]
    exits: list[range]  # for each `return` and its like, the lines from there to the end of its function
    shared: list[int]  # the first line of each statement that both versions have, to the letter


class ParsedTest:
    """One test in one version of a file. `tables` has the lists that the file declares at its top level, by name."""

    def __init__(self, found: TestNode, language: Language, tables: dict[str, Node]) -> None:
        self.name = found.name
        self.lines = _lines_of(found.node)
        self.text = text_of(found.node)
        self.body = found.body
        self._found = found
        self._language = language
        self._tables = tables

    @cached_property
    def with_its_cases(self) -> str:
        """Its text, with all that may give it its cases. If that is unchanged, so is the test."""
        return "\n".join([self.text, *map(text_of, (*self._found.marks, *self._used_tables))])

    @cached_property
    def _used_tables(self) -> list[Node]:
        words = _WORD.findall("\n".join([self.text, *map(text_of, self._found.marks)])) if self._tables else []
        return [self._tables[name] for name in sorted(self._tables.keys() & words)]

    def parts_beside(self, other: object) -> TestParts:
        """Cut the test into steps. Statements that the other version has too are left whole, which spares most work."""
        remaining = Counter(map(text_of, other._statements if isinstance(other, ParsedTest) else ()))
        own, shared = [], []
        for statement in self._statements:
            remaining[text_of(statement)] -= 1
            if remaining[text_of(statement)] < 0:
                own.append(statement)
            else:
                shared.append(statement.start_point.row)
        cutter = _Cutter(self._found, self._language, self._tables, own)
        return TestParts(cutter.steps, cutter.exits, shared)

    def is_same_code(self, other: "ParsedTest") -> bool:
        """Return True if the two differ only in layout. A formatter may add braces, and so cut other steps."""
        if skeleton(self.with_its_cases) != skeleton(other.with_its_cases):
            return False
        return None not in self._forms and self._forms == other._forms

    @cached_property
    def _forms(self) -> list[Form | None]:
        nodes = (self._found.body, *self._found.marks, *self._used_tables)
        return [None if node.has_error else form_of(node, self._language) for node in nodes]

    @cached_property
    def _statements(self) -> list[Node]:
        statements = [self._found.body]
        while len(statements) == 1 and statements[0].type in self._language.blocks:
            statements = code_in(statements[0])
        return statements


def tests_in(file: Parsed) -> list[ParsedTest]:
    tables = {}
    for statement in code_in(file.root):
        if declared := _declared_table(statement, file.language):
            tables[declared[0]] = declared[1]
    return [ParsedTest(found, file.language, tables) for found in file.language.tests(file.root)]


class _Cutter:
    """Cuts one test into its steps."""

    def __init__(self, test: TestNode, language: Language, tables: dict[str, Node], statements: list[Node]) -> None:
        self.steps: list[TestStep] = []
        self.exits: list[range] = []
        self._test = test
        self._language = language
        self._case_names: set[str] = set()  # the names in its marks and at the head of its loops
        for head in _LOOP_HEAD.findall(text_of(test.body)):
            self._case_names.update(_WORD.findall(head))
        self._pending: list[tuple[Node, tuple[str, ...]]] = [(statement, ()) for statement in statements]
        for mark in test.marks:
            self._case_names.update(_WORD.findall(text_of(mark)))
            self._add(mark, (), has_cases=True)
        while self._pending:
            node, within = self._pending.pop()
            if node.type in language.blocks:
                self._pending += ((statement, within) for statement in code_in(node))
            elif "import" not in node.type and node.type not in ("use_declaration", "pass_statement"):
                self._add_statement(node, within)
        for name in self._case_names & tables.keys():
            self._add_rows(tables[name])
        self.steps.sort(key=lambda step: step.lines.start)

    def _add_statement(self, node: Node, within: tuple[str, ...]) -> None:
        only = node.children[0] if node.child_count == 1 else node
        if only.type in self._language.strings:
            return  # a docstring
        is_loop = only.type in self._language.loops
        declared = _declared_table(node, self._language) if self._case_names else None
        self._add(node, within, has_cases=is_loop or bool(declared and declared[0] in self._case_names))

    def _add(self, node: Node, within: tuple[str, ...], has_cases: bool) -> None:
        """Add a step for the node. Its blocks wait their turn, and with `has_cases` each row is a step of its own."""
        inner: list[Node] = []

        def cut(part: Node) -> bool:
            if part.type in self._language.returns:
                self._add_exit(part)
            is_a_table = has_cases and (part.type in self._language.lists or part.type == "template_string")
            if is_a_table or part.type in self._language.blocks:
                inner.append(part)
                return True
            return False

        form = None if node.has_error else form_of(node, self._language, cut)
        blocks = [part for part in inner if part.type in self._language.blocks]
        last_line = min([part.start_point.row for part in inner], default=node.end_point.row)
        self.steps.append(TestStep(form or _words(node), range(node.start_point.row, last_line + 1), within))
        self._pending += ((block, (*within, node.type)) for block in blocks)
        for table in inner:
            if table.type not in self._language.blocks:
                self._add_rows(table)

    def _add_rows(self, table: Node) -> None:
        if table.type in self._language.lists:
            for node in code_in(table):
                form = None if node.has_error else form_of(node, self._language)
                self.steps.append(TestStep(form or _words(node), _lines_of(node), is_row=True))
            return
        for at, line in enumerate(text_of(table).split("\n"), table.start_point.row):  # jest's table in a template
            if row := "".join(line.strip("`").split()):
                self.steps.append(TestStep(row, range(at, at + 1), is_row=True))

    def _add_exit(self, node: Node) -> None:
        """A function within the test may return a value without ending anything."""
        function = next((outer for outer in ancestors(node) if outer.type in self._language.functions), self._test.node)
        if function.start_byte <= self._test.body.start_byte or not code_in(node):
            self.exits.append(range(node.start_point.row, function.end_point.row + 1))


def _declared_table(statement: Node, language: Language) -> tuple[str, Node] | None:
    """Return the name and the list, if the statement gives a list a name."""
    name = _DECLARED_NAME.match(text_of(statement)[:400]) if statement.type not in language.functions else None
    node = statement
    for _ in range(_MOST_NODES_TO_A_TABLE if name else 0):
        if name and node.type in language.lists:
            return name[1], node
        children = code_in(node)
        if not children or node.type in language.functions:
            break
        node = children[0] if node.type == "as_expression" else children[-1]
    return None


def _words(node: Node) -> str:
    return " ".join(text_of(node).split())


def _lines_of(node: Node) -> range:
    return range(node.start_point.row, node.end_point.row + 1)
