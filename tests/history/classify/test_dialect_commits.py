"""Commits under the other dialects, and paths that only the tree can place."""

import pytest

from plans import gsd
from repos import LOG, PLAN_PATH

SUPERPOWERS = "docs/superpowers/plans/shop.md"
TREE = {"pkg/core/src/lib.rs": "a\n", "pkg/core/src/util.rs": "a\n", "pkg/cli/src/lib.rs": "b\n", "README.md": "r\n"}


def section(number, files, steps=""):
    return f"### Task {number}: Part\n\n**Files:**\n{files}\n\n{steps}\n"


def commit_step(subject, add="-A"):
    return f'```bash\ngit add {add}\ngit commit -m "{subject}"\n```\n'


@pytest.fixture
def under(make):
    return lambda plans, **options: make(files={PLAN_PATH: None, LOG: None} | TREE | plans, **options)


@pytest.mark.parametrize(
    ("files", "changed", "errors"),
    [
        ("- Modify: `src/cart.py`, `README.md`", ["src/cart.py", "README.md"], []),
        ("- Modify: `src/cart.py`, `stock.py`", ["src/cart.py", "src/stock.py"], []),
        ("- Create: `src/a.py`, `b.py`", ["src/a.py", "b.py"], []),
        ("- Modify: `pkg/core/src/util.rs`, `src/lib.rs`", ["pkg/core/src/util.rs", "pkg/core/src/lib.rs"], []),
        ("- Modify: `src/util.rs`", ["pkg/core/src/util.rs"], []),
        ("- Modify: `util.rs`", ["pkg/core/src/util.rs"], []),
        ("- Test: `lib.rs`", ["pkg/cli/src/lib.rs"], ["scope pkg/cli/src/lib.rs"]),
        ("- Create: `core/src/new.rs`", ["pkg/core/src/new.rs"], []),
        ("- Create: `src/new.rs`", ["pkg/core/src/new.rs"], ["diff-stat src/new.rs", "scope pkg/core/src/new.rs"]),
        ("- Modify: `/Users/me/src/shop/src/cart.py`", ["src/cart.py"], []),
        ("- Create: `C:\\work\\shop\\src\\deep\\a.py`, `~/shop/NEW.md`", ["src/deep/a.py", "NEW.md"], []),
        ("- Modify: `/home/me/shop/src/cart.py`", ["src/cart.py", "cart.py"], ["scope cart.py"]),
        ("- Modify: `pkg/core`\n- Create: `web/*`, `new/dir`", ["pkg/core/a/b", "web/a/b.ts", "new/dir/c"], []),
        ("- Modify: `/etc/hosts`", ["hosts"], ["scope hosts"]),
        ("- Modify: `src/*.py`", ["src/cart.py", "src/a/b.py"], ["scope src/a/b.py"]),
        ("- Modify: `app/[id]/*.ts`", ["app/[id]/a.ts", "app/i/a.ts"], ["scope app/i/a.ts"]),
        ("- Create: `src/caf\u00e9.py`", ["src/cafe\u0301.py"], []),
        ("- Modify: `pkg/`\n- Do not touch: `src/util.rs`", ["pkg/core/src/util.rs"], ["scope pkg/core/src/util.rs"]),
        ("- Create: `pkg/x/Cargo.toml`", ["pkg/x/Cargo.toml", "Cargo.lock", "yarn.lock"], ["scope yarn.lock"]),
        ("- Create: `pnpm-workspace.yaml`", ["pnpm-workspace.yaml", "pnpm-lock.yaml"], []),
        (
            "- Create: `pyproject.toml`",
            ["pyproject.toml", "pylock.dev.toml", "pylock.a.b.toml"],
            ["scope pylock.a.b.toml"],
        ),
        (
            "- Create: `net/Directory.Packages.props`",
            ["net/Directory.Packages.props", "net/app/packages.lock.json", "web/packages.lock.json"],
            ["scope web/packages.lock.json"],
        ),
        ("- Create: `go.mod`\n- Do not touch: anything else", ["go.mod", "go.sum"], ["scope go.sum"]),
        ("- Modify: `src/cart.py`", ["src/cart.py", ".superpowers/notes.md"], []),
        ("- none (verification only)", ["src/cart.py"], ["scope src/cart.py"]),
        ("- Modify: all callers", ["src/cart.py"], [f"plan {SUPERPOWERS}"]),
    ],
)
def test_where_a_listed_path_points(under, files, changed, errors):
    repo = under({SUPERPOWERS: section(1, files, commit_step("feat: one"))})
    assert repo.write(dict.fromkeys(changed, "changed\n")).staged("feat: one").outcome == ("task", *errors)


