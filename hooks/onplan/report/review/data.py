"""A review as JSON. Keys may be added, never removed."""

from onplan.daily.gate_runs import gate_in_json
from onplan.report.formats.json_report import dumps, finding_data, waiver_data
from onplan.report.proof import proof_data
from onplan.report.review.files import task_ids
from onplan.report.review.proven import proven
from onplan.report.tasks import unheld_data
from onplan.review.model import Line, NetFile, Note, Review, TaskReview, UnheldItem, Work


def render(review: Review) -> str:
    tasks = task_ids(review)
    return dumps(
        {
            "version": 1,
            "ok": review.report.ok,
            "ready": review.ready,
            "gate": gate_in_json(review.gate),
            "proof": proof_data(review.proof) if review.proof else None,
            "remarks": review.remarks,
            "tasks": list(map(_task, review.tasks)),
            "other": list(map(_other, review.other)),
            "files": [_file(file, tasks[file.path]) for file in review.files],
        }
    )


def _task(review: TaskReview) -> dict[str, object]:
    return {
        **review.task.key._asdict(),
        "title": review.task.title,
        "commits": [work.commit for work in review.work],
        "done": review.completion.has_nothing_left,
        "gate": review.completion.gate,
        "left": list(map(finding_data, review.completion.left)),
        "findings": [{**finding_data(finding), "commit": commit} for commit, finding in review.findings],
        "proven": [" ".join([claim.text, *claim.checks]) for claim in proven(review)],
        "unproven": list(map(finding_data, review.unproven)),
        "unheld": list(map(_unheld, review.unheld)),
        "restated": [item._asdict() for item in review.restated],
        **_commit_by_commit(review.work),
        "notes": list(map(_note, review.notes)),
        "log_rows": review.log_rows,
        "stops": [{"commit": commit, "reason": reason} for commit, reason in review.stops],
        "waivers": [waiver_data(commit, finding) for commit, finding in review.findings if finding.waiver],
        "amendments": [{"commit": commit, "subject": subject} for commit, subject in review.amendments],
    }


def _other(work: Work) -> dict[str, object]:
    return {
        "commit": work.commit,
        "kind": work.kind,
        "subject": work.subject,
        "findings": list(map(finding_data, work.findings)),
        **_commit_by_commit([work]),
        "notes": list(map(_note, work.notes)),
    }


def _commit_by_commit(work: list[Work]) -> dict[str, object]:
    files = [file for of_commit in work for file in of_commit.files]
    dictated = sum(file.dictated for file in files)
    lines = [_line(line) | {"path": file.path} for file in files for line in file.lines]
    return {"changed": dictated + sum(file.to_read for file in files), "dictated": dictated, "to_read": lines}


def _file(file: NetFile, tasks: list[str]) -> dict[str, object]:
    return {
        "path": file.path,
        "old_path": file.old_path,
        "tasks": tasks,
        "folded": file.folded,
        "changed": file.to_read + file.dictated,
        "dictated": file.dictated,
        "to_read": list(map(_line, file.lines_to_read())),
    }


def _line(line: Line) -> dict[str, object]:
    return {"commit": line.work and line.work.commit, "line": line.number, "sign": line.sign, "text": line.text}


def _unheld(unheld: UnheldItem) -> dict[str, object]:
    lacking = None if unheld.lacking is None else [{"line": line, "text": text} for line, text in unheld.lacking]
    return {**unheld_data(unheld.item), "lacking": lacking}


def _note(note: Note) -> dict[str, object]:
    return {"kind": note.kind, "path": note.path, "line": note.line, "message": note.message, "commit": note.commit}
