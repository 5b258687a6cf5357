"""Sparse checkouts. A path outside one is not on disk, and `git add` and `git commit -a` pass over it even if it is."""

import re
from collections.abc import Iterable, Sequence

from onplan.base.encoding import from_git, to_git
from onplan.base.paths import folder_of, folders_above
from onplan.base.text import quoted
from onplan.change import Entry
from onplan.git.patches import WHOLE_INDEX
from onplan.git.repository import Repository


def is_sparse(repository: Repository) -> bool:
    return repository.has_work_tree and repository.is_on("core.sparseCheckout")


def left_out(repository: Repository, places: Sequence[str]) -> dict[str, Entry]:
    """Return the tracked files, at or below these paths, that a sparse checkout keeps off the disk."""
    if not places or not is_sparse(repository):
        return {}
    listing = repository.git.run("ls-files", "-t", "--stage", "-z", "--", *(place or "." for place in places))
    rows = (row.split("\t", 1) for row in from_git(listing).split("\0") if row.startswith("S "))
    return {path: Entry(*fields.split()[1:3]) for fields, path in rows}


def outside(repository: Repository, paths: Sequence[str]) -> list[str]:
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
        kept = from_git(aside.git.run(*WHOLE_INDEX, "ls-files", "-z")).split("\0")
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
    listing = repository.git.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    spared = tuple(f"{folder}/" for folder in but_for)
    ignored = [path for path in from_git(listing).split("\0")[:-1] if not path.startswith(spared)]
    tracked = [folder for folder in folders_above(ignored) if folder and repository.head_tree.entry(folder)]
    return bool(outside(repository, [f"{folder}/any-file" for folder in tracked]))