def test_git_add_grants_single_files_only(under):
    repo = under(
        {SUPERPOWERS: section(1, "- Create: `a.py`", commit_step("feat: one", "a.py \\\n  b.py src pkg/ *.md"))}
    )
    repo.write(dict.fromkeys(["a.py", "b.py", "src/cart.py", "README.md"], "changed\n"))
    assert repo.staged("feat: one").found() == ["scope README.md", "scope src/cart.py"]


def test_a_stray_names_the_entry_that_might_have_meant_it(under):
    repo = under({SUPERPOWERS: section(1, "- Create: `a.py`\n- Modify: all callers", commit_step("feat: one"))})
    repo.write({"a.py": "a\n"}).stray().staged("feat: one").expect(1, "entry on line 5 could not be understood")


def test_a_task_of_two_commits(under):
    steps = commit_step("test: one") + commit_step("feat: one")
    repo = under({SUPERPOWERS: section(1, "- Create: `a.py`, `a_test.py`\n- Modify: `src/cart.py`", steps)})
    repo.write({"a_test.py": "a\n"}).land("test: one")
    repo.append("a_test.py").write({"a.py": "a\n"})
    assert repo.staged("feat: one").outcome == ("task",)
    assert repo.staged("test: one").outcome == ("task", "once")
    assert repo.write({"src/cart.py": None}).staged("feat: one").found() == ["diff-stat src/cart.py"]


def test_a_task_without_a_subject_is_named_by_trailer(under):
    repo = under({"docs/plans/shop.md": "### U1. One\n**Files:** `a.py`\n\n### U2. Two\n**Files:** `b.py`\n"})
    repo.write({"a.py": "a\n"})
    assert repo.staged("Any words").outcome == ("unplanned", "subject")
    assert repo.staged("Any words\n\nPlan-Task: shop#U2").found() == ["diff-stat b.py", "scope a.py"]
    assert repo.staged("Any words\n\nPlan-Task: shop#1").outcome == ("task",)
    repo.land("Any words\n\nPlan-Task: shop#1")
    assert repo.append("a.py").staged("More\n\nPlan-Task: docs/plans/shop.md#U1").outcome == ("follow-up",)


def test_a_gsd_plan_may_prescribe_a_subject(under):
    repo = under({".planning/01-01-PLAN.md": gsd("[a.py]") + commit_step("chore: set up")})
    assert repo.write({"a.py": "a\n"}).staged("chore: set up").outcome == ("task",)
    assert repo.staged("feat(01-01): other words").outcome == ("task",)


def test_gsd_commits(under):
    first, second = (f".planning/phases/03-x/03-0{n}-PLAN.md" for n in (1, 2))
    archived = ".planning/milestones/v1/03-y/03-01-PLAN.md"
    repo = under({first: gsd("[a.py]"), second: gsd("[c.py]", '["03-01"]'), archived: gsd("[a.py]")})
    repo.write({"b.py": "b\n", ".planning/STATE.md": "going\n"})
    assert repo.staged("feat(03-02): early").found() == ["order"]
    assert repo.staged("docs(260101-1200): a date").outcome == ("unplanned", "subject")
    result = repo.staged("feat(3-1): begin")
    assert (result.outcome, result.json["commits"][0]["task"]["plan"]) == (("task",), first)
    repo.land("feat(03-01): begin")
    assert repo.append("b.py").staged("feat(03-01): begin").outcome == ("task",)
    assert repo.staged("feat(03-02): next").outcome == ("task",)
    assert repo.append(first, "more\n").stray().staged("fix(03-01): x").found() == [
        f"plan-edit {first}",
        "scope src/stock.py",
    ]


@pytest.mark.parametrize(
    ("path", "heading", "subject"),
    [
        ("docs/plans/012_cart.md", "## Files Affected", "[Plan #12] Mend the cart (#40)"),
        ("docs/plans/t123-brief.md", "### Files Scope", "t123: mend the cart"),
    ],
)
def test_files_affected_commits(under, path, heading, subject):
    plan = f"# Cart\n\n{heading}\n\n- src/cart.py (modify)\n- `src/new.py` (create)\n\n## Tests\n\n- src/stock.py\n"
    repo = under({})
    assert repo.write({path: plan}).append("src/cart.py").staged(subject).outcome == ("task", f"plan-edit {path}")
    repo.land(subject)
    assert repo.append("src/cart.py").staged(subject).outcome == ("task",)
    assert repo.stray().staged(subject).outcome == ("task", "scope src/stock.py")


