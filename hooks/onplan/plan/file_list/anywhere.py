"""Finds the files that a plan of no fixed form says it will change, wherever in it they stand."""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.text import regex
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.plan.file_list.labels import read_label
from onplan.plan.file_list.lists import read_lists
from onplan.plan.file_list.path_words import clean, has_extension, looks_like_path
from onplan.plan.file_list.starts import FILE_WORDS
from onplan.plan.file_list.tagged import add_files_tags, add_key, front_keys, value_of, with_link_targets
from onplan.plan.file_list.titles import Title, announces_changes, is_for_reading, read_title
from onplan.plan.model import Contract
from onplan.syntax.markdown import Document, Heading, Section, bullet, cells, is_delimiter_row

_KEYS = (
    *("files", "files_modified", "modified_files", "files_to_modify", "files_to_create", "files_to_change"),
    *("files_changed", "changed_files", "files_affected", "affected_files", "files_touched", "target_files"),
)
_VERB = r"new|create|add|modify|modified|update|edit|change|rewrite|delete|remove|rename|move"
_LABEL = regex(r"[*_]{0,2}([^*:：`|]{1,80}?)(?:[*_]{0,2} ?[:：][*_]{0,2}|[*_]{2}$)")
_TAG = regex(
    rf"(?i)[*_\s]{{0,3}}(?:[\[(]({_VERB})(?: file)?[\])]|({_VERB})[*_]{{0,2}}:|(?-i:([A-Z]{{3,8}}))(?= ))[*_:\s]*"
)
_TAG_IN_CODE = regex(r"(?:[-*#]|\d{1,3}\.)? ?(CREATE|MODIFY|UPDATE|EDIT|DELETE|NEW):? `?([^\s`:,]{1,300})")
_HEADING_LEAD = regex(
    r"(?i)[^\w`\[.]*(?:(?:step|phase|task|change|file) ?[\w.]{0,5}[:.)—–-]\s*|\d[\d.]{0,6}[a-z]?[.):]? )?[*_]{0,2}"
    rf"(?:(?:({_VERB})[sd]?(?: file| module)?|file|modifications?)(?: to| in)?[*_]{{0,2}}:?[*_]{{0,2}} )?"
)
_LEADING_PATH = regex(r"(?:[-*+] |\d{1,3}[.)] )?(\*\*)?(?:\d{1,3}[.)] )?(`([^`]{1,300})`)")
_TARGETS = ("target", "targets", "対象", "新規", "新規作成")
_UNCHANGED = regex(
    r"(?i)\bno changes?\b|\bunchanged\b|read[- ]only|\breference\b|not changed|変更(?:不要|なし)|无需修改|不变"
)
_CHANGE_COLUMN = regex(r"(?i)\b(?:changes?|action|modifications?|operation)\b|変更|修改|操作")
_PATHS_IN_ONE_SPAN = regex(r"`([^`\s,]{1,300}(?:(?:, ?| )[^`\s,]{1,300}){1,100})`")


class Found(NamedTuple):
    """An entry that stands alone, or with no text the list that starts at the line."""

    at: int
    text: str | None
    title: Title = "list"
    is_in_code: bool = False


