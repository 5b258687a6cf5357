"""What a CI job should check, from what its provider says: the range, the branch, and where it is headed."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from onplan.base.disk import read_file
from onplan.base.errors import OnplanError, ShallowError
from onplan.change import Branches
from onplan.git.ranges import merge_base, walk
from onplan.git.repository import Repository, branch_name
from onplan.jobs.trust import Range, Target


class Job:
    def __init__(self, provider: str, default: str | None, branch: str | None = None) -> None:
        self.provider = provider
        self.default = default
        self.branch = branch
        self.tip: str | None = None  # None when there is nothing to check
        self.known: list[str] = []  # what bounds the range
        self.base: str | None = None  # the config's source where the default branch cannot be
        self.moved: dict[str, str | None] = {}  # the branch that the push moved, with where it stood
        self.into: str | None = None  # of a pull request, as the next two
        self.title: str | None = None
        self.merge_result: str | None = None
        self.remark = ""

    @property
    def note(self) -> str:
        if not self.tip:
            return f"{self.provider}: the ref was deleted, or names no commit"
        span = f"{self.known[0][:10]}..{self.tip[:10]}" if self.known else f"all history up to {self.tip[:10]}"
        less = "".join(f", less {oid[:10]}" for oid in self.known[1:])
        return (
            f"{self.provider}: range {span}{less}" + (f", on branch {self.branch}" if self.branch else "") + self.remark
        )

    def as_range(self, repository: Repository) -> Range:
        own_default = {name: tip for name, tip in repository.branches(None).items() if name == self.default}
        now = own_default | repository.shared_branches()
        # A branch that the push created held nothing before it; the default branch stands in, so it is not missing.
        stand_in = None if self.default in self.moved else now.get(self.default or "")
        moved = {name: tip or stand_in for name, tip in self.moved.items()}
        before = {name: tip for name, tip in (now | moved).items() if tip}
        targets = [Target(name, before[name]) for name in (self.default, self.into) if name and name in before]
        if self.base:
            targets.insert(self.default in before, Target("the base", self.base))

        def tips(name: str) -> list[str]:
            return [refs[name] for refs in (before, now) if name in refs]

        commits = walk(repository, [self.tip], self.known) if self.tip else []
        return Range(
            commits, Branches(self.branch, lambda: self.default, tips, self.into), targets, lambda: before, True
        )


def find_job(repository: Repository, env: Mapping[str, str], base: str | None, branch: str | None) -> Job:
    finder = _Finder(repository, env)
    if not base and env.get("GITHUB_ACTIONS") == "true":
        job = finder.github()
    elif not base and env.get("GITLAB_CI") == "true":
        job = finder.gitlab()
    else:
        job = finder.generic(base or env.get("PRE_COMMIT_FROM_REF"), branch or repository.branch)
    job.branch = branch or job.branch
    return job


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
            job.into = _text(event, "pull_request", "base", "ref") or self.env.get("GITHUB_BASE_REF")
            job.title = _text(event, "pull_request", "title")
            base, head = (_text(event, "pull_request", end, "sha") for end in ("base", "head"))
            number = str(event.get("number", ""))
            if head and number.isdecimal() and not self.repository.is_shallow and not self.repository.resolve(head):
                # Under pull_request_target the checkout is the base's, and a fork's head is on no branch here.
                fetch = f"git fetch origin refs/pull/{number}/head"
                raise OnplanError(f"the pull request's head {head} is not in this clone: run `{fetch}`")
            self._request(job, base, head, self.env.get("GITHUB_SHA"))
        elif name == "merge_group":
            base, head, into = (_text(event, "merge_group", key) for key in ("base_sha", "head_sha", "base_ref"))
            job.into = branch_name(into)
            self._request(job, base, head, None)
        else:
            pushed = _text(event, "ref") if name == "push" else None
            job.branch = branch_name(pushed) or branch_name(self.env.get("GITHUB_REF"))
            after = _text(event, "after") or self.env.get("GITHUB_SHA") or "HEAD"
            if event.get("deleted") is not True and after.strip("0"):
                self._push(job, _text(event, "before"), after, name == "push", event.get("forced") is True)
        return job

    def gitlab(self) -> Job:
        env = self.env
        default = env.get("CI_DEFAULT_BRANCH") or self.repository.default_branch()
        tip = env.get("CI_COMMIT_SHA") or "HEAD"
        if base := env.get("CI_MERGE_REQUEST_DIFF_BASE_SHA"):
            is_queue = env.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train"
            job = Job(
                "GitLab merge request", default, None if is_queue else env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
            )
            job.into, job.title = env.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), env.get("CI_MERGE_REQUEST_TITLE")
            self._request(job, base, env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or tip, tip)
            # The diff base may be long past.
            job.base = self.repository.resolve(env.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") or base) or job.base
            return job
        job = Job("GitLab pipeline", default, env.get("CI_COMMIT_BRANCH"))
        is_push = env.get("CI_PIPELINE_SOURCE", "push") == "push"
        self._push(
            job, env.get("CI_COMMIT_BEFORE_SHA"), tip, is_push, False, env.get("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA")
        )
        return job

    def generic(self, base: str | None, branch: str | None) -> Job:
        repository = self.repository
        job = Job("given base" if base else "no CI provider", repository.default_branch(), branch)
        job.tip = repository.require(self.env.get("PRE_COMMIT_TO_REF") or "HEAD")
        start = job.base = self._need(base, "base") if base else self._default_tip(job)
        fork_point = start and merge_base(repository, start, job.tip)
        if repository.is_shallow and (not fork_point or (fork_point == job.tip and not base)):
            raise ShallowError("it does not show where this branch left the default branch")
        if not start:
            raise OnplanError("cannot tell the range: no default branch was found. Pass --base REV.")
        is_by_default = not base or base.rpartition("/")[2] == job.default
        if fork_point == job.tip and (branch is None or (branch == job.default and is_by_default)):
            raise OnplanError(
                f"cannot tell the range: {base or job.default} already holds this commit, so it does not show what was "
                "pushed. Pass --base with the commit that the branch stood at before, such as the last one built."
            )
        job.known = [fork_point, start] if fork_point and fork_point != start else [start]
        job.moved = {branch: start} if branch and branch == job.default else {}
        return job

    def _request(self, job: Job, base: str | None, head: str | None, merged: str | None) -> None:
        job.base, job.tip = self._need(base, "base"), self._need(head, "head")
        job.known = [job.base]
        result = merged and self.repository.resolve(merged)
        parents = self.repository.objects.commit(result).parents if result else []
        if parents[1:] == [job.tip] and all(map(self.repository.resolve, parents)):
            job.merge_result = result
            job.known = list(dict.fromkeys([job.base, parents[0]]))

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
        if job.branch and job.branch == job.default:
            # The default branch already holds the push, so only its earlier tip can bound it.
            earlier = [before] if before else [] if is_push else repository.objects.commit(job.tip).parents[:1]
            job.known = [self._need(oid, "previous tip") for oid in earlier]
            job.moved = {job.branch: next(iter(job.known), None)}
            return
        previous = repository.resolve(before) if before else None
        job.moved = {job.branch: previous} if job.branch and is_push else {}
        if before and not previous:
            job.remark = f" (its previous tip is not in this clone; `git fetch origin {shlex.quote(before)}` brings it)"
        job.base = self._default_tip(job) or (fork_point and repository.resolve(fork_point)) or None
        if not job.base and repository.is_shallow:
            raise ShallowError(f"the default branch {job.default or ''} is not in it")
        if not job.base:
            fetch = shlex.quote(f"+refs/heads/{job.default}:refs/remotes/origin/{job.default}")
            raise OnplanError(
                f"the default branch {job.default} is not in this clone: run `git fetch origin {fetch}`"
                if job.default
                else "no default branch was found in this clone: fetch it, or pass --base REV"
            )
        job.known = list(dict.fromkeys([*([previous] if previous and not forced else []), job.base]))

    def _default_tip(self, job: Job) -> str | None:
        return next(iter(self.repository.branch_tips(job.default or "")), None)

    def _need(self, name: str | None, role: str) -> str:
        if not name:
            raise OnplanError(f"the CI event does not give its {role} commit; pass --base REV")
        if oid := self.repository.resolve(name):
            return oid
        branch = name.removeprefix("origin/")
        wanted = shlex.quote(f"+refs/heads/{branch}:refs/remotes/{name}" if branch != name else name)
        if self.repository.is_shallow:
            raise ShallowError(f"the {role} {name} is not in it")
        raise OnplanError(
            f"unknown {role} {name!r}: it is not in this clone. Run `git fetch origin {wanted}`, or pass --base REV."
        )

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
