"""The files that a tool call would change."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from onplan.base.text import regex
from onplan.integrations.agent.events import ToolCall
from onplan.integrations.agent.shell_calls import Call
from onplan.integrations.agent.windows_paths import native_path

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path")
_OLD_KEYS = ("old_string", "oldString", "old_str")
_NEW_KEYS = ("new_string", "newString", "new_str", "content", "file_text")
_PATCH_HEADER = regex(r"(?m)^[ \t]{0,8}\*\*\* (Add File|Update File|Delete File|Move to): (.+)$")


class Edit(NamedTuple):
    """A change that a tool call would make to one file."""

    path: str  # absolute
    old: str | None = None  # the text that it takes out; None for all of the file
    new: str = ""
    tail: str | None = None  # the path as given, where the agent would search for a file that ends so
    is_removal: bool = False

    def applied_to(self, text: str) -> str:
        """Return what the edit makes of the file's text."""
        return self.new if self.old is None else text.replace(self.old, self.new, 1)


def edits_of(call: ToolCall, programs: Sequence[Call]) -> Iterator[Edit]:
    """Yield the edits that the tool call would make. `programs` are those that its shell command would start."""
    if call.is_an_edit:
        yield from _named_edits(call, call.input)
        patch = f"{call.command}\n{call.input.get('input', '')}\n{call.input.get('patch', '')}"
        yield from _patch_edits(patch, call.folder)
    for program in (program for program in programs if program.program == "apply_patch"):
        # A patch may also reach it through a pipe.
        yield from _patch_edits(program.stdin or "\n".join(program.words[1:]) or call.command, program.folders[0])


def _named_edits(call: ToolCall, given: dict[str, Any]) -> Iterator[Edit]:
    """Yield the edits of a tool that takes a path and texts as arguments, under any agent's names for them."""
    for part in given.get("edits") or given.get("replacements") or [{}]:
        fields = given | part
        path, old, new = (
            next((fields[key] for key in keys if isinstance(fields.get(key), str)), None)
            for keys in (_PATH_KEYS, _OLD_KEYS, _NEW_KEYS)
        )
        if path:
            tail = path if call.tool == "replace" and not os.path.isabs(path) else None
            yield Edit(os.path.join(call.folder, os.path.expanduser(native_path(path))), old, new or "", tail)


def _patch_edits(patch: str, folder: str) -> Iterator[Edit]:
    """Yield the edits in the text of an `apply_patch` call.

    Only an update in place has lines to compare: any other section replaces or removes the whole file.
    """
    if "*** " not in patch:
        return
    _, *parts = _PATCH_HEADER.split(patch)
    kinds = parts[::3]
    for kind, next_kind, path, body in zip(kinds, [*kinds[1:], None], parts[1::3], parts[2::3], strict=False):
        lines = body.partition("*** End Patch")[0].split("\n")
        old, new = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+")
        file = os.path.join(folder, native_path(path.strip()))
        if kind == "Update File" and next_kind != "Move to":
            yield Edit(file, old, new)
        else:
            is_removal = kind in ("Delete File", "Update File")  # the latter is the old name of a move
            yield Edit(file, None, new + "\n" if kind == "Add File" else "", is_removal=is_removal)
