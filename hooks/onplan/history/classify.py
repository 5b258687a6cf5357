"""The one classifier: what kind of commit a change is, be it the one in hand or an earlier one.

The order of the tests in `identify` is the order of the table in docs/rules.md.
"""

from collections.abc import Sequence
from functools import cached_property

from onplan.base.paths import is_archived
from onplan.catalog.catalog import Catalog
from onplan.change import Branches, Change
from onplan.history.best_fit import best_by, covering, file_fit, listed_changes, nearest_tasks
from onplan.history.commits import TaskCommits
from onplan.history.exemptions import is_exempt
from onplan.history.identity import Doubt, Identity
from onplan.history.likeness import NEAR_MISS, shared_words
from onplan.history.planning import PlanningPaths
from onplan.history.replays import find_backport, find_revert
from onplan.history.squashes import Squash
from onplan.plan.dialects import commit_names
from onplan.plan.model import Task

_NEAREST = 50


class Classifier:
    def __init__(self, change: Change, task_commits: TaskCommits, branches: Branches, may_self_plan: bool) -> None:
        self.change = change
        self.message = change.message
        self.task_commits = task_commits
        self.config = task_commits.config
        self.catalog = task_commits.catalog
        self._history = task_commits.history
        self._branches = branches
        self._may_self_plan = may_self_plan
        self._squash = Squash(change, task_commits, self._best)
        # A person who types a forge's marks has not used the planned subject.
        self._may_be_squash = change.is_final or change.origin == "squash"
        self._title = self.message.title if self._may_be_squash else self.message.subject

    @cached_property
    def work(self) -> list[str]:
        """The changed paths that are not planning."""
        planning = PlanningPaths(self.change, self.config, self.catalog)
        return [path for path in self.change.files if path not in planning]

    @property
    def is_planning(self) -> bool:
        return not self.work and bool(self.change.files or self.message.stops)

    def identify(self, started: Task | None = None) -> Identity:
        """`started` is the open task that `onplan start` has begun, for a commit that is being made."""
        if len(self.change.parents) > 1:
            return Identity("merge")
        return (
            self._revert()
            or self._backport()
            or self._by_subject(self.catalog)
            or self._follow_up()
            or (Identity("planning") if self.is_planning else None)
            or self._by_name(self.catalog)
            or self._by_own_plan()
            or self._suggestion()
            or (Identity("exempt") if self._is_exempt() else None)
            or self._near_miss_or_started(started)
            or Identity("unplanned", doubt="unplanned")
        )

    def by_naming(self) -> Identity | None:
        """Only what the message says outright: a planned subject, a trailer, or a dialect's id."""
        return self._by_subject(self.catalog) or self._follow_up() or self._by_name(self.catalog)

    def as_task(self, task: Task) -> Identity:
        """The change as the commit of a task that the user named."""
        found = self._by_subject(self.catalog.only([task.plan]), task) or self._follow_up()
        if found and task.key in (other.key for other in found.tasks):
            return found
        return Identity("task", [task], "near miss" if task.subjects and not task.dialect.open_ended else None)

    def best_fit(self) -> Task | None:
        """For a change with no message yet: the task that lists most of it, an open one before a finished one."""
        work = self.change.files.keys() - {self.config.log_path}
        touching = [task for task in (self.catalog.governing_tasks() if work else ()) if self._touches(task)]
        return next(iter(self._best([t for t in touching if not self.task_commits.is_done(t)] or touching)), None)

    def _best(self, tasks: Sequence[Task], source: Catalog | None = None) -> list[Task]:
        """`source` holds the tasks, where the commit's own plans do."""
        if len(tasks) < 2:
            return list(tasks)
        return best_by(
            tasks,
            lambda task: not is_archived(task.plan),
            lambda task: not task.dialect.is_shown_done(task, self.catalog.plans),
            self._branch_fit if self._branches.name else lambda task: 0,
            lambda task: file_fit(task, self.change, source or self.catalog),
            lambda task: task.log_cell in self._squash.logged,
            self._is_on_own_branch,
            self.task_commits.takes_commits,
        )

    def _branch_fit(self, task: Task) -> int:
        return 2 if task.dialect.fits_branch(task, self._branches.name or "") else not task.branch

    def _is_on_own_branch(self, task: Task) -> bool:
        commit, tips = self.change.commit, self._branches.tips(task.branch) if task.branch else []
        return any(commit and self._history.is_ancestor(commit, tip) for tip in tips)

    def _touches(self, task: Task) -> bool:
        return listed_changes(task, self.change.before, self.change.files, self.config) > 0

    def _revert(self) -> Identity | None:
        replayed = find_revert(self.change, self._history, self.config.log_path)
        if not replayed:
            return None
        planned = self.catalog.with_subjects([self._title]).get(self._title, [])
        is_a_task = any(map(self.task_commits.takes_commits, planned))  # a plan may ask for a revert
        identity = (is_a_task and self._by_subject(self.catalog)) or Identity("revert")
        identity.replayed = replayed
        return identity

    def _backport(self) -> Identity | None:
        default = self._branches.default()
        tips = self._branches.tips(default) if default else []
        replayed = find_backport(self.change, self._history, tips, self.config.log_path)
        if not replayed:
            return None
        identity = Identity("backport")
        source = self.task_commits.classified.as_original(replayed.steps[0].result or "")
        identity.replayed, identity.copied = replayed, source.ties if source.kind == "task" else []
        return identity

    def _by_subject(self, catalog: Catalog, only: Task | None = None) -> Identity | None:
        identity = Identity("task")
        for subject, tasks in list(catalog.with_subjects([self.message.subject, self._title]).items())[:1]:
            best = self._best([task for task in tasks if not only or task.key == only.key])
            if len(best) > 1:
                return _tie(best)
            for task in best:
                identity.add(task, task.planned_subject(subject) or subject)
            identity.is_squash = subject != self.message.subject
        self._squash.add_listed(identity, catalog)
        if self._may_be_squash and self.work:
            self._squash.add_logged(identity, catalog)
        if identity.is_squash:
            self._add_named(identity, catalog)
        return identity if identity.tasks else None

    def _add_named(self, identity: Identity, catalog: Catalog) -> None:
        """A squash keeps its commits' trailers: they name tasks that plan no subject, and tasks followed up."""
        for task, *rivals in self._named_in_trailers(catalog):
            if rivals or task.id in identity.subjects:
                continue
            if not self.task_commits.takes_commits(task):
                identity.followed += [task] if self.config.follow_ups else []
            elif not task.subjects:
                identity.add(task)

    def _follow_up(self) -> Identity | None:
        fixed, commits = self.message.fixes_up, self.task_commits
        if fixed and (tasks := self.catalog.with_subjects([fixed]).get(fixed)):
            done = [task for task in tasks if commits.commit_for(task, task.planned_subject(fixed) or fixed)]
            doubt: Doubt | None = "stored fixup" if self.change.commit else None if done else "not done"
            return Identity("follow-up", self._best(done or tasks)[:1], doubt or self._follow_up_doubt())
        named = self._named_in_trailers(self.catalog)
        if not named:
            return None
        if len(named[0]) > 1:
            return _tie(named[0])
        tasks = [best[0] for best in named]
        open_tasks = [task for task in tasks if not commits.is_done(task)]
        if not open_tasks:
            is_routine = all(task.dialect.open_ended for task in tasks)
            doubt = "stored fixup" if fixed and self.change.commit else None if is_routine else self._follow_up_doubt()
            return Identity("follow-up", tasks, doubt)
        with_subjects = [task for task in open_tasks if task.subjects and not task.dialect.open_ended]
        if with_subjects and fixed:
            return Identity("follow-up", with_subjects, "not done")
        return self._as_reworded(with_subjects) if with_subjects else None

    def _as_reworded(self, tasks: list[Task]) -> Identity:
        """The commit of open tasks, under words of its own: it stands for the closest subject that each has left."""
        identity = Identity("task")
        for task in tasks:
            left = [
                s for s in task.subjects if not task.dialect.open_ended and not self.task_commits.commit_for(task, s)
            ]
            identity.add(task, *sorted(left, key=lambda subject: -shared_words(subject, self._title))[:1])
            identity.doubt = "reworded" if left else identity.doubt
        return identity

    def _follow_up_doubt(self) -> Doubt | None:
        return None if self.config.follow_ups else "no follow-ups"

    def _named_in_trailers(self, catalog: Catalog) -> list[list[Task]]:
        return [self._best(tasks, catalog) for text in self.message.task_ids if (tasks := catalog.by_id(text))]

    def _by_name(self, catalog: Catalog) -> Identity | None:
        by_dialect = map(catalog.named, commit_names(self.message.title, self.message.body))
        by_name = next(filter(None, by_dialect), {}).values()
        candidates = [task for tasks in by_name for task in tasks]
        if candidates and candidates[0].dialect.numbers_restart:
            best = best_by(candidates, self._branch_fit, lambda task: file_fit(task, self.change, catalog))
            if len(plans := {task.plan: task for task in best}) > 1:
                return _tie(list(plans.values()))
            return Identity("task", [task for task in candidates if task.plan == best[0].plan])
        named = [self._best(tasks, catalog) for tasks in by_name] or self._named_in_trailers(catalog)
        if tie := next((best for best in named if len(best) > 1 and best[0].dialect.governs), None):
            return _tie(tie)
        return Identity("task", list({task.key: task for best in named for task in best}.values())) if named else None

    def _by_own_plan(self) -> Identity | None:
        """A plan that first appears in the commit it governs is read from that commit."""
        files = self.change.files
        touched = [path for path, file in files.items() if file.new and self.config.is_plan_file(path)]
        if not self._may_self_plan or not touched:
            return None
        own = self.catalog.after(files.values()).only(touched)
        identity = self._by_subject(own) or self._by_name(own)
        known = {task.id for path in touched for task in self.catalog.plan(path).tasks}
        if not identity or any(task.id in known for task in identity.tasks):
            return None
        identity.is_self_planned = True
        return identity

    def _suggestion(self) -> Identity | None:
        """A forge commits a reviewer's suggestion under words of its own, with no way to name the task."""
        if not (self.change.is_final and self.message.applies_suggestions):
            return None
        tasks = covering(filter(self.task_commits.is_done, self.task_commits.recent_tasks()), self.change, self.config)
        return Identity("follow-up", tasks, self._follow_up_doubt()) if tasks else None

    def _is_exempt(self) -> bool:
        if not self.change.files:
            return not self.message.task_ids
        return is_exempt(self.change, self.work, self.config)

    def _near_miss_or_started(self, started: Task | None) -> Identity | None:
        near = self._near_miss()
        is_anothers = (
            near and started and near.tasks[0].key != started.key and self.task_commits.takes_commits(near.tasks[0])
        )
        if not started or is_anothers or self.message.task_ids:
            return near
        identity = self._as_reworded([started])
        identity.is_by_start = True
        return identity

    def _near_miss(self) -> Identity | None:
        if self.message.reverts:  # it resembles the subject that it quotes
            return None
        near = [
            found for found in nearest_tasks(self.catalog, self._title, NEAR_MISS, _NEAREST) if self._touches(found[0])
        ]
        if not near:
            return None
        [task, *_] = self._best([task for task, _, score in near if score == near[0][2]])
        identity = Identity("task", doubt="near miss")
        identity.add(
            task, next(task.planned_subject(subject) or subject for other, subject, _ in near if other is task)
        )
        return identity


def _tie(tasks: list[Task]) -> Identity:
    identity = Identity("task", doubt="tie")
    identity.rivals = tasks
    return identity
