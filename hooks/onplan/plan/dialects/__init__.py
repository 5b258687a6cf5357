"""The dialects, one module each. The first reader that finds a task decides what a file is.

Every commit loads all of them, so each imports the readers of a contract only when it reads one.
"""

from collections.abc import Iterator, Sequence

from onplan.base.paths import is_in_folder, words_of
from onplan.base.text import regex
from onplan.plan.dialects import files_affected, gsd, main, plain, spec_kit, superpowers
from onplan.plan.model import Dialect, Fault, Task
from onplan.syntax.markdown import Document

DIALECTS: list[Dialect] = [module.DIALECT for module in (gsd, superpowers, files_affected, main, spec_kit, plain)]

ADD_A_LIST = "Add a `## Files` heading, with a line for each such as: - Modify: `src/a.py`."
_PROSE_PLAN_FOLDERS = (".cursor", ".claude", "conductor", "exec-plans", "execplans", "prps", "_bmad-output")
_PROSE_PLAN = regex(r"(?m)^(?:todos:|#{1,3} plan of work|- \[.\] task:)")
_NUMBERED_BOX = regex(r"(?m)^[ \t]{0,8}[-*] \[[ xX-]\]\*? \d{1,3}\.\d{0,3} ")


def commit_names(subject: str, body: Sequence[str] = ()) -> Iterator[list[str]]:
    """For each dialect whose ids a message holds, the tasks that it names, spelled as in `Task.names`."""
    for dialect in DIALECTS:
        key = dialect.trailer
        values = [line[len(key) :].strip() for line in body if line[: len(key)].lower() == key] if key else []
        if names := [name for text in (*values, subject) for name in dialect.named_in(text)]:
            yield names


def read_tasks(document: Document) -> list[Task]:
    readers = [*(dialect.read_declared for dialect in DIALECTS), *(dialect.read for dialect in DIALECTS)]
    return next(filter(None, (read(document) for read in readers)), [])


def why_unenforceable(document: Document) -> Fault | None:
    """For a file that plainly lists tasks, but in a format that has no file list."""
    box = _NUMBERED_BOX.search(document.prose) if "] " in document.prose or "]* " in document.prose else None
    path = document.path.lower()
    is_kiro = "_requirements:" in document.lowered or is_in_folder(path, ".kiro")
    if box and (is_kiro or is_in_folder(path, "openspec") or words_of(path)[-2:] == ["tasks", "md"]):
        kind, line = "Kiro" if is_kiro else "OpenSpec", document.prose.count("\n", 0, box.start()) + 1
        problem = f"this {kind}-style task list has no list of files, so it cannot be enforced"
    elif headings := superpowers.task_headings(document):
        line, problem = headings[0][0] + 1, "no task here has a file list, so the plan cannot be enforced"
    elif is_in_folder(path, *_PROSE_PLAN_FOLDERS) or _PROSE_PLAN.search(f"{document.front_text}\n{document.lowered}"):
        return Fault("this plan has no list of the files it changes, so it holds no commit", ADD_A_LIST, 1, "advice")
    else:
        return None
    fix = "Give each task a `### Task N: title` heading, a `**Files:**` list and a `git commit -m` step."
    return Fault(problem, fix, line, "lint")
