"""A shortcut may change the time, never the answer: each is held to the long way, on input large enough to take it."""

import contextlib
import random
import shutil
from unittest.mock import patch

import pyromark
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from rapidfuzz import fuzz

from onplan.catalog.keys import subject_key
from onplan.git.changes import stored_changes
from onplan.git.history import GitHistory
from onplan.git.imports import Imports
from onplan.git.ranges import walk
from onplan.git.repository import Repository
from onplan.git.trees import GitTree
from onplan.history.likeness import Subjects
from onplan.history.message_keys import keys_of_message
from onplan.jobs.branches import LocalBranches
from onplan.log import table as log
from onplan.plan.reader import read_plan
from onplan.syntax.markdown import plain
from repos import LOG, PLAN, PLAN_PATH, WIDER_PLAN, planned_repo

HEAD = "| Task | Result |\n|---|---|\n"
log_lines = st.sampled_from(
    [
        HEAD,
        "| Date | Task |\n|:-|-:|\n",
        "| a | done |\n",
        "| `b` | x |\n",
        "| | |\n",
        "\n",
        "## M2\n",
        "c | d\n",
        "```\n",
        "|\xa0-|\n",
    ]
)


@settings(max_examples=600)
@given(
    st.lists(log_lines, max_size=8),
    st.lists(log_lines, max_size=3),
    st.sampled_from(["", "| z | y |\n" * 500]),
    st.booleans(),
)
def test_rows_added_at_the_end_of_the_log(old_lines, added, filler, is_in_a_range):
    old = HEAD + filler + "".join(old_lines) + "| last | row |\n"

    def read():
        earlier = log.LogChange(old.removesuffix("| last | row |\n"), old) if is_in_a_range else None
        change = log.LogChange(old, old + "".join(added), earlier)
        return (
            [(row.columns, row.cells, change.line_of(row)) for row in change.gained],
            change.lost,
            change.has_column("Date"),
        )

    with patch.object(log, "_place_of_new_rows", return_value=0):
        long_way = read()
    assert read() == long_way


words = st.lists(st.sampled_from(["add", "Add", "the", "cart", "carts", "tax", ":", "合计", "İ", "s"]), max_size=7).map(
    " ".join
)


@settings(max_examples=400)
@given(words, st.lists(words, max_size=4), st.sampled_from([0, 0.5, 0.8, 1]))
def test_the_screen_before_fuzzy_matching(subject, texts, least):
    alike = [text for text in texts if fuzz.ratio(subject.lower(), text.lower()) >= least * 100]
    with patch("onplan.history.likeness._screened", 0):
        assert sorted(text for text, _ in Subjects(texts).like(subject, least)) == sorted(alike)


@pytest.mark.parametrize(
    "cell",
    [
        "`a_b`",
        "**M1/01**",
        "[M1/01](plans/(a).md)",
        "[`a`](b)",
        "a\\_b\\|c",
        "_a_ snake_case_name",
        "a * b * c",
        "<b>x</b> &amp; y",
    ],
)
def test_a_cell_reads_as_commonmark_shows_it(cell):
    events = (event for event in pyromark.events(f"x {cell}") if isinstance(event, dict))
    assert plain(cell) == "".join(event.get("Text") or event.get("Code") or "" for event in events)[2:]


def tangled_history(repo, chance, count):
    """Commits on five branches that merge each other, made quickly."""
    tips, script = dict.fromkeys(range(5), "cart^0"), ""
    for n in range(1, count + 1):
        branch, other = chance.sample(range(5), 2)
        text = f"step {chance.randrange(40)}"
        date = 1770000000 + chance.randrange(999)  # out of order, as clocks can be
        script += f"commit refs/heads/b{branch}\nmark :{n}\ncommitter T <t@example.com> {date} +0000\n"
        script += f"data {len(text)}\n{text}\nfrom {tips[branch]}\n" + (f"merge {tips[other]}\n" if n % 7 == 0 else "")
        tips[branch] = f":{n}"
    repo.run("git", "fast-import", "--quiet", stdin=script).expect(0)


@pytest.mark.parametrize("branch", ["b0", "b1", "b1~40", "b2"])
def test_a_stretch_of_history_answers_as_git_does(repo, branch):
    chance = random.Random(branch)
    tangled_history(repo, chance, 900)
    commits, tip = repo.git("rev-list", "--all").split(), repo.git("rev-parse", branch)
    with Repository(str(repo.root)) as repository, patch("onplan.git.history.RECENT_HISTORY", 5):
        history = GitHistory(repository, [tip], tip, Imports(repository, LocalBranches(repository)))
        assert not history.is_whole
        for depth in range(1, 120, 8):
            floor, subject = history.below(tip, depth), f"step {chance.randrange(40)}"
            rows = repo.git("log", "--format=%H %s", tip, *([f"^{floor}"] if floor else [])).split("\n")
            wanted = {row.partition(" ")[0] for row in rows if row.endswith(" " + subject)}
            found = history.load(floor).find(subject_key(subject), keys_of_message)
            assert {oid for oid in wanted - set(found) if not history.is_ancestor(oid, floor)} == set()
            for older in chance.sample(commits, 2) + chance.sample(list(history.loaded_so_far().messages), 2):
                newer = tip if depth < 60 else chance.choice(commits)
                is_ancestor = not repo.run("git", "merge-base", "--is-ancestor", older, newer).code
                assert history.is_ancestor(older, newer) == is_ancestor


