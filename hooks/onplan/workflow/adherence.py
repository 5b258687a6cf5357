"""How well history kept to its plans, and the config that would quiet the noise."""

from collections import Counter

from onplan.config import PRESET_ERRORS, Config
from onplan.verdict import Finding, Verdict

_NOISY_TASKS = 3  # a path that strays in this many tasks belongs to none of them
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
        self.kinds = Counter(verdict.kind for verdict in self.verdicts)
        self.by_rule = Counter(rule for v in self.verdicts for rule in dict.fromkeys(f.rule for f in departures(v)))
        self.by_plan: dict[str, list[int]] = {}  # commits, and those that kept to it
        self.strays: Counter[str] = Counter()
        self._straying_tasks: dict[str, set[str]] = {}
        for verdict in self.planned:
            counts = self.by_plan.setdefault(verdict.tasks[0].plan, [0, 0])
            counts[0] += 1
            counts[1] += not departures(verdict)
            for path in (f.path for f in departures(verdict) if f.rule == "scope" and f.path):
                self.strays[path] += 1
                self._straying_tasks.setdefault(path, set()).add(verdict.tasks[0].id)
        self.waivers = [(v, f) for v in self.verdicts for f in v.findings if f.severity == "waived"]

    def refused_by(self, preset: str) -> int:
        return sum(any(f.rule in PRESET_ERRORS[preset] for f in departures(verdict)) for verdict in self.verdicts)

    def suggestion(self) -> dict[str, object]:
        """Config keys to consider, for the rules that refuse under the team's own config."""
        refusing = {rule for rule in self.by_rule if self._config.level(rule) == "error"}
        least = max(_NOISY_TASKS, _NOISY_SHARE * (len(self.planned) + self.kinds["unplanned"]))
        noisy = [rule for rule, count in self.by_rule.most_common() if count >= least and rule in refusing - {"scope"}]
        config: dict[str, object] = {}
        allow = [
            path for path, _ in self.strays.most_common(_MOST_PATHS) if len(self._straying_tasks[path]) >= _NOISY_TASKS
        ]
        if allow and "scope" in refusing:
            config["allow"] = [*self._config.allow.patterns, *allow]
        long_files = Counter(f.path for v in self.verdicts for f in departures(v) if f.rule == "line-limit" and f.path)
        exclude = [path for path, count in long_files.most_common() if count >= _NOISY_TASKS]
        # With more than a few such files, the rule itself is the noise.
        if 0 < len(exclude) <= _MOST_PATHS and "line-limit" in refusing:
            config["line_limit"] = {"exclude": [*self._config.limit_excludes.patterns, *exclude]}
            noisy = [rule for rule in noisy if rule != "line-limit"]
        return config | ({"rules": dict.fromkeys(noisy, "warn")} if noisy else {})
