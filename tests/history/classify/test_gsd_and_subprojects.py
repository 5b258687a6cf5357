import pytest

from repos import LOG, LOG_TEXT, PLAN, PLAN_PATH, TASK, Repo, numbered

RELAXED = "preset: relaxed\nplans: [.planning/, .gsd/, shop/.planning/]\n"
SLICE = ".gsd/milestones/{}/slices/S02/tasks/T03-{}.md"


def gsd(*paths, more=""):
    return f"---\nfiles_modified: [{', '.join(paths)}]\n{more}---\n<objective>\nTotals\n</objective>\n"


def gsd2(path):
    return f"# T03: Totals\n\n## Inputs\n\n- `src/stock.py`\n\n## Expected Output\n\n- ``{path}`` — totals\n"


@pytest.fixture
def with_files(make):
    return lambda files: make(config=RELAXED, files={PLAN_PATH: None, LOG: None} | files)


@pytest.mark.parametrize(
    ("path", "scope"),
    [
        *((f"phases/{n}-a/{n}-01-PLAN.md", f"{n}-01") for n in ("04.2.1", "12A.1", "P0.3")),
        ("phases/02.01-a/02.01-01-PLAN.md", "2.1-1"),
        ("milestones/v1.2-phases/07-a/07-01-PLAN.md", "07-01"),
        *(("quick/260301-abc-a/260301-abc-PLAN.md", s) for s in ("quick-260301-abc", "260301-abc", "quick/abc")),
        ("quick/260301-abc-a/PLAN.md", "quick-260301-abc-01"),
        ("quick/003-a/003-PLAN.md", "quick-3"),
    ],
)
def test_each_kind_of_plan_is_named_by_its_scope(with_files, path, scope):
    repo = with_files({f".planning/{path}": gsd("src/cart.py")})
    assert repo.append("src/cart.py").stray().staged(f"fix({scope}): a").outcome == ("task", "scope src/stock.py")


def test_a_quick_task_in_loose_markdown(with_files):
    repo = with_files({".planning/quick/3-a/3-PLAN.md": "# Totals\n\n**File:** `src/cart.py`\n"})
    assert repo.append("src/cart.py").stray().staged("fix(quick-3): a").outcome == ("task", "scope src/stock.py")


@pytest.mark.parametrize("message", ["feat(S02/T03): a", "feat(M002/S02/T03): a", "feat: a\n\nGSD-Task: S02/T03"])
def test_gsd_2_names_the_task_of_the_milestone_under_way(with_files, message):
    done = {SLICE.format("M001", "PLAN"): gsd2("src/stock.py"), SLICE.format("M001", "SUMMARY"): "# Done\n"}
    repo = with_files(done | {SLICE.format("M002-x1y2", "PLAN"): gsd2("src/cart.py")})
    assert repo.stray().write({".gsd/STATE.md": "a\n"}).staged(message).outcome == ("task", "scope src/stock.py")
    repo.git("restore", "--staged", "--worktree", "src")
    repo.append("src/cart.py").land(message)
    assert repo.states()["milestones/M002-x1y2/slices/S02/tasks/T03-PLAN"] == "done"


@pytest.mark.parametrize("entry", ["``src/cart.py` — `total()` reads src/stock.py`", "`src/cart.py — totals`"])
def test_gsd_2_wraps_a_whole_entry_in_code_marks(with_files, entry):
    repo = with_files({SLICE.format("M001", "PLAN"): f"# T03\n\n## Expected Output\n\n- {entry}\n"})
    assert repo.append("src/cart.py").stray().staged("feat(S02/T03): a").outcome == ("task", "scope src/stock.py")


def test_a_live_plan_beats_an_archived_one(with_files):
    plans = {"milestones/v1-phases/02-old": "src/stock.py", "phases/02-new": "src/cart.py"}
    repo = with_files({f".planning/{folder}/02-01-PLAN.md": gsd(path) for folder, path in plans.items()})
    for message in ("feat(02-01): a", "A\n\nPlan-Task: 02-01"):
        assert repo.stray().staged(message).found() == ["scope src/stock.py"]


def test_records_may_be_moved_but_only_planned_files_deleted(with_files):
    records = {f".planning/{name}": f"# {name}\n" for name in ("todos/a.md", "STATE.md", ".continue-here.md")}
    repo = with_files(records | {".planning/01-01-PLAN.md": gsd("src/cart.py", more="files_deleted: [src/stock.py]\n")})
    repo.write(dict.fromkeys([*records, "src/stock.py"]) | {".planning/done/a.md": "All new words.\n"})
    assert repo.staged("feat(01-01): a").found() == ["scope .planning/STATE.md"]


def test_paths_and_records_are_a_subprojects_first(with_files):
    plan = gsd("src/cart.py", "src/new.py", "NEWS.md", "ci/job.yml", "../top.txt")
    repo = with_files({"shop/.planning/01-01-PLAN.md": plan, "shop/src/cart.py": "a\n", "ci/job.yml": "a\n"})
    ours = ["shop/src/cart.py", "shop/src/new.py", "shop/NEWS.md", "ci/job.yml", "top.txt", "shop/.planning/STATE.md"]
    assert repo.write({path: path for path in ours}).staged("feat(01-01): a").findings == []
    result = repo.append("src/cart.py").write({"src/new.py": "b\n"}).staged("feat(01-01): a")
    assert result.found() == ["scope src/cart.py", "scope src/new.py"]


def test_a_bare_name_in_a_subproject(with_files):
    repo = with_files({"shop/.planning/01-01-PLAN.md": gsd("main.py"), "shop/lib/main.py": "a\n"})
    assert repo.append("shop/lib/main.py").staged("feat(01-01): a").findings == []


def test_each_subproject_keeps_its_own_log_and_given_files(make):
    plan = PLAN + "- Copy, from `docs/plans/shop/files/`: `tests/t.py`\n- Do not touch: `src/stock.py`\n"
    own = {PLAN_PATH: plan, LOG: LOG_TEXT, "src/cart.py": numbered(10), "docs/plans/shop/files/tests/t.py": "t\n"}
    files = {f"api/{path}": text for path, text in own.items()} | {f"web/{LOG}": LOG_TEXT, PLAN_PATH: None, LOG: None}
    repo = make(config="plans: [api/docs/plans/, web/docs/plans/]\n", files=files)
    repo.append("api/src/cart.py").write({"api/src/totals.py": "a\n", "api/tests/t.py": "t\n"})
    assert f"log-row api/{LOG}" in repo.staged().found()
    repo.onplan("log", TASK).expect(0, f"api/{LOG}")
    assert repo.staged().findings == []


def test_init_finds_a_subprojects_log(empty):
    empty.write({f"api/{PLAN_PATH}": PLAN, f"api/{LOG}": LOG_TEXT}).land("Start")
    empty.onplan("init", "-y").expect(0)
    assert f"log: {{path: api/{LOG}}}" in empty.read(".onplan.yaml")


def test_a_path_in_a_submodule_stands_for_its_pointer(make, tmp_path):
    library = Repo(tmp_path / "library").init()
    library.write({"core.py": "a\n"}).land("Start")
    repo = make(PLAN + "- Create: `vendor/library/src/new.py` (+3)\n")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor/library")
    repo.land("Add the library")
    assert repo.do_task().staged().found() == ["diff-stat vendor/library"]
    repo.git("-C", "vendor/library", "commit", "-q", "--allow-empty", "-m", "Change it")
    assert repo.staged().findings == []
