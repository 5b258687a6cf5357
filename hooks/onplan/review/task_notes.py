"""Notes on a task as the range leaves it: a claim that later work has undone, or an unmet `must_haves` entry.

GSD's `must_haves` are written before the code, and loosely, so only one that surely fails gets a note. Their `truths`
are prose, and stay with the items that are not held.
"""

from collections.abc import Iterator, Mapping
from functools import cache

from onplan.base.errors import InputError
from onplan.base.paths import is_single_path, name_of
from onplan.base.text import lines_of, regex, shown
from onplan.daily.claims import About
from onplan.daily.task_work import TaskWork
from onplan.plan.accounting import Unheld
from onplan.plan.contract import Check
from onplan.plan.file_list.anywhere import front_keys
from onplan.plan.model import Task
from onplan.review.diffs import text_of
from onplan.review.model import Note
from onplan.review.origins import Origins
from onplan.rules.diff_stat import ignored_among
from onplan.scope.scope import can_be_committed
from onplan.syntax.safe_yaml import Node
from onplan.verdict import Finding

_MOST_FILES = 10
_LEAST_SHARE = 2 / 3  # of `min_lines`, which is a planner's guess at a file that is more than a stub
_CLASSES = regex(r"\\\w|\[[^\]]*\]|\{[\d,]*\}")
_OPTIONAL = regex(r"\([^()]*\)[?*]|\w[?*]")
_WORD = regex(r"[^\W_]{2,}")


def undone_claims(undone: Mapping[About, list[Finding]], origins: Origins, noted: set[str]) -> Iterator[Note]:
    """Yield a note for each way in which later work breaks a claim, unless a later task's plan gives that change.

    Where it drops a line that the plan gave, that has its own note, whose path is among those `noted`.
    """
    for about, failures in undone.items():
        if about in ("exact edits", "figures") or (isinstance(about, Check) and about.is_a_block):
            continue
        for failure in failures[:_MOST_FILES]:
            is_about_its_place = about == "required files" or (isinstance(about, Check) and about.kind == "only_adds")
            if is_about_its_place and failure.path in origins.moved:
                continue
            if failure.path in noted and not isinstance(about, Check):
                continue
            later = origins.work_on(failure.path or "")[-1:]
            if not any(work.task and failure.path in work.planned_paths for work in later):
                what = "breaks the check on" if isinstance(about, Check) else "undoes"
                message = f"a later commit {what} line {failure.plan_line} of the plan: {failure.message}"
                commit = later[0].commit if later else None
                yield Note("undone", failure.path or failure.plan or "", failure.line, message, commit)


def truths_of(task: Task, item: Unheld) -> list[tuple[int, str]]:
    """Return the truths with their lines, if the item is GSD's `must_haves`. Only those are for a person."""
    truths = _must_haves(task).get("truths") if item.text.startswith("must_haves") else None
    return [(truth.line, str(truth.value)) for truth in truths.texts()] if truths else []


def _must_haves(task: Task) -> dict[str, Node]:
    """Return the parts of the task's `must_haves`. If they cannot be read, they are only listed as not held."""
    for key in front_keys(task.section.document, ("must_haves",)):
        try:
            return key.load().mapping("must_haves")
        except InputError:
            break
    return {}


class MustHaves:
    """Finds the entries of a task's `must_haves` that fail both on its finished files and at the range's `tip`."""

    def __init__(self, work: TaskWork, tip: str) -> None:
        self._work = work
        self._trees = [work.tree_at(oid) for oid in dict.fromkeys([work.last, tip])]
        self._versions = cache(self._read)

    def unmet(self) -> Iterator[Note]:
        parts = _must_haves(self._work.task)
        for artifact in parts.get("artifacts", Node(None, 0)).items():
            for path in self._paths(artifact, "path"):
                problems = self._problems_of(artifact, path)
                yield from (Note("must-have", path, None, problem) for problem in problems)
        for link in parts.get("key_links", Node(None, 0)).items():
            yield from self._unmet_link(link)

    def _problems_of(self, artifact: Node, path: str) -> Iterator[str]:
        said = f"line {artifact.line} of the plan"
        if self._is_nowhere(path):
            yield f"{path} does not exist, but {said} asks for it"
        if not (texts := self._versions(path)):
            return
        for wanted in (*_texts(artifact, "contains"), *_texts(artifact, "exports")):
            if _surely_lacks(wanted, texts):
                yield f"{path} lacks {shown(wanted)}, which {said} asks for"
        length = max(len(lines_of(text)) for text in texts)
        for least in filter(str.isdecimal, _texts(artifact, "min_lines")):
            if length < _LEAST_SHARE * int(least[:9]):
                yield f"{path} has {length} lines, but {said} asks for {least}"

    def _unmet_link(self, link: Node) -> Iterator[Note]:
        """A link's pattern may be in the file at either end, as GSD has it. That at its start must be known."""
        sources = [path for path in self._paths(link, "from") if self._versions(path)]
        paths = [*sources, *(path for path in self._paths(link, "to") if self._versions(path))]
        texts = [text for path in paths for text in self._versions(path)]
        for pattern in _texts(link, "pattern") if sources else []:
            if _surely_lacks(pattern, texts):
                message = f"nothing in {' or '.join(paths)} matches {shown(pattern)}, from line {link.line} of the plan"
                yield Note("must-have", paths[0], None, message)

    def _paths(self, node: Node, key: str) -> list[str]:
        return list(map(self._work.scope.path_of, _texts(node, key)))

    def _is_nowhere(self, path: str) -> bool:
        """Return True if a file is absent, and is not ignored by git, made in another folder or a mere description."""
        work = self._work
        if any(tree.entry(path) for tree in self._trees) or " " in path or not is_single_path(path):
            return False
        if not can_be_committed(path) or name_of(path) in map(name_of, work.touched):
            return False
        return not ignored_among([path], work.scope, work.after.entry)

    def _read(self, path: str) -> list[str]:
        entries = dict.fromkeys(tree.entry(path) for tree in self._trees)
        texts = (text_of(entry, self._work.after.blobs.read) for entry in entries if entry and entry.is_file)
        return [text for text in texts if text is not None]


def _surely_lacks(pattern: str, texts: list[str]) -> bool:
    """Return True if each of the pattern's choices has a word that is in none of the texts, in any case.

    The pattern is never run, and may be plain text.
    """
    needed = _OPTIONAL.sub(" ", _CLASSES.sub(" ", pattern[:1000]))
    known = "\n".join(texts).lower()
    choices = (_WORD.findall(choice.lower()) for choice in needed.split("|"))
    return all(any(word not in known for word in words) for words in choices)


def _texts(node: Node, key: str) -> list[str]:
    """Return the values of one key of an entry. An entry in another shape has none."""
    found = node.value.get(key) if isinstance(node.value, dict) else None
    return [item.value for item in found.items() if isinstance(item.value, str)] if found else []
