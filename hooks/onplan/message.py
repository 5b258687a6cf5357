"""A commit message, and what it claims: a subject, a task, waivers, a stop, and commits that it undoes or copies."""

from functools import cached_property
from typing import NamedTuple

from onplan.base.text import canonical, regex

_FORGE_MARKS = regex(
    r"^(?:Merged PR \d{1,9}: |Pull request #\d{1,9}: ){1,3}|(?: \((?:[#!]|pull request #)\d{1,9}\)){1,5}$"
)
_REQUEST_NUMBER = regex(r"(?:[#!]|\bPR )(\d{1,9})\b")
_MERGED_TITLE = regex(r"Merge pull request '(.+)' \(#\d{1,9}\) from ")
_SUGGESTION = regex(r"Apply (?:\d{1,4} )?suggestion(?:s|\(s\))? (?:from|to) ")
_AUTOSQUASH = regex(r"(?:(?:fixup|squash|amend)! )+")
_REVERT_SUBJECT = regex(r"(?i)(revert|reapply)(?:s|ed|ing)?(?:\([^()]{0,80}\))?!?(?:[: ]+(.*)|$)")
_REVERT_LINE = regex(
    r"(?im)\brevert(?:s|ed|ing)?(?: of)?(?: commits?| (?:merge|pull) request| PR)?:? (\S*[#!]\d.*|`?[0-9a-f]{7}.*)"
)
_PICKED_FROM = regex(r"(?i)(?:cherry[- ]picked from|backport of)(?: commit)? `?([0-9a-f]{7,64})\b")
_BACKPORT_TAG = regex(r"(?i)^\[[^\[\]]{1,60}\]:? |^backport(?:\([^()]{0,60}\))?: | \(backport #\d{1,9}\)$")
_COMMIT_ID = regex(r"\b[0-9a-f]{7,64}\b")
_TRAILER = regex(r"[A-Z][a-z]*(?:-[A-Za-z]+)+: ")
_LONGEST_SUBJECT = 500
_OBJECT_ID = regex(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Waiver(NamedTuple):
    """One trailer of the form `Plan-Waive: RULE [PATH] -- REASON`."""

    rule: str
    path: str | None
    reason: str


class Nomination(NamedTuple):
    """The ids, titles and request numbers by which a message points at other commits.

    They are only candidates: git's replay decides whether the commit really reverts or copies one.
    """

    ids: list[str]
    titles: list[str]
    requests: list[str]  # numbers of pull or merge requests

    def names_by_words(self, message: "Message") -> bool:
        """Return True if it has the message's subject, with or without a forge's marks."""
        return message.title in self.titles or message.subject in self.titles


def without_forge_marks(subject: str) -> str:
    """Return the subject without what a forge adds when it squashes, such as ` (#12)` or `Merged PR 12: `."""
    return _FORGE_MARKS.sub("", subject) if subject.endswith(")") or subject.startswith(("Merged", "Pull")) else subject


class Message:
    """A commit message. `subject` is its first paragraph, and `title` is the subject without a forge's marks."""

    def __init__(self, text: str) -> None:
        self.text = text
        lines = [line.rstrip() for line in text.split("\n")]
        start = next((n for n, line in enumerate(lines) if line), len(lines))
        end = next((n for n in range(start, len(lines)) if not lines[n]), len(lines))
        self.subject = canonical(" ".join(lines[start:end]))  # as git's %s joins a wrapped first paragraph
        self.title = without_forge_marks(self.subject)
        self.body = lines[end + 1 :]

    @property
    def fixes_up(self) -> str | None:
        """Return the subject that a `fixup!`, `squash!` or `amend!` commit is to be folded into, or None."""
        prefix = _AUTOSQUASH.match(self.subject) if "! " in self.subject else None
        return self.subject[prefix.end() :] if prefix else None

    @cached_property
    def applies_suggestions(self) -> bool:
        """Return True if this is what a forge writes when a reviewer's suggestion is applied."""
        if self.subject.startswith("Apply"):
            return bool(_SUGGESTION.match(self.subject))
        updates_one_file = self.subject.startswith("Update ") and self.subject.count(" ") == 1
        return updates_one_file and bool(self.co_authors)

    @property
    def co_authors(self) -> list[str]:
        return self._trailers("co-authored-by:")

    @property
    def merged_request(self) -> Nomination:
        """Return the pull or merge request that the message says it merges or squashes."""
        if not self.subject.startswith("Merge"):
            has_marks = self.title != self.subject
            return Nomination([], [], _REQUEST_NUMBER.findall(self.subject) if has_marks else [])
        titles = [*_MERGED_TITLE.findall(self.subject), *map(canonical, self.body[:1])]
        pointers = " ".join([self.subject, *self._trailers("see merge request")])
        return Nomination([], titles, _REQUEST_NUMBER.findall(pointers))

    @cached_property
    def reverts(self) -> Nomination | None:
        """Return the commits that the message says it reverts, or None if it claims no revert."""
        if "evert" not in self.text and "eapply" not in self.subject:
            return None
        said = _REVERT_SUBJECT.match(self.title)
        lines = _REVERT_LINE.findall(self.text)
        if not said and not lines:
            return None
        rest = (said[2] or "") if said else ""
        title = _unquoted(rest)
        if said and said[1].lower() == "reapply":  # git's word for the revert of a revert
            title = f'Revert "{title}"'
        pointers = " ".join([*lines, rest, *self._trailers("refs:")])
        return Nomination(_COMMIT_ID.findall(pointers), [title] if title else [], _REQUEST_NUMBER.findall(pointers))

    @property
    def copies(self) -> Nomination:
        """Return the commits that this one may be a cherry-pick of.

        A cherry-pick keeps its subject, so every message nominates the commits that share its title.
        """
        titles = [self.title]
        if self.title.startswith(("[", "backport", "Backport")) or self.title.endswith(")"):
            titles.append(without_forge_marks(_BACKPORT_TAG.sub("", self.title)))
        has_id = "picked from" in self.text or "ackport of" in self.text
        return Nomination(_PICKED_FROM.findall(self.text) if has_id else [], titles, [])

    @cached_property
    def listed_lines(self) -> dict[int, str]:
        """Return the body's lines that could be squashed commits' subjects, by index: list items and lone lines."""
        found = {}
        neighbours = zip(["", *self.body], self.body, [*self.body[1:], ""], strict=False)
        for n, (above, line, below) in enumerate(neighbours):
            text = line.lstrip()
            if text.startswith(("* ", "- ")):
                found[n] = text[2:].lstrip()
            elif text and not above and not below and not _TRAILER.match(text):
                found[n] = text
        return {n: canonical(text) for n, text in found.items() if len(text) <= _LONGEST_SUBJECT}

    @cached_property
    def listed_subjects(self) -> list[str]:
        """Return the texts of `listed_lines`, each once."""
        return list(dict.fromkeys(self.listed_lines.values()))

    @property
    def itemised_subjects(self) -> list[str]:
        """Return the `listed_subjects` that are bulleted or indented, as a squash lists commits."""
        items = {canonical(line.lstrip(" *-")) for line in self.body if line.startswith(("* ", "- ", " "))}
        return [subject for subject in self.listed_subjects if subject in items]

    @cached_property
    def task_ids(self) -> list[str]:
        """Return the id in each `Plan-Task` trailer."""
        return self._trailers("plan-task:")

    @property
    def stops(self) -> list[tuple[str, str]]:
        """Return the id and the reason of each `Plan-Stop: ID -- REASON`."""
        return [_with_reason(text) for text in self._trailers("plan-stop:")]

    @property
    def stopped_versions(self) -> list[tuple[str, str]]:
        """Return the id and the plan's blob of each `Plan-Version: ID -- BLOB`, which comes with a stop."""
        pairs = map(_with_reason, self._trailers("plan-version:"))
        return [(task_id, blob) for task_id, blob in pairs if _OBJECT_ID.fullmatch(blob)]

    @property
    def waivers(self) -> list[Waiver]:
        waivers = []
        for target, reason in map(_with_reason, self._trailers("plan-waive:")):
            rule, _, path = target.partition(" ")
            is_pasted = reason.strip("<>`") == "REASON"  # the placeholder that a refusal offers
            waivers.append(Waiver(rule.lower(), path.strip().strip("`") or None, "" if is_pasted else reason))
        return waivers

    @cached_property
    def _lowered(self) -> str:
        return self.text.lower()

    def _trailers(self, key: str) -> list[str]:
        """Return the distinct values of the lines that start with `key`, which is given in lower case."""
        if key not in self._lowered:
            return []
        # Anywhere in the body, and indented too, since a squash leaves the trailers of its commits that way.
        lines = (line.removeprefix("    ") for line in self.body)
        values = (line[len(key) :].strip() for line in lines if line[: len(key)].lower() == key)
        return list(dict.fromkeys(value for value in values if value))


def _unquoted(text: str) -> str:
    """Return what stands between an opening quote and the last one, or all of the text if it is not quoted."""
    if text.startswith('"') and text.count('"') > 1:
        return text[1 : text.rindex('"')]
    return text


def _with_reason(text: str) -> tuple[str, str]:
    """Split `TARGET -- REASON` into its two parts."""
    target, _, reason = text.replace(" — ", " -- ", 1).partition(" -- ")
    return target.strip(), reason.strip()
