"""Finds the shell commands that would pass the git hooks by. A message that only mentions one is no such command."""

from onplan.base.paths import name_of
from onplan.base.text import regex
from onplan.syntax.git_argv import GitCall, is_git
from onplan.syntax.shell import commands

_ASSIGNMENT = regex(r"(?:\$env:)?(\w+)=(.*)")
_WRAPPERS = frozenset(
    [
        "env",
        "sudo",
        "command",
        "exec",
        "time",
        "nohup",
        "nice",
        "timeout",
        "xargs",
        "builtin",
        "if",
        "then",
        "else",
        "elif",
        "do",
        "while",
        "until",
        "{",
        "!",
    ]
)
_SHELLS = frozenset(["sh", "bash", "zsh", "dash", "ksh", "fish", "eval", "pwsh", "powershell"])
_RUN_HOOKS = ("commit", "merge", "push", "pull", "rebase", "am", "cherry-pick", "revert")
_HOOKS_PATH = "core.hookspath"
_MOST_NESTING = 5


def how_hooks_are_skipped(text: str, exported: str | None = None, depth: int = 0) -> str | None:
    """The words that do it; None if the command leaves the hooks alone."""
    for command in commands(text) if depth < _MOST_NESTING else ():
        setting, words = _split_prefix(command.words)
        program = name_of(words[0]) if words else ""
        found = None
        if program in ("", "export", "set", "declare"):
            exported = exported or setting or _split_prefix(words[1:])[0]
        elif program in _SHELLS:
            scripts = [" ".join(words[1:])] if program == "eval" else [*words[1:], command.stdin or ""]
            found = next(
                filter(None, (how_hooks_are_skipped(s, setting or exported, depth + 1) for s in scripts)), None
            )
        elif is_git(program):
            found = _in_git_call(GitCall(words), words, setting or exported)
        elif program in ("onplan", "pre-commit", "prek", "lefthook") and words[1:2] == ["uninstall"]:
            found = f"{program} uninstall"
        elif program in ("rm", "mv", "chmod", "unlink") and "+x" not in words:
            found = next((f"{program} {word}" for word in words if "/.git/hooks/" in f"/{word.rstrip('*')}/"), None)
        for script in command.substitutions:
            found = found or how_hooks_are_skipped(script, exported, depth + 1)
        if found:
            return found
    return None


def _split_prefix(words: list[str]) -> tuple[str | None, list[str]]:
    """A variable that turns hooks off, if one is set before the program; and the program with its arguments."""
    setting, is_wrapped = None, False
    for n, word in enumerate(words):
        if assignment := _ASSIGNMENT.match(word):
            name, value = assignment[1], assignment[2].lower()
            turns_off = (name in ("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE") and value) or (
                name in ("HUSKY", "LEFTHOOK") and value in ("0", "false")
            )
            if turns_off or (name.startswith("GIT_CONFIG") and _HOOKS_PATH in value):
                setting = word
        elif name_of(word) in _WRAPPERS:
            is_wrapped = True
        elif not is_wrapped or not (word[:1] in "-0123456789" or words[n - 1] in ("-u", "-g", "-C")):
            return setting, words[n:]
    return setting, []


def _in_git_call(call: GitCall, words: list[str], setting: str | None) -> str | None:
    if call.subcommand == "config":
        names = [word.lower() for word in call.operands if word not in ("set", "get", "unset")]
        is_unset = any(word.lstrip("-").startswith("unset") for word in words)
        is_read = any(word.lstrip("-").startswith("get") for word in words)
        is_write = _HOOKS_PATH in names and (is_unset or names[-1] != _HOOKS_PATH) and not is_read
        return "git config core.hooksPath" if is_write else None
    if call.subcommand not in _RUN_HOOKS:
        return None
    if call.flags.get("verify") is False:
        return f"git {call.subcommand} --no-verify" + (" (or -n)" if call.subcommand == "commit" else "")
    return next((f"-c {value}" for value in call.settings if value.lower().startswith(_HOOKS_PATH)), setting)
