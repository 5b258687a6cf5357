"""Real repositories for the tests, and the plan that most of them carry out."""

import contextlib
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

from onplan.base.encoding import from_git, to_git
from onplan.cli import main

PROJECT = Path(__file__).resolve().parents[2]
LOG = "docs/implementer-log.md"
LOG_TEXT = "# Log\n\n| Task | Date | Result |\n|---|---|---|\n| shop/00-setup | 2026-01-01 | done |\n"
TASK = "shop/01-totals"
PLAN_PATH = f"docs/plans/{TASK}.md"
SUBJECT = "cart: add up the totals"
PLAN = f"""\
# The cart adds up its totals

**Branch:** `cart`
**Commit subject:** `{SUBJECT}`
**Log row:** the Task cell is `{TASK}`.

## Files

- Create: `src/totals.py`
- Modify: `src/cart.py`, `{LOG}`
"""
WIDER_PLAN = PLAN + "- Modify: `src/stock.py`\n"
FOLLOW_UP = f"cart: round the totals\n\nPlan-Task: {TASK}"


def numbered(count, name="item"):
    return "".join(f"{name}_{n} = {n}\n" for n in range(count))


def front_matter(subject, **keys):
    return "---\n" + "".join(f"{k}: {json.dumps(v)}\n" for k, v in {"subject": subject, **keys}.items()) + "---\n"


def block(*checks, keys=""):
    """An `onplan` block. Its first check is on its fourth line, counting the blank one above it."""
    return "\n```onplan\n" + ("checks:\n" if checks else "") + "".join(f"  - {c}\n" for c in checks) + keys + "```\n"


def remove(path):
    """Remove a file or a folder, if it is there. Git's objects are read-only, and Windows removes no such file."""
    for file in filter(Path.is_file, [path, *path.rglob("*")] if os.name == "nt" else []):
        file.chmod(0o644)
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


class Result:
    def __init__(self, code, out, err):
        self.code, self.out, self.err, self.text = code, out, err, out + err
        assert "Traceback" not in self.text, self.text

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def kinds(self):
        return [commit["kind"] for commit in self.json["commits"]]

    @property
    def findings(self):
        assert self.code in (0, 1), self.text
        return [finding for commit in self.json["commits"] for finding in commit["findings"]]

    def found(self, severity="error"):
        """Each finding as "rule path"."""
        return sorted(f"{f['rule']} {f['path'] or ''}".strip() for f in self.findings if f["severity"] == severity)

    @property
    def outcome(self):
        assert self.code == bool(self.found()), self.text
        return (*self.kinds, *self.found())

    def expect(self, code, *phrases):
        assert self.code == code, self.text
        for phrase in phrases:
            assert phrase in self.text, self.text
        return self


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    def init(self, *options):
        self.root.mkdir(parents=True)
        self.git("init", "-q", "-b", "main", *options)
        return self

    def run(self, *argv, stdin="", cwd="", **env):
        """Run a program from the test's own PATH. Windows would look elsewhere first, and find WSL's bash."""
        return self.run_line([shutil.which(argv[0]) or argv[0], *argv[1:]], stdin=stdin, cwd=cwd, **env)

    def run_line(self, command, stdin="", cwd="", **env):
        """Input and output pass as bytes, so that no line end is translated."""
        options = {"cwd": self.root / cwd, "env": os.environ | env, "capture_output": True, "timeout": 600}
        done = subprocess.run(command, input=to_git(stdin), **options)
        return Result(done.returncode, from_git(done.stdout), from_git(done.stderr))

    def git(self, *args):
        return self.run("git", *args).expect(0).out.strip()

    def onplan(self, *args, stdin="", cwd="", **env):
        """In this process, for speed. Hooks and `real` start the real program."""
        as_in_run = {"encoding": "utf-8", "errors": "backslashreplace", "newline": "\n", "write_through": True}
        out, err = (io.TextIOWrapper(io.BytesIO(), **as_in_run) for _ in range(2))
        with (
            contextlib.chdir(self.root / cwd),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            patch.dict(os.environ, env),
            patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
        ):
            code = main([str(arg) for arg in args])
        return Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    def check(self, *args, **options):
        return self.onplan("check", *args, "--format", "json", **options)

    def staged(self, message=SUBJECT, *args):
        self.git("add", "-A")
        return self.check("-m", message, *args)

    def states(self):
        return {task["id"]: task["state"] for task in self.onplan("status", "--format", "json").expect(0).json["tasks"]}

    def real(self, *args, **options):
        """Through the console script, where exit codes and output are what is tested."""
        return self.run("onplan", *map(str, args), **options)

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def write(self, files):
        for path, content in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink(missing_ok=True)
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def script(self, path, body):
        self.write({path: f"#!/bin/sh\n{body}\n"})
        (self.root / path).chmod(0o755)
        return (self.root / path).as_posix()

    def editor(self, text):
        """An editor that types the text above what git offers."""
        return self.script(
            ".git/editor", f'{{ printf %s {shlex.quote(text)}; cat "$1"; }} > "$1.new"; mv "$1.new" "$1"'
        )

    def append(self, path, text="extra = 1\n"):
        return self.write({path: self.read(path) + text})

    def log_row(self, task=TASK):
        return self.append(LOG, f"| {task} | 2026-01-05 | done |\n")

    def do_task(self):
        return self.write({"src/totals.py": numbered(3, "total")}).append("src/cart.py", "import totals\n").log_row()

    def stray(self):
        return self.append("src/stock.py")

    def land(self, message=SUBJECT):
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def add_commits(self, count):
        """Empty commits on `cart`, quickly. They share one date, so that git cannot go by dates."""
        commit = "commit refs/heads/cart\ncommitter T <t@example.com> 1770000000 +0000\ndata 5\nchore\n"
        script = f"{commit}from cart^0\n" + commit * (count - 1) if count else ""
        self.run("git", "fast-import", "--quiet", stdin=script).expect(0)

    def commit(self, *args, **options):
        return self.run("git", "commit", *args, **options)

    def with_remote(self):
        bare = Repo(self.root.parent / "origin.git").init("--bare")
        self.git("remote", "add", "origin", str(bare.root))
        self.git("push", "-q", "--no-verify", "origin", "main")
        return bare

    def clone(self, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), str(self.root.parent / "clone"))
        return Repo(self.root.parent / "clone")

    def snapshot(self):
        """Every file but onplan's own state, with its content."""
        files = (path for path in self.root.rglob("*") if path.is_file() and ".git/onplan/" not in path.as_posix())
        return {path: path.read_bytes() for path in files}


def planned_repo(root, plan=PLAN, config=None, files=None, init=()):
    repo = Repo(root).init(*init)
    base = {PLAN_PATH: plan, LOG: LOG_TEXT, "src/cart.py": numbered(10), "src/stock.py": numbered(20, "stock")}
    repo.write(base | {".onplan.yaml": config} | (files or {})).land("Start")
    repo.git("switch", "-q", "-c", "cart")
    return repo
