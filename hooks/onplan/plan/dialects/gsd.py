"""GSD: a whole plan file is one task, and a commit names it by its scope, as in `feat(03-02):`.

That is a phase's plan, such as `03-02-PLAN.md`, a quick task's plan, or in GSD-2 a slice's `TNN-PLAN.md`. Its files
are in keys of its front matter, in `<files>` tags, and in GSD-2 under `Expected Output`.
"""

from functools import partial

from onplan.base.paths import folder_of, is_in_folder, name_of
from onplan.base.text import regex
from onplan.plan.contract import Contract, Fault
from onplan.plan.model import Dialect, Task
from onplan.plan.prose.fields import NOTHING
from onplan.syntax.markdown import Document

_NUMBER = r"\d{1,3}[a-z]?(?:\.\d{1,3}[a-z]?){0,4}"
_PHASE = rf"((?:[a-z]{{1,2}}|(?-i:[A-Z]{{1,6}})-)?{_NUMBER})"
_SLUG = r"(?:-[^/]{1,120})?"

# In each, the first group is the phase and the second is the plan.
_PLAN_ID = regex(rf"(?i){_PHASE}-({_NUMBER})(?:-PLAN(?:\.md)?)?")
_PLAN_PATHS = (
    regex(rf"(?i)(?:^|/){_PHASE}-({_NUMBER})-(?:[\w-]{{1,80}}-)?PLAN\.md$"),  # 03-02-PLAN.md
    regex(rf"(?i)(?:^|/){_PHASE}-PLAN-({_NUMBER}){_SLUG}\.md$"),  # 3-PLAN-02-totals.md
    regex(rf"(?i)(?:^|/){_PHASE}{_SLUG}/plans/PLAN-({_NUMBER}){_SLUG}\.md$"),  # 03-cart/plans/PLAN-02-totals.md
)
_PLAN_NUMBER = regex(rf"(?i){_NUMBER}")

_RECORD_NAME = regex(r"(?:^|-)[A-Z]{3,30}\.md$")
_ABOUT_A_PLAN = regex(r"(?:-(?:OUTLINE|SUMMARY|PLAN-REVIEWS?|PLAN-CHECK)|\.pre-bounce)\.md$|(?:^|-)SUMMARY-\d")
_SCOPE = regex(r"\w{1,20}\(([^()]{1,80})\)!?:")
_QUICK_PATH = regex(r"(?i)(?:^|/)quick/(\d{6}-[a-z0-9]{3}|\d{1,4})(?:-[^/]*)?/(?:[^/]*-)?PLAN\.md$")
_QUICK_SCOPE = regex(r"(?i)(?:(?:quick[-/])?(\d{6}-[a-z0-9]{3})|quick[-/]([a-z0-9]{3}|\d{1,4}))(?:-\d\d)?")
_SLICE_PATH = regex(r"(?:^|/)(M\d{1,4})[^/]*/slices/(S\d{1,3})/tasks/(T\d{1,3})-PLAN\.md$")
_SLICE_SCOPE = regex(r"(?:(M\d{1,4})[\w-]{0,20}/)?(S\d{1,3}/T\d{1,3})")
_WAVE = regex(r"(?m)^wave: *['\"]?(\d{1,4})")
_LEADING_ZEROS = regex(r"(?<!\d)0+(?=\d)")
_OUTPUT = regex(r"(?i)expected outputs?")


def find_declared(document: Document) -> list[Task]:
    """Return the plan's one task, if the file's path is that of a slice's task, a quick task or a phase's plan."""
    path = document.path
    if "plan" not in name_of(path).lower():
        return []
    if place := _SLICE_PATH.search(path):
        milestone = place[1]
        scope = f"{place[2]}/{place[3]}"
        names = [_name(scope), _name(milestone, scope)]
        aliases = [scope, f"{milestone}/{scope}"]
        return [_task(_SECOND_VERSION, document, document.title[0], names, aliases)]
    is_tagged = document.front_matter or "<task" in document.lowered or "<files>" in document.lowered
    quick = _QUICK_PATH.search(path)
    parts = _phase_and_number(path) if is_tagged and not quick else None
    if quick and (is_tagged or is_in_folder(path, ".planning")):
        names = [_name("quick", text) for text in dict.fromkeys([quick[1], quick[1].rpartition("-")[2]])]
        aliases = [f"quick-{quick[1]}", quick[1]]
    elif parts:
        names = [_name(*parts)]
        aliases = ["-".join(parts)]
    else:
        return []
    return [_task(DIALECT, document, f"Plan {aliases[0]}" if is_tagged else document.title[0], names, aliases)]


def _task(dialect: Dialect, document: Document, title: str, names: list[str], aliases: list[str]) -> Task:
    """Return the plan's one task. The first line of an `<objective>` is a better title than `title`."""
    objective = document.prose.partition("<objective>")[2].strip().partition("\n")[0][:200]
    subjects = {}
    if "git commit" in document.text:
        from onplan.plan.prose.commands import planned_subjects

        subjects = planned_subjects(document.whole)
    return Task(dialect, document.whole, objective or title, 1, subjects=subjects, names=names, aliases=aliases)


def _phase_and_number(path: str) -> tuple[str, str] | None:
    """Return the two parts of the id that a plan's path gives it, or None if it is not named as a phase's plan is."""
    for form in _PLAN_PATHS if "plan-" in name_of(path).lower() else _PLAN_PATHS[:1]:
        if found := form.search(path):
            return found[1], found[2]
    return None


