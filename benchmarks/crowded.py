"""Repositories with very many of one thing, each with the command whose cost depends on that.

Every function builds its repository for a count, unless it is there already, and returns the `Command`.
"""

from command import Command
from repos import LOG, LOG_HEAD, Commit, build, git, plan, row, shared_source, source, subject, task_id

CONFIG = {".onplan.yaml": "version: 1\nexempt: [{paths: [VERSION]}]\n"}
START = Commit("Start", CONFIG | {"docs/plans/first.md": plan(0, 0)})
ZEROS = "0" * 40


def built(root, commits):
    return root if root.exists() else build(root, commits)


def small_plan(n, fields="", extra=""):
    return f"# Step {n}\n\n**Commit subject:** `{subject(n)}`\n{fields}\n## Files\n\n- Create: `{source(n)}`\n{extra}"


def plans(count, **options):
    return {f"docs/plans/{task_id(n)}.md": small_plan(n, **options) for n in range(count)}


def pushing(root, prefix):
    """Return the pre-push hook for the refs with the prefix, to a remote that has just the first commit."""
    git(root, "update-ref", "refs/remotes/origin/main", git(root, "rev-list", "--max-parents=0", "main").strip())
    refs = git(root, "for-each-ref", "--format=%(refname) %(objectname)", prefix).splitlines()
    lines = "".join(f"{ref} {ref.split()[0]} {ZEROS}\n" for ref in refs)
    return Command(root, "onplan", "hook", "pre-push", "origin", stdin=lines)


def releases(count, prefix):
    yield START
    for n in range(5 * count):
        yield Commit(f"Release {n}", {"VERSION": f"{n}\n"}, ref=f"{prefix}{n // 5}", parents=[n])


def pushed_tags(root, count):
    return pushing(built(root, releases(count, "refs/tags/v")), "refs/tags")


def pushed_branches(root, count):
    return pushing(built(root, releases(count, "refs/heads/release/")), "refs/heads/release")


def merged_branches(root, count):
    """Each branch starts at the first commit, and the remote has it already."""

    def commits():
        yield START
        for n in range(count):
            files = {f"docs/plans/note{n}.txt": "x\n"}
            yield Commit(f"Note {n}", files, ref=f"refs/remotes/origin/t{n}", parents=[0])
            yield Commit(f"Merge t{n}", files, parents=[2 * n, 2 * n + 1])

    return pushing(built(root, commits()), "refs/heads/main")


def same_subject(root, count):
    commits = [START, *(Commit("chore: raise the version", {"VERSION": f"{n}\n"}) for n in range(count))]
    root = built(root, commits)
    git(root, "update-ref", "refs/remotes/origin/main", f"HEAD~{count}")
    return Command(root, "onplan", "check", "origin/main..HEAD")


