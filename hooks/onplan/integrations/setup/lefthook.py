"""Hooks under lefthook. Our pre-push is a script, since lefthook skips a command when it finds no file to push."""

import json
import os
import tomllib
from typing import Any

from onplan.base.disk import read_file, write_file
from onplan.base.encoding import appended, decode, insert_text
from onplan.base.errors import OnplanError
from onplan.base.programs import path_folders
from onplan.git.process import run_program
from onplan.git.repository import Repository
from onplan.integrations.setup.native_hooks import SHEBANG, hook_text
from onplan.syntax.safe_yaml import load_foreign

_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
_ENDINGS = ("yml", "yaml", "json", "jsonc", "toml")
# Each hook's section, our name in it, and our settings.
_ENTRIES: dict[str, tuple[str, str, dict[str, object]]] = {
    "commit-msg": ("commands", "onplan", {"run": 'onplan hook commit-msg "{1}"'}),
    "pre-push": ("scripts", "onplan.sh", {"runner": "sh", "use_stdin": True}),
}
# The comment takes in the carriage return of a checkout with CRLF.
_SCRIPT = f'{SHEBANG}exec onplan hook pre-push "$@" # onplan\n'


def config_of(repository: Repository, suffix: str = "") -> str | None:
    """Return the name of lefthook's config file, or None. The suffix `-local` asks for the user's own."""
    return next((name for name in config_names(suffix) if os.path.isfile(repository.path(name))), None)


def config_names(suffix: str = "") -> list[str]:
    """Return each name that lefthook's config may have."""
    return [f"{stem}{suffix}.{ending}" for ending in _ENDINGS for stem in _STEMS]


def scripts(repository: Repository) -> list[str]:
    """Return the path that our pre-push script has or would have in the repository, if the project uses lefthook."""
    if not (name := config_of(repository)):
        return []
    path = repository.relative(_script_path(repository, _parsed(name, read_file(repository.path(name))) or {}))
    return [path] if path else []


def _parsed(name: str, data: bytes) -> dict[str, Any] | None:
    """Return the config's settings, or None if it cannot be read. JSON is read as YAML, less its comment lines."""
    text = "\n".join(line for line in decode(data).split("\n") if not line.lstrip().startswith("//"))
    try:
        top = tomllib.loads(text) if name.endswith("toml") else load_foreign(text.expandtabs(2)) or {}
    except (OnplanError, tomllib.TOMLDecodeError):
        return None
    return top if isinstance(top, dict) else None


def _script_path(repository: Repository, settings: dict[str, Any]) -> str:
    return repository.path(f"{str(settings.get('source_dir') or '.lefthook').rstrip('/')}/pre-push/onplan.sh")


def runs_onplan(repository: Repository, hook: str) -> str | None:
    """Return how lefthook runs onplan at this hook: as a "script", as a "command", or None for not at all."""
    for name in filter(None, (config_of(repository), config_of(repository, "-local"))):
        settings = _parsed(name, read_file(repository.path(name))) or {}
        entries = str(settings.get(hook))
        if "onplan.sh" in entries and f"onplan hook {hook}" in hook_text(_script_path(repository, settings)):
            return "script"
        if f"onplan hook {hook}" in entries:
            return "command"
    return None


def add(repository: Repository) -> list[str]:
    """Add onplan's entries to lefthook's config, and return what was done.

    It only inserts text, and keeps the result only if that reads as the old settings plus ours.
    """
    name = config_of(repository) or "lefthook.yml"
    path = repository.path(name)
    data = read_file(path)
    script = _script_path(repository, _parsed(name, data) or {})
    done = []
    if not os.path.exists(script):
        write_file(script, _SCRIPT.encode(), executable=True)
        done.append(f"wrote {repository.relative(script) or script}")
    for hook, (section, key, settings) in _ENTRIES.items():
        if runs_onplan(repository, hook) == section.removesuffix("s"):
            continue
        wanted = _with_entry(_parsed(name, data), [hook, section, key], settings)
        changed = _inserted(name, data, hook, wanted) if wanted else data
        if wanted and _parsed(name, changed) == wanted:
            data = changed
            write_file(path, data)
            done.append(f"added onplan's {hook} entry to {name}")
        else:
            done.append(f"to do: add this to {name}, under {hook}: {json.dumps({section: {key: settings}})}")
    return done or [f"{name} already has onplan's entries"]


def _with_entry(node: object, keys: list[str], value: object) -> dict[str, Any] | None:
    """Return a copy of the settings with the value set under the nested keys, or None if one is no mapping."""
    if not isinstance(node, dict):
        return None
    inner = _with_entry(node.get(keys[0]) or {}, keys[1:], value) if keys[1:] else value
    return node | {keys[0]: inner} if inner else None


def _inserted(name: str, data: bytes, hook: str, wanted: dict[str, Any]) -> bytes:
    """Return the config file with our entry for the hook. JSON is written anew from `wanted`, the whole settings."""
    section, key, settings = _ENTRIES[hook]
    if name.endswith("json"):
        return (json.dumps(wanted, indent=2, ensure_ascii=False) + "\n").encode()
    if name.endswith("toml"):
        pairs = "".join(f"{word} = {json.dumps(value)}\n" for word, value in settings.items())
        return appended(data, f'\n[{hook}.{section}."{key}"]\n{pairs}')
    lines = decode(data).split("\n")
    uncommented = (line.partition("#")[0].rstrip() for line in lines)
    rows = [(n, row) for n, row in enumerate(uncommented) if row]
    missing = [hook, section]  # the keys above ours that the file lacks
    at = len(lines) - (not lines[-1])
    indent = ""
    for (n, row), (_, below) in zip(rows, [*rows[1:], (0, "")], strict=False):
        if missing == [section] and not row.startswith(" "):
            break
        if missing and row == f"{indent}{missing[0]}:":
            del missing[0]
            at = n + 1
            indent = " " * max(len(below) - len(below.lstrip()), len(indent) + 2)
    block = [f"{'  ' * depth}{word}:" for depth, word in enumerate([*missing, key])]
    block += [f"{'  ' * len(block)}{word}: {json.dumps(value)}" for word, value in settings.items()]
    return insert_text(data, at, "".join(f"{indent}{line}\n" for line in block))


def activate(repository: Repository) -> bool:
    """Run `lefthook install`. Return False if lefthook is not found, or fails."""
    is_committed = repository.head_tree.entry("node_modules")  # then a branch, and not npm, has put the program there
    from_npm = [] if is_committed else [repository.path("node_modules/.bin")]
    return run_program("lefthook", ["install"], repository.root, [*path_folders(), *from_npm])
