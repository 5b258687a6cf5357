"""Input at and past the stated limits, under a cap on memory and processor time."""

import importlib
import subprocess

import pytest

from onplan.base import limits
from repos import LOG, PLAN, PLAN_PATH, SUBJECT, Result
from systems import needs_linux

pytestmark = needs_linux("a cap on memory that is enforced")
LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(10)
)


def capped(repo, *args):
    resource = importlib.import_module("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * limits.MIB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    done = subprocess.run(["onplan", *args], cwd=repo.root, preexec_fn=cap, capture_output=True, text=True)
    return Result(done.returncode, done.stdout, done.stderr)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("# padding\n" * 30_000, "the size limit is 256 KiB"),
        ("allow: " + "[" * 100_000, "nesting"),
        ("allow: " + "[" * 40 + "]" * 40, "nesting is past the limit"),
        (LAUGHS, "aliases expanded"),
        ("a: &a x\nb: [" + "*a, " * 101 + "]", "aliases are past the limit"),
        ("allow: ['" + "{a,b}" * 40 + "']", "braces expand past the limit"),
        ("allow: ['{1..999999999}']", "braces expand past the limit"),
        ("allow: [" + "a, " * 1_001 + "]", "limit of 1000 patterns"),
        ("allow: [" + "a" * 2_000 + "]", "limit of 1024 characters"),
    ],
    ids=range(9),
)
def test_config(repo, config, words):
    capped(repo.write({"../config.yaml": config}), "check", "HEAD", "--config", "../config.yaml").expect(2, words)


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (PLAN + "\n## More\n" + "words\n" * 2_000_000, "the size limit is 2 MiB"),
        (PLAN + "\n" * 30_000, "limit of 30000 lines"),
        (PLAN + "- Create: `a`,\n" + "  `b`,\n" * 5_000, "limit of 16000 characters"),
        (PLAN + "- Create: `" + "{a,b}" * 40 + "`\n", "braces expand past the limit"),
        (PLAN + "- Create: `{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}`\n" * 200, "limit of 20000 paths"),
        (f'---\nsubject: "{SUBJECT}"\n{LAUGHS}---\n', "aliases expanded"),
    ],
    ids=range(6),
)
def test_a_plan(make, plan, words):
    repo = make(plan).do_task()
    repo.git("add", "-A")
    capped(repo, "check", "-m", SUBJECT).expect(1, words)


@pytest.mark.parametrize("line", ["### Task {}\n", "- [ ] T100 Do {}\n"])
def test_too_many_tasks(make, line):
    repo = make("".join(map(line.format, range(2_001))))
    capped(repo, "lint", PLAN_PATH).expect(1, "limit of 2000 tasks")
    repo.stray().git("add", "-A")
    capped(repo, "check", "-m", "Unplanned").expect(0, "limit of 2000 tasks")


def test_the_log_and_the_message(repo):
    repo.do_task().append(LOG, "x" * limits.LOG_BYTES).write({".git/msg": "x" * 2 * limits.MIB}).git("add", "-A")
    capped(repo, "check", "-m", SUBJECT).expect(2, f"{LOG} is too large")
    capped(repo, "check", "-F", ".git/msg").expect(2, "message is too large")


def test_a_pattern_that_would_make_a_matcher_backtrack(make):
    repo = make(config=f"allow: ['{'**/' * 40}x', '{'*a' * 40}b']").do_task().write({"a/" * 60 + "a" * 200: "x\n"})
    repo.git("add", "-A")
    capped(repo, "check", "-m", SUBJECT).expect(1, "[scope]")


UNITS = [
    *(" ", "`", "``a", "(", "*", "[", "](", "|", "<!--", "{", "a/", "a.", ":1,", "\\", '"', "../", "a, ", "+1 ", "<a"),
    *("```\n", "```a\n", "#\n", "- a\n", "  b,\n", "| a |\n", "Files:\n", "## Files\n", "wc -l a prints 1\n"),
    *("1 file changed\n", "git commit -m '\n", "Commit: \n", "lists only\n", "```\na\n```\nbecomes\n", "<files>"),
    *("File: a.b\n", "### `a.b`\n", "[NEW] [a](", "| File | Change |\n|-|-|\n", "## A 1\nFiles:\n- Modify: a.b\n"),
    *("`grep -r a b` prints nothing\n", "at most 1 ", "Done when\n- a\n", "`cp docs/a.b c/`\n", "use a;\n"),
]


@pytest.mark.parametrize("unit", UNITS)
def test_no_repetition_makes_the_reader_blow_up(repo, unit):
    filler = unit * (40_000 // len(unit))
    plans = {
        "a.md": f"{PLAN}- Modify: {filler}x\n{filler}",
        "b.md": f"### Task 1{filler}\n**Files:**\n- `{filler}`\n\nCommit {filler}\n```sh\ngit commit {filler}\n```\n",
        "c.md": f"# Plain\n\n## Changes\n\n{filler}\n\n## Files to modify\n\n- `a.py`\n",
        "01-01-PLAN.md": f"---\nfiles_modified: [a]\n{filler}\n---\n<files>{filler}</files>\n",
    }
    assert capped(repo.write(plans), "lint", *plans).code in (0, 1)
    assert capped(repo, "show", "a.md").code in (0, 2)
