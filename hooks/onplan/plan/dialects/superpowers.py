"""Superpowers and compound-engineering: a `Task N` or unit section with a `Files` block."""

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.text import regex
from onplan.plan.file_list.starts import find_file_lists, lists_changes
from onplan.plan.model import Contract, Dialect, Task
from onplan.plan.parts.fields import find_fields, read_task_fields, subjects_in_steps
from onplan.syntax.markdown import Document, Section, bullet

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
_UNMARKED = 7  # the level of a task that is a bold list item, below any heading

_Start = tuple[int, int, str, str]  # a task's index, level, number and title


def task_headings(document: Document) -> list[_Start]:
    found = []
    for heading in document.headings.values():
        if _may_be_a_title(heading.text) and (title := _TITLE.match(heading.text)):
            found.append((heading.at, heading.level, title[1] or title[2], title[3]))
    if sum(level == 1 for _, level, _, _ in found) == 1:  # the title of a plan that is one task
        found = [heading for heading in found if heading[1] > 1]
    for index in document.whole.mentions("**task ", "**u") if not found else ():
        item = bullet(document.lines[index])
        text = item[1] if item and not item[0] else document.lines[index]
        if text.startswith("**") and _may_be_a_title(text) and (title := _TITLE.match(text)):
            found.append((index, _UNMARKED, title[1] or title[2], title[3].partition("**")[0]))
    return found


def _may_be_a_title(text: str) -> bool:
    """Most plans have no such heading, and the pattern is slow to compile."""
    word = next((text[n : n + 4] for n, char in enumerate(text[:5]) if char.isalnum()), "")
    return word.lower().startswith(("task", "unit", "impl", "任")) or (word[:1] == "U" and word[1:2].isdigit())


def _headings_by_content(document: Document) -> list[_Start]:
    """Whatever they are called, sections of one level are tasks if several have a commit and a list of their own.

    With lists alone, those must say what happens to each file, under a numbered word that means no part of one task.
    A plan that labels each single `File:` is a plain one.
    """
    lists = [at for at, _ in find_file_lists(document.whole) if not _ONE_FILE.search(document.lowered_lines[at])]
    for level in (2, 3, 4) if len(lists) > 1 and len(document.headings) <= 2 * limits.TASKS_IN_A_PLAN else ():
        headings = [heading for heading in document.headings.values() if heading.level == level]
        sections = {h: Section(document, h.at + 1, _end(document, h.at, level, len(document.lines))) for h in headings}
        listed = {heading for heading in headings if find_file_lists(sections[heading])}
        if len(listed) < 2:
            continue
        committing = {heading for heading in headings if subjects_in_steps(sections[heading])}
        is_committing = len(listed & committing) > 1
        # One with a commit and no list is a task too, so that it is reported.
        listing = {h: _NUMBERED.match(h.text) for h in headings if h in listed or (is_committing and h in committing)}
        words = [(found[1] or "").lower() if found else "" for found in listing.values()]
        is_series = len(set(words)) == 1 and words[0] and not _PART.fullmatch(words[0])
        is_series = is_series and lists_changes(document) and len(subjects_in_steps(document.whole)) != 1
        if is_committing or is_series:
            numbers = [found[2] if found else "" for found in listing.values()]
            if "" in numbers or len(set(numbers)) < len(numbers):
                numbers = [str(n + 1) for n in range(len(numbers))]
            titles = (found[3] if found else heading.text for heading, found in listing.items())
            return [(h.at, level, number, title) for h, number, title in zip(listing, numbers, titles, strict=True)]
    return []


def _with_siblings(document: Document, known: list[_Start]) -> list[_Start]:
    """A section among the tasks that has a list and a commit is one of them, though its heading has a slip in it."""
    found, levels, numbers = {start[0]: start for start in known}, {s[1] for s in known}, {s[2] for s in known}
    for heading in [h for h in document.headings.values() if h.level in levels and h.at not in found]:
        section = Section(document, heading.at + 1, _end(document, heading.at, heading.level, len(document.lines)))
        holds_tasks = any(index in found for index in range(section.start, section.end))
        if not holds_tasks and find_file_lists(section) and subjects_in_steps(section):
            title = _NUMBERED.match(heading.text)
            numbers.add(number := title[2] if title and title[2] not in numbers else f"x{len(found) + 1}")
            found[heading.at] = (heading.at, heading.level, number, title[3] if title else heading.text)
    return sorted(found.values())


def read(document: Document) -> list[Task]:
    headings = _with_siblings(document, task_headings(document))
    first_part = next((heading.at for heading in document.headings.values() if heading.level > 1), 0)
    if not headings and not _is_one_task(document, first_part):
        headings = _headings_by_content(document)
    if not headings or _is_one_task(document, headings[0][0]):
        return []
    if len(headings) > limits.TASKS_IN_A_PLAN:
        raise InputError(f"the plan is past the limit of {limits.TASKS_IN_A_PLAN} tasks")
    tasks = []
    following = [*headings[1:], (len(document.lines), 0, "", "")]
    for (index, level, number, title), (next_index, next_level, _, _) in zip(headings, following, strict=True):
        section = Section(document, index, _end(document, index, level, next_index))
        task = Task(DIALECT, section, title.strip(), index + 1, _read_contract)
        task.number = number
        if section.mentions("commit subject"):
            read_task_fields(task, find_fields(section))
        task.subjects = task.subjects or subjects_in_steps(section)
        is_group = next_level > level and next_index == section.end
        if not is_group or task.subjects or find_file_lists(section):
            tasks.append(task)
    return tasks if any(task.subjects or find_file_lists(task.section) for task in tasks) else []


def _is_one_task(document: Document, first_step: int) -> bool:
    """Of the main dialect, whatever its steps are called."""
    field = find_fields(document.whole).get("commit subject")
    return field is not None and field[1] <= first_step


def _end(document: Document, index: int, level: int, next_task: int) -> int:
    headings = document.headings
    return next((n for n in range(index + 1, next_task) if n in headings and headings[n].level <= level), next_task)


def _read_contract(task: Task, contract: Contract) -> None:
    from onplan.plan.file_list.lists import read_task_lists
    from onplan.plan.parts.git_steps import staged_files
    from onplan.plan.parts.numbers import read_stats

    read_task_lists(task.section, contract)
    read_stats(task.section, contract)
    contract.staged = staged_files(task.section)


DIALECT = Dialect(
    "superpowers", read=read, bookkeeping=(".superpowers/",), grants_step_files=True, has_steps_without_commits=True
)
