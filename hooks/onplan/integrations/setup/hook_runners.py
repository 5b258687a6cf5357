"""Tools that own a repository's hooks: pre-commit and prek, husky, lefthook."""

import os
import shutil
import subprocess

from onplan.base.disk import read_file, write_file
from onplan.base.encoding import decode, decode_exactly
from onplan.base.errors import InputError, OnplanError
from onplan.git.repository import Repository
from onplan.syntax.safe_yaml import Node, load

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


def configured_hooks(repository: Repository) -> dict[str, dict[str, Node]]:
    """The hooks of the pre-commit config, by id."""
    path = repository.path(PRE_COMMIT_CONFIG)
    return _hooks(_read(decode(read_file(path)))) if os.path.exists(path) else {}


def _read(text: str) -> dict[str, Node]:
    try:
        top = load(text).mapping("the file")
        _hooks(top)
    except InputError as error:
        raise OnplanError(f"{PRE_COMMIT_CONFIG}:{error.line}: {error.reason}") from None
    return top


def _hooks(top: dict[str, Node]) -> dict[str, dict[str, Node]]:
    repos = [repo.mapping("a repo") for repo in top["repos"].items()] if "repos" in top else []
    hooks = [hook.mapping("a hook") for repo in repos if "hooks" in repo for hook in repo["hooks"].items()]
    return {str(hook["id"].value): hook for hook in hooks if "id" in hook}


def add_to_pre_commit(repository: Repository) -> bool:
    """Inserts lines and rewrites at most two, so that comments and layout stay. False if the layout defeats that."""
    path = repository.path(PRE_COMMIT_CONFIG)
    original, encoding = decode_exactly(read_file(path))
    mark = "\ufeff" if original.startswith("\ufeff") else ""
    lines = original.removeprefix(mark).replace("\r\n", "\n").split("\n")
    before = _read("\n".join(lines))
    if "onplan" not in _hooks(before):
        _add_repo(lines, before)
    _add_stages(lines, _read("\n".join(lines)) if _is_yaml(lines) else {})
    if not _is_yaml(lines) or _hooks(_read("\n".join(lines))).keys() < {*_hooks(before), "onplan"}:
        return False
    write_file(path, (mark + ("\r\n" if "\r\n" in original else "\n").join(lines)).encode(encoding))
    return True


def _is_yaml(lines: list[str]) -> bool:
    try:
        return bool(_read("\n".join(lines)))
    except OnplanError:
        return False


def _add_repo(lines: list[str], top: dict[str, Node]) -> None:
    if "repos" not in top:
        lines[len(lines) - (not lines[-1]) :] = ["repos:", ""]
    at = top["repos"].line if "repos" in top else len(lines) - 1
    lines[at - 1] = lines[at - 1].replace(" []", "", 1)
    first = next((line for line in lines[at:] if line.strip() and not line.lstrip().startswith("#")), "")
    indent = first[: first.index("-")] if first.lstrip().startswith("-") else "  "
    hooks = [
        _LOCAL_HOOK.format(id="onplan", stage="commit-msg"),
        _LOCAL_HOOK.format(id="onplan-push", stage="pre-push"),
    ]
    block = "- repo: local\n  hooks:\n" + "".join(hooks) + "      pass_filenames: false"
    lines[at:at] = [indent + line for line in block.split("\n")]


def _add_stages(lines: list[str], top: dict[str, Node]) -> None:
    """Without these, `pre-commit install` leaves the commit-msg stage out and says nothing."""
    types = top.get("default_install_hook_types")
    if not types:
        at = top["repos"].line - 1 if "repos" in top else 0
        while at and lines[at - 1].startswith("#"):  # a comment stays above the key it is about
            at -= 1
        lines.insert(at, f"default_install_hook_types: [{', '.join(_STAGES)}]")
        return
    items = types.items()
    missing = [stage for stage in _STAGES[1:] if stage not in (item.value for item in items)]
    line = lines[types.line - 1]
    if missing and "[" in line:
        lines[types.line - 1] = line.replace("[", "[" + ", ".join(missing) + (", " if items else ""), 1)
    elif missing and items:
        dash = lines[items[-1].line - 1].partition("-")[0]
        lines[items[-1].line : items[-1].line] = [f"{dash}- {stage}" for stage in missing]


def install_stages(repository: Repository) -> bool:
    """Has pre-commit, or prek, install its hooks. False when neither is on PATH, or it refuses."""
    program = shutil.which("pre-commit") or shutil.which("prek")
    stages = [word for stage in _STAGES for word in ("-t", stage)]
    return bool(
        program
        and subprocess.run([program, "install", *stages], cwd=repository.root, capture_output=True).returncode == 0
    )
