"""A merge that brings in another project's history is judged as one ordinary commit."""

import pytest

from repos import Repo, front_matter, numbered
from small_team import plan_path, plans

VENDORING = "exempt:\n  - {paths: ['vendor/**']}\n"


@pytest.fixture
def library(tmp_path):
    library = Repo(tmp_path / "library").init()
    library.write({"core.py": numbered(5)}).land("The core")
    library.append("core.py").land("More")
    return library


def subtree(repo, library, verb, prefix, *options):
    command = ("git", "subtree", verb, *options, "--prefix", prefix, str(library.root), "main")
    return repo.run(*command, GIT_MERGE_AUTOEDIT="no")


@pytest.mark.parametrize("options", [[], ["--squash"]])
def test_a_subtree_is_added_and_updated_under_an_exempt_folder(team, library, options):
    repo = team(plans("a"), VENDORING)
    repo.onplan("install").expect(0)
    subtree(repo, library, "add", "vendor/lib", *options).expect(0)
    assert repo.check("origin/main..").outcome == ("exempt",)
    repo.run("git", "push", "origin", "main").expect(0)
    library.write({"more.py": "m\n"}).land("Yet more")
    subtree(repo, library, "pull", "vendor/lib", *options).expect(0)
    assert repo.check("origin/main..").outcome == ("exempt",)
    repo.run("git", "push", "origin", "main").expect(0)


def test_anywhere_else_it_needs_a_task(team, library):
    repo = team(
        {plan_path("a"): front_matter("Take in the library", create="lib/")}, VENDORING + "rules: {log-row: off}\n"
    )
    subtree(repo, library, "add", "lib").expect(0)
    assert repo.check("origin/main..").outcome == ("unplanned", "subject")
    repo.commit("--amend", "-m", "Take in the library").expect(0)
    repo.push("main").expect(0)
    assert repo.states() == {"a": "done"}


@pytest.mark.parametrize("is_reversed", [False, True])
def test_the_other_projects_commits_vouch_for_nothing(team, library, is_reversed):
    repo = team(plans("a"), VENDORING)
    subtree(repo.on("t", "main"), library, "add", "vendor/lib").expect(0)
    repo.push("t").expect(0)
    repo.on("foreign", "t^2").write({".onplan.yaml": VENDORING}).land("Adopt")
    repo.on("foreign" if is_reversed else "main")
    repo.git("merge", "-q", "--allow-unrelated-histories", "-m", "Merge", "main" if is_reversed else "foreign")
    assert repo.check("HEAD").outcome == ("unplanned", "subject")
    repo.push("HEAD:main").expect(1, "[subject]")


def test_a_branch_from_before_the_config_is_no_other_project(empty):
    empty.write({"a.py": "a\n"}).land("Start")
    empty.git("switch", "-q", "-c", "old")
    empty.write({"b.py": "b\n"}).land("Early work")
    empty.git("switch", "-q", "main")
    empty.write({".onplan.yaml": VENDORING}).land("Adopt")
    empty.git("merge", "-q", "-m", "Merge", "old")
    assert empty.check("HEAD^1..").kinds == ["unplanned", "merge"]
