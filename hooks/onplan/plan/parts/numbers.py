"""The numbers that a plan gives for its finished commit: a quoted `git diff --stat`, and `wc -l`."""

from onplan.base.paths import PathsByEnd, is_single_path, name_of
from onplan.base.text import regex
from onplan.plan.file_list.path_words import clean
from onplan.plan.model import Contract, Number
from onplan.syntax.markdown import Section

_OUTPUT_LANGUAGES = ("", "text", "txt", "console", "diffstat", "sh", "bash", "shell", "plain", "diff")
_STAT_TAIL = regex(r"\s*(?:(\d{1,9}) ?(\+*)(-*)|Bin\b.*)$")
_NUMSTAT_ROW = regex(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\S.*)")
_SUMMARY = regex(
    r"(?<![\d~])(\d{1,9}) files? changed(?:, (\d{1,9}) insertions?(?:\(\+\))?)?(?:, (\d{1,9}) deletions?(?:\(-\))?)?"
)
_OF_THE_COMMIT = regex(r"HEAD[~^]1?(?![\d~^])|git (?:show|log -1)")
_OF_SOMETHING_ELSE = regex(r"stat[^`]{0,40} -- \S|HEAD~[2-9]|\b(?:main|master|origin/\w+)\.\.")
_FINAL_HEADING = regex(r"(?i)done|expected|accept|\bstat\b|diffstat|result|size")
_LISTS_ONLY = regex(r"(?i)\b(?:lists|shows|names) only\b")
_WORD_COUNT = regex(
    r"wc -l (?:< ?)?([^\s`]{1,300})`? (?:prints|shows|gives|reports|outputs|says|is|→"
    r"|should (?:print|be|show)|must (?:print|be))"
    r" (?:exactly )?[`*]{0,2}(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?![\d%])([^;]{0,40})"
)
NOT_FINAL = regex(
    r"(?i)\b(?:before|currently|today|so far|for now|at this point|or (?:less|fewer|more)|at the start)\b"
)
_NAME = regex(r"[\w.+@-]*\w")
_LATER_WORK = regex(r"(?i)(?<!git )\b(?:add|append|edit|modify|insert|remove|delete|write|replace|extend|split)\b")


def read_stats(section: Section, contract: Contract) -> None:
    _read_quoted_stats(section, contract)
    for index in section.mentions("lists", "shows only", "names only"):
        text = section.sentence(index)
        if _LISTS_ONLY.search(text) and is_final(section, index, text, False):
            contract.is_closed = True
            contract.admits_lock_files &= "lock" in text.lower()
            contract.closing_lines.append(index + 1)
    _read_word_counts(section, contract)


def _read_quoted_stats(section: Section, contract: Contract) -> None:
    """The last stat that describes the whole commit counts; it may be fenced, indented or in a sentence."""
    document = section.document
    blocks: list[tuple[int, int]] = []
    for fence in section.fences:
        if fence.language in _OUTPUT_LANGUAGES and _may_be_a_stat(document.raw[fence.first + 1 : fence.last]):
            blocks.append((fence.first, fence.last))
    for index in section.mentions("file changed", "files changed"):
        start = index
        while start > section.start and _stat_row(document.lines[start - 1], 0) is not None:
            start -= 1
        blocks.append((start, index + 1))
    final: list[Number] = []
    for start, end in sorted(blocks):
        lead = f"{document.paragraph_above(start)[0]} {document.lines[start]} {document.raw[start + 1 : end][:1]}"
        numbers, paths = _numbers(document.raw, start, end, "numstat" in lead)
        required = {name_of(listed.path) for listed in contract.files if listed.required} if numbers else set()
        if numbers and is_final(section, start, lead, bool(paths) and required <= {name_of(path) for path in paths}):
            final = numbers
    contract.numbers += final


def _may_be_a_stat(lines: list[str]) -> bool:
    return any("|" in line or " changed" in line or line.lstrip()[:1].isdigit() for line in lines)


