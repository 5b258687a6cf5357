"""content: the finished files are as the plan describes them.

With "`grep -rn TODO src` prints nothing", a commit that leaves no TODO in src passes, and one that leaves one fails.
"""

import re
from collections.abc import Iterator

from onplan.base import limits
from onplan.base.encoding import decode, from_git
from onplan.base.paths import Patterns, fixed_folder, is_glob, name_of
from onplan.change import Entry
from onplan.plan.model import Absence, Block, Place
from onplan.rules.case import Case, Rule
from onplan.rules.formatting import essence, with_imports_as_in
from onplan.scope.scope import Scope
from onplan.verdict import Finding

_MOST_FILES = 10
_LACKS = {"start": "does not start with", "end": "does not end with", "whole": "is not", "within": "does not hold"}


def check(case: Case) -> Iterator[Finding]:
    for scope in (scope for scope in case.scopes if not scope.task.takes_several_commits):
        for block in scope.contract.blocks:
            yield from _check_block(case, scope, block)
        for absence in scope.contract.absences:
            yield from _check_absence(case, scope, absence)


def _check_block(case: Case, scope: Scope, block: Block) -> Iterator[Finding]:
    path = scope.path_of(block.path)
    if case.is_shared(path, scope):
        return
    text = decode(case.read(case.change.new_entry(path), path, limits.EDITED_FILE_BYTES))
    has = essence(with_imports_as_in(text, block.text), path, True)
    # A plan may show a method without the indentation of its class.
    margins = ("", "  ", "    ", "\t", " " * 8)
    wanted = (essence(margin + block.text.replace("\n", "\n" + margin), path, True) for margin in margins)
    if not any(_stands(want, block.place, has) for want in wanted):
        message = f"{path} {_LACKS[block.place]} the block that the plan gives"
        step = f"Write the block exactly as the plan has it. If it cannot work, {case.stop}"
        yield Finding("content", message, step, path, None, scope.task.plan, block.line)


def _stands(part: str, place: Place, whole: str) -> bool:
    if place in ("whole", "within"):
        return part == whole if place == "whole" else part in whole
    return whole.startswith(part) if place == "start" else whole.endswith(part)


def _check_absence(case: Case, scope: Scope, absence: Absence) -> Iterator[Finding]:
    files, blobs, found = _searched(case, scope, absence), case.change.before.blobs, 0
    for path in blobs.expecting(sorted(files), lambda path: [files[path].oid]):
        data = b"" if found == _MOST_FILES else blobs.read(files[path].oid, limits.EDITED_FILE_BYTES)
        text = "" if absence.skips_binary and b"\0" in data else from_git(data)
        finding = Finding("content", "", "", path, None, scope.task.plan, absence.line)
        if text and (match := re.search(absence.expression, text)):
            found, line = found + 1, text.count("\n", 0, match.start()) + 1
            message = f"{path} has a match at line {line}, but the plan says that `{absence.command}` prints nothing"
            is_ours = scope.allows(path, case.config)
            step = (
                f"Take it out, as the plan's steps say. If that cannot work, {case.stop}" if is_ours else case.only_stop
            )
            yield finding._replace(message=message, help=step, line=line)
        elif text and len(data) > limits.EDITED_FILE_BYTES:
            message = (
                f"`{absence.command}` was not worked out whole: {limits.too_large(path, limits.EDITED_FILE_BYTES)}"
            )
            yield finding._replace(message=message, help="Run the command yourself.", severity="warning")


def _searched(case: Case, scope: Scope, absence: Absence) -> dict[str, Entry]:
    """The committed files under the search's paths, less the plans, which quote the text, and the log."""
    change, found, names = case.change, {}, Patterns(absence.names)
    for path in (scope.task.project + "**" if path == "." else scope.path_of(path) for path in absence.paths):
        inside = Patterns([path, path + "/"])
        folder = fixed_folder(path) if is_glob(path) else path + "/"
        for name in {path, *change.before.files(folder), *change.files}:
            is_searched = name in inside and (not absence.names or name_of(name) in names)
            is_ours = name in case.config.plans or name == case.config.log_path or case.is_shared(name, scope)
            if is_searched and not is_ours and (entry := change.new_entry(name)) and entry.is_file:
                found[name] = entry
    return found


RULE = Rule(check, ("task",), needs_a_list=True)
