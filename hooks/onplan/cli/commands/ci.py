"""onplan ci"""

import argparse
import os
import sys
from typing import TYPE_CHECKING, TextIO

from onplan.base import limits
from onplan.base.errors import COULD_NOT_CHECK, OnplanError
from onplan.base.text import printable
from onplan.cli.ci_review import Request, review_apart
from onplan.cli.console import painter_for
from onplan.cli.options import add_judging_options, finish, is_read_by_people, options_from, overrides_from
from onplan.cli.ranges import judge_range, range_report
from onplan.git.repository import Repository
from onplan.integrations.ci import describe, find_job
from onplan.jobs.pull_requests import landing_findings, squash_warning, trial_merge_verdicts
from onplan.jobs.ranges import Job, Range, job_range
from onplan.jobs.stored import RangeCheck
from onplan.judge import Options, graded
from onplan.report.formats import github, render
from onplan.report.formats.markdown import escape
from onplan.verdict import Finding, Report, Verdict

if TYPE_CHECKING:
    from onplan.review.model import Proof

_SUMMARY_BYTES = limits.MIB - 4 * limits.KIB  # GitHub drops a larger summary whole
_LEAST_FOR_REVIEW = 64 * limits.KIB


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REV", help="check the commits since REV, whatever the CI job says")
    parser.add_argument(
        "--comment", action="store_true", help="on GitHub, post the review on the pull request, or update it there"
    )
    parser.add_argument("--prove", action="store_true", help="also run `onplan prove`, and fail if a test fails")
    add_judging_options(parser)


def run(args: argparse.Namespace) -> int:
    on_github = os.environ.get("GITHUB_ACTIONS") == "true"
    on_screen = "github" if on_github else "text"
    with Repository() as repository:
        job = find_job(repository, os.environ, args.base, args.branch)
        span = job_range(repository, job)
        report = _check(repository, job, span, args, options_from(args, on_screen))
        proof = _prove(repository, span, args, report) if args.prove else None
    status = finish(report, args, on_screen, may_page=False)
    is_data = args.format not in (None, "text", "github") and args.output in (None, "-")
    log = sys.stderr if is_data else sys.stdout
    if proof:
        from onplan.report.proof import render as render_proof

        log.write(render_proof(proof, painter_for(log), lists_failing=False))  # the report has those
    if on_github:
        sys.stdout.flush()
        _bring_to_reviewers(job, args, report, proof, log)
    return COULD_NOT_CHECK if proof and proof.error else status


def _prove(repository: Repository, span: Range, args: argparse.Namespace, report: Report) -> "Proof":
    """Return the range's proof. Each failing test becomes an error of the last commit, so that every format has it."""
    from onplan.cli.proving import proof_of  # most jobs run nothing
    from onplan.report.proof import proof_data
    from onplan.review.build import Purpose, review_range

    purpose = Purpose(checks_gate=False, is_to_be_proven=True)
    review = review_range(repository, span, overrides_from(args, repository), purpose)
    proof = proof_of(repository, review)
    report.proof = proof_data(proof)
    fix = "Mend the code, or the test. `onplan prove` runs it in a clean clone, as here."
    for verdict in report.verdicts:
        if review.changes and verdict.commit == review.changes[0].tip:
            verdict.findings += (Finding(note.kind, note.message, fix, note.path, note.line) for note in proof.failing)
    return proof


def _check(repository: Repository, job: Job, span: Range, args: argparse.Namespace, options: Options) -> Report:
    """Judge the job's commits and, for a pull request, what the forge would make of them."""
    check = RangeCheck(repository, span, overrides_from(args, repository))
    verdicts, unheld = judge_range(check, options, is_read_by_people(args))
    given = args.config or args.plans_from
    notes = [describe(job), *span.notes, *([f"config: from {given}"] if given else check.notes)]
    if job.placement.into and job.tip and check.landing and verdicts and "once" in options.rules:
        verdicts[-1].findings += landing_findings(repository, check, check.landing.tip, job.tip)
    if verdicts and "checks" in options.rules:
        verdicts[-1].findings += _failing_later_checks(repository, check, verdicts)
    if job.title and verdicts and all(verdict.ok for verdict in verdicts) and "subject" in options.rules:
        warning = squash_warning(repository, check, job.known[-1], job.title, verdicts, options)
        if warning:
            verdicts[-1].findings.append(warning)
    if job.merge_result and verdicts and "line-limit" in options.rules:
        verdicts += trial_merge_verdicts(repository, check, job.merge_result)
        notes.append(f"line limits also on the merge result {job.merge_result[:10]}")
    return range_report(verdicts, notes, unheld, "onplan review")


def _failing_later_checks(repository: Repository, check: RangeCheck, verdicts: list[Verdict]) -> list[Finding]:
    """Return what the work fails of the checks that the target has added to its plans since the branch left it."""
    outside = check.outside() if all(verdict.is_complete for verdict in verdicts) else None
    if not outside:
        return []
    changed = outside.target.catalog.plans.items() - outside.base.catalog.plans.items()
    plans = {path for path, _ in changed} & {key.plan for verdict in verdicts for key in verdict.tasks}
    if not plans:
        return []
    from onplan.daily.evidence import Evidence  # most jobs have no such plan

    commits = check.commits_at_end()
    tasks = {task.key: task for verdict in verdicts for task in commits.tasks_of(verdict.commit or "")}
    evidence = Evidence(repository, commits, check.plans_at_end(), outside=outside, checks_gate=False)
    findings = evidence.failing_later_checks([task for task in tasks.values() if task.plan in plans])
    return graded(findings, commits.config, [])


def _bring_to_reviewers(job: Job, args: argparse.Namespace, report: Report, proof: "Proof | None", log: TextIO) -> None:
    """Put the notes on their lines, and the review in the step summary and a comment. This changes no verdict."""
    summary = _within_limit(render(report, "markdown"))
    try:
        if report.verdicts and report.exit_code != COULD_NOT_CHECK:
            options = argparse.Namespace(config=args.config, plans_from=args.plans_from)
            review = review_apart(Request(job, options, report, proof, _SUMMARY_BYTES - len(summary)))
            log.write(review.notices)
            summary += review.summary.encode()
            if args.comment:
                _comment(review.comment, log)
    except (OnplanError, OSError) as error:
        log.write(github.warning(f"The review could not be made: {error}"))
        summary += escape(f"The review could not be made: {error}").encode() + b"\n"
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "ab") as file:
            file.write(summary)


def _comment(review: str, log: TextIO) -> None:
    from onplan.integrations.github_comment import post_review  # it loads the library for HTTP

    try:
        if address := post_review(os.environ, review):
            print(f"onplan: the review is at {printable(address)}", file=log)
    except OnplanError as error:
        log.write(github.warning(f"The review could not be posted: {error}"))


def _within_limit(report: str) -> bytes:
    """Return the report for GitHub's step summary, cut where it would leave no room for the review."""
    summary = report.encode("utf-8", "backslashreplace")
    most = _SUMMARY_BYTES - _LEAST_FOR_REVIEW
    if len(summary) > most:
        summary = summary[: summary.rfind(b"\n", 0, most)] + b"\n\nCut short here; the job's log has the rest."
    return summary + b"\n\n"
