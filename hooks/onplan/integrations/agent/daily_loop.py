"""The daily loop, as an agent is told it: at the start of a run, and in AGENTS.md."""

DAILY_LOOP = """\
onplan checks each commit in this repository against its plan. The work goes like this:

1. `onplan start --next` begins the next free task and prints its brief. `onplan start TASK` begins a named one.
2. If the brief has a file list, only those files may change. If there is a log, `onplan log` adds the task's row.
3. `onplan check --worktree` judges the work so far. Then comes `git commit`; a refusal says what to do.
4. The task is finished when `onplan done` passes.
5. If the plan cannot work, `onplan stop -m REASON` records that. No hook is skipped, and the plan gets only ticks.
"""