def test_spec_kit_commits(under):
    tasks = "- [ ] T001 [P] Add the model in src/{0}.py\n- [ ] T002 [US1] Serve /api/x from `src/{0}_api.py`\n"
    tasks += "- [ ] T003 Think\n"
    repo = under({f"specs/00{n}-{name}/tasks.md": tasks.format(name) for n, name in ((1, "user"), (2, "order"))})
    repo.git("switch", "-q", "-c", "002-order")
    repo.write({"src/order.py": "a\n", "src/order_api.py": "a\n", "specs/002-order/research.md": "n\n"}).stray()
    result = repo.staged("feat: T001-T003 - orders")
    assert [task["id"] for task in result.json["commits"][0]["tasks"]] == [f"002-order/tasks#T00{n}" for n in (1, 2, 3)]
    assert (result.outcome, result.found("warning")) == (("task",), ["scope src/stock.py"])
    repo.land("feat: T001-T003 - orders")
    assert repo.check("HEAD").json["commits"][0]["task"]["plan"] == "specs/002-order/tasks.md"
    repo.stray().land("feat: T003")
    repo.check("HEAD").expect(1, "fits 2 tasks equally")


def test_a_name_is_not_taken_for_another_that_it_contains(under):
    edit = "\n## Edits\n\n```\nr\n```\nbecomes\n```\ns\n```\n"
    plans = {
        "docs/plans/a.md": f"Commit subject: a\n\n## Files\n- Modify: `login.py`\n- Create: `mypackage.json`\n{edit}",
        "docs/plans/b.md": "Commit subject: b\n\nFiles: `b.py`\n\n## Done when\n```\n clock.py | 1 +\n```\n",
        "my.planning/NOTES.md": "Commit subject: c\n\nFiles: `c.py`\n",
    }
    repo = under(plans | {"login.py": "r\n"}, config="plans: [docs/plans/, my.planning/]")
    repo.write({"login.py": "s\n", "mypackage.json": "{}\n", "yarn.lock": "y\n"})
    assert repo.staged("a").found() == ["scope yarn.lock"]
    repo.onplan("lint", "docs/plans/b.md").expect(1, "the stat has clock.py")
    assert "NOTES" in repo.states()


@pytest.mark.parametrize(
    ("step", "path", "is_allowed"),
    [
        ("- [ ] **Step 1:** Create an empty `src/b.py` for now.", "src/b.py", True),
        ("Create each of `b.py`, `c.py` and `d.py`.", "src/d.py", True),
        ("Create each of `b.py`, `c.py` and `d.py`.", "pkg/d.py", False),
        ("Run it, then add the `--fast` flag to `src/stock.py`.", "src/stock.py", True),
        ("In `src/stock.py`, replace the loop with:", "src/stock.py", True),
        ("2. Remove the old helper from src/stock.py.", "src/stock.py", True),
        ("Write a failing test in `tests/test_a.py`.", "tests/test_a.py", True),
        ("在 `src/stock.py` 中添加计数。", "src/stock.py", True),
        ("```sh\ndotnet add src/A.csproj package B\n```", "src/A.csproj", True),
        ("See `src/stock.py` for the pattern.", "src/stock.py", False),
        ("Add a test like the one in `src/stock.py`.", "src/stock.py", False),
        ("Add a link to `README.md`.", "README.md", False),
        ("Update the caller of `count`, defined in `src/stock.py`.", "src/stock.py", False),
        ("Do not run it and modify `src/stock.py`.", "src/stock.py", False),
        ("The next task will modify `src/stock.py`.", "src/stock.py", False),
        ("Add `src/stock.py` to `.gitignore`.", "src/stock.py", False),
        ("Update `a.py`.", "pkg/a.py", False),
    ],
)
def test_a_step_that_changes_a_file_allows_it_and_a_mention_does_not(under, step, path, is_allowed):
    repo = under(
        {SUPERPOWERS: section(1, "- Create: `src/a.py`", f"**Steps**\n\n{step}\n\n{commit_step('feat: one')}")}
    )
    result = repo.write({"src/a.py": "a\n", path: "changed\n"}).staged("feat: one")
    assert [(f["path"], f["severity"]) for f in result.findings] == [(path, "warning" if is_allowed else "error")]


@pytest.mark.parametrize(
    ("closing", "errors"), [("", []), ("\n- Do not touch: any other file", ["scope src/stock.py"])]
)
def test_a_heading_allows_its_file_unless_the_list_is_closed(under, closing, errors):
    plan = section(1, "- Create: `a.py`" + closing, commit_step("feat: one")).replace("Part", "Mend stock.py")
    repo = under({SUPERPOWERS: plan}).write({"a.py": "a\n"}).stray()
    assert repo.staged("feat: one").found() == errors
    assert ("stock.py (optional, from a step)" in repo.onplan("show", "shop").out) == (not errors)
