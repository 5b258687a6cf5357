"""Reads the paths in an entry's body, with the moves, notes and counts that go with them.

A path among the entry's words is a mention, as is the second in "Modify: `a.py`, and the tests in `tests/t.py`". What
happens to it is not known, so it is allowed and not required. A note grants nothing: text in brackets, after a dash or
a colon, or in a further sentence.
"""

from collections.abc import Iterator, Mapping

from onplan.base.paths import expand_braces, folder_of, is_absolute, is_single_path, leaves_repository, name_of
from onplan.base.text import regex
from onplan.plan.contract import Action, Contract, Listed, Number, Quantity
from onplan.plan.file_list.entry import ListEntry, path_at
from onplan.plan.file_list.words import (
    Label,
    Token,
    has_extension,
    is_verb,
    looks_like_path,
    read_label,
    read_note,
    understood_words,
    without_suffix,
)

_COUNTS = regex(r"(?<![\w~≈])\+ ?(\d{1,9})[\s,/]{1,3}[-−–] ?(\d{1,9})(?![\w%])")
_ONE_COUNT = regex(r"(?:\w+, )?([+−-])(\d{1,9})(?: lines?)?\.?")
_ACTIONS: dict[str | None, Action] = {"create": "create", "modify": "modify", "delete": "delete"}
_RULING_OUT = ("not", "never", "no", "nor", "except", "without", "than", "instead", "unlike", "leave", "leaving")
_LONGEST_EXTENSION = 8

_Files = list[Listed]  # those that one written path stands for, which are several where it has braces


def add_paths(contract: Contract, entry: ListEntry) -> None:
    """Add the paths of an entry that has at least one."""
    reader = _PathReader(contract, entry)
    reader.read()
    if not entry.is_note:
        add_mentions(contract, entry, reader.taken)


