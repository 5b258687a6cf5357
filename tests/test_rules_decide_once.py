"""What `lint` or the agent hook lets through, the commit hook accepts. `ONPLAN_PLANS=500` runs more seeds."""

import json
import os
import random

import pytest

from faithful import GIVEN, OTHER_PLAN, PATHS, PROTECTED, RandomTask, first_files
from repos import LOG, front_matter

SEEDS = range(int(os.environ.get("ONPLAN_PLANS", "30")))


def planned_tasks(rng, repo):
    """Commit three plans, each written for the files that the one before leaves. Dependencies set their order."""
    files, tasks = first_files(rng), []
    repo.write(files)
    for name in rng.sample(["ta", "tb", "tc"], 3):
        tasks.append(RandomTask(rng, name, files, tasks[-1].name if tasks else None))
        files = tasks[-1].files_after()
    repo.write({task.path: task.text for task in tasks}).land("Plan")
    return tasks


def errors(result):
    return [(finding["rule"], finding["line"]) for finding in result.findings if finding["severity"] == "error"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_commit_that_does_just_what_a_clean_plan_says_is_accepted(empty, seed):
    tasks = planned_tasks(random.Random(seed), empty)
    before_any_work = {task.name: empty.onplan("lint", task.path, "--format", "json") for task in tasks}
    is_foreseeable = True
    for task in tasks:
        linted = empty.onplan("lint", task.path, "--format", "json")
        refusals = errors(empty.write(task.work).log_row(task.name).staged(task.subject))
        if not task.is_spelled_out:  # how long free work turns out is not the plan's to say
            refusals = [refusal for refusal in refusals if refusal[0] != "line-limit"]
        if is_foreseeable:
            assert errors(before_any_work[task.name]) == errors(linted), task.text
        if refusals:
            # A planner who lists another plan may only mean to tick it, so that fails only `lint --strict`.
            assert linted.findings if OTHER_PLAN in task.work else errors(linted), task.text
            return
        is_foreseeable = is_foreseeable and task.is_settled and not errors(linted)
        empty.land(task.subject)


def tool_call(rng, repo, path):
    """Return a call of one of the agents' tools that edits the path, and the text that it leaves there."""
    file = repo.root / path
    old = repo.read(path) if file.exists() else ""
    given = repo.root / GIVEN / path
    texts = ["x = 1\n", front_matter("a new task", create="more.py"), old.replace("[ ]", "[x]") + "\n"]
    texts += [given.read_text(), given.read_text().replace("\n", "\r\n")] if given.exists() else []
    way = rng.choice(["write", "write", "edit", "patch", "delete"]) if old else "write"
    if way == "write":
        text = rng.choice(texts)
        return {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": text}}, text
    if way == "delete":
        patch = f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}, None
    first, *rest = old.splitlines()
    if way == "edit":
        tool_input = {"file_path": str(file), "old_string": first, "new_string": first + " "}
        return {"tool_name": "Edit", "tool_input": tool_input}, old.replace(first, first + " ", 1)
    taken = [first, *rest[-1:]]
    patch = f"*** Begin Patch\n*** Update File: {path}\n" + "".join(f"@@\n-{line}\n" for line in taken)
    text = "".join(f"{line}\n" for line in rest[:-1])
    return {"tool_name": "apply_patch", "tool_input": {"command": patch + "*** End Patch"}}, text


@pytest.mark.parametrize("seed", SEEDS)
def test_an_edit_that_the_agent_hook_allows_is_no_error_at_the_commit(empty, seed):
    rng = random.Random(seed)
    files = first_files(rng)
    while True:  # until a plan is sound enough to be started
        task = RandomTask(rng, "ta", files)
        plan = task.text.replace("## Files\n\n", "## Files\n\n" + rng.choice(["", "- Modify: `docs/plans/`\n"]))
        empty.write(files | {task.path: plan + "\n## Last\n\n- [ ] Commit\n"}).land("Plan")
        if empty.onplan("start", "ta").code == 0:
            break
    allowed = set()
    paths = [*task.work, *PATHS, *PROTECTED, task.path, "docs/plans/new.md", "tests/test_a.py"]
    for path in [*task.work, *rng.choices(paths, k=10)]:
        call, text = tool_call(rng, empty, path)
        if empty.onplan("hook", "agent", stdin=json.dumps(call | {"cwd": str(empty.root)})).code == 0:
            allowed.add(path)
            empty.write({path: text})
    untouched = {path: text for path, text in task.work.items() if path not in allowed}
    found = empty.write(untouched).log_row("ta").staged(task.subject).findings
    by_path = [f for f in found if f["rule"] in ("scope", "plan-edit", "given-files") and f["severity"] == "error"]
    assert [f["message"] for f in by_path if f["path"] in allowed | {LOG}] == [], plan