def plan_of(n, form):
    """Some forms hide their subjects from a search of the text, or from a reading of the plan's start."""
    one = f"# Task {{0}}: Part\n\n**Commit subject:** `part {{0}} of plan\nnumber {n}`\n\n**Files:** `f{n}_{{0}}.py`\n"
    text = one.format(1) + "\nWords.\n" * 300 + one.format(2)
    return text.encode(["utf-8", "utf-16", "cp1252"][form % 3])


steps = st.tuples(
    st.integers(0, 3), st.integers(1, 2), st.sampled_from(["as planned", "stray", "reworded", "squash", "amend"])
)


@settings(max_examples=8, phases=[Phase.generate])
@given(st.lists(steps, min_size=3, max_size=6))
def test_caches_and_ranges_give_each_commit_the_verdict_it_gets_alone(tmp_path, moves):
    shutil.rmtree(tmp_path / "repo", ignore_errors=True)
    plans = {f"docs/plans/p{n}.md": plan_of(n, n) for n in range(24)}
    repo = planned_repo(tmp_path / "repo", None, "rules: {plan-widened: off}\n", plans | {LOG: None})
    repo.add_commits(320)
    base, alone = repo.git("rev-parse", "HEAD"), []

    def essence(verdict):
        return verdict["kind"], verdict["tasks"], [(f["rule"], f["path"], f["message"]) for f in verdict["findings"]]

    for step, (n, part, how) in enumerate(moves):
        message = f"part {part} of plan number {n}" + {
            "reworded": " too",
            "squash": f"\n\n* part 1 of plan number {n + 1}",
        }.get(how, "")
        other = {"stray": "src/stock.py", "squash": f"f{n + 1}_1.py"}.get(how)
        if how == "amend":
            message, files = "Amend", {f"docs/plans/p{n}.md": plan_of(n + 30, step)}
        else:
            files = dict.fromkeys(filter(None, [f"f{n}_{part}.py", other]), f"step = {step}\n")
        warm = repo.write(files).staged(message).json["commits"][0]
        cold = repo.check("-m", message, CI="true").json["commits"][0]
        alone.append(essence(repo.check(repo.land(message)).json["commits"][0]))
        assert essence(warm) == essence(cold) == alone[-1]
        repo.onplan("status").expect(0)
    assert [essence(verdict) for verdict in repo.check(f"{base}..").json["commits"]] == alone
    assert {"plans", "config"} <= {path.stem for path in (repo.root / ".git/onplan").glob("*.cache")}


def test_a_kept_contract_follows_its_plan(repo):
    repo.do_task().stray()
    assert repo.staged().outcome == repo.staged().outcome == ("task", "scope src/stock.py")
    assert (repo.root / ".git/onplan/contract.cache").exists()
    repo.write({PLAN_PATH: WIDER_PLAN}).commit("-m", "Amend", "--", PLAN_PATH).expect(0)
    assert repo.staged().outcome == ("task",)


@pytest.mark.parametrize("quoted", ["", "```\n- [ ] a box in a block\n```\n"])
def test_ticked_versions_of_a_plan_share_their_tasks(quoted):
    text = f"{PLAN}\n## Steps\n\n- [ ] one\n- [ ] two\n\n{quoted}"
    first = read_plan("p.md", text.encode(), [])
    ticked = read_plan("p.md", text.replace("[ ]", "[x]").encode(), [], "", first)
    assert (ticked.tasks is first.tasks) == (not quoted)
    assert read_plan("p.md", text.replace("[ ]", "[x]", 1).encode(), [], "", first).tasks is first.tasks
    assert (first.is_ticked(first.tasks[0]), ticked.is_ticked(ticked.tasks[0])) == (False, True)
    assert ("[x] a box" in ticked.tasks[0].section.document.text) == bool(quoted)


def test_a_tree_that_follows_its_parent_answers_as_a_fresh_one(repo):
    chance, base = random.Random(2), repo.git("rev-parse", "HEAD")
    paths = ["t/a", "t/a/b", "t/a/b/c", "t/a/d", "t/e", "t/e/f"]
    for step in range(25):
        repo.git("rm", "-rq", "--ignore-unmatch", chance.choice(paths))
        with contextlib.suppress(OSError):  # a file stands where the folder would be, or the other way round
            repo.write({chance.choice(paths): f"{step % 3}\n"})
        repo.land("Change")
    asked = ["", "t", *paths, *(path + "/" for path in paths)]
    with Repository(str(repo.root)) as repository:
        for change in stored_changes(repository, walk(repository, ["HEAD"], [base])):
            fresh = GitTree(repository.objects, change.parents[0])
            assert list(map(change.before.entry, asked)) == list(map(fresh.entry, asked))
