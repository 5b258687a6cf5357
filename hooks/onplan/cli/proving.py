"""What `prove`, `review --prove` and `ci --prove` share: making the proof, with its progress on the terminal."""

import sys
from typing import TextIO

from onplan.base import signals
from onplan.base.progress import status_line
from onplan.cli.console import painter_for
from onplan.git.repository import Repository
from onplan.prove.prover import prove
from onplan.report.formats.json_report import dumps
from onplan.report.proof import proof_data, render
from onplan.review.model import Proof, Review


def proof_of(repository: Repository, review: Review, as_json: bool = False, stream: TextIO | None = None) -> Proof:
    """Return the proof of a reviewed range. At a signal, what is known by then is printed to `stream`."""
    proof = Proof()

    def print_so_far() -> None:
        proof.error = "it was interrupted"
        print_proof(proof, as_json, stream or sys.stderr)

    signals.at_signal(proof, print_so_far)
    with status_line() as show:
        prove(repository, review, proof, lambda step: show(f"Proving: {step}"))
    signals.forget(proof)
    return proof


def print_proof(proof: Proof, as_json: bool, stream: TextIO) -> None:
    stream.write(dumps(proof_data(proof)) if as_json else render(proof, painter_for(stream)))
    stream.flush()
