"""Works out what a task's plan asks for that no rule holds, so that a reviewer knows what is left to them.

A passage is held only if the rules use all its words, or an `onplan` block restates it.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from onplan.base.text import regex, squeeze
from onplan.plan.contract import Gate, Use
from onplan.plan.file_list.anywhere import front_keys
from onplan.plan.items import FencedBlock
from onplan.plan.model import Task
from onplan.plan.passages import Part, Passage, passages_of
from onplan.plan.prose.gate import gate_in_prose
from onplan.syntax.fences import SHELL_LANGUAGES

Kind = Literal["outcome", "note", "block", "step"]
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

_OUTCOME_KEYS = ("must_haves", "acceptance", "acceptance_criteria", "success_criteria", "done_when", "checks", "gate")
_ABOUT_THE_GATE = regex(r"(?i)\b(?:gate\b|last line|(?:tests|suite) (?:all |still )?pass)")
_LONGEST_TEXT = 2000
_MOST_NESTED = 100  # passages between a block and the list item that it stands in
_SET_A_GATE = 'Set `gate.run` in the config, or put this in words under a "Review" heading.'


class Unheld(NamedTuple):
    """A passage that no rule uses whole."""

    line: int
    end_line: int
    kind: Kind
    text: str
    part: Part = "work"
    remedy: str = ""  # what would hold it, where one more block would not


class Restated(NamedTuple):
    """A passage that an `onplan` block puts as checks. Whether it does so well, only a person can tell."""

    line: int
    text: str
    block_line: int


class Account:
    """The passages of one task that are not held, and those that are held because a block restates them."""

    def __init__(self, task: Task, is_on: IsOn, gate_command: str | None) -> None:
        self._task = task
        self._is_on = is_on
        self._gate_command = gate_command
        self._used_words = _UsedWords(task, is_on, gate_command)
        self.passages = passages_of(task)
        self.lines_about_the_gate: set[int] = set()  # of the restated passages that hold only if the gate passes
        self.restated = list(self._find_restated())
        restated_lines = {restated.line for restated in self.restated}
        self.unheld = [*self._front_outcomes(), *self._idle_checks()]
        for passage in self.passages:
            unheld = None if passage.line in restated_lines else self._left_over(passage)
            if unheld:
                self.unheld.append(unheld)
        self.unheld.sort()

    @property
    def background(self) -> list[Unheld]:
        """The passages that only give background. A requirement may stand there all the same."""
        entries = self._task.contract.entry_lines
        passages = (one for one in self.passages if one.part == "background" and one.line not in entries)
        found = [Unheld(one.line, one.end_line, "step", _text_of(one), one.part) for one in passages]
        return [item for item in found if item.text]

    def _left_over(self, passage: Passage) -> Unheld | None:
        """Return the passage as `Unheld`, or None if it is held or is only background."""
        block = passage.block
        is_entry = not self._task.contract.entry_lines.isdisjoint(range(passage.line, passage.item.last + 2))
        if (block and block.fence.language == "onplan") or (passage.part == "background" and not is_entry):
            return None
        covers_code = self._used_words.covers_code(passage) or not (block and block.code.strip())
        if covers_code and self._used_words.covers_prose(passage):
            return None
        kind: Kind = "step"
        if is_entry:
            kind = "note"
        elif passage.part in ("outcomes", "review"):
            kind = "outcome"
        elif block and not covers_code and block.fence.language not in SHELL_LANGUAGES:
            kind = "block"
        return Unheld(passage.line, passage.end_line, kind, _text_of(passage), passage.part)

    def _front_outcomes(self) -> Iterator[Unheld]:
        """Yield the outcomes in the front matter. None is held: `checks` and `gate` belong in a block."""
        if self._task.share[0] == 0:
            for key in front_keys(self._task.section.document, _OUTCOME_KEYS):
                if not key.is_empty:
                    end_line = key.line + key.text.rstrip().count("\n")
                    yield Unheld(key.line, end_line, "outcome", squeeze(key.text)[:_LONGEST_TEXT], "outcomes")

    def _idle_checks(self) -> Iterator[Unheld]:
        """Yield the lines of blocks that this config gives nothing to hold them with."""
        contract = self._task.contract
        raw = self._task.section.document.raw
        remedies = {gate.line or 1: _SET_A_GATE for gate in contract.gates if not self._gate_command}
        if not self._is_on("checks"):
            remedies |= {check.line: "Turn the rule `checks` on." for check in contract.checks_of("checks")}
        for line, remedy in remedies.items():
            yield Unheld(line, line, "outcome", raw[line - 1].strip(" -")[:_LONGEST_TEXT], "outcomes", remedy)

    def _find_restated(self) -> Iterator[Restated]:
        """Yield the passages that the task's blocks restate: by `checks`, or by a `gate` if they are about that.

        A block with a fault restates nothing, and neither does a check or a gate that this config does not hold.
        """
        contract = self._task.contract
        own_blocks = set(self._task.blocks)
        of_checks = {check.line for check in contract.checks_of("checks")}
        faulty = {fault.line for fault in contract.bad_blocks} | (set() if self._is_on("checks") else of_checks)
        for position, passage in enumerate(self.passages):
            block = passage.block
            if not block or block.fence not in own_blocks:
                continue
            lines = range(block.at + 1, block.last + 2)
            gates = [gate for gate in contract.gates if gate.line in lines]
            for restated in self._restated_by(position, block) if faulty.isdisjoint(lines) else ():
                text = _text_of(restated)
                if any(self._is_about(gate, text) for gate in gates):
                    self.lines_about_the_gate.add(restated.line)
                    is_held = bool(self._gate_command)
                else:
                    is_held = not of_checks.isdisjoint(lines)
                if is_held:
                    yield Restated(restated.line, text, lines.start)

    def _is_about(self, gate: Gate, text: str) -> bool:
        names = filter(None, (self._gate_command, gate.last_line))
        return bool(_ABOUT_THE_GATE.search(text)) or any(f"`{name}`" in text for name in names)

    def _restated_by(self, position: int, block: FencedBlock) -> Iterator[Passage]:
        """Yield the passage right above the block, and any other list item that the block is nested in."""
        for earlier in range(position - 1, max(position - _MOST_NESTED, -1), -1):
            passage = self.passages[earlier]
            is_onplan = passage.block and passage.block.fence.language == "onplan"
            encloses = passage.item.kind == "list item" and passage.item.indent < block.indent
            has_content = passage.prose or (passage.block and not is_onplan)
            if has_content and passage.part != "background" and (encloses or earlier == position - 1):
                yield passage
            if not block.indent or passage.item.indent < block.indent:
                return  # nothing further up can enclose the block


def _text_of(passage: Passage) -> str:
    """Return a passage on one line. Of a block, give the first line."""
    code = passage.block.code.strip() if passage.block else ""
    prose = passage.prose[:_LONGEST_TEXT]
    if not code:
        return prose.strip()
    first, _, rest = code.partition("\n")
    return f"{prose} [{first[:120]}{' ...' if rest else ''}]".strip()


class _UsedWords:
    """What the rules use of one task's text, under one config."""

    def __init__(self, task: Task, is_on: IsOn, gate_command: str | None) -> None:
        uses = [*task.contract.uses, *_uses_outside_contract(task)]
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
        block = passage.block
        if not block:
            return True
        uses = self._between(block.at + 1, block.last + 1)
        return bool(uses) and _is_all_used([block.code], uses, uses)

    def covers_prose(self, passage: Passage) -> bool:
        """Return True if each sentence has a used word, and beside those only words that join them."""
        own = self._between(passage.line, passage.item.last + 1)
        of_block = self._between(passage.block.at + 1, passage.end_line) if passage.block else []
        sentences = _SENTENCE_END.split(_NOT_WORDS.sub("", passage.prose))
        return _is_all_used(sentences, own, [*own, *of_block], leads_to_a_use=bool(of_block))

    def _between(self, first: int, last: int) -> list[Use]:
        return [use for line in range(first, last + 1) for use in self._by_line.get(line, ())]


