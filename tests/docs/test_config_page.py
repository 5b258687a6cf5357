"""docs/config.md has each key of the config, with its real default and an example that sets it."""

import re

import pytest
import yaml

from onplan.config import KEYS, PRESET_ERRORS, SECTIONS, Config, ConfigError, parse_config
from repos import PROJECT

PAGE = (PROJECT / "docs/config.md").read_text("utf-8")
ENTRIES = dict(re.findall(r"^### (\S+)\n\n(.*?)(?=^##)", PAGE, re.M | re.S))
EXAMPLE = re.compile(r"^```yaml\n(.*?)^```", re.M | re.S)


def plain(value):
    """The value in a form that can be compared."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return getattr(value, "patterns", value)


def settings(data):
    return {name: plain(value) for name, value in vars(parse_config(yaml.safe_dump(data).encode())).items()}


def example_of(key):
    [text] = EXAMPLE.findall(ENTRIES[key])
    return yaml.safe_load(text)


def with_key(key, *value):
    """The key's example with another value for that key or, given none, without it."""
    data = holder = example_of(key)
    section, _, name = key.rpartition(".")
    if section:
        holder = data[section][0] if section == "exempt" else data[section]
    del holder[name]
    holder.update({name: value[0]} if value else {})
    return data


def test_every_key_has_a_section_and_is_in_the_opening_table():
    nested = {f"{section}.{key}" for section, keys in SECTIONS.items() for key in keys}
    assert set(ENTRIES) == nested | (KEYS.keys() - SECTIONS.keys()) | {"exempt"}
    table = PAGE.partition("| To set |")[2].partition("\n\n")[0]
    assert sorted(re.findall("`(.+?)`", table)) == sorted(KEYS)


def test_every_example_parses_as_it_is_written():
    examples = EXAMPLE.findall(PAGE)
    assert len(examples) == len(ENTRIES) + 1
    assert all(parse_config(text.encode()).exists for text in examples)


@pytest.mark.parametrize("key", ENTRIES)
def test_the_stated_default_is_the_real_one(key):
    stated = re.match(r"Type: .+\. (Required|Default: not set|Default: `(.+)`)\.\n", ENTRIES[key])
    if stated[1] == "Required":
        with pytest.raises(ConfigError, match="needs"):
            settings(with_key(key))
        return
    in_example, left_out = settings(example_of(key)), settings(with_key(key))
    changed = [name for name in left_out if left_out[name] != in_example[name]]
    assert changed or key == "version", "the example shows only the default"
    if stated[2]:
        assert settings(with_key(key, yaml.safe_load(stated[2]))) == left_out
    elif key.startswith("exempt."):
        [entry] = parse_config(yaml.safe_dump(with_key(key)).encode()).exempt
        assert getattr(entry, key.removeprefix("exempt.")) is None
    else:
        assert [getattr(Config(), name) for name in changed] == [None]


def test_the_rules_of_the_relaxed_preset():
    listed = re.search(r"- `relaxed`: (.+?)\.", ENTRIES["preset"])[1]
    assert set(re.findall("`(.+?)`", listed)) == PRESET_ERRORS["relaxed"]