class _PathReader:
    """Walks an entry's body. Paths joined by commas and "and" are what the entry is about.

    Prose after them is a note on them. Any path within that prose is left to `add_mentions`.
    """

    def __init__(self, contract: Contract, entry: ListEntry) -> None:
        self.contract = contract
        self.entry = entry
        self.body = entry.body
        self.label = entry.label  # the one in force, since an entry may have several
        self.paths: list[_Files] = []  # read under that label so far
        self.prose: list[str] = []  # the words since the last of them
        self.is_loose = entry.is_note  # its paths are allowed, not required
        self.expects_path = True
        self.expects_target = False  # of a move or a copy
        self.is_in_explanation = False  # past a dash, a colon or a full stop, where only a new label counts
        self.taken: dict[int, str | None] = {}  # by position in the body: a path, and the meaning of its label

    def read(self) -> None:
        start = self.entry.first_path or 0
        self._read_lead(" ".join(text for kind, text in self.body[:start] if kind == "word").lower())
        for n in range(start, len(self.body)):
            if self._starts_new_label(n):
                self._finish_label()
                self.label = read_label(self.body[n].text)
                self._use(self.body[n].text)
                self.expects_path = True
                self.is_in_explanation = False
            elif path := self._listed_path_at(n):
                self._add(path)
                self._use(without_suffix(self.body[n].text))
                self.taken[n] = self.label.meaning
                self.expects_path = self.expects_target = False
            else:
                self._take_other(n)
        self._finish_label()

    def _use(self, text: str, rule: str = "scope") -> None:
        self.contract.use(self.entry.line, text, rule)

    def _listed_path_at(self, n: int) -> str | None:
        """Return the path that token `n` is, if it stands where the list may go on."""
        if not self.expects_path or self.is_in_explanation:
            return None
        return path_at(self.body, n, is_expected=not self.prose)

    def _take_other(self, n: int) -> None:
        """Take a token that is no path of the list: a note, a link to the next path, or prose."""
        kind, text = self.body[n]
        if kind == "note":
            self._apply_note(text, self.paths[-1:])
        elif kind == "arrow" or (text in ("to", "as", "into") and self.label.meaning in ("move", "copy")):
            self.expects_path = self.expects_target = bool(self.paths) and not self.prose
        elif kind == "join" or text == ";":
            self.expects_path = not self.prose
        elif kind in ("dash", "colon", "stop"):
            if self.paths:  # the list ends here, and any prose so far is a note on its last path
                self._apply_note(" ".join(self.prose), self.paths[-1:])
                self.prose = []
                self.is_in_explanation = True
                self.expects_path = False
        else:
            self.prose.append(text)
            self.expects_path = False

    def _read_lead(self, lead: str) -> None:
        """Read the words between the label and the first path."""
        if self.label.meaning == "copy":
            return
        is_unknown = self.label.text and not (self.label.meaning or self.label.is_conditional)
        if is_unknown and "file" not in self.label.text:
            self.is_loose = True
            self.contract.unread.append(self.entry.fault("has an unknown label: its paths are allowed, not required"))
        if self.entry.first_path and self.label.meaning in ("delete", "move") and lead.endswith(("in", "from")):
            self.label = Label("modify", self.label.is_conditional)  # "Delete the loop in `a.py`"
        self.is_loose |= lead.count(" ") > 3 or read_note(lead).is_conditional

    def _starts_new_label(self, n: int) -> bool:
        """Return True for a further label, such as the second verb in "Create: `a`; Modify: `b`"."""
        body = self.body
        if not self.paths or body[n].kind != "word" or n + 1 == len(body):
            return False
        if body[n - 1].kind not in ("join", "stop") or not is_verb(body[n].text):
            return False
        if body[n + 1].kind == "colon":
            return True
        is_list_verb = body[n].text.lower() in ("create", "modify", "delete", "test", "new")
        follows_path = body[n - 2].kind in ("span", "note")
        return is_list_verb and follows_path and path_at(body, n + 1, is_expected=False) is not None

    def _add(self, written: str) -> None:
        """Add a path as the plan has written it."""
        previous = self.paths[-1][-1].path if self.paths else None
        path, beside = self._resolve(written, previous)
        action = _ACTIONS.get(self.label.meaning, "any")
        is_required = self._is_required(written)
        names = expand_braces(path, self.entry.line)
        spelled = written if beside and len(names) == 1 else None
        files = []
        for name in names:
            required = is_required and is_single_path(name)
            files.append(Listed(name, action, required, self.entry.line, spelled, beside, self.entry.source))
        if self.expects_target and previous:
            files = self._move(files)
        self.paths.append(files)

    def _resolve(self, written: str, previous: str | None) -> tuple[str, str | None]:
        """Return the whole path, and the previous path if this one may be meant relative to it."""
        if previous and _is_extension(written, previous):
            return previous[: previous.rindex(".")] + written, None
        if folder := self.entry.folder:
            return folder + written.removeprefix(folder), None
        if previous and "/" not in written:
            return folder_of(previous) + written, previous
        return written, previous

    def _is_required(self, written: str) -> bool:
        if self.label.is_conditional or self.is_loose or self.label.meaning == "test":
            return False
        # After a first path, a bare word in code marks is as likely a symbol as a file.
        return not self.paths or written.startswith(".") or looks_like_path(written)

    def _move(self, targets: _Files) -> _Files:
        """Turn the last path into the source of a move or a copy, and return the files to list for the target."""
        sources = self.paths.pop()
        if len(targets) == 1 and targets[0].path.endswith("/") and is_single_path(sources[0].path):
            folder = targets[0]
            targets = [source._replace(path=folder.path + name_of(source.path), written=None) for source in sources]
        pairs = list(zip(sources, targets, strict=False))
        if self.label.meaning == "copy":
            return [target._replace(given=source.path) for source, target in pairs]
        if not looks_like_path(targets[0].written or targets[0].path):  # only a symbol is renamed
            return sources
        self.paths.append([source._replace(action="delete") for source in sources])
        return [target._replace(action="create", moved_from=source.path) for source, target in pairs]

    def _apply_note(self, note: str, noted: list[_Files]) -> None:
        """Apply a note to the last few of `paths`. Its counts are for the very last."""
        if not note or not noted:
            return
        said = read_note(note)
        if said.meaning or said.is_conditional:
            # Under "Modify:", a note such as "(unchanged)" only makes the file optional.
            is_overruled = said.meaning in ("read", "forbid") and self.label.meaning not in (None, "any", "copy")
            self._use("" if is_overruled else understood_words(note))
        self._read_counts(note.replace("`", ""), noted[-1])
        amended = [self._as_noted(files, said) for files in noted]
        self.paths[-len(noted) :] = [files for files in amended if files]

    def _as_noted(self, files: _Files, said: Label) -> _Files:
        """Return the files as a note leaves them. A note may soften a label that names an action, but not undo it."""
        label_names_action = self.label.meaning not in (None, "any", "copy")
        is_left_alone = said.meaning in ("read", "forbid")
        if is_left_alone and not label_names_action:
            self.contract.says_none = True
            if said.meaning == "forbid":
                self.contract.forbidden += files
            return []
        if is_left_alone or said.is_conditional:
            files = [listed._replace(required=False) for listed in files]
        if said.meaning in _ACTIONS and self.label.meaning not in ("test", "move"):
            agrees = not label_names_action or said.meaning == self.label.meaning
            files = [listed._replace(action=_ACTIONS[said.meaning] if agrees else "any") for listed in files]
        return files

    def _read_counts(self, note: str, files: _Files) -> None:
        """Read "+12 -3" or "+12 lines" in a note on a single file."""
        if len(files) != 1 or not any(sign in note for sign in "+-−"):
            return
        if both := _COUNTS.search(note.replace(" , ", " ")):
            counts: dict[Quantity, str] = {"added": both[1], "removed": both[2]}
        elif one := _ONE_COUNT.fullmatch(note.strip()):
            counts = {"added" if one[1] == "+" else "removed": one[2]}
        else:
            return
        self._use(" ".join([*counts.values(), "lines" if "lines" in note else "line"]), "diff-stat")
        self.contract.numbers += [Number(files[0].path, what, int(n), self.entry.line) for what, n in counts.items()]

    def _finish_label(self) -> None:
        """Add the paths that were read under the current label. The prose after them is a note on them all."""
        self._apply_note(" ".join(self.prose), self.paths)
        found = [listed for files in self.paths for listed in files]
        if self.label.meaning == "forbid":
            self.contract.forbidden += found
        elif self.label.meaning != "read":
            if self._offers_a_choice():
                found = [listed._replace(required=False) for listed in found]
            self.contract.files += found
        self.paths = []
        self.prose = []

    def _offers_a_choice(self) -> bool:
        """Return True for "`a.py` or `b.py`"."""
        body = self.body
        return any(text in ("or", "或") and body[n - 1].kind in ("span", "note") for n, (_, text) in enumerate(body))


