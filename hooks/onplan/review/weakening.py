"""Whether a test that a commit changes may now prove less than it did."""

from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property

from onplan.base.text import regex
from onplan.review.diffs import FileDiff
from onplan.scope.file_kinds import is_test_code
from onplan.syntax.code.language import Form
from onplan.syntax.code.languages import has_grammar
from onplan.syntax.code.tests import TestStep

_WORD = regex(r"\w+")
_CHECKING_WORD = regex(
    r"(?i)assert|expect|should|verif|check|ensure|raises|throws|^(?:t|require|want\w*|if|for|while)$"
)
_MOST_PAIRS = 400  # of a lost step and a gained one, that are compared in one test


def steps_beyond(steps: Sequence[TestStep], others: Sequence[TestStep], changed: Container[int]) -> list[TestStep]:
    """Return the steps that the others lack. Of equal steps, that is the one on a changed line."""
    remaining = Counter(step.key for step in others)
    found = []
    for step in sorted(steps, key=lambda step: step.lines.start in changed):
        remaining[step.key] -= 1
        if remaining[step.key] < 0:
            found.append(step)
    return sorted(found, key=lambda step: step.lines.start)


class CodeChange:
    """What a commit does to the code under test. A test has to follow that, and is no weaker for doing so."""

    def __init__(self, diffs: Sequence[FileDiff]) -> None:
        self._diffs = [diff for diff in diffs if has_grammar(diff.path) and not is_test_code(diff.path)]

    def unexplained(self, lost: list[TestStep], gained: list[TestStep]) -> list[TestStep]:
        """Return the lost steps, less those that a gained one only adapts to the changed code."""
        if not self._diffs or len(lost) * len(gained) > _MOST_PAIRS:
            return lost
        successors = [_leaves(step.form) for step in gained]
        return [step for step in lost if not self._is_adapted(step, successors)]

    def _is_adapted(self, step: TestStep, successors: list[list[Form]]) -> bool:
        old = _leaves(step.form)
        if not old:
            return False
        if any(self._is_renamed(old, new) for new in successors):
            return True
        if step.is_row:
            return any(len(new) > len(old) and _is_within(old, new) for new in successors)
        if any(_CHECKING_WORD.search(leaf.text) for leaf in old if _is_a_name(leaf) or leaf.kind == leaf.text):
            return False
        return _is_reworded(old, successors)

    def _is_renamed(self, old: list[Form], new: list[Form]) -> bool:
        """Return True if only names differ, and the code loses and gains those very names."""
        if len(old) != len(new) or old == new:
            return False
        pairs = [(one, other) for one, other in zip(old, new, strict=True) if one != other]
        if not all(_is_a_name(one) and _is_a_name(other) for one, other in pairs):
            return False
        lost, gained = self._lost_and_gained_words
        return all(one.text in lost and other.text in gained for one, other in pairs)

    @cached_property
    def _lost_and_gained_words(self) -> tuple[set[str], set[str]]:
        lost: set[str] = set()
        gained: set[str] = set()
        for diff in self._diffs:
            lost.update(_WORD.findall("\n".join(diff.old[at] for at in diff.removed)))
            gained.update(_WORD.findall("\n".join(diff.new[at] for at in diff.added)))
        return lost, gained


def _is_reworded(old: list[Form], successors: list[list[Form]]) -> bool:
    """Return True if a step of set-up has a successor that does more than give it other values, or drop its work."""
    names = _names(old)
    new = max(successors, key=lambda leaves: len(names & _names(leaves)), default=[])
    if names.isdisjoint(_names(new)):
        return False
    return _is_within(old, new) or not _names(new) <= names


def _is_within(old: list[Form], new: list[Form]) -> bool:
    """Return True if the new leaves have all the old ones, in their order."""
    remaining = iter(new)
    return all(leaf in remaining for leaf in old)


def _names(leaves: list[Form]) -> set[str]:
    return {leaf.text for leaf in leaves if _is_a_name(leaf)}


def _is_a_name(leaf: Form) -> bool:
    return leaf.kind.endswith("identifier")


def _leaves(form: Form | None) -> list[Form]:
    leaves = []
    pending = [form] if form else []
    while pending:
        part = pending.pop()
        pending += reversed(part.parts)
        if not part.parts:
            leaves.append(part)
    return leaves
