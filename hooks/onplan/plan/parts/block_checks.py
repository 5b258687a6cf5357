"""The `checks` and the `gate` of an `onplan` block. Whatever would check nothing is an error."""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import expand_braces, is_absolute, is_single_path
from onplan.base.text import canonical, did_you_mean
from onplan.plan.blocks import key_name
from onplan.plan.contract import Check, Gate
from onplan.syntax.safe_yaml import Node

_CLAIMS = ("contains", "lacks", "never_adds", "only_adds", "same_as", "executable", "min_lines", "max_lines")
CHECK_KEYS = ("file", "count", *_CLAIMS)


def read_check(node: Node) -> list[Check]:
    """Return the checks in one entry of `checks`: each of its claims, for each of its files."""
    keys = _keys(node, "a check", CHECK_KEYS)
    if "file" not in keys:
        raise InputError("a check needs `file`", node.line)
    if "count" in keys and "contains" not in keys:
        raise InputError("count needs `contains`, whose text it counts", keys["count"].line)
    claims = [*_text_claims(keys), *_file_claims(keys), *_length_claims(keys)]
    if not claims:
        raise InputError(f"this checks nothing; add one of {', '.join(_CLAIMS)}", node.line)
    paths = _paths(keys["file"])
    left_out = tuple(path for path in paths if path.startswith("!"))
    if len(left_out) == len(paths):
        raise InputError("file can match no path, since it only leaves paths out", keys["file"].line)
    if "same_as" in keys and not all(map(is_single_path, paths)):
        raise InputError("with same_as, file must name a file and not a pattern", keys["file"].line)
    included = [path for path in paths if not path.startswith("!")]
    refuse_too_many(len(included) * len(claims), node.line)
    return [claim._replace(paths=(path, *left_out)) for path in included for claim in claims]


def refuse_too_many(count: int, line: int) -> None:
    if count > limits.CHECKS:
        raise InputError(f"the task is past the limit of {limits.CHECKS} checks", line)


def read_gate(node: Node) -> Gate:
    keys = _keys(node, "gate", ("last_line", "tests"))
    if not keys:
        raise InputError("gate needs `last_line` or `tests`", node.line)
    last_line = keys["last_line"].text("last_line") if "last_line" in keys else None
    if "tests" not in keys:
        return Gate(last_line, None, node.line)
    least, most = _bounds(keys["tests"], "tests")
    return Gate(last_line, least, node.line, is_floor=most is None)


def _keys(node: Node, name: str, known: tuple[str, ...]) -> dict[str, Node]:
    """Return a mapping by its keys, each of which must be known and have a value."""
    found: dict[str, Node] = {}
    for key, value in node.mapping(name).items():
        word = key_name(key)
        if word not in known:
            # YAML reads `{contains: f(a, b)}` as two keys.
            hint = did_you_mean(word, known, 0.3) + ("" if value.value else "; put quotes around text with a comma")
            raise InputError(f"unknown key {key!r} in {name}{hint}", value.line)
        if word in found:
            raise InputError(f"the key {key!r} appears twice", value.line)
        if not value.items():
            raise InputError(f"{word} has no value; put quotes around text such as `null` or `# x`", value.line)
        found[word] = value
    return found


def _text_claims(keys: dict[str, Node]) -> Iterator[Check]:
    if node := keys.get("contains"):
        least, most = _bounds(keys["count"], "count") if "count" in keys else (1, None)
        for item, text in zip(node.items(), _texts(node, "contains"), strict=True):
            yield Check("checks", "contains", (), item.line, (text,), least, most)
    if node := keys.get("lacks"):
        yield Check("checks", "lacks", (), node.line, _texts(node, "lacks"))
    if node := keys.get("never_adds"):
        yield Check("checks", "never_adds", (), node.line, _texts(node, "never_adds"))


def _file_claims(keys: dict[str, Node]) -> Iterator[Check]:
    if (node := keys.get("only_adds")) and node.truth("only_adds"):
        yield Check("checks", "only_adds", (), node.line)
    if node := keys.get("same_as"):
        other = _path(node.text("same_as"), node.line)
        if not is_single_path(other):
            raise InputError("same_as must name a file and not a pattern", node.line)
        yield Check("checks", "same_as", (), node.line, (other,))
    if node := keys.get("executable"):
        wanted = int(node.truth("executable"))
        yield Check("checks", "executable", (), node.line, (), wanted, wanted)


def _length_claims(keys: dict[str, Node]) -> Iterator[Check]:
    least = keys["min_lines"].number("min_lines") if "min_lines" in keys else 0
    most = keys["max_lines"].number("max_lines") if "max_lines" in keys else None
    if node := keys.get("min_lines") or keys.get("max_lines"):
        if most is not None and least > most:
            raise InputError(f"min_lines is {least} and max_lines is {most}, which no file can meet", node.line)
        yield Check("checks", "lines", (), node.line, (), least, most)


def _texts(node: Node, name: str) -> tuple[str, ...]:
    """Return one text or a list of them. Spaces and line ends at the ends of a text count."""
    if isinstance(node.value, list) and len(node.items()) < len(node.value):
        raise InputError(f"{name} has an entry with no value; put quotes around text such as `null`", node.line)
    refuse_too_many(len(node.items()), node.line)
    found = []
    for item in node.items():
        if not isinstance(item.value, str):
            raise InputError(f"{name} must be text; put quotes around text with `: `, `[` or `{{`", item.line)
        if not item.value.strip() or "\0" in item.value:
            raise InputError(f"{name} must be text that can be seen", item.line)
        found.append(item.value)
    return tuple(found)


def _bounds(node: Node, name: str) -> tuple[int, int | None]:
    """Return the least and the most that `3` or `">=3"` allows."""
    text = node.value.strip() if isinstance(node.value, str) else ""
    digits = text.removeprefix(">=").strip()
    if not (digits.isascii() and digits.isdecimal() and len(digits) < 10):
        raise InputError(f'{name} must be a whole number, or a floor in quotes such as ">=3"', node.line)
    return int(digits), None if text.startswith(">=") else int(digits)


def _paths(node: Node) -> list[str]:
    found: list[str] = []
    for item in node.items():
        found += (_path(name, item.line) for name in expand_braces(item.text("file").replace("\\", "/"), item.line))
        refuse_too_many(len(found), item.line)
    return found


def _path(written: str, line: int) -> str:
    """Return a path or pattern as git would name it, with any `!` before it. It must be able to match a path."""
    mark = "!" if written.startswith("!") else ""
    path = canonical(written).removeprefix("!").replace("\\", "/").removeprefix("./")
    path = "**" if path in ("", ".") and written != "!" else path
    names = path.removesuffix("/").split("/")
    if is_absolute(path) or {"", ".", "..", ".git"} & set(names) or not path.isprintable():
        raise InputError(f"{written!r} can match no path; give it from the repository's root", line)
    return mark + path
