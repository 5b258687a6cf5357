"""A clone and a guarded server, with tasks that are each known by one letter."""

from events import github
from repos import LOG, LOG_TEXT, Repo, front_matter, numbered

SHARED = "src/shared.py"


def plan_path(task):
    return f"docs/plans/{task}.md"


def plans(tasks, **keys):
    """Task `a` creates src/a.py under the subject "Add a"."""
    return {plan_path(task): front_matter(f"Add {task}", create=f"src/{task}.py", **keys) for task in tasks}


class Clone(Repo):
    def work(self, task, *also):
        self.write({f"src/{task}.py": numbered(4, task)})
        for path in also:
            self.append(path, f"{task} = 1\n")
        return self.log_row(task) if (self.root / LOG).exists() else self

    def do(self, task, *also):
        return self.work(task, *also).land(f"Add {task}")

    def on(self, branch, start=None):
        self.git("switch", "-q", *(["-c", branch, start] if start else [branch]))
        return self

    def merge(self, branch):
        self.git("merge", "-q", "--no-ff", "--no-verify", "-m", f"Merge {branch}", branch)
        return self

    def squash(self, branch, title="A request"):
        """As GitHub does by default."""
        items = self.git("log", "--reverse", "--no-merges", "--format=* %B", f"HEAD..{branch}")
        self.git("merge", "-q", "--squash", branch)
        return self.land(f"{title} (#1)\n\n{items}")

    def push(self, *refspecs):
        """Past pre-push, to the server's hook."""
        return self.run("git", "push", "--no-verify", "origin", *refspecs)

    def request(self, head, into, *args):
        ends = {end: {"ref": ref, "sha": self.git("rev-parse", ref)} for end, ref in (("head", head), ("base", into))}
        return github(self, "pull_request", {"pull_request": ends}, "--format", "json", *args)

    def another(self, *options):
        server = self.root.parent / "origin.git"
        self.git("-C", str(server), "config", "uploadpack.allowFilter", "true")
        self.git("clone", "-q", *options, server.as_uri(), str(self.root.parent / "another"))
        return Clone(self.root.parent / "another")


def small_team(folder, files, config="preset: strict\n"):
    repo = Clone(folder / "repo").init()
    base = {".onplan.yaml": config, LOG: LOG_TEXT, ".gitattributes": f"{LOG} merge=union\n", SHARED: numbered(20)}
    repo.write(base | files).land("Start")
    repo.with_remote().onplan("install", "--server").expect(0)
    return repo
