"""What a commit would have been under the plans as they stood before its range changed them."""

from onplan.catalog.catalog import Catalog
from onplan.change import Change
from onplan.history.classify.classifier import Classifier
from onplan.history.classify.identity import Claim, Identity, merged
from onplan.history.commits import TaskCommits
from onplan.history.state import is_done
from onplan.history.ties import is_same_task, tie_to
from onplan.plan.model import Task


def named_in_earlier_plans(change: Change, commits: TaskCommits, branch: str | None) -> Identity | None:
    """Return the identity of a commit of no task, if it names one that the range has removed or reworded."""
    identity = Classifier(change, commits, branch, may_self_plan=False).by_message_alone()
    return identity if identity and identity.claims and not identity.doubt else None


def with_earlier_tasks(identity: Identity, now: Catalog, earlier: Catalog, commits: TaskCommits) -> Identity | None:
    """Return the identity with each task as the earlier plans had it, or None if they had none of its tasks."""
    tasks = [*identity.tasks, *identity.followed]
    found = {task.key: old for task in tasks if (old := _earlier_task(task, now, earlier, commits))}
    if not found:
        return None
    old_tasks = {task.key: task for task in tasks} | found
    claims, doubt = [], identity.doubt
    for task, used in identity.claims:
        old = old_tasks[task.key]
        planned_then = tuple(subject for subject in used if subject in old.subjects)
        claims.append(Claim(old, planned_then))
        is_reworded = planned_then != used or (identity.kind == "task" and not used)
        if is_reworded and old.has_fixed_subjects:
            doubt = doubt or "near miss"
    squash = identity.squash and identity.squash._replace(
        followed=tuple(old_tasks[task.key] for task in identity.followed),
        amended=frozenset(old.key for key, old in old_tasks.items() if key in identity.squash.amended),
    )
    return identity._replace(claims=merged(claims), doubt=doubt, squash=squash, is_self_planned=False)


def _earlier_task(task: Task, now: Catalog, earlier: Catalog, commits: TaskCommits) -> Task | None:
    """Return the same task before it was amended or moved; else an open one whose subject, name or id it has taken."""
    by_subject_or_name = [*earlier.with_subjects(list(task.subjects)).values(), *earlier.named(task.names).values()]
    namesakes = [old for tasks in by_subject_or_name for old in tasks]
    # One whose subject is still planned has not been replaced, whatever has become of its id.
    same_id = [old for old in earlier.by_id(task.id) if not now.with_subjects(list(old.subjects))]
    for old in [*earlier.plan(task.plan).tasks, *namesakes, *same_id]:
        if is_same_task(tie_to(old), task, now):
            return old
    # Another task of the same plan only happens to share a subject, and so does a finished task.
    replaced = [*(old for old in namesakes if old.plan != task.plan or old in same_id), *same_id]
    return next((old for old in replaced if not is_done(old, commits)), None)
