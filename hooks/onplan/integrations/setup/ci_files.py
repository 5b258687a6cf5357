"""The CI jobs that `init` writes."""

import json
import shlex
from importlib.metadata import PackageNotFoundError, distribution

from onplan.base.disk import read_if_present
from onplan.base.encoding import decode
from onplan.base.errors import InputError, OnplanError
from onplan.base.text import regex
from onplan.git.repository import Repository
from onplan.integrations.setup.init_files import add_new
from onplan.syntax.safe_yaml import load_foreign

_GITHUB = """\
name: onplan
on: [push, pull_request, merge_group]
permissions:
  contents: read
jobs:
  onplan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "${{ONPLAN_SOURCE:?set it to what pip should install onplan from}}"
        env:
          ONPLAN_SOURCE: {source}
      - run: onplan ci
"""
_GITLAB = """\
onplan:{stage}
  image: python:3.12
  variables:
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
_WORKFLOW = f"workflow:\n{_BOTH_PIPELINES}\n"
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


def add_ci(repository: Repository, provider: str, source: str | None) -> list[str]:
    """Write the provider's CI job, and return what was done. `source` is what the job gives pip to install onplan."""
    if source and "$" in source:
        raise OnplanError(f"the source {shlex.quote(source)} holds `$`, which CI would expand; use a CI variable")
    if provider == "github":
        value = json.dumps(source) if source else "${{ vars.ONPLAN_SOURCE }}"
        done = [add_new(repository, ".github/workflows/onplan.yml", _GITHUB.format(source=value))]
    else:
        done = _add_gitlab(repository, f"\n    ONPLAN_SOURCE: {json.dumps(source)}" if source else "")
    to_do = "to do: set the CI variable ONPLAN_SOURCE to what pip should install, such as git+URL@TAG"
    return done if source else [*done, to_do]


def _add_gitlab(repository: Repository, source: str) -> list[str]:
    """Write the GitLab job: as the whole CI file if there is none, else as a file to include.

    The job joins merge request pipelines only if the project has them already. That pipeline alone decides a merge, and
    jobs with no rules are not in it, so one that held only our job would hide the project's failing tests.
    """
    text = decode(read_if_present(repository.path(".gitlab-ci.yml")) or b"")
    if not text.strip() or "onplan ci" in text:
        return [add_new(repository, ".gitlab-ci.yml", _WORKFLOW + _GITLAB.format(stage="", source=source, rules=""))]
    has_request_jobs = bool(_FOR_REQUESTS.search(text)) and "\nworkflow:" not in "\n" + text
    name = _stage(text)
    stage = f"\n  stage: {name if name.lstrip('.').isalpha() else json.dumps(name)}" if name else ""
    job = _GITLAB.format(stage=stage, source=source, rules=_BOTH_PIPELINES if has_request_jobs else "")
    return [
        add_new(repository, ".gitlab/onplan.yml", job),
        "to do: add `include: [{local: .gitlab/onplan.yml}]` to .gitlab-ci.yml; the job joins the pipelines you have",
    ]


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
