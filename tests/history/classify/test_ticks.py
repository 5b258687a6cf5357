"""Which commits are a box's, and what they may do to its spec."""

import pytest

from repos import block
from specs import ARCHIVED, CHANGE, FILES, SEATS, SPEC, STRICT, TICKETS, TICKETS_TEXT, spec_repo


@pytest.fixture
def repo(tmp_path):
    return spec_repo(tmp_path)


def test_work_belongs_to_each_box_that_it_ticks_and_may_change_any_file(repo):
    repo.tick(SEATS, "1.1").tick(TICKETS, "1.3").work().write({"README.md": "Seats\n"})
    assert repo.judged() == (["seats#1.1", "add-tickets#1.3"], [])


def test_a_trailer_and_the_ticks_add_up(repo):
    assert repo.tick(TICKETS, "1.2").work().judged("Work\n\nPlan-Task: add-tickets#1.1")[0] == [
        "add-tickets#1.1",
        "add-tickets#1.2",
    ]


def test_a_repository_gains_no_plans_by_having_the_folders(tmp_path):
    repo = spec_repo(tmp_path, config="preset: relaxed\n")
    assert repo.status()["tasks"] == []


@pytest.mark.parametrize(
    ("old", "new", "number"),
    [
        ("1.2 Print the price", "1.2 Show what it costs", "1.2"),
        ("- [x] 1.2 Print", "- [ ] 1.2 Round it\n- [x] 1.4 Print", "1.4"),
        ("- [x] 1.2 Print the price", "- [ ] 1.2 Round it\n- [x] 1.4 Print the price, in euros", "1.4"),
        ("- [x] 1.2 Print the price\n- [ ] 1.3", "- [ ] 1.2", None),
    ],
    ids=["reworded", "renumbered", "renumbered with a note", "removed, and the next moves up"],
)
def test_a_box_keeps_its_commit_by_its_words_or_else_its_number(repo, old, new, number):
    commit = repo.tick(TICKETS, "1.2").work().land("Price")
    repo.edit(TICKETS, old, new).land("Plan again")
    assert repo.commits() == ({f"add-tickets#{number}": [commit]} if number else {})


def test_a_new_change_does_not_inherit_the_commits_of_an_archived_namesake(repo):
    commit = repo.tick(TICKETS, "1.1").work().land("Number")
    repo.archive().land("Archive")
    repo.write({TICKETS: "- [ ] 1.1 Refund a ticket\n"}).land("Plan more")
    commits = {task["plan"]: task["commits"] for task in repo.status()["tasks"] if task["id"] == "add-tickets#1.1"}
    assert commits == {TICKETS: [], f"{ARCHIVED}/tasks.md": [commit]}
    repo.onplan("start", "add-tickets#1.1").expect(0, "Refund a ticket")


def test_boxes_that_were_ticked_before_are_not_ticked_again_by_a_move(repo):
    repo.tick(TICKETS, "1.1").tick(SEATS, "1.1").work().land("Begin")
    repo.tick(TICKETS, "1.2").archive().work().git("mv", SPEC, ".kiro/specs/chairs")
    assert repo.judged() == (["add-tickets#1.2"], [])


def test_a_box_that_is_done_again_after_a_revert_is_done(repo):
    repo.tick(TICKETS, "1.1").work().land("Number")
    repo.git("revert", "--no-edit", "HEAD")
    assert repo.states()["add-tickets#1.1"] == "open"
    repo.tick(TICKETS, "1.1").work().land("Number again")
    repo.onplan("done", "add-tickets#1.1").expect(0)


@pytest.mark.parametrize(
    ("path", "old", "new", "is_rewrite"),
    [
        (f"{CHANGE}/proposal.md", "tickets", "less", True),
        (f"{CHANGE}/specs/tickets/spec.md", "ADDED", "REMOVED", True),
        (f"{CHANGE}/proposal.md", ".\n", ".\r\n\r\n", False),
        (f"{SPEC}/requirements.md", "ten", "two", False),  # it is another spec's
        (TICKETS, "Mail the ticket", "Mail nothing", True),
        (TICKETS, "Number each ticket", "Number some", True),
        (TICKETS, "- [ ] 1.3 Mail the ticket\n", "", True),
        (TICKETS, "Mail the ticket\n", "Mail the ticket\n" + block(keys="forbid: [a]\n"), True),
        (SEATS, "[ ] 1.3", "[ ]* 1.3", True),
        (TICKETS, "Mail the ticket", "Mail the ticket (later)\n  - [ ] 1.3.1 By post\n- [ ] 1.4 Scan it", False),
    ],
)
@pytest.mark.parametrize("archives", [False, True])
def test_work_that_rewrites_what_it_was_to_do_gets_a_warning(repo, path, old, new, is_rewrite, archives):
    repo.tick(TICKETS, "1.1").edit(path, old, new).work()
    if archives:
        repo.archive()
    assert repo.judged() == (["add-tickets#1.1"], [f"plan-edit {path.rpartition('/')[2]}"] * is_rewrite)


def test_where_every_commit_needs_a_task_work_cannot_write_its_own_box(tmp_path):
    repo = spec_repo(tmp_path, config=STRICT).append(TICKETS, "- [x] 1.4 Whatever I like\n").work()
    assert repo.staged("Work").outcome == ("task", f"plan-edit {TICKETS}")
    assert repo.tick(TICKETS, "1.1").staged("Work").outcome == ("task",)


def test_a_block_holds_the_commit_that_ticks_its_box_also_while_archiving(tmp_path):
    checks = block("{file: src/hall.py, contains: price}", keys="forbid: [README.md]\n")
    repo = spec_repo(tmp_path, FILES | {TICKETS: TICKETS_TEXT.replace("price\n", "price\n" + checks)})
    repo.tick(TICKETS, "1.2").archive().work().write({"README.md": "x\n"})
    assert repo.staged("Work").outcome == ("task", "checks src/hall.py", "scope README.md")
