"""The configs of pre-commit and prek."""

import os
import tomllib
from typing import Any

from onplan.base.disk import read_file, write_file
from onplan.base.encoding import appended, decode, insert_text
from onplan.base.errors import InputError, OnplanError
from onplan.base.programs import find_program
from onplan.git.process import run_program
from onplan.git.repository import Repository
from onplan.integrations.setup.native_hooks import hook_text
from onplan.syntax.safe_yaml import load_foreign

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
PREK_CONFIG = "prek.toml"
COMMIT_IDS = ("onplan", "plan-subject", "plan-scope", "plan-log-row", "plan-diff-stat")
PUSH_IDS = ("onplan-push",)
_MANIFEST_IDS = (*COMMIT_IDS, *PUSH_IDS, "plan-line-limit", "plan-lint", "onplan-ci")
_TYPES_KEY = "default_install_hook_types"
_STAGES = ("pre-commit", "commit-msg", "pre-push")
_LOCAL_HOOK = """\
    - id: {id}
      name: {id}
      entry: onplan hook {stage}
      language: system
      stages: [{stage}]
      always_run: true
      verbose: true
"""
_TOML_HOOK = """
[[repos.hooks]]
id = "{id}"
name = "{id}"
entry = "onplan hook {stage}"
language = "system"
stages = ["{stage}"]
always_run = true
verbose = true
"""
_TOML_REPO = (
    '\n[[repos]]\nrepo = "local"\n'
    + _TOML_HOOK.format(id="onplan", stage="commit-msg")
    + _TOML_HOOK.format(id="onplan-push", stage="pre-push")
    + "pass_filenames = false\n"
)


def config_of(repository: Repository) -> str | None:
    """Return the name of the config file, or None. If there are two, prek reads its own."""
    return next((name for name in (PREK_CONFIG, PRE_COMMIT_CONFIG) if os.path.exists(repository.path(name))), None)


def configured_hooks(repository: Repository) -> dict[str, dict[str, Any]]:
    """Return the hooks in the config, by id."""
    name = config_of(repository)
    return _hooks(name, read_file(repository.path(name))) if name else {}


def own_entries(repository: Repository) -> list[str]:
    """Return the ids of the config's hooks that run onplan: those of its manifest, and local ones that call it."""
    hooks = configured_hooks(repository)
    return [name for name, hook in hooks.items() if name in _MANIFEST_IDS or "onplan " in str(hook.get("entry"))]


def _read_toml(data: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(data))
    except tomllib.TOMLDecodeError as error:
        raise OnplanError(f"{PREK_CONFIG}: {error}") from None


def _read_yaml(data: bytes) -> dict[str, Any]:
    try:
        top = load_foreign(decode(data)) or {}
    except InputError as error:
        raise OnplanError(f"{PRE_COMMIT_CONFIG}:{error.line}: {error.reason}") from None
    if not isinstance(top, dict):
        raise OnplanError(f"{PRE_COMMIT_CONFIG}:1: the file must be a mapping of `key: value` lines")
    return top


def _hooks(name: str, data: bytes) -> dict[str, dict[str, Any]]:
    def mappings(value: object) -> list[dict[str, Any]]:
        return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []

    top = _read_toml(data) if name == PREK_CONFIG else _read_yaml(data)
    hooks: dict[str, dict[str, Any]] = {}
    for repo in mappings(top.get("repos")):
        hooks |= {str(hook.get("id")): hook for hook in mappings(repo.get("hooks"))}
    return hooks


def add_to_pre_commit(repository: Repository) -> bool:
    """Add onplan's hooks to the config, and return False if its layout does not allow that.

    It only inserts text, so that comments and layout stay.
    """
    name = config_of(repository) or PRE_COMMIT_CONFIG
    path = repository.path(name)
    data = read_file(path)
    before = _hooks(name, data)
    try:
        if name == PREK_CONFIG:
            data = data if "onplan" in before else appended(data, _TOML_REPO)
        else:
            data = _with_stages(data if "onplan" in before else _with_repo(data))
        after = _hooks(name, data)
    except OnplanError:
        return False
    if "onplan" not in after or any(after.get(key) != hook for key, hook in before.items() if key != "onplan-push"):
        return False
    write_file(path, data)
    return True


def _line_of(key: str, lines: list[str]) -> int | None:
    """Return the index of the line that has this YAML key, or None."""
    return next((n for n, line in enumerate(lines) if line.partition(":")[0].strip("\"' ") == key), None)


def _with_repo(data: bytes) -> bytes:
    """Return the YAML config with a local repo that has onplan's hooks, as the first under `repos`."""
    lines = decode(data).split("\n")
    if (at := _line_of("repos", lines)) is None:
        at = len(lines) - (not lines[-1])
        data = insert_text(data, at, "repos:\n")
    elif " []" in lines[at]:
        data = insert_text(data, at, "", lines[at].index(" []"), replacing=3)
    first = next((line for line in lines[at + 1 :] if line.strip() and not line.lstrip().startswith("#")), "")
    indent = first[: first.index("-")] if first.lstrip().startswith("-") else "  "
    hooks = _LOCAL_HOOK.format(id="onplan", stage="commit-msg") + _LOCAL_HOOK.format(id="onplan-push", stage="pre-push")
    block = f"- repo: local\n  hooks:\n{hooks}      pass_filenames: false"
    return insert_text(data, at + 1, "".join(f"{indent}{line}\n" for line in block.split("\n")))


def _with_stages(data: bytes) -> bytes:
    """Return the YAML config with our stages in `default_install_hook_types`.

    Without them, `pre-commit install` leaves the commit-msg stage out and says nothing.
    """
    lines = decode(data).split("\n")
    types = _read_yaml(data).get(_TYPES_KEY) or []
    if (at := _line_of(_TYPES_KEY, lines)) is None:
        at = _line_of("repos", lines) or 0
        while at and lines[at - 1].startswith("#"):  # a comment stays above the key it is about
            at -= 1
        return insert_text(data, at, f"{_TYPES_KEY}: [{', '.join(_STAGES)}]\n")
    if not (missing := [stage for stage in _STAGES[1:] if stage not in str(types)]):
        return data
    if "[" in lines[at]:
        return insert_text(data, at, ", ".join(missing) + (", " if types else ""), lines[at].index("[") + 1)
    items = [line for line in lines[at + 1 :] if line.lstrip().startswith("-")]
    indent = items[0].partition("-")[0] if types and items else "  "
    return insert_text(data, at + 1, "".join(f"{indent}- {stage}\n" for stage in missing))


def install_stages(repository: Repository) -> bool:
    """Have pre-commit or prek install its hooks. Return False if neither is on PATH, or it fails."""
    is_preks = config_of(repository) == PREK_CONFIG or "prek" in hook_text(f"{repository.hooks_folder}/pre-commit")
    program = "prek" if is_preks or not find_program("pre-commit") else "pre-commit"
    arguments = ["install"]
    for stage in _STAGES:
        arguments += ["-t", stage]
    return run_program(program, arguments, repository.root)
