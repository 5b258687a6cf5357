"""Reads the files that a plan of no fixed form says it will change, wherever in it they stand.

They may be in keys of its front matter, in `<files>` tags, or in its text. Each shape that they take in the text, such
as a table or a heading that is a path, has one function that finds it.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import expand_braces, is_single_path, name_of
from onplan.base.text import canonical, regex, squeeze
from onplan.plan.blocks import key_name
from onplan.plan.contract import Action, Contract, Listed
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.plan.file_list.lists import read_list
from onplan.plan.file_list.titles import (
    FILE_WORDS,
    LABEL,
    ListStart,
    Title,
    announces_changes,
    is_for_reading,
    is_in_ungranted_part,
    read_title,
    titles_of,
)
from onplan.plan.file_list.words import clean_path, has_extension, looks_like_path, read_label, without_paths
from onplan.plan.items import Item, blocks_in, item_at, items_in, items_mentioning
from onplan.syntax.markdown import LINK, Document, Heading, Section, bullet, cells, is_delimiter_row
from onplan.syntax.safe_yaml import Node, load

_FILE_KEYS = (
    *("files", "files_modified", "modified_files", "files_to_modify", "files_to_create", "files_to_change"),
    *("files_changed", "changed_files", "files_affected", "affected_files", "files_touched", "target_files"),
)

_VERB = r"new|create|add|modify|modified|update|edit|change|rewrite|delete|remove|rename|move"
_TAG = regex(
    rf"(?i)[*_\s]{{0,3}}(?:[\[(]({_VERB})(?: file)?[\])]|({_VERB})[*_]{{0,2}}:|(?-i:([A-Z]{{3,8}}))(?= ))[*_:\s]*"
)
_VERBS_IN_CODE = ("CREATE", "MODIFY", "UPDATE", "EDIT", "DELETE", "NEW")
_TAG_IN_CODE = regex(rf"(?:[-*#]|\d{{1,3}}\.)? ?({'|'.join(_VERBS_IN_CODE)}):? `?([^\s`:,]{{1,300}})")
_HEADING_LEAD = regex(
    r"(?i)[^\w`\[.]*(?:(?:step|phase|task|change|file) ?[\w.]{0,5}[:.)—–-]\s*|\d[\d.]{0,6}[a-z]?[.):]? )?[*_]{0,2}"
    rf"(?:(?:({_VERB})[sd]?(?: file| module)?|file|modifications?)(?: to| in)?[*_]{{0,2}}:?[*_]{{0,2}} )?"
)
_LEADING_PATH = regex(r"(?:[-*+] |\d{1,3}[.)] )?(?P<bold>\*\*)?(?:\d{1,3}[.)] )?(?P<span>`(?P<path>[^`]{1,300})`)")
_TARGETS = ("target", "targets", "対象", "新規", "新規作成")
_UNCHANGED = regex(
    r"(?i)\bno changes?\b|\bunchanged\b|read[- ]only|\breference\b|not changed|変更(?:不要|なし)|无需修改|不变"
)
_CHANGE_COLUMN = regex(r"(?i)\b(?:changes?|action|modifications?|operation)\b|変更|修改|操作")
_PATHS_IN_ONE_SPAN = regex(r"`([^`\s,]{1,300}(?:(?:, ?| )[^`\s,]{1,300}){1,100})`")

_FRONT_KEY = regex(r"(?m)^([A-Za-z][\w-]{0,40}) ?:.*(?:\n(?:[ \t#\]-].*)?$)*+")
_FILES_TAG = regex(r"(?i)<files>((?:[^<]|<(?!/?files>))*+)</files>")
_TOP_LEVEL_COMMA = regex(r",(?![^(){}]{0,200}[)}])")


class FilesAnywhere:
    """The places where a document lists files: keys of its front matter, `<files>` tags, and the shapes in its text."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._keys = [key for key in front_keys(document, _FILE_KEYS) if not key.is_empty]
        self._has_data = bool(self._keys) or "</files>" in document.lowered
        self._shapes = _find_shapes(document)
        if self._has_data or any(shape.title == "list" for shape in self._shapes):
            self._shapes = [shape for shape in self._shapes if shape.title != "hint"]

    @property
    def has_a_list(self) -> bool:
        """Whether it lists anything other than files to leave alone."""
        return self._has_data or any(shape.title != "forbidden" for shape in self._shapes)

    @property
    def is_hint(self) -> bool:
        """Whether it names only the files that matter most, or names them only in a sketch of the steps."""
        in_prose = (shape for shape in self._shapes if shape.item.kind != "block")
        return not self._has_data and not any(shape.title == "list" for shape in in_prose)

    def add_to(self, contract: Contract) -> None:
        """Read the files into the contract."""
        for key in self._keys:
            add_key(contract, key)
        add_files_tags(contract, self._document.prose)
        add_shapes(contract, self._shapes)
        first_line = next((shape.line for shape in self._shapes if shape.title != "forbidden"), None)
        contract.list_line = contract.list_line or first_line
        contract.files = [entry for entry in contract.files if looks_like_path(entry.path)]  # tables also hold symbols
        listed = {entry.path for entry in contract.files}  # one phase may leave alone what another changes
        contract.forbidden = [entry for entry in contract.forbidden if entry.path not in listed]


