"""A coding agent's tool call, from the event of Claude Code, Cursor, Codex, Gemini CLI, VS Code or Copilot CLI.

Every tool call loads this module, so it imports nothing of onplan's, nor `typing`.
"""

import json
import os

_EDITING_TOOLS = frozenset(
    [
        *("write", "edit", "multiedit", "notebookedit", "delete", "write_file", "replace", "edit_file", "delete_file"),
        *("create_file", "search_replace", "strreplace", "editnotebook", "apply_patch", "create"),
        *("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file"),
    ]
)
_COPILOTS_TOOLS = ("create", "edit", "bash", "powershell")  # no other agent spells these in lower case
_TELLING_NAMES = ("git", "applypatch", "onplan", "precommit", "prek", "lefthook")  # removing a hook names `.git`
_BLOCK = 2


class ToolCall:
    """One use of a tool, in the same shape whichever agent's event it was read from."""

    def __init__(self, data: bytes) -> None:
        event = self._event = json.loads(data)  # takes a byte order mark, which Cursor may send
        given = event.get("tool_input") or event.get("toolArgs") or event
        if isinstance(given, str):
            given = json.loads(given) if given.lstrip().startswith("{") and '"' in given[:20] else {"command": given}
        self.input = dict(given)
        self.tool = str(event.get("tool_name") or event.get("toolName") or "")
        self.is_an_edit = self.tool.lower() in _EDITING_TOOLS
        self.folder = str(event.get("cwd") or next(iter(event.get("workspace_roots") or ()), None) or os.getcwd())
        self.shell_folder = os.path.join(self.folder, str(self.input.get("dir_path") or ""))
        command = self.input.get("command") or self.input.get("cmd") or ""
        if isinstance(command, list):
            import shlex

            command = shlex.join(map(str, command))
        self.command = str(command)

    @property
    def may_matter(self) -> bool:
        """Return False for a command that cannot bear on hooks or edits, however its words are quoted."""
        letters = "".join(filter(str.isalpha, self.command.lower()))
        return self.is_an_edit or any(name in letters for name in _TELLING_NAMES)

    def refusal(self, reason: str) -> tuple[int, dict[str, str] | None]:
        """Return the exit status and the JSON, if any, that make this agent block the call.

        Status 2 does not suit all: Gemini CLI takes it for a failed hook, and Copilot CLI only warns.
        """
        name = self._event.get("hook_event_name")
        if name == "BeforeTool":
            return 0, {"decision": "deny", "reason": reason}
        if "toolName" in self._event or self.tool in _COPILOTS_TOOLS:
            return 0, {"permissionDecision": "deny", "permissionDecisionReason": reason}
        if "cursor_version" in self._event or name == "preToolUse":
            return _BLOCK, {"permission": "deny", "user_message": reason, "agent_message": reason}
        return _BLOCK, None
