"""The plans of one tree, and the ways to the tasks in them. Every lookup goes through the index of all of them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from onplan.base.errors import OnplanError
from onplan.base.paths import folder_of, is_archived, name_of
from onplan.base.text import did_you_mean
from onplan.catalog.index import FAULTY, GOVERNS, HAS_TASKS, PlanIndex
from onplan.catalog.keys import answers_to, id_key, is_short_for, subject_key
from onplan.change import FileChange, Tree
from onplan.plan.model import Plan, Task
from onplan.verdict import TaskKey

_KEPT_CATALOGS = 32


def catalog_of(index: PlanIndex, tree: Tree) -> "Catalog":
    entries = (item for folder in index.folders for item in tree.files(folder).items())
    is_plan_file = index.config.is_plan_file
    return Catalog(index, {path: entry.oid for path, entry in entries if entry.is_file and is_plan_file(path)})


class CatalogsByTree:
    """The catalog of each tree, made from the last one asked for, so that only what differs between them is read."""

    def __init__(self, index: PlanIndex) -> None:
        self.index = index
        self._kept: dict[tuple[str | None, ...], Catalog] = {}  # by the trees of the plan folders, the latest last

    def at(self, tree: Tree) -> "Catalog":
        entries = map(tree.entry, self.index.folders)
        key = tuple(entry.oid if entry and entry.is_folder else None for entry in entries)
        catalog = self._kept.pop(key, None)
        if not catalog and self._kept:
            last, catalog = next(reversed(self._kept.items()))
            for old, new, folder in zip(last, key, self.index.folders, strict=True):
                catalog = catalog.after(tree.blobs.diff_trees(old, new, folder).values())
        self._kept[key] = catalog or catalog_of(self.index, tree)
        if len(self._kept) > _KEPT_CATALOGS:
            del self._kept[next(iter(self._kept))]
        return self._kept[key]


class Catalog:
    def __init__(self, index: PlanIndex, plans: dict[str, str], unread: dict[str, str] | None = None) -> None:
        self.index = index
        self.plans = plans  # each path's blob
        self._unread = plans if unread is None else unread  # those that the index may lack
        self._circling: dict[TaskKey, bool] = {}
        self._dependencies: dict[TaskKey, list[TaskKey]] = {}

    def after(self, files: Iterable[FileChange]) -> "Catalog":
        """The plans once a change is made."""
        changed = {file.path: file.new for file in files if self.index.config.is_plan_file(file.path)}
        if not changed:
            return self
        added = {path: entry.oid for path, entry in changed.items() if entry and entry.is_file}
        plans, unread = self.plans | added, self._unread | added
        for path in changed.keys() - added.keys():
            plans.pop(path, None)
            unread.pop(path, None)
        return Catalog(self.index, plans, unread)

    def with_uncommitted(self, path: str, name: str, data: bytes) -> "Catalog":
        self.index.add_uncommitted(path, name, data)
        unread = {other: oid for other, oid in self._unread.items() if other != path}
        return Catalog(self.index, self.plans | {path: name}, unread)

    def under(self, other: "Catalog") -> "Catalog":
        """The plans of both, in the other's version where they differ."""
        unread = {path: oid for path, oid in self._unread.items() if path not in other.plans}
        return Catalog(self.index, self.plans | other.plans, unread | other._unread)

    def only(self, paths: Iterable[str]) -> "Catalog":
        return Catalog(self.index, {path: self.plans[path] for path in paths if path in self.plans})

    def plan(self, path: str) -> Plan:
        return self.index.plan(path, self.plans[path]) if path in self.plans else Plan(path, [], [])

    def keep_contract(self, task: Task) -> None:
        """Cache the task's contract for the next hook, if this run uses caches and the task is from this catalog."""
        if self.index.contracts and any(own is task for own in self.plan(task.plan).tasks):
            self.index.contracts.keep(self.plans[task.plan], task)

    def reads_the_same(self, path: str, other: "Catalog") -> bool:
        """Whether the two have one version of the plan, ticks aside."""
        return self.plans.get(path) == other.plans.get(path) or self.plan(path).tasks is other.plan(path).tasks

    def tasks(self) -> Iterator[Task]:
        return (task for path in self._paths_with(HAS_TASKS) for task in self.plan(path).tasks)

    def governing_tasks(self) -> Iterator[Task]:
        """Less those of plain plans, which bear on no commit until it names them."""
        return (task for path in self._paths_with(GOVERNS) for task in self.plan(path).tasks)

    def unreadable_plans(self) -> list[Plan]:
        """Those with a fault in place of tasks."""
        return [self.plan(path) for path in self._paths_with(FAULTY)]

    @cached_property
    def has_tasks(self) -> bool:
        """Whether any governs."""
        self._read_all()
        return any(self.plans.get(path) == oid for path, oid in reversed(self.index.by_key.get(GOVERNS, [])))

    @cached_property
    def subjects(self) -> list[str]:
        self._read_all()
        summaries = self.index.summaries
        return list(dict.fromkeys(s for version in sorted(self.plans.items()) for s in summaries[version].subjects))

    def with_subjects(self, subjects: Sequence[str]) -> dict[str, list[Task]]:
        """The tasks that plan each subject."""
        return {
            subject: tasks
            for subject in dict.fromkeys(subjects)
            if (tasks := [task for task in self.lookup(subject_key(subject)) if task.planned_subject(subject)])
        }

    def named(self, names: Sequence[str]) -> dict[str, list[Task]]:
        return {name: tasks for name in names if (tasks := self.lookup(name))}

    def by_id(self, text: str, near: Task | None = None) -> list[Task]:
        """The tasks that an id may mean. A full id wins over a shortened one, and one beside `near` over others."""
        found = [task for task in self.lookup(id_key(text)) if answers_to(task, text)]
        found = [task for task in found if task.dialect.governs or task.plan == text] or found
        beside = [task for task in found if near and folder_of(task.plan) == folder_of(near.plan)]
        live = [task for task in found if not is_archived(task.plan)]
        return [task for task in found if task.id == text] or beside or live or found

    def depended_on(self, name: str, task: Task) -> list[Task]:
        """A number or a short name means a plan beside the task's own, or in the milestone that it gives."""
        is_loose = name in task.contract.loosely_named
        found = [] if is_loose and name[0].isdigit() and name.isalnum() else self.by_id(name, task)
        if found or not is_loose:
            return found
        milestone, _, short = name.rpartition("/")
        own = folder_of(task.plan)
        folder = (folder_of(own) + milestone + "/" if milestone else own).lower()
        paths = (p for p in sorted(self.plans) if folder_of(p).lower() == folder and is_short_for(short, name_of(p)))
        return [other for path in paths if path != task.plan for other in self.plan(path).tasks]

    def dependencies(self, ref: TaskKey) -> list[TaskKey]:
        if ref not in self._dependencies:
            task = next(task for task in self.plan(ref.plan).tasks if task.key == ref)
            named = (self.depended_on(name, task) for name in task.contract.depends_on)
            self._dependencies[ref] = [found[0].key for found in named if found]
        return self._dependencies[ref]

    def leads_to_a_circle(self, ref: TaskKey) -> bool:
        """Through its dependencies. Each task is walked once, however many are asked about."""
        known, pending = self._circling, [ref] if ref not in self._circling else []
        while pending:
            task = pending[-1]
            known[task] = True  # while it is being walked, to reach it again is to close a circle
            if unseen := next((other for other in self.dependencies(task) if other not in known), None):
                pending.append(unseen)
            else:
                known[task] = any(known[other] for other in self.dependencies(pending.pop()))
        return known[ref]

    def lookup(self, key: str) -> list[Task]:
        return [task for path in self._paths_with(key) for task in self.plan(path).by_key.get(key, ())]

    def has_key(self, key: str) -> bool:
        """As `lookup`, without reading a plan again."""
        return bool(self._paths_with(key))

    def _paths_with(self, key: str) -> list[str]:
        self._read_all()
        return sorted([path for path, oid in self.index.by_key.get(key, ()) if self.plans.get(path) == oid])

    def _read_all(self) -> None:
        if self._unread:
            self.index.learn(self._unread)
            self._unread = {}
            self.index.store(self.plans)


def require_task(catalog: Catalog, task_id: str) -> Task:
    # On the command line, the date or number that starts a plan's name may be left out.
    tasks = catalog.by_id(task_id) or [task for task in catalog.tasks() if task.id.endswith("-" + task_id)]
    if len(tasks) > 1:
        raise OnplanError(f"{task_id} could mean any of: {', '.join(task.id for task in tasks[:8])}")
    if not tasks:
        hint = did_you_mean(task_id, (task.id for task in catalog.tasks()), 0.5)
        raise OnplanError(f"no committed plan has the task {task_id}{hint}; `onplan status` lists the tasks")
    return tasks[0]
