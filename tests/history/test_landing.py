"""Work is also judged against where it lands: what a merge brings together, though git finds no conflict."""

import pytest

from repos import numbered
from small_team import SHARED, plan_path, plans

GIVEN = "docs/plans/files/tests/check.py"
GIVING = (
    "Commit subject: Add a\n\n## Files\n\n- Create: `src/a.py`\n- Copy, from `docs/plans/files/`: `tests/check.py`\n"
)


@pytest.fixture
def twice(team):
    """Task a is done on main, and in another way on the branch late."""
    repo = team(plans("a", modify=SHARED) | plans("b"))
    repo.git("branch", "late")
    repo.do("a", SHARED)
    repo.on("late").work("a").write({SHARED: "again = 1\n" + numbered(20)}).land("Add a")
    repo.push("main", "late").expect(0)
    return repo


def test_a_task_done_on_both_sides_is_refused_in_every_layer(twice):
    assert twice.request("late", "main").outcome == ("task", "once")
    twice.onplan("install").expect(0)
    twice.on("main").run("git", "merge", "-m", "Merge", "late").expect(1, "on both sides")
    assert twice.check(twice.land("Merge")).outcome == ("merge", "once")
    twice.push("main").expect(1, "[once]")


def test_whichever_way_they_are_merged_and_though_the_plan_is_gone(twice):
    twice.on("main").write({plan_path("a"): None}).land("Archive a")
    assert twice.on("late").merge("main").check("HEAD").outcome == ("merge", "once")


def test_reverting_one_of_them_mends_it(twice):
    twice.git("revert", "--no-edit", "HEAD")
    assert twice.request("late", "main").found() == []
    assert twice.on("main").merge("late").check("HEAD").findings == []
    assert twice.states()["a"] == "done"


@pytest.mark.parametrize("how", ["picked", "squashed"])
def test_a_copy_or_a_squash_is_not_a_second_time(team, how):
    repo = team(plans("abc"))
    first = repo.on("t", "main").do("a")
    repo.append("src/a.py").land("Mend a\n\nPlan-Task: a")
    repo.do("b")
    repo.on("main").write({"docs/plans/notes.txt": "n\n"}).land("Notes")
    repo.squash("t") if how == "squashed" else repo.git("cherry-pick", f"{first}~..t")
    repo.on("t").do("c")
    assert repo.request("t", "main").found() == []
    assert repo.merge("main").check("HEAD").findings == []


@pytest.mark.parametrize(
    ("now", "words"), [(None, "since cancelled"), (plans("a")[plan_path("a")], f"changes {SHARED}, which")]
)
def test_work_on_a_plan_that_the_target_has_withdrawn_gets_a_warning(team, now, words):
    repo = team(plans("a", modify=SHARED) | plans("b"))
    repo.on("late", "main").do("a", SHARED)
    repo.do("b")
    repo.on("main").write({plan_path("a"): now}).land("Think again")
    repo.push("main").expect(0)
    repo.push("late").expect(0, words)
    for result in (repo.request("late", "main"), repo.check("main..late"), repo.merge("late").check("HEAD")):
        assert result.expect(0, words).found("warning") == ["plan"]


def test_a_plan_that_the_target_has_widened_moved_or_finished_is_not_withdrawn(team):
    repo = team(plans("abc"))
    repo.do("c")
    repo.on("late", "main").do("a"), repo.do("b")
    repo.append("src/c.py").land("Mend c\n\nPlan-Task: c")
    moved = {plan_path("b"): None, plan_path("m1/b"): plans("b", log_row="b")[plan_path("b")]}
    repo.on("main").write(plans("a", optional=SHARED) | moved | {plan_path("c"): None}).land("Tidy the plans")
    assert repo.request("late", "main").findings == repo.merge("late").check("HEAD").findings == []


@pytest.fixture
def renamed(team):
    """Main has copied a given file and removed the plans, which git takes for a rename."""
    repo = team({plan_path("a"): GIVING, GIVEN: numbered(20, "check")})
    repo.git("branch", "side")
    repo.write({"tests/check.py": numbered(20, "check")}).do("a")
    repo.write({plan_path("a"): None, GIVEN: None}).land("Remove the finished plan")
    return repo


