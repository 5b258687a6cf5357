"""A commit message, and what it claims: a subject, a task, waivers, a revert."""

from functools import cached_property
from typing import NamedTuple

from onplan.base.text import canonical, regex

_PULL_REQUEST_NUMBER = regex(r" \(#\d{1,9}\)$")
_AUTOSQUASH = regex(r"(?:(?:fixup|squash|amend)! )+")
_REVERTS = regex(r"This reverts commit ([0-9a-f]{7,64})\b(?:,\s+reversing\s+changes\s+made\s+to\s+([0-9a-f]{7,64}))?")
_TRAILER = regex(r"[A-Z][a-z]*(?:-[A-Za-z]+)+: ")
_LONGEST_SUBJECT = 500


class Waiver(NamedTuple):
    """`Plan-Waive: RULE [PATH] -- REASON`"""

    rule: str
    path: str | None
    reason: str


def _with_reason(text: str) -> tuple[str, str]:
    target, _, reason = text.replace(" — ", " -- ", 1).partition(" -- ")
    return target.strip(), reason.strip()


def _waiver(text: str) -> Waiver:
    target, reason = _with_reason(text)
    rule, _, path = target.partition(" ")
    return Waiver(rule.lower(), path.strip().strip("`") or None, reason)


class Message:
    def __init__(self, text: str) -> None:
        self.text = text
        lines = [line.rstrip() for line in text.split("\n")]
        start = next((n for n, line in enumerate(lines) if line), len(lines))
        end = next((n for n in range(start, len(lines)) if not lines[n]), len(lines))
        self.subject = canonical(" ".join(lines[start:end]))  # as git's %s joins a wrapped first paragraph
        self.body = lines[end + 1 :]

    @property
    def subject_less_number(self) -> str:
        """Without the ` (#12)` that a forge adds when it merges."""
        return _PULL_REQUEST_NUMBER.sub("", self.subject) if self.subject.endswith(")") else self.subject

    @property
    def fixes_up(self) -> str | None:
        """The subject that a `fixup!`, `squash!` or `amend!` commit is to be folded into."""
        prefix = "! " in self.subject and _AUTOSQUASH.match(self.subject)
        return self.subject[prefix.end() :] if prefix else None

    @property
    def reverts(self) -> tuple[str, str | None] | None:
        """The commit it says it reverts and, for a merge, the parent that is kept."""
        found = "This reverts commit" in self.text and _REVERTS.search(self.text)
        return (found[1], found[2]) if found else None

    @cached_property
    def listed_subjects(self) -> list[str]:
        """Lines of the body that could be the subjects of squashed commits: list items and lines that stand alone."""
        found = []
        for above, line, below in zip(["", *self.body], self.body, [*self.body[1:], ""], strict=False):
            text = line.lstrip()
            if text.startswith(("* ", "- ")):
                found.append(text[2:].lstrip())
            elif text and not above and not below and not _TRAILER.match(text):
                found.append(text)
        return [canonical(text) for text in dict.fromkeys(found) if len(text) <= _LONGEST_SUBJECT]

    @property
    def itemised_subjects(self) -> list[str]:
        """Those of them that stand as a forge or `git merge --squash` lists commits: after a bullet, or indented."""
        items = {canonical(line.lstrip(" *-")) for line in self.body if line.startswith(("* ", "- ", " "))}
        return [subject for subject in self.listed_subjects if subject in items]

    @property
    def task_ids(self) -> list[str]:
        return self._trailers("plan-task:")

    @property
    def waivers(self) -> list[Waiver]:
        return [_waiver(text) for text in self._trailers("plan-waive:")]

    def _trailers(self, key: str) -> list[str]:
        # Anywhere in the body, since a squash leaves the trailers of its commits in the middle.
        values = (line[len(key) :].strip() for line in self.body if line[: len(key)].lower() == key)
        return list(dict.fromkeys(value for value in values if value))
