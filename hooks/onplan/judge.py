"""The one judge: a change, its task, the rules, a verdict."""

from collections.abc import Iterator

from onplan.base.errors import MissingObjectError
from onplan.base.text import did_you_mean
from onplan.change import Change
from onplan.config import CONFIG_PATH, Config
from onplan.message import Waiver
from onplan.rules import TABLE, diff_stat, plan
from onplan.rules.case import REPLAYED, Case
from onplan.verdict import RULES, Finding, TaskKey, Verdict


class Options:
    def __init__(self, only: frozenset[str] | None = None, locate: bool = False, tables: bool = False) -> None:
        self.rules = only or frozenset(RULES)
        self.locate = locate  # find the line to annotate for findings about a whole file
        self.tables = tables  # planned against actual for every task's commit, not only where diff-stat fails

    def runs(self, rule: str, config: Config) -> bool:
        # A rule that needs the list must not pass for want of one, even when it runs alone.
        is_selected = rule in self.rules or (rule == "plan" and any(TABLE[name].needs_a_list for name in self.rules))
        return is_selected and config.level(rule) != "off"


def judge(case: Case, options: Options) -> Verdict:
    change, config = case.change, case.config
    tasks = [task.key for task in case.tasks] or [TaskKey(*tie[:3]) for tie in case.identity.copied]
    verdict = Verdict(change.commit, change.message.subject, case.kind, tasks)
    verdict.time, verdict.is_by_start = change.time, case.identity.is_by_start
    verdict.is_unnamed = case.kind == "unplanned"
    verdict.is_governed = case.governing.is_governed or case.kind != "unplanned"
    findings: list[Finding] = []
    unchecked = []
    for name, rule in TABLE.items():
        try:
            findings += rule.check(case) if case.kind in rule.kinds and options.runs(name, config) else ()
        except MissingObjectError as error:  # the rest of a long range is still worth its report
            unchecked.append(could_not_check(name, error))
    if (options.runs("subject", config) or options.runs("scope", config)) and not unchecked:
        findings += _add_guess(case, verdict, options)
    if not verdict.is_governed and "subject" in options.rules:
        findings, unchecked = [finding._replace(severity="warning") for finding in findings + unchecked], []
    verdict.is_complete = not unchecked
    verdict.findings = graded(findings, config, change.message.waivers) + unchecked
    verdict.findings += _idle_waivers(case, verdict.findings, options)
    if "plan" in options.rules:
        verdict.findings += plan.config_findings(case)
    if case.tasks and not unchecked and (options.tables or any(finding.rule == "diff-stat" for finding in findings)):
        verdict.stat = diff_stat.table(case, findings)
    if options.locate and not unchecked:
        verdict.findings = [_located(change, finding) for finding in verdict.findings]
    if not change.merge:
        verdict.changed_plans = [path for path in change.files if config.is_plan_file(path)]
        verdict.changes_config = CONFIG_PATH in change.files
    return verdict


def _add_guess(case: Case, verdict: Verdict, options: Options) -> list[Finding]:
    """The commit is still judged as unplanned. The guess gives it a task, and warnings of what that does not list."""
    if not (guessed := case.as_guessed()):
        return []
    verdict.kind, verdict.tasks = guessed.kind, [task.key for task in guessed.tasks]
    step = "If the commit is that task's, leave this file out."
    strays = TABLE["scope"].check(guessed) if options.runs("scope", case.config) else ()
    return [finding._replace(severity="warning", help=step) for finding in strays if not finding.is_granted]


def could_not_check(rule: str, error: MissingObjectError) -> Finding:
    return Finding(rule, f"could not be checked: {error}", "Check again once the object is there.")


def _idle_waivers(case: Case, findings: list[Finding], options: Options) -> Iterator[Finding]:
    """Whoever wrote a waiver is told when it does nothing. A copied message's waivers were for the original."""
    elsewhere = "gate" if case.change.is_final else "plan-widened"  # the rule that only another layer applies
    used = {(f.rule, path, f.waiver) for f in findings if f.waiver for path in (None, f.path)}
    for rule, path, reason in () if case.kind in (*REPLAYED, "merge") else case.change.message.waivers:
        if (
            (rule, path, reason) in used
            or rule == elsewhere
            or (rule if rule in RULES else "subject") not in options.rules
        ):
            continue
        if rule not in RULES:
            why = f"there is no such rule{did_you_mean(rule, RULES)}"
        elif not case.config.can_waive(rule):
            why = "the config does not let that rule be waived"
        else:
            why = "it matches no single finding" if reason else "it gives no reason after ` -- `"
        message = f"the waiver of {' '.join(filter(None, (rule, path)))} has no effect: {why}"
        yield Finding(rule if rule in RULES else "subject", message, "Take it out of the message.", severity="warning")


def graded(findings: list[Finding], config: Config, waivers: list[Waiver]) -> list[Finding]:
    """The findings at the severity that the config gives their rule, less those that a waiver covers."""
    found = [f._replace(severity="warning") if config.level(f.rule) == "warning" else f for f in findings]
    for waiver in waivers:
        if not waiver.reason or not config.can_waive(waiver.rule):
            continue
        of_rule = [n for n, f in enumerate(found) if f.rule == waiver.rule and not f.waiver and not f.is_granted]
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
