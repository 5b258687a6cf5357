"""onplan init"""

import argparse
import sys
from collections import Counter

from onplan.audit import audit_commits, without_shallow_cut
from onplan.base.encoding import to_git
from onplan.base.paths import Patterns
from onplan.base.text import counted
from onplan.change import Change, Commits
from onplan.cli.console import say
from onplan.config import CONFIG_PATH, PRESET_ERRORS, Config, parse_config
from onplan.git.changes import stored_changes
from onplan.git.checkout import remote_hosts
from onplan.git.refs import walk
from onplan.git.repository import Repository
from onplan.integrations.setup import agent_settings, ci_files, init_files, set_up_files
from onplan.integrations.setup.committing import ADOPTION, how_to_commit, is_adopting
from onplan.integrations.setup.doctor import left_to_do
from onplan.integrations.setup.find_plans import Discovery, discover_plans, ignored_plans
from onplan.integrations.setup.fit import Fit, refusals
from onplan.integrations.setup.installing import install_in_clone
from onplan.integrations.setup.launch import onplan_on_path
from onplan.integrations.setup.pre_commit import PRE_COMMIT_CONFIG, PREK_CONFIG, configured_hooks
from onplan.jobs.on_disk import config_on_disk, is_taken
from onplan.plan.model import Task
from onplan.prove.runners import Runner, runner_in
from onplan.report.audit import coverage, headline

_RECENT_COMMITS = 300
_NEW_REPOSITORY = 20  # commits; with more and no plan, the team has habits that `strict` would refuse
_PRESETS = {
    "strict": "every commit needs a task, and every departure from its plan is refused",
    "relaxed": "a commit needs no task, but a task's commit keeps to any file list and checks that it has",
    "observe": "every rule only warns",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--preset", choices=PRESET_ERRORS, help="how much is refused (default: what fits your plans and history)"
    )
    parser.add_argument("--log", action="store_true", help="add the log, a table with a row for each task")
    parser.add_argument(
        "--ci", nargs="?", const="auto", choices=("github", "gitlab", "auto"), help="add a CI job (default: auto)"
    )
    parser.add_argument("--source", metavar="SPEC", help="what the CI job gives pip to install onplan: git+URL@TAG")
    parser.add_argument(
        "--agent",
        nargs="?",
        const="claude",
        action="append",
        choices=agent_settings.AGENTS,
        help="add the hook for a coding agent (default: claude); may be repeated",
    )
    parser.add_argument(
        "--tests", action="store_true", help="in a new config, set `gate` and `prove` for the test runner that it sees"
    )
    parser.add_argument("--agents-md", action="store_true", help="tell agents how to carry out a task, in AGENTS.md")
    parser.add_argument("-y", "--yes", action="store_true", help="ask nothing, even on a terminal")


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        repository.need_work_tree("init (for a server, run `onplan install --server`)")
        config = config_on_disk(repository)
        configured_hooks(repository)  # a broken file stops init before anything is written
        recent = walk(repository, [repository.head], (), f"--max-count={_RECENT_COMMITS}") if repository.head else []
        recent = without_shallow_cut(repository, recent)
        changes = list(stored_changes(repository, [commit for commit in recent if len(commit[1]) < 2]))
        found = discover_plans(repository, config, changes)
        config = config.replace(plans=Patterns(found.patterns, is_config=True), log_path=found.log_path)
        provider = _provider(repository, args.ci) if args.ci else None
        files = _files_of_options(config, provider, args)
        done = set_up_files.bring_to_disk(repository, files)
        _describe(repository, config, found)
        runner = runner_in(repository.head_tree)
        if config.exists:
            done.append(f"kept {CONFIG_PATH} as it is (preset {config.preset})")
            done += _lines_to_add(runner, config)
        else:
            fit = _fitted(repository, config, found, recent, changes, args)
            is_on = _wants_tests(runner, args)
            text = init_files.config_text(fit, found.patterns, found.log_path, runner, is_on)
            done.append(f"{init_files.add_new(repository, CONFIG_PATH, text)} (preset {fit.preset})")
            done += _about_tests(runner, is_on, args)
        if args.log:
            done += init_files.add_log(repository, config)
        if provider:
            done += ci_files.add_ci(repository, provider, args.source or ci_files.installed_from())
        done += [agent_settings.add_agent(repository, agent) for agent in args.agent or ()]
        if args.agent and not onplan_on_path(repository.root):
            done.append(
                "to do: put onplan on PATH to stay, as `uv tool install` does, or the agent hook checks nothing"
            )
        done += _offer_agents_md(repository, args) + install_in_clone(repository, through_pre_commit=True)
        done += set_up_files.make_ready_to_stage(repository, files) + left_to_do(repository)
        say("", *map(_capitalised, done), "", *_next_steps(repository, config, files, provider))
    say("Then `onplan status` shows the tasks." if found.tasks else "Then write a first plan with `onplan new ID`.")
    return 0


