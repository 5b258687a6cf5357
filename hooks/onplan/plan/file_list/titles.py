"""Finds the headings and labels that start a file list, and says what kind of list each announces.

Every dialect asks `read_title`, so that there is one grammar for "is this a files heading?".
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from onplan.base.text import regex, squeeze
from onplan.plan.file_list.words import read_label, without_paths
from onplan.plan.items import Item, items_mentioning
from onplan.syntax.markdown import Document, Section

# A "list" has the files to change. A "hint" has those that matter most, which need not be all, nor all be changed.
Title = Literal["list", "hint", "forbidden"]

# A quick first cut: a line without one of these is not tried as a title.
FILE_WORDS = ("file", "файл", "dateien", "fichiers", "archivos", "arquivos", "ファイル", "対象", "文件", "檔案", "파일")

_STANDARD_WORDING = regex(
    r"(?i)(?:\d{1,2}[.)] )?(?:(?:the |target |affected |changed |key |allowed )?files?(?:\(s\))?"
    r"(?: (?:to (?:change|modify|touch|edit|create|delete)(?:(?:/| or | and )\w+)?"
    r"|changed|touched|affected|scope|list|involved))?"
    r"|файлы?|dateien|fichiers|archivos|arquivos|ファイル|파일"
    r"|(?:涉及|修改|相关|相關|变更)?(?:文件|檔案)(?:清单|清單|列表)?)(?: ?[(（][^()]{0,80}[)）])?"
)
_FILE_WORD = regex(
    r"\b(?:files?|файлы?|dateien|fichiers|archivos|arquivos|soubory|pliki)\b|ファイル|文件|檔案|파일|(?:変更|修正|実装)対象"
)
_WORD = regex(r"[^\W\d_]+")
_NUMBERING = regex(r"^\W*(?:(?:step|phase|part) \w{1,4}\W+|[\d.]+\W*)")
_RULED_OUT = regex(
    r"\b(?:not|no|never|unchanged|untouched|forbidden)\b|n[’']t"
    r"|不要|しない|なし|不需|无需|不改|不修改|対象外"
)
_FOR_READING = regex(
    r"\b(?:read|reading|review|references?|referenced|related|context|study|analy[sz]ed|examined|input)\b"
    r"|参考|参照|関連|確認|既存|只读|相关|相關"
)
_OF_THE_WORK = regex(
    r"a|all|allowed|allowlist|whitelist|and|affected|be|by|complete|direct|expected|final|for|full|in"
    r"|impact(?:ed)?|index|inventory"
    r"|involved|level|list|manifest|map|modifications|need(?:ed|s)?|of|or|plan(?:ned)?|proposed|quick|reference"
    r"|relevant|requir(?:e|ed|ing)|s|scope|source|summary|targets?|task|tests?|that|the|this|to|total|touched|will"
    r"|work|backend|frontend|overview|owned"
)
_WEAK = frozenset(["key", "critical", "main", "important", "primary", "core"])
_UNSPACED_WORK = regex(
    r"変更|修正|作成|対象|新規|追加|削除|更新|実装|一覧|影響"
    r"|编辑|修改|变更|改动|涉及|新增|新建|创建|清单|列表|수정|변경|생성"
)
_CHANGES = regex(
    r"(?:(?:proposed|required|planned|code|concrete|detailed|summary of) )?(?:changes|modifications|deliverables)"
    r"(?: required| needed| summary)?|targets?"
    r"|(?:変更|修正|実装)(?:内容|箇所|点)?|対象|新規(?:作成)?|(?:修改|改动|变更)(?:内容|点)?"
)
_READING_PART = regex(
    r"(?i)\b(?:references?|discoveries|current state|background|research|inputs?|prior art|key files|related"
    r"|out of scope|not doing|non-goals|patterns? to follow|existing (?:code|patterns?)|must not)\b"
    r"|参考|参照|対象外|現状"
)

# A label ends in a colon, or is a whole line in bold. For words that are known in advance, a bare line will do too.
LABEL = regex(r"[*_]{0,2}([^*:：`|]{1,80}?)(?:[*_]{0,2} ?[:：][*_]{0,2}|[*_]{2}$)")
_LABEL_OR_BARE_LINE = regex(r"[*_]{0,2}([^*:：`]{1,100}?)(?:[*_]{0,2} ?[:：][*_]{0,2}|[*_]{0,2}$)")
_AFFECTED = regex(r"(?i)(?:\d{1,2}\. )?files? (?:affected|scope|in scope)(?: ?\([^()]{0,80}\))?")
_CHANGE_LABEL = regex(r"(?m)^\W{0,8}(?:create|modify|delete)\W{0,2}:")


class ListStart(NamedTuple):
    """The heading or label that a list stands under."""

    item: Item
    rest: str = ""  # the text after the label on its own line, which is the first entry
    title: Title = "list"


def titles_of(item: Item) -> Iterator[ListStart]:
    """Yield the heading, or each label on the item's first line, that is a title of files in whatever words."""
    text = item.opening[:4000]
    heading = item.heading if item.kind == "heading" else None
    title = read_title(text.rstrip(":：")) if heading and heading.level > 1 else None
    if title:
        yield ListStart(item, title=title)
    elif not text.startswith("|"):
        for part in text.split(" | "):  # as in "Commit: yes | Files: `a.py`"
            label = LABEL.match(part)
            # A lower-case `file:` is a key in a sketch of data, where it names what to read.
            title = read_title(label[1]) if label and label[1] != "file" else None
            if label and title:
                yield ListStart(item, part[label.end() :].strip(), title)


