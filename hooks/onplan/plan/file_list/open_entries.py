"""Tells an entry that leaves its list open, such as "Modify: every file that calls `old_total()`"."""

from collections.abc import Iterator

from onplan.plan.file_list.entry import ListEntry, path_at
from onplan.plan.file_list.tokens import Token

_CHANGES = ("create", "modify", "any")
_SOME = ("every", "all", "any", "each", "other", "others", "etc", "etc.", "...", "…")
_SOME_UNSPACED = ("所有", "全部", "其他", "等")


def leaves_list_open(entry: ListEntry) -> bool:
    """Return True if the entry is for files that it describes and does not name.

    Under a label that changes files, that is any entry with no path. Elsewhere it takes a word such as "every".
    """
    if entry.first_path is None and entry.label.meaning in _CHANGES and entry.body:
        return True
    return entry.label.meaning != "delete" and any(map(_is_for_unnamed_files, _clauses(entry.body)))


def _clauses(body: list[Token]) -> Iterator[list[Token]]:
    """Yield the parts between commas and "and", up to where an explanation starts."""
    clause: list[Token] = []
    for token in body:
        if token.kind in ("dash", "colon", "stop"):
            break
        if token.kind == "join":
            yield clause
            clause = []
        elif token.kind != "note":
            clause.append(token)
    yield clause


def _is_for_unnamed_files(clause: list[Token]) -> bool:
    if not clause or clause[0].kind != "word":
        return False
    word = clause[0].text.lower()
    names_a_path = any(path_at(clause, n, is_expected=False) for n in range(len(clause)))
    return (word in _SOME or word.startswith(_SOME_UNSPACED)) and not names_a_path
