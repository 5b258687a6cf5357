"""The main dialect: one task a file, with its fields in the text or in front matter."""

from onplan.base.errors import InputError
from onplan.base.paths import name_of
from onplan.base.text import canonical, did_you_mean, regex
from onplan.plan.file_list.anywhere import FilesAnywhere
from onplan.plan.file_list.lists import find_file_lists, lists_changes, read_task_lists
from onplan.plan.file_list.tagged import listed_paths
from onplan.plan.model import Action, Contract, Dialect, Number, Quantity, Task, fault_from
from onplan.plan.parts.ceilings import read_ceilings
from onplan.plan.parts.content import read_content
from onplan.plan.parts.copies import read_copies
from onplan.plan.parts.edits import read_edits
from onplan.plan.parts.fields import find_fields, read_task_fields, read_terms
from onplan.plan.parts.git_steps import planned_subjects, staged_files
from onplan.plan.parts.numbers import read_stats
from onplan.plan.parts.step_files import step_files
from onplan.syntax.markdown import Document
from onplan.syntax.safe_yaml import Node, load

FRONT_KEYS = (
    *("subject", "branch", "log_row", "create", "modify", "delete", "optional", "forbid", "stat", "max_lines"),
    "depends_on",
)
_LISTS: dict[str, Action] = {"create": "create", "modify": "modify", "delete": "delete", "optional": "any"}
_OVERVIEWS = ("readme.md", "index.md", "overview.md", "00-readme.md", "00-overview.md")
_TOTALS: dict[str, Quantity] = {"files": "files", "added": "added", "removed": "removed"}
_CLAIMS_A_TASK = regex(r"(?im)^ {0,4}(?:subject|log[_ -]row|create|modify|delete|forbid) ?:")
_SUBJECT_LINE = regex(r"(?im)^ {0,4}subject ?:(.*)")


def read(document: Document) -> list[Task]:
    fields = find_fields(document.whole)
    if "commit subject" not in fields:
        is_task_like = fields.keys() & {"branch", "log row", "commit message"} or lists_changes(document)
        if not is_task_like or not find_file_lists(document.whole):
            return []
        if name_of(document.path).lower() in _OVERVIEWS and not planned_subjects(document.whole):
            return []  # a milestone's page gives the branch of its tasks, and may speak of their files

    def read_contract(task: Task, contract: Contract) -> None:
        _read_text(task, contract)
        read_terms(contract, fields)
        if "commit subject" not in fields and not contract.is_closed:
            _allow_files_elsewhere(document, contract)

    task = Task(DIALECT, document.whole, *document.title, read_contract)
    read_task_fields(task, fields)
    task.subjects = task.subjects or planned_subjects(task.section)
    return [task]


def _allow_files_elsewhere(document: Document, contract: Contract) -> None:
    """A plan that only resembles this dialect may list more files in a plain plan's ways."""
    elsewhere, known = Contract(), {listed.path for listed in (*contract.files, *contract.forbidden)}
    FilesAnywhere(document).add_to(elsewhere)
    contract.files += [listed._replace(required=False) for listed in elsewhere.files if listed.path not in known]


def _read_text(task: Task, contract: Contract) -> None:
    if contract.list_line is None:
        read_task_lists(task.section, contract)
    read_stats(task.section, contract)
    read_ceilings(task.section, contract)
    read_edits(task.section, contract, task.log_path)
    contract.staged = staged_files(task.section)
    read_copies(task, contract)
    read_content(task.section, contract)


def read_front_matter(document: Document) -> list[Task]:
    if not document.front_matter or not _CLAIMS_A_TASK.search(document.front_text):
        return []
    keys: dict[str, Node] = {}
    fields = find_fields(document.whole)

    def read_contract(task: Task, contract: Contract) -> None:
        read_terms(contract, fields)
        _read_keys(keys, contract)
        _read_text(task, contract)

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


def _read_keys(keys: dict[str, Node], contract: Contract) -> None:
    for name, node in keys.items():
        if name in _LISTS:
            contract.list_line = contract.list_line or node.line
            contract.files += listed_paths(node, name, _LISTS[name], name != "optional")
        elif name == "forbid":
            contract.forbidden += listed_paths(node, name, "any", False)
        elif name == "stat":
            for what, value in node.fields("stat", _TOTALS).items():
                contract.numbers.append(Number(None, _TOTALS[what], value.number(f"stat.{what}"), value.line))
        elif name == "max_lines" and node.value:
            contract.max_lines, contract.limit_line = node.number(name, 1), node.line
        elif name == "depends_on":
            contract.depends_on |= {item.text(name): item.line for item in node.items()}


DIALECT = Dialect("main", read_front_matter, read, step_files=step_files, has_exact_lists=True)
