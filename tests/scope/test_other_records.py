"""The cards of Backlog.md, the boxes of spec-kit and BMAD's status file."""

import pytest

from repos import LOG, PLAN, PLAN_PATH, TASK

OWN, OTHER = "backlog/tasks/task-7 - Tips.md", "backlog/tasks/task-8 - Stock.md"
SPEC = "specs/002-till/tasks.md"
BOXES = "# Tasks\n\n- [ ] T001 Add tips in src/cart.py\n- [ ] T002 Count in src/stock.py\n"


def card(*paths, status="To Do", notes=""):
    files = "\n## Files to Modify\n\n" + "".join(f"- `{path}`\n" for path in paths) if paths else ""
    return f"---\nstatus: {status}\n---\n\n## Description\n\nDo it.\n{files}\n## Notes\n\n{notes}\n"


@pytest.fixture
def with_files(make):
    config = "plans: [backlog/, specs/, stories/]\nrules: {subject: warn}\n"
    return lambda files: make(config=config, files={PLAN_PATH: None, LOG: None} | files)


@pytest.fixture
def board(with_files):
    cards = {OWN: card("src/cart.py"), OTHER: card("src/stock.py"), "backlog/tasks/task-9 - Idea.md": card()}
    return with_files(cards | {"backlog/config.yml": "a: 1\n"}).append("src/cart.py")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("task-epic-3.1.4-Tips", "Add tips (task-epic-3.1.4)"),
        ("task-epic-3.1.4 - Tips", "feat(epic-3.1.4): tips"),
        *(("task-7 - Tips", f"Add tips\n\n{key}: TASK-7") for key in ("Task", "Tasks", "task-id")),
    ],
)
def test_each_way_to_name_a_card(with_files, name, message):
    repo = with_files({f"backlog/tasks/{name}.md": card("src/cart.py")})
    assert repo.append("src/cart.py").stray().staged(message).outcome == ("task", "scope src/stock.py")


@pytest.mark.parametrize("message", ["Add tips\n\nUnlike task-7, this is small.", "Add tips (task-7.1)"])
def test_a_mention_or_a_longer_id_names_no_card(board, message):
    assert board.staged(message).kinds == ["unplanned"]


@pytest.mark.parametrize(
    "files",
    [
        {"backlog/tasks/task-10 - Later.md": card("src/tax.py")},
        {"backlog/drafts/draft-1 - Maybe.md": card()},
        {OWN: card("src/cart.py", status="Done", notes="Tips are added last.")},
        {OWN: None, "backlog/completed/task-7 - Tips.md": card("src/cart.py", status="Done")},
        {OTHER: card("src/stock.py", status="Done")},
        {OTHER: card("src/stock.py", notes="**Files modified:**\n- `cart.py`")},
        {OTHER: card("src/stock.py", notes="- Update `docs/stock.md` later.")},
        {"backlog/tasks/task-9 - Idea.md": card("src/tax.py")},
    ],
    ids=["filed", "drafted", "own-done", "own-moved", "other-done", "other-notes", "other-sentence", "first-list"],
)
def test_the_upkeep_of_the_board_is_no_stray(board, files):
    assert board.write(files).staged("TASK-7 - Tips").findings == []


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({OWN: card("src/cart.py", "src/tax.py"), "src/tax.py": "a\n"}, [f"plan-edit {OWN}", "scope src/tax.py"]),
        ({OTHER: card("src/stock.py", "src/tax.py")}, [f"scope {OTHER}"]),
        ({OTHER: card()}, [f"scope {OTHER}"]),
        ({OTHER: None}, [f"scope {OTHER}"]),
        ({"backlog/config.yml": "a: 2\n"}, ["scope backlog/config.yml"]),
        ({"backlog/tasks/run.sh": "a\n"}, ["scope backlog/tasks/run.sh"]),
    ],
    ids=["own-widened", "other-widened", "other-emptied", "other-deleted", "settings", "script"],
)
def test_what_a_card_plans_is_still_held(board, files, found):
    assert board.write(files).staged("TASK-7 - Tips").found() == found


def test_a_card_that_says_done_is_not_open(with_files):
    repo = with_files({OWN: card("src/cart.py", status="Done"), OTHER: card("src/stock.py")})
    assert list(repo.states().values()) == ["done", "open"]
    repo.onplan("done", "task-7").expect(1)


def test_init_fits_a_board_though_one_card_looks_like_a_plan_of_ours(empty):
    empty.write({OWN: card("a.py"), OTHER: card("b.py"), "backlog/tasks/task-9 - Totals.md": PLAN}).land("Start")
    empty.onplan("init", "-y").expect(0, "preset: relaxed")


def test_two_tasks_with_one_id_are_reported(with_files):
    with_files({SPEC: BOXES.replace("T002", "T001")}).onplan("lint", SPEC).expect(0, "line 3 has the id T001 too")


def test_a_commit_belongs_to_the_task_whose_box_it_ticks(with_files):
    repo = with_files({SPEC: BOXES}).append("src/cart.py").stray()
    repo.write({SPEC: BOXES.replace("[ ] T001", "[X] T001")}).land("Be generous")
    result = repo.check("HEAD")
    task = result.json["commits"][0]["task"]["id"]
    assert task.endswith("T001") and result.found("warning") == ["scope src/stock.py"]
    repo.onplan("done", task).expect(0)


def test_a_tick_alone_is_no_evidence(with_files):
    repo = with_files({SPEC: BOXES})
    repo.write({SPEC: BOXES.replace("[ ]", "[x]")}).land("Tick the boxes")
    assert repo.check("HEAD").outcome == ("planning",)
    repo.onplan("done", SPEC).expect(1)


def test_ids_of_a_spec_that_is_not_here_name_no_finished_task(with_files):
    repo = with_files({SPEC: BOXES.replace("[ ]", "[x]")})
    assert repo.write({"src/mail.py": "a\n"}).staged("Send mail (T001)").kinds == ["unplanned"]
    assert repo.append("src/cart.py").staged("Mend the tips (T001)").kinds == ["task"]


def test_a_story_moves_along_in_the_sprint_status(with_files):
    story = "# Story 4.1: Tips\n\n## Dev Agent Record\n\n### File List\n\n- src/cart.py\n"
    repo = with_files({"stories/4-1-tips.md": story, "stories/sprint-status.yaml": "4-1-tips: in-progress\n"})
    repo.append("src/cart.py").write({"stories/sprint-status.yaml": "4-1-tips: review\n"})
    assert repo.staged("Story 4.1: tips").findings == []


@pytest.mark.parametrize(("mark", "state"), [*((m, "done") for m in "xX✓"), *((m, "open") for m in "~-!?/ ")])
def test_only_a_tick_ticks_a_box(make, mark, state):
    assert make(PLAN + f"\n## Steps\n\n- [x] Read\n- [{mark}] Write\n").states()[TASK] == state


def test_any_mark_may_be_put_in_a_box(make):
    repo = make(PLAN + "\n## Steps\n\n- [ ] Write\n").do_task()
    assert repo.write({PLAN_PATH: PLAN + "\n## Steps\n\n- [~] Write\n"}).staged().findings == []