def _numbers(lines: list[str], start: int, end: int, is_numstat: bool) -> tuple[list[Number], list[str]]:
    numbers: list[Number] = []
    paths = []
    is_scaled = False
    for index in range(start, end):
        line = lines[index][:2000]
        if is_numstat and (counts := _NUMSTAT_ROW.match(line)):
            paths.append(_new_name(counts[3]))
            numbers.append(Number(paths[-1], "added", int(counts[1]), index + 1))
            numbers.append(Number(paths[-1], "removed", int(counts[2]), index + 1))
        elif (row := _stat_row(line, index + 1)) is not None:
            paths.append(_new_name(line.rpartition("|")[0]))
            numbers += row
            is_scaled |= len(row) == 1
        elif "changed" in line and (summary := _SUMMARY.search(line)):
            numbers.append(Number(None, "files", int(summary[1]), index + 1))
            if summary[2] or summary[3]:  # git leaves out the one that is zero
                numbers.append(Number(None, "added", int(summary[2] or 0), index + 1))
                numbers.append(Number(None, "removed", int(summary[3] or 0), index + 1))
    # Once git scales one bar it scales them all, and a short one may match its total by chance.
    return [number for number in numbers if not (is_scaled and number.path and number.what != "changed")], paths


def _stat_row(line: str, number: int) -> list[Number] | None:
    name, bar, tail = line.rstrip().rpartition("|")
    row = _STAT_TAIL.match(tail) if bar and name.strip() and "|" not in name else None
    if not row or not row[1]:
        return [] if row else None
    path, total, added, removed = _new_name(name), int(row[1]), len(row[2]), len(row[3])
    numbers = [Number(path, "changed", total, number)]
    if added + removed == total:
        numbers += [Number(path, "added", added, number), Number(path, "removed", removed, number)]
    return numbers


def _new_name(text: str) -> str:
    """The path after a rename, from `a => b` or `src/{a => b}/c`."""
    text = text.strip().replace("\\", "/")
    if " => " not in text:
        return text
    left, _, right = text.partition(" => ")
    return (left.rpartition("{")[0] + right.replace("}", "", 1)).replace("//", "/") if "{" in left else right


def is_final(section: Section, index: int, lead: str, covers_the_list: bool) -> bool:
    if _OF_SOMETHING_ELSE.search(lead) or "example" in lead.lower():
        return False
    heading = section.document.heading_above(index)
    if heading and heading.at > section.start and heading.level > 1 and _FINAL_HEADING.search(heading.text):
        return True
    if _OF_THE_COMMIT.search(lead):
        return True
    is_under_done = any(
        line.strip(" *:") == "done when" for line in section.document.lowered_lines[max(index - 12, 0) : index]
    )
    return is_under_done or (covers_the_list and not _is_worked_on_later(section, index, None))


def _read_word_counts(section: Section, contract: Contract) -> None:
    listed = PathsByEnd(entry.path for entry in contract.files if is_single_path(entry.path))
    found: dict[str, Number] = {}
    for index in section.mentions("wc -l")[-200:]:
        text = section.sentence(index)
        for count in _WORD_COUNT.finditer(text):
            path, around = clean(count[1]), text[max(count.start() - 60, 0) : count.start()] + count[3]
            if path and not NOT_FINAL.search(around) and not _is_worked_on_later(section, index, name_of(path)):
                path = same[0] if len(same := listed.with_tail(path)) == 1 else path
                found[path] = Number(path, "lines", int(count[2].replace(",", "")), index + 1)
    contract.numbers += found.values()


def _is_worked_on_later(section: Section, index: int, name: str | None) -> bool:
    """Whether a later step under the same heading still changes the file, or with no name, any file."""
    document = section.document
    for later in range(index + 1, min(index + 200, section.end)):
        if later in document.headings:
            break
        line = document.lines[later]
        is_named = any(word == name for word in _NAME.findall(line)) if name else "`" in line
        if is_named and _LATER_WORK.search(line):
            return True
    return False