class Shape(NamedTuple):
    """A place where a plan names files: one entry that stands alone, or the start of a list."""

    item: Item
    line: int
    entry: str | None  # None if a list starts here
    title: Title = "list"


def add_shapes(contract: Contract, shapes: Iterable[Shape]) -> None:
    """Read each entry and each list, in order. A list that lies inside an earlier one has been read with it."""
    end_of_list = 0
    for shape in shapes:
        if shape.entry:
            text = f"Do not touch: {shape.entry}" if shape.title == "forbidden" else shape.entry
            add_entry(contract, ListEntry(text, shape.line))
        elif shape.item.at >= end_of_list and shape.title != "forbidden":
            end_of_list = _add_list(contract, shape.item)


def _add_list(contract: Contract, title: Item) -> int:
    """Read the list under a heading or label of any wording, and return the index of the first line past it.

    Its entries may be links, and it ends at a subheading that is about something else.
    """
    section = _section_of_list(title)
    end = read_list(contract, ListStart(item_at(section, section.start)), _with_link_targets)
    return section.end if title.kind == "heading" else end


def _section_of_list(item: Item) -> Section:
    """Return the lines that the list may take up. The first of them is its title."""
    document = item.section.document
    end = item.section.end
    if item.kind == "heading":
        title = document.headings[item.at]
        for index in range(item.at + 1, end):
            if index in document.headings and not _is_part_of(title, document.headings[index]):
                return Section(document, item.at, index)
    elif "|" in document.lines[item.at]:  # a table, for which the line above stands in as the title
        past_table = (index for index in range(item.at + 1, end) if "|" not in document.lines[index])
        return Section(document, item.at - 1, next(past_table, end))
    return Section(document, item.at, end)


def _is_part_of(title: Heading, heading: Heading) -> bool:
    """Return True if the list goes on under a later heading. What stands under a path only describes that file."""
    if heading.level <= title.level:
        return False
    text = heading.text
    is_other_list = any(word in text.lower() for word in FILE_WORDS) and read_title(text) != "list"
    return not (is_other_list or is_for_reading(text) or _says_unchanged(text) or _path_in_heading(text))


def _find_shapes(document: Document) -> list[Shape]:
    """Return the shapes in order, less those in parts that are only to be read. A line counts as one shape."""
    by_line: dict[int, Shape] = {}
    weakest_first = (_verbs_in_blocks, _paths_under_changes, _path_headings, _verbs_before_paths, _tables, _titles)
    for find in (*weakest_first, _execution_list):
        by_line |= {shape.line: shape for shape in find(document.whole) if not is_in_ungranted_part(shape.item)}
    return [by_line[line] for line in sorted(by_line)]


def _titles(section: Section) -> Iterator[Shape]:
    """Find a heading such as "Files to Modify", and a label such as "**File**: `a.py`"."""
    for item in items_mentioning(section, *FILE_WORDS):
        yield from map(shape_of_title, titles_of(item))


def _execution_list(section: Section) -> Iterator[Shape]:
    """Find BMAD's boxes below `**Execution:**`, each of which starts with its file. What follows that is a reason."""
    for at in section.mentions("**execution:**")[:1]:
        for item in items_in(Section(section.document, at + 1, section.document.end_of_part(at, None, section.end))):
            if item.kind != "list item":
                return
            if item.has_box and item.opening.startswith("`"):
                yield Shape(item, item.line, item.opening.partition(" -- ")[0])


