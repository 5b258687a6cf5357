"""What is concluded without having git replay a commit or compare its trees, against having it do so."""

import random
from itertools import product
from unittest.mock import patch

import pytest

from onplan.change import Step
from onplan.config import Config
from onplan.git.changes import stored_changes
from onplan.git.history import GitHistory
from onplan.git.refs import walk
from onplan.git.repository import Repository
from onplan.git.subtrees import SubtreeMerges
from onplan.history.classify.replays import ReplayCheck
from onplan.jobs.branches import LocalBranches
from onplan.jobs.governing import CommittedPlans
from repos import numbered


def restless_history(repo, chance, count):
    """Commits that edit, add, remove and move files, move a folder, and revert one another. Returns them in order."""
    repo.write({f"t/{name}.py": numbered(30, name) for name in "abc"}).land("Start")
    oids = []
    while len(oids) < count:
        path = chance.choice(repo.git("ls-files", "t", "u").split())
        move = chance.choice(["edit", "edit", "add", "remove", "rename", "move the folder", "revert", "revert"])
        if move == "edit":
            lines = repo.read(path).split("\n")
            lines[chance.choice([0, 10, 20])] = f"edited = {len(oids)}"
            repo.write({path: "\n".join(lines)})
        elif move == "add":
            repo.write({f"{path[0]}/n{len(oids)}.py": numbered(30, f"n{len(oids)}")})
        elif move == "remove" and "/n" in path:
            repo.git("rm", "-q", path)
        elif move == "rename":
            repo.git("mv", path, f"{path[0]}/r{len(oids)}.py")
        elif move == "move the folder":
            repo.run("git", "mv", path[0], "u" if path[0] == "t" else "t")
        elif move == "revert" and oids and repo.run("git", "revert", "-n", chance.choice(oids[-3:])).code:
            repo.git("reset", "-q", "--hard")
        if repo.git("status", "--porcelain"):
            oids.append(repo.land(move))
    return oids


def history_of(repository, tip):
    return GitHistory(repository, [tip], None, SubtreeMerges(repository, LocalBranches(repository)))


@pytest.mark.parametrize("seed", range(3))
def test_no_try_is_passed_over_that_git_would_bear_out(repo, seed):
    oids = restless_history(repo, random.Random(seed), 14)
    outcomes = set()
    with Repository(str(repo.root)) as repository:
        history, catalog = history_of(repository, oids[-1]), CommittedPlans(repository).catalog_at(oids[0], Config())
        for oid, undone in product(oids, oids):
            check = ReplayCheck(history.change(oid), history, catalog)
            tries = [(Step(undone, history.commit(undone).parents[0]),)]
            replayed = next(check._replaying(tries), None)
            with patch.object(history, "replay", wraps=history.replay) as replay:
                assert check.best(tries) == replayed
                assert check.without_conflict(tries) == (None if replayed and replayed.conflicts else replayed)
            outcomes.add((bool(replayed), replay.call_count))
    assert outcomes >= {(True, 2), (False, 0), (False, 1)}


@pytest.mark.parametrize("is_amended", [False, True])
def test_a_merge_with_gits_own_tree_differs_in_nothing(repo, is_amended):
    repo.git("checkout", "-qb", "side")
    repo.write({"side.py": "1\n"}).land("Side")
    repo.git("checkout", "-q", "cart")
    repo.write({"own.py": "1\n"}).land("Own")
    repo.git("merge", "-q", "--no-commit", "side")
    repo.write({"side.py": "2\n"} if is_amended else {}).land("Merge")
    with Repository(str(repo.root)) as repository:
        [merge] = stored_changes(repository, walk(repository, ["HEAD"], ["HEAD^1", "HEAD^2"]))
        assert merge.merge == repository.replayer.compare_merge(merge.parents, merge.files)
    assert merge.merge.differing == ["side.py"] * is_amended
