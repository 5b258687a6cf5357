"""onplan review"""

import argparse
import os
import sys

from onplan.base.disk import write_file
from onplan.base.errors import COULD_NOT_CHECK
from onplan.base.progress import working
from onplan.cli.console import page, painter_for, say
from onplan.cli.json_output import add_format_option
from onplan.cli.options import add_trust_options, overrides_from
from onplan.cli.ranges import add_range_argument, range_to_review
from onplan.git.repository import Repository
from onplan.report.review import data, markdown, text
from onplan.review.build import Purpose, review_range


def configure(parser: argparse.ArgumentParser) -> None:
    add_range_argument(parser)
    add_format_option(parser, ("text", "markdown", "json"))
    parser.add_argument("--html", metavar="FILE", help="also write the review as one HTML page")
    parser.add_argument(
        "--all", action="store_true", help="in text, also list what is proven, and the rest of each plan"
    )
    parser.add_argument("--prove", action="store_true", help="also run the tests, as `onplan prove` does")
    add_trust_options(parser)


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        span = range_to_review(repository, args)
        range_name = " ".join(args.revisions) or f"{repository.default_branch()}..{repository.branch or 'HEAD'}"
        purpose = Purpose(keeps_each_commits_lines=args.format == "json", is_to_be_proven=args.prove)
        with working("Reviewing the change"):
            review = review_range(repository, span, overrides_from(args, repository), purpose)
        if args.prove:
            from onplan.cli.proving import proof_of  # most reviews run nothing

            review = review._replace(proof=proof_of(repository, review))
    if args.html:  # first, so that it can be opened while the pager waits
        from onplan.report.pages import review as review_page  # it loads Pygments

        write_file(args.html, review_page.render(review, os.path.basename(repository.root), range_name).encode())
    if args.format == "text":
        page(text.render(review, painter_for(sys.stdout), args.all))
    else:
        sys.stdout.write(data.render(review) if args.format == "json" else markdown.render(review))
    if args.html:
        say(f"onplan: wrote {args.html}", stream=sys.stderr)
    return 0 if review.is_complete else COULD_NOT_CHECK