class FilesAnywhere:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._keys = [key for key in front_keys(document, _KEYS) if key[1].partition(":")[2].strip(" \n[]")]
        self._has_tags = "</files>" in document.lowered
        shapes: tuple[Iterator[Found], ...] = (self._titled(), self._tables(), self._tagged(), self._path_headings())
        shapes += (self._under_changes(), self._tagged_in_code())
        found = {item.at: item for shape in reversed(shapes) for item in shape if not self.is_for_reading(item.at)}
        self._found = sorted(found.values())
        if self._keys or self._has_tags or any(item.title == "list" for item in self._found):
            self._found = [item for item in self._found if item.title != "hint"]

    def __bool__(self) -> bool:
        return bool(self._keys or self._has_tags or any(item.title != "forbidden" for item in self._found))

    @property
    def is_hint(self) -> bool:
        """Whether it names only the files that matter most, or names them in a sketch of the steps."""
        return not (self._keys or self._has_tags or any(f.title == "list" and not f.is_in_code for f in self._found))

    def add_to(self, contract: Contract) -> None:
        for name, key_text, line in self._keys:
            add_key(contract, name, value_of(key_text, line))
        add_files_tags(contract, self._document.prose)
        done = 0
        for at, text, title, _ in self._found:
            if text is not None:
                add_entry(contract, ListEntry(("Do not touch: " if title == "forbidden" else "") + text, at + 1))
            elif at >= done and title != "forbidden":
                done = self._add_list(contract, at)
        contract.list_line = contract.list_line or next((f.at + 1 for f in self._found if f.title != "forbidden"), None)
        contract.files = [entry for entry in contract.files if looks_like_path(entry.path)]  # tables also hold symbols
        listed = {entry.path for entry in contract.files}  # one phase may leave alone what another changes
        contract.forbidden = [entry for entry in contract.forbidden if entry.path not in listed]

    def _add_list(self, contract: Contract, at: int) -> int:
        """Returns where it ends. What stands under a heading that is a path describes that file."""
        document, before = self._document, len(contract.files)
        lines, heading = document.lines, document.headings.get(at)
        following = range(at + 1, len(lines))
        if heading:
            ends = (n for n in following if n in document.headings and not self._goes_on(heading, document.headings[n]))
            section = Section(document, at, next(ends, len(lines)))
        elif "|" in lines[at]:  # a table that has no title
            section = Section(document, at - 1, next((n for n in following if "|" not in lines[n]), len(lines)))
        else:
            section = Section(document, at, len(lines))
        end = read_lists(section, contract, [(section.start, "")], with_link_targets)
        for fence in section.fences[:1] if heading and len(contract.files) == before else ():
            for index in range(fence.first + 1, fence.last):
                entry = ListEntry(document.raw[index].strip(" \t-*"), index + 1)
                if entry.first_path == 0 and "/" in entry.body[0][1] and has_extension(entry.body[0][1]):
                    add_entry(contract, entry)
        return section.end if heading else end

    @staticmethod
    def _goes_on(title: Heading, heading: Heading) -> bool:
        text = heading.text
        is_other_list = any(word in text.lower() for word in FILE_WORDS) and read_title(text) != "list"
        is_apart = is_other_list or is_for_reading(text) or _UNCHANGED.search(text) or _path_entry(text)
        return heading.level > title.level and not is_apart

    def is_for_reading(self, index: int) -> bool:
        outline = self._document.outline_above(index)[index in self._document.headings :]
        return any(is_for_reading(text) or read_title(text) == "forbidden" for text in outline)

    def _titled(self) -> Iterator[Found]:
        document = self._document
        for index in document.whole.mentions(*FILE_WORDS):
            line = document.lines[index][:4000].strip()
            heading, item = document.headings.get(index), bullet(line)
            if heading and heading.level > 1 and (title := read_title(heading.text.rstrip(":："))):
                yield Found(index, None, title)
                continue
            text = heading.text if heading else item[1] if item else line
            for part in [] if text.startswith("|") else text.split(" | "):
                label = _LABEL.match(part)
                # In lower case it is a key of a data sketch, where it names what to read.
                if label and label[1] != "file" and (title := read_title(label[1])):
                    rest = part[label.end() :].strip()
                    if rest.endswith((",", " and")):
                        rest = document.whole.sentence(index).partition(label[0])[2].strip()
                    yield Found(index, _one_path_a_span(with_link_targets(rest)) or None, title)

    def _tables(self) -> Iterator[Found]:
        lines = self._document.lines
        for index in self._document.whole.mentions(*FILE_WORDS):
            if index and "|" in lines[index] and any(map(is_delimiter_row, lines[index + 1 : index + 2])):
                columns = cells(lines[index])
                if any(read_title(name) == "list" for name in columns[:2]) and _CHANGE_COLUMN.search(lines[index]):
                    yield Found(index, None)

    def _tagged(self) -> Iterator[Found]:
        document = self._document
        for index in document.whole.mentions(*_VERB.split("|")):
            line = document.lines[index][:4000].strip()
            heading, item = document.headings.get(index), bullet(line)
            text = (heading.text if heading else item[1] if item else line).lstrip("0123456789. ")
            if tag := _TAG.match(text):
                verb, rest = tag[1] or tag[2] or tag[3], with_link_targets(text[tag.end() :])
                entry = ListEntry(f"{verb.title()}: {rest}", index + 1)
                is_write = read_label(verb).meaning in ("create", "modify", "delete", "move", "any")
                if is_write and entry.first_path == 0 and looks_like_path(entry.body[0][1]):
                    yield Found(index, entry.text)

    def _path_headings(self) -> Iterator[Found]:
        for heading in self._document.headings.values():
            if heading.level > 1 and not _UNCHANGED.search(heading.text) and (text := _path_entry(heading.text)):
                yield Found(heading.at, text)

    def _under_changes(self) -> Iterator[Found]:
        """Items that start with a path, where the heading or label above says that changes follow."""
        document, is_in_part, is_under_label = self._document, False, False
        for index, line in enumerate(document.lines if "`" in document.prose else ()):
            text = line.strip()[:1000]
            if heading := document.headings.get(index):
                is_in_part = is_under_label = announces_changes(heading.text)
            elif start := _LEADING_PATH.match(text):
                rest = text[start.start(2) :].replace("**", "")
                is_item = not line[:2].isspace() and (start[1] or bullet(line))
                if is_under_label and is_item and _is_a_file(start[3], True) and not _UNCHANGED.search(rest):
                    yield Found(index, rest)
            elif (label := _LABEL.match(text)) and not bullet(line):
                rest = text[label.end() :].strip()
                if not rest:
                    is_under_label = announces_changes(label[1]) or (is_in_part and not is_for_reading(label[1]))
                elif label[1].lower() in _TARGETS and (path := _LEADING_PATH.match(rest)) and _is_a_file(path[3], True):
                    yield Found(index, rest)

    def _tagged_in_code(self) -> Iterator[Found]:
        raw = self._document.raw
        for fence in self._document.fences:
            for index in range(fence.first + 1, fence.last) if fence.language != "sql" else ():
                tag = _TAG_IN_CODE.match(raw[index].strip())
                # A pattern in a sketch says where to look, not what will change.
                if tag and "*" not in tag[2] and has_extension(tag[2]):
                    yield Found(index, f"`{tag[2]}`", is_in_code=True)


