"""What must hold for any input to each reader. The property tests and the fuzzer share these."""

import contextlib
import json
import marshal

from onplan.base.encoding import decode, decode_message
from onplan.base.text import printable
from onplan.catalog.consistency import task_faults
from onplan.config import Config, ConfigError, parse_config
from onplan.history.message_keys import keys_of_message, names_in_message
from onplan.integrations.agent.calls import calls_in, hook_skips
from onplan.integrations.agent.events import AgentEvent, ToolCall
from onplan.jobs.on_disk import tree_at_head
from onplan.log import LogChange, read_rows
from onplan.message import Message
from onplan.plan.accounting import Account
from onplan.plan.blocks import FRONT_KEYS, key_name
from onplan.plan.cached import CachedPlan, as_data
from onplan.plan.prose.gate import expected_gate
from onplan.plan.reader import read_plan
from onplan.scope.scope import Scope
from repos import PLAN


def plan(data):
    last_line = decode(data).count("\n") + 1
    for path in ("docs/plans/12-a.md", ".planning/01-02-PLAN.md"):
        whole = read_plan(path, data, ["docs/plans/"])
        for task in whole.tasks:
            faults = list(task_faults(task, Config()))
            assert task.contract.is_readable or faults, "an unreadable list must be reported"
            scope = Scope(task, tree_at_head(None), ["src/a.py"])
            assert all(listed.path and 1 <= listed.line <= last_line for listed in scope.files)
            assert scope.allows("src/a.py", Config()) or not any(e.path == "src/a.py" for e in scope.files)
            assert all(number.value >= 0 for number in scope.numbers)
            assert all(1 <= item.line <= item.end_line <= last_line for item in Account(task, bool, "make gate").unheld)
            expected_gate(task, "make gate")
        _outlives_the_cache(whole)
        ticked = data.replace(b"[ ]", b"[x]")
        shared, fresh = (read_plan(path, ticked, ["docs/plans/"], "", earlier) for earlier in (whole, None))
        assert list(map(essence, shared.tasks)) == list(map(essence, fresh.tasks))


def block(data):
    """Whatever a block holds is a fault with its line, or some input to a rule."""
    text = f"{PLAN}\n``````onplan\n{decode(data).replace('`', '')}\n``````\n"
    [task] = read_plan("p.md", text.encode(errors="replace"), []).tasks
    contract, lines = task.contract, range(PLAN.count("\n") + 2, text.count("\n") + 1)
    assert all(thing.line in lines for thing in (*contract.bad_blocks, *contract.checks, *contract.gates))
    assert all(check.paths[0] and not check.paths[0].startswith("!") and all(check.texts) for check in contract.checks)
    assert not Account(task, bool, "gate").restated[1:]
    has_other_keys = any(key in key_name(text.removeprefix(PLAN)) for key in FRONT_KEYS) or "\\" in text
    assert contract.bad_blocks or contract.checks or contract.gates or has_other_keys or not task.blocks


def _outlives_the_cache(plan):
    """What the cache gives back is the same, and needs no second reading."""
    essences = list(map(essence, plan.tasks))
    faults = plan.faults
    cached = CachedPlan(plan.path, marshal.loads(marshal.dumps(as_data(plan))), None)
    assert (list(map(essence, cached.tasks)), cached.faults, cached.governs) == (essences, faults, plan.governs)


def essence(task):
    return task.id, task.title, task.subjects, vars(task.contract)


def log(data):
    old, _, added = decode(data).partition("\f")
    same = LogChange(old, old)
    assert same.gained == same.lost == []
    change = LogChange(old, new := old + added)
    again, alone = (LogChange(new, new + added, earlier) for earlier in (change, None))
    assert [(row.cells, again.line_of(row)) for row in again.gained] == [
        (row.cells, alone.line_of(row)) for row in alone.gained
    ]
    assert len(change.gained) - len(change.lost) == len(read_rows(old + added)) - len(read_rows(old))
    assert all(isinstance(row.cell("Task"), str | None) for row in change.gained)


def message(data):
    text = decode_message(data)
    read = Message(text)
    assert "\n" not in read.subject and printable(read.subject).isprintable()
    assert keys_of_message(read) and all(" " not in waiver.rule for waiver in read.waivers)
    assert read.subject.endswith(read.fixes_up or "")
    assert all(name for name in names_in_message(read))
    call = ToolCall(AgentEvent(json.dumps({"tool_name": "Bash", "tool_input": {"command": text}}).encode()))
    assert all(skip.words and call.may_matter for skip in hook_skips(calls_in(text, ["."])))


