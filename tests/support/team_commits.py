"""The team's honest moves that make commits. Each sets up what it needs, or does nothing if there is no room for it."""

from pathlib import PurePosixPath

from repos import LOG, numbered
from team import MAIN, RELEASE
from team_account import SHARED, plan_path, source, subject, write_plan

# Plans


def plan(team, branch=None):
    """Plan two tasks, one of which may be for the milestone. Under `plans_from`, that is done on a reviewed branch."""
    random, reviewed = team.random, team.setting.plans_from
    branch = branch or (random.choice(reviewed) if reviewed else team.a_branch())
    clone, done = team.at(branch), team.account.free(branch, "done")
    names = [
        team.new_plan(clone, branch, dependency=random.choice(done) if done and random.random() < 0.5 else None),
        team.new_plan(clone, branch, is_for_milestone=random.random() < 0.5),
    ]
    team.note("plan", f"{names} on {branch}")
    team.commit(branch, f"Plan {' and '.join(names)}")


def amend(team):
    """Widen a plan. That lands on main or a reviewed branch first, as a refusal would ask."""
    branch = team.random.choice(team.setting.plans_from or [MAIN])
    if not (names := team.account.free(branch, "open", "stopped", "done")):
        return
    name = team.random.choice(names)
    team.note("amend", f"{name} on {branch}")
    task = team.account[branch][name]
    wider = task.plan | {"optional": [*task.plan.get("optional", []), f"src/{name}_more_{team.number()}.py"]}
    write_plan(team.at(branch), name, wider)
    state = "done" if task.state == "done" else "open"
    team.account.change(branch, name, plan=wider, state=state, was_stopped=False, may_show_stopped=False)
    team.commit(branch, f"Amend the plan of {name}")


def archive(team):
    """Delete a finished task's plan, or move it away."""
    name, clone = a_done_task(team, MAIN), team.at(MAIN)
    team.note("archive", name)
    if team.random.random() < 0.5:
        clone.write({f"docs/archive/{name}.md": clone.read(plan_path(name))})
    clone.write({plan_path(name): None})
    team.account.change(MAIN, name, state="archived")
    team.commit(MAIN, f"Archive {name}")


def plain_plan(team):
    """Write a plan of no fixed form, and make a commit that names it by its ticket."""
    number = team.number()
    ticket, path = f"SHOP-{number}", f"src/free_{number}.py"
    team.note("plain plan", ticket)
    land_plan(team, f"docs/plans/{ticket}.md", f"# Notes\n\n## Files to Create\n\n- `{path}`\n")
    team.lead.write({path: numbered(3, f"free_{number}")})
    team.commit(MAIN, f"Write it ({ticket})")


def gsd_plan(team):
    """Carry out a GSD plan in two commits, and write its summary. Return its id and its file."""
    number = team.number()
    plan_id, path = f"{number:02}-01", f"src/phase_{number}.py"
    stem = f".planning/phases/{number:02}-orders/{plan_id}"
    team.note("GSD plan", plan_id)
    text = f"---\nfiles_modified: [{path}]\n---\n<objective>\nList the orders\n</objective>\n<task></task>\n"
    land_plan(team, f"{stem}-PLAN.md", text)
    team.lead.write({path: numbered(3, "phase")}).commit_all(f"feat({plan_id}): list the orders")
    team.lead.append(path).commit_all(f"fix({plan_id}): list the last one too")
    team.lead.write({f"{stem}-SUMMARY.md": "# Done\n"})
    team.commit(MAIN, f"docs({plan_id}): complete the plan")
    return plan_id, path


def land_plan(team, path, text):
    """Commit a plan to main. Under `plans_from` it is pushed at once, since it must be there before the work."""
    team.at(MAIN).write({path: text}).commit_all(f"Add {PurePosixPath(path).name}")
    if team.setting.plans_from:
        team.forge.push(team.lead, MAIN)


# Work


def task(team, branch=None):
    """Carry out a task for the first time, and return its name."""
    branch = branch or team.a_branch()
    return carry_out(team, branch, a_ready_task(team, branch))


def carry_out(team, branch, name):
    before = team.account[branch][name]
    team.note("redo" if before.was_reverted else "task", f"{name} on {branch}")
    row = team.write_work(team.at(branch), name, before.plan)
    team.account.change(branch, name, state="done", row=row)
    team.commit(branch, subject(name))
    return name


def follow_up(team, branch=None):
    if not team.setting.follow_ups:
        return
    branch = branch or team.a_topic()
    name, number = a_done_task(team, branch), team.number()
    team.note("follow-up", f"{name} on {branch}")
    team.at(branch).append(source(name), f"fix_{number} = 1\n")
    team.account.change(branch, name)
    team.commit(branch, f"Mend what review found ({number})\n\nPlan-Task: {name}")


def stop(team, branch=None):
    branch = branch or team.a_topic()
    name, clone = a_ready_task(team, branch), team.at(branch)
    team.note("stop", f"{name} on {branch}")
    clone.after_fetches(lambda: clone.onplan("stop", name, "-m", f"obstacle {team.number()}")).expect(0)
    team.account.change(branch, name, state="stopped", was_stopped=True)
    team.finish_move(branch)


def exempt(team, branch=None):
    branch, number = branch or team.a_branch(), team.number()
    team.note("exempt commit", f"on {branch}")
    team.at(branch).write({f"changes/{number}.txt": f"Change {number}\n"})
    team.commit(branch, f"docs: describe change {number}")


