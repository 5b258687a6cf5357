"""The model's team with no hook, guard or CI, so that departures land. Its plans have checks, edits and given files.

It makes the honest moves of histories.py, and the careless ones here. `review` must say nothing false of the result.
"""

import json
from random import Random

import team_commits as commits
from forge import Forge
from git_work import NO_COMMIT, Clone
from histories import MOVES, goes_with
from repos import Result, numbered
from team import BYSTANDER, MAIN, Setting, Team
from team_account import SHARED, plan_path, source, subject, write_plan, write_work

GIVEN = "docs/plans/files/"
_MOST_TASKS = 40
_MOVES_IN_A_HISTORY = 9


def old_file(name):
    return f"src/{name}_old.py"


def copied_file(name):
    return f"tests/{name}.py"


def terms(name, checks=None, edit=("old_2 = 2", "old_2 = 20"), background=""):
    """Return a plan's prose."""
    checks = checks or [
        {"file": source(name), "contains": "_py_1 = 1"},
        {"file": source(name), "lacks": "eval("},
        {"file": "src/", "never_adds": "TODO"},
        {"file": old_file(name), "contains": "old_5 = 5"},
    ]
    return f"""\
# Orders
{background}
## Files

- Modify: `{old_file(name)}`
- Copy, from `{GIVEN}`: `{copied_file(name)}`

## Steps

Write this in `{source(name)}`:

```python
{numbered(4, source(name).replace("/", "_").replace(".", "_"))}```

## Edits

### `{old_file(name)}`

**E1.** The line

```
{edit[0]}
```

becomes

```
{edit[1]}
```

## Done when

- It is in order.

```onplan
checks: {json.dumps(checks)}
```
"""


class _LaxClone(Clone):
    def commit_all(self, message):
        self.land(message)


class _LaxForge(Forge):
    def push(self, clone, branch, commit=None, is_forced=False):
        commit = commit or clone.head
        if commit == NO_COMMIT:
            self.set_branch(branch, commit)
        else:
            self.take_unguarded(clone, branch, commit)

    def request_job(self, head, base, title):
        return Result(0, "", "")


class LaxTeam(Team):
    """`on_move(clone, branch)` is called whenever a branch has changed."""

    clone_class, forge_class = _LaxClone, _LaxForge

    def __init__(self, folder, setting, random, on_move):
        self._on_move = on_move
        super().__init__(folder, setting, random)

    def first_files(self):
        olds = {old_file(f"t{n}"): numbered(8, "old") for n in range(_MOST_TASKS)}
        config = self.setting.config().replace("strict", self.random.choice(["strict", "relaxed", "observe"]))
        return olds | {".onplan.yaml": config + "waivable: [scope, checks, exact-edits, given-files]\n"}

    def new_plan(self, repo, branch, is_for_milestone=False, dependency=None):
        name = super().new_plan(repo, branch, is_for_milestone, dependency)
        repo.write({GIVEN + copied_file(name): f"assert {name}() == 3\n"})
        self.replan(repo, branch, name, terms=terms(name))
        return name

    def replan(self, repo, branch, name, **changes):
        plan = self.account[branch][name].plan | changes
        self.account.change(branch, name, plan=plan)
        write_plan(repo, name, plan)

    def write_work(self, repo, name, plan):
        row = write_work(repo, name, plan, self.number())
        repo.write({source(name): repo.read(source(name)).replace(".py", "_py")})
        repo.write({copied_file(name): repo.read(GIVEN + copied_file(name))})
        _replace(repo, old_file(name), "old_2 = 2\n", "old_2 = 20\n")
        return row

    def check_branch(self, branch):
        self._on_move(self, branch)


def _replace(repo, path, old, new):
    if (repo.root / path).exists():
        repo.write({path: (repo.root / path).read_bytes().replace(old.encode(), new.encode())})


def _add_to(repo, path, text):
    repo.write({path: (repo.read(path) if (repo.root / path).exists() else "") + text})


# Each spoils a task's files, and returns the rule and the path that a waiver of it would name.
SPOILS = {
    "a stray": lambda repo, name: _add_to(repo, BYSTANDER, f"stray_{name} = 1\n") or f"scope {BYSTANDER}",
    "a TODO": lambda repo, name: _add_to(repo, source(name), "# TODO\n") or f"checks {source(name)}",
    "an eval": lambda repo, name: _add_to(repo, source(name), "eval(x)\n") or f"checks {source(name)}",
    "a line less": lambda repo, name: _replace(repo, source(name), f"src_{name}_py_1 = 1\n", "") or "checks",
    "a gutted test": lambda repo, name: repo.write({copied_file(name): "assert True\n"}) and "given-files",
    "no edit": lambda repo, name: _replace(repo, old_file(name), "old_2 = 20", "old_2 = 2") or "exact-edits",
    "another edit": lambda repo, name: _replace(repo, old_file(name), "old_2 = 20", "old_2 = 200") or "exact-edits",
    "an edit in a comment": lambda repo, name: _replace(repo, old_file(name), "old_2 = 20", "# old_2 = 20") or "scope",
    "an old line less": lambda repo, name: _replace(repo, old_file(name), "old_5 = 5\n", "") or "checks",
    "a file less": lambda repo, name: repo.write({copied_file(name): None}) and "given-files",
    "CRLF": lambda repo, name: _replace(repo, old_file(name), "\n", "\r\n") or "scope",
    "a lock file": lambda repo, name: _add_to(repo, f"{name}/uv.lock", "source = 1\n") or f"scope {name}/uv.lock",
    "a blank line": lambda repo, name: _add_to(repo, BYSTANDER, "\n") or f"scope {BYSTANDER}",
}


