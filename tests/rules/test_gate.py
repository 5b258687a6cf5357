import json

import pytest

from repos import FOLLOW_UP, LOG, PLAN, SUBJECT, TASK, front_matter

EXPECTS = "\n## Done when\n\n- The gate prints `ok` with 2 tests.\n"


@pytest.fixture
def gated(make):
    config = json.dumps({"preset": "relaxed", "gate": {"run": "sh ../gate.sh", "required": True}})
    repo = make(PLAN + EXPECTS, config, {"docs/plans/z.md": front_matter("z", create="z.py")})
    return repo.write({"../gate.sh": "echo '# pass 2'; echo ok"}).do_task()


def test_it_holds_the_commit_to_the_files_that_passed(gated):
    gated.staged().expect(1, "has not passed", f"onplan gate {TASK}")
    gated.onplan("gate", TASK).expect(0)
    assert gated.append(LOG, "\n").staged().findings == []
    gated.append("src/totals.py").staged().expect(1, "other contents", "src/totals.py")
    gated.stray().onplan("gate", TASK).expect(0)
    gated.check("-m", SUBJECT).expect(1, "other contents", "src/stock.py")
    gated.git("checkout", "src/stock.py")
    gated.onplan("gate", TASK).expect(0)
    gated.land()
    assert gated.check("--amend").findings == []
    gated.write({".git/onplan/gate": "[]"})
    assert (gated.check("HEAD").findings, gated.check("--amend").found()) == ([], ["gate"])


def test_a_failed_run_or_another_tasks_takes_the_receipt_away(gated):
    gated.onplan("gate", TASK).expect(0)
    gated.write({"../gate.sh": "echo '# pass 2'; echo no"}).onplan("gate", TASK).expect(1, f"onplan stop {TASK}")
    assert gated.staged().found() == ["gate"]
    gated.onplan("gate", "z").expect(0)
    assert gated.staged().found() == ["gate"]


def test_untracked_files(gated):
    gated.write({"notes.txt": "n\n"}).onplan("gate", TASK).expect(0)
    gated.git("add", "-u")
    assert gated.check("-m", SUBJECT).expect(1, "src/totals.py").found() == ["gate"]
    gated.git("add", "src")
    assert gated.check("-m", SUBJECT).expect(0, "notes.txt").found("warning") == ["gate"]


def test_a_gate_that_formats_has_to_run_again(gated):
    gated.write({"../gate.sh": "echo tidy > src/totals.py; echo '# pass 2'; echo ok"})
    gated.onplan("gate", TASK).expect(0, "src/totals.py changed while it ran")
    assert gated.staged().found() == ["gate"]
    assert "changed while" not in gated.onplan("gate", TASK).expect(0).text
    assert gated.staged().findings == []


def test_a_follow_up_may_add_tests_and_in_ci_the_task_is_heads(gated):
    gated.land()
    gated.write({"../gate.sh": "echo '# pass 3'; echo ok"}).real("gate", CI="true").expect(1, TASK, "expects 2")
    gated.append("src/totals.py").onplan("gate", TASK).expect(0, "3 tests")
    assert gated.staged(FOLLOW_UP).findings == []
    gated.land(FOLLOW_UP)
    gated.git("switch", "-q", "main")
    gated.real("gate", CI="true").expect(0, "HEAD is no task's commit")
    gated.git("merge", "-q", "--no-ff", "--no-edit", "cart")
    gated.real("gate", CI="true").expect(0, TASK)


@pytest.mark.parametrize(("path", "outcome"), [("other.py", ("task", "gate")), ("docs/plans/notes.md", ("task",))])
def test_committing_other_source_after_the_gate_ran_spoils_its_receipt(gated, path, outcome):
    gated.onplan("gate", TASK).expect(0)
    gated.write({path: "x = 1\n"}).git("add", path)
    gated.git("commit", "-qm", "Something else")
    assert gated.staged().outcome == outcome


def test_an_untracked_file_that_is_then_committed_must_be_as_the_gate_saw_it(make):
    repo = make(config="{allow: [NEWS], gate: {run: echo ok, required: true}}").do_task()
    repo.write({"NEWS": "n\n"}).onplan("gate", TASK).expect(0)
    assert repo.staged().outcome == ("task",)
    assert repo.append("NEWS").staged().outcome == ("task", "gate")
