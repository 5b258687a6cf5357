"""The files that a task's heading names, or that its steps say to create or change. A mention is not enough."""

from collections.abc import Iterator
from itertools import chain

from onplan.base.paths import is_single_path
from onplan.base.text import regex
from onplan.plan.contract import Listed
from onplan.plan.file_list.words import clean_path, has_extension, without_paths
from onplan.plan.model import Task
from onplan.syntax.markdown import Section

_WRITES = "create|add|modify|edit|update|write|append|rewrite|extend|replace|delete|remove|regenerate|change|insert"
_VERBS = (*_WRITES.split("|"), "建", "修改", "更新", "加", "新增")
_PATH = r"(?:`[^`\s]{1,300}`|(?:[\w.-]{1,80}/){1,20}[\w.-]{0,80}\w)"
_PATHS = rf"(?P<paths>{_PATH}(?:(?:,? and |, |、){_PATH}){{0,40}})(?![’']s)"
_ORDER = r"(?:^|(?<=[.:;,!>*\]] )|(?<=\*\*)|(?<=>)|(?<=\band )|(?<=\bthen )|(?<=\balso ))"
_FILLER = r"(?: (?:an?|the|new|empty|each of|both|existing|stub|placeholder|failing|test|module|files?):?){0,5}"
_OBJECT = r"(?P<object>(?: (?:`[^`]{1,100}`|[^\s`.;]{1,40})){0,12}?)"
_NOT_TO_A_LIST = r"(?! (?:to|as|into) (?:the )?`?\.?[\w/]*(?:ignore|list))"  # as in "Add `a.log` to `.gitignore`"
# Each form of an order, after some text that it must hold. Looking for that text first is much quicker.
_FORMS = (
    (" ", regex(rf"(?i){_ORDER}(?:{_WRITES}){_FILLER}:? {_PATHS}{_NOT_TO_A_LIST}")),
    (" in", regex(rf"(?i){_ORDER}(?:{_WRITES}){_OBJECT} (?:in|into|inside) {_PATHS}")),
    (" to ", regex(rf"(?i){_ORDER}(?:add|append|write){_OBJECT} to {_PATHS}")),
    (" from ", regex(rf"(?i){_ORDER}(?:remove|delete){_OBJECT} from {_PATHS}")),
    ("in ", regex(rf"(?i){_ORDER}in {_PATHS}(?: \([^()]{{0,80}}\))?[,:]? (?:{_WRITES})\b")),
    ("", regex(r"(?:(?<![不勿止需要别])(?:创建|新建|修改|更新|创建文件) ?)" + _PATHS)),
    ("在", regex(rf"在 ?{_PATHS} ?[中里] ?(?:添加|新增|追加|加入)")),
)
# "Add a test like the one in `a.py`" and "add a link to `b.md`" change neither file.
_ONLY_REFERS = regex(
    r"(?i)\b(?:like|as|see|per|using|following|mirroring|matching|similar|same|that|which|not|no)\b"
    r"|(?:\w\wed|shown|found|seen|links?|references?|calls?|paths?|pointers?|imports?|pattern|example)$"
)
_RULED_OUT = regex(r"(?i)\b(?:not|never|don[’']t|later|task \d+ will)\b[^.;]{0,60}$")
_DOTNET_ADD = regex(r"\bdotnet (?:add|remove) (\S{1,300}proj) (?:package|reference)\b")
_NAME = regex(_PATH)
_HEADING_WORD = regex(r"[^\s`,;:()（）、*]{1,300}")


def step_files(task: Task) -> list[Listed]:
    """Return those files, as allowed and not required. Each keeps its `written` form, as a step may omit the folder."""
    found = [_listed(word, task.line, None) for word in _HEADING_WORD.findall(task.title[:1000])]
    for line, names in chain(_orders(task.section), _dotnet_orders(task.section)):
        for n, name in enumerate(names):
            found.append(_listed(name, line, beside=names[0].strip("`") if n else None))
    return list(filter(None, found))


def _orders(section: Section) -> Iterator[tuple[int, list[str]]]:
    """Yield the line of each order to change files, such as "Add the flag to `b.py`", and the paths in it."""
    for index in sorted(set(section.mentions("`", "/")).intersection(section.mentions(*_VERBS))):
        text = section.document.lines[index][:2000].strip(" \t-+#").lstrip("0123456789.) ")
        lowered = text.lower()
        for needed, form in _FORMS:
            if needed not in lowered:
                continue
            for found in form.finditer(text):
                words = without_paths(found.groupdict().get("object") or "")
                if not _ONLY_REFERS.search(words) and not _RULED_OUT.search(without_paths(text), 0, found.start()):
                    yield index + 1, _NAME.findall(found["paths"])


def _dotnet_orders(section: Section) -> Iterator[tuple[int, list[str]]]:
    """Yield the line of each `dotnet add` or `dotnet remove`, in prose or in a block, and the project it changes."""
    for line, text in enumerate(section.document.raw[section.start : section.end], section.start + 1):
        if "dotnet " in text:
            yield from ((line, [path]) for path in _DOTNET_ADD.findall(text))


def _listed(text: str, line: int, beside: str | None) -> Listed | None:
    """Return the text as an allowed file, or None if it is not a single file."""
    path = clean_path(text.strip("`").rstrip("."))
    if not path or not has_extension(path) or not is_single_path(path):
        return None
    return Listed(path, "any", False, line, path, beside)
