"""The numbers that a plan gives for its finished commit: a quoted `git diff --stat`, `wc -l`, and ceilings.

A ceiling is a sentence such as "at most 20 added lines". A number counts only if it is about the finished commit, and
not about the files at some point on the way to it.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from onplan.base.paths import PathsByEnd, is_single_path, name_of
from onplan.base.text import regex
from onplan.plan.contract import Check, Contract, Number, Quantity, Use
from onplan.plan.file_list.words import as_named_in, clean_path, paths_named_in, without_paths
from onplan.plan.items import Item, blocks_in, item_at, items_mentioning, prose_above
from onplan.syntax.markdown import Section

_OUTPUT_LANGUAGES = ("", "text", "txt", "console", "diffstat", "sh", "bash", "shell", "plain", "diff")
_STAT_TAIL = regex(r"\s*(?:(\d{1,9}) ?(\+*)(-*)|Bin\b.*)$")
_NUMSTAT_ROW = regex(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\S.*)")
_SUMMARY = regex(
    r"(?<![\d~])(\d{1,9}) files? changed(?:, (\d{1,9}) insertions?(?:\(\+\))?)?(?:, (\d{1,9}) deletions?(?:\(-\))?)?"
)
_STAT_COMMAND = regex(r"git (?:diff|show|log)(?: (?:-[\w=-]{1,30}|HEAD[~^\d.]{0,5})){0,6}")
_LOCK_FILE = regex(r"(?i)[.-]lock(?:b|\.json|\.yaml)?(?![\w/]|\.\w)")
_MOST_NAMED = 100
_LISTS_ONLY = regex(r"(?i)\b(?:lists|shows|names) only\b")
_WORD_COUNT = regex(
    r"wc -l (?:< ?)?([^\s`]{1,300})`? (?:prints|shows|gives|reports|outputs|says|is|→"
    r"|should (?:print|be|show)|must (?:print|be))"
    r" (?:exactly )?[`*]{0,2}(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?![\d%])([^;]{0,40})"
)

_NOT_FINAL = regex(
    r"(?i)\b(?:before|currently|today|so far|for now|at this point|or (?:less|fewer|more)|at the start)\b"
)
_OF_THE_COMMIT = regex(r"HEAD[~^]1?(?![\d~^])|git (?:show|log -1)")
_OF_SOMETHING_ELSE = regex(r"stat[^`]{0,40} -- \S|HEAD~[2-9]|\b(?:main|master|origin/\w+)\.\.")
_FINAL_HEADING = regex(r"(?i)done|expected|accept|\bstat\b|diffstat|result|size")
_NAME = regex(r"[\w.+@-]*\w")
_LATER_WORK = regex(r"(?i)(?<!git )\b(?:add|append|edit|modify|insert|remove|delete|write|replace|extend|split)\b")
_LINES_BELOW_DONE_WHEN = 12
_LINES_OF_LATER_WORK = 200

_VALUE = r"[`*]{0,2}(?P<value>\d{1,3}(?:,\d{3}){1,2}|\d{1,9})[`*]{0,2}"
_UNIT = r"(?P<unit>(?: (?:added|new|removed|deleted|changed|lines?|files?|insertions?|deletions?)\b){1,3}|(?=[.,;]|$))"
_CEILING_FORMS = (
    regex(rf"(?i)(?:\b(?:at most|not? more than|a maximum of)|≤|<=) ?{_VALUE}{_UNIT}"),
    regex(rf"(?i)\b(?P<below>under|(?<!no )(?<!not )(?:fewer|less) than) {_VALUE}{_UNIT}"),
    regex(rf"(?i)(?<![\d,]){_VALUE}{_UNIT} (?:or (?:fewer|less)|at most)\b"),
)
_CEILING_WORDS = ("at most", "more than", "maximum", "under ", "fewer", "less", "≤", "<=")
# Each kind of change, with the words for it after the number and the verbs for it before the number.
_CHANGES: tuple[tuple[Quantity, tuple[str, ...], tuple[str, ...]], ...] = (
    ("added", ("added", "new", "insertion"), ("adds", "gains")),
    ("removed", ("removed", "delet"), ("removes", "deletes", "loses")),
    ("changed", ("changed",), ("changes",)),
)
_VERBS = "stays has adds gains removes deletes loses changes wc -l"  # those that a ceiling's own sentence may have
_OF_THE_DIFF = regex(r"(?i)git (?:diff|show)|\bthe (?:commit|diff|change|patch)\b")
_OF_PARTS = regex(r"(?i)\b(?:each|every|per|any|functions?|methods?|tests?|output|prints? at most \d+ lines)\b")


class _Stat(NamedTuple):
    """What the lines of a quoted stat say."""

    numbers: list[Number]
    paths: list[str]  # of its rows
    uses: list[Use]


def read_stats(section: Section, contract: Contract) -> None:
    """Read the quoted stat, any sentence that says the stat lists only some files, and the `wc -l` counts."""
    _read_final_stat(section, contract)
    _read_closing_sentences(section, contract)
    _read_line_counts(section, contract)


def _read_final_stat(section: Section, contract: Contract) -> None:
    """Read the numbers of the last quoted stat that describes the whole commit."""
    document = section.document
    for item, end in reversed(_quoted_stats(section)):
        first_lines = f"{document.lines[item.at]} {document.raw[item.at + 1 : end][:1]}"  # may hold the command
        above = prose_above(section, item.at)
        wording = f"{above.text} {first_lines}"
        stat = _read_stat(document.raw, item.at, end, "numstat" in without_paths(wording))
        if not stat.numbers or _is_of_something_else(wording):
            continue
        if _is_final(item, wording) or (_covers_the_list(stat.paths, contract) and not _is_worked_on_later(item)):
            contract.numbers += stat.numbers
            contract.uses += stat.uses
            for index in range(above.first, min(item.at + 2, end)):
                contract.use(index + 1, " ".join(_STAT_COMMAND.findall(document.raw[index])), "diff-stat")
            return


def _quoted_stats(section: Section) -> list[tuple[Item, int]]:
    """Return each item that may start a stat, and the index past that stat. It may be fenced, indented or in prose."""
    document = section.document
    found: list[tuple[Item, int]] = []
    for block in blocks_in(section, _OUTPUT_LANGUAGES):
        if _may_be_a_stat(document.raw[block.at + 1 : block.last]):
            found.append((block, block.last))
    for summary in section.mentions("file changed", "files changed"):
        first = summary
        while first > section.start and _stat_row(document.lines[first - 1], 0) is not None:
            first -= 1
        found.append((item_at(section, first), summary + 1))
    return sorted(found, key=lambda stat: (stat[0].at, stat[1]))


def _covers_the_list(paths: list[str], contract: Contract) -> bool:
    """Return True if a stat has a row for every required file."""
    required = {name_of(listed.path) for listed in contract.files if listed.required and not listed.is_mention}
    return bool(paths) and required <= {name_of(path) for path in paths}


def _may_be_a_stat(lines: list[str]) -> bool:
    """Return False for a block with no line like a stat's. It is a quick first cut."""
    return any("|" in line or " changed" in line or line.lstrip()[:1].isdigit() for line in lines)


