"""Tells whether the rules use all the words of a passage."""

from collections import Counter
from collections.abc import Callable, Iterator

from onplan.base.text import regex
from onplan.plan.accounting.passages import Passage
from onplan.plan.contract import Use
from onplan.plan.model import Task
from onplan.plan.parts.gate import gate_in_prose

IsOn = Callable[[str], bool]  # tells whether the config lets a rule report anything

_WORD = regex(r"[^\W_]+")
_SENTENCE_END = regex(r"(?<=[.!?。])[*_]{0,2} ")
# A step's number, and a link's target.
_NOT_WORDS = regex(r"(?i)^\W{0,4}(?:step )?\d{1,3}[.:)] |(?<=\])\([^()\s]{1,1000}\)")
_LINES_TO_A_VALUE = 4
_OF_THE_FINISHED_COMMIT = ("diff-stat", "content", "exact-edits")
# Words that only join the used ones into a sentence: those of any sentence, and those of one that a rule reads.
_JOINING = (
    *("a", "an", "the", "this", "these", "it", "its", "file", "files", "is", "are", "be", "must", "should", "exactly"),
    *("and", "or", "also", "then", "as", "at", "by", "for", "from", "in", "of", "on", "to", "with"),
)
_WORDING = {
    "scope": "any path paths folder folders directory directories crate crates package packages",
    "diff-stat": "prints print shows show gives output expected",
    "content": "following content contents comment text code block create write",
    "exact-edits": "edit find replace change add insert put delete remove line lines block text following that those "
    "before after",
    "given-files": "cp r p copy given",
    "gate": "run expected",
    "subject": "git commit m message subject",
    "branch": "branch use",
    "log-row": "log row task cell",
    "order": "task tasks",
    "line-limit": "lines",
}


class Usage:
    """What the rules use of one task's text, under one config."""

    def __init__(self, task: Task, is_on: IsOn, gate_command: str | None) -> None:
        uses = [*task.contract.uses, *_uses_of_head(task)]
        if gate_command:
            _, uses_of_gate = gate_in_prose(task.section, gate_command)
            uses += uses_of_gate
        self._by_line: dict[int, list[Use]] = {}
        for use in uses:
            # In a task of several commits, no one commit is held to what the prose says of the finished files.
            is_moot = task.takes_several_commits and use.rule in _OF_THE_FINISHED_COMMIT
            if use.text.strip() and not is_moot and (use.rule == "gate" or is_on(use.rule)):
                self._by_line.setdefault(use.line, []).append(use)

    def covers_code(self, passage: Passage) -> bool:
        """Return True if the passage has no block, or all of its block is used."""
        if not (block := passage.block):
            return True
        uses = self._between(block.at + 1, block.last + 1)
        return bool(uses) and not any(_unused([block.code], uses, uses))

    def covers_prose(self, passage: Passage) -> bool:
        """Return True if each sentence has a used word, and beside those only words that join them."""
        own = self._between(passage.line, passage.item.last + 1)
        of_block = self._between(passage.block.at + 1, passage.end_line) if passage.block else []
        sentences = _SENTENCE_END.split(_NOT_WORDS.sub("", passage.prose))
        return not any(_unused(sentences, own, [*own, *of_block], leads_to_a_use=bool(of_block)))

    def _between(self, first: int, last: int) -> list[Use]:
        return [use for line in range(first, last + 1) for use in self._by_line.get(line, ())]


def _unused(sentences: list[str], uses: list[Use], nearby: list[Use], leads_to_a_use: bool = False) -> Iterator[str]:
    """Yield the sentences that say more than the uses do. The last may be only a way into a block that is used."""
    unspent = Counter(word for use in uses for word in _words(use.text))
    wording = Counter({word for rule in {use.rule for use in nearby} for word in _WORDING[rule].split()})  # each once
    for n, sentence in enumerate(sentences, 1):
        words = Counter(_words(sentence))
        used = words & unspent
        unspent -= used
        others = Counter({word: count for word, count in (words - used).items() if word not in _JOINING})
        is_about_a_use = used or (leads_to_a_use and n == len(sentences))
        if words and not (is_about_a_use and others <= wording):
            yield sentence
        wording -= others


def _words(text: str) -> list[str]:
    found: list[str] = _WORD.findall(text.lower())
    return found


def _uses_of_head(task: Task) -> Iterator[Use]:
    """Yield the uses of the task's title, subjects, branch and log row, and of its `git add` steps."""
    document, head = task.section.document, task.head
    if head.number and task.line - 1 not in document.headings and not task.dialect.is_hint:  # a title in bold
        yield Use(task.line, f"task unit {head.number} {task.title}", "subject")
    stated = [(text, line, "subject") for text, line in task.subjects.items()]
    stated += [(*value, rule) for value, rule in ((head.branch, "branch"), (head.log_row, "log-row")) if value]
    for text, line, rule in stated:
        below = enumerate(document.raw[line - 1 : line + _LINES_TO_A_VALUE], line)
        at = next((number for number, raw in below if text in raw), line)  # a value may stand below its name
        yield Use(at, text, rule)
        yield Use(line, _WORDING[rule], rule)
    yield from (Use(listed.line, f"git add {listed.path}", "scope") for listed in task.contract.staged)
