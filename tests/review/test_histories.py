"""On a careless team's histories, a review claims only what is true, names every path, and hides no line of its own.

What is true is worked out here, with git's porcelain and none of onplan's code.
CONTRIBUTING.md says how to run many histories.
"""

import json
import os
import re
from collections import Counter
from functools import cache

import pytest

from lax_team import GIVEN, copied_file, old_file, play_laxly
from repos import LOG, remove
from reviews import review
from team_account import plan_path

HISTORIES = int(os.environ.get("ONPLAN_HISTORIES", "8"))
FIRST_SEED = int(os.environ.get("ONPLAN_SEED", "0"))


class Range:
    """The facts of one range, by git."""

    def __init__(self, repo, target):
        self.repo, self.target = repo, target
        self.base = repo.git("merge-base", target, "HEAD")
        self.file = cache(self._file)
        self.patch = cache(lambda commit, path: repo.git("diff", "-U0", f"{commit}^", commit, "--", path))
        self.paths = cache(lambda old, new: repo.git("diff", "--name-only", "--no-renames", old, new).split())

    def _file(self, path, revision="HEAD"):
        shown = self.repo.run("git", "show", f"{revision}:{path}")
        return None if shown.code else shown.out.replace("\r", "")

    def listed(self, name, revision):
        """Return the required paths and the optional ones of a task's plan."""
        keys = dict(re.findall(r"(?m)^(create|modify|optional): (.*)", self.file(plan_path(name), revision) or ""))
        lists = {key: json.loads(value) for key, value in keys.items()}
        lists = {key: [value] if isinstance(value, str) else value for key, value in lists.items()}
        required = {*lists.get("create", []), *lists.get("modify", []), old_file(name), copied_file(name)}
        return required, set(lists.get("optional", []))

    def lines(self, sign, commits, path):
        patches = "\n".join(self.patch(commit, path) for commit in commits).replace("\r", "")
        return [line[1:] for line in patches.split("\n") if line.startswith(sign) and not line.startswith(sign * 3)]


def is_true(claim, name, commits, facts, revision):
    """Return whether one sentence holds, with the plan and the given file as that revision has them."""
    required, optional = facts.listed(name, revision)
    changed = {path for commit in commits for path in facts.paths(f"{commit}^", commit)}
    if "only files that the plan allows" in claim:
        named = facts.repo.git("show", "-s", "--format=%B", *commits) + " ".join(facts.lines("+", commits, LOG))
        others = re.findall(r"\bt\d+\b", named) if "another task" in claim else []
        for other in others:
            optional = optional.union(*facts.listed(other, "HEAD"), *facts.listed(other, revision))
        return changed <= {LOG, *required, *optional}
    if "Every required file" in claim:
        before = {path: facts.file(path, f"{commits[0]}^") for path in required}
        is_new = before[f"src/{name}.py"] is None
        in_place = {copied_file(name)} if facts.file(copied_file(name)) == before[copied_file(name)] else set()
        return is_new and required <= changed | in_place and all(facts.file(path) is not None for path in required)
    if "Each given file" in claim:
        return facts.file(copied_file(name)) == facts.file(GIVEN + copied_file(name), revision)
    if "Each exact edit" in claim:
        before, after = re.search(
            r"```\n(.*)\n```\n\nbecomes\n\n```\n(.*)\n", facts.file(plan_path(name), revision)
        ).groups()
        lines = facts.file(old_file(name)).split("\n")
        return after in lines and before not in lines
    checks = re.findall(r'(\S+) (contains|lacks|gains no line with|only gains lines)(?: "(.*?)")?', claim)
    assert checks, f"the evaluator does not know: {claim}"
    return all(check_holds(*check, commits, facts) for check in checks)


def check_holds(path, kind, text, commits, facts):
    if kind == "only gains lines":
        had = facts.file(path, f"{commits[0]}^").split("\n")
        return not (set(facts.lines("-", commits, path)) - set(facts.lines("+", commits, path))) & set(had)
    if kind == "gains no line with":
        return not any(text in line for line in facts.lines("+", commits, path))
    return (text in (facts.file(path) or "")) == (kind == "contains")


