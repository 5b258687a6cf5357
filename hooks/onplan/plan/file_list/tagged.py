"""Files that a plan names in data or in tags: front matter, `<files>` and links."""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import expand_braces, is_single_path, name_of
from onplan.base.text import canonical, regex
from onplan.plan.contract import Action, Contract, Listed
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.syntax.markdown import Document, bullet
from onplan.syntax.safe_yaml import Node, load

_KEY = regex(r"(?m)^([A-Za-z][\w-]{0,40}) ?:.*(?:\n(?:[ \t#\]-].*)?$)*+")
_FILES_TAG = regex(r"(?i)<files>((?:[^<]|<(?!/?files>))*+)</files>")
_TOP_LEVEL_COMMA = regex(r",(?![^(){}]{0,200}[)}])")
_LINK = regex(r"\[([^\[\]]{1,300})\]\(((?:[^()\s]|\([^()\s]{0,100}\)){1,1000})\)")


def listed_paths(node: Node, key: str, action: Action, is_required: bool) -> list[Listed]:
    """Return the paths of a YAML list, each meant as it stands. A folder or a glob is never required."""
    found = []
    for item in node.items():
        path = canonical(item.text(f"each entry of {key}")).replace("\\", "/").removeprefix("./")
        names = expand_braces(path, item.line)
        found += [Listed(name, action, is_required and is_single_path(name), item.line) for name in names]
        if len(found) > limits.LISTED_PATHS:
            raise InputError(f"{key} is past the limit of {limits.LISTED_PATHS} paths", item.line)
    return found


class FrontKey(NamedTuple):
    """One key of another tool's front matter, not yet parsed."""

    name: str  # in lower case, with `_` between its words
    text: str  # the key and its value, as written
    line: int

    @property
    def is_empty(self) -> bool:
        return not self.text.partition(":")[2].strip(" \n[]")

    def load(self) -> Node:
        """Return its value. A key goes to YAML by itself: the rest may be long, and a slip there does not matter."""
        return next(iter(load(self.text, self.line).mapping("the front matter").values()))


def front_keys(document: Document, names: tuple[str, ...]) -> Iterator[FrontKey]:
    """Yield those keys of the front matter that have one of the names."""
    if not document.front_matter:
        return
    text, first_line = document.front_text, document.front_matter[0] + 2
    for key in _KEY.finditer(text):
        if (name := key[1].lower().replace("-", "_")) in names:
            yield FrontKey(name, key[0], first_line + text.count("\n", 0, key.start()))


def add_key(contract: Contract, key: FrontKey, action: Action = "any") -> None:
    """Add the paths that a key lists, less any note in brackets. An empty list says that no file changes."""
    node = key.load()
    contract.list_line = contract.list_line or node.line
    contract.says_none |= node.value == []
    for listed in listed_paths(node, key.name, action, is_required=True):
        path, _, note = listed.path.partition(" (")
        contract.files.append(listed._replace(path=path) if note.endswith(")") else listed)


def add_files_tags(contract: Contract, text: str) -> None:
    """Add the entries of each `<files>` tag in the text, which are parted by commas or line ends."""
    line, counted_to = 1, 0
    for tag in _FILES_TAG.finditer(text):
        line, counted_to = line + text.count("\n", counted_to, tag.start()), tag.start()
        contract.list_line = contract.list_line or line
        for offset, row in enumerate(tag[1].split("\n")):
            item = bullet(row)
            for part in filter(str.strip, _TOP_LEVEL_COMMA.split(item[1] if item else row)):
                add_entry(contract, ListEntry(part.strip(), line + offset))


def with_link_targets(text: str) -> str:
    """Return the text with each link that shows a bare name replaced by its path: `[a.js](file:///d:/shop/a.js)`."""
    if "](" not in text:
        return text
    for link in list(_LINK.finditer(text))[::-1]:
        from urllib.parse import unquote

        shown, target = link[1].strip("`* "), unquote(link[2].partition("#")[0]).removeprefix("file://")
        target = target[1:] if target[2:4] == ":/" else target
        if "/" not in shown and name_of(target) == shown and "://" not in target and not target.startswith(".."):
            text = f"{text[: link.start()]}`{target}`{text[link.end() :]}"
    return text
