"""subject: the subject, as git will store it, is the plan's.

With "parser: accept tabs" planned, that passes and "parser: accept tab" fails.
"""

from collections.abc import Iterator

from onplan.base.errors import ShallowError
from onplan.base.text import first_few
from onplan.history.best_fit import covering, nearest_tasks
from onplan.history.exemptions import nearest_exemption
from onplan.history.planning import PlanningPaths
from onplan.plan.model import Task
from onplan.rules.case import WORK, Case, Rule
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    identity, message = case.identity, case.change.message
    if not identity.doubt:
        return
    task = case.tasks[0] if case.tasks else None
    planned = _open_subject(case, task) if task else None
    use_it = f'Use the planned subject: "{planned}".'
    if (
        identity.doubt in ("reworded", "not done")
        and task
        and case.task_commits.may_be_cut_off(task)
        and not identity.is_by_start
    ):
        raise ShallowError(f"it does not show whether task {task.id} has its commit")
    if identity.doubt in ("near miss", "reworded"):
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
            f"Amend the task's commit, or {case.stop}",
        )
    elif identity.doubt == "tie":
        problem = f"the commit fits {len(identity.rivals)} tasks equally: {', '.join(t.id for t in identity.rivals)}"
        step = f"Neither the branch nor the files tell them apart. {case.only_stop}"
    else:
        problem, step = _unplanned(case)
    plan, line = (task.plan, task.subjects.get(planned or "", task.line)) if task else (None, None)
    yield Finding("subject", problem, step, plan=plan, plan_line=line)


def _open_subject(case: Case, task: Task) -> str | None:
    if used := case.identity.subjects.get(task.id):
        return used[0]
    return case.task_commits.unused_subject(task) or next(iter(task.subjects), None)


def _unplanned(case: Case) -> tuple[str, str]:
    """The problem, and the next step that fits what the commit seems to be."""
    change, config, commits = case.change, case.config, case.task_commits
    message, unreviewed = change.message, case.governing.unreviewed
    problem = f'no task plans the subject "{message.subject}"'
    if message.reverts and commits.history.cut_points:
        raise ShallowError("it may hide the commit that this one reverts")
    if unreviewed and (own := unreviewed.with_subjects([message.title]).get(message.title)):
        reviewed = " or ".join(config.plans_from.included) or "that revision"
        step = f"Have the plan land on {reviewed} first; this commit then passes as it is."
        return f"task {own[0].id} is planned in {own[0].plan}, which is not among the reviewed plans", step
    if message.task_ids:
        problem += f", and no task has the id {', '.join(message.task_ids)}"
    planning = PlanningPaths(change, config, case.catalog)
    work = [path for path in change.files if path not in planning]
    if missed := nearest_exemption(change, work, config):
        return f"{problem}; {missed}", "Leave that out, or correct it, so that the commit is routine work alone."
    if not case.catalog.has_tasks:
        folders = ", ".join(config.plans.patterns)
        return f"{problem}: no plan is committed in {folders}", "Commit the plans first, on their own."
    if message.reverts:
        step = "Let `git revert` make the commit, and add nothing to it."
        return f"{problem}, and the commit is not what reverting an earlier one gives", step
    if any(map(config.is_plan_file, change.files)):
        return f"{problem}; beside plans, the commit changes {first_few(work)}", "Commit the plans on their own."
    if case.guess and not case.guess.is_follow_up:
        task = case.guess.task
        subject = None if task.dialect.open_ended else commits.unused_subject(task)
        how = f'use its subject, "{subject}"' if subject else f"name it with {task.dialect.how_to_name(task)}"
        return f"{problem}; at a guess, it is task {task.id}", f"If it is, {how}."
    if config.follow_ups and (done := covering(filter(commits.is_done, commits.recent_tasks()), change, config)):
        trailers = " and ".join(f"`Plan-Task: {task.id}`" for task in done)
        problem += f"; at a guess, it follows up task {case.guess.task.id}" if case.guess else ""
        return problem, f"If it is a review fix or other follow-up, end the message with the trailer {trailers}."
    if nearest := nearest_tasks(case.catalog, message.subject, 0, 3):
        problem += "; nearest: " + ", ".join(f'"{subject}" ({task.id})' for task, subject, _ in nearest[:3])
    return problem, f"Name the task you carried out (`onplan status` lists them). If none covers it, {case.stop}"


RULE = Rule(check, (*WORK, "unplanned"))
