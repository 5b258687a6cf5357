"""The commits that a message's body may list, as the message of a squash does."""

from typing import Literal, NamedTuple

from onplan.message import Message

_GITS_OWN_HEADING = "Squashed commit of the following:"
_INDENT = "    "

# A "commit" is written as a forge or `git merge --squash` lists one, with its own body. A "bullet" is any other list
# item or indented line. A "paragraph" is a line that stands alone, as a rebase leaves the subjects that it squashes.
Form = Literal["commit", "bullet", "paragraph"]


class BodyItem(NamedTuple):
    message: Message
    form: Form


def lists_commits(message: Message) -> bool:
    """Return True if a forge or git itself wrote the message, so that its list is most likely one of commits."""
    return message.title != message.subject or _is_gits_own(message)


def body_items(message: Message) -> list[BodyItem]:
    """Return each line of the body that could be a commit's subject, as a message of its own, oldest first."""
    body, is_gits_own = message.body, _is_gits_own(message)
    starts = [n for n in message.listed_lines if _starts_a_commit(body, n, is_gits_own)]
    ends = dict(zip(starts, [*starts[1:], len(body)], strict=False))
    # A forge moves these from the commits to the end.
    co_authors = [f"Co-authored-by: {name}" for name in message.co_authors]
    items = []
    for n, subject in message.listed_lines.items():
        if n in ends:
            own_body = (line.removeprefix(_INDENT) for line in body[n + 1 : ends[n]])
            items.append(BodyItem(Message("\n".join([subject, "", *own_body, *co_authors])), "commit"))
        else:
            items.append(BodyItem(Message(subject), "bullet" if body[n][0] in " *-" else "paragraph"))
    return items[::-1] if is_gits_own else items


def _is_gits_own(message: Message) -> bool:
    return _GITS_OWN_HEADING in message.text


def _starts_a_commit(body: list[str], n: int, is_gits_own: bool) -> bool:
    if is_gits_own:
        return n >= 2 and body[n - 2].startswith("Date: ")
    return body[n].startswith("* ")
