"""`.onplan.yaml`: its settings, their defaults, and a strict reader that names the line of a bad key or value."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from onplan import __version__
from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import InputError, OnplanError
from onplan.base.paths import Patterns, expand_braces, fixed_folder, is_single_path
from onplan.base.text import did_you_mean
from onplan.syntax.safe_yaml import Node, load
from onplan.verdict import RULES, Finding

CONFIG_PATH = ".onplan.yaml"
PRESET_ERRORS = {
    "strict": frozenset(RULES),
    "relaxed": frozenset({"scope", "line-limit", "checks", "gate"}),
    "observe": frozenset[str](),
}
DEFAULT_PLANS = ("docs/plans/", "docs/superpowers/", ".planning/", "specs/*/*.md")
RuleLevel = Literal["error", "warning", "off"]
_MOST_FAULTS = 20
_LEVELS: dict[str, RuleLevel] = {
    "error": "error",
    "warn": "warning",
    "warning": "warning",
    "off": "off",
    "false": "off",
}
SECTIONS = {  # the keys inside each section
    "log": ("path", "column", "required_columns"),
    "line_limit": ("max", "exclude", "overrides", "max_changed", "already_over"),
    "diff_stat": ("tolerance",),
    "exempt": ("paths", "subject", "author"),
    "strays": ("companions", "offer_waiver"),
    "gate": ("run", "pattern", "offset", "required"),
    "prove": ("run", "setup", "max_runs", "timeout"),
    "agent": ("start_approved_plans",),
}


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
        self.blob: str | None = None  # its id, if it is known to be just as committed; empty if none is committed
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
        self.prove_command: str | None = None
        self.prove_setup: str | None = None
        self.prove_max_runs = 100
        self.prove_timeout = 900  # seconds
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
        vars(config).update(vars(self), blob=None, **changes)
        return config

    def is_plan_file(self, path: str) -> bool:
        return is_markdown(path) and path != self.log_path and path in self.plans

    @property
    def plan_folders(self) -> list[str]:
        """Return the folders that hold everything the `plans` patterns can match."""
        return list(dict.fromkeys(fixed_folder(pattern) for pattern in self.plans.included))


class ConfigError(OnplanError):
    """A config that cannot be used, with the faults that were found in it."""

    def __init__(self, name: str, faults: list[InputError]) -> None:
        super().__init__("; ".join(f"{name}:{fault.line}: {fault.reason}" for fault in faults))
        self.faults = faults
        self.needs_upgrade = isinstance(faults[0], _TooOldError)


class _TooOldError(InputError):
    """The config asks for a later onplan than this one."""


def parse_config(data: bytes, name: str = CONFIG_PATH, load_yaml: Callable[[str], Node] = load) -> Config:
    """Return the config that the file holds, or raise a ConfigError that has the first fault of each top-level key."""
    try:
        if len(data) > limits.CONFIG_BYTES:
            raise InputError(limits.too_large("the config", limits.CONFIG_BYTES))
        settings = load_yaml(decode(data)).mapping("the config")
    except InputError as fault:
        raise ConfigError(name, [fault]) from None
    reader = _Reader()
    faults = []
    for key, node in sorted(settings.items(), key=lambda setting: setting[0].lower() != "min_version"):
        try:
            reader.read_key(key, node)
        except _TooOldError as fault:  # any other fault may be only a key that the later version knows
            raise ConfigError(name, [fault]) from None
        except InputError as fault:
            faults.append(fault)
            if len(faults) == _MOST_FAULTS:
                break
    if faults:
        raise ConfigError(name, faults)
    return reader.config


def parse_rule_ids(names: str) -> frozenset[str]:
    """Return the rule ids in a comma-separated list, such as the value of `--only`."""
    rules = frozenset(name.strip().lower() for name in names.split(","))
    if unknown := rules - RULES.keys():
        rule = min(unknown)
        raise OnplanError(f"unknown rule {rule!r}{did_you_mean(rule, RULES)}; the rules are {', '.join(RULES)}")
    return rules


class _Reader:
    """Builds a `Config` key by key. It has a method for each top-level key, which raises InputError at a fault."""

    def __init__(self) -> None:
        self.config = Config()
        self.config.exists = True
        self.pattern_count = 0

    def read_key(self, key: str, node: Node) -> None:
        """Read one top-level key. `fields` gives it its usual spelling, and refuses one that is unknown."""
        for known_key, value in Node({key: node}, node.line).fields("the config", KEYS).items():
            KEYS[known_key](self, value)

    def version(self, node: Node) -> None:
        if node.number("version") != 1:
            raise InputError(f"version {node.value} is not one this onplan reads: use 1, or upgrade", node.line)

    def min_version(self, node: Node) -> None:
        wanted = node.text("min_version")
        if not re.fullmatch(r"v?[0-9]{1,6}(\.[0-9]{1,6}){0,2}", wanted):
            raise InputError(f"min_version must be a version such as {__version__}", node.line)
        if _numbers_of(wanted) > _numbers_of(__version__):
            raise _TooOldError(f"min_version is {wanted}, but this is onplan {__version__}; upgrade it", node.line)
        self.config.min_version = wanted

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
            self.config.already_over = _error_or_warning(fields["already_over"], "line_limit.already_over")
        self.config.limit_overrides = self._overrides(fields["overrides"]) if "overrides" in fields else []

    def _overrides(self, node: Node) -> list[LimitOverride]:
        written = node.mapping("line_limit.overrides")
        for pattern, limit in written.items():
            if pattern.startswith("!"):
                reason = f"an override cannot start with `!`; give {pattern[1:]} a limit of its own"
                raise InputError(reason, limit.line)
        overrides = []
        for pattern, limit in written.items():
            paths = self._patterns(Node(pattern, limit.line), "an override")
            overrides.append(LimitOverride(paths, limit.number(f"the limit for {pattern}", 1)))
        return overrides

    def diff_stat(self, node: Node) -> None:
        fields = node.fields("diff_stat", SECTIONS["diff_stat"])
        if "tolerance" in fields:
            self.config.tolerance = fields["tolerance"].number("diff_stat.tolerance")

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
            subject = _expression(fields["subject"], "subject") if "subject" in fields else None
            author = _expression(fields["author"], "author") if "author" in fields else None
            paths = self._patterns(fields["paths"], "exempt.paths")
            self.config.exempt.append(Exemption(paths, subject, author, item.line))

    def follow_ups(self, node: Node) -> None:
        self.config.follow_ups = node.truth("follow_ups")

    def waivable(self, node: Node) -> None:
        self.config.waivable = frozenset(item.choice("a waivable rule", RULES) for item in node.items())

    def strays(self, node: Node) -> None:
        fields = node.fields("strays", SECTIONS["strays"])
        if "companions" in fields:
            self.config.companions = _error_or_warning(fields["companions"], "strays.companions")
        if "offer_waiver" in fields:
            self.config.offers_waiver = fields["offer_waiver"].truth("strays.offer_waiver")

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

    def prove(self, node: Node) -> None:
        fields = node.fields("prove", SECTIONS["prove"])
        if "run" in fields:
            self.config.prove_command = fields["run"].text("prove.run")
        if "setup" in fields:
            self.config.prove_setup = fields["setup"].text("prove.setup")
        if "max_runs" in fields:
            self.config.prove_max_runs = fields["max_runs"].number("prove.max_runs", 1)
        if "timeout" in fields:
            self.config.prove_timeout = fields["timeout"].number("prove.timeout", 1)

    def agent(self, node: Node) -> None:
        fields = node.fields("agent", SECTIONS["agent"])
        if "start_approved_plans" in fields:
            self.config.starts_approved_plans = fields["start_approved_plans"].truth("agent.start_approved_plans")

    def plans_from(self, node: Node) -> None:
        self.config.plans_from = self._branch_patterns(node, "plans_from")

    def ignore_branches(self, node: Node) -> None:
        self.config.ignore_branches = self._branch_patterns(node, "ignore_branches")

    def topic_branches(self, node: Node) -> None:
        self.config.topic_branches = self._branch_patterns(node, "topic_branches")

    def _branch_patterns(self, node: Node, name: str) -> Patterns:
        for item in node.items():
            branch = item.text(f"each entry of {name}")
            is_not_a_name = branch.lower() in ("true", "false") or ".." in branch or any(c in branch for c in " ~^:\\")
            if is_not_a_name or branch.removeprefix("!").startswith(("refs/", "origin/")):
                reason = f"{name} has {branch!r}; list plain branch names or patterns, as in [main, 'm*']"
                raise InputError(reason, item.line)
        patterns = self._patterns(node, name)
        if patterns.patterns and not patterns.included:
            raise InputError(f"{name} only takes branches out; put a pattern without `!` first", node.line)
        return patterns

    def _patterns(self, node: Node, name: str) -> Patterns:
        """Return the node's patterns with their braces expanded, counting them towards the limit."""
        found: list[str] = []
        for item in node.items():
            expanded = expand_braces(_repository_path(item, name), item.line)
            self.pattern_count += len(expanded)
            if self.pattern_count > limits.PATTERNS:
                raise InputError(f"the config is past the limit of {limits.PATTERNS} patterns", item.line)
            found += expanded
        return Patterns(found, is_config=True)


