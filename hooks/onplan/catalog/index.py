"""Reads each version of a plan that a run meets, and remembers which keys find its tasks."""

import marshal
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from onplan.base import limits
from onplan.catalog.contract_cache import ContractCache
from onplan.catalog.keys import keys_of_task
from onplan.change import CacheFile, Contents
from onplan.config import Config
from onplan.plan.model import Plan, Task
from onplan.plan.reader import read_plan

# Keys of a plan as a whole. A faulty one has a fault in place of tasks.
FAULTY, HAS_TASKS, GOVERNS = "faulty", "has tasks", "governs"
_KEPT_BYTES = 32 * limits.MIB  # of plan text; parsed and folded, it takes about three times as much
_OPEN_PLANS = 16  # the latest ones used, which are not folded
_STORE_FROM = 3  # plans; fewer are read again faster than the index is written
_STORED_OLD_VERSIONS = 2_000

Version = tuple[str, str]  # a path and a blob id


class Summary(NamedTuple):
    """What the index keeps of a plan for good, and caches between runs."""

    subjects: list[str]
    keys: list[str]


class _Parsed(NamedTuple):
    """A plan in memory. It may be dropped to save room, and is then read again at need."""

    plan: Plan
    tasks_by_key: dict[str, list[Task]]


class PlanIndex:
    """Every version of a plan that has been read, by its keys. All the catalogs of one config share it."""

    def __init__(
        self, config: Config, blobs: Contents, cache: CacheFile | None = None, contracts: ContractCache | None = None
    ) -> None:
        self.config = config
        self.contracts = contracts
        self.folders = config.plan_folders
        self.summaries: dict[Version, Summary] = {}
        self.by_key: dict[str, list[Version]] = {}
        self._blobs = blobs
        self._cache = cache
        self._uncommitted: dict[str, bytes] = {}
        self._uncached_count = 0
        self._most_plans = 0  # in any one catalog
        self._parsed: dict[Version, _Parsed] = {}  # the most recently opened last
        self._parsed_bytes = 0
        self._open: dict[Version, _Parsed] = {}
        self._last_read: dict[str, Version] = {}  # for each path
        cached_for, cached = cache.load() if cache else (None, b"")
        if cached_for == self._cache_key:
            for version, fields in marshal.loads(cached).items():
                self._add(version, Summary(*fields))

    def plan(self, path: str, oid: str) -> Plan:
        return self._opened((path, oid)).plan

    def tasks_with(self, key: str, path: str, oid: str) -> list[Task]:
        """Return the tasks of one version of a plan that have the key."""
        return self._opened((path, oid)).tasks_by_key.get(key, [])

    def add_uncommitted(self, path: str, name: str, data: bytes) -> None:
        """Index a version that git does not hold. The name stands in for its blob id."""
        self._uncommitted[name] = data
        self.plan(path, name)

    def learn(self, plans: Mapping[str, str]) -> None:
        """Read those of the plans that are not indexed yet."""
        fresh = sorted(path for path, oid in plans.items() if (path, oid) not in self.summaries)
        for path in self._blobs.expecting(fresh, lambda path: [plans[path]]):
            self.plan(path, plans[path])

    def store(self, plans: Mapping[str, str]) -> None:
        """Cache the index for the next run, less the versions that were first read longest ago."""
        self._most_plans = max(self._most_plans, len(plans))
        if self._cache and self._uncached_count >= _STORE_FROM:
            versions = list(self.summaries)[-(self._most_plans + _STORED_OLD_VERSIONS) :]
            self._cache.save(self._cache_key, marshal.dumps({v: tuple(self.summaries[v]) for v in versions}))
            self._uncached_count = 0

    def _opened(self, version: Version) -> _Parsed:
        if version in self._open:
            return self._open[version]
        parsed = self._parsed.pop(version, None)
        if not parsed:
            parsed = self._read(version)
            self._parsed_bytes += parsed.plan.weight
        self._parsed[version] = self._open[version] = parsed
        self._save_memory()
        return parsed

    def _save_memory(self) -> None:
        """Fold the plan that was opened longest ago, and drop the oldest ones if all together are too large."""
        if len(self._open) > _OPEN_PLANS and (tasks := self._open.pop(next(iter(self._open))).plan.tasks):
            tasks[0].section.document.fold()
        while self._parsed_bytes > _KEPT_BYTES and (oldest := next(iter(self._parsed))) not in self._open:
            self._parsed_bytes -= self._parsed.pop(oldest).plan.weight

    def _read(self, version: Version) -> _Parsed:
        path, oid = version
        data = self._uncommitted[oid] if oid in self._uncommitted else self._blobs.read(oid, limits.PLAN_BYTES)
        last_version = self._last_read.get(path, version)
        last, self._last_read[path] = self._parsed.get(last_version), version
        cached_contract = partial(self.contracts.find, oid) if self.contracts else None
        plan = read_plan(path, data, self.folders, self.config.log_path, last.plan if last else None, cached_contract)
        if last and last.plan.tasks is plan.tasks:  # only ticks differ
            tasks_by_key, summary = last.tasks_by_key, self.summaries[last_version]
        else:
            tasks_by_key = _tasks_by_key(plan)
            summary = Summary([s for task in plan.tasks for s in task.subjects], [*tasks_by_key, *_keys_of_plan(plan)])
        if version not in self.summaries:
            self._add(version, summary)
            self._uncached_count += 1
        return _Parsed(plan, tasks_by_key)

    @property
    def _cache_key(self) -> str:
        """A cache is good only for the same plan folders, since ids depend on them."""
        return "folders-" + ascii(self.folders).encode().hex()

    def _add(self, version: Version, summary: Summary) -> None:
        self.summaries[version] = summary
        for key in summary.keys:
            self.by_key.setdefault(key, []).append(version)


def _keys_of_plan(plan: Plan) -> list[str]:
    if plan.governs:
        return [HAS_TASKS, GOVERNS]
    if plan.tasks:
        return [HAS_TASKS]
    return [FAULTY] if plan.faults else []


def _tasks_by_key(plan: Plan) -> dict[str, list[Task]]:
    found: dict[str, list[Task]] = {}
    for task in plan.tasks:
        for key in dict.fromkeys(keys_of_task(task)):
            found.setdefault(key, []).append(task)
    return found
