"""What `--help` says beside the options: each command's description and examples. It is loaded only for `--help`."""

from collections.abc import Mapping
from typing import NamedTuple

from onplan.base.wrapping import wrapped


class Help(NamedTuple):
    does: str
    writes: str  # what the command changes, or that it changes nothing
    examples: dict[str, str]  # each command line, with what it is for


_READS_ONLY = "It changes none of your files."
_WRITES_A_REPORT = "It commits and stages nothing. With `{}`, it writes that file."

HELP = {
    "demo": Help(
        "Show onplan at work: five commits are refused, a sixth passes, and its review and proof are printed.",
        "It commits only in a scratch repository, which it then removes.",
        {"onplan demo": "run it from any folder"},
    ),
    "guide": Help(
        "Print one page from which a person or a model can write a plan: its fields, its file list and its checks.",
        _READS_ONLY,
        {"onplan guide": "read it, or paste it into a prompt"},
    ),
    "explain": Help(
        "Explain a rule: what it checks and why, an example, what to do if it refuses you, and its options. "
        "A finding names its rule in brackets, as in `error [scope]`. With no rule, list them all.",
        "It changes nothing, and needs no repository.",
        {"onplan explain": "list the rules", "onplan explain scope": "read about one"},
    ),
    "help": Help(
        "Describe a command, as its `--help` does. With no command, list them all.",
        "It changes nothing, and needs no repository.",
        {"onplan help": "list the commands", "onplan help review": "read about one"},
    ),
    "init": Help(
        "Set onplan up in this repository: find the plans, fit a config to recent history, and install the hooks. "
        "It asks questions only on a terminal.",
        "It writes .onplan.yaml unless that exists, the hooks, and the files that the options ask for. "
        "It makes no commit: commit those files yourself, on their own.",
        {
            "onplan init": "let it choose",
            "onplan init --preset observe --ci github": "refuse nothing yet, and add a CI job",
        },
    ),
    "install": Help(
        "Install the hooks that check each commit and each push. Git does not clone hooks, so run this once in "
        "each clone. It is safe to run again.",
        "It writes the commit-msg, prepare-commit-msg and pre-push hooks, or adds them to husky or lefthook. "
        "A hook that is already there is kept, and runs first.",
        {"onplan install": "in a clone", "onplan -C /srv/git/shop.git install --server": "on a server"},
    ),
    "uninstall": Help(
        "Remove the hooks that `onplan install` wrote, and put back any that were there before.",
        "It changes only the hooks and their settings. The config, the plans and the log stay.",
        {"onplan uninstall": "in a clone, or in a server's repository"},
    ),
    "doctor": Help(
        "Check that the hooks will run, the config is valid and plans are found. Each fault comes with its fix. "
        "It exits 1 if one is an error.",
        _READS_ONLY,
        {"onplan doctor": "after setting up, or when a hook seems not to run"},
    ),
    "completion": Help(
        "Print a script with which your shell completes onplan's commands, options and rule ids. "
        'For bash, put `eval "$(onplan completion bash)"` in ~/.bashrc.',
        _READS_ONLY,
        {"onplan completion bash": "print the script for bash"},
    ),
    "new": Help(
        "Write a plan for one task, with its subjects and its file list. You fill in the goal and the steps; "
        "`onplan guide` says how.",
        "It writes one new file in the plans folder, and makes no commit. Commit the plan on its own, before the work.",
        {
            "onplan new tax -m 'add tax' --create tax.py": "write docs/plans/tax.md",
            "onplan new fixes/limit --staged": "list the files that are staged",
        },
    ),
    "lint": Help(
        "Find the faults of plans before anyone works from them: a missing file list, a file to modify that does "
        "not exist, a check that no commit could pass. Plans are read from disk. It exits 1 on an error. "
        "With `--run` it runs the plans' code in a scratch clone, so use that only on plans that you trust.",
        _WRITES_A_REPORT.format("--output"),
        {
            "onplan lint": "every plan",
            "onplan lint tax": "the plan of a task, by its id",
            "onplan lint --strict docs/plans/tax.md": "one plan, before you commit it",
        },
    ),
    "show": Help(
        "Print what onplan reads in a plan, and from which line: the subject, the file list and the checks. "
        "Then list what is not checked by any rule.",
        _READS_ONLY,
        {
            "onplan show": "the started task",
            "onplan show tax": "a task, by its id",
            "onplan show --all docs/plans/tax.md": "a plan as it is on disk",
        },
    ),
    "status": Help(
        "List each task of the committed plans as done, under way, stopped, idle or open, and name the next one "
        "to start. A task only looks finished if `onplan done` would find something left of it.",
        _READS_ONLY,
        {"onplan status": "see what to do next", "onplan status --format json": "for a script"},
    ),
    "start": Help(
        "Begin a task: check the branch, the plan and that the work tree is clean, then print what the task asks "
        "for. Until the task has its commit, a commit here that belongs to no other task is checked as this one.",
        "It writes the started task to .git/onplan/. It makes no commit, and does not switch branches.",
        {
            "onplan start tax": "a task, by its id",
            "onplan start --next": "the first task that is ready",
            "onplan start ~/totals.md": "a plan that is not committed",
        },
    ),
    "log": Help(
        "Add the task's row to the log, a Markdown table of the tasks that were carried out. "
        'A Date column gets today, and a Result or Status column gets "done".',
        "It writes the log on disk, and creates it if there is none. Stage it with the task's work.",
        {"onplan log": "for the started task", "onplan log tax --set 'Result=done, with a note'": "fill in a cell"},
    ),
    "gate": Help(
        "Run the gate: the command under `gate.run` in the committed config, such as `make test`. It fails if the "
        "command does, if a test fails or none runs, or if its last line or its count is not what the plan expects.",
        "It writes a receipt to .git/onplan/, for `done`, `review` and the rule `gate`. It makes no commit.",
        {"onplan gate": "for the started task", "onplan gate tax": "for a task, by its id"},
    ),
    "done": Help(
        "Say whether each task is complete: it has its commits, they have no errors, every required file is changed "
        "and its checks pass. If one is not, it says what is left and exits 1.",
        _READS_ONLY,
        {"onplan done": "the started task", "onplan done docs/plans/M1": "every task in a folder"},
    ),
    "stop": Help(
        "Record that a task cannot be done as planned, and why, for whoever owns the plan. "
        "The task is not offered again until its plan changes.",
        "It makes a commit on the current branch, with the reason and, if there is a log, a row that says stopped. "
        "Your own work stays uncommitted, in the index and on disk. It runs no commit hook, and does not push.",
        {"onplan stop tax -m 'the rate is also set in cart.py'": "give the reason, then push the commit"},
    ),
    "check": Help(
        "Check a change against its plan, as the hooks do. By default that is what is staged. With no message, it is "
        "checked as the started task, or else as the task that fits best. It exits 1 if the change is refused.",
        _WRITES_A_REPORT.format("--output"),
        {
            "onplan check -m 'add tax'": "what is staged, under this message",
            "onplan check --worktree": "your work, before you stage it",
            "onplan check main..HEAD": "the existing commits of this branch",
        },
    ),
    "ci": Help(
        "Work out which commits this CI job is for, and check them as `onplan check` does. It knows GitHub Actions "
        "and GitLab CI. Elsewhere it takes the commits that the default branch lacks. Fetch all of history first.",
        "It commits nothing. It writes the file of `--output` and, on GitHub, the step summary and any comment.",
        {"onplan ci": "in a job", "onplan ci --base origin/main --output onplan.sarif": "give the base, keep a report"},
    ),
    "review": Help(
        "Show a reviewer whether some commits are ready to merge, what needs a look, and their net change: each file "
        "once, less the lines that the plan dictated. It exits 0 whatever it finds.",
        _WRITES_A_REPORT.format("--html"),
        {"onplan review": "this branch", "onplan review main..tax --html review.html": "another one, also as a page"},
    ),
    "prove": Help(
        "Find out whether the tests test the change of some commits. It runs the config's `prove.run` on the new and "
        "the old code, and then with each piece of the change undone. It exits 1 if a test fails, and 2 if it could "
        "not tell. Its other notes are advice.",
        "It runs the commits' code, with your rights, in a scratch clone that it then removes.",
        {"onplan prove": "this branch", "onplan prove main..tax --format json": "another one, for a script"},
    ),
    "audit": Help(
        "Check past commits by every rule, and report by rule, by plan and by file. Use it to see what a config "
        "would refuse before you adopt it. It exits 0 whatever it finds.",
        _WRITES_A_REPORT.format("--html"),
        {"onplan audit": "all of history", "onplan audit v1.0..HEAD --config trial.yaml": "try a config on a range"},
    ),
    "packet": Help(
        "Make or verify a review packet: a folder with a patch, a report and checksums, from which someone can "
        "review a change without a branch.",
        "`make` writes build.md, build.patch and candidate-manifest.sha256 in the folder, and makes no commit. "
        "`verify` changes none of your files.",
        {"onplan packet make ../packet": "pack your change", "onplan packet verify ../packet": "check a packet"},
    ),
    "hook": Help(
        "Run one hook. Git, pre-commit and coding agents call this once `onplan init` or `onplan install` has set "
        "them up. To check a change by hand, use `onplan check`.",
        "No hook makes a commit. commit-msg and prepare-commit-msg may write to the commit's message, and a refused "
        "message is saved in .git/onplan/. The agent hook may start an approved plan, if the config asks for that.",
        {"onplan hook commit-msg .git/COMMIT_EDITMSG": "as git calls it"},
    ),
}
HOOK_SUMMARIES = {
    "commit-msg": "check the commit being made, given its message file",
    "prepare-commit-msg": "fill in the started task's subject",
    "pre-push": "check the commits about to be pushed",
    "pre-receive": "check the commits that a server is sent",
    "agent": "answer a coding agent's event, given as JSON on standard input",
    "line-limit": "run only the rule `line-limit`, for pre-commit",
    "lint": "lint the plans among the given files, for pre-commit",
}
_DISPLAY_OPTIONS = {
    "--color[=WHEN]": "use colour: auto (the default), always or never",
    "--no-color": "the same as --color=never",
    "--no-pager": "do not send long output through git's pager",
}
_HOOK_OPTIONS = {
    "-h, --help": "show this help message and exit",
    "-C DIR": "run as if started in DIR",
    "--only RULE,...": "in commit-msg, pre-push and pre-receive, run only these rules",
}