def _path_entry(heading: str) -> str | None:
    """The entry that a heading such as "2. `a.py` — totals" or "Changes to `a.py`" stands for."""
    lead = _HEADING_LEAD.match(heading) if "." in heading or "/" in heading else None
    text = with_link_targets(heading[lead.end() :][:1000]) if lead else ""
    entry = ListEntry(text, 0)
    if entry.first_path == 0 and not entry.own_label and _is_a_file(entry.body[0][1], entry.body[0][0] == "span"):
        return text
    aside = (
        heading.rpartition("(`")[2].removesuffix("`)") if heading.endswith("`)") else heading.rpartition(": `")[2][:-1]
    )
    return f"`{aside}`" if heading.endswith(("`)", "`")) and "/" in aside and _is_a_file(aside, True) else None


def _is_a_file(text: str, is_code: bool) -> bool:
    path = clean(text) or ""
    is_name = has_extension(path) and path.rpartition(".")[2].islower() and len(path.rpartition(".")[2]) <= 6
    return is_name and " " not in path and (is_code or "/" in path or not path[0].isupper() or path.endswith(".md"))


def _one_path_a_span(text: str) -> str:
    for span in list(_PATHS_IN_ONE_SPAN.finditer(text))[::-1]:
        parts = span[1].replace(",", " ").split()
        if text.count("`", 0, span.start()) % 2 == 0 and "{" not in span[1] and all(map(looks_like_path, parts)):
            # Each is a whole path, where a later name in a list of spans would be the first one's sibling.
            text = text[: span.start()] + "; ".join(f"Touch: `{part}`" for part in parts) + text[span.end() :]
    return text
