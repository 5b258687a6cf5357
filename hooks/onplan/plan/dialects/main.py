"""The main dialect: one task a file, with its fields in the text or in front matter."""

from onplan.base.errors import InputError
from onplan.base.paths import name_of
from onplan.base.text import did_you_mean, regex
from onplan.plan.blocks import FRONT_KEYS, key_name, name_by_key, onplan_blocks, subject_in_broken_yaml, unseen_blocks
from onplan.plan.contract import Contract, fault_from
from onplan.plan.model import Dialect, Task
from onplan.plan.prose.fields import Fields, branch_in, find_fields, log_row_in, subjects_in
from onplan.syntax.markdown import Document
from onplan.syntax.safe_yaml import Node, load

_OVERVIEWS = ("readme.md", "index.md", "overview.md", "00-readme.md", "00-overview.md")
_CLAIMS_A_TASK = regex(r"(?im)^ {0,4}(?:subject|log[_ -]row|create|modify|delete|forbid) ?:")


def find_declared(document: Document) -> list[Task]:
    """Return the task that our front matter declares. A key there replaces the field of the same name."""
    if not document.front_matter or not _CLAIMS_A_TASK.search(document.front_text):
        return []
    task = _task(document, 1, subjects_in(find_fields(document.whole)))
    first_line = document.front_matter[0] + 2
    task.front_keys = {}
    try:
        task.front_keys = _known_keys(load(document.front_text, first_line))
        for name, node in task.front_keys.items():
            name_by_key(task, name, node)
    except InputError as error:
        task.failure = fault_from(error)
        subject = subject_in_broken_yaml(document.front_text)
        if subject is not None:
            task.subjects = {subject: first_line}
    return [task]


def _known_keys(root: Node) -> dict[str, Node]:
    """Return our keys of the front matter. Any other is the team's own, unless it is so near ours as to be a slip."""
    found = {}
    for key, node in root.mapping("the front matter").items():
        name = key_name(key)
        if name in FRONT_KEYS:
            found[name] = node
        elif name not in ("created", "modified", "deleted"):
            hint = did_you_mean(name, FRONT_KEYS, 0.82)
            if hint:
                raise InputError(f"unknown front matter key {key!r}{hint}", node.line)
    return found


def find(document: Document) -> list[Task]:
    """Return the task of a plan that has a `Commit subject:`, or else has other signs of this dialect."""
    fields = find_fields(document.whole)
    if "commit subject" not in fields and not _resembles_a_task(document, fields):
        return []
    return [_task(document, document.title[1], subjects_in(fields) or _subjects_in_steps(document))]


def find_by_block(document: Document) -> list[Task]:
    """Return the task of a file that no dialect knows, but that has an `onplan` block."""
    if not onplan_blocks(document.whole) and not any(unseen_blocks(document)):
        return []
    return [_task(document, document.title[1], _subjects_in_steps(document))]


def _task(document: Document, line: int, subjects: dict[str, int]) -> Task:
    fields = find_fields(document.whole)
    title = document.title[0]
    branch = branch_in(fields)
    return Task(DIALECT, document.whole, title, line, subjects=subjects, branch=branch, log_row=log_row_in(fields))


def _subjects_in_steps(document: Document) -> dict[str, int]:
    from onplan.plan.prose.commands import planned_subjects

    return planned_subjects(document.whole)


def _resembles_a_task(document: Document, fields: Fields) -> bool:
    """Return True if it has a file list under a standard title, and one of our fields or labels such as `Modify:`."""
    from onplan.plan.file_list.titles import find_file_lists, has_change_labels

    if not find_file_lists(document.whole):
        return False
    if not (fields.keys() & {"branch", "log row", "commit message"} or has_change_labels(document)):
        return False
    # A milestone's page gives the branch of its tasks, and may speak of their files.
    return name_of(document.path).lower() not in _OVERVIEWS or bool(_subjects_in_steps(document))


def read_contract(task: Task, contract: Contract) -> None:
    """Read the task. The order matters: a key replaces a field, and each reader may use what earlier ones found."""
    from onplan.plan.block_keys import read_blocks, read_key
    from onplan.plan.file_list.task_lists import read_task_lists
    from onplan.plan.prose.commands import read_copies, staged_files
    from onplan.plan.prose.content import read_content
    from onplan.plan.prose.edits import read_edits
    from onplan.plan.prose.numbers import read_ceilings, read_stats
    from onplan.plan.prose.terms import read_terms

    fields = find_fields(task.section)
    read_terms(contract, fields)
    for name, node in (task.front_keys or {}).items():
        read_key(name, node, contract)
    if contract.list_line is None:
        read_task_lists(task.section, contract)
    listed_in_prose = len(contract.files)
    read_blocks(task, contract)
    has_list_in_keys = task.front_keys is not None or len(contract.files) > listed_in_prose
    read_stats(task.section, contract)
    read_ceilings(task.section, contract)
    read_edits(task.section, contract, task.log_path)
    contract.staged = staged_files(task.section)
    read_copies(task, contract)
    read_content(task.section, contract)
    if "commit subject" not in fields and not has_list_in_keys and not contract.is_closed:
        _allow_files_elsewhere(task.section.document, contract)


def _allow_files_elsewhere(document: Document, contract: Contract) -> None:
    """Allow the files that are listed in a plain plan's ways, for a plan that only resembles this dialect."""
    from onplan.plan.file_list.anywhere import FilesAnywhere

    known = {listed.path for listed in (*contract.files, *contract.forbidden)}
    elsewhere = Contract()
    FilesAnywhere(document).add_to(elsewhere)
    contract.files += [listed._replace(required=False) for listed in elsewhere.files if listed.path not in known]
    contract.uses += [use for use in elsewhere.uses if use.rule == "scope" and use.line not in contract.entry_lines]


DIALECT = Dialect("main", read_contract, find_declared, find, lists="exact", steps_allow_files=True)
