"""What kind of commit a change is. The order of the tests in `identify` is the order of the table in the docs."""

import re
from collections.abc import Sequence
from functools import cached_property

from onplan.base import limits
from onplan.base.errors import ShallowError
from onplan.base.paths import Patterns
from onplan.change import Change
from onplan.config import CONFIG_PATH, Config, ConfigError, is_markdown, parse_config
from onplan.plan.dialects import commit_names
from onplan.plan.model import Task
from onplan.tasks.best_fit import best_fits, listed_changes, nearest_tasks
from onplan.tasks.catalog import Catalog
from onplan.tasks.commits import TaskCommits
from onplan.tasks.reverts import reverted_commit
from onplan.tasks.scope import Scope
from onplan.verdict import Kind

_NEAR_MISS = 0.8
_HOOK_NAMES = ("commit-msg", "prepare-commit-msg", "pre-push")
_ADOPTION_FILES = (
    *(".pre-commit-config.yaml", ".gitattributes", ".github/workflows/*", ".gitlab-ci.yml", ".gitlab/onplan.yml"),
    *(".claude/settings.json", ".cursor/hooks.json", ".codex/hooks.json", ".gemini/settings.json", "*lefthook.y*ml"),
    *(f"**/{name}{suffix}" for name in _HOOK_NAMES for suffix in ("", ".before-onplan")),
)


class Identity:
    """What kind of commit a change is, and whose."""

    def __init__(self, kind: Kind, tasks: list[Task] | None = None, doubt: str | None = None) -> None:
        self.kind = kind
        self.tasks = tasks or []
        self.doubt = doubt  # why the subject will not do; a key of the subject rule's table
        self.subjects: dict[str, str] = {}  # by task id, the planned subject that the commit uses
        self.rivals: list[Task] = []  # tasks that fit as well, or the nearest ones
        self.is_squash = False
        self.is_self_planned = False  # its plan first appears in the commit


