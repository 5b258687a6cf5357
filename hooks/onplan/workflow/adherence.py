"""How well history kept to its plans, and the config that would quiet the noise."""

from collections import Counter

from onplan.config import PRESET_ERRORS, Config
from onplan.scope.file_kinds import is_bookkeeping, tool_pattern
from onplan.verdict import Finding, Verdict

_NOISY_TASKS = 3  # a path that strays in this many tasks is no accident
_NOISY_SHARE = 0.2
_MOST_PATHS = 8


def departures(verdict: Verdict) -> list[Finding]:
    """What the strict preset would refuse. An audit judges by that preset, whatever the team's own is."""
    return [finding for finding in verdict.findings if finding.severity == "error"]


class Audit:
    def __init__(self, verdicts: list[Verdict], config: Config, notes: list[str]) -> None:
        self._config = config
        self.notes = notes
        self.before_plans = sum(not verdict.is_governed for verdict in verdicts)
        self.verdicts = [verdict for verdict in verdicts if verdict.is_governed]
        self.planned = [verdict for verdict in self.verdicts if verdict.tasks]
        self.kept = sum(not departures(verdict) for verdict in self.planned)
        self.guessed = sum(verdict.is_guess for verdict in self.planned)
        self.kinds = Counter(verdict.kind for verdict in self.verdicts)
        self.by_rule = Counter(rule for v in self.verdicts for rule in dict.fromkeys(f.rule for f in departures(v)))
        self.by_plan: dict[str, list[int]] = {}  # commits, and those that kept to it
        self.strays: Counter[str] = Counter()
        self._straying_tasks: dict[str, set[str]] = {}
        for verdict in self.planned:
            counts = self.by_plan.setdefault(verdict.tasks[0].plan, [0, 0])
            counts[0] += 1
            counts[1] += not departures(verdict)
            for path in (
                f.path
                for f in verdict.findings
                if f.rule == "scope" and f.path and (verdict.is_guess or f.severity == "error")
            ):
                self.strays[path] += 1
                self._straying_tasks.setdefault(path, set()).add(verdict.tasks[0].id)
        self.waivers = [(v, f) for v in self.verdicts for f in v.findings if f.severity == "waived"]

    @property
    def work(self) -> int:
        """The commits that are a task's, or could have been."""
        return len(self.planned) + self.kinds["unplanned"]

    def often_missed(self) -> dict[str, int]:
        """Source files that stray in several tasks, with the number of those tasks. The plans should list them."""
        return {path: tasks for path, tasks in self._frequent_strays().items() if not is_bookkeeping(path)}

    def _frequent_strays(self) -> dict[str, int]:
        counts = Counter({path: len(tasks) for path, tasks in self._straying_tasks.items()})
        return {path: tasks for path, tasks in counts.most_common() if tasks >= _NOISY_TASKS}

    def refused_by(self, preset: str) -> int:
        return sum(any(f.rule in PRESET_ERRORS[preset] for f in departures(verdict)) for verdict in self.verdicts)

    def suggestion(self) -> dict[str, object]:
        """Config keys to consider, for the rules that refuse under the team's own config."""
        refusing = {rule for rule in self.by_rule if self._config.level(rule) == "error"}
        least = max(_NOISY_TASKS, _NOISY_SHARE * self.work)
        noisy = [rule for rule, count in self.by_rule.most_common() if count >= least and rule in refusing - {"scope"}]
        config: dict[str, object] = {}
        allow = list(filter(is_bookkeeping, self._frequent_strays()))[:_MOST_PATHS]
        if allow and "scope" in refusing:
            config["allow"] = [*self._config.allow.patterns, *allow]
        long_files = [f for v in self.verdicts for f in departures(v) if f.rule == "line-limit" and f.path]
        kinds = {f: f.path if is_bookkeeping(f.path or "") else tool_pattern(f.path or "") for f in long_files}
        limit: dict[str, object] = {}
        if exclude := sorted(set(filter(None, kinds.values()))):
            limit["exclude"] = [*self._config.limit_excludes.patterns, *exclude]
        sources = [finding for finding in long_files if not kinds[finding]]
        if sum(finding.was_over for finding in sources) >= _NOISY_TASKS:
            limit["already_over"] = "warn"
            sources = [finding for finding in sources if not finding.was_over]
        if limit and "line-limit" in refusing:
            config["line_limit"] = limit
        noisy = [rule for rule in noisy if rule != "line-limit" or len(sources) >= least]
        return config | ({"rules": dict.fromkeys(noisy, "warn")} if noisy else {})
