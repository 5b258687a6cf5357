"""A list takes each path that an entry's own sentence names, and a word inside a path is no word of the sentence."""

import pytest

from onplan.plan.reader import read_plan
from repos import PLAN, PLAN_PATH

COPY = "- Copy, from `docs/plans/files/`:"


def read(text):
    [task] = read_plan("docs/plans/p.md", f"Commit subject: a\n\n## Files\n\n{text}\n".encode(), []).tasks
    return task


@pytest.mark.parametrize(
    ("entry", "paths"),
    [
        ("Modify: `a.py`, and the tests in `t/b.py` (two new ones); `c.md`.", "a.py t/b.py c.md"),
        ("Modify: `s/a.py` together with its header `a.h`", "s/a.py s/a.h"),
        ("Modify: `a.py`, and the fixtures under `t/data/`", "a.py t/data/"),
        ("The callers in `s/a.py` and `s/b.py`", "s/a.py s/b.py"),
        ("Create: `a.py` in `src/`", "a.py"),
        ("Modify: `a.py`, but not `s/b.py`", "a.py"),
        ("Modify: `a.py` without touching `s/b.py`", "a.py"),
        ("Modify: `a.py` to match `s/b.py` (read only)", "a.py"),
        ("Modify: `a.py` to call `Store.Load` on `/api/a.json` or `api/users`", "a.py"),
        ("Modify: `a.py` (as in `s/b.py`) — see `s/c.py`. Then `s/d.py`", "a.py"),
        ("Modify: `a.py`\n  - it calls `s/b.py` twice", "a.py"),
        ("Read: the parser in `s/b.py`\n- Modify: `a.py`", "a.py"),
    ],
)
def test_the_paths_of_an_entry(entry, paths):
    assert [listed.path for listed in read(f"- {entry}").contract.files] == paths.split()


def test_a_path_among_the_words_gives_way_to_do_not_touch(make):
    repo = make(PLAN + "- Create: `b.py` to wrap `src/stock.py`\n- Do not touch: `src/s*.py`\n")
    assert repo.onplan("lint", PLAN_PATH, "--format", "json").findings == []
    assert repo.do_task().write({"b.py": "b\n"}).stray().staged().found() == ["scope src/stock.py"]


@pytest.mark.parametrize(
    "entry",
    [
        f"{COPY} `t/a.py` for `src/cart.py`, and its one fixture `t/b.txt`",
        f"{COPY}\n  - the test: `t/a.py`\n  - the example: `t/b.txt`",
    ],
)
def test_each_file_that_a_copy_names_and_its_source_has_is_given(make, entry):
    files = {"t/a.py": "a\n", "t/b.txt": "b\n"}
    repo = make(f"{PLAN}{entry}\n", files={f"docs/plans/files/{path}": text for path, text in files.items()})
    assert repo.do_task().write(files).staged().findings == []
    assert repo.write({"t/a.py": None, "t/b.txt": "c\n"}).staged().found() == [
        "diff-stat t/a.py",
        "given-files t/a.py",
        "given-files t/b.txt",
    ]


def test_new_under_a_copy_still_says_that_the_file_is_created():
    files = read(f"{COPY}\n  - new: `a.py`\n  - new versions: `b.py`").contract.files
    assert [(listed.action, listed.given) for listed in files] == [
        (a, "docs/plans/files/") for a in ("create", "modify")
    ]


def test_another_packages_manifest_is_forbidden_and_the_tasks_own_is_not(make):
    plan = PLAN + "- Modify: `Cargo.toml`, `x/`\n- Do not touch: any other crate's `Cargo.toml`\n"
    repo = make(plan, files={"Cargo.toml": "a\n", "x/Cargo.toml": "a\n"}).do_task().append("Cargo.toml")
    assert repo.staged().findings == []
    assert repo.append("x/Cargo.toml").staged().found() == ["scope x/Cargo.toml"]


EVERY_READER = """- Create: `NAME/NAME.py` (in `NAME/z.py`'s style), at most 9 lines
- Modify: `NAME/a.py`
- Do not touch: `NAME/b/NAME.py`

### `NAME/c/NAME.py`

- `NAME/c/NAME.py`

## Steps

`NAME/NAME.py` starts with exactly:

```
# A
```

1. `wc -l NAME/NAME.py` prints 3.
2. In `NAME/NAME.py`, `grep -n old NAME/NAME.py` prints nothing.
3. See `NAME/e.py`, then add a flag to `NAME/d.py`.

### Work on `NAME/NAME.py`

- `NAME/NAME.py` stays under 90 lines.

## Done when

`git diff HEAD~1 --stat` prints:

```
 NAME/NAME.py | 3 +++
```

- `NAME/NAME.py` gains at most 20 lines.
- `git diff HEAD~1 --stat` lists only `NAME/NAME.py` and `NAME/a.py`.
"""
LOADED_WORDS = "example examples output before today if first stop not never add remove edits size result done test "
LOADED_WORDS += "each numstat lock reference unchanged new optional other exactly has later given background"


def inputs_of_rules(name):
    task = read(EVERY_READER.replace("NAME", name))
    contract = task.contract
    found = (contract.files, contract.forbidden, contract.numbers, contract.checks, task.step_files)
    return found, contract.is_closed, contract.admits_lock_files


@pytest.mark.parametrize("word", LOADED_WORDS.split())
def test_renaming_a_path_to_a_word_that_readers_know_changes_nothing_else(word):
    assert len(inputs_of_rules("zzz")[0][3]) >= 4
    assert repr(inputs_of_rules(word)) == repr(inputs_of_rules("zzz")).replace("zzz", word)
