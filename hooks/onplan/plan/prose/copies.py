"""Given files that a `cp` step names. The step is read as text and never run."""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.paths import Patterns, folder_of, has_tail, is_absolute, is_single_path, name_of
from onplan.base.text import regex
from onplan.plan.contract import Contract, Listed
from onplan.plan.file_list.words import has_extension
from onplan.plan.model import Task
from onplan.plan.prose.commands import shell_steps

_CP = regex(r"(?:^|(?<=[`\s]))cp ")
_MOST_STEPS = 500


class _Copy(NamedTuple):
    """One source of a `cp` step, and the step's target."""

    source: str
    target: str
    line: int


def read_copies(task: Task, contract: Contract) -> None:
    """Mark the listed files that a `cp` step hands over. If its copy is not listed, allow it."""
    edited = {edit.path for edit in contract.edits}
    for copy in _copies_from_plans(task):
        if copied := _listed_copies(copy, contract):
            for position, given in copied.items():
                listed = contract.files[position]
                if not listed.given and listed.path not in edited and not _is_changed_later(task, copy, listed.path):
                    contract.files[position] = listed._replace(given=given, is_given_if_there=given != copy.source)
            if all(contract.files[position].given for position in copied):
                contract.use(copy.line, f"{copy.source} {copy.target}", "given-files")
        elif contract.files and not contract.is_closed:
            _allow_copy(task, contract, copy)


def _copies_from_plans(task: Task) -> Iterator[_Copy]:
    """Yield the copies whose source lies among the plans. Any other source is a template, which binds nothing."""
    home = folder_of(task.plan).removeprefix(task.project)
    if home.count("/") > 2:  # a milestone may use another one's files
        home = folder_of(home)
    if not home:
        return
    for command, line in shell_steps(task.section, "cp", _CP, "cp ")[:_MOST_STEPS]:
        arguments = command.words[command.words.index("cp") + 1 :]
        paths = [word.removeprefix("./") for word in arguments if not word.startswith("-")]
        for source in paths[:-1]:
            if source.removeprefix(task.project).startswith(home) and "$" not in source + paths[-1]:
                yield _Copy(source, paths[-1], line)


def _listed_copies(copy: _Copy, contract: Contract) -> dict[int, str]:
    """Return the file that the step copies to each listed file, by that one's position in the list."""
    # A quick first cut: a copy of one file keeps its name, unless the target is a file.
    name = name_of(copy.source).strip(".") if is_single_path(copy.source) else ""
    copied = {}
    for position, listed in enumerate(contract.files):
        if name in listed.path or listed.path == copy.target:
            given = _source_of(listed.path, copy.source, copy.target)
            if given:
                copied[position] = given
    return copied


def _is_changed_later(task: Task, copy: _Copy, path: str) -> bool:
    """Return True if a later step changes the file. The copy is then only a template."""
    return any(step.line > copy.line and has_tail(path, step.path) for step in task.step_files)


def _allow_copy(task: Task, contract: Contract, copy: _Copy) -> None:
    """Allow the copy of a single file, and hold it to its source, unless a later step names that very path."""
    path = copy.target if has_extension(copy.target) else _as_folder(copy.target) + name_of(copy.source)
    is_one_file = has_extension(copy.source) and is_single_path(copy.source) and not is_absolute(path)
    if is_one_file and not any(step.line > copy.line and step.path == path for step in task.step_files):
        contract.files.append(Listed(path, "any", False, copy.line, given=copy.source))
        contract.use(copy.line, f"{copy.source} {copy.target}", "given-files")


def _as_folder(target: str) -> str:
    """Return the target as a prefix for the paths in it, which is empty for the root."""
    return "" if target in (".", "") else target.rstrip("/") + "/"


def _source_of(path: str, source: str, target: str) -> str | None:
    """Return the file that `cp SOURCE TARGET` copies to the path, or None if it does not write that path."""
    if not is_single_path(path):
        return None
    if path == target:
        return source if is_single_path(source) else None
    if not path.startswith(_as_folder(target)):
        return None
    rest = path.removeprefix(_as_folder(target))
    source = source.rstrip("/")
    is_copied = name_of(source) == "." or rest.partition("/")[0] in Patterns([name_of(source)])
    return folder_of(source) + rest if is_copied else None
