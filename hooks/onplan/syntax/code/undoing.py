"""The parts of a file that can be switched off, and the edits that do so. `onplan prove` tries them one at a time.

An edit leaves the part's code in place wherever it can, so that no import or variable falls idle and breaks the build.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from onplan.base.encoding import from_git, to_git
from onplan.base.text import regex
from onplan.syntax.code.forms import Parsed
from onplan.syntax.code.language import ancestors, code_in, text_of
from onplan.syntax.code.outline import is_a_docstring, statements_in

_PUNCTUATION = frozenset(("{", "}", "(", ")", ";", ",", ":", "->", "export"))
_IDLE_STATEMENT = regex(
    r"__all__\b|export (?:type )?[{*]|mod \w+;|pub\S* mod \w+;"
    r"|(?:\w+\.)?(?:_?log(?:ger|ging)?|LOG(?:GER)?|console)\.(?:debug|info|trace)\(|(?:\w+::)?(?:debug|info|trace)!"
    r"|\w+ = logging\.getLogger\("
)
_DOES_NOTHING = regex(r"return;?|pass|\.\.\.|(?s:raise NotImplementedError.*)")
_CANNOT_HAPPEN = regex(r"unreachable!|assert_never\(|assertNever\(")
# To leave a function early changes nothing that a test would tell from returning one of these.
_GIVES_NOTHING = regex(
    r"(?:return )?(?:None|null|undefined|nil|[fF]alse|0|\"\"|''|\[\]|\{\}"
    r"|Ok\((?:\(\)|None)\)|\w+::(?:new|default)\(\));?"
)
_ASSERTION = regex(r"(?:await |self\.|t\.)?(?:assert|expect)")
_MEANT_NOT_TO_RUN = regex(r"(?i)\W*\w+(?:\.fail|\.unreachable|\W+(?:false|0)\b(?! *[=!<>])|\(true\)\.toBe\(false)")
_BEFORE_A_CASES_BODY = (":", "=>", "->")


class Splice(NamedTuple):
    """New text for a span of the file's bytes."""

    start: int
    end: int
    text: str


class Part(NamedTuple):
    """Code that can be switched off. If one of its `ways` does not build, the next may."""

    kind: Literal["body", "ending", "branch", "handler"]
    name: str  # of its function, if that has one
    lines: range
    ways: list[Splice]


class Definition(NamedTuple):
    """A function, a class or the like, with the names of those that it stands in."""

    name: tuple[str, ...]
    lines: range


