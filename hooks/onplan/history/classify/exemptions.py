"""Whether an `exempt` entry of the config covers a change and, where one nearly does, what it misses."""

from collections.abc import Collection, Iterator

from onplan.base.text import first_few
from onplan.change import Change
from onplan.config import Config, Exemption


def is_exempt(change: Change, work: Collection[str], config: Config) -> bool:
    """Return True if the change meets every condition of one entry. `work` holds its paths that are not planning."""
    return any(not any(_misses(entry, change, work)) for entry in config.exempt)


def exempt_paths(change: Change, work: Collection[str], config: Config) -> list[str]:
    """Return those paths of a squash that one of its commits may have changed. `change` has that commit's message."""
    authors = [None, *change.message.co_authors]  # the squash's own, and those that the forge has noted
    fitting = [entry for entry in config.exempt if any(not any(_misses(entry, change, (), name)) for name in authors)]
    return [path for path in work if any(path in entry.paths for entry in fitting)]


def nearest_exemption(change: Change, work: Collection[str], config: Config) -> str | None:
    """Return a sentence on the entry that the change misses by only one condition, if there is one."""
    for entry in config.exempt:
        misses = list(_misses(entry, change, work))
        is_meant = entry.subject or entry.author or any(path in entry.paths for path in work)
        if len(misses) == 1 and is_meant:
            return f"the `exempt` entry on line {entry.line} of the config would fit, but {misses[0]}"
    return None


def _misses(entry: Exemption, change: Change, work: Collection[str], author: str | None = None) -> Iterator[str]:
    """Yield, in words, each condition of the entry that the change does not meet."""
    if outside := [path for path in work if path not in entry.paths]:
        yield f"its paths leave out {first_few(outside)}"
    subjects = (change.message.subject[:1000], change.message.title[:1000])
    if entry.subject and not any(map(entry.subject.search, subjects)):
        yield f"the subject does not match `{entry.subject.pattern}`"
    if entry.author:
        # Also against the name alone and the address alone, so that anchors work as people expect.
        author = author or change.author()
        name, _, address = author.removesuffix(">").rpartition(" <")
        if not any(map(entry.author.search, (author, name, address))):
            yield f"the author {author} does not match `{entry.author.pattern}`"
