"""The dialects, one module each. The first reader that finds a task decides what a file is."""

from onplan.base.text import regex
from onplan.plan.dialects import files_affected, gsd, main, spec_kit, superpowers
from onplan.plan.model import Fault
from onplan.syntax.markdown import Document

READERS = (gsd.read, main.read_front_matter, superpowers.read, files_affected.read, main.read, spec_kit.read)

_NUMBERED_BOX = regex(r"(?m)^[ \t]{0,8}[-*] \[[ xX-]\]\*? \d{1,3}\.\d{0,3} ")


def commit_names(subject: str) -> list[str]:
    """The tasks that a subject names by a dialect's id, spelled as in `Task.names`."""
    return gsd.named_in(subject) or files_affected.named_in(subject) or spec_kit.named_in(subject)


def why_unenforceable(document: Document) -> Fault | None:
    """For a file that plainly lists tasks, but in a format that names no files."""
    box = _NUMBERED_BOX.search(document.prose) if "] " in document.prose or "]* " in document.prose else None
    path = document.path.lower()
    is_kiro = "_requirements:" in document.lowered or ".kiro/" in path
    if box and (is_kiro or "openspec/" in path or path.endswith("tasks.md")):
        kind, line = "Kiro" if is_kiro else "OpenSpec", document.prose.count("\n", 0, box.start()) + 1
        problem = f"this {kind}-style task list names no files, so it cannot be enforced"
    elif headings := superpowers.task_headings(document):
        line, problem = headings[0][0] + 1, "no task here has a file list, so the plan cannot be enforced"
    else:
        return None
    fix = "Give each task a `### Task N: title` heading, a `**Files:**` list and a `git commit -m` step."
    return Fault(problem, fix, line, "lint")
