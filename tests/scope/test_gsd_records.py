"""GSD's plans and records, under the names and with the front matter that it gives them."""

import pytest

from plans import gsd
from repos import LOG, PLAN_PATH

PHASE = ".planning/phases/07-till/"
FIRST, SECOND = "phases/07-till/07-01-PLAN", "phases/07-till/07-02-PLAN"


def with_status(status, text="# Summary\n"):
    return f"---\nstatus: {status}\n" + (text.removeprefix("---\n") if text.startswith("---") else f"---\n{text}")


@pytest.fixture
def with_files(make):
    config = "preset: relaxed\nrules: {order: error, once: error}\n"
    return lambda files: make(config=config, files={PLAN_PATH: None, LOG: None} | files)


@pytest.fixture
def two_plans(with_files):
    def run(depends_on="[07-01]", first=gsd("[src/cart.py]")):  # noqa: B008
        return with_files({f"{PHASE}07-01-PLAN.md": first, f"{PHASE}07-02-PLAN.md": gsd("[src/stock.py]", depends_on)})

    return run


@pytest.mark.parametrize(
    ("plan", "summary"),
    [
        ("7-PLAN-02-tips.md", "7-SUMMARY-02-tips.md"),
        ("7-PLAN-02.md", "7-02-SUMMARY.md"),
        ("plans/PLAN-02-tips.md", "plans/SUMMARY-02-tips.md"),
        ("07-02-tips-PLAN.md", "07-02-SUMMARY.md"),
    ],
)
def test_other_names_of_a_plan_and_its_summary(with_files, plan, summary):
    repo = with_files({PHASE + plan: gsd("[src/cart.py]")})
    assert repo.append("src/cart.py").stray().staged("feat(07-02): a").outcome == ("task", "scope src/stock.py")
    repo.git("reset", "-q", "--hard")
    repo.write({PHASE + summary: "# Done\n\n**File**: `src/cart.py`\n"}).land("Sum up")
    assert list(repo.states().values()) == ["done"]


@pytest.mark.parametrize("name", ["07-PLAN-REVIEW", "07-01-PLAN-CHECK", "07-PLAN-OUTLINE", "07-01-PLAN.pre-bounce"])
def test_a_file_about_a_plan_is_no_task(with_files, name):
    repo = with_files({f"{PHASE}07-01-PLAN.md": gsd("[a.py]"), f"{PHASE}{name}.md": gsd("[src/cart.py]")})
    assert list(repo.states()) == [FIRST]


@pytest.mark.parametrize("depends_on", ['["01"]', "[1]", "[01]", "[07-01-PLAN.md]", "[07-01-cart-PLAN]"])
def test_each_way_to_name_a_dependency(two_plans, depends_on):
    repo = two_plans(depends_on)
    assert repo.stray().staged("feat(07-02): a").found() == ["order"]
    repo.git("reset", "-q", "--hard")
    repo.append("src/cart.py").land("feat(07-01): a")
    assert repo.stray().staged("feat(07-02): a").found() == []


@pytest.mark.parametrize("depends_on", ["[2]", "[6]"])
def test_a_number_that_is_no_other_plan_of_the_phase_blocks_nothing(two_plans, depends_on):
    assert two_plans(depends_on).stray().staged("feat(07-02): a").found() == []


@pytest.mark.parametrize("status", ["blocked", '"Halted"  # no sandbox'])
def test_a_halted_plan_is_not_finished_whatever_commits_it_has(two_plans, status):
    repo = two_plans()
    repo.append("src/cart.py").write({f"{PHASE}07-01-SUMMARY.md": with_status(status)}).land("feat(07-01): a")
    assert repo.states()[FIRST] == "stopped"
    repo.onplan("start", "07-02").expect(1, "whose summary says that it is")
    repo.onplan("done", "07-01").expect(1, "its summary says that it is")
    repo.stray().staged("feat(07-02): a").expect(1, "whose summary says that it is")
    repo.git("reset", "-q", "--hard")
    repo.write({f"{PHASE}07-01-SUMMARY.md": with_status("complete")}).land("docs(07-01): go on")
    assert repo.stray().staged("feat(07-02): a").found() == []


def test_nothing_waits_for_a_superseded_plan(two_plans):
    repo = two_plans(first=with_status("superseded", gsd("[src/cart.py]")))
    assert repo.states() == {FIRST: "idle", SECOND: "open"}
    assert "long seen no work" not in repo.onplan("status").expect(0, "its plan is superseded").text
    assert repo.onplan("status", "--format", "json").json["ready"] == [SECOND]
    repo.stray().write({"b.py": "a\n"}).land("feat(07-02): a")
    repo.onplan("done", PHASE).expect(0, "is superseded, so it is left out")


def test_workstreams_that_share_an_id_are_told_apart_by_their_files(with_files):
    place = ".planning/workstreams/{}/phases/01-a/01-0{}.md".format
    plans = {place("cart", "1-PLAN"): gsd("[src/cart.py]"), place("stock", "1-PLAN"): gsd("[src/stock.py]")}
    repo = with_files(plans | {place("stock", "2-PLAN"): gsd("[src/tip.py]", "[01-01]")})
    repo.append("src/cart.py").write({place("cart", "1-SUMMARY"): "Done\n"}).land("feat(01-01): a")
    [commit] = repo.append("src/cart.py").staged("fix(01-01): late").expect(0).json["commits"]
    assert "/cart/" in commit["task"]["id"]
    repo.git("reset", "-q", "--hard")
    assert repo.write({"src/tip.py": "a\n"}).staged("feat(01-02): a").found() == ["order"]


def test_a_fixup_is_held_to_the_plan_that_its_subject_names(two_plans):
    repo = two_plans()
    repo.append("src/cart.py").land("feat(07-01): a")
    assert repo.append("src/cart.py").staged("fixup! feat(07-01): a").outcome == ("follow-up",)
    assert repo.stray().staged("fixup! feat(07-01): a").outcome == ("follow-up", "scope src/stock.py")


def test_records_may_follow_under_the_subject_of_the_work(with_files):
    step = "<task><action>\n```sh\ngit commit -m 'docs(07): wrap up'\n```\n</action></task>\n"
    repo = with_files({f"{PHASE}07-01-PLAN.md": gsd("[src/cart.py]") + step})
    repo.append("src/cart.py").land("docs(07): wrap up")
    assert repo.write({f"{PHASE}07-UAT.md": "Seen\n"}).staged("docs(07): wrap up").found() == []
    assert repo.append("src/cart.py").staged("docs(07): wrap up").found() == ["once"]


@pytest.mark.parametrize(("folder", "state"), [("pending", "open"), ("done", "done"), ("completed", "done")])
def test_a_todo_is_finished_by_its_folder(with_files, folder, state):
    repo = with_files({f".planning/todos/{folder}/tips.md": "---\ntitle: Tips\nfiles: [src/cart.py]\n---\nAdd them.\n"})
    assert list(repo.states().values()) == [state]
