"""The files that `onplan init` adds. Each function returns what it did, and none overwrites anything."""

import json
import os

import yaml

from onplan.base.disk import read_if_present, write_file
from onplan.base.encoding import appended, decode, to_git
from onplan.base.text import squeeze
from onplan.config import DEFAULT_PLANS, Config
from onplan.git.repository import Repository
from onplan.integrations.agent.daily_loop import GATE_STEP, daily_loop
from onplan.integrations.setup.fit import Fit
from onplan.jobs.on_disk import config_on_disk
from onplan.log import new_log
from onplan.prove.runners import Runner

_FIRST_WITH_STRAYS = "0.6.0"  # the first version that reads every key below, but for `prove`
_FIRST_WITH_PROVE = "0.8.0"
_CONFIG = """\
# How onplan checks commits against their plans. `onplan doctor` checks this file.
version: 1

# An older onplan would not know all of this file, or of a plan's `onplan` blocks. With this, it says to upgrade.
min_version: {min_version}

# strict: every rule refuses. relaxed: scope, line-limit, checks and gate do. observe: all only warn.
preset: {preset}

# Rules that differ from the preset: error, warn or off.
rules: {rules}

# Where the plans are.
plans: {plans}
{log}
# Paths that any task may change.
allow: []

# A file off the list that the listed change forces, such as its test or a snapshot: error or warn.
strays: {strays}

# The most lines a text file may have. One that is already over may not grow, unless already_over is warn.
line_limit:
{line_limit}
# Commits that need no task.
exempt:{exempt}
{tests}"""
_TESTS = """
# The tests, with {runner}. `onplan gate` runs the first line, and `onplan prove` the other, in a scratch clone.
{lines}"""


def add_new(repository: Repository, path: str, text: str) -> str:
    """Write the file, unless it exists."""
    if os.path.lexists(repository.path(path)):
        return f"kept {path} as it is"
    write_file(repository.path(path), to_git(text))
    return f"wrote {path}"


def config_text(fit: Fit, plans: list[str], log_path: str, runner: Runner | None = None, is_on: bool = False) -> str:
    """Return the text of a first config, with a comment on each key. A runner's lines are comments unless `is_on`."""

    def flow(value: object) -> str:
        return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6, sort_keys=False)[1:-2]

    exempt = ""
    for routine in fit.exempt:
        exempt += f"\n  # Each {routine.name}.\n  - paths: {flow(routine.paths)}"
        if routine.subject:
            exempt += f"\n    subject: {flow(routine.subject)}"
    tests = ""
    if runner:
        lines = "".join(f"{'' if is_on else '# '}{line}\n" for line in (*runner.gate_lines, *runner.prove_lines))
        tests = _TESTS.format(runner=runner.name, lines=lines)
    return _CONFIG.format(
        min_version=_FIRST_WITH_PROVE if is_on else _FIRST_WITH_STRAYS,
        tests=tests,
        preset=fit.preset,
        rules=flow(fit.rules),
        strays=flow({"companions": "error" if fit.preset == "strict" else "warn"}),
        plans=flow(list(plans or DEFAULT_PLANS)),
        log="" if log_path == Config().log_path else f"log: {flow({'path': log_path})}\n",
        line_limit="".join(f"  {key}: {flow(value)}\n" for key, value in fit.line_limit.items()),
        exempt=exempt or " []",
    )


def add_log(repository: Repository, config: Config) -> list[str]:
    """Write an empty log, and have git merge it by keeping both sides' rows."""
    done = [add_new(repository, config.log_path, new_log(config.log_column, config.required_columns))]
    pattern = json.dumps("/" + config.log_path, ensure_ascii=False) if " " in config.log_path else config.log_path
    line = f"{pattern} merge=union"
    path = repository.path(".gitattributes")
    attributes = read_if_present(path) or b""
    if line not in map(squeeze, decode(attributes).split("\n")):
        write_file(path, appended(attributes, line + "\n"))
        done.append("added a union merge for the log to .gitattributes, so that branches keep each other's rows")
    return done


def has_daily_loop(repository: Repository) -> bool:
    """Return True if AGENTS.md already tells agents how to work with onplan."""
    return "onplan start" in decode(read_if_present(repository.path("AGENTS.md")) or b"")


def add_daily_loop(repository: Repository) -> str:
    """Add the daily loop to AGENTS.md. A loop that is there already only gains the gate, if commits now need that."""
    config = config_on_disk(repository)
    path = repository.path("AGENTS.md")
    existing = read_if_present(path) or b""
    if not has_daily_loop(repository):
        what = "the daily loop"
        text = f"## Plans\n\n{daily_loop(config)}"
    elif config.requires_gate and "onplan gate" not in decode(existing):
        what = "the gate"
        text = f"{GATE_STEP}\n"
    else:
        return "kept AGENTS.md as it is"
    write_file(path, appended(existing, "\n" + text if existing else text))
    return f"added {what} to AGENTS.md"