def config(data):
    with contextlib.suppress(ConfigError):
        read = parse_config(data)
        assert read.line_limit("src/a.py") >= 1 and read.level("scope") in ("error", "warning", "off")
        assert all(pattern in read.allow for pattern in read.allow.patterns) and not read.is_plan_file("a/b.py")


READERS = {"plan": plan, "block": block, "log": log, "message": message, "config": config}
# Pieces of each reader's own syntax, to build inputs from.
PIECES = {
    "plan": [
        *("## Files to Modify\n", "**File**: ", "#### [NEW] ", "[a.py](file:///c:/x/a.py)", "CREATE a.py:"),
        *("## Done when\n- ", "`grep -rn 'a\\|b' src` prints nothing", "at most 3 added lines", "starts with exactly"),
        *("Depends on: tasks 1-3, ", "Create, in `a/`: ", "cp docs/plans/a.py b/\n", "After this line\n", "\nadd\n"),
        *("Commit subject: ", "**Branch:** ", "## Files\n", "**Files:** ", "### Task 1: a\n", "## Files Affected\n"),
        *("- Create: ", "- Move: ", "- Copy, from ", "- Do not touch: ", "  - ", "`src/a.py`", "b.py", "`d/`", "{a,b}"),
        *(
            " → ",
            " (+1 -2)",
            " (new)",
            " to ",
            ", ",
            " or ",
            "```\n",
            "```sh\n",
            "git commit -m ",
            "git add ",
            "becomes\n",
        ),
        *("| File | Action |\n|-|-|\n", "| a.py | new |\n", "---\n", "subject: a\n", "files_modified: ", "<files>"),
        *(
            "</files>",
            "- [ ] T001 ",
            "\n- [ ] ",
            "## Done when\n",
            " a.py | 3 +++\n",
            "1 file changed",
            "wc -l a.py prints 3",
        ),
        *("**E1.** ", "<!--", "-->", "`", '"', "(", ")", ":", "\n", "\n\n", "\t", "/", "..", "修改：", "gate prints "),
        *("```onplan\n", "checks: [{file: a, lacks: b}]\n", "<done>", "</done>", "## Goal\n", "**Context:** "),
    ],
    "block": [
        *("checks:\n", "  - ", "{file: src/a.py, ", "file: ", "contains: ", "count: ", "lacks: ", "never_adds: "),
        *("only_adds: true", "same_as: ", "executable: ", "min_lines: ", "max_lines: ", "gate: ", "tests: ", "'>=3'"),
        *("last_line: ", "subject: ", "modify: ", "stat: ", "depends_on: ", "'**'", "'!a/'", "{a,b}", "..", "/", "3"),
        *("{", "}", "[", "]", ", ", "\n", "    ", "|\n", "~", "&a ", "*a", "<<: ", "'", '"', "#", "---\n", "x"),
    ],
    "log": [
        "| Task | Date |\n",
        "|---|---|\n",
        "| a | b |\n",
        "| `a` |",
        "|",
        "\\|",
        "\n",
        "\f",
        "```\n",
        "<!--",
        "-->",
        " ",
        "#",
    ],
    "message": [
        *("fixup! ", "feat(01-02): ", "T001-T009 ", "[Plan #3]", " (#12)", "Plan-Task: ", "Plan-Waive: scope ", " -- "),
        *(
            "This reverts commit abcdef1",
            "* ",
            "\n",
            "\r\n",
            "a",
            "git commit ",
            "-n",
            "'",
            '"',
            "$(",
            "<<EOF",
            "sh -c ",
        ),
    ],
    "config": [
        *("preset: ", "allow: ", "plans: ", "rules: ", "exempt: ", "line_limit: ", "overrides: ", "gate: ", "paths: "),
        *(
            "subject: ",
            "max: ",
            "run: ",
            "strict",
            "scope: off",
            "1",
            "'**/a'",
            "{a,b}",
            "[",
            "]",
            "{",
            "}",
            ", ",
            "\n",
        ),
        *("  ", "- ", "&a ", "*a", "<<: ", "!", "? ", "'", "~", "---\n"),
    ],
}
