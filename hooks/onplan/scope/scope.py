"""A task's file list, tied to the paths of one tree."""

from collections.abc import Collection
from functools import cached_property

from onplan.base.paths import Patterns, folder_of, has_tail, is_absolute, is_single_path, name_of
from onplan.change import Tree
from onplan.config import Config
from onplan.plan.model import Edit, Listed, Number, Task
from onplan.scope.locate import Locator
from onplan.scope.lock_files import MANIFESTS, is_lock_file, is_manifest_of


class Scope:
    """`touched` holds the paths being changed; None when the plan is looked at by itself."""

    def __init__(self, task: Task, tree: Tree, touched: Collection[str] | None) -> None:
        self.task = task
        self.contract = task.contract
        self._tree = tree
        self._touched = touched
        self._paths = Locator(task, tree, touched)
        self._renamed = self._paths.found
        self.files = _merged([self._tied(listed, self._paths.note(listed)) for listed in self.contract.files])
        self._names = {listed.path for listed in self.files}
        self._patterns = Patterns(self._names)

    @property
    def numbers(self) -> list[Number]:
        numbers = (number for number in self.contract.numbers if not self._paths.submodule_of(number.path or ""))
        return [number._replace(path=self.path_of(number.path)) if number.path else number for number in numbers]

    @cached_property
    def edits(self) -> dict[str, list[Edit]]:
        found: dict[str, list[Edit]] = {}
        for edit in self.contract.edits:
            found.setdefault(self._renamed.get(edit.path, edit.path), []).append(edit)
        return found

    def lists(self, path: str) -> bool:
        return path in self._patterns

    def listed_among(self, paths: Collection[str]) -> list[str]:
        if len(paths) > len(self._names) and self.lists_only_files:
            return [name for name in self._names if name in paths]
        return list(filter(self.lists, paths))

    @cached_property
    def lists_only_files(self) -> bool:
        return all(map(is_single_path, self._names))

    def grants(self, path: str) -> bool:
        """On the list, or allowed with it: bookkeeping, a file of a step or a `git add`, a manifest's lock file."""
        return self._is_plainly_granted(path) or (self._is_open_to(path) and bool(self._step_for(path)))

    def sole_step(self, path: str, config: Config) -> Listed | None:
        """The step or heading that grants the path, where nothing surer allows it."""
        is_sure = self._is_log(path, config) or self._is_plainly_granted(path) or path in config.allow
        return self._step_for(path) if not is_sure and self.allows(path, config) else None

    def _is_plainly_granted(self, path: str) -> bool:
        if path in self._patterns or self.is_bookkeeping(path):
            return True
        return self._is_open_to(path) and (path in self._staged or self._follows_manifest(path))

    def _is_open_to(self, path: str) -> bool:
        return not self.contract.is_closed or (self.contract.admits_lock_files and is_lock_file(path))

    def _is_log(self, path: str, config: Config) -> bool:
        return path in (config.log_path, self.task.project + config.log_path)

    def is_bookkeeping(self, path: str) -> bool:
        """Whether it is among the records that the plan's tool keeps. A list that only records is one of these."""
        task = self.task
        folders = (folder_of(task.plan) if name == "./" else task.project + name for name in task.dialect.bookkeeping)
        return path.startswith(tuple(folders)) or (task.dialect.is_hint and path == task.plan)

    def allows(self, path: str, config: Config) -> bool:
        if self._is_log(path, config):
            return True
        return not self.forbids(path) and (self.grants(path) or path in config.allow)

    def path_of(self, written: str) -> str:
        """A path that the plan gives outside its list. Git shortens a long one in a stat to `.../end`."""
        if written.startswith("..."):
            matches = [name for name in {*self._names, *(self._touched or ())} if name.endswith(written[3:])]
            return matches[0] if len(matches) == 1 else written
        return self._renamed.get(written) or self._paths.from_project(written)

    def forbids(self, path: str) -> Listed | None:
        """The `Do not touch` entry that names the path. Only the list naming that very file beats it."""
        if not self.contract.forbidden or path in self._names or path not in self._all_forbidden:
            return None
        return next((listed for listed, patterns in self._forbidden if path in patterns), None)

    @cached_property
    def _staged(self) -> set[str]:
        return {self._paths.locate(listed) for listed in self.contract.staged}

    @cached_property
    def _forbidden(self) -> list[tuple[Listed, Patterns]]:
        found = []
        for listed in self.contract.forbidden:
            path = (
                self._paths.from_absolute(listed.path)
                if is_absolute(listed.path)
                else self._paths.from_project(listed.path)
            )
            stem = path.rstrip("/")
            # A name that is not in the tree as written is given from some folder, as in `serve/approvals.rs`.
            is_rooted = self._tree.entry(folder_of(stem) if not is_single_path(stem) and "/" in stem else stem)
            found.append((listed, Patterns([stem, stem + "/", *([] if is_rooted else ["**/" + path])])))
        return found

    @cached_property
    def _steps(self) -> dict[str, list[Listed]]:
        found: dict[str, list[Listed]] = {}
        for listed in self.task.step_files:
            found.setdefault(name_of(listed.path), []).append(listed)
        return found

    @cached_property
    def _all_forbidden(self) -> Patterns:
        return Patterns(pattern for _, patterns in self._forbidden for pattern in patterns.patterns)

    def _step_for(self, path: str) -> Listed | None:
        """A step may give a path from a folder that the list makes plain, or the bare name of a file beside those."""
        for listed in (listed for listed in self._steps.get(name_of(path), ()) if has_tail(path, listed.path)):
            if any(has_tail(name, listed.path) for name in self._names):
                continue  # the step speaks of a listed file
            root, neighbours = path.removesuffix(listed.path), [*self._names, listed.beside or ""]
            is_beside = any(
                name.startswith(root) if "/" in listed.path else folder_of(name) == root for name in neighbours
            )
            if not root and self._paths.from_project(path) != path:
                continue  # the step speaks of the subproject's file of that name
            if not root or (is_beside and not self._tree.entry(listed.path)) or self._paths.locate(listed) == path:
                return listed
        return None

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
        given = listed.given and self._paths.from_project(listed.given)
        if given and listed.is_given_if_there and not self._tree.entry(given):
            given = None
        own = path.removeprefix(self._paths.project)
        if given and given.endswith("/") and is_single_path(path):
            is_flat = not self._tree.entry(given + own) and self._tree.entry(given + name_of(path))
            given += name_of(path) if is_flat else own
        return listed._replace(
            path=path,
            required=listed.required and is_single_path(path) and _can_be_committed(path),
            given=given,
            moved_from=listed.moved_from and self._renamed.get(listed.moved_from, listed.moved_from),
        )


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
