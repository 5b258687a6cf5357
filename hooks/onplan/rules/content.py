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
    for scope in case.scopes:
        if not case.is_finished_state(scope):
            continue
        for block in scope.contract.blocks:
            yield from _check_block(case, scope, block)
        for absence in scope.contract.absences:
            yield from _check_absence(case, scope, absence)


def _check_block(case: Case, scope: Scope, block: Block) -> Iterator[Finding]:
    path = scope.path_of(block.path)
    if case.is_shared(path, scope):
        return
    text = decode(case.read(case.change.new_entry(path), path, limits.EDITED_FILE_BYTES))
    has = essence(with_imports_as_in(text, block.text), path, is_fragment=True)
    # A plan may show a method without the indentation of its class.
    margins = ("", "  ", "    ", "\t", " " * 8)
    wanted = (essence(margin + block.text.replace("\n", "\n" + margin), path, is_fragment=True) for margin in margins)
    if not any(_stands(want, block.place, has) for want in wanted):
        message = f"{path} {_LACKS[block.place]} the block that the plan gives"
        step = f"Write the block exactly as the plan has it. If it cannot work, {case.stop(scope.task)}"
        yield Finding("content", message, step, path, None, scope.task.plan, block.line)


def _stands(part: str, place: Place, whole: str) -> bool:
    """Return True if the part stands in that place of the whole."""
    if place == "start":
        return whole.startswith(part)
    if place == "end":
        return whole.endswith(part)
    return part == whole if place == "whole" else part in whole


def _check_absence(case: Case, scope: Scope, absence: Absence) -> Iterator[Finding]:
    """Work out a search that is to find nothing, on the committed files."""
    files, blobs = _searched(case, scope, absence), case.change.before.blobs
    plan, limit, matches = scope.task.plan, limits.EDITED_FILE_BYTES, 0
    for path in blobs.expecting(sorted(files), lambda path: [files[path].oid]):
        if matches == _MOST_FILES:
            continue
        data = blobs.read(files[path].oid, limit)
        if not data or (absence.skips_binary and b"\0" in data):
            continue
        text = from_git(data)
        if match := re.search(absence.expression, text):
            matches, line = matches + 1, text.count("\n", 0, match.start()) + 1
            message = f"{path} has a match at line {line}, but the plan says that `{absence.command}` prints nothing"
            take_it_out = f"Take it out, as the plan's steps say. If that cannot work, {case.stop(scope.task)}"
            step = take_it_out if scope.allows(path, case.config) else case.only_stop(scope.task)
            yield Finding("content", message, step, path, line, plan, absence.line)
        elif len(data) > limit:
            message = f"`{absence.command}` was not worked out whole: {limits.too_large(path, limit)}"
            yield Finding("content", message, "Run the command yourself.", path, None, plan, absence.line, "warning")


def _searched(case: Case, scope: Scope, absence: Absence) -> dict[str, Entry]:
    """Return the committed files under the search's paths, less the plans, which quote the text, and the logs."""
    change, found, names = case.change, {}, Patterns(absence.names)
    for written in absence.paths:
        place = scope.task.project + "**" if written == "." else scope.path_of(written)
        inside = Patterns([place, place + "/"])
        folder = fixed_folder(place) if is_glob(place) else place + "/"
        for path in {place, *change.before.files(folder), *change.files}:
            is_searched = path in inside and (not absence.names or name_of(path) in names)
            if is_searched and not _is_left_out(case, scope, path) and (entry := change.new_entry(path)):
                found[path] = entry
    return {path: entry for path, entry in found.items() if entry.is_file}


def _is_left_out(case: Case, scope: Scope, path: str) -> bool:
    return path in case.config.plans or case.is_log(path) or case.is_shared(path, scope)


RULE = Rule(check, ("task",), needs_a_list=True)
