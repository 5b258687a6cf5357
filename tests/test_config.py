import pytest

from onplan.base.paths import Patterns
from onplan.config import ConfigError, parse_config

CLEAN = "preset: relaxed\nallow:\n  - docs/café.md\nrules:\n  once: off\nfollow_ups: false\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(" ", "\xa0").encode(),
        ("---\n# Ours\n" + CLEAN.replace("\n", "  \n\n") + "---\n").encode("utf-8-sig"),
        CLEAN.replace("preset: relaxed", "Preset: Relaxed").replace("off", "'OFF'").replace("false", "No").encode(),
        CLEAN.replace("\n  - docs/", " .\\docs\\").encode() + b"gate:\nlog: ~\n",
        CLEAN.replace("  once: off", "  <<: {once: off}").encode(),
    ],
    ids=range(8),
)
def test_config_as_people_save_it(data):
    config = parse_config(data)
    read = (config.preset, config.allow.patterns, config.level("once"), config.follow_ups)
    assert read == ("relaxed", ["docs/café.md"], "off", False)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version: 1\nalow: []", ":2: unknown key 'alow' in the config (did you mean allow?)"),
        ("line_limit:\n  maks: 1", ":2: unknown key 'maks' in line_limit (did you mean max?)"),
        ("rules: {scopes: off}", "did you mean scope"),
        ("rules: {scope: maybe}", "use error, warn or off"),
        ("version: 2", "upgrade"),
        ("preset: a\nwaivable: [b]", ":1: preset is 'a'; use one of strict, relaxed, observe; .onplan.yaml:2:"),
        ("line_limit: {max: 0}", "at least 1"),
        ("line_limit: 500", "must be a mapping"),
        ("exempt: [{subject: x}]", "needs `paths`"),
        ("exempt: [{paths: a, subject: '('}]", "not a regular expression"),
        ("allow: [../x]", "leaves the repository"),
        ("allow:\n  - *.md", ":2: not valid YAML"),
        ("allow: *md", "put quotes"),
        ("allow:\n\t- a", "not tabs"),
        ("allow: []\nallow: [a]", ":2: the key 'allow' appears twice"),
        ("log: {path: a, Path: b}", "appears twice"),
        ("allow: !!python/object/apply:os.system [x]", "not allowed"),
        ("preset: strict\n---\npreset: observe", "second YAML document"),
        ("- a", "must be a mapping"),
        ("line_limit: {already_over: off}", "use one of error, warn"),
        ("plans_from: true", "list plain branch names"),
        ("plans_from: [origin/main]", "list plain branch names"),
        ("plans_from: {main: 1}", "must be text"),
        ("topic_branches: ['!main']", "only takes branches out"),
        ("gate: {required: true}", "needs gate.run"),
        ("gate: {run: x, required: always}", "gate.required is 'always'"),
        ("line_limit: {overrides: {'!a': 3}}", "cannot start with `!`"),
    ],
)
def test_a_fault_names_its_line_and_cause(text, words):
    with pytest.raises(ConfigError) as error:
        parse_config(text.encode())
    assert words in str(error.value)


def test_a_plans_folder_needs_no_slash():
    config = parse_config(b"plans: [work/plans, TODO.md]")
    assert [config.is_plan_file(path) for path in ("work/plans/a/b.md", "TODO.md", "work/b.md")] == [True, True, False]


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        ("*.md", ["a.md", ".b.md"], ["d/a.md"]),
        ("**/*.md", ["a.md", "d/e/a.md"], ["a.mdx"]),
        ("src/**.py", ["src/a.py", "src/d/a.py"], ["a.py"]),
        ("src/**", ["src/a", "src/d/a"], ["src", "srcs/a"]),
        ("src**", ["src", "srcs/a"], ["lib/src"]),
        ("docs/", ["docs/a", "docs/d/a"], ["docs", "x/docs/a"]),
        ("*/gen/", ["a/gen/b/c"], ["a/b/gen/c"]),
        ("a[12].py", ["a[12].py", "a1.py"], ["a3.py"]),
        ("app/[id]/*.ts", ["app/[id]/a.ts"], ["app/x/a.ts"]),
    ],
)
def test_patterns(pattern, matching, others):
    assert [path for path in matching + others if path in Patterns([pattern], is_config=True)] == matching


def test_an_exclamation_mark_takes_paths_out_of_those_before_it():
    config = parse_config(b"allow: ['**', '!./src/', src/gen/]\nplans: [docs, '!docs/guide', '!docs/{a,b}.md']")
    assert [path in config.allow for path in ("a.py", "src/a.py", "src/gen/a.py")] == [True, False, True]
    assert [config.is_plan_file(f"docs/{name}.md") for name in ("a", "c", "guide/c")] == [False, True, False]
    assert config.plan_folders == ["docs/"]


@pytest.mark.parametrize(
    ("overrides", "path", "limit"),
    [
        ("{'src/**': 800, '{a,src/core}/**': 10}", "src/core/x.py", 10),
        ("{'src/**': 800, '{a,src/core}/**': 10}", "src/x.py", 800),
        ("{'{a/long/folder,src}/**': 800, 'src/core/**': 10}", "src/core/x.py", 10),
        ("{'{src,src/core/deep}/**': 10, 'src/core/**': 800}", "src/core/deep/x.py", 10),
        ("{'{a,src/core}/**': 10}", "b/x.py", 500),
    ],
)
def test_an_override_is_as_long_as_the_expansion_that_matched(overrides, path, limit):
    assert parse_config(f"line_limit: {{overrides: {overrides}}}".encode()).line_limit(path) == limit
