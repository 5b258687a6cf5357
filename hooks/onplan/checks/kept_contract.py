"""Keeps the contract of the task in hand, since the hooks ask for it again at each edit and at the commit."""

from onplan.git.cache import Cache
from onplan.git.repository import Repository
from onplan.plan.contract_data import as_bytes, from_bytes
from onplan.plan.model import Task
from onplan.tasks.catalog import Catalog


def recall_contract(repository: Repository, task: Task, catalog: Catalog) -> None:
    if task not in catalog.plan(task.plan).tasks:  # it is planned in the commit itself
        return
    cache = Cache(repository, "contract")
    key = ascii((catalog.plans[task.plan], task.key, task.log_path)).encode().hex()
    stored_for, stored = cache.load()
    if stored_for == key:
        task.contract = from_bytes(stored)
    else:
        cache.save(key, as_bytes(task.contract))
