"""The config that `init` fits to a repository."""

import pytest
import yaml

from repos import LOG, PLAN_PATH, numbered


def plan(count):
    task = '### Task {0}: Part\n\n**Files:**\n- Create: `part_{0}.py`\n\nRun `git commit -m "feat: part {0}"`.\n\n'
    return {"docs/plans/parts.md": "".join(map(task.format, range(count))), PLAN_PATH: None, LOG: None}


def fitted(repo, *words):
    repo.onplan("init").expect(0, *words)
    repo.land("Adopt onplan")
    return yaml.safe_load(repo.read(".onplan.yaml"))


def test_long_generated_and_data_files(make):
    long_files = dict.fromkeys(
        ["a.ipynb", "api/client.ts", "web/dist/a.js", "CHANGELOG.md", "src/old.py"], numbered(900)
    )
    repo = make(files=plan(1) | long_files | {".gitattributes": "client.ts linguist-generated=true\n*.py text\n"})
    limit = fitted(repo, "preset: relaxed", "already_over", "generated files", "To tighten")["line_limit"]
    assert limit == {
        "max": 500,
        "exclude": ["**/client.ts", "CHANGELOG.md", "**/*.ipynb", "web/dist/"],
        "already_over": "warn",
    }
    for path in long_files:
        repo.append(path)
    assert repo.staged("A small fix").expect(0).found("warning") == ["line-limit src/old.py", "subject"]


@pytest.mark.parametrize(("size", "limit", "level"), [(3, 500, None), (700, 800, None), (2500, 500, "warn")])
def test_the_limit_and_the_rules_follow_the_teams_habits(make, size, limit, level):
    repo = make(files=plan(31))
    for n in range(30):
        repo.write({f"part_{n}.py": numbered(size if n < 3 else 3, f"part{n}")}).land(f"feat: part {n}")
    repo.stray().land("Unplanned")
    config = fitted(repo, "would refuse 0 for a stray file, 0 otherwise")
    assert (config["line_limit"]["max"], config["rules"].get("line-limit")) == (limit, level)
    assert (config["rules"]["diff-stat"], config["rules"].get("subject")) == ("error", None)


def test_the_main_dialect_starts_strict_and_routine_work_gets_narrow_exemptions(make):
    repo = make(files={"src/old.py": numbered(900), "pkg/__init__.py": "version = 1\n"})
    routine = {
        "build(deps): bump left from 1.0 to 1.1": ["uv.lock", "pyproject.toml"],
        "chore(release): v1.2.0": ["pkg/__init__.py", "CHANGELOG.md"],
        "Note the new flag": ["CHANGELOG.md"],
    }
    for subject, paths in routine.items():
        repo.write(dict.fromkeys(paths, f"{subject}\n")).land(subject)
    repo.stray().land("Release the lock sooner")
    config = fitted(repo, "1 dependency bump, 1 release, 1 changelog commit")
    assert (config["preset"], config["line_limit"]) == ("strict", {"max": 500, "exclude": []})
    for subject, paths in routine.items():
        assert repo.write(dict.fromkeys(paths, "again\n")).staged(subject.replace("1.", "2.")).outcome == ("exempt",)
        assert repo.stray().staged(subject).kinds == ["unplanned"]
        repo.git("reset", "-q", "--hard")


def test_plans_that_were_deleted_when_done(make):
    repo = make(files={"todo/tasks/parts.md": plan(1)["docs/plans/parts.md"], PLAN_PATH: None})
    repo.write({"todo/tasks/parts.md": None}).land("Remove the finished plan")
    config = fitted(repo, "1 deleted plan in history")
    assert (config["preset"], config["plans"]) == ("relaxed", ["todo/tasks/"])


def test_a_long_history_with_no_plans_is_not_new(make):
    repo = make(None)
    repo.add_commits(20)
    assert fitted(repo)["preset"] == "relaxed"


def test_plans_that_git_ignores(make):
    repo = make(files={".gitignore": "build/\ndocs/plans/\n"})
    for command in ("init", "doctor"):
        repo.onplan(command).expect(0, f"git ignores the plan {PLAN_PATH}", "`docs/plans/` in .gitignore:2")
