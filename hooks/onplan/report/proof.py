"""A proof in words and as JSON. `onplan prove` prints these, and a review takes its own from here."""

from collections.abc import Iterator
from itertools import groupby
from typing import get_args

from onplan.base.text import counted, first_few, printable, shortened
from onplan.report.painter import Painter
from onplan.review.model import Proof, ProofKind, ProofNote

_MOST_QUOTED = 6  # lines of a piece
_LONGEST_LINE = 300
_MOST_ALIKE = 3
_OF_MANY = {
    "test-lost": "tests do not run",
    "old-test-broken": "tests as they were at the base fail on the new code",
    "passes-without-change": "new tests pass on the old code",
}


def in_order(proof: Proof) -> list[ProofNote]:
    """Return the notes, the worst kind first, and each kind by its place."""
    kinds = get_args(ProofKind)
    return sorted(proof.notes, key=lambda note: (kinds.index(note.kind), note.path or "", note.line or 0))


def in_short(proof: Proof) -> list[ProofNote]:
    """Return the same, with one note for many on the tests of one file, and for all that pass without the change."""
    notes = []
    for (kind, _), group in groupby(in_order(proof), _group_of):
        alike = list(group)
        if kind in _OF_MANY and len(alike) > (1 if kind == "passes-without-change" else _MOST_ALIKE):
            names = first_few([f"`{(note.test or '').rpartition(' > ')[2]}`" for note in alike], 10)
            alike = [alike[0]._replace(message=f"{len(alike)} {_OF_MANY[kind]}: {names}")]
        notes += alike
    return notes


def _group_of(note: ProofNote) -> tuple[str, str | None]:
    return note.kind, None if note.kind == "passes-without-change" else note.path


def place_of(note: ProofNote) -> str:
    if not note.path or not note.line:
        return note.path or ""
    return f"{note.path}:{note.line}" + (f"-{note.end_line}" if note.end_line != note.line else "")


def facts(proof: Proof) -> list[str]:
    """Return the sentences that say what was run, and what was left out."""
    if not proof.runs:
        return proof.remarks
    which = f"in {first_few(proof.test_files, 3)}" if proof.test_files else "in the whole suite"
    ran = f"{counted(proof.runs, 'run')}; {counted(proof.passed, 'test')} passed at the tip, {which}"
    pieces = f"{counted(proof.tried, 'piece')} of the change undone"
    if proof.unbuilt:
        pieces += f", of which {proof.unbuilt} only broke the build"
    if proof.untried:
        pieces += f"; {proof.untried} not tried"
    return [ran, *([pieces] if proof.tried or proof.untried else []), *proof.remarks]


def render(proof: Proof, paint: Painter, lists_failing: bool = True) -> str:
    """Return the text. Every line starts with words or marks of ours, so no test's output can pose as a command."""
    notes = [note for note in in_short(proof) if lists_failing or note.kind != "test-failing"]
    lines = [line for note in notes for line in _note(note, paint)]
    if said := facts(proof):
        lines.append(paint.wrap("onplan: " + printable(" ".join(f"{sentence}." for sentence in said))))
    lines.append(paint.wrap(f"onplan: {_verdict(proof, paint)}"))
    lines += quoted_lines(proof.details, "  ")
    return "\n".join(lines) + "\n"


def _verdict(proof: Proof, paint: Painter) -> str:
    if proof.error:
        return f"{paint('could not tell:', 'error')} {printable(proof.error)}"
    if proof.failing:
        return paint(f"not proven: {counted(len(proof.failing), 'failing test')}", "error")
    tests = "the changed files' tests" if proof.test_files else "the tests"
    if proof.notes:
        return paint(f"{tests} pass, with {counted(len(in_short(proof)), 'note')} to look at", "warning")
    if not proof.runs:
        return "nothing to prove"
    if proof.tried > proof.unbuilt:
        return paint(f"{tests} pass, and notice each piece that could be undone", "ok")
    return paint(f"{tests} pass; no piece of code could be undone", "ok")


def _note(note: ProofNote, paint: Painter) -> Iterator[str]:
    where = ", ".join(filter(None, (place_of(note), note.task and f"task {note.task}")))
    kind = paint(f"[{note.kind}]", "error" if note.kind == "test-failing" else "warning")
    place = f" {paint(f'({where})', 'dim')}" if where else ""
    yield paint.wrap(f"- {kind} {printable(note.message)}{place}", keep=[note.path])
    yield from quoted_lines(list(note.quoted[:_MOST_QUOTED]), "    ")
    if more := len(note.quoted[_MOST_QUOTED:]):
        yield f"    ... and {counted(more, 'more line')}"


def quoted_lines(lines: list[str], margin: str) -> Iterator[str]:
    return (f"{margin}| {printable(shortened(line.expandtabs(4), _LONGEST_LINE))}".rstrip() for line in lines)


def proof_data(proof: Proof) -> dict[str, object]:
    """Return the JSON. Keys may be added, never removed."""
    keys = ("kind", "path", "line", "end_line", "test", "task", "message")
    return {
        "version": 1,
        "ok": proof.ok,
        **{key: getattr(proof, key) for key in ("runs", "passed", "tried", "unbuilt", "untried", "remarks", "error")},
        "notes": [{key: getattr(note, key) for key in keys} for note in in_order(proof)],
    }
