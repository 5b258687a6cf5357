"""Given files that a `cp` step names. The step is read as text and never run."""

from onplan.base.paths import Patterns, folder_of, has_tail, is_absolute, is_single_path, name_of
from onplan.base.text import regex
from onplan.plan.file_list.path_words import has_extension
from onplan.plan.model import Contract, Listed, Task
from onplan.plan.parts.shell_steps import shell_steps

_CP = regex(r"(?:^|(?<=[`\s]))cp ")
_MOST_STEPS = 500


def read_copies(task: Task, contract: Contract) -> None:
    """Only a file from among the plans is handed over. Any other is a template, and so is one that is then edited."""
    home = folder_of(task.plan).removeprefix(task.project)
    home = folder_of(home) if home.count("/") > 2 else home  # a milestone may use another one's files
    steps = list(shell_steps(task.section, "cp", _CP, "cp "))[:_MOST_STEPS] if home else []
    edited = {edit.path for edit in contract.edits}

    def changed_after(line: int) -> list[str]:
        return [listed.path for listed in task.step_files if listed.line > line]

    for command, line in steps:
        words = command.words[command.words.index("cp") + 1 :]
        *sources, target = [word.removeprefix("./") for word in words if not word.startswith("-")] or [""]
        for source in (s for s in sources if s.removeprefix(task.project).startswith(home) and "$" not in s + target):
            is_listed = False
            # A copy keeps its name, unless the target is a file.
            name = name_of(source).strip(".") if is_single_path(source) else ""
            for n, listed in enumerate(contract.files):
                may_be_copy = name in listed.path or listed.path == target
                if may_be_copy and (given := _source_of(listed.path, source, target)):
                    is_listed = True
                    is_open = not listed.given and listed.path not in edited
                    if is_open and not any(has_tail(listed.path, path) for path in changed_after(line)):
                        contract.files[n] = listed._replace(given=given, is_given_if_there=given != source)
            path = target if has_extension(target) else _as_folder(target) + name_of(source)
            is_one_file = has_extension(source) and is_single_path(source) and not is_absolute(path)
            may_be_added = not is_listed and is_one_file and not contract.is_closed and contract.files
            if may_be_added and path not in changed_after(line):
                contract.files.append(Listed(path, "any", False, line, given=source))


def _as_folder(target: str) -> str:
    return "" if target in (".", "") else target.rstrip("/") + "/"


def _source_of(path: str, source: str, target: str) -> str | None:
    """What `cp SOURCE TARGET` makes the path a copy of."""
    if not is_single_path(path):
        return None
    if path == target:
        return source if is_single_path(source) else None
    if not path.startswith(_as_folder(target)):
        return None
    rest, source = path.removeprefix(_as_folder(target)), source.rstrip("/")
    is_copied = name_of(source) == "." or rest.partition("/")[0] in Patterns([name_of(source)])
    return folder_of(source) + rest if is_copied else None
