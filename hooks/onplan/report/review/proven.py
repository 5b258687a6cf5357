"""A task's proven claims, in words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onplan.base.text import counted, first_few
from onplan.daily.claims import Claim
from onplan.plan.contract import Check
from onplan.report.tasks import check_in_words
from onplan.review.model import TaskReview
from onplan.scope.scope import Scope

_SENTENCES = {  # each with what it counts
    "required files": ("Every required file is changed as planned", "file"),
    "given files": ("Each given file is copied byte for byte", "file"),
    "exact edits": ("Each exact edit is made as written", "edit"),
    "figures": ("The plan's figures hold", "figure"),
}


class Proven(NamedTuple):
    """One sentence, with its line in the plan. An item that a block restates has the checks that stand for it."""

    text: str
    line: int | None = None
    checks: Sequence[str] = ()


def proven(review: TaskReview) -> Iterator[Proven]:
    work = review.completion.work
    if not work or not review.work:
        return
    checks = [claim.about for claim in review.proven if isinstance(claim.about, Check)]
    yield from (Proven(_in_words(claim)) for claim in review.proven if not isinstance(claim.about, Check))
    yield from _of_checks(review, work.scope, sorted(checks, key=lambda check: check.line))
    if review.completion.gate == "passed":
        yield Proven(_gate_in_words(review))


def _gate_in_words(review: TaskReview) -> str:
    untracked = review.completion.beside_gate
    beside = f", with untracked files beside them: {first_few(untracked)}" if untracked else ""
    return f"The gate has passed on the files at the end of the range{beside}."


def _in_words(claim: Claim) -> str:
    if claim.about == "scope":
        shared = ", or that belong to another task of their squash" if claim.amount else ""
        return f"These commits change only files that the plan allows{shared}."
    sentence, noun = _SENTENCES[str(claim.about)]
    return f"{sentence}: {counted(claim.amount, noun)}."


def _of_checks(review: TaskReview, scope: Scope, checks: list[Check]) -> Iterator[Proven]:
    """Yield the checks that hold. If all of a block's do, they stand below its item, to be compared with it."""
    contract = review.task.contract
    ends = {fence.first + 1: fence.last for fence in review.task.blocks}
    # The range may have taken such a check out of the very block.
    lacks_a_check = any(
        isinstance(about, Check) and about not in contract.checks for about, _, _ in review.completion.claims
    )
    holding = set(checks)
    below_an_item = set[Check]()
    for item in () if lacks_a_check else review.restated:
        lines = range(item.block_line, ends[item.block_line] + 1)
        own = [check for check in contract.checks if check.line in lines]
        needs_gate = item.line in review.lines_about_the_gate
        if holding.issuperset(own) and (not needs_gate or review.completion.gate == "passed"):
            below_an_item.update(own)
            words = [
                *(check_in_words(check, scope) for check in own),
                *([_gate_in_words(review)] if needs_gate else []),
            ]
            yield Proven(f'"{item.text}" holds as far as its checks go:', item.line, words)
    yield from (Proven(check_in_words(check, scope), check.line) for check in checks if check not in below_an_item)
