"""`onplan lint --run`. The gate here loads `sizes.py`, and counts each name in it as a test."""

import pytest

from repos import block, front_matter

GATE = "import sizes\n\nprint(sum(name.isupper() for name in dir(sizes)), 'passed in 0.1s')\n"


def plan(name, entries, steps="", tests=None, **keys):
    expects = block(keys=f"gate: {{tests: {tests}}}\n") if tests else ""
    return front_matter(f"add {name}", **keys) + f"# {name}\n\n## Files\n\n{entries}\n\n## Steps\n\n{steps}\n{expects}"


def adding(name, line, below, tests, **keys):
    edit = f"In `sizes.py`, replace:\n\n```python\n{below}\n```\n\nwith:\n\n```python\n{below}\n{line}\n```\n"
    return plan(name, "- Modify: `sizes.py`", edit, tests, **keys)


@pytest.fixture
def shop(empty):
    config = "min_version: 0.5.0\ngate: {run: python gate.py}\n"
    empty.write({".onplan.yaml": config, "gate.py": GATE, "sizes.py": "SMALL = 1\n"}).land("Start")
    return empty.write({"docs/plans/1-mid.md": adding("mid", "MID = 2", "SMALL = 1", 2)})


def rehearsed(repo, *files):
    result = repo.onplan("lint", "--run", "--format", "json", *files)
    return [(found["plan"], found["message"].rpartition("gate: ")[2]) for found in result.findings], result.json[
        "notes"
    ]


def test_each_task_finds_the_files_as_the_last_left_them(shop):
    shop.write({"docs/plans/2-big.md": adding("big", "BIG = 3", "MID = 2", 3)})
    before = shop.snapshot()
    assert rehearsed(shop) == ([], ["2 tasks rehearsed in a scratch clone"])
    assert rehearsed(shop, "docs/plans/2-big.md") == ([], ["1 task rehearsed in a scratch clone"])
    assert shop.snapshot() == before


def test_a_wrong_count_is_an_error_at_its_line(shop):
    text = adding("big", "BIG = 3", "MID = 2", 4)
    line = text.split("\n").index("gate: {tests: 4}") + 1
    shop.write({"docs/plans/2-big.md": text}).onplan("lint", "--run").expect(
        1, "it counts 3 tests, but the plan expects 4", f"docs/plans/2-big.md:{line}"
    )


def test_code_that_does_not_compile_is_blamed_on_its_own_task_alone(shop):
    shop.write({"docs/plans/2-big.md": adding("big", "BIG = (3", "MID = 2", 3)})
    shop.write({"docs/plans/3-max.md": adding("max", "MAX = 4", "SMALL = 1", 4)})
    findings, notes = rehearsed(shop)
    assert findings == [("docs/plans/2-big.md", "it exited with status 1")]
    assert notes[0] == "task 3-max could not be rehearsed: task 2-big is left out, and changes sizes.py first"


def test_given_files_and_moves_are_carried_out(shop):
    entries = "- Move: `sizes.py` to `old.py`\n- Copy, from `docs/plans/files/`: `sizes/__init__.py`"
    given = {"docs/plans/files/sizes/__init__.py": "from old import *\n\nBIG = 3\n"}
    assert rehearsed(shop.write(given | {"docs/plans/2-big.md": plan("big", entries, tests=3)})) == (
        [],
        ["2 tasks rehearsed in a scratch clone"],
    )


def test_a_given_file_is_read_from_disk_as_its_plan_is(shop):
    given = "docs/plans/files/sizes.py"
    shop.write(
        {
            "docs/plans/1-mid.md": plan("mid", "- Copy, from `docs/plans/files/`: `sizes.py`", tests=2),
            given: "A = B = 1\n",
        }
    )
    shop.land("Plan it")
    assert rehearsed(shop.write({given: "A = 1\n"}))[0] == [
        ("docs/plans/1-mid.md", "it counts 1 test, but the plan expects 2")
    ]


def test_a_count_that_may_rest_on_a_task_in_prose_is_no_error(shop):
    shop.write({"docs/plans/0-base.md": plan("base", "- Create: `base.py`", "Write it.")})
    shop.write({"docs/plans/1-mid.md": adding("mid", "MID = 2", "SMALL = 1", 9)})
    findings, notes = rehearsed(shop)
    assert findings == []
    assert notes[0] == "task 0-base could not be rehearsed: its plan does not give the whole of its change to base.py"
    assert notes[1].startswith("task 1-mid could not be rehearsed: its gate may need task 0-base")


def test_a_gate_that_cannot_run_in_a_clone_is_no_fault_of_a_plan(shop):
    shop.write({"gate.py": "import ignored_here\n" + GATE}).land("Need more")
    shop.onplan("lint", "--run").expect(2, "before any task is done", "No module named 'ignored_here'")
    shop.append(".onplan.yaml", "prove: {setup: touch ignored_here.py}\n").land("Set it up")
    shop.onplan("lint", "--run").expect(0, "1 task rehearsed")


def test_only_the_committed_config_gives_a_command(shop, tmp_path):
    shop.write({".onplan.yaml": "version: 1\n"}).land("Drop the gate")
    shop.write({".onplan.yaml": f"gate: {{run: touch {tmp_path.as_posix()}/ran}}\n"})
    shop.onplan("lint", "--run").expect(2, "the committed .onplan.yaml sets no gate.run")
    assert not (tmp_path / "ran").exists()
