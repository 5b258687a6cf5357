"""A coding agent's tool call, from the event of Claude Code, Cursor, Codex or Gemini CLI."""

import json
import os
from typing import Any

from onplan.base.text import regex

_EDITING_TOOLS = frozenset(
    [
        "write",
        "edit",
        "multiedit",
        "notebookedit",
        "delete",
        "write_file",
        "replace",
        "edit_file",
        "delete_file",
        "create_file",
        "search_replace",
        "strreplace",
        "editnotebook",
        "apply_patch",
    ]
)
_PATH_KEYS = ("file_path", "path", "notebook_path", "target_file", "absolute_path")
_PATCH_HEADER = regex(r"(?m)^[ \t]{0,8}\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$")


class ToolCall:
    def __init__(self, data: bytes) -> None:
        event: dict[str, Any] = json.loads(data)  # takes a byte order mark, which Cursor may send
        given = event.get("tool_input") or event
        if isinstance(given, str):
            given = json.loads(given) if given.startswith('{"') else {"command": given}
        self.input: dict[str, Any] = given
        self.tool = str(event.get("tool_name", "")).lower()
        self.folder = str(event.get("cwd") or next(iter(event.get("workspace_roots") or ()), None) or os.getcwd())
        self.is_cursor = "cursor_version" in event or event.get("hook_event_name") == "preToolUse"

    @property
    def command(self) -> str:
        command = self.input.get("command") or self.input.get("cmd") or ""
        if isinstance(command, list):
            import shlex

            return shlex.join(map(str, command))
        return str(command)

    @property
    def shell_command(self) -> str:
        return "" if self.tool in _EDITING_TOOLS else self.command

    @property
    def paths(self) -> list[str]:
        """Absolute paths of the files that the call would write or delete."""
        named = [self.input.get(key) for key in _PATH_KEYS] if self.tool in _EDITING_TOOLS else []
        patch = f"{self.command}\n{self.input.get('input', '')}\n{self.input.get('patch', '')}"
        if self.tool == "apply_patch" or "apply_patch" in self.command:
            named += [path.strip() for path in _PATCH_HEADER.findall(patch)]
        return [os.path.join(self.folder, os.path.expanduser(path)) for path in named if path and isinstance(path, str)]

    def replacements(self, current: str) -> list[tuple[str, str]]:
        """The text that the call takes out of a file and puts in, as far as the event shows it."""
        if self.tool == "apply_patch":
            sections = self.command.split("*** ")
            own = [
                line
                for part in sections
                if part.partition("\n")[0].strip().endswith(".md")
                for line in part.split("\n")
            ]
            return [("\n".join(s[1:] for s in own if s[:1] == "-"), "\n".join(s[1:] for s in own if s[:1] == "+"))]
        edits = self.input.get("edits") or [self.input]
        return [(edit.get("old_string", current), edit.get("new_string", edit.get("content", ""))) for edit in edits]
