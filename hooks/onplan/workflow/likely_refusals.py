"""The places where a plan's words invite a change that its own list will refuse."""

from collections.abc import Iterator

from onplan.base.paths import has_tail, is_absolute, leaves_repository
from onplan.base.text import first_few
from onplan.change import Tree
from onplan.config import Config
from onplan.plan.accounting.unheld import Account, Unheld
from onplan.plan.contract import Fault, Listed
from onplan.plan.file_list.path_words import PATH_LIKE, has_extension
from onplan.plan.model import Task
from onplan.scope.lock_files import is_lock_file
from onplan.scope.scope import Scope

_LIST_IT = "If it changes, give it an entry of its own. If not, name it under `Read:` or `Do not touch:`."
_NOT_GIVEN = "If the task is to change it, list it under Create and not Copy. If not, take the remark off."


def likely_refusals(scope: Scope, tree: Tree, config: Config, account: Account) -> Iterator[Fault]:
    """Yield a warning for each such place."""
    if scope.task.dialect.is_hint:
        return
    notes = [item for item in account.unheld if item.kind == "note"]
    yield from _paths_not_allowed(scope, tree, config, notes)
    given = [listed for listed in scope.files if listed.given and listed.path not in scope.edits]
    yield from _given_with_remarks(given, notes)
    yield from _given_and_to_modify(given, scope)


def _paths_not_allowed(scope: Scope, tree: Tree, config: Config, notes: list[Unheld]) -> Iterator[Fault]:
    """Warn of a path in a note of the list, and of one that a step says to change though the list is closed."""
    for written, line in _named_words(scope.task, notes).items():
        if not _is_a_file(written, scope, tree):
            continue
        path = scope.path_of(written)
        is_accounted_for = scope.allows(path, config) or scope.forbids(path) or scope.is_among_plans(path, config)
        if not is_accounted_for and not any(has_tail(listed.path, written) for listed in scope.files):
            problem = f"the plan names {path} here, but its list does not allow a change to it"
            yield Fault(problem, _LIST_IT, line, "warning")


def _named_words(task: Task, notes: list[Unheld]) -> dict[str, int]:
    """Return each word there that may be a path, with its first line, less those that some entry speaks for."""
    contract = task.contract
    in_steps = task.step_files if contract.is_closed else []
    named = {listed.path: listed.line for listed in reversed(in_steps) if listed.line != task.line}
    for note in reversed(notes):
        named |= dict.fromkeys(PATH_LIKE.findall(note.text), note.line)
    spoken_for = [note.text for note in notes if note.line in contract.left_alone_lines]
    spoken_for += [use.text for use in contract.uses if use.rule == "scope" and use.line in contract.entry_lines]
    for word in PATH_LIKE.findall(" ".join(spoken_for)):
        named.pop(word, None)
    return named


def _is_a_file(word: str, scope: Scope, tree: Tree) -> bool:
    """Return True if the tree has such a file, or the word can hardly be anything else."""
    if is_absolute(word) or leaves_repository(word):
        return False
    entry = tree.entry(scope.path_of(word))
    return entry.is_file if entry else ("/" in word and has_extension(word)) or is_lock_file(word)


def _given_with_remarks(given: list[Listed], notes: list[Unheld]) -> Iterator[Fault]:
    """Warn once of each entry of given files that has a remark, such as "(then fill it in)"."""
    for note in notes:
        if paths := [listed.path for listed in given if note.line <= listed.line <= note.end_line]:
            problem = f"this entry has a remark, but what it gives is held byte for byte: {first_few(paths)}"
            yield Fault(problem, _NOT_GIVEN, note.line, "warning")


def _given_and_to_modify(given: list[Listed], scope: Scope) -> Iterator[Fault]:
    """Warn of a file that one entry copies and another lists to modify. A `cp` step may well replace such a file."""
    entries = scope.contract.files
    copied = {scope.path_of(entry.path) for entry in entries if entry.given} & {listed.path for listed in given}
    for entry in entries:
        if entry.action == "modify" and not entry.given and (path := scope.path_of(entry.path)) in copied:
            problem = f"{path} is listed to modify, but it is also given, so it is held byte for byte"
            yield Fault(problem, "Keep one of the two entries.", entry.line, "warning")