def _is_all_used(sentences: list[str], uses: list[Use], nearby: list[Use], leads_to_a_use: bool = False) -> bool:
    """Return True if no sentence says more than the uses do. The last may be only a way into a block that is used."""
    unspent = Counter(_words(" ".join(use.text for use in uses)))
    rules = {use.rule for use in nearby}
    wording = Counter({word for rule in rules for word in _WORDING[rule].split()})  # each may come once
    for n, sentence in enumerate(sentences, 1):
        words = Counter(_words(sentence))
        used = words & unspent
        unspent -= used
        others = Counter({word: count for word, count in (words - used).items() if word not in _JOINING})
        is_about_a_use = used or (leads_to_a_use and n == len(sentences))
        if words and not (is_about_a_use and others <= wording):
            return False
        wording -= others
    return True


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _uses_outside_contract(task: Task) -> Iterator[Use]:
    """Yield the uses of the task's title, subjects, branch and log row, and of its `git add` steps."""
    document = task.section.document
    if task.number and task.line - 1 not in document.headings and not task.list_is_a_hint:  # a title in bold
        yield Use(task.line, f"task unit {task.number} {task.title}", "subject")
    stated = [(text, line, "subject") for text, line in task.subjects.items()]
    if task.branch and task.branch_line:
        stated.append((task.branch, task.branch_line, "branch"))
    if task.log_row and task.log_row_line:
        stated.append((task.log_row, task.log_row_line, "log-row"))
    for text, line, rule in stated:
        below = enumerate(document.raw[line - 1 : line + _LINES_TO_A_VALUE], line)
        at = next((number for number, raw in below if text in raw), line)  # a value may stand below its name
        yield Use(at, text, rule)
        yield Use(line, _WORDING[rule], rule)
    yield from (Use(listed.line, f"git add {listed.path}", "scope") for listed in task.contract.staged)
