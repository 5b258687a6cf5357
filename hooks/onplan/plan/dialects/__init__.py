"""The plan formats, one module each. The first that finds a task in a file decides what the file is.

A commit may load them all just to see which tasks its message names. So a format imports the readers in `file_list/`,
`prose/` and `block_keys.py` only inside the functions that use them.
"""

from collections.abc import Iterator, Sequence

from onplan.base.paths import is_in_folder, words_of
from onplan.base.text import regex
from onplan.plan.blocks import hand_out_blocks
from onplan.plan.contract import Fault
from onplan.plan.dialects import files_affected, gsd, kiro, main, openspec, plain, spec_kit, superpowers
from onplan.plan.model import Dialect, Task
from onplan.syntax.markdown import Document

DIALECTS: list[Dialect] = [
    module.DIALECT for module in (gsd, superpowers, files_affected, main, kiro, openspec, spec_kit, plain)
]
_TRAILERS = tuple(start for dialect in DIALECTS for start in dialect.trailers)

SPEC_FOLDERS = (".kiro/specs/", "openspec/")  # these formats are told by their folders alone
ADD_A_LIST = "Add a `## Files` heading, with a line for each such as: - Modify: `src/a.py`."
_PROSE_PLAN_FOLDERS = (".cursor", ".claude", "conductor", "exec-plans", "execplans", "prps", "_bmad-output")
_PROSE_PLAN = regex(r"\n(?:todos:|#{1,3} plan of work|- \[.\] task:)")
_NUMBERED_BOX = regex(r"(?m)^[ \t]{0,8}[-*] \[[ xX-]\]\*? \d{1,3}\.\d{0,3} ")


def commit_names(subject: str, body: Sequence[str] = ()) -> Iterator[list[str]]:
    """Yield the tasks that a commit message names, spelled as in `Task.names`: one list for each dialect with any."""
    trailers = [line for line in body if line[:20].lower().startswith(_TRAILERS)]
    for dialect in DIALECTS:
        values = [line.partition(":")[2].strip() for line in trailers if line.lower().startswith(dialect.trailers)]
        names = []
        for text in (*values, subject):
            names += dialect.named_in(text)
        if names:
            yield names


def find_tasks(document: Document) -> list[Task]:
    """Return the document's tasks, from the first dialect that finds any.

    A plain plan is left to `find_plain_task`, unless it has a block: then its list decides which dialect it is in.
    """
    declared = [dialect.find_declared for dialect in DIALECTS]
    governing = [dialect.find for dialect in DIALECTS if dialect.governs]
    for find in declared + governing:
        if tasks := find(document):
            return hand_out_blocks(document, tasks)
    if by_block := main.find_by_block(document):
        return find_plain_task(document) or hand_out_blocks(document, by_block)
    return []


def find_plain_task(document: Document) -> list[Task]:
    """Return a plain plan's one task, or nothing if the document lists no files."""
    tasks = plain.find(document)
    return hand_out_blocks(document, tasks) if tasks else []


def specs_folder_of(path: str) -> str | None:
    """Return the folder of a Kiro or OpenSpec project, for a path that belongs to one of its specs."""
    return kiro.specs_folder(path) or openspec.specs_folder(path)


def why_unenforceable(document: Document) -> Fault | None:
    """Return the fault of a file that has no task but is plainly a plan, in a format with no file list. Else None."""
    fix = "Give each task a `### Task N: title` heading, a `**Files:**` list and a `git commit -m` step."
    path = document.path.lower()
    is_a_task_list = "_requirements:" in document.lowered or words_of(path)[-2:] == ["tasks", "md"]
    if box := _NUMBERED_BOX.search(document.prose) if is_a_task_list else None:
        problem = "this task list has no list of files, so it cannot be enforced"
        places = "Boxes are tasks only in `.kiro/specs/NAME/tasks.md` and `openspec/changes/NAME/tasks.md`."
        return Fault(problem, f"{fix} {places}", document.prose.count("\n", 0, box.start()) + 1, "lint")
    if starts := superpowers.titled_tasks(document):
        return Fault("no task here has a file list, so the plan cannot be enforced", fix, starts[0].at + 1, "lint")
    if is_in_folder(path, *_PROSE_PLAN_FOLDERS) or _PROSE_PLAN.search(f"\n{document.front_text}\n{document.lowered}"):
        problem = "this plan has no list of the files it changes, so no commit is checked against it"
        return Fault(problem, ADD_A_LIST, 1, "advice")
    return None