def _read_stat(lines: list[str], start: int, end: int, is_numstat: bool) -> _Stat:
    numbers = []
    paths = []
    uses = []
    is_scaled = False
    for index in range(start, end):
        line = lines[index][:2000]
        counts = _NUMSTAT_ROW.match(line) if is_numstat else None
        row = _stat_row(line, index + 1)
        summary = _SUMMARY.search(line) if "changed" in line else None
        used = ""
        if counts:
            paths.append(_new_name(counts[3]))
            numbers.append(Number(paths[-1], "added", int(counts[1]), index + 1))
            numbers.append(Number(paths[-1], "removed", int(counts[2]), index + 1))
            used = line
        elif row is not None:
            paths.append(_new_name(line.rpartition("|")[0]))
            numbers += row
            is_scaled |= len(row) == 1
            used = line if row else ""
        elif summary:
            numbers += _totals(summary, index + 1)
            used = summary[0]
        uses.append(Use(index + 1, used, "diff-stat"))
    if is_scaled:  # once git scales one bar it scales them all, and a short one may match its total by chance
        numbers = [number for number in numbers if not number.path or number.what == "changed"]
    return _Stat(numbers, paths, uses)


def _totals(summary: re.Match[str], line: int) -> list[Number]:
    """Return the numbers of a stat's last line. Of the added and the removed lines, git leaves out one that is zero."""
    numbers = [Number(None, "files", int(summary[1]), line)]
    if summary[2] or summary[3]:
        numbers.append(Number(None, "added", int(summary[2] or 0), line))
        numbers.append(Number(None, "removed", int(summary[3] or 0), line))
    return numbers


