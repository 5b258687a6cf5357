"""Adds what one entry says to a contract: allowed paths, forbidden paths, or a report that it was not understood."""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import expand_braces, is_single_path, name_of
from onplan.base.text import regex
from onplan.plan.contract import Contract, Listed
from onplan.plan.file_list.entry import ListEntry, path_at
from onplan.plan.file_list.entry_paths import add_mentions, add_paths
from onplan.plan.file_list.words import Token, tokens, understood_words, without_paths, without_suffix

_NONE = regex(
    r"(?i)[\s(（*_`]*(?:none\b|n/a\b|nothing\b|no\b.{0,40}?\b(?:files?|edits?|changes?|modifications?)\b"
    r"|(?:verification|validation|review) only|[无無]|不新增|不修改|[-—–]?\s*$)"
)
_CLOSES = regex(
    r"(?i)\bother (?:\w+ ){0,2}(?:file|path|crate|package|folder|director)|其他|其它|其余"
    r"|(?:\b(?:any|every|no)thing else|\bthe rest|\b(?:any|all) others?(?! \w))\b(?! (?:in|of) (?:`|this|that|it\b))"
)
_WHAT_IS_GIVEN = "given new version versions test tests fixture fixtures"  # these say nothing that could be untrue
_ONLY_INFORMS = ("read", "reference", "references", "see")  # these ask nothing of the commit
_EXCEPTIONS = ("except", "but", "besides", "than", "instead")
_CHANGES = ("create", "modify", "any")
_SOME = ("every", "all", "any", "each", "other", "others", "etc", "etc.", "...", "…")
_SOME_UNSPACED = ("所有", "全部", "其他", "等")


def add_entry(contract: Contract, entry: ListEntry, has_children: bool = False) -> None:
    """Add what an entry says to the contract. One with entries nested in it may be only a label for them."""
    meaning = entry.label.meaning
    _record_label(contract, entry)
    if meaning == "forbid":
        _add_forbidden(contract, entry)
    elif meaning == "read":  # a list of nothing but files to read is an empty list, not an unreadable one
        contract.says_none |= entry.first_path is not None and bool(entry.own_label) and not entry.is_note
    elif _is_only_a_remark(entry):
        return
    elif _says_none(entry) and not has_children:
        contract.says_none = True
        contract.use(entry.line, "none nothing no changes n/a", "scope")
        _close_if_told(contract, entry)
    else:
        _add_allowed(contract, entry, has_children)
    if len(contract.files) + len(contract.forbidden) > limits.LISTED_PATHS:
        raise InputError(f"the file list is past the limit of {limits.LISTED_PATHS} paths", entry.line)


def _add_allowed(contract: Contract, entry: ListEntry, has_children: bool) -> None:
    """Add an entry that is for files to change."""
    if _lists_paths(entry):
        add_paths(contract, entry)
    elif not add_mentions(contract, entry, {}) and not has_children and not _is_test_beside_the_code(entry):
        contract.unread.append(entry.fault("names no path that can be read"))
    if not has_children and _leaves_list_open(entry):
        contract.open_line = contract.open_line or entry.line


def _record_label(contract: Contract, entry: ListEntry) -> None:
    """Record where the entry is, and which words of its label are used."""
    meaning = entry.label.meaning
    contract.entry_lines.add(entry.line)
    if meaning in ("read", "forbid"):
        contract.left_alone_lines.add(entry.line)
    elif meaning == "copy" and not entry.is_note:
        contract.use(entry.line, _WHAT_IS_GIVEN, "given-files")
    if entry.label.text in _ONLY_INFORMS:
        paths = (token.text for n, token in enumerate(entry.body) if path_at(entry.body, n, is_expected=False))
        contract.use(entry.line, " ".join([entry.label.text, *paths]), "scope")
    elif meaning in (None, "read", "forbid") or _is_only_a_remark(entry):
        return
    elif entry.has_known_label or entry.source:
        contract.use(entry.line, " ".join([understood_words(entry.label_words), *entry.label_paths]), "scope")


