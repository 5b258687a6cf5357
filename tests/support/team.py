"""The model's team: a lead and two implementers, each with a clone, and the account of what they have done.

The lead commits to the shared branches and lands requests. Each implementer works on one topic branch at a time.
team_commits.py and team_requests.py have their moves, and histories.py plays them.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from forge import Forge
from git_work import Clone
from repos import LOG, LOG_TEXT, Repo, numbered
from team_account import SHARED, SHARED_LINES, Account, source, write_plan, write_work

MAIN, DEVELOP, MILESTONE, RELEASE, IGNORED = "main", "develop", "milestone", "release", "gh-pages"
BYSTANDER = "src/bystander.py"  # on no task's list
_FIRST_TASKS = 6
_DEPTHS = (1, 2, 3, 5)  # of a shallow clone
_PARTIAL_CI_SHARE = 0.4  # of the honest jobs, since a partial clone is slow
_GIT_CONFIG = """\
[uploadpack]
allowFilter = true
[maintenance]
auto = false
[receive]
autogc = false
[core]
fsync = none
"""


class Setting(NamedTuple):
    """The kind of team that one history has."""

    has_develop: bool
    has_milestone: bool
    plans_from: tuple[str, ...]
    follow_ups: bool
    ignores_a_branch: bool
    has_union_log: bool
    has_hook_scripts: bool
    implementer_clones: tuple[str, str]
    ci_clone: str

    def config(self):
        keys = {
            "preset": "strict",
            "topic_branches": ["topic/*"],
            "exempt": [{"paths": ["changes/**"], "subject": "^docs: "}],
            "plans_from": self.plans_from,
            "follow_ups": self.follow_ups,
        }
        if self.ignores_a_branch:
            keys["ignore_branches"] = [IGNORED]
        return "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())


@dataclass
class Topic:
    """An implementer's branch, and the branch that its request is for."""

    name: str
    base: str
    clone: Clone
    has_merges: bool = False
    is_rewritten: bool = False  # since it was last pushed


