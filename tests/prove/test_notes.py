"""What `onplan prove` finds, with pytest as the runner."""

import pytest

from proofs import (
    CODE,
    DEPOT,
    HALF_TESTED,
    OLD_CODE,
    OLD_TESTS,
    PYTEST,
    REFUSES,
    RESERVE,
    RESERVES,
    TESTS,
    WELL_TESTED,
    WRONG,
    notes_of,
    project,
    proof_of,
)

RED = "\n\ndef test_red():\n    assert False\n"


def test_well_tested_work_gets_no_note(tmp_path):
    repo = project(tmp_path, WELL_TESTED)
    assert repo.onplan("prove").expect(0).out == (
        "onplan: 7 runs; 3 tests passed at the tip, in tests/test_stock.py. 2 pieces of the change undone.\n"
        "onplan: the changed files' tests pass, and notice each piece that could be undone\n"
    )


def test_a_branch_that_no_test_takes_is_quoted_with_its_task(tmp_path):
    assert project(tmp_path, HALF_TESTED).onplan("prove").expect(0).out.split("\n")[:3] == [
        "- [unpinned] this branch of `reserve` can be skipped, and no test of the changed files fails"
        " (depot/stock.py:6-7, task reserve)",
        "    |     if wanted > have:",
        '    |         raise ValueError("too few")',
    ]


def test_no_run_is_spent_inside_an_unpinned_piece(tmp_path):
    idle = "\n\ndef test_calls():\n    stock.reserve(9, 4)\n"
    found = proof_of(project(tmp_path, HALF_TESTED | {TESTS: OLD_TESTS + idle}))
    assert [(note["line"], note["end_line"]) for note in found["notes"]] == [(5, 8)]
    assert (found["tried"], found["untried"]) == (1, 0)


def test_a_failing_test_ends_the_proof(tmp_path):
    repo = project(tmp_path, WRONG)
    repo.onplan("prove").expect(1, "test_reserves` fails: assert 13 == 5 (tests/test_stock.py:8-9", "3 runs")


def test_a_new_file_of_tests_that_does_not_load_fails_if_other_tests_can_pass(tmp_path):
    repo = project(tmp_path, {"tests/test_bins.py": "import depot.bins\n\n\ndef test_bin():\n    assert depot.bins\n"})
    repo.onplan("prove").expect(1, "No module named 'depot.bins' (tests/test_bins.py")


def test_where_no_test_can_pass_it_cannot_tell(tmp_path):
    before = DEPOT | {TESTS: "import not_installed\n" + OLD_TESTS}
    work = {"tests/test_more.py": "import not_installed\n" + OLD_TESTS}
    project(tmp_path, work, before).onplan("prove").expect(2, "could not tell", "prove.setup")


def test_a_test_that_failed_before_is_left_out_and_pins_nothing(tmp_path):
    repo = project(tmp_path, HALF_TESTED | {TESTS: OLD_TESTS + RED + RESERVES}, DEPOT | {TESTS: OLD_TESTS + RED})
    repo.onplan("prove").expect(0, "1 test left out, failing at the base too", "[unpinned] this branch")


def test_a_test_whose_results_differ_is_left_out_and_pins_nothing(tmp_path):
    turn = tmp_path / "turn"
    flaky = f"""

def test_flaky():
    import pathlib

    turn = pathlib.Path({str(turn)!r})
    turn.write_text(turn.read_text() + ".")
    assert len(turn.read_text()) == 1
"""
    turn.write_text("")
    found = proof_of(project(tmp_path, HALF_TESTED | {TESTS: OLD_TESTS + RESERVES + flaky}))
    assert [note["kind"] for note in found["notes"]] == ["unpinned"]
    assert "two runs gave different results" in found["remarks"][0]


OTHER = "\n\ndef test_none():\n    assert stock.count([]) == 0\n"
SKIP = "\n\n@__import__('pytest').mark.skip\n"


