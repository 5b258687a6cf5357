"""What a task's plan asks for that no rule holds, so that a reviewer knows what is left to them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from onplan.base.text import squeeze
from onplan.plan.accounting.parts import Part
from onplan.plan.accounting.passages import Passage, passages
from onplan.plan.accounting.usage import IsOn, Usage
from onplan.plan.file_list.tagged import front_keys
from onplan.plan.items import FencedBlock
from onplan.plan.model import Task

Kind = Literal["outcome", "note", "block", "step"]

_SHELLS = ("sh", "bash", "shell", "zsh", "console", "powershell", "pwsh", "cmd")
_OUTCOME_KEYS = ("must_haves", "acceptance", "acceptance_criteria", "success_criteria", "done_when", "checks", "gate")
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
        self._has_gate = bool(gate_command)
        self._usage = Usage(task, is_on, gate_command)
        self.passages = passages(task)
        self.restated = list(self._find_restated())
        restated_lines = {restated.line for restated in self.restated}
        left_over = (self._left_over(passage) for passage in self.passages if passage.line not in restated_lines)
        self.unheld = sorted([*self._front_outcomes(), *self._idle_checks(), *filter(None, left_over)])

    def _left_over(self, passage: Passage) -> Unheld | None:
        block, contract = passage.block, self._task.contract
        is_entry = not contract.entry_lines.isdisjoint(range(passage.line, passage.item.last + 2))
        if (block and block.fence.language == "onplan") or (passage.part == "background" and not is_entry):
            return None
        covers_code = self._usage.covers_code(passage) or not (block and block.code.strip())
        if covers_code and self._usage.covers_prose(passage):
            return None
        kind: Kind = "step"
        if is_entry:
            kind = "note"
        elif passage.part in ("outcomes", "review"):
            kind = "outcome"
        elif block and not covers_code and block.fence.language not in _SHELLS:
            kind = "block"
        return Unheld(passage.line, passage.end_line, kind, _text_of(passage), passage.part)

    def _front_outcomes(self) -> Iterator[Unheld]:
        """Yield the outcomes in the front matter. None is held: `checks` and `gate` belong in a block."""
        if self._task.head.share[0] == 0:
            for key in front_keys(self._task.section.document, _OUTCOME_KEYS):
                if not key.is_empty:
                    end_line = key.line + key.text.rstrip().count("\n")
                    yield Unheld(key.line, end_line, "outcome", squeeze(key.text)[:_LONGEST_TEXT], "outcomes")

    def _idle_checks(self) -> Iterator[Unheld]:
        """Yield the lines of blocks that this config gives nothing to hold them with."""
        contract, raw = self._task.contract, self._task.section.document.raw
        remedies = {gate.line or 1: _SET_A_GATE for gate in contract.gates if not self._has_gate}
        if not self._is_on("checks"):
            remedies |= {check.line: "Turn the rule `checks` on." for check in contract.checks_of("checks")}
        for line, remedy in remedies.items():
            yield Unheld(line, line, "outcome", raw[line - 1].strip(" -")[:_LONGEST_TEXT], "outcomes", remedy)

    def _find_restated(self) -> Iterator[Restated]:
        """A block restates nothing if it has a fault, or gives no rule any input."""
        contract, own_blocks = self._task.contract, set(self._task.head.blocks)
        faulty, naming = {fault.line for fault in contract.bad_blocks}, set(self._task.subjects.values())
        checking, other = self._lines_that_check(), self._lines_of_other_keys()
        for position, passage in enumerate(self.passages):
            if not (block := passage.block) or block.fence not in own_blocks:
                continue
            lines = range(block.at + 1, block.last + 2)
            # Beside a subject, the other keys declare the whole task, and do not speak of the item above.
            has_input = not checking.isdisjoint(lines) or (naming.isdisjoint(lines) and not other.isdisjoint(lines))
            if has_input and faulty.isdisjoint(lines):
                yield from (
                    Restated(item.line, _text_of(item), lines.start) for item in self._restated_by(position, block)
                )

    def _lines_that_check(self) -> set[int | None]:
        contract = self._task.contract
        checks = contract.checks_of("checks") if self._is_on("checks") else []
        return {*(check.line for check in checks), *(gate.line for gate in contract.gates if self._has_gate)}

    def _lines_of_other_keys(self) -> set[int | None]:
        contract = self._task.contract
        lines = {entry.line for entry in (*contract.files, *contract.forbidden)} | set(contract.depends_on.values())
        return {*lines, *(number.line for number in contract.numbers), contract.limit_line}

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
    first, _, rest = code.partition("\n")
    shown = f"[{first[:120]}{' ...' if rest else ''}]" if code else ""
    return f"{passage.prose[:_LONGEST_TEXT]} {shown}".strip()
