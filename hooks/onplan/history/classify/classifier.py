"""The one classifier, for the commit in hand and for every earlier one.

`identify` tries each way of knowing a commit in turn. Their order is that of the table in ARCHITECTURE.md.
"""

from functools import cached_property

from onplan.catalog.catalog import Catalog
from onplan.change import Change
from onplan.history.classify.identity import Attribution, Identity, SquashItem, attributions_to, merged
from onplan.history.classify.naming import Chooser, Naming
from onplan.history.classify.planning import is_exempt, work_paths, written_plans
from onplan.history.classify.replays import find_backport, find_revert
from onplan.history.classify.ticks import Ticks, ticks_of
from onplan.history.likeness import NEAR_MISS, covering, nearest_tasks, touches
from onplan.history.message_keys import body_items, lists_commits
from onplan.history.records import current_tasks, is_same_task, tie_to
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.message import Message, without_forge_marks
from onplan.plan.model import Task

_NEAREST = 50  # subjects that are tried as near misses


class Classifier:
    """Works out the `Identity` of one change.

    `branch` is the one that the change is on, where that is known. `may_self_plan` is False where only reviewed plans
    count. `may_be_backport` is False for the source of a backport, since two copies could each point at the other.
    """

    def __init__(
        self,
        change: Change,
        commits: TaskCommits,
        branch: str | None = None,
        *,
        may_self_plan: bool = True,
        may_be_backport: bool = True,
    ) -> None:
        self._change = change
        self._message = change.message
        self._commits = commits
        self._config = commits.config
        self._catalog = commits.catalog
        self._chooser = Chooser(change, commits, branch)
        self._may_self_plan = may_self_plan
        self._may_be_backport = may_be_backport
        # A person who types a forge's marks, such as ` (#12)`, has not used the planned subject.
        self._may_be_squash = change.is_final or change.origin == "squash"
        self._bare_subject = self._message.title if self._may_be_squash else self._message.subject
        self._naming = Naming(self._message, self._bare_subject, commits, self._chooser, is_stored=bool(change.commit))

    def identify(self, started: Task | None = None) -> Identity:
        """Return what the change is. `started` is the task that `onplan start` began, if that applies to it."""
        identity = (
            self._merge()
            or self._revert()
            or self._backport()
            or self._by_subject_or_squash(self._catalog)
            or self._naming.by_trailer_or_fixup()
            or self._planning()
            or self._naming.by_name(self._catalog)
            or self._by_own_plan()
            or self._suggestion()
            or self._exempt()
            or self._near_miss_or_started(started)
            or self._by_ticks()
            or Identity("unplanned", doubt="unplanned")
        )
        return self._naming.unless_closed(self._with_ticked_boxes(identity))

    def by_message_alone(self) -> Identity | None:
        """Return the tasks that the message names beyond doubt, by a planned subject, a trailer or a dialect's id."""
        identity = (
            self._by_subject_or_squash(self._catalog)
            or self._naming.by_trailer_or_fixup()
            or self._naming.by_name(self._catalog)
        )
        return identity if identity and identity.attributions and not identity.doubt else None

    def by_files_alone(self) -> Identity | None:
        """Return the identity of a merge or a planning commit, which need no message to be known."""
        return self._merge() or self._planning()

    def as_task(self, task: Task) -> Identity:
        """Return the identity of the change as the commit of a task that the user named."""
        found = self._by_subject_or_squash(self._catalog.only([task.plan]), task) or self._naming.by_trailer_or_fixup()
        if not found or task.key not in (other.key for other in found.tasks):
            found = Identity("task", attributions_to([task]), "near miss" if task.has_fixed_subjects else None)
        return self._naming.unless_closed(found)

    def as_next_commit_of(self, task: Task) -> Identity:
        """Return the identity that a change with no message will have once it gets the task's next subject."""
        if subject := self._state(task).next_subject:
            return Identity("task", (Attribution(task, (subject,)),))
        return Identity("follow-up" if task.subjects else "task", attributions_to([task]))

    def best_fit(self) -> Task | None:
        """Return the task that lists most of a change with no message, an open one before a finished one."""
        if all(map(self._catalog.is_log, self._change.files)):
            return None
        touched = [task for task in self._catalog.governing_tasks() if touches(self._change, task, self._catalog)]
        still_open = [task for task in touched if not self._state(task).is_done]
        return next(iter(self._chooser.best(still_open or touched)), None)

    def _state(self, task: Task) -> TaskState:
        return TaskState(task, self._commits)

    @cached_property
    def _work(self) -> list[str]:
        return work_paths(self._change, self._config, self._catalog)

    def _merge(self) -> Identity | None:
        return Identity("merge") if len(self._change.parents) > 1 else None

    def _revert(self) -> Identity | None:
        replayed = find_revert(self._change, self._commits.history, self._catalog)
        if not replayed:
            return None
        is_asked_for = any(self._state(task).takes_commits for task in self._catalog.with_subject(self._bare_subject))
        planned = self._by_subject_or_squash(self._catalog) if is_asked_for else None
        if not planned:
            return Identity("revert", replayed=replayed)
        squash = planned.squash._replace(undone=replayed.steps) if planned.squash else None
        return planned._replace(replayed=replayed, squash=squash)

    def _backport(self) -> Identity | None:
        if not self._may_be_backport:
            return None
        records = self._commits.records
        replayed = find_backport(self._change, records.history, self._catalog, records.branches)
        source = replayed.steps[0].result if replayed else None
        return Identity("backport", replayed=replayed, copied=records.ties_of_original(source)) if source else None

    def _by_subject_or_squash(self, catalog: Catalog, only: Task | None = None) -> Identity | None:
        """The commit has a task's subject, or is a squash of other commits, or both."""
        titled = self._naming.by_title(catalog, only)
        if titled and titled.rivals:
            return titled
        own = titled.attributions[0] if titled else None
        work = self._work if self._may_be_squash else []
        items = self._items(catalog, has_own=bool(own))
        if not items and not work:
            return titled
        from onplan.history.classify.squashes import SquashSum  # a commit that is being made is seldom a squash

        return SquashSum(self._change, self._commits, self._chooser, catalog, own, items, work).identity() or titled

    @property
    def _lists_commits(self) -> bool:
        """Whether the body is a list of commits. In a change to plans alone, it is taken for notes."""
        if not self._may_be_squash or not (self._change.origin == "squash" or lists_commits(self._message)):
            return False
        return bool(self._work) or all(map(self._catalog.is_log, self._change.files))

    def _items(self, catalog: Catalog, has_own: bool) -> list[SquashItem]:
        """Classify each commit that the body may list, and each trailer that stands outside those."""
        are_commits = self._lists_commits
        lines = self._message.listed_subjects
        items = []
        if are_commits or any(map(catalog.with_subject, {*lines, *map(without_forge_marks, lines)})):
            for message, form in body_items(self._message):
                if form == "commit" and are_commits:
                    items.append(SquashItem(message, self._naming_of(message).by_words(catalog), is_commit=True))
                elif form != "paragraph" or has_own:  # a rebase leaves paragraphs, but under the first task's subject
                    line = Message(message.subject)
                    items.append(SquashItem(line, self._naming_of(line).by_first_task(catalog), is_commit=False))
        in_commits = set().union(*(item.message.task_ids for item in items))
        for task_id in self._message.task_ids:
            if task_id not in in_commits:
                trailer = Message(f"A trailer\n\nPlan-Task: {task_id}")
                items.append(SquashItem(trailer, self._naming_of(trailer).by_words(catalog), is_commit=False))
        return items

    def _naming_of(self, listed: Message) -> Naming:
        """Return the reader for one commit that this squash lists, which is known only by its message."""
        return Naming(listed, listed.title, self._commits, self._chooser, is_stored=bool(self._change.commit))

    def _planning(self) -> Identity | None:
        """The commit changes nothing but plans and what goes with them, or it records a stop."""
        is_planning = not self._work and (self._change.files or self._message.stops)
        return Identity("planning") if is_planning else None

    def _by_own_plan(self) -> Identity | None:
        """The task's plan first appears in this very commit, so it is read from there."""
        written = written_plans(self._change, self._config)
        if not self._may_self_plan or not written:
            return None
        own_plans = self._catalog.after(self._change.files.values()).only(written)
        identity = self._by_subject_or_squash(own_plans) or self._naming.by_name(own_plans)
        if not identity:
            return None
        # A task whose id the plan had before is only reworded, and the commit is held to the earlier words.
        ids = {task.id for task in identity.tasks}
        for path in written:
            if any(task.id in ids for task in self._catalog.plan(path).tasks):
                return None
        return identity._replace(is_self_planned=True)

    def _suggestion(self) -> Identity | None:
        """A forge has committed a reviewer's suggestion under words of its own, with no way to name the task."""
        if not (self._change.is_final and self._message.applies_suggestions):
            return None
        tasks = recently_finished_covering(self._change, self._commits)
        return Identity("follow-up", attributions_to(tasks), self._naming.follow_up_doubt) if tasks else None

    def _exempt(self) -> Identity | None:
        """An `exempt` entry of the config covers the change, or it is empty and names no task."""
        if not self._change.files:
            return None if self._message.task_ids else Identity("exempt")
        return Identity("exempt") if is_exempt(self._change, self._work, self._config) else None

    @cached_property
    def _ticks(self) -> Ticks:
        ticks = ticks_of(self._change, self._catalog)
        return ticks if self._may_self_plan else ticks._replace(arriving=[])

    def _by_ticks(self) -> Identity | None:
        """The commit ticks the boxes of open tasks, in a format where one box is one task."""
        known, arriving = self._ticks
        if not known and not arriving:
            return None
        return Identity("task", attributions_to([*known, *arriving]), is_self_planned=not known)

    def _with_ticked_boxes(self, identity: Identity) -> Identity:
        """Add the boxes of specs that the work ticks, to a commit that names such a box or needs no task at all."""
        names_boxes = identity.tasks and all(task.box for task in identity.tasks) and not identity.doubt
        if not (names_boxes or identity.kind == "exempt") or not self._work:
            return identity
        ticked = self._by_ticks()
        if not ticked or not ticked.tasks[0].box:
            return identity
        if not names_boxes:
            return ticked
        named = {task.key for task in identity.tasks}
        is_named_unfinished = any(not self._state(task).is_marked_finished for task in identity.tasks)
        is_self_planned = identity.is_self_planned or (ticked.is_self_planned and not is_named_unfinished)
        attributions = merged([*identity.attributions, *ticked.attributions])
        kind = identity.kind if named.issuperset(task.key for task in ticked.tasks) else "task"
        return identity._replace(kind=kind, attributions=attributions, is_self_planned=is_self_planned)

    def _near_miss_or_started(self, started: Task | None) -> Identity | None:
        near = self._near_miss()
        if not started or self._message.task_ids:
            return near
        if near and near.tasks[0].key != started.key and self._state(near.tasks[0]).takes_commits:
            return near  # it is more likely a slip in another open task's subject
        return self._naming.in_other_words([started])._replace(is_by_start=True)

    def _near_miss(self) -> Identity | None:
        """The subject is nearly a task's, and the commit changes one of that task's files."""
        if self._message.reverts:  # it resembles the subject that it quotes
            return None
        alike = nearest_tasks(self._catalog, self._bare_subject, NEAR_MISS, _NEAREST)
        near = [found for found in alike if touches(self._change, found.task, self._catalog)]
        if not near:
            return None
        nearest = [found.task for found in near if found.score == near[0].score]
        task = self._chooser.best(nearest)[0]
        subject = next(found.subject for found in near if found.task.key == task.key)
        return Identity("task", (Attribution.by_subject(task, subject),), "near miss")


