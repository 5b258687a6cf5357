"""One entry of a file list, cut into its label and its body."""

from functools import lru_cache
from itertools import takewhile

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import name_of
from onplan.plan.contract import Fault
from onplan.plan.file_list.words import (
    Label,
    Token,
    clean_path,
    has_extension,
    is_verb,
    looks_like_path,
    read_label,
    read_note,
    tokens,
    without_paths,
)

_SOURCE_WORDS = ("from", "从", "從")
_NO_LABEL = Label(None)


class ListEntry:
    """An entry, cut into its label and its body. What it leaves open, the entry or label `above` it supplies."""

    def __init__(self, text: str, line: int, above: "ListEntry | None" = None) -> None:
        if len(text) > limits.LIST_LINE_LENGTH:
            raise InputError(f"a line of the list is past the limit of {limits.LIST_LINE_LENGTH} characters", line)
        self.text = text
        self.line = line
        label, self.body = _label_and_body(text)
        self.label_words = " ".join(word for kind, word in label if kind == "word")
        self.own_label = read_label(self.label_words) if label else None
        self.label_paths: list[str] = []  # the words for its source and its folder, where it gives them itself
        self.label = self.own_label or _NO_LABEL  # with what its notes and `above` add
        self.source: str | None = None  # the file or folder that it is copied from
        self.folder = _folder_in(label)  # that all its paths are in
        self.is_note = False  # it is nested in an entry that has a path, so it is a remark on that
        if self.folder:
            self.label_paths.append(self.folder)
        if self.label.meaning == "copy" or "given" in without_paths(self.label.text):
            self._take_source(label)
        if any(kind == "note" and read_note(note).is_conditional for kind, note in label):
            self.label = self.label._replace(is_conditional=True)
        if above:
            self._inherit(above)
        self.first_path = _first_path(self.body)  # its position in `body`

    @property
    def has_known_label(self) -> bool:
        return bool(self.own_label and self.own_label.meaning)

    @property
    def is_bare_paths(self) -> bool:
        """Whether its body, up to any dash or colon, is only paths and bracketed notes, with no running prose."""
        if self.first_path != 0:
            return False
        own = list(takewhile(lambda token: token.kind not in ("dash", "colon"), self.body))
        paths = [path_at(own, n, is_expected=True) for n, token in enumerate(own) if token.kind in ("span", "word")]
        return all(paths) and looks_like_path(paths[0] or "")

    def fault(self, problem: str) -> Fault:
        """Return the warning that the entry was not understood."""
        fix = "Write it as a label and paths in backticks, as in: Modify: `src/a.py`."
        return Fault(f'the entry "{self.text[:100]}" {problem}', fix, self.line, "warning")

    def _take_source(self, label: list[Token]) -> None:
        """Read the path after "from", in the label or else in the body. It is cut out of the body."""
        at = _position_after_from(label)
        if at is not None and self._set_source(label[at]):
            return
        at = _position_after_from(self.body)
        if at is None and self.body and self.label.text.endswith(_SOURCE_WORDS):
            at = 0
        if at is None or not self._set_source(self.body[at]):
            return
        if at > 1:  # "`a.py` from `given/`"
            self.body = self.body[: at - 1]
        else:  # "from `given/` to `a.py`"
            self.body = [token for token in self.body[at + 1 :] if token.kind != "colon" and token.text != "to"]

    def _set_source(self, token: Token) -> bool:
        """Take the token as the source if it is a path, and return whether it is."""
        if source := clean_path(token.text):
            self.source = source if has_extension(source) else source.rstrip("/") + "/"
            self.label = self.label._replace(meaning="copy")
            self.label_paths.append(f"{token.text} (the same path under it)")
        return bool(source)

    def _inherit(self, above: "ListEntry") -> None:
        """Take from `above` what this entry leaves open. Under "Read:" or "Do not touch:", its own label is void."""
        self.source = self.source or above.source
        self.folder = self.folder or above.folder
        self.is_note = above.is_note or above.first_path is not None
        is_conditional = self.label.is_conditional or above.label.is_conditional
        is_ruled_out = above.label.meaning in ("read", "forbid") and above.first_path is None
        if above.label.meaning and (is_ruled_out or not self.label.meaning or self._only_describes_a_copy(above)):
            self.label = Label(above.label.meaning, is_conditional)
        else:
            self.label = Label(self.label.meaning, is_conditional, self.label.text)

    def _only_describes_a_copy(self, above: "ListEntry") -> bool:
        """Return True for a label such as "the test:" under "Copy:". It says what the file is, and not what to do."""
        has_article = self.label.text.startswith(("the ", "its ", "a ", "an "))
        is_a_noun = self.label.meaning == "test" or (self.label.meaning == "read" and has_article)
        return is_a_noun and above.label.meaning == "copy" and above.first_path is None


