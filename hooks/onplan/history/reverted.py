"""Whether a commit has been taken out again by a revert that still stands."""

from collections.abc import Iterator, Sequence

from onplan.change import Step
from onplan.history.message_keys import REVERTS, keys_of_message
from onplan.history.records import Records


class Reverts:
    """The reverts among some parents and their ancestors."""

    def __init__(self, records: Records, parents: Sequence[str]) -> None:
        self._records = records
        self._history = records.history
        self._parents = parents
        self._is_reverted: dict[str, bool] = {}

    def is_reverted(self, oid: str) -> bool:
        """Return True if a revert undoes the commit, and that revert is not reverted in its turn."""
        known, stack = self._is_reverted, [oid]
        while oid not in known:
            reverts = list(self._reverts_of(stack[-1]))
            if unsettled := [revert for revert in reverts if revert not in known]:
                stack += unsettled
            else:
                known[stack.pop()] = any(not known[revert] for revert in reverts)
        return known[oid]

    def _reverts_of(self, oid: str) -> Iterator[str]:
        for revert in self._history.find_after(oid, REVERTS, keys_of_message):
            if any(self._history.is_ancestor(revert, parent) for parent in self._parents):
                undone = self._records.of(revert).undone
                is_undone = any(self._takes_out(step, oid) or self._repeats(oid, step.source) for step in undone)
                if is_undone or (oid in self._history.cut_points and self._says_it_reverts(revert, oid)):
                    yield revert

    def _says_it_reverts(self, revert: str, oid: str) -> bool:
        """Go by the message, where a shallow clone hides the commit's parent so that git cannot replay its revert.

        The commit then proves nothing, and its task counts as one whose commit may be cut off.
        """
        named = self._history.commit(revert).message.reverts
        message = self._history.commit(oid).message
        return bool(named and (oid.startswith(tuple(named.ids)) or named.names_by_words(message)))

    def _takes_out(self, undone: Step, oid: str) -> bool:
        """Return True if the step reverts the commit itself, or a merge or a range that holds it."""
        reverted, kept_parent = undone
        if reverted == oid:
            return True
        if not reverted or not kept_parent or self._history.commit(reverted).parents == [kept_parent]:
            return False
        return self._history.is_ancestor(oid, reverted) and not self._history.is_ancestor(oid, kept_parent)

    def _repeats(self, oid: str, other: str | None) -> bool:
        """Return True if the commit is the other's work over again: a squash on another line, or a redo."""
        if not other or self._history.is_ancestor(oid, other):
            return False
        subjects, others_subjects = self._used_subjects(oid), self._used_subjects(other)
        if not subjects or not subjects <= others_subjects:
            return False
        if not self._history.is_ancestor(other, oid):
            return True
        # It came later, so it is a redo only if the other had been reverted by then.
        return Reverts(self._records, self._history.commit(oid).parents).is_reverted(other)

    def _used_subjects(self, oid: str) -> set[str]:
        return {subject for tie in self._records.of(oid).ties for subject in tie.used}
