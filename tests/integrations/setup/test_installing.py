"""Installation that lasts. tests/tools has the same with the real runners and a real forge."""

import json
import tomllib

import pytest
import yaml

from events import github, pull_request
from repos import SUBJECT

STRICT = "preset: strict\n"
DISPATCHER = 'input=$(cat)\nfor each in hooks/pre-receive.d/*; do echo "$input" | "$each" || exit; done'


def refuses_a_stray(repo):
    repo.do_task().stray().git("add", "-A", "src", "docs")
    return "[scope] src/stock.py" in repo.commit("-m", SUBJECT).text


def test_installing_again_repairs_and_loses_no_hook(repo):
    for word in ("first", "second"):
        repo.script(".git/hooks/commit-msg", f"echo {word}")
        repo.onplan("install").expect(0)
    assert [repo.read(f".git/hooks/commit-msg.before-onplan{n}").split()[-1] for n in ("", ".1")] == ["second", "first"]
    hooks = repo.root / ".git/hooks"
    (hooks / "commit-msg").rename(hooks / "commit-msg.legacy")  # as a runner leaves it when it is taken out by hand
    repo.onplan("doctor").expect(1, "no commit-msg hook runs onplan")
    repo.onplan("install").expect(0)
    assert refuses_a_stray(repo)


def test_only_a_hook_that_changes_is_called_updated(repo):
    repo.onplan("install").expect(0)
    repo.append(".git/hooks/pre-push", "# a slip\n")
    lines = repo.onplan("install").expect(0).out.lower().splitlines()
    assert [line.rpartition("/")[2] for line in lines if line.startswith("onplan: updated")] == ["pre-push"]
    assert any(line.startswith("onplan: already installed") and line.endswith("commit-msg") for line in lines)


def test_the_server_hook_is_not_for_a_clone(repo):
    before = repo.snapshot()
    repo.onplan("install", "--server").expect(2, "bare")
    assert repo.snapshot() == before


def test_a_tracked_folder_gets_no_path_of_this_machine(repo):
    repo.git("config", "core.hooksPath", ".githooks")
    repo.onplan("install").expect(0, "tracked")
    assert "python=''\npackage=''" in repo.read(".githooks/commit-msg")
    assert repo.onplan("doctor").code == 0 and refuses_a_stray(repo)


def test_a_global_folder_acts_only_where_install_was_run(repo, tmp_path):
    other = repo.with_remote() and repo.clone()
    repo.git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    repo.onplan("install").expect(0, "act only in those")
    other.onplan("doctor").expect(1, "not switched on")
    assert (refuses_a_stray(repo), refuses_a_stray(other)) == (True, False)
    other.onplan("install").expect(0)
    repo.onplan("uninstall").expect(0, "they stay for the others")
    assert (refuses_a_stray(repo), refuses_a_stray(other)) == (False, True)


def test_huskys_files_get_lines_and_lose_them_again(make):
    ours = '#!/bin/sh\n. "$(dirname "$0")/_/husky.sh"\ncat > pushed\n'
    repo = make(files={".husky/pre-push": ours, ".husky/_/husky.sh": "\n"})
    repo.onplan("install").expect(0, "npx husky")
    repo.git("config", "core.hooksPath", ".husky")
    repo.onplan("install").expect(0, "already has")
    repo.onplan("doctor").expect(0, "through husky")
    repo.with_remote()
    repo.git("push", "origin", "cart:other")
    assert "refs/heads/other" in repo.read("pushed") and refuses_a_stray(repo)
    repo.onplan("uninstall").expect(0)
    assert repo.read(".husky/pre-push") == ours and not (repo.root / ".husky/commit-msg").exists()


LINT = {"commands": {"lint": {"run": "make lint"}}}
BLOCK_STYLE = "# Ours\ncommit-msg:\n   commands: # a\n      lint: {run: make lint}\npre-push:\n   parallel: true"


