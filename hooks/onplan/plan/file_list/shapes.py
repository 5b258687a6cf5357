"""Finds the shapes in which a plan of no fixed form names a file to change. Each shape has one function."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from onplan.base.text import regex, squeeze
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.labels import read_label
from onplan.plan.file_list.path_words import clean, has_extension, looks_like_path, without_paths
from onplan.plan.file_list.starts import LABEL, ListStart, titles_of
from onplan.plan.file_list.tagged import with_link_targets
from onplan.plan.file_list.titles import (
    FILE_WORDS,
    Title,
    announces_changes,
    is_for_reading,
    is_in_ungranted_part,
    read_title,
)
from onplan.plan.items import Item, blocks_in, item_at, items_mentioning
from onplan.syntax.markdown import Document, Section, cells, is_delimiter_row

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


class Found(NamedTuple):
    """A place where a plan names files: one entry that stands alone, or the start of a list."""

    item: Item
    line: int
    entry: str | None  # None if a list starts here
    title: Title = "list"


def find_shapes(document: Document) -> list[Found]:
    """Return the shapes in order, less those in parts that are only to be read. A line counts as one shape."""
    by_line: dict[int, Found] = {}
    weakest_first = (_verbs_in_blocks, _paths_under_changes, _path_headings, _verbs_before_paths, _tables, _titles)
    for find in weakest_first:
        by_line |= {found.line: found for found in find(document.whole) if not is_in_ungranted_part(found.item)}
    return [by_line[line] for line in sorted(by_line)]


def says_unchanged(text: str) -> bool:
    """Return True if a heading or an entry says that its files are only to be read."""
    return bool(_UNCHANGED.search(without_paths(text)))


def _titles(section: Section) -> Iterator[Found]:
    """Find a heading such as "Files to Modify", and a label such as "**File**: `a.py`"."""
    for item in items_mentioning(section, *FILE_WORDS):
        yield from map(shape_of_title, titles_of(item))


def shape_of_title(start: ListStart) -> Found:
    """Return the entry that follows a label on its line or, with none, the start of the list below."""
    item, rest, title = start
    if rest.endswith((",", " and")):  # the entry wraps
        rest += item.sentence.partition(squeeze(rest))[2]
    return Found(item, item.line, _one_path_a_span(with_link_targets(rest)) or None, title)


def _tables(section: Section) -> Iterator[Found]:
    """Find a table with a column for the file and one for the change."""
    lines = section.document.lines
    for index in section.mentions(*FILE_WORDS):
        line = lines[index]
        is_head = "|" in line and 0 < index < len(lines) - 1 and is_delimiter_row(lines[index + 1])
        if is_head and any(read_title(name) == "list" for name in cells(line)[:2]) and _CHANGE_COLUMN.search(line):
            yield Found(item_at(section, index), index + 1, None)


def _verbs_before_paths(section: Section) -> Iterator[Found]:
    """Find "[MODIFY] a.py", "New: `a.py`" and "CREATE a.py"."""
    for item in items_mentioning(section, *_VERB.split("|")):
        text = item.opening[:4000].lstrip("0123456789. ")
        if tag := _TAG.match(text):
            verb, rest = tag[1] or tag[2] or tag[3], with_link_targets(text[tag.end() :])
            entry = ListEntry(f"{verb.title()}: {rest}", item.line)
            is_write = read_label(verb).meaning in ("create", "modify", "delete", "move", "any")
            if is_write and entry.first_path == 0 and looks_like_path(entry.body[0].text):
                yield Found(item, item.line, entry.text)


def _path_headings(section: Section) -> Iterator[Found]:
    """Find a heading that is a file's path."""
    for heading in section.document.headings.values():
        if heading.level > 1 and (entry := path_in_heading(heading.text)) and not says_unchanged(heading.text):
            yield Found(item_at(section, heading.at), heading.at + 1, entry)


def _paths_under_changes(section: Section) -> Iterator[Found]:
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
        elif changes_follow and (entry := _entry_led_by_path(item)):
            yield Found(item, item.line, entry)
        elif item.kind == "paragraph" and (label := LABEL.match(item.opening[:1000])):
            words, rest = label[1], item.opening[label.end() : 1000].strip()
            if not rest:
                changes_follow = announces_changes(words) or (heading_announces and not is_for_reading(words))
            elif words.lower() in _TARGETS and _starts_with_a_file(rest):
                yield Found(item, item.line, rest)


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
    return entry if _is_a_file(start["path"], is_code=True) and not says_unchanged(entry) else None


def _starts_with_a_file(text: str) -> bool:
    start = _LEADING_PATH.match(text)
    return start is not None and _is_a_file(start["path"], is_code=True)


def _verbs_in_blocks(section: Section) -> Iterator[Found]:
    """Find "CREATE a.py" in a fenced sketch of the steps. A pattern there says where to look, not what will change."""
    if not any(verb in section.document.text for verb in _VERBS_IN_CODE):
        return
    for block in blocks_in(section):
        if block.fence.language == "sql":
            continue
        for index, line in block.code_lines:
            tag = _TAG_IN_CODE.match(line.strip())
            if tag and "*" not in tag[2] and has_extension(tag[2]):
                yield Found(block, index + 1, f"`{tag[2]}`")


@lru_cache(1024)  # the versions of a plan share most of their headings
def path_in_heading(heading: str) -> str | None:
    """Return the entry that a heading stands for, as with "2. `a.py` — totals" or "Totals (`src/a.py`)". Else None."""
    if ("." in heading or "/" in heading) and (lead := _HEADING_LEAD.match(heading)):
        entry = ListEntry(with_link_targets(heading[lead.end() :][:1000]), 0)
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


def _is_a_file(text: str, is_code: bool) -> bool:
    """Return True if the text is surely a file. Outside code marks, a name such as "Next.js" is not."""
    path = clean(text)
    if not path or " " in path or not has_extension(path):
        return False
    extension = path.rpartition(".")[2]
    is_product_name = not is_code and "/" not in path and path[0].isupper() and extension != "md"
    return extension.islower() and len(extension) <= 6 and not is_product_name


def _one_path_a_span(text: str) -> str:
    """Return the text with each code span that holds several paths split into one span for each."""
    for span in list(_PATHS_IN_ONE_SPAN.finditer(text))[::-1]:
        parts = span[1].replace(",", " ").split()
        if text.count("`", 0, span.start()) % 2 == 0 and "{" not in span[1] and all(map(looks_like_path, parts)):
            # Each is a whole path, where a later name in a list of spans would be the first one's sibling.
            text = text[: span.start()] + "; ".join(f"Touch: `{part}`" for part in parts) + text[span.end() :]
    return text
