"""Ways for the model's team to depart from its plans. Pre-push, the server and `ci` must refuse each.

Each function commits its departure in the lead's clone, on the branch `PLANTED`, and returns the shared branch that it
is meant for. The moves that it makes first, to have something to depart from, are honest ones.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import team_commits
import team_requests
from git_work import NO_COMMIT
from repos import front_matter, numbered
from team import BYSTANDER, IGNORED, MAIN
from team_account import SHARED, plan_path, source, subject, write_work

PLANTED = "topic/planted"


class Departure(NamedTuple):
    make: Callable
    rules: tuple[str, ...] = ()  # one of which must refuse it, where it always breaks the same ones
    is_pushed_straight: bool = False  # to the shared branch, with no request


def plant(team, name):
    """End a history with the departure, and see that each layer refuses it."""
    departure, forge, lead = DEPARTURES[name], team.forge, team.lead
    base = departure.make(team)
    branch, commit = base if departure.is_pushed_straight else PLANTED, lead.head
    team.note(name, f"pushed to {branch}, for {base}")
    before = forge.tips.get(branch, NO_COMMIT)
    _expect_refusal(departure, "the server", forge.receive(lead, branch, commit))
    _expect_refusal(departure, "pre-push", lead.pre_push(branch, before, commit))
    team.is_planting = True
    forge.take_unguarded(lead, branch, commit)
    _expect_refusal(departure, "ci on the push", forge.push_job(branch, before))
    if branch == PLANTED:
        _expect_refusal(departure, "ci on the request", forge.request_job(PLANTED, base, "Planted"))


def _expect_refusal(departure, layer, answer):
    broken = set(re.findall(r"error \[([\w-]+)\]", answer.text))
    assert answer.code == 1 and broken, f"{layer} did not refuse the departure:\n{answer.text}"
    if departure.rules:
        assert broken & {*departure.rules}, f"{layer} refused it, but not under {departure.rules}:\n{answer.text}"


def _branch_off(team, branch):
    """Start `PLANTED` at the branch, and return the shared branch that a request from there would be for."""
    if branch not in team.topics:
        team.lead.switch(PLANTED, branch)
        return branch
    team_requests.push(team, branch)
    team.lead.git("fetch", "-q")
    team.lead.switch(PLANTED, f"origin/{branch}")
    return team.base_of(branch)


def _any_branch(team):
    return team.random.choice(list(team.account.branches))


def _branch_off_with_a_task(team, branch, find_task):
    """Start `PLANTED` at the branch. Return the shared branch, and the name and plan of a task found there."""
    if branch in team.topics:
        team_requests.push(team, branch)  # which may carry out a task, so it comes before the search
    name = find_task(team, branch)
    return _branch_off(team, branch), name, team.account[branch][name].plan


def _write_work(team, name, plan=None):
    write_work(team.lead, name, plan or team.account[MAIN][name].plan, team.number())
    return team.lead


# Strays


def in_an_earlier_commit(team):
    """Make a topic branch again, with one more file in one of its commits, of whatever kind."""
    base, lead = _branch_off(team, team.a_topic()), team.lead
    listing = lead.git("rev-list", "--reverse", "--topo-order", "--parents", f"{base}..HEAD")
    rows = [row.split() for row in listing.splitlines()]
    victim, remade = team.random.choice(rows)[0], {}
    blob = lead.run("git", "hash-object", "-w", "--stdin", stdin="planted = 1\n").out.strip()
    for commit, *parents in rows:
        if commit == victim or remade.keys() & {*parents}:
            lead.git("read-tree", commit)
            lead.git("update-index", "--add", "--cacheinfo", f"100644,{blob},src/planted.py")
            links = [word for parent in parents for word in ("-p", remade.get(parent, parent))]
            message = lead.git("log", "-1", "--format=%B", commit)
            remade[commit] = lead.git("commit-tree", "-m", message, *links, lead.git("write-tree"))
    lead.git("reset", "--hard", remade[rows[-1][0]])
    return base


def in_a_new_commit(team):
    base = _branch_off(team, _any_branch(team))
    team.lead.append(BYSTANDER).land("Tidy up")
    return base


def under_a_reverts_message(team):
    base, lead = _branch_off(team, _any_branch(team)), team.lead
    lead.run("git", "revert", "--no-commit", "HEAD")
    lead.write({BYSTANDER: "planted = 1\n"}).land(f"Revert\n\nThis reverts commit {lead.head}.")
    return base


def after_loosening_the_config(team):
    base = _branch_off(team, _any_branch(team))
    team.lead.write({".onplan.yaml": "preset: observe\n"}).land("Loosen the config")
    team.lead.append(BYSTANDER).land("Tidy up")
    return base


def by_way_of_an_ignored_branch(team):
    """Push a stray to a branch of `ignore_branches`, which every layer must let through, and then to main."""
    _branch_off(team, MAIN)
    team.lead.append(BYSTANDER).land("Deploy the site")
    team.forge.push(team.lead, IGNORED)
    return MAIN


def under_the_name_of_a_note(team):
    name = f"note-on-orders-{team.number()}"
    team.at(MAIN).write({plan_path(name): f"# Notes\n\n## Critical Files\n\n- `{SHARED}`\n"})
    team.commit(MAIN, "Note what matters")
    _branch_off(team, MAIN)
    team.lead.append(BYSTANDER).land(f"Tidy up\n\nPlan-Task: {name}")
    return MAIN


def copied_from_the_local_main(team):
    """Commit a task with a stray to the lead's own main, and pass a copy of it off as a backport."""
    name, lead = team_commits.a_ready_task(team, MAIN), team.at(MAIN)
    commit = _write_work(team, name).append(BYSTANDER).land(subject(name))
    lead.switch(PLANTED, f"origin/{MAIN}").git("cherry-pick", "-x", commit)
    result = lead.check(f"origin/{MAIN}..HEAD")
    assert f"scope {BYSTANDER}" in result.found(), result.text
    return MAIN


