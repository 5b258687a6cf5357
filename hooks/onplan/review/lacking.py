"""Which lines of a task's blocks its files lack, and the note for a block that is missing."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache

from onplan.base.paths import PathsByEnd, is_single_path
from onplan.base.text import lines_of, regex
from onplan.change import Tree
from onplan.daily.task_work import TaskWork
from onplan.plan.accounting import Unheld
from onplan.review.code_lines import CodeLine, Places, code_lines, confirmed, groups_of, places_of, resembling, span_of
from onplan.review.diffs import text_of
from onplan.review.model import Note, UnheldItem
from onplan.review.plan_code import BlockText, CodeBlock, PlanCode
from onplan.rules.diff_stat import ignored_among
from onplan.scope.scope import can_be_committed
from onplan.syntax.code.compare import margin_of
from onplan.syntax.code.languages import has_grammar

# An interface ends a signature in its own way, where the file goes on with a body.
_ENDING = regex(r"(?:\s*(?:\{\s*(?:\.\.\.\s*)?\}|\.\.\.|[;{:,])){0,3}\s*$")
# A block in one of these is no code of the task's, unless a file is named for it.
_NO_CODE = ("", "text", "txt", "plain", "plaintext", "mermaid", "output", "log", "markdown", "md")
_WORD = regex(r"\w{2,}")
_MOST_QUOTED_FILES = 5
_MISSING_SHARE = 0.75  # of a block's lines with words. With fewer lacking, it is there in another form


class PlannedCode:
    """Compares a task's blocks with its finished files, and with those at the `tip` of the range."""

    def __init__(self, code: PlanCode, work: TaskWork, tip: str) -> None:
        self._code = code
        self._work = work
        listed = {listed.path for listed in work.scope.files if is_single_path(listed.path)}
        paths = sorted(path for path in listed | work.touched if not work.is_plan_or_log(path))
        self._paths = paths
        self._known = PathsByEnd(paths)
        self._before, self._after = _TaskFiles(work.before, paths), _TaskFiles(work.after, paths)
        self._at_tip = self._after if tip == work.last else _TaskFiles(work.tree_at(tip), paths)

    def compared(self, item: Unheld) -> UnheldItem:
        """Return the item with the lines of its block that the finished files lack, if it has a block of their code."""
        if not (block := self._block_of(item)):
            return UnheldItem(item)
        lacking = self._after.lacking(block)
        if lacking and item.part != "interfaces" and self._before.has_as_written(block):
            return UnheldItem(item)  # it quotes the code that the task replaces
        if item.part == "interfaces":
            lacking = [at for at in lacking if not block.text.is_a_comment(at)]
        if lacking and self._quotes_another_file(block):
            return UnheldItem(item)
        return UnheldItem(item, [(block.text.line + at, block.text.lines[at]) for at in lacking])

    def missing(self, unheld: UnheldItem) -> Iterator[Note]:
        """Yield a note if the item is a block that the task asks for, and that none of its files has."""
        block = self._block_of(unheld.item)
        if not block or not unheld.lacking or not block.text.may_dictate:
            return
        with_words = _lines_with_words(block)
        lacking = with_words.intersection(line - block.text.line for line, _ in unheld.lacking)
        if len(lacking) > _MISSING_SHARE * len(with_words):
            lacking.intersection_update(self._at_tip.lacking(block))
            lacking = {at for at in lacking if not self._changed_lines.has_like(block.text.lines[at])}
        if len(lacking) > _MISSING_SHARE * len(with_words) and not self._is_for_an_ignored_file(block):
            where = " or ".join(sorted(block.files)[:3]) or "any of the task's files"
            note = Note("missing", self._work.task.plan, block.text.line, f"this block of the plan is not in {where}")
            yield note._replace(quoted=[block.text.lines[at] for at in sorted(lacking)])

    @cached_property
    def _changed_lines(self) -> "_LinesByWord":
        """The lines that the task adds, which may be a block in other terms, and those that it takes away."""
        lines: set[str] = set()
        for path in self._paths:
            lines |= self._before.file(path).as_written ^ self._after.file(path).as_written
        return _LinesByWord(lines)

    def _quotes_another_file(self, block: CodeBlock) -> bool:
        """Return True if the block is introduced by a file that is not the task's, and that has most of it."""
        names = [] if block.files else [name for name in block.text.names if can_be_committed(name)]
        with_words = _lines_with_words(block)
        for file in map(self._before.file, names[:_MOST_QUOTED_FILES]):
            if 2 * sum(file.by_word.has_like(block.text.lines[at]) for at in with_words) > len(with_words):
                return True
        return False

    def _is_for_an_ignored_file(self, block: CodeBlock) -> bool:
        after = self._work.after
        return bool(
            ignored_among([path for path in block.files if not after.entry(path)], self._work.scope, after.entry)
        )

    def _block_of(self, item: Unheld) -> CodeBlock | None:
        if item.line not in self._code.blocks:
            return None
        block = self._code.blocks[item.line].among(self._known)
        if block.is_command or not (block.files or (item.kind == "block" and block.text.language not in _NO_CODE)):
            return None
        return block


class _TaskFiles:
    """The task's files in one tree."""

    def __init__(self, tree: Tree, paths: list[str]) -> None:
        self._tree = tree
        self._paths = paths
        self.file = cache(self._read)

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
        return list(map(self.file, sorted(block.files) or filter(block.may_be_for, self._paths)))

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
    def by_word(self) -> "_LinesByWord":
        return _LinesByWord(self.as_written)

    @cached_property
    def _code(self) -> list[CodeLine]:
        return code_lines(self._lines, is_parsed=True)

    @cached_property
    def _places(self) -> Places:
        return places_of(self._code)

    def as_formatted(self, block: BlockText, wanted: set[int]) -> set[int]:
        """Return the indexes of those wanted lines that the file has in another layout."""
        planned = block.code(is_parsed=True)
        spans = []
        trials = []
        for group in groups_of(list(resembling(planned, self._code, self._places))):
            in_block = span_of(planned, group[0].in_plan, group[-1].plan_end)
            in_file = span_of(self._code, group[0].in_file, group[-1].file_end)
            if not wanted.isdisjoint(range(in_block.start, in_block.stop)):
                spans.append(range(in_block.start, in_block.stop))
                trials.append((in_file, _in_place_of(block.lines[in_block], self._lines[in_file])))
        results = confirmed(self._lines, self.path, trials)
        return {at for span, is_there in zip(spans, results, strict=True) if is_there for at in span}


_searched_file = lru_cache(64)(_SearchedFile)  # a file is asked about for each block, and often for several tasks


class _LinesByWord:
    """Some lines, for asking whether one of them has all the words of a planned line."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._with_word: dict[str, set[int]] = {}
        for number, line in enumerate(lines):
            for word in _WORD.findall(line):
                self._with_word.setdefault(word, set()).add(number)

    def has_like(self, line: str) -> bool:
        having = sorted((self._with_word.get(word, set()) for word in _WORD.findall(line)), key=len)
        return bool(having and set.intersection(*having))


def _lines_with_words(block: CodeBlock) -> set[int]:
    """Return the indexes of the lines by which a block can be known: no bracket, comment or elision."""
    with_words = (at for at, line in enumerate(block.text.lines) if _WORD.search(line))
    return {at for at in with_words if not block.is_optional(at) and not block.text.is_a_comment(at)}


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