class ChangedCode:
    """What stands on some lines of a file: on those that a change adds, or on those that it removes."""

    def __init__(self, file: Parsed, changed: Collection[int]) -> None:
        assert file.language.undoing
        self._file = file
        self._language = file.language
        self._undoing = file.language.undoing
        self.test_lines = {at for lines in test_code_in(file) for at in lines}
        self._changed = set(changed) - self.test_lines
        self._nodes: list[Node] = []
        self.words: dict[int, list[str]] = {}  # by line, the tokens that may bear on what the program does
        self._read()

    def _read(self) -> None:
        stack = [self._file.root]
        while stack:
            node = stack.pop()
            if self._changed.isdisjoint(_lines_of(node)) or self._is_idle(node):
                continue
            if node.child_count and node.type not in self._language.strings:
                self._nodes.append(node)
                stack += reversed(node.children)
                continue
            for at, text in enumerate(text_of(node).split("\n"), node.start_point.row):
                if at in self._changed and text and text not in _PUNCTUATION:
                    self.words.setdefault(at, []).append(text)

    def _is_idle(self, node: Node) -> bool:
        """Return True for a comment, an import, a type, a line of tracing and the like."""
        if node.type in self._language.comments or node.type in self._undoing.idle:
            return True
        if not node.type.endswith(("_statement", "mod_item")):
            return False
        start = (node.text or b"")[:80].decode(errors="replace")
        return is_a_docstring(self._file, node) or bool(_IDLE_STATEMENT.match(start))

    def definitions(self) -> Iterator[Definition]:
        """Yield the definitions that begin on a changed line, and are mostly changed."""
        for node in self._nodes:
            if self._language.name_of(node) and self._is_mostly_changed(node):
                yield Definition(self._full_name(node), _with_its_marks(node))

    def plain_functions(self) -> Iterator[Definition]:
        """Yield those definitions that are functions, and that neither a class nor a decorator gives a caller."""
        for node in self._nodes:
            if node.type in self._language.functions and self._own_name(node) and self._is_mostly_changed(node):
                marks = (node.parent, node.prev_named_sibling)
                is_marked = any(mark and mark.type in ("decorated_definition", "attribute_item") for mark in marks)
                if len(name := self._full_name(node)) == 1 and not is_marked and node.type != "method_declaration":
                    yield Definition(name, _lines_of(node))

    def empty_handlers(self) -> Iterator[range]:
        """Yield the lines of each added handler that does nothing, and has no comment to say why."""
        for node in self._nodes:
            if node.type in self._undoing.cases and _is_a_handler(node) and node.start_point.row in self._changed:
                body = text_of(code_in(node)[-1]).strip("{}; \t\n")
                if body in ("", "pass", "continue", "...") and not any(child.is_extra for child in node.children):
                    yield _lines_of(node)

    def parts(self, old_names: Collection[tuple[str, ...]]) -> Iterator[Part]:
        """Yield each new function's body and each added branch, the outer ones first."""
        for node in self._nodes:
            if node.type in self._language.functions:
                yield from self._parts_of_function(node, old_names)
            elif node.type in self._undoing.ifs:
                yield from self._parts_of_if(node)
            elif node.type in self._undoing.cases:
                yield from self._case(node)

    def failing_at_load(self) -> Splice:
        """Return the edit that makes any test fail which loads the file. A linter finds no fault with it."""
        first = next((node for node in code_in(self._file.root) if not self._is_idle(node)), None)
        if self._undoing.is_compiled or not first:
            return Splice(0, 0, UNREADABLE)
        return _put_before(first, self._undoing.failure)

    def _parts_of_function(self, function: Node, old_names: Collection[tuple[str, ...]]) -> Iterator[Part]:
        name = self._own_name(function)
        is_inner = any(outer.type in self._language.functions for outer in ancestors(function))
        is_new = self._is_mostly_changed(function) and not (name and self._full_name(function) in old_names)
        body = function.child_by_field_name("body")
        if not body or not is_new or (is_inner and not name) or self._language.is_abstract(function):
            return
        statements = statements_in(self._file, body)
        if not self._does_something(statements) or name == "__repr__":
            return
        if body.type not in self._language.blocks:
            if name and self._undoing.no_value:
                yield Part("body", name, _lines_of(function), [_in_place_of([body], self._undoing.no_value)])
            return
        yield Part("body", name, _lines_of(function), self._ways_to_skip(statements, function))
        # What follows the last guard is a branch too, though it has no `else`.
        guards = [at for at, statement in enumerate(statements) if self._is_a_guard(statement)]
        rest = statements[guards[-1] + 1 :] if guards else []
        if self._does_something(rest):
            lines = range(rest[0].start_point.row, rest[-1].end_point.row + 1)
            yield Part("ending", name, lines, self._ways_to_skip(rest, function))

    def _ways_to_skip(self, statements: list[Node], function: Node) -> list[Splice]:
        """Return the edits that leave the function before these statements, which are its last."""
        first = statements[0]
        if len(statements) == 1 and _GIVES_NOTHING.fullmatch(text_of(first)):
            return [_put_before(first, self._undoing.failure)]
        return [_put_before(first, self._undoing.early_return(function)), *self._if_run(first)]

    def _is_a_guard(self, statement: Node) -> bool:
        """Return True for an `if` whose first branch ends by returning."""
        node = statement.children[0] if statement.child_count == 1 else statement
        block = node.child_by_field_name("consequence") if node.type in self._undoing.ifs else None
        return any(text_of(last).startswith("return") for last in statements_in(self._file, block)[-1:])

    def _parts_of_if(self, node: Node) -> Iterator[Part]:
        """A branch is switched off by its condition: the `if` by one that never holds, the `else` by one that does."""
        condition = node.child_by_field_name("condition")
        can_be_forced = condition and not condition.type.startswith("let_")  # that binds names
        block = node.child_by_field_name("consequence")
        otherwise = self._final_else(node)
        for head, branch, forced in ((node, block, self._undoing.never), (otherwise, otherwise, self._undoing.always)):
            if head and branch:
                ways = (
                    [_in_place_of([condition], forced.format(text_of(condition)))]
                    if condition and can_be_forced
                    else []
                )
                yield from self._branch("branch", head, statements_in(self._file, branch), ways + self._if_run(branch))

    def _final_else(self, node: Node) -> Node | None:
        """Return what runs if this condition is the last of its chain, and does not hold."""
        following = node.child_by_field_name("alternative")
        if node.type == "elif_clause" and node.parent:
            following = next((one for one in code_in(node.parent) if one.start_byte > node.start_byte), None)
        if following and following.type == "else_clause":
            following = code_in(following)[-1]
        return following if following and following.type not in self._undoing.ifs else None

    def _case(self, node: Node) -> Iterator[Part]:
        """A case or a handler is switched off by other statements in place of its own."""
        marks = [child for child in node.children if child.type in _BEFORE_A_CASES_BODY]
        body = (
            [child for child in code_in(node) if child.start_byte >= marks[-1].end_byte]
            if marks
            else code_in(node)[-1:]
        )
        statements = statements_in(self._file, body[0]) if len(body) == 1 else body
        pattern = node.child_by_field_name("pattern")
        if pattern and statements and text_of(statements[0]).removeprefix("return ").rstrip(";") == text_of(pattern):
            return  # it only passes its value on, as `Err(e) => Err(e)` does
        if statements and text_of(statements[0]) != self._undoing.cases[node.type]:
            ways = [_in_place_of(statements, self._undoing.cases[node.type])]
            yield from self._branch("handler" if _is_a_handler(node) else "branch", node, statements, ways)

    def _branch(
        self, kind: Literal["branch", "handler"], head: Node, statements: list[Node], ways: list[Splice]
    ) -> Iterator[Part]:
        function = next((node for node in ancestors(head) if node.type in self._language.functions), None)
        if not function or not ways or head.start_point.row not in self._changed:
            return
        if statements and _CANNOT_HAPPEN.match(text_of(statements[0])):
            return
        if any(self.words.get(at) for statement in statements for at in _lines_of(statement)):
            lines = range(head.start_point.row, statements[-1].end_point.row + 1)
            yield Part(kind, self._nearest_name(function), lines, ways)

    def _if_run(self, block: Node) -> list[Splice]:
        """Return the last resort where types rule out the other ways: an edit that fails only if the code is run."""
        statements = statements_in(self._file, block) if self._undoing.is_compiled else []
        return [_put_before(first, self._undoing.failure) for first in statements[:1]]

    def _does_something(self, statements: list[Node]) -> bool:
        busy = [statement for statement in statements if not self._is_idle(statement)]
        return len(busy) > 1 or any(not _DOES_NOTHING.fullmatch(text_of(statement)) for statement in busy)

    def _is_mostly_changed(self, node: Node) -> bool:
        lines = _lines_of(node)
        return lines.start in self._changed and 2 * len(self._changed.intersection(lines)) > len(lines)

    def _own_name(self, function: Node) -> str:
        """Return a function's name, or that of the variable which it is given to."""
        parent = function.parent
        is_declared = parent and parent.type == "variable_declarator"
        return self._language.name_of(parent if parent and is_declared else function) or ""

    def _nearest_name(self, function: Node) -> str:
        return "".join(self._full_name(function)[-1:])

    def _full_name(self, node: Node) -> tuple[str, ...]:
        names = map(self._language.name_of, [node, *ancestors(node)])
        return tuple(filter(None, names))[::-1]


