"""The hook that a coding agent calls before it uses a tool."""

import json
import sys

from onplan.git.repository import NotARepositoryError
from onplan.integrations.agent.events import ToolCall
from onplan.integrations.agent.guard import reason_to_block

_BLOCK = 2


def agent(arguments: list[str], only: str) -> int:
    call = ToolCall(sys.stdin.buffer.read())
    try:
        reason = reason_to_block(call)
    except NotARepositoryError:
        return 0
    if not reason:
        return 0  # and no output: an explicit "allow" would skip the user's own permission prompt
    print(reason[:9000], file=sys.stderr, flush=True)
    if call.is_cursor:
        print(json.dumps({"permission": "deny", "user_message": reason, "agent_message": reason}))
    return _BLOCK
