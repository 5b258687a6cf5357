"""Records that a task cannot be done as planned."""

from onplan.base import limits, signals
from onplan.base.disk import read_if_present, write_file
from onplan.change import Entry
from onplan.config import Config
from onplan.git.operations import need_no_operation
from onplan.git.records import commit_record, staged_entry, stored
from onplan.git.repository import Repository
from onplan.log.location import log_of
from onplan.plan.model import Task
from onplan.workflow.log_rows import row_text, stop_values, task_table, with_row


def record_stop(repository: Repository, config: Config, task: Task, reason: str) -> str:
    """Commit a `Plan-Stop` trailer, with a row if there is a log, and return the commit's id.

    The log in the index and on disk gets that row too, and keeps its uncommitted changes.
    """
    need_no_operation(repository)
    path = log_of(task, config, repository.head_tree)

    def with_stop(data: bytes) -> bytes | None:
        limits.require_size(data, path, limits.LOG_BYTES)
        table = task_table(data, config)
        values = table and stop_values(table, config, reason)
        return with_row(data, table, row_text(table, config, task.log_cell, values)) if table and values else None

    def entry_with_stop(entry: Entry | None) -> Entry | None:
        data = with_stop(repository.objects.read(entry.oid, limits.LOG_BYTES)) if entry and entry.is_file else None
        return stored(repository, entry.mode, data) if entry and data else None

    committed = entry_with_stop(repository.head_tree.entry(path))
    staged = committed and entry_with_stop(staged_entry(repository, path))
    on_disk = committed and with_stop(read_if_present(repository.path(path), limits.LOG_BYTES) or b"")
    message = f"Stop task {task.id}\n\nPlan-Stop: {task.id} -- {reason}\n"
    with signals.held:
        commit = commit_record(repository, message, path, committed, staged)
        if on_disk:
            write_file(repository.path(path), on_disk)
    return commit
