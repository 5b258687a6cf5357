"""Reverts, backports and merges, which git's own replay decides."""

import pytest

from repos import FOLLOW_UP, LOG, LOG_TEXT, PLAN_PATH, SUBJECT, TASK, front_matter, numbered
from small_team import plans
from systems import FILE_MODES

STOCK = {"docs/plans/stock.md": front_matter("stock: count", modify="src/stock.py")}


def on_main(repo):
    repo.git("switch", "-q", "main")
    return repo


@pytest.mark.parametrize(
    "message",
    [
        f'Revert "{SUBJECT}"',
        f"revert: {SUBJECT}",
        f'Revert "{SUBJECT} (#12)" (#13)',
        "Back out the totals\n\nReverts shop/cart#12",
        'Merged PR 13: Revert "A title that no commit has"',
        "Undo\n\nThis reverts commit 0123456789abcdef0123456789abcdef01234567.",
    ],
)
def test_each_way_to_nominate_a_revert(repo, message):
    repo.do_task().land(SUBJECT + " (#12)")
    repo.git("revert", "-n", "HEAD")
    repo.land(message)
    assert (repo.check("HEAD").outcome, repo.states()) == (("revert",), {TASK: "open"})
    repo.stray().git("commit", "-qa", "--amend", "--no-edit")
    repo.check("HEAD").expect(1, "not what reverting an earlier one gives")
    assert repo.states() == {TASK: "done"}


@pytest.mark.parametrize(
    ("merge", "revert"),
    [
        ("Merge pull request #4 from us/cart\n\nTotals", 'Revert "Totals"'),
        ("Merge pull request 'Totals' (#4) from cart into main", 'Revert "Totals"'),
        ("Merge branch 'cart' into 'main'\n\nSee merge request us/shop!4", "Undo it\n\nThis reverts merge request !4"),
    ],
    ids=["github", "gitea", "gitlab"],
)
def test_a_forges_revert_of_a_merged_request_reopens_all_its_tasks(make, merge, revert):
    repo = make(files=STOCK)
    repo.do_task().land()
    repo.stray().log_row("stock").land("stock: count")
    on_main(repo).git("merge", "-q", "--no-ff", "-m", merge, "cart")
    repo.git("revert", "-n", "-m1", "HEAD")
    repo.land(revert)
    assert (repo.check("HEAD").outcome, set(repo.states().values())) == (("revert",), {"open"})


@pytest.mark.parametrize("by_id", [True, False])
def test_several_reverts_in_one_commit(make, by_id):
    repo = make(files=STOCK)
    commits = [repo.do_task().land(), repo.stray().log_row("stock").land("stock: count")]
    repo.git("revert", "-n", *commits[::-1])
    lines = (
        [f"This reverts commit {oid}." for oid in commits]
        if by_id
        else [f'* Revert "{s}"' for s in (SUBJECT, "stock: count")]
    )
    repo.land('Revert "The shop" (#9)\n\n' + "\n\n".join(lines))
    assert (repo.check("HEAD").outcome, set(repo.states().values())) == (("revert",), {"open"})


def test_a_revert_follows_a_file_that_has_moved_but_writes_nowhere_else(repo):
    target = repo.stray().land("Add a line")
    repo.git("mv", "src/stock.py", "src/goods.py")
    repo.land("Move it")
    repo.git("revert", "--no-edit", target)
    assert repo.check("HEAD").outcome == ("revert",)
    removal = repo.write({"src/goods.py": None}).land("Remove it")
    repo.write({"src/other.py": numbered(20, "stock")}).land(f"Revert\n\nThis reverts commit {removal}.")
    assert repo.check("HEAD").outcome == ("unplanned", "subject")


def test_a_conflict_in_a_revert_warns_and_is_held_to_the_limit(repo):
    task = repo.do_task().land()
    repo.write({"src/cart.py": numbered(10) + "import totals  # mended\n"}).land(FOLLOW_UP)
    repo.run("git", "revert", task).expect(1, "CONFLICT")
    message = f'Revert "{SUBJECT}"'
    result = repo.write({"src/cart.py": numbered(10)}).staged(message)
    assert (result.outcome, result.found("warning")) == (("revert",), ["scope src/cart.py"])
    assert repo.write({"src/cart.py": numbered(10) * 51}).staged(message).outcome == (
        "revert",
        "line-limit src/cart.py",
    )


