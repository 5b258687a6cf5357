"""The hook that a coding agent calls at its events. Most calls end before the rest of onplan is loaded."""

import json
import sys

from onplan.integrations.agent.events import AgentEvent, ToolCall

_LONGEST_TEXT = 9000  # Claude Code puts a longer one in a file


def agent(arguments: list[str], only: str | None) -> int:
    """Answer the event on standard input.

    With nothing to say it prints nothing: an explicit "allow" would skip the user's own permission prompt.
    """
    event = AgentEvent(sys.stdin.buffer.read())
    if not (text := _text_for(event)):
        return 0
    if len(text) > _LONGEST_TEXT:
        text = text[:_LONGEST_TEXT] + "\n(cut short)"
    status, output = event.answer(text)
    if status:
        print(text, file=sys.stderr, flush=True)
    if output:
        print(output if isinstance(output, str) else json.dumps(output))
    return status


def _text_for(event: AgentEvent) -> str | None:
    if event.kind == "tool call":
        call = ToolCall(event)
        return _reason_to_block(call) if call.may_matter else None
    if not event.kind or (event.kind == "stop" and event.is_let_go):
        return None
    from onplan.cli.hooks.agent_run import text_for  # loads most of onplan

    return text_for(event)


def _reason_to_block(call: ToolCall) -> str | None:
    from onplan.integrations.agent.calls import calls_in, edits_of, hook_skips  # most calls need no shell splitter

    programs = [] if call.is_an_edit else list(calls_in(call.command, [call.shell_folder]))
    skips = list(hook_skips(programs))
    file_edits = list(edits_of(call, programs))
    if not skips and not file_edits:
        return None
    from onplan.integrations.agent.guard import reason_to_block  # loads most of onplan

    return reason_to_block(call, skips, file_edits) or None
