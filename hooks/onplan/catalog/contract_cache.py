"""Keeps the contract of the task in hand between runs, since the hooks need it at each edit and at the commit.

With it, a commit's check need not even import the readers of a contract.
"""

from functools import cached_property

from onplan.change import CacheFile
from onplan.plan.contract import Contract
from onplan.plan.contract_data import as_bytes, from_bytes
from onplan.plan.model import Task


class ContractCache:
    def __init__(self, file: CacheFile, log_path: str) -> None:
        self._file = file
        self._log_path = log_path  # a contract depends on it

    def find(self, plan_blob: str, task: Task) -> Contract | None:
        """Return the task's contract, if it is the one that was kept, for this version of its plan."""
        key, data = self._stored
        return from_bytes(data) if key and key == self._key(plan_blob, task) else None

    def keep(self, plan_blob: str, task: Task) -> None:
        """Store the task's contract in place of the last one."""
        key = self._key(plan_blob, task)
        if key != self._stored[0]:
            self._stored = key, as_bytes(task.contract)
            self._file.save(*self._stored)

    @cached_property
    def _stored(self) -> tuple[str | None, bytes]:
        return self._file.load()

    def _key(self, plan_blob: str, task: Task) -> str:
        return ascii((plan_blob, *task.key, self._log_path)).encode().hex()