def _error_or_warning(node: Node, name: str) -> RuleLevel:
    return _LEVELS[node.choice(name, ("error", "warn", "warning"))]


def _numbers_of(version: str) -> list[int]:
    """Return a version's three numbers, for comparing: `0.5` gives 0, 5 and 0."""
    return [*map(int, re.findall("[0-9]+", version)), 0, 0][:3]


def _repository_path(node: Node, name: str) -> str:
    """Return the path or pattern as git would name it, from the root. A leading `!` is kept."""
    text = node.text(name)
    sign = "!" if text.startswith("!") and name != "log.path" else ""
    path = sign + (text.removeprefix(sign).replace("\\", "/").removeprefix("./").lstrip("/") or "**")
    if ".." in path.removeprefix(sign).split("/"):
        raise InputError(f"{name} leaves the repository: {path}", node.line)
    return path


def _expression(node: Node, name: str) -> re.Pattern[str]:
    """Return the node's text as a compiled regular expression."""
    node.text(name)  # refuses anything but text
    try:
        return re.compile(str(node.value))
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"{name} is not a regular expression: {error}", node.line) from None


# Each top-level key with the method that reads it.
KEYS: dict[str, Callable[[_Reader, Node], None]] = {
    "version": _Reader.version,
    "min_version": _Reader.min_version,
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
    "strays": _Reader.strays,
    "gate": _Reader.gate,
    "prove": _Reader.prove,
    "plans_from": _Reader.plans_from,
    "topic_branches": _Reader.topic_branches,
    "ignore_branches": _Reader.ignore_branches,
    "agent": _Reader.agent,
}
