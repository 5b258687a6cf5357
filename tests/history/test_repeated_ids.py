"""Ids can repeat, within a plan and between subprojects. A task is still told from its namesake."""

import pytest

from repos import LOG, front_matter

RELAXED = "preset: relaxed\nrules: {once: error, diff-stat: error}\n"
PROJECTS = RELAXED + "plans: [api/docs/plans/, web/docs/plans/]\n"


def section(number, name):
    commit = f'```sh\ngit commit -m "feat: {name}"\n```'
    return f"### Task {number}: {name}\n\n**Files:**\n- Create: `{name}.py`\n\n{commit}\n\n"


@pytest.fixture
def phases(make):
    """Two tasks of one plan, both with the id shop/01-totals#1."""
    return make(f"# Plan\n\n## One\n\n{section(1, 'a')}## Two\n\n{section(1, 'b')}", RELAXED, {LOG: None})


@pytest.fixture
def projects(make):
    """Two plans, both with the id 01."""
    plans = {f"{name}/docs/plans/01.md": front_matter(f"{name}: begin", create="main.py") for name in ("api", "web")}
    return make(None, PROJECTS, plans | {LOG: None})


def test_a_squash_holds_both_tasks_of_one_number(phases):
    message = "Both (#7)\n\n* feat: a\n\n* feat: b"
    result = phases.check(phases.write({"a.py": "a\n", "b.py": "b\n"}).land(message))
    assert result.outcome == ("task",) and len(result.json["commits"][0]["tasks"]) == 2
    assert phases.write({"b.py": "again\n"}).staged("feat: b").outcome == ("task", "diff-stat b.py", "once")


def test_a_squash_is_held_to_both_plans_of_one_name(projects):
    message = "Both (#7)\n\n* api: begin\n\n* web: begin"
    assert projects.check(projects.write({"api/main.py": "a\n"}).land(message)).outcome == (
        "task",
        "diff-stat web/main.py",
    )
    projects.git("reset", "-q", "--soft", "HEAD~")
    assert projects.check(projects.write({"web/main.py": "w\n"}).land(message)).outcome == ("task",)


def test_the_started_task_is_the_one_that_was_named(projects):
    projects.onplan("start", "01").expect(2, "01 (api/docs/plans/01.md:1), 01 (web/docs/plans/01.md:1)")
    projects.onplan("start", "web/docs/plans/01.md").expect(0)
    assert projects.write({"web/main.py": "w\n"}).staged("Some work").outcome == ("task",)
    assert projects.write({"api/main.py": "a\n"}).staged("Some work").outcome == ("task", "scope api/main.py")


def test_starting_a_plan_takes_its_open_task_and_not_the_finished_namesake(phases):
    phases.write({"a.py": "a\n"}).land("feat: a")
    phases.onplan("start", "docs/plans/shop/01-totals.md").expect(0, "feat: b")
    assert phases.write({"b.py": "b\n"}).staged("Some work").outcome == ("task",)


def test_a_finished_task_does_not_end_the_wait_for_its_namesake(projects):
    after = front_matter("web: go on", create="more.py", depends_on="web/docs/plans/01.md")
    projects.write({"web/docs/plans/02.md": after}).land("Plan more")
    projects.write({"api/main.py": "a\n"}).land("api: begin")
    tasks = projects.onplan("status", "--format", "json").json["tasks"]
    assert [(task["state"], task["waits_for"]) for task in tasks] == [("done", []), ("open", []), ("open", ["01"])]


def test_a_reverted_plan_may_come_back_renumbered_with_its_work(make):
    repo = make(None, RELAXED, {LOG: None})
    repo.write({"docs/plans/p.md": f"# Plan\n\n{section(1, 'a')}{section(2, 'b')}", "a.py": "1\n"}).land("feat: a")
    repo.git("revert", "--no-edit", "HEAD")
    repo.write({"docs/plans/p.md": f"# Plan\n\n{section(1, 'b')}{section(2, 'a')}", "a.py": "2\n"})
    assert repo.staged("feat: a").outcome == ("task",)
