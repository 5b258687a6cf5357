"""A history shaped as those of real teams are: most commits name no task, and plans keep changing beside the work."""

import random

from repos import Commit

WORDS = [
    "cart",
    "tax",
    "order",
    "price",
    "stock",
    "user",
    "search",
    "import",
    "export",
    "cache",
    "report",
    "login",
    "page",
    "menu",
    "theme",
    "index",
    "queue",
]
CONFIG = "version: 1\npreset: relaxed\nstrays: {companions: warn}\n"


class Team:
    """Writes the files of a project with 400 source files, at random but always the same."""

    def __init__(self):
        self.chance = random.Random(1)
        self.sources = {f"src/{self.word()}/{self.word()}/{self.word()}_{n}.py": self.code(150) for n in range(400)}
        self.notes = {}
        self.open_tasks = []

    def word(self):
        return self.chance.choice(WORDS)

    def words(self, count):
        return " ".join(self.word() for _ in range(count))

    def code(self, lines):
        return "".join(f"{self.word()}_total = read_{self.word()}({n})\n" for n in range(lines))

    def prose(self, parts):
        bullets = "".join(f"- The `{self.word()}` {self.words(9)}.\n" for _ in range(5))
        return "".join(f"\n## {self.words(2).title()}\n\n{self.words(40)}.\n\n{bullets}" for _ in range(parts))

    def edits(self, paths):
        for path in paths:
            self.sources[path] += self.code(3)
        return {path: self.sources[path] for path in paths}

    def some_sources(self, most):
        return self.chance.sample(sorted(self.sources), self.chance.randint(1, most))

    def new_plan(self, n):
        """Eight tasks, each with its files, its code and its commit: about 20 KB."""
        text = f"# {self.words(3)}\n{self.prose(2)}"
        for number in range(1, 9):
            subject, paths = f"feat: {self.words(5)} {n}.{number}", self.some_sources(3)
            files = "".join(f"- Modify: `{path}`\n" for path in paths)
            text += f"\n### Task {number}: {self.words(3)}\n\n**Files:**\n{files}\n{self.words(60)}.\n\n"
            text += f"```python\n{self.code(50)}```\n\n```sh\ngit commit -m '{subject}'\n```\n"
            self.open_tasks.append((subject, paths))
        return {f"docs/plans/{n}-{self.word()}.md": text}

    def note(self, n):
        """Add a note of about 5 KB among the plans, or add to one. Half of them list files."""
        if self.notes and self.chance.random() < 0.5:
            path = self.chance.choice(sorted(self.notes))
            self.notes[path] += self.prose(1)
        else:
            path = f"docs/plans/notes/{self.word()}-{n}.md"
            files = "".join(f"- `{source}`\n" for source in self.some_sources(5))
            self.notes[path] = f"# {self.words(3)}\n{self.prose(8)}" + (f"\n## Files to Modify\n\n{files}" * (n % 2))
        return {path: self.notes[path]}


def lifelike(count):
    """Of each 20 commits, 3 carry out a task, 2 only plan, and 15 name no task. Some bring a note or a picture."""
    team = Team()
    yield Commit("Start", {".onplan.yaml": CONFIG} | team.sources)
    for n in range(count):
        if n % 10 == 0:
            subject, files = f"docs: plan the {team.words(3)}", team.note(n) if n % 50 else team.new_plan(n)
        elif n % 20 in (1, 2, 11) and team.open_tasks:
            subject, paths = team.open_tasks.pop(0)
            files = team.edits(paths)
        else:
            subject = f"fix: {team.words(6)}"
            files = team.edits(team.some_sources(8)) | (team.note(n) if n % 3 == 0 else {})
            files |= {f"pictures/{n}.png": "\0" + team.code(20_000)} if n % 40 == 7 else {}
        # gitlint's default rules want a body of 20 to 80 characters.
        yield Commit(f"{subject}\n\n{team.words(10)}.", files)