def shape_of_title(start: ListStart) -> Shape:
    """Return the entry that follows a label on its line or, with none, the start of the list below."""
    item, rest, title = start
    if rest.endswith((",", " and")):  # the entry wraps
        rest += item.sentence.partition(squeeze(rest))[2]
    return Shape(item, item.line, _split_spans_of_paths(_with_link_targets(rest)) or None, title)


def _tables(section: Section) -> Iterator[Shape]:
    """Find a table with a column for the file and one for the change."""
    lines = section.document.lines
    for index in section.mentions(*FILE_WORDS):
        line = lines[index]
        is_head = "|" in line and 0 < index < len(lines) - 1 and is_delimiter_row(lines[index + 1])
        if is_head and any(read_title(name) == "list" for name in cells(line)[:2]) and _CHANGE_COLUMN.search(line):
            yield Shape(item_at(section, index), index + 1, None)


def _verbs_before_paths(section: Section) -> Iterator[Shape]:
    """Find "[MODIFY] a.py", "New: `a.py`" and "CREATE a.py"."""
    for item in items_mentioning(section, *_VERB.split("|")):
        text = item.opening[:4000].lstrip("0123456789. ")
        if tag := _TAG.match(text):
            verb = tag[1] or tag[2] or tag[3]
            rest = _with_link_targets(text[tag.end() :])
            entry = ListEntry(f"{verb.title()}: {rest}", item.line)
            is_write = read_label(verb).meaning in ("create", "modify", "delete", "move", "any")
            if is_write and entry.first_path == 0 and looks_like_path(entry.body[0].text):
                yield Shape(item, item.line, entry.text)


def _path_headings(section: Section) -> Iterator[Shape]:
    """Find a heading that is a file's path."""
    for heading in section.document.headings.values():
        entry = _path_in_heading(heading.text) if heading.level > 1 else None
        if entry and not _says_unchanged(heading.text):
            yield Shape(item_at(section, heading.at), heading.at + 1, entry)


def _paths_under_changes(section: Section) -> Iterator[Shape]:
    """Find an item that starts with a path, where the heading or the label above it says that changes follow."""
    if "`" not in section.document.prose:
        return
    heading_announces = changes_follow = False
    headings = section.document.headings
    for index, line in enumerate(section.document.lines[section.start : section.end], section.start):
        if not line or not (index in headings or (changes_follow and "`" in line) or _may_be_a_label(line)):
            continue
        item = item_at(section, index)
        if item.kind == "heading":
            heading_announces = changes_follow = announces_changes(item.opening)
            continue
        entry = _entry_led_by_path(item) if changes_follow else None
        label = LABEL.match(item.opening[:1000]) if item.kind == "paragraph" else None
        if entry:
            yield Shape(item, item.line, entry)
        elif label:
            words = label[1]
            rest = item.opening[label.end() : 1000].strip()
            if not rest:
                changes_follow = announces_changes(words) or (heading_announces and not is_for_reading(words))
            elif words.lower() in _TARGETS and _starts_with_a_file(rest):
                yield Shape(item, item.line, rest)


def _may_be_a_label(line: str) -> bool:
    """Return False for most lines that are no label. It is a quick first cut."""
    has_marks = ":" in line or "：" in line or "**" in line or "__" in line
    return has_marks and not line.lstrip().startswith(("- ", "* ", "|"))


def _entry_led_by_path(item: Item) -> str | None:
    """Return the entry for an outermost list item, or a bold line, that starts with a file which is to change."""
    line = item.section.document.lines[item.at]
    text = line.strip()[:1000]
    start = _LEADING_PATH.match(text)
    if not start or line[:2].isspace() or not (item.kind == "list item" or start["bold"]):
        return None
    entry = text[start.start("span") :].replace("**", "")
    return entry if _is_a_file(start["path"], is_code=True) and not _says_unchanged(entry) else None


def _starts_with_a_file(text: str) -> bool:
    start = _LEADING_PATH.match(text)
    return start is not None and _is_a_file(start["path"], is_code=True)


def _verbs_in_blocks(section: Section) -> Iterator[Shape]:
    """Find "CREATE a.py" in a fenced sketch of the steps. A pattern there says where to look, not what will change."""
    if not any(verb in section.document.text for verb in _VERBS_IN_CODE):
        return
    for block in blocks_in(section):
        if block.fence.language == "sql":
            continue
        for index in range(block.at + 1, block.last):
            tag = _TAG_IN_CODE.match(section.document.raw[index].strip())
            if tag and "*" not in tag[2] and has_extension(tag[2]):
                yield Shape(block, index + 1, f"`{tag[2]}`")


