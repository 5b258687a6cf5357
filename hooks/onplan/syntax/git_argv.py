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
    def __init__(self, argv: Sequence[str]) -> None:
        self.settings: list[str] = []  # each `-c NAME=VALUE`
        self.folders: list[str] = []  # each `-C`, then any `--git-dir`
        self.values: dict[str, list[str]] = {}
        self.flags: dict[str, bool] = {}  # False for the `--no-` form
        self.operands: list[str] = []
        self.subcommand = ""
        words = iter(argv[1:])
        for word in words:
            if not word.startswith("-"):
                self.subcommand = word
                break
            name, _, value = word.partition("=")
            if word in _GLOBAL_WITH_VALUE:
                value = next(words, "")
            if name in ("-c", "--config-env"):
                self.settings.append(value)
            elif name in ("-C", "--git-dir"):
                self.folders.append(value)
        remaining = list(words)[::-1]
        while remaining:
            self._take(remaining.pop(), remaining)

    def _take(self, word: str, remaining: list[str]) -> None:
        if word == "--":
            self.operands += remaining[::-1]
            remaining.clear()
        elif word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            self._set(name, value if equals else None, remaining)
        elif word.startswith("-") and self.subcommand in ("commit", "merge"):
            for n, letter in enumerate(word[1:], 2):
                if letter in "Su":  # the rest of the word is their optional value
                    break
                name = _COMMIT_SHORT.get(letter, "") if self.subcommand == "commit" or letter in "meF" else ""
                self._set(name, word[n:] or None, remaining)
                if name in _WITH_VALUE:
                    break
        elif not word.startswith("-"):
            self.operands.append(word)

    def _set(self, name: str, value: str | None, remaining: list[str]) -> None:
        is_negated = name.startswith("no-")
        stem = name.removeprefix("no-")
        known = (*_WITH_VALUE, *_FLAGS)
        matches = [stem] if stem in known else [option for option in known if option.startswith(stem)]
        if len(matches) != 1:
            return
        if matches[0] in _FLAGS:
            self.flags[matches[0]] = not is_negated
        elif not is_negated:
            given = value if value is not None else remaining.pop() if remaining else ""
            self.values.setdefault(matches[0], []).append(given)


def is_git(program: str) -> bool:
    return program.replace("\\", "/").rpartition("/")[2].lower() in ("git", "git.exe")
