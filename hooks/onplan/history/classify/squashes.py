"""The tasks that a squash carries out, known by the subjects that its body lists or by the rows that the log gains."""

from collections.abc import Collection
from typing import NamedTuple

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import row_key
from onplan.change import Change
from onplan.history.classify.identity import Claim, claim_by_subject
from onplan.history.classify.rivals import Chooser
from onplan.history.commits import TaskCommits
from onplan.history.overlap import lists_any, touches
from onplan.history.state import takes_commits, unused_subjects
from onplan.message import without_forge_marks
from onplan.plan.model import Task
from onplan.scope.scope import Scope


class Contents(NamedTuple):
    """What a squash holds."""

    claims: list[Claim]
    followed: list[Task]  # finished tasks whose follow-ups it holds


class SquashReader:
    """Reads a change as a squash of the tasks of a catalog."""

    def __init__(self, change: Change, commits: TaskCommits, chooser: Chooser, catalog: Catalog) -> None:
        self._change = change
        self._message = change.message
        self._commits = commits
        self._chooser = chooser
        self._new_rows = chooser.new_rows
        self._catalog = catalog

    def listed(self, own: Task | None) -> list[Claim] | None:
        """Return the tasks whose subjects the body lists, or None if the change shows none of them carried out.

        `own` is the task whose subject is the commit's title.
        """
        # A rebase leaves squashed subjects as plain paragraphs, but under the first task's own subject.
        lines = self._message.listed_subjects if own else self._message.itemised_subjects
        mentioned = self._planning(lines)
        if own or self._message.task_ids or self._message.fixes_up:  # such a body may well speak of earlier work
            mentioned = [claim for claim in mentioned if not self._commits.commit_for(claim.task, claim.subjects[0])]
        shown = self._shown_by_the_change(mentioned, own)
        if not shown:
            return None
        # Under a title that is no task's, one task that is carried out makes the whole list a list of commits.
        return [claim for claim in (shown if own else mentioned) if not self._ends_reverted(claim, lines, shown)]

    def logged(self) -> list[Task]:
        """Return the open tasks that gain a row, if there are two or more: that makes a squash, whatever its title."""
        if len(self._new_rows.cells) < 2:
            return []
        tasks = []
        for log, cell in self._new_rows.cells:
            owners = (task for task in self._catalog.lookup(row_key(cell)) if self._new_rows.place_of(task)[0] == log)
            tasks += self._chooser.best([task for task in owners if takes_commits(task, self._commits)])[:1]
        return tasks if len(tasks) > 1 else []

    def contents(self, claims: list[Claim], logged: list[Task], named: list[Task]) -> Contents:
        """Return all that the squash holds, given the claims by subject and the tasks that rows and trailers name."""
        claimed = {claim.task.key for claim in claims}
        by_row = [task for task in logged if task.key not in claimed]
        claims = claims + [Claim(task, tuple(unused_subjects(task, self._commits))) for task in by_row]
        claimed |= {task.key for task in by_row}
        followed = []
        for task in (task for task in named if task.key not in claimed):
            if not takes_commits(task, self._commits):
                followed.append(task)
            elif not task.subjects:
                claims.append(Claim(task))
        return Contents(claims, followed if self._commits.config.follow_ups else [])

    def _planning(self, lines: list[str]) -> list[Claim]:
        """Return a claim for each line that is a planned subject."""
        by_subject = self._catalog.with_subjects([form for line in lines for form in (line, without_forge_marks(line))])
        return [claim_by_subject(self._chooser.best(tasks)[0], subject) for subject, tasks in by_subject.items()]

    def _shown_by_the_change(self, mentioned: list[Claim], own: Task | None) -> list[Claim]:
        """Return the claims that the changed files bear out. A body may mention tasks that it does not carry out."""
        if not mentioned:
            return []
        if own:
            paths = self._paths_beyond(own)
            return [claim for claim in mentioned if lists_any(claim.task, self._change.before, paths, self._catalog)]
        return [claim for claim in mentioned if self._is_carried_out(claim.task)]

    def _is_carried_out(self, task: Task) -> bool:
        """Under a title that is no task's, one shared file is too little: it takes the row, or most of the files."""
        if not touches(self._change, task, self._catalog):
            return False
        if task.takes_several_commits:
            return True
        if self._new_rows.cells:
            return self._new_rows.has_row_for(task)
        files = Scope(task, self._change.before, self._change.files).files
        required = [listed.path for listed in files if listed.required and not self._catalog.is_log(listed.path)]
        return not required or 2 * sum(path in self._change.files for path in required) > len(required)

    def _paths_beyond(self, own: Task) -> Collection[str]:
        """Return the changed paths that could be another task's work, in a commit under this task's subject."""
        change = self._change
        is_plainly_a_squash = any(map(own.planned_subject, self._message.listed_subjects))
        if is_plainly_a_squash or len(self._new_rows.cells) > 1:
            return change.files
        scope = Scope(own, change.before, change.files)
        return dict.fromkeys(path for path in change.files if not scope.allows(path, self._commits.config))

    def _ends_reverted(self, claim: Claim, lines: list[str], shown: list[Claim]) -> bool:
        """Return True if the body also lists the task's revert, and nothing shows that it was then done again."""
        if f'Revert "{claim.subjects[0]}"' not in lines:
            return False
        is_redone = self._new_rows.has_row_for(claim.task) if self._new_rows.cells else claim in shown
        return not is_redone
