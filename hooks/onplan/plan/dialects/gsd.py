"""GSD: a whole `NN-NN-PLAN.md` is one task, and a commit names it by its scope, as in `feat(03-02):`."""

from collections.abc import Container

from onplan.base.paths import is_in_folder, name_of
from onplan.base.text import regex
from onplan.plan.dialects.main import listed_paths
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.plan.model import Contract, Dialect, Task
from onplan.plan.parts.git_steps import planned_subjects
from onplan.plan.parts.step_files import step_files
from onplan.syntax.markdown import Document, bullet
from onplan.syntax.safe_yaml import load

_ID = r"(\d{1,3}(?:\.\d{1,3})?[a-z]?)-(\d{1,3}(?:\.\d{1,3})?[a-z]?)"
_FILE_NAME = regex(rf"(?i){_ID}-(?:[\w-]{{1,80}}-)?PLAN\.md")
_RECORD_NAME = regex(r"(?:^|-)[A-Z]{3,30}\.md$")
_SCOPE = regex(rf"(?i)\w{{1,20}}\({_ID}\)!?:")
_DEPENDENCY = regex(rf"(?i){_ID}(?:-PLAN(?:\.md)?)?")
_KEY = regex(r"(?im)^(?:files[_-]modified|depends_on) ?:.*(?:\n(?:[ \t#\]-].*)?$)*+")
_FILES_TAG = regex(r"(?i)<files>((?:[^<]|<(?!/?files>))*+)</files>")
_TOP_LEVEL_COMMA = regex(r",(?![^(){}]{0,200}[)}])")


def _name(phase: str, plan: str) -> str:
    return f"gsd {phase.lstrip('0')}-{plan.lstrip('0')}".lower()


def named_in(subject: str) -> list[str]:
    scope = _SCOPE.match(subject) if ")" in subject else None
    return [_name(scope[1], scope[2])] if scope else []


def is_record(path: str) -> bool:
    """A summary, review or other record that GSD writes. These quote tasks and commits, but plan nothing."""
    name = name_of(path)
    return is_in_folder(path, ".planning") and bool(_RECORD_NAME.search(name)) and "PLAN" not in name[:-3].split("-")


def read(document: Document) -> list[Task]:
    name = _FILE_NAME.fullmatch(name_of(document.path)) if document.path.lower().endswith("plan.md") else None
    if not name or not (document.front_matter or "<task" in document.lowered or "<files>" in document.lowered):
        return []
    objective = document.prose.partition("<objective>")[2].strip().partition("\n")[0]
    task = Task(DIALECT, document.whole, objective[:200] or f"Plan {name[1]}-{name[2]}", 1, _read_contract)
    task.names, task.aliases = [_name(name[1], name[2])], [f"{name[1]}-{name[2]}"]
    task.subjects = planned_subjects(task.section) if any("git commit" in line for line in document.raw) else {}
    return [task]


def _read_contract(task: Task, contract: Contract) -> None:
    document = task.section.document
    # Only our two keys go to YAML: the rest is long, and a slip there says nothing about the files.
    for key in _KEY.finditer(document.front_text) if document.front_matter else ():
        line = (document.front_matter or (0, 0))[0] + 2 + document.front_text.count("\n", 0, key.start())
        [(name, node)] = list(load(key[0], line).mapping("the front matter").items())[:1]
        if name.lower() == "depends_on":
            names = (_DEPENDENCY.fullmatch(item.value) for item in node.items() if isinstance(item.value, str))
            contract.depends_on |= {f"{found[1]}-{found[2]}": node.line for found in names if found}
        else:
            contract.list_line, contract.says_none = node.line, node.value == []
            for listed in listed_paths(node, name, "any", True):
                path, _, note = listed.path.partition(" (")
                contract.files.append(listed._replace(path=path) if note.endswith(")") else listed)
    line, counted_to = 1, 0
    text = "\n".join(document.raw)
    for tag in _FILES_TAG.finditer(text):
        line, counted_to = line + text.count("\n", counted_to, tag.start()), tag.start()
        contract.list_line = contract.list_line or line
        for offset, row in enumerate(tag[1].split("\n")):
            item = bullet(row)
            for part in filter(str.strip, _TOP_LEVEL_COMMA.split(item[1] if item else row)):
                add_entry(contract, ListEntry(part.strip(), line + offset))


def _has_summary(task: Task, plan_files: Container[str]) -> bool:
    """A plan that only verifies leaves no work commit, just its summary."""
    return task.plan[: -len("PLAN.md")] + "SUMMARY.md" in plan_files


DIALECT = Dialect(
    "gsd",
    read_declared=read,
    is_record=is_record,
    named_in=named_in,
    how_to_name=lambda task: f"its scope, as in `feat({task.aliases[0]}): ...`",
    is_shown_done=_has_summary,
    bookkeeping=(".planning/",),
    step_files=step_files,
    open_ended=True,
)
