"""`onplan status` as text, JSON and Markdown."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from onplan.base.shell_words import onplan_command
from onplan.base.text import counted, first_few
from onplan.daily.standing import Standing
from onplan.daily.status import DONE_OR_SO, Status
from onplan.report.formats.json_report import dumps
from onplan.report.formats.markdown import escape, table
from onplan.report.painter import Painter
from onplan.verdict import TaskKey

_LOOKS_FINISHED = "looks finished"
_STYLES = {"done": "ok", _LOOKS_FINISHED: "warning", "under way": "name", "stopped": "error", "idle": "dim", "open": ""}


class Listing(NamedTuple):
    """The tasks to show. `unconfirmed` has those whose state is "done", though `onplan done` would not say so."""

    shown: list[Standing]
    unconfirmed: Collection[TaskKey]

    def state_of(self, standing: Standing) -> str:
        return _LOOKS_FINISHED if standing.task.key in self.unconfirmed else standing.state


def as_text(status: Status, listing: Listing, paint: Painter) -> str:
    """Return the table of tasks, their tally and what to do next."""
    if not status.standings:
        return paint.wrap("No committed plan has a task. `onplan new ID` writes one.") + "\n"
    rows = []
    for standing in listing.shown:
        state = listing.state_of(standing)
        remark = _remark(standing, 20 if state == "under way" else 3)
        rows.append(((state, _STYLES[state]), (standing.task.id, "bold"), remark))
    paths = [path for standing in listing.shown for path in (*standing.untouched, *standing.missing, standing.worktree)]
    lines = paint.table(rows, margin="  ", keep=[path for path in paths if path and " " in path])
    if 0 < len(rows) < len(status.standings):
        more = counted(len(status.standings) - len(rows), "more task")
        lines.append(paint(f"({more}: `onplan status --all`)", "dim"))
    lines.append(paint.wrap(f"{paint('Tasks:', 'bold')} {_tally(status, listing)}."))
    lines += (paint.wrap(paint(note)) for note in _notes(status, listing))
    if status.next:
        lines.append(paint.wrap(f"{paint('Next:', 'bold')} {paint(status.next.title)}"))
        lines.append("  " + paint(onplan_command("start", status.next.id), "name"))
    return "\n".join(lines) + "\n"


def _notes(status: Status, listing: Listing) -> Iterator[str]:
    """Yield the sentences below the tally."""
    if listing.unconfirmed:
        yield "`onplan done TASK` says what is left of a task that looks finished."
    if any(not standing.reason for standing in status.in_state("idle")):
        yield "An idle task's plan has long seen no work, so it is not offered. It can still be started."
    if started := _started_here(status):
        yield started
    if status.ready[1:] or any(standing.where for standing in status.standings):
        ready = first_few([task.id for task in status.ready], 10)
        yield f"Ready, in any order: {ready}. `onplan start --next` takes one." if ready else "None is ready."


def _started_here(status: Status) -> str | None:
    """Return the sentence on the started task, or None if there is none or its work is over."""
    if not status.started:
        return None
    started = f"Started here: {status.started.id}"
    if status.to_resume:
        return started
    if status.elsewhere.has_left_it_behind(status.started):
        return f"{started}, but its commit is on another branch"
    if status.started_task_applies:
        return f"{started}, which looks finished. It stays started until `onplan start --clear`"
    if any(standing.task is status.started for standing in status.in_state("under way")):
        return f"{started}, but this is not its branch"
    return None


def as_markdown(status: Status, listing: Listing) -> str:
    rows = ((s.task.id, s.task.title, listing.state_of(s), _remark(s, 20)) for s in listing.shown)
    following = [f"Next: {escape(status.next.id)}", ""] if status.next else []
    heading = f"## Tasks: {_tally(status, listing)}"
    return "\n".join([heading, "", *table(("Task", "Title", "State", "Notes"), rows), *following])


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


def _tally(status: Status, listing: Listing) -> str:
    """Return how many tasks are in each state, in words."""
    counts = Counter(map(listing.state_of, status.standings))
    done, unconfirmed = counts["done"], counts[_LOOKS_FINISHED]
    if done + unconfirmed > sum(standing.state == "done" for standing in listing.shown):
        parts = [f"{done + unconfirmed} {DONE_OR_SO}"]  # only those that are shown were checked
    elif unconfirmed:
        parts = [f"{done} done", f"{unconfirmed} {'looks' if unconfirmed == 1 else 'look'} finished"]
    else:
        parts = [f"{done} done"]
    parts += (f"{counts[state]} {state}" for state in ("under way", "open"))
    parts += (f"{counts[state]} {state}" for state in ("stopped", "idle") if counts[state])
    return ", ".join(parts)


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
