"""Finds a plan's `onplan` blocks, and gives each to its task.

Every commit comes through here, so a block goes to YAML only if it may say what a commit knows its task by.
`block_keys.py` reads the rest.
"""

from collections.abc import Collection, Iterator

from onplan.base.errors import InputError
from onplan.base.text import canonical, regex
from onplan.plan.contract import Fault
from onplan.plan.model import Task
from onplan.syntax.fences import Fence
from onplan.syntax.markdown import Document, Section
from onplan.syntax.safe_yaml import Node, load

FIRST_WITH_BLOCKS = "0.5.0"  # earlier versions of onplan take a block for any other code
NAMING_KEYS = ("subject", "branch", "log_row")
LIST_KEYS = ("create", "modify", "delete", "optional")
FRONT_KEYS = (*NAMING_KEYS, *LIST_KEYS, "forbid", "stat", "max_lines", "depends_on")
_SUBJECT_LINE = regex(r"(?im)^ {0,4}subject ?:(.*)")
_OPENER = regex(r"(?im)^[ \t>*+\d.)-]{0,40}(`{3,20}|~{3,20})[ \t]{0,4}onplan(?![\w`-])[^`\n]{0,200}$")


def key_name(key: str) -> str:
    """Return the one spelling of a key, so that `Log-Row` is `log_row`."""
    return key.lower().replace("-", "_").replace(" ", "_")


def onplan_blocks(section: Section) -> list[Fence]:
    """Return the `onplan` blocks that open in the section, less any that are commented out."""
    found = [fence for fence in section.fences if fence.language == "onplan"]
    return [fence for fence in found if fence.first not in section.document.commented_lines]


def load_block(document: Document, fence: Fence) -> Node:
    return _without_typographic_quotes(load(document.code(fence), fence.first + 2))


def _without_typographic_quotes(root: Node) -> Node:
    """Take off the quotes that an editor has curled around a value. To YAML they are part of the text."""
    for node in root.texts():
        text = str(node.value)
        if node.after is not None and len(text) > 2 and text[0] + text[-1] in ("“”", "‘’", "„“"):
            node.value = text[1:-1]
    return root


def subject_in_broken_yaml(text: str) -> str | None:
    """Return the value on a `subject:` line, if any. It is enough to tie a commit to its task, and so to the fault."""
    line = _SUBJECT_LINE.search(text)
    return line[1].strip().strip("\"'") if line else None


def block_keys(section: Section, names: Collection[str]) -> Iterator[tuple[str, Node]]:
    """Yield each of the named keys that the section's blocks have. A block that is not YAML still gives its subject."""
    for fence in onplan_blocks(section):
        code = section.document.code(fence)
        if not any(name in key_name(code) for name in names):
            continue
        try:
            keys = load_block(section.document, fence).mapping("the block")
        except InputError:
            subject = subject_in_broken_yaml(code)
            keys = {} if subject is None else {"subject": Node(subject, fence.first + 2)}
        yield from ((key_name(key), node) for key, node in keys.items() if key_name(key) in names)


def has_block_subject(section: Section) -> bool:
    return any(block_keys(section, ("subject",)))


def name_by_key(task: Task, name: str, node: Node) -> None:
    """Give the task the subjects, the branch or the log row that a key states, in place of what its prose says."""
    if name == "subject":
        task.subjects = {canonical(item.text(name)): item.line for item in node.items()}
    elif name == "branch" and node.value:
        task.branch = node.text(name)
        task.branch_line = node.line
    elif name == "log_row" and node.value:
        task.log_row = canonical(node.text(name))
        task.log_row_line = node.line


def hand_out_blocks(document: Document, tasks: list[Task]) -> list[Task]:
    """Give each task the blocks in its text, and return the tasks. A plan's only task has all of them."""
    for task in tasks:
        section = task.extent if len(tasks) > 1 else document.whole
        task.blocks = onplan_blocks(section)
        if task.blocks:
            _name_by_blocks(task, section)
    strays = _stray_blocks(document, {fence for task in tasks for fence in task.blocks})
    for task in tasks:
        task.stray_blocks = strays
    return tasks


def _name_by_blocks(task: Task, section: Section) -> None:
    """Give the task the subjects, branch and log row of its blocks. The subjects of several blocks add up."""
    subjects: dict[str, int] = {}
    for name, node in block_keys(section, NAMING_KEYS):
        try:
            name_by_key(task, name, node)
        except InputError:
            continue  # the contract's reader reports it
        if name == "subject":
            subjects |= task.subjects
            task.subjects = subjects


def _stray_blocks(document: Document, owned: set[Fence]) -> list[Fault]:
    """Return a fault for each block that stands in no task, or that cannot be seen for a slip in the fences."""
    fix = "Move it into the text of the task that it is for. Each task needs its own."
    outside = (fence for fence in onplan_blocks(document.whole) if fence not in owned)
    faults = [Fault("this `onplan` block stands outside every task", fix, fence.first + 1) for fence in outside]
    return [*faults, *unseen_blocks(document)]


def unseen_blocks(document: Document) -> Iterator[Fault]:
    """Yield a fault for each line that is meant to open a block, but does not."""
    if "```" not in document.text and "~~~" not in document.text:
        return
    if b"onplan" not in document.text.encode(errors="replace").lower():  # bytes are lowered many times faster
        return
    index = counted_to = 0
    for opener in _OPENER.finditer(document.text):
        index += document.text.count("\n", counted_to, opener.start())
        counted_to = opener.start()
        outer = document.fence_around(index)
        if document.lines[index].strip():
            fix = "Close it with a line of three backticks, and do not put it in a quote."
            yield Fault("this `onplan` block is not closed, or is quoted", fix, index + 1)
        elif outer and not _shows_examples(document, outer, opener[1]):
            fix = "Close the block before it. To show an example, put a longer fence around it."
            yield Fault(f"this `onplan` block is inside the block of line {outer.first + 1}", fix, index + 1)


def _shows_examples(document: Document, outer: Fence, inner_marks: str) -> bool:
    """Return True if a block is meant to have fences inside: it is Markdown, or has another kind of fence."""
    opener = document.raw[outer.first]
    is_same_fence = inner_marks in opener and inner_marks + inner_marks[0] not in opener
    return outer.language in ("markdown", "md") or not is_same_fence or outer.first in document.commented_lines
