"""What a range may rely on is the same at the server, at pre-push, in `ci` and in `check`."""

import pytest

from plans import GIVEN, GIVING
from repos import LOG, PLAN, PLAN_PATH, SUBJECT, TASK, WIDER_PLAN, Repo, front_matter, numbered, remove

STRICT = "preset: strict\n"


def outcomes(repo, server, *words):
    """Whether each layer accepts HEAD for the branch `cart`. They must agree."""
    repo.onplan("install").expect(0)
    server.onplan("install", "--server").expect(0)
    results = [
        repo.onplan("check", "origin/main..HEAD"),
        repo.onplan("ci"),
        repo.run("git", "push", "--dry-run", "origin", "HEAD:refs/heads/cart"),
        repo.run("git", "push", "--no-verify", "origin", "HEAD:refs/heads/cart"),
    ]
    for result in results:
        result.expect(results[0].code, *words)
    return results[0].code


@pytest.mark.parametrize("config", [None, STRICT])
def test_a_config_that_the_range_brings_does_not_judge_it(make, config):
    repo = make(config=config)
    server = repo.with_remote()
    repo.write({".onplan.yaml": "preset: observe\n"}).land("Loosen")
    repo.stray().land("Tidy")
    assert outcomes(repo, server, "[subject]", "config: ") == 1
    repo.git("push", "-q", "origin", "HEAD~:main")
    assert outcomes(repo, server) == 0


def test_where_nothing_governs_the_range_may_adopt_onplan(make):
    repo = make(None)
    server = repo.with_remote()
    repo.stray().land("Before there were plans")
    repo.write({".onplan.yaml": "plans: [todo/]\nplans_from: [main]\n", "todo/a.md": PLAN}).land("Adopt")
    repo.do_task().stray().land()
    assert outcomes(repo, server, "[scope] src/stock.py") == 1


def test_removing_the_plans_sets_nothing_aside(repo):
    server = repo.with_remote()
    removal = repo.write({PLAN_PATH: None}).land("Remove the plans")
    repo.stray().land("Rework")
    repo.git("revert", "--no-edit", removal)
    assert outcomes(repo, server, "error [subject]") == 1


@pytest.mark.parametrize("files", [{".onplan.yaml": STRICT, ".github/workflows/new.yml": "x\n"}, {"src/new.py": "x\n"}])
def test_an_orphan_branch_is_governed_and_adopts_nothing(make, files):
    repo = make(config=STRICT)
    server = repo.with_remote()
    repo.git("switch", "-q", "--orphan", "side")
    repo.write(files).land("Begin again")
    repo.git("switch", "-q", "cart")
    repo.git("merge", "-q", "--allow-unrelated-histories", "--no-edit", "side")
    assert outcomes(repo, server, "error [subject]") == 1


def test_the_first_adoption_carries_no_source_as_its_log(repo):
    result = repo.write({".onplan.yaml": "log: {path: src/new.py}\n", "src/new.py": numbered(9)}).staged("Adopt")
    assert result.outcome == ("unplanned", "subject")


@pytest.mark.parametrize("ref", ["refs/merge-requests/1/head", "refs/notes/x", "refs/tags/v\u2028{}"])
def test_only_branches_and_tags_vouch_for_a_commit(repo, ref):
    server = repo.with_remote()
    stray = repo.stray().land("Tidy")
    server.git("fetch", "-q", str(repo.root), f"{'main' if 'tags' in ref else 'cart'}:{ref.format(stray)}")
    assert outcomes(repo, server, "[subject]") == 1


def test_pre_push_does_not_judge_what_any_remote_has(repo, tmp_path):
    repo.with_remote()
    repo.git("remote", "add", "upstream", str(Repo(tmp_path / "upstream.git").init("--bare").root))
    repo.stray().land("Upstream's own release")
    repo.git("push", "-q", "upstream", "cart:main")
    repo.do_task().land()
    repo.onplan("install")
    repo.run("git", "push", "origin", "cart").expect(0)


def test_a_detached_default_branch(make):
    repo = make(config=STRICT)
    repo.git("switch", "-q", "main")
    before = repo.git("rev-parse", "HEAD")
    repo.stray().land("Tidy")
    repo.write({".onplan.yaml": "preset: observe\n"}).land("Loosen")
    repo.with_remote()
    for _ in ("on the branch", "detached"):
        for options in ([], ["--base", "origin/main"], ["--branch", "main"]):
            repo.real("ci", *options).expect(2, "cannot tell the range", "--base")
        repo.real("ci", "--base", before).expect(1, "error [subject]", f"at {before[:10]}")
        repo.git("switch", "-q", "--detach")
    repo.git("switch", "-q", "-c", "fresh")
    repo.real("ci").expect(0, "the range is empty")
    repo.real("ci", "--base", "origin/gone").expect(2, "git fetch origin +refs/heads/gone:refs/remotes/origin/gone")


OWN = {"docs/plans/own.md": front_matter("stock: rework", modify="src/stock.py")}