@pytest.mark.parametrize(
    ("name", "text", "load"),
    [
        ("lefthook.yml", BLOCK_STYLE, yaml.safe_load),
        (".config/lefthook.yaml", "commit-msg:\r\n  commands:\r\n    lint: {run: make lint}\r\n", yaml.safe_load),
        (".lefthook.json", json.dumps({"commit-msg": LINT}), json.loads),
        ("lefthook.toml", '[commit-msg.commands.lint]\nrun = "make lint"', tomllib.loads),
    ],
)
def test_lefthooks_config_gains_our_entries_once(make, name, text, load):
    repo = make(files={name: text})
    repo.onplan("init").expect(0, f"entry to {name}")
    repo.onplan("install").expect(0, "already has")
    settings = load(repo.read(name))
    assert settings["commit-msg"]["commands"].keys() == {"lint", "onplan"}
    assert settings["pre-push"]["scripts"] == {"onplan.sh": {"runner": "sh", "use_stdin": True}}
    repo.git("add", "-A")
    repo.commit("-m", "Adopt onplan").expect(0)
    repo.onplan("uninstall").expect(0, f"entries out of {name}")
    repo.onplan("doctor").expect(1, "Run `lefthook install`")


@pytest.mark.parametrize(("name", "text"), [("lefthook.yml", "{commit-msg: {}}\n"), ("lefthook.jsonc", "// a\n{}\n")])
def test_a_lefthook_config_that_cannot_take_lines_is_left_alone(make, name, text):
    repo = make(files={name: text})
    repo.onplan("install").expect(0, f"add this to {name}")
    assert repo.read(name) == text and refuses_a_stray(repo)


def test_preks_own_config(make):
    repo = make(files={"prek.toml": '[[repos]]\nrepo = "builtin"\nhooks = [{id = "check-yaml"}]\n'})
    repo.onplan("init").expect(0, "prek.toml")
    hooks = [hook["id"] for each in tomllib.loads(repo.read("prek.toml"))["repos"] for hook in each["hooks"]]
    assert hooks == ["check-yaml", "onplan", "onplan-push"]
    repo.write({"prek.toml": "[[repos"}).onplan("doctor").expect(1, "prek.toml: ")


def test_a_hook_that_a_forge_would_overwrite_is_moved_into_its_folder(make):
    repo = make(config=STRICT)
    server = repo.with_remote()
    server.script("hooks/pre-receive", DISPATCHER)
    server.onplan("install", "--server").expect(0)
    server.script("hooks/pre-receive.d/forge", "cat >/dev/null")
    server.onplan("doctor").expect(1, "pre-receive.d")
    server.onplan("install", "--server").expect(0, "pre-receive.d/onplan", "restored")
    assert server.onplan("doctor").code == 0 and "onplan" not in server.read("hooks/pre-receive")
    repo.stray().land("Unplanned")
    for ref in ("refs/pull/1/head", "refs/merge-requests/1/head"):
        repo.git("push", "origin", f"HEAD:{ref}")
    repo.run("git", "push", "origin", "HEAD:main").expect(1, "[subject]")
    server.onplan("uninstall").expect(0, "pre-receive.d/onplan")


def test_gitlab_runs_custom_hooks_and_shows_marked_lines(make):
    repo = make(config=STRICT)
    server = repo.with_remote()
    server.onplan("install", "--gitlab").expect(0, "custom_hooks/pre-receive.d/onplan")
    repo.stray().land("Unplanned")
    repo.git("push", "origin", "HEAD:refs/keep-around/1")
    for tip, code in ((repo.git("rev-parse", "HEAD"), 1), ("1" * 40, 2)):
        update = f"{repo.git('rev-parse', 'main')} {tip} refs/heads/main\n"
        result = server.run("custom_hooks/pre-receive.d/onplan", stdin=update, GL_PROTOCOL="web").expect(code, "error")
        assert all(line.startswith("GL-HOOK-ERR: ") for line in result.err.splitlines())


FOR_REQUESTS = '  rules:\n    - if: $CI_PIPELINE_SOURCE == "merge_request_event"\n'


