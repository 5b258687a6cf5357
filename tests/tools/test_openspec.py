"""A change that OpenSpec's own program creates and archives."""

from specs import SpecRepo

DELTA = """\
## ADDED Requirements

### Requirement: Tickets
Each seat SHALL have a ticket.

#### Scenario: A sale
- **WHEN** a seat is sold
- **THEN** its ticket is printed
"""


def test_a_change_is_tied_to_its_work_and_stays_so_once_archived(need, tmp_path, monkeypatch):
    need("openspec", is_isolated=True)
    monkeypatch.setenv("OPENSPEC_TELEMETRY", "0")
    repo = SpecRepo(tmp_path / "repo").init()
    repo.run("openspec", "init", "--tools", "none").expect(0)
    repo.write({"src/hall.py": "rows = 9\n"}).land("Start")
    repo.onplan("init", "-y").expect(0)

    def commit(message):
        repo.git("add", "-A")
        assert "warning" not in repo.commit("-m", message).expect(0).text
        return repo.git("rev-parse", "HEAD")

    commit("Adopt onplan")
    repo.run("openspec", "new", "change", "add-tickets").expect(0)
    folder = "openspec/changes/add-tickets"
    tasks = "## 1. Tickets\n\n- [ ] 1.1 Number them\n* [ ] 1.2 Print them\n"
    repo.write({f"{folder}/tasks.md": tasks, f"{folder}/specs/tickets/spec.md": DELTA})
    commit("Propose tickets")
    repo.tick(f"{folder}/tasks.md", "1.1").work()
    first = commit("Number the tickets")
    repo.run("openspec", "list").expect(0, "1/2 tasks")
    repo.tick(f"{folder}/tasks.md", "1.2").work().run("openspec", "archive", "add-tickets", "--yes").expect(0)
    second = commit("Print the tickets")
    assert repo.commits() == {"add-tickets#1.1": [first], "add-tickets#1.2": [second]}
    repo.onplan("done", "add-tickets").expect(0, "2 of 2 tasks done")
