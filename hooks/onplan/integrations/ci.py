"""Reads what a CI provider says about a job: its commits, its branch, and where it is headed."""

import json
from collections.abc import Mapping
from typing import Any

from onplan.base.disk import read_file
from onplan.base.errors import OnplanError, ShallowError
from onplan.base.shell_words import quoted
from onplan.change import first_of
from onplan.commit_graph import Placement
from onplan.git.refs import fetch_command
from onplan.git.repository import Repository, branch_name
from onplan.jobs.ranges import Job


def find_job(repository: Repository, env: Mapping[str, str], base: str | None, branch: str | None) -> Job:
    """Return the job that the environment describes. `base` and `branch` are the user's, and win over it."""
    finder = _Finder(repository, env)
    if not base and env.get("GITHUB_ACTIONS") == "true":
        job = finder.github()
    elif not base and env.get("GITLAB_CI") == "true":
        job = finder.gitlab()
    else:
        job = finder.generic(base or env.get("PRE_COMMIT_FROM_REF"), branch or repository.branch)
    return job._replace(placement=Placement(branch or job.placement.branch, job.placement.into))


def describe(job: Job) -> str:
    """Return the line of the report that says which commits the job judges."""
    if not job.tip:
        return f"{job.provider}: the ref was deleted, or names no commit"
    span = f"{job.known[0][:10]}..{job.tip[:10]}" if job.known else f"all history up to {job.tip[:10]}"
    less = "".join(f", less {oid[:10]}" for oid in job.known[1:])
    on_branch = f", on branch {job.placement.branch}" if job.placement.branch else ""
    return f"{job.provider}: range {span}{less}{on_branch}{job.remark}"


