"""`onplan done` needs evidence."""

import pytest

from plans import GIVEN, GIVING, gsd
from repos import FOLLOW_UP, LOG, PLAN, PLAN_PATH, SUBJECT, TASK, block, front_matter

GSD = ".planning/phases/01-a/01-01-PLAN.md"
SECOND = {"docs/plans/shop/02-tax.md": front_matter("add tax", modify="src/cart.py", depends_on="01-totals")}


def left(repo, *targets, **options):
    result = repo.onplan("done", *targets, "--format", "json", **options)
    items = [f"{item['rule']} {item['path'] or ''}".strip() for task in result.json["tasks"] for item in task["left"]]
    assert (result.code, result.json["ok"]) == (int(bool(items)), not items)
    return items


def test_the_started_task_from_start_to_finish(repo):
    repo.onplan("done").expect(2, "no task is started")
    repo.onplan("start", TASK).expect(0)
    repo.onplan("done").expect(1, f"task {TASK} is not done", f'it has no commit "{SUBJECT}"')
    commit = repo.do_task().land()
    repo.onplan("done").expect(0, f"task {TASK} is done: {commit[:10]}")
    repo.write({"src/helper.py": "x\n"})
    assert left(repo) == ["scope src/helper.py"]
    repo.run("sh", "-c", repo.onplan("done").out.split("`")[1]).expect(0)
    repo.git("revert", "--no-edit", "HEAD")
    assert left(repo) == ["subject"]


def test_uncommitted_work_counts_for_the_task_that_it_is_on(make):
    repo = make(files=SECOND)
    repo.do_task().land()
    assert left(repo.write({"notes.txt": "x\n"}), TASK) == []
    assert left(repo.write({"notes.txt": None}).append("src/cart.py"), TASK) == ["scope src/cart.py"]
    repo.git("restore", ".")
    repo.onplan("start", "02-tax").expect(0)
    assert left(repo.append("src/cart.py"), TASK) == []


@pytest.mark.parametrize("preset", ["strict", "observe"])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"src/totals.py": "total_1 = 2\n"}, []),
        ({"src/totals.py": None}, ["checks src/totals.py", "diff-stat src/totals.py"]),
        ({"src/totals.py": "other\n"}, ["checks src/totals.py"]),
        ({"src/totals.py": "total_1  # TODO\n"}, ["checks src/totals.py"]),
        ({"src/totals.py": "total_1 = legacy\n"}, ["content src/totals.py"]),
        ({"src/cart.py": "".join(f"item_{n} = {n}\n" for n in range(10))}, ["diff-stat src/cart.py"]),
    ],
)
def test_the_files_after_the_last_follow_up_decide(make, preset, files, expected):
    checks = block("{file: src/totals.py, contains: total_1}", "{file: src/totals.py, never_adds: TODO}")
    repo = make(PLAN + "\n## Done when\n\n- `grep -rn legacy src` prints nothing.\n" + checks, f"preset: {preset}\n")
    repo.do_task().land()
    repo.write(files).land(FOLLOW_UP)
    assert sorted(left(repo, TASK)) == expected


def test_later_work_of_others_does_not_undo_it(repo):
    repo.do_task().land()
    repo.write({"src/totals.py": None}).land("Tidy")
    assert left(repo, TASK) == []


def test_a_waived_file_is_not_left(make):
    repo = make(config="waivable: [diff-stat]\n")
    repo.write({"src/totals.py": "x\n"}).log_row().land(f"{SUBJECT}\n\nPlan-Waive: diff-stat src/cart.py -- no need")
    assert left(repo, TASK) == []


def test_a_given_file_that_is_in_place_already(make):
    repo = make(GIVING, files={GIVEN: "x\n", "tests/totals.rs": "x\n"})
    repo.do_task().land()
    assert left(repo, TASK) == []


