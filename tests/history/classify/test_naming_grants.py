"""Naming a task grants only its list, and what passes as planning is shown to the reviewer."""

import json

import pytest

from plans import GIVEN, GIVING, gsd
from repos import LOG, PLAN_PATH

NOTE = {"docs/plans/notes.md": "# Notes\n\n## Critical Files\n\n- `src/cart.py`\n"}
PHASE = ".planning/phases/01-cart/01-01-"
TASKS = "specs/001-cart/tasks.md"
CLOSED = "follow_ups: false\n"


def build(make, files, config="preset: strict\n"):
    return make(None, config, files | {LOG: None})


@pytest.mark.parametrize(("preset", "severity"), [("strict", "error"), ("relaxed", "warning")])
def test_a_notes_list_binds_where_every_commit_needs_a_task(make, preset, severity):
    repo = build(make, NOTE, f"preset: {preset}\n")
    assert ("only warns" in repo.onplan("show", "docs/plans/notes.md").out) == (severity == "warning")
    repo.onplan("start", "notes").expect(0)
    edit = {"cwd": str(repo.root), "tool_name": "Write", "tool_input": {"file_path": str(repo.root / "src/stock.py")}}
    assert bool(repo.onplan("hook", "agent", stdin=json.dumps(edit)).code) == (severity == "error")
    assert repo.stray().staged("Tidy\n\nPlan-Task: notes").found(severity) == ["scope src/stock.py"]


@pytest.mark.parametrize(("box", "severity"), [(" ", "warning"), ("x", "error")])
def test_so_does_a_ticked_tasks(make, box, severity):
    repo = build(make, {TASKS: f"- [{box}] T001 Change src/cart.py\n"})
    assert repo.stray().staged("T001: go").found(severity) == ["scope src/stock.py"]


@pytest.mark.parametrize(
    ("path", "plan", "finish", "message"),
    [
        (PHASE + "PLAN.md", gsd("[src/cart.py]"), {PHASE + "SUMMARY.md": "# Done\n"}, "fix(01-01): more"),
        (PHASE + "PLAN.md", gsd("[src/cart.py]"), {PHASE + "SUMMARY.md": "# Done\n"}, "More\n\nPlan-Task: 01-01"),
        (TASKS, "- [ ] T001 Change src/cart.py\n", None, "T001: more"),
        (
            "docs/plans/SHOP-1.md",
            "# It\n\n## Files to Modify\n\n- `src/cart.py`\n\n## Steps\n\n- [ ] Go\n",
            None,
            "SHOP-1 more",
        ),
    ],
    ids=["gsd", "gsd by trailer", "spec-kit", "plain"],
)
def test_without_follow_ups_a_summary_or_ticks_close_a_task(make, path, plan, finish, message):
    repo = build(make, {path: plan}, CLOSED)
    repo.append("src/cart.py").land(message)
    assert repo.append("src/cart.py").staged(message).findings == []
    repo.write(finish or {path: plan.replace("[ ]", "[x]")}).land(message)
    assert repo.append("src/cart.py").staged(message).expect(1, "turned off").outcome == ("follow-up", "subject")
    assert repo.check(repo.land(f"A request (#1)\n\n* {message}")).found() == ["subject"]


def test_a_closed_task_adds_nothing_to_an_open_one(make):
    repo = build(make, {TASKS: "- [x] T001 Change src/stock.py\n- [ ] T002 Change src/cart.py\n"}, CLOSED)
    result = repo.append("src/cart.py").stray().staged("T001 and T002")
    assert (result.json["commits"][0]["task"]["id"], result.found("warning")) == (
        "001-cart/tasks#T002",
        ["scope src/stock.py"],
    )


@pytest.mark.parametrize(
    ("folder", "strays"), [("", ["contracts/api.yaml", "run.py"]), ("specs/001-cart/", ["run.py"])]
)
def test_a_tools_records_are_its_own_files(make, folder, strays):
    repo = build(make, {folder + "tasks.md": "- [ ] T001 Change src/cart.py\n"}, f"plans: [{folder}tasks.md]\n")
    repo.append("src/cart.py").write({folder + name: "x\n" for name in ("research.md", "contracts/api.yaml", "run.py")})
    assert repo.staged("T001").found("warning") == [f"scope {folder}{path}" for path in strays]


def test_the_report_names_what_is_neither_a_plan_nor_a_given_file(make):
    repo = make(GIVING, files={GIVEN: "given\n"})
    others = ["docs/plans/CLAUDE.md", "docs/plans/notes.txt", *(f"docs/plans/run{n:02}.sh" for n in range(12))]
    repo.write(dict.fromkeys(others, "## Files\n\n- `src/cart.py`\n")).append(GIVEN).append(PLAN_PATH, "\nMore.\n")
    repo.log_row("nothing").land("Plan more")
    assert repo.check("main..").json["commits"][0]["beside_plans"] == others
    for name in ("text", "markdown"):
        repo.onplan("check", "main..", "--format", name).expect(0, "Other files that no rule checks", "run11.sh")


def test_and_a_script_among_a_tools_records(make):
    repo = build(make, {PHASE + "PLAN.md": gsd("[src/cart.py]")})
    repo.append("src/cart.py").write({".planning/STATE.md": "s\n", ".planning/run.sh": "true\n"}).land(
        "feat(01-01): go"
    )
    assert repo.check("HEAD").expect(0).json["commits"][0]["beside_plans"] == [".planning/run.sh"]
