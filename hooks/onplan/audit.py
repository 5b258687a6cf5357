"""Judges history by every rule, for `audit` and `init`: how well it kept to its plans, and what would quiet noise."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from onplan.base.paths import Patterns
from onplan.base.progress import checking_commits
from onplan.base.text import counted
from onplan.change import Commits
from onplan.config import PRESET_ERRORS, Config
from onplan.git.repository import Repository
from onplan.jobs.branches import LocalBranches
from onplan.jobs.governing import Overrides
from onplan.jobs.ranges import Range
from onplan.jobs.stored import RangeCheck
from onplan.judge import Options
from onplan.scope.file_kinds import is_upkeep, tool_pattern
from onplan.verdict import RULES, Finding, Report, Verdict

_NOISY_TASKS = 3  # a path that strays in this many tasks is no accident
_NOISY_SHARE = 0.2
_MOST_PATHS = 8


class PlanCount(NamedTuple):
    """How many commits a plan's tasks have, and how many of those kept to it."""

    commits: int
    kept: int


class Audit:
    """The figures for a range of judged commits. Those made before there was any plan are only counted."""

    def __init__(self, verdicts: list[Verdict], config: Config, notes: list[str]) -> None:
        self._config = config
        self.notes = notes
        self.before_plans = sum(not verdict.is_governed for verdict in verdicts)
        self.verdicts = [verdict for verdict in verdicts if verdict.is_governed]
        self.planned = [verdict for verdict in self.verdicts if verdict.tasks]
        self.kept = sum(not departures(verdict) for verdict in self.planned)
        self.guessed = sum(verdict.is_guess for verdict in self.planned)
        self.kinds = Counter(verdict.kind for verdict in self.verdicts)
        self.by_rule = Counter(chain.from_iterable(map(_broken_rules, self.verdicts)))
        self.by_plan = _counts_by_plan(self.planned)
        self._strays: list[tuple[str, str]] = []  # each path, with its task's id
        for verdict in self.planned:
            self._strays += ((path, verdict.tasks[0].id) for path in _stray_paths(verdict))
        self.strays = Counter(path for path, _ in self._strays)

    @property
    def waivers(self) -> list[tuple[Verdict, Finding]]:
        findings = Report("commit", self.verdicts).findings
        return [(verdict, finding) for verdict, finding in findings if finding.severity == "waived"]

    @property
    def work(self) -> int:
        """Return the number of commits that are a task's, or could have been."""
        return len(self.planned) + self.kinds["unplanned"]

    def often_missed(self) -> dict[str, int]:
        """Return the source files that stray in several tasks, and in how many. The plans should list them."""
        return {path: tasks for path, tasks in self._frequent_strays().items() if not is_upkeep(path)}

    def _frequent_strays(self) -> dict[str, int]:
        """Return the paths that stray in several tasks, and in how many, most frequent first."""
        counts = Counter(path for path, _task in dict.fromkeys(self._strays))
        return {path: tasks for path, tasks in counts.most_common() if tasks >= _NOISY_TASKS}

    def is_refused(self, verdict: Verdict) -> bool:
        """Return True if the repository's own config refuses the commit."""
        return any(map(self._config.refuses, departures(verdict)))

    @property
    def refused(self) -> int:
        return sum(map(self.is_refused, self.verdicts))

    def refused_by(self, preset: str) -> int:
        """Return the number of commits that the preset would refuse."""
        return sum(not PRESET_ERRORS[preset].isdisjoint(_broken_rules(verdict)) for verdict in self.verdicts)

    def suggestion(self) -> dict[str, object]:
        """Return config keys that would quiet the most frequent refusals under the team's own config."""
        config: dict[str, object] = {}
        allow = list(filter(is_upkeep, self._frequent_strays()))[:_MOST_PATHS]
        if allow and self._refuses("scope"):
            config["allow"] = [*self._config.allow.patterns, *allow]
        line_limit, still_too_long = self._suggested_line_limit()
        if line_limit and self._refuses("line-limit"):
            config["line_limit"] = line_limit
        if noisy := self._noisy_rules(still_too_long):
            config["rules"] = dict.fromkeys(noisy, "warn")
        return config

    def _refuses(self, rule: str) -> bool:
        """Return True if some commit broke the rule, and the team's config makes that an error."""
        return rule in self.by_rule and self._config.level(rule) == "error"

    def _suggested_line_limit(self) -> tuple[dict[str, object], int]:
        """Return keys for `line_limit`, and how many findings of a file that is too long they would leave."""
        patterns, sources = set(), []
        for finding in chain.from_iterable(map(departures, self.verdicts)):
            if finding.rule != "line-limit" or not finding.path:
                continue
            pattern = finding.path if is_upkeep(finding.path) else tool_pattern(finding.path)
            if pattern:
                patterns.add(pattern)
            else:
                sources.append(finding)
        keys: dict[str, object] = {}
        if patterns:
            keys["exclude"] = [*self._config.limit_excludes.patterns, *sorted(patterns)]
        already_over = sum(finding.was_over for finding in sources)
        if already_over < _NOISY_TASKS:
            return keys, len(sources)
        return keys | {"already_over": "warn"}, len(sources) - already_over

    def _noisy_rules(self, still_too_long: int) -> list[str]:
        """Return the rules that refuse so often that they might only warn. `scope` is never one of them."""
        least = max(_NOISY_TASKS, _NOISY_SHARE * self.work)
        noisy = [rule for rule, count in self.by_rule.most_common() if count >= least and self._refuses(rule)]
        spared = {"scope"} if still_too_long >= least else {"scope", "line-limit"}
        return [rule for rule in noisy if rule not in spared]


