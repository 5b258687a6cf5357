"""The plans of one tree, and quick ways to the tasks in them."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from onplan import limits
from onplan.change import Contents, FileChange, Tree
from onplan.config import Config
from onplan.plan.model import Plan, Task
from onplan.plan.path_names import folder_of, name_of
from onplan.plan.reader import read_plan
from onplan.text import regex, squeeze

_KEPT_BYTES = 12 * limits.MIB  # of plan text; parsed, it takes about eight times as much
_SEARCH_FROM = 16  # plans; fewer are read faster than git starts
_SEARCHES = 6  # then a run has shown that it needs the whole index
_SEARCHABLE = regex(r"[A-Za-z0-9:,./()#-]+(?: [A-Za-z0-9:,./()#-]+)*")
_UNIT_NUMBER = regex(r"#u(?=\d)")


def subject_key(subject: str) -> str:
    return "subject " + squeeze(subject)


def id_key(task_id: str) -> str:
    """The same for a full id and for every shortened form of it."""
    return "id " + name_of(_normal_id(task_id))


def _normal_id(text: str) -> str:
    return _UNIT_NUMBER.sub("#", text.strip("` ").replace("\\", "/").lower().replace(".md#", "#").removesuffix(".md"))


def keys_of_task(task: Task) -> list[str]:
    return [*map(subject_key, task.subjects), *task.names, *map(id_key, [task.id, *task.aliases])]


def answers_to(task: Task, text: str) -> bool:
    """Whether the text is the task's id, the end of it, an alias, or the path of its plan."""
    wanted = _normal_id(text)
    path = task.plan + (f"#{task.number}" if "#" in text else "")
    return any(("/" + _normal_id(name)).endswith("/" + wanted) for name in (task.id, path, *task.aliases))


class Library:
    """Every version of a plan that a run meets. Each is indexed once; the most recent stay parsed."""

    def __init__(self, config: Config, blobs: Contents) -> None:
        self.config = config
        self.blobs = blobs
        self.index: dict[str, list[tuple[str, str]]] = {}
        self.subjects: dict[tuple[str, str], list[str] | None] = {}  # None for a file without tasks
        self.faulty: set[tuple[str, str]] = set()
        self.searches = 0
        self.reviewed: Tree | None = None  # with --plans-from, the one tree that plans and given files come from
        self._folders = config.plan_folders
        self._parsed: dict[tuple[str, str], tuple[Plan, int]] = {}
        self._parsed_bytes = 0

    def plan(self, path: str, oid: str) -> Plan:
        version = (path, oid)
        if kept := self._parsed.pop(version, None):
            self._parsed[version] = kept
            return kept[0]
        data = self.blobs.read(oid, limits.PLAN_BYTES)
        plan = read_plan(path, data, self._folders)
        self._parsed[version] = (plan, len(data) + limits.KIB)
        self._parsed_bytes += len(data) + limits.KIB
        while self._parsed_bytes > _KEPT_BYTES:
            self._parsed_bytes -= self._parsed.pop(next(iter(self._parsed)))[1]
        if version not in self.subjects:
            self.subjects[version] = [text for task in plan.tasks for text in task.subjects] if plan.tasks else None
            if plan.faults:
                self.faulty.add(version)
            for key in {key for task in plan.tasks for key in keys_of_task(task)}:
                self.index.setdefault(key, []).append(version)
        return plan

    def catalog(self, tree: Tree) -> "Catalog":
        entries = (item for folder in self._folders for item in tree.files(folder).items())
        plans = {path: entry.oid for path, entry in entries if entry.is_file and self.config.is_plan_file(path)}
        return Catalog(self, tree, plans)


class Catalog:
    def __init__(self, library: Library, tree: Tree | None, plans: dict[str, str], unread: set[str] | None = None):
        self.library = library
        self.plans = plans  # each path's blob
        self._tree = tree  # where git can search, if it holds exactly these plans
        self._unread = set(plans) if unread is None else unread

    def after(self, files: Iterable[FileChange]) -> "Catalog":
        """The plans once a change is made."""
        changed = [file for file in files if self.library.config.is_plan_file(file.path)]
        if not changed:
            return self
        plans, unread = self.plans.copy(), self._unread.copy()
        for file in changed:
            plans.pop(file.path, None)
            unread.discard(file.path)
            if file.new and file.new.is_file:
                plans[file.path] = file.new.oid
                unread.add(file.path)
        return Catalog(self.library, None, plans, unread)

    def only(self, paths: Iterable[str]) -> "Catalog":
        return Catalog(self.library, None, {path: self.plans[path] for path in paths if path in self.plans})

    def plan(self, path: str) -> Plan:
        if path not in self.plans:
            return Plan(path, [], [])
        self._unread.discard(path)
        return self.library.plan(path, self.plans[path])

    def tasks(self) -> Iterable[Task]:
        return (task for path in sorted(self.plans) for task in self.plan(path).tasks)

    def tasks_likely_first(self, path: str) -> Iterable[Task]:
        """Every task, but first those whose plans mention the path, so that a search for it can stop early."""
        is_worth_it = self._tree and len(self._unread) >= _SEARCH_FROM and _SEARCHABLE.fullmatch(path.replace("_", "-"))
        hits = self._tree.containing([path], self.library.config.plan_folders) if self._tree and is_worth_it else set()
        return (
            task for plan in sorted(self.plans, key=lambda plan: plan not in hits) for task in self.plan(plan).tasks
        )

    def unreadable_plans(self) -> list[Plan]:
        """Of those read so far, the ones with a fault in place of tasks."""
        return [self.plan(path) for path, oid in sorted(self.library.faulty) if self.plans.get(path) == oid]

    @cached_property
    def has_tasks(self) -> bool:
        return any(self.plan(path).tasks for path in self.plans)

    @cached_property
    def subjects(self) -> list[str]:
        self._read(self._unread)
        known = self.library.subjects
        return list(dict.fromkeys(subject for version in self.plans.items() for subject in known[version] or ()))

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
        stem = name_of(_normal_id(text)).partition("#")[0]
        self._read([path for path in self._unread if stem in path.lower()])
        found = [task for task in self._lookup(id_key(text)) if answers_to(task, text)]
        if not found and self._unread:
            self._read(self._unread)
            return self.by_id(text, near)
        beside = [task for task in found if near and folder_of(task.plan) == folder_of(near.plan)]
        return [task for task in found if task.id == text] or beside or found

    def _planning(self, subjects: Sequence[str]) -> dict[str, list[Task]]:
        pairs = ((s, [t for t in self._lookup(subject_key(s)) if t.planned_subject(s)]) for s in subjects)
        return {subject: tasks for subject, tasks in pairs if tasks}

    def _lookup(self, key: str) -> list[Task]:
        paths = sorted(path for path, oid in self.library.index.get(key, ()) if self.plans.get(path) == oid)
        return [task for path in paths for task in self.plan(path).tasks]

    def _search(self, subjects: Sequence[str]) -> bool:
        if not self._tree or len(self._unread) < _SEARCH_FROM or self.library.searches >= _SEARCHES:
            return False
        phrases = [max(_SEARCHABLE.findall(subject), key=len, default="") for subject in subjects]
        if not all(phrases):
            return False
        self.library.searches += 1
        self._read(self._unread & self._tree.containing(phrases, self.library.config.plan_folders))
        return True

    def _read(self, paths: Iterable[str]) -> None:
        for path in list(paths):
            self._unread.discard(path)
            if (path, self.plans[path]) not in self.library.subjects:
                self.plan(path)