def test_commits_on_two_branches_are_weighed_where_they_meet(make):
    repo = make(
        None,
        files={GSD: gsd("[a.py]") + block("{file: a.py, contains: one}", "{file: b.py, contains: two}"), LOG: None},
    )
    repo.write({"a.py": "one\n"}).land("feat(01-01): one")
    assert left(repo, GSD) == ["diff-stat b.py", "checks b.py"]
    repo.git("switch", "-q", "main")
    repo.write({"b.py": "two\n"}).land("feat(01-01): two")
    repo.git("merge", "--no-edit", "cart")
    assert left(repo, ".planning") == []


@pytest.mark.parametrize("result", ["failed", "❌ two tests", "stopped"])
def test_a_row_that_says_failed_stands_until_a_later_one(make, result):
    repo = make(files=SECOND)
    repo.do_task().write({LOG: repo.read(LOG).replace("05 | done", f"05 | {result}")}).land()
    assert left(repo, TASK) == [f"log-row {LOG}"] and repo.states()[TASK] == "stopped"
    assert repo.onplan("status", "--format", "json").json["next"] is None
    repo.onplan("start", "02-tax").expect(0, "whose row says that it failed")
    repo.onplan("log", TASK).expect(0)
    repo.land("It works now")
    assert left(repo, TASK) == [] and repo.states()[TASK] == "done"


def test_a_note_that_starts_with_failed_is_no_result(make):
    repo = make(files={LOG: "| Task | Notes |\n|---|---|\n"})
    repo.do_task().write({LOG: f"| Task | Notes |\n|---|---|\n| {TASK} | Failed tests are mended |\n"}).land()
    assert left(repo, TASK) == []


def test_a_stopped_task_says_why(repo):
    repo.onplan("stop", TASK, "-m", "no such module").expect(0)
    repo.onplan("done", TASK).expect(1, "no such module")


def test_a_folder_needs_every_plan_in_it(make):
    verifies = (
        "### Task 1: look\n\nRun it.\n\n### Task 2: a\n\n**Files:**\n- Create: `a.py`\n\n```sh\ngit commit -m a\n```\n"
    )
    repo = make(files={"docs/plans/shop/README.md": "# Shop\n", "docs/plans/shopping/a.md": verifies})
    repo.do_task().land()
    assert left(repo, "shop", cwd="docs/plans") == left(repo, PLAN_PATH, TASK) == []
    assert left(repo, "shop") == [] and left(repo, "shopping/") == ["subject"]
    repo.onplan("done", ".").expect(1, "1 of 2 tasks done", "#1 plans no commit and no file")
    repo.write(SECOND)
    assert left(repo, "docs/plans/shop/") == ["plan docs/plans/shop/02-tax.md"]
    repo.write({"docs/plans/shop/02-tax.md": "x" * (3 << 20)}).land("Too long")
    assert left(repo, "docs/plans/shop/") == ["plan docs/plans/shop/02-tax.md"]


@pytest.mark.parametrize(("target", "cause"), [("src", "holds no task"), ("01-total", "did you mean")])
def test_a_target_with_no_task_is_no_pass(repo, target, cause):
    repo.onplan("done", target).expect(2, cause)


def test_a_block_that_cannot_be_read_is_no_evidence(make):
    repo = make(PLAN + block("{file: src/totals.py, contain: x}"), "preset: observe\n")
    repo.do_task().land()
    assert left(repo, TASK) == [f"plan {PLAN_PATH}"]


def test_a_required_gate_must_have_passed_on_heads_files(make):
    repo = make(config="gate: {run: echo ok, required: true}\n")
    repo.do_task().onplan("gate", TASK).expect(0)
    repo.append("src/cart.py").land()
    assert left(repo, TASK) == ["gate"]
    repo.onplan("gate", TASK).expect(0)
    repo.onplan("done", TASK).expect(0, "the gate has passed on HEAD's files")


def test_a_shallow_clone_that_hides_the_change_cannot_tell(repo):
    repo.do_task().land()
    repo.clone("--depth=1").onplan("done", TASK).expect(2, "shallow")
