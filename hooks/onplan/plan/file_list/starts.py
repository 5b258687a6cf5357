"""Where a task's file lists start. Telling what a file is takes this much of the grammar, and no more."""

import re

from onplan.base.text import regex
from onplan.syntax.markdown import Document, Section, bullet

FILES = regex(
    r"(?i)(?:\d{1,2}[.)] )?(?:(?:the |target |affected |changed |key |allowed )?files?(?:\(s\))?"
    r"(?: (?:to (?:change|modify|touch|edit|create|delete)(?:(?:/| or | and )\w+)?"
    r"|changed|touched|affected|scope|list|involved))?"
    r"|файлы?|dateien|fichiers|archivos|arquivos|ファイル|파일"
    r"|(?:涉及|修改|相关|相關|变更)?(?:文件|檔案)(?:清单|清單|列表)?)(?: ?[(（][^()]{0,80}[)）])?"
)
FILE_WORDS = ("file", "файл", "dateien", "fichiers", "archivos", "arquivos", "ファイル", "対象", "文件", "檔案", "파일")
_LABEL_LINE = regex(r"[*_]{0,2}([^*:：`]{1,100}?)(?:[*_]{0,2} ?[:：][*_]{0,2}|[*_]{0,2}$)")
_CHANGE_LABEL = regex(r"(?m)^\W{0,8}(?:create|modify|delete)\W{0,2}:")


def find_lists(section: Section, title: re.Pattern[str], *words: str) -> list[tuple[int, str]]:
    """Each heading or label that has the title: its index, and the text after it on its line."""
    found, document = [], section.document
    for index in section.mentions(*words):
        line = document.lines[index].strip()
        heading, item = document.headings.get(index) if "#" in line else None, bullet(line)
        text = heading.text if heading else item[1] if item else line
        label = _LABEL_LINE.match(text)
        is_inner = item and not text.startswith(("**", "__")) and title is not FILES
        if label and not is_inner and title.fullmatch(" ".join(label[1].split())):
            found.append((index, text[label.end() :].strip()))
    return found


def find_file_lists(section: Section) -> list[tuple[int, str]]:
    return find_lists(section, FILES, *FILE_WORDS)


def lists_changes(document: Document) -> bool:
    """Whether it has entries such as `Modify: a.py`."""
    return "modify" in document.lowered and bool(_CHANGE_LABEL.search(document.lowered))