def _position_after_from(found: list[Token]) -> int | None:
    return next((n + 1 for n, token in enumerate(found[:-1]) if token.text.lower() in _SOURCE_WORDS), None)


def _first_path(body: list[Token]) -> int | None:
    """Return the position of the first path. In "`Store` in `a.py`", the first span is a symbol."""
    starts_with_path = not any(token.text in ("in", "from", "of", "inside") for token in body[1:3])
    return next((n for n in range(len(body)) if path_at(body, n, is_expected=starts_with_path and n == 0)), None)


@lru_cache(2048)  # a line is looked at before it is read, and a team's plans share some entries
def _label_and_body(text: str) -> tuple[list[Token], list[Token]]:
    """Return the tokens of the label and those of the rest. The label ends at a colon, or is a leading verb."""
    found = tokens(text)
    if not found or found[0].kind != "word":
        return [], found
    if path_at(found, 0, is_expected=len(found) == 1 and not is_verb(found[0].text)):
        return [], found
    paths = (n for n, token in enumerate(found) if token.kind == "span" or path_at(found, n, is_expected=False))
    first_path = next(paths, len(found))
    colon = _colon_after_label(found, first_path)
    if colon is not None:
        return found[:colon], found[colon + 1 :]
    end = _length_of_verb_phrase(found, first_path)
    return found[:end], found[end:]


def _colon_after_label(found: list[Token], first_path: int) -> int | None:
    """Return the position of the first colon, if it ends a label. Only a few kinds of label have a path in them."""
    colon = next((n for n, token in enumerate(found) if token.kind == "colon"), None)
    if colon is None or colon <= first_path:
        return colon
    has_condition_or_source = any(token.text.lower() in ("if", "when", *_SOURCE_WORDS) for token in found[:first_path])
    ends_at_paths = colon + 1 == len(found) or path_at(found, colon + 1, is_expected=False)
    names_folder = ends_at_paths and _folder_in(found[:colon])
    return colon if has_condition_or_source or names_folder else None


def _length_of_verb_phrase(found: list[Token], first_path: int) -> int:
    """Return how many tokens make the label of an entry with no colon, as in "Also update `a.py`". It may be 0."""
    label = read_label(" ".join(token.text for token in found[: min(first_path, 3)]))
    is_qualified = found[0].text.lower() in ("also", "minor", "small", "only", "then") and label.meaning
    has_several_words = is_qualified or label.meaning == "forbid"
    if not (has_several_words or label.is_conditional or read_label(found[0].text).meaning):
        return 0
    if first_path <= 4:
        return first_path
    return 3 if has_several_words else 1


def _folder_in(label: list[Token]) -> str | None:
    """Return the folder, with its slash, that a label such as "Create, in `src/new/`" names."""
    words = [token for token in label if token.kind != "note"]
    if len(words) < 3 or words[-2].text not in ("in", "under", "inside") or not is_verb(words[0].text):
        return None
    path = clean_path(words[-1].text)
    if not path or sum(token.kind == "span" for token in words) > 1:
        return None
    is_folder = path.endswith("/") or (words[-1].kind == "span" and "/" in path and not has_extension(path))
    return path.rstrip("/") + "/" if is_folder else None


def path_at(found: list[Token], n: int, is_expected: bool) -> str | None:
    """Return the path that token `n` is, or None. Where one is expected, a span needs no folder or extension."""
    kind, text = found[n]
    if kind == "span":
        path = clean_path(text)
        return path if path and (is_expected or looks_like_path(path)) else None
    if kind != "word":
        return None
    if not is_expected and "." not in text and "/" not in text:  # in prose, only a name such as Makefile
        return text if looks_like_path(text) and text[0].isupper() else None
    return _word_as_path(found, n, is_expected)


def _word_as_path(found: list[Token], n: int, is_expected: bool) -> str | None:
    """Return the path that a word outside code marks is. One such as "input/output" needs more than its slash."""
    path = clean_path(found[n].text)
    if not path or not looks_like_path(path):
        return None
    if "/" not in path or has_extension(path) or path.endswith(("/", "*", "}")):
        return path
    if all(map(is_verb, path.split("/"))):  # "create/modify"
        return None
    is_alone = n + 1 == len(found) or found[n + 1].kind not in ("word", "span")
    return path if looks_like_path(name_of(path)) or (is_expected and is_alone) else None
