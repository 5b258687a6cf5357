"""A review as JSON. Keys may be added, never removed."""

from onplan.report.formats.json_report import dumps, finding_data, waiver_data
from onplan.report.review.outline import Bullet, proven
from onplan.report.tasks import unheld_data
from onplan.review.model import ChangedFile, Note, Review, TaskReview, UnheldItem, Work, line_counts


def render(review: Review) -> str:
    tasks = [_task(task, review) for task in review.tasks]
    other = list(map(_other, review.other))
    head = {"version": 1, "ok": review.report.ok, "gate": review.gate, "remarks": review.remarks}
    return dumps({**head, "tasks": tasks, "other": other})


def _task(review: TaskReview, whole: Review) -> dict[str, object]:
    return {
        **review.task.key._asdict(),
        "title": review.task.title,
        "commits": [work.commit for work in review.work],
        "done": review.completion.has_nothing_left,
        "left": list(map(finding_data, review.completion.left)),
        "findings": [{**finding_data(finding), "commit": commit} for commit, finding in review.findings],
        "proven": list(map(_on_one_line, proven(review, whole.config))),
        "unheld": list(map(_unheld, review.unheld)),
        "restated": [item._asdict() for item in review.restated],
        **_lines(review.files),
        "notes": list(map(_note, review.notes)),
        "log_rows": review.log_rows,
        "stops": [{"commit": commit, "reason": reason} for commit, reason in review.stops],
        "waivers": [waiver_data(commit, finding) for commit, finding in review.findings if finding.waiver],
        "amendments": [{"commit": commit, "subject": subject} for commit, subject in review.amendments],
    }


def _on_one_line(bullet: Bullet) -> str:
    return " ".join([bullet.text, *(line for _, line in bullet.quoted)])


def _other(work: Work) -> dict[str, object]:
    return {
        "commit": work.commit,
        "kind": work.kind,
        "subject": work.subject,
        "findings": list(map(finding_data, work.findings)),
        **_lines(work.files),
        "notes": list(map(_note, work.notes)),
    }


def _lines(files: list[ChangedFile]) -> dict[str, object]:
    to_read, changed = line_counts(files)
    lines = []
    for file in files:
        for sign, number, text, _ in file.lines_to_read():
            lines.append({"commit": file.commit, "path": file.path, "line": number, "sign": sign, "text": text})
    return {"changed": changed, "dictated": changed - to_read, "to_read": lines}


def _unheld(unheld: UnheldItem) -> dict[str, object]:
    lacking = None if unheld.lacking is None else [{"line": line, "text": text} for line, text in unheld.lacking]
    return {**unheld_data(unheld.item), "lacking": lacking}


def _note(note: Note) -> dict[str, object]:
    return {"kind": note.kind, "path": note.path, "line": note.line, "message": note.message, "commit": note.commit}
