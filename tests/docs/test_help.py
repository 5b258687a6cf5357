"""`--help` and docs/commands.md describe every command and option, with examples that parse."""

import re
import shlex
import sys

import pytest

from onplan.cli.help_texts import HELP, HOOK_SUMMARIES
from onplan.cli.hooks import HOOKS
from onplan.cli.parser import COMMANDS, GROUPS, build_parser
from onplan.report.formats import FORMATS
from repos import PROJECT, SUBJECT, TASK

PAGE = (PROJECT / "docs/commands.md").read_text("utf-8")
# A command has a section of the page or, if there is little to say, an item of a list.
SECTIONS = dict(re.findall(r"(?ms)^### (\w+)\n(.*?)(?=^##)", PAGE) + re.findall(r"(?m)^- `(\w+)(.*)", PAGE))


def arguments_of(command):
    [commands] = (action for action in build_parser([command])._actions if action.dest == "command")
    return commands.choices[command]._actions


def assert_parses(line, command):
    program, *words = shlex.split(line)
    args, extra = build_parser([command]).parse_known_args(words)
    assert (program, args.command) == ("onplan", command)
    assert not extra or (command == "hook" and not any(word.startswith("-") for word in extra))


def test_the_overview_groups_every_command_and_says_where_to_start(empty):
    text = empty.onplan("--help").expect(0, "`onplan demo`", "`onplan init`", "Exit codes").out
    groups = re.findall(r"(?m)^([A-Z].*):\n((?:    .*\n)+)", text)
    assert {title: re.findall(r"(?m)^    (\w+)", lines) for title, lines in groups} == {
        title: list(group) for title, group in GROUPS.items()
    }
    assert "positional arguments" not in text and max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_help_has_a_description_and_examples_that_parse(empty, command):
    text = empty.onplan(command, "--help").expect(0, f"usage: onplan {command} ").out
    entry = HELP[command]
    assert entry.does and entry.writes and f"{entry.does} {entry.writes}" in " ".join(text.split())
    examples = re.findall(r"(?m)^  (onplan .*)", text.partition("\nexamples:\n")[2])
    assert examples
    for line in examples:
        assert_parses(line, command)
    assert [action.dest for action in arguments_of(command) if not action.help] == []


def test_no_help_is_left_over():
    assert list(HELP) == list(COMMANDS) and list(HOOK_SUMMARIES) == list(HOOKS)


def test_stop_says_that_it_commits_and_does(repo):
    repo.onplan("stop", "--help").expect(0, "It makes a commit")
    repo.onplan("stop", TASK, "-m", "it does not fit").expect(0)
    assert repo.git("rev-list", "--count", "main..") == "1"


def test_a_command_starts_without_the_help_or_the_manual(repo):
    repo.do_task().stray().git("add", "-A")
    script = "import sys; from onplan.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    late = {"onplan.cli.help_texts", "onplan.report.rule_docs", "onplan.base.wrapping"}

    def loaded(*words):
        return late & set(repo.run(sys.executable, "-c", script, *words).out.split())

    repo.write({".git/message": SUBJECT})
    assert loaded("check", "-m", SUBJECT) == loaded("hook", "commit-msg", ".git/message") == set()
    assert loaded("check", "--help") | loaded("explain", "scope") == late


def test_the_manual_has_each_report_format():
    reports = (PROJECT / "docs/ci.md").read_text("utf-8").partition("## Reports")[2]
    assert all(f"`{name}`" in reports for name in FORMATS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_page_has_each_option(command):
    flags = {flag for action in arguments_of(command) for flag in action.option_strings}
    told_elsewhere = {"-h", "--help", "-C", "--format"}
    assert flags - told_elsewhere - set(re.findall(r"[` ](--?[\w-]+)", SECTIONS[command])) == set()