UNREADABLE = ") onplan made this file unreadable, to see whether a test loads it ("


def test_code_in(file: Parsed) -> list[range]:
    """Return the lines of each top-level part of a source file that only its tests need."""
    undoing = file.language.undoing
    return [_with_its_marks(node) for node in undoing.test_code(file.root)] if undoing else []


def failing_last_assertion(file: Parsed, body: Node) -> tuple[int, Splice] | None:
    """Return the line of a test's last assertion and the edit that fails there, unless the test must come to it."""
    language, undoing = file.language, file.language.undoing
    if not undoing:
        return None
    last, has_a_branch = None, False
    stack = [body]
    while stack:
        node = stack.pop()
        if node.parent and node.parent.type in language.blocks and _ASSERTION.match(text_of(node)):
            last = node
        else:
            has_a_branch = has_a_branch or node.type in undoing.ifs
            stack += reversed(node.named_children)
    if not last or _MEANT_NOT_TO_RUN.match(text_of(last)):
        return None
    if last in statements_in(file, body) and not has_a_branch:
        return None
    return last.start_point.row, _put_before(last, undoing.false_assertion or undoing.failure)


def spliced(lines: Sequence[str], splices: Iterable[Splice]) -> str:
    """Return a file's text with these edits, which do not overlap."""
    source = to_git("".join(f"{line}\n" for line in lines))
    for start, end, text in sorted(splices, reverse=True):
        if start == end:  # a statement is added. It gets a line of its own if the next has one, as Python needs
            margin = from_git(source[source.rfind(b"\n", 0, start) + 1 : start])
            text += "; " if margin.strip() else f"\n{margin}"
        source = source[:start] + to_git(text) + source[end:]
    return from_git(source)


def _put_before(statement: Node, text: str) -> Splice:
    return Splice(statement.start_byte, statement.start_byte, text)


def _with_its_marks(definition: Node) -> range:
    """Return a definition's lines, with those of its decorators and attributes."""
    parent = definition.parent
    first = parent if parent and parent.type == "decorated_definition" else definition
    while (above := first.prev_named_sibling) and (above.type in ("attribute_item", "decorator") or above.is_extra):
        if above.prev_sibling and above.prev_sibling.end_point.row == above.start_point.row and above.is_extra:
            break  # a comment at the end of another line
        first = above
    return range(first.start_point.row, definition.end_point.row + 1)


def _is_a_handler(case: Node) -> bool:
    return case.type.startswith(("except", "catch"))


def _in_place_of(nodes: list[Node], text: str) -> Splice:
    return Splice(nodes[0].start_byte, nodes[-1].end_byte, text)


def _lines_of(node: Node) -> range:
    return range(node.start_point.row, node.end_point.row + 1)