def audit_commits(repository: Repository, commits: Commits, config: Config, tables: bool) -> Audit:
    """Judge the commits and return the figures. One config judges them all, to show what that config would do."""
    whole = without_shallow_cut(repository, commits)
    rules = frozenset(RULES) - {"plan-widened"}
    notes = []
    if repository.is_shallow:
        rules -= {"once", "order"}
        notes.append("this clone is shallow: older commits, and the rules once and order, are left out")
    check = RangeCheck(repository, Range(whole, LocalBranches(repository)), Overrides(_made_strict(config)))
    verdicts = check.verdicts(Options(rules, tables=tables))
    judged = list(checking_commits(verdicts, len(whole)))
    if incomplete := sum(not verdict.is_complete for verdict in judged):
        notes.append(f"left out {counted(incomplete, 'commit')} with missing git objects")
    return Audit([verdict for verdict in judged if verdict.is_complete], config, notes)


def without_shallow_cut(repository: Repository, commits: Commits) -> Commits:
    """Return the commits that a shallow clone shows enough of: their parents and, for a merge, where those parted."""

    def is_whole(oid: str, parents: list[str]) -> bool:
        if len(parents) > 1 and repository.is_shallow:
            return bool(repository.merge_bases(parents))
        return bool(parents) or not repository.objects.commit(oid).parents  # git lists a cut commit as a root

    return [(oid, parents) for oid, parents in commits if is_whole(oid, parents)]


def _made_strict(config: Config) -> Config:
    """Return the config with every rule an error, except those that it turns off. What may be waived stays so."""
    return config.replace(
        preset="strict",
        levels={rule: level for rule, level in config.levels.items() if level == "off"},
        waivable=frozenset(rule for rule in RULES if config.can_waive(rule)),
        companions="error",
        plans_from=Patterns([]),
        exists=False,  # so that commits from before there were plans are left out
    )


def departures(verdict: Verdict) -> list[Finding]:
    """Return the findings that the strict preset refuses. An audit judges by that preset, whatever the team's is."""
    return [finding for finding in verdict.findings if finding.severity == "error"]


def _broken_rules(verdict: Verdict) -> list[str]:
    return list(dict.fromkeys(finding.rule for finding in departures(verdict)))


def _stray_paths(verdict: Verdict) -> list[str]:
    """Return the paths that the commit changed outside its task's list. For a guessed task, warnings count too."""
    findings = verdict.findings if verdict.is_guess else departures(verdict)
    return [finding.path for finding in findings if finding.rule == "scope" and finding.path]


def _counts_by_plan(planned: list[Verdict]) -> dict[str, PlanCount]:
    """Return each plan's count. A squash counts for the plan of each of its tasks."""
    commits, kept = Counter[str](), Counter[str]()
    for verdict in planned:
        for plan in dict.fromkeys(task.plan for task in verdict.tasks):
            commits[plan] += 1
            kept[plan] += not departures(verdict)
    return {plan: PlanCount(count, kept[plan]) for plan, count in commits.items()}
