"""Reads the keys of `onplan` blocks, and those of our front matter, into a task's contract.

Only a block has `checks` and a `gate`. There, whatever would check nothing is an error.
"""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import expand_braces, is_absolute, is_single_path
from onplan.base.text import canonical, did_you_mean, shown
from onplan.plan.blocks import FRONT_KEYS, NAMING_KEYS, key_name, load_block
from onplan.plan.contract import Action, Check, Contract, Fault, Gate, Number, Quantity
from onplan.plan.file_list.anywhere import listed_paths
from onplan.plan.model import Task
from onplan.syntax.safe_yaml import Node

_BLOCK_KEYS = (*FRONT_KEYS, "checks", "gate")
_LISTS: dict[str, Action] = {"create": "create", "modify": "modify", "delete": "delete", "optional": "any"}
_TOTALS: dict[str, Quantity] = {"files": "files", "added": "added", "removed": "removed"}
_CORRECT_IT = "Correct that line. `onplan guide` shows what a block may hold."
_DEMANDS = ("contains", "lacks", "never_adds", "only_adds", "same_as", "executable", "min_lines", "max_lines")
_FREE_TEXTS = ("contains", "lacks", "never_adds", "last_line", "subject", "log_row")
CHECK_KEYS = ("file", "count", *_DEMANDS)


def read_blocks(task: Task, contract: Contract) -> None:
    """Read the task's `onplan` blocks. A slip costs only its own key or check, so that all are reported at once."""
    contract.bad_blocks += task.stray_blocks
    try:
        for key, node in _parts_of_blocks(task, contract):
            _read_part(key, node, contract)
            _refuse_too_many(len(contract.checks) + len(contract.bad_blocks), node.line)
    except InputError as error:
        contract.bad_blocks.append(_fault(error))


def read_key(name: str, node: Node, contract: Contract) -> None:
    """Read one key of those that front matter and blocks share. A list adds to any that the task already has."""
    if name in _LISTS:
        contract.list_line = contract.list_line or node.line
        contract.files += listed_paths(node, name, _LISTS[name], is_required=name != "optional")
    elif name == "forbid":
        contract.forbidden += listed_paths(node, name, "any", is_required=False)
    elif name == "stat":
        for what, value in node.fields("stat", _TOTALS).items():
            contract.numbers.append(Number(None, _TOTALS[what], value.number(f"stat.{what}"), value.line))
    elif name == "max_lines" and node.value:
        contract.max_lines = node.number(name, 1)
        contract.limit_line = node.line
    elif name == "depends_on":
        contract.depends_on |= {item.text(name): item.line for item in node.items()}


def _parts_of_blocks(task: Task, contract: Contract) -> Iterator[tuple[str, Node]]:
    """Yield the parts of each block. For one that is not a YAML mapping, add a fault to the contract."""
    for fence in task.blocks:
        try:
            yield from _parts(load_block(task.section.document, fence), fence.first + 1)
        except InputError as error:
            contract.bad_blocks.append(_fault(error))


def _parts(root: Node, line: int) -> list[tuple[str, Node]]:
    """Return a block's keys with their values. Each check is a part of its own."""
    if isinstance(root.value, list):
        raise InputError("a list of checks needs the line `checks:` above it", root.line)
    parts: list[tuple[str, Node]] = []
    for key, node in root.mapping("the block").items():
        if key_name(key) == "checks" and isinstance(node.value, list) and node.items():
            parts += [(key, check) for check in node.items()]
        else:
            parts.append((key, node))
    if not parts:
        raise InputError("the block is empty", line)
    return parts


def _read_part(key: str, node: Node, contract: Contract) -> None:
    name = key_name(key)
    try:
        _refuse_unknown_or_empty(key, node)
        if name == "checks":
            contract.checks += _read_check(node)
        elif name == "gate":
            contract.gates.append(_read_gate(node))
        elif name in NAMING_KEYS:  # `blocks.py` has taken these, and passed over a wrong type
            for item in node.items() if name == "subject" else [node]:
                item.text(name)
        else:
            read_key(name, node, contract)
        contract.faults += _texts_cut_at_a_hash(name, node)
    except InputError as error:
        contract.bad_blocks.append(_fault(error))


def _texts_cut_at_a_hash(name: str, node: Node) -> Iterator[Fault]:
    """Warn of each free text that a comment ends, since its writer may have meant the `#` as part of it."""
    if isinstance(node.value, dict):
        for key, value in node.value.items():
            yield from _texts_cut_at_a_hash(key_name(key), value)
    for item in node.texts() if name in _FREE_TEXTS else ():
        if item.after and item.after.lstrip().startswith("#"):
            problem = f"in the `onplan` block: {name} is only {shown(str(item.value))}, since `#` starts a comment"
            yield Fault(problem, "Put quotes around the whole text.", item.line, "advice")


