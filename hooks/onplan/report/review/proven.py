"""What the rules have proven of a task, in words. It claims only what was checked, and found nothing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onplan.base.text import counted
from onplan.config import Config
from onplan.plan.contract import Check
from onplan.report.checks import check_in_words
from onplan.scope.scope import Scope
from onplan.workflow.review.model import TaskReview


class Claim(NamedTuple):
    text: str
    place: str = ""
    quoted: Sequence[tuple[int | None, str]] = ()


def proven(review: TaskReview, config: Config) -> Iterator[Claim]:
    files, findings = review.completion.files, [*(finding for _, finding in review.findings), *review.completion.left]
    if not files or not review.work or not review.task.contract.is_readable:
        return
    faulted = {finding.rule for finding in findings}

    def holds(rule: str) -> bool:
        return rule not in faulted and config.level(rule) != "off"

    if holds("scope"):
        yield Claim("These commits change only files that the plan allows.")
    if (required := sum(listed.required for listed in files.scope.files)) and not any(files.departures()):
        yield Claim(f"Every required file is changed as planned: {counted(required, 'file')}.")
    if all(work.is_whole_task for work in review.work) and len(files.work) == 1:
        yield from (Claim(text) for rule, text in _of_whole_commit(files.scope) if holds(rule))
    failed = {check.line for check, _ in files.failures} | {f.plan_line for f in findings if f.rule == "checks"}
    each_commit = [check for check in review.task.contract.checks if check.is_for_each_commit]
    checks = [*files.final_checks, *(each_commit if config.level("checks") != "off" else [])]
    yield from _of_checks(review, files.scope, sorted(checks, key=lambda check: check.line), failed)


def _of_whole_commit(scope: Scope) -> Iterator[tuple[str, str]]:
    """Yield what a task's only commit is held to, each after its rule."""
    if given := sum(bool(listed.given and listed.required) for listed in scope.files):
        yield "given-files", f"Each given file is copied byte for byte: {counted(given, 'file')}."
    if edits := len(scope.contract.edits):
        yield "exact-edits", f"Each exact edit is made as written: {counted(edits, 'edit')}."
    if numbers := len(scope.numbers) + len(scope.lengths):
        yield "diff-stat", f"The plan's figures hold: {counted(numbers, 'figure')}."


def _of_checks(review: TaskReview, scope: Scope, checks: list[Check], failed: set[int | None]) -> Iterator[Claim]:
    """Yield the checks that hold. Those that restate an item stand below it, for a person to compare the two."""
    plan, fences = review.task.plan, {fence.first + 1: fence for fence in review.task.head.blocks}
    below_an_item = set[Check]()
    for item in review.restated:
        own = [check for check in checks if item.block_line <= check.line <= fences[item.block_line].last]
        below_an_item.update(own)
        if own and not any(check.line in failed for check in own):
            quoted = [(check.line, check_in_words(check, scope)) for check in own]
            yield Claim(f'"{item.text}" holds as far as its checks go:', f"{plan}:{item.line}", quoted)
    for check in checks:
        if check not in below_an_item and check.line not in failed:
            yield Claim(check_in_words(check, scope), f"{plan}:{check.line}")
