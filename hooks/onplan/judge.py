"""The one judge: a change, its task, the rules, a verdict."""

from onplan.base.errors import MissingObjectError
from onplan.change import Change
from onplan.config import Config
from onplan.message import Waiver
from onplan.rules import TABLE, diff_stat, plan
from onplan.rules.case import STOP, Case
from onplan.verdict import RULES, Finding, Verdict


class Options:
    def __init__(self, only: frozenset[str] | None = None, locate: bool = False, tables: bool = False) -> None:
        self.rules = only or frozenset(RULES)
        self.locate = locate  # find the line to annotate for findings about a whole file
        self.tables = tables  # planned against actual for every task's commit, not only where diff-stat fails

    def runs(self, rule: str, config: Config) -> bool:
        # A rule that needs the list must not pass for want of one, even when it runs alone.
        is_selected = rule in self.rules or (rule == "plan" and any(TABLE[name].needs_a_list for name in self.rules))
        return is_selected and config.level(rule) != "off"


def judge(case: Case, options: Options, extra: tuple[Finding, ...] = ()) -> Verdict:
    change, config = case.change, case.config
    verdict = Verdict(change.commit, change.message.subject, case.kind, [task.ref for task in case.tasks])
    verdict.time = change.time
    verdict.is_governed = config.exists or bool(case.tasks) or case.kind != "unplanned" or case.catalog.has_tasks
    findings: list[Finding] = []
    unchecked = []
    for rule, (check, kinds, _) in TABLE.items():
        try:
            findings += check(case) if case.kind in kinds and options.runs(rule, config) else ()
        except MissingObjectError as error:  # the rest of a long range is still worth its report
            unchecked.append(Finding(rule, f"could not be checked: {error}", STOP))
    if not verdict.is_governed and "subject" in options.rules:
        findings, unchecked = [finding._replace(severity="warning") for finding in findings + unchecked], []
    verdict.is_complete = not unchecked
    verdict.findings = graded([*findings, *extra], config, change.message.waivers) + unchecked
    if "plan" in options.rules:
        verdict.findings += plan.config_findings(case)
    if case.tasks and not unchecked and (options.tables or any(finding.rule == "diff-stat" for finding in findings)):
        verdict.stat = diff_stat.table(case, findings)
    if options.locate and not unchecked:
        verdict.findings = [_located(change, finding) for finding in verdict.findings]
    if not change.merge:
        verdict.changed_plans = [path for path in change.files if config.is_plan_file(path)]
        verdict.changes_config = case.changes_config
    return verdict


def graded(findings: list[Finding], config: Config, waivers: list[Waiver]) -> list[Finding]:
    """The findings at the severity that the config gives their rule, less those that a waiver covers."""
    found = [f._replace(severity="warning") if config.level(f.rule) == "warning" else f for f in findings]
    for waiver in waivers:
        if not waiver.reason or not config.can_waive(waiver.rule):
            continue
        of_rule = [n for n, finding in enumerate(found) if finding.rule == waiver.rule and not finding.waiver]
        matching = [n for n in of_rule if found[n].path == waiver.path]
        if not matching and not waiver.path and len(of_rule) == 1:
            matching = of_rule
        for n in matching[:1]:
            found[n] = found[n]._replace(severity="waived", waiver=waiver.reason)
    return found


def _located(change: Change, finding: Finding) -> Finding:
    file = change.files.get(finding.path or "")
    if finding.line or not (file and file.old and file.new and file.old.is_file and file.new.is_file):
        return finding
    blobs = change.before.blobs
    size = blobs.measure(file.new.oid)
    hunks = [] if size.is_binary else blobs.hunks(file.old.oid, file.new.oid)
    return finding._replace(anchor=min(hunks[0].new_start + 1, max(size.git_lines, 1))) if hunks else finding
