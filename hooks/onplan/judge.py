"""The one judge: it runs the rules on a case, and grades what they find by the config and the commit's waivers."""

from collections.abc import Iterator

from onplan.base.errors import MissingObjectError
from onplan.base.text import did_you_mean
from onplan.change import Change
from onplan.config import CONFIG_PATH, Config
from onplan.message import Waiver
from onplan.rules import TABLE
from onplan.rules.beside_plans import files_beside_plans
from onplan.rules.case import REPLAYED, Case
from onplan.rules.plan import config_findings
from onplan.verdict import RULES, Finding, Verdict


class Options:
    """Which rules to run, and what to add to a verdict for the report's sake."""

    def __init__(self, only: frozenset[str] | None = None, locate: bool = False, tables: bool = False) -> None:
        self.rules = only or frozenset(RULES)
        self.locate = locate  # find the line to annotate for findings about a whole file
        self.tables = tables  # planned against actual for every task's commit, not only where diff-stat fails

    def runs(self, rule: str, config: Config) -> bool:
        # A rule that needs the list must not pass for want of one, even when it runs alone.
        is_selected = rule in self.rules or (rule == "plan" and any(TABLE[name].needs_a_list for name in self.rules))
        return is_selected and config.level(rule) != "off"


def judge(case: Case, options: Options) -> Verdict:
    """Return the verdict on one change."""
    findings, unchecked = _run_rules(case, options)
    wants_a_guess = options.runs("subject", case.config) or options.runs("scope", case.config)
    guessed = case.guessed if wants_a_guess and not unchecked else None
    if guessed and options.runs("scope", case.config):
        findings += _strays_at_a_guess(guessed)
    verdict = _blank_verdict(case, guessed)
    if not verdict.is_governed and "subject" in options.rules:  # nobody has asked for rules here, so nothing refuses
        findings = [_lowered(finding) for finding in findings + could_not_check(unchecked)]
        unchecked = {}
    verdict.unchecked = unchecked
    verdict.findings = graded(findings, case.config, _waivers(case, findings))
    verdict.findings += could_not_check(unchecked)
    verdict.findings += _idle_waivers(case, verdict.findings, options)
    if "plan" in options.rules:
        verdict.findings += config_findings(case)
    # A repeated task explains its other findings, so it comes first. Companions are the least urgent.
    verdict.findings.sort(key=lambda finding: (finding.rule != "once", bool(finding.companion)))
    if len(case.tasks) == 1 and any(finding.rule == "once" and finding.severity == "error" for finding in findings):
        verdict.findings = list(map(_of_a_repeated_task, verdict.findings))
    if unchecked:
        return verdict
    if case.tasks and (options.tables or any(finding.rule == "diff-stat" for finding in findings)):
        from onplan.rules.diff_stat import stat_table  # a commit of no task does without that rule

        verdict.stat = stat_table(case, findings)
    if options.locate:
        verdict.findings = [_located(case.change, finding) for finding in verdict.findings]
    return verdict


def _of_a_repeated_task(finding: Finding) -> Finding:
    """Return the finding without advice to do again what the task's first commit has done."""
    if finding.rule in ("log-row", "diff-stat", "exact-edits"):
        return finding._replace(help="Mend the `once` finding first: this may only come of repeating the task.")
    return finding


def _run_rules(case: Case, options: Options) -> tuple[list[Finding], dict[str, MissingObjectError]]:
    """Return what the rules find, and each rule that could not read a git object which it needs."""
    findings: list[Finding] = []
    unchecked = {}
    for name, rule in TABLE.items():
        if case.kind in rule.kinds and options.runs(name, case.config):
            try:
                findings += rule.check(case)
            except MissingObjectError as error:  # the rest of a long range is still worth its report
                unchecked[name] = error
    return findings, unchecked


def could_not_check(unchecked: dict[str, MissingObjectError]) -> list[Finding]:
    """Return a finding for each rule that could not be run."""
    step = "Check again once the object is there."
    return [Finding(rule, f"could not be checked: {error}", step) for rule, error in unchecked.items()]


def _strays_at_a_guess(guessed: Case) -> list[Finding]:
    """Return warnings of the files that the guessed task does not list. The commit is still judged as unplanned."""
    step = "If the commit is that task's, leave this file out."
    strays = [finding for finding in TABLE["scope"].check(guessed) if not finding.is_granted]
    return [finding._replace(severity="warning", help=step) for finding in strays]


