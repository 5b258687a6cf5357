"""Finds the routine commits in a history, and the narrow `exempt` entries that would let the next ones through."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from onplan.base.paths import folder_of, name_of
from onplan.base.text import regex
from onplan.change import Change
from onplan.scope.file_kinds import MANIFESTS, is_changelog, is_lock_file, is_manifest_of

_VERSION_FILE = regex(
    r"(?i)(?:_{0,2}(?:version|about)_{0,2}(?:\.\w+)?|\.release-please-manifest\.json|(?:plugin|marketplace|manifest)\.json"
    r"|[\w-]*extension\.json|chart\.yaml|setup\.(?:py|cfg)|citation\.cff|gradle\.properties|pom\.xml|tauri\.conf\.json)$"
)
_DEPENDENCY_FILE = regex(
    r"(?i)(?:(?:requirements|constraints)[\w.-]*\.(?:txt|in)|pom\.xml|dockerfile|\.pre-commit-config\.yaml)$"
)
_MOST_VERSION_LINES = 4


class _Kind(NamedTuple):
    """A kind of routine commit, known by its subject and by the files that it changes."""

    name: str
    subject: str | None  # a regular expression
    is_its_file: Callable[[Change, str], bool]


class Routine(NamedTuple):
    """The commits of one kind in a history: how many there are, and the paths that they changed."""

    name: str
    commits: int
    paths: list[str]
    subject: str | None


def _is_manifest(path: str) -> bool:
    return is_lock_file(path) or any(is_manifest_of(lock, path) for lock in MANIFESTS)


def _is_dependency_file(change: Change, path: str) -> bool:
    return _is_manifest(path) or bool(_DEPENDENCY_FILE.match(name_of(path))) or folder_of(path) == ".github/workflows/"


def _is_release_file(change: Change, path: str) -> bool:
    if _is_manifest(path) or is_changelog(path) or _VERSION_FILE.match(name_of(path)):
        return True
    file = change.files[path]  # a package may keep its version in its top module
    is_top_module = name_of(path) == "__init__.py" and file.action == "modify"
    return is_top_module and sum(change.line_counts(file)) <= _MOST_VERSION_LINES


_PREFIX = r"(\w+(\([\w./ -]+\))?!?: )?"
_KINDS = (
    _Kind(
        "dependency bump",
        rf"(?i)^(\w+\(deps(-dev)?\)!?: |deps: |{_PREFIX}(bump \S+ from |bump the .+ group|(bump|update|upgrade) dep))",
        _is_dependency_file,
    ),
    _Kind(
        "release",
        rf"(?i)^(\w+\(release\)|{_PREFIX}(release\b|bump (the )?version|version bump|"
        r"(bump to |prepare |version )?v?\d+\.\d+))",
        _is_release_file,
    ),
    _Kind("changelog commit", None, lambda change, path: is_changelog(path)),
)


def find_routines(changes: Iterable[Change]) -> list[Routine]:
    """Return each kind of routine commit that is among the changes.

    A commit is routine only if all of its files are of that kind.
    """
    counts = Counter[_Kind]()
    paths: dict[_Kind, set[str]] = {kind: set() for kind in _KINDS}
    for change in changes:
        if not change.files or len(change.parents) != 1:
            continue
        for kind in _KINDS:
            is_worded = not kind.subject or re.search(kind.subject, change.message.title[:1000])
            if is_worded and all(kind.is_its_file(change, path) for path in change.files):
                counts[kind] += 1
                paths[kind].update(change.files)
                break
    return [Routine(kind.name, counts[kind], sorted(paths[kind]), kind.subject) for kind in _KINDS if counts[kind]]
