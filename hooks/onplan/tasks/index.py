"""Every version of a plan that a run meets. Each is indexed once; the most recent stay parsed."""

import marshal
from collections.abc import Iterable, Mapping
from typing import Protocol

from onplan.base import limits
from onplan.change import Contents, Tree
from onplan.config import Config
from onplan.plan.model import Plan, Task
from onplan.plan.reader import read_head, read_plan
from onplan.tasks.keys import keys_of_task

FAULTY = "faulty"  # the key of a file that has a fault in place of tasks
_KEPT_BYTES = 8 * limits.MIB  # of plan text; parsed, it takes about eight times as much

Version = tuple[str, str]  # a path and a blob
Card = tuple[list[str], list[str]]  # a plan's subjects, and the keys that find it


class IndexStore(Protocol):
    """Somewhere to keep the index between runs."""

    def load(self) -> tuple[str | None, bytes]: ...

    def save(self, key: str, data: bytes) -> None: ...


class PlanIndex:
    def __init__(
        self, config: Config, blobs: Contents, index_store: IndexStore | None = None, searches: int = 0
    ) -> None:
        self.config = config
        self.folders = config.plan_folders
        self.cards: dict[Version, Card] = {}
        self.by_key: dict[str, list[Version]] = {}
        self.searches_left = searches
        self.reviewed: Tree | None = None  # with --plans-from, the one tree that plans and given files come from
        self._blobs = blobs
        self._index_store = index_store
        self._parsed: dict[Version, tuple[Plan, int]] = {}
        self._parsed_bytes = 0
        stored_for, stored = index_store.load() if index_store else (None, b"")
        if stored_for == self._layout:
            for version, card in marshal.loads(stored).items():
                self._file(version, card)

    def plan(self, path: str, oid: str) -> Plan:
        version = (path, oid)
        if kept := self._parsed.pop(version, None):
            self._parsed[version] = kept
            return kept[0]
        data = self._blobs.read(oid, limits.PLAN_BYTES)
        plan = read_plan(path, data, self.folders)
        plan.by_key = _by_key(plan)
        self._parsed[version] = (plan, len(data) + limits.KIB)
        self._parsed_bytes += len(data) + limits.KIB
        while self._parsed_bytes > _KEPT_BYTES:
            self._parsed_bytes -= self._parsed.pop(next(iter(self._parsed)))[1]
        if version not in self.cards:
            self._file(version, _card(plan, plan.by_key))
        return plan

    def learn(self, plans: Mapping[str, str]) -> None:
        """Indexes plans, reading no more of each than that takes."""
        for path in self._blobs.expecting(sorted(self.not_indexed(plans)), plans.__getitem__):
            if head := read_head(path, self._blobs.read(plans[path], limits.PLAN_BYTES), self.folders):
                self._file((path, plans[path]), _card(head, _by_key(head)))
            else:
                self.plan(path, plans[path])

    def not_indexed(self, plans: Mapping[str, str]) -> set[str]:
        return {path for path, oid in plans.items() if (path, oid) not in self.cards}

    def store(self, plans: Mapping[str, str]) -> None:
        if self._index_store:
            cards = {version: self.cards[version] for version in plans.items() if version in self.cards}
            self._index_store.save(self._layout, marshal.dumps(cards))

    @property
    def _layout(self) -> str:
        """Ids depend on where the plan folders are."""
        return "folders-" + ascii(self.folders).encode().hex()

    def _file(self, version: Version, card: Card) -> None:
        self.cards[version] = card
        for key in card[1]:
            self.by_key.setdefault(key, []).append(version)


def _by_key(plan: Plan) -> dict[str, list[Task]]:
    found: dict[str, list[Task]] = {}
    for task in plan.tasks:
        for key in dict.fromkeys(keys_of_task(task)):
            found.setdefault(key, []).append(task)
    return found


def _card(plan: Plan, keys: Iterable[str]) -> Card:
    return [subject for task in plan.tasks for subject in task.subjects], [*keys, *([FAULTY] if plan.faults else [])]
