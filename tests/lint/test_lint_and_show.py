import pytest

from plans import BEFORE, EDITS, GIVEN, GIVING
from repos import PLAN, PLAN_PATH, SUBJECT, TASK, Repo, front_matter, numbered

NEW = "docs/plans/shop/02-next.md"


def plan(files, more=""):
    return f"Commit subject: next\n\n## Files\n\n{files}\n\n{more}"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("Commit subject: next\n", 1, "has no file list"),
        (PLAN.replace("totals.py", "more.py"), 4, f"is shared by tasks shop/02-next and {TASK}"),
        (
            plan("- Modify: `src/cart.py`\n- Do not touch: `src/cart.py`"),
            5,
            "both allowed here and forbidden on line 6",
        ),
        (plan("- Modify: `../other/a.py`"), 5, "outside the repository"),
        (plan("- Modify: `/etc/hosts`"), 5, "outside the repository"),
        (plan("- Modify: `/home/me/other/a.py`"), 5, "outside the repository"),
        (front_matter("next", modify="src/cart.py", depends_on="shop/09"), 4, "unknown task shop/09"),
        (front_matter("next", modify="src/cart.py", depends_on="02-next"), 4, "circular"),
        (
            front_matter("next", create=["a", "b"], stat={"files": 1}),
            4,
            "counts 1 changed files, but the list requires 2",
        ),
        (plan("- Create: `a.py`", "## Done when\n```\n a.py | 1 +\n b.py | 1 +\n```"), 10, "the stat has b.py"),
        (plan("- Create: `src/cart.py`"), 5, "already exists"),
        (plan("- Modify: `src/crat.py`"), 5, "did you mean src/cart.py"),
        (plan("- Create: `a.py` (+501)"), 5, "planned at 501 lines"),
        (plan("- Modify: `src/cart.py` (+495 -1)"), 5, "planned at 504 lines"),
        (plan("- Create: `a.py`", "## Done when\n`wc -l a.py` prints 900."), 8, "planned at 900 lines"),
        (plan("- Copy, from `docs/plans/files/`: `a.py`"), 5, "docs/plans/files/a.py does not exist"),
        (
            plan("- Modify: `src/cart.py`, `src/stock.py`", "## Edits\n\n```\na\n```\nbecomes\n```\nb\n```"),
            7,
            "which file",
        ),
        ("- [ ] 1.1 Think\n  - _Requirements: 2_\n", 1, "this task list has no list of files"),
    ],
    ids=range(18),
)
def test_faults(repo, text, line, words):
    [finding] = repo.write({NEW: text}).onplan("lint", NEW, "--format", "json").expect(1).findings
    assert (finding["rule"], finding["path"], finding["line"]) == ("plan", NEW, line)
    assert words in finding["message"]


def test_a_circle_through_other_plans(repo):
    plans = {f"docs/plans/{a}.md": front_matter(a, create=a, depends_on=b) for a, b in ("ab", "bc", "ca")}
    repo.write(plans).onplan("lint", "docs/plans/a.md").expect(1, "a -> b -> c -> a")


def test_a_task_may_build_on_an_earlier_one(repo):
    repo.write(
        {
            NEW: plan("- Modify: `src/totals.py`"),
            "docs/plans/shop/00-first.md": front_matter("0", modify="src/totals.py"),
        }
    )
    repo.onplan("lint", NEW).expect(0, "ok: 1 plan checked")
    repo.onplan("lint", "docs/plans/shop/00-first.md").expect(1, "no earlier task creates it")
    repo.onplan("lint").expect(0, "warning", "3 plans")


def test_a_finished_task_is_not_held_against_the_tree(repo):
    repo.do_task().land()
    repo.onplan("lint", PLAN_PATH).expect(0, "has its commit")


