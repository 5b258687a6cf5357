"""plan-widened: a commit does not pass only because its own range loosened the plan.

Adding a path to a plan in one push and using it in the next passes; doing both in one push fails.
"""

from collections.abc import Iterator

from onplan.base.paths import name_of
from onplan.catalog.catalog import Catalog
from onplan.history.classify import Classifier
from onplan.history.commits import TaskCommits
from onplan.history.identity import Identity, tie_to
from onplan.plan.model import Task
from onplan.rules.case import WORK, Case, Governing, Rule
from onplan.verdict import Finding

_QUOTED = 8


def check(case: Case) -> Iterator[Finding]:
    """One earlier plan that passes the commit is enough: the branch may have started from it, or be headed for it."""
    refusals = []
    for governing in case.earlier():
        if case.tasks and _is_unchanged(case, governing):
            return
        if earlier := _as_it_stood(case, governing):
            known = {(finding.rule, finding.path) for finding in _errors(case)}
            errors = [finding for finding in _errors(earlier) if (finding.rule, finding.path) not in known]
            if not errors:
                return
            refusals.append((earlier, errors))
    for earlier, errors in refusals[:1]:
        task = (case.tasks or earlier.tasks)[0]
        target = case.branches.into or case.branches.default() or "the target branch"
        yield Finding(
            "plan-widened",
            f"the plan of task {task.id} was loosened in this same range; as it stood, {errors[0].message}",
            f"A plan's change lands first, on its own, for review. Once {target} has it, this commit passes as it is.",
            task.plan,
            None,
            task.plan,
            task.contract.list_line or task.line,
            "error" if any(case.config.level(finding.rule) == "error" for finding in errors) else "warning",
            tuple(f"also: {finding.message}" for finding in errors[1:_QUOTED]),
        )


def _errors(case: Case) -> list[Finding]:
    from onplan.rules import TABLE

    rules = [rule for name, rule in TABLE.items() if rule is not RULE and case.config.level(name) != "off"]
    return [
        found for rule in rules if case.kind in rule.kinds for found in rule.check(case) if found.severity == "error"
    ]


def _is_unchanged(case: Case, earlier: Governing) -> bool:
    """Whether all that the commit is judged by is as it was: its plans, their given files, and what they depend on."""
    tasks = [scope.task for scope in case.all_scopes]
    catalogs = (case.catalog, earlier.catalog)
    needed = [
        found
        for task in tasks
        for name in task.contract.depends_on
        for c in catalogs
        for found in c.depended_on(name, task)
    ]
    given = [listed.given for scope in case.all_scopes for listed in scope.files if listed.given]
    return all(case.catalog.reads_the_same(task.plan, earlier.catalog) for task in tasks + needed) and all(
        case.given.entry(path) == earlier.given.entry(path) for path in given
    )


def _as_it_stood(case: Case, earlier: Governing) -> Case | None:
    """The commit under the earlier plans; None if they knew none of its tasks."""
    if not case.tasks and earlier.catalog.plans.items() <= case.catalog.plans.items():
        return None
    catalog = _laid_over(case.catalog, earlier.catalog)
    commits = TaskCommits(case.task_commits.classified, catalog, case.change.parents)
    identity = _with_earlier_tasks(case, earlier.catalog, commits) if case.tasks else _set_aside(case, commits)
    governing = earlier._replace(catalog=catalog)
    return Case(case.change, identity, governing, commits, case.branches) if identity else None


def _laid_over(now: Catalog, earlier: Catalog) -> Catalog:
    """The earlier plans, and those that the range adds. A plan that it has only moved is not among these."""
    removed = {name_of(path) for path in earlier.plans.keys() - now.plans.keys()}
    return (now.only(path for path in now.plans if name_of(path) not in removed) if removed else now).under(earlier)


def _set_aside(case: Case, commits: TaskCommits) -> Identity | None:
    """A commit of no task may name one that the range has removed or reworded."""
    identity = Classifier(case.change, commits, case.branches, may_self_plan=False).by_naming()
    return identity if identity and identity.tasks and not identity.doubt else None


def _with_earlier_tasks(case: Case, earlier: Catalog, commits: TaskCommits) -> Identity | None:
    pairs = {task: _earlier_task(task, case, earlier, commits) for task in [*case.tasks, *case.identity.followed]}
    if not any(pairs.values()):
        return None
    identity = Identity(case.kind, doubt=case.identity.doubt)
    identity.is_squash, identity.replayed = case.identity.is_squash, case.identity.replayed
    identity.followed = [pairs[task] or task for task in case.identity.followed]
    for task in case.tasks:
        old, used = pairs[task] or task, case.identity.subjects.get(task.id, [])
        identity.add(old, *filter(old.subjects.__contains__, used))
        is_reworded = not all(map(old.subjects.__contains__, used)) or (case.kind == "task" and not used)
        if is_reworded and old.subjects and not old.dialect.open_ended:
            identity.doubt = identity.doubt or "near miss"
    return identity


def _earlier_task(task: Task, case: Case, earlier: Catalog, commits: TaskCommits) -> Task | None:
    """The same task, amended or moved; else an open one that had its subject, its name or its id."""
    namesakes = [*earlier.with_subjects(list(task.subjects)).values(), *earlier.named(task.names).values()]
    same_id = [old for old in earlier.by_id(task.id) if not case.catalog.with_subjects(list(old.subjects))]
    known = [*earlier.plan(task.plan).tasks, *(old for tasks in namesakes for old in tasks), *same_id]
    for old in known:
        if tie_to(old).is_to(task, case.catalog):
            return old
    # A finished task only happens to share them, and so does another task of the same plan.
    others = (old for tasks in [*namesakes, same_id] for old in tasks if old in same_id or old.plan != task.plan)
    return next((old for old in others if not commits.is_done(old)), None)


RULE = Rule(check, (*WORK, "exempt", "unplanned"))
