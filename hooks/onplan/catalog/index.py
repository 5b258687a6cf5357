"""Reads each version of a plan that a run meets, and remembers which keys find its tasks."""

import marshal
from collections.abc import Mapping
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from onplan.base import limits
from onplan.catalog.keys import keys_of_task, possible_keys, spec_key
from onplan.change import CacheFile, Contents
from onplan.config import Config
from onplan.plan.contract import Contract, as_bytes, from_bytes
from onplan.plan.model import Plan, Task
from onplan.plan.reader import plan_name, read_plan

# Keys of a plan as a whole. A faulty one could not be read, and has a fault in place of tasks.
FAULTY, MAY_HAVE_TASKS, GOVERNS = "faulty", "has tasks", "governs"
_KEPT_BYTES = 32 * limits.MIB  # of plan text; parsed and folded, it takes about three times as much
_OPEN_PLANS = 16  # the latest ones used, which are not folded
_STORE_FROM = 3  # plans; fewer are read again faster than the index is written
_STORED_OLD_VERSIONS = 2_000

_Version = tuple[str, str]  # a path and a blob id


class _Indexed(NamedTuple):
    """What the index keeps of a plan for good, and caches between runs.

    A file that is a plain plan or none gets all the keys that it could have, so that it is searched for a list of
    files only when one of them is looked up.
    """

    subjects: list[str]
    keys: list[str]


class _Parsed:
    """A plan in memory. It may be dropped to save room, and is then read again at need."""

    def __init__(self, plan: Plan, same_tasks: "_Parsed | None") -> None:
        self.plan = plan
        self._tasks_by_key: dict[str, list[Task]] = same_tasks._tasks_by_key if same_tasks else {}

    @property
    def tasks_by_key(self) -> dict[str, list[Task]]:
        if not self._tasks_by_key:
            for task in self.plan.tasks:
                for key in dict.fromkeys(keys_of_task(task)):
                    self._tasks_by_key.setdefault(key, []).append(task)
        return self._tasks_by_key


class ContractCache:
    """Keeps the contract of the task in hand between runs, since the hooks need it at each edit and at the commit."""

    def __init__(self, file: CacheFile, log_path: str) -> None:
        self._file = file
        self._log_path = log_path  # a contract depends on it

    def find(self, plan_blob: str, task: Task) -> Contract | None:
        """Return the task's contract, if it is the one that was kept, for this version of its plan."""
        key, data = self._stored
        return from_bytes(data) if key and key == self._key(plan_blob, task) else None

    def keep(self, plan_blob: str, task: Task) -> None:
        """Store the task's contract in place of the last one."""
        key = self._key(plan_blob, task)
        if key != self._stored[0]:
            self._stored = key, as_bytes(task.contract)
            self._file.save(*self._stored)

    @cached_property
    def _stored(self) -> tuple[str | None, bytes]:
        return self._file.load()

    def _key(self, plan_blob: str, task: Task) -> str:
        return ascii((plan_blob, *task.key, self._log_path)).encode().hex()


class PlanIndex:
    """Every version of a plan that has been read, by its keys. All the catalogs of one config share it."""

    def __init__(
        self, config: Config, blobs: Contents, cache: CacheFile | None = None, contracts: ContractCache | None = None
    ) -> None:
        self.config = config
        self.contracts = contracts
        self.folders = config.plan_folders
        self.indexed: dict[_Version, _Indexed] = {}
        self.by_key: dict[str, list[_Version]] = {}
        self._blobs = blobs
        self._cache = cache
        self._uncommitted: dict[str, bytes] = {}
        self._uncached_count = 0
        self._most_plans = 0  # in any one catalog
        self._parsed: dict[_Version, _Parsed] = {}  # the most recently opened last
        self._parsed_bytes = 0
        self._open: dict[_Version, _Parsed] = {}
        self._last_read: dict[str, _Version] = {}  # for each path
        self._cache_key = "folders-" + ascii(self.folders).encode().hex()  # since ids depend on them
        cached_for, cached = cache.load() if cache else (None, b"")
        if cached_for == self._cache_key:
            for version, fields in marshal.loads(cached).items():
                self._add(version, _Indexed(*fields))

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
        fresh = sorted(path for path, oid in plans.items() if (path, oid) not in self.indexed)
        for path in self._blobs.expecting(fresh, lambda path: [plans[path]]):
            self.plan(path, plans[path])

    def store(self, plans: Mapping[str, str]) -> None:
        """Cache the index for the next run, less the versions that were first read longest ago."""
        self._most_plans = max(self._most_plans, len(plans))
        if self._cache and self._uncached_count >= _STORE_FROM:
            versions = list(self.indexed)[-(self._most_plans + _STORED_OLD_VERSIONS) :]
            self._cache.save(self._cache_key, marshal.dumps({v: tuple(self.indexed[v]) for v in versions}))
            self._uncached_count = 0

    def _opened(self, version: _Version) -> _Parsed:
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
        if len(self._open) > _OPEN_PLANS:
            closed = self._open.pop(next(iter(self._open)))
            if document := closed.plan.reading.document:
                document.fold()
        while self._parsed_bytes > _KEPT_BYTES:
            oldest = next(iter(self._parsed))
            if oldest in self._open:
                break
            self._parsed_bytes -= self._parsed.pop(oldest).plan.weight

    def _read(self, version: _Version) -> _Parsed:
        path, oid = version
        data = self._uncommitted[oid] if oid in self._uncommitted else self._blobs.read(oid, limits.PLAN_BYTES)
        last_version = self._last_read.get(path, version)
        last = self._parsed.get(last_version)
        self._last_read[path] = version
        cached_contract = partial(self.contracts.find, oid) if self.contracts else None
        plan = read_plan(path, data, self.folders, self.config.log_path, last.plan if last else None, cached_contract)
        same_tasks = last if last and last.plan.reading is plan.reading else None
        parsed = _Parsed(plan, same_tasks)
        if version not in self.indexed:
            self._add(version, self.indexed[last_version] if same_tasks else self._to_index(parsed))
            self._uncached_count += 1
        return parsed

    def _to_index(self, parsed: _Parsed) -> _Indexed:
        plan = parsed.plan
        if plan.reading.is_plain_or_no_plan:
            return _Indexed([], [*possible_keys(plan.path, plan_name(plan.path, self.folders)), MAY_HAVE_TASKS])
        if not plan.tasks:
            return _Indexed([], [FAULTY] if plan.faults else [])
        subjects = list(chain.from_iterable(task.subjects for task in plan.tasks))
        keys = [*parsed.tasks_by_key, MAY_HAVE_TASKS, *([spec_key(plan.boxes.spec)] if plan.boxes else [])]
        return _Indexed(subjects, [*keys, GOVERNS] if plan.governs else keys)

    def _add(self, version: _Version, indexed: _Indexed) -> None:
        self.indexed[version] = indexed
        for key in indexed.keys:
            self.by_key.setdefault(key, []).append(version)
