from hashlib import sha256

import pytest

from plans import GIVEN, GIVING
from repos import FOLLOW_UP, SUBJECT
from systems import LINKS


def test_a_given_file_is_copied_byte_for_byte(make):
    repo = make(GIVING, files={GIVEN: "assert\n"}).do_task()
    assert repo.staged().found() == ["diff-stat tests/totals.rs", "given-files tests/totals.rs"]
    assert repo.write({"tests/totals.rs": "assert\r\n"}).staged().found() == ["given-files tests/totals.rs"]
    assert repo.write({GIVEN: "assert\r\n"}).staged().found() == [
        "given-files tests/totals.rs",
        f"plan-edit {GIVEN}",
        f"scope {GIVEN}",
    ]
    assert repo.write({GIVEN: "assert\n", "tests/totals.rs": "assert\n"}).staged().outcome == ("task",)
    repo.land()
    assert repo.append("tests/totals.rs").staged(FOLLOW_UP).outcome == ("follow-up", "given-files tests/totals.rs")


def test_another_tasks_given_file_is_no_work_commits_to_change(make):
    files = {GIVEN: "assert\n", "docs/plans/shop/02-more.md": GIVING.replace(SUBJECT, "more")}
    repo = make(config="allow: [docs/]", files=files).do_task().append(GIVEN)
    assert repo.staged().found() == [f"plan-edit {GIVEN}"]


def test_a_given_folder(make):
    repo = make(GIVING.replace("`tests/totals.rs`", "`tests/`"), files={GIVEN: "assert\n"}).do_task()
    result = repo.write({"tests/totals.rs": "assert\n", "tests/own.rs": "x\n"}).staged()
    assert result.expect(1, "does not exist").found() == ["given-files tests/own.rs"]


def test_a_given_file_that_is_already_in_place_need_not_change(make):
    repo = make(GIVING, files={GIVEN: "assert\n", "tests/totals.rs": "assert\n"})
    assert repo.do_task().staged().outcome == ("task",)


@LINKS
def test_a_link_whose_target_is_the_given_text_is_no_copy(make):
    repo = make(GIVING, files={GIVEN: "assert"}).do_task()
    (repo.root / "tests").mkdir()
    (repo.root / "tests/totals.rs").symlink_to("assert")
    assert repo.staged().outcome == ("task", "given-files tests/totals.rs")


def test_a_task_of_several_commits_need_not_copy_a_given_file_in_its_first(make):
    plan = "---\nsubject: [one, two]\n---\n" + GIVING[GIVING.index("## Files") :]
    repo = make(plan, files={GIVEN: "assert\n"}).do_task()
    assert repo.staged("one").outcome == ("task",)
    assert repo.write({"tests/totals.rs": "pass\n"}).staged("one").outcome == ("task", "given-files tests/totals.rs")


def pointer_to(data):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{sha256(data).hexdigest()}\nsize {len(data)}\n"


@pytest.mark.parametrize(
    ("attributes", "given", "copy", "severity"),
    [
        ("tests/*.rs filter=lfs", "a\n", pointer_to(b"a\n"), None),
        ("tests/*.rs filter=lfs", "a\n", pointer_to(b"b\n"), "error"),
        ("tests/*.py filter=lfs", "a\n", pointer_to(b"a\n"), "error"),
        ("docs/** filter=lfs", pointer_to(b"a\n"), "a\n", None),
        ("tests/* text", "a\r\n", "a\n", None),
        ("tests/* text", "a\r\n", "b\n", "error"),
        ("*.py text", "a\r\n", "a\n", "error"),
        ("tests/* filter=secret", "a\n", "scrambled\n", "warning"),
    ],
    ids=range(8),
)
def test_a_copy_is_compared_in_the_form_that_git_stores_it(make, attributes, given, copy, severity):
    repo = make(GIVING, files={GIVEN: given, ".gitattributes": attributes + "\n"})
    findings = repo.do_task().write({"tests/totals.rs": copy}).staged().findings
    assert [(finding["rule"], finding["severity"]) for finding in findings] == [("given-files", severity)] * bool(
        severity
    )


def test_a_commit_cannot_bring_the_filter_that_would_excuse_it(make):
    repo = make(GIVING, "allow: [tests/.gitattributes]\n", {GIVEN: "a\n"})
    repo.do_task().write({"tests/totals.rs": "other\n", "tests/.gitattributes": "* filter=secret\n"})
    assert repo.staged().found() == ["given-files tests/totals.rs"]
