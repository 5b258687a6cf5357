"""YAML as plain strings, lists and mappings that know their line, within the stated limits.

Scalars stay as typed, so `off`, `02` and `1.10` mean what the writer meant; the caller asks for the type it wants.
"""

from collections.abc import Collection, Iterator
from typing import Any

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.text import did_you_mean

_MOST_AFTER = 100  # characters that are kept of what follows a text
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Node:
    """A YAML value and its line. Asked for a type that it is not, it raises an `InputError` that calls it `name`."""

    def __init__(self, value: "str | list[Node] | dict[str, Node] | None", line: int, size: int = 1) -> None:
        self.value = value
        self.line = line
        self.size = size  # with aliases expanded
        self.after: str | None = None  # for a text without quotes, the rest of its line

    def as_data(self) -> tuple[Any, int]:
        """Return the node as plain tuples, lists and dicts, for storing."""
        if isinstance(self.value, dict):
            return {key: node.as_data() for key, node in self.value.items()}, self.line
        if isinstance(self.value, list):
            return [node.as_data() for node in self.value], self.line
        return self.value, self.line

    @classmethod
    def from_data(cls, value: Any, line: int) -> "Node":
        """Return the node that `as_data` stored."""
        if isinstance(value, dict):
            return cls({key: cls.from_data(*data) for key, data in value.items()}, line)
        return cls([cls.from_data(*data) for data in value] if isinstance(value, list) else value, line)

    def text(self, name: str) -> str:
        if not isinstance(self.value, str) or not self.value.strip():
            raise InputError(f"{name} must be text", self.line)
        return self.value.strip()

    def number(self, name: str, least: int | None = 0) -> int:
        try:
            number = int(self.value if isinstance(self.value, str) else "")
        except ValueError:
            raise InputError(f"{name} must be a whole number", self.line) from None
        if least is not None and number < least:
            raise InputError(f"{name} must be at least {least}", self.line)
        return number

    def choice(self, name: str, known: Collection[str]) -> str:
        """Return the value in lower case, which must be one of the known words."""
        word = self.text(name).lower()
        if word not in known:
            raise InputError(f"{name} is {word!r}{did_you_mean(word, known)}; use one of {', '.join(known)}", self.line)
        return word

    def truth(self, name: str) -> bool:
        """Return the value of a word such as `yes` or `off`."""
        return _TRUTH[self.choice(name, _TRUTH)]

    def items(self) -> "list[Node]":
        """Return a list's items, less the empty ones. A single value counts as a list of one."""
        found = self.value if isinstance(self.value, list) else [self]
        return [item for item in found if item.value is not None]

    def texts(self) -> "Iterator[Node]":
        """Yield each node with a text, in this one or below it."""
        if isinstance(self.value, str):
            yield self
        elif self.value:
            for node in self.value.values() if isinstance(self.value, dict) else self.value:
                yield from node.texts()

    def mapping(self, name: str) -> "dict[str, Node]":
        if self.value is not None and not isinstance(self.value, dict):
            raise InputError(f"{name} must be a mapping of `key: value` lines", self.line)
        return self.value or {}

    def fields(self, name: str, known: Collection[str]) -> "dict[str, Node]":
        """Return a mapping by its lower-case keys, all of which must be known. Keys without a value are left out."""
        found: dict[str, Node] = {}
        for key, node in self.mapping(name).items():
            word = key.lower()
            if word not in known:
                raise InputError(f"unknown key {key!r} in {name}{did_you_mean(word, known, 0.4)}", node.line)
            if word in found:
                raise InputError(f"the key {key!r} appears twice", node.line)
            found[word] = node
        return {key: node for key, node in found.items() if node.value is not None}