@pytest.mark.parametrize(
    ("work", "notes"),
    [
        ({TESTS: OLD_TESTS}, ["test-lost test_none"]),
        ({TESTS: OLD_TESTS + OTHER.replace("\n\n", SKIP)}, ["test-lost test_none"]),
        ({TESTS: OLD_TESTS + OTHER + RESERVES.replace("\n\n", SKIP)}, ["test-lost test_reserves"]),
        ({TESTS: OLD_TESTS + OTHER + RED, "pytest.ini": "[pytest]\naddopts = -k 'not red'\n"}, ["test-lost test_red"]),
        ({TESTS: OLD_TESTS + OTHER + "\n\nclass Shelves:" + RED.replace("\n", "\n    ")}, ["test-lost test_red"]),
        ({TESTS: OLD_TESTS + OTHER.replace("test_none", "test_an_empty_shelf")}, []),
        ({TESTS: None, "tests/test_shelf.py": OLD_TESTS + OTHER}, []),
    ],
    ids=["removed", "skipped", "new and skipped", "new and left out", "not collected", "renamed", "moved"],
)
def test_lost_tests(tmp_path, work, notes):
    assert notes_of(project(tmp_path, work, DEPOT | {TESTS: OLD_TESTS + OTHER})) == notes


def test_a_test_that_was_made_to_fit_is_named(tmp_path):
    work = {CODE: OLD_CODE.replace("len(shelf)", "len(shelf) + 1"), TESTS: OLD_TESTS.replace("== 2", "> 0")}
    assert notes_of(project(tmp_path, work)) == ["old-test-broken test_count", "unpinned depot/stock.py:2-2"]


def test_tests_that_need_no_change_share_a_line(tmp_path):
    work = WELL_TESTED | {TESTS: WELL_TESTED[TESTS] + OTHER + OTHER.replace("none", "nil").replace("[]", "()")}
    repo = project(tmp_path, work)
    repo.onplan("prove").expect(0, "2 new tests pass on the old code: `test_none`, `test_nil`", "with 1 note")


@pytest.mark.parametrize(
    ("body", "is_noted"),
    [
        ("try:\n        stock.reserve(9, 4)\n    except ValueError as error:\n        assert error.args", True),
        ("try:\n        assert stock.reserve(9, 4) == 0\n    except AssertionError:\n        pass", True),
        ("for left in range(stock.reserve(4, 4)):\n        assert left", True),
        ("for left in range(stock.reserve(9, 4)):\n        assert left < 5", False),
        ("try:\n        stock.reserve(1, 4)\n        assert False\n    except ValueError:\n        pass", False),
    ],
)
def test_an_assertion_that_cannot_fail_is_named(tmp_path, body, is_noted):
    work = WELL_TESTED | {TESTS: f"{WELL_TESTED[TESTS]}\n\ndef test_more():\n    {body}\n"}
    assert notes_of(project(tmp_path, work)) == ["assertion-not-run test_more"] * is_noted


def test_a_file_that_no_test_loads_has_no_pieces(tmp_path):
    repo = project(tmp_path, WELL_TESTED | {"depot/labels.py": RESERVE})
    found = proof_of(repo)
    assert [(note["kind"], note["path"]) for note in found["notes"]] == [("not-loaded", "depot/labels.py")]
    assert (found["tried"], found["untried"]) == (2, 0)


def test_tests_that_load_the_checkout_show_only_that_and_write_nothing_there(tmp_path):
    before = {"lib/stock.py": OLD_CODE}
    tests = OLD_TESTS.replace("from depot ", "") + RESERVES
    # A linter that runs first must not be what notices the unreadable file.
    run = f"python -c 'import ast; ast.parse(open(\"lib/stock.py\").read())' && PYTHONPATH={tmp_path}/repo/lib {PYTEST}"
    repo = project(tmp_path, {"lib/stock.py": OLD_CODE + RESERVE, TESTS: tests}, before, run)
    assert notes_of(repo) == ["not-loaded lib/stock.py"]
    assert repo.git("status", "--short", "--ignored") == ""


def test_the_clones_own_project_comes_before_an_installed_one(tmp_path):
    before = {"api/pyproject.toml": "", "api/src/stock.py": OLD_CODE}
    work = {"api/src/stock.py": OLD_CODE + RESERVE, TESTS: "import stock\n" + RESERVES + REFUSES}
    assert notes_of(project(tmp_path, work, before)) == []


def test_a_piece_that_only_breaks_the_build_is_counted_apart(tmp_path):
    table = "def table():\n    return {'a': 1}\n\n\nA = table()['a']\n"
    found = proof_of(project(tmp_path, {CODE: f"{OLD_CODE}\n\n{table}", TESTS: OLD_TESTS + "# more\n"}))
    assert found["unbuilt"] == 1
    assert [note["line"] for note in found["notes"]] == [9]


