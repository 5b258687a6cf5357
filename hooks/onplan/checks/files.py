"""The files that checks are worked out on, and which of them one check is about."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from onplan.base import limits
from onplan.base.encoding import decode, has_stray_bytes
from onplan.base.paths import Patterns, fixed_folder, is_glob, is_single_path, name_of
from onplan.change import Entry, FileChange, SearchableTree
from onplan.plan.contract import Check, Fault
from onplan.scope.scope import Scope

IsPlanOrLog = Callable[[str], bool]  # tells a plan or a log, which quote the very texts that checks look for


class Snapshot:
    """A tree with some of its files changed."""

    def __init__(self, tree: SearchableTree, changed: Mapping[str, FileChange]) -> None:
        self.tree = tree
        self.changed = changed

    @classmethod
    def with_new_names(cls, tree: SearchableTree, renames: Iterable[Mapping[str, str]]) -> "Snapshot":
        """Return the tree with each file also at the paths that later commits, in this order, rename it to."""
        changed: dict[str, FileChange] = {}
        snapshot = cls(tree, changed)
        for of_commit in renames:
            moved = {new: snapshot.entry(old) for old, new in of_commit.items() if not tree.entry(new)}
            changed |= {path: FileChange(path, None, entry) for path, entry in moved.items() if entry}
        return snapshot

    def entry(self, path: str) -> Entry | None:
        return self.changed[path].new if path in self.changed else self.tree.entry(path)

    def file(self, path: str) -> Entry | None:
        """Return the entry of a regular file. For a folder, a link or a submodule, return None."""
        entry = self.entry(path)
        return entry if entry and entry.is_file else None

    def paths(self, folder: str) -> Iterator[str]:
        """Yield the paths below a folder, the changed ones first. Those that the change deletes are among them."""
        yield from (path for path in self.changed if path.startswith(folder))
        yield from (path for path, _ in self.tree.walk(folder) if path not in self.changed)

    def paths_holding(self, texts: Sequence[str], folder: str, needs_all: bool) -> Iterator[str]:
        """Yield the paths below a folder that may hold the texts: all the changed ones, then those that git finds."""
        yield from (path for path in self.changed if path.startswith(folder))
        yield from (path for path in self.tree.holding(texts, folder, needs_all) if path not in self.changed)

    def data(self, entry: Entry | None, limit: int) -> bytes:
        """Return a file's bytes, cut at `limit + 1`. Anything but a regular file has none."""
        if not entry or not entry.is_file:
            return b""
        return self.tree.blobs.read(entry.oid, limit)

    def text(self, entry: Entry | None, path: str, limit: int = limits.SEARCHED_FILE_BYTES) -> str:
        """Return a file's text. A binary file, such as an image, has none. One past the limit is an error."""
        data = self.data(entry, limit)
        text = decode(data)
        if "\0" in text and has_stray_bytes(data):  # a NUL alone must not turn source into a file that no check reads
            return ""
        limits.require_size(data, path, limit)
        return text


class Selection:
    """The paths of one check, resolved against a snapshot. `path in selection` says whether the check is about it."""

    def __init__(self, check: Check, scope: Scope, files: Snapshot, is_plan_or_log: IsPlanOrLog) -> None:
        self._check = check
        self._files = files
        self._is_plan_or_log = is_plan_or_log
        self.places = [_resolved(written, scope) for written in check.paths if not written.startswith("!")]
        self._inside = _with_folders(self.places, is_shell=check.kind == "search")
        self._outside = _with_folders([_resolved(path[1:], scope) for path in check.paths if path.startswith("!")])
        self._names = Patterns(check.names)
        # A file that a check names is meant even if it is a plan or a log. A search of the prose never reads those.
        is_one_file = check.kind != "search" and is_single_path(self.places[0]) and not self._is_folder(self.places[0])
        self.file = self.places[0] if is_one_file and self.places[0] not in self._outside else None

    def __contains__(self, path: str) -> bool:
        if self.file:
            return path == self.file
        has_the_name = not self._check.names or name_of(path) in self._names
        return path in self._inside and has_the_name and path not in self._outside and not self._is_plan_or_log(path)

    def __str__(self) -> str:
        return ", ".join(self.places)

    @property
    def folder(self) -> str:
        """The folder, with its slash, that holds all that the first place can match."""
        return _folder_around(self.places[0])

    @property
    def folders(self) -> list[str]:
        """The folders, each with its slash, that hold all that is selected by a folder or a glob."""
        return [] if self.file else list(map(_folder_around, self.places))

    def paths(self) -> Iterator[str]:
        """Yield the selected paths, with any that the change deletes. It walks the tree only as far as it is asked."""
        if self.file:
            return iter([self.file] if self.file in self._files.changed or self._files.entry(self.file) else [])
        below = map(self._files.paths, self.folders)
        files = (place for place in self.places if self._files.file(place))
        return filter(self.__contains__, chain(files, *below))

    def changed(self) -> list[str]:
        return sorted(filter(self.__contains__, self._files.changed))

    def may_come_from(self, scope: Scope) -> bool:
        """Return True if the task may yet make a path that is selected. No list binds a spec's box."""
        if scope.task.box:
            return True
        if self.file:
            return scope.grants(self.file)
        return any(listed.path in self or self._overlaps(listed.path) for listed in scope.files)

    def unmatched(self) -> Fault:
        """Return the fault for a check that no path can meet or fail."""
        problem = f"in the `onplan` block: {self} matches no path of the repository or of the task's list"
        fix = "Give the path from the repository's root. `*` stays within a folder, and `**/` crosses folders."
        return Fault(problem, fix, self._check.line)

    def _overlaps(self, pattern: str) -> bool:
        other = fixed_folder(pattern)
        return not is_single_path(pattern) and (other.startswith(self.folder) or self.folder.startswith(other))

    def _is_folder(self, place: str) -> bool:
        if entry := self._files.entry(place):
            return entry.is_folder
        return any(path.startswith(place + "/") for path in self._files.changed)


def _resolved(written: str, scope: Scope) -> str:
    return scope.task.project + "**" if written == "." else scope.path_of(written)


def _with_folders(places: list[str], is_shell: bool = False) -> Patterns:
    """A folder may be written without its slash. To `grep -r`, a glob also stands for the folders that it matches."""
    return Patterns([*places, *(place + "/" for place in places if is_shell or is_single_path(place))])


def _folder_around(place: str) -> str:
    return fixed_folder(place) if is_glob(place) else place.rstrip("/") + "/"
