"""The plans of one tree, and the ways to look up their tasks."""

from binascii import crc32
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from onplan.base.cache import Cache
from onplan.base.errors import OnplanError
from onplan.base.paths import folder_of, is_archived, name_of
from onplan.base.progress import counting
from onplan.base.text import did_you_mean
from onplan.catalog.index import FAULTY, GOVERNS, HAS_NAMES, MAY_DEPEND, MAY_HAVE_TASKS, PlanIndex
from onplan.catalog.keys import answers_to, id_key, is_short_for, spec_key, subject_key
from onplan.change import FileChange, Tree, folder_id
from onplan.log import is_log
from onplan.plan.model import Plan, Reading, Task, plain_number
from onplan.verdict import TaskKey

_KEPT_CATALOGS = 32
_NOTHING = Reading([], [])
_UNFINISHED: dict[str, Literal["blocked", "halted"]] = {"blocked": "blocked", "halted": "halted"}


class UncommittedPlan(NamedTuple):
    """A plan that git does not hold, as it was when it was started. Editing the file later does not widen it."""

    path: str
    since: str | None  # HEAD at that time; neither that commit nor an ancestor of it is the plan's
    data: bytes
    ends_when_done: bool = False  # nobody started it by hand, so nobody should have to clear it


class Catalog:
    """A set of plans, each in one version. It holds only their blob ids: the shared `PlanIndex` reads them."""

    def __init__(self, index: PlanIndex, plans: dict[str, str], unread: dict[str, str] | None = None) -> None:
        self.index = index
        self.plans = plans  # each path's blob
        self._unread = plans if unread is None else unread  # those that the index may lack
        self._circling: dict[TaskKey, bool] = {}
        self._dependencies: dict[TaskKey, list[TaskKey]] = {}

    def after(self, files: Iterable[FileChange]) -> "Catalog":
        """Return the catalog as it is once these changes are made; this very one if they touch no plan."""
        changed = {file.path: file.new for file in files if self.index.config.is_plan_file(file.path)}
        if not changed:
            return self
        added = {path: entry.oid for path, entry in changed.items() if entry and entry.is_file}
        plans = self.plans | added
        unread = self._unread | added
        for path in changed.keys() - added.keys():
            plans.pop(path, None)
            unread.pop(path, None)
        return Catalog(self.index, plans, unread)

    def with_uncommitted(self, plan: UncommittedPlan) -> "Catalog":
        """Return the catalog with one more plan, in place of any at the same path."""
        name = f"started {len(plan.data)} {crc32(plan.data)}"
        self.index.add_uncommitted(plan.path, name, plan.data)
        unread = {path: oid for path, oid in self._unread.items() if path != plan.path}
        return Catalog(self.index, self.plans | {plan.path: name}, unread)

    def under(self, other: "Catalog") -> "Catalog":
        """Return a catalog of the plans of both, in the other's version where they differ."""
        unread = {path: oid for path, oid in self._unread.items() if path not in other.plans}
        return Catalog(self.index, self.plans | other.plans, unread | other._unread)

    def only(self, paths: Iterable[str]) -> "Catalog":
        """Return a catalog of just these plans."""
        plans = {path: self.plans[path] for path in paths if path in self.plans}
        return Catalog(self.index, plans, {path: plans[path] for path in plans.keys() & self._unread.keys()})

    def plan(self, path: str) -> Plan:
        """Return the plan at the path. If there is none, it has no tasks."""
        return self.index.plan(path, self.plans[path]) if path in self.plans else Plan(path, _NOTHING)

    def summary_status(self, task: Task) -> Literal["finished", "blocked", "halted"] | None:
        """Return what the tool's summary says of the task's end, or None if there is no summary."""
        path = next((path for path in task.summaries if path in self.plans), None)
        return _UNFINISHED.get(self.plan(path).status, "finished") if path else None

    def is_superseded(self, task: Task) -> bool:
        """Return True if the task's plan says that another has taken its place."""
        return self.plan(task.plan).status == "superseded"

    def is_log(self, path: str) -> bool:
        """Return True for the root's log, and for that of any subproject with a plan here."""
        return is_log(path, self.index.config, self.plans)

    def reads_the_same(self, path: str, other: "Catalog") -> bool:
        """Return True if both catalogs have the same version of the plan, ticks aside."""
        return self.plans.get(path) == other.plans.get(path) or self.plan(path).differs_only_in_ticks(other.plan(path))

    def tasks(self) -> Iterator[Task]:
        paths = self._paths_with(MAY_HAVE_TASKS)
        self.index.read_ahead((path, self.plans[path]) for path in paths)
        for path in counting("Reading plans", paths, len(paths)):
            yield from self.plan(path).tasks

    def governing_tasks(self) -> Iterator[Task]:
        """Yield all tasks but those of plain plans, which bear on no commit until it names them."""
        for path in self.governing_plans:
            yield from self.plan(path).tasks

    @cached_property
    def governing_plans(self) -> list[str]:
        """The paths of all but the plain plans, in order."""
        return self._paths_with(GOVERNS)

    def plans_with_dependencies(self) -> list[str]:
        """Return at least those of `governing_plans` in which a task depends on another."""
        return self._paths_with(MAY_DEPEND)

    def unreadable_plans(self) -> list[Plan]:
        """Return the plans that could not be read, and have a fault in place of tasks."""
        return [self.plan(path) for path in self._paths_with(FAULTY)]

    @cached_property
    def has_tasks(self) -> bool:
        """Whether `governing_tasks` would yield any."""
        return self._has_any(GOVERNS)

    @cached_property
    def has_names(self) -> bool:
        """Whether a commit could name any task in its dialect's own way, as by GSD's `03-02`."""
        return self._has_any(HAS_NAMES)

    def _has_any(self, key: str) -> bool:
        self._read_all()
        return any(self.plans.get(path) == oid for path, oid in reversed(self.index.by_key.get(key, [])))

    @cached_property
    def subjects(self) -> list[str]:
        """Every planned subject, once."""
        subjects = []
        for path in self.governing_plans:
            subjects += self.index.subjects_of(path, self.plans[path])
        return list(dict.fromkeys(subjects))

    def with_subject(self, subject: str) -> list[Task]:
        """Return the tasks that plan the subject."""
        return [task for task in self.lookup(subject_key(subject)) if task.planned_subject(subject)]

    def by_id(self, text: str, near: Task | None = None) -> list[Task]:
        """Return the tasks that an id may mean.

        A full id wins over a shortened one, then a task in the folder of `near`, then one in its stream of work, and
        a live one over an archived.
        """
        found = [task for task in self.lookup(id_key(text)) if answers_to(task, text)]
        found = [task for task in found if task.governs or task.plan == text] or found
        exact = [task for task in found if task.id == text]
        beside = [task for task in found if near and folder_of(task.plan) == folder_of(near.plan)]
        if near:
            found = [task for task in found if task.stream == near.stream] or found
        live = [task for task in found if not is_archived(task.plan)]
        return [task for task in exact if task in live] or exact or beside or live or found

    def depended_on(self, name: str, task: Task) -> list[Task]:
        """Return the tasks that a name in the task's `depends_on` may mean."""
        if task.number and (siblings := self.plan(task.plan).reading.tasks_by_number.get(plain_number(name))):
            return [other for other in siblings if other.key != task.key]
        if name not in task.contract.loosely_named:
            return self.by_id(name, task)
        is_a_number = name[0].isdigit() and name.isalnum()
        if task.numbers_restart and "#" not in name:
            return []  # every other plan has that number too
        found = [] if is_a_number else self.by_id(name, task)
        return found or self._by_short_name(name, task)

    def _by_short_name(self, name: str, task: Task) -> list[Task]:
        """Return the tasks that a number or a short name means: beside the task's plan, or in a milestone (`M2/3`)."""
        milestone, _, short = name.rpartition("/")
        folder = folder_of(task.plan)
        if milestone:
            folder = folder_of(folder) + milestone + "/"
        tasks = []
        for path in self._by_folder.get(folder.lower(), ()):
            if short.lower().lstrip("0") in path.lower() and path != task.plan and is_short_for(short, name_of(path)):
                tasks += self.plan(path).tasks
        return tasks

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        """The plans in order, by their folder in lower case."""
        found: dict[str, list[str]] = {}
        for path in sorted(self.plans):
            found.setdefault(folder_of(path).lower(), []).append(path)
        return found

    def dependencies(self, key: TaskKey) -> list[TaskKey]:
        """Return the tasks that a task depends on directly."""
        if key not in self._dependencies:
            task = self.plan(key.plan).reading.tasks_by_place[key.line]
            named = (self.depended_on(name, task) for name in task.contract.depends_on)
            self._dependencies[key] = [found[0].key for found in named if found]
        return self._dependencies[key]

    def leads_to_a_circle(self, key: TaskKey) -> bool:
        """Return True if following the task's dependencies leads into a circle. No task is walked twice."""
        known = self._circling
        stack = [] if key in known else [key]
        while stack:
            known[stack[-1]] = True  # while it is being walked, to reach it again is to close a circle
            if unseen := next((other for other in self.dependencies(stack[-1]) if other not in known), None):
                stack.append(unseen)
            else:
                walked = stack.pop()
                known[walked] = any(known[other] for other in self.dependencies(walked))
        return known[key]

    def lookup(self, key: str) -> list[Task]:
        """Return the tasks that have one of the keys of `catalog/keys.py`."""
        tasks = []
        for path in self._paths_with(key):
            tasks += self.index.tasks_with(key, path, self.plans[path])
        return tasks

    def lists_of(self, spec: str) -> list[Plan]:
        """Return the lists of boxes that have the name: the live one, and then the archived ones, the latest first."""
        paths = sorted(self._paths_with(spec_key(spec)), key=lambda path: (not is_archived(path), path), reverse=True)
        return list(map(self.plan, paths))

    def plans_subject(self, subject: str) -> bool:
        """Return True if a task has the subject's key. Unlike `lookup`, this parses no plan again."""
        return bool(self._paths_with(subject_key(subject)))

    def _paths_with(self, key: str) -> list[str]:
        self._read_all()
        return sorted([path for path, oid in self.index.by_key.get(key, ()) if self.plans.get(path) == oid])

    def _read_all(self) -> None:
        if self._unread:
            self.index.learn(self._unread)
            self._unread = {}


