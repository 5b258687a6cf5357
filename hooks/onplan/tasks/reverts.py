"""Whether a commit truly undoes the one that its message names."""

from collections import Counter
from collections.abc import Mapping, Sequence

from onplan.change import Blobs, Entry, FileChange, History
from onplan.message import Message


def reverted_commit(
    history: History, message: Message, parents: Sequence[str], files: Mapping[str, FileChange], log_path: str
) -> tuple[str, str | None] | None:
    """The ancestor that the change undoes exactly, the log aside, and the parent of it that is restored."""
    if not message.reverts or len(parents) != 1 or not (target := history.resolve(message.reverts[0])):
        return None
    kept = [parent for parent in history.commit(target).parents if parent.startswith(message.reverts[1] or "")]
    restored = kept[0] if kept else None
    if not history.is_ancestor(target, parents[0]) or (restored and not history.resolve(restored)):
        return None
    original = history.diff(restored, target)
    aside = log_path if original.keys() - {log_path} else None  # with the log alone, there is nothing else to go by
    done = {path: (file.old, file.new) for path, file in original.items() if path != aside}
    undone = {path: (file.new, file.old) for path, file in files.items() if path != aside}
    if len(done) != len(undone):
        return None
    now = history.tree(parents[0])
    differing = [path for path in done.keys() | undone.keys() if done.get(path) != undone.get(path)]
    if any(path not in undone and now.entry(path) for path in differing):
        return None

    def effects(side: Mapping[str, tuple[Entry | None, Entry | None]]) -> Counter[object]:
        # A file that has since been edited gets the same lines back; one that has been renamed, under its new name.
        paths = (path for path in differing if path in side)
        return Counter(
            (path if path in done and path in undone else "", _effect(now.blobs, *side[path])) for path in paths
        )

    return (target, restored) if effects(done) == effects(undone) else None


def _effect(blobs: Blobs, old: Entry | None, new: Entry | None) -> object:
    if not (old and new and old.is_file and new.is_file):
        return old, new
    before, after = (Counter(blobs.read(e.oid, 1 << 30).split(b"\n")) for e in (old, new))
    added, removed = (after - before).elements(), (before - after).elements()
    return old.mode != new.mode and new.mode, tuple(sorted(added)), tuple(sorted(removed))
