"""The most that a plan allows its commit: "at most 20 added lines", "`a.py` stays under 200 lines"."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from onplan.base.paths import PathsByEnd, is_single_path
from onplan.base.text import regex
from onplan.plan.contract import Check, Contract, Number, Quantity, Use
from onplan.plan.file_list.path_words import as_named_in, paths_named_in, without_paths
from onplan.plan.items import item_at, prose_above
from onplan.plan.parts.finished import is_final
from onplan.syntax.markdown import Section

_VALUE = r"[`*]{0,2}(?P<value>\d{1,3}(?:,\d{3}){1,2}|\d{1,9})[`*]{0,2}"
_UNIT = r"(?P<unit>(?: (?:added|new|removed|deleted|changed|lines?|files?|insertions?|deletions?)\b){1,3}|(?=[.,;]|$))"
_FORMS = (
    regex(rf"(?i)(?:\b(?:at most|not? more than|a maximum of)|≤|<=) ?{_VALUE}{_UNIT}"),
    regex(rf"(?i)\b(?P<below>under|(?<!no )(?<!not )(?:fewer|less) than) {_VALUE}{_UNIT}"),
    regex(rf"(?i)(?<![\d,]){_VALUE}{_UNIT} (?:or (?:fewer|less)|at most)\b"),
)
_WORDS = ("at most", "more than", "maximum", "under ", "fewer", "less", "≤", "<=")
# Each kind of change, with the words for it after the number and the verbs for it before the number.
_CHANGES: tuple[tuple[Quantity, tuple[str, ...], tuple[str, ...]], ...] = (
    ("added", ("added", "new", "insertion"), ("adds", "gains")),
    ("removed", ("removed", "delet"), ("removes", "deletes", "loses")),
    ("changed", ("changed",), ("changes",)),
)
_VERBS = "stays has adds gains removes deletes loses changes wc -l"  # those that a ceiling's own sentence may have
_OF_THE_DIFF = regex(r"(?i)git (?:diff|show)|\bthe (?:commit|diff|change|patch)\b")
_OF_PARTS = regex(r"(?i)\b(?:each|every|per|any|functions?|methods?|tests?|output|prints? at most \d+ lines)\b")


class _Ceiling(NamedTuple):
    """A ceiling as a sentence has it."""

    value: int
    unit: str  # the words after the number, in lower case
    clause: str  # the sentence up to the ceiling
    text: str  # the ceiling itself, as written


def read_ceilings(section: Section, contract: Contract) -> None:
    """Read the ceilings that stand on an entry of the list, or that speak of the finished commit."""
    if not (mentions := section.mentions(*_WORDS)[-200:]):
        return
    paths = PathsByEnd(listed.path for listed in contract.files if is_single_path(listed.path))
    entry_lines = {listed.line for listed in contract.files}
    for index in mentions:
        item = item_at(section, prose_above(section, index + 1).first)  # the mention may be on a wrapped line
        is_on_entry = item.line in entry_lines
        if not is_on_entry and not is_final(item, item.sentence):
            continue
        for ceiling in _ceilings(item.sentence):
            _add(contract, ceiling, _subject(ceiling, paths, is_on_entry), item.line)


def _ceilings(text: str) -> Iterator[_Ceiling]:
    """Yield the ceilings in a sentence, but for those on parts of the work, such as each function."""
    for found in (found for form in _FORMS for found in form.finditer(text)):
        clause = text[: found.start()].rpartition(". ")[2]
        words = without_paths(clause)
        if not text[found.end() :].startswith((" each", " per ", " in each")) and not _OF_PARTS.search(words):
            value = int(found["value"].replace(",", ""))
            is_exclusive = found.groupdict().get("below")
            yield _Ceiling(value - 1 if is_exclusive else value, found["unit"].lower(), clause, found[0])


def _subject(ceiling: _Ceiling, paths: PathsByEnd, is_on_entry: bool) -> str | None:
    """Return the file that a ceiling is for. It is empty for the whole commit, and None if that is not clear."""
    named = paths_named_in(ceiling.clause, paths)
    if not named:
        return ""
    if is_on_entry:
        return named[-1]
    if _OF_THE_DIFF.search(ceiling.clause) and (len(set(named)) > 1 or " only " in ceiling.clause):
        return ""  # "the commit changes only `a.py` and `b.py`, by at most 20 lines"
    return named[0] if len(set(named)) == 1 else None


def _add(contract: Contract, ceiling: _Ceiling, path: str | None, line: int) -> None:
    """Add the ceiling, once, unless it is not clear what it is for or what it counts."""
    what = _quantity(ceiling.unit, without_paths(ceiling.clause).lower())
    if path is None or not what or (what == "length" and not path):
        return
    if what == "length":
        length = Check("diff-stat", "newlines", (path,), line, most=ceiling.value)
        if length not in contract.checks:
            contract.checks.append(length)
    else:
        number = Number(None if what == "files" else path or None, what, ceiling.value, line, is_ceiling=True)
        if number not in contract.numbers:
            contract.numbers.append(number)
    subject = " ".join([as_named_in(ceiling.clause, path), *_OF_THE_DIFF.findall(ceiling.clause)[:1]])
    use = Use(line, f"{subject} {_VERBS} {ceiling.text}", "diff-stat")
    if use not in contract.uses[-50:]:  # a repeat comes from the same item, so it is among the last
        contract.uses.append(use)


def _quantity(unit: str, clause: str) -> Quantity | Literal["length"] | None:
    """Return what a ceiling counts: by its unit or, where that is just lines, by the verb before it."""
    is_of_diff = bool(_OF_THE_DIFF.search(clause))
    if "file" in unit:
        return "files" if "changed" in unit or (is_of_diff and unit.strip() in ("file", "files")) else None
    verb = clause.rstrip().removesuffix(" by").rpartition(" ")[2]
    for quantity, units, verbs in _CHANGES:
        if any(word in unit for word in units) or ("line" in unit and verb in verbs):
            return quantity
    if "line" in unit and is_of_diff:
        return "changed"
    is_length = "line" in unit or "wc -l" in clause
    return "length" if is_length and verb != "grows" else None