def _blank_verdict(case: Case, guessed: Case | None) -> Verdict:
    """Return a verdict that says what the commit is, with no findings yet."""
    change = case.change
    shown = guessed or case
    tasks = [task.key for task in shown.tasks] or [tie.key for tie in case.identity.copied]
    verdict = Verdict(change.commit, change.message.subject, shown.kind, tasks)
    verdict.time = change.time
    verdict.is_by_start = case.identity.is_by_start
    verdict.is_unnamed = case.kind == "unplanned"
    verdict.is_governed = case.governing.is_governed or case.kind != "unplanned"
    if not change.merge:
        verdict.changed_plans = [path for path in change.files if case.config.is_plan_file(path)]
        verdict.beside_plans = files_beside_plans(case)
        verdict.changes_config = CONFIG_PATH in change.files
    return verdict


def _waivers(case: Case, findings: list[Finding]) -> list[Waiver]:
    """Return the commit's waivers.

    A waiver needs no path for its rule's only finding. A squash gathers such waivers, so there each is given a path.
    """
    waivers = case.change.message.waivers
    if not case.identity.squash:
        return waivers
    named = {(waiver.rule, waiver.path) for waiver in waivers}
    left = [f for f in findings if f.path and not f.is_granted and (f.rule, f.path) not in named]
    for n, waiver in enumerate(waivers):
        finding = next((f for f in left if f.rule == waiver.rule), None)
        if finding and not waiver.path:
            left.remove(finding)
            waivers[n] = waiver._replace(path=finding.path)
    return waivers


def graded(findings: list[Finding], config: Config, waivers: list[Waiver]) -> list[Finding]:
    """Return the findings at the severity that the config gives their rule, with those that a waiver covers waived."""
    findings = [_lowered(finding) if config.level(finding.rule) == "warning" else finding for finding in findings]
    for waiver in waivers:
        n = _waived_by(waiver, findings)
        if n is not None and waiver.reason and config.can_waive(waiver.rule):
            findings[n] = findings[n]._replace(severity="waived", waiver=waiver.reason)
    return findings


def _lowered(finding: Finding) -> Finding:
    return finding._replace(severity="warning", is_lowered=True) if finding.severity == "error" else finding


def _waived_by(waiver: Waiver, findings: list[Finding]) -> int | None:
    """Return the place of the one finding that a waiver covers: the first with its path, or its rule's only one."""
    of_rule = [n for n, f in enumerate(findings) if f.rule == waiver.rule and not f.waiver and not f.is_granted]
    if with_path := [n for n in of_rule if findings[n].path == waiver.path]:
        return with_path[0]
    return of_rule[0] if not waiver.path and len(of_rule) == 1 else None


def _idle_waivers(case: Case, findings: list[Finding], options: Options) -> Iterator[Finding]:
    """Yield a warning for each waiver that does nothing."""
    if case.kind in (*REPLAYED, "merge"):
        return  # a copied message's waivers were for the original
    rule_of_another_layer = "gate" if case.change.is_final else "plan-widened"
    used = {(finding.rule, finding.path, finding.waiver) for finding in findings if finding.waiver}
    used |= {(rule, None, reason) for rule, _, reason in used}  # a waiver may leave the path out
    for waiver in case.change.message.waivers:
        reported_as = waiver.rule if waiver.rule in RULES else "subject"
        if waiver not in used and waiver.rule != rule_of_another_layer and reported_as in options.rules:
            what = f"{waiver.rule} {waiver.path}" if waiver.path else waiver.rule
            message = f"the waiver of {what} has no effect: {_why_idle(waiver, case.config)}"
            lacks_only_a_reason = not waiver.reason and waiver.rule in RULES and case.config.can_waive(waiver.rule)
            step = "Give the reason, or take it out." if lacks_only_a_reason else "Take it out of the message."
            yield Finding(reported_as, message, step, severity="warning")


def _why_idle(waiver: Waiver, config: Config) -> str:
    if waiver.rule not in RULES:
        return f"there is no such rule{did_you_mean(waiver.rule, RULES)}"
    if not config.can_waive(waiver.rule):
        return "the config does not let that rule be waived"
    return "it matches no single finding" if waiver.reason else "it gives no reason of your own after ` -- `"


def _located(change: Change, finding: Finding) -> Finding:
    """Return a finding about a whole modified file with its `anchor` set to the first changed line."""
    file = change.files.get(finding.path) if finding.path else None
    if finding.line or not (file and file.old and file.new and file.old.is_file and file.new.is_file):
        return finding
    blobs = change.before.blobs
    size = blobs.measure(file.new.oid)
    hunks = [] if size.is_binary else blobs.hunks(file.old.oid, file.new.oid)
    if not hunks:
        return finding
    return finding._replace(anchor=min(hunks[0].new_start + 1, max(size.git_lines, 1)))
