"""A repository as an earlier release left it works unchanged, and all that the release offered is still there.

support/released has a folder for each release, named for its commit, with what that release wrote (config, hook
scripts, state files) and a list of its surface. support/released/record.py makes such a folder.
"""

import base64
import inspect
import json
import os
import pkgutil
import re
import shlex
import sys
import zlib

import pytest
import yaml

import onplan
from onplan import cli
from released import scenes
from released.scenes import LOOSE_PLAN, OTHERS, STOP_REASON, WAIVED, keys_of
from repos import FOLLOW_UP, LOG, PLAN, PROJECT, SUBJECT, TASK, front_matter, numbered

FIRST = PROJECT / "tests/support/released/999a708"
SECOND = PROJECT / "tests/support/released/992da2a"
LONG = "# Task {0}: Part\n\n**Commit subject:** `part {0}`\n\n**Files:** `p{0}.py`\n" + "\nWords.\n" * 300
each_release = pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda folder: folder.name)


def surface(release):
    return json.loads((release / "surface.json").read_text())


def install_hooks(repo, release):
    """Puts the release's scripts in the clone and on a new server."""
    server = repo.with_remote()
    repo.git("push", "-q", "origin", "cart", "cart:main")
    for script in (release / "hooks").iterdir():
        text = script.read_text().replace("@PYTHON@", shlex.quote(sys.executable.replace(os.sep, "/")))
        path = (server.root / "hooks" if script.name == "pre-receive" else repo.root / ".git/hooks") / script.name
        package = os.path.dirname(onplan.__file__).replace(os.sep, "/")
        path.write_bytes(text.replace("@PACKAGE@", shlex.quote(package)).encode())
        path.chmod(0o755)


def restore_state(repo, folder):
    return repo.write({f".git/onplan/{file.name}": file.read_bytes() for file in folder.iterdir()})


@pytest.fixture
def left(make):
    """As the first release left it, with the same commits that its caches were made from."""
    repo = make(files={"docs/plans/long.md": LONG.format(1) + LONG.format(2)} | OTHERS)
    repo.write({".onplan.yaml": (FIRST / "onplan.yaml").read_bytes()}).land("Adopt")
    repo.add_commits(301)
    state = surface(FIRST)["state"]
    return repo.write({f".git/onplan/{name}": zlib.decompress(base64.b64decode(data)) for name, data in state.items()})


@each_release
def test_the_config_the_hooks_the_started_task_and_the_trailers(request, release):
    if release == FIRST:
        repo = request.getfixturevalue("left")
    else:
        repo = request.getfixturevalue("make")(config=(release / "onplan.yaml").read_bytes())
        repo.write({".git/onplan/task": (release / "cached/task").read_bytes()})
    install_hooks(repo, release)
    repo.real("doctor").expect(0)
    assert repo.real("status", "--format", "json").json["started"] == TASK
    repo.do_task().git("add", "-A")
    repo.stray().commit("-a", GIT_EDITOR="true").expect(1, SUBJECT, "src/stock.py")
    repo.commit("-am", WAIVED).expect(0, "waived")
    repo.append("src/totals.py").commit("-am", FOLLOW_UP).expect(0)
    repo.run("git", "push", "origin", "cart").expect(0, "remote: onplan: ok: 2 commits")
    repo.stray().land(FOLLOW_UP)
    repo.run("git", "push", "origin", "cart").expect(1, "src/stock.py")
    repo.run("git", "push", "--no-verify", "origin", "cart").expect(1, "hook declined")
    repo.real("uninstall").expect(0, "removed")


def test_the_first_releases_caches_are_not_believed(left):
    """Its index of plans knew only the first task of a long one."""
    assert left.read(".git/onplan/task") == f"{TASK}\n"
    assert left.git("rev-parse", "HEAD").encode() in (left.root / ".git/onplan/history.cache").read_bytes()
    assert left.write({"p2.py": "p\n"}).staged("part 2").json["commits"][0]["task"]["id"] == "long#2"


def test_the_second_releases_caches_change_no_verdict(tmp_path):
    repo = scenes.with_much_to_cache(tmp_path / "repo")

    def outcome(message=SUBJECT):
        return restore_state(repo, SECOND / "cached").staged(message).outcome

    assert repo.git("rev-parse", "HEAD").encode().hex().encode() in (SECOND / "cached/search.cache").read_bytes()
    repo.do_task()
    assert outcome() == ("task",)
    repo.write({"src/totals.py": numbered(31)}).stray()
    assert outcome() == ("task", "diff-stat src/totals.py", "line-limit src/totals.py", "scope src/stock.py")
    repo.land()
    repo.write({"o7.py": "o\n"}).log_row("o7")
    assert outcome("other 7") == ("task",)
    assert "once" in outcome()


@pytest.mark.parametrize(("has_trailer", "has_row"), [(True, True), (True, False), (False, True)])
def test_a_stop_is_still_seen(repo, has_trailer, has_row):
    repo.write({LOG: (SECOND / "stop/log.md").read_bytes()} if has_row else {})
    repo.land((SECOND / "stop/message").read_text() if has_trailer else "Log it")
    assert repo.check("HEAD").outcome == ("planning",)
    status = repo.onplan("status", "--format", "json").json
    assert [(task["state"], task["reason"]) for task in status["tasks"]] == [("stopped", STOP_REASON)]
    repo.do_task().land()
    assert (repo.check("HEAD").outcome, repo.states()) == (("task",), {TASK: "done"})


