"""Superpowers and compound-engineering: a `Task N` or unit section with a `Files` block."""

from functools import lru_cache
from typing import NamedTuple

from onplan.base import limits
from onplan.base.text import regex
from onplan.plan import on_demand
from onplan.plan.blocks import LIST_KEYS, block_keys, has_block_subject
from onplan.plan.items import items_mentioning
from onplan.plan.model import Dialect, TaskHead
from onplan.plan.parts.fields import branch_in, find_fields, log_row_in, subjects_in
from onplan.syntax.markdown import Document, Heading, Section

_TITLE = regex(
    r"(?i)\W{0,4}(?:(?:task|(?:implementation )?unit|任务|任務)\s*#?"
    r"([A-Z]{0,3}-?\d{1,6}(?:[.-]\d{1,4}){0,3}[a-z]?|(?-i:[A-Z])\b)"
    r"|(?-i:(U\d{1,4}[a-z]?))(?=[.:：* ]))(?![\w'’])[\s*_.:：—–-]*(.*)"
)
_NUMBERED = regex(r"\W{0,4}([^\W\d]{1,20})?[ -]?#?(\d{1,4}(?:\.\d{1,3}){0,2}[a-z]?)(?![\da-z])[\s*_.:：)—–-]*(.*)")
_ONE_FILE = regex(r"\bfile[*_]{0,2}:")
_PART = regex(
    r"step|phase|part|stage|change|fix|option|section|issue|bug|problem|file|layer|фаза|шаг|阶段|步骤|ステップ"
)


class TaskStart(NamedTuple):
    """The heading or bold line that starts a task."""

    at: int
    level: int | None  # None for a bold line, which ranks below every heading
    number: str
    title: str


def find(document: Document) -> list[TaskHead]:
    """Return the tasks, if any has a commit or a file list. A heading that only groups other tasks is left out."""
    starts = _task_starts(document)
    limits.require_task_count(len(starts))
    heads = []
    for n, start in enumerate(starts):
        following = starts[n + 1] if n + 1 < len(starts) else None
        end = document.end_of_part(start.at, start.level, following.at if following else len(document.lines))
        head = _head(start, Section(document, start.at, end))
        is_group = following and following.at == end and _ranks_below(following, start)
        if not is_group or _plans_work(head):
            heads.append(head)
    return heads if any(map(_plans_work, heads)) else []


def _head(start: TaskStart, section: Section) -> TaskHead:
    fields = find_fields(section) if section.mentions("commit subject") else {}
    return TaskHead(
        DIALECT,
        section,
        start.title.strip(),
        start.at + 1,
        on_demand.read_contract,
        start.number,
        subjects=subjects_in(fields) or on_demand.subjects_in_steps(section),
        branch=branch_in(fields),
        log_row=log_row_in(fields),
    )


def _plans_work(head: TaskHead) -> bool:
    """Return True if the task has a commit or a file list of its own."""
    if head.subjects or on_demand.find_file_lists(head.section):
        return True
    return any(block_keys(head.section, ("subject", *LIST_KEYS)))


def _ranks_below(start: TaskStart, other: TaskStart) -> bool:
    """Return True if both are headings, and the first is of a deeper level."""
    return start.level is not None and other.level is not None and start.level > other.level


def _task_starts(document: Document) -> list[TaskStart]:
    """Return where the tasks start: by their titles or, if none has one, by what the sections hold."""
    if starts := titled_tasks(document):
        starts = _with_siblings(document, starts)
    else:
        first_part = next((heading.at for heading in document.headings.values() if heading.level > 1), 0)
        if not _has_subject_above(document, first_part):
            starts = _tasks_by_content(document)
    if starts and _has_subject_above(document, starts[0].at):
        return []
    return starts


def _has_subject_above(document: Document, index: int) -> bool:
    """Return True if a subject is stated above the line. Then the plan is one task, whatever its steps are."""
    field = find_fields(document.whole).get("commit subject")
    return (field is not None and field.line <= index) or has_block_subject(Section(document, 0, index))


def titled_tasks(document: Document) -> list[TaskStart]:
    """Return the headings such as `Task 3: Totals`. With none, return the bold lines that say the same."""
    found = []
    for heading in document.headings.values():
        if _may_be_a_title(heading.text) and (title := _TITLE.match(heading.text)):
            found.append(TaskStart(heading.at, heading.level, title[1] or title[2], title[3]))
    if sum(start.level == 1 for start in found) == 1:  # the title of a plan that is one task
        found = [start for start in found if start.level != 1]
    return found or _bold_tasks(document)


