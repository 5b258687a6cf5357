"""The agent hook at the start of a run, at an approved plan and at a stop."""

import json

import pytest

from onplan import __version__
from onplan.integrations.setup.agent_settings import AGENTS
from plans import gsd
from repos import PROJECT, SUBJECT, TASK

STAMP = {"timestamp": "2026-01-05T10:00:00Z"}
CURSOR = {"cursor_version": "2"}
SUMS = "# Sums\n\n## Files to Modify\n\n- `src/cart.py`\n- `src/stock.py`\n"


def send(repo, name, **fields):
    event = {"hook_event_name": name, "cwd": str(repo.root / "src")} | fields
    result = repo.onplan("hook", "agent", stdin=json.dumps(event), cwd="..").expect(0)
    assert result.err == ""
    return result.out


def sent_back(repo, **fields):
    reply = send(repo, "Stop", **{"stop_hook_active": False} | fields)
    return json.loads(reply)["reason"] if reply else None


def approve(repo, text, file="../approved.md"):
    response = {"plan": text, "filePath": str(repo.root / file)}
    reply = send(repo, "PostToolUse", tool_name="ExitPlanMode", tool_input={}, tool_response=response)
    return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else None


@pytest.fixture
def started(repo):
    repo.onplan("start", TASK).expect(0)
    return repo


@pytest.mark.parametrize(
    ("name", "fields", "text_in"),
    [
        ("SessionStart", {}, lambda out: out),
        ("SubagentStart", {}, lambda out: json.loads(out)["hookSpecificOutput"]["additionalContext"]),
        ("SessionStart", STAMP, lambda out: json.loads(out)["additionalContext"]),
        ("SessionStart", STAMP, lambda out: json.loads(out)["hookSpecificOutput"]["additionalContext"]),
        ("sessionStart", CURSOR, lambda out: json.loads(out)["additional_context"]),
    ],
    ids=["claude", "subagent", "copilot", "gemini", "cursor"],
)
def test_each_agent_gets_the_brief(started, name, fields, text_in):
    text = text_in(send(started, name, **fields))
    assert text.startswith("onplan checks") and SUBJECT in text and "src/totals.py" in text


def test_with_no_task_started_it_offers_the_next_where_there_is_a_config(repo, tmp_path):
    assert send(repo, "SessionStart") == send(repo, "SessionStart", cwd=str(tmp_path)) == ""
    repo.write({".onplan.yaml": "version: 1\n"}).land("Adopt")
    assert "1 task can begin. `onplan start --next`" in send(repo, "SessionStart") and send(repo, "SubagentStart") == ""
    repo.onplan("start", TASK)
    repo.do_task().land()
    assert "none is ready" in send(repo, "SessionStart")


def test_a_long_brief_is_cut_below_the_agents_limit(make):
    repo = make(None, files={".planning/a/01-01-PLAN.md": gsd(str([f"src/file_{n}.py" for n in range(500)]))})
    repo.onplan("start", "01-01").expect(0)
    assert 8_000 < len(send(repo, "SessionStart")) < 10_000


def test_following_each_reason_ends_in_being_let_go(started):
    assert sent_back(started) is None
    reason = sent_back(started.do_task().write({"notes.txt": "x\n"}))
    assert "[scope] notes.txt is created" in reason
    started.run("sh", "-c", reason.split("`")[1]).expect(0)
    started.run("sh", "-c", sent_back(started).split("`")[1]).expect(0)
    assert started.states()[TASK] == "done" and sent_back(started.stray()) is None


def test_a_stopped_task_lets_the_agent_go_with_its_work_on_disk(started):
    started.stray().onplan("stop", "-m", "it needs the stock").expect(0)
    assert sent_back(started) is None


@pytest.mark.parametrize(
    "fields", [{"stop_hook_active": True}, {"background_tasks": [{}]}, {"permission_mode": "plan"}]
)
def test_a_second_try_a_wait_and_plan_mode_are_let_go(started, fields):
    assert sent_back(started.stray(), **fields) is None


def test_an_agent_that_gives_no_sign_is_never_sent_back_twice_running(started):
    started.stray()
    assert [bool(send(started, "Stop")) for _ in range(4)] == [True, False, True, False]


def test_each_agents_form_of_a_stop(started):
    started.stray()
    assert json.loads(send(started, "AfterAgent", stop_hook_active=False, **STAMP))["decision"] == "deny"
    assert set(json.loads(send(started, "Stop", stop_hook_active=False))) == {"decision", "reason"}
    replies = [
        send(started, "stop", status=s, loop_count=n, **CURSOR)
        for s, n in (("completed", 0), ("completed", 1), ("aborted", 0))
    ]
    assert "src/stock.py" in json.loads(replies[0])["followup_message"] and replies[1:] == ["", ""]


@pytest.mark.parametrize("config", ["preset: observe\n", "ignore_branches: [cart]\n"])
def test_where_nothing_refuses_nothing_sends_back(make, config):
    repo = make(config=config)
    repo.onplan("start", TASK).expect(0)
    assert sent_back(repo.do_task().stray()) is None


def test_an_event_after_a_tool_blocks_nothing(started):
    assert send(started, "PostToolUse", tool_name="Write", tool_input={"file_path": "stock.py"}) == ""


@pytest.fixture
def approving(make):
    return make(config="preset: relaxed\nagent: {start_approved_plans: true}\n")


def test_an_approved_plan_is_started_only_if_the_config_asks(repo):
    assert approve(repo, SUMS) is None and repo.onplan("status", "--format", "json").json["started"] is None


def test_an_approved_plan_lasts_until_it_is_done(approving):
    assert "must keep to its files: src/cart.py, src/stock.py" in approve(approving, SUMS)
    approving.onplan("install").expect(0)
    approving.append("src/cart.py").commit("-am", "First half").expect(0)
    assert approving.write({"other.py": "x\n"}).staged("Other").outcome == ("task", "scope other.py")
    approving.write({"other.py": None}).stray().commit("-am", "Second half").expect(0)
    approving.onplan("done").expect(0)
    assert approving.write({"other.py": "x\n"}).staged("Other").outcome == ("unplanned",)


def test_the_next_approved_plan_ends_it_even_if_that_lists_no_file(approving):
    approve(approving, SUMS)
    assert "no list of files" in approve(approving, "# Think\n\nAbout it.\n")
    assert approving.write({"other.py": "x\n"}).staged("Other").outcome == ("unplanned",)


def test_an_approved_plan_does_not_widen_a_started_task(approving):
    approving.onplan("start", TASK).expect(0)
    assert f"task {TASK} stays the started one" in approve(approving, SUMS)


def test_an_approved_plan_in_the_repository_is_read_from_its_file_and_is_no_work(approving):
    approve(approving.write({"plans/sums.md": SUMS}), None, "plans/sums.md")
    assert sent_back(approving) is None and sent_back(approving.append("src/cart.py")) is None
    assert "other.py" in sent_back(approving.write({"other.py": "x\n"}))


def test_the_plugin_has_the_hooks_that_init_writes_and_our_version():
    agent, folder = AGENTS["claude"], PROJECT / "plugin"
    hooks = {event: [agent.entry(event, agent.command)] for event in agent.events}
    assert json.loads((folder / "hooks/hooks.json").read_text()) == {"hooks": hooks}
    assert json.loads((folder / ".claude-plugin/plugin.json").read_text())["version"] == __version__
