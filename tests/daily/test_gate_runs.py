"""What a run of the gate proves, and for which tasks."""

import json
import sys

import pytest

from repos import LOG, PLAN, TASK, block, front_matter
from reviews import review

PRINTS = "gate: {run: cat ../out.txt%s}\n"
CARGO = "test result: {}. {} passed; {} failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s"
NEXTEST = "    Starting 2 tests across 1 binary\n{}\n     Summary [   0.06s] 2 tests run: {}, 0 skipped"


@pytest.mark.parametrize(
    "output",
    [
        "1 failed, 1 passed, 1 skipped, 1 xfailed in 0.01s",
        "========= 1 error in 0.06s =========",
        "FAILED test_cart.py::test_total - assert 1 == 2",
        "ERROR tests/test_cart.py",
        "Ran 1 test in 0.000s\n\nFAILED (errors=1)",
        "Test Suites: 1 failed, 1 passed, 2 total\nTests:       3 passed, 3 total",
        "      Tests  1 failed | 1 passed (2)",
        "      Tests  1 passed (1)\n     Errors  1 error",
        "# pass 1\n# fail 0\n# cancelled 1",
        "web:test: ℹ pass 4\nweb:test: ℹ fail 2",
        "ok  \tx/b\t0.002s\nFAIL\tx/a [build failed]",
        "--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)",
        CARGO.format("FAILED", 1, 1) + "\n" + CARGO.format("ok", 3, 0),
        NEXTEST.format("", "1 passed, 1 timed out"),
    ],
)
def test_a_failure_in_a_summary_fails_the_gate_whatever_its_status(make, output):
    repo = make(config=PRINTS % "").write({"../out.txt": output + "\n"})
    repo.onplan("gate", TASK).expect(1, "its output reports a failure")


@pytest.mark.parametrize(
    "output",
    [
        "no tests ran in 0.00s",
        "====== 2 tests collected in 0.01s ======",
        "1 skipped, 3 deselected in 0.00s",
        "Ran 0 tests in 0.000s\n\nOK",
        "Tests:       1 skipped, 1 total",
        "No test files found, exiting with code 0",
        "# tests 0\n# pass 0\n# fail 0",
        "ok  \tx/a\t0.002s [no tests to run]\n?   \tx/b\t[no test files]",
        "--- SKIP: TestA (0.00s)\nPASS\nok  \tx/a\t0.002s",
        CARGO.format("ok", 0, 0),
    ],
)
def test_a_run_of_no_tests_is_no_pass(make, output):
    make(config=PRINTS % "").write({"../out.txt": output + "\n"}).onplan("gate", TASK).expect(1, "no test passed")


@pytest.mark.parametrize(
    ("output", "tests"),
    [
        ("added 3 packages in 2s\nAll checks passed", None),
        ("ok  \tx/a\t(cached)\n?   \tx/b\t[no test files]", None),
        ("Ran 4 tests in 0.010s\n\nOK", None),
        (CARGO.format("ok", 0, 0) + "\n" + CARGO.format("ok", 2, 0), 2),
        ("2 passed, 1 xfailed, 3 warnings in 0.1s", 2),
        (NEXTEST.format("\n".join([CARGO.format("ok", 1, 0)] * 2), "2 passed") + "\n" + CARGO.format("ok", 1, 0), 3),
        (NEXTEST.format(CARGO.format("FAILED", 0, 1), "2 passed (1 flaky)"), 2),
    ],
    ids=["no tests", "go", "unittest", "cargo", "pytest", "nextest and doc tests", "nextest's retry"],
)
def test_runs_that_pass(make, output, tests):
    repo = make(config=PRINTS % "").write({"../out.txt": output + "\n"})
    assert repo.onplan("gate", TASK, "--format", "json").expect(0).json["tests"] == tests


@pytest.mark.parametrize(("output", "code"), [("4 checks\n# pass 0", 0), ("0 checks", 1), ("4 checks\n# fail 1", 1)])
def test_a_pattern_counts_the_tests_and_hides_no_failure(make, output, code):
    repo = make(config=PRINTS % ", pattern: '(\\d+) checks'").write({"../out.txt": output})
    repo.onplan("gate", TASK).expect(code)


def test_the_real_pytest_behind_a_pipe(make):
    command = f'"{sys.executable}" -m pytest -q -p no:cacheprovider | tail -n 1'
    repo = make(config=json.dumps({"gate": {"run": command}}), files={"test_a.py": "def test_a():\n    assert 0\n"})
    repo.onplan("gate", TASK, PYTEST_ADDOPTS="").expect(1, "1 failed")


