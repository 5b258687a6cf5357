"""A repository as an earlier release left it works unchanged, and all that the release offered is still there.

support/released has a folder for each release, named for its commit, with what that release wrote (config, hook
scripts, state files), a list of its surface, and its answers to the questions of probes.py. record.py makes such a
folder.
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
from released import probes, scenes
from released.scenes import LOOSE_PLAN, OTHERS, STOP_REASON, WAIVED, keys_of
from repos import FOLLOW_UP, LOG, PLAN, PROJECT, SUBJECT, TASK, Repo, front_matter, numbered

FIRST = PROJECT / "tests/support/released/999a708"
SECOND = PROJECT / "tests/support/released/992da2a"
THIRD = PROJECT / "tests/support/released/3820468"
LONG = "# Task {0}: Part\n\n**Commit subject:** `part {0}`\n\n**Files:** `p{0}.py`\n" + "\nWords.\n" * 300
each_release = pytest.mark.parametrize("release", [FIRST, SECOND, THIRD], ids=lambda folder: folder.name)
since_the_second = pytest.mark.parametrize("release", [SECOND, THIRD], ids=lambda folder: folder.name)


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text("utf-8"))


def surface(release):
    return recorded(release, "surface")


def with_keys_of(then, now):
    """`now` without the keys that have been added since `then`, at any depth."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: with_keys_of(then[key], now[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(with_keys_of, then, now))
    return now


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


@since_the_second
def test_the_caches_change_no_verdict(tmp_path, release):
    repo = scenes.with_much_to_cache(tmp_path / "repo")

    def outcome(message=SUBJECT):
        return restore_state(repo, release / "cached").staged(message).outcome

    assert repo.git("rev-parse", "HEAD").encode().hex().encode() in (release / "cached/search.cache").read_bytes()
    repo.do_task()
    assert outcome() == ("task",)
    repo.write({"src/totals.py": numbered(31)}).stray()
    assert outcome() == ("task", "diff-stat src/totals.py", "line-limit src/totals.py", "scope src/stock.py")
    repo.land()
    repo.write({"o7.py": "o\n"}).log_row("o7")
    assert outcome("other 7") == ("task",)
    assert "once" in outcome()


@pytest.mark.parametrize(("has_trailer", "has_row"), [(True, True), (True, False), (False, True)])
@since_the_second
def test_a_stop_is_still_seen(repo, has_trailer, has_row, release):
    repo.write({LOG: (release / "stop/log.md").read_bytes()} if has_row else {})
    repo.land((release / "stop/message").read_text() if has_trailer else "Log it")
    assert repo.check("HEAD").outcome == ("planning",)
    status = repo.onplan("status", "--format", "json").json
    assert [(task["state"], task["reason"]) for task in status["tasks"]] == [("stopped", STOP_REASON)]
    repo.do_task().land()
    assert (repo.check("HEAD").outcome, repo.states()) == (("task",), {TASK: "done"})


@since_the_second
def test_the_copy_of_a_started_plan_still_holds_a_commit(tmp_path, release):
    """The copy also says which commits came before the plan, so the older one with its subject is not the task's."""
    repo = scenes.with_a_loose_plan(tmp_path / "repo").stray()
    assert repo.staged("stock: count").outcome == ("unplanned", "subject")
    restore_state(repo, release / "started")
    repo.write({LOOSE_PLAN: front_matter("stock: count", modify=["src/stock.py", "src/cart.py"])})
    assert repo.onplan("status", "--format", "json").json["started"] == "notes/stock"
    assert repo.staged("stock: count").outcome == ("task",)
    assert repo.append("src/cart.py").staged("stock: count").outcome == ("task", "scope src/cart.py")
    repo.onplan("start", "--clear").expect(0)
    assert repo.staged("stock: count").outcome == ("unplanned", "subject")


