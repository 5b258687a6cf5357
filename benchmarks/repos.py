"""Builds the repositories that the benchmark measures, through `git fast-import`."""

import os
import subprocess
from pathlib import Path

LOG = "docs/implementer-log.md"
LOG_HEAD = "# Log\n\n| Task | Date | Result |\n|---|---|---|\n"
IDENTITY = {f"GIT_{role}_{part}": "bench" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
ENV = {name: value for name, value in os.environ.items() if name != "CI" and not name.startswith("GIT_")} | IDENTITY
ENV |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}


def git(root, *args):
    return subprocess.run(["git", *args], cwd=root, env=ENV, check=True, capture_output=True, text=True).stdout


def task_id(n):
    return f"M{n // 100}/{n:05}-step"


def subject(n):
    return f"module {n % 50}: carry out step {n} of the work"


def source(n):
    return f"src/part{n % 50}/step_{n}.py"


def shared_source(n):
    return f"src/part{n % 50}/index.py"


def row(n):
    return f"| {task_id(n)} | 2026-01-02 | done |\n"


def plan(n, size):
    head = (
        f"# Step {n}\n\n**Branch:** `main`\n**Commit subject:** `{subject(n)}`\n"
        f"**Log row:** the Task cell is `{task_id(n)}`.\n\n## Files\n\n- Create: `{source(n)}`\n"
        f"- Modify: `{shared_source(n)}`, `{LOG}`\n- Do not touch: any other file.\n\n## Steps\n\n"
    )
    steps = []
    while len(head) + sum(map(len, steps)) < size:
        k = len(steps)
        steps.append(
            f"- [ ] **{k}. Check case {n * 7 + k}.** The function `handle_{k}` takes the request and gives the\n"
            f"  answer that the caller expects, as the *design* has it; nothing else changes here.\n\n"
            f"```python\ndef handle_{k}(request):\n    total = request.count * {n + k}\n    return total\n```\n\n"
        )
    return head + "".join(steps)


def build(root: Path, commits):
    """`commits` yields (message, {path: text})."""
    root.mkdir(parents=True)
    git(root, "init", "-q", "-b", "main")
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, env=ENV, stdin=subprocess.PIPE) as importer:
        for n, (message, files) in enumerate(commits):
            parts = [f"commit refs/heads/main\ncommitter bench <bench@example.com> {1_700_000_000 + n * 60} +0000\n"]
            parts.append(f"data {len(message)}\n{message}\n")
            parts += [f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()]
            importer.stdin.write("".join(parts).encode())
    git(root, "repack", "-adfq")  # as a clone is packed; fast-import's own deltas are poor
    git(root, "reset", "-q", "--hard")
    return root


def ready_to_commit(root, plans=1, rows=1, commits=1, config=True):
    """The last of some 24 KB plans is carried out and staged. The plans are older than all the other commits."""
    last = plans - 1

    def history():
        files = {f"docs/plans/{task_id(n)}.md": plan(n, 24_000) for n in range(plans)}
        files |= {LOG: LOG_HEAD + "".join(row(50_000 + n) for n in range(rows)), shared_source(last): "import os\n"}
        yield "Start", files | ({".onplan.yaml": "version: 1\npreset: strict\n"} if config else {})
        for n in range(commits - 1):
            yield f"chore: routine change {n}\n\nWhy it was needed.", {f"other/{n % 20}.txt": f"{n}\n"}

    build(root, history())
    (root / source(last)).write_text("value = 1\n" * 40)
    for path, text in ((shared_source(last), "import step\n"), (LOG, row(last))):
        with (root / path).open("a") as file:
            file.write(text)
    git(root, "add", "-A")
    (root / ".git/MESSAGE").write_text(f"{subject(last)}\n\nThe body says why this step is needed now.\n")
    return root


def planned_history(root, count, plan_size):
    """One commit that holds the plans, then a commit for each."""

    def history():
        files = {f"docs/plans/{task_id(n)}.md": plan(n, plan_size) for n in range(count)}
        indexes = dict.fromkeys(map(shared_source, range(50)), "import os\n")
        log = LOG_HEAD
        yield "Start", files | indexes | {LOG: log, ".onplan.yaml": "version: 1\n"}
        for n in range(count):
            log += row(n)
            indexes[shared_source(n)] += f"import step_{n}\n"
            changed = {source(n): f"value = {n}\n" * 30, shared_source(n): indexes[shared_source(n)], LOG: log}
            yield f"{subject(n)}\n\nThe body says why this step is needed now.", changed

    return build(root, history())


def grown(root, kind, count):
    """A last commit whose cost depends on one thing that a plan or a history may have many of."""
    first, task = "docs/plans/p.md", "**Commit subject:** `{}`\n{}\n## Files\n\n- Create: `s/{}.py`\n"
    work = ("add it", {"s/0.py": "x\n"})
    if kind == "optional paths":
        commits = [
            ("Plan", {first: task.format("add it", "", 0) + "".join(f"- Test: `t/{n}.py`\n" for n in range(count))}),
            work,
        ]
    elif kind == "characters in one line":
        commits = [("Plan", {first: task.format("add it", "", 0) + "\n" + "1 " * (count // 2) + "\n"}), work]
    elif kind == "tasks that share a subject":
        commits = [("Plan", {f"docs/plans/{n}.md": task.format("add it", "", n) for n in range(count)})]
        commits += [("add it", {f"s/{n}.py": "x\n"}) for n in range(count)]
    elif kind == "chained plans in a commit":
        after = [f"**Depends on:** `c/{n - 1}`\n" if n else "" for n in range(count)]
        plans = {f"docs/plans/c/{n}.md": task.format(f"add {n}", after[n], n) for n in range(count)}
        commits = [("Start", {".onplan.yaml": "version: 1\n"}), ("Plan", plans)]
    else:
        section = (
            "### Task {0}: go\n**Files:**\n- Create: `s/{0}.py`\n\n- [ ] Step\n\n```sh\ngit commit -m 'add {0}'\n```\n"
        )
        text = "".join(map(section.format, range(count)))
        commits = [("Plan", {first: text})]
        commits += [(f"add {n}", {first: text.replace("[ ]", "[x]", n + 1), f"s/{n}.py": "x\n"}) for n in range(count)]
    build(root, commits)
    return root


def one_big_commit(root, files, megabytes=0):
    """A planned commit of many small files, or of one file of many lines."""
    text = "**Commit subject:** `data: import`\n\n## Files\n\n- Create: `data/`\n"
    build(root, [("Start", {"docs/plans/import.md": text})])
    for n in range(files):
        path = root / f"data/{n % 100}/{n}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w") as file:
            file.write(f"{n}\n" * 20)
            for megabyte in range(megabytes):
                file.write(f"{megabyte:099}\n" * 10_000)
    git(root, "add", "-A")
    return root
