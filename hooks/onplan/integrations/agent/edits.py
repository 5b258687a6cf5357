"""What a tool call's edits would make of the files in one worktree, in the shape that the rules take."""

import os

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.encoding import decode, to_git
from onplan.base.paths import is_single_path
from onplan.change import Entry, FileChange
from onplan.git.repository import Repository
from onplan.integrations.agent.calls import ProposedEdit
from onplan.scope.scope import Scope, can_be_committed

_SOMEWHERE = "\n(somewhere in the file)\n"


class EditedFiles:
    """The files of one tool call, with its edits made in memory."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._now: dict[str, str] = {}  # each file's text on disk
        self._edited: dict[str, str | None] = {}  # and after the edits; None if it is removed
        self._moves: dict[str, str] = {}  # from the old path to the new
        self._last_path = ""

    @property
    def paths(self) -> list[str]:
        return list(self._edited)

    def add(self, edit: ProposedEdit) -> None:
        """Make one more edit, unless its file is outside the worktree."""
        if not (path := self._path_of(edit)):
            return
        if path not in self._now:
            self._now[path] = self._edited[path] = decode(self._on_disk(path, limits.EDITED_FILE_BYTES) or b"")
        text = self._edited[path] or ""
        if edit.is_removal:
            self._edited[path] = None
        elif edit.is_new_name and self._last_path:
            self._moves[self._last_path] = path
            self._edited[path] = self._now[self._last_path]
        elif edit.old is None:
            self._edited[path] = edit.new
        elif edit.old in text:
            self._edited[path] = text.replace(edit.old, edit.new, 1)
        else:
            # A patch's lines may lie apart, and some agents match loosely. It is the change that counts, not its place.
            self._now[path] += _SOMEWHERE + edit.old
            self._edited[path] = text + _SOMEWHERE + edit.new
        self._last_path = path

    def since_head(self) -> dict[str, FileChange]:
        """Return each file's change as a commit would have it."""
        tree = self._repository.head_tree
        files = {
            path: FileChange(path, tree.entry(path), self._entry(path, text)) for path, text in self._edited.items()
        }
        for old, new in self._moves.items():
            files[old].moved_to = new
            files[new].moved_from = files[old]
        return files

    def by_this_call(self, path: str) -> FileChange:
        """Return what the tool call alone does to a file."""
        return FileChange(path, self._entry(path, self._now[path]), self._entry(path, self._edited[path]))

    def listed_files(self, scope: Scope) -> dict[str, FileChange]:
        """Return a task's files as they are on disk. Each counts as changed, since tests often come first."""
        files = {}
        for listed in scope.files:
            if is_single_path(listed.path) and can_be_committed(listed.path):
                data = self._on_disk(listed.path, limits.COMPANION_BYTES + 1)
                new = None if data is None else self._repository.imagined_file(data)
                files[listed.path] = FileChange(listed.path, scope.tree.entry(listed.path), new)
        return files

    def _path_of(self, edit: ProposedEdit) -> str | None:
        """Return the edited path from the repository's root, or None if it is outside."""
        if edit.tail and edit.old and not os.path.lexists(edit.path):
            found = [path for path in self._repository.checkout_paths([""]) if path.endswith("/" + edit.tail)]
            return found[0] if len(found) == 1 else None  # else the agent's own tool will refuse
        return self._repository.relative(edit.path)

    def _on_disk(self, path: str, limit: int) -> bytes | None:
        file = self._repository.path(path)
        return read_start(file, limit) if os.path.isfile(file) else None

    def _entry(self, path: str, text: str | None) -> Entry | None:
        """Return the entry of the file with that text. An edit leaves its mode as it is."""
        if text is None:
            return None
        old = self._repository.head_tree.entry(path)
        entry = self._repository.imagined_file(to_git(text))
        return entry._replace(mode=old.mode) if old and old.is_file else entry