# Reverts and backports


def revert(team, branch=None):
    """Revert the commit that carried out a task, in git's words or in others that people use."""
    branch = branch or team.a_branch()
    name, clone = a_done_task(team, branch), team.at(branch)
    commit, names = _commit_of(team, branch, name)
    if not commit or names & team.account.dependencies() or not names <= {*team.account.free(branch, "done")}:
        return
    title = clone.git("log", "-1", "--format=%s", commit)
    wordings = [f'Revert "{title}"\n\nThis reverts commit {commit}.', f'Revert "{title}"', f"revert: {title}"]
    message = team.random.choice(wordings)
    team.note("revert", f"{sorted(names)} on {branch}, as {message!r}")
    clone.apply("revert", "--no-commit", commit)
    for undone in sorted(names):
        team.account.change(branch, undone, state="open", was_reverted=True)
    team.commit(branch, message)


def redo(team):
    """Carry out a task that was reverted."""
    branch = team.a_branch()
    if not ready_tasks(team, branch, was_reverted=True):
        revert(team, branch)
    if names := ready_tasks(team, branch, was_reverted=True):
        carry_out(team, branch, team.random.choice(names))


def backport(team):
    """Cherry-pick a task's commit from main to the release branch."""
    commit, names = _commit_of(team, MAIN, a_done_task(team, MAIN))
    if not commit or names & team.backported:
        return
    team.note("backport", str(sorted(names)))
    clone = team.lead.switch(RELEASE)
    if clone.apply("cherry-pick", *team.random.choice([["-x"], []]), commit):
        clone.commit_all(clone.read(".git/MERGE_MSG").partition("\n# Conflicts:")[0].strip())
    result = clone.check("HEAD")
    assert result.outcome == ("backport",), result.text
    team.forge.push(clone, RELEASE)
    team.backported |= names


def _commit_of(team, branch, name):
    """Return the commit that carried out a task, with all the tasks that it carried out.

    The commit is None if it holds anything else, as a squash may, or if a shallow clone lacks it or its parent.
    """
    clone, tasks = team.at(branch), team.account[branch]
    found = clone.git("log", "-1", "--topo-order", "--format=%H %P", "-S", tasks[name].row, "--", LOG).split()
    if len(found) != 2:
        return None, set()
    lines = clone.git("show", "--format=", "--no-renames", "--raw", "--patch", found[0]).splitlines()
    changes = {line.split("\t")[1]: line.split()[4] for line in lines if line.startswith(":")}
    names = {name for name in tasks if changes.get(source(name)) == "A"}
    rows = {line for line in lines if line.startswith(("+|", "-|"))}
    owners = {PurePosixPath(path).stem.partition("_")[0] for path in changes.keys() - {LOG, SHARED}}
    holds_only_those = owners == names and rows == {f"+{tasks[name].row}" for name in names}
    return found[0] if holds_only_those else None, names


# Finding a task


def ready_tasks(team, branch, was_reverted=False):
    """Return the tasks that may be carried out on the branch. A topic branch may take any branch's tasks."""
    tasks = team.account[branch]
    names = [name for name in team.account.free(branch, "open", "stopped") if tasks[name].was_reverted == was_reverted]
    return [name for name in names if branch in team.topics or tasks[name].plan.get("branch", branch) == branch]


def a_ready_task(team, branch):
    """Return a task that may be carried out on the branch. If there is none, one is planned and brought there."""
    if not ready_tasks(team, branch):
        way = [branch]
        while way[0] not in (*team.setting.plans_from, MAIN):
            way.insert(0, team.base_of(way[0]))
        plan(team, way[0])
        for later in way[1:]:
            catch_up(team, later)
    names, tasks = ready_tasks(team, branch), team.account[branch]
    # A task with an amendment, a dependency or a branch has more that can go wrong.
    weights = [3 ** len(tasks[name].plan.keys() & {"optional", "depends_on", "branch"}) for name in names]
    return team.random.choices(names, weights)[0]


def a_done_task(team, branch):
    """Return a finished task that may be changed on the branch. If there is none, one is carried out."""
    names = team.account.free(branch, "done")
    return team.random.choice(names) if names else task(team, branch)


# Catching up


def catch_up(team, branch, by_rebase=None):
    """Give a branch what its base has gained: a topic by a merge or a rebase, and a shared branch by a request."""
    base = team.base_of(branch)
    if branch not in team.topics:
        team.note(f"bring {base} into {branch}")
        merge_shared_branch(team, base, branch)
        return
    topic, clone = team.topics[branch], team.at(branch)
    by_rebase = (team.random.random() < 0.5 if by_rebase is None else by_rebase) and not topic.has_merges
    team.note("rebase" if by_rebase else "merge the base", f"{branch}, on {base}")
    upstream = base if base in team.topics else f"origin/{base}"  # the branches of a stack are in one clone
    clone.git("fetch", "-q")
    if by_rebase:
        clone.rebase(upstream)
        topic.is_rewritten = True
    else:
        clone.merge(upstream, f"Merge {base} into {branch}")
        topic.has_merges = True
    team.account.merge(branch, base)
    team.finish_move(branch)


def merge_shared_branch(team, head, base):
    """Open a request of one shared branch into another, and merge it."""
    number = team.number()
    team.forge.request_job(head, base, f"Request {number}").expect(0)
    team.at(base).merge(head, f"Merge pull request #{number} from us/{head}\n\nRequest {number}")
    team.account.merge(base, head)
    team.finish_move(base)