def catalog_of(index: PlanIndex, tree: Tree) -> Catalog:
    """Return the catalog of the plans in a tree."""
    plans = {}
    for folder in index.folders:
        for path, entry in tree.files(folder).items():
            if entry.is_file and index.config.is_plan_file(path):
                plans[path] = entry.oid
    return Catalog(index, plans)


class CatalogsByTree:
    """Gives the catalog of any tree. Each is made from the last one that was made, so only what differs is read."""

    def __init__(self, index: PlanIndex, cache: Cache) -> None:
        self.index = index
        self._cache = cache
        self._kept: dict[tuple[str | None, ...], Catalog] = {}  # by the tree ids of the plan folders, the latest last
        # Not the last one asked for: a range keeps asking for its base's, which differs more and more.
        self._last_made: tuple[tuple[str | None, ...], Catalog] | None = None

    def at(self, tree: Tree) -> Catalog:
        folder_ids = tuple(folder_id(tree.entry(folder)) for folder in self.index.folders)
        catalog = self._kept.pop(folder_ids, None)
        if not catalog:
            catalog = self._make(tree, folder_ids)
            self._last_made = folder_ids, catalog
        self._kept[folder_ids] = catalog
        if len(self._kept) > _KEPT_CATALOGS:
            del self._kept[next(iter(self._kept))]
        return catalog

    def _make(self, tree: Tree, folder_ids: tuple[str | None, ...]) -> Catalog:
        if not self._last_made:
            return self._make_first(tree, folder_ids)
        last_ids, catalog = self._last_made
        for old, new, folder in zip(last_ids, folder_ids, self.index.folders, strict=True):
            catalog = catalog.after(tree.blobs.diff_trees(old, new, folder).values())
        return catalog

    def _make_first(self, tree: Tree, folder_ids: tuple[str | None, ...]) -> Catalog:
        config = self.index.config
        key = ("catalog", config.log_path, *config.plans.patterns)
        cached_for, plans = self._cache.get(key) or (None, {})
        if cached_for != folder_ids:
            plans = catalog_of(self.index, tree).plans
            self._cache.put(key, (folder_ids, plans))
        return Catalog(self.index, plans)


def tasks_meant_by(catalog: Catalog, task_id: str) -> list[Task]:
    """Return the tasks that an id on the command line may mean. It may lack the date or number that starts a name."""
    return catalog.by_id(task_id) or [task for task in catalog.tasks() if task.id.endswith("-" + task_id)]


def require_task(catalog: Catalog, task_id: str) -> Task:
    """Return the one task that an id on the command line means, or raise an error that helps to find it."""
    tasks = tasks_meant_by(catalog, task_id)
    if len(tasks) > 1:
        ids = [task.id for task in tasks[:8]]
        names = (f"{task.id} ({task.plan}:{task.line})" if ids.count(task.id) > 1 else task.id for task in tasks[:8])
        raise OnplanError(f"{task_id} could mean any of: {', '.join(names)}")
    if not tasks:
        hint = did_you_mean(task_id, (task.id for task in catalog.tasks()), 0.5)
        raise OnplanError(f"no committed plan has the task {task_id}{hint}; `onplan status` lists the tasks")
    return tasks[0]
