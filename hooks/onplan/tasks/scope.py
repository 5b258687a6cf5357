"""A task's file list, tied to the paths of one tree."""

import posixpath
from collections.abc import Collection, Iterable
from functools import cached_property

from onplan.base.paths import Patterns, folder_of, is_absolute, is_single_path, leaves_repository, name_of
from onplan.base.text import canonical
from onplan.change import Tree
from onplan.config import Config
from onplan.plan.model import Edit, Listed, Number, Task
from onplan.tasks.lock_files import MANIFESTS, is_lock_file, is_manifest_of


class Scope:
    """`touched` holds the paths being changed; None when the plan is looked at by itself."""

    def __init__(self, task: Task, tree: Tree, touched: Collection[str] | None) -> None:
        self.task = task
        self.contract = task.contract
        self._tree = tree
        self._touched = touched
        self._as_written = {listed.path for listed in self.contract.files}
        self._renamed: dict[str, str] = {}
        # A list that spells out the subproject's folder gives its paths from the repository's root.
        self._project = "" if any(path.startswith(task.project) for path in self._as_written) else task.project
        tied = []
        for listed in self.contract.files:
            path = self._renamed[listed.path] = self._locate(listed)
            tied.append(self._tied(listed, path))
        self.files = _merged(tied)
        self._names = {listed.path for listed in self.files}
        self._patterns = Patterns(self._names)

    @property
    def numbers(self) -> list[Number]:
        numbers = (number for number in self.contract.numbers if not self._submodule_of(number.path or ""))
        return [number._replace(path=self.path_of(number.path)) if number.path else number for number in numbers]

    @cached_property
    def edits(self) -> dict[str, list[Edit]]:
        found: dict[str, list[Edit]] = {}
        for edit in self.contract.edits:
            found.setdefault(self._renamed.get(edit.path, edit.path), []).append(edit)
        return found

    def lists(self, path: str) -> bool:
        return path in self._patterns

    def grants(self, path: str) -> bool:
        """On the list, or allowed with it: bookkeeping, a file of a step or a `git add`, a manifest's lock file."""
        if path in self._patterns:
            return True
        if self.is_bookkeeping(path):
            return True
        if self.contract.is_closed and not (self.contract.admits_lock_files and is_lock_file(path)):
            return False
        return path in self._staged or self._follows_manifest(path) or self._is_in_a_step(path)

    def is_bookkeeping(self, path: str) -> bool:
        """Whether it is among the records that the plan's tool keeps. A list that only records is one of these."""
        task = self.task
        folders = (folder_of(task.plan) if name == "./" else task.project + name for name in task.dialect.bookkeeping)
        return path.startswith(tuple(folders)) or (task.dialect.is_hint and path == task.plan)

    def allows(self, path: str, config: Config) -> bool:
        if path in (config.log_path, self.task.project + config.log_path):
            return True
        return not self.forbids(path) and (self.grants(path) or path in config.allow)

    def path_of(self, written: str) -> str:
        """A path that the plan gives outside its list. Git shortens a long one in a stat to `.../end`."""
        if written.startswith("..."):
            matches = [name for name in {*self._names, *(self._touched or ())} if name.endswith(written[3:])]
            return matches[0] if len(matches) == 1 else written
        return self._renamed.get(written) or self._from_project(written)

    def forbids(self, path: str) -> Listed | None:
        """The `Do not touch` entry that names the path. Only the list naming that very file beats it."""
        if not self.contract.forbidden or path in self._names:
            return None
        return next((listed for listed, patterns in self._forbidden if path in patterns), None)

    @cached_property
    def _staged(self) -> set[str]:
        return {self._locate(listed) for listed in self.contract.staged}

    @cached_property
    def _forbidden(self) -> list[tuple[Listed, Patterns]]:
        found = []
        for listed in self.contract.forbidden:
            path = self._from_absolute(listed.path) if is_absolute(listed.path) else self._from_project(listed.path)
            stem = path.rstrip("/")
            # A name that is not in the tree as written is given from some folder, as in `serve/approvals.rs`.
            is_rooted = self._tree.entry(folder_of(stem) if not is_single_path(stem) and "/" in stem else stem)
            found.append((listed, Patterns([stem, stem + "/", *([] if is_rooted else ["**/" + path])])))
        return found

    def _is_in_a_step(self, path: str) -> bool:
        """A step may give a path from a folder that the list makes plain, or the bare name of a file beside those."""
        for listed in (listed for listed in self.task.step_files if f"/{path}".endswith("/" + listed.path)):
            if any(f"/{name}".endswith("/" + listed.path) for name in self._names):
                continue  # the step speaks of a listed file
            root, neighbours = path.removesuffix(listed.path), [*self._names, listed.beside or ""]
            is_beside = any(
                name.startswith(root) if "/" in listed.path else folder_of(name) == root for name in neighbours
            )
            if not root and self._from_project(path) != path:
                continue  # the step speaks of the subproject's file of that name
            if not root or (is_beside and not self._tree.entry(listed.path)) or self._locate(listed) == path:
                return True
        return False

    def _follows_manifest(self, path: str) -> bool:
        manifests, folder = MANIFESTS.get(name_of(path), ()), folder_of(path)
        in_workspace = bool(manifests) and any(
            is_manifest_of(name_of(path), name) and name.startswith(folder) for name in self._names
        )
        return in_workspace or any(folder + manifest in self._patterns for manifest in manifests)

    def _tied(self, listed: Listed, path: str) -> Listed:
        if path == listed.path and not listed.given and not listed.moved_from and _can_be_committed(path):
            return listed
        if path != listed.path and (entry := self._tree.entry(path)) and entry.is_submodule:
            return Listed(path, "any", listed.required, listed.line)
        given = listed.given and self._from_project(listed.given)
        if given and listed.is_given_if_there and not self._tree.entry(given):
            given = None
        own = path.removeprefix(self._project)
        if given and given.endswith("/") and is_single_path(path):
            is_flat = not self._tree.entry(given + own) and self._tree.entry(given + name_of(path))
            given += name_of(path) if is_flat else own
        return listed._replace(
            path=path,
            required=listed.required and is_single_path(path) and _can_be_committed(path),
            given=given,
            moved_from=listed.moved_from and self._renamed.get(listed.moved_from, listed.moved_from),
        )

    def _exists(self, path: str, listed: Listed) -> bool:
        is_new = listed.action != "modify" and self._touched is not None and path in self._touched
        return is_new or self._tree.entry(path) is not None

    def _locate(self, listed: Listed) -> str:
        path = self._from_project(listed.path)
        if listed.written and listed.beside and not is_absolute(listed.written):
            path = self._from_neighbour(listed, listed.written, self._renamed.get(listed.beside, listed.beside))
        if leaves_repository(path):
            return path
        if is_absolute(path):
            path = self._from_absolute(path)
        if submodule := self._submodule_of(path):
            return submodule
        if path.endswith("/*") and is_single_path(path[:-2]) and not self._tree.entry(path[:-2]):
            return path[:-1]  # "Create: `web/*`" means all of a new folder, however deep
        if not is_single_path(path) or (self._touched is not None and path in self._touched):
            return path
        if entry := self._tree.entry(path):
            return path + "/" if entry.is_folder else path
        if self._touched is not None:
            if any(changed.startswith(path + "/") for changed in self._touched):
                return path + "/"
            if not path.isascii() and (same := [name for name in self._touched if canonical(name) == path]):
                return same[0]
        return path if listed.given else self._from_subproject(listed, path)

    def _from_project(self, path: str) -> str:
        """In a subproject's plan a path is from that subproject, unless only the repository's root fits it."""
        if not self._project or is_absolute(path) or path.startswith(self._project):
            return path
        inside = posixpath.normpath(self._project + path) + "/" * path.endswith("/")
        if self._tree.entry(inside) or ".." in path.split("/"):
            return inside
        if self._tree.entry(path) and inside not in (self._touched or ()):
            return path
        first = path.partition("/")[0]
        is_from_root = (path in (self._touched or ()) or self._tree.entry(first)) and inside not in (
            self._touched or ()
        )
        return path if is_from_root and not self._tree.entry(self._project + first) else inside

    def _submodule_of(self, path: str) -> str | None:
        """A commit holds only a submodule's pointer, so a path inside one stands for that."""
        folder = folder_of(path) if self._tree.entry(".gitmodules") else ""
        while folder and not (entry := self._tree.entry(folder)):
            folder = folder_of(folder)
        return folder.rstrip("/") if folder and entry and entry.is_submodule else None

    def _from_neighbour(self, listed: Listed, written: str, beside: str) -> str:
        """A later path of an entry. A bare name is a sibling, unless only the root has it.

        A longer path is from the root, unless only a folder above the earlier path has it, or its first folder.
        """
        folder = folder_of(beside)
        if "/" not in written:
            is_at_root = not self._exists(folder + written, listed) and self._exists(
                self._from_project(written), listed
            )
            return self._from_project(written) if is_at_root else folder + written
        if self._from_project(written) in (self._touched or ()):
            return self._from_project(written)
        folders = list(dict.fromkeys([self._project, ""]))
        while folder:
            folders.append(folder)
            folder = folder_of(folder)
        holding = (folder for folder in folders if self._exists(folder + written, listed))
        fitting = (folder for folder in folders if self._tree.entry(folder + written.partition("/")[0]))
        return (found if (found := next(holding, None)) is not None else next(fitting, self._project)) + written

    def _from_absolute(self, path: str) -> str:
        """The writer's own checkout is unknown, so the longest tail that fits this tree is taken."""
        parts = path.split("/")
        tails = ["/".join(parts[n:]) for n in range(1, len(parts)) if parts[n]]
        for tail in tails:
            is_known = self._tree.entry(folder_of(tail) or tail) is not None
            if is_known or tail in (self._touched or ()):
                return tail
        return next((tail for tail in tails if "/" in tail and self._tree.entry(tail.partition("/")[0])), path)

    def _from_subproject(self, listed: Listed, path: str) -> str:
        """A path given from a subproject's root, where the list or the tree leaves only one reading."""
        if not listed.required and len(fuller := _ending_with(path, self._written_by_name)) == 1:
            return fuller[0]
        if self._touched is not None and not _ending_with(path, self._touched_by_name):
            return path
        if listed.action != "create" and len(found := _ending_with(path, self._tree_by_name)) == 1:
            return found[0]
        folder = folder_of(path)
        if listed.action in ("modify", "delete") or not folder or self._tree.entry(path.partition("/")[0]):
            return path
        roots = {name[: name.index("/" + folder) + 1] for name in self._tree_folders if "/" + folder in name}
        return roots.pop() + path if len(roots) == 1 else path

    @cached_property
    def _written_by_name(self) -> dict[str, list[str]]:
        return _by_name(self._as_written)

    @cached_property
    def _touched_by_name(self) -> dict[str, list[str]]:
        return _by_name(self._touched or ())

    @cached_property
    def _tree_by_name(self) -> dict[str, list[str]]:
        given = {listed.given for listed in self.contract.files if listed.given}
        folders = tuple(source for source in given if source.endswith("/"))
        return _by_name(path for path in self._tree.files() if path not in given and not path.startswith(folders))

    @cached_property
    def _tree_folders(self) -> set[str]:
        return {folder_of(path) for paths in self._tree_by_name.values() for path in paths}


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in paths:
        found.setdefault(name_of(path), []).append(path)
    return found


def _ending_with(tail: str, by_name: dict[str, list[str]]) -> list[str]:
    return [path for path in by_name.get(name_of(tail), ()) if path.endswith("/" + tail)]


def _can_be_committed(path: str) -> bool:
    return not is_absolute(path) and not path.startswith((".git/", "../"))


def _merged(files: list[Listed]) -> list[Listed]:
    """One entry a path: "Create: a" beside "Test: a" is a required creation."""
    found: dict[str, Listed] = {}
    for listed in files:
        if (first := found.get(listed.path)) is None:
            found[listed.path] = listed
            continue
        actions = {entry.action for entry in (first, listed) if entry.required} - {"any"}
        action = actions.pop() if len(actions) == 1 else "create" if actions == {"create", "modify"} else "any"
        found[listed.path] = first._replace(
            action=action, required=first.required or listed.required, given=first.given or listed.given
        )
    return list(found.values())