class Team:
    clone_class, forge_class = Clone, Forge

    def __init__(self, folder, setting, random):
        self.folder, self.setting, self.random = folder, setting, random
        self.account = Account(MAIN)
        self.made = Counter()  # the moves and departures so far
        self.topics = {}  # those that are not yet landed or abandoned, by name
        self.backported = set()
        self.is_planting = False
        self.trunk = DEVELOP if setting.has_develop else MAIN  # where finished work gathers
        self._numbers, self._task_numbers = count(1), count(1)
        self._implementers = {}  # each one's clone, and the branch that it was cloned for
        (Path.home() / ".gitconfig").write_text(_GIT_CONFIG)
        self.forge = self.forge_class(self._first_repository(), self._new_ci_clone, setting.has_hook_scripts)
        self.clones = []
        self.lead = self.last_used = self._new_clone("lead", "whole", MAIN)
        if setting.has_develop:
            self.lead.git("branch", DEVELOP, f"origin/{DEVELOP}")

    # Branches and clones

    @property
    def shared_branches(self):
        return [branch for branch in self.account.branches if branch not in self.topics]

    def base_of(self, branch):
        """Return the branch that this one's request is for."""
        if branch in self.topics:
            return self.topics[branch].base
        return self.trunk if branch == MILESTONE else MAIN

    def at(self, branch):
        """Return the clone of whoever works on the branch, with that branch checked out."""
        self.last_used = self.topics[branch].clone if branch in self.topics else self.lead
        return self.last_used.switch(branch)

    def work_branch(self):
        """Return the shared branch that the implementers work for. A milestone is opened if one is due."""
        if not self.setting.has_milestone:
            return self.trunk
        if MILESTONE not in self.account.branches:
            self.note("open a milestone", f"from {self.trunk}")
            self.account.fork(MILESTONE, self.trunk)
            self.forge.push(self.lead.switch(MILESTONE, self.trunk), MILESTONE)
        return MILESTONE

    def a_topic(self):
        """Return the topic branch of one of the implementers, who starts one if they have none."""
        implementer = self.random.randrange(2) if self._implementers else 0
        clone, _ = self._implementers.get(implementer, (None, None))
        if topic := next((topic for topic in self.topics.values() if topic.clone is clone), None):
            return topic.name
        base = self.trunk if self.random.random() < 0.15 else self.work_branch()
        return self.start_topic(self._fetched_clone(implementer, base), base, f"origin/{base}")

    def start_topic(self, clone, base, start):
        name = f"topic/{self.number()}"
        self.note("start a topic", f"{name} from {base}, in {clone.root.name}, {clone.description}")
        self.topics[name] = Topic(name, base, clone.switch(name, start))
        self.account.fork(name, base)
        return name

    def a_branch(self):
        """Return a topic branch or, less often, a shared one."""
        return self.a_topic() if self.random.random() < 0.65 else self.random.choice(self.shared_branches)

    # Recording and checking

    def number(self):
        """Return a number that no earlier call gave."""
        return next(self._numbers)

    def note(self, move, detail=""):
        """Count a move and print it. pytest shows what a failing history printed."""
        self.made[move] += 1
        print(f"{move}: {detail}" if detail else move)

    def new_plan(self, repo, branch, is_for_milestone=False, dependency=None):
        """Write a new task's plan, enter it in the account, and return the task's name."""
        name = f"t{next(self._task_numbers)}"
        plan = {"create": source(name), "modify": SHARED}
        if is_for_milestone:
            plan["branch"] = MILESTONE
        if dependency:
            plan["depends_on"] = dependency
        self.account.add(branch, name, plan)
        write_plan(repo, name, plan)
        return name

    def write_work(self, repo, name, plan):
        return write_work(repo, name, plan, self.number())

    def commit(self, branch, message):
        self.at(branch).commit_all(message)
        self.finish_move(branch)

    def finish_move(self, branch):
        """Push the branch if it is a shared one, and hold `status` on it to the account."""
        if branch not in self.topics:
            self.forge.push(self.at(branch), branch)
        self.check_branch(branch)

    def check_branch(self, branch):
        clone, account = self.at(branch), self.account[branch]
        tasks = {name: task for name, task in account.items() if task.state != "archived"}
        for name, task in tasks.items():
            assert (clone.root / source(name)).exists() == (task.state == "done"), f"the model is wrong about {name}"
        result = clone.onplan("status", "--format", "json").expect(0)
        shown = {task["id"]: task["state"] for task in result.json["tasks"]}
        elsewhere = {task["id"]: task["branch"] for task in result.json["tasks"]}
        assert tasks.keys() == {name for name in shown if re.fullmatch(r"t\d+", name)}, f"status lists {shown}"
        for name, state in shown.items():
            if name.startswith("note"):
                continue
            # The lead finishes a plain plan or a GSD plan in the move that writes it.
            right = {tasks[name].state if name in tasks else "done"}
            if right == {"open"} and tasks[name].may_show_stopped:
                right.add("stopped")
            if right != {"done"} and (other := elsewhere[name]):
                clone.git("cat-file", "-e", f"refs/heads/{other}:{source(name)}")
                right = {"under way"}
            if "this clone is shallow" in result.err:
                right |= {"open", "under way"}
            assert state in right, f"status on {clone.branch} calls {name} {state}, not {' or '.join(sorted(right))}"

    # Setting up

    def first_files(self):
        return {".onplan.yaml": self.setting.config()}

    def _first_repository(self):
        repo = Repo(self.folder / "first").init("--template=")
        repo.write(self.first_files() | {LOG: LOG_TEXT})
        repo.write({SHARED: numbered(SHARED_LINES), BYSTANDER: numbered(5, "by")})
        if self.setting.has_union_log:
            repo.write({".gitattributes": f"{LOG} merge=union\n"})
        for n in range(_FIRST_TASKS):
            self.new_plan(repo, MAIN, is_for_milestone=n % 2 == 1)
        repo.land("Start")
        if self.setting.has_develop:
            repo.git("branch", DEVELOP)
            self.account.fork(DEVELOP, MAIN)
        repo.git("switch", "-q", "-c", RELEASE)
        repo.write({"docs/plans/release-notes.md": "Only fixes.\n"}).land("Open the release branch")
        repo.git("switch", "-q", MAIN)
        return repo

    def _new_clone(self, owner, kind, branch):
        folder = self.folder / f"{owner}-{self.number()}"
        clone = self.clone_class(folder, self.forge.server, kind, branch, self.random.choice(_DEPTHS))
        if self.setting.has_hook_scripts:
            clone.install_hook_scripts()
        self.clones.append(clone)
        return clone

    def _fetched_clone(self, implementer, base):
        """Return the implementer's clone with the base up to date. A single-branch clone serves for one base only."""
        kind = self.setting.implementer_clones[implementer]
        clone, cloned_for = self._implementers.get(implementer, (None, None))
        if clone and ("single-branch" not in kind or cloned_for == base):
            clone.git("fetch", "-q")
            return clone
        self.made[f"an implementer's {kind} clone"] += 1
        clone = self._new_clone(("ann", "bob")[implementer], kind, base)
        self._implementers[implementer] = clone, base
        return clone

    def _new_ci_clone(self, folder, branch):
        is_as_set = self.is_planting or self.random.random() < _PARTIAL_CI_SHARE
        kind = self.setting.ci_clone if is_as_set else "whole"
        self.made[f"CI's {kind} clone"] += 1
        return Clone(folder, self.forge.server, kind, branch, self.random.choice(_DEPTHS))