def _refuse_unknown_or_empty(key: str, node: Node) -> None:
    name = key_name(key)
    if name not in _BLOCK_KEYS:
        is_misplaced = name in CHECK_KEYS
        hint = "; it belongs in an entry under `checks:`" if is_misplaced else did_you_mean(name, _BLOCK_KEYS, 0.3)
        raise InputError(f"unknown key {key!r}{hint}", node.line)
    is_empty_list = isinstance(node.value, list) and not node.items()
    if node.value is None or (is_empty_list and name in ("checks", "subject")):
        raise InputError(f"{name} has no value", node.line)


def _fault(error: InputError) -> Fault:
    return Fault(f"in the `onplan` block: {error.reason}", _CORRECT_IT, error.line)


def _refuse_too_many(count: int, line: int) -> None:
    if count > limits.CHECKS:
        raise InputError(f"the task is past the limit of {limits.CHECKS} checks", line)


def _read_check(node: Node) -> list[Check]:
    """Return the checks in one entry of `checks`: each of its demands, for each of its files."""
    keys = _keys(node, "a check", CHECK_KEYS)
    if "file" not in keys:
        raise InputError("a check needs `file`", node.line)
    if "count" in keys and "contains" not in keys:
        raise InputError("count needs `contains`, whose text it counts", keys["count"].line)
    demands = [*_text_demands(keys), *_file_demands(keys), *_length_demands(keys)]
    if not demands:
        raise InputError(f"this checks nothing; add one of {', '.join(_DEMANDS)}", node.line)
    paths = _paths(keys["file"])
    left_out = tuple(path for path in paths if path.startswith("!"))
    if len(left_out) == len(paths):
        raise InputError("file can match no path, since it only leaves paths out", keys["file"].line)
    if "same_as" in keys and not all(map(is_single_path, paths)):
        raise InputError("with same_as, file must name a file and not a pattern", keys["file"].line)
    included = [path for path in paths if not path.startswith("!")]
    _refuse_too_many(len(included) * len(demands), node.line)
    return [demand._replace(paths=(path, *left_out)) for path in included for demand in demands]


def _read_gate(node: Node) -> Gate:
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


def _text_demands(keys: dict[str, Node]) -> Iterator[Check]:
    if node := keys.get("contains"):
        least, most = _bounds(keys["count"], "count") if "count" in keys else (1, None)
        for item, text in zip(node.items(), _texts(node, "contains"), strict=True):
            yield Check("checks", "contains", (), item.line, (text,), least, most)
    if node := keys.get("lacks"):
        yield Check("checks", "lacks", (), node.line, _texts(node, "lacks"))
    if node := keys.get("never_adds"):
        yield Check("checks", "never_adds", (), node.line, _texts(node, "never_adds"))


def _file_demands(keys: dict[str, Node]) -> Iterator[Check]:
    node = keys.get("only_adds")
    if node and node.truth("only_adds"):
        yield Check("checks", "only_adds", (), node.line)
    if node := keys.get("same_as"):
        other = _path(node.text("same_as"), node.line)
        if not is_single_path(other):
            raise InputError("same_as must name a file and not a pattern", node.line)
        yield Check("checks", "same_as", (), node.line, (other,))
    if node := keys.get("executable"):
        wanted = int(node.truth("executable"))
        yield Check("checks", "executable", (), node.line, (), wanted, wanted)


def _length_demands(keys: dict[str, Node]) -> Iterator[Check]:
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
    _refuse_too_many(len(node.items()), node.line)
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
        names = expand_braces(item.text("file").replace("\\", "/"), item.line)
        found += [_path(name, item.line) for name in names]
        _refuse_too_many(len(found), item.line)
    return found


def _path(written: str, line: int) -> str:
    """Return a path or pattern as git would name it, with any `!` before it. It must be able to match a path."""
    mark = "!" if written.startswith("!") else ""
    path = canonical(written).removeprefix("!").replace("\\", "/").removeprefix("./")
    if path in ("", ".") and written != "!":
        path = "**"
    names = path.removesuffix("/").split("/")
    if is_absolute(path) or {"", ".", "..", ".git"} & set(names) or not path.isprintable():
        raise InputError(f"{written!r} can match no path; give it from the repository's root", line)
    return mark + path
