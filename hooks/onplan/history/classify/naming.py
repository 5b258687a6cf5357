"""Which tasks a message names: by a planned subject, a `Plan-Task` trailer, `fixup!` or a dialect's id.

`Naming` reads the message. Where that fits several tasks, such as two that plan the same subject, `Chooser` picks.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import chain

from onplan.base.paths import is_archived
from onplan.catalog.catalog import Catalog
from onplan.change import Change
from onplan.history.classify.identity import Attribution, Doubt, Identity, Squash, attributions_to, merged
from onplan.history.likeness import shared_words
from onplan.history.message_keys import names_by_dialect
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.log import log_of
from onplan.message import Message
from onplan.plan.model import Task
from onplan.scope.scope import Scope

_Measure = Callable[[Task], int | tuple[int, ...]]
_OTHER_BRANCH, _NO_BRANCH, _THIS_BRANCH = range(3)  # which branch a task names; the higher, the better it fits


class Naming:
    """Reads one message: a commit's own, or that of a commit which a squash lists.

    `bare_subject` is the subject less any marks that a forge has put around it.
    """

    def __init__(
        self, message: Message, bare_subject: str, commits: TaskCommits, chooser: "Chooser", *, is_stored: bool
    ) -> None:
        self._message = message
        self._bare_subject = bare_subject
        self._commits = commits
        self._config = commits.config
        self._catalog = commits.catalog
        self._chooser = chooser
        self._is_stored = is_stored
        self.follow_up_doubt: Doubt | None = None if commits.config.follow_ups else "no follow-ups"

    def by_title(self, catalog: Catalog, only: Task | None = None) -> Identity | None:
        """The subject is a task's, as it stands or less a forge's marks."""
        subject = self._message.subject
        if self._bare_subject != subject and not catalog.with_subject(subject):
            subject = self._bare_subject
        planning_it = [task for task in catalog.with_subject(subject) if not only or task.key == only.key]
        best = self._chooser.best(planning_it)
        if len(best) != 1:
            return _draw(best) if best else None
        squash = None if subject == self._message.subject else Squash()
        return Identity("task", (Attribution.by_subject(best[0], subject),), squash=squash)

    def by_first_task(self, catalog: Catalog) -> Identity | None:
        """As `by_title`, but a draw goes to the first task: the rest of a squash is still to be judged."""
        titled = self.by_title(catalog)
        if titled and titled.rivals:
            return Identity("task", (Attribution.by_subject(titled.rivals[0], self._bare_subject),))
        return titled

    def by_trailer_or_fixup(self) -> Identity | None:
        return self._fixup() or self._by_trailer()

    def by_name(self, catalog: Catalog) -> Identity | None:
        """The message names a task by its dialect's own id, such as GSD's `feat(03-02):`, or else by a trailer."""
        return self._named_by(self._message.title, catalog) or self._fixup_by_name(catalog)

    def by_words(self, catalog: Catalog) -> Identity | None:
        """Return the task that a squashed commit's message names, by any of the ways that need no files."""
        identity = self.by_first_task(catalog) or self.by_trailer_or_fixup() or self.by_name(catalog)
        return self.unless_closed(identity) if identity and identity.attributions else None

    def unless_closed(self, identity: Identity) -> Identity:
        """Return the identity less its closed tasks; if all are closed, as a follow-up that is not allowed.

        With `follow_ups: false`, a task with free subjects is closed once it is marked finished.
        """
        if self._config.follow_ups or identity.doubt or not identity.attributions:
            return identity
        if still_open := tuple(filter(self._is_open, identity.attributions)):
            return identity._replace(attributions=still_open)
        return identity._replace(kind="follow-up", attributions=attributions_to(identity.tasks), doubt="no follow-ups")

    def _is_open(self, attribution: Attribution) -> bool:
        task = attribution.task
        return task.has_fixed_subjects or not TaskState(task, self._commits).is_marked_finished

    def in_other_words(self, tasks: list[Task]) -> Identity:
        """Return the commit of open tasks under a subject of its own. It stands for the closest one each has left."""
        attributions = []
        for task in tasks:
            left = list(TaskState(task, self._commits).unused_subjects()) if task.has_fixed_subjects else []
            closest = max(left, key=lambda subject: shared_words(subject, self._bare_subject), default=None)
            attributions.append(Attribution(task, (closest,) if closest else ()))
        is_reworded = any(attribution.subjects for attribution in attributions)
        return Identity("task", merged(attributions), "reworded" if is_reworded else None)

    def _fixup(self) -> Identity | None:
        """The subject is `fixup! SUBJECT`, for a subject that a task plans."""
        subject = self._message.fixes_up
        tasks = self._catalog.with_subject(subject) if subject else []
        if not subject or not tasks:
            return None
        done = [task for task in tasks if self._commits.commit_for(task, task.planned_subject(subject) or subject)]
        attributions = attributions_to(self._chooser.best(done or tasks)[:1])
        if self._is_stored:
            return Identity("follow-up", attributions, "stored fixup")
        if not done:
            return Identity("follow-up", attributions, "not done")
        return Identity("follow-up", attributions, self.follow_up_doubt)

    def _by_trailer(self) -> Identity | None:
        """The message has `Plan-Task: ID`. An open task that plans no subject is left to `by_name`."""
        named = self._named_in_trailers(self._catalog)
        if not named:
            return None
        if len(named[0]) > 1:
            return _draw(named[0])
        tasks = [best[0] for best in named]
        still_open = [task for task in tasks if not TaskState(task, self._commits).is_done]
        if not still_open:
            return self._follow_up_of(tasks)
        planning_a_subject = [task for task in still_open if task.has_fixed_subjects]
        if not planning_a_subject:
            return None
        if self._message.fixes_up:
            return Identity("follow-up", attributions_to(planning_a_subject), "not done")
        return self.in_other_words(planning_a_subject)

    def _follow_up_of(self, finished: list[Task]) -> Identity:
        if self._message.fixes_up and self._is_stored:
            return Identity("follow-up", attributions_to(finished), "stored fixup")
        if all(task.is_open_ended for task in finished):
            return Identity("follow-up", attributions_to(finished))  # more commits are normal for such a task
        return Identity("follow-up", attributions_to(finished), self.follow_up_doubt)

    def _named_in_trailers(self, catalog: Catalog) -> list[list[Task]]:
        """Return, for each `Plan-Task` trailer that names a task, the best of those that it may mean."""
        meanings = map(catalog.by_id, self._message.task_ids)
        return [self._chooser.best(tasks, catalog) for tasks in meanings if tasks]

    def _fixup_by_name(self, catalog: Catalog) -> Identity | None:
        """The subject is `fixup! SUBJECT`, for a subject whose start names a task."""
        named = self._named_by(self._message.fixes_up, catalog) if self._message.fixes_up else None
        if not named or named.rivals:
            return named
        return Identity("follow-up", named.attributions, "stored fixup" if self._is_stored else None)

    def _named_by(self, subject: str, catalog: Catalog) -> Identity | None:
        """Return the tasks that the subject names in the first dialect that knows any, else those of the trailers."""
        meanings: list[list[Task]] = []  # for each name, the tasks that have it
        for names in names_by_dialect(subject, self._message.body) if catalog.has_names else ():
            meanings = [tasks for tasks in map(catalog.lookup, dict.fromkeys(names)) if tasks]
            if meanings:
                break
        if meanings and meanings[0][0].numbers_restart:
            return self._within_one_plan(list(chain(*meanings)), catalog)
        named = [self._chooser.best(tasks, catalog) for tasks in meanings] or self._named_in_trailers(catalog)
        for best in named:
            if len(best) > 1 and best[0].governs:
                return _draw(best)
        return Identity("task", attributions_to(chain(*named))) if named else None

    def _within_one_plan(self, tasks: list[Task], catalog: Catalog) -> Identity | None:
        """Return the named tasks of one plan, for a format in which every plan has a `T001`.

        The plan that is meant may be on another branch. Then return None, so that no finished task is taken for it.
        """
        best_by_plan = {task.plan: task for task in self._chooser.best_by_branch_and_files(tasks, catalog)}
        named = [task for task in tasks if task.plan in best_by_plan]
        is_one_plan = len(best_by_plan) == 1
        # Where naming a task holds the commit to its list, the commit must not escape as an unplanned one.
        is_held = is_one_plan and (TaskState(named[0], self._commits).is_list_binding or not self._config.follow_ups)
        if not is_held and all(map(self._chooser.seems_unrelated, named)):
            return None
        return Identity("task", attributions_to(named)) if is_one_plan else _draw(list(best_by_plan.values()))