@pytest.mark.parametrize(
    ("project", "stage", "has_rules"),
    [
        ("unit:\n  script: [make]\n", None, False),
        ("stages:\n  - check\n  - ship\nunit:\n  script: !reference [.a, script]\n", "check", False),
        ("stages: [build, test]\nunit:\n" + FOR_REQUESTS, None, True),
        ("include: [{local: all.yml}]\nworkflow:\n" + FOR_REQUESTS, ".pre", False),
    ],
)
def test_the_gitlab_job_joins_the_projects_own_pipelines_and_stages(make, project, stage, has_rules):
    repo = make(files={".gitlab-ci.yml": project})
    repo.onplan("init", "--ci").expect(0)
    job = yaml.safe_load(repo.read(".gitlab/onplan.yml"))["onplan"]
    assert (job.get("stage"), "rules" in job) == (stage, has_rules)


def test_a_forks_head_that_is_not_fetched(repo):
    event = pull_request(repo.git("rev-parse", "main"), "1" * 40) | {"number": 7}
    github(repo, "pull_request_target", event).expect(2, "git fetch origin refs/pull/7/head")


def test_the_daily_loop_is_offered_and_added_once(make):
    repo = make(files={"AGENTS.md": "# Ours"})
    repo.onplan("init", "--agent").expect(0, "--agents-md")
    assert repo.read("AGENTS.md") == "# Ours"
    for _ in range(2):
        repo.onplan("init", "--agents-md").expect(0, "AGENTS.md")
    assert repo.read("AGENTS.md").startswith("# Ours\n\n## Plans") and repo.read("AGENTS.md").count("## Plans") == 1


def test_the_gate_is_named_wherever_an_agent_reads_once_commits_need_it(repo):
    repo.onplan("init", "--agents-md").expect(0)
    assert "onplan gate" not in repo.read("AGENTS.md")
    repo.write({".onplan.yaml": "gate: {run: make test, required: true}\n"}).land("Require the gate")
    repo.onplan("start", "--next").expect(0, "run `onplan gate`, then `git commit`")
    for _ in range(2):
        repo.onplan("init", "--agents-md").expect(0)
    assert repo.read("AGENTS.md").count("onplan gate") == 1
    repo.write({"AGENTS.md": None}).onplan("init", "--agents-md").expect(0)
    assert "3. `onplan gate` must pass" in repo.read("AGENTS.md")


@pytest.mark.parametrize("project", [None, "", "default:\n  before_script: [npm ci]\n  tags: [big]\n"])
def test_the_gitlab_job_takes_only_the_defaults_that_pick_a_runner(make, project):
    repo = make(files={".gitlab-ci.yml": project})
    assert "inherit" not in repo.onplan("init", "--ci", "gitlab").expect(0).out
    job = yaml.safe_load(repo.read(".gitlab-ci.yml" if project is None else ".gitlab/onplan.yml"))["onplan"]
    assert job["inherit"] == {"default": ["tags", "retry", "interruptible"]} and job["dependencies"] == []
    assert job["variables"]["GIT_STRATEGY"] == "fetch"


def test_a_new_gitlab_file_allows_tags(repo):
    assert "CI_COMMIT_TAG" not in repo.onplan("init", "--ci", "gitlab").expect(0).out
    text = repo.read(".gitlab-ci.yml")
    assert {"if": "$CI_COMMIT_TAG"} in yaml.safe_load(text)["workflow"]["rules"]


def test_a_hook_in_gits_config_counts_only_where_git_runs_it(repo):
    repo.git("config", "hook.plans.command", "onplan hook commit-msg")
    repo.git("config", "hook.plans.event", "commit-msg")
    result = repo.onplan("doctor")
    if refuses_a_stray(repo):
        result.expect(0, "through hook.plans")
    else:
        result.expect(1, "only git 2.54 and later")
    repo.onplan("install").expect(0)
    repo.onplan("doctor").expect(0, "the commit-msg hook runs onplan")
    repo.onplan("uninstall").expect(0, "take hook.plans out of git's config")


def test_jj_is_said_to_run_no_hook(repo):
    repo.write({".jj/.gitignore": "/*\n"})
    for command in ("install", "doctor"):
        repo.onplan(command).expect(0, "jj runs no git hook")
    (repo.root / ".git").rename(repo.root / ".jj/git")  # as where jj keeps its git repository to itself
    repo.onplan("doctor", cwd="src").expect(2, "not a git repository", "jj runs no git hook")