class _Finder:
    """Each public method reads one provider's job. The private ones add a job's commits, by its kind."""

    def __init__(self, repository: Repository, env: Mapping[str, str]) -> None:
        self._repository = repository
        self._env = env

    def github(self) -> Job:
        env = self._env
        name = env.get("GITHUB_EVENT_NAME", "")
        event = self._github_event()
        default = _text(event, "repository", "default_branch") or self._repository.default_branch()
        provider = f"GitHub {name}"
        if name in ("pull_request", "pull_request_target", "pull_request_review"):
            return self._github_request(provider, default, event)
        if name == "merge_group":
            base, head, into = (_text(event, "merge_group", key) for key in ("base_sha", "head_sha", "base_ref"))
            return self._request(Job(provider, default, Placement(into=branch_name(into))), base, head, None)
        pushed = _text(event, "ref") if name == "push" else None
        job = Job(provider, default, Placement(branch_name(pushed) or branch_name(env.get("GITHUB_REF"))))
        after = _text(event, "after") or env.get("GITHUB_SHA") or "HEAD"
        if event.get("deleted") is True or not after.strip("0"):
            return job
        is_forced = event.get("forced") is True
        return self._push(job, _text(event, "before"), after, is_push=name == "push", is_forced=is_forced)

    def gitlab(self) -> Job:
        env = self._env
        default = env.get("CI_DEFAULT_BRANCH") or self._repository.default_branch()
        tip = env.get("CI_COMMIT_SHA") or "HEAD"
        if not (base := env.get("CI_MERGE_REQUEST_DIFF_BASE_SHA")):
            job = Job("GitLab pipeline", default, Placement(env.get("CI_COMMIT_BRANCH")))
            is_push = env.get("CI_PIPELINE_SOURCE", "push") == "push"
            fork_point = env.get("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA")
            return self._push(job, env.get("CI_COMMIT_BEFORE_SHA"), tip, is_push=is_push, fork_point=fork_point)
        is_train = env.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train"
        branch = None if is_train else env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
        placement = Placement(branch, env.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"))
        job = Job("GitLab merge request", default, placement, title=env.get("CI_MERGE_REQUEST_TITLE"))
        job = self._request(job, base, env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or tip, tip)
        # The diff base may be long past.
        target_tip = self._repository.resolve(env.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") or base)
        return job._replace(base=target_tip or job.base)

    def generic(self, base: str | None, branch: str | None) -> Job:
        """Return the job of any other CI: the commits since `base`, or else since the default branch."""
        repository = self._repository
        default = repository.default_branch()
        tip = repository.require(self._env.get("PRE_COMMIT_TO_REF") or "HEAD")
        start = self._need(base, "base") if base else self._tip_of(default)
        fork_point = first_of(repository.merge_bases([start, tip])) if start else None
        if repository.is_shallow and (not fork_point or (fork_point == tip and not base)):
            raise ShallowError("it does not show where this branch left the default branch")
        if not start:
            raise OnplanError("cannot tell the range: no default branch was found. Pass --base REV.")
        if fork_point == tip:
            _require_own_branch(branch, base, default)
        known = [fork_point, start] if fork_point and fork_point != start else [start]
        moved = {branch: start} if branch and branch == default else {}
        provider = "given base" if base else "no CI provider"
        return Job(provider, default, Placement(branch), tip, known, start, moved, is_given=bool(base))

    def _github_request(self, provider: str, default: str | None, event: dict[str, Any]) -> Job:
        env, repository = self._env, self._repository
        branch = _text(event, "pull_request", "head", "ref") or env.get("GITHUB_HEAD_REF")
        into = _text(event, "pull_request", "base", "ref") or env.get("GITHUB_BASE_REF")
        base, head = (_text(event, "pull_request", end, "sha") for end in ("base", "head"))
        number = str(event.get("number", ""))
        if head and number.isdecimal() and not repository.is_shallow and not repository.resolve(head):
            # Under pull_request_target the checkout is the base's, and a fork's head is on no branch here.
            fetch = f"git fetch origin refs/pull/{number}/head"
            raise OnplanError(f"the pull request's head {head} is not in this clone: run `{fetch}`")
        job = Job(provider, default, Placement(branch, into), title=_text(event, "pull_request", "title"))
        return self._request(job, base, head, env.get("GITHUB_SHA"))

    def _request(self, job: Job, base: str | None, head: str | None, checked_out: str | None) -> Job:
        """Add the commits of a pull request. What is checked out may be the provider's trial merge of it."""
        base, tip = self._need(base, "base"), self._need(head, "head")
        job = job._replace(base=base, tip=tip, known=[base])
        merge = self._repository.resolve(checked_out) if checked_out else None
        parents = self._repository.objects.commit(merge).parents if merge else []
        if parents[1:] == [tip] and all(map(self._repository.resolve, parents)):
            return job._replace(merge_result=merge, known=list(dict.fromkeys([base, parents[0]])))
        return job

    def _push(
        self,
        job: Job,
        before: str | None,
        after: str,
        *,
        is_push: bool,
        is_forced: bool = False,
        fork_point: str | None = None,
    ) -> Job:
        """Add the commits of a push or, without `is_push`, of a scheduled or manual run."""
        repository = self._repository
        branch = job.placement.branch
        if not repository.objects.identify(after):
            self._need(after, "pushed commit")
        if not (tip := repository.resolve(after)):
            return job
        before = before if before and before.strip("0") else None
        if branch and branch == job.default:
            return self._push_to_default(job._replace(tip=tip), branch, before, is_push)
        previous = repository.resolve(before) if before else None
        if before and not previous:
            fetch = _fetch_by_name(before)
            job = job._replace(remark=f" (its previous tip is not in this clone; `{fetch}` brings it)")
        base = self._need_default(job.default, fork_point)
        known = [previous, base] if previous and previous != base and not is_forced else [base]
        return job._replace(tip=tip, known=known, base=base, moved={branch: previous} if branch and is_push else {})

    def _push_to_default(self, job: Job, branch: str, before: str | None, is_push: bool) -> Job:
        """Add the commits of a push to the default branch. That already holds them, so its earlier tip bounds them."""
        if not before and not is_push and job.tip:  # such a run takes the last commit
            before = first_of(self._repository.objects.commit(job.tip).parents)
        previous = self._need(before, "previous tip") if before else None
        return job._replace(known=[previous] if previous else [], moved={branch: previous})

    def _tip_of(self, branch: str | None) -> str | None:
        return next(iter(self._repository.branch_tips(branch)), None) if branch else None

    def _need_default(self, default: str | None, fork_point: str | None) -> str:
        """Return the default branch's tip, else the commit where the job's branch left it, or say what to fetch."""
        found = self._tip_of(default)
        if not found and fork_point:
            found = self._repository.resolve(fork_point)
        if found:
            return found
        if self._repository.is_shallow:
            raise ShallowError(f"the default branch {default or ''} is not in it")
        if not default:
            raise OnplanError("no default branch was found in this clone: fetch it, or pass --base REV")
        raise OnplanError(f"the default branch {default} is not in this clone: run `{fetch_command(default)}`")

    def _need(self, name: str | None, role: str) -> str:
        """Return the commit of that name, or raise an error that says how to get it."""
        if not name:
            raise OnplanError(f"the CI event does not give its {role} commit; pass --base REV")
        if oid := self._repository.resolve(name):
            return oid
        if self._repository.is_shallow:
            raise ShallowError(f"the {role} {name} is not in it")
        branch = name.removeprefix("origin/")
        fetch = fetch_command(branch) if branch != name else _fetch_by_name(name)
        raise OnplanError(f"unknown {role} {name!r}: it is not in this clone. Run `{fetch}`, or pass --base REV.")

    def _github_event(self) -> dict[str, Any]:
        path = self._env.get("GITHUB_EVENT_PATH")
        if not path:
            raise OnplanError("GITHUB_EVENT_PATH is not set, so the range is unknown; pass --base REV")
        try:
            event = json.loads(read_file(path))
        except (ValueError, RecursionError) as error:
            raise OnplanError(f"the GitHub event in {path} is not valid JSON: {error}") from None
        if not isinstance(event, dict):
            raise OnplanError(f"the GitHub event in {path} is not a JSON object")
        return event


def _require_own_branch(branch: str | None, base: str | None, default: str | None) -> None:
    """Refuse an empty range, which may hide what was pushed, unless it is of a branch with no commits of its own."""
    is_since_default = not base or base.rpartition("/")[2] == default
    if branch is None or (branch == default and is_since_default):
        raise OnplanError(
            f"cannot tell the range: {base or default} already holds this commit, so it does not show what was "
            "pushed. Pass --base with the commit that the branch stood at before, such as the last one built."
        )


def _fetch_by_name(name: str) -> str:
    return quoted("git", "fetch", "origin", *(["--"] if name.startswith("-") else []), name)


def _text(data: object, *keys: str) -> str | None:
    """Return the text at that path in a JSON value, or None if there is none."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, str) and data else None
