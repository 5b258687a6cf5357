"""How the task lists of Kiro and OpenSpec are read."""

import pytest

from onplan.plan.reader import read_plan
from specs import ARCHIVED, SEATS, SEATS_TEXT, TICKETS, TICKETS_TEXT


def read(path, text):
    return read_plan(path, text.encode(), [])


def summary(path, text):
    plan = read(path, text)
    return [(task.id, task.title, task.is_optional, plan.is_ticked(task)) for task in plan.tasks]


TICKED = SEATS_TEXT.replace("[ ] 1.1", "[x] 1.1").replace("[ ]* 1.2", "[x]* 1.2").replace("[ ] 1.3", "[-] 1.3")


def test_each_box_but_a_group_is_a_task():
    assert summary(SEATS, TICKED) == [
        ("seats#1.1", "Keep a list of the seats", False, True),
        ("seats#1.2", "Try odd halls", True, True),
        ("seats#1.3", "Hold one for ten minutes", False, False),
        ("seats#2", "Free a seat again", False, False),
    ]
    assert [(file.path, file.required) for file in read(SEATS, TICKED).tasks[0].contract.files] == [
        ("src/seats.py", False)
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.replace("  ", "\t").replace("- [", "-\t["),
        lambda text: text.replace("- [", "* [").replace("]*", "]\\*"),
        lambda text: text.replace("- [", "+   [").replace("\n", "\n\n"),
        lambda text: text.replace("  - [", "- [").replace("[x]", "[X]").replace("] ", "]\xa0"),
    ],
)
def test_a_list_is_the_same_however_it_is_saved(saved):
    assert summary(SEATS, saved(TICKED)) == summary(SEATS, TICKED)


def test_a_starred_group_makes_its_boxes_optional_only_in_kiro():
    text = "- [ ]* 1. Extras\n- [ ] 1.1 One\n- [ ] 10. Ten\n"
    assert [task.is_optional for task in read(SEATS, text).tasks] == [True, False]
    assert [task.is_optional for task in read(TICKETS, text).tasks] == [False, False]


def test_a_box_with_no_number_goes_by_its_words_and_one_in_a_fence_is_none():
    text = "- [ ] Run the tests\n- [x] Show `[ ]` as empty, in every list\n- [ ] Run the tests\n"
    text += "```\n- [ ] No\n```\n- [a](b)\n"
    assert [(name.partition("#")[2], is_ticked) for name, _, _, is_ticked in summary(TICKETS, text)] == [
        ("run-the-tests", False),
        ("show-as-empty-in", True),
        ("run-the-tests-2", False),
    ]


def test_an_id_outlives_archiving_and_names_its_subproject():
    paths = (TICKETS, f"{ARCHIVED}/tasks.md", f"web/{TICKETS}")
    assert [read(path, TICKETS_TEXT).tasks[0].id for path in paths] == ["add-tickets#1.1"] * 2 + ["web/add-tickets#1.1"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("### Task 1: A\n\n**Files:**\n- Modify: `a.py`\n\n- [ ] 1.1 Do it\n", "superpowers"),
        ("**Commit subject:** `a`\n\n## Files\n\n- Modify: `a.py`\n\n- [ ] 1.1 Do it\n", "main"),
        ("- [ ] 1.1 Do it\n\n```onplan\nsubject: a\nmodify: [a.py]\n```\n", "main"),
    ],
)
def test_a_list_that_was_a_plan_before_stays_that(text, name):
    assert [task.format_name for task in read(TICKETS, text).tasks] == [name]


def test_a_bmad_spec_gives_its_execution_list_and_not_its_code_map():
    text = "## Code Map\n\n- `b.py` -- has it\n\n## Tasks & Acceptance\n\n"
    text += "**Execution:**\n- [ ] `a.py` -- call `b.py` -- once\n"
    (task,) = read("_bmad-output/spec-1-2-a.md", text).tasks
    assert [file.path for file in task.contract.files] == ["a.py"]
