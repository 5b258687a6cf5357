"""The events of Claude Code, Cursor, Codex, Gemini CLI, VS Code and Copilot CLI, and the answer that each one takes.

Every tool call loads this module, so it imports next to nothing of onplan's, and not `typing`.
"""

import json
import os

from onplan.base import ON_WINDOWS

_EDITING_TOOLS = frozenset(
    [
        *("write", "edit", "multiedit", "notebookedit", "delete", "write_file", "replace", "edit_file", "delete_file"),
        *("create_file", "search_replace", "strreplace", "editnotebook", "apply_patch", "create"),
        *("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file"),
    ]
)
_COPILOTS_TOOLS = ("create", "edit", "bash", "powershell")  # no other agent spells these in lower case
_WORDS_THAT_MATTER = (
    *("git", "applypatch", "onplan", "precommit", "prek"),
    *("hook", "husky", "commitmsg", "prepush"),  # a hook's file, in whichever folder
)
_KINDS = {
    "sessionstart": "start",
    "subagentstart": "subagent start",
    **dict.fromkeys(("stop", "afteragent"), "stop"),
    **dict.fromkeys(("", "pretooluse", "beforetool", "beforeshellexecution"), "tool call"),
}
_BLOCK = 2

Answer = tuple[int, dict[str, object] | str | None]  # the exit status, and the JSON or the text for standard output


class AgentEvent:
    """What an agent has sent. `kind` is "tool call", "start", "subagent start", "approved plan", "stop" or None."""

    def __init__(self, data: bytes) -> None:
        fields = self.fields = json.loads(data)  # takes a byte order mark, which Cursor may send
        self._name = str(fields.get("hook_event_name") or fields.get("hookEventName") or "")
        self.tool = str(fields.get("tool_name") or fields.get("toolName") or "")
        is_approval = (self._name, self.tool) == ("PostToolUse", "ExitPlanMode")
        self.kind = "approved plan" if is_approval else _KINDS.get(self._name.lower())
        folder = fields.get("cwd") or next(iter(fields.get("workspace_roots") or ()), None) or os.getcwd()
        self.folder = native_path(str(folder))
        self.is_in_plan_mode = fields.get("permission_mode") == "plan"
        self._is_cursors = "cursor_version" in fields or self._name[:1].islower()
        # Copilot CLI, Gemini CLI and VS Code stamp their events. Claude Code and Codex do not.
        self._is_stamped = "timestamp" in fields and not self._is_cursors

    @property
    def was_sent_back(self) -> bool | None:
        """Whether a stop is a second try, or None if the agent does not say."""
        sign = self.fields.get("stop_hook_active", self.fields.get("loop_count"))
        return None if sign is None else bool(sign)

    @property
    def is_let_go(self) -> bool:
        """Whether a stop stands whatever the work: it is a second try, or the agent plans, waits or was interrupted."""
        is_waiting = bool(self.fields.get("background_tasks"))
        is_interrupted = self.fields.get("status") in ("aborted", "error")
        return bool(self.was_sent_back) or self.is_in_plan_mode or is_waiting or is_interrupted

    @property
    def approved_plan(self) -> tuple[str | None, str | None]:
        """The text and the file of an approved plan, as far as the event has them."""
        given: dict[str, str] = {}
        for source in (self.fields.get("tool_input"), self.fields.get("tool_response")):
            if isinstance(source, dict):
                given |= {key: value for key, value in source.items() if value}
        file = given.get("filePath") or given.get("planFilePath")
        return given.get("plan"), os.path.join(self.folder, native_path(file)) if file else None

    def answer(self, text: str) -> Answer:
        """Return what makes this agent block the call, go on after a stop, or take the text as context."""
        if self.kind == "tool call":
            return self._denial(text)
        if self.kind != "stop":
            return 0, self._context(text)
        if self._is_cursors:
            return 0, {"followup_message": text}
        verdict: dict[str, object] = {"decision": "deny" if self._name == "AfterAgent" else "block", "reason": text}
        if self._is_stamped and self._name == "Stop":  # VS Code reads only this, and Codex refuses a key it lacks
            verdict["hookSpecificOutput"] = {"hookEventName": "Stop", **verdict}
        return 0, verdict

    def _denial(self, reason: str) -> Answer:
        """Return what blocks a call. Gemini CLI takes status 2 for a failed hook, and Copilot CLI drops its reason."""
        denial: dict[str, object] = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        if self._name == "BeforeTool":
            return 0, {"decision": "deny", "reason": reason}
        if "toolName" in self.fields or self.tool in _COPILOTS_TOOLS:
            return 0, denial
        if self._is_cursors:
            return _BLOCK, {"permission": "deny", "user_message": reason, "agent_message": reason}
        if self._is_stamped:
            return 0, {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}
        return _BLOCK, None

    def _context(self, text: str) -> dict[str, object] | str:
        """Return the text as context. Agents that stamp events read either of two keys; Codex refuses any other."""
        if self._is_cursors:
            return {"additional_context": text}
        specific: dict[str, object] = {"hookSpecificOutput": {"hookEventName": self._name, "additionalContext": text}}
        if self._is_stamped:
            return {"additionalContext": text, **specific}
        return text if self.kind == "start" else specific


class ToolCall:
    """One use of a tool, in the same shape whichever agent's event it was read from."""

    def __init__(self, event: AgentEvent) -> None:
        given = event.fields.get("tool_input") or event.fields.get("toolArgs") or event.fields
        if isinstance(given, str):
            given = json.loads(given) if given.lstrip().startswith("{") and '"' in given[:20] else {"command": given}
        self.input = dict(given)
        self.tool = event.tool
        self.folder = event.folder
        self.is_in_plan_mode = event.is_in_plan_mode
        self.is_an_edit = self.tool.lower() in _EDITING_TOOLS
        self.shell_folder = os.path.join(self.folder, native_path(str(self.input.get("dir_path") or "")))
        command = self.input.get("command") or self.input.get("cmd") or ""
        if isinstance(command, list):
            import shlex

            command = shlex.join(map(str, command))
        self.command = str(command)

    @property
    def may_matter(self) -> bool:
        """Return False for a command that cannot bear on hooks or edits, however its words are quoted."""
        letters = "".join(filter(str.isalpha, self.command.lower()))
        return self.is_an_edit or any(name in letters for name in _WORDS_THAT_MATTER)


def native_path(path: str) -> str:
    """Return the path as this system's own programs spell it."""
    return from_git_bash(path, os.environ.get("TEMP", "/tmp")) if ON_WINDOWS else path


def from_git_bash(path: str, temporary_folder: str) -> str:
    """Return `C:/repo` for `/c/repo`, and for how Cygwin, WSL and editors spell that. Any other path stays as it is."""
    if not path.startswith("/"):
        return path
    names = path.split("/")[1:]
    if names[0] == "tmp":
        return "/".join([temporary_folder, *names[1:]])
    if names[0] in ("cygdrive", "mnt") and names[1:]:
        del names[0]
    drive, *rest = names
    letter = drive.removesuffix(":")
    is_drive = len(letter) == 1 and letter.isascii() and letter.isalpha()
    return f"{letter.upper()}:/{'/'.join(rest)}" if is_drive else path
