"""The most that a plan allows its commit: "at most 20 added lines", "`a.py` stays under 200 lines"."""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, is_single_path
from onplan.base.text import regex
from onplan.plan.file_list.path_words import PATH_LIKE, paths_named_in
from onplan.plan.items import item_at, prose_above
from onplan.plan.model import Contract, Number, Quantity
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
_OF_THE_DIFF = regex(r"(?i)git (?:diff|show)|\bthe (?:commit|diff|change|patch)\b")
_OF_PARTS = regex(r"(?i)\b(?:each|every|per|any|functions?|methods?|tests?|output|prints? at most \d+ lines)\b")


class _Ceiling(NamedTuple):
    """A ceiling as a sentence has it."""

    value: int
    unit: str  # the words after the number, in lower case
    clause: str  # the sentence up to the ceiling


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
            number = _as_number(ceiling, paths, is_on_entry, item.line)
            if number and number not in contract.numbers:
                contract.numbers.append(number)


def _ceilings(text: str) -> Iterator[_Ceiling]:
    """Yield the ceilings in a sentence, but for those on parts of the work, such as each function."""
    for found in (found for form in _FORMS for found in form.finditer(text)):
        clause = text[: found.start()].rpartition(". ")[2]
        words = PATH_LIKE.sub(lambda word: "" if "/" in word[0] else word[0], clause)
        if not text[found.end() :].startswith((" each", " per ", " in each")) and not _OF_PARTS.search(words):
            value = int(found["value"].replace(",", ""))
            is_exclusive = found.groupdict().get("below")
            yield _Ceiling(value - 1 if is_exclusive else value, found["unit"].lower(), clause)


def _as_number(ceiling: _Ceiling, paths: PathsByEnd, is_on_entry: bool, line: int) -> Number | None:
    """Return the ceiling for one file or for the whole commit, or None if it is not clear which or of what."""
    named = paths_named_in(ceiling.clause, paths)
    if not named:
        path = None
    elif is_on_entry:
        path = named[-1]
    elif _OF_THE_DIFF.search(ceiling.clause) and (len(set(named)) > 1 or " only " in ceiling.clause):
        path = None  # "the commit changes only `a.py` and `b.py`, by at most 20 lines"
    elif len(set(named)) == 1:
        path = named[0]
    else:
        return None
    what = _quantity(ceiling.unit, ceiling.clause.lower())
    if not what or (what == "lines" and not path):
        return None
    return Number(None if what == "files" else path, what, ceiling.value, line, is_ceiling=True)


def _quantity(unit: str, clause: str) -> Quantity | None:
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
    return "lines" if is_length and verb != "grows" else None
