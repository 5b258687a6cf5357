"""The numbers that a plan gives for its finished commit: a quoted `git diff --stat`, and `wc -l`."""

import re
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, is_single_path, name_of
from onplan.base.text import regex
from onplan.plan.contract import Check, Contract, Number, Use
from onplan.plan.file_list.path_words import as_named_in, clean, without_paths
from onplan.plan.items import Item, blocks_in, item_at, items_mentioning, prose_above
from onplan.plan.parts.finished import is_final, is_of_something_else, is_worked_on_later, says_not_final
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


def _read_closing_sentences(section: Section, contract: Contract) -> None:
    """Close the list for "`git diff HEAD~1 --stat` lists only ...". Lock files stay allowed only if it names them."""
    for item in items_mentioning(section, "lists", "shows only", "names only"):
        text = item.sentence
        if _LISTS_ONLY.search(text) and is_final(item, text):
            contract.is_closed, contract.closing_line = True, contract.closing_line or item.line
            contract.admits_lock_files &= "lock" in without_paths(text).lower() or bool(_LOCK_FILE.search(text))
            named = (as_named_in(text, listed.path) for listed in contract.files[:_MOST_NAMED])
            contract.use(
                item.line,
                " ".join([f"{_LISTS_ONLY.findall(text)[0]} those listed above", *_STAT_COMMAND.findall(text), *named]),
                "scope",
            )


def _read_final_stat(section: Section, contract: Contract) -> None:
    """Read the numbers of the last quoted stat that describes the whole commit."""
    document = section.document
    for item, end in reversed(_quoted_stats(section)):
        first_lines = f"{document.lines[item.at]} {document.raw[item.at + 1 : end][:1]}"  # may hold the command
        above = prose_above(section, item.at)
        wording = f"{above.text} {first_lines}"
        stat = _read_stat(document.raw, item.at, end, "numstat" in without_paths(wording))
        if not stat.numbers or is_of_something_else(wording):
            continue
        if is_final(item, wording) or (_covers_the_list(stat.paths, contract) and not is_worked_on_later(item)):
            contract.numbers += stat.numbers
            contract.uses += stat.uses
            for index in range(above.first, min(item.at + 2, end)):
                contract.use(index + 1, " ".join(_STAT_COMMAND.findall(document.raw[index])), "diff-stat")
            return


def _quoted_stats(section: Section) -> list[tuple[Item, int]]:
    """Return each item that may start a stat, and the index past that stat. It may be fenced, indented or in prose."""
    document = section.document
    found: list[tuple[Item, int]] = [
        (block, block.last)
        for block in blocks_in(section, _OUTPUT_LANGUAGES)
        if _may_be_a_stat(document.raw[block.at + 1 : block.last])
    ]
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
    numbers, paths, uses = stat = _Stat([], [], [])
    is_scaled = False
    for index in range(start, end):
        line, used = lines[index][:2000], ""
        if is_numstat and (counts := _NUMSTAT_ROW.match(line)):
            paths.append(_new_name(counts[3]))
            numbers.append(Number(paths[-1], "added", int(counts[1]), index + 1))
            numbers.append(Number(paths[-1], "removed", int(counts[2]), index + 1))
            used = line
        elif (row := _stat_row(line, index + 1)) is not None:
            paths.append(_new_name(line.rpartition("|")[0]))
            numbers += row
            is_scaled |= len(row) == 1
            used = line if row else ""
        elif "changed" in line and (summary := _SUMMARY.search(line)):
            numbers += _totals(summary, index + 1)
            used = summary[0]
        uses.append(Use(index + 1, used, "diff-stat"))
    # Once git scales one bar it scales them all, and a short one may match its total by chance.
    return stat._replace(numbers=[n for n in numbers if not (is_scaled and n.path and n.what != "changed")])


def _totals(summary: re.Match[str], line: int) -> list[Number]:
    """Return the numbers of a stat's last line. Of the added and the removed lines, git leaves out one that is zero."""
    files = Number(None, "files", int(summary[1]), line)
    if not summary[2] and not summary[3]:
        return [files]
    return [
        files,
        Number(None, "added", int(summary[2] or 0), line),
        Number(None, "removed", int(summary[3] or 0), line),
    ]


def _stat_row(line: str, number: int) -> list[Number] | None:
    """Return the numbers in a row such as `a.py | 3 ++-`. A binary file has none. Any other line gives None."""
    name, bar, tail = line.rstrip().rpartition("|")
    row = _STAT_TAIL.match(tail) if bar and name.strip() and "|" not in name else None
    if not row:
        return None
    if not row[1]:
        return []
    path, total, added, removed = _new_name(name), int(row[1]), len(row[2]), len(row[3])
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


def _read_line_counts(section: Section, contract: Contract) -> None:
    """Read the last "`wc -l FILE` prints N" for each file, leaving out those that speak of an earlier state."""
    listed = PathsByEnd(entry.path for entry in contract.files if is_single_path(entry.path))
    found: dict[str, tuple[Check, str]] = {}
    for item in items_mentioning(section, "wc -l")[-200:]:
        text = item.sentence
        for count in _WORD_COUNT.finditer(text):
            path, around = clean(count[1]), text[max(count.start() - 60, 0) : count.start()] + count[3]
            if path and not says_not_final(around) and not is_worked_on_later(item, name_of(path)):
                matches = listed.with_tail(path)
                path = matches[0] if len(matches) == 1 else path
                value, used = int(count[2].replace(",", "")), text[count.start() : count.end(2)]
                found[path] = Check("diff-stat", "newlines", (path,), item.line, (), value, value), used
    for length, used in found.values():
        contract.checks.append(length)
        contract.use(length.line, used, "diff-stat")
