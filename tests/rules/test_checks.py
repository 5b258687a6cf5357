"""Each check of an `onplan` block, on one commit."""

import pytest

from repos import LOG, PLAN, PLAN_PATH, block, numbered, remove
from systems import FILE_MODES, LINKS

NEW, OLD, OTHER = "src/totals.py", "src/cart.py", "src/stock.py"
FIRST_CHECK = PLAN.count("\n") + 4
SIGNATURE = "def total(prices: list[int], tax: int) -> int"
PNG = b"\x89PNG\0\xffTODO"


def on_new(claims):
    return f"{{file: {NEW}, {claims}}}"


@pytest.mark.parametrize(
    ("check", "path", "right", "wrong", "said"),
    [
        (on_new("contains: 'a.*b'"), NEW, "x = 'a.*b'\n", "a_to_b = 1\n", 'does not contain "a.*b"'),
        (
            on_new(f"contains: '{SIGNATURE}'"),
            NEW,
            "def total(\n    prices: list[int],\n    tax: int,\n) -> int:\n",
            "def total(prices: list[int]) -> int:\n",
            "the nearest is line 1: def total(prices: list[int]) -> int:",
        ),
        (on_new("contains: [one, two]"), NEW, "one\ntwo\n", "one\n", 'does not contain "two"'),
        (
            on_new(r'contains: "if a:\n    b()"'),
            NEW,
            "def f():\n    if a:\n        b()\n",
            "if a:\nb()\n",
            "not contain",
        ),
        (on_new("contains: 'f(a)', count: 2"), NEW, "f(a)\nf( a )\n", "f(a)\n" * 3, "3 times, but the plan says 2"),
        (on_new("contains: 'a, ', count: 1"), NEW, "f(a, b)\ng(a)\n", "f(a)\n", "0 times, but the plan says 1"),
        (on_new("contains: x, count: '>=2'"), NEW, "x x x\n", "x\n", "1 time, but the plan says at least 2"),
        ("{file: 'src/*.py', contains: stock_1 =, count: 2}", NEW, "stock_1 = 0\n", "x\n", "1 time"),
        ("{file: src, lacks: [numpy, pandas]}", NEW, "import os\n", "\nimport pandas\n", '"pandas" at line 2'),
        (on_new("lacks: 'print '"), NEW, "printer\n", "print x\n", "which the plan rules out"),
        (on_new(r'contains: "MOST = 3\n"'), NEW, "MOST = 3", "MOST = 30\n", "the nearest is line 1: MOST = 30"),
        (on_new(r'lacks: "MOST = 3\n"'), NEW, "MOST = 30\n", "MOST = 3", "at line 1"),
        ("{file: '**', never_adds: item_3}", OLD, numbered(10) + "x\n", numbered(10) + "item_3\n", "at line 11"),
        ("{file: '**', never_adds: TODO}", NEW, PNG, b"x = 1 # \0 TODO\n", 'adds "TODO" at line 1'),
        ("{file: '**', never_adds: TODO}", NEW, "x\r\n".encode("utf-16"), "TODO\r\n".encode("utf-16"), 'adds "TODO"'),
        (f"{{file: {OLD}, only_adds: true}}", OLD, "a\n" + numbered(10) + "b", numbered(9), "its line 10"),
        (
            f"{{file: {OLD}, only_adds: true}}",
            OLD,
            numbered(11),
            "item_1 = 1\nitem_0 = 0\n" + numbered(10)[22:],
            "loses",
        ),
        (on_new(f"same_as: {OTHER}"), NEW, numbered(20, "stock"), numbered(21, "stock"), "differs from line 21"),
        (on_new("min_lines: 2, max_lines: 3"), NEW, "a\nb", "a\nb\nc\nd", "4 lines, but the plan says 2 to 3"),
        ("{file: 'src/**', max_lines: 20}", NEW, numbered(20), numbered(21), "at most 20"),
    ],
)
def test_a_check_passes_the_right_file_and_names_its_line_for_the_wrong_one(make, check, path, right, wrong, said):
    repo = make(PLAN + block(check), "preset: relaxed\n").do_task()
    assert repo.write({path: right}).staged().findings == []
    refused = repo.write({path: wrong}).staged().expect(1)
    [finding] = refused.findings
    assert (finding["rule"], finding["plan"], finding["plan_line"]) == ("checks", PLAN_PATH, FIRST_CHECK)
    repo.onplan("check", repo.land()).expect(1, said)


@pytest.mark.parametrize(("wanted", "wrong", "right"), [("true", 0o644, 0o755), ("false", 0o755, 0o644)])
@FILE_MODES
def test_executable(make, wanted, wrong, right):
    repo = make(PLAN + block(on_new(f"executable: {wanted}"))).do_task()
    (repo.root / NEW).chmod(wrong)
    assert repo.staged().found() == [f"checks {NEW}"]
    (repo.root / NEW).chmod(right)
    assert repo.staged().findings == []


