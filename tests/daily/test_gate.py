import json
import sys

import pytest

from repos import PLAN, TASK, front_matter

EXPECTS = "\n## Done when\n\n- `touch planted && make gate` prints `gate: ok`\n  with 1,148 tests.\n"


@pytest.fixture
def gate(make):
    def run(output, status=0, expects=EXPECTS, **settings):
        code = f"import sys; sys.stdout.buffer.write(open('../output', 'rb').read()); sys.exit({status})"
        repo = make(PLAN + expects, json.dumps({"gate": {"run": [sys.executable, "-c", code]} | settings}))
        repo.write({"../output": output})
        result = repo.onplan("gate", cwd="src")
        assert output in result.out and not (repo.root / "planted").exists()
        return result

    return run


@pytest.mark.parametrize(
    "summary",
    [
        "test result: ok. 1000 passed; 0 failed\ntest result: \x1b[32mok\x1b[0m. 148 passed; 0 failed; 1 ignored",
        "===== 1148 passed, 2 skipped, 1 warning in 3.21s =====",
        "1 xfailed, 1148 passed in 63.00s (0:01:03)",
        "--- PASS: TestA (0.00s)\n    --- PASS: TestA/sub (0.00s)\n" * 1148 + "ok  \texample.com/a\t0.1s",
        "# tests 1150\n# pass 1148\n# skipped 2",
        "ℹ pass 1000\nTests:       2 skipped, 148 passed, 150 total",
    ],
    ids=["cargo", "pytest", "pytest -q", "go", "node", "node and jest"],
)
def test_summaries_are_counted(gate, summary):
    gate(f"{summary}\ngate: ok\n\n").expect(0, "passed", "1148 tests")


def test_another_count_shows_both(gate):
    gate("test result: ok. 1147 passed\ngate: ok").expect(1, "counts 1147 tests, but the plan expects 1148")


def test_a_pattern_and_an_offset(gate):
    gate("Ran 1000 checks\nRan 147 checks\ngate: ok\n", pattern=r"Ran (\d+) checks", offset=1).expect(0)


def test_another_last_line_and_a_failing_status(gate):
    gate("gate: ok\nboom\n", 3).expect(1, "status 3", 'last line is "boom"')


def test_no_summary_is_no_pass(gate):
    gate("gate: ok\n").expect(2, "no test summary", "gate.pattern")


@pytest.mark.parametrize(
    "expects", ["\nRun the gate. Expected last line: gate: ok.\n", "\n• make gate prints gate: ok.\n"]
)
def test_expectations_without_marks(gate, expects):
    gate("gate: fine\n", expects="\n## Steps\n" + expects).expect(1, 'the plan expects "gate: ok"')


def test_only_the_committed_command_runs_and_never_on_a_server(repo):
    repo.write({".onplan.yaml": "gate: {run: echo ran >&2}\n"}).onplan("gate", TASK).expect(2, "sets no gate.run")
    repo.land("Add the gate")
    repo.onplan("gate", TASK).expect(0, "ran\n", "expects no last line")
    repo.onplan("gate", TASK, GIT_QUARANTINE_PATH="objects/incoming").expect(2, "never runs")


@pytest.mark.parametrize(
    "output",
    [
        "     Summary [   0.045s] 2 tests run: 2 passed, 1 skipped",
        "test result: \x1b[32mok\x1b(B\x1b[m. 2 passed; 0 failed; 0 ignored",
        "--- PASS: TestA (0.00s)\n    --- PASS: TestA/one (0.00s)\nhi--- PASS: TestB (0.00s)",
    ],
)
def test_summaries_that_are_indented_coloured_or_behind_other_text(make, output):
    repo = make(config="gate: {run: [cat, out.txt]}\n", files={"out.txt": output + "\n"})
    repo.onplan("gate").expect(0, "2 tests")


@pytest.mark.parametrize("prefix", ["packages/web test: ", "@shop/web:test: ", "web: ", "[web]: ", "[0] ", "web-1  | "])
def test_summaries_behind_the_prefix_of_a_monorepos_runner(make, prefix):
    lines = ["# pass 1", "Tests:  2 passed, 2 total", "test result: ok. 3 passed", "=== 4 passed in 1.0s ==="]
    lines += ["--- PASS: TestA (0.00s)", "    --- PASS: TestA/one (0.00s)"]
    repo = make(config="gate: {run: [cat, out.txt]}\n", files={"out.txt": "".join(f"{prefix}{x}\n" for x in lines)})
    repo.onplan("gate").expect(0, "11 tests")


def test_more_tests_than_planned_are_to_be_kept(gate):
    assert "Mend" not in gate("# pass 1149\ngate: ok").expect(1, "Keep every test", f"onplan stop {TASK}").out


def test_once_the_started_task_is_finished_it_is_heads_gate(make):
    second = front_matter("add tax", create="tax.py") + EXPECTS
    repo = make(config="gate: {run: 'echo \"# pass 1\"'}\n", files={"docs/plans/tax.md": second})
    repo.onplan("start", TASK).expect(0)
    repo.do_task().land()
    repo.onplan("gate").expect(0, f"task {TASK}")
    repo.write({"tax.py": "x\n"}).log_row("tax").land("add tax")
    repo.onplan("gate").expect(1, "task tax")


def test_a_pass_that_cannot_be_recorded_is_still_a_pass(make):
    repo = make(config="gate: {run: echo ok}\n").write({".git/onplan": "in the way"})
    repo.onplan("gate", TASK).expect(0, "passed")
