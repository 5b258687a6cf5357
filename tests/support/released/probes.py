"""Questions that are put to a release when it is recorded, and to the present code by the upgrade test.

Each probe takes an empty folder and `run(repo, *arguments, stdin="")`, which runs one or the other program. It returns
the answers, less their wording. A change here means recording each release again.
"""

import json

from released import scenes
from repos import LOG, PLAN, PLAN_PATH, TASK, front_matter, numbered, planned_repo

_STAMP = {"timestamp": "2026-01-05T10:00:00Z"}
_CURSOR = {"cursor_version": "2"}
_SKIP = "git commit --no-verify"
_FIXED_WORDS = ("decision", "permission", "permissionDecision", "hookEventName")  # an agent reads their values


def _event(name, **fields):
    return {"hook_event_name": name, **fields}


def _tool_calls(path, command):
    """Each agent's event before it edits the file, and before it runs the command."""

    def pair(name, editor, edit, shell, **fields):
        return {
            "edit": _event(name, tool_name=editor, tool_input=edit, **fields),
            "command": _event(name, tool_name=shell, tool_input={"command": command}, **fields),
        }

    write = {"file_path": path, "content": "x\n"}
    patch = {"command": f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"}
    return {
        "claude": pair("PreToolUse", "Write", write, "Bash"),
        "codex": pair("PreToolUse", "apply_patch", patch, "Bash"),
        "cursor": pair("preToolUse", "Write", write, "Shell", **_CURSOR),
        "gemini": pair("BeforeTool", "write_file", write, "run_shell_command", **_STAMP),
        "vscode": pair("PreToolUse", "create_file", {"filePath": path}, "run_in_terminal", **_STAMP),
        "copilot": pair("PreToolUse", "create", {"path": path}, "bash", **_STAMP),
        "copilot's own form": {
            "edit": {"toolName": "create", "toolArgs": json.dumps({"path": path}), **_STAMP},
            "command": {"toolName": "bash", "toolArgs": json.dumps({"command": command}), **_STAMP},
        },
    }


def _events_of_a_run(**fields):
    return {
        "start": _event("SessionStart", **fields),
        "subagent start": _event("SubagentStart", **fields),
        "stop": _event("Stop", stop_hook_active=False, **fields),
        "second stop": _event("Stop", stop_hook_active=True, **fields),
    }


_RUNS = {
    "claude": _events_of_a_run(),
    "codex": _events_of_a_run(turn_id="1"),
    "vscode": _events_of_a_run(**_STAMP),
    "copilot": _events_of_a_run(**_STAMP),
    "cursor": {
        "start": _event("sessionStart", **_CURSOR),
        "subagent start": _event("subagentStart", **_CURSOR),
        "stop": _event("stop", status="completed", loop_count=0, **_CURSOR),
        "second stop": _event("stop", status="completed", loop_count=1, **_CURSOR),
    },
    "gemini": {
        "start": _event("SessionStart", **_STAMP),
        "stop": _event("AfterAgent", stop_hook_active=False, **_STAMP),
        "second stop": _event("AfterAgent", stop_hook_active=True, **_STAMP),
    },
}


def _shape(value, key=None):
    if isinstance(value, dict):
        return {name: _shape(inner, name) for name, inner in value.items()}
    return "TEXT" if value and isinstance(value, str) and key not in _FIXED_WORDS else value


def _reply(run, repo, event):
    result = run(repo, "hook", "agent", stdin=json.dumps({"cwd": str(repo.root), **event}))
    out = result.json if result.out.startswith("{") else result.out
    return _shape({"code": result.code, "stdout": out, "stderr": result.err})


def tool_call_replies(folder, run):
    """The agent hook's reply to each agent, before a call that it blocks and before one that it allows."""
    repo = planned_repo(folder / "repo")
    run(repo, "start", TASK).expect(0)
    replies = {}
    for outcome, path, command in (("blocked", "src/other.py", _SKIP), ("allowed", "src/totals.py", "git status")):
        for agent, events in _tool_calls(path, command).items():
            for name, event in events.items():
                replies[f"{agent}: {outcome} {name}"] = _reply(run, repo, event)
    return replies


def run_replies(folder, run):
    """The agent hook's reply to each agent at a start, at a stop with a stray file, and at an approved plan."""
    repo = planned_repo(folder / "repo", config=scenes.APPROVING)
    replies = {"claude: approved plan": _reply(run, repo, scenes.APPROVAL)}
    run(repo, "start", TASK).expect(0)
    replies["claude: approved plan, with a task started"] = _reply(run, repo, scenes.APPROVAL)
    repo.stray()
    for agent, events in _RUNS.items():
        for name, event in events.items():
            replies[f"{agent}: {name}"] = _reply(run, repo, event)
    return replies


def commands(folder, run):
    """The exit code and the JSON's keys of each command, in the course of work that fills the JSON's lists."""
    config = "waivable: [scope]\nrules: {content: warn}\ngate: {run: echo 2 passed in 1s}\n"
    plan = scenes.DETAILED + "\n" + scenes.RESTATED
    files = {
        "docs/plans/faulty.md": "Commit subject: faulty\n",
        "docs/plans/simple.md": front_matter("simple", create="simple.py"),
        "docs/plans/later.md": front_matter("later", create="later.py", depends_on=TASK),
    }
    repo = planned_repo(folder / "repo", plan, config, files)
    answers = {}

    def ask(when, *lines):
        for line in lines:
            result = run(repo, *line.split())
            data = result.json if result.out.startswith(("{", "[")) else None
            answers[f"{when}: {line}"] = {"code": result.code, "keys": " ".join(sorted(scenes.keys_of(data)))}

    def ask_for_json(when, *lines):
        ask(when, *(f"{line} --format json" for line in lines))

    repo.write({"../unreadable.md": b"Words, \xff\xfe and no task.\n" * 100_000})
    ask_for_json("at first", f"show {TASK}", "show faulty", "show ../unreadable.md", "show nothing")
    ask("at first", "--version", "guide", "explain scope", "completion bash", "check", "check --what", "nothing")
    ask_for_json("at first", "lint", "lint docs/plans/simple.md --strict", "doctor")
    ask_for_json("at first", "start later", "start --next", "status", "done", "gate", "log", "stop -m later")
    ask_for_json("after a stop", "start --next", "start --clear", f"stop {TASK} -m later", "status")
    repo.git("restore", "--source=HEAD", "--staged", "--worktree", LOG)
    repo.append(PLAN_PATH, "\nOne more word.\n").land("Amend the plan")
    repo.do_task().append("src/cart.py").stray().write({"tests/test_cart.py": "import cart\n"})
    repo.write({"src/totals.py": "def total():\n    pass  # TODO\n"})
    ask_for_json("at work", f"check --worktree --task {TASK}", f"gate {TASK}")
    repo.land(scenes.WAIVED)
    repo.write({"notes.py": "n = 1  # TODO\n"}).land("Something else")
    ask(
        "afterwards",
        "packet make ../packet --commit HEAD~",
        "check HEAD~ --format sarif",
        "check HEAD~ --format gitlab",
    )
    ask_for_json("afterwards", "check main..", "ci --base main", "review main..", "audit", "status", f"done {TASK}")
    repo.write({"simple.py": "s\n"}).log_row("simple").land("simple")
    ask_for_json("afterwards", "check HEAD", "done simple", "packet verify ../packet", "check main.. --only log-row")
    ask("afterwards", "new fresh --create fresh.py", "init -y", "install", "doctor", "uninstall", "install --server")
    return answers


_EVERY_KEY = """\
# Every key of a block

**Commit subject:** `replaced by the block`

## Files

- Modify: `src/stock.py`

## Done when

- The totals are added up.

  ```onplan
  subject: "cart: every key"
  branch: cart
  log_row: every/key
  create: [src/sums.py, src/copy.py, bin/run]
  modify: [src/cart.py, docs/implementer-log.md]
  delete: [old.py]
  optional: [tests/]
  forbid: [tests/frozen.py]
  stat: {files: 7, added: 27, removed: 1}
  max_lines: 21
  depends_on: [shop/01-totals]
  checks:
    - {file: src/sums.py, contains: [total_0, total_2]}
    - {file: src/sums.py, contains: "total_", count: 3}
    - {file: "src/*.py", contains: "item_", count: ">=10"}
    - {file: [src/, "!src/{stock,copy}.py"], lacks: [stock_1, FIXME]}
    - {file: "**", never_adds: TODO}
    - {file: src/cart.py, only_adds: true}
    - {file: src/copy.py, same_as: src/stock.py}
    - {file: bin/run, executable: true}
    - {file: src/sums.py, executable: false}
    - {file: src/sums.py, min_lines: 3}
    - {file: src/cart.py, max_lines: 12}
  gate: {last_line: "3 passed in 1s", tests: ">=2"}
  ```

- The cart feels quicker.
"""
_SEVERAL_TASKS = """\
# Two tasks

## Task 1: One

```onplan
Subject: [one begun, one ended]
Log-Row: first
create: one.py
gate: {tests: 2}
```

````markdown
```onplan
create: example.py
```
````

## Task 2: Two

~~~onplan
subject: two
modify: ["src/{cart,stock}.py"]
checks: [{file: src/cart.py, contains: "a, b"}, {file: src/cart.py, unknown: 1}]
~~~

<!--
```onplan
create: comment.py
```
-->
"""
_WORDING = ("message", "help", "detail", "text", "notes", "problems")


def _facts(value):
    """The JSON without the sentences that onplan writes. Problems are only counted."""
    if isinstance(value, list):
        return [_facts(item) for item in value]
    if not isinstance(value, dict):
        return value
    facts = {key: _facts(inner) for key, inner in value.items() if key not in _WORDING}
    if "problems" in value:
        facts["count of problems"] = len(value["problems"])
    return facts


def blocks(folder, run):
    """How plans with `onplan` blocks are read, and the findings for work that keeps, and then breaks, each key."""
    files = {"docs/plans/every.md": _EVERY_KEY, "docs/plans/several.md": _SEVERAL_TASKS, "old.py": "o\n"}
    repo = planned_repo(folder / "repo", PLAN, "gate: {run: echo 3 passed in 1s}\n", files)
    answers = {}

    def ask(name, *arguments):
        result = run(repo, *arguments, "--format", "json")
        answers[name] = {"code": result.code, **_facts(result.json)}

    def check(name, executable):
        repo.git("add", "-A")
        repo.git("update-index", "--chmod=-x", "bin/run", "src/sums.py")
        repo.git("update-index", "--chmod=+x", executable)
        result = run(repo, "check", "-m", "cart: every key", "--format", "json")
        found = [f"{f['severity']} {f['rule']} {f['path']} at {f['plan_line']}" for f in result.findings]
        answers[name] = {"code": result.code, "findings": sorted(found)}

    repo.do_task().land()
    ask("every key", "show", "every")
    ask("several tasks", "show", "docs/plans/several.md")
    ask("a floor of tests", "gate", "every")
    ask("a count of tests", "gate", "several#1")
    repo.write({"src/sums.py": numbered(3, "total"), "src/copy.py": repo.read("src/stock.py"), "old.py": None})
    repo.write({"bin/run": "r\n"}).append("src/cart.py", "item_10 = 10\n").stray().log_row("every/key")
    check("kept", "bin/run")
    repo.write({"src/sums.py": "total_0\nstock_1 # TODO\n", "src/cart.py": numbered(22, "part"), "old.py": "o\n"})
    repo.write({"tests/frozen.py": "f\n", "tests/free.py": "f\n"}).append("src/copy.py").git("checkout", "HEAD", LOG)
    repo.git("switch", "-q", "-c", "other")
    check("broken", "src/sums.py")
    return answers


PROBES = {probe.__name__: probe for probe in (tool_call_replies, run_replies, commands, blocks)}
