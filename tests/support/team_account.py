"""The model's own account of each task on each branch, and the files that stand for a task. It never asks git."""

from itertools import count
from typing import NamedTuple

from repos import LOG, front_matter, numbered

SHARED = "src/shared.py"  # every task changes a line of its own here
SHARED_LINES = 360
_WORDS = ("read", "write", "sort", "count", "price", "ship", "refund")


class Task(NamedTuple):
    """A task as one branch has it."""

    plan: dict  # its front matter, less the subject; under `terms`, any prose
    state: str = "open"  # as `status` names it, or "archived"
    row: str = ""  # the row that its commit added to the log
    was_reverted: bool = False
    was_stopped: bool = False  # since its plan last changed
    may_show_stopped: bool = False  # a squash hid the work and the revert that followed its stop
    version: int = 0


class Account:
    """Each branch's tasks.

    The team changes a task only on a branch that has its newest version. So no two branches disagree about a task, and
    a merge takes the newer version of each.
    """

    def __init__(self, first_branch):
        self.branches = {first_branch: {}}
        self._versions = count(1)

    def __getitem__(self, branch):
        return self.branches[branch]

    def add(self, branch, name, plan):
        self[branch][name] = Task(plan, version=next(self._versions))

    def change(self, branch, name, **fields):
        self[branch][name] = self[branch][name]._replace(version=next(self._versions), **fields)

    def fork(self, branch, start):
        self.branches[branch] = dict(self[start])

    def delete(self, branch):
        del self.branches[branch]

    def merge(self, branch, source, is_squash=False):
        """Give the branch each task of which `source` has a newer version."""
        for name, task in self[source].items():
            if name not in self[branch] or self[branch][name].version < task.version:
                hides_work = is_squash and task.state == "open" and task.was_stopped
                self[branch][name] = task._replace(may_show_stopped=task.may_show_stopped or hides_work)

    def free(self, branch, *states):
        """Return the branch's tasks that are in one of these states, and of which no branch has a newer version."""
        return [name for name, task in self[branch].items() if task.state in states and self._is_newest(name, task)]

    def dependencies(self):
        """Return the tasks that some plan, on any branch, depends on."""
        return {task.plan.get("depends_on") for tasks in self.branches.values() for task in tasks.values()}

    def _is_newest(self, name, task):
        return all(tasks[name].version <= task.version for tasks in self.branches.values() if name in tasks)


def plan_path(name):
    return f"docs/plans/{name}.md"


def source(name):
    return f"src/{name}.py"


def subject(name):
    """Return the task's commit subject. Tasks resemble each other, as real ones do."""
    return f"{name}: {_WORDS[int(name[1:]) % len(_WORDS)]} the orders"


def write_plan(repo, name, plan):
    keys = {key: value for key, value in plan.items() if key != "terms"}
    text = front_matter(subject(name), **keys)
    if "terms" in plan:  # prose is not read below front matter, so the keys go in a block
        block = text.split("\n", 2)[2].removesuffix("---\n")
        text = f"Commit subject: `{subject(name)}`\n\n{plan['terms']}\n## Keys\n\n```onplan\n{block}```\n"
    repo.write({plan_path(name): text})


def write_work(repo, name, plan, day):
    """Change the files as the plan says, add the task's row to the log, and return that row."""
    own_line = f"item_{int(name[1:]) * 3 % SHARED_LINES} = "
    files = {path: numbered(4, path.replace("/", "_")) for path in [source(name), *plan.get("optional", [])]}
    repo.write(files | {SHARED: repo.read(SHARED).replace(own_line, own_line + "1 + ")})
    row = f"| {name} | day {day} | done |"
    repo.append(LOG, row + "\n")
    return row
