"""Each form that an entry of a file list takes. `a?` is optional; `+`, `~`, `-` and `*` are the actions."""

import pytest

from onplan.plan.reader import read_plan

SIGNS = {"create": "+", "modify": "~", "delete": "-", "any": "*"}


def contract(files, after="", headed=False):
    start = "**Commit subject:** `x: y`\n\n## Files\n\n" if headed else "### Task 1: One\n\n**Files:**\n"
    [task] = read_plan("p.md", f"# Plan\n\n{start}{files}\n{after}".encode(), []).tasks
    return task.contract


def listed(*args, **options):
    files = contract(*args, **options).files
    return " ".join(f"{SIGNS[entry.action]}{entry.path}{'' if entry.required else '?'}" for entry in files)


@pytest.mark.parametrize("headed", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Create: `src/a.py`", "+src/a.py"),
        ("* modify : `src/a.py`  ", "~src/a.py"),
        ("+ DELETE: `old.py`", "-old.py"),
        ("1. Modify: `a.py`\n2) Create: `b.py`", "~a.py +b.py"),
        ("• Modify: a.py, lib/b.py", "~a.py ~lib/b.py"),
        ("- [ ] Create: `a.py`", "+a.py"),
        ("Create: a.py\nModify:b.py", "+a.py ~b.py"),
        ("- Test: `tests/test_a.py`", "*tests/test_a.py?"),
        (
            "- 修改：`src/a.go`、`src/b.go`\n- 创建：`c.go`\n- 测试：`d_test.go`",
            "~src/a.go ~src/b.go +c.go *d_test.go?",
        ),
        ("- 删除：`a.go`\n- 参考：`b.go`\n- 可能修改：`c.go`（说明）", "-a.go ~c.go?"),
        ("- Modify `a.rs`\n- Modify — `b.rs`\n- Create - `c.rs`", "~a.rs ~b.rs +c.rs"),
        ("- **Create:** `a.py`\n- **Modify**: **b/c.py**\n- **Delete** `d.py`", "+a.py ~b/c.py -d.py"),
        ("- `a.py`, `b.py`", "*a.py *b.py"),
        (
            "- Rewrite: `a.md`\n- Regenerate: `b.md`\n- Add: `c.md`\n- Create or modify: `d.md`",
            "~a.md *b.md *c.md *d.md",
        ),
        ("- Move: `a/x.py` → `b/x.py`", "-a/x.py +b/x.py"),
        ("- Rename `a/x.py` to `y.py`", "-a/x.py +a/y.py"),
        ("- Move: a/x.py -> b/", "-a/x.py +b/x.py"),
        ("- Modify: `a.py` (rename `f` → `g`)", "~a.py"),
        ("- Modify: `a.py` → `cleaner`", "~a.py"),
        ("- Modify: `a.py`\n- Reference: `b.md`\n- Read only: `c.md`\n- Verify: `d.py`\n- Keep: `e.py`", "~a.py"),
        ("- Modify: `a.py`\n- Read (do not modify): `b.md`\n- `c.py` (read-only)\n- `d.py` — no change", "~a.py"),
        ("- Verify/modify: `a.py`\n- Modify: `b.py` (no change expected)", "~a.py? ~b.py?"),
        ("- Modify if needed: `a.py`\n- Possibly modify: `b.py`\n- Modify (optional): `c.py`", "~a.py? ~b.py? ~c.py?"),
        ("- Modify: `a.py`, `b.py` (only if it breaks)\n- Optional: `c.py`", "~a.py ~b.py? *c.py?"),
        ("- Modify if `x.y` fails: `a.py`", "~a.py?"),
        ("- Modify: `a.py` or `b.py`", "~a.py? ~b.py?"),
        ("- Modify: `a.py` (add retry, as in `lib/b.py`)\n- Modify: `c.py` — like `lib/d.py`", "~a.py ~c.py"),
        ("- Modify: `a.py` to call `lib/b.py` and `lib/c.py`", "~a.py *lib/b.py? *lib/c.py?"),
        ("- Modify: `a.py` for the parser, and `lib/b.py` for the lexer", "~a.py *lib/b.py?"),
        ("- Modify: `a.py`. It imports `lib/b.py`.", "~a.py"),
        ("- Modify: `a.py`: add `b.c`", "~a.py"),
        ("- Modify: `a.py` and its test `t/a.py`\n- Create: docs/user guide.md", "~a.py *t/a.py? +docs/user guide.md"),
        ("- Modify: `a.py`\n- `b.py` is only read.", "~a.py"),
        ("- Modify: `Store` in `a.py`\n- Remove `old_name` from `b.py`", "~a.py ~b.py"),
        ("- Create: `pkg/a.rs`, `b.rs` and `c.rs`.", "+pkg/a.rs +pkg/b.rs +pkg/c.rs"),
        ("- Create: `ui/box.ts` + `.html` + `.css`", "+ui/box.ts +ui/box.html +ui/box.css"),
        ("- Modify: `a.json`, `.gitignore`, `.env`", "~a.json ~.gitignore ~.env"),
        (
            "- Modify: `a.py:12`, `b.py:10-20,31`, `c.py:~40`, `d.py::load`, `e.py#L3-L9`",
            "~a.py ~b.py ~c.py ~d.py ~e.py",
        ),
        ("- Modify: a.py:10-20,31, b.py\n- Modify: `c.py:6`, `:9-12`", "~a.py ~b.py ~c.py"),
        ("- Create: `cmd/{add,rm}.rs`\n- Create: x/{a, b}.c", "+cmd/add.rs +cmd/rm.rs +x/a.c +x/b.c"),
        (
            "- Modify: `tests/*_test.go`, `src/**/x.py`\n- Create: `fixtures/`",
            "~tests/*_test.go? ~src/**/x.py? +fixtures/?",
        ),
        ("- Create: `db/<rev>_add.py`\n- Modify: `src/.../a.cs`", "+db/*_add.py? ~src/**/a.cs?"),
        ("- Modify: \\`a.go\\`\n- Modify: [b.go](../b.go)\n- `EDIT: c.go`", "~a.go ~b.go ~c.go"),
        ("- Modify: [app/(auth)/x.tsx](../app/(auth)/x.tsx)", "~app/(auth)/x.tsx"),
        ("- Modify: `src\\win\\a.py`, `./lib//b.py`", "~src/win/a.py ~lib/b.py"),
        ("- Create: `app/[id]/page.tsx`\n- Create: app/(auth)/x.tsx", "+app/[id]/page.tsx +app/(auth)/x.tsx"),
        ("- Create: `docs/user guide.md`, `src/__init__.py`", "+docs/user guide.md +src/__init__.py"),
        ("- Modify: `Makefile`\n- Modify: Dockerfile, bin/run", "~Makefile ~Dockerfile ~bin/run"),
        ("- Test: inline `#[cfg(test)]` in `a.rs`", "*a.rs?"),
        (
            "- src/a.py (modify)\n- `b.py` (NEW) — a note\n- c.py (delete)\n- d.py - Remove the flag",
            "~src/a.py +b.py -c.py *d.py",
        ),
        ("- Create: `a.py`; Modify: `b.py`\n- create `c.py`, modify `d.py`", "+a.py ~b.py +c.py ~d.py"),
        ("- Modify:\n  - `a.py`\n  - `b.py`\n- Create: `c.py`", "~a.py ~b.py +c.py"),
        ("- Modify: `a.py`\n  - add `run()`\n  - `cfg.port` is read\n  - see `lib/b.py`", "~a.py"),
        ("- Modify: `a.py`\n - Create: `b.py`", "~a.py +b.py"),
        ("- Modify: `a.py`,\n  `b.py` and\n`c.py`", "~a.py ~b.py ~c.py"),
        ("- Modify: the parser\n  `a.py`", "~a.py"),
        ("- Modify: `a.py`\n\n- Create: `b.py`", "~a.py +b.py"),
        ("**Create:**\n- `a.py`\n\n**Modify:**\n- `b.py`", "+a.py ~b.py"),
        (
            "\n| File | Action | Why |\n|---|---|---|\n| `a.py` | Create | like `x/y.py` |\n"
            "|  |  |  |\n| b.py | Modify | |",
            "+a.py ~b.py",
        ),
        ("\n| Change | Path |\n|:--|--:|\n| no change | `a.py` |\n| new | `b.py` |", "+b.py"),
        ("- Modify: `a.py`\n\nThe code in `lib/b.py` stays.\n\n```\n- Modify: `c.py`\n```", "~a.py"),
        ("- Modify: `a.py`\n\n**Steps**\n\n1. Create `lib/b.py` for now.", "~a.py"),
        ("- Modify: `a.py`\n\n- [ ] **Step 1:** see `lib/b.py`", "~a.py"),
        ("- Modify: `a.py`\n<!-- - Modify: `b.py` -->", "~a.py"),
        ("- Modify: `a.py`\n\n> **Fix:** `compute_total` now rounds.", "~a.py"),
    ],
)
def test_entry_forms(text, expected, headed):
    assert listed(text, headed=headed) == expected
    assert contract(text, headed=headed).unread == []


