"""The rules, one module each, named as in `verdict.RULES`. A rule yields findings; it neither prints nor runs git."""

from collections.abc import Callable, Iterator
from functools import cached_property
from importlib import import_module

from onplan.rules.case import REPLAYED, WORK, Case
from onplan.verdict import Finding, Kind


class Rule:
    """A rule, and the kinds of commit that it applies to. Its module is loaded only once such a commit is judged.

    One that `needs_a_list` reads the file list, so the rule `plan` must run too and refuse an unreadable one.
    """

    def __init__(self, name: str, kinds: tuple[Kind, ...], needs_a_list: bool = False) -> None:
        self.name = name
        self.kinds = kinds
        self.needs_a_list = needs_a_list

    @cached_property
    def check(self) -> Callable[[Case], Iterator[Finding]]:
        check: Callable[[Case], Iterator[Finding]] = import_module(f"{__name__}.{self.name.replace('-', '_')}").check
        return check


_IN_ORDER = (
    Rule("plan", (*WORK, "merge", "planning", "exempt", "unplanned")),
    Rule("subject", (*WORK, "unplanned")),
    Rule("branch", ("task",)),
    Rule("scope", (*WORK, *REPLAYED, "merge"), needs_a_list=True),
    Rule("plan-edit", WORK),
    Rule("log-row", (*WORK, *REPLAYED, "merge", "planning", "exempt", "unplanned")),
    Rule("line-limit", (*WORK, *REPLAYED, "merge", "exempt", "unplanned")),
    Rule("diff-stat", ("task",), needs_a_list=True),
    Rule("given-files", WORK, needs_a_list=True),
    Rule("exact-edits", ("task",), needs_a_list=True),
    Rule("content", ("task",), needs_a_list=True),
    Rule("checks", (*WORK, "planning"), needs_a_list=True),
    Rule("once", ("task", "merge")),
    Rule("order", ("task",)),
    Rule("gate", WORK),
    Rule("plan-widened", (*WORK, "exempt", "unplanned")),
)
TABLE = {rule.name: rule for rule in _IN_ORDER}
