"""The review that `ci` makes on GitHub. It has a process of its own, so the verdict stands even if that is killed."""

import argparse
import pickle
import subprocess
import sys
from typing import TYPE_CHECKING, NamedTuple

from onplan.base.errors import OnplanError
from onplan.cli.options import overrides_from
from onplan.git.process import start_process
from onplan.git.repository import Repository
from onplan.jobs.ranges import Job, job_range
from onplan.verdict import Report

if TYPE_CHECKING:
    from onplan.review.model import Proof


class Request(NamedTuple):
    """What to review, as the options of `ci` give it."""

    job: Job
    options: argparse.Namespace
    # The job's verdict also covers the request's merge, and any rules that `--only` leaves out do not block it.
    report: Report
    proof: "Proof | None"
    summary_bytes: int


class Rendered(NamedTuple):
    """A review, in each form that GitHub shows."""

    notices: str
    summary: str
    comment: str


def review_apart(request: Request) -> Rendered:
    """Return the review, or raise an error that says why there is none."""
    # With -P, no module is taken from the checkout.
    command = [sys.executable, "-I" if sys.flags.isolated else "-P", "-c", f"import {__name__} as m; m.answer()"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = start_process(command, None, **pipes)
    output, errors = process.communicate(pickle.dumps(request))
    if process.returncode:
        last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise OnplanError(last_words or f"its process ended with status {process.returncode}")
    return Rendered(*pickle.loads(output))


def answer() -> None:
    """Read a request from standard input, and write its review to standard output."""
    from onplan.report.formats import github
    from onplan.report.review import markdown
    from onplan.review.build import Purpose, review_range

    request: Request = pickle.load(sys.stdin.buffer)
    try:
        with Repository() as repository:
            span = job_range(repository, request.job)
            review = review_range(
                repository, span, overrides_from(request.options, repository), Purpose(checks_gate=False)
            )
    except OnplanError as error:
        sys.exit(str(error))
    review = review._replace(report=request.report, proof=request.proof)
    summary, comment = markdown.render(review, request.summary_bytes), markdown.render(review)
    pickle.dump((github.notices(review), summary, comment), sys.stdout.buffer)
