"""What `strays.companions` and `strays.offer_waiver` change, at each layer."""

import json
import re

import pytest

from repos import PLAN, PLAN_PATH, SUBJECT, TASK
from reviews import only_task

LENIENT = "strays: {companions: warn}\n"
OFFERING = "waivable: [scope]\nstrays: {offer_waiver: true}\n"
TEST = "tests/test_cart.py"


def with_its_test(repo):
    return repo.do_task().write({TEST: "assert total\n"})


@pytest.mark.parametrize("config", [None, "preset: strict\n", "preset: relaxed\n", "strays: {companions: error}\n"])
def test_without_the_key_a_companion_is_refused_and_named_last(make, config):
    repo = with_its_test(make(config=config)).write({"zoo.py": "a\n"})
    result = repo.staged()
    assert [(f["path"], f["severity"]) for f in result.findings] == [("zoo.py", "error"), (TEST, "error")]
    text = (
        repo.onplan("check", "-m", SUBJECT).expect(1, "looks like a companion, since it is a test of src/cart.py").text
    )
    assert text.index("zoo.py") < text.index(TEST) and "Plan-Waive" not in text


def test_a_companion_comes_after_the_findings_of_other_rules(make):
    result = with_its_test(make()).write({"src/totals.py": "a\n" * 501}).staged()
    assert [finding["rule"] for finding in result.findings] == ["line-limit", "scope"]


def test_a_companion_passes_the_commit_and_the_push_but_never_in_silence(make):
    repo = make(config=LENIENT)
    repo.with_remote()
    repo.onplan("install")
    with_its_test(repo).git("add", "-A")
    repo.commit("-m", SUBJECT).expect(0, f"warning [scope] {TEST}")
    repo.run("git", "push", "origin", "cart").expect(0, f"warning [scope] {TEST}")
    repo.onplan("done", TASK).expect(0)


def test_a_commit_cannot_turn_companions_on_for_itself(make):
    repo = with_its_test(make(config="preset: relaxed\n")).append(".onplan.yaml", LENIENT)
    assert f"scope {TEST}" in repo.staged().found()


def test_the_finding_points_at_the_line_that_names_the_file(make):
    repo = make(PLAN + "\n## Notes\n\nThe stock is in `src/stock.py`.\n", LENIENT).do_task().stray()
    [finding] = repo.staged().findings
    assert finding["message"].endswith(f"since the task's text names it ({PLAN_PATH}:14)")


@pytest.mark.parametrize("form", ["text", "markdown", "page"])
def test_a_review_shows_a_companion_and_a_waivers_reason(make, tmp_path, form):
    repo = with_its_test(make(config="waivable: [scope]\n" + LENIENT)).stray()
    repo.land(f"{SUBJECT}\n\nPlan-Waive: scope src/stock.py -- the import moved")
    result = repo.onplan("review", *(["--html", tmp_path / "r.html"] if form == "page" else ["--format", form]))
    text = (tmp_path / "r.html").read_text("utf-8") if form == "page" else result.out
    assert all(words in text for words in ("looks like a companion", "test_cart", "the import moved"))
    assert {line["path"] for line in only_task(repo)["to_read"]} >= {TEST, "src/stock.py"}


@pytest.mark.parametrize("path", ["src/tax.py", "src/tax rates.py", "src/税.py"])
def test_the_offered_waiver_lets_the_commit_pass(make, path):
    repo = make(config=OFFERING).do_task().write({path: "a\n", "src/tip.py": "a\n"})
    lines = [re.search("`(Plan-Waive: .*) -- REASON`", f["help"])[1] for f in repo.staged().findings]
    assert len(lines) == 2
    assert repo.staged(f"{SUBJECT}\n\n" + "".join(f"{line} -- it is needed\n" for line in lines)).code == 0


@pytest.mark.parametrize(
    ("config", "entry"),
    [
        ("strays: {offer_waiver: true}\n", ""),
        ("waivable: [scope]\n", ""),
        (OFFERING, "- Do not touch: any other file\n"),
        (OFFERING, "- Do not touch: `src/stock.py`\n"),
    ],
    ids=["not-waivable", "not-asked-for", "closed", "forbidden"],
)
def test_no_waiver_is_offered(make, config, entry):
    assert "Plan-Waive" not in make(PLAN + entry, config).do_task().stray().staged().expect(1).text


def test_no_waiver_is_offered_for_the_config(make):
    result = make(config=OFFERING).do_task().append(".onplan.yaml", "# more\n").staged()
    assert "Plan-Waive" not in result.expect(1).text


@pytest.mark.parametrize(("config", "rules"), [(LENIENT, ["scope"]), (None, ["plan", "scope"])])
def test_an_open_entry_is_no_fault_where_it_makes_companions(make, config, rules):
    result = make(PLAN + "- Modify: every caller of it\n", config).do_task().stray().staged()
    assert [f["rule"] for f in result.findings] == rules and ("not be understood" in result.text) == (not config)


def test_no_waiver_is_offered_that_could_not_be_read(make):
    assert "Plan-Waive" not in make(config=OFFERING).do_task().write({"a -- b.py": "a\n"}).staged().expect(1).text


@pytest.mark.parametrize(("preset", "severity"), [("relaxed", "warning"), ("strict", "error")])
def test_init_allows_for_companions_except_under_strict(make, preset, severity):
    repo = make()
    repo.onplan("init", "-y", "--preset", preset).expect(0)
    repo.land("Adopt onplan")
    assert with_its_test(repo).staged().found(severity) == [f"scope {TEST}"]


@pytest.mark.parametrize(
    ("value", "words"),
    [("{companions: ignore}", "warn"), ("{companion: warn}", "companions"), ("{offer_waiver: 3}", "true")],
)
def test_a_wrong_value_is_named(make, value, words):
    make(config=f"strays: {value}\n").onplan("check", "-m", SUBJECT).expect(2, words)


@pytest.mark.parametrize(
    ("config", "allowed"),
    [(None, []), (LENIENT, [TEST, "src/till.py"]), (OFFERING, [])],
)
def test_the_agent_hook_blocks_only_what_the_commit_would_be_refused_for(make, config, allowed):
    repo = make(config=config, files={"src/cart.py": "def old_sum(): 0\n", "src/till.py": "old_sum()\n"})
    repo.onplan("start", TASK).expect(0)
    repo.write({"src/cart.py": "def new_sum(): 0\n"})

    def is_allowed(path, content):
        event = {"cwd": str(repo.root), "tool_name": "Write", "tool_input": {"file_path": path, "content": content}}
        return repo.onplan("hook", "agent", stdin=json.dumps(event)).code == 0

    edits = {TEST: "a\n", "src/till.py": "new_sum()\n", "src/stock.py": "a\n"}
    assert [path for path, content in edits.items() if is_allowed(path, content)] == allowed


@pytest.mark.parametrize("reason", ["REASON", "<REASON>"])
def test_a_waiver_that_is_pasted_with_its_placeholder_waives_nothing(make, reason):
    repo = make(config=OFFERING).do_task().write({"src/tip.py": "a\n"})
    result = repo.staged(f"{SUBJECT}\n\nPlan-Waive: scope src/tip.py -- {reason}")
    assert result.expect(1, "no reason of your own").found() == ["scope src/tip.py"]
