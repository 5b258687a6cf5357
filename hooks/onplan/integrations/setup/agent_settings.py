"""Adds onplan's hook to a coding agent's settings, for each event that it answers. All else in the file is kept."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from onplan.base.disk import read_if_present, write_file
from onplan.base.encoding import decode, to_git
from onplan.git.repository import Repository

_COMMAND = "onplan hook agent"
# Copilot CLI denies every call when a hook fails, as it would for a teammate who has not installed onplan.
_COMMAND_IF_INSTALLED = f"command -v onplan >/dev/null || exit 0; {_COMMAND}"
# On Windows, Claude Code gives that to Git Bash. Copilot CLI gives it to PowerShell, unless the hook has this too.
_FOR_POWERSHELL = f"if (Get-Command onplan -ErrorAction Ignore) {{ {_COMMAND}; exit $LASTEXITCODE }}; exit 0"
_SECONDS_FOR_A_CALL = 10
_SECONDS_OTHERWISE = 60


class Agent(NamedTuple):
    """Where an agent keeps its hooks. `events` has each event's matcher, the one before a tool call first."""

    path: str
    events: dict[str, str | None]
    command: str = _COMMAND
    units_in_a_second: int = 1
    is_flat: bool = False  # an entry is the hook itself, and not a list of hooks

    def entry(self, event: str, command: str) -> dict[str, object]:
        """Return the entry of the agent's settings that runs the command at this event."""
        seconds = _SECONDS_FOR_A_CALL if event == next(iter(self.events)) else _SECONDS_OTHERWISE
        twin = {"powershell": _FOR_POWERSHELL} if command == _COMMAND_IF_INSTALLED else {}
        hook = {"command": command, **twin, "timeout": seconds * self.units_in_a_second}
        matcher = {"matcher": self.events[event]} if self.events[event] else {}
        return {**matcher, **hook} if self.is_flat else {**matcher, "hooks": [{"type": "command", **hook}]}


_CLAUDE = Agent(
    ".claude/settings.json",
    {
        "PreToolUse": "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell",
        "PostToolUse": "ExitPlanMode",
        **dict.fromkeys(("SessionStart", "SubagentStart", "Stop")),
    },
    _COMMAND_IF_INSTALLED,
)
AGENTS = {
    "claude": _CLAUDE,
    "copilot": _CLAUDE,
    "cursor": Agent(
        ".cursor/hooks.json", {"preToolUse": "Write|Delete|Shell", "sessionStart": None, "stop": None}, is_flat=True
    ),
    "codex": Agent(
        ".codex/hooks.json",
        {"PreToolUse": "apply_patch|Edit|Write|Bash", **dict.fromkeys(("SessionStart", "SubagentStart", "Stop"))},
    ),
    "gemini": Agent(
        ".gemini/settings.json",
        {"BeforeTool": "write_file|replace|run_shell_command", "SessionStart": None, "AfterAgent": None},
        units_in_a_second=1000,
    ),
}


def add_agent(repository: Repository, name: str) -> str:
    """Add the hook for each event that lacks it, and return what was done."""
    agent = AGENTS[name]
    file = repository.path(agent.path)
    text = decode(read_if_present(file) or b"").strip()
    empty = {"version": 1} if agent.is_flat else {}
    try:
        settings: Any = json.loads(text) if text else empty
        added = _add_events(settings.setdefault("hooks", {}), agent)
    except (ValueError, AttributeError, TypeError):
        wanted = {event: [agent.entry(event, agent.command)] for event in agent.events}
        return f"to do: {agent.path} is not the JSON expected, so add this to its hooks yourself: {json.dumps(wanted)}"
    if not added:
        return f"kept {agent.path} as it is"
    second_line = [*text.split("\n"), ""][1]
    indent = second_line.removesuffix(second_line.lstrip()) or "  "
    write_file(file, to_git(json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"))
    note = "; trust it in Codex with /hooks" if name == "codex" else ""
    return f"added the agent hook to {agent.path}, for {', '.join(added)}{note}"


def _add_events(hooks: dict[str, Any], agent: Agent) -> list[str]:
    """Add an entry for each event that lacks ours, and return those events.

    The entries get the command that our hook already has there, such as `uv run onplan hook agent`.
    """
    present = []
    lacking = []
    for event in agent.events:
        commands = list(_our_commands(hooks.get(event, ())))
        present += commands
        if not commands:
            lacking.append(event)
    command = present[0] if present else agent.command
    for event in lacking:
        hooks.setdefault(event, []).append(agent.entry(event, command))
    return lacking


def _our_commands(entries: list[dict[str, Any]]) -> Iterator[str]:
    for entry in entries:
        for hook in entry.get("hooks", [entry]):
            if _COMMAND in hook.get("command", ""):
                yield hook["command"]
