"""What a member of the model's team does with git in a clone. It knows nothing of the model's account.

Starting Python for each hook takes most of a history's time. So unless the hook scripts are installed, a clone calls
each hook's entry point in this process, with what git would give it, and then has git do the work.
"""

import re
import shlex

from repos import LOG, Repo
from uncached import same_without_cache

NO_COMMIT = "0" * 40
CLONE_OPTIONS = {
    "whole": [],
    "single-branch": ["--single-branch"],
    "shallow": ["--no-single-branch"],
    "shallow single-branch": ["--single-branch"],
    "treeless": ["--filter=tree:0"],
}
_MOST_FETCHES = 4


class Clone(Repo):
    """A clone of the server, of one of the kinds in `CLONE_OPTIONS`. Only a shallow one goes by `depth`."""

    def __init__(self, root, server, kind, branch, depth):
        super().__init__(root)
        self.server, self.kind, self.branch = server, kind, branch
        self.description = f"a {kind} clone" + (f" of depth {depth}" if "shallow" in kind else "")
        self.has_hook_scripts = False
        # Git honours --depth and --filter only for a URL, and a whole clone is made faster from a path.
        origin = ["--shared", str(server.root)] if kind == "whole" else [server.root.as_uri()]
        options = CLONE_OPTIONS[kind] + ([f"--depth={depth}"] if "shallow" in kind else [])
        server.git("clone", "-q", "--template=", "--branch", branch, *options, *origin, str(root))

    def onplan(self, *args, **options):
        if args[0] == "status" or args[:2] == ("hook", "commit-msg"):
            return same_without_cache(self, *args, **options)
        return super().onplan(*args, **options)

    def install_hook_scripts(self):
        self.onplan("install").expect(0)
        self.has_hook_scripts = True

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def switch(self, branch, start=None):
        """Check out the branch. With `start`, make it anew there."""
        if start:
            self.git("switch", "-q", "--no-track", "-C", branch, start)
        elif branch != self.branch:
            self.git("switch", "-q", branch)
        self.branch = branch
        return self

    def after_fetches(self, attempt, may_lack_branches=False):
        """Return the result of `attempt`, once this clone has run each fetch that onplan asks for.

        Only a shallow clone may be asked for one or, with `may_lack_branches`, a single-branch clone.
        """
        may_be_asked = "shallow" in self.kind or (may_lack_branches and "single-branch" in self.kind)
        result = attempt()
        for _ in range(_MOST_FETCHES if may_be_asked else 0):
            advice = re.search(r"onplan: error: .*?`git (fetch [^`]+)`", result.text)
            if not result.code or not advice:
                break
            print(f"    {self.root.name} is asked for: git {advice[1]}")
            self.git(*shlex.split(advice[1]))
            result = attempt()
        return result

    def commit_all(self, message):
        """Commit the work tree. The commit hook must pass it."""
        self.git("add", "-A")
        if self.has_hook_scripts:
            self.after_fetches(lambda: self.commit("-m", message)).expect(0)
            return
        self.write({".git/COMMIT_EDITMSG": message + "\n"})
        self.after_fetches(lambda: self.onplan("hook", "commit-msg", ".git/COMMIT_EDITMSG")).expect(0)
        self.git("commit", "-q", "-m", message)

    def merge(self, revision, message):
        """Make a merge commit. The commit hook must pass it."""
        # Git runs an installed hook itself, unless it stops at a conflict or the hook asks for a fetch.
        stop = [] if self.has_hook_scripts and "shallow" not in self.kind else ["--no-commit"]
        has_conflicts = self.apply("merge", "--no-ff", *stop, "-m", message, revision)
        if stop or has_conflicts:
            self.commit_all(message)

    def rebase(self, *arguments):
        has_conflicts = self.apply("rebase", *arguments)
        while has_conflicts:
            has_conflicts = self.apply("rebase", "--continue")

    def apply(self, *command):
        """Run a git command that may stop at conflicts, settle and stage those, and return True if there were any."""
        # A union merge can put a reverted task's row into the new commit. That is rightly refused.
        makes_own_commit = "rebase" in command or "--squash" in command
        self.write({".git/info/attributes": f"{LOG} merge=text\n" if makes_own_commit else None})
        result = self.run("git", *command, GIT_EDITOR="true")
        self.write({".git/info/attributes": None})
        if result.code:
            assert "CONFLICT" in result.text, result.text
            for path in self.git("diff", "--name-only", "--diff-filter=U").splitlines():
                self.write({path: self._settled(path)})
            self.git("add", "-A")
        return bool(result.code)

    def pre_push(self, branch, old, new):
        """Return the pre-push hook's answer to moving the server's branch from `old` to `new`. Nothing is pushed."""
        if self.has_hook_scripts:
            return self.run("git", "push", "--dry-run", "--force", "origin", refspec(branch, new))
        local = "(delete)" if new == NO_COMMIT else "HEAD"
        line = f"{local} {new} refs/heads/{branch} {old}\n"
        return self.onplan("hook", "pre-push", "origin", self.server.root, stdin=line)

    def _settled(self, path):
        """Return what a careful person makes of a conflict.

        The log gets both sides' changes, and a file that one side removed goes. Any other file is a task's, and
        follow-ups only add to it, so the longer side is the later one.
        """
        base, ours, theirs = (self.run("git", "show", f":{n}:{path}").out.splitlines(True) for n in (1, 2, 3))
        if path != LOG:
            return "".join(max(ours, theirs, key=len)) if ours and theirs else None
        kept = [row for row in ours if row in theirs or row not in base]
        return "".join(kept + [row for row in theirs if row not in base and row not in ours])


def refspec(branch, commit):
    """Return the refspec that sets a branch to the commit, or deletes it."""
    return f"{'' if commit == NO_COMMIT else commit}:refs/heads/{branch}"
