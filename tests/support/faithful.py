"""Seeded plans that may be impossible, each with the work that does just what it says.

The model keeps the files as a plain dictionary, and knows nothing of how onplan foresees them.
"""

import difflib
import json

from repos import LOG, LOG_TEXT, numbered

OTHER_PLAN = "docs/plans/zz-other.md"
GIVEN = "docs/plans/given/"
PATHS = ("src/a.py", "src/b.py", "src/long.py", "src/new.py", "lib/c.py")
PROTECTED = (".onplan.yaml", OTHER_PLAN, GIVEN + "lib/c.py")
WAYS = ("create", "modify", "delete", "whole", "edit", "edit", "numbers", "copy", "move", "protected")
_HANDS_OVER = f"""Commit subject: other

## Files

- Copy, from `{GIVEN}`: `lib/c.py`, `src/new.py`

## Steps

- [ ] Do it
"""


def random_config(rng):
    line_limit = {"max": rng.choice([25, 500, 500]), "already_over": rng.choice(["warn", "error"])}
    if rng.random() < 0.2:
        line_limit["max_changed"] = 20
    strays = {"companions": rng.choice(["warn", "error"])}
    return f"preset: strict\nline_limit: {json.dumps(line_limit)}\nstrays: {json.dumps(strays)}\n"


def first_files(rng):
    return {
        ".onplan.yaml": random_config(rng),
        LOG: LOG_TEXT,
        OTHER_PLAN: _HANDS_OVER,
        GIVEN + "lib/c.py": numbered(rng.choice([3, 3, 30]), "given"),
        GIVEN + "src/new.py": numbered(4, "handed"),
        "src/a.py": numbered(18, "a"),
        "src/b.py": numbered(5, "b"),
        "src/long.py": numbered(30, "long"),
    }


def counts(old, new):
    """Added and removed lines. The model's lines are all different, so any diff gives the same."""
    signs = [line[0] for line in difflib.ndiff((old or "").splitlines(), (new or "").splitlines())]
    return signs.count("+"), signs.count("-")


class RandomTask:
    """A task that is planned on `files`. Now and then its planner slips, and says what cannot be."""

    def __init__(self, rng, name, files, depends_on=None):
        self.rng, self.name, self.files = rng, name, files
        self.path = f"docs/plans/{name}.md"
        self.subject = f"do {name}"
        self.work = {}  # each path's new text, or None to delete it
        self.entries, self.steps, self.edits, self.checks = [], [], [], []
        self.is_spelled_out = True  # the plan gives the size of all its work
        self.is_settled = True  # and the text
        for way in rng.choices(WAYS, k=rng.randint(1, 2)):
            getattr(self, f"_{way}")()
        if not self.work:
            self._add("Create", f"{name}.py", "made = 1\n")
            self.is_spelled_out = self.is_settled = False
        self.text = self._text(depends_on)

    def _text(self, depends_on):
        text = f"# {self.name}\n\n**Commit subject:** `{self.subject}`\n"
        text += f"**Depends on:** `{depends_on}`\n" if depends_on else ""
        # With work that is left free, only the plan's numbers could show a breach of its own limit.
        text += "**Line limit:** 20\n" if self.is_spelled_out and self.rng.random() < 0.3 else ""
        text += "\n## Files\n\n" + "".join(self.entries)
        text += "\n## Steps\n" + "".join(self.steps) if self.steps else ""
        text += "\n## Edits\n" + "".join(self.edits) if self.edits else ""
        return text + ("\n```onplan\nchecks:\n" + "".join(self.checks) + "```\n" if self.checks else "")

    def _slips(self):
        return self.rng.random() < 0.12

    def _pick(self, exists):
        free = [path for path in PATHS if path not in self.work]
        fitting = [path for path in free if (path in self.files) == exists]
        return self.rng.choice(free) if self._slips() else self.rng.choice(fitting or [None])

    def _add(self, label, path, text, has_numbers=False):
        added, removed = counts(self.files.get(path), text)
        numbers = f" (+{added + self._slips()} -{removed})" if has_numbers else ""
        self.entries.append(f"- {label}: `{path}`{numbers}\n")
        self.work[path] = text

    def _lines(self, count):
        return numbered(count, f"{self.name}_{len(self.work)}")

    def _create(self):
        if path := self._pick(exists=False):
            self._add("Create", path, self._lines(2))
            self.is_spelled_out = self.is_settled = False

    def _modify(self):
        if path := self._pick(exists=True):
            self._add("Modify", path, self._lines(1) + self.files.get(path, "").partition("\n")[2])
            self.is_spelled_out = self.is_settled = False

    def _delete(self):
        if path := self._pick(exists=True):
            self._add("Delete", path, None)

    def _numbers(self):
        if path := self._pick(exists=True):
            added = self.rng.choice([1, 5])
            self.is_settled = False
            self.entries.append(f"- Modify: `{path}` (+{added} -0)\n")
            self.work[path] = self.files.get(path, "") + self._lines(added)

    def _whole(self):
        exists = self.rng.random() < 0.4
        if path := self._pick(exists):
            text = self._lines(self.rng.choice([2, 2, 22, 28]))
            self._add("Modify" if exists else "Create", path, text, has_numbers=not exists)
            self.steps.append(f"\n`{path}` is exactly:\n\n```python\n{text}```\n")
            self._check(path, text)

    def _edit(self):
        if not (path := self._pick(exists=True)):
            return
        old = self.files.get(path, "")
        line = "missing = 0\n" if self._slips() or not old else self.rng.choice(old.splitlines(keepends=True))
        becomes = self.rng.choice([line, "", ""]) + self._lines(self.rng.choice([0, 1, 1, 4])) or line
        new = old.replace(line, becomes)
        self._add("Modify", path, new, has_numbers=self.rng.random() < 0.5)
        label = f"**E{len(self.edits) + 1}.**"
        self.edits.append(f"\n### `{path}`\n\n{label} The line\n\n```\n{line}```\n\nbecomes\n\n```\n{becomes}```\n")
        self._check(path, new)

    def _copy(self):
        path = self.rng.choice(["lib/c.py", "src/new.py"])
        if path not in self.work:
            self.entries.append(f"- Copy, from `{GIVEN}`: `{path}`\n")
            self.work[path] = self.files[GIVEN + path]

    def _move(self):
        old, new = self._pick(exists=True), self._pick(exists=False)
        if old and new and old != new:
            self.entries.append(f"- Move: `{old}` -> `{new}`\n")
            self.work |= {old: None, new: self.files.get(old, "")}
            self.is_spelled_out = self.is_settled = False

    def _protected(self):
        path = self.rng.choice(PROTECTED)
        if path not in self.work and self.rng.random() < 0.4:
            self._add("Modify", path, self.files[path] + "# A remark.\n")
            self.is_spelled_out = self.is_settled = False

    def _check(self, path, text):
        if text and self.rng.random() < 0.4:
            line = self.rng.choice(text.splitlines())
            kind = "lacks" if self._slips() else "contains"
            self.checks.append(f'  - {{file: {path}, {kind}: "{line}"}}\n')

    def files_after(self):
        files = self.files | self.work
        return {path: text for path, text in files.items() if text is not None}
