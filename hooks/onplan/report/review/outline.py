"""A review as headings and entries in plain words, which each format then lays out in its own way."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from onplan.base.text import counted, first_few, shortened
from onplan.report import proof as proof_words
from onplan.report.formats.wording import plan_place
from onplan.report.review.proven import proven
from onplan.report.tasks import unheld_in_words
from onplan.review.model import Note, Proof, ProofNote, Review, Sign, TaskReview, UnheldItem, Work
from onplan.verdict import Finding

Tone = Literal["bad", "look", "good", "plain"]

_LONGEST_SUBJECT = 200
_FEW_OUTCOMES = 10  # of one task. With more, its last ones sum it up
_GATE_STATES = {
    "passed": "The gate has passed on these files",
    "failed": "The gate has failed on these files",
    "not run": "The gate has no result for these files",
    None: "No test run is part of this",
}
_NOTE_ORDER = ("test-removed", "test-skipped", "assertion-changed", "special-case", "undone", "stub", "must-have")


class Spot(NamedTuple):
    """A file of the net change, and perhaps a line on one side of it."""

    path: str
    line: int | None = None
    sign: Sign = "+"


class Bullet(NamedTuple):
    """One item of a list, with the place that it is about and any lines that it quotes."""

    text: str
    place: str = ""
    quoted: Sequence[str] = ()
    spot: Spot | None = None


class Topic(NamedTuple):
    title: str
    tone: Tone
    entries: list[Bullet]


class Chapter(NamedTuple):
    """One task, or one commit of no task. The `minor` topics are folded, unless the reviewer asks."""

    name: str
    title: str
    state: str
    tone: Tone
    commits: list[Bullet]  # each with its body, and in a merge what was done by hand
    topics: list[Topic]
    minor: list[Topic]


class Outline:
    """All that the formats say of a review, but for its files: the verdict, what needs a look, and who did what."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self.verdict, self.tone = _verdict(review)
        self.to_look_at = _filled(_to_look_at(review))
        said: set[str] = set()  # a squash's body is given once
        self.tasks = [_task_chapter(task, said) for task in review.tasks]
        self.other_commits = [_commit(work, said, f" ({work.kind})") for work in review.other]

    @property
    def amounts(self) -> str:
        """How many things there are to look at, and how many lines of how many are left to read."""
        files = self._review.files
        things = sum(len(topic.entries) for topic in self.to_look_at)
        to_read = sum(file.to_read for file in files)
        changed = counted(to_read + sum(file.dictated for file in files), "changed line")
        return f"{counted(things, 'thing')} to look at; {to_read} of {changed} {_is(to_read)} left to read."

    @property
    def unchecked_steps(self) -> int:
        """How many steps of the tasks' plans no rule checks."""
        return sum(unheld.item.kind != "outcome" for task in self._review.tasks for unheld in task.unheld)

    @property
    def facts(self) -> str:
        """The rest of the summary, in a few sentences."""
        review = self._review
        counts = {"commit": len(review.report.verdicts), "task": len(review.tasks), "file": len(review.files)}
        amounts = ", ".join(counted(count, noun) for noun, count in counts.items())
        of_proof = proof_words.facts(review.proof) if review.proof else []
        of_gate = [_GATE_STATES[review.gate]] if review.gate or not of_proof else []
        return " ".join(f"{sentence}." for sentence in (amounts, *of_gate, *of_proof, *review.remarks))


def _verdict(review: Review) -> tuple[str, Tone]:
    if not review.report.verdicts:
        return "Nothing to review: the range is empty.", "plain"
    if review.ready:
        return "Nothing blocks the merge.", "good"
    errors, unfinished, gate = review.blockers
    if errors:
        return f"{counted(errors, 'error')} block{'s' * (errors == 1)} the merge.", "bad"
    reasons = [f"{counted(unfinished, 'task')} {_is(unfinished)} not done"] if unfinished else []
    if not review.is_complete:
        reasons.append("git lacks the content of some files")
    if gate:
        reasons.append("the gate has failed" if gate == "failed" else "the gate has not been run here on these files")
    failing = len(review.proof.failing) if review.proof else 0
    if failing:
        reasons.append(f"{counted(failing, 'test')} fail{'s' * (failing == 1)}")
    if review.proof and review.proof.error:
        reasons.append("the proof could not tell")
    return f"Not ready to merge: {', and '.join(reasons)}.", "bad" if gate == "failed" or failing else "look"


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


def _filled(topics: Iterator[Topic] | list[Topic]) -> list[Topic]:
    return [topic for topic in topics if topic.entries]