def _files_of_options(config: Config, provider: str | None, args: argparse.Namespace) -> list[str]:
    """Return the files that this run may write, beside those of `onplan install`."""
    files = [PREK_CONFIG, PRE_COMMIT_CONFIG, *(agent_settings.AGENTS[agent].path for agent in args.agent or ())]
    if not config.exists:
        files.append(CONFIG_PATH)
    if args.log:
        files += [config.log_path, ".gitattributes"]
    if provider:
        files += ci_files.FILES[provider]
    if args.agent or args.agents_md:
        files.append("AGENTS.md")
    return files


def _next_steps(repository: Repository, config: Config, files: list[str], provider: str | None) -> list[str]:
    """Return the lines that say how to commit what was written."""
    if is_adopting(repository):
        return [ADOPTION]
    # New rows in a log that was there already are some task's.
    files = [path for path in files if path != config.log_path or not repository.head_tree.entry(path)]
    paths = set_up_files.changed(repository, files)
    to_edit = ci_files.files_to_edit(repository) if provider == "gitlab" else []
    return how_to_commit(repository, sorted({*paths, *to_edit})) or ["Nothing is left to commit."]


def _capitalised(line: str) -> str:
    """Return the line with a capital first letter, unless it starts with a path or a command."""
    return line[0].upper() + line[1:] if line.split()[0].rstrip(":").isalpha() else line


def _describe(repository: Repository, config: Config, found: Discovery) -> None:
    """Print which plans were found, and what would keep any of them from being enforced."""
    for plan in found.unenforceable[:3]:
        say(f"{plan.path}: {plan.faults[0].message}. {plan.faults[0].fix}")
    if ignored := ignored_plans(repository, config):
        say(f"Note: {ignored[0]}. {ignored[1]}")
    if not found.first_tasks:
        say("No plan is committed yet." if ignored else "No plans yet.")
        return
    names = Counter(task.format_name for task in found.first_tasks)
    dialects = ", ".join(f"{count} {name}" for name, count in names.most_common())
    amounts = []
    if found.tasks:
        amounts.append(f"{counted(found.tasks, 'task')} in {counted(len(found.first_tasks) - found.deleted, 'plan')}")
    if found.deleted:
        amounts.append(f"{counted(found.deleted, 'deleted plan')} in history")
    say(f"Found {', and '.join(amounts)} under {', '.join(found.folders)} (format: {dialects}).")


def _usual_task(first_tasks: list[Task]) -> Task | None:
    """Return a task in the commonest format. Kiro and OpenSpec count as one."""
    # A plain plan may be any document that names files, so it counts only where there is no surer kind.
    surest = [task for task in first_tasks if task.governs or task.is_card] or first_tasks
    by_format: dict[str, list[Task]] = {}
    for task in surest:
        by_format.setdefault("boxes" if task.box else task.format_name, []).append(task)
    return max(by_format.values(), key=len)[0] if surest else None