@pytest.mark.parametrize(
    "after",
    [
        "\n**Interfaces:**\n- Consumes: `lib/b.py`",
        "**Test scenarios:**\n- `lib/b.py` loads",
        "\n- [ ] **Step 1: Create `lib/b.py`**",
        "- [ ] Create `lib/b.py` with a stub",
        "\nCreate `lib/b.py`:\n",
        "\n#### Notes\n- `lib/b.py`",
    ],
)
def test_what_follows_a_labelled_list_grants_nothing(after):
    assert listed("- Modify: `a.py`", after) == "~a.py"


def test_sub_headings_label_the_entries_below_them():
    text = "### New\n- `a.py`\n### Phase 2\n- `b.py`\n\nThese are for reference:\n\n- `c.py`\n\n## Steps\n- `d.py`"
    assert listed(text, headed=True) == "+a.py *b.py"


def test_lists_split_by_what_happens_to_the_files():
    text = "Commit subject: x\n\n## Files to create\n- a.py\n\n## Files to modify\n- b.py\n\n## Do not touch\n- c.py\n"
    read = read_plan("p.md", text.encode(), []).tasks[0].contract
    assert [(entry.action, entry.path) for entry in read.files] == [("create", "a.py"), ("modify", "b.py")]
    assert [entry.path for entry in read.forbidden] == ["c.py"]


