"""`.onplan.yaml`: `values` has the settings and their defaults, and `reader` reads the file."""

from onplan.config.reader import KEYS, SECTIONS, ConfigError, parse_config, parse_rule_ids
from onplan.config.values import CONFIG_PATH, DEFAULT_PLANS, PRESET_ERRORS, Config, Exemption, RuleLevel, is_markdown

__all__ = [
    "CONFIG_PATH",
    "DEFAULT_PLANS",
    "KEYS",
    "PRESET_ERRORS",
    "SECTIONS",
    "Config",
    "ConfigError",
    "Exemption",
    "RuleLevel",
    "is_markdown",
    "parse_config",
    "parse_rule_ids",
]