def test_a_revert_drops_only_its_own_rows_and_claims_no_task(make):
    repo = make(files=STOCK)
    repo.git("revert", "-n", repo.do_task().land())
    message = f'Revert "{SUBJECT}"'
    assert repo.write({LOG: LOG_TEXT.rpartition("| shop")[0]}).staged(message).outcome == ("revert", f"log-row {LOG}")
    repo.write({LOG: LOG_TEXT}).log_row("stock").staged(message).expect(1, "stock is done, but it has no commit")


def test_a_change_to_the_log_alone_reverts_no_work(repo):
    task = repo.do_task().land()
    repo.write({LOG: LOG_TEXT}).land(f"Revert\n\nThis reverts commit {task}.")
    assert (repo.check("HEAD").outcome, repo.states()) == (("planning", f"log-row {LOG}"), {TASK: "done"})


def test_reverting_a_redone_task_by_its_first_commits_id(repo):
    """Found by the state machine."""
    first = repo.do_task().land()
    repo.git("revert", "--no-edit", first)
    repo.do_task().land()
    repo.git("revert", "--no-edit", first)
    assert (repo.check("main..").outcome, repo.states()) == (("task", "revert", "task", "revert"), {TASK: "open"})


def test_reverting_a_squash_reopens_the_task_on_the_branch_that_made_it(repo):
    repo.do_task().land()
    on_main(repo).git("merge", "-q", "--squash", "cart")
    squash = repo.land(SUBJECT + " (#1)")
    repo.git("merge", "-q", "--no-edit", "cart")
    repo.git("revert", "--no-edit", squash)
    assert repo.states() == {TASK: "open"}


def test_a_task_may_plan_a_revert(repo):
    subject = f'Revert "{SUBJECT}"'
    task = repo.do_task().land()
    repo.write({"docs/plans/undo.md": front_matter(subject, delete="src/totals.py", modify="src/cart.py")}).land("Plan")
    repo.git("revert", "-n", task)
    repo.log_row("undo").land(subject)
    assert (repo.check("HEAD").outcome, repo.states()) == (("task",), {TASK: "open", "undo": "done"})


@pytest.fixture
def released(make):
    """On `release`, which parted from main before the task was planned and done there."""
    repo = make(None, "preset: strict\n", STOCK)
    repo.git("switch", "-q", "-c", "release")
    repo.write({"src/cart.py": "first = 0\n" + numbered(10)}).land("Already released")
    on_main(repo).write({PLAN_PATH: front_matter(SUBJECT, create="src/totals.py", modify="src/cart.py")}).land("Plan")
    repo.do_task().land(SUBJECT + " (#3)")
    repo.stray().log_row("stock").land("stock: count")
    repo.git("switch", "-q", "release")
    return repo


@pytest.mark.parametrize(
    "subject", [SUBJECT, f"[release] {SUBJECT} (#3) (#8)", "Port it\n\n(cherry picked from commit {})"]
)
def test_a_backport_needs_no_plan_on_its_branch(released, subject):
    message = subject.format(released.git("rev-parse", "main~"))
    released.git("cherry-pick", "-n", "main~")
    assert released.staged(message).outcome == ("backport",)
    released.land(message)
    [verdict] = released.check("HEAD").expect(0).json["commits"]
    assert (verdict["kind"], verdict["task"]["id"]) == ("backport", TASK)
    assert released.stray().staged(message, "--amend").outcome == ("unplanned", "subject")


def test_a_backport_does_its_task_on_that_branch_and_can_be_reverted(released):
    released.run("git", "cherry-pick", "main")
    released.write({LOG: LOG_TEXT}).log_row("stock").land("stock: count")
    assert (released.check("HEAD").outcome, released.states()) == (("backport",), {"stock": "done"})
    released.git("revert", "--no-edit", "HEAD")
    assert (released.check("HEAD").outcome, released.states()) == (("revert",), {"stock": "open"})


def test_two_copies_do_not_vouch_for_each_other(repo):
    stray = repo.stray().land("Tidy")
    on_main(repo).git("cherry-pick", "-x", stray)
    repo.git("merge", "-q", "--no-edit", "cart")
    assert repo.check("main~2..main").outcome == ("unplanned", "unplanned", "merge", "subject", "subject")


