"""What a plan expects of the gate."""

from onplan.base.text import regex
from onplan.plan.contract import Gate, Use
from onplan.plan.items import items_mentioning
from onplan.plan.model import Task
from onplan.syntax.markdown import Section

_LAST_LINE = regex(
    r"(?i)last line(?: is| reads| must be|:)+[*_]{0,2} (?:`([^`]{1,200})`|([^`]{1,200}?)\.?(?:$|\. |, with))"
)
_PRINTS = regex(r"(?i)gate\b[^`.]{0,30}`? (?:prints|ends with) (?:`([^`]{1,200})`|([^`]{1,200}?)\.?(?:$|\. | with \d))")
_COUNT = regex(r"(?i)\bwith [*_]{0,2}(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})[*_]{0,2} (?:passing )?tests?\b")


def expected_gate(task: Task, command: str | None) -> Gate:
    """Return the last line that the gate is to print, and the number of tests. A block overrides the prose."""
    gate, _ = gate_in_prose(task.section, command)
    for stated in task.contract.gates:
        counted = gate if stated.tests is None else stated
        gate = Gate(stated.last_line or gate.last_line, counted.tests, stated.line, counted.is_floor)
    return gate


def gate_in_prose(section: Section, command: str | None) -> tuple[Gate, list[Use]]:
    """Return what the prose expects, and the words that say so. If it says so twice, the last counts.

    The prose may speak of the gate by the command that the config runs.
    """
    gate = Gate()
    sayings = []
    gate_words = ("gate", "last line", command.lower()) if command else ("gate", "last line")
    for item in items_mentioning(section, *gate_words):
        text = item.sentence.replace(f"`{command}`", "`gate`") if command else item.sentence
        found = _LAST_LINE.search(text) or _PRINTS.search(text)
        if not found:
            continue
        count = _COUNT.search(text, found.start())
        tests = int(count[1].replace(",", "")) if count else None
        gate = Gate(found[1] or found[2], gate.tests if tests is None else tests, item.line)
        named = [span for span in item.sentence.split("`")[1::2] if span == command or span.endswith(" gate")]
        phrase = f"{named[0]} {found[0].removeprefix('gate')}" if named else found[0]
        use = Use(item.line, f"{phrase} {count[0] if count else ''}", "gate")
        sayings.append((Gate(gate.last_line, tests), use))
    return gate, [use for said, use in sayings if said.last_line == gate.last_line and said.tests in (None, gate.tests)]