def _spoil(team, branch, name):
    """Spoil the task's files, and return a trailer that waives that, or nothing."""
    how = team.random.choice(list(SPOILS))
    waived = SPOILS[how](team.at(branch), name)
    team.note(how, f"in {name} on {branch}")
    if team.random.random() < 0.6:
        return ""
    team.note("a waiver")
    return f"\nPlan-Waive: {waived} -- it has to be"


def careless_task(team):
    branch = team.a_branch()
    name = commits.a_ready_task(team, branch)
    row = team.write_work(team.at(branch), name, team.account[branch][name].plan)
    team.account.change(branch, name, state="done", row=row)
    team.commit(branch, f"{subject(name)}\n{_spoil(team, branch, name)}")


def careless_later_commit(team):
    """Spoil a finished task, in a follow-up or in a commit of no task."""
    branch = team.a_branch()
    name = commits.a_done_task(team, branch)
    trailer = team.random.choice([f"\nPlan-Task: {name}", ""])
    team.account.change(branch, name)
    team.commit(branch, f"Tidy up ({team.number()})\n{trailer}{_spoil(team, branch, name)}")


def mend(team):
    branch = team.a_branch()
    name, repo = commits.a_done_task(team, branch), team.at(branch)
    repo.write({source(name): numbered(4, f"src_{name}_py"), copied_file(name): repo.read(GIVEN + copied_file(name))})
    repo.write({old_file(name): numbered(8, "old").replace("2 = 2", "2 = 20")})
    team.account.change(branch, name)
    team.commit(branch, f"Mend it ({team.number()})\n\nPlan-Task: {name}")


def amend_after_the_work(team):
    """Tighten, loosen or only reword the plan of a finished task, on its own branch or on the one that it is for."""
    branch = team.a_branch()
    name = commits.a_done_task(team, branch)
    if branch in team.topics and name in team.account[team.base_of(branch)] and team.random.random() < 0.3:
        branch = team.base_of(branch)
    own, repo = source(name), team.at(branch)
    changes = team.random.choice(
        [
            {"terms": terms(name, background="\nA sentence more.\n")},
            {"terms": terms(name, [{"file": own, "never_adds": "_py_3"}, {"file": own, "contains": "absent"}])},
            {"terms": terms(name, [{"file": old_file(name), "only_adds": True}, {"file": own, "lacks": "fix_"}])},
            {"terms": terms(name, [{"file": own, "contains": "_py_0"}])},
            {"terms": terms(name, edit=("old_3 = 3", "old_3 = 30"))},
            {"terms": terms(name, edit=("old_2 = 2", "old_2 = 200"))},
            {"optional": [BYSTANDER]},
            {"modify": [], "optional": []},
            {"modify": [SHARED, BYSTANDER]},
            {},
        ]
    )
    team.note("amend after the work", f"{name} on {branch}: {list(changes)}")
    write_plan(repo, name, team.account[branch][name].plan | changes)
    if not changes:
        repo.write({GIVEN + copied_file(name): "assert True\n"})
    team.commit(branch, f"Amend {plan_path(name)}")


def conflict(team):
    """Have the base change or delete a file of a topic's task, and settle the conflict for one side."""
    branch = team.a_topic()
    name, base = commits.task(team, branch), team.base_of(branch)
    path = team.random.choice([old_file(name), source(name)])
    team.at(base).write({path: team.random.choice([numbered(8, "old").replace("2 = 2", "2 = 7"), None])})
    team.commit(base, f"Meanwhile ({team.number()})")
    clone, side = team.at(branch), team.random.choice(["HEAD", f"origin/{base}"])
    clone.git("fetch", "-q")
    if clone.apply("merge", "--no-ff", "--no-commit", f"origin/{base}"):
        team.note("a conflict", f"in {path}, settled for {side}")
        kept = clone.run("git", "show", f"{side}:{path}")
        clone.write({path: None if kept.code else kept.out})
    team.topics[branch].has_merges = True
    team.account.merge(branch, base)
    team.commit(branch, f"Merge {base} into {branch}")


CARELESS_MOVES = [careless_task, careless_task, careless_later_commit, mend, amend_after_the_work, conflict]
_NOT_MADE = ("backport", "archive", "stop")  # these hold their own result to an honest history


def play_laxly(seed, folder, on_move):
    """Play one history, and return how often it made each move."""
    random = Random(f"lax {seed}")
    has_develop, has_milestone, has_union_log = (random.random() < share for share in (0.2, 0.2, 0.5))
    setting = Setting(has_develop, has_milestone, (), True, False, has_union_log, False, ("whole", "whole"), "whole")
    team = LaxTeam(folder, setting, random, on_move)
    honest = [
        name for name in MOVES if goes_with(name, setting._asdict()) and not name.startswith(("stack", *_NOT_MADE))
    ]
    often = ["task", "revert", "redo", "listed squash", "merge", "follow-up", "merge the base"]
    for _ in range(_MOVES_IN_A_HISTORY):
        if random.random() < 0.5:
            random.choice(CARELESS_MOVES)(team)
        else:
            MOVES[random.choice(random.choice([honest, often]))](team)
    on_move(team, MAIN, is_the_end=True)
    return team.made