@lru_cache(1)  # several dialects look at a plan before one takes it
def find_file_lists(section: Section) -> list[ListStart]:
    """Return the lists that have a standard title, such as `Files`. Only these are a sign of a task."""
    found = []
    for item, label, rest in _labels(section, FILE_WORDS):
        if title := _read_standard_title(label):
            found.append(ListStart(item, rest, title))
    return found


def find_affected_lists(section: Section) -> list[ListStart]:
    """Return the lists titled `Files Affected` or `Files Scope`, which are the sign of the dialect of that name."""
    return find_lists(section, _AFFECTED, "affected", "scope")


def find_lists(section: Section, title: re.Pattern[str], *words: str) -> list[ListStart]:
    """Return the lists with a title of a dialect's own, which holds one of the lower-case words.

    A list item is such a title only if it is in bold. Otherwise it is an entry of the list above.
    """
    found = []
    for item, label, rest in _labels(section, words):
        is_an_entry = item.kind == "list item" and not item.opening.startswith(("**", "__"))
        if not is_an_entry and title.fullmatch(label):
            found.append(ListStart(item, rest))
    return found


def _labels(section: Section, words: tuple[str, ...]) -> Iterator[tuple[Item, str, str]]:
    """Yield each item that mentions one of the words and may be a label, with that label and the text after it."""
    for item in items_mentioning(section, *words):
        if label := _label_and_rest(item.opening):
            yield item, *label


@lru_cache(1024)  # several dialects look at a line, in each version of its plan
def _label_and_rest(text: str) -> tuple[str, str] | None:
    label = _LABEL_OR_BARE_LINE.match(text)
    return (squeeze(label[1]), text[label.end() :].strip()) if label else None


@lru_cache(2048)  # the headings above an item are asked about again for each item
def read_title(text: str) -> Title | None:
    """Return the kind of file list that a heading or label announces. None if it has none, or one only for reading."""
    main, aside = _main_and_aside(text)
    if len(main) > 70 or "`" in main or not _FILE_WORD.search(main):
        return None
    if _RULED_OUT.search(main):
        return "forbidden"
    words = _WORD.findall(_FILE_WORD.sub(" ", main))
    verbs = [word for word in words if read_label(word).meaning in ("create", "modify", "delete", "move", "any")]
    if _FOR_READING.search(main.replace("quick reference", "")) or (not verbs and _FOR_READING.search(aside)):
        return None
    if "主要" in main and not _UNSPACED_WORK.search(main):
        return "hint"
    if not main.isascii() and (_UNSPACED_WORK.search(main) or not words):
        return "list" if len(main) < 30 else None
    return _read_words(words, verbs)


def _read_words(words: list[str], verbs: list[str]) -> Title | None:
    """Return what a title is by its words other than "files". `verbs` are those of them that mean a change."""
    others = [word for word in words if word not in verbs and not _OF_THE_WORK.fullmatch(word)]
    if not others:
        return "list"
    if not verbs and "affected" not in words:
        return "hint" if _WEAK.issuperset(others) else None
    # "Update file watcher" is a step; "Config files to update" and "New config files" are lists.
    is_step = words[0] in verbs and not words[0].endswith(("ed", "new"))
    return "list" if len(others) <= 2 and not is_step else None


def _main_and_aside(text: str) -> tuple[str, str]:
    """Return a title in lower case and without its number, cut in two at its first bracket."""
    main, _, aside = _NUMBERING.sub("", text.lower()).replace("（", "(").partition("(")
    return main, aside


@lru_cache(64)
def _read_standard_title(text: str) -> Title | None:
    """Return what `read_title` does, but only for the few wordings that the formats with tasks use, such as `Files`.

    The wording does not change what a list means. It is a sign of the format: it can make a file a plan that governs,
    or a section a task. With any other wording, a file without a subject stays a plain plan.
    """
    return read_title(text) if _STANDARD_WORDING.fullmatch(text) else None


@lru_cache(2048)
def announces_changes(text: str) -> bool:
    """Return True for a files heading, and for one such as "Changes Required", which has no word for files."""
    return bool(_CHANGES.fullmatch(_main_and_aside(text)[0].strip(" *_:："))) or read_title(text) == "list"


@lru_cache(512)
def is_for_reading(heading: str) -> bool:
    """Return True if the files under a heading, such as "References", are only there to be looked at."""
    return bool(_READING_PART.search(without_paths(heading))) and "`" not in heading and read_title(heading) != "list"


def is_in_ungranted_part(item: Item) -> bool:
    """Return True if the item is in a part that is only for reading, or that lists files to leave alone."""
    above = item.outline[1:] if item.kind == "heading" else item.outline
    return any(is_for_reading(text) or read_title(text) == "forbidden" for text in above)


def has_change_labels(document: Document) -> bool:
    """Return True if the document has entries such as `Modify: a.py`."""
    return "modify" in document.lowered and bool(_CHANGE_LABEL.search(document.lowered))
