"""onplan ci"""

import argparse
import os

from onplan.base import limits
from onplan.cli.console import progress
from onplan.cli.options import add_judging_options, finish, options_from, overrides_from
from onplan.git.repository import Repository
from onplan.integrations.ci import describe, find_job
from onplan.jobs.ranges import Job, job_range
from onplan.jobs.requests import landing_findings, squash_warning, trial_merge_verdicts
from onplan.jobs.stored import RangeCheck
from onplan.judge import Options
from onplan.report.formats import render
from onplan.verdict import Report

_SUMMARY_BYTES = limits.MIB - 4 * limits.KIB


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REV", help="judge the commits since REV, whatever the provider says")
    add_judging_options(parser)


def run(args: argparse.Namespace) -> int:
    on_github = os.environ.get("GITHUB_ACTIONS") == "true"
    on_screen = "github" if on_github else "text"
    with Repository() as repository:
        report = _check(
            repository, find_job(repository, os.environ, args.base, args.branch), args, options_from(args, on_screen)
        )
    status = finish(report, args, on_screen)
    if on_github and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        _add_summary(path, report)
    return status


def _check(repository: Repository, job: Job, args: argparse.Namespace, options: Options) -> Report:
    """Judge the job's commits and, for a pull request, what the forge would make of them."""
    span = job_range(repository, job)
    check = RangeCheck(repository, span, overrides_from(args, repository))
    verdicts = list(progress(check.verdicts(options), len(check.commits)))
    given = args.config or args.plans_from
    notes = [describe(job), *span.notes, *([f"config: from {given}"] if given else check.notes)]
    if job.placement.into and job.tip and check.landing and verdicts and "once" in options.rules:
        verdicts[-1].findings += landing_findings(repository, check, check.landing.tip, job.tip)
    if job.title and verdicts and all(verdict.ok for verdict in verdicts) and "subject" in options.rules:
        warning = squash_warning(repository, check, job.known[-1], job.title, verdicts, options)
        if warning:
            verdicts[-1].findings.append(warning)
    if job.merge_result and verdicts and "line-limit" in options.rules:
        verdicts += trial_merge_verdicts(repository, check, job.merge_result)
        notes.append(f"line limits also on the merge result {job.merge_result[:10]}")
    return Report("commit", verdicts, notes)


def _add_summary(path: str, report: Report) -> None:
    """Append the report to GitHub's step summary."""
    summary = render(report, "markdown").encode("utf-8", "backslashreplace")
    if len(summary) > _SUMMARY_BYTES:  # GitHub drops a larger summary whole
        summary = (
            summary[: summary.rfind(b"\n", 0, _SUMMARY_BYTES)] + b"\n\nCut short here; the job's log has the rest."
        )
    with open(path, "ab") as file:
        file.write(summary + b"\n")