@pytest.mark.parametrize("settings", [{}, {"grep.patternType": "perl", "color.grep": "always", "grep.fullName": "no"}])
def test_lacks_reads_the_files_that_the_commit_leaves_alone(make, settings):
    files = {"lib/a [1]/é.py": "a\r\nold(x)\r\nb\r\n", "lib/ok.py": "old x\nb\n", "lib/a.png": b"\0\xffold(x)\nb"}
    repo = make(PLAN + block(r'{file: "**", lacks: "old(x)\nb"}'), files=files | {".gitattributes": "*.py binary\n"})
    for key, value in settings.items():
        repo.git("config", key, value)
    repo.do_task().git("add", "-A")
    refused = repo.check("-m", "cart: add up the totals", cwd="src")
    assert refused.found() == ["checks lib/a [1]/é.py"] and "not yours to mend" in refused.findings[0]["help"]


def test_a_pattern_leaves_out_the_plans_the_log_and_what_it_is_told_to(make):
    check = "{file: ['**', '!src/stock.py'], lacks: [stock_1, shop/01-totals]}"
    assert make(PLAN + block(check)).do_task().staged().findings == []


def test_a_check_that_names_the_log_reads_it(make):
    assert make(PLAN + block(f"{{file: {LOG}, contains: measured}}")).do_task().staged().found() == [f"checks {LOG}"]


def test_each_file_of_a_list_must_contain_the_text(make):
    repo = make(PLAN + block("{file: 'src/{cart,totals}.py', contains: import totals}")).do_task()
    assert repo.staged().found() == [f"checks {NEW}"]


def test_a_moved_file_adds_nothing_and_loses_nothing(make):
    checks = ("{file: '**', never_adds: stock_1, only_adds: true}", f"{{file: lib/stock.py, same_as: {OTHER}}}")
    repo = make(f"{PLAN}- Move: `{OTHER}` to `lib/stock.py`\n" + block(*checks)).do_task()
    assert repo.write({OTHER: None, "lib/stock.py": numbered(20, "stock")}).staged().findings == []
    assert repo.write({"lib/stock.py": numbered(19, "stock")}).staged().found() == [
        "checks lib/stock.py",
        f"checks {OTHER}",
    ]


def test_a_deleted_file_has_lost_its_lines(make):
    repo = make(f"{PLAN}- Delete: `{OTHER}`\n" + block("{file: src/, only_adds: true}")).do_task()
    assert repo.write({OTHER: None}).staged().found() == [f"checks {OTHER}"]


@LINKS
def test_a_link_does_not_contain_what_it_points_to(make):
    repo = make(PLAN + block(on_new("contains: stock"))).do_task().write({NEW: None})
    (repo.root / NEW).symlink_to("stock.py")
    repo.staged().expect(1, "there is no such file")


@pytest.mark.parametrize("pattern", ["scr/**", "'*.py'", "src/totls.py"])
@pytest.mark.parametrize("preset", ["strict", "relaxed"])
def test_a_pattern_that_matches_no_path_is_never_a_pass(make, pattern, preset):
    repo = make(PLAN + block(f"{{file: {pattern}, lacks: x}}"), f"preset: {preset}\n")
    [fault] = repo.onplan("lint", PLAN_PATH, "--format", "json").expect(1, "matches no path").findings
    refused = repo.do_task().staged().expect(1, "matches no path")
    assert {finding["plan_line"] for finding in refused.findings} == {fault["line"]} == {FIRST_CHECK}


def test_a_block_with_a_fault_is_never_a_pass(make):
    repo = make(PLAN + block(on_new("contians: x")), "preset: relaxed\n").do_task()
    assert (repo.staged().found(), repo.staged().found("warning")) == (["checks"], [f"plan {PLAN_PATH}"])
    assert repo.staged("cart: add up the totals", "--only", "checks").found() == ["checks"]


def test_a_blob_that_git_cannot_read_is_no_pass(make):
    repo = make(PLAN + block("{file: '**', lacks: stock_1}")).do_task()
    oid = repo.git("rev-parse", f"HEAD:{OTHER}")
    repo.git("add", "-A")
    remove(repo.root / ".git/objects" / oid[:2] / oid[2:])
    repo.check("-m", "cart: add up the totals").expect(2, oid)


def test_a_file_past_the_limit_is_an_error_and_no_pass(make):
    repo = make(PLAN + block("{file: '**', never_adds: TODO}"), "rules: {line-limit: off}\n").do_task()
    repo.write({NEW: b"x" * (64 * 1024 * 1024) + b"TODO"}).staged().expect(2, "64 MiB")


@pytest.mark.parametrize(
    ("check", "work", "said"),
    [
        ("{file: 'src/**', contains: nowhere}", {}, 'no file in src/** contains "nowhere"'),
        (on_new("same_as: src/gone.py"), {}, "there was no src/gone.py before the task"),
        (on_new(f"same_as: {OTHER}"), {NEW: numbered(20, "stock").replace("\n", "\r\n")}, "differs in its bytes"),
        (on_new("executable: true"), {NEW: None}, "is to be executable, but there is no such file"),
    ],
)
def test_what_was_found_is_said(make, check, work, said):
    make(PLAN + block(check)).do_task().write(work).staged().expect(1, said.replace('"', '\\"'))
