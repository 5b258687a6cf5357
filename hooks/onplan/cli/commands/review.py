"""onplan review"""

import argparse
import os
import sys

from onplan.base.disk import write_file
from onplan.base.errors import COULD_NOT_CHECK, OnplanError
from onplan.base.text import printable
from onplan.cli.console import has_colour, progress
from onplan.cli.json_output import add_format_option
from onplan.cli.options import add_trust_options, overrides_from
from onplan.git.repository import Repository
from onplan.jobs.ranges import named_range
from onplan.report.review import data, markdown, text
from onplan.review.build import Purpose, review_range


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "revisions", nargs="*", metavar="RANGE", help="A..B, or a commit (default: what the default branch lacks)"
    )
    add_format_option(parser, ("text", "markdown", "json"))
    parser.add_argument("--html", metavar="FILE", help="also write the review as one HTML page")
    parser.add_argument(
        "--all", action="store_true", help="in text, also list what is proven, and the rest of each plan"
    )
    add_trust_options(parser)


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        span = named_range(repository, args.revisions or [_not_landed(repository)], args.branch)
        range_name = " ".join(args.revisions) or f"{repository.default_branch()}..{repository.branch or 'HEAD'}"
        if not args.revisions:
            span = span._replace(targets=[span.targets[0]._replace(name=repository.default_branch() or "")])
        purpose = Purpose(keeps_each_commits_lines=args.format == "json")
        review = review_range(repository, span, overrides_from(args, repository), progress, purpose)
    if args.format == "text":
        sys.stdout.write(text.render(review, has_colour(sys.stdout), args.all))
    else:
        sys.stdout.write(data.render(review) if args.format == "json" else markdown.render(review))
    if args.html:
        from onplan.report.pages import review as page  # it loads Pygments

        write_file(args.html, page.render(review, os.path.basename(repository.root), range_name).encode())
        print(f"onplan: wrote {printable(args.html)}", file=sys.stderr)
    return 0 if review.is_complete else COULD_NOT_CHECK


def _not_landed(repository: Repository) -> str:
    """Return the range of HEAD's commits that the default branch lacks, as the team has that branch."""
    default = repository.default_branch()
    tips = repository.branch_tips(default) if default else []
    if not tips or not repository.head:
        raise OnplanError(
            "no default branch was found to compare with: name a range, such as `onplan review BASE..HEAD`"
        )
    return f"{tips[0]}..HEAD"
