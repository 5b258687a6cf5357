"""Tells whether a heading or a label announces files to change, in whatever words a plain plan has it."""

from typing import Literal

from onplan.base.text import regex
from onplan.plan.file_list.labels import read_label

Title = Literal["list", "hint", "forbidden"]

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
    r"a|all|allowed|and|affected|be|by|complete|direct|expected|final|for|full|in|impact(?:ed)?|index|inventory"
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


def read_title(text: str) -> Title | None:
    """A hint is a list of the files that matter most, which need not be all, nor all to be changed."""
    lowered = _NUMBERING.sub("", text.lower())
    main, _, aside = lowered.replace("（", "(").partition("(")
    if len(main) > 70 or "`" in main or not _FILE_WORD.search(main):
        return None
    if _RULED_OUT.search(main):
        return "forbidden"
    words = _WORD.findall(_FILE_WORD.sub(" ", main))
    writes = [word for word in words if read_label(word).meaning in ("create", "modify", "delete", "move", "any")]
    if _FOR_READING.search(main.replace("quick reference", "")) or (not writes and _FOR_READING.search(aside)):
        return None
    if "主要" in main and not _UNSPACED_WORK.search(main):
        return "hint"
    if not main.isascii() and (_UNSPACED_WORK.search(main) or not words):
        return "list" if len(main) < 30 else None
    others = [word for word in words if word not in writes and not _OF_THE_WORK.fullmatch(word)]
    if writes or "affected" in words:
        # "Update file watcher" is a step; "Config files to update" and "New files" are lists.
        is_step = words[0] in writes and not words[0].endswith(("ed", "new")) and others
        return "list" if len(others) <= 2 and not is_step else None
    return "list" if not others else "hint" if _WEAK.issuperset(others) else None


def announces_changes(text: str) -> bool:
    """As "Changes Required" does, which says that much without a word for files."""
    title = _NUMBERING.sub("", text.lower()).replace("（", "(").partition("(")[0].strip(" *_:：")
    return bool(_CHANGES.fullmatch(title)) or read_title(text) == "list"


def is_for_reading(heading: str) -> bool:
    """Whether the files under a heading are only there to be looked at."""
    return bool(_READING_PART.search(heading)) and "`" not in heading and read_title(heading) != "list"