def _to_look_at(review: Review) -> Iterator[Topic]:
    """Yield what needs a look, the worst first."""
    verdicts = [verdict for verdict in review.report.verdicts if not verdict.is_ordinary]
    findings = [(verdict.commit or "", finding) for verdict in verdicts for finding in verdict.findings]
    findings = [(oid, finding) for oid, finding in findings if finding.rule != "test-failing"]  # the proof has those
    errors = [(oid, finding) for oid, finding in findings if finding.severity == "error"]
    yield Topic("Blocks the merge", "bad", list(_one_for_each_file(errors)))
    refused = {oid for oid, _ in errors}
    for task in review.tasks:
        yield Topic(f"Task {task.task.id} is not done", "look", list(_left_of(task, refused)))
    yield _of_the_gate(review)
    yield from _of_the_proof(review.proof) if review.proof else ()
    notes = sorted((note for note in review.notes if note.kind != "missing"), key=lambda n: _NOTE_ORDER.index(n.kind))
    yield Topic("Notes", "look", list(map(_note, notes)))
    missing = [_note(note) for note in review.notes if note.kind == "missing"]
    yield Topic("Planned code that is missing", "look", missing + list(_other_interfaces(review)))
    yield Topic("Amended plans and unplanned work", "look", list(_amended_or_unplanned(review)))
    left = {_key_of(finding) for task in review.tasks for finding in task.completion.unfinished}
    warnings = [(oid, found) for oid, found in findings if found.severity == "warning" and _key_of(found) not in left]
    yield Topic("Warnings", "look", list(_one_for_each_file(warnings)))
    yield Topic("Not proven", "look", [_finding(doubt) for task in review.tasks for doubt in task.unproven])
    for task in review.tasks:
        chief, others = _outcomes(task)
        more = f" ({len(chief)} of {len(chief) + len(others)}; the rest are with its task)" if others else ""
        yield Topic(f"Left to a person by {task.task.plan}{more}", "look", chief)


def _of_the_gate(review: Review) -> Topic:
    """Return what is wrong with the gate's last run, less what is listed as left of a task."""
    problems: dict[str, list[str]] = {}  # each with the ids of its tasks
    for task in review.tasks:
        is_listed = any(left.rule == "gate" for left in task.completion.left)
        if task.completion.gate_problem and not is_listed:
            problems.setdefault(task.completion.gate_problem, []).append(task.task.id)
    entries = [Bullet(problem, f"for {', '.join(ids)}") for problem, ids in problems.items()]
    if review.beside_gate:
        entries.append(Bullet(f"it passed beside untracked files, which it may need: {first_few(review.beside_gate)}"))
    return Topic("The gate (`onplan gate` runs it)", "bad" if problems else "look", entries)


def _of_the_proof(proof: Proof) -> Iterator[Topic]:
    notes = proof_words.in_short(proof)
    yield Topic("Failing tests", "bad", [_proof_note(note) for note in notes if note.kind == "test-failing"])
    yield Topic("The proof could not tell", "bad", [Bullet(proof.error, quoted=proof.details)] if proof.error else [])
    yield Topic("What the tests do not show", "look", [_proof_note(n) for n in notes if n.kind != "test-failing"])


def _proof_note(note: ProofNote) -> Bullet:
    spot = Spot(note.path, note.line) if note.path else None
    return Bullet(f"[{note.kind}] {note.message}", proof_words.place_of(note), note.quoted, spot)


def _left_of(task: TaskReview, refused: set[str]) -> Iterator[Bullet]:
    """Yield what is left of a task, less the errors of commits that the range's verdict has."""
    yield from (_finding(error, commit) for commit, error in task.completion.errors if commit not in refused)
    yield from map(_finding, task.completion.unfinished)


def _finding(finding: Finding, commit: str = "") -> Bullet:
    why = f". The reason given: {finding.waiver}" if finding.waiver else ""
    place = ", ".join(filter(None, (plan_place(finding), commit[:10])))
    # Its line is one of its own commit, which need not be the last.
    return Bullet(f"[{finding.rule}] {finding.message}{why}", place, finding.detail, Spot(finding.path or ""))


def _one_for_each_file(findings: list[tuple[str, Finding]]) -> Iterator[Bullet]:
    """Yield the findings. Of those that several commits have for one file, the last commit's stand for all."""
    by_commit: dict[object, dict[str, list[Finding]]] = {}
    for commit, finding in findings:
        by_commit.setdefault(_key_of(finding), {}).setdefault(commit, []).append(finding)
    for alike in by_commit.values():
        *earlier, last = alike
        also = f"; also in {first_few([commit[:10] for commit in earlier])}" if earlier else ""
        entries = (_finding(finding, last) for finding in alike[last])
        yield from (entry._replace(place=entry.place + also) for entry in entries)


def _key_of(finding: Finding) -> object:
    return finding.rule, finding.path or finding.message, finding.plan, finding.plan_line


