"""What a planner hears before anyone starts: from `lint`, `show`, `guide` and `new`."""

import re

import pytest

from onplan import __version__
from onplan.plan.block_keys import CHECK_KEYS
from repos import PLAN, PLAN_PATH, SUBJECT, block, numbered

EDIT = (
    "\n## Edits\n\n### `src/cart.py`\n\n**E1.** The line\n\n```\nitem_1 = 1\n```\n\nbecomes\n\n```\nfirst = 1\nx\n```\n"
)
GIVEN = {"docs/plans/files/t.py": "a\nb\n"}
COPY = "- Copy, from `docs/plans/files/`: `t.py`"
NEXT = "docs/plans/shop/02-tax.md"


def lint(repo, *args):
    return repo.onplan("lint", *(args or [PLAN_PATH]), "--format", "json")


def done_when(text):
    return f"\n## Done when\n\n- {text}\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (EDIT + done_when("`wc -l src/cart.py` prints 10."), "src/cart.py has 11 lines, but the plan says 10"),
        (EDIT + done_when("`grep -rn first src` prints nothing."), "has a match at line 2"),
        (EDIT + block("{file: src/cart.py, contains: item_1 = 1}"), "does not contain"),
        (EDIT + block("{file: '**', never_adds: first}"), 'adds "first"'),
        (EDIT + block("{file: src/cart.py, only_adds: true}"), "loses or changes its line 2"),
        ("- Modify: `src/cart.py` (+2 -2)\n" + EDIT, "grows by 1 line"),
        (f"{COPY}\n" + block("{file: t.py, max_lines: 1}"), "t.py has 2 lines"),
        ("- Delete: `src/stock.py`\n" + block("{file: src/stock.py, contains: a}"), "there is no such file"),
        (block("{file: src/, lacks: stock_1}"), "outside the task's list, src/stock.py has"),
        (block("{file: src/cart.py, contains: f(x)}", "{file: 'src/c*', lacks: f(}"), "rules out"),
        (block("{file: src/totals.py, min_lines: 600}"), "the limit is 500"),
    ],
)
def test_a_check_that_no_commit_within_the_plan_can_meet_is_an_error(make, text, said):
    [finding] = lint(make(PLAN + text, files=GIVEN)).expect(1).findings
    assert said in finding["message"]


@pytest.mark.parametrize(
    "text",
    [
        "- Modify: `src/cart.py` (+2 -1)\n" + EDIT + done_when("`wc -l src/cart.py` prints 11."),
        EDIT + "\n**E2.** Sort it.\n" + done_when("`wc -l src/cart.py` prints 99."),
        block("{file: src/cart.py, lacks: item_1}", "{file: src/totals.py, contains: a, executable: true}"),
        block("{file: 'src/**', contains: not yet}"),
        f"{COPY}\n" + block("{file: t.py, same_as: docs/plans/files/t.py}"),
    ],
)
def test_a_check_that_the_work_may_yet_meet_is_none(make, text):
    assert lint(make(PLAN + text, files=GIVEN)).findings == []


def test_what_an_earlier_task_will_do_is_allowed_for(make):
    checks = block("{file: src/, lacks: item_1}", "{file: 'src/tot*', contains: total}")
    repo = make(files={NEXT: "Commit subject: b\n\n## Files\n\n- Create: `tax.py`\n" + checks})
    assert lint(repo, NEXT).findings == []
    repo.do_task().land()
    assert "src/cart.py has" in lint(repo, NEXT).expect(1).findings[0]["message"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- Create: `a.py` (and fix `src/stock.py`)", "names src/stock.py here"),
        ("- Create: `a.py`. `Cargo.lock` changes too.", "names Cargo.lock here"),
        ("- Do not touch: any other file\n\n## Steps\n\n1. Add a flag to `src/stock.py`.", "names src/stock.py here"),
        (f"{COPY} (then fill it in)", "checked byte for byte: t.py"),
        (f"{COPY}\n- Modify: `t.py`", "t.py is listed to modify, but it is also given"),
        ("- Create: `a.py` (like `src/stock.py`)\n- Read: `src/stock.py`", None),
        ("- Create: `a.py` (like `src/stock.py`)\n- Do not touch: `src/stock.py`", None),
        ("- Create: `a.py` (calls `cart.py` and `os.path`, for input/output)", None),
    ],
)
def test_a_likely_refusal_is_a_warning_and_fails_strict(make, text, said):
    repo = make(f"{PLAN}{text}\n", files=GIVEN | {"t.py": "old\n"})
    assert [said in finding["message"] for finding in lint(repo).expect(0).findings] == [True] * bool(said)
    lint(repo, "--strict", PLAN_PATH).expect(int(bool(said)))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (done_when("`cart.py` sums."), 1),
        ("\n## Interfaces\n\n```python\ndef total(): ...  # cart.py\n```\n", 1),
        (done_when("`cart.py` sums.") + block("{file: src/cart.py, contains: sum}"), 0),
        ("\n## Done when\n\n### Review\n\n- It reads well.\n\n## Steps\n\n1. Go.\n\n```python\nx\n```\n", 0),
    ],
)
def test_strict_asks_for_a_check_or_a_reviewer_and_shows_the_block(make, text, code):
    repo = make(PLAN + text)
    lint(repo).expect(0)
    printed = repo.onplan("lint", "--strict", PLAN_PATH).expect(code).text
    assert ('| ```onplan\n    | checks:\n    |   - {file: "src/cart.py", contains:' in printed) == bool(code)