@pytest.fixture
def two_tasks(make):
    """Both are done. The first expects 5 tests and a last line, and the second nothing."""

    def build(required=""):
        plan = PLAN + "\n## Done when\n\n- The gate passes.\n" + block(keys="gate: {tests: 5, last_line: five}\n")
        repo = make(plan, PRINTS % required, {"docs/plans/tax.md": front_matter("add tax", create="tax.py")})
        repo.do_task().land()
        repo.write({"tax.py": "x\n"}).log_row("tax").land("add tax")
        return repo

    return build


@pytest.mark.parametrize(("tests", "is_met"), [(4, False), (5, True), (9, True)])
def test_each_task_is_held_to_its_own_count_which_later_work_makes_a_floor(two_tasks, tests, is_met):
    repo = two_tasks(", required: true").write({"../out.txt": f"# pass {tests}\nanother line\n"})
    repo.onplan("gate", TASK).expect(int(not is_met))
    repo.onplan("gate", "tax").expect(0)
    repo.onplan("done", TASK).expect(int(not is_met))
    found = review(repo)
    assert (found["ready"], found["tasks"][0]["gate"]) == (is_met, "passed" if is_met else "failed")
    assert any("The gate passes." in claim for claim in found["tasks"][0]["proven"]) == is_met


def test_a_planning_commit_is_no_later_work(make):
    repo = make(PLAN + block(keys="gate: {tests: 5}\n"), PRINTS % "").write({"../out.txt": "# pass 6\n"})
    repo.do_task().land()
    repo.write({"docs/plans/tax.md": front_matter("add tax", create="tax.py")}).land("Plan the tax")
    repo.onplan("gate").expect(1, f"task {TASK}", "counts 6 tests, but the plan expects 5")


def test_ready_and_the_first_line_follow_the_gate(two_tasks):
    repo = two_tasks()
    repo.onplan("review").expect(0, "onplan: Not ready to merge: the gate has not been run here on these files.")
    repo.write({"../out.txt": "# pass 5\n# fail 1\n"}).onplan("gate").expect(1)
    repo.onplan("review").expect(0, "onplan: Not ready to merge: the gate has failed.", "# fail 1")
    assert (review(repo)["ready"], review(repo)["gate"]) == (False, "not run")
    repo.write({"../out.txt": "# pass 5\n"}).onplan("gate").expect(0)
    repo.onplan("review").expect(0, "onplan: Nothing blocks the merge.")


def test_a_gate_that_no_plan_expects_counts_only_once_it_has_failed(make):
    repo = make(config=PRINTS % "")
    repo.do_task().land()
    assert review(repo)["ready"]
    repo.onplan("gate").expect(1)
    assert not review(repo)["ready"] and not (repo.root / ".git/onplan/gate").exists()


def test_a_pass_beside_a_file_that_was_never_added_says_so(two_tasks):
    repo = two_tasks().write({"../out.txt": "# pass 5\n", "helper.py": "x\n"})
    repo.onplan("gate", TASK).expect(0)
    repo.onplan("review").expect(
        0, "1 thing to look at", "it passed beside untracked files, which it may need: helper.py"
    )
    assert review(repo)["tasks"][0]["proven"][-1].endswith("with untracked files beside them: helper.py.")


def test_a_branch_cannot_pass_by_a_gate_of_its_own(two_tasks):
    repo = two_tasks()
    repo.write({".onplan.yaml": "gate: {run: 'echo \"# pass 5\"'}\n"}).land("Mend the gate")
    repo.onplan("gate", TASK).expect(0)
    repo.onplan("review").expect(0, "Not ready to merge", "these commits change `gate.run`")
    assert not any("gate" in claim for task in review(repo)["tasks"] for claim in task["proven"])


def test_in_ci_the_gate_is_listed_as_not_checked(two_tasks, tmp_path):
    repo = two_tasks(", required: true")
    repo.onplan("ci", "--base", "main", GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(tmp_path / "s.md")).expect(0)
    summary = repo.read("../s.md")
    assert all(words in summary for words in ("Nothing blocks the merge", "not checked in CI", "- The gate passes."))


@pytest.mark.parametrize(("named", "code"), [(TASK, 0), ("tax", 1)])
def test_a_receipt_without_a_count_speaks_only_of_its_own_tasks_expectation(two_tasks, named, code):
    repo = two_tasks(", required: true")
    receipt = {"task": named, "base": repo.git("rev-parse", "HEAD"), "entries": {LOG: None}, "untracked": []}
    repo.write({".git/onplan/gate": json.dumps(receipt)})
    repo.onplan("done", TASK).expect(code)
    repo.onplan("done", "tax").expect(0)