@since_the_second
def test_a_receipt_still_passes_the_gate_rule(tmp_path, release):
    repo = scenes.before_the_gate(tmp_path / "repo")
    repo.git("add", "docs", "src")
    assert repo.check("-m", SUBJECT).outcome == ("task", "gate")
    result = restore_state(repo, release / "gated").check("-m", SUBJECT).expect(0, "scratch.txt")
    assert (result.outcome, result.found("warning")) == (("task",), ["gate"])
    repo.append("src/totals.py").git("add", "src")
    assert repo.check("-m", SUBJECT).expect(1, "other contents").outcome == ("task", "gate")


@pytest.fixture
def configured(make, release):
    """Under a config with every key, on a topic branch, with a task's work done, one line over its plan's number."""
    plan = PLAN.replace(LOG, "WORK.md").replace("`src/totals.py`", "`src/totals.py` (+2 -0)")
    plan = plan.replace("\n## Files", "**Depends on:** `shop/09-later`\n\n## Files")
    plan += "\n## Done when\n\n- The gate prints `checked 4` with 5 tests.\n- `grep -rn stock_3 src` prints nothing.\n"
    files = {f"todo/{TASK}.md": plan, "WORK.md": "| Job | Who |\n|-|-|\n", "src/cart.py": numbered(20), LOG: None}
    repo = make(None, (release / "every-key.yaml").read_bytes(), files)
    repo.git("switch", "-q", "-c", "topic/totals")
    return repo.write({"src/totals.py": numbered(3)}).append("src/cart.py").append("WORK.md", f"| {TASK} | me |\n")


@since_the_second
def test_every_key_of_the_config_still_lets_through_what_it_did(configured):
    repo = configured.write({"NEWS": "n\n", "gen/a.py": numbered(99), "t/a.py": numbered(25)})
    assert repo.staged().outcome == ("task", "gate")
    repo.onplan("gate", TASK).expect(0, "5 tests")
    result = repo.staged()
    assert (result.outcome, result.found("warning")) == (("task",), ["content src/stock.py", "line-limit src/cart.py"])
    repo.append("src/totals.py").land(f"{SUBJECT}\n\nPlan-Waive: diff-stat src/totals.py -- one more")
    repo.write({"uv.lock": "x\n"}).land("Bump it")
    assert repo.check("main..", "--branch", "topic/totals").outcome == ("task", "exempt")


@since_the_second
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


@pytest.mark.parametrize("release", [THIRD], ids=[THIRD.name])
def test_the_keys_that_the_third_release_added(configured):
    repo = configured.write({"tests/test_cart.py": "import cart\n"}).stray()
    result = repo.staged(SUBJECT, "--only", "scope")
    assert (result.found(), result.found("warning")) == (["scope src/stock.py"], ["scope tests/test_cart.py"])
    repo.onplan("install").expect(0)
    repo.commit("-m", SUBJECT).expect(1, "[scope] src/stock.py")
    repo.git("switch", "-q", "-c", "scratch/a")
    repo.commit("-m", SUBJECT).expect(0)
    assert "started task" in repo.onplan("hook", "agent", stdin=json.dumps(scenes.APPROVAL)).out


def test_the_manuals_example_of_each_key_is_still_a_valid_config(repo):
    for text in recorded(THIRD, "config_keys").values():
        repo.write({"../config.yaml": text}).onplan("lint", "--config", "../config.yaml").expect(0)


def test_a_waiver_is_still_offered(make):
    repo = make(config=recorded(THIRD, "config_keys")["strays.offer_waiver"])
    repo.do_task().stray().staged().expect(1, "Plan-Waive: scope src/stock.py")


def test_an_approved_plan_still_holds_commits_until_it_is_done(make):
    repo = restore_state(make(config=scenes.APPROVING), THIRD / "approved")
    assert repo.write({"other.py": "o\n"}).stray().staged("Sum").outcome == ("task", "scope other.py")
    repo.write({"other.py": None}).land("Sum\n\nPlan-Task: notes/sums")
    assert repo.write({"other.py": "o\n"}).staged("Other").outcome == ("unplanned",)