def _is_extension(written: str, previous: str) -> bool:
    """Return True for the `.html` in "`box.ts` + `.html`". A dotfile such as `.gitignore` or `.env` is none."""
    if not written.startswith(".") or written == ".env" or "/" in written:
        return False
    _, dot, extension = name_of(previous)[1:].rpartition(".")
    builds_on_it = written.startswith((".spec.", ".test.", f".{extension}."))  # as `.xaml.cs` does on `.xaml`
    return (len(written) <= 5 or builds_on_it) and bool(dot)


def add_mentions(contract: Contract, entry: ListEntry, taken: Mapping[int, str | None]) -> bool:
    """Add the paths of the entry's own sentence, and return whether it has any.

    `taken` has those that are listed already, by their position in the body, each with the meaning of its label.
    """
    count = len(contract.files)
    for n, path in _mentions(entry, taken):
        before = max((position for position in taken if position < n), default=None)
        beside = path_at(entry.body, before, is_expected=True) if before is not None else None
        contract.files += [_listed(name, beside, entry) for name in expand_braces(path, entry.line)]
        if " " not in path:  # else it may be a command, so the entry is left for a person to read
            contract.use(entry.line, without_suffix(entry.body[n].text), "scope")
    return len(contract.files) > count


def _mentions(entry: ListEntry, taken: Mapping[int, str | None]) -> Iterator[tuple[int, str]]:
    """Yield the position and the text of each path that is not yet taken, and not ruled out by the words around it."""
    is_open = True
    is_new_clause = not taken
    for n, (kind, text) in enumerate(entry.body):
        if n in taken:
            is_open = taken[n] not in ("read", "forbid")
            is_new_clause = False
        elif _ends_the_grant(kind, text):
            is_open = False
        elif kind == "join" or text == ";":
            is_new_clause = True
        elif is_open:
            path = _mention_at(entry.body, n, is_new_clause)
            if path:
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
    words: list[str] = []
    for kind, text in body[n + 1 : n + 6]:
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
    """Return a mention as a listed file. A bare name may be meant beside the path before it.

    Under "Copy", it is a given file if the source has one of that name.
    """
    whole = (entry.folder or folder_of(beside or "")) + path if "/" not in path else path
    listed = Listed(whole, "any", False, entry.line, path if beside else None, beside, is_mention=True)
    if not entry.source or not entry.source.endswith("/") or not is_single_path(path):
        return listed
    return listed._replace(required=not entry.label.is_conditional, given=entry.source, is_given_if_there=True)