@pytest.mark.parametrize("into", ["main", "side"])
def test_a_merge_may_not_carry_a_change_from_a_plan_path_into_the_source(renamed, into):
    renamed.on("side").append(GIVEN, "skip = True\n").land("Mend the given test")
    renamed.on(into).git("merge", "-q", "--no-commit", "side" if into == "main" else "main")
    [finding] = renamed.staged("Merge").expect(1, GIVEN).findings
    assert finding["path"] == "tests/check.py"
    renamed.run("sh", "-c", finding["help"].split("`")[1]).expect(0)
    assert renamed.check(renamed.land("Merge")).findings == []


def test_nor_a_new_file_along_with_its_folder(renamed):
    renamed.on("side").write({"docs/plans/files/tests/conftest.py": "skip = True\n"}).land("Give one more")
    renamed.on("main").run("git", "merge", "side").expect(1, "CONFLICT")
    assert renamed.staged("Merge").found() == ["scope tests/conftest.py"]


def test_nor_may_a_revert(team):
    repo = team({plan_path("a"): GIVING, GIVEN: numbered(20, "check") + "skip = True\n"})
    mended = repo.write({GIVEN: numbered(20, "check")}).land("Mend the given test")
    repo.write({"tests/check.py": numbered(20, "check")}).do("a")
    repo.write({plan_path("a"): None, GIVEN: None}).land("Remove the finished plan")
    repo.git("revert", "--no-edit", mended)
    assert "skip" in repo.read("tests/check.py") and repo.check("HEAD").outcome == ("unplanned", "subject")


def test_a_tick_may_follow_its_plan_into_the_archive(team):
    text = plans("a")[plan_path("a")] + "\n- [ ] One\n" + "\nWords.\n" * 20
    repo = team({plan_path("a"): text} | plans("b"))
    repo.on("side", "main").write({plan_path("a"): text.replace("[ ]", "[x]")}).land("Tick")
    repo.on("main").write({plan_path("a"): None, "docs/archive/a.md": text}).land("Archive")
    assert repo.merge("side").check("HEAD").findings == []


@pytest.mark.parametrize(("lines", "found"), [(499, []), (400, [f"scope {SHARED}"])])
def test_a_merge_may_shorten_a_file_only_if_git_takes_it_over_the_limit(team, lines, found):
    repo = team(plans("ab", modify=SHARED) | {SHARED: numbered(lines)})
    repo.on("t", "main").work("a").write({SHARED: "a = 1\n" + numbered(lines)}).land("Add a")
    repo.on("main").do("b", SHARED)
    repo.git("merge", "-q", "--no-commit", "t")
    merged = repo.read(SHARED)
    result = repo.write({SHARED: merged.replace("item_7 = 7\n", "")}).staged("Merge")
    assert (result.found(), result.found("warning")) == (found, [] if found else [f"scope {SHARED}"])
    assert f"scope {SHARED}" in repo.write({SHARED: merged.replace("item_7 =", "other =")}).staged("Merge").found()


@pytest.mark.parametrize("kind", ["tree:0", "blob:none"])
def test_a_partial_clone_gives_a_merge_and_a_revert_the_same_verdict(team, kind):
    repo = team(plans("abc"))
    base = repo.git("rev-parse", "HEAD")
    first = repo.on("t", "main").do("a")
    repo.on("main").do("b")
    repo.merge("t").do("c")
    repo.git("revert", "--no-edit", first)
    repo.push("main").expect(0)
    result = repo.another(f"--filter={kind}").check(f"{base}..")
    assert result.json == repo.check(f"{base}..").json and result.code == 0


def test_a_shallow_clone_that_hides_where_the_sides_parted_gives_no_verdict(team):
    repo = team(plans("ab"))
    repo.on("t", "main").do("a")
    repo.on("main").do("b")
    repo.merge("t").push("main").expect(0)
    clone = repo.another("--depth=2")
    clone.check("HEAD").expect(2, "too shallow")
    clone.onplan("audit").expect(0)
