"""The hook that a coding agent calls before it uses a tool. Most calls end before the rest of onplan is loaded."""

import json
import sys

from onplan.integrations.agent.events import ToolCall


def agent(arguments: list[str], only: str) -> int:
    """To allow a call it prints nothing: an explicit "allow" would skip the user's own permission prompt."""
    call = ToolCall(sys.stdin.buffer.read())
    if not call.may_matter or not (reason := _reason_to_block(call)[:9000]):
        return 0
    status, output = call.refusal(reason)
    if status:
        print(reason, file=sys.stderr, flush=True)
    if output:
        print(json.dumps(output))
    return status


def _reason_to_block(call: ToolCall) -> str:
    from onplan.integrations.agent.edits import edits_of
    from onplan.integrations.agent.hook_skipping import hook_skips
    from onplan.integrations.agent.shell_calls import calls_in

    programs = [] if call.is_an_edit else list(calls_in(call.command, [call.shell_folder]))
    skips, edits = list(hook_skips(programs)), list(edits_of(call, programs))
    if not skips and not edits:
        return ""
    from onplan.integrations.agent.guard import reason_to_block

    return reason_to_block(skips, edits)
