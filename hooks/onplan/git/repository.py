"""A repository: where it is, its settings, its branches."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from onplan.base.cache import NO_CACHE, Cache, clear_other_caches
from onplan.base.disk import read_if_present, temporary_folder
from onplan.base.encoding import from_git, to_git
from onplan.base.errors import OnplanError
from onplan.change import Entry
from onplan.git.objects import GitTree, ObjectStore
from onplan.git.process import Git, GitError

if TYPE_CHECKING:
    from onplan.git.replay import Replayer

_EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_MOST_PATHS = 200  # on one command line
_MOST_PATH_BYTES = 30_000  # Windows takes 32,767 characters in all
_PLACE = (
    *("rev-parse", "--is-inside-work-tree", "--is-shallow-repository", "--show-object-format", "--absolute-git-dir"),
    *("--git-common-dir", "--show-cdup"),
)
SETTINGS = ("config", "-z", "--list")
REFS = ("for-each-ref", "--format=%(refname) %(objectname) %(symref) %(HEAD)", "refs/heads", "refs/remotes")


class NotARepositoryError(OnplanError):
    """The folder is in no git repository that can be used."""


class Repository:
    """The repository that holds a folder. Use it in a `with` block, which ends its git processes."""

    def __init__(
        self, folder: str = ".", extra_env: Mapping[str, str] | None = None, ahead: Iterable[tuple[str, ...]] = ()
    ) -> None:
        """Open the repository. The git commands in `ahead` start at once, to run while onplan loads."""
        self._closing = ExitStack()
        git = Git(folder, extra_env)
        self.at_close(git.close)
        git.start([_PLACE, *ahead])
        try:
            answers = git.line(*_PLACE)
        except GitError as error:
            git.close()
            if not error.said:
                raise
            where = os.path.abspath(folder)
            problem = f"{where} is not a git repository that can be used ({error.said})"
            if all(os.path.exists(os.path.join(where, name)) for name in ("HEAD", "objects")):
                problem += ". From git 3.0, a bare repository must be named: run the command there with `GIT_DIR=.`"
            raise NotARepositoryError(problem) from None
        lines = answers.split("\n")
        if len(lines) < 5 or lines[2] not in _EMPTY_TREES:
            raise OnplanError("git gave an answer that onplan cannot read; it needs git 2.30 or later")
        self.has_work_tree = lines[0] == "true"
        self.is_shallow = lines[1] == "true"
        self.object_format = lines[2]
        self.empty_tree = _EMPTY_TREES[lines[2]]
        self.git_dir = lines[3]
        self.common_dir = os.path.realpath(os.path.join(folder, lines[4]))
        self.root = os.path.realpath(os.path.join(folder, *lines[5:6]))
        self.git = git if self.root == os.path.realpath(folder) else Git(self.root, extra_env)
        self.git.folder = self.root
        self._merge_bases: dict[frozenset[str], list[str]] = {}
        self.objects = ObjectStore(self.git)
        self.at_close(self.objects.close)

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def at_close(self, tidy: Callable[[], object]) -> None:
        """Have `tidy` called when the repository is closed."""
        self._closing.callback(tidy)

    def temporary_folder(self) -> str:
        """Return a new folder, which is removed when the repository is closed."""
        return self._closing.enter_context(temporary_folder())

    def imagined_file(self, data: bytes) -> Entry:
        """Return the entry of a file with this content, which `objects` can then read. Nothing is written."""
        return Entry("100644", self.objects.imagine(data, self.object_format))

    def need_work_tree(self, purpose: str) -> None:
        if not self.has_work_tree:
            raise OnplanError(f"{purpose} needs a work tree, and {self.root} is a bare repository or a git folder")

    def path(self, relative: str) -> str:
        """Return the path on disk for a path as git names it."""
        return os.path.join(self.root, *relative.split("/"))

    def relative(self, path: str) -> str | None:
        """Return a path on disk as git would stage it, or None if it is outside. A final symlink is not followed."""
        folder, name = os.path.split(os.path.abspath(path))
        real = os.path.join(os.path.realpath(folder), name)
        root = os.path.join(self.root, "")
        if not os.path.normcase(real).startswith(os.path.normcase(root)):
            return None
        relative = real[len(root) :].replace(os.sep, "/")
        if not self.ignores_case:
            return relative
        from onplan.git.spelling import staged_spelling  # only Windows and macOS need it

        return staged_spelling(relative, self.git, self.head_tree)

    @cached_property
    def ignores_case(self) -> bool:
        """Whether git found that this file system takes `A` and `a` for one name."""
        return self.is_on("core.ignoreCase")

    def state_file(self, name: str) -> str:
        """Return the path of a file that onplan keeps for this worktree, in its git folder."""
        return os.path.join(self.git_dir, "onplan", name)

    @cached_property
    def cache(self) -> Cache:
        """The cache that all the worktrees share. It is for the checks of the index and the daily commands alone."""
        if not self.has_work_tree or os.environ.get("CI"):
            return NO_CACHE
        cache = Cache(os.path.join(self.common_dir, "onplan"), may_write=not self.is_scratch)
        cache.before_saving(lambda: clear_other_caches(self.state_file("")))
        self.at_close(cache.close)
        return cache

    def git_file(self, name: str) -> str | None:
        """Return the text of a file in the git folder, such as MERGE_HEAD, or None if it is absent."""
        data = read_if_present(os.path.join(self.git_dir, name))
        return None if data is None else from_git(data).strip()

    def resolve(self, name: str) -> str | None:
        """Return the id of the commit that a name or tag stands for, or None if there is none."""
        oid = self.objects.identify(name)
        return oid and self.objects.identify(oid + "^{commit}")

    def require(self, name: str, role: str = "revision") -> str:
        """Return the id of the commit that a name stands for, or raise. `role` is the error's word for it."""
        if oid := self.resolve(name):
            return oid
        hint = "; this clone is shallow, so `git fetch --unshallow` may bring it" if self.is_shallow else ""
        raise OnplanError(f"unknown {role} {name!r}: this repository has no such commit{hint}")

    @cached_property
    def head(self) -> str | None:
        """Return the id of HEAD's commit, or None before the first commit."""
        if oid := self.objects.identify("HEAD"):
            return oid
        if lost := self.git.line("rev-parse", "-q", "--verify", "HEAD", accept=(0, 1)):
            raise OnplanError(f"git object {lost}, which HEAD names, is missing: run `git fsck`")
        return None

    @cached_property
    def head_tree(self) -> GitTree:
        return self.objects.tree(self.head)

    @cached_property
    def replayer(self) -> "Replayer":
        from onplan.git.replay import Replayer  # only merges, reverts and backports need it

        return Replayer(self)

    @cached_property
    def settings(self) -> dict[str, str]:
        """Return git's config. Section and key names are in lower case."""
        pairs = (from_git(item).partition("\n") for item in self.git.run(*SETTINGS).split(b"\0"))
        return {key: value for key, _, value in pairs}

    def is_on(self, name: str) -> bool:
        """Return True if git's config has this setting, and it is true. Git has many ways to spell that."""
        value = self.settings.get(name.lower(), "false")
        if value in ("true", "false"):
            return value == "true"
        return self.git.line("config", "--bool", name) == "true"

    @property
    def is_partial(self) -> bool:
        """Whether it is a partial clone, which fetches objects when they are first needed."""
        return any(key == "extensions.partialclone" or key.endswith(".promisor") for key in self.settings)

    @cached_property
    def version(self) -> tuple[int, ...]:
        """Return git's major and minor version."""
        return tuple(int(part) for part in self.git.line("version").split()[2].split(".")[:2])

    @cached_property
    def branch(self) -> str | None:
        """Return the branch that a commit would land on, if any. During a rebase, that is the one rebased."""
        ref = self._listed_refs[1] or self.git.line("symbolic-ref", "-q", "HEAD", accept=(0, 1))
        return branch_name(ref or self.git_file("rebase-merge/head-name") or self.git_file("rebase-apply/head-name"))

    @property
    def refs(self) -> dict[str, tuple[str, str]]:
        """Return each branch and remote-tracking ref, with its commit and, if it is symbolic, its target."""
        return self._listed_refs[0]

    @cached_property
    def _listed_refs(self) -> tuple[dict[str, tuple[str, str]], str | None]:
        """Return all refs, and the current branch's ref or None."""
        rows = [row.split(" ", 3) for row in self.git.rows(*REFS)]
        current = next((ref for ref, _, _, mark in rows if mark == "*"), None)
        return {ref: (oid, target) for ref, oid, target, _ in rows}, current

    @property
    def is_rebasing(self) -> bool:
        return any(os.path.isdir(os.path.join(self.git_dir, name)) for name in ("rebase-merge", "rebase-apply"))

    def merge_bases(self, commits: Sequence[str]) -> list[str]:
        """Return the newest ancestors that all the commits have in common. Git is asked only once."""
        key = frozenset(commits)
        if key not in self._merge_bases:
            self._merge_bases[key] = self.git.rows("merge-base", "--all", "--octopus", *commits, accept=(0, 1))
        return self._merge_bases[key]

    def branch_tips(self, name: str) -> list[str]:
        """Return the branch's tip on each remote, origin first, and then its local tip."""
        on_remotes = [f"refs/remotes/{remote}/{name}" for remote in self._remotes]
        return [self.refs[ref][0] for ref in [*on_remotes, f"refs/heads/{name}"] if ref in self.refs]

    @cached_property
    def _remotes(self) -> list[str]:
        """The remotes that have been fetched from, origin first."""
        remotes = {ref.split("/")[2] for ref in self.refs if ref.startswith("refs/remotes/")}
        return sorted(remotes, key=lambda remote: (remote != "origin", remote))

    def branches(self, remote: str | None) -> dict[str, str]:
        """Return each branch of a remote, as last fetched, with its tip. For None, the local branches."""
        prefix = f"refs/remotes/{remote}/" if remote else "refs/heads/"
        return {
            ref[len(prefix) :]: oid for ref, (oid, link) in self.refs.items() if ref.startswith(prefix) and not link
        }

    def shared_branches(self) -> dict[str, str]:
        """Return the remotes' branches with their tips, preferring origin's; with none, the local ones."""
        tips: dict[str, str] = {}
        for remote in sorted(self._remotes, key=lambda remote: remote == "origin"):
            tips |= self.branches(remote)
        return tips or self.branches(None)

    def default_branch(self, remote: str = "origin") -> str | None:
        """Return the default branch's name: the one that is declared, else a usual name that exists."""
        prefix = f"refs/remotes/{remote}/"
        declared = self.refs.get(prefix + "HEAD", ("", ""))[1].removeprefix(prefix)
        own = None if self.has_work_tree else self.branch
        names = (own, declared, "main", "master", self.settings.get("init.defaultbranch"), "trunk")
        return next((name for name in names if name and self.branch_tips(name)), own)

    @property
    def hooks_folder(self) -> str:
        return os.path.normpath(os.path.join(self.root, self.git.line("rev-parse", "--git-path", "hooks")))

    def checkout_paths(self, folders: Iterable[str]) -> list[str]:
        """Return the tracked files below the folders, and the untracked ones that are not ignored."""
        return sorted(self._listed("--cached", folders))

    def unstaged_paths(self, paths: Collection[str]) -> set[str]:
        """Return those of the paths whose file on disk differs from the index."""
        return self._listed("--modified", sorted(paths))

    def ignored_files(self, folders: Iterable[str]) -> list[str]:
        return sorted(self._listed("--ignored", folders))

    def _listed(self, option: str, places: Iterable[str]) -> set[str]:
        """Return what `git ls-files --others` lists at or below the places, with one more option."""
        command = ("ls-files", "-z", option, "--others", "--exclude-standard", "--")
        paths: set[str] = set()
        for batch in path_batches(place or "." for place in places):
            paths.update(self.git.fields(*command, *batch))
        return paths

    def ignore_rule(self, path: str) -> str | None:
        """Return the pattern that makes git ignore the path, with its file and line, or None."""
        git = Git(self.root, {"GIT_LITERAL_PATHSPECS": "0"})  # check-ignore refuses every kind of pathspec magic
        status, output, _errors = git.attempt("check-ignore", "-v", "-z", "--stdin", stdin=to_git(f"./{path}\0"))
        source, line, pattern, *_ = [*from_git(output).split("\0"), "", ""]
        return f"`{pattern}` in {source}:{line}" if status == 0 and not pattern.startswith("!") else None

    @property
    def alternates(self) -> str:
        """Return the GIT_ALTERNATE_OBJECT_DIRECTORIES that lets another git read all of these objects."""
        env = self.git.env
        objects = os.path.join(self.root, env.get("GIT_OBJECT_DIRECTORY") or os.path.join(self.common_dir, "objects"))
        quoted = '"' + objects.replace("\\", "\\\\").replace('"', '\\"') + '"'
        return os.pathsep.join(filter(None, (quoted, env.get("GIT_ALTERNATE_OBJECT_DIRECTORIES"))))

    @property
    def is_scratch(self) -> bool:
        """Whether `scratch` made it, so that nothing is to be written to the real repository."""
        return "GIT_OBJECT_DIRECTORY" in self.git.extra_env

    @contextmanager
    def scratch(self) -> Iterator["Repository"]:
        """Yield this repository with a temporary index and object folder, so that git's writes are dropped."""
        folder = self.temporary_folder()
        aside = {
            "GIT_INDEX_FILE": os.path.join(folder, "index"),
            "GIT_OBJECT_DIRECTORY": folder,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": self.alternates,
        }
        with Repository(self.root, self.git.extra_env | aside) as repository:
            yield repository


def path_batches(paths: Iterable[str]) -> Iterator[list[str]]:
    """Yield the paths in lists that each fit on one command line, on every system."""
    batch, size = list[str](), 0
    for path in paths:
        needed = len(to_git(path)) + 3  # with a space and quotes
        if batch and (len(batch) == _MOST_PATHS or size + needed > _MOST_PATH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(path)
        size += needed
    if batch:
        yield batch


def branch_name(ref: str | None) -> str | None:
    """Return the branch's name for a ref under `refs/heads/`, and None for any other."""
    return ref.removeprefix("refs/heads/") if ref and ref.startswith("refs/heads/") else None


@contextmanager
def repository_if_any() -> Iterator[Repository | None]:
    """Yield the current repository, or None outside one, for commands that can work on a lone file."""
    try:
        repository = Repository()
    except NotARepositoryError:
        yield None
        return
    with repository:
        yield repository