def test_the_copy_of_a_started_plan_still_holds_a_commit(tmp_path):
    """The copy also says which commits came before the plan, so the older one with its subject is not the task's."""
    repo = scenes.with_a_loose_plan(tmp_path / "repo").stray()
    assert repo.staged("stock: count").outcome == ("unplanned", "subject")
    restore_state(repo, SECOND / "started")
    repo.write({LOOSE_PLAN: front_matter("stock: count", modify=["src/stock.py", "src/cart.py"])})
    assert repo.onplan("status", "--format", "json").json["started"] == "notes/stock"
    assert repo.staged("stock: count").outcome == ("task",)
    assert repo.append("src/cart.py").staged("stock: count").outcome == ("task", "scope src/cart.py")
    repo.onplan("start", "--clear").expect(0)
    assert repo.staged("stock: count").outcome == ("unplanned", "subject")


def test_a_receipt_still_passes_the_gate_rule(tmp_path):
    repo = scenes.before_the_gate(tmp_path / "repo")
    repo.git("add", "docs", "src")
    assert repo.check("-m", SUBJECT).outcome == ("task", "gate")
    result = restore_state(repo, SECOND / "gated").check("-m", SUBJECT).expect(0, "scratch.txt")
    assert (result.outcome, result.found("warning")) == (("task",), ["gate"])
    repo.append("src/totals.py").git("add", "src")
    assert repo.check("-m", SUBJECT).expect(1, "other contents").outcome == ("task", "gate")


@pytest.fixture
def configured(make):
    """Under a config with every key, on a topic branch, with a task's work done, one line over its plan's number."""
    plan = PLAN.replace(LOG, "WORK.md").replace("`src/totals.py`", "`src/totals.py` (+2 -0)")
    plan = plan.replace("\n## Files", "**Depends on:** `shop/09-later`\n\n## Files")
    plan += "\n## Done when\n\n- The gate prints `checked 4` with 5 tests.\n- `grep -rn stock_3 src` prints nothing.\n"
    files = {f"todo/{TASK}.md": plan, "WORK.md": "| Job | Who |\n|-|-|\n", "src/cart.py": numbered(20), LOG: None}
    repo = make(None, (SECOND / "every-key.yaml").read_bytes(), files)
    repo.git("switch", "-q", "-c", "topic/totals")
    return repo.write({"src/totals.py": numbered(3)}).append("src/cart.py").append("WORK.md", f"| {TASK} | me |\n")


def test_every_key_of_the_config_still_lets_through_what_it_did(configured):
    repo = configured.write({"NEWS": "n\n", "gen/a.py": numbered(99), "t/a.py": numbered(25)})
    assert repo.staged().outcome == ("task", "gate")
    repo.onplan("gate", TASK).expect(0, "5 tests")
    result = repo.staged()
    assert (result.outcome, result.found("warning")) == (("task",), ["content src/stock.py", "line-limit src/cart.py"])
    repo.append("src/totals.py").land(f"{SUBJECT}\n\nPlan-Waive: diff-stat src/totals.py -- one more")
    repo.write({"uv.lock": "x\n"}).land("Bump it")
    assert repo.check("main..", "--branch", "topic/totals").outcome == ("task", "exempt")


def test_every_key_of_the_config_still_refuses_what_it_did(configured):
    repo = configured.write({"NEWS": numbered(16), "t/a.py": numbered(26), "WORK.md": "| Job | Who |\n|-|-|\n"})
    repo.append("WORK.md", f"| {TASK} | |\n").append("src/totals.py").stray()
    repo.land(f"{SUBJECT}\n\nPlan-Waive: scope src/stock.py -- it moved")
    assert repo.check("HEAD", "--branch", "other").outcome == (
        *("task", "branch", "diff-stat src/totals.py", "line-limit", "line-limit NEWS", "line-limit t/a.py"),
        *("log-row WORK.md", "scope src/stock.py"),
    )
    repo.append("src/totals.py").land(FOLLOW_UP)
    repo.write({"uv.lock": "x\n"}).land("Raise it")
    repo.write({"todo/own.md": front_matter("own", create="own.py")}).land("Plan my own")
    repo.write({"own.py": "o\n"}).append("WORK.md", "| own | me |\n").land("own")
    result = repo.check("HEAD~4..").expect(1, "follow-up commits are turned off", "not among the reviewed plans")
    assert result.outcome == ("follow-up", "unplanned", "planning", "unplanned", "subject", "subject", "subject")


def test_the_first_releases_json_keys(left):
    left.write({"src/totals.py": "t\n"}).stray().log_row().land(WAIVED)
    for command, keys in surface(FIRST)["json"].items():
        data = left.onplan(*command.split(), "--format", "json").json
        assert data["version"] == 1 and set(keys.split()) <= keys_of(data), command


def test_the_second_releases_json_keys(tmp_path):
    repo = scenes.with_much_to_report(tmp_path / "repo")
    for command, keys in surface(SECOND)["json"].items():
        data = repo.onplan(*command.split()).json
        assert set(keys.split()) - keys_of(data) == set(), command
        assert not command.endswith("json") or data["version"] == 1, command


@each_release
def test_commands_flags_hook_ids_and_rule_ids(repo, release):
    offered = surface(release)
    for command, words in offered["commands"].items():
        now = set(re.split(r"[\s,{}\[\]]+", repo.onplan(command, "--help").expect(0).out))
        assert set(words.split()) - {"-h", "--help"} <= now, command
    manifest = {hook["id"]: hook["entry"] for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())}
    assert offered["hook_ids"].items() <= manifest.items()
    assert repo.do_task().staged(SUBJECT, "--only", offered["rules"].replace(" ", ",")).outcome == ("task",)


def test_the_public_functions():
    for name, parameters in surface(SECOND)["python"].items():
        value = pkgutil.resolve_name(name)
        if parameters is not None:
            inspect.signature(value).bind()
            inspect.signature(value).bind(**dict.fromkeys(parameters))
    assert cli.main(["--version"]) == 0 and onplan.__version__