def overview(groups: Mapping[str, Mapping[str, str]]) -> str:
    """Return the top of `onplan --help`: what onplan is, where to start, and the commands under their headings."""
    opening = (
        "onplan checks each git commit against its plan, a Markdown file that gives the commit's subject and files.",
        "New here? Run `onplan demo` to see it work, then `onplan init` in your repository. "
        "Refused? `onplan explain RULE` says why, and what to do.",
    )
    width = max(len(name) for group in groups.values() for name in group)
    listed = (f"{title}:\n{_columns(group, 4, width)}" for title, group in groups.items())
    return "\n\n".join([*map(wrapped, opening), *listed])


def closing() -> str:
    """Return the end of `onplan --help`."""
    more = "`onplan help COMMAND` describes a command, with examples."
    codes = "Exit codes: 0 pass, 1 refused, 2 could not check, 3 a bug in onplan."
    return f"{_display_options()}\n\n{wrapped(more)}\n{wrapped(codes)}"


def description(command: str) -> str:
    """Return what a command does, and then what it writes."""
    return f"{wrapped(HELP[command].does)}\n\n{wrapped(HELP[command].writes)}"


def ending(command: str) -> str:
    """Return the end of a command's help: the options that all commands take, and examples that say what for."""
    lines = (f"  # {purpose}\n  {line}" for line, purpose in HELP[command].examples.items())
    return "\n".join([_display_options(), "", "examples:", *lines])


def _display_options() -> str:
    return f"options of every command:\n{_columns(_DISPLAY_OPTIONS, 2, max(map(len, _DISPLAY_OPTIONS)))}"


def hook_help(usage: str) -> str:
    """Return all of `onplan hook --help`. Hooks read their own arguments, so argparse does not write this one."""
    width = max(map(len, HOOK_SUMMARIES))
    hooks, options = _columns(HOOK_SUMMARIES, 2, width), _columns(_HOOK_OPTIONS, 2, width)
    return "\n\n".join([usage, description("hook"), f"hooks:\n{hooks}", f"options:\n{options}", ending("hook")])


def _columns(rows: Mapping[str, str], indent: int, width: int) -> str:
    """Return a line for each name, padded to `width`, with its words beside it."""
    lines = (f"{' ' * indent}{name.ljust(width)}  {words}" for name, words in rows.items())
    return "\n".join(wrapped(line, hanging=indent + width + 2) for line in lines)
