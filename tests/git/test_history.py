"""What is worked out from the loaded commits, against what git says."""

import random
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz import fuzz

from onplan.catalog.keys import subject_key
from onplan.git.history import GitHistory
from onplan.git.repository import Repository
from onplan.git.subtrees import SubtreeMerges
from onplan.history.likeness import Subjects
from onplan.history.message_keys import keys_of_message
from onplan.jobs.branches import LocalBranches


def tangled_history(repo, chance, count, has_bad_clocks=False):
    """Commits on five branches that merge each other, made quickly."""
    tips, script = dict.fromkeys(range(5), "cart^0"), ""
    for n in range(1, count + 1):
        branch, other = chance.sample(range(5), 2)
        text = f"step {chance.randrange(40)}"
        date = 1770000000 + (chance.randrange(999) if has_bad_clocks else n)  # with those, git's `^A` is not exact
        script += f"commit refs/heads/b{branch}\nmark :{n}\ncommitter T <t@example.com> {date} +0000\n"
        script += f"data {len(text)}\n{text}\nfrom {tips[branch]}\n" + (f"merge {tips[other]}\n" if n % 7 == 0 else "")
        tips[branch] = f":{n}"
    repo.run("git", "fast-import", "--quiet", stdin=script).expect(0)


@pytest.mark.parametrize("branch", ["b0", "b1", "b1~40", "b2"])
def test_a_stretch_of_history_answers_as_git_does(repo, branch):
    chance = random.Random(branch)
    tangled_history(repo, chance, 900, has_bad_clocks=True)
    commits, tip = repo.git("rev-list", "--all").split(), repo.git("rev-parse", branch)
    with Repository(str(repo.root)) as repository, patch("onplan.git.history.RECENT_HISTORY", 5):
        history = GitHistory(repository, [tip], tip, SubtreeMerges(repository, LocalBranches(repository)))
        assert not history.is_whole
        for depth in range(1, 120, 8):
            floor, subject = history.below(tip, depth), f"step {chance.randrange(40)}"
            rows = repo.git("log", "--format=%H %s", tip, *([f"^{floor}"] if floor else [])).split("\n")
            wanted = {row.partition(" ")[0] for row in rows if row.endswith(" " + subject)}
            found = history.load(floor).find(subject_key(subject), keys_of_message)
            assert {oid for oid in wanted - set(found) if not history.is_ancestor(oid, floor)} == set()
            for older in chance.sample(commits, 2) + chance.sample(history.loaded_so_far().oids, 2):
                newer = tip if depth < 60 else chance.choice(commits)
                is_ancestor = not repo.run("git", "merge-base", "--is-ancestor", older, newer).code
                assert history.is_ancestor(older, newer) == is_ancestor


@pytest.mark.parametrize("depth", [5, 2_000])
def test_forks_are_where_git_finds_them(repo, depth):
    chance = random.Random(depth)
    tangled_history(repo, chance, 300)
    commits, tips = repo.git("rev-list", "--all").split(), repo.git("rev-parse", "b0", "b1", "b2").split()
    with Repository(str(repo.root)) as repository, patch("onplan.git.history.RECENT_HISTORY", depth):
        history = GitHistory(repository, tips, tips[0], SubtreeMerges(repository, LocalBranches(repository)))
        history.loaded_so_far()
        for _ in range(40):
            one, other = chance.sample(commits, 2)
            assert history.merge_bases([one, other]) == repo.git("merge-base", "--all", "--octopus", one, other).split()
            only = repo.git("rev-list", "--no-merges", "--topo-order", "--reverse", one, f"^{other}").split()
            found = history.only_in(one, other)
            assert sorted(found) == sorted(only)
            assert not any(history.is_ancestor(later, earlier) for earlier, later in pairwise(found))
            assert [history.is_further_ahead(one, other, n) for n in (0, 3)] == [len(only) > 0, len(only) > 3]
            assert history.below(one, 9) == (
                repo.run("git", "rev-parse", "-q", "--verify", f"{one}~9").out.strip() or None
            )


def test_namesakes_on_another_line_are_found_however_many_there_are(repo):
    tangled_history(repo, random.Random(3), 1_500)
    tip, key = repo.git("rev-parse", "b1"), subject_key("step 7")
    line = repo.git("rev-list", "--first-parent", "--reverse", "-30", "b0").split()
    with Repository(str(repo.root)) as repository:
        history = GitHistory(repository, line[-1:], None, SubtreeMerges(repository, LocalBranches(repository)))
        assert len(history.load(None, [tip]).find(key, keys_of_message)) > 20
        found = [set(history.find_beside([own], [tip], key, keys_of_message)) for own in line]
    assert found == [set(repo.git("rev-list", "--grep=^step 7$", tip, f"^{own}").split()) for own in line]
    assert any(found)


words = st.lists(st.sampled_from(["add", "Add", "the", "cart", "carts", "tax", ":", "合计", "İ", "s"]), max_size=7).map(
    " ".join
)


@settings(max_examples=400)
@given(words, st.lists(words, max_size=4), st.sampled_from([0, 0.5, 0.8, 1]), st.sampled_from([None, 2]))
def test_scores_are_the_same_with_rapidfuzz_as_without(subject, texts, least, most):
    with patch("onplan.history.likeness._compared", 0):
        alone = Subjects(texts).like(subject, least, most)
    with patch("onplan.history.likeness._compared", 10**6):
        assert Subjects(texts).like(subject, least, most) == alone
    assert all(100 * score == pytest.approx(fuzz.ratio(subject.lower(), text.lower())) for text, score in alone)
