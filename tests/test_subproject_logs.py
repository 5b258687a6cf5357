"""A subproject that keeps its own log: every rule and command finds the same one."""

import pytest

from repos import LOG, LOG_TEXT, front_matter

API_LOG, WEB_LOG = f"api/{LOG}", f"web/{LOG}"
CONFIG = "plans: [api/docs/plans/, web/docs/plans/]\n"
PLANS = {
    "api/docs/plans/a.md": front_matter("api: begin", create="main.py"),
    "api/docs/plans/two.md": front_matter(["first", "second"], create="two.py"),
    "web/docs/plans/w.md": front_matter("web: begin", create="main.py"),
}


def row(task, result="done"):
    return f"| {task} | 2026-01-05 | {result} |\n"


@pytest.fixture
def repo(make):
    return make(None, CONFIG, PLANS | {API_LOG: LOG_TEXT, WEB_LOG: LOG_TEXT})


def test_the_row_belongs_in_the_subprojects_log(repo):
    repo.write({"api/main.py": "a\n"}).append(LOG, row("a"))
    assert repo.staged("api: begin").outcome == ("task", f"log-row {API_LOG}", f"scope {LOG}")
    repo.write({LOG: LOG_TEXT}).append(API_LOG, row("a"))
    assert repo.staged("api: begin").outcome == ("task",)


def test_a_task_of_two_commits_may_log_itself_in_the_first(repo):
    repo.write({"api/two.py": "1\n"}).append(API_LOG, row("two")).land("first")
    assert repo.append("api/two.py").staged("second").outcome == ("task",)


def test_no_kind_of_commit_loses_its_rows_or_logs_a_task_with_no_work(repo):
    assert repo.write({API_LOG: "# Log\n"}).staged("Tidy").outcome == ("planning", f"log-row {API_LOG}")
    assert repo.write({API_LOG: LOG_TEXT + row("a")}).staged("Tidy").outcome == ("planning", f"log-row {API_LOG}")
    assert repo.write({API_LOG: LOG_TEXT + row("a", "blocked")}).staged("Tidy").outcome == ("planning",)


def test_a_file_of_that_name_elsewhere_is_no_log(repo):
    assert repo.write({f"vendor/{LOG}": LOG_TEXT}).staged("Tidy").outcome == ("unplanned", "subject")


def test_a_squash_is_known_by_the_rows_of_two_logs(repo):
    repo.write({"api/main.py": "a\n", "web/main.py": "w\n"}).append(API_LOG, row("a")).append(WEB_LOG, row("w"))
    assert repo.check(repo.land("Both (#3)")).outcome == ("task",)
    assert repo.states() == {"a": "done", "two": "open", "w": "done"}


def test_a_revert_may_keep_the_row(repo):
    commit = repo.write({"api/main.py": "a\n"}).append(API_LOG, row("a")).land("api: begin")
    repo.write({"api/main.py": None})
    assert repo.staged(f"Take it back\n\nThis reverts commit {commit}.").outcome == ("revert",)


def test_a_merge_keeps_the_rows_of_both_sides(repo):
    repo.write({"api/main.py": "a\n"}).append(API_LOG, row("a")).land("api: begin")
    repo.git("switch", "-q", "main")
    repo.write({"api/two.py": "1\n"}).append(API_LOG, row("two")).land("first")
    repo.run("git", "merge", "cart").expect(1, "CONFLICT")
    assert repo.write({API_LOG: LOG_TEXT + row("two")}).staged("Merge").outcome == ("merge", f"log-row {API_LOG}")
    assert repo.append(API_LOG, row("a")).staged("Merge").findings == []


def test_stop_writes_to_it(repo):
    repo.onplan("stop", "a", "-m", "no database").expect(0)
    assert (repo.read(LOG), "no database" in repo.read(API_LOG)) == (LOG_TEXT, True)
    assert repo.check("HEAD").outcome == ("planning",) and repo.states()["a"] == "stopped"


def test_its_row_stands_for_a_dependency_whose_plan_is_gone(repo):
    repo.write({"api/main.py": "a\n"}).append(API_LOG, row("a")).land("api: begin")
    later = front_matter("api: go on", create="more.py", depends_on="a")
    assert repo.write({"api/docs/plans/a.md": None, "api/docs/plans/b.md": later}).staged("Plan").outcome == (
        "planning",
    )
    repo.land("Plan")
    assert repo.write({"api/more.py": "m\n"}).append(API_LOG, row("b")).staged("api: go on").outcome == ("task",)


def test_new_gives_a_plan_there_a_log_row(make):
    repo = make(None, CONFIG, {LOG: None, API_LOG: LOG_TEXT})
    for project in ("api", "web"):
        repo.onplan("new", f"{project}/docs/plans/n", "--create", f"{project}/n.py").expect(0)
    assert ["Log row" in repo.read(f"{project}/docs/plans/n.md") for project in ("api", "web")] == [True, False]
