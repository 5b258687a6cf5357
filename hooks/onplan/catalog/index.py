"""Every version of a plan that a run meets, by the keys that find its tasks. Each is read whole, once."""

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

FAULTY = "faulty"  # the key of a file that has a fault in place of tasks
HAS_TASKS, GOVERNS = "has tasks", "governs"
_KEPT_BYTES = 32 * limits.MIB  # of plan text; parsed and folded, it takes about three times as much
_OPEN_PLANS = 16  # the latest ones used, which are not folded
_STORE_FROM = 3  # plans; fewer are read again faster than the index is written
_STORED_OLD_VERSIONS = 2_000

Version = tuple[str, str]  # a path and a blob


class Summary(NamedTuple):
    """What the index keeps of a plan."""

    subjects: list[str]
    keys: list[str]


class PlanIndex:
    def __init__(
        self, config: Config, blobs: Contents, store: CacheFile | None = None, contracts: ContractCache | None = None
    ) -> None:
        self.config = config
        self.contracts = contracts
        self.folders = config.plan_folders
        self.summaries: dict[Version, Summary] = {}
        self.by_key: dict[str, list[Version]] = {}
        self._blobs = blobs
        self._store = store
        self._uncommitted: dict[str, bytes] = {}
        self._unstored = self._most_plans = 0
        self._parsed: dict[Version, Plan] = {}  # the most recently opened last
        self._open: dict[Version, Plan] = {}
        self._last_read: dict[str, Version] = {}
        self._parsed_bytes = 0
        stored_for, stored = store.load() if store else (None, b"")
        if stored_for == self._layout:
            for version, fields in marshal.loads(stored).items():
                self._add(version, Summary(*fields))

    def plan(self, path: str, oid: str) -> Plan:
        version = (path, oid)
        if version in self._open:
            return self._parsed[version]
        if version not in self._parsed:
            self._parsed[version] = self._read(version)
            self._parsed_bytes += self._parsed[version].weight
        plan = self._parsed[version] = self._parsed.pop(version)
        self._open[version] = plan
        if len(self._open) > _OPEN_PLANS:
            for task in self._open.pop(next(iter(self._open))).tasks[:1]:
                task.section.document.fold()
        while self._parsed_bytes > _KEPT_BYTES and (oldest := next(iter(self._parsed))) not in self._open:
            self._parsed_bytes -= self._parsed.pop(oldest).weight
        return plan

    def _read(self, version: Version) -> Plan:
        path, oid = version
        data = self._uncommitted[oid] if oid in self._uncommitted else self._blobs.read(oid, limits.PLAN_BYTES)
        last = self._last_read.get(path, version)
        earlier, self._last_read[path] = self._parsed.get(last), version
        cached_contract = partial(self.contracts.find, oid) if self.contracts else None
        plan = read_plan(path, data, self.folders, self.config.log_path, earlier, cached_contract)
        if earlier and earlier.tasks is plan.tasks:
            plan.by_key, summary = earlier.by_key, self.summaries[last]
        else:
            plan.by_key = _by_key(plan)
            marks = [HAS_TASKS] if plan.tasks else [FAULTY] if plan.faults else []
            marks += [GOVERNS] if plan.governs else []
            summary = Summary([s for task in plan.tasks for s in task.subjects], [*plan.by_key, *marks])
        if version not in self.summaries:
            self._add(version, summary)
            self._unstored += 1
        return plan

    def add_uncommitted(self, path: str, name: str, data: bytes) -> None:
        """A version that git does not hold. The name stands in for its blob's id."""
        self._uncommitted[name] = data
        self.plan(path, name)

    def learn(self, plans: Mapping[str, str]) -> None:
        """Reads those of the plans that are not indexed yet."""
        fresh = sorted(path for path, oid in plans.items() if (path, oid) not in self.summaries)
        for path in self._blobs.expecting(fresh, lambda path: [plans[path]]):
            self.plan(path, plans[path])

    def store(self, plans: Mapping[str, str]) -> None:
        """Keeps the index for the next run, less the versions that were first read longest ago."""
        self._most_plans = max(self._most_plans, len(plans))
        if self._store and self._unstored >= _STORE_FROM:
            versions = list(self.summaries)[-(self._most_plans + _STORED_OLD_VERSIONS) :]
            self._store.save(self._layout, marshal.dumps({v: tuple(self.summaries[v]) for v in versions}))
            self._unstored = 0

    @property
    def _layout(self) -> str:
        """Ids depend on where the plan folders are."""
        return "folders-" + ascii(self.folders).encode().hex()

    def _add(self, version: Version, summary: Summary) -> None:
        self.summaries[version] = summary
        for key in summary.keys:
            self.by_key.setdefault(key, []).append(version)


def _by_key(plan: Plan) -> dict[str, list[Task]]:
    found: dict[str, list[Task]] = {}
    for task in plan.tasks:
        for key in dict.fromkeys(keys_of_task(task)):
            found.setdefault(key, []).append(task)
    return found
