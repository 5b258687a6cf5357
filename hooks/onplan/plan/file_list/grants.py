"""What an entry adds to a task: allowed paths, forbidden paths, numbers, or a report that it was not understood."""

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import expand_braces, folder_of, is_single_path, name_of
from onplan.base.text import regex
from onplan.plan.file_list.entry import ListEntry, path_at
from onplan.plan.file_list.labels import Label, is_verb, read_label, read_note
from onplan.plan.file_list.path_words import has_extension, looks_like_path
from onplan.plan.file_list.tokens import Token, tokens
from onplan.plan.model import Action, Contract, Listed, Number, Quantity

_NONE = regex(
    r"(?i)[\s(（*_`]*(?:none\b|n/a\b|nothing\b|no\b.{0,40}?\b(?:files?|edits?|changes?|modifications?)\b"
    r"|(?:verification|validation|review) only|[无無]|不新增|不修改|[-—–]?\s*$)"
)
_CLOSES = regex(
    r"(?i)\bother (?:\w+ ){0,2}(?:file|path|crate|package|folder|director)|其他|其它|其余"
    r"|(?:\b(?:any|every|no)thing else|\bthe rest|\b(?:any|all) others?(?! \w))\b(?! (?:in|of) (?:`|this|that|it\b))"
)
_COUNTS = regex(r"(?<![\w~≈])\+ ?(\d{1,9})[\s,/]{1,3}[-−–] ?(\d{1,9})(?![\w%])")
_ONE_COUNT = regex(r"(?:\w+, )?([+−-])(\d{1,9})(?: lines?)?\.?")
_PARTNER_WORDS = ("its", "their", "the", "new", "matching", "unit", "test", "tests", "spec", "header", "file")
_ACTIONS: dict[str | None, Action] = {"create": "create", "modify": "modify", "delete": "delete"}


def add_entry(contract: Contract, entry: ListEntry, has_children: bool = False) -> None:
    meaning = entry.label.meaning
    if meaning == "forbid":
        _add_forbidden(contract, entry)
    elif meaning == "read":
        contract.says_none |= entry.first_path is not None and bool(entry.own_label) and not entry.is_note
    elif entry.is_note and not (entry.first_path == 0 and (entry.has_known_label or _is_full_path(entry))):
        return
    elif _says_none(entry) and not has_children:
        contract.says_none = True
        _close(contract, entry)
    elif entry.first_path is None or (entry.first_path and not meaning and not entry.label.is_conditional):
        is_beside_the_code = meaning == "test" and any(word in entry.text for word in ("inline", "same "))
        if not has_children and not is_beside_the_code:
            contract.unread.append(entry.fault("names no path that can be read"))
    else:
        _PathReader(contract, entry).read()
    if len(contract.files) + len(contract.forbidden) > limits.LISTED_PATHS:
        raise InputError(f"the file list is past the limit of {limits.LISTED_PATHS} paths", entry.line)


def _is_full_path(entry: ListEntry) -> bool:
    return entry.is_bare_paths and "/" in entry.body[0][1]


def _says_none(entry: ListEntry) -> bool:
    if entry.first_path == 0:
        return False
    return bool(_NONE.match(entry.text) or (entry.body and _NONE.match(" ".join(text for _, text in entry.body[:9]))))


def _close(contract: Contract, entry: ListEntry) -> bool:
    """Whether the entry closes the list. A lock file is no source file."""
    if closing := _CLOSES.search(entry.text):
        is_of_source = "source" in closing[0].lower() or "code" in closing[0].lower()
        contract.admits_lock_files = is_of_source and (contract.admits_lock_files or not contract.is_closed)
        contract.is_closed = True
    return bool(closing)


def _add_forbidden(contract: Contract, entry: ListEntry) -> None:
    closes = _close(contract, entry)
    body: list[Token] = []
    for kind, text in entry.body:  # "any other file (`a.rs` in particular)" names files; other notes only explain
        body += tokens(text) if kind == "note" and closes else [(kind, text)]
    for n, (kind, text) in enumerate(body):
        if text.lower() in ("except", "but", "besides", "than", "instead") or (kind == "dash" and n and not closes):
            break
        is_a_place = n > 0 and kind == "span" and body[n - 1][1] in ("in", "under", "of", "inside")
        path = path_at(body, n, is_a_place or not n)
        if path and is_a_place and "." not in name_of(path):
            path = path.rstrip("/") + "/"
        if path and not (is_a_place and is_single_path(path)):  # "the loop in `a.py`" forbids only a part of the file
            is_anywhere = n > 0 and body[n - 1][1].lower() in ("any", "every") and "/" not in path
            names = expand_braces("**/" + path if is_anywhere else path, entry.line)
            contract.forbidden += [Listed(name, "any", False, entry.line) for name in names]