def _name(*parts: str) -> str:
    """Return the one spelling of an id, so that `03-02` and `3-2` name the same task."""
    return "gsd " + _LEADING_ZEROS.sub("", " ".join(parts).lower())


def named_in(subject: str) -> list[str]:
    """Return the name of the task that a subject's scope, or the value of the trailer, cites."""
    found = _SCOPE.match(subject) if ")" in subject else None
    scope = found[1] if found else None
    task = _SLICE_SCOPE.fullmatch(scope or subject) if "/T" in subject else None  # a trailer's value has no scope
    if task:
        return [_name(*filter(None, task.groups()))]
    if not scope:
        return []
    if quick := _QUICK_SCOPE.fullmatch(scope):
        return [_name("quick", quick[1] or quick[2])]
    phase = _PLAN_ID.fullmatch(scope)
    return [_name(phase[1], phase[2])] if phase else []


def _only_quotes_tasks(path: str) -> bool:
    """Return True for a summary, review or other record that GSD writes. These quote tasks, but plan nothing."""
    name = name_of(path)
    if not is_in_folder(path, ".planning", ".gsd"):
        return False
    if _ABOUT_A_PLAN.search(name):
        return True
    if not _RECORD_NAME.search(name):
        return False
    is_outline = is_in_folder(path, "slices") and not is_in_folder(path, "tasks")  # of the tasks that follow
    return is_outline or "PLAN" not in name[:-3].split("-")


def _summaries_of(plan: str) -> list[str]:
    """Return the paths that GSD takes for a plan's summary. A plan that only verifies leaves no other trace."""
    stem = name_of(plan)[: -len(".md")]
    at = stem.upper().rindex("PLAN") if stem.upper().endswith("PLAN") else stem.upper().index("PLAN")
    stems = [f"{stem[:at]}SUMMARY{stem[at + len('PLAN') :]}", f"{stem}-SUMMARY"]
    if parts := _phase_and_number(plan):
        stems.append("-".join([*parts, "SUMMARY"]))
    return [f"{folder_of(plan)}{name}.md" for name in dict.fromkeys(stems)]


def _workstream(task: Task) -> str:
    """Return the folder of the task's workstream or else of its project. Each counts its phases from 1."""
    above, folder, below = task.plan.partition("/workstreams/")
    return above + folder + below.partition("/")[0] if folder else task.project


def _wave(task: Task) -> str | None:
    """Return the plan's wave within its phase."""
    wave = _WAVE.search(task.section.document.front_text)
    if not wave or " quick " in task.names[0]:
        return None
    phase = task.names[0].rpartition(" ")[0]
    return f"{phase} wave {int(wave[1])}"


def read_contract(task: Task, contract: Contract, is_second_version: bool = False) -> None:
    from onplan.plan.block_keys import read_blocks
    from onplan.plan.file_list.anywhere import FilesAnywhere, add_files_tags, add_key, front_keys
    from onplan.plan.file_list.lists import read_lists
    from onplan.plan.file_list.titles import find_lists

    document = task.section.document
    for key in front_keys(document, ("files_modified", "files_deleted", "depends_on")):
        if key.name == "depends_on":
            node = key.load()
            for item in node.items():
                if isinstance(item.value, str):
                    _add_dependency(task, contract, item.value, node.line)
        else:
            add_key(contract, key, "delete" if key.name == "files_deleted" else "any")
    add_files_tags(contract, document.text)
    if is_second_version:
        read_lists(contract, find_lists(task.section, _OUTPUT, "expected output"))
    if contract.list_line is None:  # many quick tasks are loose Markdown
        FilesAnywhere(document).add_to(contract)
    read_blocks(task, contract)


def _add_dependency(task: Task, contract: Contract, name: str, line: int) -> None:
    """Add a plan that is named by its id or, within the task's own phase, by its number alone."""
    own = _phase_and_number(task.plan)
    stem = name.removesuffix(".md")
    if found := _PLAN_ID.fullmatch(name):
        contract.depends_on[f"{found[1]}-{found[2]}"] = line
    elif found_by_name := _phase_and_number(f"{stem}.md") or _phase_and_number(f"{stem}-PLAN.md"):
        contract.depends_on["-".join(found_by_name)] = line
    elif own and _PLAN_NUMBER.fullmatch(name):
        phase, own_number = own
        number = name.lstrip("0").zfill(len(own_number))
        if number != own_number:
            contract.depends_on[f"{phase}-{number}"] = line
            contract.loosely_named.add(f"{phase}-{number}")  # its writer may have meant a phase
    elif name.strip().lower() not in ("", *NOTHING):
        problem = f"it depends on {name[:80]}, which is no plan's id, so that is not checked"
        contract.faults.append(Fault(problem, "Name each plan, as in `03-02`.", line, "advice"))


DIALECT = Dialect(
    "gsd",
    read_contract,
    find_declared=find_declared,
    only_quotes_tasks=_only_quotes_tasks,
    named_in=named_in,
    trailers=("gsd-task:",),
    how_to_name=lambda task: f"its scope, as in `feat({task.aliases[0]}): ...`",
    summaries_of=_summaries_of,
    stream_of=_workstream,
    parallel_group=_wave,
    bookkeeping=(".planning/",),
    steps_allow_files=True,
    is_open_ended=True,
)
_SECOND_VERSION = DIALECT._replace(read_contract=partial(read_contract, is_second_version=True), bookkeeping=(".gsd/",))
