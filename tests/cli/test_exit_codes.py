"""Exit codes and output, through the real console script."""

import json

import pytest

from repos import PLAN_PATH, SUBJECT


def test_each_code_with_its_streams(repo):
    passed = repo.real("check", repo.do_task().land())
    refused = repo.real("check", repo.stray().land("Tidy"), "--format", "json")
    failed = repo.real("check", "nope")
    assert (passed.code, passed.out, passed.err) == (0, "onplan: ok: 1 commit checked\n", "")
    assert (refused.code, refused.json["ok"], refused.err) == (1, False, "")
    assert (failed.code, failed.out) == (2, "")
    assert failed.err == "onplan: error: unknown revision 'nope': this repository has no such commit\n"


def test_what_was_printed_before_exit_2_arrives(make):
    result = make("---\nsubject: a: b: [\n---\n").real("show", PLAN_PATH, "--format", "json")
    assert "not valid YAML" in result.expect(2).json["tasks"][0]["problems"][0]["message"]


def test_help_version_and_usage(empty):
    empty.real().expect(0, "check", "Exit codes")
    empty.real("--version").expect(0, "onplan 0.")
    empty.real("check", "--nope").expect(2, "usage: onplan check", "unrecognized")
    empty.real("-C", "nope", "status").expect(2, "cannot enter nope")
    empty.real("-C..", "status", "-C", "empty").expect(0)


@pytest.mark.parametrize(
    "words", [["-Crepo", "hook", "agent"], ["-C", ".", "hook", "-C=repo", "agent"], ["hook", "agent", "-Crepo"]]
)
def test_a_hook_takes_the_folder_in_every_form(repo, words):
    event = {"tool_name": "Bash", "tool_input": {"command": "git commit --no-verify"}}
    repo.real(*words, stdin=json.dumps(event), cwd="..").expect(2, "blocked")


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["pre-push", "--onyl", "scope"], 2, "unknown option --onyl"),
        (["commit-msg", "--only"], 2, "--only needs a value"),
        (["pre-push", "-C", "nope"], 2, "cannot enter nope"),
        (["agent", "--nope"], 0, "did nothing: unknown option"),
        (["lint", "-odd.md", "--", "--also.md"], 0, ""),
    ],
)
def test_a_hook_refuses_what_it_does_not_know(repo, words, code, said):
    repo.write({"-odd.md": "x\n"}).real("hook", *words).expect(code, said)


def test_the_message_limit_holds_on_standard_input(repo):
    repo.do_task().git("add", "-A")
    repo.real("check", "-F", "-", stdin=SUBJECT + "\n\n" + "word\n" * 220_000).expect(2, "message is too large")
