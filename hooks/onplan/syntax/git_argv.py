"""Reads a git command line as git does: clusters, abbreviations, and options that take a value."""

from collections.abc import Sequence

_GLOBAL_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source")
_COMMIT_SHORT = {
    "a": "all",
    "c": "reedit-message",
    "C": "reuse-message",
    "e": "edit",
    "F": "file",
    "i": "include",
    "m": "message",
    "n": "no-verify",
    "t": "template",
}
_WITH_VALUE = (
    *("message", "file", "reedit-message", "reuse-message", "template", "author", "date", "fixup", "squash"),
    *("cleanup", "trailer", "pathspec-from-file", "push-option"),
)
_FLAGS = ("all", "amend", "edit", "include", "verify", "verbose", "allow-empty", "allow-empty-message")


class GitCall:
    """One git command line, whose first word is git itself. Options that onplan has no use for are dropped."""

    def __init__(self, argv: Sequence[str]) -> None:
        self.settings: list[str] = []  # each `-c NAME=VALUE`
        self.folders: list[str] = []  # each `-C`, then any `--git-dir`
        self.place: list[str] = []  # the words that say which repository it is, to give to another git command
        self.values: dict[str, list[str]] = {}  # by the long name of the option
        self.flags: dict[str, bool] = {}  # False for the `--no-` form
        self.operands: list[str] = []
        remaining = list(argv[:0:-1])  # reversed, so that the next word is popped off the end
        self.subcommand = self._take_global_options(remaining)
        while remaining:
            self._take(remaining.pop(), remaining)

    def _take_global_options(self, remaining: list[str]) -> str | None:
        """Read the options before the subcommand, and return the subcommand if there is one."""
        while remaining:
            word = remaining.pop()
            if not word.startswith("-"):
                return word
            name, _, value = word.partition("=")
            if word in _GLOBAL_WITH_VALUE and remaining:
                value = remaining.pop()
            if name in ("-C", "--git-dir", "--work-tree"):
                self.place += [name, value]
            if name in ("-c", "--config-env"):
                self.settings.append(value)
            elif name in ("-C", "--git-dir"):
                self.folders.append(value)
        return None

    def _take(self, word: str, remaining: list[str]) -> None:
        """Read one word after the subcommand. An option may take its value off `remaining`."""
        if word == "--":
            self.operands += remaining[::-1]
            remaining.clear()
        elif word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            self._set(name, value if equals else None, remaining)
        elif not word.startswith("-"):
            self.operands.append(word)
        elif self.subcommand in ("commit", "merge"):
            self._take_short_options(word, remaining)

    def _take_short_options(self, word: str, remaining: list[str]) -> None:
        """Read a cluster such as `-am`. A merge shares only `-m`, `-e` and `-F` with a commit."""
        for end, letter in enumerate(word[1:], 2):
            if letter in "Su":  # the rest of the word is their optional value
                return
            name = _COMMIT_SHORT.get(letter)
            if name and (self.subcommand == "commit" or letter in "meF"):
                self._set(name, word[end:] or None, remaining)
                if name in _WITH_VALUE:
                    return

    def _set(self, name: str, value: str | None, remaining: list[str]) -> None:
        """Record an option by its long name, which may be cut short as long as only one option starts that way."""
        is_negated = name.startswith("no-")
        stem = name.removeprefix("no-")
        known = (*_WITH_VALUE, *_FLAGS)
        matches = [stem] if stem in known else [option for option in known if option.startswith(stem)]
        if len(matches) != 1:
            return
        if matches[0] in _FLAGS:
            self.flags[matches[0]] = not is_negated
        elif not is_negated:
            if value is None:
                value = remaining.pop() if remaining else ""
            self.values.setdefault(matches[0], []).append(value)


def is_git(program: str) -> bool:
    """Return True if the program is git, by any path."""
    return program.replace("\\", "/").rpartition("/")[2].lower() in ("git", "git.exe")
