"""Applying and making patches in a scratch index, away from the real index and the work tree."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from onplan.base import limits
from onplan.base.encoding import for_git, from_git, to_git
from onplan.base.errors import OnplanError
from onplan.change import Entry
from onplan.git.hunks import first_misfit
from onplan.git.process import GitError
from onplan.git.repository import Repository
from onplan.git.worktrees import nested_worktrees

# With these on, git would write beside the real index or leave files out.
WHOLE_INDEX = ("-c", "core.splitIndex=false", "-c", "index.sparse=false", "-c", "core.fsmonitor=false")


@contextmanager
def applied(repository: Repository, patch: bytes, base: str | None, name: str) -> Iterator[Repository]:
    """Yield the repository with a scratch index that holds the base and the patch. `name` is for errors."""
    patch = for_git(patch)
    if patch.partition(b"\n")[0].endswith(b"\r"):  # git ends no header that way, so an editor changed every line
        patch = patch.replace(b"\r\n", b"\n")

    def content_of(path: str) -> bytes | None:
        entry = repository.objects.tree(base).entry(path)
        return repository.objects.read(entry.oid, limits.EDITED_FILE_BYTES) if entry and entry.is_file else None

    command = (*WHOLE_INDEX, "-c", "apply.ignoreWhitespace=no", "apply", "--cached", "--whitespace=nowarn", "-")
    with index_of(repository, base) as aside:
        try:
            aside.git.run(*command, stdin=patch if patch.endswith(b"\n") else patch + b"\n")
        except GitError as error:
            where = base[:10] if base else "an empty repository"
            why = first_misfit(patch, content_of) or error.said or error
            raise OnplanError(f"{name} does not apply to {where}: {why}") from None
        yield aside


@contextmanager
def index_copy(repository: Repository, add: str | None = None) -> Iterator[Repository]:
    """Yield the repository with a copy of its index. `add` is an option of `git add` to run on it, as `--all`."""
    index = os.path.join(repository.root, repository.git.line("rev-parse", "--git-path", "index"))
    with repository.scratch() as aside:
        if os.path.exists(index):
            shutil.copy2(index, aside.git.env["GIT_INDEX_FILE"])  # the time stamp tells git which files to reread
        if add:
            large_files = os.path.join(repository.temporary_folder(), "lfs")  # LFS stores each file that it is shown
            aside.git.run(*WHOLE_INDEX, "-c", f"lfs.storage={large_files}", "add", add)
        yield aside


@contextmanager
def work_tree_staged(repository: Repository, leaving_out: Sequence[str] = ()) -> Iterator[Repository]:
    """Yield the repository with a copy of its index that holds what `git add --all` would stage.

    A worktree inside this one is left out too: git would stage it as a submodule, which nobody means.
    """
    repository.need_work_tree("reading the files on disk")
    with index_copy(repository, "--all") as aside:
        if paths := [*nested_worktrees(repository), *leaving_out]:
            reset_paths(aside, repository.head, paths)
        yield aside


def index_entries(repository: Repository) -> dict[str, Entry]:
    rows = (row.split("\t", 1) for row in from_git(repository.git.run("ls-files", "--stage", "-z")).split("\0")[:-1])
    return {path: Entry(*fields.split()[:2]) for fields, path in rows}


@contextmanager
def index_of(repository: Repository, commit: str | None) -> Iterator[Repository]:
    """Yield the repository with a scratch index that holds the commit's tree."""
    with repository.scratch() as aside:
        aside.git.run(*WHOLE_INDEX, "-c", "core.sparseCheckout=false", "read-tree", commit or "--empty")
        yield aside


def reset_paths(aside: Repository, base: str | None, paths: list[str]) -> None:
    """Put the paths in a scratch index back as the base has them."""
    absent = Entry("0", "0" * len(aside.empty_tree))
    entries = ((aside.objects.tree(base).entry(path) or absent, path) for path in paths)
    request = "".join(f"{entry.mode} {entry.oid}\t{path}\0" for entry, path in entries)
    aside.git.run(*WHOLE_INDEX, "update-index", "-z", "--index-info", stdin=to_git(request))


def make_patch(repository: Repository, base: str) -> bytes:
    """Return the patch from the base to the index, in a form that `git apply` takes whatever the files hold."""
    options = ("--cached", "--ita-invisible-in-index", "--binary", "--full-index", "--no-renames", "-p")
    plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
    return repository.git.run("diff-index", *options, *plain, "--ignore-submodules=none", base, "--")
