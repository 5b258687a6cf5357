"""On a terminal, text wraps at words and has colour. In a pipe it has neither, unless colour is asked for."""

import re

import pytest

from onplan.base.wrapping import wrap_line
from repos import PLAN, SUBJECT, TASK
from terminals import TERMINAL, on_a_terminal

SPACED = "src/notes on the old stock.py"
LONG_LINE = "total = " + " + ".join(["price"] * 30)
REPORTS = ["check main..", "status", f"show {TASK} --all", "audit", f"done {TASK}", "review", "doctor", "explain"]


@pytest.fixture
def refused(make):
    repo = make(PLAN + "\n## Done when\n\n- The cart adds up the prices of all that is in it, and rounds half up.\n")
    repo.do_task().write({SPACED: LONG_LINE + "\n"}).land()
    return repo


@TERMINAL
@pytest.mark.parametrize("columns", [50, 80])
def test_reports_fit_the_terminal_and_lose_no_word(refused, columns):
    for command in [*REPORTS, "show no-such-task-in-any-plan"]:
        shown = on_a_terminal(refused, *command.split(), size=(columns, 1000), NO_COLOR="1").out
        assert shown.split() == refused.onplan(*command.split()).text.split(), command
        too_wide = [line for line in shown.splitlines() if len(line) > columns and LONG_LINE not in line]
        assert [line for line in too_wide if not re.fullmatch(r" *`[^`]*`\S*", line)] == [], command


@TERMINAL
def test_a_hooks_refusal_wraps_and_what_is_to_be_copied_stays_whole(repo):
    repo.onplan("install").expect(0)
    repo.do_task().write({SPACED: "x\n"}).git("add", "-A")
    shown = on_a_terminal(repo, "commit", "-m", SUBJECT, program="git", size=(40, 5), NO_COLOR="1").expect(1).out
    assert shown == (
        f'onplan: the commit\n        "{SUBJECT}" (task\n        {TASK})\n'
        "  error [scope]\n"
        f"          {SPACED}\n"
        "          is created, but is not on the\n"
        "          task's file list\n"
        f"    plan: docs/plans/{TASK}.md:7\n"
        "    next: Unstage it:\n"
        f"          `git restore --staged -- ':/{SPACED}'`.\n"
        "          If the task cannot be done\n"
        "          without it, stop and report:\n"
        f"          `onplan stop {TASK} -m REASON`.\n"
        "\n"
        "onplan: refused (1 error). About this\n        rule: `onplan explain scope`\n"
        "onplan: your message is saved; retry\n        with:\n"
        f"  git commit -F {repo.root.resolve()}/.git/onplan/refused-message\n"
    )


@TERMINAL
def test_diff_lines_and_paths_in_errors_are_not_broken(refused):
    on_a_terminal(refused, "review", size=(40, 1000)).expect(0, LONG_LINE)
    on_a_terminal(refused, "lint", "docs/a plan that is gone.md", size=(40, 24)).expect(2, "a plan that is gone.md")


@TERMINAL
def test_the_demo_wraps_what_its_hooks_print(empty):
    shown = on_a_terminal(empty, "demo", NO_COLOR="1").expect(0, "error [scope]").out
    assert [line for line in shown.splitlines() if len(line) > 80 and line.split()[0] in ("error", "next:", "-")] == []


@TERMINAL
def test_the_width_comes_from_columns_then_the_terminal_and_is_else_80(refused):
    def check(size, **env):
        return on_a_terminal(refused, "--no-pager", "check", "HEAD", size=size, **env).out

    assert check((120, 24), COLUMNS="50") == check((50, 24)) != check((80, 24))
    assert check((0, 0)) == check((80, 24), COLUMNS="wide") == check((80, 24))


def test_a_pipe_is_never_wrapped(refused):
    for command in REPORTS:
        assert refused.onplan(*command.split(), COLUMNS="30").text == refused.onplan(*command.split()).text, command


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("- one two three", "- one two\n  three"),
        ("some words ::error::x", "some words\n\\::error::x"),
        ("some words --- title", "some words\n\\--- title"),
        ("some words \x1b[1m::x\x1b[0m", "some words\n\x1b[1m\\::x\x1b[0m"),
        ("\x1b[1mone two three\x1b[0m", "\x1b[1mone two\x1b[0m\n\x1b[1mthree\x1b[0m"),
        ("\x1b[1;31mone\x1b[0m two six", "\x1b[1;31mone\x1b[0m two six"),
        ("合計 合計 合計", "合計 合計\n合計"),
        ("run `rm 'a` b c'` now", "run\n`rm 'a` b c'`\nnow"),
    ],
    ids=["hanging", "marker", "heading", "coloured marker", "colour goes on", "codes", "wide", "odd backtick"],
)
def test_one_line(line, expected):
    assert wrap_line(line, 12) == expected


@TERMINAL
@pytest.mark.parametrize("command", ["status", f"show {TASK}", "audit", "check HEAD"])
def test_colour_only_on_a_terminal_that_wants_it(refused, command):
    plain = on_a_terminal(refused, *command.split(), NO_COLOR="1").out
    coloured = on_a_terminal(refused, *command.split()).out
    assert coloured != plain == re.sub(r"\x1b\[[\d;]*m", "", coloured)
    assert on_a_terminal(refused, *command.split(), "--no-color").out == plain
    assert on_a_terminal(refused, *command.split(), TERM="dumb").out == plain


@pytest.mark.parametrize(
    ("command", "env", "is_coloured"),
    [
        (f"show --color {TASK}", {}, True),
        (f"--color show {TASK}", {}, True),
        (f"-C . --color=always show {TASK}", {"NO_COLOR": "1"}, True),
        (f"show {TASK} --color=auto", {}, False),
        (f"show {TASK} --color=auto", {"FORCE_COLOR": "1"}, True),
        (f"show {TASK} --color=never", {"FORCE_COLOR": "1"}, False),
        (f"--color show {TASK} --no-color", {}, False),
        (f"show {TASK} --color --format json", {}, False),
        ("status --color --format markdown", {}, False),
    ],
)
def test_the_colour_options(repo, command, env, is_coloured):
    assert ("\x1b[" in repo.onplan(*command.split(), **env).expect(0, TASK).out) == is_coloured


def test_colour_stays_out_of_files_and_of_an_agents_brief(refused):
    refused.onplan("check", "HEAD", "--color", "--output", "report.txt").expect(1, "\x1b[1;31merror")
    assert "\x1b" not in refused.read("report.txt")
    refused.git("reset", "-q", "--hard", "main")
    refused.git("clean", "-fq")
    refused.onplan("start", TASK).expect(0)
    brief = refused.onplan("hook", "agent", "--color", stdin='{"hook_event_name": "SessionStart"}', FORCE_COLOR="1")
    assert not re.search(r"\x1b|u001b", brief.expect(0, SUBJECT).out)


def test_after_two_dashes_an_option_is_an_operand(repo):
    repo.onplan("show", "--", "--color").expect(2, "the task --color")
