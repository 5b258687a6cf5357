"""A project with one Kiro spec and one OpenSpec change."""

from repos import Repo

CONFIG = "preset: relaxed\nrules: {subject: 'off'}\nplans: [.kiro/specs/, openspec/]\n"
STRICT = "preset: strict\nplans: [.kiro/specs/, openspec/]\n"
SPEC = ".kiro/specs/seats"
SEATS = f"{SPEC}/tasks.md"
SEATS_TEXT = """\
# Seats

- [ ] 1. Hold seats
  - [ ] 1.1 Keep a list of the seats
    - It goes in `src/seats.py`
  - [ ]* 1.2 Try odd halls
  - [ ] 1.3 Hold one for ten minutes
- [ ] 2. Free a seat again
"""
CHANGE, ARCHIVED = "openspec/changes/add-tickets", "openspec/changes/archive/2026-02-01-add-tickets"
TICKETS = f"{CHANGE}/tasks.md"
TICKETS_TEXT = "## 1. Tickets\n\n- [ ] 1.1 Number each ticket\n- [ ] 1.2 Print the price\n- [ ] 1.3 Mail the ticket\n"
FILES = {
    SEATS: SEATS_TEXT,
    f"{SPEC}/requirements.md": "A hold lasts ten minutes.\n",
    f"{SPEC}/design.md": "## Files to Modify\n\n- `src/hall.py`\n",
    TICKETS: TICKETS_TEXT,
    f"{CHANGE}/proposal.md": "People want tickets.\n",
    f"{CHANGE}/specs/tickets/spec.md": "## ADDED Requirements\n",
}


class SpecRepo(Repo):
    def edit(self, path, old, new):
        assert old in self.read(path)
        return self.write({path: self.read(path).replace(old, new)})

    def tick(self, path, *numbers):
        for number in numbers:
            self.edit(path, f"[ ] {number} ", f"[x] {number} ")
        return self

    def work(self):
        return self.append("src/hall.py", "more = 1\n")

    def archive(self):
        (self.root / ARCHIVED).parent.mkdir(exist_ok=True)
        (self.root / CHANGE).rename(self.root / ARCHIVED)
        return self

    def judged(self, message="Work"):
        """The staged commit's tasks, and each finding as its rule and its file's name."""
        result = self.staged(message)
        tasks = [task["id"] for task in result.json["commits"][0]["tasks"]]
        return tasks, [f"{found['rule']} {found['path'].rpartition('/')[2]}" for found in result.findings]

    def status(self):
        return self.onplan("status", "--format", "json").expect(0).json

    def commits(self):
        return {task["id"]: task["commits"] for task in self.status()["tasks"] if task["commits"]}


def spec_repo(folder, files=FILES, config=CONFIG):
    """The specs are committed after the rest, so no work has followed them yet."""
    repo = SpecRepo(folder / "repo").init()
    repo.write({".onplan.yaml": config, "src/hall.py": "rows = 9\n"}).land("Start")
    repo.write(files).land("Plan")
    repo.git("switch", "-q", "-c", "work")
    return repo