def finished(root, count):
    """Return a repository with that many finished tasks, and a tenth as many open ones."""

    def commits():
        yield Commit("Start", CONFIG | plans(count + count // 10))
        yield from (Commit(subject(n), {source(n): "x = 1\n"}) for n in range(count))

    return built(root.with_name(f"finished-{count}"), commits())


def status(root, count):
    return Command(finished(root, count), "onplan", "status")


def lint(root, count):
    return Command(finished(root, count), "onplan", "lint")


def done(root, count):
    return Command(finished(root, count), "onplan", "done", "docs/plans", status=1)


def review(root, count):
    return Command(finished(root, count), "onplan", "review", f"HEAD~{count}..HEAD")


def audit(root, count):
    return Command(finished(root, count), "onplan", "audit", f"HEAD~{count}..HEAD")


def missing_paths(root, count):
    """Each plan is to modify a file that is not there, in a tree of ten files for each plan."""
    files = {f"lib/part{n % 50}/unit_{n}.py": "x\n" for n in range(10 * count)}
    drafts = {f"docs/plans/{n}.md": small_plan(n, extra=f"- Modify: `lib/gone/unit_{n}.py`\n") for n in range(count)}
    return Command(built(root, [Commit("Start", CONFIG | files | drafts)]), "onplan", "lint")


def squash_with_rows(root, count):
    message = "All (#1)\n\n" + "".join(f"* {subject(n)}\n\n" for n in range(count))
    files = {source(n): "x\n" for n in range(count)} | {LOG: LOG_HEAD + "".join(map(row, range(count)))}
    commits = [Commit("Start", CONFIG | plans(count) | {LOG: LOG_HEAD}), Commit(message, files)]
    return Command(built(root, commits), "onplan", "check", "HEAD")


def newest_first(root, count, fields=""):
    """A hundred tasks each put their row at the top of a long log."""

    def commits():
        rows = "".join(row(50_000 + n) for n in range(count))
        yield Commit("Start", CONFIG | plans(100, fields=fields) | {LOG: LOG_HEAD + rows})
        for n in range(100):
            rows = row(n) + rows
            yield Commit(subject(n), {source(n): "x\n", LOG: LOG_HEAD + rows})

    return Command(built(root, commits()), "onplan", "check", "HEAD~100..HEAD")


def met_by_a_row(root, count):
    return newest_first(root, count, f"**Depends on:** `{task_id(50_000)}`\n")


def unplanned(root, count):
    """No commit names a task, and each resembles one of the open tasks."""

    def commits():
        yield Commit("Start", {".onplan.yaml": "version: 1\npreset: relaxed\n"} | plans(count // 10))
        yield from (Commit(f"Tidy part {n}", {shared_source(n): f"x = {n}\n"}) for n in range(count))

    return Command(built(root, commits()), "onplan", "check", f"HEAD~{count}..HEAD")


def strays(root, count):
    """One commit has that many files which its task does not list, half of them tests."""
    config = {".onplan.yaml": "version: 1\nstrays: {companions: warn}\n"}
    others = [f"{'tests/test' if n % 2 else 'lib/unit'}_{n}.py" for n in range(count)]
    commits = [
        Commit("Start", config | plans(1) | dict.fromkeys(others, "x = 1\n")),
        Commit(subject(0), dict.fromkeys([source(0), *others], "x = 2\n")),
    ]
    return Command(built(root, commits), "onplan", "check", "HEAD", status=1)


def parallel_tasks(root, count):
    """Each task of a spec-kit plan is marked as parallel. There are ten plans."""
    tasks = {
        f"specs/{spec:03}-part/tasks.md": "# Tasks\n\n"
        + "".join(f"- [ ] T{n:04} [P] Write src/part{spec}/unit_{n}.py\n" for n in range(count // 10))
        for spec in range(10)
    }
    config = {".onplan.yaml": "version: 1\nplans: [specs/]\n"}
    return Command(built(root, [Commit("Start", config | tasks)]), "onplan", "lint")


def boxes(root, count):
    """Return a repository with a Kiro spec of that many boxes. Its last commit does the work of half of them."""

    def spec(ticked):
        lines = (f"- [{'x' if n < ticked else ' '}] {n + 1}. Write part {n}\n  - It adds one\n" for n in range(count))
        return {".kiro/specs/parts/tasks.md": "# Implementation Plan\n\n" + "".join(lines)}

    config = {".onplan.yaml": "version: 1\npreset: relaxed\nplans: [.kiro/specs/]\n"}
    commits = [Commit("Start", config | spec(0)), Commit("Write the parts", spec(count // 2) | {source(0): "x = 1\n"})]
    return built(root.with_name(f"boxes-{count}"), commits)


def boxes_in(*arguments, status=0):
    def on_boxes(root, count):
        return Command(boxes(root, count), "onplan", *arguments, status=status)

    return on_boxes


def worktrees(root, count):
    """Each worktree has a commit of its own task, out of ten times as many."""
    if not root.exists():
        commits = [Commit("Start", CONFIG | plans(10 * count))]
        commits += (Commit(subject(n), {source(n): "x\n"}, f"refs/heads/w{n}", [0]) for n in range(count))
        build(root, commits)
        for n in range(count):
            git(root, "worktree", "add", "-q", "--no-checkout", f"{root}.worktrees/{n}", f"w{n}")
    return Command(root, "onplan", "status")


# Each with the smaller of its two counts.
CROWDED = {
    "tags in one push, of five commits each": (pushed_tags, 160),
    "branches in one push, of five commits each": (pushed_branches, 80),
    "merges in one push, of branches that the server has": (merged_branches, 40),
    "commits that share a subject, in `check`": (same_subject, 200),
    "unplanned commits beside open tasks, in `check`": (unplanned, 200),
    "tasks in one squash, each with its row": (squash_with_rows, 200),
    "strays in one commit": (strays, 500),
    "rows in a log, newest first, over 100 commits": (newest_first, 1_000),
    "such rows, where one meets each task's dependency": (met_by_a_row, 1_000),
    "finished tasks, in `status`": (status, 200),
    "finished tasks, in `lint`": (lint, 200),
    "finished tasks, in `done`": (done, 200),
    "finished tasks, in `review`": (review, 200),
    "finished tasks, in `audit`": (audit, 200),
    "plans with a missing path, and ten files for each, in `lint`": (missing_paths, 100),
    "parallel tasks, in `lint`": (parallel_tasks, 200),
    "boxes in one list, half of them ticked at once, in `check`": (boxes_in("check", "HEAD"), 200),
    "such boxes, in `status`": (boxes_in("status"), 200),
    "such boxes, in `lint`": (boxes_in("lint"), 200),
    "such boxes, in `done`": (boxes_in("done", ".kiro/specs", status=1), 200),
    "such boxes, in `review`": (boxes_in("review", "HEAD~1..HEAD"), 200),
    "worktrees, and ten tasks for each, in `status`": (worktrees, 5),
}
