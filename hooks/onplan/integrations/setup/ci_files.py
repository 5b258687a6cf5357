"""The CI jobs that `init` writes."""

import json
import os
from importlib.metadata import PackageNotFoundError, distribution

from onplan.base.disk import read_if_present
from onplan.base.encoding import decode
from onplan.base.errors import InputError, OnplanError
from onplan.base.text import regex
from onplan.git.repository import Repository
from onplan.integrations.setup.init_files import add_new
from onplan.syntax.safe_yaml import load_foreign

_GITHUB_FILE = ".github/workflows/onplan.yml"
_GITLAB_FILE = ".gitlab-ci.yml"
_GITLAB_JOB_FILE = ".gitlab/onplan.yml"
# For each provider, the files that its job may be written to, or included from.
FILES = {"github": [_GITHUB_FILE], "gitlab": [_GITLAB_FILE, _GITLAB_JOB_FILE]}
_GITHUB = """\
name: onplan
on: [push, pull_request, merge_group]
permissions:
  contents: read
jobs:
  onplan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "${{ONPLAN_SOURCE:?set it to what pip should install onplan from}}"
        env:
          ONPLAN_SOURCE: {source}
      - run: onplan ci
"""
# The project's default scripts, cache and services are meant for its own image, so the job takes only the defaults that
# pick and manage a runner. It keeps the project's variables, such as a proxy, except those that say how to clone.
_GITLAB = """\
onplan:{stage}
  image: python:3.12
  inherit:
    default: [tags, retry, interruptible]
  dependencies: []
  variables:
    GIT_STRATEGY: fetch
    GIT_SUBMODULE_STRATEGY: none
    GIT_DEPTH: 0{source}
  script:
    - git fetch origin "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
    - pip install "${{ONPLAN_SOURCE:?set it to what pip should install onplan from}}"
    - onplan ci --format gitlab --output gl-code-quality.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality.json
{rules}"""
_BOTH_PIPELINES = """\
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH
"""
# In a new file these rules are every job's, so that jobs added later are in the pipeline that decides a merge.
_WORKFLOW = f"workflow:\n{_BOTH_PIPELINES}    - if: $CI_COMMIT_TAG\n\n"
_STAGES = regex(r"(?m)^stages:.*(?:\n(?:[ \t#-].*)?$)*+")
_FOR_REQUESTS = regex(
    r"(?m)^[^#\n]*(?:== *[\"']merge_request_event|if: *[\"']?\$CI_MERGE_REQUEST_I?ID|[-\[] ?merge_requests)"
)


def installed_from() -> str | None:
    """Return what pip needs to install this onplan elsewhere, or None unless it came from a public git URL."""
    try:
        origin = json.loads(distribution("onplan").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return None
    url = origin.get("url", "")
    is_public = "vcs_info" in origin and url.startswith("https://") and "@" not in url
    return f"git+{url}@{origin['vcs_info']['commit_id']}" if is_public else None


def files_to_edit(repository: Repository) -> list[str]:
    """Return the project's GitLab file if our job is yet to be included in it. That edit is committed with the job."""
    has_job = os.path.exists(repository.path(_GITLAB_JOB_FILE))
    return [_GITLAB_FILE] if has_job and _GITLAB_JOB_FILE not in _text_of(repository, _GITLAB_FILE) else []


def add_ci(repository: Repository, provider: str, source: str | None) -> list[str]:
    """Write the provider's CI job, and return what was done. `source` is what the job gives pip to install onplan."""
    if source and "$" in source:
        raise OnplanError(f"the source {source} holds `$`, which CI would expand; use a CI variable")
    if provider == "github":
        value = json.dumps(source) if source else "${{ vars.ONPLAN_SOURCE }}"
        done = [add_new(repository, _GITHUB_FILE, _GITHUB.format(source=value))]
    else:
        done = _add_gitlab(repository, f"\n    ONPLAN_SOURCE: {json.dumps(source)}" if source else "")
    to_do = "to do: set the CI variable ONPLAN_SOURCE to what pip should install, such as git+URL@TAG"
    return done if source else [*done, to_do]


def _add_gitlab(repository: Repository, source: str) -> list[str]:
    """Write the GitLab job: as the whole CI file if there is none, else as a file to include.

    The job joins merge request pipelines only if the project has them already. That pipeline alone decides a merge, and
    jobs with no rules are not in it, so one that held only our job would hide the project's failing tests.
    """
    text = _text_of(repository, _GITLAB_FILE)
    if not os.path.lexists(repository.path(_GITLAB_FILE)) or "onplan ci" in text:
        whole = _WORKFLOW + _GITLAB.format(stage="", source=source, rules="")
        return [add_new(repository, _GITLAB_FILE, whole)]
    has_request_jobs = bool(_FOR_REQUESTS.search(text)) and "\nworkflow:" not in "\n" + text
    name = _stage(text)
    if name and not name.lstrip(".").isalpha():
        name = json.dumps(name)
    stage = f"\n  stage: {name}" if name else ""
    job = _GITLAB.format(stage=stage, source=source, rules=_BOTH_PIPELINES if has_request_jobs else "")
    done = [add_new(repository, _GITLAB_JOB_FILE, job)]
    if files_to_edit(repository):
        include = f"`include: [{{local: {_GITLAB_JOB_FILE}}}]`"
        done.append(f"to do: add {include} to {_GITLAB_FILE}; the job joins the pipelines you have")
    return done


def _text_of(repository: Repository, path: str) -> str:
    return decode(read_if_present(repository.path(path)) or b"")


def _stage(text: str) -> str | None:
    """Return the stage for our job, or None for the default, `test`.

    It must be one that the project has, or its whole CI file would be invalid.
    """
    if not (declared := _STAGES.search(text)):
        return ".pre" if "\ninclude:" in "\n" + text else None  # every project has this one
    try:
        top = load_foreign(declared[0])
    except InputError:
        return ".pre"
    stages = top["stages"] if isinstance(top, dict) and isinstance(top["stages"], list) else []
    return None if "test" in stages else next((name for name in stages if isinstance(name, str)), ".pre")
