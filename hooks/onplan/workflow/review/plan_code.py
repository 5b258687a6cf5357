"""The blocks of code in a task's text that may dictate lines, and the files that each may be for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, name_of
from onplan.base.text import regex
from onplan.plan.accounting.passages import Passage
from onplan.plan.file_list.path_words import PATH_LIKE
from onplan.plan.model import Task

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
_LAST_SENTENCE = regex(r"(?<=[.!?。])[*_]{0,2} ")
_COMMENT_MARKS = ("#", "//", "/*", "<!--", "--", "{/*")
_ELISION = regex(r"(?i)\.\.\.|…|\b(?:existing|unchanged|rest of)\b")


class CodeBlock(NamedTuple):
    """A block of the plan. Its lines are given by their index in it."""

    plan: str
    line: int  # of its first line of code, in the plan
    language: str
    lines: list[str]
    elisions: frozenset[int]  # lines such as `# ...`, which stand for code that is not shown
    has_label: bool  # its first line is a comment that names its file
    files: frozenset[str]  # those that the plan names for it

    def is_optional(self, at: int) -> bool:
        return at in self.elisions or (self.has_label and at == 0)

    @property
    def is_command(self) -> bool:
        """Whether it is in a shell's language, and no script is named for it."""
        is_shell = self.language in _SHELLS
        return is_shell and not any(_extension(path) in _EXTENSIONS[self.language] for path in self.files)

    def may_be_for(self, path: str) -> bool:
        if self.files:
            return path in self.files
        return self.language not in _EXTENSIONS or _extension(path) in _EXTENSIONS[self.language]


def _extension(path: str) -> str:
    return name_of(path).rpartition(".")[2]


def dictating_blocks(task: Task, passages: Iterable[Passage], paths: Iterable[str]) -> Iterator[CodeBlock]:
    """Yield the blocks that ask for their code to be written. `paths` are the files that the task lists or changes.

    Background only quotes code, and the blocks of an exact edit are spent on that edit.
    """
    of_edits = {text.strip() for edit in task.contract.edits for text in (edit.before, edit.after)}
    known = PathsByEnd(paths)
    for passage in passages:
        block = passage.block
        if not block or block.fence.language == "onplan" or passage.part == "background":
            continue
        is_own = task.head.extent.start <= block.at < task.head.extent.end
        is_warning = _MAY_BE_A_WARNING.search(_LAST_SENTENCE.split(passage.prose)[-1])
        if is_own and not is_warning and not (of_edits and block.code.strip() in of_edits):
            yield code_block(task, passage, known)


def code_block(task: Task, passage: Passage, known: PathsByEnd) -> CodeBlock:
    """Return the block of a passage. Its file is named by its first line, else its introduction, else its heading."""
    assert passage.block
    block = passage.block
    lines, language = block.code.split("\n")[:-1], block.fence.language
    if language in ("diff", "patch"):
        lines = list(map(_after_the_diff, lines))
    labelled = _named(lines[0], known) if lines and _is_label(lines[0]) else frozenset()
    heading = block.heading.text if block.heading and block.heading.at > task.section.start else ""
    files = labelled or _named(passage.prose, known) or _named(heading, known)
    elisions = frozenset(at for at, line in enumerate(lines) if _is_elision(line.strip()))
    return CodeBlock(task.plan, block.at + 2, language, lines, elisions, bool(labelled), files)


def _after_the_diff(line: str) -> str:
    """Return a line of a diff as the new file has it. A line that is not there is blank."""
    if line.startswith("@@"):
        return "..."
    return "" if line.startswith(("-", "+++ ", "diff ", "index ")) else line[1:]


def _is_label(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT_MARKS) and not line.lstrip().startswith(("#!", "#include", "#["))


def _is_elision(text: str) -> bool:
    return text in ("...", "…", "...,") or (text.startswith(_COMMENT_MARKS) and bool(_ELISION.search(text)))


def _named(text: str, known: PathsByEnd) -> frozenset[str]:
    words = (word for word in PATH_LIKE.findall(text) if "." in word or "/" in word or word[0].isupper())
    return frozenset(path for word in words for path in known.with_tail(word.removeprefix("./")))
