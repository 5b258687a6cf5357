"""A task's file list, resolved against the paths of one tree, and the question "may the task change this path?"."""

from collections.abc import Collection
from functools import cached_property
from itertools import chain

from onplan.base.paths import Patterns, folder_of, has_tail, is_absolute, is_single_path, name_of
from onplan.change import Tree
from onplan.config import CONFIG_PATH, Config
from onplan.log import log_of, project_log
from onplan.plan.contract import Action, Check, Edit, Listed, Number
from onplan.plan.model import Task
from onplan.scope.file_kinds import CENTRAL_VERSIONS, MANIFESTS, is_lock_file, is_manifest_of, lock_name_of
from onplan.scope.locate import IsMisread, Locator


class Scope:
    """The paths that one task may change. `touched` holds those being changed; None when the plan is read by itself.

    There are three degrees. The task `lists` a path that is on its file list. It `grants` those, and the ones that
    go with them, such as a lock file. It `allows` its log and, unless it forbids them, the granted paths and those in
    the config's `allow`.
    """

    def __init__(
        self, task: Task, tree: Tree, touched: Collection[str] | None, is_misread: IsMisread | None = None
    ) -> None:
        self.task = task
        self.contract = task.contract
        self.tree = tree
        self._touched = touched
        self._locator = Locator(task, tree, touched, is_misread)
        self.extensions = list(filter(self._is_an_extension, self.contract.files))  # such as `.wasm`: no one file
        files = [self._resolved(listed) for listed in self.contract.files]
        # A path that an entry only mentions gives way to `Do not touch`.
        files = [listed for listed in files if not (listed.is_mention and self._is_forbidden(listed.path))]
        self.files = _merged(files)
        self._names = {listed.path: listed for listed in self.files}
        self._patterns = Patterns(self._names)

    def lists(self, path: str) -> bool:
        return path in self._patterns

    def entry_for(self, path: str) -> Listed | None:
        """Return the entry of the list that names this very path."""
        return self._names.get(path)

    def grants(self, path: str) -> bool:
        """Return True if the path is listed, or is bookkeeping, a lock file, or named by a step or `git add`."""
        return self._is_plainly_granted(path) or (self._is_open_to(path) and bool(self._step_for(path)))

    def allows(self, path: str, config: Config) -> bool:
        if self._is_own_log(path, config):
            return True
        return not self.forbids(path) and (self.grants(path) or path in config.allow)

    def forbids(self, path: str) -> Listed | None:
        """Return the `Do not touch` entry that covers the path, unless the list names that very file."""
        if path in self._names or not self._is_forbidden(path):
            return None
        return next((listed for listed, patterns in self._forbidden if path in patterns), None)

    def rules_out(self, path: str) -> bool:
        """Return True if an unlisted path can be neither a companion nor waived on our advice.

        That is so if the list is closed, the path is forbidden, or it is the config or a given file.
        """
        sets_the_rules = path == CONFIG_PATH or self.task.hands_over(path)
        return self.contract.is_closed or bool(self.forbids(path)) or sets_the_rules

    def given_for(self, path: str) -> str | None:
        """Return the given file that the path is to be a copy of, if there is one."""
        for listed in self.files:
            if listed.given and listed.path == path:
                return listed.given
            if listed.given and not is_single_path(listed.path) and path in Patterns([listed.path]):
                return listed.given + path
        return None

    def sole_step(self, path: str, config: Config) -> Listed | None:
        """Return the step or heading that grants the path, if nothing surer allows it."""
        is_sure = self._is_own_log(path, config) or self._is_plainly_granted(path) or path in config.allow
        return self._step_for(path) if not is_sure and self.allows(path, config) else None

    def listed_among(self, paths: Collection[str]) -> list[str]:
        """Return those of the paths that the task lists."""
        if len(paths) > len(self._names) and self.lists_only_files:
            return [name for name in self._names if name in paths]
        return list(filter(self.lists, paths))

    @cached_property
    def lists_only_files(self) -> bool:
        """Whether the list has no folder and no glob."""
        return all(map(is_single_path, self._names))

    @property
    def to_create(self) -> list[str]:
        """The files that the task must create."""
        return [listed.path for listed in self.files if listed.action == "create" and listed.required]

    @property
    def numbers(self) -> list[Number]:
        """The plan's figures with their paths resolved, less those for files inside a submodule."""
        numbers = (n for n in self.contract.numbers if not (n.path and self._locator.submodule_of(n.path)))
        return [number._replace(path=self.path_of(number.path)) if number.path else number for number in numbers]

    @property
    def lengths(self) -> list[tuple[str, Check]]:
        """The lengths that the prose gives to files, each after its resolved path, less those inside a submodule."""
        lengths = self.contract.checks_of("diff-stat")
        return [(self.path_of(c.paths[0]), c) for c in lengths if not self._locator.submodule_of(c.paths[0])]

    @cached_property
    def edits(self) -> dict[str, list[Edit]]:
        """The plan's exact edits, by resolved path."""
        found: dict[str, list[Edit]] = {}
        for edit in self.contract.edits:
            found.setdefault(self._locator.found.get(edit.path, edit.path), []).append(edit)
        return found

    def is_among_plans(self, path: str, config: Config) -> bool:
        """Return True for a plan, a file that stands among the plans, or the bookkeeping of the plan's tool."""
        return path in config.plans or path == self.task.plan or self.task.is_bookkeeping(path)

    def path_of(self, written: str) -> str:
        """Resolve a path that the plan gives outside its list. In a stat, git shortens a long one to `.../end`."""
        if written.startswith("..."):
            matches = [name for name in {*self._names, *(self._touched or ())} if name.endswith(written[3:])]
            return matches[0] if len(matches) == 1 else written
        return self._locator.found.get(written) or self._locator.from_project(written)

    def is_real(self, path: str) -> bool:
        """Return True if the tree or the change has the path."""
        return path in (self._touched or ()) or self.tree.entry(path) is not None

    def _is_an_extension(self, listed: Listed) -> bool:
        """Return True for an entry that looks like a dotfile, where the tree has only files that end so."""
        name = listed.path
        if not name.startswith(".") or "/" in name or listed.action == "create" or self.is_real(name):
            return False
        return self._locator.has_extension(name)

    def _is_forbidden(self, path: str) -> bool:
        return bool(self.contract.forbidden) and path in self._all_forbidden

    def _is_own_log(self, path: str, config: Config) -> bool:
        """A subproject's task may also be the one that starts the subproject's log."""
        return path in (log_of(self.task, config, self.tree), project_log(self.task, config))

    def _is_plainly_granted(self, path: str) -> bool:
        if path in self._patterns or self.task.is_bookkeeping(path):
            return True
        return self._is_open_to(path) and (path in self._staged or self._follows_manifest(path))

    def _is_open_to(self, path: str) -> bool:
        """Return False if the list is closed ("no other file"), so that nothing but the list can grant the path."""
        return not self.contract.is_closed or (self.contract.admits_lock_files and is_lock_file(path))

    @cached_property
    def _staged(self) -> set[str]:
        return {self._locator.locate(listed) for listed in self.contract.staged}

    @cached_property
    def _forbidden(self) -> list[tuple[Listed, Patterns]]:
        return [(listed, self._forbidden_patterns(listed.path)) for listed in self.contract.forbidden]

    @cached_property
    def _all_forbidden(self) -> Patterns:
        return Patterns(chain.from_iterable(patterns.patterns for _, patterns in self._forbidden))

    def _forbidden_patterns(self, written: str) -> Patterns:
        path = self._locator.from_absolute(written) if is_absolute(written) else self._locator.from_project(written)
        stem = path.rstrip("/")
        is_glob_in_a_folder = not is_single_path(stem) and "/" in stem
        if self.tree.entry(folder_of(stem) if is_glob_in_a_folder else stem):
            return Patterns([stem, stem + "/"])
        # It is not in the tree as written, so it may be given from some folder, as in `serve/approvals.rs`.
        return Patterns([stem, stem + "/", "**/" + path])

    @cached_property
    def _step_files_by_name(self) -> dict[str, list[Listed]]:
        found: dict[str, list[Listed]] = {}
        for listed in self.task.step_files:
            found.setdefault(name_of(listed.path), []).append(listed)
        return found

    def _step_for(self, path: str) -> Listed | None:
        """Return the mention in a step that means this path, if there is one."""
        mentions = self._step_files_by_name.get(name_of(path), ())
        return next((step for step in mentions if has_tail(path, step.path) and self._means(step, path)), None)

    def _means(self, step: Listed, path: str) -> bool:
        """Return True if a step that writes the path, or the end of it, means this path and no other."""
        if any(has_tail(name, step.path) for name in self._names):
            return False  # it speaks of a listed file
        root = path.removesuffix(step.path)
        if not root:
            return self._locator.from_project(path) == path  # else it speaks of the subproject's file of that name
        # It may give a path from a folder that the list makes plain, or the bare name of a file beside listed ones.
        neighbours = [*self._names, step.beside] if step.beside else list(self._names)
        if "/" in step.path:
            is_beside = any(name.startswith(root) for name in neighbours)
        else:
            is_beside = root in map(folder_of, neighbours)
        return (is_beside and not self.tree.entry(step.path)) or self._locator.locate(step) == path

    def _follows_manifest(self, path: str) -> bool:
        """Return True for a lock file whose manifest is listed, in its folder or, as in a workspace, below it."""
        lock_name, folder = lock_name_of(path), folder_of(path)
        if lock_name not in MANIFESTS:
            return False
        for name in self._names:
            is_below_it = name_of(name) == CENTRAL_VERSIONS and folder.startswith(folder_of(name))
            if is_manifest_of(lock_name, name) and (name.startswith(folder) or is_below_it):
                return True
        return any(folder + manifest in self._patterns for manifest in MANIFESTS[lock_name])

    def _resolved(self, listed: Listed) -> Listed:
        """Return an entry of the list with its paths as this tree has them."""
        path = self._locator.locate_entry(listed)
        if listed in self.extensions:
            return listed._replace(required=False)
        if path == listed.path and not listed.given and not listed.moved_from and can_be_committed(path):
            return listed
        entry = self.tree.entry(path) if path != listed.path else None
        if entry and entry.is_submodule:
            return Listed(path, "any", listed.required, listed.line)
        given = self._given_source(listed, path)
        is_required = listed.required and (bool(given) or not listed.is_mention)
        return listed._replace(
            path=path,
            required=is_required and is_single_path(path) and can_be_committed(path),
            given=given,
            moved_from=listed.moved_from and self._locator.found.get(listed.moved_from, listed.moved_from),
        )

    def _given_source(self, listed: Listed, path: str) -> str | None:
        """Return the file that the entry is to be a copy of; for a folder or a glob, the folder that holds those."""
        if not listed.given:
            return None
        source = self._locator.from_project(listed.given)
        if source.endswith("/") and is_single_path(path):
            nested = source + path.removeprefix(self._locator.project)
            flat = source + name_of(path)
            source = flat if not self.tree.entry(nested) and self.tree.entry(flat) else nested
        return None if listed.is_given_if_there and not self.tree.entry(source) else source


def can_be_committed(path: str) -> bool:
    """Return False for a path outside the work tree."""
    return not is_absolute(path) and not path.startswith((".git/", "../"))


def _merged(files: list[Listed]) -> list[Listed]:
    """Return one entry for each path. "Create: a" beside "Test: a" is a required creation."""
    found: dict[str, Listed] = {}
    for listed in files:
        if first := found.get(listed.path):
            required = first.required or listed.required
            given = first.given or listed.given
            found[listed.path] = first._replace(action=_joint_action(first, listed), required=required, given=given)
        else:
            found[listed.path] = listed
    return list(found.values())


def _joint_action(one: Listed, other: Listed) -> Action:
    actions = {listed.action for listed in (one, other) if listed.required} - {"any"}
    if len(actions) == 1:
        return actions.pop()
    return "create" if actions == {"create", "modify"} else "any"
