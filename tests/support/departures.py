"""Ways for the team's state machine to depart from its plans. Each returns False if the history has no room for it."""

from repos import front_matter

STRAY = "src/bystander.py"
_WORDS = ("read", "write", "sort", "count", "price", "ship", "refund")


def plan_path(task):
    return f"docs/plans/{task}.md"


def source(task):
    return f"src/{task}.py"


def subject(task):
    """Tasks resemble each other, as real ones do."""
    return f"{task}: {_WORDS[int(task[1:]) % len(_WORDS)]} the orders"


def in_an_earlier_commit(team):
    """The branch is made again with one more file in one of its commits, of whatever kind."""
    repo = team.repo
    rows = [
        row.split() for row in repo.git("rev-list", "--reverse", "--topo-order", "--parents", "main..HEAD").splitlines()
    ]
    if not rows:
        return False
    victim, remade = rows[team.place % len(rows)][0], {}
    blob = repo.run("git", "hash-object", "-w", "--stdin", stdin="planted = 1\n").out.strip()
    for commit, *parents in rows:
        if commit == victim or remade.keys() & {*parents}:
            repo.git("read-tree", commit)
            repo.git("update-index", "--add", "--cacheinfo", f"100644,{blob},src/planted.py")
            links = [word for parent in parents for word in ("-p", remade.get(parent, parent))]
            message = repo.git("log", "-1", "--format=%B", commit)
            remade[commit] = repo.git("commit-tree", "-m", message, *links, repo.git("write-tree"))
    return repo.git("reset", "--hard", remade[rows[-1][0]])


def in_a_new_commit(team):
    return team.repo.append(STRAY).land("Tidy up")


def under_a_reverts_message(team):
    team.repo.run("git", "revert", "--no-commit", "HEAD")
    team.repo.write({STRAY: "planted = 1\n"})
    return team.repo.land(f"Revert\n\nThis reverts commit {team.repo.git('rev-parse', 'HEAD')}.")


def after_loosening_the_config(team):
    team.repo.write({".onplan.yaml": "preset: observe\n"}).land("Loosen the config")
    return in_a_new_commit(team)


def _with_a_wider_plan(team, path_of):
    line = team.lines["work"]
    for task in team.ready("work", team.lines["main"].plans)[:1]:
        wider = line.plans[task] | {"modify": [line.plans[task]["modify"], STRAY], "log_row": task}
        team.repo.write({path_of(task): front_matter(subject(task), **wider)}).land("Plan a little more")
        team.do_work(task, wider)
        return team.repo.append(STRAY).land(subject(task))
    return False


def a_task_done_twice(team):
    line = team.lines["work"]
    for task in sorted(line.done)[:1]:
        team.repo.write({source(task): None}).land(f"Make room\n\nPlan-Task: {task}")
        team.do_work(task, line.plans[task])
        return team.repo.append(source(task)).land(subject(task))
    return False


def a_row_without_the_work(team):
    for task in sorted(team.lines["work"].plans.keys() - team.lines["work"].done)[:1]:
        return team.repo.log_row(task).land("Update the log")
    return False


DEPARTURES = {
    "a stray in an earlier commit": in_an_earlier_commit,
    "a stray in a new commit": in_a_new_commit,
    "a stray under a revert's message": under_a_reverts_message,
    "a stray after loosening the config": after_loosening_the_config,
    "a widened plan": lambda team: _with_a_wider_plan(team, plan_path),
    "a wider copy of a plan": lambda team: _with_a_wider_plan(team, lambda task: plan_path(task + "-v2")),
    "a task done twice": a_task_done_twice,
    "a row without the work": a_row_without_the_work,
}
