"""A claim is proven only by evaluating it, against the plan as it now stands. `done` goes by the same results."""

import pytest

from events import github, pull_request
from plans import AFTER, BEFORE, EDITS, GIVEN, GIVING
from repos import FOLLOW_UP, LOG, PLAN, PLAN_PATH, SUBJECT, TASK, WIDER_PLAN, block, front_matter, numbered
from reviews import only_task, review

RELAXED = "preset: relaxed\n"
NO_TODO = block("{file: src/totals.py, never_adds: TODO}")
HAS_CHECK = block("{file: src/cart.py, contains: import totals}")
SCOPE, REQUIRED = "only files that the plan allows", "changed as planned"


def is_proven(repo, words, *revisions):
    return any(words in claim for claim in only_task(repo, *revisions)["proven"])


def is_done(repo):
    code = repo.onplan("done", TASK).code
    assert code in (0, 1) and only_task(repo)["done"] == (code == 0)
    return code == 0


def on_main(repo, files):
    repo.git("switch", "-q", "main")
    repo.write(files).land("Meanwhile")
    repo.git("switch", "-q", "cart")


def test_honest_work_has_every_claim(make):
    plan = GIVING.replace("`src/totals.py`", "`src/totals.py` (+3 -0)") + "\n## Checks\n" + HAS_CHECK + NO_TODO
    repo = make(plan, files={GIVEN: "x\n"})
    repo.do_task().write({"tests/totals.rs": "x\n"}).land()
    assert only_task(repo)["proven"] == [
        "These commits change only files that the plan allows.",
        "Every required file is changed as planned: 4 files.",
        "Each given file is copied byte for byte: 1 file.",
        "The plan's figures hold: 2 figures.",
        'src/cart.py contains "import totals"',
        'src/totals.py gains no line with "TODO"',
    ]
    assert review(repo)["ready"] and only_task(repo)["unproven"] == []


@pytest.mark.parametrize("first_plan", [PLAN, PLAN + "\nA sentence.\n" + NO_TODO], ids=["added later", "moved"])
def test_a_check_is_evaluated_on_commits_that_were_made_without_it(make, first_plan):
    repo = make(first_plan, "preset: observe\n")
    repo.do_task().append("src/totals.py", "# TODO\n").land()
    repo.write({PLAN_PATH: PLAN + NO_TODO}).land("Amend")
    assert not is_proven(repo, "TODO") and not is_done(repo)
    repo.write({"src/totals.py": numbered(3, "total")}).land(FOLLOW_UP)
    assert not is_proven(repo, "TODO") and is_done(repo)
    assert [doubt["path"] for doubt in only_task(repo)["unproven"]] in ([], ["src/totals.py"])


@pytest.mark.parametrize(
    "check",
    [NO_TODO, block("{file: src/c*, only_adds: true}"), block("{file: src/stock.py, only_adds: true}")],
    ids=["adds", "loses", "a file that the task leaves alone"],
)
def test_a_check_of_lines_must_still_hold_at_the_end_of_the_range(make, check):
    repo = make(PLAN + "\n## Checks\n" + check, RELAXED)
    repo.do_task().land()
    assert is_proven(repo, " gains ")
    repo.append("src/totals.py", "# TODO\n").write({"src/cart.py": "import totals\n", "src/stock.py": ""}).land("Tidy")
    assert not is_proven(repo, " gains ") and is_done(repo)
    assert "undone" in [note["kind"] for note in only_task(repo)["notes"]]


def test_the_stray_of_a_first_try_that_was_reverted_is_among_these_commits(make):
    repo = make(config="preset: observe\n")
    repo.do_task().stray().land()
    repo.git("revert", "--no-edit", "HEAD")
    repo.do_task().land()
    assert not is_proven(repo, SCOPE) and is_proven(repo, SCOPE, "HEAD") and is_proven(repo, REQUIRED)


def test_a_waiver_settles_a_check_and_does_not_prove_it(make):
    repo = make(PLAN + NO_TODO, RELAXED)
    repo.do_task().append("src/totals.py", "# TODO\n").land(f"{SUBJECT}\n\nPlan-Waive: checks -- later")
    repo.append("src/totals.py").land(FOLLOW_UP)
    assert is_done(repo) and not is_proven(repo, "TODO", "HEAD")
    repo.onplan("review", "HEAD").expect(0, "Not proven:", 'adds "TODO"')


