"""onplan ci"""

import argparse
import os

from onplan.base import limits
from onplan.checks.stored import check_commits, on_branch, target_config
from onplan.cli.console import progress
from onplan.cli.options import add_judging_options, finish, governing_from, options_from
from onplan.git.ranges import walk
from onplan.git.repository import Repository
from onplan.integrations.ci import Job, find_job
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
        report = _check(repository, find_job(repository, os.environ, args.base), args, options_from(args, on_screen))
    status = finish(report, args, on_screen)
    if on_github and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        _add_summary(path, report)
    return status


def _check(repository: Repository, job: Job, args: argparse.Namespace, options: Options) -> Report:
    commits = walk(repository, [job.tip], job.known) if job.tip else []
    if args.config or args.plans_from:
        config, note = None, f"config: from {args.config or args.plans_from}"
    else:
        config, note = target_config(repository, job.target, job.default or "the base", commits)
    governing_by_commit = governing_from(args, repository, config)
    branches = on_branch(repository, commits, args.branch or job.branch, lambda: job.default)
    verdicts = list(
        progress(check_commits(repository, commits, options, governing_by_commit, lambda _: branches), len(commits))
    )
    notes = [job.note, note] if job.tip else [job.note]
    if job.merge_result and "line-limit" in options.rules:
        # Two branches that each fit the limit can pass it together.
        merge = [(job.merge_result, repository.objects.commit(job.merge_result).parents)]
        merged = check_commits(
            repository, merge, Options(frozenset({"line-limit"})), governing_by_commit, lambda _: branches
        )
        verdicts += [verdict for verdict in merged if verdict.findings]
        notes.append(f"line limits also on the merge result {job.merge_result[:10]}")
    return Report("commit", verdicts, notes)


def _add_summary(path: str, report: Report) -> None:
    summary = render(report, "markdown").encode("utf-8", "backslashreplace")
    if len(summary) > _SUMMARY_BYTES:  # GitHub drops a larger summary whole
        summary = (
            summary[: summary.rfind(b"\n", 0, _SUMMARY_BYTES)] + b"\n\nCut short here; the job's log has the rest."
        )
    with open(path, "ab") as file:
        file.write(summary + b"\n")
