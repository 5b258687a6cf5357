"""onplan ci"""

import argparse
import os

from onplan.base import limits
from onplan.base.errors import OnplanError
from onplan.cli.console import progress
from onplan.cli.options import add_judging_options, finish, is_read_by_people, options_from, overrides_from
from onplan.cli.ranges import judge_range, range_report
from onplan.git.repository import Repository
from onplan.integrations.ci import describe, find_job
from onplan.jobs.pull_requests import landing_findings, squash_warning, trial_merge_verdicts
from onplan.jobs.ranges import Job, Range, job_range
from onplan.jobs.stored import RangeCheck
from onplan.judge import Options
from onplan.report.formats import render
from onplan.report.formats.markdown import escape
from onplan.report.review import markdown
from onplan.review.build import review_range
from onplan.verdict import Report

_SUMMARY_BYTES = limits.MIB - 4 * limits.KIB  # GitHub drops a larger summary whole
_LEAST_FOR_REVIEW = 64 * limits.KIB


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REV", help="check the commits since REV, whatever the CI job says")
    add_judging_options(parser)


def run(args: argparse.Namespace) -> int:
    on_github = os.environ.get("GITHUB_ACTIONS") == "true"
    on_screen = "github" if on_github else "text"
    with Repository() as repository:
        job = find_job(repository, os.environ, args.base, args.branch)
        span = job_range(repository, job)
        report = _check(repository, job, span, args, options_from(args, on_screen))
        status = finish(report, args, on_screen)
        if on_github and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
            summary = _within_limit(render(report, "markdown"))
            summary += _review(repository, span, args, report, _SUMMARY_BYTES - len(summary))
            with open(path, "ab") as file:
                file.write(summary)
    return status


def _check(repository: Repository, job: Job, span: Range, args: argparse.Namespace, options: Options) -> Report:
    """Judge the job's commits and, for a pull request, what the forge would make of them."""
    check = RangeCheck(repository, span, overrides_from(args, repository))
    verdicts, unheld = judge_range(check, options, is_read_by_people(args))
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
    return range_report(verdicts, notes, unheld, "onplan review")


def _within_limit(report: str) -> bytes:
    """Return the report for GitHub's step summary, cut where it would leave no room for the review."""
    summary = report.encode("utf-8", "backslashreplace")
    most = _SUMMARY_BYTES - _LEAST_FOR_REVIEW
    if len(summary) > most:
        summary = summary[: summary.rfind(b"\n", 0, most)] + b"\n\nCut short here; the job's log has the rest."
    return summary + b"\n\n"


def _review(repository: Repository, span: Range, args: argparse.Namespace, report: Report, most_bytes: int) -> bytes:
    """Return the review for the step summary. If it cannot be made, that is said there, and the verdict stands."""
    if not report.verdicts:
        return b""
    try:
        review = review_range(repository, span, overrides_from(args, repository), progress)
    except OnplanError as error:
        return escape(f"The review could not be made: {error}").encode() + b"\n"
    # The job's own verdict also covers the request's merge, and any rules that `--only` leaves out do not block it.
    return markdown.render(review._replace(report=report), most_bytes).encode()
