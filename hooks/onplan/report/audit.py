"""`onplan audit` as text and JSON."""

from onplan.audit import Audit
from onplan.base.text import counted, printable
from onplan.config import PRESET_ERRORS
from onplan.report.formats.json_report import dumps, verdict_data, waiver_data
from onplan.report.painter import Painter

_ROWS = 10


def share(part: int, whole: int) -> str:
    """Return words such as "3 of 4 (75%)"."""
    return f"{part} of {whole} ({round(100 * part / whole)}%)" if whole else "0 of 0"


def headline(audit: Audit) -> str:
    """Return the sentence on how many planned commits kept to their plan."""
    return f"{share(audit.kept, len(audit.planned))} planned commits kept to their plan."


def coverage(audit: Audit) -> str:
    """Return the sentence on how many commits belong to a task."""
    guessed = f", {audit.guessed} of them at a guess" if audit.guessed else ""
    return f"{share(len(audit.planned), audit.work)} work commits belong to a task{guessed}."


def notes(audit: Audit) -> list[str]:
    """Return what was left out."""
    unplanned = f"left out {counted(audit.before_plans, 'commit')} made when there was no plan"
    return [*audit.notes, unplanned] if audit.before_plans else audit.notes


def suggestion_yaml(audit: Audit) -> str | None:
    """Return the config that the audit suggests, as YAML, or None if it suggests nothing."""
    import yaml

    suggestion = audit.suggestion()
    return yaml.safe_dump(suggestion, sort_keys=False, allow_unicode=True, width=1000) if suggestion else None


def sections(audit: Audit) -> dict[str, list[tuple[str, ...]]]:
    """Return the rows of each table, worst first, by the table's title."""
    plans = sorted(audit.by_plan.items(), key=lambda item: item[1].kept - item[1].commits)
    refused = [(preset, audit.refused_by(preset)) for preset in PRESET_ERRORS]
    refused.append(("(your own config)", audit.refused))
    missed = audit.often_missed().items()
    return {
        "Commits each preset would refuse": [(preset, share(count, len(audit.verdicts))) for preset, count in refused],
        "Commits that break each rule": [(rule, str(count)) for rule, count in audit.by_rule.most_common()],
        "Commits that kept to each plan": [(plan, share(kept, commits)) for plan, (commits, kept) in plans],
        "Paths that stray most often": [(path, str(count)) for path, count in audit.strays.most_common()],
        "Files that the plans keep missing": [(path, f"in {tasks} tasks") for path, tasks in missed],
        "Waivers": [((v.commit or "")[:10], f"{f.rule} {f.path or ''} -- {f.waiver}") for v, f in audit.waivers],
    }


def as_text(audit: Audit, paint: Painter) -> str:
    lines = [paint.wrap(f"onplan: {printable(note)}") for note in notes(audit)]
    if not audit.verdicts:
        return "\n".join([*lines, paint.wrap("No commit in this range was made under a plan.")]) + "\n"
    kinds = ", ".join(f"{count} {kind}" for kind, count in audit.kinds.most_common())
    lines.append(paint.wrap(f"{counted(len(audit.verdicts), 'commit')}: {kinds}."))
    lines.append(paint.wrap(coverage(audit)))
    lines.append(paint.wrap(paint(headline(audit), "ok" if audit.kept == len(audit.planned) else "warning")))
    for title, rows in sections(audit).items():
        if not rows:
            continue
        shown = rows if title == "Waivers" or "rule" in title else rows[:_ROWS]
        lines += ["", paint(f"{title}:", "bold")]
        lines += paint.table([((name, "name"), figure) for name, figure in shown], margin="  - ")
        if len(rows) > len(shown):
            lines.append(paint(f"  (and {len(rows) - len(shown)} more)", "dim"))
    if suggestion := suggestion_yaml(audit):
        lines += ["", paint("This in .onplan.yaml would quiet the noise:", "bold")]
        lines += (f"  {printable(line)}" for line in suggestion.rstrip().split("\n"))
    return "\n".join(lines) + "\n"


def as_json(audit: Audit) -> str:
    return dumps(
        {
            "version": 1,
            "notes": audit.notes,
            "planned": len(audit.planned),
            "kept": audit.kept,
            "work": audit.work,
            "guessed": audit.guessed,
            "often_missed": audit.often_missed(),
            "kinds": audit.kinds,
            "refused": audit.refused,
            "before_plans": audit.before_plans,
            "refused_by_preset": {preset: audit.refused_by(preset) for preset in PRESET_ERRORS},
            "by_rule": audit.by_rule,
            "by_plan": {plan: {"commits": commits, "kept": kept} for plan, (commits, kept) in audit.by_plan.items()},
            "strays": dict(audit.strays.most_common()),
            "waivers": [waiver_data(verdict.commit, finding) for verdict, finding in audit.waivers],
            "suggested_config": audit.suggestion(),
            "commits": [verdict_data(verdict) for verdict in audit.verdicts],
        }
    )
