"""Fields such as `**Branch:** m1`, with or without Markdown marks."""

from functools import lru_cache

from onplan.base.text import regex, squeeze
from onplan.plan.model import Task
from onplan.syntax.markdown import Section, bullet, cells

_NAMES = r"commit[\s_-]+(?:subject|message)|branch|log[\s_-]+row|depends[\s_-]+on|line[\s_-]+limit|max[\s_-]+lines"
_FIELD = regex(rf"(?i)(?<![\w`])[*_]{{0,2}}({_NAMES})[*_]{{0,2}}(?: ?[:：][*_]{{0,2}}|\s*$)")
_CODE = regex(r"(`{1,3})(?!`) ?(.+?) ?(?<!`)\1(?![`\w])")
NOTHING = ("none", "any", "n/a", "-", "—", "nothing")
_QUOTES = {'"': '"', "“": "”", "'": "'", "‘": "’"}

Fields = dict[str, tuple[str, int]]


@lru_cache(1)  # several dialects look at a plan before one takes it
def find_fields(section: Section) -> Fields:
    """The text after the first of each field's name, and its line."""
    found: Fields = {}
    for index in section.mentions("commit", "branch", "row", "depends", "limit", "max"):
        line = section.document.lines[index].strip()
        if ":" not in line[:30] and "：" not in line[:30] and len(line) > 30 and not line.startswith("|"):
            continue
        if line.startswith("|"):
            line = ": ".join(cell.rstrip(":") for cell in cells(line)[:2])
        item = bullet(line)
        text = (item[1] if item else line.lstrip("#> "))[:4000]
        marks = list(_FIELD.finditer(text)) if _FIELD.match(text) else []
        # A later field counts on the same line only where a copy from a web page has joined the lines.
        marks = marks[:1] + [m for m in marks[1:] if m[1][0].isupper() and text.count("`", 0, m.start()) % 2 == 0]
        for mark, end in zip(marks, [*(m.start() for m in marks[1:]), len(text)], strict=False):
            name = squeeze(mark[1].lower().replace("_", " ").replace("-", " "))
            found.setdefault(name, (_value(section, index, text[mark.end() : end].strip()), index + 1))
    return found


def _value(section: Section, index: int, text: str) -> str:
    document = section.document
    if not text:  # it stands on the next line, or in a fence
        below = next((n for n in range(index + 1, min(index + 4, section.end)) if document.raw[n].strip()), index)
        if below in document.fence_at:
            return document.first_line_as_span(document.fence_at[below])
        text = document.lines[below].strip()
        return "" if text.startswith(("#", "**")) or _FIELD.match(text) else text
    if text.count("`") % 2 or ("`" not in text and text.endswith((" is", " cell"))):
        return text + " " + " ".join(line.strip() for line in document.lines[index + 1 : index + 3])
    return text


def subjects_in_steps(section: Section) -> dict[str, int]:
    """Those of its `git commit` steps. A plan with the field has no need of the shell's grammar."""
    from onplan.plan.parts.git_steps import planned_subjects

    return planned_subjects(section)


def quoted_text(value: str) -> str:
    """A value without the backticks or quotes around it, and without what follows them."""
    if value.startswith("`"):
        parts = value.split("`")
        is_nested = len(parts) > 3 and parts[1] and parts[2][:1].isalnum() and not parts[-1]
        code = None if is_nested else _CODE.match(value)
        return (code[2] if code else value[1:].removesuffix("`")).strip()
    closer = _QUOTES.get(value[:1])
    if closer and value.rstrip(".").endswith(closer) and value.count(closer) <= 2:
        return value.rstrip(".")[1:-1].strip()
    return value.removeprefix("**").removesuffix("**").rstrip("\\ ")


def read_task_fields(task: Task, fields: Fields) -> None:
    """The subject, the branch and the log row."""
    value, line = fields.get("commit subject") or fields.get("commit message") or ("", 0)
    if subject := quoted_text(value):
        task.subjects[subject] = line
    value, line = fields.get("branch", ("", 0))
    if name := _one_name(value, 0):
        task.branch, task.branch_line = name, line
    value, line = fields.get("log row", ("", 0))
    cell = value.partition(" is ")[2] or value
    if name := _one_name(cell, None):
        task.log_row, task.log_row_line = name, line


def _one_name(value: str, word: int | None) -> str | None:
    code = _CODE.search(value) if word is None or value.startswith(("`", "on ", "use ")) else None
    text = code[2] if code else value.partition(" (")[0] if word is None else value.partition(" ")[0]
    name = text.strip("*\"'“”‘’\\ ") if code else text.strip("*\"'“”‘’\\ .,;")
    return name if name and name.lower() not in NOTHING else None
