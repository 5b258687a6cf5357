"""The rules, one module each, named as in `verdict.RULES`. A rule yields findings; it neither prints nor runs git."""

from importlib import import_module

from onplan.rules.case import Rule
from onplan.verdict import RULES

TABLE: dict[str, Rule] = {rule: import_module(f"{__name__}.{rule.replace('-', '_')}").RULE for rule in RULES}
