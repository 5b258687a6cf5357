"""given-files: a file that the plan hands over is committed byte for byte.

With `Copy, from given/: tests/a.rs`, an exact copy of given/tests/a.rs passes; one more line fails. Where
`.gitattributes` has git store the copy in another form, as LFS does, it is that form which must match.
"""

from collections.abc import Callable, Iterator

from onplan.base import limits
from onplan.base.paths import Patterns, is_single_path
from onplan.change import Blobs, Entry, settings_above
from onplan.plan.contract import Listed
from onplan.plan.model import Task
from onplan.rules.case import Case, copy_command
from onplan.scope.scope import Scope
from onplan.verdict import Finding

_POINTER_BYTES = 1024  # the most that LFS allows a pointer


def check(case: Case) -> Iterator[Finding]:
    for scope in case.all_scopes:
        for listed in scope.files:
            for path, source in copies_due(case, scope, listed).items():
                if not case.is_shared(path, scope):
                    for finding in check_copy(case, scope.task, path, source):
                        yield finding._replace(plan=scope.task.plan, plan_line=listed.line)


def copies_due(case: Case, scope: Scope, listed: Listed) -> dict[str, str]:
    """Return the paths of an entry that this commit must have as copies, each with its given file."""
    if not listed.given:
        return {}
    if not is_single_path(listed.path):
        patterns = Patterns([listed.path])
        return {path: listed.given + path for path in case.change.files if path in patterns}
    is_all_of_task = case.kind == "task" and scope in case.scopes and not scope.task.takes_several_commits
    is_due = listed.path in case.change.files or (listed.required and is_all_of_task)
    return {listed.path: listed.given} if is_due else {}


def check_copy(case: Case, task: Task, path: str, source: str) -> Iterator[Finding]:
    """Yield a finding unless the change leaves the path a copy of the given file."""
    change = case.change
    copy = change.new_entry(path)
    given = change.new_entry(source) if case.identity.is_self_planned else case.given.entry(source)
    if not given:
        message = f"the given file {source} does not exist, so {path} cannot be compared"
        yield Finding("given-files", message, case.only_stop(task), path)
        return
    if copy and (copy.oid, copy.is_file) == (given.oid, given.is_file):
        return
    if copy and copy.is_file and given.is_file:
        if _is_as_git_stores_it(case, path, copy, given):
            return
        # Only a filter from before the change counts here, or a commit could excuse itself.
        name = _attributes(path, change.old_entry, change.before.blobs).get("filter")
        if name not in (None, "unset", "lfs"):
            message = f"{path} goes through the filter {name}, so it cannot be compared with the given file {source}"
            yield Finding("given-files", message, "Compare the two in a checkout.", path, severity="warning")
            return
    command = copy_command(source, path)
    step = f"Copy it again (`{command}`) and stage it. If it seems wrong as given, {case.stop(task)}"
    yield Finding("given-files", f"{path} is not byte for byte the given file {source}", step, path)


def _is_as_git_stores_it(case: Case, path: str, copy: Entry, given: Entry) -> bool:
    """Return True if the two differ only by LFS, or by the line ends that the copy's attributes have git change."""
    blobs = case.change.before.blobs
    if _is_pointer_to(given, copy, blobs):  # then a checkout has the very bytes of the copy
        return True
    attributes = _attributes(path, case.change.new_entry, blobs)
    if attributes.get("filter") == "lfs":
        return _is_pointer_to(copy, given, blobs)
    text_by_default = "set" if "eol" in attributes else "unset"
    if attributes.get("text", text_by_default) == "unset":
        return False
    copied, wanted = (blobs.read(entry.oid, limits.EDITED_FILE_BYTES) for entry in (copy, given))
    return len(wanted) <= limits.EDITED_FILE_BYTES and copied == wanted.replace(b"\r\n", b"\n")


def _is_pointer_to(pointer: Entry, content: Entry, blobs: Blobs) -> bool:
    lines = blobs.read(pointer.oid, _POINTER_BYTES).split(b"\n")
    if len(lines) != 4 or lines[0] != b"version https://git-lfs.github.com/spec/v1":
        return False
    return lines[1] == f"oid sha256:{blobs.sha256(content.oid)}".encode() and lines[2].startswith(b"size ")


def _attributes(path: str, entry_at: Callable[[str], Entry | None], blobs: Blobs) -> dict[str, str]:
    """Return a path's attributes, by the `.gitattributes` files that `entry_at` finds above it."""
    files = settings_above([path], ".gitattributes", entry_at, blobs)
    return blobs.attributes(path, files) if files else {}
