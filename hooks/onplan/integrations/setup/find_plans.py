"""Finds a checkout's plans, wherever its team keeps them."""

from collections import Counter

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.errors import OnplanError
from onplan.base.paths import Patterns, folder_of, words_of
from onplan.config import DEFAULT_PLANS, Config, is_markdown
from onplan.git.repository import Repository
from onplan.plan.model import Dialect, Plan
from onplan.plan.reader import read_plan

_PLAN_WORDS = (
    "plan",
    "planning",
    "workplan",
    "execplan",
    "specification",
    "task",
    "todo",
    "brief",
    "spec",
    "stories",
    "backlog",
)
_NOT_THE_TEAMS = ("template", "fixture", "example", "sample", "test", "testdata", "testing", "vendor", "skill")


class Discovery:
    def __init__(self, repository: Repository, config: Config) -> None:
        self.dialects: Counter[Dialect] = Counter()  # of plans
        self.tasks = 0
        self.unenforceable: list[Plan] = []
        paths = [path for path in repository.checkout_paths([""]) if is_markdown(path) and path != config.log_path]
        found = []
        for path in paths:
            if path in config.plans or (not config.exists and _may_hold_plans(folder_of(path))):
                plan = self._read(repository, path)
                found += [path] if plan and plan.tasks else []
        elsewhere = sorted({_plans_folder(path) for path in found if path not in config.plans})
        in_use = [pattern for pattern in DEFAULT_PLANS if any(path in Patterns([pattern]) for path in paths)]
        self.patterns = [*in_use, *elsewhere] if elsewhere else list(config.plans.patterns)
        self.folders = [pattern for pattern in self.patterns if any(path in Patterns([pattern]) for path in found)]

    def _read(self, repository: Repository, path: str) -> Plan | None:
        try:
            plan = read_plan(path, read_start(repository.path(path), limits.PLAN_BYTES + 1), [])
        except OnplanError:  # listed, but not on disk: deleted, or outside a sparse checkout
            return None
        self.tasks += len(plan.tasks)
        self.dialects.update(task.dialect for task in plan.tasks[:1])
        self.unenforceable += [plan] if plan.faults else []
        return plan


def _is_named_for(words: tuple[str, ...], path: str) -> bool:
    return any(word in words or word.removesuffix("s") in words for word in words_of(path))


def _may_hold_plans(folder: str) -> bool:
    return _is_named_for(_PLAN_WORDS, folder) and not _is_named_for(
        _NOT_THE_TEAMS, folder.replace("node_modules", "vendor")
    )


def _plans_folder(path: str) -> str:
    """The plan's folder, up to the last part of it that is named for plans."""
    parts = folder_of(path).split("/")
    last = max(n for n, part in enumerate(parts) if _is_named_for(_PLAN_WORDS, part))
    return "/".join(parts[: last + 1]) + "/"
