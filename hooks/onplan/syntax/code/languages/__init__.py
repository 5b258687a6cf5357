"""Which language a file is in. Each one with a grammar has a module here, which holds all that is particular to it."""

from importlib import import_module
from typing import TYPE_CHECKING, Literal

from onplan.base.paths import name_of

if TYPE_CHECKING:
    from onplan.syntax.code.language import Language

# For each extension, the module and the name of its `Language`.
_GRAMMARS = {
    **dict.fromkeys(("py", "pyi"), "python.PYTHON"),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "javascript.JAVASCRIPT"),
    **dict.fromkeys(("ts", "mts", "cts"), "javascript.TYPESCRIPT"),
    "tsx": "javascript.TSX",
    "go": "go.GO",
    "rs": "rust.RUST",
    "java": "java.JAVA",
    "json": "json.JSON",
}
# Languages with no grammar here, in which spacing seldom has a meaning. In the second kind, indentation has.
_FREE_FORM = (
    *("c", "h", "cc", "cpp", "cxx", "hh", "hpp", "m", "mm", "cs", "kt", "kts", "scala", "groovy", "gradle", "swift"),
    *("dart", "php", "zig", "sol", "proto", "graphql", "prisma", "tf", "hcl", "css", "scss", "less", "vue", "svelte"),
    *("astro", "jsonc", "json5", "toml"),
)
_INDENTED = ("py", "pyi", "yaml", "yml", "md", "markdown", "mdx")
# Languages with no grammar here, whose files are programs that a test may run.
_OTHER_PROGRAMS = (
    *("c", "h", "cc", "cpp", "cxx", "hh", "hpp", "m", "mm", "cs", "kt", "scala", "groovy", "swift", "dart", "php"),
    *("zig", "sol", "vue", "svelte", "rb", "sh", "bash", "lua", "pl", "ex", "exs", "gd"),
)

Spacing = Literal["free", "indented", "exact"]


def has_grammar(path: str) -> bool:
    return _extension(path) in _GRAMMARS


def is_program(path: str) -> bool:
    """Return True for a file of code that runs, as against data, a document or the types of other code."""
    extension = _extension(path)
    return extension in _OTHER_PROGRAMS or (extension in _GRAMMARS and extension not in ("json", "pyi"))


def language_of(path: str) -> "Language | None":
    """Return the file's language, if it has a grammar. This loads the parser."""
    module, _, name = _GRAMMARS.get(_extension(path), "").partition(".")
    return getattr(import_module(f"{__name__}.{module}"), name) if module else None


def spacing_of(path: str) -> Spacing:
    """Return how much of its spacing a formatter may change in a file, as far as can be told without parsing it."""
    extension = _extension(path)
    if extension in _INDENTED:
        return "indented"
    return "free" if extension in _FREE_FORM or extension in _GRAMMARS else "exact"


def _extension(path: str) -> str:
    _, dot, extension = name_of(path).rpartition(".")
    return extension.lower() if dot else ""
