"""The script of action.yml, run as a runner does, in a workspace that git takes for another user's."""

import json
import os
import sys

import pytest
import yaml

from events import pull_request
from repos import PROJECT, Repo

SCRIPT = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
# As setup-python's Python in a container, it starts only if its library can be found. It spares the test pip's work.
PYTHON = f"""\
case ":$LD_LIBRARY_PATH:" in *":TOOLS/lib:"*) ;; *) echo "libpython was not found" >&2; exit 127 ;; esac
case "$3" in
    venv) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
    pip) [ -z "$COMMENT_TOKEN$GITHUB_TOKEN" ] ;;
    *) git -C "$OTHER" status >/dev/null 2>&1 && echo "another folder is trusted"
       echo "name: $(git config user.name)"
       exec "{sys.executable}" "$@" ;;
esac"""


def run_action(repo, name, event, **env):
    outside = Repo(repo.root.parent)
    python = outside.script("tools/bin/python", PYTHON.replace("TOOLS", str(outside.root / "tools")))
    outside.write(
        {"step.sh": SCRIPT, "temp/event.json": json.dumps({"repository": {"default_branch": "main"}} | event)}
    )
    other = Repo(outside.root / "other").init()
    env = dict.fromkeys(("BASE", "PLANS_FROM", "FORMAT", "OUTPUT", "FORK_REQUEST", "COMMENT_TOKEN"), "") | env
    env |= {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": name, "GITHUB_ACTION_PATH": str(PROJECT), "PYTHON": python}
    env |= {"RUNNER_TEMP": str(outside.root / "temp"), "GITHUB_EVENT_PATH": str(outside.root / "temp/event.json")}
    env |= {"OTHER": str(other.root), "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    result = repo.run("bash", "--noprofile", "--norc", "-eo", "pipefail", str(outside.root / "step.sh"), **env)
    repo.run("git", "status", **env).expect(128, "safe.directory")
    assert "another folder is trusted" not in result.text
    return result


@pytest.mark.parametrize(
    ("config", "variable", "value"),
    [
        (".gitconfig", "UNUSED", ""),
        (".config/git/config", "UNUSED", ""),
        ("xdg/git/config", "XDG_CONFIG_HOME", "xdg"),
        ("own-config", "GIT_CONFIG_GLOBAL", "own-config"),
    ],
)
def test_only_the_workspace_is_trusted_and_the_users_config_still_counts(repo, tmp_path, config, variable, value):
    Repo(tmp_path).write({config: "[user]\nname = Runner\n"})
    event = pull_request(repo.git("rev-parse", "main"), repo.do_task().stray().land())
    result = run_action(repo, "pull_request", event, **{variable: str(tmp_path / value)})
    result.expect(1, "name: Runner", "::error file=src/stock.py")
    assert (tmp_path / config).read_text() == "[user]\nname = Runner\n"


def test_a_forks_head_is_fetched_into_such_a_workspace(repo, tmp_path):
    server = repo.with_remote()
    event = pull_request(repo.git("rev-parse", "main"), repo.do_task().land()) | {"number": 7}
    repo.git("push", "origin", "HEAD:refs/pull/7/head")
    repo.git("config", "--global", "safe.directory", os.path.realpath(server.root))
    run_action(server.clone("--no-local"), "pull_request_target", event, FORK_REQUEST="7").expect(0, "ok: 1 commit")


def test_the_comment_is_asked_for_only_with_its_token(repo):
    event = pull_request(repo.git("rev-parse", "main"), repo.do_task().land())
    event["pull_request"]["number"] = 7
    run_action(repo, "pull_request", event, COMMENT_TOKEN="secret").expect(0, "GITHUB_API_URL is not set")
