"""The files that a commit changes as planning, though they are no plans: scripts, notes, agents' instructions.

No rule holds them, so a range's report names each one for its reviewer.
"""

from onplan.base.paths import folders_above, name_of
from onplan.catalog.catalog import Catalog
from onplan.config import CONFIG_PATH, is_markdown
from onplan.history.classify.planning import work_paths
from onplan.plan.model import GivenFiles
from onplan.rules.case import Case

_AGENTS_INSTRUCTIONS = ("claude.md", "claude.local.md", "agents.md", "gemini.md", "skill.md", "copilot-instructions.md")


def files_beside_plans(case: Case) -> list[str]:
    """Return the changed paths that pass as planning, less plans, given files, the logs and the config."""
    paths = [path for path in _passed_as_planning(case) if path != CONFIG_PATH and not case.is_log(path)]
    if not paths:
        return []
    catalogs = (case.catalog.after(case.change.files.values()), case.catalog)
    for catalog in catalogs:
        paths = [path for path in paths if instructs_agents(path) or not catalog.plan(path).tasks]
    if not paths:
        return []
    given = _given_among(paths, catalogs[0]) | _given_among(paths, catalogs[1])
    return [path for path in paths if path not in given]


def _passed_as_planning(case: Case) -> list[str]:
    squash = case.identity.squash
    if case.kind in ("planning", "exempt") or (squash and squash.granted):
        work = set(work_paths(case.change, case.config, case.catalog))
        return [path for path in case.change.files if path not in work]
    # A task's commit may write anything among its tool's bookkeeping. Markdown is expected there.
    scopes = [scope for scope in case.scopes if scope.task.has_bookkeeping]
    if not scopes:
        return []
    found = []
    for path in case.change.files:
        is_unusual = not is_markdown(path) or instructs_agents(path)
        if is_unusual and any(scope.task.is_bookkeeping(path) and not scope.lists(path) for scope in scopes):
            found.append(path)
    return found


def instructs_agents(path: str) -> bool:
    """Return True for a file that coding agents obey, which may list files and so look like a plan."""
    return name_of(path).lower() in _AGENTS_INSTRUCTIONS


def _given_among(paths: list[str], catalog: Catalog) -> set[str]:
    """Return the paths that a task hands over, whose plan is in a folder above them."""
    folders = folders_above(paths)
    above = [plan for plan in catalog.governing_plans if plan.rpartition("/")[0] in folders]
    given = GivenFiles(task for plan in above for task in catalog.plan(plan).tasks if task.has_exact_list)
    return {path for path in paths if path in given}
