"""Fits a first config to a repository: the tightest that keeps `scope` an error and would rarely have refused more.

It also finds the routine commits in the history, and the narrow `exempt` entries that would let the next ones through.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from onplan.audit import Audit, departures
from onplan.base.disk import read_if_present
from onplan.base.encoding import decode
from onplan.base.errors import MissingObjectError
from onplan.base.paths import Patterns, folder_of, name_of
from onplan.base.text import counted, first_few, regex
from onplan.change import Change, Entry
from onplan.config import Config, is_markdown
from onplan.git.repository import Repository
from onplan.rules.line_limit import is_excluded
from onplan.scope.file_kinds import MANIFESTS, is_changelog, is_lock_file, is_manifest_of, tool_pattern

_VERSION_FILE = regex(
    r"(?i)(?:_{0,2}(?:version|about)_{0,2}(?:\.\w+)?|\.release-please-manifest\.json|(?:plugin|marketplace|manifest)\.json"
    r"|[\w-]*extension\.json|chart\.yaml|setup\.(?:py|cfg)|citation\.cff|gradle\.properties|pom\.xml|tauri\.conf\.json)$"
)
_DEPENDENCY_FILE = regex(
    r"(?i)(?:(?:requirements|constraints)[\w.-]*\.(?:txt|in)|pom\.xml|dockerfile|\.pre-commit-config\.yaml)$"
)
_MOST_VERSION_LINES = 4


_PREFIX = r"(\w+(\([\w./ -]+\))?!?: )?"


_LIMITS = (500, 800, 1000, 1500, 2000)
_RARELY = 0.01  # of commits, for each rule
_MOST_FILES_OVER = 0.05  # of the tree's files, when its history is too short to tell
_EVIDENCE = 30  # commits that a rule must have applied to, before history counts as showing anything
_MAY_TIGHTEN = ("plan", "subject", "plan-edit", "diff-stat", "once", "order")
_MEASURED_FILES = 5_000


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


def _find_routines(changes: Iterable[Change]) -> list[Routine]:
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


class _Growth(NamedTuple):
    """A text file that a commit made longer."""

    commit: str | None
    path: str
    before: int
    after: int


class Fit:
    """The values for a first config, fitted to the tree and its recent changes, with a reason for each choice.

    Unless `may_loosen` is set, the limit stays at 500 lines and no rule is lowered.
    """

    def __init__(
        self, repository: Repository, config: Config, changes: list[Change], preset: str, may_loosen: bool
    ) -> None:
        self._repository = repository
        self._config = config
        self._plans = list(filter(config.is_plan_file, repository.checkout_paths(config.plan_folders)))
        self._commits = len(changes)
        self.preset = preset
        self.line_limit: dict[str, Any] = {"max": _LIMITS[0], "exclude": []}
        self.rules: dict[str, str] = {}
        self.exempt = _find_routines(changes)
        self.reasons: list[str] = []
        self._fit_line_limit(changes, may_loosen)
        if routines := [counted(routine.commits, routine.name) for routine in self.exempt]:
            self.reasons.append(f"exempt: routine work, from {', '.join(routines)}")

    def _fit_line_limit(self, changes: list[Change], may_loosen: bool) -> None:
        """Choose the files to exclude, then the limit for the rest, then what happens to files already over it."""
        sizes = dict(self._sizes())
        growths: list[_Growth] = []
        for change in changes:
            if not change.merge:
                growths += self._growths(change)
        self._exclude([path for path, lines in sizes.items() if lines > _LIMITS[0]], growths, may_loosen)
        excluded = Patterns(self.line_limit["exclude"], is_config=True)
        sizes = {path: lines for path, lines in sizes.items() if path not in excluded}
        growths = [growth for growth in growths if growth.path not in excluded]
        if may_loosen:
            self._choose_limit(sizes, growths)
        if "line-limit" not in self.rules:
            self._choose_already_over(sizes, growths, may_loosen)

    def _choose_already_over(self, sizes: dict[str, int], growths: list[_Growth], may_loosen: bool) -> None:
        limit = self.line_limit["max"]
        over = sum(lines > limit for lines in sizes.values())
        has_grown = any(growth.before > limit for growth in growths)
        if has_grown or (may_loosen and (over or self._commits >= _EVIDENCE)):
            self.line_limit["already_over"] = "warn"
            self.reasons.append(f"line_limit.already_over: files over the limit ({over} now) only warn as they grow")

    def let_subjects_be(self) -> None:
        self.rules["subject"] = "off"
        self.reasons.append(
            "rules: subject is off, since a commit belongs to the box that it ticks, and much work ticks none"
        )

    def tighten(self, audit: Audit) -> None:
        """Make an error of each rule that this team has long kept to without being asked."""
        for rule in _MAY_TIGHTEN:
            applied = audit.work if rule == "subject" else len(audit.planned) - audit.guessed
            if applied >= _EVIDENCE and not audit.by_rule[rule]:
                self.rules[rule] = "error"
        if tightened := [rule for rule, level in self.rules.items() if level == "error"]:
            self.reasons.append(f"rules: {', '.join(tightened)} also refuse, since no recent commit broke them")

    def _exclude(self, long_files: list[str], growths: list[_Growth], may_loosen: bool) -> None:
        """Exclude from the line limit what is generated, and the long files that are data or prose."""
        grown = [growth.path for growth in growths if growth.after > _LIMITS[0]]
        patterns = list(self._generated_patterns())
        for path in sorted({*long_files, *grown}):
            pattern = path if is_changelog(path) else tool_pattern(path)
            if pattern and path not in Patterns(patterns, is_config=True):
                patterns.append(pattern)
        if may_loosen and any(is_markdown(path) and not is_changelog(path) for path in [*long_files, *grown]):
            patterns.append("**/*.md")
        self.line_limit["exclude"] = patterns
        if patterns:
            self.reasons.append(f"line_limit.exclude: generated files, data and prose ({first_few(patterns, 4)})")

    def _generated_patterns(self) -> Iterator[str]:
        """Yield the patterns that `.gitattributes` marks as generated or vendored, in the config's syntax."""
        for file in self._repository.checkout_paths([""]):
            if name_of(file) != ".gitattributes":
                continue
            for line in decode(read_if_present(self._repository.path(file)) or b"").split("\n"):
                pattern, *marks = line.split() or [""]
                names = {mark.removesuffix("=true") for mark in marks}
                if names & {"linguist-generated", "linguist-vendored"} and not pattern.startswith(("#", '"', "!")):
                    below = pattern.lstrip("/") if "/" in pattern else f"**/{pattern}"
                    yield file.removesuffix(".gitattributes") + below

    def _choose_limit(self, sizes: dict[str, int], growths: list[_Growth]) -> None:
        """Choose the lowest limit that would rarely have refused a commit. If there is none, only warn."""

        def crossings(limit: int) -> int:
            return len({growth.commit for growth in growths if growth.before <= limit < growth.after})

        def is_rare(limit: int) -> bool:
            if self._commits >= _EVIDENCE:
                return crossings(limit) <= _RARELY * self._commits
            return sum(lines > limit for lines in sizes.values()) <= max(_MOST_FILES_OVER * len(sizes), 1)

        limit = next(filter(is_rare, _LIMITS), None)
        usual = _LIMITS[0]
        why = f"{crossings(usual)} of the last {counted(self._commits, 'commit')} took a file past {usual} lines"
        if limit is None:
            self.rules["line-limit"] = "warn"
            self.reasons.append(f"rules: line-limit only warns, since {why}")
        elif limit > _LIMITS[0]:
            self.line_limit["max"] = limit
            self.reasons.append(f"line_limit.max: {limit}, since {why}")

    def _lines(self, path: str, entry: Entry | None) -> int:
        """Return the file's number of lines, or 0 if the limit does not apply to it."""
        if not entry or not entry.is_file or is_excluded(path, self._config, self._plans):
            return 0
        try:
            measure = self._repository.objects.measure(entry.oid)
        except MissingObjectError:
            return 0
        return 0 if measure.is_binary else measure.lines

    def _sizes(self) -> Iterator[tuple[str, int]]:
        """Yield each text file at HEAD with its number of lines. In a large tree, only a sample."""
        entries = self._repository.head_tree.files()
        paths = sorted(path for path, entry in entries.items() if entry.is_file)
        for path in paths[:: len(paths) // _MEASURED_FILES + 1]:
            if lines := self._lines(path, entries[path]):
                yield path, lines

    def _growths(self, change: Change) -> Iterator[_Growth]:
        """Yield the files that the change made longer and left over the lowest limit."""
        for path, file in change.files.items():
            after = self._lines(path, file.new)
            if after > _LIMITS[0]:
                before = self._lines(path, file.baseline)
                if after > before:
                    yield _Growth(change.commit, path, before, after)


def refusals(audit: Audit, config: Config) -> Counter[str]:
    """Count the audited commits that the config would refuse: under "scope" for a stray file, else under "other"."""
    counts = Counter[str]()
    for verdict in audit.verdicts:
        if broken := {finding.rule for finding in departures(verdict) if config.refuses(finding)}:
            counts["scope" if "scope" in broken else "other"] += 1
    return counts