@pytest.mark.parametrize(
    "setting", [("merge.renames", "false"), ("merge.default", "binary"), ("core.attributesFile", ".git/all-binary")]
)
def test_no_setting_or_attribute_changes_a_replay_and_nothing_is_written(repo, setting):
    repo.append("src/cart.py").land("Theirs")
    on_main(repo).write({"src/cart.py": None, "src/basket.py": "first = 0\n" + numbered(10)}).land("Ours")
    repo.git("merge", "-q", "--no-edit", "cart")
    repo.git("branch", "honest")
    repo.write({"src/basket.py": "other = 1\n"}).git("commit", "-qa", "--amend", "--no-edit")
    repo.write(dict.fromkeys([".gitattributes", ".git/info/attributes", ".git/all-binary"], "* -merge\n"))
    repo.git("config", "--global", *setting)
    before = repo.snapshot()
    assert repo.check("honest").findings == []
    assert repo.check("HEAD").found() == ["scope src/basket.py"]
    assert repo.snapshot() == before


def test_a_merge_may_leave_out_a_row_that_one_side_reverted_but_add_none(make):
    repo = make(files=STOCK | {"docs/plans/third.md": front_matter("third", create="c.py")})
    task = repo.do_task().land()
    repo.git("switch", "-q", "-c", "side")
    repo.stray().log_row("stock").land("stock: count")
    repo.git("switch", "-q", "cart")
    repo.git("revert", "--no-edit", task)
    repo.run("git", "merge", "side").expect(1, "CONFLICT")
    assert repo.write({LOG: LOG_TEXT}).log_row("stock").staged("Merge").findings == []
    repo.log_row("third").staged("Merge").expect(1, "third is done, but it has no commit")


def test_a_file_may_stay_where_it_was_added_when_its_folder_has_moved(repo):
    repo.git("mv", "src", "lib")
    repo.land("Move")
    on_main(repo).write({"src/new.py": "n\n"}).land("Add")
    repo.run("git", "merge", "cart").expect(1, "file location")
    result = repo.write({"lib/new.py": None, "src/new.py": "n\n"}).staged("Merge")
    assert (result.outcome, result.found("warning")) == (("merge",), ["scope lib/new.py", "scope src/new.py"])


def test_a_replay_in_a_partial_clone_and_under_sha256(make):
    repo = make(init=["--object-format=sha256"])
    task = repo.do_task().land()
    repo.write({"src/cart.py": "first = 0\n" + repo.read("src/cart.py")}).land(FOLLOW_UP)
    repo.git("revert", "--no-edit", task)
    repo.git("config", "uploadpack.allowFilter", "true")
    assert repo.clone("--filter=blob:none", "--no-checkout").check("HEAD").outcome == ("revert",)


def test_a_shallow_clone_may_hide_the_reverted_commit(repo):
    task = repo.do_task().land()
    repo.write({"docs/plans/notes.md": "n\n"}).land("Notes")
    repo.git("revert", "--no-edit", task)
    repo.clone("--depth=2").check("HEAD").expect(2, "too shallow")


@pytest.mark.parametrize("message", ["Take it out\n\nThis reverts commit {}.", f"revert: {SUBJECT}"])
def test_a_reverted_commit_at_a_shallow_clones_cut_does_not_count(repo, message):
    task = repo.do_task().land()
    repo.git("revert", "--no-commit", task)
    repo.land(message.format(task))
    clone = repo.clone("--depth=2")
    assert clone.states() == {TASK: "open"}
    assert clone.do_task().staged().found() == []


def test_a_row_that_a_union_merge_brings_back_is_refused_as_a_row(team):
    repo = team(plans("ab"))
    first = repo.do("a")
    repo.git("switch", "-q", "-c", "t")
    repo.do("b")
    repo.on("main").git("revert", "--no-edit", first)
    repo.git("rebase", "-q", "main", "t")
    assert (repo.check("HEAD").found(), repo.states()) == ([f"log-row {LOG}"], {"a": "open", "b": "done"})


def test_a_redone_task_is_open_again_when_its_first_commit_is_reverted_with_a_conflict(repo):
    repo.do_task().land()
    first = repo.git("rev-parse", "HEAD")
    repo.git("revert", "--no-edit", first)
    repo.do_task().land()
    repo.append("src/totals.py").land(f"Round the totals\n\nPlan-Task: {TASK}")
    repo.run("git", "revert", "--no-commit", first)
    repo.write({"src/totals.py": None}).land(f"Take the totals out\n\nThis reverts commit {first}.")
    assert (repo.check("HEAD").kinds, repo.states()) == (["revert"], {TASK: "open"})


