"""Builds the repositories that the benchmark measures, through `git fast-import`."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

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


class Commit(NamedTuple):
    message: str
    files: dict[str, str]  # the text of each changed path
    ref: str = "refs/heads/main"
    parents: list[int] | None = None  # by their place in the history; if not given, the ref's last commit


def build(root: Path, commits):
    """`commits` yields each `Commit`, or just its message and its files."""
    root.mkdir(parents=True)
    git(root, "init", "-q", "-b", "main")
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, env=ENV, stdin=subprocess.PIPE) as importer:
        for n, (message, files, ref, parents) in enumerate(Commit(*commit) for commit in commits):
            parts = [f"commit {ref}\nmark :{n + 1}\n"]
            parts.append(f"committer bench <bench@example.com> {1_700_000_000 + n * 60} +0000\n")
            parts.append(f"data {len(message)}\n{message}\n")
            parts += [f"{'merge' if k else 'from'} :{parent + 1}\n" for k, parent in enumerate(parents or ())]
            parts += [f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()]
            importer.stdin.write("".join(parts).encode())
    git(root, "repack", "-adfq")  # as a clone is packed; fast-import's own deltas are poor
    git(root, "reset", "-q", "--hard")
    return root


def exact_plan(n):
    """24 KB, with 17 before and after blocks for four files, and seven given files. Also the files before and after."""
    names, before, after = [f"src/service/unit_{k}.rs" for k in range(4)], {}, {}
    given = {f"tests/case_{k}.rs": f"// case {k}\nfn check() {{}}\n" * 4 for k in range(7)}
    text = (
        f"# Step {n}\n\n**Branch:** `main` (run `git switch main`)\n**Commit subject:** `{subject(n)}`\n"
        f"**Log row:** the Task cell is `{task_id(n)}`.\n\n## Goal\n\n"
        + "The service passes the `owner` of each request on, and **nothing else** about it changes here.\n" * 70
        + "\n## Files\n\n- Copy, from `docs/plans/files/` (the same path under it):\n"
        + f"  - new: {', '.join(f'`{path}`' for path in given)} (they hold the checks).\n"
        + f"- Modify: {', '.join(f'`{path}`' for path in [*names, LOG])}.\n"
        + "- Do not touch: any other source file (`service/other.rs` in particular), any `Cargo.toml`.\n"
        + "\n## The edits, exactly\n\nEach before block occurs exactly once in its file.\n"
    )
    for k, name in enumerate(names):
        text += f"\n### `{name}`\n"
        for edit in range(4 + (not k)):
            old = f"pub fn handle_{edit}(request: &Request) -> Reply {{\n    let total = request.count * {edit};\n"
            new = old + "    let owner = request.owner.clone();\n    record(&owner, total);\n" * 6
            text += f"\n**{'SDGH'[k]}{edit + 1}.** The lines\n\n```rust\n{old}```\n\nbecome\n\n```rust\n{new}```\n"
            for files, block in ((before, old), (after, new)):
                files[name] = files.get(name, "") + f"{block}    Reply::of(total)\n}}\n\n"
    copies = "".join(f"  cp docs/plans/files/{path} tests/\n" for path in given)
    text += (
        f"\n## Steps\n\n- [ ] **1. Copy the given files.**\n\n  ```sh\n{copies}  ```\n"
        + "- [ ] **2. Make the edits.** Add the field to `unit_0.rs`, then run `cargo check`: no error.\n" * 50
        + "- [ ] **3. Check.** `grep -rn 'owner: None' src` prints nothing. Expected last line: `gate: ok`.\n"
        + f"- [ ] **4. Commit.** Stage with `git add src tests {LOG}`.\n"
        + "\n## Done when\n\n- `git diff HEAD~1 --stat` lists only the files above.\n"
    )
    return text, before | {f"docs/plans/files/{path}": data for path, data in given.items()}, after | given


def ready_to_commit(root, plans=1, rows=1, before=0, since=0, config=True):
    """The last of some 24 KB plans is carried out and staged, with routine commits before it was planned, and since."""
    last = plans - 1
    text, old, new = exact_plan(last)

    def routine(count):
        for n in range(count):
            yield f"chore: routine change {n}\n\nWhy it was needed.", {f"other/{n % 20}.txt": f"{n}\n"}

    def history():
        files = {f"docs/plans/{task_id(n)}.md": plan(n, 24_000) for n in range(last)}
        files |= old | {LOG: LOG_HEAD + "".join(row(50_000 + n) for n in range(rows))}
        yield "Start", files | ({".onplan.yaml": "version: 1\npreset: strict\n"} if config else {})
        yield from routine(before)
        yield "Plan", {f"docs/plans/{task_id(last)}.md": text}
        yield from routine(since)

    build(root, history())
    for path, data in (new | {LOG: (root / LOG).read_text() + row(last)}).items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(data)
    git(root, "add", "-A")
    (root / ".git/MESSAGE").write_text(f"{subject(last)}\n\nThe body says why this step is needed now.\n")
    return root


def ready_to_push(root, **options):
    """The same, committed. The remote's main is one commit behind."""
    ready_to_commit(root, **options)
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD")
    git(root, "commit", "-q", "-F", ".git/MESSAGE")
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


def many_files(root, count, checks):
    """A task of one file is staged, in a tree of many files of 1 KB. Each of `checks` gives one more plan for it."""
    files = {f"src/{n % 100}/{n // 100 % 10}/{n}.py": f"value_{n} = compute({n})\n" * 40 for n in range(count)}
    for name, check in checks.items():
        block = f"\n```onplan\nchecks: [{check}]\n```\n" if check else ""
        files[f"docs/plans/{name}.md"] = f"**Commit subject:** `{name}`\n\n## Files\n\n- Create: `new.py`\n{block}"
    build(root, [("Start", files)])
    (root / "new.py").write_text("def total():\n    return 0\n")
    git(root, "add", "new.py")
    return root
