"""Carries out a page of the manual as its reader would, and compares what it shows with what really happens.

After changing a message, run tests/docs with ONPLAN_REWRITE_EXAMPLES=1 to put the new output into the pages. Then read
the diff, and run scripts/write_rule_pages.py.
"""

import os
import re

from repos import Repo

REWRITES = bool(os.environ.get("ONPLAN_REWRITE_EXAMPLES"))  # read now, since each test's environment is sealed
# A fenced block, with the paragraph that introduces it.
BLOCK = re.compile(r"^((?:[^\n]+\n)+)\n(`{3,})(\w+)\n(.*?)^\2\n", re.M | re.S)


class Reader:
    """Types a page's commands, and saves the files that it shows. `codes` has each command's exit code."""

    def __init__(self, repo, home):
        self.repo, self.home, self.codes = repo, home, []

    def follow(self, page):
        """Do all that the page says. A block is a file, or an edit of one, if its introduction ends with the path."""
        for lead, _, language, body in BLOCK.findall(page.read_text("utf-8")):
            if language == "console":
                self.check_session(page, body)
            elif path := re.search(r"(?:as|in)\s`([^`]+)`:\n\Z", lead):
                self.repo.write({path[1]: _patched(self.repo.read(path[1]), body) if language == "diff" else body})
        return self

    def check_session(self, page, shown):
        """Run the commands of a page's console block. Return what a terminal would show, which the page must too."""
        real = self._session(shown)
        if REWRITES:
            page.write_text(page.read_text("utf-8").replace(f"console\n{shown}```", f"console\n{real}```"), "utf-8")
        else:
            assert _without_ids(shown) == _without_ids(real)
        return real

    def _session(self, shown):
        screen = ""
        for command in re.findall(r"(?m)^\$ (.*)", shown):
            result = self.repo.run("sh", "-c", f"exec 2>&1; {command}")
            assert result.code == 0 or result.out.startswith("onplan: "), result.out
            if folder := re.search(r"\bcd (\w+)$", command):
                self.repo = Repo(self.repo.root / folder[1])
            self.codes.append(result.code)
            screen += f"$ {command}\n{result.out}".replace(self.home.as_posix(), "/home/me")
        return screen


def _patched(text, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != sign) for sign in "+-")
    assert text.count(old) == 1, old
    return text.replace(old, new)


def _without_ids(screen):
    """Commit ids and today's date differ from run to run."""
    return re.sub(r"\b\d{4}-\d\d-\d\d\b", "DATE", re.sub(r"\b[0-9a-f]{10}\b", "COMMIT", screen))
