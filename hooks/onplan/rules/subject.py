"""subject: the subject, as git will store it, is the plan's.

With "parser: accept tabs" planned, that passes and "parser: accept tab" fails.
"""

from collections.abc import Iterator

from onplan.plan.model import Task
from onplan.rules.case import STOP, WORK, Case, Rule
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    identity, message = case.identity, case.change.message
    if not identity.doubt:
        return
    task = case.tasks[0] if case.tasks else None
    planned = _open_subject(case, task) if task else None
    use_it = f'Use the planned subject: "{planned}".'
    if identity.doubt == "near miss":
        problem, step = f'the subject is "{message.subject}", but the plan says "{planned}"', use_it
    elif identity.doubt == "not done":
        problem, step = "this is marked as a follow-up, but the task's own commit has not been made", use_it
        step = step if planned else "Make the task's own commit first."
    elif identity.doubt == "stored fixup":
        problem = f'"{message.subject}" was never folded into the commit it fixes'
        step = "Fold it in with `git rebase -i --autosquash`."
    elif identity.doubt == "no follow-ups":
        problem, step = (
            "follow-up commits are turned off in this repository",
            "Amend the task's commit, or stop and report.",
        )
    elif identity.doubt == "tie":
        problem = f"the commit fits {len(identity.rivals)} tasks equally: {', '.join(t.id for t in identity.rivals)}"
        step = f"Neither the branch nor the files tell them apart. {STOP}"
    else:
        problem, step = _unplanned(case)
    plan, line = (task.plan, task.subjects.get(planned or "", task.line)) if task else (None, None)
    yield Finding("subject", problem, step, plan=plan, plan_line=line)


def _open_subject(case: Case, task: Task) -> str | None:
    if task.id in case.identity.subjects:
        return case.identity.subjects[task.id]
    return case.task_commits.unused_subject(task) or next(iter(task.subjects), None)


def _unplanned(case: Case) -> tuple[str, str]:
    message = case.change.message
    problem = f'no task plans the subject "{message.subject}"'
    if message.task_ids:
        problem += f", and no task has the id {', '.join(message.task_ids)}"
    if not case.catalog.has_tasks:
        folders = ", ".join(case.config.plans.patterns)
        return f"{problem}: no plan is committed in {folders}", "Commit the plans first, on their own."
    if nearest := [f'"{subject}" ({task.id})' for task in case.identity.rivals for subject in task.subjects]:
        problem += "; nearest: " + ", ".join(nearest[:3])
    return problem, "Name the task you carried out (`onplan status` lists them). If none covers it, stop and report."


RULE = Rule(check, (*WORK, "unplanned"))
