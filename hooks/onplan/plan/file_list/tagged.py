"""Files that a plan names in data or in tags: front matter, `<files>` and links."""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import expand_braces, is_single_path, name_of
from onplan.base.text import canonical, regex
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.plan.model import Action, Contract, Listed
from onplan.syntax.markdown import Document, bullet
from onplan.syntax.safe_yaml import Node, load

_KEY = regex(r"(?m)^([A-Za-z][\w-]{0,40}) ?:.*(?:\n(?:[ \t#\]-].*)?$)*+")
_FILES_TAG = regex(r"(?i)<files>((?:[^<]|<(?!/?files>))*+)</files>")
_TOP_LEVEL_COMMA = regex(r",(?![^(){}]{0,200}[)}])")
_LINK = regex(r"\[([^\[\]]{1,300})\]\(((?:[^()\s]|\([^()\s]{0,100}\)){1,1000})\)")


def listed_paths(node: Node, key: str, action: Action, is_firm: bool) -> list[Listed]:
    """A YAML list of paths, each meant as it stands."""
    found = []
    for item in node.items():
        path = canonical(item.text(f"each entry of {key}")).replace("\\", "/").removeprefix("./")
        names = expand_braces(path, item.line)
        found += [Listed(name, action, is_firm and is_single_path(name), item.line) for name in names]
        if len(found) > limits.LISTED_PATHS:
            raise InputError(f"{key} is past the limit of {limits.LISTED_PATHS} paths", item.line)
    return found


def front_keys(document: Document, names: tuple[str, ...]) -> Iterator[tuple[str, str, int]]:
    """Of the named keys in the front matter: the name with `_` between its words, all its text, and its line."""
    for key in _KEY.finditer(document.front_text):
        if (name := key[1].lower().replace("-", "_")) in names and document.front_matter:
            yield name, key[0], document.front_matter[0] + 2 + document.front_text.count("\n", 0, key.start())


def value_of(key_text: str, line: int) -> Node:
    """A key goes to YAML by itself: the rest may be long, and a slip there says nothing about the files."""
    return next(iter(load(key_text, line).mapping("the front matter").values()))


def add_key(contract: Contract, name: str, node: Node, action: Action = "any") -> None:
    contract.list_line, contract.says_none = contract.list_line or node.line, contract.says_none or node.value == []
    for listed in listed_paths(node, name, action, True):
        path, _, note = listed.path.partition(" (")
        contract.files.append(listed._replace(path=path) if note.endswith(")") else listed)


def add_files_tags(contract: Contract, text: str) -> None:
    line, counted_to = 1, 0
    for tag in _FILES_TAG.finditer(text):
        line, counted_to = line + text.count("\n", counted_to, tag.start()), tag.start()
        contract.list_line = contract.list_line or line
        for offset, row in enumerate(tag[1].split("\n")):
            item = bullet(row)
            for part in filter(str.strip, _TOP_LEVEL_COMMA.split(item[1] if item else row)):
                add_entry(contract, ListEntry(part.strip(), line + offset))


def with_link_targets(text: str) -> str:
    """A link's text is often a bare name, and its target the path: `[a.js](file:///d:/shop/web/a.js)`."""
    for link in list(_LINK.finditer(text))[::-1] if "](" in text else ():
        from urllib.parse import unquote

        shown, target = link[1].strip("`* "), unquote(link[2].partition("#")[0]).removeprefix("file://")
        target = target[1:] if target[2:4] == ":/" else target
        if "/" not in shown and name_of(target) == shown and "://" not in target and not target.startswith(".."):
            text = f"{text[: link.start()]}`{target}`{text[link.end() :]}"
    return text