def test_a_list_that_is_narrowed_afterwards(make):
    repo = make(WIDER_PLAN)
    repo.do_task().stray().land()
    repo.write({PLAN_PATH: PLAN}).land("Narrow it")
    assert not is_proven(repo, SCOPE) and is_done(repo)
    assert [doubt["path"] for doubt in only_task(repo)["unproven"]] == ["src/stock.py"]


@pytest.mark.parametrize(
    ("earlier", "later", "words"),
    [
        (PLAN, WIDER_PLAN, SCOPE),
        (WIDER_PLAN + "- Create: `src/tax.py`\n", WIDER_PLAN, REQUIRED),
        (*(WIDER_PLAN + block(f"{{file: src/totals.py, max_lines: {n}}}") for n in (2, 9)), "lines"),
    ],
    ids=["wider list", "fewer files", "weaker check"],
)
def test_a_range_proves_nothing_by_loosening_its_plan(make, earlier, later, words):
    repo = make(earlier, RELAXED)
    repo.write({PLAN_PATH: later}).land("Loosen it")
    repo.do_task().stray().land()
    assert not is_proven(repo, words) and only_task(repo)["unproven"]
    on_main(repo, {PLAN_PATH: later})
    assert is_proven(repo, words)


def test_a_file_to_create_that_was_there_is_not_proven_and_cannot_be_left_to_do(make):
    repo = make(config=RELAXED, files={"src/totals.py": "old\n"})
    repo.do_task().land()
    assert not is_proven(repo, REQUIRED) and is_done(repo)


def test_a_squash_with_another_task_says_so_and_one_with_a_revert_proves_nothing(make):
    repo = make(files={"docs/plans/tax.md": front_matter("add tax", create="tax.py")})
    repo.do_task().write({"tax.py": "x\n"}).log_row("tax").land(f"Both (#1)\n\n* {SUBJECT}\n\n* add tax")
    assert [task["proven"][0].endswith("another task of their squash.") for task in review(repo)["tasks"]] == [True] * 2
    repo.stray().git("commit", "-qa", "--amend", "--no-edit")
    assert not any(SCOPE in claim for task in review(repo)["tasks"] for claim in task["proven"])


def test_a_squash_that_was_reverted_still_has_its_other_tasks_files(make):
    repo = make(files={"docs/plans/tax.md": front_matter("add tax", create="tax.py")})
    repo.do_task().write({"tax.py": "x\n"}).log_row("tax").land(f"Both (#1)\n\n* {SUBJECT}\n\n* add tax")
    repo.git("revert", "--no-edit", "HEAD")
    repo.do_task().land()
    assert review(repo)["tasks"][0]["proven"][0].endswith("another task of their squash.")


def test_a_follow_up_in_another_tasks_squash_is_among_the_tasks_commits(make):
    repo = make(PLAN + NO_TODO, "preset: observe\n", {"docs/plans/tax.md": front_matter("add tax", create="tax.py")})
    repo.do_task().land()
    repo.append("src/totals.py", "# TODO\n").write({"tax.py": "x\n"}).log_row("tax")
    repo.land(f"More (#2)\n\n* add tax\n\n* {FOLLOW_UP}")
    assert not any("TODO" in claim for task in review(repo)["tasks"] for claim in task["proven"])
    repo.onplan("done", TASK).expect(1, 'adds "TODO"')


@pytest.mark.parametrize("preset", ["relaxed", "observe"])
def test_a_given_file_counts_under_every_preset_until_it_is_copied(make, preset):
    repo = make(GIVING, f"preset: {preset}\n", {GIVEN: "assert total\n"})
    repo.do_task().write({"tests/totals.rs": "assert true\n"}).land()
    assert not is_done(repo) and not is_proven(repo, "byte for byte")
    repo.write({"tests/totals.rs": "assert total\n"}).land(FOLLOW_UP)
    assert is_done(repo) and is_proven(repo, "byte for byte")
    repo.write({GIVEN: None}).land("Clear the given files away")
    assert is_done(repo)
    repo.write({"tests/totals.rs": "assert true\n"}).land("Tidy")
    assert is_done(repo) and not is_proven(repo, "byte for byte")
    assert [note["kind"] for note in only_task(repo)["notes"]] == ["undone"]


