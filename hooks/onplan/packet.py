"""Makes and verifies review packets. A packet is a patch, a manifest of SHA-256 sums, and a report in Markdown.

Both jobs work in a scratch index, and leave the checkout alone.
"""

import json
import os
from collections.abc import Iterator, Mapping

from onplan.base import limits
from onplan.base.disk import read_file
from onplan.base.encoding import decode, for_git, from_git, insert_text, to_git
from onplan.base.errors import OnplanError
from onplan.base.paths import is_absolute
from onplan.base.text import counted, printable, regex
from onplan.change import Change
from onplan.git.changes import staged_change
from onplan.git.index import applied, index_entries, make_patch
from onplan.git.repository import Repository
from onplan.history.classify.planning import PACKET_FILES
from onplan.jobs.checkout import ONLY_LINE_LIMIT
from onplan.jobs.governing import CommittedPlans
from onplan.jobs.staged import check_change
from onplan.judge import Options
from onplan.message import Message
from onplan.plan.file_list.titles import find_file_lists
from onplan.plan.file_list.words import read_note
from onplan.syntax.markdown import Document, cells, is_delimiter_row, plain
from onplan.verdict import Finding, Report, Verdict

REPORT, PATCH, MANIFEST = PACKET_FILES

_REMAKE = "Make the packet again from the change."
_TASK = regex(
    r"(?im)(?:^[-*\s]{0,6}|(?<=\. ))[*_]{0,2}(?:Plan-)?Task[*_]{0,2}(?:(?: id)?:[*_]{0,2} {1,4}`?| `)([^\s`]*[^\s`.,;])"
)
_BASE = regex(r"(?i)\bbase(?: commit)?[*_]{0,2}(?: is|:)?[*_]{0,2} {1,4}`?([0-9a-f]{7,64})\b")
_MADE_NOTE = regex(r"\b(?:new|modified|deleted), (?:moved\b|\+\d+ -\d+)")  # as `packet make` words a change
_MANIFEST_LINE = regex(r"(\\?)([0-9a-fA-F]{64}) [ *]?(.+)")
_MANIFEST_ESCAPE = regex(r"\\([\\nr])")
_ARROW = regex(r" (?:→|->|=>) ")


class _PacketReport:
    """What a packet's report states: its base, its task, its title and the rows of its Files table."""

    def __init__(self, data: bytes) -> None:
        document = Document(REPORT, decode(data))
        base = _BASE.search(document.prose)
        if not base:
            raise OnplanError(f"{REPORT} names no base: it needs a line such as `Base 3d298920`")
        self.base = base[1].lower()
        task = _TASK.search(document.prose)
        self.task_id = task[1] if task else None
        self.title = plain(document.title[0])
        self.files: dict[str, int] = {}  # each with its line
        self.new_files: set[str] = set()
        for start in find_file_lists(document.whole):
            self._read_table(document, start.item.at + 1)
        if not self.files:
            raise OnplanError(f"{REPORT} has no Files table: it needs a `Files` heading and a row for each path")

    def _read_table(self, document: Document, start: int) -> None:
        """Read the paths of the first table from this line on.

        `find_tables` will not do: a report may be copied from a web page, with tabs for `|` and no delimiter row.
        """
        has_header = False
        for index in range(start, len(document.lines)):
            line = document.raw[index].strip()
            row = cells(line) if "|" in line.partition("\t")[0] else [cell.strip() for cell in line.split("\t")]
            if not any(row) or is_delimiter_row(line):
                continue
            if index in document.headings or (has_header and len(row) == 1 and not document.raw[index - 1].strip()):
                return
            if has_header:
                names = [row[0]] if row[0].startswith('`"') else _ARROW.split(row[0])
                paths = [_require_inside(_path_in_cell(name), f"{REPORT}:{index + 1}") for name in names]
                self.files |= dict.fromkeys(paths, index + 1)
                if read_note("".join(row[1:2])).meaning == "create":
                    self.new_files.add(paths[-1])
            has_header = has_header or len(row) > 1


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
        kept = [(path, entry) for path, entry in index_entries(candidate).items() if entry.is_file]
        present = dict(kept[:1])
    changes = {}
    for path, file in sorted(change.files.items()):
        added, removed = change.line_counts(file)
        word = {"create": "new", "modify": "modified", "delete": "deleted"}[file.action]
        changes[path] = f"{word}, moved" if file.moved_from or file.moved_to else f"{word}, +{added} -{removed}"
    digests = {path: candidate.objects.sha256(entry.oid) for path, entry in sorted(present.items())}
    patch = make_patch(candidate, base)
    report = _renewed_report(earlier, base, changes) if earlier else to_git(_new_report(title, base, changes, task_id))
    return {PATCH: patch, MANIFEST: to_git(_manifest_text(digests)), REPORT: report}