def test_before_blocks_when_their_turn_comes(make):
    repo = make(EDITS, files={"src/lib.rs": BEFORE})
    second = EDITS.replace(SUBJECT, "next").partition("**E2")[0]
    repo.onplan("lint", PLAN_PATH).expect(0)
    repo.write({NEW: second}).onplan("lint", NEW).expect(1, "E1 occurs 0 times")
    repo.write({NEW: second.replace("    let sum = add(items);", "    // With tax.")}).onplan("lint", NEW).expect(0)
    repo.write({"src/lib.rs": BEFORE * 2}).land("Double it")
    repo.onplan("lint", PLAN_PATH).expect(1, "E1 occurs 2 times", "E2 occurs 2 times")


def test_a_given_file_may_still_be_only_on_disk(repo):
    repo.write({PLAN_PATH: GIVING, GIVEN: "assert\n"}).onplan("lint", PLAN_PATH).expect(0)
    repo.write({GIVEN: numbered(501)}).onplan("lint", PLAN_PATH, "--format", "github").expect(1, "::error", "501 lines")


def test_show(repo):
    assert repo.onplan("show", TASK).expect(0).out == (
        f"Task {TASK}: The cart adds up its totals\n"
        f"Read from {PLAN_PATH}:1 (main format)\n"
        f"  line 4   subject  {SUBJECT}\n"
        "  line 3   branch   cart\n"
        f"  line 5   log row  {TASK}\n"
        "  line 9   create   src/totals.py\n"
        "  line 10  modify   src/cart.py\n"
        "  line 10  modify   docs/implementer-log.md\n"
    )


def test_a_file_is_read_from_disk_and_a_task_from_the_commit(repo):
    extra = "- Test: `t.py` (+3)\n- Do not touch: `v/`, any other file\n- Modify: all callers\n"
    repo.write({PLAN_PATH: PLAN + extra})
    [task] = repo.onplan("show", "shop/01-totals.md", "--format", "json", cwd="docs/plans").json["tasks"]
    assert (task["id"], task["plan"], task["forbidden"]) == (TASK, PLAN_PATH, ["v/"])
    assert task["files"][-1].items() >= {"path": "t.py", "action": "any", "required": False, "line": 11}.items()
    repo.onplan("show", PLAN_PATH).expect(0, "t.py (optional)", "added 3", "line 13  PROBLEM")
    assert len(repo.onplan("show", TASK, "--format", "json").json["tasks"][0]["files"]) == 3


def test_show_and_lint_outside_a_repository(tmp_path):
    folder = Repo(tmp_path).write({PLAN_PATH: PLAN, "notes.md": "# Notes\n", "bad.md": "---\nsubject: a: b\n---\n"})
    assert folder.onplan("show", PLAN_PATH, "--format", "json").json["tasks"][0]["id"] == TASK
    folder.onplan("lint", PLAN_PATH).expect(0, "nothing is checked against a tree")
    folder.onplan("show", "notes.md").expect(0, "not a plan")
    folder.onplan("lint", "notes.md").expect(0, "not a plan")
    folder.onplan("show", "bad.md").expect(2, "bad.md:2", "not valid YAML")
    folder.onplan("show", "nope.md").expect(2, "no such file")
    folder.onplan("lint").expect(2, "not a git repository")


@pytest.mark.parametrize(("result", "code"), [("done", 0), ("stopped", 1)])
def test_lint_and_the_commit_check_agree_on_a_dependency_whose_plan_is_gone(make, result, code):
    log = {"docs/implementer-log.md": f"| Task | Result |\n|-|-|\n| shop/00-setup | {result} |\n"}
    repo = make(PLAN.replace("\n## Files", "**Depends on:** `00-setup`\n\n## Files"), files=log)
    repo.onplan("lint", PLAN_PATH).expect(code)
    repo.do_task().staged().expect(code)


def test_a_file_that_is_no_plan_is_not_counted_as_one(repo):
    repo.write({"notes.md": "# Notes\n"}).onplan("lint", "notes.md").expect(0, "no plan was found")
    repo.onplan("lint", "notes.md", PLAN_PATH).expect(0, "1 plan checked")