@lru_cache(4096)  # the versions of a plan share most of their headings
def _path_in_heading(heading: str) -> str | None:
    """Return the entry that a heading stands for, as with "2. `a.py` — totals" or "Totals (`src/a.py`)". Else None."""
    lead = _HEADING_LEAD.match(heading) if "." in heading or "/" in heading else None
    if lead:
        entry = ListEntry(_with_link_targets(heading[lead.end() :][:1000]), 0)
        if entry.first_path == 0 and not entry.own_label:
            kind, text = entry.body[0]
            if _is_a_file(text, is_code=kind == "span"):
                return entry.text
    if heading.endswith("`)"):
        path = heading.rpartition("(`")[2].removesuffix("`)")
    elif heading.endswith("`"):
        path = heading.rpartition(": `")[2].removesuffix("`")
    else:
        return None
    return f"`{path}`" if "/" in path and _is_a_file(path, is_code=True) else None


def _says_unchanged(text: str) -> bool:
    """Return True if a heading or an entry says that its files are only to be read."""
    return bool(_UNCHANGED.search(without_paths(text)))


def _is_a_file(text: str, is_code: bool) -> bool:
    """Return True if the text is surely a file. Outside code marks, a name such as "Next.js" is not."""
    path = clean_path(text)
    if not path or " " in path or not has_extension(path):
        return False
    extension = path.rpartition(".")[2]
    is_product_name = not is_code and "/" not in path and path[0].isupper() and extension != "md"
    return extension.islower() and len(extension) <= 6 and not is_product_name


def _split_spans_of_paths(text: str) -> str:
    """Return the text with each code span that holds several paths split into one span for each."""
    for span in list(_PATHS_IN_ONE_SPAN.finditer(text))[::-1]:
        parts = span[1].replace(",", " ").split()
        if text.count("`", 0, span.start()) % 2 == 0 and "{" not in span[1] and all(map(looks_like_path, parts)):
            # Each is a whole path, where a later name in a list of spans would be the first one's sibling.
            text = text[: span.start()] + "; ".join(f"Touch: `{part}`" for part in parts) + text[span.end() :]
    return text


def _with_link_targets(text: str) -> str:
    """Return the text with each link that shows a bare name replaced by its path: `[a.js](file:///d:/shop/a.js)`."""
    if "](" not in text:
        return text
    for link in list(LINK.finditer(text))[::-1]:
        from urllib.parse import unquote

        shown = link[1].strip("`* ")
        target = unquote(link[2].partition("#")[0]).removeprefix("file://")
        if target[2:4] == ":/":  # a drive, as in `/d:/shop`
            target = target[1:]
        if "/" not in shown and name_of(target) == shown and "://" not in target and not target.startswith(".."):
            text = f"{text[: link.start()]}`{target}`{text[link.end() :]}"
    return text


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
    text = document.front_text
    first_line = document.front_matter[0] + 2
    for key in _FRONT_KEY.finditer(text):
        name = key_name(key[1])
        if name in names:
            yield FrontKey(name, key[0], first_line + text.count("\n", 0, key.start()))


def add_key(contract: Contract, key: FrontKey, action: Action = "any") -> None:
    """Add the paths that a key lists, less any note in brackets. An empty list says that no file changes."""
    node = key.load()
    contract.list_line = contract.list_line or node.line
    contract.says_none |= node.value == []
    for listed in listed_paths(node, key.name, action, is_required=True):
        path, _, note = listed.path.partition(" (")
        contract.files.append(listed._replace(path=path) if note.endswith(")") else listed)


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


def add_files_tags(contract: Contract, text: str) -> None:
    """Add the entries of each `<files>` tag in the text, which are parted by commas or line ends."""
    line = 1
    counted_to = 0
    for tag in _FILES_TAG.finditer(text):
        line += text.count("\n", counted_to, tag.start())
        counted_to = tag.start()
        contract.list_line = contract.list_line or line
        for offset, row in enumerate(tag[1].split("\n")):
            item = bullet(row)
            for part in filter(str.strip, _TOP_LEVEL_COMMA.split(item[1] if item else row)):
                add_entry(contract, ListEntry(part.strip(), line + offset))
