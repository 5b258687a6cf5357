import pytest

from repos import FOLLOW_UP, LOG, LOG_TEXT, PLAN, PLAN_PATH, SUBJECT, TASK, front_matter, numbered
from uncached import CACHE

STOCK = {"docs/plans/shop/02-stock.md": front_matter("stock: count", modify=["src/stock.py", "src/cart.py"])}


def test_follow_ups(repo):
    assert repo.do_task().staged(FOLLOW_UP).outcome == ("task", "subject")
    assert repo.staged(f"fixup! {SUBJECT}").outcome == ("follow-up", "subject")
    repo.land()
    assert repo.append("src/totals.py").staged(FOLLOW_UP).outcome == ("follow-up",)
    assert repo.staged(f"fixup! fixup! {SUBJECT}").outcome == ("follow-up",)
    assert repo.stray().staged(FOLLOW_UP).outcome == ("follow-up", "scope src/stock.py")
    repo.git("checkout", "HEAD", "src/stock.py")
    repo.land(f"fixup! {SUBJECT}")
    assert repo.check("HEAD").expect(1, "--autosquash").outcome == ("follow-up", "subject")


def test_follow_ups_can_be_turned_off(make):
    repo = make(config="follow_ups: no")
    repo.do_task().land()
    assert repo.append("src/totals.py").staged(FOLLOW_UP).outcome == ("follow-up", "subject")


def test_planning(repo):
    repo.write(STOCK | {"docs/plans/data.json": numbered(900)}).log_row("planned")
    assert repo.staged("Plan the stock\n\n- stock: count\n- " + SUBJECT).outcome == ("planning",)
    assert repo.write({"README.md": "x\n"}).staged("Plan the stock").outcome == ("unplanned", "subject")


def test_only_the_commit_that_adds_the_config_may_carry_the_set_up(repo):
    set_up = {".pre-commit-config.yaml": "repos: []\n", ".claude/settings.json": "{}\n", "work/LOG.md": "x\n"}
    assert repo.write(set_up | {".onplan.yaml": "log: {path: work/LOG.md}\n"}).staged("Adopt").outcome == ("planning",)
    repo.land("Adopt")
    repo.append(".onplan.yaml", "allow: []\n").append(".claude/settings.json")
    assert repo.staged("Adopt again").outcome == ("unplanned", "subject")


def test_a_broken_config_blocks_all_but_its_repair(make):
    repo = make(config="presett: strict\n")
    repo.do_task().staged().expect(2, ".onplan.yaml:1", "did you mean preset")
    repo.land()
    repo.check("HEAD").expect(2, "is broken")
    repo.onplan("status").expect(2, "presett")
    assert repo.write({".onplan.yaml": "preset: strict\n"}).staged("Repair").outcome == ("planning",)


@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        ("{paths: ['*.lock']}", "exempt"),
        ("{paths: ['*.lock'], subject: '^Bump ', author: '^test@example'}", "exempt"),
        ("{paths: ['*.lock'], subject: '^Release'}", "unplanned"),
        ("{paths: ['*.lock'], author: bot}", "unplanned"),
        ("{paths: [docs/], subject: '^Bump '}", "unplanned"),
    ],
)
def test_exemptions(make, entry, kind):
    repo = make(config=f"exempt: [{entry}]").write({"uv.lock": "x\n"})
    assert repo.staged("Bump it").kinds == [kind]
    repo.land("Bump it")
    assert repo.check("HEAD").kinds == [kind]


def test_a_shared_subject_is_decided_by_branch_then_files(make):
    twins = {
        "docs/plans/other-branch.md": front_matter("Fix", branch="other", modify="src/cart.py"),
        "docs/plans/cart.md": front_matter("Fix", modify="src/cart.py"),
        "docs/plans/stock.md": front_matter("Fix", modify="src/stock.py"),
        "docs/plans/stock-again.md": front_matter("Fix", modify="src/stock.py"),
    }
    repo = make(files=twins | {LOG: None})
    result = repo.append("src/cart.py").staged("Fix")
    assert (result.outcome, result.json["commits"][0]["task"]["id"]) == (("task",), "cart")
    repo.land("Fix")
    repo.stray().staged("Fix").expect(1, "fits 2 tasks equally: stock-again, stock")
    assert repo.staged("Fix", "--task", "stock").outcome == ("task",)


