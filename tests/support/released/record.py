"""Records what a release stores and offers, by running it, in a folder named for its commit.

    PYTHONPATH=tests/support python -m released.record COMMIT VENV [PART ...]

VENV is a virtual environment that has that commit installed. A PART is one of `PARTS` or `PROBES`; by default all are
recorded. The folder's every-key.yaml is written by hand. It is checked here, against the release's program and manual.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

import yaml

from released import scenes
from released.probes import PROBES
from repos import LOG, PROJECT, SUBJECT, TASK, Repo, planned_repo

PARTS = ("set_up", "config_keys", "project_files", "stop", "state", "started_otherwise", "written", "surface")
SIGNATURES = r"""
import inspect, json, pkgutil, re, onplan
public = {name: pkgutil.resolve_name(name) for name in re.findall(r"`(onplan\.[\w.]+)`", onplan.__doc__)}
print(json.dumps({name: list(inspect.signature(f).parameters) if callable(f) else None for name, f in public.items()}))
"""


class Recorder:
    def __init__(self, commit, venv, scratch):
        self.commit, self.venv, self.scratch = commit, venv, scratch
        self.folder = Repo(Path(__file__).parent / commit)

    def run(self, repo, *args, stdin=""):
        return repo.run(str(self.venv / "bin/onplan"), *args, stdin=stdin)

    def record(self, part):
        if part in PROBES:
            self.keep_json(part, PROBES[part](self.scratch / part, self.run))
        else:
            getattr(self, part)()

    def file_at_release(self, path):
        return Repo(PROJECT).git("show", f"{self.commit}:{path}")

    def keep_json(self, name, entries):
        """One entry to a line."""
        lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
        self.folder.write({f"{name}.json": "{\n" + ",\n".join(lines) + "\n}\n"})

    def need_no_local_path(self):
        for file in filter(Path.is_file, self.folder.root.rglob("*")):
            for path in (self.scratch, self.venv, PROJECT):
                assert bytes(path) not in file.read_bytes(), file

    def keep_state(self, repo, name, pattern):
        files = (repo.root / ".git/onplan").glob(pattern)
        self.folder.write({f"{name}/{file.name}": file.read_bytes() for file in files})

    def set_up(self):
        repo = planned_repo(self.scratch / "set-up")
        server = repo.with_remote()
        self.run(repo, "init", "--yes", "--preset", "relaxed").expect(0)
        self.run(server, "install", "--server").expect(0)
        self.folder.write({"onplan.yaml": repo.read(".onplan.yaml")})
        for script in [*(repo.root / ".git/hooks").iterdir(), *(server.root / "hooks").iterdir()]:
            if not script.suffix:
                text = re.sub(r"(?m)^(python|package)=.*", lambda m: f"{m[1]}=@{m[1].upper()}@", script.read_text())
                self.folder.write({f"hooks/{script.name}": text})

    def config_keys(self):
        """Keeps the manual's examples that the release takes, and checks that every-key.yaml has every key."""
        repo = planned_repo(self.scratch / "config")
        manual = self.file_at_release("docs/config.md")
        every_key = self.folder.read("every-key.yaml")
        assert set(re.findall(r"(?m)^### (\S+)$", manual)) <= scenes.keys_of(yaml.safe_load(every_key))
        examples = dict(re.findall(r"(?ms)^### (\S+)$.*?^```yaml\n(.*?)^```", manual))
        for text in (every_key, *examples.values()):
            self.run(repo.write({"../config.yaml": text}), "lint", "--config", "../config.yaml").expect(0)
        self.keep_json("config_keys", examples)

    def project_files(self):
        """Keeps what `init` and `install` write for the project to commit."""
        written = {}
        for name, (options, _) in scenes.SET_UPS.items():
            repo = scenes.before_set_up(self.scratch / name, name)
            self.run(repo, "init", "--yes", *options.split()).expect(0)
            self.run(repo, "install").expect(0)
            paths = repo.git("ls-files", "--modified", "--others", "--exclude-standard").splitlines()
            written[name] = {path: repo.read(path) for path in paths}
        self.keep_json("project_files", written)

    def stop(self):
        repo = planned_repo(self.scratch / "stop")
        self.run(repo, "stop", TASK, "-m", scenes.STOP_REASON).expect(0)
        self.folder.write({"stop/message": repo.git("log", "-1", "--format=%B") + "\n", "stop/log.md": repo.read(LOG)})

    def state(self):
        repo = scenes.with_a_loose_plan(self.scratch / "started")
        self.run(repo, "start", scenes.LOOSE_PLAN).expect(0)
        self.keep_state(repo, "started", "task*")
        repo = scenes.before_the_gate(self.scratch / "gated")
        self.run(repo, "gate", TASK).expect(0)
        self.keep_state(repo, "gated", "gate")
        repo = scenes.with_much_to_cache(self.scratch / "cached")
        self.run(repo, "start", TASK).expect(0)
        repo.do_task().git("add", "-A")
        self.run(repo, "check", "-m", SUBJECT).expect(0)
        self.keep_state(repo, "cached", "*")

    def started_otherwise(self):
        repo = planned_repo(self.scratch / "approved", config=scenes.APPROVING)
        self.run(repo, "hook", "agent", stdin=json.dumps(scenes.APPROVAL)).expect(0, "started task")
        self.keep_state(repo, "approved", "task*")
        repo = scenes.with_one_id_twice(self.scratch / "twice")
        self.run(repo, "start", "two/plan.md").expect(0)
        self.keep_state(repo, "twice", "task*")

    def written(self):
        """Keeps a plan from `new`, a row from `log`, and a packet."""
        repo = planned_repo(self.scratch / "written" / "repo")
        self.run(repo.do_task(), "packet", "make", "../packet", "--task", TASK).expect(0)
        self.folder.write({f"packet/{file.name}": file.read_bytes() for file in (repo.root / "../packet").iterdir()})
        repo.git("restore", LOG)
        self.run(repo, "new", "tax", "-m", "add tax", "--create", "tax.py", "--delete", "src/stock.py").expect(0)
        self.run(repo, "log", TASK).expect(0)
        self.keep_json("written", {path: repo.read(path) for path in ("docs/plans/tax.md", LOG)})

    def surface(self):
        repo = scenes.with_much_to_report(self.scratch / "report")
        commands = re.findall(r"(?m)^    (\w+)", self.run(repo, "--help").expect(0).out)
        manifest = yaml.safe_load(self.file_at_release(".pre-commit-hooks.yaml"))
        refusal = self.run(repo, "check", "HEAD", "--only", "none").expect(2).text
        surface = {
            "commands": {name: self.offered(repo, name) for name in commands},
            "rules": refusal.partition("the rules are ")[2].strip().replace(",", ""),
            "hook_ids": {hook["id"]: hook["entry"] for hook in manifest},
            "action_inputs": " ".join(yaml.safe_load(self.file_at_release("action.yml"))["inputs"]),
            "json": {
                line: " ".join(sorted(scenes.keys_of(self.run(repo, *line.split()).json)))
                for line in scenes.JSON_COMMANDS
            },
            "python": repo.run(str(self.venv / "bin/python"), "-c", SIGNATURES).expect(0).json,
        }
        self.folder.write({"surface.json": json.dumps(surface, indent=1) + "\n"})

    def offered(self, repo, command):
        """The flags and the choices in a command's help."""
        text = self.run(repo, command, "--help").expect(0).out
        flags = re.findall(r"(?:^  |, |\[)(--?[A-Za-z][\w-]*)", text, re.MULTILINE)
        choices = [word for group in re.findall(r"\{([\w,-]+)\}", text) for word in group.split(",")]
        return " ".join(dict.fromkeys(flags + choices))


def seal(home):
    """The author and the date of tests/conftest.py, so that the tests make commits with the same ids."""
    env = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1", "COLUMNS": "500"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"}
        env[f"GIT_{role}_DATE"] = "2026-01-05T10:00:00Z"
    os.environ.clear()
    os.environ.update(env)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seal(scratch)
        recorder = Recorder(sys.argv[1], Path(sys.argv[2]).absolute(), Path(scratch))
        for part in sys.argv[3:] or (*PARTS, *PROBES):
            recorder.record(part)
        recorder.need_no_local_path()
