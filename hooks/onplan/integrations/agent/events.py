"""A coding agent's tool call, from the event of Claude Code, Cursor, Codex, Gemini CLI, VS Code or Copilot CLI."""

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from onplan.base.text import regex
from onplan.integrations.agent.hook_skipping import hook_skips
from onplan.integrations.agent.shell_calls import calls_in

_EDITING_TOOLS = frozenset(
    [
        *("write", "edit", "multiedit", "notebookedit", "delete", "write_file", "replace", "edit_file", "delete_file"),
        *("create_file", "search_replace", "strreplace", "editnotebook", "apply_patch", "create"),
        *("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file"),
    ]
)
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path")
_OLD_KEYS = ("old_string", "oldString", "old_str")
_NEW_KEYS = ("new_string", "newString", "new_str", "content", "file_text")
_COPILOTS_TOOLS = ("create", "edit", "bash", "powershell")  # no other agent spells these in lower case
_PATCH_HEADER = regex(r"(?m)^[ \t]{0,8}\*\*\* (Add File|Update File|Delete File|Move to): (.+)$")
_BLOCK = 2


class Edit(NamedTuple):
    path: str  # absolute
    old: str | None = None  # the text that it takes out; None for all of the file
    new: str = ""
    tail: str | None = None  # the path as given, where the agent would search for a file that ends so


class Reply(NamedTuple):
    status: int
    output: dict[str, str] | None = None


class ToolCall:
    def __init__(self, data: bytes) -> None:
        event: dict[str, Any] = json.loads(data)  # takes a byte order mark, which Cursor may send
        given = event.get("tool_input") or event.get("toolArgs") or event
        if isinstance(given, str):
            given = json.loads(given) if given.lstrip().startswith("{") and '"' in given[:20] else {"command": given}
        self._event, self._input = event, dict(given)
        self._tool = str(event.get("tool_name") or event.get("toolName") or "")
        self.folder = str(event.get("cwd") or next(iter(event.get("workspace_roots") or ()), None) or os.getcwd())
        command = self._input.get("command") or self._input.get("cmd") or ""
        if isinstance(command, list):
            import shlex

            command = shlex.join(map(str, command))
        if self._tool.lower() in _EDITING_TOOLS:
            patch = f"{command}\n{self._input.get('input', '')}\n{self._input.get('patch', '')}"
            self.skips, self.edits = [], [*self._named_edits(), *_patch_edits(patch, self.folder)]
            return
        start = os.path.join(self.folder, str(self._input.get("dir_path") or ""))
        calls = list(calls_in(str(command), [start]))
        patches = (call for call in calls if call.program == "apply_patch")
        self.skips = list(hook_skips(calls))
        # A patch may also reach the program through a pipe.
        self.edits = [
            edit
            for call in patches
            for edit in _patch_edits(call.stdin or "\n".join(call.words[1:]) or str(command), call.folders[0])
        ]

    def _named_edits(self) -> Iterator[Edit]:
        for part in self._input.get("edits") or self._input.get("replacements") or [{}]:
            fields = self._input | part
            path, old, new = (
                next((fields[key] for key in keys if isinstance(fields.get(key), str)), None)
                for keys in (_PATH_KEYS, _OLD_KEYS, _NEW_KEYS)
            )
            if path:
                tail = path if self._tool == "replace" and not os.path.isabs(path) else None
                yield Edit(os.path.join(self.folder, os.path.expanduser(path)), old, new or "", tail)

    def refusal(self, reason: str) -> Reply:
        """Gemini CLI takes a status of 2 for a failed hook, and Copilot CLI only warns of one."""
        name = self._event.get("hook_event_name")
        if name == "BeforeTool":
            return Reply(0, {"decision": "deny", "reason": reason})
        if "toolName" in self._event or self._tool in _COPILOTS_TOOLS:
            return Reply(0, {"permissionDecision": "deny", "permissionDecisionReason": reason})
        if "cursor_version" in self._event or name == "preToolUse":
            return Reply(_BLOCK, {"permission": "deny", "user_message": reason, "agent_message": reason})
        return Reply(_BLOCK)


def _patch_edits(patch: str, folder: str) -> Iterator[Edit]:
    """Only an update in place has lines to compare: any other section replaces or removes the whole file."""
    _, *parts = _PATCH_HEADER.split(patch) if "*** " in patch else [""]
    kinds = parts[::3]
    for kind, next_kind, path, body in zip(kinds, [*kinds[1:], ""], parts[1::3], parts[2::3], strict=False):
        lines = body.partition("*** End Patch")[0].split("\n")
        old, new = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+")
        is_in_place = kind == "Update File" and next_kind != "Move to"
        yield Edit(os.path.join(folder, path.strip()), old if is_in_place else None, new if is_in_place else "")