def recently_finished_covering(change: Change, commits: TaskCommits) -> list[Task]:
    """Return the lately finished tasks that allow all of the change between them, which it may thus follow up."""
    return covering(commits.recent_tasks(), change, commits.catalog, lambda task: TaskState(task, commits).is_done)


def with_earlier_tasks(identity: Identity, now: Catalog, earlier: Catalog, commits: TaskCommits) -> Identity | None:
    """Return the identity with each task as it was before the range changed the plans, or None if they had none."""
    old_tasks = {}
    for task in [*identity.tasks, *identity.followed]:
        if old := _earlier_task(task, now, earlier, commits):
            old_tasks[task.key] = old
    if not old_tasks:
        return None
    attributions = []
    doubt = identity.doubt
    for task, used in identity.attributions:
        old = old_tasks.get(task.key, task)
        planned_then = tuple(subject for subject in used if subject in old.subjects)
        attributions.append(Attribution(old, planned_then))
        is_reworded = planned_then != used or (identity.kind == "task" and not used)
        if is_reworded and old.has_fixed_subjects:
            doubt = doubt or "near miss"
    if squash := identity.squash:
        amended = [task for task in [*identity.tasks, *squash.followed] if task.key in squash.amended]
        squash = squash._replace(
            followed=tuple(old_tasks.get(task.key, task) for task in squash.followed),
            amended=frozenset(old_tasks.get(task.key, task).key for task in amended),
        )
    return identity._replace(attributions=merged(attributions), doubt=doubt, squash=squash, is_self_planned=False)


def _earlier_task(task: Task, now: Catalog, earlier: Catalog, commits: TaskCommits) -> Task | None:
    """Return the same task before it was amended or moved; else an open one whose subject, name or id it has taken."""
    if task.box:
        return next(iter(current_tasks(tie_to(task), earlier)), None)
    namesakes = []
    for subject in task.subjects:
        namesakes += earlier.with_subject(subject)
    for name in task.names:
        namesakes += earlier.lookup(name)
    # One whose subject is still planned has not been replaced, whatever has become of its id.
    same_id = [old for old in earlier.by_id(task.id) if not any(map(now.with_subject, old.subjects))]
    for old in [*earlier.plan(task.plan).tasks, *namesakes, *same_id]:
        if is_same_task(tie_to(old), task, now):
            return old
    # Another task of the same plan only happens to share a subject, and so does a finished task.
    replaced = [old for old in namesakes if old.plan != task.plan or old in same_id] + same_id
    return next((old for old in replaced if not TaskState(old, commits).is_done), None)