def _amended_or_unplanned(review: Review) -> Iterator[Bullet]:
    """Yield each amended plan, and one entry for the unplanned commits that have no error."""
    for task in review.tasks:
        if task.amendments:
            commits = first_few([event.commit[:10] for event in task.amendments])
            yield Bullet(f"the plan of task {task.task.id} is amended", commits, spot=Spot(task.task.plan))
    unplanned = [work for work in review.other if work.kind == "unplanned"]
    if passed := [work.commit[:10] for work in unplanned if all(one.severity != "error" for one in work.findings)]:
        yield Bullet(f"no task plans {counted(len(passed), 'commit')}", first_few(passed))


def _note(note: Note) -> Bullet:
    place = f"{note.path}:{note.new_line or note.line}" if note.line else note.path
    return Bullet(f"[{note.kind}] {note.message}", place, note.quoted, Spot(note.path, note.line, note.sign))


def _other_interfaces(review: Review) -> Iterator[Bullet]:
    """Yield each interface of which some lines are lacking. Other tasks may be planned on just those."""
    for task in review.tasks:
        missing = {note.line for note in task.later_notes if note.kind == "missing"}
        for unheld in task.unheld:
            item = unheld.item
            if item.part == "interfaces" and unheld.lacking and missing.isdisjoint(range(item.line, item.end_line + 1)):
                text = f"the task's files lack {counted(len(unheld.lacking), 'line')} of this interface"
                yield Bullet(text, f"{task.task.plan}:{item.line}", [line for _, line in unheld.lacking])


def _outcomes(task: TaskReview) -> tuple[list[Bullet], list[Bullet]]:
    """Return the outcomes to look at, and the others. Of many, those for a reviewer and GSD's truths say the most."""
    chief: list[Bullet] = []
    others: list[Bullet] = []
    for item, _, parts in task.unheld:
        if item.kind == "outcome":
            entries = (Bullet(text, f"line {line}") for line, text in parts or [(item.line, item.text)])
            (chief if parts or item.part == "review" else others).extend(entries)
    if len(chief) + len(others) <= _FEW_OUTCOMES:
        return chief + others, []
    return (chief, others) if chief else (others[-_FEW_OUTCOMES:], others[:-_FEW_OUTCOMES])


def _task_chapter(review: TaskReview, said: set[str]) -> Chapter:
    task = review.task
    waivers = [_finding(finding, commit) for commit, finding in review.findings if finding.waiver]
    topics = [
        Topic("Stops", "look", [Bullet(event.text, event.commit[:10]) for event in review.stops]),
        Topic("Waivers", "look", waivers),
        Topic("Amendments of its plan", "look", [Bullet(event.text, event.commit[:10]) for event in review.amendments]),
    ]
    steps = [_unheld(unheld, task.plan) for unheld in review.unheld if unheld.item.kind != "outcome"]
    claims = [Bullet(text, f"{task.plan}:{line}" if line else "", checks) for text, line, checks in proven(review)]
    minor = [
        Topic("Proven", "good", claims),
        Topic("Other outcomes that are not checked", "plain", _outcomes(review)[1]),
        Topic("Steps that are not checked", "plain", steps),
        Topic("Log rows", "plain", list(map(Bullet, review.log_rows))),
        Topic("Background", "plain", [Bullet(item.text, f"{task.plan}:{item.line}") for item in review.background]),
    ]
    commits = [_commit(work, said) for work in review.work]
    return Chapter(task.id, task.title, *_state(review), commits, _filled(topics), _filled(minor))


def _state(review: TaskReview) -> tuple[str, Tone]:
    if any(finding.severity == "error" for _, finding in review.findings):
        return "refused", "bad"
    return ("done", "good") if review.completion.has_nothing_left else ("not done", "look")


def _commit(work: Work, said: set[str], kind: str = "") -> Bullet:
    """Return a commit with its body. A merge, a revert or a backport also has what differs from git's own."""
    quoted = [] if work.commit in said else list(work.body)
    said.add(work.commit)
    if not work.task:
        quoted += (_finding(finding).text for finding in work.findings if finding.waiver)
    for file in work.files if work.is_replayed else ():
        quoted.append(f"Settled by hand in {file.path}:")
        quoted += (f"  {line.sign} {line.text}" if line.number else f"  {line.text}" for line in file.lines)
    return Bullet(f"{work.commit[:10]} {shortened(work.subject, _LONGEST_SUBJECT)}{kind}", quoted=quoted)


def _unheld(unheld: UnheldItem, plan: str) -> Bullet:
    item, lacking, _ = unheld
    text = unheld_in_words(item)
    if lacking:
        text += f" The task's files lack {'this line' if len(lacking) == 1 else f'these {len(lacking)} lines'} of it:"
    return Bullet(text, f"{plan}:{item.line}", [line for _, line in lacking or ()])