def _stat_row(line: str, number: int) -> list[Number] | None:
    """Return the numbers in a row such as `a.py | 3 ++-`. A binary file has none. Any other line gives None."""
    name, bar, tail = line.rstrip().rpartition("|")
    row = _STAT_TAIL.match(tail) if bar and name.strip() and "|" not in name else None
    if not row:
        return None
    if not row[1]:
        return []
    path = _new_name(name)
    total = int(row[1])
    added = len(row[2])
    removed = len(row[3])
    numbers = [Number(path, "changed", total, number)]
    if added + removed == total:
        numbers += [Number(path, "added", added, number), Number(path, "removed", removed, number)]
    return numbers


def _new_name(text: str) -> str:
    """Return a row's path. For a rename, `a => b` or `src/{a => b}/c`, that is the new one."""
    text = text.strip().replace("\\", "/")
    if " => " not in text:
        return text
    left, _, right = text.partition(" => ")
    return (left.rpartition("{")[0] + right.replace("}", "", 1)).replace("//", "/") if "{" in left else right


def _read_closing_sentences(section: Section, contract: Contract) -> None:
    """Close the list for "`git diff HEAD~1 --stat` lists only ...". Lock files stay allowed only if it names them."""
    for item in items_mentioning(section, "lists", "shows only", "names only"):
        text = item.sentence
        if _LISTS_ONLY.search(text) and _is_final(item, text):
            contract.is_closed = True
            contract.closing_line = contract.closing_line or item.line
            contract.admits_lock_files &= "lock" in without_paths(text).lower() or bool(_LOCK_FILE.search(text))
            used = [_LISTS_ONLY.findall(text)[0], "those listed above", *_STAT_COMMAND.findall(text)]
            used += [as_named_in(text, listed.path) for listed in contract.files[:_MOST_NAMED]]
            contract.use(item.line, " ".join(used), "scope")


def _read_line_counts(section: Section, contract: Contract) -> None:
    """Read the last "`wc -l FILE` prints N" for each file, leaving out those that speak of an earlier state."""
    listed = PathsByEnd(entry.path for entry in contract.files if is_single_path(entry.path))
    found: dict[str, tuple[Check, str]] = {}
    for item in items_mentioning(section, "wc -l")[-200:]:
        text = item.sentence
        for count in _WORD_COUNT.finditer(text):
            path = clean_path(count[1])
            around = text[max(count.start() - 60, 0) : count.start()] + count[3]
            if path and not says_not_final(around) and not _is_worked_on_later(item, name_of(path)):
                matches = listed.with_tail(path)
                path = matches[0] if len(matches) == 1 else path
                value = int(count[2].replace(",", ""))
                used = text[count.start() : count.end(2)]
                found[path] = Check("diff-stat", "newlines", (path,), item.line, (), value, value), used
    for length, used in found.values():
        contract.checks.append(length)
        contract.use(length.line, used, "diff-stat")


class _Ceiling(NamedTuple):
    """A ceiling as a sentence has it."""

    value: int
    unit: str  # the words after the number, in lower case
    clause: str  # the sentence up to the ceiling
    text: str  # the ceiling itself, as written


