"""The most that a plan allows its commit: "at most 20 added lines", "`a.py` stays under 200 lines"."""

from collections.abc import Iterator

from onplan.base.paths import PathsByEnd, is_single_path
from onplan.base.text import regex
from onplan.plan.file_list.path_words import PATH_LIKE, paths_named_in
from onplan.plan.model import Contract, Number, Quantity
from onplan.plan.parts.numbers import is_final
from onplan.syntax.markdown import Section

_VALUE = r"[`*]{0,2}(?P<value>\d{1,3}(?:,\d{3}){1,2}|\d{1,9})[`*]{0,2}"
_UNIT = r"(?P<unit>(?: (?:added|new|removed|deleted|changed|lines?|files?|insertions?|deletions?)\b){1,3}|(?=[.,;]|$))"
_FORMS = (
    regex(rf"(?i)(?:\b(?:at most|not? more than|a maximum of)|≤|<=) ?{_VALUE}{_UNIT}"),
    regex(rf"(?i)\b(?P<below>under|(?<!no )(?<!not )(?:fewer|less) than) {_VALUE}{_UNIT}"),
    regex(rf"(?i)(?<![\d,]){_VALUE}{_UNIT} (?:or (?:fewer|less)|at most)\b"),
)
_WORDS = ("at most", "more than", "maximum", "under ", "fewer", "less", "≤", "<=")
_OF_THE_DIFF = regex(r"(?i)git (?:diff|show)|\bthe (?:commit|diff|change|patch)\b")
_OF_PARTS = regex(r"(?i)\b(?:each|every|per|any|functions?|methods?|tests?|output|prints? at most \d+ lines)\b")


def read_ceilings(section: Section, contract: Contract) -> None:
    if not (mentions := section.mentions(*_WORDS)[-200:]):
        return
    paths = PathsByEnd(listed.path for listed in contract.files if is_single_path(listed.path))
    entries = {listed.line for listed in contract.files}
    for index in mentions:
        start = section.document.paragraph_above(index + 1)[1]
        text = section.sentence(start)
        is_entry = start + 1 in entries
        if not is_entry and not is_final(section, start, text, False):
            continue
        for value, unit, lead in _ceilings(text):
            clause = lead.rpartition(". ")[2]
            named = paths_named_in(clause, paths)
            is_whole = not is_entry and _OF_THE_DIFF.search(clause) and (len(set(named)) != 1 or " only " in clause)
            path = None if is_whole else named[-1] if named and (is_entry or len(set(named)) == 1) else None
            what = _quantity(unit.lower(), clause.lower(), path)
            is_of_parts = _OF_PARTS.search(PATH_LIKE.sub(lambda word: "" if "/" in word[0] else word[0], clause))
            number = Number(None if what == "files" else path, what or "lines", value, start + 1, True)
            if what and not is_of_parts and (path or not named or is_whole) and number not in contract.numbers:
                contract.numbers.append(number)


def _ceilings(text: str) -> Iterator[tuple[int, str, str]]:
    """Each with its unit and the text before it."""
    for found in (found for form in _FORMS for found in form.finditer(text)):
        if not text[found.end() :].startswith((" each", " per ", " in each")):
            value = int(found["value"].replace(",", "")) - bool(found.groupdict().get("below"))
            yield value, found["unit"], text[: found.start()]


def _quantity(unit: str, lead: str, path: str | None) -> Quantity | None:
    verb = lead.rstrip().removesuffix(" by").rpartition(" ")[2]
    is_of_diff = bool(_OF_THE_DIFF.search(lead))
    if "file" in unit:
        return "files" if "changed" in unit or (is_of_diff and unit.strip() in ("file", "files")) else None
    if "added" in unit or "new" in unit or "insertion" in unit or ("line" in unit and verb in ("adds", "gains")):
        return "added"
    if "removed" in unit or "delet" in unit or ("line" in unit and verb in ("removes", "deletes", "loses")):
        return "removed"
    if "changed" in unit or ("line" in unit and (is_of_diff or verb == "changes")):
        return "changed"
    return "lines" if path and ("line" in unit or "wc -l" in lead) and verb != "grows" else None
