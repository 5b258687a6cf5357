"""What a plan says of its finished files: a block that one holds, and a search that finds nothing."""

import re

from onplan.base.paths import PathsByEnd, is_single_path
from onplan.base.text import regex
from onplan.plan.file_list.path_words import paths_named_in
from onplan.plan.model import Block, Contract, Place
from onplan.plan.parts.numbers import NOT_FINAL, is_final
from onplan.plan.parts.searches import read_search
from onplan.syntax.markdown import Section

_SEARCH = regex(
    r"(?i)(?:`((?:git grep|grep|egrep|rg) [^`]{1,600})`|\b((?:git )?grep -[^`]{1,600}?))"
    r"[ ,:—–-]{1,4}(?:(?:must|should|now|then) )?(?:prints?|finds?|returns?|shows?|gives?|matches|has|outputs?|is)"
    r" (?:nothing|empty|no (?:output|match(?:es)?|results?|lines?|hits?))\b"
)
_CONDITION = regex(r"(?i)\b(?:if|unless|first|until|yet|otherwise|stop)\b")
_PLACES: dict[Place, re.Pattern[str]] = {
    "start": regex(r"(?i)\b(?:starts?|begins?|opens?) with\b|\bat the (?:very )?(?:start|top|beginning) of\b"),
    "end": regex(r"(?i)\bends? with\b|\bat the (?:very )?(?:end|bottom) of\b"),
    "whole": regex(r"(?i)\b(?:is|reads) exactly(?: this)?\W*$|\bexactly (?:this|these|the following) contents?\b"),
    "within": regex(r"(?i)\b(?:has|holds|contains|gets|put|write|add)\b"),
}
_SENTENCE_END = regex(r"(?<=[.!?])[*_]{0,2} (?=[A-Z`*]|\w+[./]\w)")
_ELISION = regex(r"(?m)^\W*(?:\.\.\.|…)")


def read_content(section: Section, contract: Contract) -> None:
    _read_searches(section, contract)
    _read_blocks(section, contract)


def _read_searches(section: Section, contract: Contract) -> None:
    document = section.document
    for index in section.mentions("grep ", "`rg ")[:200]:
        text = section.sentence(index)
        for found in _SEARCH.finditer(text):
            if found.start() >= len(document.lines[index]):
                break  # the next line's own
            command, outline = found[1] or found[2], " ".join(document.outline_above(index)[:1])
            is_done = is_final(section, index, "", False)
            around = text[: found.start()].rpartition(". ")[2] + text[found.end() :].partition(":")[0][:40]
            if not is_done and (NOT_FINAL.search(around + outline) or _CONDITION.search(around + outline)):
                continue
            if not (absence := read_search(command, index + 1)):
                contract.inexact_searches[index + 1] = found[0]
                continue
            # A search may also show that a name is free, which a later step then uses.
            later = [line for line in document.raw[index + 1 : section.end] if "grep " not in line]
            written = [*later, *(edit.after for edit in contract.edits)]
            if is_done or not any(map(re.compile(absence.expression).search, written)):
                contract.absences.append(absence)


def _read_blocks(section: Section, contract: Contract) -> None:
    document = section.document
    listed = {entry.path: entry for entry in contract.files if is_single_path(entry.path) and entry.action != "delete"}
    paths = PathsByEnd(listed)
    blocks_of_edits = {block for edit in contract.edits for block in (edit.before, edit.after)}
    lines_of_edits = {edit.line for edit in contract.edits}
    for fence in section.fences_after("exactly", "with"):
        lead, start = document.paragraph_above(fence.first)
        if not any(words in lead for words in ("exactly", "s with", "start with", "begin with", "end with")):
            continue
        text = document.code(fence)
        is_an_edit = text in blocks_of_edits or start + 1 in lines_of_edits
        for sentence in () if is_an_edit or not text.strip() or _ELISION.search(text) else _SENTENCE_END.split(lead):
            named = set(paths_named_in(sentence, paths))
            place = next((place for place, words in _PLACES.items() if words.search(sentence)), None)
            if len(named) != 1 or not place or NOT_FINAL.search(sentence) or "output" in sentence:
                continue
            path = named.pop()
            # Without the word, it may be how an old file starts today.
            if "exactly" in sentence or (place != "within" and " with" in sentence and listed[path].action == "create"):
                contract.blocks.append(Block(path, place, text, start + 1))
                break
