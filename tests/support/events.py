"""`onplan ci` under the events and variables of each provider."""

import json


def github(repo, name, event, *args, **env):
    path = repo.root.parent / "event.json"
    path.write_text(json.dumps({"repository": {"default_branch": "main"}} | event))
    variables = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(path)}
    return repo.onplan("ci", *args, **variables | env)


def gitlab(repo, **env):
    variables = {"GITLAB_CI": "true", "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_SHA": repo.git("rev-parse", "HEAD")}
    return repo.onplan("ci", "--format", "json", **variables | env)


def pull_request(base, head):
    return {"pull_request": {"base": {"sha": base, "ref": "main"}, "head": {"sha": head, "ref": "cart"}}}
