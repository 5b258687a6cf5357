"""Adds onplan's hook to a coding agent's settings, for each event that it answers. All else in the file is kept."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from onplan.base.disk import read_if_present, write_file
from onplan.base.encoding import decode, to_git
from onplan.git.repository import Repository

_COMMAND = "onplan hook agent"
# Copilot CLI denies every call when a hook fails, as it would for a teammate who has not installed onplan.
COMMAND_IF_INSTALLED = f"command -v onplan >/dev/null || exit 0; {_COMMAND}"
# On Windows, Claude Code gives that to Git Bash. Copilot CLI gives it to PowerShell, unless the hook has this too.
_FOR_POWERSHELL = {
    "powershell": f"if (Get-Command onplan -ErrorAction Ignore) {{ {_COMMAND}; exit $LASTEXITCODE }}; exit 0"
}
_SECONDS_FOR_A_CALL, _SECONDS_OTHERWISE = 10, 60


class Agent(NamedTuple):
    """Where an agent keeps its hooks. `events` has each event's matcher, the one before a tool call first."""

    path: str
    events: dict[str, str | None]
    command: str = _COMMAND
    units_in_a_second: int = 1
    is_flat: bool = False  # an entry is the hook itself, and not a list of hooks

    def entry(self, event: str, command: str) -> dict[str, object]:
        seconds = _SECONDS_FOR_A_CALL if event == next(iter(self.events)) else _SECONDS_OTHERWISE
        hook = {"command": command, **_twin_of(command), "timeout": seconds * self.units_in_a_second}
        matcher = {"matcher": self.events[event]} if self.events[event] else {}
        return {**matcher, **hook} if self.is_flat else {**matcher, "hooks": [{"type": "command", **hook}]}


def _twin_of(command: str) -> dict[str, str]:
    """Return the key that does the same in PowerShell, if the command needs one."""
    return _FOR_POWERSHELL if command == COMMAND_IF_INSTALLED else {}


_CLAUDE = Agent(
    ".claude/settings.json",
    {
        "PreToolUse": "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell",
        "PostToolUse": "ExitPlanMode",
        **dict.fromkeys(("SessionStart", "SubagentStart", "Stop")),
    },
    COMMAND_IF_INSTALLED,
)
AGENTS = {
    "claude": _CLAUDE,
    "copilot": _CLAUDE,
    "cursor": Agent(
        ".cursor/hooks.json", {"preToolUse": "Write|Delete|Shell", "sessionStart": None, "stop": None}, is_flat=True
    ),
    "codex": Agent(
        ".codex/hooks.json", {"PreToolUse": "apply_patch|Edit|Write|Bash", "SessionStart": None, "Stop": None}
    ),
    "gemini": Agent(
        ".gemini/settings.json",
        {"BeforeTool": "write_file|replace|run_shell_command", "SessionStart": None, "AfterAgent": None},
        units_in_a_second=1000,
    ),
}


def add_agent(repository: Repository, name: str) -> str:
    """Add the hook for each event that lacks it, and return what was done."""
    agent, file = AGENTS[name], repository.path(AGENTS[name].path)
    text = decode(read_if_present(file) or b"").strip()
    try:
        settings: Any = json.loads(text) if text else ({"version": 1} if agent.is_flat else {})
        before = json.dumps(settings)
        added = _add_events(settings.setdefault("hooks", {}), agent)
        to_do = _lacking_tools(settings["hooks"], agent)
    except (ValueError, AttributeError, TypeError):
        wanted = {event: [agent.entry(event, agent.command)] for event in agent.events}
        return f"to do: {agent.path} is not the JSON expected, so add this to its hooks yourself: {json.dumps(wanted)}"
    if json.dumps(settings) == before:
        return f"kept {agent.path} as it is{to_do}"
    second_line = [*text.split("\n"), ""][1]
    indent = second_line.removesuffix(second_line.lstrip()) or "  "
    write_file(file, to_git(json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"))
    done = (
        f"added the agent hook to {agent.path}, for {', '.join(added)}" if added else f"mended the hook in {agent.path}"
    )
    return done + to_do + ("; trust it in Codex with /hooks" if name == "codex" else "")


def _add_events(hooks: dict[str, Any], agent: Agent) -> list[str]:
    """Return the events that were added. They get the command that onplan's hook has there, such as `uv run onplan`."""
    own = {event: [hook for entry in hooks.get(event, ()) for hook in _ours(entry)] for event in agent.events}
    present = [hook for found in own.values() for hook in found]
    for hook in present:
        if hook["command"] == _COMMAND:
            hook["command"] = agent.command
        for key, twin in _twin_of(hook["command"]).items():
            hook.setdefault(key, twin)
    command = present[0]["command"] if present else agent.command
    lacking = [event for event, found in own.items() if not found]
    for event in lacking:
        hooks.setdefault(event, []).append(agent.entry(event, command))
    return lacking


def _ours(entry: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (hook for hook in entry.get("hooks", [entry]) if _COMMAND in hook.get("command", ""))


def _lacking_tools(hooks: dict[str, Any], agent: Agent) -> str:
    """Return words on the tools that an earlier matcher lacks. It stays, since someone may have meant that."""
    event, tools = next(iter(agent.events.items()))
    matchers = [entry.get("matcher") or "*" for entry in hooks[event] if any(_ours(entry))]
    known = {tool for matcher in matchers for tool in matcher.split("|")}
    lacking = [tool for tool in (tools or "").split("|") if known.isdisjoint((tool, "*", ".*"))]
    return f"; to do: add {'|'.join(lacking)} to onplan's matcher" if lacking else ""
