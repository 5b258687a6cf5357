import pytest

from proofs import HALF_TESTED, OLD_TESTS, REFUSES, RESERVES, TESTS, project


def noted(tmp_path, work):
    notes = project(tmp_path, HALF_TESTED | work).onplan("review", "--format", "json").json["tasks"][0]["notes"]
    return [(note["kind"], note["line"]) for note in notes]


@pytest.mark.parametrize(
    ("code", "is_noted"),
    [
        ("if wanted == 4 and have == 9:\n        return 5", True),
        ("if wanted == 0:\n        return 5", False),
        ("if wanted == 6:\n        return 5", False),
        ("if wanted == 4:\n        return have", False),
    ],
)
def test_a_branch_that_plays_to_a_test(tmp_path, code, is_noted):
    work = {"depot/more.py": f"def reserve(have, wanted):\n    {code}\n    return have\n"}
    assert noted(tmp_path, work) == [("special-case", 2)] * is_noted


def test_a_new_test_that_a_later_one_hides(tmp_path):
    assert noted(tmp_path, {TESTS: OLD_TESTS + REFUSES.replace("refuses", "reserves") + RESERVES}) == [
        ("test-skipped", 8)
    ]


@pytest.mark.parametrize(
    ("comment", "is_noted"),
    [("assert stock.reserve(4, 4) == 0", True), ("assert that it works (for now) as well", False), ("expected", False)],
)
def test_an_assertion_that_is_commented_out_in_a_new_test(tmp_path, comment, is_noted):
    assert noted(tmp_path, {TESTS: f"{OLD_TESTS}{RESERVES}    # {comment}\n"}) == [("stub", 10)] * is_noted
