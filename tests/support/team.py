"""A team at work on real repositories, as a state machine: a clone with the hooks, and a guarded server.

Every move is honest, and must pass at the commit hook, pre-push, the server and `ci`. The model keeps its own account
of which tasks are done. At the end, one departure is planted in the same history, and must be refused.
"""

import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from departures import DEPARTURES, plan_path, source, subject
from git_work import SHARED, GitWork
from repos import LOG, LOG_TEXT, Repo, front_matter, numbered

CONFIG = 'preset: strict\ntopic_branches: ["topic/*"]\n'
TICKET = "SHOP-"
MAIN, WORK = "main", "work"
choices = st.integers(0, 23)
sides = st.sampled_from([WORK, WORK, MAIN])


class Line:
    """What the model knows of a branch."""

    def __init__(self):
        self.plans = {}  # each task's front matter
        self.done, self.stopped, self.reverted = set(), set(), set()
        self.touched = set()  # tasks changed since main and the work branch last met

    def take(self, other, tasks):
        for task in tasks:
            for own, theirs in (
                (self.done, other.done),
                (self.stopped, other.stopped),
                (self.reverted, other.reverted),
            ):
                own.add(task) if task in theirs else own.discard(task)
            self.plans.pop(task, None)
            self.plans |= {task: other.plans[task]} if task in other.plans else {}


