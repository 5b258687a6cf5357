"""Asks the rules about a commit that nobody has made yet. `lint` and the agent hook foresee a refusal this way."""

from collections.abc import Iterable

from onplan.change import Change, FileChange
from onplan.commit_graph import Placement
from onplan.git.repository import Repository
from onplan.history.classify.identity import Identity, attributions_to
from onplan.history.task_commits import TaskCommits
from onplan.judge import graded
from onplan.message import Message
from onplan.plan.model import Task
from onplan.rules import TABLE
from onplan.rules.case import Case, Governing
from onplan.verdict import Finding


def findings_if_committed(
    repository: Repository, commits: TaskCommits, task: Task, files: Iterable[FileChange], rules: Iterable[str]
) -> list[Finding]:
    """Return what some rules would find if the task's next commit changed these files.

    Content that git does not have yet comes from `Repository.imagined_file`.
    """
    config = commits.config
    tree = repository.head_tree
    changed = {file.path: file for file in files}
    change = Change("index", Message(""), list(commits.parents), [tree], changed, author=str, is_on_disk=True)
    identity = Identity("task", attributions_to([task]))
    governing = Governing(config, commits.catalog, tree, is_governed=True)
    case = Case(change, identity, governing, commits, Placement(task.branch))
    findings: list[Finding] = []
    for rule in rules:
        if config.level(rule) != "off":
            findings += TABLE[rule].check(case)
    return graded(findings, config, [])