def _bold_tasks(document: Document) -> list[TaskStart]:
    """Return the lines and outermost list items that start with a task's title in bold."""
    found = []
    for item in items_mentioning(document.whole, "**task ", "**u"):
        is_bold = item.kind != "heading" and not item.indent and item.opening.startswith("**")
        if is_bold and _may_be_a_title(item.opening) and (title := _TITLE.match(item.opening)):
            found.append(TaskStart(item.at, None, title[1] or title[2], title[3].partition("**")[0]))
    return found


@lru_cache(1024)  # the same headings come in plan after plan
def _may_be_a_title(text: str) -> bool:
    """Return False for text that `_TITLE` cannot match. Most plans have no such title, and it is slow to compile."""
    word = next((text[n : n + 4] for n, char in enumerate(text[:5]) if char.isalnum()), "")
    return word.lower().startswith(("task", "unit", "impl", "任")) or (word[:1] == "U" and word[1:2].isdigit())


def _with_siblings(document: Document, titled: list[TaskStart]) -> list[TaskStart]:
    """Return the tasks, and each section of their level that has a list and a commit but a slip in its heading."""
    found = {start.at: start for start in titled}
    levels, numbers = {start.level for start in titled}, {start.number for start in titled}
    for heading in document.headings.values():
        if heading.level not in levels or heading.at in found:
            continue
        body = _body(document, heading)
        holds_tasks = any(index in found for index in range(body.start, body.end))
        if not holds_tasks and on_demand.find_file_lists(body) and on_demand.subjects_in_steps(body):
            title = _NUMBERED.match(heading.text)
            number = title[2] if title and title[2] not in numbers else f"x{len(found) + 1}"
            numbers.add(number)
            found[heading.at] = TaskStart(heading.at, heading.level, number, title[3] if title else heading.text)
    return sorted(found.values())


def _tasks_by_content(document: Document) -> list[TaskStart]:
    """Return the sections of one level that are tasks by what they hold, whatever they are called."""
    # A plan that labels each single `File:` is a plain one.
    titles = (document.lines[start.item.at].lower() for start in on_demand.find_file_lists(document.whole))
    lists = [title for title in titles if not _ONE_FILE.search(title)]
    if len(lists) < 2 or len(document.headings) > 2 * limits.TASKS_IN_A_PLAN:
        return []
    for level in (2, 3, 4):
        if headings := _task_headings_of_level(document, level):
            return _numbered(headings)
    return []


def _task_headings_of_level(document: Document, level: int) -> list[Heading]:
    """Return the level's task headings. Several must have a list, and either have a commit too or form a series."""
    bodies = {heading: _body(document, heading) for heading in document.headings.values() if heading.level == level}
    listing = [heading for heading, body in bodies.items() if on_demand.find_file_lists(body)]
    if len(listing) < 2:
        return []
    committing = {heading for heading, body in bodies.items() if on_demand.subjects_in_steps(body)}
    if len(committing.intersection(listing)) > 1:
        return sorted(committing.union(listing))  # one with a commit and no list is a task too, so that it is reported
    return listing if _is_a_series_of_tasks(document, listing) else []


def _is_a_series_of_tasks(document: Document, headings: list[Heading]) -> bool:
    """Return True if the headings are numbered under one word that does not mean a part of a task, as "Step" does.

    Their lists must also say what happens to each file, and the plan may not end in a single commit.
    """
    titles = [_NUMBERED.match(heading.text) for heading in headings]
    words = {title[1].lower() if title and title[1] else None for title in titles}
    word = words.pop() if len(words) == 1 else None
    if not word or _PART.fullmatch(word):
        return False
    return on_demand.has_change_labels(document) and len(on_demand.subjects_in_steps(document.whole)) != 1


def _numbered(headings: list[Heading]) -> list[TaskStart]:
    """Return a task for each heading. They keep their numbers if all have different ones, and else count from 1."""
    titles = [_NUMBERED.match(heading.text) for heading in headings]
    numbers = [title[2] for title in titles if title]
    if len(set(numbers)) < len(headings):
        numbers = [str(n + 1) for n in range(len(headings))]
    return [
        TaskStart(heading.at, heading.level, number, title[3] if title else heading.text)
        for heading, number, title in zip(headings, numbers, titles, strict=True)
    ]


def _body(document: Document, heading: Heading) -> Section:
    """Return all that stands under a heading."""
    return Section(document, heading.at + 1, document.end_of_part(heading.at, heading.level, len(document.lines)))


DIALECT = Dialect(
    "superpowers",
    find=find,
    step_files=on_demand.step_files,
    bookkeeping=(".superpowers/",),
    has_steps_without_commits=True,
)
