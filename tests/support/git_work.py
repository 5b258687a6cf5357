"""What the team in team.py does with git and the forge. It knows nothing of the model's account."""

import json
from pathlib import Path

from repos import LOG

SHARED = "src/shared.py"


class GitWork:
    """For a class that has a `folder`, and in it a `repo` and its `server`."""

    def _commit(self, message):
        self.repo.git("add", "-A")
        self.repo.commit("-m", message).expect(0)

    def _tasks_added_by(self, commit):
        added = self.repo.git(
            "show", "--format=", "--name-only", "--no-renames", "--diff-filter=A", commit, "--", "src"
        )
        return {Path(path).stem for path in added.split("\n") if "_" not in path}

    def _holds_only(self, commit, tasks):
        """Whether it changes no other task's files, as a squash with a follow-up of an earlier task does."""
        paths = self.repo.git("show", "--format=", "--name-only", "--no-renames", commit).split("\n")
        return all(path in (LOG, SHARED) or Path(path).stem.partition("_")[0] in tasks for path in paths)

    def _settle_conflicts(self):
        """As a careful person would: the log gets both sides' changes, and a file that one side removed goes."""
        for path in filter(None, self.repo.git("diff", "--name-only", "--diff-filter=U").split("\n")):
            assert path != SHARED
            base, ours, theirs = (self.repo.run("git", "show", f":{n}:{path}").out.splitlines(True) for n in (1, 2, 3))
            rows = [row for row in ours if row in theirs or row not in base]
            rows += [row for row in theirs if row not in base and row not in ours]
            self.repo.write({path: "".join(rows) if path == LOG else None})
        self.repo.git("add", "-A")

    def _merge(self, branch, message, *options):
        if (merge := self.repo.run("git", "merge", *options, "-m", message, branch)).code:
            assert "CONFLICT" in merge.text, merge.text
            self._settle_conflicts()
            self._commit(message)

    def _rebase(self):
        step = self.repo.run("git", "rebase", "main")
        while step.code:
            assert "CONFLICT" in step.text, step.text
            self._settle_conflicts()
            step = self.repo.run("git", "rebase", "--continue", GIT_EDITOR="true")

    def _push(self, branch):
        before = self.server.run("git", "rev-parse", "-q", "--verify", branch).out.strip() or "0" * 40
        self.repo.run("git", "push", "--force", "origin", branch).expect(0)
        after = self.repo.git("rev-parse", branch)
        is_forced = bool(self.repo.run("git", "merge-base", "--is-ancestor", before, after).code)
        self._ci("push", {"ref": f"refs/heads/{branch}", "before": before, "after": after, "forced": is_forced}).expect(
            0
        )

    def request_verdict(self, branch, title):
        ends = {
            end: {"ref": ref, "sha": self.repo.git("rev-parse", ref)}
            for end, ref in (("base", "main"), ("head", branch))
        }
        return self._ci("pull_request", {"pull_request": {"title": title} | ends})

    def _ci(self, name, event):
        path = self.folder / "event.json"
        path.write_text(json.dumps(event | {"repository": {"default_branch": "main"}}))
        variables = {"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(path)}
        return self.repo.onplan("ci", "--format", "json", **variables)