def test_a_started_task_whose_id_is_in_two_plans(tmp_path):
    repo = restore_state(scenes.with_one_id_twice(tmp_path / "repo"), THIRD / "twice")
    assert repo.onplan("done", "--format", "json").json["tasks"][0]["plan"] == "two/plan.md"


def test_a_plan_from_new_and_a_row_from_log(repo):
    written = recorded(THIRD, "written")
    repo.write({"docs/plans/tax.md": written["docs/plans/tax.md"]}).land("Plan the tax")
    assert repo.do_task().write({LOG: written[LOG]}).staged().outcome == ("task",)
    repo.land()
    repo.write({"tax.py": "t\n", "other.py": "o\n"}).log_row("tax")
    assert repo.staged("add tax").outcome == ("task", "diff-stat src/stock.py", "scope other.py")


def test_a_packet_still_verifies(repo):
    result = repo.onplan("packet", "verify", THIRD / "packet", "--format", "json").expect(0)
    assert result.json["commits"][0]["task"]["id"] == TASK


def set_up_by(release, name, tmp_path):
    """Returns a project with the files that the release's `init` and `install` wrote, committed and on a remote."""
    repo = scenes.before_set_up(tmp_path / "repo", name)
    files = recorded(release, "project_files")[name]
    repo.write(files)
    for path in files:
        (repo.root / path).chmod(0o755)
    repo.git("switch", "-q", "-C", "main")
    repo.land("Set up onplan")
    repo.with_remote()
    repo.git("switch", "-q", "-C", "cart")
    return repo, files


def is_as_written(repo, files):
    return {path: repo.read(path) for path in files} == files


@since_the_second
@pytest.mark.parametrize("name", ["husky", "tracked folder"])
def test_committed_hooks_still_refuse_and_can_be_removed(tmp_path, release, name):
    repo, files = set_up_by(release, name, tmp_path)
    repo.onplan("doctor").expect(0)
    repo.run("git", "push", "origin", "cart").expect(0)
    assert name != "husky" or "refs/heads/cart" in repo.read(".git/pushed")
    repo.do_task().stray().git("add", "-A")
    repo.commit("-m", SUBJECT).expect(1, "[scope] src/stock.py")
    repo.land()
    repo.run("git", "push", "origin", "cart").expect(1, "[scope] src/stock.py")
    repo.onplan("uninstall").expect(0)
    assert {path: repo.read(path) for path in files if (repo.root / path).exists()} == scenes.SET_UPS[name][1]


@since_the_second
def test_lefthooks_entries_still_refuse(tmp_path, release):
    """The test runs them as lefthook would."""
    repo, files = set_up_by(release, "lefthook", tmp_path)
    repo.onplan("install").expect(0, "already has onplan's entries")
    assert is_as_written(repo, files)
    command = yaml.safe_load(files["lefthook.yml"])["commit-msg"]["commands"]["onplan"]["run"]
    repo.do_task().stray().write({".git/message": SUBJECT}).git("add", "-A")
    repo.run("sh", "-c", command.replace("{1}", ".git/message")).expect(1, "[scope] src/stock.py")
    pushed = f"refs/heads/cart {repo.land()} refs/heads/cart {'0' * 40}\n"
    repo.run("sh", ".lefthook/pre-push/onplan.sh", "origin", stdin=pushed).expect(1, "[scope] src/stock.py")


@since_the_second
def test_pre_commits_entries_still_refuse(tmp_path, release):
    repo, files = set_up_by(release, "pre-commit", tmp_path)
    repo.onplan("init").expect(0, "its stages are installed")
    assert is_as_written(repo, files)
    repo.do_task().stray().git("add", "-A")
    repo.commit("-m", SUBJECT).expect(1, "[scope] src/stock.py")


