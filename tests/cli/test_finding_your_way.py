"""Help, what is said of a typo, and the arguments that can be left out or shortened."""

import pytest

from onplan.cli.parser import COMMANDS
from repos import PLAN, PLAN_PATH, SUBJECT, TASK


def test_help_is_the_same_as_the_option(empty):
    assert empty.onplan("help").expect(0).out == empty.onplan("--help").out
    for command in COMMANDS:
        assert empty.onplan("help", command).expect(0, "--no-pager").out == empty.onplan(command, "--help").out


@pytest.mark.parametrize(
    ("word", "hint"),
    [("stauts", " (did you mean status?)"), ("sta", " (did you mean status or start?)"), ("xyzzy", ""), ("", "")],
)
def test_a_mistyped_command_gets_only_the_nearest(empty, word, hint):
    error = f"onplan: error: `{word}` is not a command{hint}; `onplan help` lists them\n"
    assert empty.onplan(word).expect(2).err == empty.onplan("help", word).expect(2).err == error


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("status --fromat=json", "--fromat=json (did you mean --format?)"),
        ("check HEAD --no-pagre", "--no-pagre (did you mean --no-pager?)"),
        ("--verison", "--verison (did you mean --version?)"),
        ("status --color never", "never (did you mean --color=never?)"),
        ("status --color=blue", "--color=blue (--color takes auto, always or never)"),
        ("status --xyzzy", "unrecognized arguments: --xyzzy"),
        ("--format json status", "unrecognized arguments: --format"),
        ("-C .", "name a command; `onplan help` lists them"),
    ],
)
def test_a_mistyped_option(empty, command, ending):
    assert empty.onplan(*command.split()).expect(2).err.endswith(f"{ending}\n")


def test_show_takes_the_started_task(repo):
    repo.onplan("show").expect(2, "no task is started")
    repo.onplan("start", TASK).expect(0)
    assert repo.onplan("show").expect(0, SUBJECT).out == repo.onplan("show", TASK).out


def test_show_takes_a_started_plan_that_is_not_committed(repo):
    repo.write({"../own.md": PLAN.replace("the totals", "the tips")})
    repo.onplan("start", "../own.md").expect(0)
    repo.onplan("show").expect(0, "add up the tips")


def test_lint_takes_an_id_and_reads_its_plan_from_disk(repo):
    repo.append(PLAN_PATH, "- Modify: `src/gone.py`\n")
    by_path = repo.onplan("lint", PLAN_PATH).expect(1, "src/gone.py").out
    for words in ([TASK], ["totals"], [TASK, f"../{PLAN_PATH}"]):
        assert repo.onplan("lint", *words, cwd="src").expect(1).out == by_path
    repo.onplan("lint", "shop/01-totlas").expect(2, f"no such file, folder or task (did you mean {TASK}?)")


def test_new_writes_every_subject(repo):
    repo.onplan("new", "tax", "-m", "add the rate", "-m", "use the rate", "--modify", "src/cart.py").expect(0)
    assert repo.onplan("lint", "tax").expect(0).out == "onplan: ok: 1 plan checked\n"
    [task] = repo.onplan("show", "tax", "--format", "json").json["tasks"]
    assert task["subjects"] == ["add the rate", "use the rate"]
    repo.onplan("new", "tips", "-m", "add tips", "-m", "add  tips").expect(2, "given twice")
