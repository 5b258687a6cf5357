"""subject: the subject, as git will store it, is the plan's.

With "parser: accept tabs" planned, that passes and "parser: accept tab" fails. The classifier has decided that
already, and gives its reason as the identity's `doubt`. This rule puts it in words, with a next step.
"""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.errors import ShallowError
from onplan.base.paths import folder_of
from onplan.base.shell_words import own_command
from onplan.base.text import first_few
from onplan.change import first_of
from onplan.config import CONFIG_PATH
from onplan.history.classify.classifier import recently_finished_covering
from onplan.history.classify.identity import Attribution
from onplan.history.classify.planning import nearest_exemption, work_paths
from onplan.history.likeness import nearest_tasks
from onplan.rules.case import Case
from onplan.verdict import Finding

_NEAREST = 3


class _Advice(NamedTuple):
    problem: str
    step: str


def check(case: Case) -> Iterator[Finding]:
    identity = case.identity
    if identity.doubt == "unplanned":
        yield Finding("subject", *_unplanned(case))
    elif identity.doubt == "draw":
        ids = [task.id for task in identity.rivals]
        problem = f"the commit fits {len(ids)} tasks equally: {', '.join(ids)}"
        yield Finding("subject", problem, f"Neither the branch nor the files tell them apart. {case.only_stop()}")
    elif identity.doubt:
        yield _for_task(case, identity.attributions[0])


def _for_task(case: Case, attribution: Attribution) -> Finding:
    """Return the finding for a commit whose task is known, but whose subject will not do."""
    task, attributed = attribution
    doubt = case.identity.doubt
    subject = case.change.message.subject
    planned = next(iter(attributed), None) or case.state(task).next_subject or next(iter(task.subjects), None)
    rests_on_history = doubt in ("reworded", "not done") and not case.identity.is_by_start
    if rests_on_history and case.commits.may_be_cut_off(task):
        raise ShallowError(f"it does not show whether task {task.id} has its commit")
    step = f'Use the planned subject: "{planned}".' if planned else "Make the task's own commit first."
    if doubt == "not done":
        problem = "this is marked as a follow-up, but the task's own commit has not been made"
    elif doubt == "stored fixup":
        problem = f'"{subject}" was never folded into the commit it fixes'
        first = first_of(case.commits.in_order(case.commits.commits_of(task)))
        step = f"Fold it in with `git rebase -i --autosquash {first[:10] + '~' if first else 'BASE'}`."
    elif doubt == "no follow-ups":
        problem = "follow-up commits are turned off in this repository"
        step = f"Amend the task's commit, or {case.stop(task)}"
    else:
        problem = f'the subject is "{subject}", but the plan says "{planned}"'
    return Finding("subject", problem, step, plan=task.plan, plan_line=task.subjects[planned] if planned else task.line)


def _unplanned(case: Case) -> _Advice:
    """Return the problem of a commit that is no task's, and the next step that fits what it seems to be."""
    message = case.change.message
    if message.reverts and case.history.cut_points:
        raise ShallowError("it may hide the commit that this one reverts")
    if advice := _for_unreviewed_plan(case):
        return advice
    problem = f'no task plans the subject "{message.subject}"'
    if message.task_ids:
        problem += f", and no task has the id {', '.join(message.task_ids)}"
    remark, step = _for_other_kinds(case) or _for_likely_tasks(case) or _for_nearest_tasks(case)
    if case.change.origin == "squash":
        step = f"If this squashes several tasks, list their subjects in the message's body. {step}"
    return _Advice(problem + remark, step)


def _for_unreviewed_plan(case: Case) -> _Advice | None:
    unreviewed = case.governing.unreviewed
    tasks = unreviewed.with_subject(case.change.message.title) if unreviewed else []
    if not tasks:
        return None
    reviewed = " or ".join(case.config.plans_from.included) or "that revision"
    step = f"Have the plan land on {reviewed} first; this commit then passes as it is."
    return _Advice(f"task {tasks[0].id} is planned in {tasks[0].plan}, which is not among the reviewed plans", step)


def _for_other_kinds(case: Case) -> _Advice | None:
    """Advise on what nearly is an exempt commit, a revert or a planning commit, and where there are no plans at all."""
    change, config = case.change, case.config
    has_plans = any(map(config.is_plan_file, change.files))
    has_config = CONFIG_PATH in change.files
    work = work_paths(change, config, case.catalog) if config.exempt or has_plans or has_config else []
    if advice := _for_moved_plans(case, work):
        return advice
    if missed := nearest_exemption(change, work, config):
        step = "If the commit is that routine work, make it fit the entry. If not, it needs a task."
        return _Advice(f"; {missed}", step)
    if not case.catalog.plans:
        folders = ", ".join(config.plans.patterns)
        new = own_command("new", "ID", "--staged", "-m", change.message.subject)
        step = f"Commit the plans first, on their own. To write one for this work, stage it and run `{new}`."
        return _Advice(f": no plan is committed in {folders}", step)
    if change.message.reverts:
        step = "Let `git revert` make the commit, and add nothing to it."
        return _Advice(", and the commit is not what reverting an earlier one gives", step)
    if has_config:
        step = "Commit the config on its own. If the rest needs it, have it land on the default branch first."
        return _Advice(f"; beside the config, the commit changes {first_few(work)}", step)
    if has_plans:
        return _Advice(f"; beside plans, the commit changes {first_few(work)}", "Commit the plans on their own.")
    return None


def _for_moved_plans(case: Case, work: list[str]) -> _Advice | None:
    """Advise on a commit that moves plans to or from a folder which the config in force does not know."""
    for path in work:
        source = case.change.files[path].moved_from
        other_end = source.path if source else case.change.files[path].moved_to
        if other_end and case.config.is_plan_file(other_end):
            step = (
                f"First add {folder_of(path) or path} to `plans` in the config, so that it has both places, and have "
                "that land on the default branch. Then move the plans."
            )
            return _Advice(f"; it moves a plan, and {path} is not in the plan folders", step)
    return None


def _for_likely_tasks(case: Case) -> _Advice | None:
    """Advise on a commit that seems to be an open task's, or to follow up finished ones."""
    guessed = case.guessed
    if guessed and guessed.kind == "task":
        task = guessed.tasks[0]
        subject = case.state(task).next_subject if task.has_fixed_subjects else None
        how = f'use its subject, "{subject}"' if subject else f"name it with {task.how_to_name}"
        return _Advice(f"; at a guess, it is task {task.id}", f"If it is, {how}.")
    finished = recently_finished_covering(case.change, case.commits) if case.config.follow_ups else []
    if not finished:
        return None
    trailers = " and ".join(f"`Plan-Task: {task.id}`" for task in finished)
    remark = f"; at a guess, it follows up task {guessed.tasks[0].id}" if guessed else ""
    return _Advice(remark, f"If it is a review fix or other follow-up, end the message with the trailer {trailers}.")


def _for_nearest_tasks(case: Case) -> _Advice:
    nearest = nearest_tasks(case.catalog, case.change.message.subject, 0, _NEAREST)[:_NEAREST]
    named = ", ".join(f'"{near.subject}" ({near.task.id})' for near in nearest)
    step = (
        f"Name the task you carried out: `{own_command('status')}` lists them, and `{own_command('show', 'ID')}` "
        f"says how. If none covers it, {case.stop()}"
    )
    return _Advice(f"; nearest: {named}" if named else "", step)
