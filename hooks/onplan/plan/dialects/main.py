"""The main dialect: one task a file, with its fields in the text or in front matter."""

from onplan.base.errors import InputError
from onplan.base.paths import name_of
from onplan.base.text import canonical, did_you_mean, regex
from onplan.plan.file_list.starts import find_file_lists, lists_changes
from onplan.plan.model import Contract, Dialect, Task, fault_from
from onplan.plan.parts.fields import find_fields, read_task_fields, subjects_in_steps
from onplan.syntax.markdown import Document
from onplan.syntax.safe_yaml import Node, load

FRONT_KEYS = (
    *("subject", "branch", "log_row", "create", "modify", "delete", "optional", "forbid", "stat", "max_lines"),
    "depends_on",
)
_OVERVIEWS = ("readme.md", "index.md", "overview.md", "00-readme.md", "00-overview.md")
_CLAIMS_A_TASK = regex(r"(?im)^ {0,4}(?:subject|log[_ -]row|create|modify|delete|forbid) ?:")
_SUBJECT_LINE = regex(r"(?im)^ {0,4}subject ?:(.*)")


def read(document: Document) -> list[Task]:
    fields = find_fields(document.whole)
    if "commit subject" not in fields:
        is_task_like = fields.keys() & {"branch", "log row", "commit message"} or lists_changes(document)
        if not is_task_like or not find_file_lists(document.whole):
            return []
        if name_of(document.path).lower() in _OVERVIEWS and not subjects_in_steps(document.whole):
            return []  # a milestone's page gives the branch of its tasks, and may speak of their files

    def read_contract(task: Task, contract: Contract) -> None:
        from onplan.plan.dialects.main_contract import read_from_text

        read_from_text(task, contract, fields)

    task = Task(DIALECT, document.whole, *document.title, read_contract)
    read_task_fields(task, fields)
    task.subjects = task.subjects or subjects_in_steps(task.section)
    return [task]


def read_front_matter(document: Document) -> list[Task]:
    if not document.front_matter or not _CLAIMS_A_TASK.search(document.front_text):
        return []
    keys: dict[str, Node] = {}
    fields = find_fields(document.whole)

    def read_contract(task: Task, contract: Contract) -> None:
        from onplan.plan.dialects.main_contract import read_with_front_matter

        read_with_front_matter(task, contract, fields, keys)

    first_line = document.front_matter[0] + 2
    task = Task(DIALECT, document.whole, document.title[0], 1, read_contract)
    read_task_fields(task, fields)
    try:
        keys |= _known_keys(load(document.front_text, first_line))
        _read_head_keys(keys, task)
    except InputError as error:
        task.failure = fault_from(error)
        if subject := _SUBJECT_LINE.search(document.front_text):  # enough to tie its commit to the fault
            task.subjects = {subject[1].strip().strip("\"'"): first_line}
    return [task]


def _known_keys(root: Node) -> dict[str, Node]:
    """Other keys are the team's own, unless one is so near a key of ours that it must be a slip."""
    found = {}
    for key, node in root.mapping("the front matter").items():
        name = key.lower().replace("-", "_").replace(" ", "_")
        if name in FRONT_KEYS:
            found[name] = node
        elif name not in ("created", "modified", "deleted") and (hint := did_you_mean(name, FRONT_KEYS, 0.82)):
            raise InputError(f"unknown front matter key {key!r}{hint}", node.line)
    return found


def _read_head_keys(keys: dict[str, Node], task: Task) -> None:
    if "subject" in keys:
        task.subjects = {canonical(item.text("subject")): item.line for item in keys["subject"].items()}
    if "branch" in keys and keys["branch"].value:
        task.branch, task.branch_line = keys["branch"].text("branch"), keys["branch"].line
    if "log_row" in keys and keys["log_row"].value:
        task.log_row, task.log_row_line = canonical(keys["log_row"].text("log_row")), keys["log_row"].line


DIALECT = Dialect("main", read_front_matter, read, grants_step_files=True, has_exact_lists=True)