class _PathReader:
    """Walks an entry's body. Paths joined by commas and "and" belong to the list; prose after them is a note."""

    def __init__(self, contract: Contract, entry: ListEntry) -> None:
        self.contract = contract
        self.entry = entry
        self.label = entry.label
        self.group: list[list[Listed]] = []  # the paths under the current label; braces give several for one name
        self.is_loose = entry.is_note

    def read(self) -> None:
        body, start = self.entry.body, self.entry.first_path or 0
        lead = " ".join(text for kind, text in body[:start] if kind == "word").lower()
        self._read_lead(lead)
        prose: list[str] = []
        is_expected, is_move, is_cut = True, False, False
        for n in range(start, len(body)):
            kind, text = body[n]
            path = None if is_cut else path_at(body, n, is_expected and not prose)
            if self._starts_new_label(n):
                self._close_group(" ".join(prose))
                self.label, prose, is_expected, is_cut = read_label(text), [], True, False
            elif path and is_expected:
                self._add(path, is_move)
                is_expected = is_move = False
            elif kind == "note":
                self._apply(text, self.group[-1:])
            elif kind == "arrow" or (text in ("to", "as", "into") and self.label.meaning in ("move", "copy")):
                is_expected = is_move = bool(self.group) and not prose
            elif kind == "join" or text == ";":
                is_expected = not prose or self._is_full_path(n + 1)
            elif is_expected and not prose and self._leads_to_full_path(n):
                continue
            elif kind in ("dash", "colon", "stop"):
                if self.group:
                    self._apply(" ".join(prose), self.group[-1:])
                    prose, is_cut, is_expected = [], True, False
            else:
                prose.append(text)
                is_expected = False
        self._close_group(" ".join(prose))

    def _read_lead(self, lead: str) -> None:
        """The words between the label and the first path."""
        if self.label.meaning == "copy":
            return
        is_unknown = self.label.text and not (self.label.meaning or self.label.is_conditional)
        if is_unknown and "file" not in self.label.text:
            self.is_loose = True
            self.contract.unread.append(self.entry.fault("has an unknown label: its paths are allowed, not required"))
        if self.entry.first_path and self.label.meaning in ("delete", "move") and lead.endswith(("in", "from")):
            self.label = Label("modify", self.label.is_conditional)
        self.is_loose |= lead.count(" ") > 3 or read_note(lead).is_conditional

    def _starts_new_label(self, n: int) -> bool:
        """As the second verb in "Create: `a`; Modify: `b`"."""
        body = self.entry.body
        if not self.group or body[n][0] != "word" or n + 1 == len(body) or not is_verb(body[n][1]):
            return False
        has_colon = body[n + 1][0] == "colon"
        follows_path = body[n - 1][0] in ("join", "stop") and body[n - 2][0] in ("span", "note")
        is_list_verb = body[n][1].lower() in ("create", "modify", "delete", "test", "new")
        return (has_colon and body[n - 1][0] in ("join", "stop")) or (
            follows_path and is_list_verb and path_at(body, n + 1, False) is not None
        )

    def _is_full_path(self, n: int) -> bool:
        """After prose, only a comma and a path with a folder take the list up again."""
        body = self.entry.body
        is_after_comma = any(text in (",", ";") for _, text in body[n - 2 : n])
        is_after_prose_path = n > 1 and body[n - 2][0] == "span"
        path = path_at(body, n, False) if n < len(body) else None
        return bool(path and "/" in path and has_extension(path) and is_after_comma and not is_after_prose_path)

    def _leads_to_full_path(self, n: int) -> bool:
        """As the words in "`a.py` and its test `tests/test_a.py`"."""
        body = self.entry.body
        at = next((k for k in range(n, min(n + 4, len(body))) if body[k][0] != "word"), None)
        if at is None or body[at][0] != "span" or "/" not in body[at][1] or not has_extension(body[at][1]):
            return False
        return all(text.lower() in _PARTNER_WORDS for _, text in body[n:at])

    def _add(self, written: str, is_move: bool) -> None:
        previous = self.group[-1][-1].path if self.group else None
        path, beside = written, None
        if previous and written.startswith(".") and self._is_extension(written, previous):
            path = previous[: previous.rindex(".")] + written
        elif self.entry.folder:
            path = written if written.startswith(self.entry.folder) else self.entry.folder + written
        elif previous:
            beside = previous
            path = folder_of(previous) + written if "/" not in written else written
        meaning = self.label.meaning
        action = _ACTIONS.get(meaning, "any")
        is_firm = not (self.label.is_conditional or self.is_loose or meaning == "test")
        # After a first path, a bare word in code marks is as likely a symbol as a file.
        is_firm &= not previous or written.startswith(".") or looks_like_path(written)
        names = expand_braces(path, self.entry.line)
        spelled = written if beside and len(names) == 1 else None
        added = [
            Listed(name, action, is_firm and is_single_path(name), self.entry.line, spelled, beside, self.entry.source)
            for name in names
        ]
        if is_move and previous:
            added = self._move(added)
        self.group.append(added)

    def _is_extension(self, written: str, previous: str) -> bool:
        """As in "`box.ts` + `.html`". A dotfile such as `.gitignore` or `.env` is no extension."""
        is_short = len(written) <= 5 or written.startswith((".spec.", ".test."))
        return is_short and written != ".env" and "/" not in written and "." in name_of(previous)[1:]

    def _move(self, targets: list[Listed]) -> list[Listed]:
        sources = self.group.pop()
        if len(targets) == 1 and targets[0].path.endswith("/") and is_single_path(sources[0].path):
            folder = targets[0]
            targets = [source._replace(path=folder.path + name_of(source.path), written=None) for source in sources]
        pairs = list(zip(sources, targets, strict=False))
        if self.label.meaning == "copy":
            return [target._replace(given=source.path) for source, target in pairs]
        if not looks_like_path(targets[0].path if targets[0].written is None else targets[0].written):
            return sources
        self.group.append([source._replace(action="delete") for source in sources])
        return [target._replace(action="create", moved_from=source.path) for source, target in pairs]

    def _apply(self, note: str, groups: list[list[Listed]]) -> None:
        if not note or not groups:
            return
        said = read_note(note)
        self._read_counts(note.replace("`", ""), groups[-1])
        is_explicit = self.label.meaning not in (None, "any", "copy")
        for group in groups:
            if said.meaning == "forbid" and not is_explicit:
                self.contract.forbidden += group
            if said.meaning in ("read", "forbid") and not is_explicit:
                self.contract.says_none = True
                group.clear()
            elif said.is_conditional or said.meaning in ("read", "forbid"):
                group[:] = [listed._replace(required=False) for listed in group]
            if said.meaning in _ACTIONS and self.label.meaning not in ("test", "move"):
                agrees = not is_explicit or said.meaning == self.label.meaning
                action = _ACTIONS[said.meaning] if agrees else "any"
                group[:] = [listed._replace(action=action) for listed in group]
        self.group = [group for group in self.group if group]

    def _read_counts(self, note: str, group: list[Listed]) -> None:
        if len(group) != 1 or not any(sign in note for sign in "+-−"):
            return
        if both := _COUNTS.search(note.replace(" , ", " ")):
            counts: dict[Quantity, str] = {"added": both[1], "removed": both[2]}
        elif one := _ONE_COUNT.fullmatch(note.strip()):
            counts = {"added" if one[1] == "+" else "removed": one[2]}
        else:
            return
        self.contract.numbers += [Number(group[0].path, what, int(n), self.entry.line) for what, n in counts.items()]

    def _close_group(self, prose: str) -> None:
        self._apply(prose, self.group)
        found = [listed for group in self.group for listed in group]
        if self.label.meaning == "forbid":
            self.contract.forbidden += found
        elif self.label.meaning != "read":
            self.contract.files += [listed._replace(required=False) for listed in found] if self._has_or() else found
        self.group = []

    def _has_or(self) -> bool:
        body = self.entry.body
        return any(text in ("or", "或") and body[n - 1][0] in ("span", "note") for n, (_, text) in enumerate(body))
