"""What the implementer of a task must know in a sparse checkout."""

from collections.abc import Iterator

from onplan.base.paths import is_absolute, is_single_path, leaves_repository
from onplan.base.text import first_few, quoted
from onplan.git import sparse
from onplan.git.repository import Repository
from onplan.scope.scope import Scope
from onplan.workflow.starting import Start


def notes_on_sparse_checkout(repository: Repository, start: Start) -> Iterator[str]:
    """Yield how to read the plan and how to reach the task's files, if the checkout leaves them out."""
    if not sparse.is_sparse(repository):
        return
    task, commits, copy = start
    if not copy and sparse.left_out(repository, [task.plan]):
        yield f"The plan is outside the sparse checkout. Read it with `git show {quoted('HEAD:' + task.plan)}`."
    listed = [file.path for file in Scope(task, repository.head_tree, None).files if is_single_path(file.path)]
    inside_repository = [path for path in listed if not is_absolute(path) and not leaves_repository(path)]
    # `onplan log` reaches the log wherever it is.
    if paths := sparse.outside(repository, [path for path in inside_repository if not commits.catalog.is_log(path)]):
        yield (
            f"The sparse checkout leaves out {first_few(paths)}, so git would not stage a change there. "
            f"Run `{sparse.widening_command(repository, paths)}` at the repository's root."
        )
