import json

import pytest

from events import github, gitlab, pull_request
from repos import FOLLOW_UP, numbered

ZEROS = "0" * 40


@pytest.fixture
def history(make):
    """main, then on `cart`: a loosened config, a task with a stray, and a good follow-up."""
    repo = make(config="preset: strict\n")
    repo.with_remote()
    base = repo.git("rev-parse", "HEAD")
    repo.write({".onplan.yaml": "preset: observe\n"}).land("Loosen")
    return repo, base, repo.do_task().stray().land(), repo.append("src/totals.py").land(FOLLOW_UP)


def test_github_pushes(history):
    repo, base, bad, tip = history

    def push(ref, before, **event):
        return github(repo, "push", {"ref": ref, "before": before, "after": tip} | event)

    push("refs/heads/cart", ZEROS).expect(1, f"range {base[:10]}..{tip[:10]}, on branch cart", "config: from main")
    push("refs/heads/cart", bad).expect(0, "ok: 1 commit checked")
    push("refs/heads/cart", bad, forced=True).expect(1, "of 3 commits")
    push("refs/heads/cart", "1" * 40, forced=True).expect(1, "of 3 commits", "git fetch origin 111")
    push("refs/tags/v1", ZEROS).expect(1, "of 3 commits")
    push("refs/heads/cart", tip, after=ZEROS, deleted=True).expect(0, "deleted", "nothing to check")
    push("refs/heads/cart", ZEROS, after=base).expect(0, "the range is empty")
    repo.git("push", "-q", "origin", "cart:main")
    push("refs/heads/main", base).expect(1, "of 3 commits")
    push("refs/heads/main", "1" * 40, forced=True).expect(2, "previous tip", f"git fetch origin {'1' * 40}")
    push("refs/heads/main", ZEROS).expect(0, "all history up to", "4 commits")
    github(repo, "schedule", {}, GITHUB_REF="refs/heads/main", GITHUB_SHA=tip).expect(0, "1 commit")


def test_github_annotations_summary_and_a_report_file(history, tmp_path):
    repo, base, _, tip = history
    summary, sarif = tmp_path / "summary.md", tmp_path / "out.sarif"
    summary.write_text("earlier\n")
    options = ("--format", "sarif", "--output", sarif)
    result = github(repo, "pull_request", pull_request(base, tip), *options, GITHUB_STEP_SUMMARY=str(summary))
    result.expect(1, "::error file=src/stock.py,line=21,title=onplan scope::")
    assert summary.read_text().startswith("earlier\n## onplan") and "src/stock.py" in summary.read_text()
    assert [r["ruleId"] for r in json.loads(sarif.read_text())["runs"][0]["results"]] == ["scope"]


def test_the_synthetic_merge_is_held_to_the_line_limit_only(make):
    repo = make(files={"src/cart.py": numbered(499)})
    tip = repo.do_task().land()
    repo.git("switch", "-q", "main")
    base = repo.write({"src/cart.py": "first = 0\n" + numbered(499)}).land("On main")
    repo.git("switch", "-q", "--detach")
    repo.git("merge", "-q", "--no-edit", "cart")
    merged = repo.git("rev-parse", "HEAD")
    result = github(repo, "pull_request", pull_request(base, tip), "--format", "json", GITHUB_SHA=merged)
    assert result.outcome == ("task", "merge", "line-limit src/cart.py")
    variables = {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": repo.git("rev-parse", "main~"),
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": tip,
    }
    assert gitlab(repo, **variables).outcome == result.outcome


def test_a_merge_queue_has_no_branch(history):
    repo, base, _, tip = history
    repo.git("switch", "-q", "--detach")
    repo.git("branch", "-D", "cart")
    event = {"merge_group": {"base_sha": base, "head_sha": tip, "base_ref": "refs/heads/main"}}
    result = github(repo, "merge_group", event, "--format", "json", GITHUB_REF="refs/heads/gh-readonly-queue/main/x")
    assert result.found() == ["scope src/stock.py"]


def test_gitlab(history):
    repo, base, bad, _ = history
    assert gitlab(repo, CI_COMMIT_BRANCH="cart", CI_COMMIT_BEFORE_SHA=ZEROS).found() == ["scope src/stock.py"]
    assert gitlab(repo, CI_COMMIT_BRANCH="cart", CI_COMMIT_BEFORE_SHA=bad).outcome == ("follow-up",)
    request = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": ""}
    assert gitlab(repo, CI_MERGE_REQUEST_TARGET_BRANCH_NAME="main", **request).found() == ["scope src/stock.py"]


def test_elsewhere(history):
    repo, _, bad, _ = history
    repo.onplan("ci").expect(1, "no CI provider", "config: from main")
    repo.onplan("ci", "--base", bad).expect(0, "1 commit")
    repo.onplan("ci", "--plans-from", "HEAD").expect(0, "config: from HEAD")
    repo.onplan("ci", "--base", "nope").expect(2, "unknown base")
    repo.git("remote", "remove", "origin")
    repo.git("branch", "-D", "main")
    repo.onplan("ci").expect(2, "--base")
    github(repo, "push", {"ref": "refs/heads/cart", "after": bad}).expect(2, "main is not in this clone")


def test_too_shallow_is_never_a_pass(history):
    repo, base, _, tip = history
    clone = repo.clone("--depth=1")
    for result in (
        github(clone, "pull_request", pull_request(base, tip)),
        github(clone, "push", {"ref": "refs/heads/cart", "before": ZEROS, "after": tip}),
        github(clone, "push", {"ref": "refs/heads/main", "before": base, "after": tip}),
        gitlab(clone, CI_MERGE_REQUEST_DIFF_BASE_SHA=base),
        clone.onplan("ci"),
    ):
        result.expect(2, "too shallow", "fetch-depth: 0", "GIT_DEPTH")


@pytest.mark.parametrize(("text", "words"), [("{", "not valid JSON"), ("[]", "not a JSON object"), ("{}", "its base")])
def test_a_bad_event(repo, text, words):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "pull_request"}
    repo.write({".git/event": text}).onplan("ci", GITHUB_EVENT_PATH=".git/event", **env).expect(2, words)
    repo.onplan("ci", **env).expect(2, "GITHUB_EVENT_PATH")