def _draw(rivals: Sequence[Task]) -> Identity:
    return Identity("task", doubt="draw", rivals=tuple(rivals))


class Chooser:
    """Picks the tasks that fit a change best. More than one left is a draw."""

    def __init__(self, change: Change, commits: TaskCommits, branch: str | None) -> None:
        self.new_rows = _NewRows(change, commits)
        self._change = change
        self._commits = commits
        self._branch = branch

    def best(self, tasks: Sequence[Task], catalog: Catalog | None = None) -> list[Task]:
        """Return the best by each measure in turn. Give the tasks' `catalog` if it is not the parent's."""
        if len(tasks) < 2:
            return list(tasks)
        commits = self._commits
        live = _highest(tasks, lambda task: not is_archived(task.plan))
        # An open task beats a finished one at once, but only in its own stream. Between streams, the files tell.
        open_streams = {task.stream for task in live if self._is_still_planned(task)}
        return _highest(
            live,
            lambda task: self._is_still_planned(task) or task.stream not in open_streams,
            lambda task: self._branch_fit(task) if self._branch else 0,
            partial(self._file_fit, catalog=catalog or commits.catalog),
            self._is_still_planned,
            self.new_rows.has_row_for,
            self._is_on_own_branch,
            lambda task: TaskState(task, commits).takes_commits,
        )

    def best_by_branch_and_files(self, tasks: Sequence[Task], catalog: Catalog) -> list[Task]:
        """Return the best where every plan has the same task numbers, so that only these two can tell."""
        return _highest(tasks, self._branch_fit, partial(self._file_fit, catalog=catalog))

    def seems_unrelated(self, task: Task) -> bool:
        """Return True if the task is marked finished, and neither the branch nor a changed file points to it."""
        if not TaskState(task, self._commits).is_marked_finished or self._branch_fit(task) == _THIS_BRANCH:
            return False
        scope = Scope(task, self._change.before, self._change.files)
        return not any(map(scope.grants, self._change.files))

    def _is_still_planned(self, task: Task) -> bool:
        state = TaskState(task, self._commits)
        return not state.has_summary and not state.is_superseded

    def _branch_fit(self, task: Task) -> int:
        if self._branch and task.fits_branch(self._branch):
            return _THIS_BRANCH
        return _OTHER_BRANCH if task.branch else _NO_BRANCH

    def _file_fit(self, task: Task, catalog: Catalog) -> tuple[int, ...]:
        files = self._change.files
        scope = Scope(task, self._change.before, files)
        missing = sum(listed.required and listed.path not in files for listed in scope.files)
        is_ticked_hint = task.list_is_a_hint and catalog.plan(task.plan).is_ticked(task)
        return (
            sum(map(scope.lists, files)),
            sum(map(scope.grants, files)),
            not is_archived(task.plan),
            0 if task.takes_several_commits else -missing,
            not is_ticked_hint,
        )

    def _is_on_own_branch(self, task: Task) -> bool:
        """Return True if the change is a stored commit that the task's branch holds."""
        commit = self._change.commit
        return bool(commit and task.branch and self._commits.records.is_on_branch(commit, task.branch))


