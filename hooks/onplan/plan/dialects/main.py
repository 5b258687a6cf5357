"""The main dialect: one task a file, with its fields in the text or in front matter."""

from onplan.base.errors import InputError
from onplan.base.paths import name_of
from onplan.base.text import did_you_mean, regex
from onplan.plan import on_demand
from onplan.plan.blocks import FRONT_KEYS, key_name, name_by_key, onplan_blocks, subject_in_broken_yaml, unseen_blocks
from onplan.plan.contract import fault_from
from onplan.plan.model import Dialect, TaskHead
from onplan.plan.parts.fields import Fields, branch_in, find_fields, log_row_in, subjects_in
from onplan.syntax.markdown import Document
from onplan.syntax.safe_yaml import Node, load

_OVERVIEWS = ("readme.md", "index.md", "overview.md", "00-readme.md", "00-overview.md")
_CLAIMS_A_TASK = regex(r"(?im)^ {0,4}(?:subject|log[_ -]row|create|modify|delete|forbid) ?:")


def find(document: Document) -> list[TaskHead]:
    """Return the task of a plan that has a `Commit subject:`, or else has other signs of this dialect."""
    fields = find_fields(document.whole)
    if "commit subject" not in fields and not _resembles_a_task(document, fields):
        return []
    return [_head(document, document.title[1], subjects_in(fields) or on_demand.subjects_in_steps(document.whole))]


def find_by_block(document: Document) -> list[TaskHead]:
    """Return the task of a file that no dialect knows, but that has an `onplan` block."""
    if not onplan_blocks(document.whole) and not any(unseen_blocks(document)):
        return []
    return [_head(document, document.title[1], on_demand.subjects_in_steps(document.whole))]


def _head(document: Document, line: int, subjects: dict[str, int]) -> TaskHead:
    fields = find_fields(document.whole)
    return TaskHead(
        DIALECT,
        document.whole,
        document.title[0],
        line,
        on_demand.read_contract,
        subjects=subjects,
        branch=branch_in(fields),
        log_row=log_row_in(fields),
    )


def _resembles_a_task(document: Document, fields: Fields) -> bool:
    """Return True if it has a file list under a standard title, and one of our fields or labels such as `Modify:`."""
    if not on_demand.find_file_lists(document.whole):
        return False
    if not (fields.keys() & {"branch", "log row", "commit message"} or on_demand.has_change_labels(document)):
        return False
    # A milestone's page gives the branch of its tasks, and may speak of their files.
    return name_of(document.path).lower() not in _OVERVIEWS or bool(on_demand.subjects_in_steps(document.whole))


def find_declared(document: Document) -> list[TaskHead]:
    """Return the task that our front matter declares. A key there replaces the field of the same name."""
    if not document.front_matter or not _CLAIMS_A_TASK.search(document.front_text):
        return []
    head = _head(document, 1, subjects_in(find_fields(document.whole)))
    first_line, head.front_keys = document.front_matter[0] + 2, {}
    try:
        head.front_keys = _known_keys(load(document.front_text, first_line))
        for name, node in head.front_keys.items():
            name_by_key(head, name, node)
    except InputError as error:
        head.failure = fault_from(error)
        if (subject := subject_in_broken_yaml(document.front_text)) is not None:
            head.subjects = {subject: first_line}
    return [head]


def _known_keys(root: Node) -> dict[str, Node]:
    """Return our keys of the front matter. Any other is the team's own, unless it is so near ours as to be a slip."""
    found = {}
    for key, node in root.mapping("the front matter").items():
        name = key_name(key)
        if name in FRONT_KEYS:
            found[name] = node
        elif name not in ("created", "modified", "deleted") and (hint := did_you_mean(name, FRONT_KEYS, 0.82)):
            raise InputError(f"unknown front matter key {key!r}{hint}", node.line)
    return found


DIALECT = Dialect("main", find_declared, find, step_files=on_demand.step_files, has_exact_lists=True)
