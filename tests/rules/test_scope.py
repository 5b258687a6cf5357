import pytest

from repos import PLAN, SUBJECT
from systems import FILE_MODES, ODD_NAMES


@pytest.mark.parametrize("path", ['src/ü b/"q".py', "src/tab\there\nline.py", "-rf", ":(top)x", "src/a[1].py"])
@ODD_NAMES
def test_odd_names_are_reported_as_they_are_and_the_advice_works(repo, path):
    result = repo.do_task().write({path: "x\n"}).staged()
    assert result.found() == [f"scope {path}"]
    repo.run("sh", "-c", result.findings[0]["help"].split("`")[1]).expect(0)
    assert repo.check("-m", SUBJECT).outcome == ("task",)


@FILE_MODES
def test_every_way_of_changing_a_path_counts(repo):
    repo.do_task().write({"tool.sh": "x\n", "gone.txt": "y\n"}).git("add", "tool.sh", "gone.txt")
    repo.git("commit", "-q", "-m", "More files")
    repo.git("mv", "src/stock.py", "src/goods.py")
    (repo.root / "tool.sh").chmod(0o755)
    repo.write({"gone.txt": None, ".gitmodules": '[submodule "lib"]\npath = lib\nignore = all\n'}).git("add", "-A")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    paths = [".gitmodules", "gone.txt", "lib", "src/goods.py", "src/stock.py", "tool.sh"]
    assert repo.check("-m", SUBJECT).found() == [f"scope {path}" for path in paths]


def test_a_file_only_marked_to_be_added_is_not_in_the_commit(repo):
    repo.do_task().git("add", "-A")
    repo.write({"later.py": "x\n"}).git("add", "-N", "later.py")
    assert repo.check("-m", SUBJECT).outcome == ("task",)


def test_do_not_touch_beats_allow_but_any_other_file_does_not(make):
    repo = make(PLAN + "- Do not touch: `src/stock.py`, or any other file\n", "allow: [src/, '*.md']\n")
    assert repo.do_task().stray().write({"src/x.py": "x\n", "NEWS.md": "n\n"}).staged().found() == [
        "scope src/stock.py"
    ]


def test_a_file_that_a_step_allows_is_no_stray_to_a_waiver_or_the_stat(make):
    repo = make(PLAN + "\n## Steps\n\n- Create `src/rates.py`.\n", "waivable: [scope]\n")
    repo.do_task().stray().write({"src/rates.py": "rate = 1\n"})
    waived = repo.staged(f"{SUBJECT}\n\nPlan-Waive: scope -- it moved")
    assert (waived.found(), waived.found("waived")) == ([], ["scope src/stock.py"])
    assert waived.found("warning") == ["scope src/rates.py"]
    stat = repo.write({"src/totals.py": None}).staged().json["commits"][0]["stat"]
    assert [(row["planned"], row["agrees"]) for row in stat if row["path"] == "src/rates.py"] == [("allowed", True)]


def test_a_merge_may_change_what_the_config_allows(make):
    repo = make(config="allow: [NEWS]\n")
    repo.stray().land("Theirs")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "cart")
    assert repo.write({"NEWS": "n\n", "OLDS": "o\n"}).staged("Merge").outcome == ("merge", "scope OLDS")
