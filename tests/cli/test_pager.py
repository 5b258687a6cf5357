"""Long output goes through git's pager, and only where someone is there to quit it."""

import pytest

from repos import SUBJECT, TASK, numbered
from terminals import TERMINAL, on_a_terminal

pytestmark = TERMINAL
MARKING = "sed 's/^/paged: /'"


def on_a_small_screen(repo, *args, pager=MARKING, **options):
    return on_a_terminal(repo, *args, size=(80, 2), GIT_PAGER=pager, **options)


@pytest.fixture
def refused(repo):
    repo.do_task().stray().land()
    return repo


def test_reports_and_help_are_paged_and_keep_their_exit_codes(refused):
    passing = ["review", "explain", "explain scope", "guide", "help", "help hook", "check --help", "status", "audit"]
    for command in [*passing, f"show {TASK}", "lint", "check main..", f"done {TASK}"]:
        direct = on_a_small_screen(refused, "--no-pager", *command.split())
        paged = on_a_small_screen(refused, *command.split()).expect(direct.code)
        assert paged.out.splitlines() == [f"paged: {line}" for line in direct.out.splitlines()], command


def test_only_text_that_is_taller_than_a_terminal_is_paged(refused):
    height = len(on_a_terminal(refused, "status").out.splitlines())
    assert "paged" in on_a_terminal(refused, "status", size=(80, height), GIT_PAGER=MARKING).out
    assert "paged" not in on_a_terminal(refused, "status", size=(80, height + 1), GIT_PAGER=MARKING).out
    assert "paged" not in refused.real("guide", GIT_PAGER=MARKING, LINES="2").out
    assert "paged" not in on_a_small_screen(refused, "review", "--format", "json").out


def test_git_chooses_the_pager_and_less_gets_gits_defaults(repo):
    repo.git("config", "core.pager", 'echo "[$LESS] [$LV]"')
    assert on_a_terminal(repo, "guide", size=(80, 24), PAGER=MARKING).out == "[FRX] [-c]\n"
    assert on_a_terminal(repo, "guide", size=(80, 24), LESS="S").out == "[S] [-c]\n"


@pytest.mark.parametrize("pager", ["", "cat", "no-such-pager", "./src/cart.py"])
def test_with_no_pager_that_starts_the_text_is_printed(refused, pager):
    shown = on_a_small_screen(refused, "check", "HEAD", pager=pager).expect(1).out
    assert shown.endswith(on_a_terminal(refused, "check", "HEAD").out)


def test_quitting_early_is_no_error(repo):
    repo.do_task().write({"src/totals.py": numbered(20_000)}).land()  # more than a pipe takes
    result = on_a_small_screen(repo, "review", pager="echo quit; exit 5")
    assert (result.code, result.out.rpartition("\r")[2]) == (0, "quit\n")


def test_ctrl_c_is_left_to_the_pager(refused):
    result = on_a_small_screen(refused, "check", "HEAD", pager=f"trap '' INT; kill -INT 0; {MARKING}")
    assert "interrupted" not in result.expect(1, "paged: onplan:").out


@pytest.mark.parametrize("command", ["review", "audit"])
def test_the_page_is_written_before_the_pager_waits(refused, command):
    on_a_small_screen(refused, command, "--html", "page.html", pager="cp page.html seen.html").expect(0)
    assert refused.read("seen.html") == refused.read("page.html")


def test_no_hook_or_ci_job_is_paged(refused):
    refused.with_remote()
    refused.onplan("install").expect(0)
    refused.script(".git/hooks/pre-commit", "onplan guide")
    refused.stray()
    results = [
        on_a_small_screen(refused, "commit", "-am", SUBJECT, program="git").expect(1, "## Files", "refused"),
        on_a_small_screen(refused, "push", "origin", "cart", program="git").expect(1, "refused"),
        on_a_small_screen(refused, "ci", "--base", "main").expect(1, "refused"),
        on_a_small_screen(refused, "check", "HEAD", CI="true").expect(1, "refused"),
        on_a_small_screen(refused, "init", typed=b"observe\n").expect(0, "Preset"),
    ]
    assert not any("paged" in result.out for result in results)