def test_a_folder_is_its_plans_and_strict_spares_those_that_are_done(make):
    repo = make(PLAN + done_when("Fast."), files={NEXT: "Commit subject: b\n", "docs/plans/shop/notes.md": "Hm.\n"})
    repo.do_task().land()
    linted = lint(repo, "--strict", "docs/plans/shop/")
    assert [(c["subject"], c["ok"]) for c in linted.json["commits"]] == [(PLAN_PATH, True), (NEXT, False)]
    lint(repo, "--strict", PLAN_PATH).expect(1, "Fast.")
    lint(repo, "src").expect(2, "no plan is in src")


@pytest.mark.parametrize("name", ["task 01", "`shop/01-totals`"])
def test_a_planning_commit_hears_of_a_dependency_that_it_removes(make, name):
    repo = make(files={NEXT: f"Commit subject: b\nDepends on: {name}\n\n## Files\n\n- Create: `tax.py`\n"})
    removal = repo.write({PLAN_PATH: None}).staged("Drop it").expect(0, "the commit removes task shop/01-totals")
    assert [(finding["plan"], finding["plan_line"]) for finding in removal.findings] == [(NEXT, 2)]
    repo.write({PLAN_PATH: PLAN}).do_task().land()
    assert repo.write({PLAN_PATH: None}).staged("Drop it").findings == []


def test_show_puts_an_item_beside_its_checks_and_counts_the_steps(make):
    repo = make(PLAN + "\n## Steps\n\n1. Go.\n" + done_when("It sums.") + block("{file: src/cart.py, contains: sum}"))
    shown = repo.onplan("show", PLAN_PATH).expect(0, "Not checked: 1 step. Use `onplan show --all` to list it.").out
    assert re.search(r'restated +It sums.\n +line 22 +check +src/cart.py contains "sum"', shown) and "Go." not in shown
    repo.onplan("show", "--all", PLAN_PATH).expect(0, "step: Go.")
    [task] = repo.onplan("show", PLAN_PATH, "--format", "json").json["tasks"]
    assert task["restated"] == [{"line": 18, "text": "It sums.", "block_line": 20}] and len(task["checks"]) == 1


@pytest.mark.parametrize(("tests", "codes"), [("'>=5'", [1, 0, 0]), ("5", [1, 0, 1])])
def test_a_blocks_test_count_is_exact_or_a_floor(make, tests, codes):
    plan = PLAN + done_when("`./gate` prints `ok` with 1 test.") + block(keys=f"gate: {{tests: {tests}}}\n")
    repo = make(plan, "gate: {run: ./gate}\n")
    for count, code in zip((4, 5, 6), codes, strict=True):
        repo.script("gate", f"echo {count} passed in 1s; echo ok")
        repo.onplan("gate", "01-totals").expect(code)
    repo.script("gate", "echo 5 passed in 1s; echo failed")
    repo.onplan("gate", "01-totals").expect(1, 'the plan expects "ok"')


def test_the_guide_is_one_page_with_every_check_and_a_plan_that_works(make):
    repo = make(files={"tests/test_cart.py": "old\n", "docs/cart.md": "a\n", "docs/implementer-log.md": None})
    guide = repo.real("guide").expect(0).out
    assert len(guide) < 8000 and all(f"`{key}" in guide for key in CHECK_KEYS)
    repo.write({PLAN_PATH: guide.split("````markdown\n")[1].partition("````")[0]}).land("Plan")
    repo.onplan("lint", "--strict", PLAN_PATH).expect(0, "min_version")
    repo.write({"src/totals.py": "def total(prices: list[int]) -> int:\n", "src/cart.py": numbered(10) + "total(a)\n"})
    repo.append("tests/test_cart.py", "def test_empty_total(): ...\ndef test_total_of_two(): ...\n")
    assert repo.staged("cart: add totals").findings == []


@pytest.mark.parametrize("subject", ["cart: sum", "a `b` c"])
def test_a_new_plan_passes_strict_once_it_has_a_goal_and_with_its_example(repo, subject):
    repo.onplan("new", "shop/02-tax", "-m", subject, "--modify", "src/cart.py").expect(0)
    assert lint(repo, NEXT).findings == []
    [finding] = lint(repo, "--strict", NEXT).findings
    assert finding["message"] == "the goal is still that of the template"
    repo.write({NEXT: repo.read(NEXT).replace("Say what changes, and why.", "The cart has a total.")})
    assert lint(repo, "--strict", NEXT).findings == []
    repo.write({NEXT: re.sub(r"<!-- Give.*\n|(?<=\n)-->", "", repo.read(NEXT))})
    assert lint(repo, "--strict", NEXT).findings == []
    repo.onplan("show", NEXT).expect(0, 'src/cart.py contains "def total("')


def test_a_new_plan_with_the_templates_example_file_does_not_pass_strict(repo):
    repo.onplan("new", "shop/02-tax").expect(0)
    repo.write({NEXT: repo.read(NEXT).replace("Say what changes, and why.", "The cart has a total.")})
    [finding] = lint(repo, "--strict", NEXT).findings
    assert finding["message"] == "path/to/new_file.txt is the template's example"


def test_min_version_stops_an_older_onplan_before_any_other_fault(make):
    repo = make(PLAN + block("{file: src/cart.py, contains: totals}"), f"min_version: {__version__}\n")
    assert "min_version" not in repo.onplan("lint", PLAN_PATH).expect(0).text
    assert repo.do_task().staged().findings == []
    repo.write({".onplan.yaml": "later_key: 1\nmin_version: 0.10\n"}).land("Ask for more")
    said = (
        repo.stray().staged(SUBJECT).expect(2, f"min_version is 0.10, but this is onplan {__version__}; upgrade").text
    )
    assert "later_key" not in said and "broken" not in said
    repo.write({".onplan.yaml": "min_version: new\n"}).onplan("lint").expect(2, "must be a version")
