"""What the formats share in which a task is one check box: spec-kit, Kiro and OpenSpec."""

from collections import Counter
from collections.abc import Callable

from onplan.base import limits
from onplan.base.paths import expand_braces, is_named_for, leaves_repository, name_of
from onplan.plan.blocks import has_block_subject
from onplan.plan.boxes import FILE_NAME, BoxList, boxes_in
from onplan.plan.contract import Contract, Listed
from onplan.plan.model import Dialect, Task
from onplan.syntax.markdown import Document, Section

_WORDS_IN_AN_ID = 4


def dialect_of_specs(
    name: str, find: Callable[[Document], list[Task]], specs_folder: Callable[[str], str | None]
) -> Dialect:
    """Return a format that keeps each list of boxes in a spec's folder, as Kiro and OpenSpec do."""
    return Dialect(
        name,
        read_hints,
        find=find,
        only_quotes_tasks=lambda path: bool(specs_folder(path)) and is_a_record(path),
        how_to_name=how_to_name,
        specs_folder=specs_folder,
        lists="hint",
        numbers_restart=True,
        is_named_by_its_tick=True,
        is_open_ended=True,
    )


def tasks_of_spec(dialect: Dialect, document: Document, project: str, name: str, live_path: str) -> list[Task]:
    """Return a task for each box that is no group. One with no number goes by its first words."""
    if has_block_subject(document.whole):
        return []  # it is a plan of the main dialect
    boxes = BoxList(list(boxes_in(document)), project + name, live_path)
    tasks = []
    uses = Counter[str]()
    for box in boxes.boxes:
        if box.is_group:
            continue
        number = box.number or "-".join(box.words.split()[:_WORDS_IN_AN_ID]) or "box"
        uses[number] += 1
        if not box.number and uses[number] > 1:
            number += f"-{uses[number]}"
        task = Task(dialect, Section(document, box.at, box.end), box.title, box.at + 1, number)
        task.box, task.boxes, task.project = box, boxes, project
        tasks.append(task)
    limits.require_task_count(len(tasks))
    return tasks


def is_a_record(path: str) -> bool:
    """Return True for a document of a spec that plans nothing. A team may keep another tool's plan beside those."""
    name = name_of(path)
    return name != FILE_NAME and not is_named_for(("plan",), name)


def read_hints(task: Task, contract: Contract) -> None:
    """Read the paths in a box's text, which are allowed and not required, and then its blocks."""
    from onplan.plan.block_keys import read_blocks
    from onplan.plan.file_list.entry import path_at
    from onplan.plan.file_list.words import tokens

    contract.list_line = task.line
    contract.says_none = True
    below = task.section.document.lines[task.line : task.section.end]
    for line, text in enumerate([task.title, *below], task.line):
        # Without code marks, brackets often hold the path and not a note.
        words = tokens(text if "`" in text else text.replace("(", " ").replace(")", " "))
        for n in range(len(words)):
            path = path_at(words, n, is_expected=False)
            if path and not path.startswith("/") and not (task.box and leaves_repository(path)):  # a route, an import
                contract.use(line, words[n].text, "scope")
                contract.files += [Listed(name, "any", False, line) for name in expand_braces(path, line)]
    read_blocks(task, contract)


def how_to_name(task: Task) -> str:
    return f"a tick in its box, or the trailer `Plan-Task: {task.id}`"
