import re
import shutil

import pytest

from onplan.plan.prose.content import read_search
from repos import PLAN, PLAN_PATH, front_matter

LINES = ["old_rate = 1", "OLD_RATE", "bold_rates", "a.b", "axb", "f(x)", "x+y", "a|b", "  TODO: $5", "the end", "*a"]


def unheld(line, end_line, kind, text):
    return {"line": line, "end_line": end_line, "kind": kind, "text": text}


def done_when(text):
    return f"{PLAN}\n## Done when\n\n- {text}\n"


@pytest.mark.skipif(not shutil.which("grep"), reason="grep is the reference")
@pytest.mark.parametrize(
    "search",
    [
        *(
            "old_rate",
            "-i old_rate",
            "-w old_rate",
            "a.b",
            "-F a.b",
            r"'a\.b'",
            "'f(x)'",
            r"-E 'f\(x\)'",
            "x+y",
            "'a|b'",
        ),
        *("-E 'axb|end$'", r"'axb\|^OLD'", r"'\<old'", r"'rate\b'", "'$5'", "-e 'TODO: '", "--fixed-strings '*a'"),
    ],
)
def test_a_search_finds_what_grep_does(empty, search):
    command = f"grep -h {search} a.txt"
    real = empty.write({"a.txt": "\n".join(LINES) + "\n"}).run("sh", "-c", command).out.splitlines()
    assert real and real == list(filter(re.compile(read_search(command, 1).expression).search, LINES))


@pytest.mark.parametrize(
    "command",
    [
        *("grep -rE '(a+)+$' src", "grep -r 'a*' src", "grep -r '[ab]' src", "grep -rv a src", "grep -rP a src"),
        *(
            "grep -r a src | grep -v b",
            'grep -r "$NAME" src',
            "grep a src",
            "rg a src",
            "grep -r 'a src",
            "grep -r a /",
        ),
    ],
)
def test_a_search_that_cannot_be_worked_out_is_listed_as_not_held(make, command):
    repo = make(f"{PLAN}\n## Steps\n\n1. `{command}` prints nothing.\n")
    [task] = repo.onplan("show", PLAN_PATH, "--format", "json").json["tasks"]
    assert (task["content"], task["unheld"]) == ([], [unheld(14, 14, "step", f"`{command}` prints nothing.")])


@pytest.mark.parametrize(
    ("where", "found"),
    [("src", ["src/stock.py"]), (".", ["src/stock.py"]), ("src/s*.py", ["src/stock.py"]), ("--include=*.rs src", [])],
)
def test_a_search_covers_files_that_the_commit_leaves_alone(make, where, found):
    repo = make(done_when(f"`grep -rn stock_3 {where}` prints nothing.")).do_task()
    assert [(f["rule"], f["path"], f["line"]) for f in repo.staged().findings] == [("content", p, 4) for p in found]


def test_a_search_sees_the_commit_and_not_the_work_tree(make):
    repo = make(done_when("`git grep item_3 -- src` finds no matches.")).do_task()
    repo.staged().expect(1, "Take it out")
    repo.write({"src/cart.py": "total = 0\n"}).land()
    assert repo.write({"src/cart.py": "item_3\n"}).check("HEAD").findings == []


@pytest.mark.parametrize(
    "steps",
    [
        "1. Before you start, `grep -rn item_3 src` prints nothing.",
        "1. `grep -rn item_3 src` prints nothing.\n2. Write `item_3`.",
        "1. Stop if `grep -rn item_3 src` prints nothing.",
        "1. `src/cart.py` starts with this:\n\n```python\nimport old\n```",
        "1. `src/totals.py` starts with this:\n\n```python\nimport a\n...\n```",
    ],
)
def test_what_is_not_said_of_the_finished_files_is_not_held(make, steps):
    assert make(f"{PLAN}\n## Steps\n\n{steps}\n").do_task().staged().findings == []


BLOCK = "def total(a, b):\n    return a + b\n"


@pytest.mark.parametrize(
    ("words", "right", "wrong"),
    [
        ("`totals.py` starts with exactly this.", BLOCK + "x = 1\n", "x = 1\n" + BLOCK),
        ("Write this at the end of `src/totals.py`, exactly:", "x = 1\n" + BLOCK, BLOCK + "x = 1\n"),
        ("Create `src/totals.py` with exactly this content:", BLOCK.replace("a, b", "a,b,"), BLOCK + "x = 1\n"),
        ("`src/totals.py` has exactly this method:", "class A:\n    " + BLOCK.replace("\n ", "\n     "), "x = 1\n"),
    ],
)
def test_a_block_in_its_place(make, words, right, wrong):
    repo = make(f"{PLAN}\n## Steps\n\n{words}\n\n```python\n{BLOCK}```\n").do_task()
    assert repo.write({"src/totals.py": right}).staged().findings == []
    assert repo.write({"src/totals.py": wrong}).staged().found() == ["content src/totals.py"]


def test_show_lists_the_items_that_nothing_checks(make):
    held = ["`wc -l src/totals.py` prints 3.", "`make gate` prints `gate: ok`.", "`grep -r old src` prints nothing."]
    held += ["`git diff HEAD~1 --stat` lists only those files.", "The commit adds at most 30 lines."]
    plan = done_when("\n- ".join([*held, "The cart feels\n  quicker."])) + "\n---\n### More\n## Stop if\n- Slow.\n"
    repo = make(plan, "gate: {run: make gate}\n")
    [task] = repo.onplan("show", PLAN_PATH, "--format", "json").json["tasks"]
    assert task["unheld"] == [unheld(19, 20, "outcome", "The cart feels quicker."), unheld(25, 25, "step", "Slow.")]
    repo.onplan("show", PLAN_PATH).expect(0, "not checked", "added at most 30", "`grep -r old src` prints nothing")


@pytest.mark.parametrize(
    ("subjects", "outcome"), [(["one", "two"], ("task",)), (["one"], ("task", "content src/stock.py"))]
)
def test_the_first_of_several_commits_is_not_held_to_the_finished_files(make, subjects, outcome):
    plan = front_matter(subjects, modify="src/stock.py") + "## Done when\n\n- `grep -rn stock_3 src` prints nothing.\n"
    assert make(plan).stray().log_row().staged("one").outcome == outcome
