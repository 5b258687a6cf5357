"""What else happens to tasks in a range: stops, amendments of their plans, and reverts of their work."""

from collections.abc import Iterator

from onplan.catalog.keys import row_key
from onplan.plan.model import Task
from onplan.rules.case import Case
from onplan.workflow.review.model import Event


def stops_in(case: Case) -> Iterator[tuple[Task, Event]]:
    """Yield each task that the commit stops, by a trailer or else by a row, with the reason."""
    commit, column = case.change.commit or "", case.config.log_column
    reasons = {task: reason for name, reason in case.change.message.stops for task in case.catalog.by_id(name)[:1]}
    for log in filter(case.is_log, () if case.change.merge else case.change.files):
        for row in (row for row in case.log_change(log).gained if row.is_stopped):
            for task in case.catalog.lookup(row_key(row.cell(column) or ""))[:1]:
                reasons.setdefault(task, row.remarks(column))
    return ((task, Event(commit, reason or "no reason was given")) for task, reason in reasons.items())


def amended_by(case: Case) -> Iterator[Task]:
    """Yield the tasks whose own text the commit changes or removes, ticks aside, as they were before it."""
    if case.change.merge:
        return
    after = case.catalog.after(case.change.files.values())
    for path in case.change.files:
        if path in case.catalog.plans and not case.catalog.reads_the_same(path, after):
            texts = set(map(_text_of, after.plan(path).tasks))
            yield from (task for task in case.catalog.plan(path).tasks if _text_of(task) not in texts)


def _text_of(task: Task) -> str:
    start, end = task.head.share
    return "\n".join(task.section.document.raw[start:end]).strip()
