"""`.onplan.yaml`: its defaults, and reading it strictly."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import InputError, OnplanError
from onplan.base.paths import Patterns, expand_braces, fixed_folder, is_single_path
from onplan.base.text import did_you_mean
from onplan.syntax.safe_yaml import Node, load
from onplan.verdict import RULES

CONFIG_PATH = ".onplan.yaml"
PRESET_ERRORS = {
    "strict": frozenset(RULES),
    "relaxed": frozenset({"scope", "line-limit", "gate"}),
    "observe": frozenset[str](),
}
DEFAULT_PLANS = ("docs/plans/", "docs/superpowers/", ".planning/", "specs/*/*.md")
RuleLevel = Literal["error", "warning", "off"]
_LEVELS: dict[str, RuleLevel] = {
    "error": "error",
    "warn": "warning",
    "warning": "warning",
    "off": "off",
    "false": "off",
}


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


class ConfigError(OnplanError):
    def __init__(self, name: str, faults: list[InputError]) -> None:
        super().__init__("; ".join(f"{name}:{fault.line}: {fault.reason}" for fault in faults))
        self.faults = faults


class Exemption(NamedTuple):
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
    def __init__(self) -> None:
        self.exists = False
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
        self.gate_command: str | list[str] | None = None
        self.gate_pattern: re.Pattern[str] | None = None
        self.gate_offset = 0
        self.requires_gate = False
        self.plans_from = Patterns([])
        self.topic_branches = Patterns([])

    def level(self, rule: str) -> RuleLevel:
        return self.levels.get(rule) or ("error" if rule in PRESET_ERRORS[self.preset] else "warning")

    def can_waive(self, rule: str) -> bool:
        return self.preset != "strict" if self.waivable is None else rule in self.waivable

    def line_limit(self, path: str) -> int:
        """Of the overrides that match, the one with the longest pattern wins."""
        matching = [(one.longest_match(path), one.limit) for one in self.limit_overrides if path in one.paths]
        return max(matching)[1] if matching else self.max_lines

    def for_project(self, project: str, exists: Callable[[str], object]) -> "Config":
        """The same, but for the log of a subproject that keeps its own."""
        if not project or not exists(project + self.log_path):
            return self
        config = Config()
        vars(config).update(vars(self), log_path=project + self.log_path)
        return config

    def is_plan_file(self, path: str) -> bool:
        return is_markdown(path) and path != self.log_path and path in self.plans

    @property
    def plan_folders(self) -> list[str]:
        return list(dict.fromkeys(fixed_folder(pattern) for pattern in self.plans.included))


def parse_config(data: bytes, name: str = CONFIG_PATH, load_yaml: Callable[[str], Node] = load) -> Config:
    """Raises ConfigError with the faults of all top-level keys at once."""
    config, faults = Config(), []
    config.exists = True
    try:
        if len(data) > limits.CONFIG_BYTES:
            raise InputError(limits.too_large("the config", limits.CONFIG_BYTES))
        settings = load_yaml(decode(data)).mapping("the config")
    except InputError as fault:
        raise ConfigError(name, [fault]) from None
    reader = _Reader(config)
    for key, node in settings.items():
        try:
            for word, value in Node({key: node}, node.line).fields("the config", KEYS).items():
                KEYS[word](reader, value)
        except InputError as fault:
            faults.append(fault)
            if len(faults) == 20:
                break
    if faults:
        raise ConfigError(name, faults)
    return config


class _Reader:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.pattern_count = 0

    def version(self, node: Node) -> None:
        if node.number("version") != 1:
            raise InputError(f"version {node.value} is not one this onplan reads: use 1, or upgrade", node.line)

    def preset(self, node: Node) -> None:
        self.config.preset = node.choice("preset", PRESET_ERRORS)

    def plans(self, node: Node) -> None:
        names = self._patterns(node, "plans").patterns
        slashed = (name + "/" if is_single_path(name) and not is_markdown(name) else name for name in names)
        self.config.plans = Patterns(slashed, is_config=True)

    def allow(self, node: Node) -> None:
        self.config.allow = self._patterns(node, "allow")

    def log(self, node: Node) -> None:
        fields = node.fields("log", SECTIONS["log"])
        if "path" in fields:
            self.config.log_path = _repository_path(fields["path"], "log.path")
        if "column" in fields:
            self.config.log_column = fields["column"].text("log.column")
        if "required_columns" in fields:
            self.config.required_columns = [item.text("a column") for item in fields["required_columns"].items()]

    def line_limit(self, node: Node) -> None:
        fields = node.fields("line_limit", SECTIONS["line_limit"])
        if "max" in fields:
            self.config.max_lines = fields["max"].number("line_limit.max", 1)
        if "exclude" in fields:
            self.config.limit_excludes = self._patterns(fields["exclude"], "line_limit.exclude")
        if "max_changed" in fields:
            self.config.max_changed = fields["max_changed"].number("line_limit.max_changed", 1)
        if "already_over" in fields:
            levels = ("error", "warn", "warning")
            self.config.already_over = _LEVELS[fields["already_over"].choice("line_limit.already_over", levels)]
        self.config.limit_overrides = self._overrides(fields["overrides"]) if "overrides" in fields else []

    def _overrides(self, node: Node) -> list[LimitOverride]:
        written = node.mapping("line_limit.overrides")
        for pattern, limit in written.items():
            if pattern.startswith("!"):
                raise InputError(
                    f"an override cannot start with `!`; give {pattern[1:]} a limit of its own", limit.line
                )
        overrides = []
        for pattern, limit in written.items():
            paths = self._patterns(Node(pattern, limit.line), "an override")
            overrides.append(LimitOverride(paths, limit.number(f"the limit for {pattern}", 1)))
        return overrides

    def diff_stat(self, node: Node) -> None:
        for tolerance in node.fields("diff_stat", SECTIONS["diff_stat"]).values():
            self.config.tolerance = tolerance.number("diff_stat.tolerance")

    def rules(self, node: Node) -> None:
        for rule, level in node.fields("rules", RULES).items():
            word = level.text(f"rules.{rule}").lower()
            if word not in _LEVELS:
                raise InputError(f"rules.{rule} is {word!r}; use error, warn or off", level.line)
            self.config.levels[rule] = _LEVELS[word]

    def exempt(self, node: Node) -> None:
        for item in node.items():
            fields = item.fields("an exempt entry", SECTIONS["exempt"])
            if "paths" not in fields or not fields["paths"].items():
                raise InputError("an exempt entry needs `paths`: anyone can claim a subject or an author", item.line)
            subject, author = (
                _expression(fields[key], key) if key in fields else None for key in ("subject", "author")
            )
            self.config.exempt.append(
                Exemption(self._patterns(fields["paths"], "exempt.paths"), subject, author, item.line)
            )

    def follow_ups(self, node: Node) -> None:
        self.config.follow_ups = node.truth("follow_ups")

    def waivable(self, node: Node) -> None:
        self.config.waivable = frozenset(item.choice("a waivable rule", RULES) for item in node.items())

    def gate(self, node: Node) -> None:
        fields = node.fields("gate", SECTIONS["gate"])
        if "required" in fields:
            self.config.requires_gate = fields["required"].truth("gate.required")
        if self.config.requires_gate and "run" not in fields:
            raise InputError("gate.required needs gate.run, the command that must pass", fields["required"].line)
        if run := fields.get("run"):
            is_list = isinstance(run.value, list)
            self.config.gate_command = [a.text("gate.run") for a in run.items()] if is_list else run.text("gate.run")
        if "pattern" in fields:
            self.config.gate_pattern = _expression(fields["pattern"], "gate.pattern")
        if "offset" in fields:
            self.config.gate_offset = fields["offset"].number("gate.offset", None)

    def plans_from(self, node: Node) -> None:
        self.config.plans_from = self._branch_patterns(node, "plans_from")

    def topic_branches(self, node: Node) -> None:
        self.config.topic_branches = self._branch_patterns(node, "topic_branches")

    def _branch_patterns(self, node: Node, name: str) -> Patterns:
        for item in node.items():
            branch = item.text(f"each entry of {name}")
            is_not_a_name = branch.lower() in ("true", "false") or ".." in branch or any(c in branch for c in " ~^:\\")
            if is_not_a_name or branch.removeprefix("!").startswith(("refs/", "origin/")):
                raise InputError(
                    f"{name} has {branch!r}; list plain branch names or patterns, as in [main, 'm*']", item.line
                )
        patterns = self._patterns(node, name)
        if patterns.patterns and not patterns.included:
            raise InputError(f"{name} only takes branches out; put a pattern without `!` first", node.line)
        return patterns

    def _patterns(self, node: Node, name: str) -> Patterns:
        found: list[str] = []
        for item in node.items():
            expanded = expand_braces(_repository_path(item, name), item.line)
            self.pattern_count += len(expanded)
            if self.pattern_count > limits.PATTERNS:
                raise InputError(f"the config is past the limit of {limits.PATTERNS} patterns", item.line)
            found += expanded
        return Patterns(found, is_config=True)


def _repository_path(node: Node, name: str) -> str:
    text = node.text(name)
    sign = "!" if text.startswith("!") and name != "log.path" else ""
    path = sign + (text.removeprefix(sign).replace("\\", "/").removeprefix("./").lstrip("/") or "**")
    if ".." in path.removeprefix(sign).split("/"):
        raise InputError(f"{name} leaves the repository: {path}", node.line)
    return path


def _expression(node: Node, name: str) -> re.Pattern[str]:
    node.text(name)
    try:
        return re.compile(str(node.value))
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"{name} is not a regular expression: {error}", node.line) from None


def parse_rule_ids(names: str) -> frozenset[str]:
    rules = frozenset(name.strip().lower() for name in names.split(","))
    for rule in sorted(rules - RULES.keys()):
        raise OnplanError(f"unknown rule {rule!r}{did_you_mean(rule, RULES)}; the rules are {', '.join(RULES)}")
    return rules


KEYS: dict[str, Callable[[_Reader, Node], None]] = {
    "version": _Reader.version,
    "preset": _Reader.preset,
    "plans": _Reader.plans,
    "allow": _Reader.allow,
    "log": _Reader.log,
    "line_limit": _Reader.line_limit,
    "diff_stat": _Reader.diff_stat,
    "rules": _Reader.rules,
    "exempt": _Reader.exempt,
    "follow_ups": _Reader.follow_ups,
    "waivable": _Reader.waivable,
    "gate": _Reader.gate,
    "plans_from": _Reader.plans_from,
    "topic_branches": _Reader.topic_branches,
}
SECTIONS = {
    "log": ("path", "column", "required_columns"),
    "line_limit": ("max", "exclude", "overrides", "max_changed", "already_over"),
    "diff_stat": ("tolerance",),
    "exempt": ("paths", "subject", "author"),
    "gate": ("run", "pattern", "offset", "required"),
}