def _highest(tasks: Sequence[Task], *measures: _Measure) -> list[Task]:
    """Return the tasks that score highest by the first measure, of those the highest by the second, and so on."""
    best = list(tasks)
    for measure in measures:
        if len(best) > 1:
            scores = [score if isinstance(score, tuple) else (score,) for score in map(measure, best)]
            highest = max(scores)
            best = [task for task, score in zip(best, scores, strict=True) if score == highest]
    return best


class _NewRows:
    """The rows that a change adds to the logs, less those that record a stop."""

    def __init__(self, change: Change, commits: TaskCommits) -> None:
        self._change = change
        self._commits = commits

    @cached_property
    def cells(self) -> dict[tuple[str, str], None]:
        """Each row as the path of its log and its Task cell, in order and without repeats."""
        found: dict[tuple[str, str], None] = {}
        for log in filter(self._commits.catalog.is_log, self._change.files):
            for row in self._commits.records.logs.changed_by(self._change, log).gained:
                cell = row.cell(self._commits.config.log_column)
                if cell and not row.is_stopped:
                    found[log, cell] = None
        return found

    def log_of(self, task: Task) -> str:
        return log_of(task, self._commits.config, self._change.before)

    def has_row_for(self, task: Task) -> bool:
        return (self.log_of(task), task.log_cell) in self.cells