def _is_only_a_remark(entry: ListEntry) -> bool:
    """Return True for a note on the entry above, unless it starts with a label and a path, or is only whole paths."""
    if not entry.is_note:
        return False
    is_whole_path = entry.is_bare_paths and "/" in entry.body[0].text
    return not (is_whole_path or (entry.first_path == 0 and entry.has_known_label))


def _says_none(entry: ListEntry) -> bool:
    """Return True for an entry such as "none" or "Modify: no files"."""
    if entry.first_path == 0:
        return False
    return bool(_NONE.match(entry.text) or (entry.body and _NONE.match(" ".join(text for _, text in entry.body[:9]))))


def _lists_paths(entry: ListEntry) -> bool:
    """Return True if the entry starts with a path, or has one further on and a label that says what it is for."""
    if entry.first_path is None:
        return False
    return entry.first_path == 0 or bool(entry.label.meaning) or entry.label.is_conditional


def _is_test_beside_the_code(entry: ListEntry) -> bool:
    """Return True for "Test: inline" or "Test: in the same file", which needs no path."""
    return entry.label.meaning == "test" and ("inline" in entry.text or "same " in entry.text)


def _close_if_told(contract: Contract, entry: ListEntry) -> bool:
    """Close the list if the entry speaks of "any other file", and return whether it does.

    "Any other source file" leaves room for a lock file, which is none.
    """
    if closing := _CLOSES.search(without_paths(entry.text)):
        contract.use(entry.line, closing[0], "scope")
        is_of_source = "source" in closing[0].lower() or "code" in closing[0].lower()
        contract.admits_lock_files = is_of_source and (contract.admits_lock_files or not contract.is_closed)
        contract.is_closed = True
        contract.closing_line = entry.line
    return bool(closing)


def _add_forbidden(contract: Contract, entry: ListEntry) -> None:
    """Forbid the entry's paths, up to an exception or an explanation."""
    closes = _close_if_told(contract, entry)
    if entry.own_label and entry.own_label.meaning == "forbid":
        contract.use(entry.line, f"do not don't never touch forbidden {understood_words(entry.label_words)}", "scope")
    body: list[Token] = []
    for token in entry.body:  # "any other file (`a.rs` in particular)" names files; other notes only explain
        body += tokens(token.text) if token.kind == "note" and closes else [token]
    for n, token in enumerate(body):
        if token.text.lower() in _EXCEPTIONS or (token.kind == "dash" and n and not closes):
            break
        if path := _forbidden_path(body, n):
            contract.use(entry.line, without_suffix(token.text), "scope")
            contract.forbidden += [Listed(name, "any", False, entry.line) for name in expand_braces(path, entry.line)]


def _forbidden_path(body: list[Token], n: int) -> str | None:
    """Return the path or pattern that token `n` forbids, going by the word before it."""
    before = body[n - 1].text if n else ""
    is_a_place = body[n].kind == "span" and before in ("in", "under", "of", "inside")
    path = path_at(body, n, is_expected=is_a_place or n == 0)
    if not path:
        return None
    if is_a_place:
        place = path if "." in name_of(path) else path.rstrip("/") + "/"
        return None if is_single_path(place) else place  # "the loop in `a.py`" forbids only a part of the file
    # In "any other crate's `Cargo.toml`", the task's own may well be on the list.
    is_anothers = before.endswith(("'s", "’s")) and "other" in (text for _, text in body[max(n - 4, 0) : n])
    is_in_any_folder = (is_anothers or before.lower() in ("any", "every")) and "/" not in path
    return "**/" + path if is_in_any_folder else path


def _leaves_list_open(entry: ListEntry) -> bool:
    """Return True for an entry that describes files and does not name them, as "every caller of `total()`" does.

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