def load(text: str, first_line: int = 1) -> Node:
    """Return the YAML text as nodes. `first_line` is the line of its file that the text starts on."""
    import yaml

    try:
        events = yaml.parse(text.replace("\xa0", " "), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        return _Builder(events, text, first_line).document()
    except yaml.YAMLError as error:
        raise _input_error(error, text, first_line) from None


def load_foreign(text: str) -> object:
    """Return another tool's file as that tool's own safe loader reads it, without our limits and strictness."""
    import yaml

    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise _input_error(error, text, 1) from None


def _input_error(error: Exception, text: str, first_line: int) -> InputError:
    """Return the parser's error as ours, with its line and a hint for the usual slips."""
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).split("\n")[0]
    line = mark.line if mark else 0
    hint = " Indent with spaces, not tabs." if "\t" in "".join(text.split("\n")[line : line + 1]) else ""
    if "mapping values" in problem or "alias" in problem or "alphabetic" in problem:
        hint += " Put quotes around a value that holds `: ` or starts with `*`."
    return InputError(f"not valid YAML: {problem}.{hint}", first_line + line)


class _Builder:
    """Builds nodes from the safe loader's events, which lets a limit stop the parser before it does the work."""

    def __init__(self, events: Iterator[Any], text: str, first_line: int) -> None:
        self.events = events
        self.lines = text.split("\n")
        self.first_line = first_line
        self.anchors: dict[str, Node] = {}
        self.aliases = 0

    def document(self) -> Node:
        """Return the root of the text's one document. Empty documents do not count."""
        found = Node(None, self.first_line)
        for event in self.events:
            if type(event).__name__ == "DocumentStartEvent":
                node = self.node(next(self.events), 1)
                if found.value is not None and node.value is not None:
                    raise InputError("a second YAML document starts here; keep one", node.line)
                found = found if node.value is None else node
        return found

    def node(self, event: Any, depth: int) -> Node:
        """Return the value that starts with this event."""
        kind = type(event).__name__
        line = self.first_line + event.start_mark.line
        if depth > limits.YAML_DEPTH:
            raise InputError(f"YAML nesting is past the limit of {limits.YAML_DEPTH} levels", line)
        if kind == "AliasEvent":
            return self.alias(event.anchor, line)
        if event.tag and event.tag.rpartition(":")[2] not in ("str", "int", "bool", "null", "seq", "map"):
            raise InputError(f"the YAML tag {event.tag} is not allowed; put quotes around a value with `!`", line)
        if kind == "ScalarEvent":
            is_null = not event.style and event.value.lower() in ("", "~", "null")
            node = Node(None if is_null else event.value, line)
            if not event.style:
                end = event.end_mark
                node.after = "".join(self.lines[end.line : end.line + 1])[end.column : end.column + _MOST_AFTER]
        else:
            node = self.collection(kind == "MappingStartEvent", line, depth)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def alias(self, name: str, line: int) -> Node:
        self.aliases += 1
        if self.aliases > limits.YAML_ALIASES:
            raise InputError(f"YAML aliases are past the limit of {limits.YAML_ALIASES}", line)
        if name not in self.anchors:
            raise InputError(f"the YAML alias *{name} is unknown; put quotes around a pattern with `*`", line)
        return Node(self.anchors[name].value, line, self.anchors[name].size)

    def collection(self, is_mapping: bool, line: int, depth: int) -> Node:
        children = []
        size = 1
        for event in self.events:
            if type(event).__name__.endswith("EndEvent"):
                break
            children.append(self.node(event, depth + 1))
            size += children[-1].size
            if size > limits.YAML_NODES:
                raise InputError(f"YAML values, aliases expanded, are past the limit of {limits.YAML_NODES}", line)
        return Node(self.mapping(children) if is_mapping else children, line, size)

    @staticmethod
    def mapping(children: list[Node]) -> dict[str, Node]:
        """Return the mapping whose keys and values alternate in `children`, with any `<<` merged in."""
        mapping: dict[str, Node] = {}
        inherited: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            name = key.text("a key")
            if name in mapping:
                raise InputError(f"the key {name!r} appears twice", key.line)
            if name == "<<":
                for merged in reversed(value.items()):  # of several, the first wins
                    inherited |= merged.mapping("<<")
            else:
                mapping[name] = Node(value.value, key.line, value.size)
                mapping[name].after = value.after
        return inherited | mapping
