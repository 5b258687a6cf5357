"""The keys that a commit is looked up by, from what its message says. They match those of `catalog/keys.py`."""

from onplan.catalog.keys import id_key, subject_key
from onplan.history.body_items import body_items, lists_commits
from onplan.message import Message, without_forge_marks
from onplan.plan.dialects import commit_names

REVERTS, STOPS = "reverts", "stops"  # the keys of every commit that says it does so


def request_key(number: str) -> str:
    """Return the key of the commit that merged or squashed a pull request."""
    return "request " + number


def names_in_message(message: Message) -> list[str]:
    """Return the dialects' own names for tasks that the message holds, spelled as in `Task.names`."""
    messages = [message, *(item.message for item in body_items(message))] if lists_commits(message) else [message]
    return [
        name
        for one in messages
        for subject in filter(None, (one.title, one.fixes_up))
        for names in commit_names(subject, one.body)
        for name in names
    ]


def keys_of_message(message: Message) -> list[str]:
    """Return all its other keys: its subject, the subjects that it lists, its trailers, its request's number."""
    keys = [subject_key(message.subject)]
    if message.title != message.subject or message.subject.startswith("Merge"):
        _, titles, requests = message.merged_request
        keys += [*map(subject_key, [message.title, *titles]), *map(request_key, requests)]
    if message.body:
        keys += (subject_key(s) for listed in message.listed_subjects for s in (listed, without_forge_marks(listed)))
    if message.body and "-" in message.text:  # the key of every trailer of ours has a dash
        keys += map(id_key, message.task_ids)
        if message.stops:
            keys.append(STOPS)
    if message.reverts or (lists_commits(message) and any(item.message.reverts for item in body_items(message))):
        keys.append(REVERTS)
    return keys