@pytest.mark.parametrize(
    "text", ["- Modify: all callers", "- The parser is fine (see `a/b.py`)", "- Frobnicate: `z.py`"]
)
def test_an_entry_that_is_not_understood_is_reported_with_its_line(text):
    assert [fault.line for fault in contract(f"- Modify: `a.py`\n{text}").unread] == [7]


@pytest.mark.parametrize("text", ["- none (verification only)", "- No source edits", "- Modify: none", "- 无"])
def test_an_explicit_none_is_a_readable_list(text):
    read = contract(text)
    assert (read.is_readable, read.files, read.unread) == (True, [], [])


@pytest.mark.parametrize(
    ("text", "forbidden", "is_closed"),
    [
        ("- Do not touch: any other file.", [], True),
        ("- Do not touch: any other file (`x/y.rs` above all), any `Cargo.toml`", ["x/y.rs", "**/Cargo.toml"], True),
        ("- Modify: `a.py`. Do not touch `b.py` or any other file.", ["b.py"], True),
        ("- Do not change anything else in `a.py`, nor any other function", [], False),
        ("- Do not commit: `out/` (use `a.py` instead)", ["out/"], False),
        ("- Don't modify `b.py` or anything in `vendor`, except `c.py`", ["b.py", "vendor/"], False),
        ("- `b.py` (do not touch)\n- 不修改：`c.py`", ["b.py", "c.py"], False),
    ],
)
def test_forbidding_entries(text, forbidden, is_closed):
    read = contract(f"- Modify: `a.py`\n{text}")
    assert ([entry.path for entry in read.forbidden], read.is_closed) == (forbidden, is_closed)
    assert {entry.path for entry in read.files} == {"a.py"}


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("- Copy, from `g/` (the same path under it): the new test\n  `t/a.rs`.", [("t/a.rs", "g/")]),
        (
            "- Copy, from `g`:\n  - new: `t/a.rs`\n  - **new versions** of: `t/b.rs`",
            [("t/a.rs", "g/"), ("t/b.rs", "g/")],
        ),
        ("• Copy from g/files/: t/a.rs, b.rs", [("t/a.rs", "g/files/"), ("t/b.rs", "g/files/")]),
        ("- Copy: `t/a.rs` from `g/x.rs`", [("t/a.rs", "g/x.rs")]),
        ("- Copy `g/x.rs` to `t/a.rs`", [("t/a.rs", "g/x.rs")]),
    ],
)
def test_a_copy_grants_its_target_and_not_its_source(text, given):
    assert [(entry.path, entry.given) for entry in contract(text, headed=True).files] == given


@pytest.mark.parametrize(
    ("note", "numbers"),
    [
        ("(+12 -3)", [("added", 12), ("removed", 3)]),
        ("+12/−3", [("added", 12), ("removed", 3)]),
        ("— `+12 -3`", [("added", 12), ("removed", 3)]),
        ("+12 -3", [("added", 12), ("removed", 3)]),
        ("(+12)", [("added", 12)]),
        ("(~+12 -3)", []),
        ("(lines 10-20, C++11)", []),
    ],
)
def test_counts_on_an_entry(note, numbers):
    read = contract(f"- Modify: `a.py` {note}")
    assert [(number.what, number.value) for number in read.numbers] == numbers
    assert [(entry.path, entry.required) for entry in read.files] == [("a.py", True)]
