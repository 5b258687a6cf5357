"""The plan that `onplan new` writes, and the parts of it that its planner has yet to fill in."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from onplan.base.encoding import to_git
from onplan.plan.contract import Fault
from onplan.plan.model import Task
from onplan.plan.reader import read_plan

PLACEHOLDER = "path/to/new_file.txt"
GOAL_TO_FILL_IN = "Say what changes, and why."
GOAL_OF_STAGED = "Commit the change that was staged when this plan was written."
_STEPS = "## Steps\n\n- [ ] Write the test, and see it fail.\n- [ ] Make it pass.\n- [ ] Commit.\n"
_STEP_OF_STAGED = "## Steps\n\n- [ ] Commit.\n"
_OUTCOMES = """
## Done when

<!-- Give each outcome its checks, right below it and outside this comment. `onplan guide` has them all.

- `src/cart.py` defines `total`.

  ```onplan
  checks:
    - {file: src/cart.py, contains: "def total("}
  ```
-->

## Review

<!-- List here what only a person can check. -->
"""


class NewPlan(NamedTuple):
    """What a new plan is to say. `files` has the paths to create, modify and delete."""

    task_id: str
    subjects: list[str]  # one for each commit
    branch: str | None
    log_row: str | None
    files: dict[str, list[str]]
    goal: str

    @property
    def text(self) -> str:
        """The plan as Markdown or, if that cannot hold its names or subjects, with its fields in front matter."""
        text = self._as_markdown()
        return text if self._reads_back(text) else self._as_front_matter()

    @property
    def _steps(self) -> str:
        return _STEP_OF_STAGED if self.goal == GOAL_OF_STAGED else _STEPS

    def _as_markdown(self) -> str:
        fields = f"**Branch:** `{self.branch}`\n" if self.branch else ""
        fields += f"**Commit subject:** `{self.subjects[0]}`\n"
        if self.log_row:
            fields += f"**Log row:** the Task cell is `{self.log_row}`.\n"
        entries = ""
        for action, paths in self.files.items():
            entries += "".join(f"- {action.title()}: `{path}`\n" for path in paths)
        return (
            f"# {self.task_id}\n\n{fields}\n## Goal\n\n{self.goal}\n\n## Files\n\n{entries}\n{self._steps}{_OUTCOMES}"
        )

    def _reads_back(self, text: str) -> bool:
        """Return True if reading the text gives these subjects, branch and files. Some cannot stand in backticks."""
        paths = list(chain.from_iterable(self.files.values()))
        for task in read_plan("plan.md", to_git(text), []).tasks:
            listed = [entry.path for entry in task.contract.files]
            if (list(task.subjects), task.branch, listed) == (self.subjects, self.branch, paths):
                return True
        return False

    def _as_front_matter(self) -> str:
        subject = self.subjects if len(self.subjects) > 1 else self.subjects[0]
        keys = {"subject": subject, "branch": self.branch, "log_row": self.log_row, **self.files}
        lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items() if value)
        return f"---\n{lines}---\n\n# {self.task_id}\n\n## Goal\n\n{self.goal}\n\n{self._steps}{_OUTCOMES}"


def unfilled_parts(task: Task) -> Iterator[Fault]:
    """Yield a fault for each placeholder of the template that the task still has."""
    for index in task.section.mentions(GOAL_TO_FILL_IN.lower()):
        if task.section.document.lines[index].strip() == GOAL_TO_FILL_IN:
            yield Fault("the goal is still that of the template", "Write the task's own goal in its place.", index + 1)
    for listed in task.contract.files:
        if listed.path == PLACEHOLDER:
            yield Fault(f"{PLACEHOLDER} is the template's example", "List the task's own files instead.", listed.line)