def verify_packet(repository: Repository, folder: str) -> Report:
    """Check that the packet's patch applies, agrees with its manifest and report, and keeps to its task."""
    report = _PacketReport(read_file(os.path.join(folder, REPORT), limits.PLAN_BYTES))
    digests = _read_manifest(read_file(os.path.join(folder, MANIFEST), limits.LOG_BYTES))
    base = repository.require(report.base, "base")
    with applied(repository, read_file(os.path.join(folder, PATCH)), base, PATCH) as scratch:
        change = staged_change(scratch, Message(""), [base], "patch")
        if not digests and any(file.new and file.new.is_file for file in change.files.values()):
            raise OnplanError(f"{MANIFEST} is malformed: it lists no file")
        # Spaces at the end of a line are an editor's, unless a file is really named so.
        digests = {path if change.new_entry(path) else path.rstrip(): digest for path, digest in digests.items()}
        verdict, judged = _judge_patch(scratch, change, report)
        mismatches = list(_check_digests(scratch, change, digests))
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


def _judge_patch(scratch: Repository, change: Change, report: _PacketReport) -> tuple[Verdict, str]:
    """Judge the patch as the commit of the report's task, and return the verdict with a note on how it was judged.

    The report names the task by its id, or by having its subject as the title.
    """
    committed = CommittedPlans(scratch)
    catalog = committed.catalog_at(change.parents[0], committed.config_at(change.parents[0]))
    titled = catalog.with_subject(report.title)
    task_id = report.task_id or (titled[0].id if len(titled) == 1 else None)
    is_known = bool(task_id and catalog.by_id(task_id))
    options = Options() if is_known else ONLY_LINE_LIMIT
    [verdict] = check_change(
        scratch, change, options, task_id=task_id if is_known else None, has_message=False
    ).verdicts
    if is_known:
        return verdict, f"checked as task {verdict.tasks[0].id}"
    verdict.tasks = []
    if task_id and catalog.has_tasks:
        problem = f"the report names the task {task_id}, which no plan at the base has"
        verdict.findings.append(Finding("packet", problem, "Use the id that `onplan status` shows.", plan=REPORT))
    return verdict, "the report names no planned task, so only the line limit is checked"


def _check_digests(scratch: Repository, change: Change, digests: dict[str, str]) -> Iterator[Finding]:
    """Yield a finding for each file in the manifest that is absent, or has another sum, after the patch."""
    for path, digest in digests.items():
        entry = change.new_entry(path)
        if not entry or not entry.is_file:
            problem = f"{path} is in the manifest, but is no file once the patch is applied"
            yield Finding("packet", problem, _REMAKE, path)
        elif scratch.objects.sha256(entry.oid) != digest:
            yield Finding("packet", f"{path} does not match its sum in the manifest", _REMAKE, path)


def _check_coverage(change: Change, digests: dict[str, str], report: _PacketReport) -> Iterator[Finding]:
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


def _path_in_cell(cell: str) -> str:
    """Return the path in a table's cell, which may be in backticks or a JSON string."""
    text = cell.split("`")[1] if cell.count("`") > 1 else cell.strip("*")
    if len(text) > 1 and text[0] == text[-1] == '"':
        try:
            return str(json.loads(text))
        except ValueError:
            return text
    return text.replace("\\|", "|").replace("\\", "/")


def _require_inside(path: str, where: str) -> str:
    """Return the path without a leading `./`, or raise if it leaves the repository."""
    if is_absolute(path) or ".." in path.split("/"):
        raise OnplanError(f"{where}: the path {path} leaves the repository")
    return path.removeprefix("./")


