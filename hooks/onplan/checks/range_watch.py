"""Follows a range, to set each task it carries out against that task as it stood before the range."""

from collections.abc import Iterator

from onplan.change import History, Tree
from onplan.checks.governing import GoverningByCommit
from onplan.plan.model import Task
from onplan.rules.case import Case
from onplan.rules.plan_widened import compare
from onplan.tasks.catalog import Catalog
from onplan.verdict import Finding


class RangeWatch:
    def __init__(self, governing_by_commit: GoverningByCommit, history: History) -> None:
        self._governing_by_commit = governing_by_commit
        self._history = history
        self._bases: dict[str, tuple[str, ...]] = {}  # for each commit, its newest ancestors outside the range
        self._carried_out: dict[str, set[str]] = {}  # task ids by plan
        self._reported: set[str] = set()

    def see(self, case: Case, is_wanted: bool) -> Iterator[Finding]:
        change = case.change
        if not is_wanted or not change.commit:
            return
        bases = self._bases[change.commit] = self._newest(
            tuple(dict.fromkeys(base for parent in change.parents for base in self._bases.get(parent, (parent,))))
        )
        for task in case.tasks:
            self._carried_out.setdefault(task.plan, set()).add(task.id)
            yield from self._compare(task, case.catalog, change.before, bases, case)
        amended = [] if change.merge else [path for path in change.files if path in self._carried_out]
        if amended and not case.tasks:  # in a task's own commit it is a plan-edit
            after = self._governing_by_commit.at(change.commit).catalog
            for task in (task for path in amended for task in after.plan(path).tasks):
                if task.id in self._carried_out[task.plan]:
                    yield from self._compare(task, after, self._history.tree(change.commit), bases, case)

    def _newest(self, bases: tuple[str, ...]) -> tuple[str, ...]:
        is_ancestor = self._history.is_ancestor
        return tuple(base for base in bases if not any(base != other and is_ancestor(base, other) for other in bases))

    def _compare(
        self, task: Task, catalog: Catalog, tree: Tree, bases: tuple[str, ...], case: Case
    ) -> Iterator[Finding]:
        has_given_files = any(listed.given for listed in task.contract.files)
        found = []
        for base in bases:
            before = self._governing_by_commit.at(base).catalog
            if before.plans.get(task.plan) == catalog.plans.get(task.plan) and not has_given_files:
                return
            if old := _as_it_was(task, before, catalog):
                found.append(compare(old, self._history.tree(base), task, tree, case.config.max_lines))
        if found and found[0] and all(found) and found[0].message not in self._reported:
            self._reported.add(found[0].message)
            yield found[0]


def _as_it_was(task: Task, before: Catalog, now: Catalog) -> Task | None:
    """The same task by its subject, else its number; failing that, one that a renamed plan has left behind."""
    same_plan = before.plan(task.plan).tasks
    by_subject = [old for old in same_plan if old.subjects.keys() & task.subjects.keys()]
    kept_subjects = {subject for other in now.plan(task.plan).tasks for subject in other.subjects} if same_plan else ()
    by_number = [
        old
        for old in same_plan
        if old.number == task.number and not any(subject in kept_subjects for subject in old.subjects)
    ]
    if by_subject or by_number:
        return next((old for old in by_subject if old.number == task.number), (by_subject or by_number)[0])
    elsewhere = [*before.with_subjects(list(task.subjects)).values(), *before.named(task.names).values()]
    return next((old for tasks in elsewhere for old in tasks if old.plan not in now.plans), None)