@pytest.mark.parametrize("subject", ["The shop (#9)", SUBJECT])
def test_a_squash_is_held_to_its_tasks_together(make, subject):
    repo = make(files=STOCK)
    repo.do_task().stray().log_row("shop/02-stock").land(f"{subject}\n\n* {SUBJECT}\n\n* stock: count\n")
    result = repo.check("HEAD")
    assert (result.outcome, len(result.json["commits"][0]["tasks"])) == (("task",), 2)
    assert "once" in repo.stray().staged("stock: count").found()
    repo.write({"x.py": "x\n", LOG: LOG_TEXT}).log_row().git("add", "-A")
    repo.git("commit", "-q", "--amend", "--no-edit")
    assert repo.check("HEAD").found() == [f"log-row {LOG}", "scope x.py"]


def test_a_squash_made_by_rebase(make):
    repo = make(files=STOCK).do_task().stray().log_row("shop/02-stock")
    assert repo.staged(f"{SUBJECT}\n\nWhy.\n\nstock: count").outcome == ("task",)


def test_a_body_that_only_mentions_another_task(make):
    assert make(files=STOCK).do_task().staged(f"{SUBJECT}\n\nNext:\n- stock: count").outcome == ("task",)


def test_git_merge_squash_onto_the_default_branch(repo):
    repo.do_task().land()
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "cart")
    assert repo.check("-F", ".git/SQUASH_MSG").outcome == ("task",)


def test_reverts(repo):
    target = repo.do_task().land()
    repo.write({"src/cart.py": "first = 0\n" + repo.read("src/cart.py")}).land(FOLLOW_UP)
    repo.git("revert", "-n", target)
    message = f"Undo\n\nThis reverts commit {target[:9]}."
    repo.git("checkout", "HEAD", LOG)
    assert repo.staged(message).outcome == ("revert",)
    assert repo.append("src/cart.py").staged(message).kinds == ["unplanned"]
    assert repo.write({"src/cart.py": "first = 0\n" + numbered(10)}).stray().staged(message).kinds == ["unplanned"]


def test_naming_a_log_only_commit_does_not_free_the_log(repo):
    message = f"Undo\n\nThis reverts commit {repo.log_row('note').land('A note')}."
    assert repo.write({LOG: LOG_TEXT}).staged(message).outcome == ("revert",)
    assert repo.write({LOG: "# Log\n"}).staged(message).code == 1


def diverged(repo, ours, theirs):
    repo.write(theirs).land("Theirs")
    repo.git("switch", "-q", "main")
    repo.write(ours).land("Ours")
    repo.run("git", "merge", "--no-commit", "cart")
    return repo


def both_verdicts(repo):
    staged = repo.staged("Merge")
    before = repo.land("Merge") and repo.snapshot()
    stored = repo.check("HEAD")
    assert (staged.outcome, staged.found("warning")) == (stored.outcome, stored.found("warning"))
    assert repo.snapshot() == before
    return stored


def test_a_merge_is_held_to_gits_own(repo):
    diverged(repo, {"src/cart.py": "first = 0\n" + numbered(10)}, {"src/cart.py": numbered(11), "a.py": numbered(600)})
    assert both_verdicts(repo.stray()).outcome == ("merge", "scope src/stock.py")


def test_a_merge_that_drops_one_side(repo):
    diverged(repo, {"b.py": "b\n"}, {"a.py": "a\n"}).write({"a.py": None})
    assert both_verdicts(repo).found() == ["scope a.py"]


def test_a_resolved_conflict_only_warns_but_the_log_keeps_both_sides(repo):
    ours, theirs = (
        {"src/cart.py": f"{side}\n", LOG: LOG_TEXT + f"| {side} | x | y |\n"} for side in ("ours", "theirs")
    )
    diverged(repo, ours, theirs).check("-m", "Merge").expect(2, "unresolved merge conflict")
    result = both_verdicts(repo.write(ours))
    assert (result.found(), result.found("warning")) == ([f"log-row {LOG}"], ["scope src/cart.py"])


def test_two_sides_that_pass_the_limit_together(make):
    repo = make(files={"src/cart.py": numbered(499)})
    diverged(repo, {"src/cart.py": "first = 0\n" + numbered(499)}, {"src/cart.py": numbered(500)})
    assert both_verdicts(repo).found() == ["line-limit src/cart.py"]


