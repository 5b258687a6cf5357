"""docs/config.md has each key of the config, with its real default and an example that sets it."""

import re

import pytest
import yaml

from onplan.config import KEYS, SECTIONS, Config, ConfigError, parse_config
from repos import PROJECT

PAGE = (PROJECT / "docs/config.md").read_text("utf-8")
DEFAULTS = dict(re.findall(r"(?m)^\| `(\S+)` \| (.+?) \|", PAGE))
EXAMPLES = "".join(re.findall(r"(?ms)^```yaml\n(.*?)^```", PAGE))


def plain(value):
    """The value in a form that can be compared."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return getattr(value, "patterns", value)


def settings(data):
    one_line = yaml.safe_dump(data, default_flow_style=True, width=10_000)  # an `exempt` entry keeps its line's number
    return {name: plain(value) for name, value in vars(parse_config(one_line.encode())).items()}


def with_key(key, *value):
    """The page's examples with another value for the key or, given none, without it."""
    data = holder = yaml.safe_load(EXAMPLES)
    section, _, name = key.rpartition(".")
    if section:
        holder = data[section][0] if section == "exempt" else data[section]
    del holder[name]
    holder.update({name: value[0]} if value else {})
    if key == "gate.run":
        del holder["required"]  # which needs it
    return data


def test_every_key_has_a_row():
    nested = {f"{section}.{key}" for section, keys in SECTIONS.items() for key in keys}
    assert set(DEFAULTS) == nested | (KEYS.keys() - SECTIONS.keys()) | {"exempt"}


@pytest.mark.parametrize("key", DEFAULTS)
def test_the_stated_default_is_the_real_one(key):
    stated = DEFAULTS[key]
    if stated == "Required":
        with pytest.raises(ConfigError, match="needs"):
            settings(with_key(key))
        return
    in_example, left_out = settings(yaml.safe_load(EXAMPLES)), settings(with_key(key))
    changed = [name for name in left_out if left_out[name] != in_example[name]]
    assert changed or key == "version", "the example shows only the default"
    if stated != "Not set":
        assert settings(with_key(key, yaml.safe_load(stated.strip("`")))) == left_out
    elif key.startswith("exempt."):
        entry = parse_config(yaml.safe_dump(with_key(key)).encode()).exempt[0]
        assert getattr(entry, key.removeprefix("exempt.")) is None
    else:
        assert not any(getattr(Config(), name) for name in changed)


@pytest.mark.parametrize("subject", ["Bump idna", "build(deps): bump idna", "chore(deps-dev): Bump ruff"])
def test_the_example_exempts_each_of_dependabots_subjects(subject):
    assert parse_config(EXAMPLES.encode()).exempt[0].subject.search(subject)
