"""GSD: a whole plan file is one task, and a commit names it by its scope, as in `feat(03-02):`.

That is a phase's plan, such as `03-02-PLAN.md`, a quick task's plan, or in GSD-2 a slice's `TNN-PLAN.md`.
"""

from onplan.base.paths import folder_of, is_in_folder, name_of
from onplan.base.text import regex
from onplan.plan import on_demand
from onplan.plan.model import Dialect, Task, TaskHead
from onplan.plan.parts.gsd_ids import PLAN_ID, phase_and_number
from onplan.syntax.markdown import Document

_RECORD_NAME = regex(r"(?:^|-)[A-Z]{3,30}\.md$")
_ABOUT_A_PLAN = regex(r"(?:-(?:OUTLINE|SUMMARY|PLAN-REVIEWS?|PLAN-CHECK)|\.pre-bounce)\.md$|(?:^|-)SUMMARY-\d")
_SCOPE = regex(r"\w{1,20}\(([^()]{1,80})\)!?:")
_QUICK_PATH = regex(r"(?i)(?:^|/)quick/(\d{6}-[a-z0-9]{3}|\d{1,4})(?:-[^/]*)?/(?:[^/]*-)?PLAN\.md$")
_QUICK_SCOPE = regex(r"(?i)(?:(?:quick[-/])?(\d{6}-[a-z0-9]{3})|quick[-/]([a-z0-9]{3}|\d{1,4}))(?:-\d\d)?")
_SLICE_PATH = regex(r"(?:^|/)(M\d{1,4})[^/]*/slices/(S\d{1,3})/tasks/(T\d{1,3})-PLAN\.md$")
_SLICE_SCOPE = regex(r"(?:(M\d{1,4})[\w-]{0,20}/)?(S\d{1,3}/T\d{1,3})")
_WAVE = regex(r"(?m)^wave: *['\"]?(\d{1,4})")
_LEADING_ZEROS = regex(r"(?<!\d)0+(?=\d)")


def _name(*parts: str) -> str:
    """Return the one spelling of an id, so that `03-02` and `3-2` name the same task."""
    return "gsd " + _LEADING_ZEROS.sub("", " ".join(parts).lower())


def named_in(subject: str) -> list[str]:
    """Return the name of the task that a subject's scope, or the value of the trailer, cites."""
    found = _SCOPE.match(subject) if ")" in subject else None
    scope = found[1] if found else None
    if "/T" in subject and (task := _SLICE_SCOPE.fullmatch(scope or subject)):  # a trailer's value has no scope
        return [_name(*filter(None, task.groups()))]
    if not scope:
        return []
    if quick := _QUICK_SCOPE.fullmatch(scope):
        return [_name("quick", quick[1] or quick[2])]
    phase = PLAN_ID.fullmatch(scope)
    return [_name(phase[1], phase[2])] if phase else []


def is_record(path: str) -> bool:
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


def find_declared(document: Document) -> list[TaskHead]:
    """Return the plan's one task, if the file's path is that of a slice's task, a quick task or a phase's plan."""
    path = document.path
    if "plan" not in name_of(path).lower():
        return []
    if place := _SLICE_PATH.search(path):
        milestone, scope = place[1], f"{place[2]}/{place[3]}"
        names, aliases = [_name(scope), _name(milestone, scope)], [scope, f"{milestone}/{scope}"]
        return [_head(_SECOND_VERSION, document, document.title[0], names, aliases)]
    is_tagged = document.front_matter or "<task" in document.lowered or "<files>" in document.lowered
    if (quick := _QUICK_PATH.search(path)) and (is_tagged or is_in_folder(path, ".planning")):
        names = [_name("quick", text) for text in dict.fromkeys([quick[1], quick[1].rpartition("-")[2]])]
        aliases = [f"quick-{quick[1]}", quick[1]]
    elif is_tagged and (parts := phase_and_number(path)):
        names, aliases = [_name(*parts)], ["-".join(parts)]
    else:
        return []
    return [_head(DIALECT, document, f"Plan {aliases[0]}" if is_tagged else document.title[0], names, aliases)]


def _head(dialect: Dialect, document: Document, title: str, names: list[str], aliases: list[str]) -> TaskHead:
    """Return the head of the plan's one task. The first line of an `<objective>` is a better title than `title`."""
    objective = document.prose.partition("<objective>")[2].strip().partition("\n")[0][:200]
    section = document.whole
    subjects = on_demand.subjects_in_steps(section) if "git commit" in document.text else {}
    return TaskHead(
        dialect,
        section,
        objective or title,
        1,
        on_demand.read_contract,
        subjects=subjects,
        names=names,
        aliases=aliases,
    )


def _summaries_of(plan: str) -> list[str]:
    """Return the paths that GSD takes for a plan's summary. A plan that only verifies leaves no other trace."""
    stem = name_of(plan)[: -len(".md")]
    at = stem.upper().rindex("PLAN") if stem.upper().endswith("PLAN") else stem.upper().index("PLAN")
    stems = [f"{stem[:at]}SUMMARY{stem[at + len('PLAN') :]}", f"{stem}-SUMMARY"]
    if parts := phase_and_number(plan):
        stems.append("-".join([*parts, "SUMMARY"]))
    return [f"{folder_of(plan)}{name}.md" for name in dict.fromkeys(stems)]


def _workstream(task: Task) -> str:
    """Return the folder of the task's workstream or else of its project. Each counts its phases from 1."""
    above, folder, below = task.plan.partition("/workstreams/")
    return above + folder + below.partition("/")[0] if folder else task.project


def _wave(task: Task) -> str | None:
    """Return the plan's wave within its phase."""
    wave = _WAVE.search(task.section.document.front_text)
    return (
        f"{task.names[0].rpartition(' ')[0]} wave {int(wave[1])}" if wave and " quick " not in task.names[0] else None
    )


DIALECT = Dialect(
    "gsd",
    find_declared=find_declared,
    is_record=is_record,
    named_in=named_in,
    trailers=("gsd-task:",),
    how_to_name=lambda task: f"its scope, as in `feat({task.aliases[0]}): ...`",
    summaries_of=_summaries_of,
    stream_of=_workstream,
    parallel_group=_wave,
    bookkeeping=(".planning/",),
    step_files=on_demand.step_files,
    open_ended=True,
)
_SECOND_VERSION = DIALECT._replace(bookkeeping=(".gsd/",))