def check_claims(found, facts, seen):
    tasks = [task for task in found["tasks"] if re.fullmatch(r"t\d+", task["id"])]
    seen["a task without some claim"] += sum(len(task["proven"]) < 5 for task in tasks)
    if not (tasks := [task for task in tasks if task["proven"]]):
        return
    done = facts.repo.onplan("done", *(task["id"] for task in tasks), "--format", "json")
    assert done.code in (0, 1), done.text
    for task, commits in zip(tasks, (one["commits"] for one in done.json["tasks"]), strict=True):
        revisions = ["HEAD", facts.target] if facts.file(plan_path(task["id"]), facts.target) else ["HEAD"]
        for claim in task["proven"]:
            seen[re.sub(r"[:,\"].*|^\S+/\S* .*", "", claim) or "a check"] += 1
            meant = [*commits, *task["commits"]] if "These commits" in claim else commits  # reverted ones too
            for revision in revisions:
                assert is_true(claim, task["id"], meant, facts, revision), f"{task['id']}, by {revision}: {claim}"


def check_files(found, facts, seen):
    """Every path is named, every line to read is as git has it, and what is not to be read is in a plan."""
    paths = facts.paths(facts.base, "HEAD")
    text = facts.repo.onplan("review", f"{facts.target}..HEAD").expect(0).out
    assert [path for path in paths if path not in text] == []
    assert {file[key] for file in found["files"] for key in ("path", "old_path")} == set(paths)
    assert ("Nothing blocks the merge" in text.partition("\n")[0]) == found["ready"]
    for file in found["files"]:
        old, new = (facts.file(file["old_path"], facts.base) or ""), (facts.file(file["path"]) or "")
        sides = {"-": old.split("\n"), "+": new.split("\n")}
        shown = [line for line in file["to_read"] if line["line"]]
        assert all(sides[line["sign"]][line["line"] - 1] == line["text"] for line in shown)
        assert len(file["to_read"]) + file["dictated"] == file["changed"]
        gained, lost = Counter(sides["+"]) - Counter(sides["-"]), Counter(sides["-"]) - Counter(sides["+"])
        if new == facts.file(GIVEN + file["path"]):
            lost.clear()  # a given file also dictates what it replaces
        left_out = {text for text in (gained + lost) - Counter(line["text"] for line in shown) if text}
        seen["a dictated line"] += file["dictated"]
        if left_out and not file["folded"]:
            name = re.search(r"\bt\d+", file["path"])[0]
            plans = facts.repo.git(
                "log", "-p", "--format=", "--full-history", "--", plan_path(name), GIVEN + copied_file(name)
            )
            assert {text for text in left_out if f"\n+{text}\n" not in plans + "\n"} == set(), file


def run(seed, folder):
    seen = Counter()

    def on_move(team, branch, is_the_end=False):
        if branch in team.topics or is_the_end:
            repo = team.at(branch)
            repo.git("fetch", "-q")
            target = repo.git("rev-list", "--max-parents=0", "HEAD") if is_the_end else f"origin/{team.base_of(branch)}"
            found = review(repo, f"{target}..HEAD")
            if found["tasks"] or found["other"]:
                facts = Range(repo, target)
                check_claims(found, facts, seen)
                check_files(found, facts, seen)

    seen += play_laxly(seed, folder, on_move)
    remove(folder)  # only a failing history leaves its repositories behind
    return seen


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + HISTORIES))
def test_a_review_of_a_careless_history_is_true(seed, tmp_path):
    run(seed, tmp_path / "team")


def test_the_histories_have_each_kind_of_claim_and_of_move(tmp_path):
    seen = sum((run(seed, tmp_path / f"team-{seed}") for seed in (1001, 1002, 1003, 1004)), Counter())
    claims = ["These commits change only files that the plan allows.", "Every required file is changed as planned"]
    claims += ["Each given file is copied byte for byte", "Each exact edit is made as written", "a check"]
    moves = ["amend after the work", "a waiver", "listed squash", "revert", "a conflict"]
    assert [name for name in (*claims, *moves, "a task without some claim", "a dictated line") if not seen[name]] == []
