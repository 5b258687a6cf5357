"""The keys that a commit is looked up by, from its message, and the commits that the body of a squash lists.

The keys match those that `catalog/keys.py` gives to tasks.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from onplan.catalog.keys import id_key, subject_key
from onplan.message import Message, without_forge_marks

REVERTS, STOPS = "reverts", "stops"  # the keys of every commit that says it does so
_GITS_OWN_HEADING = "Squashed commit of the following:"
_INDENT = "    "

# A "commit" is written as a forge or `git merge --squash` lists one, with its own body. A "bullet" is any other list
# item or indented line. A "paragraph" is a line that stands alone, as a rebase leaves the subjects that it squashes.
Form = Literal["commit", "bullet", "paragraph"]


def request_key(number: str) -> str:
    """Return the key of the commit that merged or squashed a pull request."""
    return "request " + number


def names_by_dialect(subject: str, body: Sequence[str]) -> Iterator[list[str]]:
    from onplan.plan.dialects import commit_names  # where no task has such a name, a commit does without the formats

    return commit_names(subject, body)


def names_in_message(message: Message) -> list[str]:
    """Return the dialects' own names for tasks that the message holds, spelled as in `Task.names`."""
    names = []
    for one in [message, *_listed_commits(message)]:
        for subject in filter(None, (one.title, one.fixes_up)):
            for of_one_dialect in names_by_dialect(subject, one.body):
                names += of_one_dialect
    return names


def keys_of_message(message: Message) -> list[str]:
    """Return the keys of the message's subject, the subjects that it lists, its trailers and its request's number."""
    keys = [subject_key(message.subject)]
    if message.title != message.subject or message.subject.startswith("Merge"):
        _, titles, requests = message.merged_request
        keys += [*map(subject_key, [message.title, *titles]), *map(request_key, requests)]
    if message.body:
        for listed in message.listed_subjects:
            keys += map(subject_key, {listed, without_forge_marks(listed)})
    if message.body and "-" in message.text:  # the key of every trailer of ours has a dash
        keys += map(id_key, message.task_ids)
        if message.stops:
            keys.append(STOPS)
    if message.reverts or any(listed.reverts for listed in _listed_commits(message)):
        keys.append(REVERTS)
    return keys


def lists_commits(message: Message) -> bool:
    """Return True if a forge or git itself wrote the message, so that its list is most likely one of commits."""
    return message.title != message.subject or _is_gits_own(message)


def body_items(message: Message) -> list[tuple[Message, Form]]:
    """Return each line of the body that could be a commit's subject, as a message of its own, oldest first."""
    body = message.body
    if _is_gits_own(message):
        starts = [n for n in message.listed_lines if n >= 2 and body[n - 2].startswith("Date: ")]
    else:
        starts = [n for n in message.listed_lines if body[n].startswith("* ")]
    ends = dict(pairwise([*starts, len(body)]))
    # A forge moves these from the commits to the end.
    co_authors = [f"Co-authored-by: {name}" for name in message.co_authors]
    items: list[tuple[Message, Form]] = []
    for n, subject in message.listed_lines.items():
        if n in ends:
            own_body = (line.removeprefix(_INDENT) for line in body[n + 1 : ends[n]])
            items.append((Message("\n".join([subject, "", *own_body, *co_authors])), "commit"))
        else:
            items.append((Message(subject), "bullet" if body[n][0] in " *-" else "paragraph"))
    return items[::-1] if _is_gits_own(message) else items


def _listed_commits(message: Message) -> list[Message]:
    return [listed for listed, _ in body_items(message)] if lists_commits(message) else []


def _is_gits_own(message: Message) -> bool:
    return _GITS_OWN_HEADING in message.text
