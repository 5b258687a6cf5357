"""What the commands share for a range: naming it, judging it with progress shown, and pointing at what is left."""

import argparse

from onplan.base.errors import OnplanError
from onplan.base.progress import checking_commits
from onplan.base.shell_words import quoted
from onplan.base.text import counted
from onplan.cli.options import is_read_by_people, options_from, overrides_from
from onplan.git.repository import Repository
from onplan.jobs.ranges import Range, named_range
from onplan.jobs.stored import RangeCheck
from onplan.judge import Options
from onplan.lint.unheld import UnheldCount
from onplan.verdict import Report, Verdict


def add_range_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "revisions", nargs="*", metavar="RANGE", help="A..B, or a commit (default: what the default branch lacks)"
    )


def range_to_review(repository: Repository, args: argparse.Namespace) -> Range:
    """Return the named range, else HEAD's commits that the default branch lacks, as the team has that branch."""
    if args.revisions:
        return named_range(repository, args.revisions, args.branch)
    default = repository.default_branch()
    tips = repository.branch_tips(default) if default else []
    if not default or not tips or not repository.head:
        example = f"onplan {args.command} BASE..HEAD"
        raise OnplanError(f"no default branch was found to compare with: name a range, such as `{example}`")
    span = named_range(repository, [f"{tips[0]}..HEAD"], args.branch)
    return span._replace(targets=[span.targets[0]._replace(name=default)])


def check_named(repository: Repository, args: argparse.Namespace) -> Report:
    """Judge the revisions of `onplan check REV...`."""
    options = options_from(args)
    overrides = overrides_from(args, repository)
    check = RangeCheck(repository, named_range(repository, args.revisions, args.branch), overrides)
    verdicts, unheld = judge_range(check, options, is_read_by_people(args))
    # Whose config was used is worth saying only if a commit changed it for those after it.
    is_surprising = any(verdict.changes_config for verdict in verdicts[:-1])
    command = quoted("onplan", "review", *args.revisions)
    return range_report(verdicts, check.notes if is_surprising else [], unheld, command)


def judge_range(check: RangeCheck, options: Options, counts_unheld: bool) -> tuple[list[Verdict], UnheldCount]:
    """Return the range's verdicts and, if that is asked for, how many items of its tasks are not checked."""
    verdicts = []
    unheld = UnheldCount()
    for _, case, verdict in checking_commits(check.judged(options), len(check.commits)):
        verdicts.append(verdict)
        counts_unheld = counts_unheld and verdict.ok
        if case and counts_unheld:
            for task in case.tasks:
                unheld.add(task, case.config)
    return verdicts, unheld


def range_report(verdicts: list[Verdict], notes: list[str], unheld: UnheldCount, review_command: str) -> Report:
    """Return the report. If it passes with items that are not checked, it ends by saying so."""
    report = Report("commit", verdicts, notes)
    if report.ok and unheld.count:
        items = ("at least " if unheld.is_floor else "") + counted(unheld.count, "item")
        report.last_words = (
            f"no rule checks {items} of these tasks' plans; `{review_command}` shows what is left to read"
        )
    return report
