"""The blocks of code in a task's text: which files each may be for, and which of its lines those files lack."""

from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, is_single_path, name_of
from onplan.base.text import lines_of, regex
from onplan.change import Tree
from onplan.daily.evidence import FinishedFiles
from onplan.plan.accounting import Account, Passage
from onplan.plan.items import FencedBlock
from onplan.plan.model import Task
from onplan.review.code_lines import CodeLine, code_lines, confirmed, groups_of, resembling, span_of
from onplan.review.diffs import text_of
from onplan.review.model import UnheldItem
from onplan.syntax.code.compare import margin_of
from onplan.syntax.code.languages import has_grammar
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
_ENDING = regex(r"(?:\s*(?:\{\s*(?:\.\.\.\s*)?\}|\.\.\.|[;{:,])){0,3}\s*$")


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
        self._code: dict[bool, list[CodeLine]] = {}

    def code(self, is_parsed: bool) -> list[CodeLine]:
        if is_parsed not in self._code:
            self._code[is_parsed] = code_lines(self.lines, is_parsed)
        return self._code[is_parsed]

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
        self._file = cache(self._read)

    def lacking(self, block: CodeBlock) -> list[int]:
        """Return the indexes of the block's lines that no file which it may be for has, whatever its indentation."""
        files = self._files_for(block)
        lacking = self._not_as_written(block)
        for file in files:
            lacking = {at for at in lacking if _stem(block.text.lines[at].strip()) not in file.stems}
        for file in files:
            if lacking and has_grammar(file.path):
                lacking -= file.as_formatted(block.text, lacking)
        return sorted(lacking)

    def has_as_written(self, block: CodeBlock) -> bool:
        return not self._not_as_written(block)

    def _not_as_written(self, block: CodeBlock) -> set[int]:
        texts = {at: text for at, text in enumerate(map(str.strip, block.text.lines)) if text}
        for file in self._files_for(block):
            texts = {at: text for at, text in texts.items() if text not in file.as_written}
        return {at for at in texts if not block.is_optional(at)}

    def _files_for(self, block: CodeBlock) -> "list[_SearchedFile]":
        return list(map(self._file, sorted(block.files) or filter(block.may_be_for, self._paths)))

    def _read(self, path: str) -> "_SearchedFile":
        return _searched_file(path, text_of(self._tree.entry(path), self._tree.blobs.read) or "")


class _SearchedFile:
    """One file, for asking whether it has a block's lines."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._lines = lines_of(text)
        self.as_written = {line.strip() for line in self._lines}

    @cached_property
    def stems(self) -> set[str]:
        return set(map(_stem, self.as_written))

    @cached_property
    def _code(self) -> list[CodeLine]:
        return code_lines(self._lines, is_parsed=True)

    def as_formatted(self, block: BlockText, wanted: set[int]) -> set[int]:
        """Return the indexes of those wanted lines that the file has in another layout."""
        planned = block.code(is_parsed=True)
        spans = []
        trials = []
        for group in groups_of(list(resembling(planned, self._code))):
            in_block = span_of(planned, group[0].in_plan, group[-1].plan_end)
            in_file = span_of(self._code, group[0].in_file, group[-1].file_end)
            if not wanted.isdisjoint(range(in_block.start, in_block.stop)):
                spans.append(range(in_block.start, in_block.stop))
                trials.append((in_file, _in_place_of(block.lines[in_block], self._lines[in_file])))
        results = confirmed(self._lines, self.path, trials)
        return {at for span, is_there in zip(spans, results, strict=True) if is_there for at in span}


_searched_file = lru_cache(64)(_SearchedFile)  # a file is asked about for each block, and often for several tasks


def _in_place_of(planned: list[str], actual: list[str]) -> list[str]:
    """Return the planned lines with the first indentation and the last ending of the file's."""
    lines = [margin_of(actual[0]) + planned[0].lstrip(), *planned[1:]]
    lines[-1] = _stem(lines[-1]) + actual[-1].removeprefix(_stem(actual[-1]))
    return lines


def _stem(line: str) -> str:
    """Return a line without the ending that an interface may give it."""
    ending = _ENDING.search(line, max(len(line) - 30, 0))
    stem = line[: ending.start()] if ending else line
    return stem if stem.strip() else line
