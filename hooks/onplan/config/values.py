"""The settings of `.onplan.yaml` as a value, with their defaults."""

import re
from typing import Literal, NamedTuple

from onplan.base.paths import Patterns, fixed_folder
from onplan.verdict import RULES, Finding

CONFIG_PATH = ".onplan.yaml"
PRESET_ERRORS = {
    "strict": frozenset(RULES),
    "relaxed": frozenset({"scope", "line-limit", "checks", "gate"}),
    "observe": frozenset[str](),
}
DEFAULT_PLANS = ("docs/plans/", "docs/superpowers/", ".planning/", "specs/*/*.md")
RuleLevel = Literal["error", "warning", "off"]


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


class Exemption(NamedTuple):
    """One entry of `exempt`: a commit needs no task if it keeps to the paths and matches the subject and author."""

    paths: Patterns
    subject: re.Pattern[str] | None
    author: re.Pattern[str] | None
    line: int


class LimitOverride(NamedTuple):
    """One entry of `line_limit.overrides`. `paths` has a pattern for each expansion of the entry's braces."""

    paths: Patterns
    limit: int

    def longest_match(self, path: str) -> int:
        """Return the length of the longest of its patterns that matches the path. One of them must."""
        return max(len(pattern) for pattern in self.paths.included if path in Patterns([pattern], is_config=True))


class Config:
    """The settings that a commit is judged by. A new one has the defaults; docs/config.md describes each setting."""

    def __init__(self) -> None:
        self.exists = False  # whether the repository has a config file
        self.min_version: str | None = None
        self.preset = "strict"
        self.plans = Patterns(DEFAULT_PLANS, is_config=True)
        self.allow = Patterns([])
        self.log_path = "docs/implementer-log.md"
        self.log_column = "Task"
        self.required_columns: list[str] = []
        self.max_lines = 500
        self.limit_excludes = Patterns([])
        self.limit_overrides: list[LimitOverride] = []
        self.max_changed: int | None = None
        self.already_over: RuleLevel = "error"
        self.tolerance = 0
        self.levels: dict[str, RuleLevel] = {}
        self.exempt: list[Exemption] = []
        self.follow_ups = True
        self.waivable: frozenset[str] | None = None
        self.companions: RuleLevel = "error"
        self.offers_waiver = False
        self.gate_command: str | list[str] | None = None
        self.gate_pattern: re.Pattern[str] | None = None
        self.gate_offset = 0
        self.requires_gate = False
        self.plans_from = Patterns([])
        self.topic_branches = Patterns([])
        self.ignore_branches = Patterns([])
        self.starts_approved_plans = False

    def level(self, rule: str) -> RuleLevel:
        """Return the rule's level: the one set under `rules`, else the preset's."""
        return self.levels.get(rule) or ("error" if rule in PRESET_ERRORS[self.preset] else "warning")

    def refuses(self, finding: Finding) -> bool:
        """Return True if this config makes an error of a finding from the audit, which judges by every rule."""
        return self.level(finding.rule) == "error" and not (finding.companion and self.companions == "warning")

    @property
    def can_refuse(self) -> bool:
        """Whether any rule is an error."""
        return any(self.level(rule) == "error" for rule in RULES)

    @property
    def gate_text(self) -> str | None:
        """The gate's command as a plan would write it."""
        return " ".join(self.gate_command) if isinstance(self.gate_command, list) else self.gate_command

    def can_waive(self, rule: str) -> bool:
        """Return True if a `Plan-Waive` trailer may waive the rule."""
        if self.waivable is None:
            return self.preset != "strict"
        return rule in self.waivable

    def line_limit(self, path: str) -> int:
        """Return the most lines that the file may have. Of the overrides, the longest matching pattern wins."""
        matching = [(one.longest_match(path), one.limit) for one in self.limit_overrides if path in one.paths]
        return max(matching)[1] if matching else self.max_lines

    def replace(self, **changes: object) -> "Config":
        """Return a copy in which the named settings have other values."""
        assert changes.keys() <= vars(self).keys()
        config = Config()
        vars(config).update(vars(self), **changes)
        return config

    def is_plan_file(self, path: str) -> bool:
        return is_markdown(path) and path != self.log_path and path in self.plans

    @property
    def plan_folders(self) -> list[str]:
        """Return the folders that hold everything the `plans` patterns can match."""
        return list(dict.fromkeys(fixed_folder(pattern) for pattern in self.plans.included))
