"""Fields such as `**Branch:** m1`, with or without Markdown marks."""

from functools import lru_cache

from onplan.base.text import regex, squeeze
from onplan.plan.items import FencedBlock, Item, item_at, item_below
from onplan.plan.model import Stated
from onplan.syntax.markdown import Section, cells

_NAMES = r"commit[\s_-]+(?:subject|message)|branch|log[\s_-]+row|depends[\s_-]+on|line[\s_-]+limit|max[\s_-]+lines"
_FIELD = regex(rf"(?i)(?<![\w`])[*_]{{0,2}}({_NAMES})[*_]{{0,2}}(?: ?[:：][*_]{{0,2}}|\s*$)")
_CODE = regex(r"(`{1,3})(?!`) ?(.+?) ?(?<!`)\1(?![`\w])")
NOTHING = ("none", "any", "n/a", "-", "—", "nothing")
_MARKS_AROUND_A_NAME = "*\"'“”‘’\\ "
_QUOTES = {'"': '"', "“": "”", "'": "'", "‘": "’"}

Fields = dict[str, Stated]  # by name, in lower case and with spaces


@lru_cache(1)  # several dialects look at a plan before one takes it
def find_fields(section: Section) -> Fields:
    """Return the text and the line of each field. Where a field comes twice, the first counts."""
    found: Fields = {}
    for index in section.mentions("commit", "branch", "row", "depends", "limit", "max"):
        if _may_start_with_field(section.document.lines[index].strip()):
            item = item_at(section, index)
            for name, text in _fields_on_line(item):
                found.setdefault(name, Stated(_whole_value(item, text), item.line))
    return found


def _may_start_with_field(line: str) -> bool:
    """Return False for most lines of running prose. It is a quick first cut."""
    return len(line) <= 30 or ":" in line[:30] or "：" in line[:30] or line.startswith("|")


def _fields_on_line(item: Item) -> list[tuple[str, str]]:
    """Return the name and the text of each field on the item's first line, which must start with one."""
    text = ": ".join(cell.rstrip(":") for cell in cells(item.opening)[:2]) if item.kind == "row" else item.opening
    text = text.lstrip("#> ")[:4000]
    if not _FIELD.match(text):
        return []
    first, *later = _FIELD.finditer(text)
    # A later field counts on the same line only where a copy from a web page has joined the lines.
    later = [mark for mark in later if mark[1][0].isupper() and text.count("`", 0, mark.start()) % 2 == 0]
    ends = [*(mark.start() for mark in later), len(text)]
    fields = []
    for mark, end in zip([first, *later], ends, strict=True):
        name = squeeze(mark[1].lower().replace("_", " ").replace("-", " "))
        fields.append((name, text[mark.end() : end].strip()))
    return fields


def _whole_value(item: Item, text: str) -> str:
    """Return a field's value, given the text after its name. The value may wrap, or stand on the line below."""
    if not text:
        return _value_below(item)
    if text.count("`") % 2 or ("`" not in text and text.endswith((" is", " cell"))):
        return text + " " + " ".join(line.strip() for line in item.section.document.lines[item.at + 1 : item.at + 3])
    return text


def _value_below(item: Item) -> str:
    """Return the next line, or the first line of the next block. The value is empty if another part starts there."""
    below = item_below(item.section, item.at, within=3) or item
    if isinstance(below, FencedBlock):
        return below.as_value
    text = item.section.document.lines[below.at].strip()
    return "" if text.startswith(("#", "**")) or _FIELD.match(text) else text


def quoted_text(value: str) -> str:
    """Return a value without the backticks or quotes around it, and without what follows them."""
    if value.startswith("`"):
        parts = value.split("`")
        is_nested = len(parts) > 3 and parts[1] and parts[2][:1].isalnum() and not parts[-1]
        code = None if is_nested else _CODE.match(value)
        return (code[2] if code else value[1:].removesuffix("`")).strip()
    closer = _QUOTES.get(value[:1])
    if closer and value.rstrip(".").endswith(closer) and value.count(closer) <= 2:
        return value.rstrip(".")[1:-1].strip()
    return value.removeprefix("**").removesuffix("**").rstrip("\\ ")


def subjects_in(fields: Fields) -> dict[str, int]:
    """Return the subject that the fields plan, if any, with its line."""
    field = fields.get("commit subject") or fields.get("commit message")
    subject = quoted_text(field.text) if field else None
    return {subject: field.line} if field and subject else {}


def branch_in(fields: Fields) -> Stated | None:
    """Return the branch that the fields name: the code span in "`m1`" or "on `m1`", or else the first word."""
    field = fields.get("branch")
    if not field:
        return None
    code = _CODE.search(field.text) if field.text.startswith(("`", "on ", "use ")) else None
    return _name(code[2] if code else _without_punctuation(field.text.partition(" ")[0]), field.line)


def log_row_in(fields: Fields) -> Stated | None:
    """Return the Task cell that the fields ask for, as in "the Task cell is `M1/01-tabs`"."""
    field = fields.get("log row")
    if not field:
        return None
    cell = field.text.partition(" is ")[2] or field.text
    code = _CODE.search(cell)
    return _name(code[2] if code else _without_punctuation(cell.partition(" (")[0]), field.line)


def _without_punctuation(text: str) -> str:
    return text.strip(_MARKS_AROUND_A_NAME + ".,;")


def _name(text: str, line: int) -> Stated | None:
    """Return the name without the marks around it, or None for a word such as "none"."""
    name = text.strip(_MARKS_AROUND_A_NAME)
    return Stated(name, line) if name and name.lower() not in NOTHING else None
