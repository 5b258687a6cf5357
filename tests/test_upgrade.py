"""A repository as the first release (commit 999a708) left it works unchanged, and all that it offered is still there.

support/released holds what that release wrote (config, hook scripts, state files) and a list of its surface.
"""

import base64
import json
import os
import re
import sys
import zlib

import pytest
import yaml

import onplan
from onplan import cli
from onplan.verdict import RULES
from repos import FOLLOW_UP, PROJECT, SUBJECT, TASK, front_matter

RELEASED = PROJECT / "tests/support/released"
SURFACE = json.loads((RELEASED / "surface.json").read_text())
LONG = "# Task {0}: Part\n\n**Commit subject:** `part {0}`\n\n**Files:** `p{0}.py`\n" + "\nWords.\n" * 300
WAIVED = f"{SUBJECT}\n\nPlan-Waive: scope src/stock.py -- it moved"


@pytest.fixture
def left(make):
    """The same commits that the release's caches were made from."""
    others = {f"docs/plans/o{n}.md": front_matter(f"other {n}", create=f"o{n}.py") for n in range(16)}
    repo = make(files={"docs/plans/long.md": LONG.format(1) + LONG.format(2)} | others)
    repo.write({".onplan.yaml": (RELEASED / "onplan.yaml").read_bytes()}).land("Adopt")
    repo.add_commits(301)
    server = repo.with_remote()
    repo.git("push", "-q", "origin", "cart", "cart:main")
    for script in (RELEASED / "hooks").iterdir():
        text = (
            script.read_text()
            .replace("@PYTHON@", sys.executable)
            .replace("@PACKAGE@", os.path.dirname(onplan.__file__))
        )
        path = (server.root / "hooks" if script.name == "pre-receive" else repo.root / ".git/hooks") / script.name
        path.write_text(text)
        path.chmod(0o755)
    repo.write(
        {f".git/onplan/{name}": zlib.decompress(base64.b64decode(data)) for name, data in SURFACE["state"].items()}
    )
    return repo


def test_the_config_the_hooks_the_started_task_and_the_trailers(left):
    left.real("doctor").expect(0)
    assert left.real("status", "--format", "json").json["started"] == TASK
    left.do_task().git("add", "-A")
    left.stray().commit("-a", GIT_EDITOR="true").expect(1, SUBJECT, "src/stock.py")
    left.commit("-am", WAIVED).expect(0, "waived")
    left.append("src/totals.py").commit("-am", FOLLOW_UP).expect(0)
    left.run("git", "push", "origin", "cart").expect(0, "remote: onplan: ok: 2 commits")
    left.stray().land(FOLLOW_UP)
    left.run("git", "push", "origin", "cart").expect(1, "src/stock.py")
    left.run("git", "push", "--no-verify", "origin", "cart").expect(1, "hook declined")
    left.real("uninstall").expect(0, "removed")


def test_its_caches_are_not_believed(left):
    """Its index of plans knew only the first task of a long one."""
    assert left.read(".git/onplan/task") == f"{TASK}\n"
    assert left.git("rev-parse", "HEAD").encode() in (left.root / ".git/onplan/history.cache").read_bytes()
    assert left.write({"p2.py": "p\n"}).staged("part 2").json["commits"][0]["task"]["id"] == "long#2"


def keys_of(data, prefix=""):
    if isinstance(data, list):
        return {key for item in data for key in keys_of(item, prefix)}
    items = data.items() if isinstance(data, dict) else ()
    return {key for name, value in items for key in {prefix + name, *keys_of(value, f"{prefix}{name}.")}}


def test_json_keys(left):
    left.write({"src/totals.py": "t\n"}).stray().log_row().land(WAIVED)
    for command, keys in SURFACE["json"].items():
        data = left.onplan(*command.split(), "--format", "json").json
        assert data["version"] == 1 and set(keys.split()) <= keys_of(data), command


def test_commands_flags_hook_ids_rule_ids_and_functions(empty):
    for command, words in SURFACE["commands"].items():
        offered = set(re.split(r"[\s,{}\[\]]+", empty.onplan(command, "--help").expect(0).out))
        assert set(words.split()) - {"-h", "--help"} <= offered, command
    manifest = {hook["id"]: hook["entry"] for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())}
    assert SURFACE["hook_ids"].items() <= manifest.items()
    assert set(SURFACE["rules"].split()) <= RULES.keys()
    assert callable(cli.run) and cli.main(["--version"]) == 0 and onplan.__version__
