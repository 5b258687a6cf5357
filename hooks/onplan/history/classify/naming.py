"""Which tasks a message names: by a planned subject, a `Plan-Task` trailer, `fixup!` or a dialect's id."""

from collections.abc import Sequence

from onplan.catalog.catalog import Catalog
from onplan.history.classify.identity import Claim, Doubt, Identity, Squash, claim_by_subject, claims_on, merged
from onplan.history.classify.rivals import Chooser
from onplan.history.commits import TaskCommits
from onplan.history.likeness import shared_words
from onplan.history.state import is_done, is_list_binding, is_marked_finished, unused_subjects
from onplan.message import Message
from onplan.plan.dialects import commit_names
from onplan.plan.model import Task


class Naming:
    """Reads one message: a commit's own, or that of a commit which a squash lists.

    `bare_subject` is the subject less any marks that a forge has put around it.
    """

    def __init__(
        self, message: Message, bare_subject: str, commits: TaskCommits, chooser: Chooser, *, is_stored: bool
    ) -> None:
        self._message = message
        self._bare_subject = bare_subject
        self._commits = commits
        self._config = commits.config
        self._catalog = commits.catalog
        self._chooser = chooser
        self._is_stored = is_stored

    def by_title(self, catalog: Catalog, only: Task | None = None) -> Identity | None:
        """The subject is a task's, as it stands or less a forge's marks."""
        subject = self._message.subject
        if self._bare_subject != subject and not catalog.with_subject(subject):
            subject = self._bare_subject
        best = self._chooser.best([task for task in catalog.with_subject(subject) if not only or task.key == only.key])
        if len(best) != 1:
            return _draw(best) if best else None
        squash = None if subject == self._message.subject else Squash()
        return Identity("task", (claim_by_subject(best[0], subject),), squash=squash)

    def by_first_task(self, catalog: Catalog) -> Identity | None:
        """As `by_title`, but a draw goes to the first task: the rest of a squash is still to be judged."""
        titled = self.by_title(catalog)
        if titled and titled.rivals:
            return Identity("task", (claim_by_subject(titled.rivals[0], self._bare_subject),))
        return titled

    def by_trailer_or_fixup(self) -> Identity | None:
        return self._fixup() or self._by_trailer()

    def by_name(self, catalog: Catalog) -> Identity | None:
        """The message names a task by its dialect's own id, such as GSD's `feat(03-02):`, or else by a trailer."""
        return self._named_by(self._message.title, catalog) or self._fixup_by_name(catalog)

    def by_words(self, catalog: Catalog) -> Identity | None:
        """Return the task that a squashed commit's message names, by any of the ways that need no files."""
        identity = self.by_first_task(catalog) or self.by_trailer_or_fixup() or self.by_name(catalog)
        return self.unless_closed(identity) if identity and identity.claims else None

    def unless_closed(self, identity: Identity) -> Identity:
        """With `follow_ups: false`, a task with free subjects takes no more work once it is marked finished."""
        if self._config.follow_ups or identity.doubt or not identity.claims:
            return identity
        still_open = tuple(
            claim
            for claim in identity.claims
            if claim.task.has_fixed_subjects or not is_marked_finished(claim.task, self._commits)
        )
        if still_open:
            return identity._replace(claims=still_open)
        return identity._replace(kind="follow-up", claims=claims_on(identity.tasks), doubt="no follow-ups")

    def in_other_words(self, tasks: list[Task]) -> Identity:
        """Return the commit of open tasks under a subject of its own. It stands for the closest one each has left."""
        claims = []
        for task in tasks:
            left = list(unused_subjects(task, self._commits)) if task.has_fixed_subjects else []
            closest = max(left, key=lambda subject: shared_words(subject, self._bare_subject), default=None)
            claims.append(Claim(task, (closest,) if closest else ()))
        return Identity("task", merged(claims), "reworded" if any(claim.subjects for claim in claims) else None)

    @property
    def follow_up_doubt(self) -> Doubt | None:
        return None if self._config.follow_ups else "no follow-ups"

    def _fixup(self) -> Identity | None:
        """The subject is `fixup! SUBJECT`, for a subject that a task plans."""
        subject = self._message.fixes_up
        if not subject or not (tasks := self._catalog.with_subject(subject)):
            return None
        done = [task for task in tasks if self._commits.commit_for(task, task.planned_subject(subject) or subject)]
        claims = claims_on(self._chooser.best(done or tasks)[:1])
        if self._is_stored:
            return Identity("follow-up", claims, "stored fixup")
        if not done:
            return Identity("follow-up", claims, "not done")
        return Identity("follow-up", claims, self.follow_up_doubt)

    def _by_trailer(self) -> Identity | None:
        """The message has `Plan-Task: ID`. An open task that plans no subject is left to `by_name`."""
        named = self._named_in_trailers(self._catalog)
        if not named:
            return None
        if len(named[0]) > 1:
            return _draw(named[0])
        tasks = [best[0] for best in named]
        still_open = [task for task in tasks if not is_done(task, self._commits)]
        if not still_open:
            return self._follow_up_of(tasks)
        planning_a_subject = [task for task in still_open if task.has_fixed_subjects]
        if not planning_a_subject:
            return None
        if self._message.fixes_up:
            return Identity("follow-up", claims_on(planning_a_subject), "not done")
        return self.in_other_words(planning_a_subject)

    def _follow_up_of(self, finished: list[Task]) -> Identity:
        if self._message.fixes_up and self._is_stored:
            return Identity("follow-up", claims_on(finished), "stored fixup")
        if all(task.dialect.open_ended for task in finished):
            return Identity("follow-up", claims_on(finished))  # more commits are normal for such a task
        return Identity("follow-up", claims_on(finished), self.follow_up_doubt)

    def _named_in_trailers(self, catalog: Catalog) -> list[list[Task]]:
        """Return, for each `Plan-Task` trailer that names a task, the best of those that it may mean."""
        meanings = map(catalog.by_id, self._message.task_ids)
        return [self._chooser.best(tasks, catalog) for tasks in meanings if tasks]

    def _fixup_by_name(self, catalog: Catalog) -> Identity | None:
        """The subject is `fixup! SUBJECT`, for a subject whose start names a task."""
        named = self._named_by(self._message.fixes_up, catalog) if self._message.fixes_up else None
        if not named or named.rivals:
            return named
        return Identity("follow-up", named.claims, "stored fixup" if self._is_stored else None)

    def _named_by(self, subject: str, catalog: Catalog) -> Identity | None:
        by_dialect = map(catalog.named, commit_names(subject, self._message.body))
        meanings = list(next(filter(None, by_dialect), {}).values())  # for each name, the tasks that have it
        if meanings and meanings[0][0].dialect.numbers_restart:
            return self._within_one_plan([task for tasks in meanings for task in tasks], catalog)
        named = [self._chooser.best(tasks, catalog) for tasks in meanings] or self._named_in_trailers(catalog)
        for best in named:
            if len(best) > 1 and best[0].dialect.governs:
                return _draw(best)
        return Identity("task", claims_on(task for best in named for task in best)) if named else None

    def _within_one_plan(self, tasks: list[Task], catalog: Catalog) -> Identity | None:
        """Return the named tasks of one plan, for a format in which every plan has a `T001`.

        The plan that is meant may be on another branch. Then return None, so that no finished task is taken for it.
        """
        best_by_plan = {task.plan: task for task in self._chooser.best_by_branch_and_files(tasks, catalog)}
        named = [task for task in tasks if task.plan in best_by_plan]
        is_one_plan = len(best_by_plan) == 1
        # Where naming a task holds the commit to its list, the commit must not escape as an unplanned one.
        is_held = is_one_plan and (is_list_binding(named[0], self._commits) or not self._config.follow_ups)
        if not is_held and all(map(self._chooser.is_elsewhere, named)):
            return None
        return Identity("task", claims_on(named)) if is_one_plan else _draw(list(best_by_plan.values()))


def _draw(rivals: Sequence[Task]) -> Identity:
    return Identity("task", doubt="draw", rivals=tuple(rivals))
