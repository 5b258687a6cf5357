"""The blocks of code in a task's text: whether each asks for its code, and which files it may be for."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, name_of
from onplan.base.text import regex
from onplan.plan.accounting import Account
from onplan.plan.file_list.words import without_paths
from onplan.plan.items import FencedBlock
from onplan.plan.model import Task
from onplan.plan.passages import Passage
from onplan.review.code_lines import CodeLine, code_lines
from onplan.syntax.fences import SHELL_LANGUAGES

_SCRIPT = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "html")
# A block in one of these languages that names no file can only be for a file with one of these extensions.
_EXTENSIONS = {
    **dict.fromkeys(("python", "py"), ("py", "pyi")),
    **dict.fromkeys(("javascript", "js", "jsx", "typescript", "ts", "tsx"), _SCRIPT),
    **dict.fromkeys(("rust", "rs"), ("rs",)),
    **dict.fromkeys(("go", "golang"), ("go",)),
    "java": ("java",),
    **dict.fromkeys(SHELL_LANGUAGES, ()),  # those that only show a session are for no file
    **dict.fromkeys(("sh", "bash", "shell", "zsh"), ("sh", "bash", "zsh", "bats")),
    **dict.fromkeys(("powershell", "pwsh", "ps1"), ("ps1", "psm1")),
    **dict.fromkeys(("cmd", "bat"), ("cmd", "bat")),
    "fish": ("fish",),
}
# A block that these words lead up to may show what not to write. If it does not, its lines are only read needlessly.
_RULES_OUT = regex(
    r"(?i)\b(?:(?:do|must|should|shall|may) ?n[o'’]t|never|avoid|not like|not this|wrong|bad|incorrect|buggy|broken"
    r"|anti-?pattern|counter-?example|unsafe|insecure|forbidden|reject(?:ed)?|alternatives?|discarded)\b|[❌✗🚫]"
    r"|(?:^|[.:*] )(?:remove|delete|get rid of)\b(?!.*\b(?:add|write|with|becomes?|keep|leave)\b)"
    r"|\b(?:instead of|rather than)(?: this| these)?\W*$"
    r"|^\W*(?:before|old|currently)(?: code| version)?\W*$"
)
_ASKS_FOR_A_TEST = regex(
    r"(?i)\b(?:write|add|append|create)(?: (?!to\b|and\b|so\b|for\b|that\b)[\w-]+){0,4} tests?\b"
    r"(?! (?:helper|script|id))"
    r"|^\W*(?:step \d+\W*)?(?:the )?(?:failing |unit |regression )?tests?\W*$"
)
_LONGEST_INTRODUCTION = 2000
_COMMENT = r"[ \t]*+(?:#(?![!\[]|include)|//|\{?/\*|<!--|--)"
_LABEL = regex(_COMMENT)
_ELISION = regex(rf"(?i)[ \t]*+(?:\.\.\.|…),?\s*$|{_COMMENT}.*(?:\.\.\.|…|\b(?:existing|unchanged|rest of)\b)")
_FILE_NAME = regex(r"(?<![\w./@+-])(?:[\w@+-]*+(?:[./][\w@+-]++)++|[A-Z][a-z]*file\b)")


BlockKey = tuple[str, str, str, int]  # a plan, a task, the code, and how many equal blocks the task has above it


class BlockText:
    """A block of the plan, as it is written. Its lines are given by their index in it."""

    def __init__(self, task: Task, passage: Passage, block: FencedBlock, equal_ones: int) -> None:
        self.key: BlockKey = (task.plan, task.id, block.code, equal_ones)  # unlike its line, this outlives an amendment
        self.line = block.at + 2  # of its first line of code, in the plan
        self.language = block.fence.language
        self.lines = block.code.split("\n")[:-1]
        self.is_a_diff = self.language in ("diff", "patch")
        if self.is_a_diff:
            self.lines = list(map(_after_the_diff, self.lines))
        # Lines such as `# ...`, which stand for code that is not shown.
        self.elisions = {at for at, line in enumerate(self.lines) if _ELISION.match(line)}
        label = next(filter(_LABEL.match, self.lines[:1]), "")
        own_heading = block.heading.text if block.heading and block.heading.at > task.section.start else ""
        words = [without_paths(text[:_LONGEST_INTRODUCTION]) for text in (passage.prose, own_heading, label)]
        self.is_a_test = any(map(_ASKS_FOR_A_TEST.search, words[:2]))
        # The task's own title says what it mends, in such words as "broken".
        of_task = [task.title, *task.section.document.outline_above(task.section.start + 1)]
        above = [without_paths(title) for title in block.outline if title not in of_task] if own_heading else []
        is_ruled_out = any(map(_RULES_OUT.search, [*words, *above]))
        self.may_dictate = not is_ruled_out and _is_among_steps(task, passage, block)
        self._names = [_FILE_NAME.findall(text) for text in (label, passage.prose, own_heading)]
        self._code: dict[bool, list[CodeLine]] = {}

    def code(self, is_parsed: bool) -> list[CodeLine]:
        if is_parsed not in self._code:
            self._code[is_parsed] = code_lines(self.lines, is_parsed)
        return self._code[is_parsed]

    @property
    def names(self) -> list[str]:
        """The files that its first line, its introduction and its heading name, as they are written."""
        return [name.removeprefix("./") for names in self._names for name in names]

    def is_a_comment(self, at: int) -> bool:
        return self.language not in ("markdown", "md") and bool(_LABEL.match(self.lines[at]))

    def among(self, known: PathsByEnd) -> "CodeBlock":
        """Return the block with its files: those that its first line names, else its introduction, else its heading."""
        for place, names in enumerate(self._names):
            files: list[str] = []
            for name in names:
                files += known.with_tail(name.removeprefix("./"))
            if files:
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
        return language in SHELL_LANGUAGES and not any(_extension(path) in _EXTENSIONS[language] for path in self.files)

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
        self.blocks: dict[int, BlockText] = {}
        seen = Counter[str]()
        for passage in account.passages:
            if passage.block and passage.block.fence.language != "onplan":
                self.blocks[passage.line] = BlockText(task, passage, passage.block, seen[passage.block.code])
                seen[passage.block.code] += 1

    def dictating(self, paths: Iterable[str]) -> list[CodeBlock]:
        """Return the blocks that may dictate lines. `paths` are the files that the task lists or changes."""
        known = PathsByEnd(paths)
        return [block.among(known) for block in self.blocks.values() if block.may_dictate]


def _is_among_steps(task: Task, passage: Passage, block: FencedBlock) -> bool:
    """Return True unless the block is background, or belongs to an exact edit."""
    if passage.part == "background" or not task.extent.start <= block.at < task.extent.end:
        return False
    return not (task.contract.edits and block.code.strip() in _texts_of_edits(task))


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
