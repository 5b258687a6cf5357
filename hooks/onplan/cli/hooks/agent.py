"""The hook that a coding agent calls before it uses a tool. Most calls end before the rest of onplan is loaded."""

import json
import sys

from onplan.integrations.agent.events import ToolCall

_LONGEST_REASON = 9000


def agent(arguments: list[str], only: str | None) -> int:
    """Block the tool call that standard input describes, if it skips the hooks or makes an edit that is not allowed.

    To allow a call it prints nothing: an explicit "allow" would skip the user's own permission prompt.
    """
    call = ToolCall(sys.stdin.buffer.read())
    reason = _reason_to_block(call) if call.may_matter else None
    if not reason:
        return 0
    reason = reason[:_LONGEST_REASON]
    status, output = call.refusal(reason)
    if status:
        print(reason, file=sys.stderr, flush=True)
    if output:
        print(json.dumps(output))
    return status


def _reason_to_block(call: ToolCall) -> str | None:
    from onplan.integrations.agent import edits, hook_skipping, shell_calls  # most calls need no shell splitter

    programs = [] if call.is_an_edit else list(shell_calls.calls_in(call.command, [call.shell_folder]))
    skips, file_edits = list(hook_skipping.hook_skips(programs)), list(edits.edits_of(call, programs))
    if not skips and not file_edits:
        return None
    from onplan.integrations.agent.guard import reason_to_block  # loads most of onplan

    return reason_to_block(skips, file_edits) or None
