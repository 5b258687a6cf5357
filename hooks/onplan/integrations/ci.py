"""What a CI job should check: the range, the branch, and the target whose config judges it."""

import json
from collections.abc import Mapping
from typing import Any

from onplan.base.disk import read_file
from onplan.base.errors import OnplanError, ShallowError
from onplan.git.ranges import merge_base
from onplan.git.repository import Repository, branch_name


class Job:
    def __init__(self, provider: str, default: str | None, branch: str | None = None) -> None:
        self.provider = provider
        self.default = default
        self.branch = branch
        self.tip: str | None = None  # None when there is nothing to check
        self.known: list[str] = []
        self.target: str | None = None
        self.merge_result: str | None = None

    @property
    def note(self) -> str:
        if not self.tip:
            return f"{self.provider}: the ref was deleted, or names no commit"
        span = f"{self.known[0][:10]}..{self.tip[:10]}" if self.known else f"all history up to {self.tip[:10]}"
        less = "".join(f", less {oid[:10]}" for oid in self.known[1:])
        return f"{self.provider}: range {span}{less}" + (f", on branch {self.branch}" if self.branch else "")


def find_job(repository: Repository, env: Mapping[str, str], base: str | None) -> Job:
    finder = _Finder(repository, env)
    if not base and env.get("GITHUB_ACTIONS") == "true":
        return finder.github()
    if not base and env.get("GITLAB_CI") == "true":
        return finder.gitlab()
    return finder.generic(base or env.get("PRE_COMMIT_FROM_REF"))


class _Finder:
    def __init__(self, repository: Repository, env: Mapping[str, str]) -> None:
        self.repository = repository
        self.env = env

    def github(self) -> Job:
        name, event = self.env.get("GITHUB_EVENT_NAME", ""), self._event()
        default = _text(event, "repository", "default_branch") or self.repository.default_branch()
        job = Job(f"GitHub {name}", default)
        if name in ("pull_request", "pull_request_target", "pull_request_review"):
            job.branch = _text(event, "pull_request", "head", "ref") or self.env.get("GITHUB_HEAD_REF")
            base, head = (_text(event, "pull_request", end, "sha") for end in ("base", "head"))
            into = _text(event, "pull_request", "base", "ref") or self.env.get("GITHUB_BASE_REF")
            self._request(job, base, head, into, self.env.get("GITHUB_SHA"))
        elif name == "merge_group":
            base, head, into = (_text(event, "merge_group", key) for key in ("base_sha", "head_sha", "base_ref"))
            self._request(job, base, head, branch_name(into), None)
        else:
            job.branch = branch_name(_text(event, "ref") if name == "push" else None) or branch_name(
                self.env.get("GITHUB_REF")
            )
            after = _text(event, "after") or self.env.get("GITHUB_SHA") or "HEAD"
            if event.get("deleted") is not True and after.strip("0"):
                self._push(job, _text(event, "before"), after, name == "push", event.get("forced") is True)
        return job

    def gitlab(self) -> Job:
        env = self.env
        default, tip = (
            env.get("CI_DEFAULT_BRANCH") or self.repository.default_branch(),
            env.get("CI_COMMIT_SHA") or "HEAD",
        )
        if base := env.get("CI_MERGE_REQUEST_DIFF_BASE_SHA"):
            job = Job("GitLab merge request", default, env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"))
            into = env.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
            self._request(job, base, env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or tip, into, tip)
            # The diff base may be long past; the config is the target's of today.
            if into in (None, default):
                target = env.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
                job.target = (target and self.repository.resolve(target)) or self._default_tip(job) or job.target
            return job
        job = Job("GitLab pipeline", default, env.get("CI_COMMIT_BRANCH"))
        fork_point = env.get("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA")
        self._push(
            job,
            env.get("CI_COMMIT_BEFORE_SHA"),
            tip,
            env.get("CI_PIPELINE_SOURCE", "push") == "push",
            False,
            fork_point,
        )
        return job

    def generic(self, base: str | None) -> Job:
        repository = self.repository
        job = Job("no CI provider" if not base else "given base", repository.default_branch(), repository.branch)
        job.tip = repository.require(self.env.get("PRE_COMMIT_TO_REF") or "HEAD")
        start = self._need(base, "base") if base else self._default_tip(job)
        fork_point = start and merge_base(repository, start, job.tip)
        if repository.is_shallow and (not fork_point or (fork_point == job.tip and not base)):
            raise ShallowError("it does not show where this branch left the default branch")
        if not start:
            raise OnplanError("cannot tell the range: no default branch was found. Pass --base REV.")
        job.known = [fork_point, start] if fork_point and fork_point != start else [start]
        is_past_base = base and (job.branch == job.default or not self._default_tip(job))
        job.target = start if is_past_base else self._default_tip(job)
        return job

    def _request(self, job: Job, base: str | None, head: str | None, into: str | None, merged: str | None) -> None:
        job.known, job.tip = [self._need(base, "base")], self._need(head, "head")
        job.target = job.known[0] if into in (None, job.default) else self._default_tip(job) or job.known[0]
        result = merged and self.repository.resolve(merged)
        parents = self.repository.objects.commit(result).parents if result else []
        if parents[1:] == [job.tip] and all(map(self.repository.resolve, parents)):
            job.merge_result = result
            job.known = list(dict.fromkeys([*job.known, parents[0]]))

    def _push(
        self, job: Job, before: str | None, after: str, is_push: bool, forced: bool, fork_point: str | None = None
    ) -> None:
        repository = self.repository
        if not repository.objects.identify(after):
            self._need(after, "pushed commit")
        job.tip = repository.resolve(after)
        if not job.tip:
            return
        before = before if before and before.strip("0") else None
        previous = before and repository.resolve(before)
        if job.branch and job.branch == job.default:
            # The default branch already holds the push, so only its earlier tip can bound it and give the config.
            if before and not previous and repository.is_shallow:
                self._need(before, "previous tip")
            earlier = [previous] if previous else [] if is_push else repository.objects.commit(job.tip).parents[:1]
            job.known = [self._need(oid, "parent") for oid in earlier]
            job.target = next(iter(job.known), None)
            return
        job.target = self._default_tip(job) or (fork_point and repository.resolve(fork_point)) or None
        if not job.target and repository.is_shallow:
            raise ShallowError(f"the default branch {job.default or ''} is not in it")
        if not job.target:
            raise OnplanError(
                f"the default branch {job.default or ''} is not in this clone: fetch it, or pass --base REV"
            )
        job.known = list(dict.fromkeys([*([previous] if previous and not forced else []), job.target]))

    def _default_tip(self, job: Job) -> str | None:
        return next(iter(self.repository.branch_tips(job.default or "")), None)

    def _need(self, name: str | None, role: str) -> str:
        if not name:
            raise OnplanError(f"the CI event does not give its {role} commit; pass --base REV")
        if self.repository.is_shallow and not self.repository.resolve(name):
            raise ShallowError(f"the {role} {name[:10]} is not in it")
        return self.repository.require(name, role)

    def _event(self) -> dict[str, Any]:
        path = self.env.get("GITHUB_EVENT_PATH")
        if not path:
            raise OnplanError("GITHUB_EVENT_PATH is not set, so the range is unknown; pass --base REV")
        try:
            event = json.loads(read_file(path))
        except (ValueError, RecursionError) as error:
            raise OnplanError(f"the GitHub event in {path} is not valid JSON: {error}") from None
        if not isinstance(event, dict):
            raise OnplanError(f"the GitHub event in {path} is not a JSON object")
        return event


def _text(data: object, *keys: str) -> str | None:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, str) and data else None
