"""A script can drive the daily loop from JSON alone."""

from repos import LOG, PLAN, TASK


def answer(repo, *args):
    result = repo.onplan(*args, "--format", "json")
    assert (result.json["version"], result.json["ok"]) == (1, result.code == 0)
    return result.json


def test_each_command_prints_only_json(make):
    repo = make(PLAN + "\n## Done when\n\n- `./gate` prints `ok` with 2 tests.\n", "gate: {run: sh ../gate}\n")
    assert [check["help"] for check in answer(repo, "doctor")["checks"] if check["state"] == "error"]
    started = answer(repo, "start", TASK)
    assert (started["task"]["files"][0]["path"], started["findings"]) == ("src/totals.py", [])
    first, second = answer(repo, "log"), answer(repo, "log")
    assert first["row"] in repo.read(LOG) and (first["added"], second["added"]) == (True, False)
    repo.write({"../gate": "echo '# pass 3'; printf ok"})
    failed = answer(repo, "gate")
    assert (failed["ok"], failed["tests"], failed["last_line"]) == (False, 3, "ok")
    assert answer(repo, "stop", "-m", "it has 3 tests")["commit"] == repo.git("rev-parse", "HEAD")
    assert answer(repo, "start", "--clear")["task"] is None


def test_a_refused_start(repo):
    repo.git("switch", "-q", "main")
    refused = answer(repo, "start", TASK)
    assert (refused["ok"], [finding["rule"] for finding in refused["findings"]]) == (False, ["branch"])
