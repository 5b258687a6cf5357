"""onplan prove"""

import argparse
import sys

from onplan.base.errors import COULD_NOT_CHECK
from onplan.base.progress import working
from onplan.cli.console import page, painter_for
from onplan.cli.json_output import add_format_option, wants_json
from onplan.cli.options import add_trust_options, overrides_from
from onplan.cli.proving import print_proof, proof_of
from onplan.cli.ranges import add_range_argument, range_to_review
from onplan.git.repository import Repository
from onplan.report.proof import render
from onplan.review.build import Purpose, review_range


def configure(parser: argparse.ArgumentParser) -> None:
    add_range_argument(parser)
    add_format_option(parser)
    add_trust_options(parser)


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        span = range_to_review(repository, args)
        purpose = Purpose(checks_gate=False, is_to_be_proven=True)
        with working("Reviewing the change"):
            review = review_range(repository, span, overrides_from(args, repository), purpose)
        proof = proof_of(repository, review, wants_json(args), sys.stdout)
    if wants_json(args):
        print_proof(proof, True, sys.stdout)
    elif not proof.error:
        page(render(proof, painter_for(sys.stdout)))
    if proof.error:
        print_proof(proof, False, sys.stderr)
        return COULD_NOT_CHECK
    return int(not proof.ok)