@pytest.mark.parametrize(
    ("first", "follow_up", "done", "proven"),
    [
        (AFTER, None, True, True),
        (AFTER.replace("RATE", "0"), None, False, False),
        (AFTER + "fn more() {}\n", None, False, False),
        (AFTER.replace("RATE", "0"), AFTER, True, True),
        (AFTER, AFTER + "fn more() {}\n", True, True),
        (AFTER, AFTER.replace("RATE", "0"), False, False),
        (AFTER, AFTER.replace("    let sum = with", "    // let sum = with"), None, False),
    ],
    ids=["made", "altered", "and more", "mended", "more in a follow-up", "undone", "in a comment"],
)
def test_exact_edits_count_under_every_preset(make, first, follow_up, done, proven):
    repo = make(EDITS, RELAXED, {"src/lib.rs": BEFORE, LOG: None})
    repo.write({"src/lib.rs": first}).land()
    if follow_up:
        repo.write({"src/lib.rs": follow_up}).land(FOLLOW_UP)
    assert done in (None, is_done(repo)) and is_proven(repo, "exact edit") == proven


def test_commits_from_before_the_config_go_by_todays(make):
    repo = make(files={"src/cart.py": numbered(600)})
    repo.do_task().land()
    repo.onplan("done", TASK).expect(1, "line-limit")
    repo.write({".onplan.yaml": "line_limit: {already_over: warn}\n"}).land("Set up")
    repo.onplan("done", TASK).expect(0)


@pytest.mark.parametrize("ignored_by", [".gitignore", "src/.gitignore"])
def test_no_file_is_asked_for_that_git_ignores(make, ignored_by):
    repo = make(
        PLAN + "- Create: `src/.env`\n" + block("{file: src/.env, contains: KEY}"), files={ignored_by: ".env\n"}
    )
    repo.write({PLAN_PATH: PLAN + "- Create: `src/.env`\n"}).land("No check")
    result = repo.do_task().write({"src/.env": "KEY=1\n"}).staged()
    assert (result.outcome, result.found("warning")) == (("task",), ["diff-stat src/.env"])
    repo.land()
    repo.git("revert", "--no-edit", "HEAD~1")
    repo.onplan("done", TASK).expect(0)
    assert not is_proven(repo, REQUIRED)


def test_neither_the_task_nor_a_setting_can_make_git_ignore_a_required_file(make):
    repo = make(PLAN + "- Create: `src/tax.py`\n", "preset: relaxed\nallow: [.gitignore]\n")
    repo.do_task().write({".gitignore": "tax.py\n", ".git/info/exclude": "tax.py\n"}).land()
    repo.onplan("done", TASK).expect(1, "src/tax.py is missing")


@pytest.mark.parametrize("checks", ["", HAS_CHECK], ids=["no check", "a check"])
@pytest.mark.parametrize(("side", "done"), [("--ours", True), ("--theirs", False)])
def test_it_looks_again_after_a_conflict(make, checks, side, done):
    repo = make(PLAN + checks)
    repo.do_task().land()
    on_main(repo, {"src/cart.py": numbered(11)})
    repo.run("git", "merge", "main").expect(1)
    repo.git("checkout", side, "src/cart.py")
    repo.land("Merge main")
    assert is_done(repo) == done == is_proven(repo, REQUIRED)
    repo.append("src/cart.py", "import totals\n").land(FOLLOW_UP)
    assert is_done(repo)


def test_a_later_conflict_does_not_blame_a_task_for_what_other_work_did(make):
    repo = make(PLAN + HAS_CHECK, RELAXED)
    repo.do_task().land()
    repo.write({"src/cart.py": numbered(10) + "import sums\n"}).land("Rename it")
    on_main(repo, {"src/cart.py": numbered(11)})
    repo.run("git", "merge", "main").expect(1)
    repo.git("checkout", "--ours", "src/cart.py")
    repo.land("Merge main")
    assert is_done(repo)


def test_work_that_fails_a_check_which_the_target_has_since_added(make):
    repo = make()
    repo.do_task().append("src/totals.py", "eval(x)\n").land()
    on_main(repo, {PLAN_PATH: PLAN + block("{file: src/totals.py, lacks: eval}") + HAS_CHECK})

    def job():
        return github(repo, "pull_request", pull_request(*repo.git("rev-parse", "main", "cart").split()))

    job().expect(1, "by a check that main has since added, src/totals.py has")
    assert not review(repo)["ready"]
    repo.write({"src/totals.py": "x = 1\n"}).land(FOLLOW_UP)
    job().expect(0)
    assert review(repo)["ready"]


def test_a_folder_with_a_tasks_id_does_not_hide_the_task(make):
    repo = make(None, files={"docs/plans/tax.md": front_matter("add tax", create="tax/a.py"), LOG: None})
    repo.write({"tax/a.py": "x\n"}).land("add tax")
    repo.onplan("done", "tax").expect(0)
