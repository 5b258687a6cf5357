"""Reverts of several commits that git words as one, and how much a conflict may hide."""

import pytest

from repos import numbered
from small_team import SHARED, plans


@pytest.mark.parametrize(
    ("revisions", "still_done"), [(["HEAD~3..HEAD"], "a"), (["HEAD~3..HEAD~1"], "ad"), (["HEAD", "HEAD~2"], "ac")]
)
def test_gits_own_revert_of_several_commits(team, revisions, still_done):
    repo = team(plans("abcd"))
    repo.onplan("install").expect(0)
    for task in "abcd":
        repo.do(task)
    repo.git("revert", "--no-commit", *revisions)
    repo.commit("--no-edit").expect(0)
    repo.push("main").expect(0)
    assert repo.states() == {task: "done" if task in still_done else "open" for task in "abcd"}
    repo.append(SHARED).commit("-a", "--amend", "--no-edit").expect(1, "[subject]")


@pytest.mark.parametrize(("new_lines", "is_replayed"), [(20, True), (21, False)])
@pytest.mark.parametrize("kind", ["revert", "backport"])
def test_a_conflict_may_be_settled_with_twenty_new_lines(team, kind, new_lines, is_replayed):
    repo = team(plans("a", modify=SHARED))
    repo.on("release", "main").append(SHARED, "old = 1\n").land("An old change")
    repo.on("main").write(plans("b", modify=SHARED)).land("Plan b")
    first, second = repo.do("a", SHARED), repo.do("b", SHARED)
    repo.push("main").expect(0)
    command = ("revert", first) if kind == "revert" else ("cherry-pick", "-x", second)
    repo.on("main" if kind == "revert" else "release").run("git", *command).expect(1, "CONFLICT")
    repo.write({SHARED: numbered(20) + "\n\n    b = 1\n" + numbered(new_lines, "new")}).git("add", "-A")
    result = repo.check("-F", ".git/MERGE_MSG")
    assert (result.kinds == [kind], result.code) == (is_replayed, int(not is_replayed))
