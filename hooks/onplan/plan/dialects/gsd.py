"""GSD: a whole plan file is one task, and a commit names it by its scope, as in `feat(03-02):`.

That is a phase's `NN-NN-PLAN.md`, a quick task's plan, or in GSD-2 a slice's `TNN-PLAN.md`.
"""

from collections.abc import Container

from onplan.base.paths import is_in_folder, name_of
from onplan.base.text import regex
from onplan.plan.file_list.starts import find_lists
from onplan.plan.model import Contract, Dialect, Task
from onplan.plan.parts.fields import subjects_in_steps
from onplan.syntax.markdown import Document

_NUMBER = r"\d{1,3}[a-z]?(?:\.\d{1,3}[a-z]?){0,4}"
_ID = rf"((?:[a-z]{{1,2}}|(?-i:[A-Z]{{1,6}})-)?{_NUMBER})-({_NUMBER})"
_FILE_NAME = regex(rf"(?i){_ID}-(?:[\w-]{{1,80}}-)?PLAN\.md")
_RECORD_NAME = regex(r"(?:^|-)[A-Z]{3,30}\.md$")
_SCOPE = regex(r"\w{1,20}\(([^()]{1,80})\)!?:")
_PHASE = regex(rf"(?i){_ID}(?:-PLAN(?:\.md)?)?")
_QUICK_PATH = regex(r"(?i)(?:^|/)quick/(\d{6}-[a-z0-9]{3}|\d{1,4})(?:-[^/]*)?/(?:[^/]*-)?PLAN\.md$")
_QUICK_SCOPE = regex(r"(?i)(?:(?:quick[-/])?(\d{6}-[a-z0-9]{3})|quick[-/]([a-z0-9]{3}|\d{1,4}))(?:-\d\d)?")
_SLICE_PATH = regex(r"(?:^|/)(M\d{1,4})[^/]*/slices/(S\d{1,3})/tasks/(T\d{1,3})-PLAN\.md$")
_SLICE_SCOPE = regex(r"(?:(M\d{1,4})[\w-]{0,20}/)?(S\d{1,3}/T\d{1,3})")
_OUTPUT = regex(r"(?i)expected outputs?")
_LEADING_ZEROS = regex(r"(?<!\d)0+(?=\d)")


def _name(*parts: str) -> str:
    return "gsd " + _LEADING_ZEROS.sub("", " ".join(parts).lower())


def named_in(subject: str) -> list[str]:
    scope = found[1] if ")" in subject and (found := _SCOPE.match(subject)) else ""
    if task := _SLICE_SCOPE.fullmatch(scope or subject) if "/T" in subject else None:
        return [_name(*filter(None, task.groups()))]
    if quick := scope and _QUICK_SCOPE.fullmatch(scope):
        return [_name("quick", quick[1] or quick[2])]
    return [_name(phase[1], phase[2])] if scope and (phase := _PHASE.fullmatch(scope)) else []


def is_record(path: str) -> bool:
    """A summary, review or other record that GSD writes. These quote tasks and commits, but plan nothing."""
    name = name_of(path)
    if not is_in_folder(path, ".planning", ".gsd") or not _RECORD_NAME.search(name):
        return False
    is_outline = is_in_folder(path, "slices") and not is_in_folder(path, "tasks")  # of the tasks that follow
    return is_outline or "PLAN" not in name[:-3].split("-")


def read(document: Document) -> list[Task]:
    if not document.path.lower().endswith("plan.md"):
        return []
    is_tagged = document.front_matter or "<task" in document.lowered or "<files>" in document.lowered
    dialect = DIALECT
    if place := _SLICE_PATH.search(document.path):
        scope, dialect = f"{place[2]}/{place[3]}", _SECOND
        names, aliases = [_name(scope), _name(place[1], scope)], [scope, f"{place[1]}/{scope}"]
    elif (quick := _QUICK_PATH.search(document.path)) and (is_tagged or is_in_folder(document.path, ".planning")):
        names = [_name("quick", text) for text in dict.fromkeys([quick[1], quick[1].rpartition("-")[2]])]
        aliases = [f"quick-{quick[1]}", quick[1]]
    elif is_tagged and (phase := _FILE_NAME.fullmatch(name_of(document.path))):
        names, aliases = [_name(phase[1], phase[2])], [f"{phase[1]}-{phase[2]}"]
    else:
        return []
    objective = document.prose.partition("<objective>")[2].strip().partition("\n")[0][:200]
    heading = document.title[0] if place or not is_tagged else f"Plan {aliases[0]}"
    task = Task(dialect, document.whole, objective or heading, 1, _read_contract)
    task.names, task.aliases = names, aliases
    task.subjects = subjects_in_steps(task.section) if any("git commit" in line for line in document.raw) else {}
    return [task]


def _read_contract(task: Task, contract: Contract) -> None:
    from onplan.plan.file_list.anywhere import FilesAnywhere
    from onplan.plan.file_list.lists import read_lists
    from onplan.plan.file_list.tagged import add_files_tags, add_key, front_keys, value_of

    document = task.section.document
    for name, text, line in front_keys(document, ("files_modified", "files_deleted", "depends_on")):
        node = value_of(text, line)
        if name == "depends_on":
            names = (_PHASE.fullmatch(item.value) for item in node.items() if isinstance(item.value, str))
            contract.depends_on |= {f"{found[1]}-{found[2]}": node.line for found in names if found}
        else:
            add_key(contract, name, node, "delete" if name == "files_deleted" else "any")
    add_files_tags(contract, "\n".join(document.raw))
    if task.dialect is _SECOND:
        read_lists(task.section, contract, find_lists(task.section, _OUTPUT, "expected output"))
    if contract.list_line is None:  # many quick tasks are loose Markdown
        FilesAnywhere(document).add_to(contract)


def _has_summary(task: Task, plan_files: Container[str]) -> bool:
    """A plan that only verifies leaves no work commit, just its summary."""
    return task.plan[: -len("PLAN.md")] + "SUMMARY.md" in plan_files


DIALECT = Dialect(
    "gsd",
    read_declared=read,
    is_record=is_record,
    named_in=named_in,
    trailer="gsd-task:",
    how_to_name=lambda task: f"its scope, as in `feat({task.aliases[0]}): ...`",
    is_shown_done=_has_summary,
    bookkeeping=(".planning/",),
    grants_step_files=True,
    open_ended=True,
)
_SECOND = DIALECT._replace(bookkeeping=(".gsd/",))