def test_an_octopus(repo):
    for name in ("a", "b", "main"):
        repo.git("switch", "-q", *(["main"] if name == "main" else ["-c", name, "main"]))
        repo.write({f"{name}.py": name}).land(name)
    repo.git("merge", "-q", "--no-commit", "a", "b")
    assert both_verdicts(repo.stray()).outcome == ("merge", "scope src/stock.py")


def test_among_many_plans_the_stored_index_changes_nothing(make):
    filler = "\n## Steps\n\n" + "Do a thing.\n" * 300
    others = {f"docs/plans/other/{n}.md": f"Commit subject: other {n}\n\nFiles: `o{n}.py`\n{filler}" for n in range(40)}
    others["docs/plans/wide.md"] = "Commit subject: `wide: café`\nFiles: `w.py`\n".encode("utf-16")
    others["docs/plans/wrapped.md"] = "Commit subject: `wrapped over\nlines`\nFiles: `w.py`\n"
    repo = make(files=others | {LOG: None, PLAN_PATH: None}).write({"w.py": "w\n"})
    for _ in ("without the stored index", "with it"):
        assert repo.staged("wide: café").outcome == ("task",)
        assert repo.staged("other 7").found() == ["diff-stat o7.py", "scope w.py"]
        assert repo.check().json["commits"][0]["task"]["id"] in ("wide", "wrapped")
        assert repo.staged("wrapped over lines").outcome == ("task",)
        assert repo.staged(f"Nothing like it\n\nPlan-Task: {TASK}").outcome == ("unplanned", "subject")
    assert (repo.root / CACHE).exists()


def test_an_empty_commit(repo):
    assert repo.staged("Start CI again").outcome == ("exempt",)
    assert repo.staged("Start CI again\n\nPlan-Task: nope").outcome == ("unplanned", "subject")
    assert "diff-stat src/totals.py" in repo.staged().found()


@pytest.mark.parametrize(
    ("files", "subject", "words"),
    [
        (
            {"uv.lock": "x\n", "src/a.py": "a\n"},
            "Bump it",
            "line 2 of the config would fit, but its paths leave out src/a.py",
        ),
        ({"uv.lock": "x\n"}, "Raise it", "but the subject does not match `^Bump `"),
        ({"NEWS": "x\n"}, "News", "but the author Test <test@example.com> does not match `bot`"),
    ],
)
def test_a_commit_that_nearly_fits_an_exemption_is_told_what_missed(make, files, subject, words):
    repo = make(
        config="exempt:\n- {paths: ['*.lock'], subject: '^Bump '}\n- {paths: [NEWS], author: bot, subject: News}\n"
    )
    repo.write(files).staged(subject).expect(1, words)


PACKET = dict.fromkeys(
    ["review/1/build.md", "review/1/build.patch", "review/1/candidate-manifest.sha256"], numbered(600)
)


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        (STOCK | {"docs/specs/stock.md": "Why.\n", "docs/stock-design.md": "How.\n"}, "planning"),
        (
            {"docs/plans/b.md": front_matter("b", create="b.py") + "See [why](../why.md).", "docs/why.md": "w\n"},
            "planning",
        ),
        ({"docs/specs/stock.md": "With no plan.\n"}, "unplanned"),
        (STOCK | {"docs/specs/stock.py": "x = 1\n"}, "unplanned"),
        ({"docs/plans/b.md": front_matter("b", create="docs/design.md"), "docs/design.md": "The work.\n"}, "unplanned"),
        ({PLAN_PATH: None, "docs/archive/01-totals.md": PLAN + "\nDone.\n"}, "planning"),
        ({"docs/plans/given.py": None, "docs/archive/given.py": "g\n"}, "planning"),
        ({"docs/plans/given.py": None, "src/archive/given.py": "g\n"}, "unplanned"),
        ({"docs/plans/given.py": None, "docs/archive/given.py": "other\n"}, "unplanned"),
        (PACKET, "planning"),
        ({"review/1/build.patch": "alone\n"}, "unplanned"),
    ],
    ids=range(11),
)
def test_what_travels_with_plans(make, files, kind):
    assert make(files={"docs/plans/given.py": "g\n"}).write(files).staged("Keep the books").kinds == [kind]


