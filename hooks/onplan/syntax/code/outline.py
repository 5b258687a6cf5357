"""What stands at a line of a file: the definition that holds it, and whether it is code, a stub or a skip.

Lines are given by their index. A tree with errors will do here, since a review's notes refuse nothing.
"""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from onplan.base.encoding import to_git
from onplan.base.text import regex
from onplan.syntax.code.forms import Parsed
from onplan.syntax.code.language import ancestors, code_in, text_of

_MOST_NAMES = 3  # of nested definitions, in a heading
_ALWAYS = regex(r"(?i)\(?(?:true|1)\)?")
_SAYS_NOT_IMPLEMENTED = regex(
    r"(?i)(?:raise|throw|panic|return .{0,40}(?:errors\.New|Errorf)).{0,80}?"
    r"(?:not ?(?:yet )?implemented|unimplemented|\btodo\b|UnsupportedOperation)|(?:todo|unimplemented)!"
)


def definition_at(file: Parsed, line: str, at: int) -> str:
    """Return the names of the definitions that hold a line, the outermost first. At the top level there is none."""
    names = [name for node in nodes_at(file, line, at) if (name := file.language.name_of(node))]
    return " > ".join(reversed(names[:_MOST_NAMES]))


def is_in_text(file: Parsed, line: str, at: int) -> bool:
    """Return True if the line lies in a comment or a string that began above it."""
    kinds = (*file.language.comments, *file.language.strings)
    return any(node.type in kinds and node.start_point.row < at for node in nodes_at(file, line, at))


def is_in_a_string(file: Parsed, at: int) -> bool:
    """Return True if the line starts within a string."""
    return any(node.type in file.language.strings and node.start_point.row < at for node in nodes_at(file, "", at))


def is_in_a_function(file: Parsed, line: str, at: int) -> bool:
    """Return True if the line lies in a function that began above it."""
    return any(node.type in file.language.functions and node.start_point.row < at for node in nodes_at(file, line, at))


def is_in_a_comment(file: Parsed, line: str, at: int, column: int) -> bool:
    return any(node.type in file.language.comments for node in nodes_at(file, line, at, column))


def has_a_skip(file: Parsed, line: str, at: int) -> bool:
    """Return True if the line has code that keeps a test, or all the others, from running."""
    language = file.language
    for word in language.skip_words.finditer(line) if language.skip_words else ():
        leaf, *around = islice(nodes_at(file, line, at, word.start()), 4)
        is_in_broken_code = leaf.type.endswith("identifier") and any(node.is_error for node in around)
        if is_in_broken_code or language.is_skip(leaf):
            return True
    return False


def gives_up(file: Parsed, line: str, at: int, column: int) -> bool:
    """Return True if this is all that a function has, it says "not implemented", and the function is not abstract."""
    language = file.language
    leaf = next(nodes_at(file, line, at, column))
    if leaf.type == "identifier" and line.startswith("todo!", column):
        return True  # Rust's mark for work that is left, wherever it stands
    function = _function_at(file, line, at, column)
    if not function or language.is_abstract(function):
        return False
    statements = statements_in(file, function.child_by_field_name("body"))
    if len(statements) != 1 or statements[0].start_point.row > at:
        return False
    return bool(_SAYS_NOT_IMPLEMENTED.match(" ".join(text_of(statements[0])[:300].split())))


def steps_before_guard(file: Parsed, line: str, at: int) -> int | None:
    """If the line is under an `if` of its function, return how many statements that skip nothing come before that."""
    function = _function_at(file, line, at)
    skip_words = file.language.skip_words
    steps = 0
    for statement in statements_in(file, function and function.child_by_field_name("body")):
        condition = statement.child_by_field_name("condition") if statement.type == "if_statement" else None
        if statement.end_point.row >= at:
            return steps if condition and not _ALWAYS.fullmatch(text_of(condition)) else None
        is_another_guard = condition and skip_words and skip_words.search(text_of(statement))
        if not is_another_guard:
            steps += 1
    return None


def _function_at(file: Parsed, line: str, at: int, column: int | None = None) -> Node | None:
    return next((node for node in nodes_at(file, line, at, column) if node.type in file.language.functions), None)


def statements_in(file: Parsed, body: Node | None) -> list[Node]:
    """Return the statements of a block, less any docstring. Anything but a block stands for itself."""
    statements = [body] if body else []
    while len(statements) == 1 and statements[0].type in file.language.blocks:
        statements = [node for node in code_in(statements[0]) if not is_a_docstring(file, node)]
    return statements


def is_a_docstring(file: Parsed, statement: Node) -> bool:
    is_alone = statement.type == "expression_statement" and statement.named_child_count == 1
    return is_alone and statement.children[0].type in file.language.strings


def nodes_at(file: Parsed, line: str, at: int, column: int | None = None) -> Iterator[Node]:
    """Yield the nodes that hold a character of the line, the innermost first. By default that is its first."""
    before = line[:column] if column is not None else line[: len(line) - len(line.lstrip())]
    start = len(to_git(before))
    node = file.root.descendant_for_point_range((at, start), (at, start + 1)) or file.root
    yield node
    yield from ancestors(node)