def test_lines_that_are_not_dictated_are_tried_first(tmp_path):
    planned = "def planned(n):\n    twice = n * 2\n    return twice + 1\n"
    work = {CODE: f"{OLD_CODE}\n\n{planned}\n\ndef extra(n):\n    return n\n", TESTS: OLD_TESTS + "# more\n"}
    repo = project(tmp_path, work, plan=f"\n## Steps\n\nAdd to `{CODE}`:\n\n```python\n{planned}```\n", max_runs=6)
    found = proof_of(repo)
    assert [note["line"] for note in found["notes"]] == [10]
    assert (found["runs"], found["tried"], found["untried"]) == (6, 1, 1)


@pytest.mark.parametrize(
    "encode", [lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("cp1252")]
)
def test_a_file_is_undone_as_it_was_saved(tmp_path, encode):
    mark = "# coding: cp1252\n" if b"\r" not in encode("\n") else "#\n"
    old = mark + OLD_CODE + "\n\nSIGN = 'é'\n"
    tests = OLD_TESTS + RESERVES + "    assert stock.SIGN == '\\xe9'\n"
    repo = project(tmp_path, {CODE: encode(old + RESERVE), TESTS: tests}, DEPOT | {CODE: encode(old)})
    assert notes_of(repo) == ["unpinned depot/stock.py:10-11"]


@pytest.mark.parametrize(
    ("step", "caller", "is_noted"),
    [
        ("`count` holds", "", True),
        ("`set_aside` holds", "", False),
        ("`count` holds", "from depot.stock import set_aside\n", False),
    ],
)
def test_a_function_that_only_tests_call_is_named_unless_it_is_planned(tmp_path, step, caller, is_noted):
    work = {path: text.replace("reserve(", "set_aside(") for path, text in WELL_TESTED.items()}
    repo = project(tmp_path, work | {"depot/__init__.py": caller}, plan=f"\n## Steps\n\n{step} items back.\n")
    assert notes_of(repo) == ["only-tested depot/stock.py:5-8"] * is_noted


@pytest.mark.parametrize(("step", "is_noted"), [("Test it.", True), ("Test it with a fake count.", False)])
def test_the_first_mock_in_a_file_is_named_unless_it_is_planned(tmp_path, step, is_noted):
    mocking = RESERVES.replace("reserves():", "mocks(monkeypatch):\n    monkeypatch.setattr(stock, 'count', len)")
    repo = project(tmp_path, WELL_TESTED | {TESTS: WELL_TESTED[TESTS] + mocking}, plan=f"\n## Steps\n\n{step}\n")
    assert notes_of(repo) == ["mocked test_mocks"] * is_noted


def test_a_test_file_that_a_plan_hands_over_is_not_run_where_it_lies(tmp_path):
    assert notes_of(project(tmp_path, WELL_TESTED | {f"docs/plans/files/{TESTS}": WELL_TESTED[TESTS]})) == []


def test_a_row_that_is_taken_from_a_table_is_one_lost_case(tmp_path):
    table = "\n\n@__import__('pytest').mark.parametrize('shelf', {})\n"
    table += "def test_some(shelf):\n    assert stock.count(shelf)\n"
    before = DEPOT | {TESTS: OLD_TESTS + table.replace("'shelf', {}", "'shelf', ['a', 'b', 'c']")}
    repo = project(tmp_path, {TESTS: OLD_TESTS + table.replace("'shelf', {}", "'shelf', ['d', 'e']")}, before)
    assert notes_of(repo) == ["test-lost test_some[...]"]


@pytest.mark.parametrize(("comment", "is_noted"), [("", True), ("  # a shelf may be missing", False)])
def test_a_handler_that_drops_an_error_unexplained_is_named(tmp_path, comment, is_noted):
    code = f"def count(shelf):\n    try:\n        return len(shelf)\n    except TypeError:{comment}\n        pass\n"
    work = {CODE: code, TESTS: OLD_TESTS + "\n\ndef test_no_shelf():\n    assert stock.count(None) is None\n"}
    assert notes_of(project(tmp_path, work)) == ["swallowed depot/stock.py:4-5"] * is_noted
