"""Making and verifying review packets. Both work in a scratch index and leave the checkout alone."""

import os
from collections.abc import Iterator

from onplan.base import limits
from onplan.base.disk import read_file
from onplan.base.encoding import to_git
from onplan.base.errors import OnplanError
from onplan.base.text import counted
from onplan.change import Change
from onplan.git.changes import staged_change
from onplan.git.patches import applied, index_entries, make_patch
from onplan.git.repository import Repository
from onplan.jobs.checkout import ONLY_LINE_LIMIT
from onplan.jobs.governing import CommittedPlans
from onplan.jobs.staged import check_change
from onplan.judge import Options
from onplan.message import Message
from onplan.verdict import Finding, Report, Verdict
from onplan.workflow.packet_files import (
    MANIFEST,
    PATCH,
    REPORT,
    PacketReport,
    manifest_text,
    read_manifest,
    renewed_report,
    report_text,
)

_REMAKE = "Make the packet again from the change."


def packet_contents(
    candidate: Repository, base: str, title: str, task_id: str | None, earlier: bytes | None
) -> dict[str, bytes]:
    """Return the packet's three files by name, for the change from the base to the candidate's index.

    `earlier` is the last round's report, if there is one.
    """
    change = staged_change(candidate, Message(""), [base])
    if not change.files:
        raise OnplanError(f"there is no change against {base[:10]} to make a packet from")
    present = {path: file.new for path, file in change.files.items() if file.new and file.new.is_file}
    if not present:  # `sha256sum -c` refuses an empty manifest, so a packet of deletions vouches for a file it keeps
        present = dict([(path, entry) for path, entry in index_entries(candidate).items() if entry.is_file][:1])
    changes = {}
    for path, file in sorted(change.files.items()):
        added, removed = change.line_counts(file)
        word = {"create": "new", "modify": "modified", "delete": "deleted"}[file.action]
        changes[path] = f"{word}, moved" if file.moved_from or file.moved_to else f"{word}, +{added} -{removed}"
    digests = {path: candidate.objects.sha256(entry.oid) for path, entry in sorted(present.items())}
    patch = make_patch(candidate, base)
    report = renewed_report(earlier, base, changes) if earlier else to_git(report_text(title, base, changes, task_id))
    return {PATCH: patch, MANIFEST: to_git(manifest_text(digests)), REPORT: report}


def verify_packet(repository: Repository, folder: str) -> Report:
    """Check that the packet's patch applies, agrees with its manifest and report, and keeps to its task."""
    report = PacketReport(read_file(os.path.join(folder, REPORT), limits.PLAN_BYTES))
    digests = read_manifest(read_file(os.path.join(folder, MANIFEST), limits.LOG_BYTES))
    base = repository.require(report.base, "base")
    with applied(repository, read_file(os.path.join(folder, PATCH)), base, PATCH) as aside:
        change = staged_change(aside, Message(""), [base], "patch")
        if not digests and any(file.new and file.new.is_file for file in change.files.values()):
            raise OnplanError(f"{MANIFEST} is malformed: it lists no file")
        # Spaces at the end of a line are an editor's, unless a file is really named so.
        digests = {path if change.new_entry(path) else path.rstrip(): digest for path, digest in digests.items()}
        verdict, judged = _judged(aside, change, report)
        mismatches = list(_check_digests(aside, change, digests))
        verdict.findings = [*mismatches, *_check_coverage(change, digests, report), *verdict.findings]
    verdict.subject = folder
    since = repository.objects.diff(base, repository.head) if repository.head else {}
    moved_on = sorted(since.keys() & change.files.keys())
    notes = [
        f"{PATCH} applies to {base[:10]} and changes {counted(len(change.files), 'path')}",
        f"{MANIFEST}: {len(digests) - len(mismatches)}/{len(digests)} OK",
        f"changed between the base and HEAD: {', '.join(moved_on) or 'none of these paths'}",
        judged,
    ]
    return Report("packet", [verdict], notes)


def _judged(aside: Repository, change: Change, report: PacketReport) -> tuple[Verdict, str]:
    """Judge the patch as the commit of the report's task, and return the verdict with a note on how it was judged.

    The report names the task by its id, or by having its subject as the title.
    """
    committed = CommittedPlans(aside)
    catalog = committed.catalog_at(change.parents[0], committed.config_at(change.parents[0]))
    titled = catalog.with_subject(report.title)
    task_id = report.task_id or (titled[0].id if len(titled) == 1 else None)
    is_known = bool(task_id and catalog.by_id(task_id))
    options = Options() if is_known else ONLY_LINE_LIMIT
    [verdict] = check_change(aside, change, options, task_id=task_id if is_known else None, has_message=False).verdicts
    if is_known:
        return verdict, f"checked as task {verdict.tasks[0].id}"
    verdict.tasks = []
    if task_id and catalog.has_tasks:
        problem = f"the report names the task {task_id}, which no plan at the base has"
        verdict.findings.append(Finding("packet", problem, "Use the id that `onplan status` shows.", plan=REPORT))
    return verdict, "the report names no planned task, so only the line limit is checked"


def _check_digests(aside: Repository, change: Change, digests: dict[str, str]) -> Iterator[Finding]:
    """Yield a finding for each file in the manifest that is absent, or has another sum, after the patch."""
    for path, digest in digests.items():
        entry = change.new_entry(path)
        if not entry or not entry.is_file:
            yield Finding(
                "packet", f"{path} is in the manifest, but is no file once the patch is applied", _REMAKE, path
            )
        elif aside.objects.sha256(entry.oid) != digest:
            yield Finding("packet", f"{path} does not match its sum in the manifest", _REMAKE, path)


def _check_coverage(change: Change, digests: dict[str, str], report: PacketReport) -> Iterator[Finding]:
    """Yield a finding for each path on which the patch disagrees with the manifest or the Files table."""
    for path, file in change.files.items():
        if file.new and file.new.is_file and path not in digests:
            yield Finding("packet", f"{path} is in the patch, but not in the manifest", _REMAKE, path)
        if path not in report.files:
            yield Finding("packet", f"{path} is in the patch, but not in the Files table", "Add its row.", path)
    for path, line in report.files.items():
        if path not in change.files:
            problem = "is in the Files table, but not in the patch"
        elif path in report.new_files and change.files[path].old:
            problem = "is called new in the Files table, but the base has it"
        else:
            continue
        yield Finding("packet", f"{path} {problem}", "Correct its row.", path, None, REPORT, line)
