"""Records what a release stores and offers, by running it, in a folder named for its commit.

    PYTHONPATH=tests/support python -m released.record COMMIT VENV

VENV is a virtual environment that has that commit installed. The folder's every-key.yaml is written by hand, and only
checked here.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

import yaml

from released import scenes
from repos import LOG, PROJECT, SUBJECT, TASK, Repo, planned_repo

SIGNATURES = r"""
import inspect, json, pkgutil, re, onplan
public = {name: pkgutil.resolve_name(name) for name in re.findall(r"`(onplan\.[\w.]+)`", onplan.__doc__)}
print(json.dumps({name: list(inspect.signature(f).parameters) if callable(f) else None for name, f in public.items()}))
"""


class Recorder:
    def __init__(self, commit, venv, scratch):
        self.commit, self.venv, self.scratch = commit, venv, scratch
        self.folder = Repo(Path(__file__).parent / commit)

    def run(self, repo, *args):
        return repo.run(str(self.venv / "bin/onplan"), *args)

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
        self.run(repo, "lint", "--config", str(self.folder.root / "every-key.yaml")).expect(0)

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

    def surface(self):
        repo = scenes.with_much_to_report(self.scratch / "report")
        commands = re.findall(r"(?m)^    (\w+)", self.run(repo, "--help").expect(0).out)
        manifest = yaml.safe_load(Repo(PROJECT).git("show", f"{self.commit}:.pre-commit-hooks.yaml"))
        refusal = self.run(repo, "check", "HEAD", "--only", "none").expect(2).text
        surface = {
            "commands": {name: self.offered(repo, name) for name in commands},
            "rules": refusal.partition("the rules are ")[2].strip().replace(",", ""),
            "hook_ids": {hook["id"]: hook["entry"] for hook in manifest},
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
        recorder.set_up()
        recorder.stop()
        recorder.state()
        recorder.surface()
