"""Which changes to a test may leave it proving less, and which only keep up with the code.

In a commit that changes the code under test, most changes to a test follow a new name, type or signature. Such a step
keeps its values and its way of comparing them. In a commit that changes only tests, every changed step counts.
"""

from collections import Counter
from collections.abc import Container, Hashable, Sequence
from itertools import pairwise

from onplan.base.text import regex
from onplan.syntax.code.language import Form
from onplan.syntax.code.tests import TestStep

_WORD = regex(r"\w+")
_CHECKING_WORD = regex(
    r"(?i)assert|expect|should|verif|check|ensure|raises|throws|approx|^(?:t|require|want\w*|any\w*|if|for|while)$"
    r"|(?-i:^(?:Errorf?|Fatalf?|Fail|FailNow|fail|panic)$)"
)
_COMPARING_NAME = regex(r"(?:to|is)[A-Z_].*|not|contains.*|Some|None|Ok|Err|.*(?:Equal|True|False|Nil|Error)")
_OPERATORS = ("==", "===", "!=", "!==", "<=", ">=", "<", ">", "!", "not", "in", "is", "or", "||", "??", "and", "&&")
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


def edit_between(lost: Sequence[TestStep], gained: Sequence[TestStep]) -> Hashable:
    """Return what is the same for two tests that are changed in the same way: the tokens that they lose."""
    old = {leaf for step in lost for leaf in _leaves(step.code)}
    new = {leaf for step in gained for leaf in _leaves(step.code)}
    return frozenset(old - new or new - old) or object()


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text))


def unexplained(lost: list[TestStep], gained: list[TestStep], code_words: set[str]) -> list[TestStep]:
    """Return the lost steps, less those that only keep up with changed code, which has gained these words."""
    if len(lost) * len(gained) > _MOST_PAIRS:
        return lost
    successors = {step: _leaves(step.code) for step in gained}
    found = []
    for step in lost:
        old = _leaves(step.code)
        alike = (new for new in successors if new.is_row == step.is_row)
        successor = max(alike, key=lambda new: _likeness(old, successors[new]), default=None)
        new = successors[successor] if successor else []
        if not old:
            found.append(step)
        elif not step.is_row and not any(_CHECKING_WORD.search(leaf.text) for leaf in old if _is_a_word(leaf)):
            found += [step] if _gets_other_values(old, new) and not _follows_the_code(old, new, code_words) else []
        elif successor and successor.within == step.within and _keeps_its_check(old, new):
            del successors[successor]  # one new check cannot stand for two
        else:
            found.append(step)
    return found


def _likeness(old: list[Form], new: list[Form]) -> float:
    return len(set(old) & set(new)) / max(len({*old, *new}), 1)


def _gets_other_values(old: list[Form], new: list[Form]) -> bool:
    """Return True if a step of set-up gains no name, but has a new value in place of another or of its work."""
    has_new_value = not set(_values(new)) <= set(_values(old))
    return has_new_value and not _is_within(old, new) and bool(_names(new)) and _names(new) <= _names(old)


def _follows_the_code(old: list[Form], new: list[Form], code_words: set[str]) -> bool:
    """Return True if each new word in a step's values is one that the code gains too, as a renamed key is."""
    old_words, new_words = (words_in(" ".join(value.text for value in _values(leaves))) for leaves in (old, new))
    gained = new_words - old_words
    return bool(gained) and all(word in code_words and not word[0].isdigit() for word in gained)


def _keeps_its_check(old: list[Form], new: list[Form]) -> bool:
    """Return True if an assertion or a row keeps its values, and compares them as before."""
    only_shuffles_names = len(new) <= len(old) and _names(new) <= _names(old)  # as in `total == total`
    if only_shuffles_names or _comparisons(old) != _comparisons(new):
        return False
    return _is_within(_values(old), _values(new))


def _comparisons(leaves: list[Form]) -> list[Form]:
    found = []
    for leaf in leaves:
        is_a_comparing_name = _COMPARING_NAME.fullmatch(leaf.text) or _CHECKING_WORD.search(leaf.text)
        if leaf.kind in _OPERATORS or (_is_a_name(leaf) and is_a_comparing_name):
            found.append(leaf)
    return found


def _values(leaves: list[Form]) -> list[Form]:
    """Return the literals, and the names of constants and of the members of an enum."""
    found = []
    for before, leaf in pairwise([Form(""), *leaves]):
        is_a_constant = leaf.text.isupper() or (leaf.text[:1].isupper() and before.kind in (".", "::"))
        is_a_literal = leaf.kind != leaf.text or leaf.text in ("true", "false", "null", "nil", "undefined")
        only_looks_literal = before.kind == "." or leaf.kind == "argument_list"  # as in `pair.0` and `total()`
        is_a_value = is_a_constant if _is_a_name(leaf) else is_a_literal and not only_looks_literal
        if is_a_value:
            found.append(leaf)
    return found


def _is_a_word(leaf: Form) -> bool:
    """Return True for a name or a keyword."""
    return _is_a_name(leaf) or leaf.kind == leaf.text


def _is_within(old: list[Form], new: list[Form]) -> bool:
    """Return True if the new leaves have all the old ones, in their order."""
    remaining = iter(new)
    return all(leaf in remaining for leaf in old)


def _names(leaves: list[Form]) -> set[str]:
    return {leaf.text for leaf in leaves if _is_a_name(leaf)}


def _is_a_name(leaf: Form) -> bool:
    return leaf.kind.endswith(("identifier", "primitive_type", "predefined_type"))


def _leaves(form: Form | str) -> list[Form]:
    leaves = []
    pending = [form] if isinstance(form, Form) else []
    while pending:
        part = pending.pop()
        pending += reversed(part.parts)
        if not part.parts:
            leaves.append(part)
    return leaves
