"""Tools that own a repository's hooks: pre-commit and prek, husky, lefthook."""

import os
import shutil
import subprocess
from typing import Any

from onplan.base.disk import read_file, write_file
from onplan.base.encoding import decode, insert_text
from onplan.base.errors import InputError, OnplanError
from onplan.git.repository import Repository
from onplan.syntax.safe_yaml import load_foreign

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
LEFTHOOK_CONFIGS = ("lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml")
HUSKY_LINES = """\
Add to .husky/commit-msg:
  onplan hook commit-msg "$1"
Add to .husky/prepare-commit-msg:
  onplan hook prepare-commit-msg "$@"
Add to .husky/pre-push:
  onplan hook pre-push "$@\""""
LEFTHOOK_LINES = """\
Add to lefthook.yml, then run `lefthook install`:
  commit-msg:
    commands:
      onplan:
        run: onplan hook commit-msg {1}
  pre-push:
    commands:
      onplan:
        run: onplan hook pre-push {1}
        use_stdin: true"""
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


def runner_of(repository: Repository) -> str | None:
    if os.path.isdir(repository.path(".husky")):
        return "husky"
    if any(os.path.exists(repository.path(name)) for name in LEFTHOOK_CONFIGS):
        return "lefthook"
    return "pre-commit" if os.path.exists(repository.path(PRE_COMMIT_CONFIG)) else None


def configured_hooks(repository: Repository) -> dict[str, dict[str, Any]]:
    """The hooks of the pre-commit config, by id."""
    path = repository.path(PRE_COMMIT_CONFIG)
    return _hooks(_read(read_file(path))) if os.path.exists(path) else {}


def _read(data: bytes) -> dict[str, Any]:
    try:
        top = load_foreign(decode(data)) or {}
    except InputError as error:
        raise OnplanError(f"{PRE_COMMIT_CONFIG}:{error.line}: {error.reason}") from None
    if not isinstance(top, dict):
        raise OnplanError(f"{PRE_COMMIT_CONFIG}:1: the file must be a mapping of `key: value` lines")
    return top


def _hooks(top: dict[str, Any]) -> dict[str, dict[str, Any]]:
    def mappings(value: object) -> list[dict[str, Any]]:
        return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []

    return {str(hook.get("id")): hook for repo in mappings(top.get("repos")) for hook in mappings(repo.get("hooks"))}


def add_to_pre_commit(repository: Repository) -> bool:
    """Only inserts text, so that comments and layout stay. False if the layout defeats that."""
    path = repository.path(PRE_COMMIT_CONFIG)
    data = read_file(path)
    before = _hooks(_read(data))
    try:
        data = _with_stages(data if "onplan" in before else _with_repo(data))
        after = _hooks(_read(data))
    except OnplanError:
        return False
    if "onplan" not in after or any(after.get(name) != hook for name, hook in before.items() if name != "onplan-push"):
        return False
    write_file(path, data)
    return True


def _line_of(key: str, lines: list[str]) -> int | None:
    return next((n for n, line in enumerate(lines) if line.partition(":")[0].strip("\"' ") == key), None)


def _with_repo(data: bytes) -> bytes:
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
    """Without these, `pre-commit install` leaves the commit-msg stage out and says nothing."""
    lines, types = decode(data).split("\n"), _read(data).get(_TYPES_KEY) or []
    if (at := _line_of(_TYPES_KEY, lines)) is None:
        at = _line_of("repos", lines) or 0
        while at and lines[at - 1].startswith("#"):  # a comment stays above the key it is about
            at -= 1
        return insert_text(data, at, f"{_TYPES_KEY}: [{', '.join(_STAGES)}]\n")
    if not (missing := [stage for stage in _STAGES[1:] if stage not in str(types)]):
        return data
    if "[" in lines[at]:
        return insert_text(data, at, ", ".join(missing) + (", " if types else ""), lines[at].index("[") + 1)
    dash = next((line for line in lines[at + 1 :] if types and line.lstrip().startswith("-")), "  -").partition("-")[0]
    return insert_text(data, at + 1, "".join(f"{dash}- {stage}\n" for stage in missing))


def install_stages(repository: Repository) -> bool:
    """Has pre-commit, or prek, install its hooks. False when neither is on PATH, or it refuses."""
    program = shutil.which("pre-commit") or shutil.which("prek")
    stages = [word for stage in _STAGES for word in ("-t", stage)]
    return bool(
        program
        and subprocess.run([program, "install", *stages], cwd=repository.root, capture_output=True).returncode == 0
    )
