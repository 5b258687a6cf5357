"""The model's forge: a bare repository with the pre-receive hook, and CI jobs that each make a fresh clone of it."""

from events import github
from git_work import NO_COMMIT, refspec
from repos import Repo, remove


class Forge:
    def __init__(self, first, make_ci_clone, has_hook_script):
        """Serve the branches of the repository `first`. `make_ci_clone(folder, branch)` makes a job's clone."""
        self.server = Repo(first.root.parent / "origin.git")
        first.git("clone", "-q", "--bare", "--template=", ".", str(self.server.root))
        rows = self.server.git("for-each-ref", "--format=%(refname:short) %(objectname)").splitlines()
        self.tips = dict(row.split() for row in rows)
        self._make_ci_clone = make_ci_clone
        self._has_hook_script = has_hook_script
        if has_hook_script:
            self.server.onplan("install", "--server").expect(0)

    def push(self, clone, branch, commit=None, is_forced=False):
        """Push the commit, by default HEAD, to the branch. Pre-push, the server and the push's job must pass it."""
        old, new = self.tips.get(branch, NO_COMMIT), commit or clone.head
        if old == new:
            return
        clone.after_fetches(lambda: clone.pre_push(branch, old, new)).expect(0)
        self.receive(clone, branch, new).expect(0)
        if new != NO_COMMIT:
            self.push_job(branch, old, is_forced).expect(0)

    def receive(self, clone, branch, commit):
        """Push past the clone's own hook, and return the server's answer."""
        if not self._has_hook_script and (answer := self._pre_receive(clone, branch, commit)).code:
            return answer
        answer = clone.run("git", "push", "-q", "--force", "--no-verify", "origin", refspec(branch, commit))
        if not answer.code:
            self._note_tip(branch, commit)
        return answer

    def set_branch(self, branch, commit):
        """Move or delete a branch on the server itself, where no hook runs."""
        self.server.git("update-ref", f"refs/heads/{branch}", commit)
        self._note_tip(branch, commit)

    def take_unguarded(self, clone, branch, commit):
        """Take a commit as a server without the hook would, so that CI gets to see it."""
        self.server.git("fetch", "-q", str(clone.root), "+" + refspec(branch, commit))
        self._note_tip(branch, commit)

    def push_job(self, branch, before, is_forced=False):
        """Return the result of `ci` on the push that has just moved the branch."""
        event = {"ref": f"refs/heads/{branch}", "before": before, "after": self.tips[branch], "forced": is_forced}
        return self._job("push", event, branch)

    def request_job(self, head, base, title):
        """Return the result of `ci` on a pull request of one branch into another."""
        ends = {end: {"ref": name, "sha": self.tips[name]} for end, name in (("head", head), ("base", base))}
        return self._job("pull_request", {"pull_request": {"title": title} | ends}, head)

    def _job(self, name, event, branch):
        folder = self.server.root.parent / "ci"
        remove(folder)
        clone = self._make_ci_clone(folder, branch)
        print(f"    ci: {name} of {branch}, in {clone.description}")
        return clone.after_fetches(
            lambda: github(clone, name, event, "--format", "text", CI="true"), may_lack_branches=True
        )

    def _pre_receive(self, clone, branch, commit):
        """Call the hook in this process. As in git's quarantine, it can read the new objects, and no ref has them."""
        line = f"{self.tips.get(branch, NO_COMMIT)} {commit} refs/heads/{branch}\n"
        variables = {"GIT_DIR": ".", "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(clone.root / ".git/objects")}
        return self.server.onplan("hook", "pre-receive", stdin=line, **variables)

    def _note_tip(self, branch, commit):
        if commit == NO_COMMIT:
            del self.tips[branch]
        else:
            self.tips[branch] = commit
