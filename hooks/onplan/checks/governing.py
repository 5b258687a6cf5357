"""The config and the plans that govern a commit: those of its first parent, unless the run fixes them."""

import marshal

from onplan.base import limits
from onplan.base.errors import OnplanError
from onplan.base.text import did_you_mean
from onplan.change import Change, Entry
from onplan.config import CONFIG_PATH, Config, ConfigError, parse_config
from onplan.git.cache import Cache
from onplan.git.history import GitHistory
from onplan.git.repository import Repository
from onplan.plan.model import Task
from onplan.syntax.safe_yaml import Node, load
from onplan.tasks.catalog import Catalog, catalog_of
from onplan.tasks.commits import TaskCommits, keys_of_message
from onplan.tasks.index import PlanIndex

_KEPT_COMMITS = 64


class Governing:
    def __init__(self, config: Config, catalog: Catalog, failure: ConfigError | None = None) -> None:
        self.config = config
        self.catalog = catalog
        self.failure = failure  # the config is broken, and `config` holds the defaults


class GoverningByCommit:
    def __init__(
        self, repository: Repository, config: Config | None = None, plans_from: str | None = None, cached: bool = False
    ) -> None:
        self._cache = Cache(repository, "config") if cached else None
        self._index_store = Cache(repository, "plans") if cached else None
        self._store = repository.objects
        self._fixed_config = config
        self._configs: dict[str | None, Config] = {None: Config()}
        self._indexes: dict[tuple[str, ...], PlanIndex] = {}
        self._by_commit: dict[str | None, Governing] = {}
        self.reviewed: Governing | None = None
        if plans_from:
            reviewed = self.at(plans_from)
            reviewed.catalog.index.reviewed = self._store.tree(plans_from)
            self.reviewed = reviewed

    def at(self, commit: str | None) -> Governing:
        if self.reviewed:
            return self.reviewed
        governing = self._by_commit.pop(commit, None)
        if not governing:
            tree, failure = self._store.tree(commit), None
            try:
                config = self._fixed_config or self.config_in(tree.entry(CONFIG_PATH))
            except ConfigError as error:
                config, failure = Config(), error
                config.exists = True
            governing = Governing(config, catalog_of(self._index_for(config), tree), failure)
        return self._keep(commit, governing)

    def follow(self, change: Change, governing: Governing) -> None:
        """Derives a stored commit's governing from its parent's, so that a range reads no tree twice."""
        file = change.files.get(CONFIG_PATH)
        if not file or self._fixed_config:
            catalog = governing.catalog.after(change.files.values())
            self._keep(
                change.commit,
                governing if catalog is governing.catalog else Governing(governing.config, catalog, governing.failure),
            )
        elif file.new and not governing.failure:
            try:
                self.config_in(file.new)
            except ConfigError:  # that commit is refused; those after it are still judged, by the config before it
                self._configs[file.new.oid] = governing.config

    def config_in(self, entry: Entry | None) -> Config:
        oid = entry.oid if entry and not entry.is_folder else None
        if oid and oid not in self._configs:
            data = self._store.read(oid, limits.CONFIG_BYTES)
            self._configs[oid] = parse_config(data, CONFIG_PATH, lambda text: self._load_yaml(oid, text))
        return self._configs[oid]

    def _load_yaml(self, oid: str, text: str) -> Node:
        """Importing PyYAML is a quarter of a commit's check, so the local hooks keep what it read."""
        stored_for, stored = self._cache.load() if self._cache else (None, b"")
        if stored_for == oid:
            return Node.from_data(*marshal.loads(stored))
        node = load(text)
        if self._cache:
            self._cache.save(oid, marshal.dumps(node.as_data()))
        return node

    def _keep(self, commit: str | None, governing: Governing) -> Governing:
        self._by_commit[commit] = governing
        if len(self._by_commit) > _KEPT_COMMITS:
            del self._by_commit[next(iter(self._by_commit))]
        return governing

    def _index_for(self, config: Config) -> PlanIndex:
        key = (config.log_path, *config.plans.patterns)
        if key not in self._indexes:
            self._indexes[key] = PlanIndex(config, self._store, self._index_store)
        return self._indexes[key]


def commits_at_head(repository: Repository, catalog: Catalog | None = None) -> TaskCommits:
    """The config, the plans and the finished tasks, as the next commit will see them."""
    parents = [repository.head] if repository.head else []
    history = GitHistory(repository, parents, keys_of_message, cached=True)
    if catalog:
        return TaskCommits(history, catalog, catalog.index.config, parents)
    governing = GoverningByCommit(repository, cached=True).at(repository.head)
    if governing.failure:
        raise governing.failure
    return TaskCommits(history, governing.catalog, governing.config, parents)


def require_task(catalog: Catalog, task_id: str) -> Task:
    # On the command line, the date or number that starts a plan's name may be left out.
    tasks = catalog.by_id(task_id) or [task for task in catalog.tasks() if task.id.endswith("-" + task_id)]
    if len(tasks) > 1:
        raise OnplanError(f"{task_id} could mean any of: {', '.join(task.id for task in tasks[:8])}")
    if not tasks:
        hint = did_you_mean(task_id, (task.id for task in catalog.tasks()), 0.5)
        raise OnplanError(f"no committed plan has the task {task_id}{hint}; `onplan status` lists the tasks")
    return tasks[0]
