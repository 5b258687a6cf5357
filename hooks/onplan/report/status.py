"""`onplan status` as text, JSON and Markdown."""

from onplan.base.shell_words import onplan_command
from onplan.base.text import first_few, printable
from onplan.daily.standing import Standing, State
from onplan.daily.status import Status
from onplan.report.formats.json_report import dumps
from onplan.report.formats.markdown import escape, table
from onplan.report.painter import aligned

_STATES: tuple[State, ...] = ("done", "under way", "open")
_RARE_STATES: tuple[State, ...] = ("stopped", "idle")
_LISTED = 40


def as_text(status: Status, everything: bool) -> str:
    """Return the table of tasks. Unless `everything` is asked for, a long one shows only the work at hand."""
    if not status.standings:
        return "No committed plan has a task. `onplan new ID` writes one.\n"
    shown, lines = status.standings, []
    if len(shown) > _LISTED and not everything:
        plan = status.next.plan if status.next else None
        at_hand = [one for one in shown if one.state in ("under way", "stopped") or one.task.plan == plan]
        shown = at_hand[:_LISTED]
        lines = [f"({len(status.standings) - len(shown)} more tasks: `onplan status --all`)"]
    rows = [(s.state, s.task.id, _remark(s, 20 if s.state == "under way" else 3)) for s in shown]
    lines = [*(f"  {line}" for line in aligned(rows)), *lines, f"Tasks: {_tally(status)}."]
    if any(not standing.reason for standing in status.in_state("idle")):
        lines.append("An idle task's plan has long seen no work, so it is not offered. It can still be started.")
    if status.started:
        remark = "" if status.to_resume else _why_it_is_not_to_resume(status)
        lines.append(printable(f"Started here: {status.started.id}{remark}"))
    if status.ready[1:] or any(standing.where for standing in status.standings):
        ready = first_few([task.id for task in status.ready], 10)
        offer = f"Ready, in any order: {ready}. `onplan start --next` takes one." if ready else "None is ready."
        lines.append(printable(offer))
    if status.next:
        command = onplan_command("start", status.next.id)
        lines += map(printable, (f"Next: {status.next.title}", f"  {command}"))
    return "\n".join(lines) + "\n"


def _why_it_is_not_to_resume(status: Status) -> str:
    if status.started and status.elsewhere.has_left_it_behind(status.started):
        return ", but its commit is on another branch"
    if status.started_task_applies:
        return ", which looks finished. It stays started until `onplan start --clear`"
    is_unfinished = any(standing.task is status.started for standing in status.in_state("under way"))
    return ", but this is not its branch" if is_unfinished else ", which is no longer under way"


def as_markdown(status: Status) -> str:
    rows = ((s.task.id, s.task.title, s.state, _remark(s, 20)) for s in status.standings)
    following = [f"Next: {escape(status.next.id)}", ""] if status.next else []
    return "\n".join([f"## Tasks: {_tally(status)}", "", *table(("Task", "Title", "State", "Notes"), rows), *following])


def as_json(status: Status) -> str:
    tasks = [
        {
            "id": standing.task.id,
            "title": standing.task.title,
            "plan": standing.task.plan,
            "line": standing.task.line,
            "state": standing.state,
            "commits": standing.commits,
            "untouched": standing.untouched,
            "missing": standing.missing,
            "waits_for": standing.waits_for,
            "reason": standing.reason,
            "worktree": standing.worktree,
            "branch": standing.branch,
        }
        for standing in status.standings
    ]
    started, following = (task.id if task else None for task in (status.started, status.next))
    ready = [task.id for task in status.ready]
    return dumps({"version": 1, "started": started, "next": following, "ready": ready, "tasks": tasks})


def _tally(status: Status) -> str:
    """Return how many tasks are in each state, in words."""
    states = [*_STATES, *filter(status.in_state, _RARE_STATES)]
    return ", ".join(f"{len(status.in_state(state))} {state}" for state in states)


def _remark(standing: Standing, most: int = 3) -> str:
    """Return the note beside a task: why it stopped, its commits, or what it lacks. It names up to `most` of them."""
    if standing.state == "stopped":
        return (standing.reason or "no reason was given") + (f" ({standing.where})" if standing.where else "")
    if standing.where:
        return standing.where + (f" ({standing.reason})" if standing.reason else "")
    if standing.state == "idle" and standing.reason:
        return standing.reason
    if standing.state == "done":
        reason = [f"({standing.reason})"] if standing.reason else []
        missing = [f"but it lacks {first_few(standing.missing, most)}"] if standing.missing else []
        return " ".join([*(oid[:10] for oid in standing.commits[:most]), *reason, *missing])
    if standing.commits and not standing.untouched and len(standing.task.subjects) > len(standing.commits):
        return f"{len(standing.commits)} of {len(standing.task.subjects)} commits"
    if standing.waits_for:
        return "waits for " + ", ".join(standing.waits_for)
    if standing.task.is_optional:
        return "optional"
    return f"untouched: {first_few(standing.untouched, most)}" if standing.untouched else ""
