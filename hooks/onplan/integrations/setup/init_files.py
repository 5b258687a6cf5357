"""The files that `onplan init` adds. Each function returns what it did, and none overwrites anything."""

import json
import os
import shlex
from importlib.metadata import PackageNotFoundError, distribution
from typing import Any

import yaml

from onplan.base.disk import read_if_present, write_file
from onplan.base.encoding import decode, insert_text, to_git
from onplan.base.errors import OnplanError
from onplan.base.text import squeeze
from onplan.config import CONFIG_PATH, DEFAULT_PLANS, Config
from onplan.git.repository import Repository
from onplan.integrations.setup.fit import Fit
from onplan.tasks.log import new_log

_CONFIG = """\
# How onplan holds commits to their plans. `onplan doctor` checks this file.
version: 1

# strict: every rule refuses. relaxed: only scope and line-limit do. observe: all only warn.
preset: {preset}

# Rules that differ from the preset: error, warn or off.
rules: {rules}

# Where the plans are.
plans: {plans}
{log}
# Paths that any task may change.
allow: []

# The most lines a text file may have. One that is already over may not grow, unless already_over is warn.
line_limit:
{line_limit}
# Commits that need no task.
exempt:{exempt}
"""
_GITHUB = """\
name: onplan
on: [push, pull_request, merge_group]
permissions:
  contents: read
jobs:
  onplan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "${{ONPLAN_SOURCE:?set it to what pip should install onplan from}}"
        env:
          ONPLAN_SOURCE: {source}
      - run: onplan ci
"""
_GITLAB = """\
onplan:
  image: python:3.12
  variables:
    GIT_DEPTH: 0{source}
  script:
    - git fetch origin "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
    - pip install "${{ONPLAN_SOURCE:?set it to what pip should install onplan from}}"
    - onplan ci --format gitlab --output gl-code-quality.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality.json
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH
"""
_AGENT_COMMAND = "onplan hook agent"
# The settings file, the event, the tools, and the time limit in that agent's unit.
AGENTS = {
    "claude": (".claude/settings.json", "PreToolUse", "Edit|Write|MultiEdit|NotebookEdit|Bash", 10),
    "cursor": (".cursor/hooks.json", "preToolUse", "Write|Delete|Shell", 10),
    "codex": (".codex/hooks.json", "PreToolUse", "apply_patch|Edit|Write|Bash", 10),
    "gemini": (".gemini/settings.json", "BeforeTool", "write_file|replace|run_shell_command", 10_000),
}


def _add(repository: Repository, path: str, text: str) -> str:
    if os.path.lexists(repository.path(path)):
        return f"kept {path} as it is"
    write_file(repository.path(path), to_git(text))
    return f"wrote {path}"


def config_text(fit: Fit, plans: list[str], log_path: str) -> str:
    def flow(value: object) -> str:
        return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6, sort_keys=False)[1:-2]

    exempt = "".join(
        f"\n  # Each {routine.name}.\n  - paths: {flow(routine.paths)}"
        + (f"\n    subject: {flow(routine.subject)}" if routine.subject else "")
        for routine in fit.exempt
    )
    return _CONFIG.format(
        preset=fit.preset,
        rules=flow(fit.rules),
        plans=flow(list(plans or DEFAULT_PLANS)),
        log="" if log_path == Config().log_path else f"log: {flow({'path': log_path})}\n",
        line_limit="".join(f"  {key}: {flow(value)}\n" for key, value in fit.line_limit.items()),
        exempt=exempt or " []",
    )


def add_config(repository: Repository, text: str) -> str:
    return _add(repository, CONFIG_PATH, text)


def add_log(repository: Repository, config: Config) -> list[str]:
    done = [_add(repository, config.log_path, new_log(config.log_column, config.required_columns))]
    pattern = json.dumps("/" + config.log_path, ensure_ascii=False) if " " in config.log_path else config.log_path
    line, path = f"{pattern} merge=union", repository.path(".gitattributes")
    attributes = read_if_present(path) or b""
    lines = decode(attributes).split("\n")
    if line not in map(squeeze, lines):
        write_file(path, insert_text(attributes, len(lines) - (not lines[-1]), line + "\n"))
        done.append("added a union merge for the log to .gitattributes, so that branches keep each other's rows")
    return done


def installed_from() -> str | None:
    """What pip would need to install this onplan elsewhere: known only if it came from a public git URL."""
    try:
        origin = json.loads(distribution("onplan").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return None
    url = origin.get("url", "")
    is_public = "vcs_info" in origin and url.startswith("https://") and "@" not in url
    return f"git+{url}@{origin['vcs_info']['commit_id']}" if is_public else None


def add_ci(repository: Repository, provider: str, source: str | None) -> list[str]:
    if source and "$" in source:
        raise OnplanError(f"the source {shlex.quote(source)} holds `$`, which CI would expand; use a CI variable")
    if provider == "github":
        value = json.dumps(source) if source else "${{ vars.ONPLAN_SOURCE }}"
        done = [_add(repository, ".github/workflows/onplan.yml", _GITHUB.format(source=value))]
    else:
        job = _GITLAB.format(source=f"\n    ONPLAN_SOURCE: {json.dumps(source)}" if source else "")
        existing = read_if_present(repository.path(".gitlab-ci.yml"))
        is_ours = existing is None or b"onplan ci" in existing
        done = [_add(repository, ".gitlab-ci.yml" if is_ours else ".gitlab/onplan.yml", job)]
        done += [] if is_ours else ["to do: add `include: [{local: .gitlab/onplan.yml}]` to .gitlab-ci.yml"]
    to_do = "to do: set the CI variable ONPLAN_SOURCE to what pip should install, such as git+URL@TAG"
    return done if source else [*done, to_do]


def add_agent(repository: Repository, agent: str) -> str:
    path, event, tools, timeout = AGENTS[agent]
    existing = read_if_present(repository.path(path)) or b""
    if _AGENT_COMMAND.encode() in existing:
        return f"kept {path} as it is"
    hook = {"command": _AGENT_COMMAND, "timeout": timeout}
    entry = {"matcher": tools} | (hook if agent == "cursor" else {"hooks": [{"type": "command"} | hook]})
    try:
        settings: Any = json.loads(existing) if existing.strip() else {"version": 1} if agent == "cursor" else {}
        settings.setdefault("hooks", {}).setdefault(event, []).append(entry)
    except (ValueError, AttributeError):
        return f"to do: {path} is not the JSON expected, so add this to hooks.{event} yourself: {json.dumps(entry)}"
    write_file(repository.path(path), (json.dumps(settings, indent=2, ensure_ascii=False) + "\n").encode())
    return f"added the agent hook to {path}" + ("; trust it in Codex with /hooks" if agent == "codex" else "")