def test_with_plans_from_an_implementer_cannot_write_its_own_plan(make):
    repo = make(config="plans_from: [main]\n")
    server = repo.with_remote()
    plan = repo.write(OWN).land("Plan my own")
    result = repo.stray().log_row("own").staged("stock: rework")
    assert result.expect(0, "the push will be refused").found("warning") == ["subject"]
    repo.land("stock: rework")
    assert outcomes(repo, server, "not among the reviewed plans") == 1
    repo.git("push", "-q", "origin", f"{plan}:refs/heads/main")
    assert outcomes(repo, server) == 0


def test_a_reviewed_branch_counts_as_it_was_before_the_push(make):
    repo = make(config="plans_from: [main, 'c*']\n")
    server = repo.with_remote()
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    repo.do_task().stray().land()
    assert outcomes(repo, server, "[scope] src/stock.py") == 1
    repo.git("push", "-q", "origin", "HEAD~:refs/heads/cart")
    assert outcomes(repo, server) == 0


def test_reviewed_plans_need_not_be_on_the_branch_and_do_not_claim_older_commits(make):
    repo = make(None, "plans_from: [main]\n")
    repo.git("switch", "-q", "main")
    repo.append("src/cart.py").land()
    repo.git("branch", "-f", "cart")
    repo.write({PLAN_PATH: PLAN}).land("Plan")
    repo.git("switch", "-q", "cart")
    first = repo.do_task().land()
    assert repo.check("main..cart").outcome == ("task",)
    repo.append("src/cart.py").write({LOG: repo.read(LOG)}).land(SUBJECT)
    repo.check("HEAD").expect(1, f"already has its commit: {first[:10]}")


@pytest.mark.parametrize(("names", "fetch"), [("[main, m1]", "refs/heads/m1:"), ("['release/*']", "refs/heads/*:")])
def test_a_reviewed_branch_that_the_clone_lacks(make, names, fetch):
    repo = make(config=f"plans_from: {names}\n")
    repo.with_remote()
    repo.do_task().land()
    repo.real("ci").expect(2, "plans_from names", "git fetch origin", fetch)


def test_a_range_that_is_already_on_the_reviewed_branch_cannot_use_a_plan_that_it_widened(make):
    repo = make(config="plans_from: [main]\n")
    repo.git("switch", "-q", "main")
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    repo.do_task().stray().land()
    assert repo.check("main~2..main").outcome == ("planning", "task", "scope src/stock.py")
    assert repo.check("main~..main").outcome == ("task",)


def test_with_plans_from_given_files_come_from_the_reviewed_branch(make):
    repo = make(GIVING, "plans_from: [main]\n", {GIVEN: "assert\n"})
    eased = repo.write({GIVEN: "pass\n"}).land("Ease the test")
    repo.do_task().write({"tests/totals.rs": "pass\n"}).land()
    assert repo.check("main..cart").outcome == ("planning", "task", "given-files tests/totals.rs")
    repo.git("branch", "-f", "main", eased)
    assert repo.check("main..cart").outcome == ("task",)


@pytest.mark.parametrize(("reviewed", "outcome"), [("[main]", ("unplanned", "subject")), ("[]", ("task",))])
def test_with_plans_from_a_commit_cannot_bring_its_own_plan_though_plan_edit_only_warns(make, reviewed, outcome):
    repo = make(config=f"plans_from: {reviewed}\nrules: {{plan-edit: warn}}\n")
    repo.write(OWN).stray().log_row("own").land("stock: rework")
    assert repo.check("main..cart").outcome == outcome


def test_where_the_target_has_no_config_the_commit_that_the_range_builds_on_gives_it(make):
    repo = make(config="exempt: [{paths: [NEWS]}]\n")
    repo.write({"NEWS": "n\n"}).land("News")
    repo.git("switch", "-q", "main")
    repo.write({".onplan.yaml": None}).land("Drop the config")
    assert repo.check("main..cart").outcome == ("exempt",)


def test_in_a_range_that_adopts_onplan_the_last_sound_config_judges_what_follows_a_broken_one(make):
    repo = make(None)
    repo.write({".onplan.yaml": "exempt: [{paths: [NEWS]}]\n"}).land("Adopt")
    repo.write({".onplan.yaml": "presett: strict\n"}).land("Break it")
    repo.write({"NEWS": "n\n"}).land("News")
    assert repo.check("main..cart").outcome == ("planning", "planning", "exempt", "plan .onplan.yaml")


def test_a_branch_that_plans_from_takes_out_again_need_not_be_in_the_clone(make):
    repo = make(config="plans_from: [main, m1, '!m*1']\n")
    repo.do_task().land()
    assert repo.check("main..cart").outcome == ("task",)


def test_a_reviewed_branch_that_the_server_does_not_have_yet_blocks_no_push(make):
    repo = make(config="plans_from: [main, m1]\n")
    repo.with_remote().onplan("install", "--server").expect(0)
    repo.do_task().land()
    repo.run("git", "push", "origin", "cart").expect(0)


