"""The proof in `review` and `ci`, and `init`'s offer of it."""

import pytest

from onplan.config import parse_config
from onplan.prove import runners
from proofs import HALF_TESTED, WRONG, project
from repos import PROJECT

NOTE = "this branch of `reserve` can be skipped, and no test of the changed files fails"


def test_each_format_of_a_review_has_the_note_beside_its_line(tmp_path):
    repo = project(tmp_path, HALF_TESTED)
    text = repo.onplan("review", "--prove", "--html", tmp_path / "page.html").expect(0, "Nothing blocks the merge").out
    assert f"       v  [unpinned] {NOTE}\n    6  +      if wanted > have:" in text
    assert 'data-n=6 id="file-0-new-6"' in (tmp_path / "page.html").read_text()
    repo.onplan("review", "--prove", "--format", "markdown").expect(0, f"!   [unpinned] {NOTE}\n+       if wanted")


def test_a_failing_test_blocks_the_review_and_fails_the_job_in_every_format(tmp_path):
    repo = project(tmp_path, WRONG)
    review = repo.onplan("review", "--prove", "--format", "json").expect(0).json
    assert (review["ok"], review["ready"], review["proof"]["ok"]) == (True, False, False)
    job = repo.onplan("ci", "--base", "main", "--prove", "--format", "json").expect(1)
    assert job.found() == ["test-failing tests/test_stock.py"]
    assert job.json["proof"]["notes"] == review["proof"]["notes"]


def test_on_github_each_note_is_a_notice_and_in_the_summary(tmp_path):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    result = project(tmp_path, HALF_TESTED).onplan("ci", "--base", "main", "--prove", **env)
    result.expect(0, "::notice file=depot/stock.py,line=6,title=onplan unpinned::")
    assert "What the tests do not show" in (tmp_path / "summary").read_text()


def test_a_proof_that_cannot_tell_is_no_pass(tmp_path):
    repo = project(tmp_path, HALF_TESTED, run="true {report}")
    repo.onplan("review", "--prove").expect(0, "Not ready to merge: the proof could not tell", "wrote no report")
    repo.onplan("ci", "--base", "main", "--prove").expect(2, "could not tell")


def test_an_empty_range_has_nothing_to_prove(tmp_path):
    repo = project(tmp_path, HALF_TESTED)
    repo.git("switch", "-q", "main")
    repo.onplan("prove").expect(0, "The range is empty", "nothing to prove")


@pytest.mark.parametrize(
    ("files", "runner", "setup"),
    [
        ({"tests/test_a.py": ""}, runners.PYTEST, None),
        ({"test_a.py": ""}, runners.PYTEST, None),
        ({"package.json": '{"devDependencies": {"vitest": "3"}}', "package-lock.json": ""}, runners.VITEST, "npm ci"),
        ({"package.json": '{"scripts": {"test": "node --test"}}'}, runners.NODE, None),
        ({"Cargo.toml": ""}, runners.NEXTEST, None),
        ({"go.mod": ""}, runners.GO, None),
    ],
)
def test_init_sets_the_lines_that_the_manual_gives(empty, files, runner, setup):
    empty.write(files).land("Start")
    empty.onplan("init", "--tests").expect(0, f"Set `gate` and `prove` for {runner.name}")
    config = parse_config(empty.read(".onplan.yaml").encode())
    assert (config.gate_command, config.prove_command, config.prove_setup) == (runner.gate, runner.run, setup)
    assert f"  run: {runner.run}\n" in (PROJECT / "docs/proving.md").read_text("utf-8")


def test_unasked_init_only_offers_them(empty):
    empty.write({"pytest.ini": ""}).land("Start")
    empty.onplan("init", "-y").expect(0, "Saw pytest", "uncomment")
    assert parse_config(empty.read(".onplan.yaml").encode()).prove_command is None
    assert f"# prove:\n#   run: {runners.PYTEST.run}\n" in empty.read(".onplan.yaml")
    empty.onplan("init", "-y").expect(0, f"add to .onplan.yaml:\n  gate:\n    run: {runners.PYTEST.gate}\n  prove:")
