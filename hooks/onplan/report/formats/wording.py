"""What every format says in the same words."""

from collections import Counter

from onplan.base.text import counted, first_few, printable
from onplan.config import CONFIG_PATH
from onplan.verdict import Finding, Report, Unit, Verdict


def heading_of(verdict: Verdict, unit: Unit) -> str:
    if unit in ("plan", "packet"):
        return f"{unit} {verdict.subject}"
    what = f"commit {verdict.commit[:10]}" if verdict.commit else "the patch" if unit == "patch" else "the commit"
    tasks = ", ".join(task.id for task in verdict.tasks[:5]) + (", ..." if verdict.tasks[5:] else "")
    kind = f"{verdict.kind}{' of' if verdict.kind == 'follow-up' and tasks else ''} {tasks}".strip()
    kind += ", at a guess" if verdict.is_guess else ", the started one" if verdict.is_by_start else ""
    return f'{what} "{verdict.subject[:200]}" ({kind})' if verdict.subject else f"{what} ({kind})"


def plan_place(finding: Finding) -> str:
    return f"{finding.plan}:{finding.plan_line or 1}" if finding.plan else ""


def place(finding: Finding) -> tuple[str, int]:
    """Where to pin a finding: its file, else its plan, else the config that asks for plans."""
    if finding.path:
        return finding.path, finding.line or finding.anchor or 1
    return finding.plan or CONFIG_PATH, finding.plan_line or 1


def in_full(verdict: Verdict, finding: Finding, unit: Unit) -> str:
    """A finding in one line that stands alone."""
    step = f"Waived: {finding.waiver}" if finding.waiver else finding.help
    plan = f" Plan: {plan_place(finding)}." if finding.plan else ""
    return printable(f"{finding.message}. {step}{plan} In {heading_of(verdict, unit)}.")


def fingerprint(verdict: Verdict, finding: Finding) -> str:
    import hashlib

    parts = (
        verdict.commit or verdict.subject,
        finding.rule,
        finding.path or "",
        finding.message,
        str(finding.plan_line),
    )
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def outcome(report: Report) -> str:
    if not report.verdicts:
        return "nothing to check: " + ("the range is empty" if report.unit == "commit" else "no plan was found")
    counts = Counter(finding.severity for _, finding in report.findings)
    tally = [counted(counts[name], name) for name in ("error", "warning") if counts[name]]
    tally += [f"{counts['waived']} waived"] if counts["waived"] else []
    if incomplete := sum(not verdict.is_complete for verdict in report.verdicts):
        tally.append(f"{counted(incomplete, 'commit')} could not be fully checked")
    refused = sum(not verdict.ok for verdict in report.verdicts)
    if report.unit in ("commit", "plan"):
        whole = counted(len(report.verdicts), report.unit)
        head = (
            f"{'refused' if report.unit == 'commit' else 'faults in'} {refused} of {whole}"
            if refused
            else f"ok: {whole} checked"
        )
    else:
        head = "refused" if refused else f"ok: {heading_of(report.verdicts[-1], report.unit)}"
    return head + (f" ({', '.join(tally)})" if tally else "")


def for_review(report: Report) -> dict[str, list[str]]:
    """What a range does that passes, but that a reviewer should see."""
    found: dict[str, list[str]] = {"Follow-ups": [], "Waivers": [], "Plan changes": [], "Config changes": []}
    for verdict in report.verdicts if report.unit == "commit" else ():
        commit = f'{(verdict.commit or "")[:10]} "{verdict.subject[:100]}"'
        if verdict.kind == "follow-up" and not verdict.is_guess:
            found["Follow-ups"].append(f"{commit}: {', '.join(task.id for task in verdict.tasks)}")
        for finding in (finding for finding in verdict.findings if finding.waiver):
            found["Waivers"].append(
                f"{commit}: {' '.join(filter(None, (finding.rule, finding.path)))} -- {finding.waiver}"
            )
        if plans := verdict.changed_plans:
            found["Plan changes"].append(f"{commit}: {first_few(plans, 10)}")
        if verdict.changes_config:
            found["Config changes"].append(f"{commit}: {CONFIG_PATH}")
    return {title: lines for title, lines in found.items() if lines}
