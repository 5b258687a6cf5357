"""The plans of one tree, and quick ways to the tasks in them."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from onplan.base.paths import folder_of, name_of
from onplan.base.text import regex
from onplan.change import FileChange, Tree
from onplan.plan.model import Plan, Task
from onplan.tasks.index import FAULTY, PlanIndex
from onplan.tasks.keys import answers_to, id_key, subject_key
from onplan.verdict import TaskRef

_SEARCH_FROM = 16  # plans; fewer are read faster than git starts
_MOST_NAMES = 50
_SEARCHABLE = regex(r"[A-Za-z0-9:,./()#-]+(?: [A-Za-z0-9:,./()#-]+)*")


def catalog_of(index: PlanIndex, tree: Tree) -> "Catalog":
    entries = (item for folder in index.folders for item in tree.files(folder).items())
    is_plan_file = index.config.is_plan_file
    return Catalog(index, tree, {path: entry.oid for path, entry in entries if entry.is_file and is_plan_file(path)})


class Catalog:
    def __init__(self, index: PlanIndex, tree: Tree | None, plans: dict[str, str], unread: set[str] | None = None):
        self.index = index
        self.plans = plans  # each path's blob
        self._tree = tree  # where git can search, if it holds exactly these plans
        self._unread = index.not_indexed(plans) if unread is None else unread
        self._dependencies: dict[TaskRef, list[TaskRef]] = {}

    def after(self, files: Iterable[FileChange]) -> "Catalog":
        """The plans once a change is made."""
        changed = [file for file in files if self.index.config.is_plan_file(file.path)]
        if not changed:
            return self
        plans, unread = self.plans.copy(), self._unread.copy()
        for file in changed:
            plans.pop(file.path, None)
            unread.discard(file.path)
            if file.new and file.new.is_file:
                plans[file.path] = file.new.oid
                unread.add(file.path)
        return Catalog(self.index, None, plans, unread)

    def only(self, paths: Iterable[str]) -> "Catalog":
        return Catalog(self.index, None, {path: self.plans[path] for path in paths if path in self.plans})

    def plan(self, path: str) -> Plan:
        if path not in self.plans:
            return Plan(path, [], [])
        self._unread.discard(path)
        return self.index.plan(path, self.plans[path])

    def tasks(self) -> Iterable[Task]:
        self._read(self._unread)
        return (task for path in sorted(self.plans) for task in self.plan(path).tasks)

    def tasks_near(self, paths: Collection[str]) -> Iterable[Task]:
        """Among many plans, the tasks of those that spell out one of the file names: a first place to look."""
        names = [name for path in paths if (name := name_of(path)).isascii() and name.isprintable()]
        if not self._tree or len(self.plans) < _SEARCH_FROM or not 0 < len(names) <= _MOST_NAMES:
            return self.tasks()
        return self.only(self._tree.containing(names, self.index.folders)).tasks()

    def unreadable_plans(self) -> list[Plan]:
        """Of those read so far, the ones with a fault in place of tasks."""
        return [self.plan(path) for path in self._paths_with(FAULTY)]

    @cached_property
    def has_tasks(self) -> bool:
        return any(self.plan(path).tasks for path in self.plans)

    @cached_property
    def subjects(self) -> list[str]:
        self._read(self._unread)
        cards = self.index.cards
        return list(dict.fromkeys(subject for version in self.plans.items() for subject in cards[version][0]))

    def with_subjects(self, subjects: Sequence[str], thorough: bool = True) -> dict[str, list[Task]]:
        """The tasks that plan each subject.

        Git searches first, and only its hits are parsed. Its search misses a subject that the plan wraps or escapes,
        so when it finds nothing every plan is read, unless the caller can do without.
        """
        if not subjects:
            return {}
        if self._search(subjects) and ((found := self._planning(subjects)) or not thorough):
            return found
        self._read(self._unread)
        return self._planning(subjects)

    def named(self, names: Sequence[str]) -> dict[str, list[Task]]:
        self._read(self._unread if names else ())
        return {name: tasks for name in names if (tasks := [t for t in self._lookup(name) if name in t.names])}

    def by_id(self, text: str, near: Task | None = None) -> list[Task]:
        """The tasks that an id may mean. A full id wins over a shortened one, and one beside `near` over others."""
        stem = id_key(text).removeprefix("id ").partition("#")[0]
        self._read([path for path in self._unread if stem in path.lower()])
        found = [task for task in self._lookup(id_key(text)) if answers_to(task, text)]
        if not found and self._unread:
            self._read(self._unread)
            return self.by_id(text, near)
        beside = [task for task in found if near and folder_of(task.plan) == folder_of(near.plan)]
        return [task for task in found if task.id == text] or beside or found

    def dependencies(self, ref: TaskRef) -> list[TaskRef]:
        if ref not in self._dependencies:
            task = next(task for task in self.plan(ref.plan).tasks if task.ref == ref)
            named = (self.by_id(name, task) for name in task.contract.depends_on)
            self._dependencies[ref] = [found[0].ref for found in named if found]
        return self._dependencies[ref]

    def _planning(self, subjects: Sequence[str]) -> dict[str, list[Task]]:
        pairs = ((s, [t for t in self._lookup(subject_key(s)) if t.planned_subject(s)]) for s in subjects)
        return {subject: tasks for subject, tasks in pairs if tasks}

    def _lookup(self, key: str) -> list[Task]:
        return [task for path in self._paths_with(key) for task in self.plan(path).by_key.get(key, ())]

    def _paths_with(self, key: str) -> list[str]:
        return sorted(path for path, oid in self.index.by_key.get(key, ()) if self.plans.get(path) == oid)

    def _search(self, subjects: Sequence[str]) -> bool:
        if not self._tree or len(self._unread) < _SEARCH_FROM or not self.index.searches_left:
            return False
        phrases = [max(_SEARCHABLE.findall(subject), key=len, default="") for subject in subjects]
        if not all(phrases):
            return False
        self.index.searches_left -= 1
        self._read(self._unread & self._tree.containing(phrases, self.index.folders))
        return True

    def _read(self, paths: Iterable[str]) -> None:
        if fresh := {path: self.plans[path] for path in paths}:
            self._unread.difference_update(fresh)
            self.index.learn(fresh)
        if self._tree and len(fresh) >= _SEARCH_FROM:
            self.index.store(self.plans)
