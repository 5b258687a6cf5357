"""Real pushes to a bare remote, through pre-push and through pre-receive."""

import pytest

from repos import FOLLOW_UP, SUBJECT


@pytest.fixture(params=["pre-push", "pre-receive"])
def guarded(request, make):
    def build(**options):
        repo = make(**options)
        remote = repo.with_remote()
        (repo.onplan("install") if request.param == "pre-push" else remote.onplan("install", "--server")).expect(0)
        return repo

    return build


def push(repo, *args):
    return repo.run("git", "push", "origin", *args)


def test_every_ref_is_checked(guarded):
    repo = guarded()
    repo.git("switch", "-q", "-c", "a-notes")
    repo.write({"docs/plans/notes.md": "n\n"}).land("Notes")
    repo.git("switch", "-q", "cart")
    repo.do_task().stray().land()
    repo.git("tag", "-am", "A tag", "v1")
    push(repo, "a-notes", "cart").expect(1, "src/stock.py", "refused 1 of 2 commits")
    push(repo, "v1").expect(1, "src/stock.py")
    push(repo, "a-notes").expect(0)


def test_a_clean_push_prints_nothing(guarded):
    repo = guarded(config="preset: strict\n")
    repo.do_task().land()
    repo.append("src/totals.py").land(FOLLOW_UP)
    assert push(repo, "-q", "cart").expect(0).text == ""


def test_a_warning_is_printed_without_the_note_on_the_config(guarded):
    repo = guarded(config="preset: observe\n")
    repo.do_task().stray().land()
    assert "config:" not in push(repo, "cart").expect(0, "warning [scope]").text


def test_what_the_remote_has_is_not_judged_again(guarded, tmp_path):
    repo = guarded()
    repo.do_task().stray().land()
    repo.git("-C", str(tmp_path / "origin.git"), "fetch", "-q", str(repo.root), "cart:cart")
    repo.git("fetch", "-q")
    repo.append("src/totals.py").land(FOLLOW_UP)
    push(repo, "cart", "cart:copy").expect(0)


def test_force_pushes_deletions_tags_and_notes(guarded):
    repo = guarded()
    repo.do_task().land()
    push(repo, "cart").expect(0)
    repo.git("notes", "add", "-m", "A note")
    repo.git("tag", "blob", "HEAD:src/cart.py")
    repo.git("tag", "v1")
    assert "onplan" not in push(repo, "refs/notes/commits", "blob", "v1").expect(0).text
    repo.stray().git("commit", "-q", "--no-verify", "-a", "--amend", "--no-edit")
    push(repo, "--force", "cart").expect(1, "src/stock.py")
    push(repo, "HEAD:refs/notes/smuggled").expect(0)
    push(repo, "HEAD:main").expect(1, "src/stock.py")
    push(repo, ":cart").expect(0)


def test_the_default_branchs_config_judges(guarded):
    repo = guarded(config="preset: strict\n")
    repo.write({".onplan.yaml": "preset: observe\n"}).land("Loosen")
    push(repo, "cart").expect(0)
    repo.do_task().stray().land()
    push(repo, "cart").expect(1, "config: from main", "src/stock.py")


def test_the_pushed_branch_must_be_the_tasks(guarded):
    repo = guarded()
    repo.git("switch", "-q", "-c", "other")
    repo.do_task().land()
    push(repo, "other").expect(1, "[branch]")
    push(repo, "other", "other:cart").expect(0)


def test_a_broken_config_on_the_default_branch_blocks_all_but_its_repair(guarded):
    repo = guarded(config="preset: [\n")
    repo.do_task().land()
    push(repo, "cart").expect(1, "Push its repair first")
    repo.git("switch", "-q", "main")
    repo.write({".onplan.yaml": "preset: strict\n"}).land("Repair")
    push(repo, "main").expect(0)


def test_a_merge_is_redone_inside_the_quarantine(guarded):
    repo = guarded()
    repo.do_task().land()
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "cart")
    repo.stray().land("Merge")
    push(repo, "main").expect(1, "differs from git's own merge", "refused 1 of 2")


def test_a_push_to_a_url_and_an_earlier_hook_that_reads_the_input(make):
    repo = make(config="preset: strict\n")
    remote = repo.with_remote()
    repo.script(".git/hooks/pre-push", "cat > .git/seen")
    repo.onplan("install")
    repo.do_task().stray().land(SUBJECT)
    repo.run("git", "push", str(remote.root), "cart").expect(1, "config: from main", "refused 1 of 1 commit")
    assert repo.read(".git/seen").startswith("refs/heads/cart ")


def test_bad_input_and_the_wrong_kind_of_repository(repo):
    remote = repo.with_remote()
    remote.onplan("install").expect(2, "--server")
    remote.onplan("doctor").expect(1, "onplan install --server")
    remote.onplan("hook", "pre-receive", stdin="nonsense\n").expect(2, "cannot read this line")
    remote.onplan("hook", "pre-receive", stdin=f"{'0' * 40} {'1' * 40} refs/heads/x\n").expect(2, "is missing")
    repo.onplan("hook", "nope").expect(2, "usage")
    repo.onplan("hook", "--help").expect(0, "pre-receive")


def test_a_commit_that_several_refs_bring_is_on_the_first_branch_that_has_it(guarded):
    repo = guarded()
    repo.do_task().land()
    repo.git("tag", "a-tag")
    repo.git("switch", "-q", "-c", "later")
    repo.append("src/totals.py").land(FOLLOW_UP)
    push(repo, "a-tag", "cart", "later").expect(0)