def _fitted(
    repository: Repository,
    config: Config,
    found: Discovery,
    recent: Commits,
    changes: list[Change],
    args: argparse.Namespace,
) -> Fit:
    """Return the settings of a first config. Print what was chosen, and what it would have refused."""
    usual = _usual_task(found.first_tasks)
    goes_by_boxes = bool(usual.box) if usual and usual.governs else found.has_specs
    is_exact = usual.has_exact_list if usual else len(recent) < _NEW_REPOSITORY and not goes_by_boxes
    preset = _choose_preset(args, "strict" if is_exact else "relaxed")
    may_loosen = preset == "relaxed" and not (is_exact and found.first_tasks)
    fit = Fit(repository, config, changes, preset, may_loosen)

    def as_config() -> Config:
        return parse_config(to_git(init_files.config_text(fit, found.patterns, found.log_path)))

    if goes_by_boxes and preset != "strict":
        fit.let_subjects_be()
    audit = audit_commits(repository, recent, as_config(), tables=False)
    if preset == "relaxed" and not args.preset and not goes_by_boxes:
        fit.tighten(audit)
    if audit.verdicts:
        say(f"In the last {counted(len(audit.verdicts), 'commit')}, {coverage(audit)} {headline(audit)}")
    say("", "The config:", f"  preset: {preset}, so {_PRESETS[preset]}", *(f"  {reason}" for reason in fit.reasons))
    if audit.verdicts:
        counts = refusals(audit, as_config())
        say(f"Of those commits it would refuse {counts['scope']} for a stray file, {counts['other']} otherwise.")
    if preset != "strict":
        say("To tighten it, make one rule at a time an error under `rules`. `onplan audit` shows what each refuses.")
    return fit


def _wants_tests(runner: Runner | None, args: argparse.Namespace) -> bool:
    """Return True if the runner's `gate` and `prove` are to be set. Nobody gets a command that they did not ask for."""
    if not runner or args.tests or not _can_ask(args):
        return bool(runner and args.tests)
    say("", *(f"  {line}" for line in (*runner.gate_lines, *runner.prove_lines)))
    return _says_yes(f"Run the tests with {runner.name}, for `onplan gate` and `onplan prove`?")


def _about_tests(runner: Runner | None, is_on: bool, args: argparse.Namespace) -> list[str]:
    if not runner:
        return ["saw no test runner that it knows, so `gate` and `prove` are not set"] if args.tests else []
    if is_on:
        return [f"set `gate` and `prove` for {runner.name}"]
    return [
        f"saw {runner.name}: to run its tests with `onplan gate` and `onplan prove`, uncomment the config's last lines"
    ]


def _lines_to_add(runner: Runner | None, config: Config) -> list[str]:
    """Return the offer of what an existing config lacks."""
    if not runner or config.prove_command:
        return []
    lines = [*(() if config.gate_command else runner.gate_lines), *runner.prove_lines]
    return [
        f"saw {runner.name}: to have its tests prove each change, add to {CONFIG_PATH}:",
        *(f"  {line}" for line in lines),
    ]


def _says_yes(question: str) -> bool:
    print(f"{question} [Y/n]: ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("", "y", "yes")


def _choose_preset(args: argparse.Namespace, fitting: str) -> str:
    """Return the preset of `--preset`, else the user's answer on a terminal, else `fitting`."""
    if args.preset:
        return str(args.preset)
    if _can_ask(args):
        say("", *(f"  {name:8} {meaning}" for name, meaning in _PRESETS.items()))
    while _can_ask(args):
        print(f"Preset ({', '.join(PRESET_ERRORS)}) [{fitting}]: ", end="", flush=True)
        answer = sys.stdin.readline().strip().lower() or fitting
        if answer in PRESET_ERRORS:
            return answer
    return fitting


def _provider(repository: Repository, choice: str) -> str:
    """Return the CI provider. For `auto` that is GitLab if the files or the remotes point to it, else GitHub."""
    if choice != "auto":
        return choice
    is_gitlab = is_taken(repository, ".gitlab-ci.yml") or any("gitlab" in host for host in remote_hosts(repository))
    return "gitlab" if is_gitlab else "github"


def _offer_agents_md(repository: Repository, args: argparse.Namespace) -> list[str]:
    """Add the daily loop to AGENTS.md if that is wanted, and return the lines to print about it."""
    is_wanted = args.agents_md
    if not is_wanted and (not args.agent or init_files.has_daily_loop(repository)):
        return []
    if not is_wanted and _can_ask(args):
        is_wanted = _says_yes("Add a few lines on the daily loop to AGENTS.md?")
    offer = "`onplan init --agents-md` also puts the daily loop in AGENTS.md, for agents that run no hook"
    return [init_files.add_daily_loop(repository) if is_wanted else offer]


def _can_ask(args: argparse.Namespace) -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not args.yes)