def read_ceilings(section: Section, contract: Contract) -> None:
    """Read the ceilings that stand on an entry of the list, or that speak of the finished commit."""
    mentions = section.mentions(*_CEILING_WORDS)[-200:]
    if not mentions:
        return
    paths = PathsByEnd(listed.path for listed in contract.files if is_single_path(listed.path))
    entry_lines = {listed.line for listed in contract.files}
    for index in mentions:
        item = item_at(section, prose_above(section, index + 1).first)  # the mention may be on a wrapped line
        is_on_entry = item.line in entry_lines
        if not is_on_entry and not _is_final(item, item.sentence):
            continue
        for ceiling in _ceilings(item.sentence):
            _add_ceiling(contract, ceiling, _file_of_ceiling(ceiling, paths, is_on_entry), item.line)


def _ceilings(text: str) -> Iterator[_Ceiling]:
    """Yield the ceilings in a sentence, but for those on parts of the work, such as each function."""
    for form in _CEILING_FORMS:
        for found in form.finditer(text):
            clause = text[: found.start()].rpartition(". ")[2]
            if text.startswith((" each", " per ", " in each"), found.end()) or _OF_PARTS.search(without_paths(clause)):
                continue
            value = int(found["value"].replace(",", ""))
            is_exclusive = found.groupdict().get("below")
            yield _Ceiling(value - 1 if is_exclusive else value, found["unit"].lower(), clause, found[0])


def _file_of_ceiling(ceiling: _Ceiling, paths: PathsByEnd, is_on_entry: bool) -> str | None:
    """Return the file that a ceiling is for. It is empty for the whole commit, and None if that is not clear."""
    named = paths_named_in(ceiling.clause, paths)
    if not named:
        return ""
    if is_on_entry:
        return named[-1]
    if _OF_THE_DIFF.search(ceiling.clause) and (len(set(named)) > 1 or " only " in ceiling.clause):
        return ""  # "the commit changes only `a.py` and `b.py`, by at most 20 lines"
    return named[0] if len(set(named)) == 1 else None


def _add_ceiling(contract: Contract, ceiling: _Ceiling, path: str | None, line: int) -> None:
    """Add the ceiling, once, unless it is not clear what it is for or what it counts."""
    what = _quantity(ceiling.unit, without_paths(ceiling.clause).lower())
    if path is None or not what or (what == "length" and not path):
        return
    if what == "length":
        length = Check("diff-stat", "newlines", (path,), line, most=ceiling.value)
        if length not in contract.checks:
            contract.checks.append(length)
    else:
        of_file = path if path and what != "files" else None
        number = Number(of_file, what, ceiling.value, line, is_ceiling=True)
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


def _is_final(item: Item, wording: str) -> bool:
    """Return True if an item speaks of the finished commit, by its place or by `wording` such as `HEAD~1`."""
    if _is_of_something_else(wording):
        return False
    return is_in_final_part(item) or bool(_OF_THE_COMMIT.search(wording))


def says_not_final(wording: str) -> bool:
    """Return True if the words speak of an earlier state, as "today" and "before" do."""
    return bool(_NOT_FINAL.search(without_paths(wording)))


def _is_of_something_else(wording: str) -> bool:
    """Return True for an example, or for a diff of some paths only or of several commits."""
    return bool(_OF_SOMETHING_ELSE.search(wording)) or "example" in without_paths(wording).lower()


def is_in_final_part(item: Item) -> bool:
    """Return True if the item is under a heading such as "Done when", or a few lines below a label that says so."""
    heading = item.heading
    is_of_a_part = heading and heading.at > item.section.start and heading.level > 1
    if heading and is_of_a_part and _FINAL_HEADING.search(without_paths(heading.text)):
        return True
    above = item.section.document.lowered_lines[max(item.at - _LINES_BELOW_DONE_WHEN, 0) : item.at]
    return any(line.strip(" *:") == "done when" for line in above)


def _is_worked_on_later(item: Item, file_name: str | None = None) -> bool:
    """Return True if a later step under the same heading still changes the file or, with no name, any file."""
    document = item.section.document
    end = document.end_of_part(item.at, None, min(item.at + _LINES_OF_LATER_WORK, item.section.end))
    for line in document.lines[item.at + 1 : end]:
        is_named = file_name in _NAME.findall(line) if file_name else "`" in line
        if is_named and _LATER_WORK.search(without_paths(line)):
            return True
    return False
