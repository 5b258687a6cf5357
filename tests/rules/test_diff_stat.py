import pytest

from repos import LOG, PLAN, SUBJECT, front_matter, numbered

STAT = f"""\
 {LOG} | 1 +
 src/cart.py             | 1 +
 .../totals.py           | 3 +++
 3 files changed, 5 insertions(+)
"""
INDENTED = "".join("    " + line for line in STAT.splitlines(True))


@pytest.mark.parametrize(
    "text",
    [
        f"## Done when\n\n```text\n{STAT}```\n",
        f"## Check\n\n`git show --stat` prints:\n\n{INDENTED}",
        f"## Steps\n\n1. `git diff --cached --stat` prints\n\n```\n{STAT}```\n\n2. Commit.\n",
        "## Done when\n\n- `git diff HEAD~1 --stat` ends with `3 files changed, 5 insertions(+)`.\n",
        "## Done when\n\n`git diff --numstat HEAD~1`:\n\n```\n3\t0\tsrc/totals.py\n```\n",
        "## Done when\n\n```\n src/totals.py | 3 +\n src/cart.py | 1 -\n```\n",
        "## Steps\n\n- `wc -l totals.py`\n  prints 3.\n- Add the row; see `test_totals.py`.\n",
    ],
)
def test_numbers_for_the_finished_commit_are_held(make, text):
    repo = make(f"{PLAN}\n{text}").do_task()
    assert repo.staged().outcome == ("task",)
    assert {finding["rule"] for finding in repo.append("src/totals.py").staged().findings} == {"diff-stat"}


@pytest.mark.parametrize(
    "text",
    [
        "## Steps\n\n1. `git diff --stat` prints\n\n```\n src/cart.py | 9 +++++++++\n"
        " 1 file changed, 9 insertions(+)\n```\n",
        "## Done when\n\n`git diff HEAD~1 --stat -- src` ends with `2 files changed, 9 insertions(+)`.\n",
        "## Steps\n\n- Before you start, `wc -l src/cart.py` prints 10.\n",
        "## Steps\n\n- `wc -l src/totals.py` prints 1.\n- Add two lines to `src/totals.py`.\n",
        "## Done when\n\n- `wc -l src/totals.py` prints 400 or less.\n",
    ],
)
def test_numbers_for_a_step_on_the_way_are_not(make, text):
    assert make(f"{PLAN}\n{text}").do_task().staged().findings == []


def test_lists_only_closes_the_list(make):
    text = "\n## Done when\n\n- `git diff HEAD~1 --stat` lists only these.\n- `git add src/stock.py` is harmless.\n"
    assert make(PLAN + text).do_task().stray().staged().found() == ["scope src/stock.py"]


@pytest.mark.parametrize(("tolerance", "errors"), [(0, ["diff-stat"]), (2, [])])
def test_a_front_matter_stat_and_the_tolerance(make, tolerance, errors):
    plan = front_matter(
        SUBJECT, create="src/totals.py", modify="src/cart.py", stat={"files": 3, "added": 7, "removed": 0}
    )
    result = make(plan, f"diff_stat: {{tolerance: {tolerance}}}").do_task().staged()
    assert result.found() == errors
    total = {"path": "(total)", "planned": "3 files +7 -0", "actual": "3 files +5 -0", "agrees": False}
    assert result.json["commits"][0]["stat"][-1:] == ([total] if errors else [])


@pytest.mark.parametrize(
    ("key", "content", "words"),
    [
        ("create", "x\n", "is modified, but the plan has it created"),
        ("modify", None, "is deleted, but the plan has it modified"),
        ("delete", "x\n", "is modified, but the plan has it deleted"),
    ],
)
def test_the_planned_way(make, key, content, words):
    repo = make(front_matter(SUBJECT, **{key: "src/stock.py"})).log_row()
    assert repo.write({"src/stock.py": content}).staged().expect(1, words).found() == ["diff-stat src/stock.py"]


def test_a_planned_rename(make):
    stat = (
        "\n## Done when\n\n```\n src/{stock.py => goods.py} | 0\n logo.png | Bin 0 -> 3 bytes\n 3 files changed\n```\n"
    )
    repo = make(
        f"Commit subject: {SUBJECT}\n\n## Files\n- Move: `src/stock.py` → `src/goods.py`\n- Create: `logo.png`\n{stat}"
    )
    repo.log_row().write({"src/goods.py": numbered(20, "stock"), "logo.png": b"\0\1\2"})
    assert "diff-stat src/stock.py" in repo.staged().found()
    assert repo.write({"src/stock.py": None}).staged().outcome == ("task",)
    repo.append("src/goods.py").staged().expect(1, "rename from src/stock.py +1 -0", "rename to src/goods.py")


def test_a_new_file_counted_whole_though_git_sees_a_rename(make):
    repo = make(f"Commit subject: {SUBJECT}\n\n## Files\n- Delete: `src/stock.py`\n- Create: `src/goods.py` (+21 -0)\n")
    repo.log_row().write({"src/goods.py": numbered(21, "stock"), "src/stock.py": None})
    assert repo.staged().outcome == ("task",)


def test_the_tolerance_does_not_apply_to_the_count_of_files(make):
    plan = front_matter(SUBJECT, create="src/totals.py", modify="src/cart.py", stat={"files": 3, "added": 6})
    repo = make(plan, "{diff_stat: {tolerance: 2}, allow: [NEWS]}").do_task()
    assert repo.staged().outcome == ("task",)
    assert repo.write({"NEWS": "n\n"}).staged().outcome == ("task", "diff-stat")


@pytest.mark.parametrize(("most", "outcome"), [(9, ("task",)), (5, ("task",)), (4, ("task", "diff-stat"))])
def test_a_ceiling_may_be_met_or_kept_under(make, most, outcome):
    repo = make(f"{PLAN}\n## Done when\n\n- The commit adds at most {most} lines.\n")
    assert repo.do_task().staged().outcome == outcome


@pytest.mark.parametrize(("subjects", "outcome"), [(["one", "two"], ("task",)), (["one"], ("task", "diff-stat"))])
def test_the_numbers_of_a_task_of_several_commits_do_not_hold_each_one(make, subjects, outcome):
    repo = make(front_matter(subjects, modify="src/stock.py", stat={"added": 2}), files={LOG: None})
    assert repo.stray().staged("one").outcome == outcome