def test_a_rewritten_reviewed_branch_is_judged_by_the_plans_of_its_earlier_tip(make):
    repo = make(config="plans_from: [main]\n")
    earlier = repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    repo.git("switch", "-q", "main")
    repo.do_task().stray().land()
    assert repo.check(f"{earlier}..main").outcome == ("task",)
    assert repo.check("main~..main").outcome == ("task", "scope src/stock.py")


def test_a_reviewed_branch_that_holds_only_one_line_of_the_range_does_not_vouch_for_it(make):
    repo = make(config="plans_from: [main]\n")
    base = repo.git("rev-parse", "HEAD")
    repo.write({"docs/plans/notes.md": "n\n"}).land("Notes")
    repo.git("switch", "-q", "main")
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    repo.git("switch", "-q", "cart")
    repo.git("merge", "-q", "--no-edit", "main")
    repo.do_task().stray().land()
    assert repo.check("main..cart").outcome == ("planning", "merge", "task")
    assert repo.check(f"{base}..cart").outcome == ("planning", "planning", "merge", "task", "scope src/stock.py")


def test_work_that_needs_the_config_of_its_own_push_passes_once_that_is_pushed_first(make):
    repo = make(config=STRICT)
    server = repo.with_remote()
    repo.write({".onplan.yaml": STRICT + "allow: [src/stock.py]\n"}).land("Let any task change the stock")
    repo.do_task().stray().land()
    assert outcomes(repo, server, "[scope] src/stock.py", "Push the config first") == 1
    repo.git("push", "-q", "origin", "HEAD~:main")
    assert outcomes(repo, server) == 0


def test_the_new_config_is_not_said_to_allow_what_could_not_be_checked_under_it(make):
    repo = make(config=STRICT)
    earlier = repo.git("rev-parse", "HEAD:src/stock.py")
    repo.write({".onplan.yaml": STRICT + "strays: {companions: warn}\n"}).land("Tolerate companions")
    repo.do_task().stray().land()
    remove(repo.root / ".git/objects" / earlier[:2] / earlier[2:])
    refused = repo.onplan("check", "main..cart", "--only", "scope").expect(1, "[scope] src/stock.py")
    assert "Push the config first" not in refused.text


def test_only_the_errors_that_the_new_config_would_mend_are_told_to_push_it(make):
    repo = make(config=STRICT)
    repo.write({".onplan.yaml": STRICT + "allow: [src/stock.py]\n"}).land("Let any task change the stock")
    repo.do_task().stray().write({"src/tip.py": "a\n"}).land()
    advice = {finding["path"]: finding["help"] for finding in repo.check("main..cart").findings}
    assert "land on main" in advice["src/stock.py"] and advice["src/tip.py"].startswith("Redo the commit")


def test_a_branch_that_only_has_an_older_config_is_not_told_to_push_that(make):
    repo = make(config=STRICT + "allow: [src/stock.py]\n")
    repo.git("switch", "-q", "main")
    repo.write({".onplan.yaml": STRICT}).land("Tighten")
    repo.git("switch", "-q", "cart")
    repo.do_task().stray().land()
    assert [finding["help"][:15] for finding in repo.check("main..cart").findings] == ["Redo the commit"]


@pytest.mark.parametrize("config", [STRICT, STRICT + "plans: [work/]\n"])
def test_moved_plans_are_told_to_list_the_new_folder_first_and_then_pass(make, config):
    repo = make(config=STRICT)
    server = repo.with_remote()
    moved = {PLAN_PATH: None, "work/totals.md": PLAN}
    repo.write(moved | {".onplan.yaml": config}).staged("Move the plans").expect(1, "First add work/ to `plans`")
    repo.git("reset", "-q", "--hard")
    repo.write({".onplan.yaml": STRICT + "plans: [docs/plans/, work/]\n"}).land("List the new folder")
    repo.git("push", "-q", "origin", "HEAD:main")
    repo.write(moved | {".onplan.yaml": STRICT + "plans: [work/]\n"}).land("Move the plans")
    assert outcomes(repo, server) == 0


def test_a_config_beside_unplanned_work_is_told_to_go_first(make):
    repo = make(config=STRICT).write({".onplan.yaml": "preset: observe\n"}).stray()
    repo.staged("Loosen and tidy").expect(1, "Commit the config on its own")


@pytest.mark.parametrize("config", [None, STRICT + "plans: [docs/plans/]\n"])
def test_a_finished_task_keeps_its_commit_once_its_old_folder_is_off_the_config(make, config):
    repo = make(config=config)
    done = repo.do_task().land()
    repo.write({".onplan.yaml": STRICT + "plans: [docs/plans/, work/]\n"}).land("List the new folder")
    moved = {PLAN_PATH: None, PLAN_PATH.replace("docs/plans/", "work/"): PLAN}
    repo.write(moved | {".onplan.yaml": STRICT + "plans: [work/]\n"}).land("Move the plans")
    repo.onplan("done", TASK).expect(0, done[:10])
    repo.append("src/totals.py").staged().expect(1, "already has its commit")
