"""What is left of source text once everything that a formatter may change is taken out."""

from onplan.base.paths import name_of
from onplan.base.text import regex

_TOKEN = regex(r'"(?:[^"\\\n]|\\.){0,2000}+"|\w+|//|\S')
_ONE_IMPORT = (
    r"(?:[ \t]*#\[[^\n]*\]\n){0,3}+[ \t]*(?:"  # an attribute travels with its item
    r"(?:pub(?:\([\w :]{1,60}\))? )?(?:use|mod|extern crate|using) [\w:.*{}, \n\\=#]{1,2000};"
    r"|(?:from [\w.]+ )?import (?:[^\n({]*+|[^\n({]*+[({][^(){}]{0,2000}[)}][^\n]*)"
    r'|#include [<"][^\n]*|(?<=\t)(?:\w+ )?"[\w./-]+"'  # the last is a line of Go's import block
    r")[ \t]*\n"
)
_IMPORT = regex(rf"(?m)^{_ONE_IMPORT}")
_IMPORTS = regex(rf"(?m)^{_ONE_IMPORT}(?:\n{{0,2}}{_ONE_IMPORT})++")
_INDENTED = (".py", ".pyi", ".yaml", ".yml", ".mk", "makefile", ".hs", ".nim", ".coffee", ".pug", ".sass", ".gd", ".fs")
_HASH_COMMENTS = (".py", ".pyi", ".yaml", ".yml", ".toml", ".sh", ".bash", ".rb", ".mk", "makefile", ".gd", ".nim")
_PROSE = (".md", ".txt", ".rst", ".html", ".xml")


def essence(text: str, path: str, is_fragment: bool = False) -> str:
    """The text's tokens, each closed by NUL, without white space and trailing commas.

    Kept: white space in a string, the line end that closes a comment, and the indentation of a statement in a
    language that gives it meaning. A fragment is to be found within a whole, so its last comma and line end go too.
    """
    name = name_of(path).lower()
    has_indentation = name.endswith(_INDENTED)
    comment = "" if name.endswith(_PROSE) else "#" if name.endswith(_HASH_COMMENTS) else "//"
    kept: list[str] = []
    depth = 0
    for line in text.split("\n"):
        found = _TOKEN.findall(line)
        if has_indentation and found and not depth and (kept or not is_fragment):
            kept.append("\n" + line[: len(line) - len(line.lstrip())])
        code = found[: found.index(comment)] if comment in found else found
        for token in code:
            if token in ")]}>":
                depth = max(depth - (token != ">"), 0)
                if kept and kept[-1] == ",":
                    kept.pop()
            elif token in "([{":
                depth += 1
            kept.append(token)
        if code is not found:
            kept += [*found[len(code) :], "\n"]
    while is_fragment and kept and kept[-1] in (",", "\n"):
        kept.pop()
    return "\0" + "".join(token + "\0" for token in kept)


def with_imports_as_in(text: str, model: str) -> str:
    """The text, with each run of import or module lines that only a sort sets apart from the model's put back."""
    orders = {_as_set(run[0]): run[0] for run in _IMPORTS.finditer(model)}
    return _IMPORTS.sub(lambda run: orders.get(_as_set(run[0]), run[0]), text) if orders else text


def _as_set(run: str) -> tuple[str, ...]:
    return tuple(sorted(essence(item, "") for item in _IMPORT.findall(run)))