def test_an_exemption_may_stand_beside_a_plan_which_is_still_checked(make):
    repo = make(config="exempt: [{paths: [site/]}]").write(
        {"site/a.html": "a\n", "docs/plans/b.md": "Commit subject: b\n"}
    )
    assert repo.staged("Plan b").outcome == ("exempt", "plan docs/plans/b.md")


def test_status_and_once_go_by_the_classifier(make):
    second = front_matter("stock: count", modify=["src/stock.py", "src/cart.py"])
    repo = make(files={"docs/plans/stock.md": second})
    repo.stray().land("cart: add up the total")
    assert repo.states() == {TASK: "open", "stock": "open"}
    near_miss = repo.do_task().land("cart: adds up the totals\n\nNext:\n- stock: count")
    assert repo.states() == {TASK: "done", "stock": "open"}
    repo.append("src/cart.py").staged().expect(1, f"already has its commit: {near_miss[:10]}")
    assert repo.stray().log_row("stock").staged("stock: count").findings == []


def test_twins_on_two_branches_keep_their_own_commits(make):
    twins = {f"docs/plans/{name}.md": front_matter("Fix", branch=name, modify="src/cart.py") for name in ("a", "cart")}
    repo = make(None, files=twins | {LOG: None})
    repo.append("src/cart.py").land("Fix")
    assert repo.states() == {"a": "open", "cart": "done"}


def test_a_plan_written_over_or_a_namesake_does_not_inherit_commits(make):
    repo = make(None, files={"docs/plans/m1/docs.md": "# First\n" + front_matter("Docs", create="a.md"), LOG: None})
    repo.write({"a.md": "a\n"}).land("Docs")
    repo.write(
        {"docs/plans/m1/docs.md": None, "docs/plans/m2/docs.md": "# Second\n" + front_matter("Docs", create="b.md")}
    )
    repo.land("Plan the next milestone")
    assert repo.write({"b.md": "b\n"}).staged("Docs").findings == []


@pytest.mark.parametrize(("before", "outcome"), [("Old.\n", ("unplanned", "subject")), (None, ("planning",))])
def test_rewriting_a_readme_that_a_new_plan_mentions_is_not_planning(make, before, outcome):
    repo = make(files={"README.md": before})
    repo.write({"docs/plans/b.md": front_matter("b", create="b.py") + "See README.md.\n", "README.md": "New.\n"})
    assert repo.staged("Keep the books").outcome == outcome


def test_a_shared_subject_with_the_same_files_is_decided_by_the_new_row(make):
    repo = make(files={f"docs/plans/{name}.md": front_matter("Fix", modify="src/stock.py") for name in "ab"})
    result = repo.stray().log_row("b").staged("Fix")
    assert (result.outcome, result.json["commits"][0]["task"]["id"]) == (("task",), "b")


def test_a_shared_subject_goes_to_the_task_that_misses_no_file(make):
    lists = {"both": ["src/stock.py", "src/cart.py"], "one": ["src/stock.py"]}
    twins = {f"docs/plans/{name}.md": front_matter("Fix", modify=paths) for name, paths in lists.items()}
    result = make(files=twins | {LOG: None}).stray().staged("Fix")
    assert (result.outcome, result.json["commits"][0]["task"]["id"]) == (("task",), "one")


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        ({}, {PLAN_PATH: None, "docs/manual/01-totals.md": PLAN}, ("unplanned", "subject")),
        ({"docs/specs/old.md": "Why.\n"}, STOCK | {"docs/specs/old.md": None}, ("unplanned", "subject")),
        (PACKET, dict.fromkeys(PACKET), ("planning",)),
    ],
    ids=["a plan moved to no archive", "a spec deleted", "a packet deleted"],
)
def test_what_a_planning_commit_may_move_or_delete(make, before, after, outcome):
    assert make(files=before).write(after).staged("Keep the books").outcome == outcome


def test_an_exempt_page_does_not_become_planning_by_moving_to_an_archive(make):
    repo = make(config="exempt: [{paths: [site/]}]\n", files={"site/use.md": "u\n"})
    repo.write({"site/use.md": None, "src/archive/use.md": "u\n"})
    assert repo.staged("Archive it").outcome == ("unplanned", "subject")