def _new_report(title: str, base: str, changes: Mapping[str, str], task_id: str | None) -> str:
    """Return a new packet's report. `changes` has each path with the words for its change."""
    rows = "".join(f"| `{_cell_for_path(path)}` | {change} |\n" for path, change in changes.items())
    heading = "".join("\\" + char if char in "\\`*_[]<>#&" else char for char in printable(title))
    task = f" Task `{printable(task_id)}`." if task_id else ""
    return (
        f"Base `{base}`.{task}\n\n# {heading}\n\n"
        f"Apply `{PATCH}` with `git apply --index` to a checkout of the base. Then `sha256sum -c {MANIFEST}`\n"
        f"checks the result. `onplan packet verify` does both without a checkout.\n\n"
        f"## Files\n\n| File | Change |\n|---|---|\n{rows}"
    )


def _renewed_report(data: bytes, base: str, changes: Mapping[str, str]) -> bytes:
    """Return an earlier round's report with this round's base and files. Its prose and its notes in the table stay."""
    report = _PacketReport(data)
    lines = decode(data).split("\n")
    edits = _table_edits(report, lines, changes)
    rows = {line - 1 for line in report.files.values()}
    for index, text in enumerate(lines):  # the base may be named more than once
        if report.base in text and index not in rows:
            edits[index] = [text.replace(report.base, base[: len(report.base)])]
    for index in sorted(edits, reverse=True):
        data = insert_text(data, index, "".join(line + "\n" for line in edits[index]), replacing=None)
    return data


def _table_edits(report: _PacketReport, lines: list[str], changes: Mapping[str, str]) -> dict[int, list[str]]:
    """Return the lines that replace each row of the Files table that changes, by its index. New rows go last."""
    rows: dict[int, list[str]] = {}
    for path, line in report.files.items():
        rows.setdefault(line - 1, []).append(path)
    edits: dict[int, list[str]] = {}
    kept: set[str] = set()
    for index, paths in rows.items():
        row = _renewed_row(lines[index], paths, report, changes)
        if row is None:
            edits[index] = []
            continue
        kept.update(paths)
        if _MADE_NOTE.search(lines[index]):
            edits[index] = [row]
    last = max(rows)
    is_tabbed = "|" not in lines[last].partition("\t")[0]
    form = "`{}`\t{}" if is_tabbed else "| `{}` | {} |"
    added = [form.format(_cell_for_path(path), change) for path, change in changes.items() if path not in kept]
    edits[last] = [*edits.get(last, [lines[last]]), *added]
    return edits


def _renewed_row(row: str, paths: list[str], report: _PacketReport, changes: Mapping[str, str]) -> str | None:
    """Return the row with this round's change in it, or None if it is no longer true. A move's row has two paths."""
    if not all(path in changes for path in paths):
        return None
    change = changes[paths[-1]]
    if _MADE_NOTE.search(row):
        return _MADE_NOTE.sub(change, row, 1)
    if paths[-1] in report.new_files and not change.startswith("new"):
        return None
    return row


def _cell_for_path(path: str) -> str:
    """Return the path for a table's cell: as it is, or as a JSON string if a cell could not hold it."""
    if path.isprintable() and path == path.strip() and not any(c in path for c in '`|\\"') and not _ARROW.search(path):
        return path
    return json.dumps(path).replace("`", "\\u0060").replace("|", "\\u007c")


def _read_manifest(data: bytes) -> dict[str, str]:
    """Return each path with its SHA-256, from the format of `sha256sum`."""
    text = from_git(for_git(data))
    digests: dict[str, str] = {}
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if not line.strip() or line.startswith("#"):
            continue
        found = _MANIFEST_LINE.fullmatch(line.lstrip())
        if not found:
            raise OnplanError(f"{MANIFEST}:{number} is malformed: expected 64 hex digits, two spaces and a path")
        path = found[3]
        if found[1]:
            path = _MANIFEST_ESCAPE.sub(lambda escape: {"n": "\n", "r": "\r"}.get(escape[1], "\\"), path)
        path = _require_inside(path, f"{MANIFEST}:{number}")
        if digests.setdefault(path, found[2].lower()) != found[2].lower():
            raise OnplanError(f"{MANIFEST}:{number} is malformed: {path} is listed twice, with different sums")
    return digests


def _manifest_text(digests: Mapping[str, str]) -> str:
    """Return the paths and their sums in the format of `sha256sum`."""
    lines = []
    for path, digest in digests.items():
        escaped = path.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
        lines.append(("\\" if escaped != path else "") + f"{digest}  {escaped}\n")
    return "".join(lines)