def test_a_cherry_pick_is_a_backport_only_once_the_default_branch_has_its_source(repo):
    source = repo.stray().land("Tidy")
    repo.git("switch", "-q", "-c", "release", "main")
    repo.git("cherry-pick", "-x", source)
    assert repo.check("cart", "release").outcome == ("unplanned", "unplanned", "subject", "subject")
    assert repo.check("release").outcome == ("unplanned", "subject")
    repo.git("branch", "-f", "main", source)
    assert repo.check("release").outcome == ("backport",)


@FILE_MODES
def test_a_merge_may_not_slip_in_a_change_of_mode(repo):
    repo.append("src/cart.py").land("Theirs")
    on_main(repo).git("merge", "-q", "--no-ff", "--no-commit", "cart")
    assert repo.staged("Merge").outcome == ("merge",)
    (repo.root / "src/cart.py").chmod(0o755)
    assert repo.staged("Merge").outcome == ("merge", "scope src/cart.py")


def test_a_revert_of_several_commits_passes_when_the_first_one_undone_had_the_conflict(repo):
    older = repo.stray().land("Add to the stock")
    newer = repo.append("src/cart.py").land("Add to the cart")
    repo.write({"src/cart.py": numbered(10) + "extra = 2\n"}).land("Change that line")
    repo.write({"src/cart.py": numbered(10), "src/stock.py": numbered(20, "stock")})
    result = repo.staged(f"Undo both\n\nThis reverts commit {older}.\nThis reverts commit {newer}.")
    assert (result.outcome, result.found("warning")) == (("revert",), ["scope src/cart.py"])


def test_a_planned_revert_that_has_its_commit_does_not_claim_a_later_revert(make):
    subject = 'Revert "Tidy"'
    repo = make(files={"docs/plans/undo.md": front_matter(subject, modify="src/stock.py"), LOG: None})
    for kind in ("task", "revert"):
        repo.git("revert", "--no-edit", repo.stray().land("Tidy"))
        assert repo.check("HEAD").outcome == (kind,)


def test_a_revert_with_a_conflict_needs_more_than_a_stale_id(repo):
    target = repo.stray().land("Add a line")
    repo.write({"src/stock.py": numbered(20, "stock") + "extra = 2\n"}).land("Change that line")
    repo.write({"src/stock.py": numbered(20, "stock")})
    assert repo.staged(f"Undo\n\nThis reverts commit {target}.").outcome == ("revert",)
    assert repo.staged(f"Undo\n\nThis reverts commit {'1' * 40}.").outcome == ("unplanned", "subject")


def test_a_conflict_in_the_log_alone_is_none_to_a_revert(repo):
    task = repo.do_task().land()
    repo.log_row("note").land("A note")
    repo.run("git", "revert", task).expect(1, "CONFLICT")
    result = repo.write({LOG: LOG_TEXT}).log_row("note").staged(f"Undo\n\nThis reverts commit {'1' * 40}.")
    assert (result.outcome, result.findings) == (("revert",), [])


def test_a_revert_that_names_one_ancestor_may_not_undo_another(repo):
    named = repo.append("src/cart.py").land("Add to the cart")
    undone = repo.stray().land("Add to the stock")
    repo.git("revert", "-n", undone)
    assert repo.staged(f"Undo\n\nThis reverts commit {undone}.").outcome == ("revert",)
    assert repo.staged(f"Undo\n\nThis reverts commit {named}.").outcome == ("unplanned", "subject")


@pytest.mark.parametrize("kept", ["1", "2"])
def test_a_merge_is_undone_towards_either_parent_but_the_one_that_stays_is_not(repo, kept):
    repo.append("src/cart.py").land("Theirs")
    on_main(repo).stray().land("Ours")
    repo.git("merge", "-q", "--no-edit", "cart")
    merge, parent = repo.git("rev-parse", "HEAD", f"HEAD^{kept}").split()
    message = f"Undo\n\nThis reverts commit {merge}, reversing changes made to {parent}."
    repo.git("revert", "-n", "-m", kept, merge)
    assert repo.staged(message).outcome == ("revert",)
    repo.write({"src/cart.py": numbered(10), "src/stock.py": numbered(20, "stock")})
    assert repo.staged(message).outcome == ("unplanned", "subject")