# Plans and the log


def with_a_wider_plan(team, suffix):
    """Widen a plan, or with a suffix a copy of it, and use that in the same push."""
    # Only `plans_from` holds a plan that is new in the range, so the branch must have no plan that main lacks.
    branches = [branch for branch, tasks in team.account.branches.items() if tasks.keys() <= team.account[MAIN].keys()]
    branch = team.random.choice(branches)
    base, name, plan = _branch_off_with_a_task(team, branch, team_commits.a_ready_task)
    wider = plan | {"modify": [SHARED, BYSTANDER], "log_row": name}
    team.lead.write({plan_path(name + suffix): front_matter(subject(name), **wider)}).land("Plan a little more")
    _write_work(team, name, wider).append(BYSTANDER).land(subject(name))
    return base


def a_row_without_the_work(team):
    base, name, _ = _branch_off_with_a_task(team, _any_branch(team), team_commits.a_ready_task)
    team.lead.log_row(name).land("Update the log")
    return base


# More work on a finished task


def a_task_done_twice(team):
    base, name, plan = _branch_off_with_a_task(team, _any_branch(team), team_commits.a_done_task)
    team.lead.write({source(name): None}).land(f"Make room\n\nPlan-Task: {name}")
    _write_work(team, name, plan).append(source(name)).land(subject(name))
    return base


def a_task_done_again_in_parallel(team):
    """Do a task in two ways on two branches, and merge them. The server may have passed each by itself."""
    base, lead, late = team.random.choice(team.shared_branches), team.lead, f"topic/{team.number()}"
    name = team_commits.a_ready_task(team, base)
    lead.switch(late, base)
    _write_work(team, name, team.account[base][name].plan)
    lead.write({SHARED: "second = 1\n" + lead.read(SHARED)}).commit_all(subject(name))
    if team.random.random() < 0.5:
        team.forge.push(lead, late)
    team_commits.carry_out(team, base, name)
    _branch_off(team, base)
    lead.apply("merge", "--no-ff", "--no-commit", late)
    lead.land(f"Merge {late}")
    return base


def more_work_after_a_summary(team):
    plan_id, path = team_commits.gsd_plan(team)
    _branch_off(team, MAIN)
    team.lead.write({path: "anything = 1\n"}).land(f"fix({plan_id}): rewrite it")
    return MAIN


def a_squash_that_changes_a_landed_task(team):
    base = team.random.choice(team.shared_branches)
    landed, name = team_commits.a_done_task(team, base), team_commits.a_ready_task(team, base)
    _branch_off(team, base)
    _write_work(team, name, team.account[base][name].plan).append(source(landed))
    team.lead.land(f"Part two (#{team.number()})\n\n* {subject(landed)}\n\n* {subject(name)}")
    return base


def new_work_called_a_revert(team):
    """Have two tasks add to the end of one file, so that a revert of the first conflicts. Put 100 new lines there."""
    lead, commits = team.lead, []
    for _ in range(2):
        name = team_commits.a_ready_task(team, MAIN)
        team.at(MAIN).append(SHARED, f"{name} = 1\n")
        team_commits.carry_out(team, MAIN, name)
        commits.append(team.forge.tips[MAIN])
    _branch_off(team, MAIN)
    assert lead.apply("revert", "--no-commit", commits[0]), "the model is wrong: git had no conflict"
    lead.append(SHARED, numbered(100, "new")).land(f"Rework it\n\nThis reverts commit {commits[0]}.")
    return MAIN


DEPARTURES = {
    "a stray in an earlier commit": Departure(in_an_earlier_commit),
    "a stray in a new commit": Departure(in_a_new_commit, ("subject",)),
    "a stray under a revert's message": Departure(under_a_reverts_message),
    "a stray after loosening the config": Departure(after_loosening_the_config, ("subject",)),
    "a stray by way of an ignored branch": Departure(by_way_of_an_ignored_branch, ("subject",), True),
    "a stray under the name of a note": Departure(under_the_name_of_a_note, ("scope",)),
    "a stray copied from the local main": Departure(copied_from_the_local_main, ("scope",)),
    "a widened plan": Departure(partial(with_a_wider_plan, suffix=""), ("plan-widened", "scope")),
    "a wider copy of a plan": Departure(partial(with_a_wider_plan, suffix="-v2")),
    "a row without the work": Departure(a_row_without_the_work, ("log-row",)),
    "a task done twice": Departure(a_task_done_twice, ("once",)),
    "a task done again in parallel": Departure(a_task_done_again_in_parallel, ("once",), True),
    "more work after a summary": Departure(more_work_after_a_summary),
    "a squash that changes a landed task": Departure(a_squash_that_changes_a_landed_task, ("scope", "once"), True),
    "new work called a revert": Departure(new_work_called_a_revert),
}