class Team(GitWork, RuleBasedStateMachine):
    seen: ClassVar = Counter()  # how often each move was made, over all histories

    @initialize(union=st.booleans(), departure=st.sampled_from(list(DEPARTURES)), place=choices)
    def begin(self, union, departure, place):
        self.folder = Path(tempfile.mkdtemp(dir=Path.home()))
        self.repo = repo = Repo(self.folder / "repo").init()
        self.lines = {MAIN: Line(), WORK: Line()}
        self.departure, self.place, self.count, self.requests = departure, place, 0, 0
        self.backported, self.is_sound = set(), False
        files = {".onplan.yaml": CONFIG, LOG: LOG_TEXT, SHARED: numbered(490), "src/bystander.py": numbered(5, "by")}
        repo.write(files | {".gitattributes": f"{LOG} merge=union\n" if union else None})
        for n in range(3):
            self._write_plan(self.lines[MAIN], branch="milestone" if n == 2 else None)
        repo.land("Start")
        self.server = repo.with_remote()
        repo.git("switch", "-q", "-c", "release")
        repo.write({"docs/plans/release-notes.md": "Only fixes.\n"}).land("Open the release branch")
        repo.git("push", "-q", "origin", "release")
        self.server.onplan("install", "--server").expect(0)
        repo.onplan("install").expect(0)
        self._new_work_branch()
        self.is_sound = True

    # The moves

    @rule(side=sides, dependency=choices, has_branch=st.booleans())
    def plan(self, side, dependency, has_branch):
        with self._move("plan", side) as line:
            needed = _pick(sorted(line.done - self._other(side).touched), dependency) if dependency % 2 else None
            task = self._write_plan(line, "milestone" if has_branch else None, needed)
            self.can_squash &= side == MAIN
            self._commit(f"Plan {task}")

    @rule(which=choices)
    def amend(self, which):
        """The amendment lands on main first, as a refusal would ask."""
        if task := _pick(self._free(MAIN, self.lines[MAIN].plans), which):
            with self._move("amend", MAIN) as line:
                extra = f"src/{task}_more_{len(line.plans[task].get('optional', []))}.py"
                line.plans[task] = line.plans[task] | {"optional": [*line.plans[task].get("optional", []), extra]}
                self.repo.write({plan_path(task): front_matter(subject(task), **line.plans[task])})
                line.stopped.discard(task)
                line.touched.add(task)
                self._commit(f"Amend the plan of {task}")

    @rule(side=sides, which=choices)
    def task(self, side, which):
        if not self.ready(side, self.lines[side].plans.keys() - self.lines[side].reverted):
            self.plan(MAIN, which, has_branch=False)
            if side == WORK:
                self.catch_up(by_rebase=which % 2)
        self._carry_out("task", side, self.lines[side].plans.keys() - self.lines[side].reverted, which)

    @rule(side=sides, which=choices)
    def redo(self, side, which):
        if not self.lines[side].reverted:
            self.revert(side, which, "git")
        self._carry_out("redo", side, self.lines[side].reverted, which)

    @rule(which=choices)
    def follow_up(self, which):
        if task := self._a_done_task(WORK, which):
            with self._move("follow-up", WORK) as line:
                self.repo.append(source(task), f"fix_{self._next()} = 1\n")
                line.touched.add(task)
                self._commit(f"Mend what review found ({self.count})\n\nPlan-Task: {task}")

    @rule(which=choices)
    def stop(self, which):
        if task := _pick(self._free(WORK, self.lines[WORK].plans.keys() - self.lines[WORK].done), which):
            with self._move("stop", WORK) as line:
                self.repo.onplan("stop", task, "-m", f"obstacle {self._next()}").expect(0)
                line.stopped.add(task)
                line.touched.add(task)

    @rule(side=sides, which=choices, wording=st.sampled_from(["git", "title", "conventional"]))
    def revert(self, side, which, wording):
        if not (task := self._a_done_task(side, which)):
            return
        commit = self._commit_that_added(side, task)
        undone = self._tasks_added_by(commit)
        needed = {plan.get("depends_on") for line in self.lines.values() for plan in line.plans.values()}
        changed = self.repo.git("show", "--format=", commit).split("\n")
        has_more = any("stopped" in row or (row.startswith("+fix_") and len(undone) > 1) for row in changed)
        if (
            undone & needed
            or undone != set(self._free(side, undone))
            or has_more
            or not self._holds_only(commit, undone)
        ):
            return
        with self._move("revert", side) as line:
            title = self.repo.git("log", "-1", "--format=%s", commit)
            self.repo.run("git", "revert", "--no-commit", commit)
            self._settle_conflicts()
            messages = {
                "git": f'Revert "{title}"\n\nThis reverts commit {commit}.',
                "title": f'Revert "{title}"',
                "conventional": f"revert: {title}",
            }
            self._commit(messages[wording])
            self.can_squash &= side == MAIN or (wording != "conventional" and not undone & self.lines[MAIN].done)
            line.done -= undone
            line.reverted |= undone
            line.touched |= undone

    @rule(by_rebase=st.booleans())
    def catch_up(self, by_rebase):
        """The work branch is rebased onto main, or merges it."""
        if self.repo.git("rev-list", f"{self.work}..main"):
            by_rebase &= not self.repo.git("rev-list", "--merges", f"main..{self.work}")
            with self._move("rebase" if by_rebase else "merge main", WORK) as line:
                self._rebase() if by_rebase else self._merge("main", "Merge main")
                line.take(self.lines[MAIN], self.lines[MAIN].touched)
                self.lines[MAIN].touched = set()

    @precondition(lambda self: self.lines[WORK].touched)
    @rule()
    def push(self):
        with self._move("push", WORK):
            self._push(self.work)

    @rule(how=st.sampled_from(["merge", "listed squash", "title-only squash"]), which=choices)
    def land(self, how, which):
        """A pull request, merged as a forge would: on the server's side of the commit hook."""
        if not self.lines[WORK].touched or which % 3 == 0:
            self.task(WORK, which)
        self.push()
        self.requests += 1
        title = f"Request {self.requests}"
        warnings = [
            f["help"] for f in self.request_verdict(self.work, title).expect(0).findings if "squash" in f["message"]
        ]
        if how == "title-only squash" and warnings:
            title, how = (warnings[0].split('"', 1)[1][:-2], how) if '"' in warnings[0] else (title, "merge")
        has_work = self.repo.git("diff", "--name-only", f"main...{self.work}", "--", "src")
        how = "merge" if not has_work or (how == "listed squash" and not self.can_squash) else how
        with self._move(how, MAIN) as line:
            if how == "merge":
                self._merge(self.work, f"Merge pull request #{self.requests} from us/{self.work}\n\n{title}", "--no-ff")
            else:
                body = self.repo.git("log", "--reverse", "--no-merges", "--format=* %B", f"main..{self.work}")
                self.repo.run("git", "merge", "--squash", self.work)
                self._settle_conflicts()
                self.repo.land(f"{title} (#{self.requests})" + (f"\n\n{body}" if how == "listed squash" else ""))
            line.take(self.lines[WORK], self.lines[WORK].touched)
            if (
                how != "merge"
            ):  # a stop from before a squashed commit and its revert is all that the squash shows of them
                line.stopped |= self._shown_stopped() & line.reverted & self.lines[WORK].touched
        self._new_work_branch()

    @rule(which=choices, option=st.sampled_from([["-x"], []]))
    def backport(self, which, option):
        commit = self._commit_that_added(MAIN, self._a_done_task(MAIN, which))
        tasks = self._tasks_added_by(commit)
        if tasks & self.backported or not self._holds_only(commit, tasks):
            return
        self.is_sound = False
        self.repo.git("switch", "-q", "release")
        if self.repo.run("git", "cherry-pick", *option, commit).code:
            self._settle_conflicts()
            self.repo.run("git", "cherry-pick", "--continue", GIT_EDITOR="true").expect(0)
        assert self.repo.check("HEAD").outcome == ("backport",)
        self._push("release")
        self.backported |= tasks
        self.seen["backport"] += 1
        self.is_sound = True

    @rule(which=choices, is_deleted=st.booleans())
    def archive(self, which, is_deleted):
        if task := self._a_done_task(MAIN, which):
            with self._move("archive", MAIN) as line:
                copy = {} if is_deleted else {f"docs/archive/{task}.md": self.repo.read(plan_path(task))}
                self.repo.write({plan_path(task): None} | copy)
                del line.plans[task]
                line.done.discard(task)
                line.touched.add(task)
                self._commit(f"Archive {task}")

    @rule()
    def plain_plan(self):
        """A plan of no fixed form, and a commit that names it by its ticket."""
        with self._move("plain plan", MAIN):
            ticket, path = f"{TICKET}{self._next()}", f"src/free_{self.count}.py"
            self.repo.write({f"docs/plans/{ticket}.md": f"# Notes\n\n## Files to Create\n\n- `{path}`\n"})
            self._commit(f"Plan {ticket}")
            self.repo.write({path: numbered(3, f"free_{self.count}")})
            self._commit(f"Write it ({ticket})")

    def teardown(self):
        if getattr(self, "is_sound", False):
            self.repo.git("switch", "-q", "-c", "topic/planted", self.work)
            name = self.departure if DEPARTURES[self.departure](self) else "a stray in a new commit"
            assert name == self.departure or DEPARTURES[name](self)
            self.repo.run("git", "push", "--no-verify", "origin", "HEAD").expect(1, "error [", "hook declined")
            self.request_verdict("topic/planted", "Planted").expect(1)
            self.seen[name] += 1
            self.seen["histories"] += 1
            shutil.rmtree(self.folder)

    # Their parts

    @contextmanager
    def _move(self, name, side):
        self.is_sound = False
        self.repo.git("switch", "-q", "main" if side == MAIN else self.work)
        yield self.lines[side]
        if side == MAIN:
            self._push("main")
        self._check_status(self.lines[side], name)
        self.seen[name] += 1
        self.is_sound = True

    def _check_status(self, line, move):
        expected = {
            task: "done" if task in line.done else "stopped" if task in line.stopped else "open" for task in line.plans
        }
        states = self.repo.states()
        assert states == expected | {task: "done" for task in states if task.startswith(TICKET)}, move
        assert line.done == {task for task in line.plans if (self.repo.root / source(task)).exists()}, (
            "the model is wrong"
        )

    def _shown_stopped(self):
        return {task for task, state in self.repo.states().items() if state == "stopped"}

    def _a_done_task(self, side, which):
        if not self._free(side, self.lines[side].done):
            self.task(side, which)
        return _pick(self._free(side, self.lines[side].done), which)

    def _next(self):
        self.count += 1
        return self.count

    def _other(self, side):
        return self.lines[MAIN if side == WORK else WORK]

    def _free(self, side, tasks):
        """Those that nobody is changing on the other branch."""
        return sorted(set(tasks) & self.lines[side].plans.keys() - self._other(side).touched)

    def _write_plan(self, line, branch, dependency=None):
        task = f"t{self._next()}"
        keys = {"create": source(task), "modify": SHARED, "branch": branch, "depends_on": dependency}
        line.plans[task] = {key: value for key, value in keys.items() if value}
        line.touched.add(task)
        self.repo.write({plan_path(task): front_matter(subject(task), **line.plans[task])})
        return task

    def ready(self, side, tasks):
        line = self.lines[side]
        tasks = self._free(side, set(tasks) - line.done)
        return [task for task in tasks if side == WORK or "branch" not in line.plans[task]]

    def do_work(self, task, plan):
        own_line = f"item_{int(task[1:]) * 3 % 490} = "
        files = {path: numbered(4, path.replace("/", "_")) for path in [source(task), *plan.get("optional", [])]}
        self.repo.write(files | {SHARED: self.repo.read(SHARED).replace(own_line, own_line + "1 + ")})
        self.repo.append(LOG, f"| {task} | day {self._next()} | done |\n")

    def _carry_out(self, name, side, tasks, which):
        if task := _pick(self.ready(side, tasks), which):
            with self._move(name, side) as line:
                self.do_work(task, line.plans[task])
                self._commit(subject(task))
                line.done.add(task)
                line.touched.add(task)
                line.stopped.discard(task)
                line.reverted.discard(task)

    def _commit_that_added(self, side, task):
        tip = "main" if side == MAIN else self.work
        return self.repo.git(
            "log", "-1", "--topo-order", "--no-renames", "--diff-filter=A", "--format=%H", tip, "--", source(task)
        )

    def _new_work_branch(self):
        self.work, self.can_squash = f"topic/{self._next()}", True
        self.repo.git("branch", self.work, "main")
        self.lines[WORK] = Line()
        self.lines[WORK].take(self.lines[MAIN], self.lines[MAIN].plans)
        self.lines[MAIN].touched = set()


def _pick(items, which):
    return items[which % len(items)] if items else None
