"""The manifest's hooks, through the real pre-commit."""

import os
import shutil

import pytest
import yaml

from repos import LOG, LOG_TEXT, PROJECT, SUBJECT, Repo, numbered

MANIFEST = {hook["id"]: hook for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())}
ALL_STAGES = ("-t", "pre-commit", "-t", "commit-msg", "-t", "pre-push")


@pytest.fixture
def using(make):
    """The manifest's own entries, run from this environment so that no test waits for an install."""

    def build(*ids, stages=ALL_STAGES, files=None, **top):
        hooks = [MANIFEST[name] | {"language": "system"} for name in ids]
        config = yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}], **top})
        repo = make(files={".pre-commit-config.yaml": config} | (files or {}))
        repo.run("pre-commit", "install", *stages).expect(0)
        return repo

    return build


def test_the_manifest_is_valid(empty):
    empty.run("pre-commit", "validate-manifest", str(PROJECT / ".pre-commit-hooks.yaml")).expect(0)


def test_the_readmes_snippet_installs_from_git_and_guards(make, tmp_path):
    source = Repo(tmp_path / "source").init()
    shutil.copytree(PROJECT / "hooks", source.root / "hooks", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, source.root)
    blocks = (PROJECT / "README.md").read_text("utf-8").split("```")
    config = yaml.safe_load(next(block for block in blocks if "repos:" in block).removeprefix("yaml"))
    config["repos"][0] |= {"repo": str(source.root), "rev": source.land("Release")}
    repo = make(files={".pre-commit-config.yaml": yaml.safe_dump(config)})
    repo.run("pre-commit", "install").expect(0)
    repo.do_task().git("add", "-A")
    repo.stray().commit("-am", SUBJECT).expect(1, "src/stock.py", "`onplan explain scope`")
    # Nobody has installed the command itself here, so the refusal names the copy that pre-commit made.
    no_onplan = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("onplan", path=folder))
    refusal = repo.commit("-am", SUBJECT, PATH=no_onplan).expect(1).text
    command = refusal.partition("About this rule: `")[2].partition("`")[0]
    repo.run("sh", "-c", command, PATH=no_onplan).expect(0, "file list")
    repo.commit("-m", SUBJECT).expect(0)
    repo.commit("--amend", "--no-edit").expect(0)
    repo.onplan("doctor").expect(0, "through pre-commit")


def test_each_single_rule_hook_reports_its_own_rule(using):
    rules = ("subject", "scope", "log-row", "line-limit", "diff-stat")
    repo = using(*(f"plan-{rule}" for rule in rules), stages=("-t", "commit-msg"))
    repo.stray().write({"src/totals.py": numbered(501)}).git("add", "-A")
    parts = repo.commit("-m", SUBJECT + "!").expect(1).text.split("- hook id: ")[1:]
    assert [[rule for rule in rules if f"[{rule}]" in part] for part in parts] == [[rule] for rule in rules]


def test_uninstall_names_the_entries_that_still_run(using):
    repo = using("onplan", "plan-lint")
    result = repo.onplan("uninstall").expect(0, "take onplan, plan-lint out of .pre-commit-config.yaml")
    assert "no onplan hook" not in result.text


def test_a_top_level_files_pattern_does_not_hide_the_message(using):
    repo = using("onplan", exclude=".*")
    repo.do_task().git("add", "-A")
    repo.commit("-m", "Other").expect(1, "[subject]")
    repo.commit("-m", SUBJECT).expect(0)


def test_line_limit_and_lint_after_a_plain_install(using):
    repo = using("plan-line-limit", "plan-lint", stages=(), files={"legacy.py": numbered(700)})
    repo.run("pre-commit", "run", "--all-files").expect(0)
    repo.write({"a.py": numbered(501), "docs/plans/b.md": "Commit subject: b\n", "NOTES.md": "Commit subject: c\n"})
    repo.git("add", "-A")
    refused = repo.commit("-m", "Anything").expect(1, "a.py has 501 lines", "task b has no file list")
    assert "NOTES" not in refused.text
    repo.land("Past the hooks")
    repo.run("pre-commit", "run", "--all-files").expect(1, "a.py has 501 lines", "task b has no file list")
    repo.write({"a.py": numbered(500)}).run("pre-commit", "run", "plan-line-limit", "--all-files").expect(0)
    repo.append("legacy.py").run("pre-commit", "run", "plan-line-limit", "--all-files").expect(1, "700 to 701")


def test_the_push_and_ci_hooks(using):
    repo = using("onplan-push", "onplan-ci")
    repo.with_remote()
    repo.do_task().stray().land()
    repo.run("git", "push", "origin", "cart").expect(1, "src/stock.py")
    repo.run("pre-commit", "run", "--hook-stage", "manual", "--all-files").expect(1, "src/stock.py")
    repo.git("reset", "-q", "--hard", "main")
    repo.do_task().land()
    repo.run("git", "push", "origin", "cart").expect(0)
    repo.write({LOG: LOG_TEXT}).land("Drop the row")
    repo.run("git", "push", "origin", "cart").expect(1, "refused 1 of 1 commit")


def test_native_hooks_live_beside_pre_commit_in_either_order(using):
    repo = using("plan-lint")
    repo.onplan("install").expect(0, "is kept")
    repo.run("pre-commit", "install", *ALL_STAGES).expect(0)
    repo.onplan("install").expect(0, "already installed", "commit-msg.legacy")
    repo.do_task().git("add", "-A")
    repo.commit("-m", "Other").expect(1, "[subject]")
    repo.commit("-m", SUBJECT).expect(0)
    repo.onplan("uninstall").expect(0)
    repo.stray().commit("-am", "Other").expect(0)
