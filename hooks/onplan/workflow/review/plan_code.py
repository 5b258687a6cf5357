"""The blocks of code in a task's text that may dictate lines, and the files that each may be for."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, name_of
from onplan.base.text import regex
from onplan.plan.accounting.passages import Passage
from onplan.plan.accounting.unheld import Account
from onplan.plan.items import FencedBlock
from onplan.plan.model import Task
from onplan.workflow.review.code_lines import CodeLine, Syntax, code_lines

_SCRIPT = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "html")
_SHELLS = ("sh", "bash", "shell", "zsh", "powershell", "pwsh", "console")
# A block in one of these languages that names no file can only be for a file with one of these extensions.
_EXTENSIONS = {
    **dict.fromkeys(("python", "py"), ("py", "pyi")),
    **dict.fromkeys(("javascript", "js", "jsx", "typescript", "ts", "tsx"), _SCRIPT),
    **dict.fromkeys(("rust", "rs"), ("rs",)),
    **dict.fromkeys(("go", "golang"), ("go",)),
    **dict.fromkeys(("sh", "bash", "shell", "zsh"), ("sh", "bash", "zsh", "bats")),
    **dict.fromkeys(("powershell", "pwsh"), ("ps1", "psm1")),
    "java": ("java",),
    "console": (),
}
# A block that these words lead up to may show what not to write. If it does not, its lines are only read needlessly.
_MAY_BE_A_WARNING = regex(
    r"(?i)\b(?:do not|don['’]t|never|avoid|not like|not this|wrong|bad|incorrect|buggy|broken|anti-?pattern)\b|[❌✗]"
)
_COMMENT = r"[ \t]*+(?:#(?![!\[]|include)|//|\{?/\*|<!--|--)"
_LABEL = regex(_COMMENT)
_ELISION = regex(rf"(?i)[ \t]*+(?:\.\.\.|…),?\s*$|{_COMMENT}.*(?:\.\.\.|…|\b(?:existing|unchanged|rest of)\b)")
_FILE_NAME = regex(r"(?<![\w./@+-])(?:[\w@+-]*+(?:[./][\w@+-]++)++|[A-Z][a-z]*file\b)")


class BlockText:
    """A block of the plan, as it is written. Its lines are given by their index in it."""

    def __init__(self, task: Task, passage: Passage, block: FencedBlock) -> None:
        self.plan = task.plan
        self.line = block.at + 2  # of its first line of code, in the plan
        self.language = block.fence.language
        self.lines = block.code.split("\n")[:-1]
        self.may_dictate = _asks_for_its_code(task, passage, block)
        if self.language in ("diff", "patch"):
            self.lines = list(map(_after_the_diff, self.lines))
        # Lines such as `# ...`, which stand for code that is not shown.
        self.elisions = {at for at, line in enumerate(self.lines) if _ELISION.match(line)}
        heading, label = block.heading, next(filter(_LABEL.match, self.lines[:1]), "")
        own_heading = heading.text if heading and heading.at > task.section.start else ""
        self._names = [_FILE_NAME.findall(text) for text in (label, passage.prose, own_heading)]
        self._code: dict[Syntax, list[CodeLine]] = {}

    def code(self, syntax: Syntax) -> list[CodeLine]:
        if syntax not in self._code:
            self._code[syntax] = code_lines(self.lines, syntax)
        return self._code[syntax]

    def among(self, known: PathsByEnd) -> "CodeBlock":
        """Return the block with its files: those that its first line names, else its introduction, else its heading."""
        for place, names in enumerate(self._names):
            if files := [path for name in names for path in known.with_tail(name.removeprefix("./"))]:
                return CodeBlock(self, frozenset(files), has_label=place == 0)
        return CodeBlock(self, frozenset(), has_label=False)


class CodeBlock(NamedTuple):
    """A block, with those of a task's files that the plan names for it."""

    text: BlockText
    files: frozenset[str]
    has_label: bool  # its first line is a comment that names its file

    @property
    def is_command(self) -> bool:
        """Whether it is in a shell's language, and no script is named for it."""
        language = self.text.language
        return language in _SHELLS and not any(_extension(path) in _EXTENSIONS[language] for path in self.files)

    def is_optional(self, at: int) -> bool:
        return at in self.text.elisions or (self.has_label and at == 0)

    def may_be_for(self, path: str) -> bool:
        if self.files:
            return path in self.files
        return self.text.language not in _EXTENSIONS or _extension(path) in _EXTENSIONS[self.text.language]


class PlanCode:
    """One task's account, and its blocks by the line at which the passage of each starts."""

    def __init__(self, task: Task, account: Account) -> None:
        self.account = account
        self.blocks = {
            passage.line: BlockText(task, passage, passage.block)
            for passage in account.passages
            if passage.block and passage.block.fence.language != "onplan"
        }

    def dictating(self, paths: Iterable[str]) -> list[CodeBlock]:
        """Return the blocks that may dictate lines. `paths` are the files that the task lists or changes."""
        known = PathsByEnd(paths)
        return [block.among(known) for block in self.blocks.values() if block.may_dictate]


def _asks_for_its_code(task: Task, passage: Passage, block: FencedBlock) -> bool:
    """Background only quotes code, and the blocks of an exact edit are spent on that edit."""
    if passage.part == "background" or not task.head.extent.start <= block.at < task.head.extent.end:
        return False
    if task.contract.edits and block.code.strip() in _texts_of_edits(task):
        return False
    return not _MAY_BE_A_WARNING.search(passage.prose.rpartition(". ")[2])


@lru_cache(1)
def _texts_of_edits(task: Task) -> set[str]:
    return {text.strip() for edit in task.contract.edits for text in (edit.before, edit.after)}


def _extension(path: str) -> str:
    return name_of(path).rpartition(".")[2]


def _after_the_diff(line: str) -> str:
    """Return a line of a diff as the new file has it. A line that is not there is blank."""
    if line.startswith("@@"):
        return "..."
    return "" if line.startswith(("-", "+++ ", "diff ", "index ")) else line[1:]
