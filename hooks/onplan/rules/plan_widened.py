"""plan-widened: a range that carries out a task does not also loosen it.

Adding a path to a plan in one push and using it in the next passes; doing both in one push fails.
"""

from collections.abc import Iterator

from onplan.base.paths import Patterns, is_single_path
from onplan.change import Tree
from onplan.plan.model import Task
from onplan.rules.case import Rule
from onplan.tasks.scope import Scope
from onplan.verdict import Finding


def compare(old: Task, old_tree: Tree, new: Task, new_tree: Tree, default_limit: int) -> Finding | None:
    if not old.contract.is_readable:
        ways = ["gives it a file list"] if new.contract.is_readable else []
    else:
        ways = list(_loosenings(Scope(old, new_tree, ()), old_tree, Scope(new, new_tree, ()), new_tree, default_limit))
    if not ways:
        return None
    message = f"this range carries out task {new.id} and also loosens its plan: it {'; '.join(ways[:8])}"
    step = "An amendment lands first and on its own, where a reviewer sees it. Stop and report this."
    return Finding("plan-widened", message, step, new.plan, None, new.plan, new.contract.list_line or new.line)


def _loosenings(old: Scope, old_tree: Tree, new: Scope, new_tree: Tree, default_limit: int) -> Iterator[str]:
    was, now = old.contract, new.contract
    new_files = {listed.path: listed for listed in new.files}
    old_names = {listed.path for listed in old.files}
    for path in [*new_files, *(listed.path for listed in now.staged if not now.is_closed)]:
        folders = tuple(name for name in old_names if name.endswith("/"))
        is_covered = old.grants(path) if is_single_path(path) else path in old_names or path.startswith(folders)
        if not is_covered or old.forbids(path):
            yield f"adds {path}"
    for listed in old.files:
        kept = new_files.get(listed.path)
        if listed.required and kept and (not kept.required or listed.action not in ("any", kept.action)):
            yield f"changes what is required of {listed.path}"
        if listed.given and kept and (not kept.given or _given(old_tree, listed.given) != _given(new_tree, kept.given)):
            yield f"changes the given file for {listed.path}"
    still_forbidden = Patterns(listed.path for listed in now.forbidden)
    yield from (f"stops forbidding {listed.path}" for listed in was.forbidden if listed.path not in still_forbidden)
    if was.is_closed and not now.is_closed:
        yield "opens its closed list"
    numbers = {number[:3] for number in now.numbers}
    if any(number[:3] not in numbers for number in was.numbers):
        yield "drops or changes its numbers"
    edits = {(edit.path, edit.before, edit.after) for edit in now.edits}
    for edit in was.edits:
        if (edit.path, edit.before, edit.after) not in edits and edit.path in new_files:
            yield f"drops or changes the edit {edit.label}"
    if (now.max_lines or default_limit) > (was.max_lines or default_limit):
        yield "raises its line limit"
    yield from (f"drops its dependency on {name}" for name in was.depends_on if name not in now.depends_on)
    if old.task.branch and not new.task.branch:
        yield "drops its branch"


def _given(tree: Tree, source: str) -> str | None:
    entry = tree.entry(source)
    return entry.oid if entry else None


RULE = Rule(lambda case: iter(()), ())
