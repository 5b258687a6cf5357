"""gate: with `gate.required`, the gate has passed on exactly the files being committed, the log and the plans aside.

`onplan gate`, then the commit, passes; one more edit in between fails. The receipt is local, so stored commits pass.
"""

from collections.abc import Iterator

from onplan.base.shell_words import onplan_command
from onplan.base.text import first_few
from onplan.change import first_of
from onplan.rules.case import Case
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    if not case.config.requires_gate or case.change.is_final or not case.tasks:
        return
    task = case.tasks[0]
    receipt = case.receipt
    run = f"`{onplan_command('gate', task.id)}`"
    if not receipt or receipt.problem or receipt.task not in (task.id for task in case.tasks):
        step = f"Run {run}. If it cannot pass, {case.stop(task)}"
        yield Finding("gate", f"the gate has not passed for task {task.id}", step, plan=task.plan, plan_line=task.line)
        return
    changed_since = [*case.change.files, *case.history.diff(receipt.base, first_of(case.change.parents))]
    differing = receipt.differing(changed_since, case.history.tree(receipt.base).entry, case.change.new_entry)
    differing = [path for path in differing if not case.is_log(path) and not case.config.is_plan_file(path)]
    # An untracked file that no task lists may be the gate's own output, or the author's notes.
    loose = [path for path in differing if path in receipt.untracked and not case.change.new_entry(path)]
    for scope in case.scopes:
        loose = [path for path in loose if not scope.lists(path)]
    if changed := sorted(set(differing) - set(loose)):
        message = f"the gate passed on other contents than the commit has, in {first_few(changed)}"
        step = f"Stage what belongs to the task and stash the rest, then run {run} again."
        yield Finding("gate", message, step, plan=task.plan, plan_line=task.line)
    elif loose:
        message = f"the gate passed beside untracked files that the commit leaves out: {first_few(loose)}"
        yield Finding("gate", message, "Check that the task does not need them.", severity="warning")
