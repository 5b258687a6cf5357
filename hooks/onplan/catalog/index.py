"""Reads each version of a plan that a run meets, and remembers which keys find its tasks."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import chain, islice

from onplan.base import limits
from onplan.base.cache import NO_CACHE, Cache, Key
from onplan.base.progress import counting
from onplan.catalog.keys import is_a_name, keys_of_task, possible_keys, spec_key
from onplan.change import Blobs
from onplan.config import Config
from onplan.plan.cached import CachedPlan, as_data
from onplan.plan.model import Plan, Task

# Keys of a plan as a whole. A faulty one could not be read, and has a fault in place of tasks.
FAULTY, MAY_HAVE_TASKS, GOVERNS = "faulty", "has tasks", "governs"
HAS_NAMES, MAY_DEPEND = "has names", "may depend"
_KEPT_BYTES = 32 * limits.MIB  # of plan text; parsed and folded, it takes about three times as much
_OPEN_PLANS = 48  # the latest ones used, which are not folded
_MOST_APART = 20  # versions that the cached index may lack. Each is in the cache by itself too

_Version = tuple[str, str]  # a path and a blob id
# What the index keeps of a plan for good: its subjects, and its keys. A file that is a plain plan or none gets all the
# keys that it could have, so that it is searched for a list of files only when one of them is looked up.
_Indexed = tuple[list[str], list[str]]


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


class PlanIndex:
    """Every version of a plan that has been read, by its keys. All the catalogs of one config share it."""

    def __init__(self, config: Config, blobs: Blobs, cache: Cache = NO_CACHE) -> None:
        self.config = config
        self.folders = config.plan_folders
        self._blobs = blobs
        self._cache = cache
        self._settings = ascii((self.folders, config.log_path))  # ids and contracts depend on these
        self._to_cache: set[_Version] = set()
        self._uncommitted: dict[str, bytes] = {}
        self._parsed: dict[_Version, _Parsed] = {}  # the most recently opened last
        self._parsed_bytes = 0
        self._open: dict[_Version, _Parsed] = {}
        self._last_read: dict[str, _Version] = {}  # for each path
        self.indexed: dict[_Version, _Indexed]
        self.by_key: dict[str, list[_Version]]
        self.indexed, self.by_key = cache.get(("index", self._settings)) or ({}, {})
        self._cached_count = len(self.indexed)
        cache.before_saving(self._put_in_cache)

    def plan(self, path: str, oid: str) -> Plan:
        return self._opened((path, oid)).plan

    def read_ahead(self, plans: Iterable[_Version]) -> None:
        self._cache.read_ahead(self._key("plan", version) for version in plans if version not in self._parsed)

    def subjects_of(self, path: str, oid: str) -> list[str]:
        return self.indexed[path, oid][0]

    def tasks_with(self, key: str, path: str, oid: str) -> list[Task]:
        """Return the tasks of one version of a plan that have the key."""
        return self._opened((path, oid)).tasks_by_key.get(key, [])

    def add_uncommitted(self, path: str, name: str, data: bytes) -> None:
        """Index a version that git does not hold. The name stands in for its blob id."""
        self._uncommitted[name] = data
        self.plan(path, name)

    def learn(self, plans: Mapping[str, str]) -> None:
        """Read those of the plans that are not indexed yet."""
        lacking = [version for version in plans.items() if version not in self.indexed]
        self._cache.read_ahead(self._key("keys", version) for version in lacking)
        fresh = sorted(version[0] for version in lacking if not self._is_indexed(version))
        for path in counting("Reading plans", self._blobs.expecting(fresh, lambda path: [plans[path]]), len(fresh)):
            self.plan(path, plans[path])

    def keep(self, plans: Mapping[str, str]) -> None:
        """Have the cache keep what this run learns of these versions, which the next run is likely to need."""
        if self._cache.is_on:
            self._to_cache.update(plans.items())

    def _put_in_cache(self) -> None:
        for version, parsed in self._parsed.items():
            self._put_plan(version, parsed.plan)
        versions = self._to_cache.intersection(self.indexed)
        if len(versions.intersection(islice(self.indexed, self._cached_count, None))) > _MOST_APART:
            kept = PlanIndex(self.config, self._blobs)
            for version in sorted(versions):
                kept._add(version, self.indexed[version])
            self._cache.put(("index", self._settings), (kept.indexed, kept.by_key))

    def _put_plan(self, version: _Version, plan: Plan) -> None:
        if version in self._to_cache and (data := as_data(plan)):
            self._cache.put(self._key("plan", version), data)

    def _key(self, kind: str, version: _Version) -> Key:
        return kind, self._settings, *version

    def _is_indexed(self, version: _Version) -> bool:
        """Return True if the version is indexed, now that the cache has been asked for it."""
        if version not in self.indexed and (indexed := self._cache.get(self._key("keys", version))):
            self._add(version, indexed)
        return version in self.indexed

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
            if not isinstance(closed.plan, CachedPlan) and (document := closed.plan.reading.document):
                document.fold()
        while self._parsed_bytes > _KEPT_BYTES:
            oldest = next(iter(self._parsed))
            if oldest in self._open:
                break
            dropped = self._parsed.pop(oldest).plan
            self._put_plan(oldest, dropped)
            self._parsed_bytes -= dropped.weight

    def _read(self, version: _Version) -> _Parsed:
        path = version[0]
        if self._is_indexed(version) and (data := self._cache.get(self._key("plan", version))):
            return _Parsed(CachedPlan(path, data, partial(self._parse, version, None)), None)
        last_version = self._last_read.get(path, version)
        last = self._parsed.get(last_version)
        self._last_read[path] = version
        plan = self._parse(version, last.plan if last else None)
        same_tasks = last if last and last.plan.reading is plan.reading else None
        parsed = _Parsed(plan, same_tasks)
        if version not in self.indexed:
            self._add(version, self.indexed[last_version] if same_tasks else self._to_index(parsed))
            if version[1] not in self._uncommitted:
                self._cache.put(self._key("keys", version), self.indexed[version])
        return parsed

    def _parse(self, version: _Version, earlier: Plan | None) -> Plan:
        from onplan.plan.reader import read_plan  # with all the formats, which cached plans do without

        path, oid = version
        data = self._uncommitted[oid] if oid in self._uncommitted else self._blobs.read(oid, limits.PLAN_BYTES)
        return read_plan(path, data, self.folders, self.config.log_path, earlier)

    def _to_index(self, parsed: _Parsed) -> _Indexed:
        from onplan.plan.reader import plan_name

        plan = parsed.plan
        if plan.reading.is_plain_or_no_plan:
            keys = possible_keys(plan.path, plan_name(plan.path, self.folders))
        elif plan.tasks:
            keys = list(parsed.tasks_by_key)
        else:
            return [], [FAULTY] if plan.faults else []
        keys += [MAY_HAVE_TASKS, HAS_NAMES] if any(map(is_a_name, keys)) else [MAY_HAVE_TASKS]
        if plan.boxes:
            keys.append(spec_key(plan.boxes.spec))
        if plan.governs:
            keys += [GOVERNS, MAY_DEPEND] if plan.may_have_dependencies else [GOVERNS]
        tasks = [] if plan.reading.is_plain_or_no_plan else plan.tasks
        return list(chain.from_iterable(task.subjects for task in tasks)), keys

    def _add(self, version: _Version, indexed: _Indexed) -> None:
        self.indexed[version] = indexed
        for key in indexed[1]:
            self.by_key.setdefault(key, []).append(version)
