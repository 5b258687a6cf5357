"""The blocks of code in a task's text: which files each may be for, and which of its lines those files lack."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, is_single_path, name_of
from onplan.base.text import regex
from onplan.change import Tree
from onplan.checks.formatting import lines_of
from onplan.daily.evidence import FinishedFiles
from onplan.plan.accounting import Account, Passage
from onplan.plan.items import FencedBlock
from onplan.plan.model import Task
from onplan.review.code_lines import CodeLine, Syntax, code_lines, syntax_of
from onplan.review.diffs import text_of
from onplan.review.model import UnheldItem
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
_MAY_BE_A_WARNING = regex(
    r"(?i)\b(?:do not|don['’]t|never|avoid|not like|not this|wrong|bad|incorrect|buggy|broken|anti-?pattern)\b|[❌✗]"
)
_COMMENT = r"[ \t]*+(?:#(?![!\[]|include)|//|\{?/\*|<!--|--)"
_LABEL = regex(_COMMENT)
_ELISION = regex(rf"(?i)[ \t]*+(?:\.\.\.|…),?\s*$|{_COMMENT}.*(?:\.\.\.|…|\b(?:existing|unchanged|rest of)\b)")
_FILE_NAME = regex(r"(?<![\w./@+-])(?:[\w@+-]*+(?:[./][\w@+-]++)++|[A-Z][a-z]*file\b)")
# An interface ends a signature in its own way, where the file goes on with a body.
_ENDINGS = ("{\0.\0.\0.\0}\0", ".\0.\0.\0", "{\0}\0", ";\0", "{\0", ":\0", ",\0")
_MOST_PLACES = 50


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
        label = next(filter(_LABEL.match, self.lines[:1]), "")
        own_heading = block.heading.text if block.heading and block.heading.at > task.section.start else ""
        self._names = [_FILE_NAME.findall(text) for text in (label, passage.prose, own_heading)]
        self._code: dict[Syntax, list[CodeLine]] = {}

    def code(self, syntax: Syntax) -> list[CodeLine]:
        if syntax not in self._code:
            self._code[syntax] = code_lines(self.lines, syntax)
        return self._code[syntax]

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
    """Return True unless the block is background, belongs to an exact edit, or may show what not to write."""
    if passage.part == "background" or not task.extent.start <= block.at < task.extent.end:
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


def unheld_items(code: PlanCode, files: FinishedFiles | None) -> list[UnheldItem]:
    """Return the task's unheld items, each block of code with the lines that its finished files lack."""
    account = code.account
    if not files or not any(item.line in code.blocks for item in account.unheld):
        return list(map(UnheldItem, account.unheld))
    listed = {listed.path for listed in files.scope.files if is_single_path(listed.path)}
    paths = sorted(path for path in listed | files.touched if not files.is_plan_or_log(path))
    known = PathsByEnd(paths)
    before, after = _TaskFiles(files.before, paths), _TaskFiles(files.after, paths)
    items = []
    for item in account.unheld:
        block = code.blocks[item.line].among(known) if item.line in code.blocks else None
        if not block or (item.kind != "block" and not block.files) or block.is_command:
            items.append(UnheldItem(item))
            continue
        lacking = after.lacking(block)
        if lacking and item.part != "interfaces" and before.has_as_written(block):
            items.append(UnheldItem(item))  # it quotes the code that the task replaces
        else:
            items.append(UnheldItem(item, [(block.text.line + at, block.text.lines[at]) for at in lacking]))
    return items


