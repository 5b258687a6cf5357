"""The hook that a coding agent calls before it uses a tool."""

import json
import sys

from onplan.integrations.agent.events import ToolCall


def agent(arguments: list[str], only: str) -> int:
    """To allow a call it prints nothing: an explicit "allow" would skip the user's own permission prompt."""
    call = ToolCall(sys.stdin.buffer.read())
    if not call.skips and not call.edits:
        return 0  # as for most calls, and before the rest of onplan is loaded
    from onplan.integrations.agent.guard import reason_to_block

    if not (reason := reason_to_block(call)[:9000]):
        return 0
    status, output = call.refusal(reason)
    if status:
        print(reason, file=sys.stderr, flush=True)
    if output:
        print(json.dumps(output))
    return status
