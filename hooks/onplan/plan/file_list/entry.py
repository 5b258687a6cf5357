"""One entry of a file list, cut into its label and its body."""

from functools import lru_cache

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import name_of
from onplan.plan.file_list.labels import Label, is_verb, read_label, read_note
from onplan.plan.file_list.path_words import clean, has_extension, looks_like_path
from onplan.plan.file_list.tokens import Token, tokens
from onplan.plan.model import Fault

_SOURCE_WORDS = ("from", "从", "從")


class ListEntry:
    """An entry, cut into its label and the rest. What it leaves open, the entry or heading above it supplies."""

    def __init__(self, text: str, line: int, above: "ListEntry | None" = None) -> None:
        if len(text) > limits.LIST_LINE_LENGTH:
            raise InputError(f"a line of the list is past the limit of {limits.LIST_LINE_LENGTH} characters", line)
        self.text = text
        self.line = line
        label, self.body = _label_and_body(text)
        self.own_label = read_label(" ".join(word for kind, word in label if kind == "word")) if label else None
        self.label = self.own_label or Label(None)
        self.source: str | None = None
        self.folder: str = _folder_in(label) or (above.folder if above else "")  # as in "Create, in `src/new/`:"
        if self.label.meaning == "copy" or "given" in self.label.text:
            self._take_source(label)
        if any(kind == "note" and read_note(note).is_conditional for kind, note in label):
            self.label = Label(self.label.meaning, True, self.label.text)
        self.is_note: bool = bool(above and (above.is_note or above.first_path is not None))
        if above:
            self._inherit(above)
        # In "`Store` in `a.py`" the first span is a symbol.
        starts_with_path = not any(text in ("in", "from", "of", "inside") for _, text in self.body[1:3])
        paths = (n for n in range(len(self.body)) if path_at(self.body, n, starts_with_path and not n))
        self.first_path: int | None = next(paths, None)

    @property
    def has_known_label(self) -> bool:
        return bool(self.own_label and self.own_label.meaning)

    @property
    def is_bare_paths(self) -> bool:
        """Paths and bracketed notes, with no running prose."""
        own = next((self.body[:n] for n, token in enumerate(self.body) if token[0] in ("dash", "colon")), self.body)
        paths = [path_at(own, n, True) for n, token in enumerate(own) if token[0] in ("span", "word")]
        return self.first_path == 0 and all(paths) and looks_like_path(paths[0] or "")

    def fault(self, problem: str) -> Fault:
        fix = "Write it as a label and paths in backticks, as in: Modify: `src/a.py`."
        return Fault(f'the entry "{self.text[:100]}" {problem}', fix, self.line, "warning")

    def _take_source(self, label: list[Token]) -> None:
        for part in (label, self.body):
            at = next((n + 1 for n, token in enumerate(part[:-1]) if token[1].lower() in _SOURCE_WORDS), None)
            if at is None and part is self.body and self.label.text.endswith(_SOURCE_WORDS):
                at = 0
            if at is not None and at < len(part) and (source := clean(part[at][1])):
                self.source = source if has_extension(source) else source.rstrip("/") + "/"
                if part is self.body:
                    rest = [token for token in part[at + 1 :] if token[0] != "colon" and token[1] != "to"]
                    self.body = part[: at - 1] if at > 1 else rest
                self.label = Label("copy", self.label.is_conditional, self.label.text)
                return

    def _inherit(self, above: "ListEntry") -> None:
        self.source = self.source or above.source
        is_conditional = self.label.is_conditional or above.label.is_conditional
        is_ruled_out = above.label.meaning in ("read", "forbid") and above.first_path is None
        if is_ruled_out or not self.label.meaning:
            self.label = Label(
                above.label.meaning, is_conditional, self.label.text if above.label.meaning is None else ""
            )
        else:
            self.label = Label(self.label.meaning, is_conditional, self.label.text)


@lru_cache(64)  # a line is looked at before it is read, and a team's plans share some entries
def _label_and_body(text: str) -> tuple[list[Token], list[Token]]:
    """The label ends at the first colon, or else where the first path starts."""
    found = tokens(text)
    if not found or found[0][0] != "word" or path_at(found, 0, len(found) == 1 and not is_verb(found[0][1])):
        return [], found
    first_path = next((n for n in range(len(found)) if found[n][0] == "span" or path_at(found, n, False)), len(found))
    colon = next((n for n, token in enumerate(found) if token[0] == "colon"), None)
    if colon is not None:
        may_hold_spans = any(text.lower() in ("if", "when", *_SOURCE_WORDS) for _, text in found[:first_path])
        is_placed = _folder_in(found[:colon]) and (colon + 1 == len(found) or path_at(found, colon + 1, False))
        if colon <= first_path or may_hold_spans or is_placed:
            return found[:colon], found[colon + 1 :]
    label = read_label(" ".join(text for _, text in found[: min(first_path, 3)]))
    is_qualified = found[0][1].lower() in ("also", "minor", "small", "only", "then") and label.meaning
    leads_with_verb = (
        read_label(found[0][1]).meaning or is_qualified or label.meaning == "forbid" or label.is_conditional
    )
    if not leads_with_verb:
        return [], found
    end = first_path if first_path <= 4 else 3 if label.meaning == "forbid" or is_qualified else 1
    return found[:end], found[end:]


def _folder_in(label: list[Token]) -> str:
    words = [token for token in label if token[0] != "note"]
    if len(words) < 3 or words[-2][1] not in ("in", "under", "inside") or not is_verb(words[0][1]):
        return ""
    path = clean(words[-1][1]) or ""
    is_folder = path.endswith("/") or (words[-1][0] == "span" and "/" in path and not has_extension(path))
    return path.rstrip("/") + "/" if is_folder and sum(kind == "span" for kind, _ in words) < 2 else ""


def path_at(found: list[Token], n: int, is_expected: bool) -> str | None:
    """The path that a token is. Where one is expected, a name with neither folder nor extension will do."""
    kind, text = found[n]
    if kind not in ("span", "word") or (kind == "word" and not is_expected and "." not in text and "/" not in text):
        return text if kind == "word" and looks_like_path(text) and text[0].isupper() else None
    path = clean(text)
    if not path or (kind == "span" and is_expected):
        return path
    if kind == "span":
        return path if looks_like_path(path) else None
    is_alone = all(token[0] != "word" and token[0] != "span" for token in found[n + 1 : n + 2])
    if "/" in path and not has_extension(path) and not path.endswith(("/", "*", "}")):
        is_verb_pair = all(map(is_verb, path.split("/")))
        return path if not is_verb_pair and (looks_like_path(name_of(path)) or (is_expected and is_alone)) else None
    return path if looks_like_path(path) else None
