"""The lines of a block that the task's files lack, for the blocks that no rule holds."""

from functools import cached_property, lru_cache
from itertools import accumulate

from onplan.base.paths import PathsByEnd, is_single_path
from onplan.change import Tree
from onplan.checks.text import lines_of
from onplan.workflow.completion import FinishedFiles
from onplan.workflow.review.code_lines import CodeLine, Syntax, code_lines, syntax_of
from onplan.workflow.review.diffs import text_of
from onplan.workflow.review.model import UnheldItem
from onplan.workflow.review.plan_code import CodeBlock, PlanCode

# An interface ends a signature in its own way, where the file goes on with a body.
_ENDINGS = ("{\0.\0.\0.\0}\0", ".\0.\0.\0", "{\0}\0", ";\0", "{\0", ":\0", ",\0")
_MOST_PLACES = 50


class _Code:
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
            if (at := text.find(stem, at + 1)) < 0 or (at in starts and at + len(stem) in ends):
                break
        return at in starts and at + len(stem) in ends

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
    if not key.endswith(_ENDINGS):
        return key
    stem = key
    for ending in _ENDINGS:
        stem = stem.removesuffix(ending)
    return stem or key


class _Files:
    """The task's files in one tree."""

    def __init__(self, tree: Tree, paths: list[str]) -> None:
        self._tree = tree
        self._paths = paths
        self._code: dict[tuple[frozenset[str], str], dict[Syntax, _Code]] = {}

    def lacking(self, block: CodeBlock) -> list[int]:
        """Return the indexes of the block's lines that no file which it may be for has."""
        lacking = self._not_as_written(block)
        for syntax, code in self._code_for(block).items():
            for statement in _statements(block.text.code(syntax) if lacking else []):
                if lacking.isdisjoint(line.at for line in statement):
                    continue
                found = [line for line in statement if code.has(line.key)]
                if len(found) < len(statement) > 1 and code.has("".join(line.bare for line in statement)):
                    found = statement
                lacking.difference_update(line.at for line in found)
        return sorted(lacking)

    def has_as_written(self, block: CodeBlock) -> bool:
        return not self._not_as_written(block)

    def _not_as_written(self, block: CodeBlock) -> set[int]:
        texts = {at: text for at, line in enumerate(block.text.lines) if (text := line.strip())}
        for code in self._code_for(block).values():
            texts = {at: text for at, text in texts.items() if text not in code.as_written}
        return {at for at in texts if not block.is_optional(at)}

    def _code_for(self, block: CodeBlock) -> dict[Syntax, _Code]:
        key = (block.files, "" if block.files else block.text.language)
        if key not in self._code:
            by_syntax: dict[Syntax, list[str]] = {}
            for path in block.files or filter(block.may_be_for, self._paths):
                text = text_of(self._tree.entry(path), self._tree.blobs.read)
                by_syntax.setdefault(syntax_of(path), []).append(text or "")
            self._code[key] = {syntax: _Code(texts, syntax) for syntax, texts in by_syntax.items()}
        return self._code[key]


def _statements(lines: list[CodeLine]) -> list[list[CodeLine]]:
    """Group the lines that a formatter may have joined into one."""
    groups: list[list[CodeLine]] = [[]]
    for line in lines:
        groups[-1].append(line)
        if not line.may_join or line.key.endswith((";\0", "{\0", "}\0")):
            groups.append([])
    return groups


def unheld_items(code: PlanCode, files: FinishedFiles | None) -> list[UnheldItem]:
    """Return the task's unheld items, each block of code with the lines that its finished files lack."""
    account = code.account
    if not files or not any(item.line in code.blocks for item in account.unheld):
        return list(map(UnheldItem, account.unheld))
    listed = {listed.path for listed in files.scope.files if is_single_path(listed.path)}
    paths = sorted(path for path in listed | files.touched if not files.is_record(path))
    known, before, after = PathsByEnd(paths), _Files(files.before, paths), _Files(files.after, paths)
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
