"""`init`, `status`, `start`, `done` and `review` for a team that uses Kiro or OpenSpec."""

import pytest
import yaml

from repos import Repo, block
from specs import ARCHIVED, CHANGE, FILES, SEATS, SPEC, TICKETS, TICKETS_TEXT, SpecRepo, spec_repo


@pytest.fixture
def repo(tmp_path):
    return spec_repo(tmp_path)


@pytest.mark.parametrize(
    ("files", "plans"),
    [
        (FILES, [".kiro/specs/", "openspec/"]),
        ({"web/openspec/changes/add-tests/proposal.md": "Why\n"}, ["web/openspec/"]),
        ({f"{SPEC}/requirements.md": "What\n", f"examples/{TICKETS}": TICKETS_TEXT}, [".kiro/specs/"]),
    ],
)
def test_init_lets_a_young_repository_work_even_before_its_first_list(empty, files, plans):
    empty.write(files).land("Start")
    empty.onplan("init", "-y").expect(0)
    config = yaml.safe_load(empty.read(".onplan.yaml"))
    assert (config["preset"], config["rules"], config["plans"]) == ("relaxed", {"subject": "off"}, plans)


def test_each_spec_offers_its_first_box_that_is_neither_done_nor_optional(repo):
    assert repo.status()["ready"] == ["seats#1.1", "add-tickets#1.1"]
    repo.tick(SEATS, "1.1").land("Tick")
    repo.work().land("Half\n\nPlan-Task: add-tickets#1.1")
    assert repo.states()["add-tickets#1.1"] == "under way"
    assert sorted(repo.status()["ready"]) == ["add-tickets#1.1", "seats#1.3"]
    repo.archive().land("Archive")
    assert repo.status()["ready"] == ["seats#1.3"]


def test_a_second_agent_gets_another_spec_and_not_the_next_box(repo, tmp_path):
    repo.onplan("start", "--next").expect(0, "seats#1.1")
    repo.git("worktree", "add", "-q", "../other")
    assert SpecRepo(tmp_path / "other").status()["ready"] == ["add-tickets#1.1"]


def test_a_bare_tick_needs_work_since_the_plan_and_checks_that_pass(tmp_path):
    checked = TICKETS_TEXT.replace("price\n", "price\n" + block("{file: src/hall.py, contains: price}"))
    repo = spec_repo(tmp_path, FILES | {TICKETS: checked})
    repo.tick(TICKETS, "1.1", "1.2").land("Tick")
    repo.onplan("done", "add-tickets#1.1").expect(1, "no commit has done any work since its plan")
    repo.work().land("Work")
    repo.onplan("done", "add-tickets#1.1").expect(0)
    repo.onplan("done", "add-tickets#1.2").expect(1, "[checks] src/hall.py")
    repo.append("src/hall.py", "price = 2\n").land("Price")
    repo.archive().land("Archive")
    repo.onplan("done", "add-tickets").expect(1, "its box is not ticked", "2 of 3 tasks done")


def test_a_review_claims_no_scope_and_shows_a_rewritten_requirement(repo):
    repo.tick(TICKETS, "1.1").edit(f"{CHANGE}/proposal.md", "tickets", "less").work().land("Number")
    repo.archive().land("Archive")
    review = repo.onplan("review", "--format", "json").expect(0).json
    (task,) = review["tasks"]
    assert (task["plan"], task["done"], task["proven"]) == (f"{ARCHIVED}/tasks.md", True, [])
    assert next(file for file in review["files"] if file["path"] == f"{ARCHIVED}/proposal.md")["folded"] is None


def test_a_list_outside_a_repository_is_still_told_by_its_folder(tmp_path):
    folder = Repo(tmp_path).write(FILES)
    shown = [folder.onplan("show", path, "--format", "json").json["tasks"][0]["id"] for path in (SEATS, TICKETS)]
    assert shown == ["seats#1.1", "add-tickets#1.1"]


def test_archiving_amends_nothing_and_the_living_spec_is_to_be_read(repo):
    repo.tick(TICKETS, "1.1").work().land("Number")
    repo.archive().write({"openspec/specs/tickets/spec.md": "Tickets MAY have numbers.\n"}).land("Archive")
    review = repo.onplan("review", "--format", "json").expect(0).json
    assert [task["amendments"] for task in review["tasks"]] == [[]]
    assert [file["folded"] for file in review["files"] if file["path"].startswith("openspec/specs/")] == [None]
    repo.onplan("done", CHANGE).expect(1, "add-tickets#1.2 is not done")


def test_a_check_on_a_file_that_the_box_has_yet_to_make_is_the_implementers_to_meet(repo):
    check = block("{file: src/new.py, contains: Ticket}")
    repo.edit(TICKETS, "each ticket\n", "each ticket\n" + check).land("Check it")
    refusal = repo.tick(TICKETS, "1.1").work().staged("Number").expect(1, "src/new.py")
    assert [finding["rule"] for finding in refusal.findings] == ["checks"]
    assert "not yours" not in refusal.findings[0]["help"]


def test_start_says_why_a_spec_offers_no_box(tmp_path):
    repo = spec_repo(tmp_path, {TICKETS: TICKETS_TEXT})
    repo.archive().land("Archive")
    repo.onplan("start", "--next").expect(1, "no optional or archived one")