class Classifier:
    def __init__(
        self, change: Change, config: Config, task_commits: TaskCommits, branch: str | None, self_planning: bool
    ) -> None:
        self.change = change
        self.message = change.message
        self.config = config
        self.task_commits = task_commits
        self.catalog = task_commits.catalog
        self.branch = branch
        self._self_planning = self_planning
        self.is_planning = bool(change.files) and all(map(self._is_planning_path, change.files))

    def identify(self) -> Identity:
        change = self.change
        if len(change.parents) > 1:
            return Identity("merge")
        if reverted_commit(self.task_commits.history, self.message, change.parents, change.files, self.config.log_path):
            return Identity("revert")
        return (
            self._by_subject(self.catalog)
            or self._follow_up()
            or (Identity("planning") if self.is_planning else None)
            or self._by_name(self.catalog)
            or self._by_own_plan()
            or (Identity("exempt") if self._is_exempt() else None)
            or self._near_miss()
            or self._unplanned()
        )

    def as_task(self, task: Task) -> Identity:
        """The change as the commit of a task that the user named."""
        found = self._by_subject(self.catalog.only([task.plan]), task) or self._follow_up()
        if found and task.key in (other.key for other in found.tasks):
            return found
        return Identity("task", [task], "near miss" if task.subjects and not task.dialect.open_ended else None)

    def best_fit(self) -> Task | None:
        """For a change with no message yet: the task that lists most of it, an open one before a finished one."""
        work = self.change.files.keys() - {self.config.log_path}
        touching = [task for task in (self.catalog.tasks() if work else ()) if self._touches(task)]
        return next(
            iter(self._best([task for task in touching if not self.task_commits.is_done(task)] or touching)), None
        )

    def _best(self, tasks: Sequence[Task]) -> list[Task]:
        return best_fits(tasks, self.branch, self.change.before, self.change.files)

    def _touches(self, task: Task) -> bool:
        return listed_changes(task, self.change.before, self.change.files, self.config) > 0

    def _by_subject(self, catalog: Catalog, only: Task | None = None) -> Identity | None:
        message = self.message
        is_final = self.change.origin in ("commit", "patch")
        own = list(dict.fromkeys([message.subject, *([message.subject_less_number] if is_final else [])]))
        planned = list(catalog.with_subjects(own).items())[:1]
        identity = Identity("task")
        for subject, tasks in planned:
            best = self._best([task for task in tasks if not only or task.key == only.key])
            if len(best) > 1:
                return _tie(best)
            self._add(identity, best, subject)
        self._add_squashed(identity, catalog)
        return identity if identity.tasks else None

    def _add_squashed(self, identity: Identity, catalog: Catalog) -> None:
        """A body may mention tasks that the commit does not carry out, so it must change what they list."""
        # A rebase leaves squashed subjects as plain paragraphs, but under the first task's own subject.
        subjects = self.message.listed_subjects if identity.tasks else self.message.itemised_subjects
        evidence = self._beyond(identity.tasks[0]) if identity.tasks and subjects else list(self.change.files)
        listed = catalog.with_subjects(subjects) if evidence else {}
        fresh = [(subject, self._best(tasks)[0]) for subject, tasks in listed.items()]
        if identity.tasks or self.message.task_ids or self.message.fixes_up:
            fresh = [
                (s, task) for s, task in fresh if not self.task_commits.commit_for(task, task.planned_subject(s) or s)
            ]
        shown = [pair for pair in fresh if listed_changes(pair[1], self.change.before, evidence, self.config)]
        if shown:
            identity.is_squash = True
            for subject, task in shown if identity.tasks else fresh:
                self._add(identity, [task], subject)

    def _beyond(self, own: Task) -> list[str]:
        """The changed paths that could be another task's work, in a commit under this task's subject."""
        files = self.change.files
        log = files.get(self.config.log_path)
        lists_itself = any(map(own.planned_subject, self.message.listed_subjects))
        if lists_itself or (log and self.change.line_counts(log)[0] > 1):
            return list(files)
        scope = Scope(own, self.change.before, files)
        return [path for path in files if not scope.allows(path, self.config)]

    @staticmethod
    def _add(identity: Identity, tasks: list[Task], subject: str) -> None:
        for task in tasks:
            if task.id not in identity.subjects:
                identity.tasks.append(task)
            identity.subjects[task.id] = task.planned_subject(subject) or subject

    def _follow_up(self) -> Identity | None:
        fixed = self.message.fixes_up
        if fixed and (tasks := self.catalog.with_subjects([fixed]).get(fixed)):
            done = [task for task in tasks if self.task_commits.commit_for(task, task.planned_subject(fixed) or fixed)]
            doubt = "stored fixup" if self.change.commit else None if done else "not done"
            return Identity("follow-up", self._best(done or tasks)[:1], doubt or self._follow_up_doubt())
        named = self._named_in_trailers(self.catalog)
        if not named:
            return None
        if len(named[0]) > 1:
            return _tie(named[0])
        tasks = [best[0] for best in named]
        open_tasks = [task for task in tasks if not self.task_commits.is_done(task)]
        if not open_tasks:
            is_routine = all(task.dialect.open_ended for task in tasks)
            doubt = "stored fixup" if fixed and self.change.commit else None if is_routine else self._follow_up_doubt()
            return Identity("follow-up", tasks, doubt)
        if cut_off := next(
            (task for task in open_tasks if task.subjects and self.task_commits.may_be_cut_off(task)), None
        ):
            raise ShallowError(f"it does not show whether task {cut_off.id} has its commit")
        with_subjects = [task for task in open_tasks if task.subjects and not task.dialect.open_ended]
        return Identity("follow-up", with_subjects, "not done") if with_subjects else None

    def _follow_up_doubt(self) -> str | None:
        return None if self.config.follow_ups else "no follow-ups"

    def _named_in_trailers(self, catalog: Catalog) -> list[list[Task]]:
        return [self._best(tasks) for text in self.message.task_ids if (tasks := catalog.by_id(text))]

    def _by_name(self, catalog: Catalog) -> Identity | None:
        by_name = catalog.named(commit_names(self.message.subject)).values()
        candidates = [task for tasks in by_name for task in tasks]
        if candidates and candidates[0].dialect.is_hint:  # ids restart in each spec, and one commit is in one spec
            best = self._best(candidates)
            if len(specs := {task.plan: task for task in best}) > 1:
                return _tie(list(specs.values()))
            return Identity("task", [task for task in candidates if task.plan == best[0].plan])
        named = [self._best(tasks) for tasks in by_name] or self._named_in_trailers(catalog)
        if tie := next((best for best in named if len(best) > 1), None):
            return _tie(tie)
        return Identity("task", [best[0] for best in named]) if named else None

    def _by_own_plan(self) -> Identity | None:
        """A plan that first appears in the commit it governs is read from that commit."""
        files = self.change.files
        touched = [path for path, file in files.items() if file.new and self.config.is_plan_file(path)]
        if not self._self_planning or not touched:
            return None
        own = self.catalog.after(files.values()).only(touched)
        identity = self._by_subject(own) or self._by_name(own)
        known = {task.id for path in touched for task in self.catalog.plan(path).tasks}
        if not identity or any(task.id in known for task in identity.tasks):
            return None
        identity.is_self_planned = True
        return identity

    def _is_planning_path(self, path: str) -> bool:
        if path in (CONFIG_PATH, self.config.log_path) or path in self.config.plans:
            return True
        config_file = self.change.files.get(CONFIG_PATH)
        if not config_file or config_file.old:
            return False
        adopted = self._adopted_config
        return (
            path in Patterns(_ADOPTION_FILES)
            or path == adopted.log_path
            or (is_markdown(path) and path in adopted.plans)
        )

    @cached_property
    def _adopted_config(self) -> Config:
        """The config that this commit adds, which may put the log and the plans elsewhere."""
        entry = self.change.new_entry(CONFIG_PATH)
        try:
            return parse_config(
                self.change.before.blobs.read(entry.oid, limits.CONFIG_BYTES) if entry and entry.is_file else b""
            )
        except ConfigError:
            return self.config

    def _is_exempt(self) -> bool:
        return any(
            all(path in entry.paths for path in self.change.files)
            and (not entry.subject or entry.subject.search(self.message.subject[:1000]))
            and (not entry.author or _matches_author(entry.author, self.change.author()))
            for entry in self.config.exempt
        )

    def _near_miss(self) -> Identity | None:
        near = [
            pair for pair in nearest_tasks(self.catalog, self.message.subject, _NEAR_MISS, 50) if self._touches(pair[0])
        ]
        if not near:
            return None
        return Identity("task", self._best([task for task, score in near if score == near[0][1]])[:1], "near miss")

    def _unplanned(self) -> Identity:
        identity = Identity("unplanned", doubt="unplanned")
        identity.rivals = [task for task, _ in nearest_tasks(self.catalog, self.message.subject, 0, 3)]
        return identity


def _tie(tasks: list[Task]) -> Identity:
    identity = Identity("task", doubt="tie")
    identity.rivals = tasks
    return identity


def _matches_author(pattern: re.Pattern[str], author: str) -> bool:
    """Against "Name <email>", the name alone, or the address alone, so that anchors work as people expect."""
    name, _, address = author.removesuffix(">").rpartition(" <")
    return any(map(pattern.search, (author, name, address)))
