"""What every format says in the same words."""

from collections import Counter

from onplan.base.text import counted, first_few, visible
from onplan.config import CONFIG_PATH
from onplan.verdict import Finding, Report, Unit, Verdict


def heading_of(verdict: Verdict, unit: Unit) -> str:
    """Return the words that name what was judged: a plan, a packet, or a commit with its subject, kind and tasks."""
    if unit in ("plan", "packet"):
        return f"{unit} {verdict.subject}"
    if verdict.commit:
        what = f"commit {verdict.commit[:10]}"
    else:
        what = {"patch": "the patch", "worktree": "the work tree"}.get(unit, "the commit")
    kind = _kind_and_tasks(verdict)
    return f'{what} "{verdict.subject[:200]}" ({kind})' if verdict.subject else f"{what} ({kind})"


def _kind_and_tasks(verdict: Verdict) -> str:
    tasks = ", ".join(task.id for task in verdict.tasks[:5]) + (", ..." if verdict.tasks[5:] else "")
    words = f"{verdict.kind}{' of' if verdict.kind == 'follow-up' and tasks else ''} {tasks}".strip()
    if verdict.is_guess:
        return f"{words}, at a guess"
    if verdict.is_by_start:
        return f"{words}, the started one"
    return words


def plan_place(finding: Finding) -> str:
    """Return `PLAN:LINE` for the plan's line that the finding cites, or an empty cell if it cites none."""
    return f"{finding.plan}:{finding.plan_line or 1}" if finding.plan else ""


def place(finding: Finding) -> tuple[str, int]:
    """Return the path and line to pin a finding to: in its file, else in its plan, else in the config."""
    if finding.path:
        return finding.path, finding.line or finding.anchor or 1
    return finding.plan or CONFIG_PATH, finding.plan_line or 1


def in_full(verdict: Verdict, finding: Finding, unit: Unit) -> str:
    """Return the finding as one line that stands alone, with its next step, its plan and its commit.

    Its CI markers are left for the format to defuse.
    """
    step = f"Waived: {finding.waiver}" if finding.waiver else finding.help
    plan = f" Plan: {plan_place(finding)}." if finding.plan else ""
    return visible(f"{finding.message}. {step}{plan} In {heading_of(verdict, unit)}.")


def fingerprint(verdict: Verdict, finding: Finding) -> str:
    """Return an id by which a forge knows the same finding in a later run."""
    import hashlib

    judged = verdict.commit or verdict.subject
    parts = (judged, finding.rule, finding.path or "", finding.message, str(finding.plan_line))
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def outcome(report: Report) -> str:
    """Return the report's last line: what passed or was refused, and how many findings there were."""
    if not report.verdicts:
        return "nothing to check: " + ("the range is empty" if report.unit == "commit" else "no plan was found")
    counts = Counter(finding.severity for _, finding in report.findings)
    tally = [counted(counts[name], name) for name in ("error", "warning") if counts[name]]
    if counts["waived"]:
        tally.append(f"{counts['waived']} waived")
    if incomplete := sum(not verdict.is_complete for verdict in report.verdicts):
        tally.append(f"{counted(incomplete, 'commit')} could not be fully checked")
    return _result(report) + (f" ({', '.join(tally)})" if tally else "")


def _result(report: Report) -> str:
    refused = sum(not verdict.ok for verdict in report.verdicts)
    if report.unit not in ("commit", "plan"):
        return "refused" if refused else f"ok: {heading_of(report.verdicts[-1], report.unit)}"
    # `lint` also answers for a file that is named and turns out to be no plan.
    checked = [verdict for verdict in report.verdicts if report.unit == "commit" or verdict.tasks or verdict.findings]
    if not checked:
        return "nothing to check: no plan was found"
    whole = counted(len(checked), report.unit)
    if not refused:
        return f"ok: {whole} checked"
    if report.unit == "commit":
        return f"refused {refused} of {whole}"
    return f"faults in {refused} of {whole}"


def steps_not_checked(count: int, how_to_list: str) -> str:
    """Return the line that stands for the steps of a plan which no rule checks."""
    them = "it" if count == 1 else "them"
    return f"Not checked: {counted(count, 'step')}. Use `{how_to_list}` to list {them}."


def for_review(report: Report) -> dict[str, list[str]]:
    """Return what a range does that passes but that a reviewer should see, as lines under each title."""
    if report.unit != "commit":
        return {}
    titles = ("Follow-ups", "Waivers", "Plan changes", "Other files that no rule checks", "Config changes")
    found: dict[str, list[str]] = {title: [] for title in titles}
    for verdict in report.verdicts:
        commit = f'{(verdict.commit or "")[:10]} "{verdict.subject[:100]}"'
        if verdict.kind == "follow-up" and not verdict.is_guess:
            found["Follow-ups"].append(f"{commit}: {', '.join(task.id for task in verdict.tasks)}")
        for finding in verdict.findings:
            if finding.waiver:
                waived = f"{finding.rule} {finding.path}" if finding.path else finding.rule
                found["Waivers"].append(f"{commit}: {waived} -- {finding.waiver}")
        beside_plans = set(verdict.beside_plans)
        if plans := [path for path in verdict.changed_plans if path not in beside_plans]:
            found["Plan changes"].append(f"{commit}: {first_few(plans, 10)}")
        if beside_plans:
            found["Other files that no rule checks"].append(f"{commit}: {', '.join(verdict.beside_plans)}")
        if verdict.changes_config:
            found["Config changes"].append(f"{commit}: {CONFIG_PATH}")
    return {title: lines for title, lines in found.items() if lines}
