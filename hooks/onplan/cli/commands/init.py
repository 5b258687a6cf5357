"""onplan init"""

import argparse
import os
import sys

from onplan.base.paths import Patterns
from onplan.base.text import counted
from onplan.cli.console import progress, say
from onplan.config import CONFIG_PATH, PRESET_ERRORS, Config
from onplan.git.ranges import walk
from onplan.git.repository import Repository
from onplan.git.workspace import remote_hosts
from onplan.integrations.setup import hook_runners, init_files, native_hooks
from onplan.integrations.setup.find_plans import Discovery
from onplan.report.audit import headline, preset_rows
from onplan.workflow.audit import audit_commits
from onplan.workflow.drafts import config_on_disk

_RECENT_COMMITS = 200


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", choices=PRESET_ERRORS, help="default: strict for the main dialect, else relaxed")
    parser.add_argument("--log", action="store_true", help="add the implementer log")
    parser.add_argument("--ci", nargs="?", const="auto", choices=("github", "gitlab", "auto"), help="add a CI job")
    parser.add_argument("--source", metavar="SPEC", help="what the CI job gives pip to install onplan: git+URL@TAG")
    parser.add_argument(
        "--agent", nargs="?", const="claude", action="append", choices=init_files.AGENTS, help="add an agent hook"
    )
    parser.add_argument("-y", "--yes", action="store_true", help="ask nothing, even on a terminal")


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        repository.need_work_tree("init (for a server, run `onplan install --server`)")
        config = config_on_disk(repository)
        runner = hook_runners.runner_of(repository)
        if runner == "pre-commit":
            hook_runners.configured_hooks(repository)  # a broken file stops init before anything is written
        found = Discovery(repository, config)
        config.plans = Patterns(found.patterns, is_config=True)
        _describe(repository, config, found)
        preset = config.preset if config.exists else _choose_preset(args, found)
        done = [init_files.add_config(repository, preset, found.patterns) + f" (preset {preset})"]
        done += init_files.add_log(repository, config) if args.log else []
        if args.ci:
            done += init_files.add_ci(
                repository, _provider(repository, args.ci), args.source or init_files.installed_from()
            )
        done += [init_files.add_agent(repository, agent) for agent in args.agent or ()]
        say("", *(line[0].upper() + line[1:] for line in done + _install(repository, runner)))
    say(
        "",
        f"Next: commit {CONFIG_PATH} and the other new files, on their own. The config applies once it is committed.",
    )
    say("Then `onplan status` shows the tasks." if found.tasks else "Then write a first plan with `onplan new ID`.")
    return 0


def _describe(repository: Repository, config: Config, found: Discovery) -> None:
    for plan in found.unenforceable[:3]:
        say(f"{plan.path}: {plan.faults[0].message}. {plan.faults[0].fix}")
    if not found.tasks:
        say("No plans yet.")
        return
    dialects = ", ".join(f"{count} {dialect.name}" for dialect, count in found.dialects.most_common())
    plans = counted(found.dialects.total(), "plan")
    say(f"Found {counted(found.tasks, 'task')} in {plans} under {', '.join(found.folders)} (dialect: {dialects}).")
    commits = walk(repository, [repository.head], (), f"--max-count={_RECENT_COMMITS}") if repository.head else []
    audit = audit_commits(repository, commits, config, progress, tables=False)
    if not audit.verdicts:
        say("No commit has been made under them yet, so no preset (strict, relaxed, observe) would have refused any.")
        return
    say(f"In the last {counted(len(audit.verdicts), 'commit')}, {headline(audit)}")
    say(
        *(f"  {preset:8} would have refused {count}" for preset, count in preset_rows(audit)),
        "`onplan audit` says why.",
    )


def _choose_preset(args: argparse.Namespace, found: Discovery) -> str:
    is_exact = not found.dialects or found.dialects.most_common(1)[0][0].has_exact_lists
    default = args.preset or ("strict" if is_exact else "relaxed")
    while sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not (args.preset or args.yes):
        print(f"Preset ({', '.join(PRESET_ERRORS)}) [{default}]: ", end="", flush=True)
        answer = sys.stdin.readline().strip().lower() or default
        if answer in PRESET_ERRORS:
            return answer
    return default


def _provider(repository: Repository, choice: str) -> str:
    if choice != "auto":
        return choice
    is_gitlab = os.path.exists(repository.path(".gitlab-ci.yml")) or any(
        "gitlab" in host for host in remote_hosts(repository)
    )
    return "gitlab" if is_gitlab else "github"


def _install(repository: Repository, runner: str | None) -> list[str]:
    if runner in ("husky", "lefthook"):
        lines = hook_runners.HUSKY_LINES if runner == "husky" else hook_runners.LEFTHOOK_LINES
        return [f"to do: {runner} runs this repository's hooks, so none was installed.", *lines.split("\n")]
    done = []
    if runner and hook_runners.add_to_pre_commit(repository):
        if hook_runners.install_stages(repository):
            return [f"the hooks are in {hook_runners.PRE_COMMIT_CONFIG}, and its stages are installed"]
        done = [f"the hooks are in {hook_runners.PRE_COMMIT_CONFIG}; pre-commit could not install them here, so:"]
    elif runner:
        done = [f"left {hook_runners.PRE_COMMIT_CONFIG} as it is, since its layout cannot take more lines safely"]
    return done + native_hooks.install(repository.hooks_folder, native_hooks.LOCAL_HOOKS)
