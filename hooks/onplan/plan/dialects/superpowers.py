"""Superpowers and compound-engineering: a `Task N` or unit section with a `Files` block."""

import re
from functools import lru_cache
from typing import NamedTuple

from onplan.base import limits
from onplan.base.text import regex
from onplan.plan.blocks import LIST_KEYS, block_keys, has_block_subject
from onplan.plan.contract import Contract
from onplan.plan.items import items_mentioning
from onplan.plan.model import Dialect, Task
from onplan.plan.prose.fields import branch_in, find_fields, log_row_in, subjects_in
from onplan.syntax.markdown import Document, Heading, Section

_TITLE = regex(
    r"(?i)\W{0,4}(?:(?:task|(?:implementation )?unit|任务|任務)\s*#?"
    r"([A-Z]{0,3}-?\d{1,6}(?:[.-]\d{1,4}){0,3}[a-z]?|(?-i:[A-Z])\b)"
    r"|(?-i:(U\d{1,4}[a-z]?))(?=[.:：* ]))(?![\w'’])[\s*_.:：—–-]*(.*)"
)
_NUMBERED = regex(r"\W{0,4}([^\W\d]{1,20})?[ -]?#?(\d{1,4}(?:\.\d{1,3}){0,2}[a-z]?)(?![\da-z])[\s*_.:：)—–-]*(.*)")
_ONE_FILE = regex(r"\bfile[*_]{0,2}:")


class TaskStart(NamedTuple):
    """The heading or bold line that starts a task."""

    at: int
    level: int | None  # None for a bold line, which ranks below every heading
    number: str
    title: str


def find(document: Document) -> list[Task]:
    """Return the tasks, if any has a commit or a file list. A heading that only groups other tasks is left out."""
    starts = _task_starts(document)
    limits.require_task_count(len(starts))
    tasks = []
    for n, start in enumerate(starts):
        following = starts[n + 1] if n + 1 < len(starts) else None
        end = document.end_of_part(start.at, start.level, following.at if following else len(document.lines))
        task = _task(start, Section(document, start.at, end))
        is_group = following and following.at == end and _ranks_below(following, start)
        if not is_group or _plans_work(task):
            tasks.append(task)
    return tasks if any(map(_plans_work, tasks)) else []


def _task(start: TaskStart, section: Section) -> Task:
    from onplan.plan.prose.commands import planned_subjects

    fields = find_fields(section) if section.mentions("commit subject") else {}
    return Task(
        DIALECT,
        section,
        start.title.strip(),
        start.at + 1,
        start.number,
        subjects=subjects_in(fields) or planned_subjects(section),
        branch=branch_in(fields),
        log_row=log_row_in(fields),
    )


def _plans_work(task: Task) -> bool:
    """Return True if the task has a commit or a file list of its own."""
    from onplan.plan.file_list.titles import find_file_lists

    if task.subjects or find_file_lists(task.section):
        return True
    return any(block_keys(task.section, ("subject", *LIST_KEYS)))


def _ranks_below(start: TaskStart, other: TaskStart) -> bool:
    """Return True if both are headings, and the first is of a deeper level."""
    return start.level is not None and other.level is not None and start.level > other.level


def _task_starts(document: Document) -> list[TaskStart]:
    """Return where the tasks start: by their titles or, if none has one, by what the sections hold."""
    starts = titled_tasks(document)
    if not starts:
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
        if title := _match_title(heading.text):
            found.append(TaskStart(heading.at, heading.level, title[1] or title[2], title[3]))
    if sum(start.level == 1 for start in found) == 1:  # the title of a plan that is one task
        found = [start for start in found if start.level != 1]
    return found or _bold_tasks(document)


def _bold_tasks(document: Document) -> list[TaskStart]:
    """Return the lines and outermost list items that start with a task's title in bold."""
    found = []
    for item in items_mentioning(document.whole, "**task ", "**u"):
        is_bold = item.kind != "heading" and not item.indent and item.opening.startswith("**")
        title = _match_title(item.opening) if is_bold else None
        if title:
            found.append(TaskStart(item.at, None, title[1] or title[2], title[3].partition("**")[0]))
    return found


@lru_cache(1024)  # the same headings come in plan after plan
def _match_title(text: str) -> re.Match[str] | None:
    """Match `_TITLE`, after a quick look at the first word. Most plans have none, and it is slow to compile."""
    word = next((text[n : n + 4] for n, char in enumerate(text[:5]) if char.isalnum()), "")
    may_match = word.lower().startswith(("task", "unit", "impl", "任")) or (word[:1] == "U" and word[1:2].isdigit())
    return _TITLE.match(text) if may_match else None


def _tasks_by_content(document: Document) -> list[TaskStart]:
    """Return the sections of one level that are tasks by what they hold, whatever they are called."""
    from onplan.plan.file_list.titles import find_file_lists
    from onplan.plan.prose.commands import may_plan_commits

    if not may_plan_commits(document):
        return []
    # A plan that labels each single `File:` is a plain one.
    titles = (document.lines[start.item.at].lower() for start in find_file_lists(document.whole))
    lists = [title for title in titles if not _ONE_FILE.search(title)]
    if len(lists) < 2 or len(document.headings) > 2 * limits.TASKS_IN_A_PLAN:
        return []
    for level in (2, 3, 4):
        if headings := _task_headings_of_level(document, level):
            return _numbered(headings)
    return []


def _task_headings_of_level(document: Document, level: int) -> list[Heading]:
    """Return the level's task headings. Several of them must have both a list and a commit."""
    from onplan.plan.file_list.titles import find_file_lists
    from onplan.plan.prose.commands import planned_subjects

    bodies = {heading: _body(document, heading) for heading in document.headings.values() if heading.level == level}
    listing = [heading for heading, body in bodies.items() if find_file_lists(body)]
    if len(listing) < 2:
        return []
    committing = {heading for heading, body in bodies.items() if planned_subjects(body)}
    if len(committing.intersection(listing)) < 2:
        return []
    return sorted(committing.union(listing))  # one with a commit and no list is a task too, so that it is reported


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


def read_contract(task: Task, contract: Contract) -> None:
    from onplan.plan.block_keys import read_blocks
    from onplan.plan.file_list.task_lists import read_task_lists
    from onplan.plan.file_list.titles import find_file_lists
    from onplan.plan.prose.commands import staged_files
    from onplan.plan.prose.numbers import read_stats

    read_task_lists(task.section, contract)
    read_stats(task.section, contract)
    contract.staged = staged_files(task.section)
    read_blocks(task, contract)
    if contract.list_line is not None:
        return
    # Take the list of the nearest part that encloses the task. Its tasks share it, so none must change every file.
    for lead in task.section.document.leads_above(task.section.start):
        if find_file_lists(lead):
            read_task_lists(lead, contract)
            contract.files = [listed._replace(action="any", required=False) for listed in contract.files]
            contract.numbers = [number for number in contract.numbers if number.line > task.section.start]
            return


DIALECT = Dialect(
    "superpowers",
    read_contract,
    find=find,
    steps_allow_files=True,
    bookkeeping=(".superpowers/",),
    has_steps_without_commits=True,
)
