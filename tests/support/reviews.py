"""Plans that dictate code, and short ways to ask for a review."""

from repos import LOG, SUBJECT, planned_repo


def fenced(code, language="", introduction="Write this."):
    return f"\n{introduction}\n\n```{language}\n{code}```\n"


def edit(number, before, after):
    return fenced(before, introduction=f"**E{number}.** The lines") + fenced(after, introduction="become")


def plan_with(files, steps=""):
    return f"# Totals\n\n**Commit subject:** `{SUBJECT}`\n\n## Files\n\n{files}\n\n## Steps\n{steps}"


def repo_with(folder, plan, files=None, config=None):
    """A repository with no log, on the branch `cart`."""
    return planned_repo(folder / "repo", plan, config, {LOG: None} | (files or {}))


def review(repo, *args):
    return repo.onplan("review", *args, "--format", "json").expect(0).json


def only_task(repo, *args):
    [task] = review(repo, *args)["tasks"]
    return task


def to_read(part):
    """Each line to read as its sign and its text."""
    return [line["sign"] + line["text"] for line in part["to_read"]]


def notes(part):
    return [(note["kind"], note["path"], note["line"]) for note in part["notes"]]
