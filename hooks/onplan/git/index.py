"""Work on git's index: scratch copies of it, patches, commits of one file, and sparse checkouts.

A scratch index keeps git away from the real one and from the work tree. A path outside a sparse checkout is not on
disk, and `git add` and `git commit -a` pass over it even if it is."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from onplan.base import limits
from onplan.base.encoding import for_git, to_git
from onplan.base.errors import OnplanError
from onplan.base.paths import folder_of, folders_above
from onplan.base.shell_words import quoted
from onplan.change import Entry
from onplan.git.checkout import nested_worktrees
from onplan.git.hunks import PLAIN_PATCH, first_misfit
from onplan.git.process import Git, GitError
from onplan.git.repository import Repository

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
    rows = (row.split("\t", 1) for row in repository.git.fields("ls-files", "--stage", "-z"))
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
    request = ""
    for path in paths:
        entry = aside.objects.tree(base).entry(path) or absent
        request += f"{entry.mode} {entry.oid}\t{path}\0"
    aside.git.run(*WHOLE_INDEX, "update-index", "-z", "--index-info", stdin=to_git(request))


def make_patch(repository: Repository, base: str) -> bytes:
    """Return the patch from the base to the index, in a form that `git apply` takes whatever the files hold."""
    options = ("--cached", "--ita-invisible-in-index", "--binary", "--full-index", "--no-renames", "-p")
    return repository.git.run("diff-index", *options, *PLAIN_PATCH, "--ignore-submodules=none", base, "--")


def staged_entry(repository: Repository, path: str) -> Entry | None:
    fields = repository.git.line("ls-files", "--stage", "-z", "--", path).split(" ")
    return Entry(*fields[:2]) if fields[0] else None


def stored(repository: Repository, mode: str, data: bytes) -> Entry:
    """Write the data as a blob, and return a tree entry for it."""
    return Entry(mode, repository.git.run("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip())


def commit_record(
    repository: Repository, message: str, path: str, committed: Entry | None, staged: Entry | None
) -> str:
    """Make a commit on HEAD that changes at most one path, and return its id.

    No commit hook runs. The commit holds `committed` at the path, and the index gets `staged`; None leaves either as it
    is.
    """
    head = repository.require("HEAD")
    aside = Git(repository.root, {"GIT_INDEX_FILE": os.path.join(repository.temporary_folder(), "index")})
    aside.run(*WHOLE_INDEX, "-c", "core.sparseCheckout=false", "read-tree", head)
    _stage(aside, path, committed)
    signing = ["-S"] if repository.git.line("config", "--bool", "commit.gpgSign", accept=(0, 1)) == "true" else []
    tree = aside.line(*WHOLE_INDEX, "write-tree")
    command = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *signing, "-p", head, tree)
    commit = repository.git.run(*command, stdin=to_git(message)).decode().strip()
    earlier = staged_entry(repository, path) if staged else None
    stage(repository, path, staged)
    try:
        repository.git.run("update-ref", "-m", "onplan stop", "HEAD", commit, head)
    except OnplanError:
        stage(repository, path, earlier)
        raise
    return commit


def stage(repository: Repository, path: str, entry: Entry | None, is_off_disk: bool = False) -> None:
    """Put the entry in the index. Git goes on leaving the disk alone for a file where it did, as in a sparse checkout.

    `is_off_disk` asks for the same, for a new file. Without it, git would take the file for deleted.
    """
    is_off_disk = is_off_disk or repository.git.line("ls-files", "-t", "--", path).startswith("S ")
    _stage(repository.git, path, entry)
    if entry and is_off_disk:
        repository.git.run("update-index", "--skip-worktree", "--", path)


def _stage(git: Git, path: str, entry: Entry | None) -> None:
    if entry:
        git.run("update-index", "--add", "--cacheinfo", entry.mode, entry.oid, path)


def is_sparse(repository: Repository) -> bool:
    return repository.has_work_tree and repository.is_on("core.sparseCheckout")


def left_out(repository: Repository, places: Sequence[str]) -> dict[str, Entry]:
    """Return the tracked files, at or below these paths, that a sparse checkout keeps off the disk."""
    if not places or not is_sparse(repository):
        return {}
    listing = repository.git.fields("ls-files", "-t", "--stage", "-z", "--", *(place or "." for place in places))
    rows = (row.split("\t", 1) for row in listing if row.startswith("S "))
    return {path: Entry(*fields.split()[1:3]) for fields, path in rows}


def outside_sparse_checkout(repository: Repository, paths: Sequence[str]) -> list[str]:
    """Return those of the files that are outside the sparse checkout. They need not be tracked, or exist.

    Only git 2.41 has a command for that question. But `git rm` leaves such files in the index, so it is run on a
    scratch index that holds nothing else.
    """
    if not paths or not is_sparse(repository):
        return []
    with repository.scratch() as aside:
        empty = aside.git.line("hash-object", "-w", "--stdin")
        request = to_git("".join(f"100644 {empty}\t{path}\0" for path in paths))
        aside.git.run(*WHOLE_INDEX, "update-index", "-z", "--index-info", stdin=request)
        aside.git.run(*WHOLE_INDEX, "rm", "-rfq", "--cached", ".", accept=(0, 1))
        kept = aside.git.fields(*WHOLE_INDEX, "ls-files", "-z")
    absent = left_out(repository, [path for path in paths if repository.head_tree.entry(path)])  # for git before 2.34
    return [path for path in paths if path in kept or path in absent]


def widening_command(repository: Repository, paths: Iterable[str]) -> str:
    """Return the command that brings the files into the sparse checkout, if it is run at the repository's root."""
    return " ".join(["git sparse-checkout add", *map(quoted, _patterns(repository, paths))])


def widen(repository: Repository, paths: Sequence[str]) -> bool:
    """Bring the files into the sparse checkout. Return False, and change nothing, if that could delete a file."""
    patterns = _patterns(repository, paths)
    if repository.is_on("core.sparseCheckoutCone") and _has_ignored_files_outside(repository, patterns):
        return False
    repository.git.run("sparse-checkout", "add", "--stdin", stdin=to_git("".join(f"{line}\n" for line in patterns)))
    return True


def _patterns(repository: Repository, paths: Iterable[str]) -> list[str]:
    """Return what `git sparse-checkout add` takes for the files: in cone mode their folders, else a pattern each."""
    if repository.is_on("core.sparseCheckoutCone"):
        return sorted({folder_of(path).rstrip("/") for path in paths})
    return sorted("/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path) for path in paths)


def _has_ignored_files_outside(repository: Repository, but_for: list[str]) -> bool:
    """Return True if a tracked folder outside the cone holds ignored files. Git deletes them when the cone changes."""
    listing = repository.git.fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    spared = tuple(f"{folder}/" for folder in but_for)
    ignored = [path for path in listing if not path.startswith(spared)]
    tracked = [folder for folder in folders_above(ignored) if folder and repository.head_tree.entry(folder)]
    return bool(outside_sparse_checkout(repository, [f"{folder}/any-file" for folder in tracked]))