class _TaskFiles:
    """The task's files in one tree."""

    def __init__(self, tree: Tree, paths: list[str]) -> None:
        self._tree = tree
        self._paths = paths
        self._code: dict[tuple[frozenset[str], str], dict[Syntax, _SearchedCode]] = {}

    def lacking(self, block: CodeBlock) -> list[int]:
        """Return the indexes of the block's lines that no file which it may be for has."""
        lacking = self._not_as_written(block)
        for syntax, code in self._code_for(block).items():
            for statement in _statements(block.text.code(syntax) if lacking else []):
                if lacking.isdisjoint(line.at for line in statement):
                    continue
                found = [line for line in statement if code.has(line.key)]
                if len(statement) > max(len(found), 1) and code.has("".join(line.bare for line in statement)):
                    found = statement
                lacking.difference_update(line.at for line in found)
        return sorted(lacking)

    def has_as_written(self, block: CodeBlock) -> bool:
        return not self._not_as_written(block)

    def _not_as_written(self, block: CodeBlock) -> set[int]:
        texts = {at: text for at, text in enumerate(map(str.strip, block.text.lines)) if text}
        for code in self._code_for(block).values():
            texts = {at: text for at, text in texts.items() if text not in code.as_written}
        return {at for at in texts if not block.is_optional(at)}

    def _code_for(self, block: CodeBlock) -> "dict[Syntax, _SearchedCode]":
        key = (block.files, "" if block.files else block.text.language)
        if key not in self._code:
            by_syntax: dict[Syntax, list[str]] = {}
            for path in block.files or filter(block.may_be_for, self._paths):
                text = text_of(self._tree.entry(path), self._tree.blobs.read)
                by_syntax.setdefault(syntax_of(path), []).append(text or "")
            self._code[key] = {syntax: _SearchedCode(texts, syntax) for syntax, texts in by_syntax.items()}
        return self._code[key]


def _statements(lines: list[CodeLine]) -> list[list[CodeLine]]:
    """Group the lines that a formatter may have joined into one."""
    groups: list[list[CodeLine]] = [[]]
    for line in lines:
        groups[-1].append(line)
        if not line.may_join or line.key.endswith((";\0", "{\0", "}\0")):
            groups.append([])
    return groups


class _SearchedCode:
    """The lines of some files of one syntax, for asking whether any of them has a line."""

    def __init__(self, texts: list[str], syntax: Syntax) -> None:
        self._texts = texts
        self._syntax = syntax
        self.as_written = {line.strip() for text in texts for line in text.split("\n")}

    def has(self, key: str) -> bool:
        """Return True if a line is the same, or several whole lines are, as after a formatter."""
        stem = _stem(key)
        if stem in self._stems:
            return True
        if not self._tokens.issuperset(stem.split("\0")):
            return False
        text, starts, ends = self._joined
        at = -1
        for _ in range(_MOST_PLACES):
            at = text.find(stem, at + 1)
            if at < 0:
                break
            if at in starts and at + len(stem) in ends:
                return True
        return False

    @cached_property
    def _lines(self) -> list[CodeLine]:
        return [line for text in self._texts for line in _lines_of_file(text, self._syntax)]

    @cached_property
    def _stems(self) -> set[str]:
        return {_stem(line.key) for line in self._lines}

    @cached_property
    def _tokens(self) -> set[str]:
        return set("".join(line.key for line in self._lines).split("\0"))

    @cached_property
    def _joined(self) -> tuple[str, set[int], set[int]]:
        """All lines as one text, with where each starts and where each one's stem ends."""
        starts = [0, *accumulate(len(line.bare) for line in self._lines)]
        ends = {start + len(_stem(line.bare)) for start, line in zip(starts, self._lines, strict=False)}
        return "".join(line.bare for line in self._lines), set(starts), ends


@lru_cache(64)  # a file is asked about for each block, and often for several tasks
def _lines_of_file(text: str, syntax: Syntax) -> list[CodeLine]:
    return code_lines(lines_of(text), syntax)


def _stem(key: str) -> str:
    """Return a line's key without the ending that an interface may give it."""
    if not key.endswith(_ENDINGS):
        return key
    stem = key
    for ending in _ENDINGS:
        stem = stem.removesuffix(ending)
    return stem or key