@since_the_second
def test_the_agents_settings_still_reach_the_hook_and_get_no_second_one(tmp_path, release):
    repo, files = set_up_by(release, "agents", tmp_path)
    settings = {path: text for path, text in files.items() if path.endswith(".json")}
    event = json.dumps({"tool_name": "Bash", "tool_input": {"command": "git commit --no-verify"}})
    for command in set(re.findall(r'"command": (".*")', "".join(settings.values()))):
        repo.run("sh", "-c", json.loads(command), stdin=event).expect(2, "--no-verify")
    repo.onplan("init", *scenes.SET_UPS["agents"][0].split()).expect(0)
    for path, text in settings.items():
        then = json.loads(text)
        assert with_keys_of(then, json.loads(repo.read(path))) == then
    assert is_as_written(repo, {path: text for path, text in files.items() if path not in settings})
    repo.land("Set up more")
    repo.onplan("log", TASK).expect(0, f"| {TASK} |")


@since_the_second
@pytest.mark.parametrize("provider", ["github", "gitlab"])
def test_the_ci_jobs_command_still_refuses(tmp_path, release, provider):
    repo, files = set_up_by(release, provider, tmp_path)
    [command] = re.findall(r"(?m)onplan (ci.*)$", "".join(files.values()))
    repo.do_task().stray().land()
    repo.onplan(*command.split()).expect(1, "[scope] src/stock.py")
    repo.onplan("init", "--ci", provider).expect(0)
    assert is_as_written(repo, files)


def test_each_agents_reply_before_a_tool_call(tmp_path):
    """No key may be added: Codex refuses one that it does not know."""
    now = probes.tool_call_replies(tmp_path, Repo.onplan)
    assert now == recorded(THIRD, "tool_call_replies")
    # The second release blocked VS Code with exit 2, and the third with a denial in JSON. One reply cannot be both.
    for name, reply in recorded(SECOND, "tool_call_replies").items():
        assert now[name] == reply or name.startswith("vscode: blocked"), name


def test_each_agents_reply_at_a_start_an_approved_plan_and_a_stop(tmp_path):
    now = probes.run_replies(tmp_path, Repo.onplan)
    for name in ("vscode: stop", "copilot: stop"):  # both stamp their events, and VS Code reads only this added key
        assert now[name]["stdout"].pop("hookSpecificOutput")["decision"] == "block"
    assert now == recorded(THIRD, "run_replies")


def test_each_commands_exit_code_and_json_keys(tmp_path):
    now = probes.commands(tmp_path, Repo.onplan)
    for command, then in recorded(THIRD, "commands").items():
        lost = set(then["keys"].split()) - set(now[command]["keys"].split())
        assert (now[command]["code"], lost) == (then["code"], set()), command


def test_every_key_of_a_block_is_read_and_held_as_it_was(tmp_path):
    then = recorded(THIRD, "blocks")
    assert with_keys_of(then, probes.blocks(tmp_path, Repo.onplan)) == then


def test_the_actions_inputs():
    inputs = yaml.safe_load((PROJECT / "action.yml").read_text())["inputs"]
    assert set(surface(THIRD)["action_inputs"].split()) <= set(inputs)


def test_the_first_releases_json_keys(left):
    left.write({"src/totals.py": "t\n"}).stray().log_row().land(WAIVED)
    for command, keys in surface(FIRST)["json"].items():
        data = left.onplan(*command.split(), "--format", "json").json
        assert data["version"] == 1 and set(keys.split()) <= keys_of(data), command


@since_the_second
def test_the_json_keys_of_the_reports(tmp_path, release):
    repo = scenes.with_much_to_report(tmp_path / "repo")
    for command, keys in surface(release)["json"].items():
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


@since_the_second
def test_the_public_functions(release):
    for name, parameters in surface(release)["python"].items():
        value = pkgutil.resolve_name(name)
        if parameters is not None:
            inspect.signature(value).bind()
            inspect.signature(value).bind(**dict.fromkeys(parameters))
    assert cli.main(["--version"]) == 0 and onplan.__version__
