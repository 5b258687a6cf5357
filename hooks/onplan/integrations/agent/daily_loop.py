"""The daily loop, as an agent is told it: at the start of a run, and in AGENTS.md."""

from onplan.config import Config

GATE_STEP = "`onplan gate` must pass after the last edit, or the commit is refused."


def daily_loop(config: Config) -> str:
    """Return the loop as a numbered list. It has the gate only where a commit needs that."""
    steps = [
        "`onplan start --next` begins the next free task and prints its brief. `onplan start TASK` begins a named one.",
        "If the brief has a file list, only those files may change. If there is a log, `onplan log` adds the row.",
        *([GATE_STEP] if config.requires_gate else []),
        "`onplan check --worktree` checks the work so far. Then comes `git commit`; a refusal says what to do.",
        "The task is finished when `onplan done` passes.",
        "If the plan cannot work, `onplan stop -m REASON` records that. Skip no hook, and only tick the plan.",
    ]
    numbered = "".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1))
    return f"onplan checks each commit in this repository against its plan. The work goes like this:\n\n{numbered}"
