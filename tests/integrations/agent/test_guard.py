"""The agent hook blocks an edit just where the commit would be refused for it."""

import json

import pytest

from plans import GIVEN, GIVING, gsd
from repos import PLAN, PLAN_PATH, TASK, front_matter

PHASE = ".planning/phases/01-cart/"


def answer(repo, tool, **tool_input):
    return repo.onplan("hook", "agent", stdin=json.dumps({"tool_name": tool, "tool_input": tool_input}))


def patch(repo, *lines):
    return answer(repo, "apply_patch", command="\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


@pytest.fixture
def in_gsd(make):
    files = {PHASE + "01-01-PLAN.md": gsd("[a.py]"), PHASE + "01-CONTEXT.md": "Notes\n"}
    repo = make(config="plans: [.planning/, docs/plans/]\n", files=files)
    repo.onplan("start", "01-01").expect(0)
    return repo


def test_a_new_plan_among_a_tools_own_files(in_gsd):
    answer(in_gsd, "Write", file_path=PHASE + "01-01-SUMMARY.md", content="Done\n").expect(0)
    answer(in_gsd, "Write", file_path=PHASE + "01-02-PLAN.md", content=gsd("[c.py]")).expect(2, "sets the rules")


def test_a_tools_file_may_be_moved_but_not_deleted(in_gsd):
    notes = PHASE + "01-CONTEXT.md"
    patch(in_gsd, f"*** Delete File: {notes}").expect(2, "records may only be added, changed or moved")
    patch(in_gsd, f"*** Update File: {notes}", f"*** Move to: {PHASE}01-NOTES.md").expect(0)


def test_the_given_file_of_another_task(make):
    own = front_matter("tidy", modify=["src/cart.py", "docs/plans/"])
    repo = make(GIVING, files={GIVEN: "assert\n", "docs/plans/tidy.md": own})
    repo.onplan("start", "tidy").expect(0)
    answer(repo, "Write", file_path="docs/plans/notes.txt", content="x\n").expect(0)
    answer(repo, "Write", file_path=GIVEN, content="x\n").expect(2, "sets the rules")


def test_a_copy_must_have_the_given_line_ends_and_take_no_patch(make):
    repo = make(GIVING, files={GIVEN: "a\r\nb\r\nc\r\n"})
    repo.onplan("start", TASK).expect(0)
    answer(repo, "Write", file_path="tests/totals.rs", content="a\r\nb\r\nc\r\n").expect(0)
    answer(repo, "Write", file_path="tests/totals.rs", content="a\nb\nc\n").expect(2, "byte for byte")
    repo.write({"tests/totals.rs": "a\r\nb\r\nc\r\n"})
    patch(repo, "*** Update File: tests/totals.rs", "@@", "-a", "@@", "-c").expect(2, "byte for byte")


def test_a_tick_with_a_blank_line(make):
    repo = make(PLAN + "\n## Steps\n\n- [ ] One\n- [ ] Two\n")
    repo.onplan("start", TASK).expect(0)
    answer(repo, "Edit", file_path=PLAN_PATH, old_string="- [ ] One\n", new_string="- [x] One\n\n").expect(0)
    patch(repo, f"*** Update File: {PLAN_PATH}", "-- [ ] Two", "+- [x] Two", "-- [ ] One", "+- [x] One").expect(0)
    patch(repo, f"*** Update File: {PLAN_PATH}", "-- [ ] Two", "-- [ ] One").expect(2, "sets the rules")
