"""The paths that stand among an entry's words, as in "Modify: `a.py`, and the tests in `tests/t.py`".

They are on the list, whatever words come before them. What happens to them is not known, so they are allowed and not
required. A note grants nothing: text in brackets, after a dash or a colon, or in a further sentence.
"""

from collections.abc import Iterator, Mapping

from onplan.base.paths import expand_braces, folder_of, is_absolute, is_single_path, leaves_repository, name_of
from onplan.plan.contract import Contract, Listed
from onplan.plan.file_list.entry import ListEntry, path_at
from onplan.plan.file_list.labels import read_label, read_note
from onplan.plan.file_list.path_words import has_extension, looks_like_path, without_suffix
from onplan.plan.file_list.tokens import Token

_RULING_OUT = ("not", "never", "no", "nor", "except", "without", "than", "instead", "unlike", "leave", "leaving")
_LONGEST_EXTENSION = 8


def add_mentions(contract: Contract, entry: ListEntry, taken: Mapping[int, str | None] | None = None) -> bool:
    """Add the paths of the entry's own sentence, and return whether it has any.

    `taken` has those that are listed already, by their position in the body, each with the meaning of its label.
    """
    taken, count = taken or {}, len(contract.files)
    for n, path in _mentions(entry, taken):
        before = max((position for position in taken if position < n), default=None)
        beside = path_at(entry.body, before, is_expected=True) if before is not None else None
        contract.files += [_listed(name, beside, entry) for name in expand_braces(path, entry.line)]
        contract.use(entry.line, without_suffix(entry.body[n].text), "scope")
    return len(contract.files) > count


def _mentions(entry: ListEntry, taken: Mapping[int, str | None]) -> Iterator[tuple[int, str]]:
    """Yield the position and the text of each path that is not yet taken, and not ruled out by the words around it."""
    is_open, is_new_clause = True, not taken
    for n, (kind, text) in enumerate(entry.body):
        if n in taken:
            is_open, is_new_clause = taken[n] not in ("read", "forbid"), False
        elif _ends_the_grant(kind, text):
            is_open = False
        elif kind == "join" or text == ";":
            is_new_clause = True
        elif is_open and (path := _mention_at(entry.body, n, is_new_clause)):
            yield n, path


def _mention_at(body: list[Token], n: int, is_new_clause: bool) -> str | None:
    """Return the path that token `n` is. A folder needs a clause of its own: in "`a.py` in `src/`", it is a place."""
    path = path_at(body, n, is_expected=False)
    if not path or is_absolute(path) or leaves_repository(path) or _is_left_alone(body, n):
        return None
    is_wanted = _is_a_file(path) if is_single_path(path) else is_new_clause and "/" in path
    return path if is_wanted else None


def _ends_the_grant(kind: str, text: str) -> bool:
    """Return True where a note starts, and for a word after which paths are named to be left alone."""
    if kind == "word":
        return text.lower() in _RULING_OUT or text.lower().endswith(("n't", "n’t"))
    return kind in ("dash", "colon") or (kind == "stop" and text != ";")


def _is_left_alone(body: list[Token], n: int) -> bool:
    """Return True if what follows a path says that it does not change, as "(read only)" and "stays as it is" do."""
    following = body[n + 1 : n + 6]
    words: list[str] = []
    for kind, text in following:
        if kind == "note":
            words = words or [text]
        if kind != "word":
            break
        words.append(text)
    is_under_reading_label = n > 1 and body[n - 2].text == ";" and read_label(body[n - 1].text).meaning == "read"
    return is_under_reading_label or read_note(" ".join(words)).meaning in ("read", "forbid")


def _is_a_file(path: str) -> bool:
    """Return False for most symbols and routes, such as `Store.load` and `api/users`."""
    if not has_extension(path):
        return looks_like_path(name_of(path))
    extension = path.rpartition(".")[2]
    return "/" in path or (extension.islower() and len(extension) <= _LONGEST_EXTENSION)


def _listed(path: str, beside: str | None, entry: ListEntry) -> Listed:
    """A bare name may be meant beside the path before it. Under "Copy", it is given if the source has such a file."""
    whole = (entry.folder or folder_of(beside or "")) + path if "/" not in path else path
    listed = Listed(whole, "any", False, entry.line, path if beside else None, beside, is_mention=True)
    if not entry.source or not entry.source.endswith("/") or not is_single_path(path):
        return listed
    return listed._replace(required=not entry.label.is_conditional, given=entry.source, is_given_if_there=True)
