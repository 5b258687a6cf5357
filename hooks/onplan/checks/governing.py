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
from onplan.tasks.commits import Ledger, keys_of_message
from onplan.tasks.index import Library

_KEPT_COMMITS = 64
_SEARCHES = 3


class Ground:
    def __init__(self, config: Config, catalog: Catalog, failure: ConfigError | None = None) -> None:
        self.config = config
        self.catalog = catalog
        self.failure = failure  # the config is broken, and `config` holds the defaults


class Grounds:
    def __init__(
        self, repository: Repository, config: Config | None = None, plans_from: str | None = None, cached: bool = False
    ) -> None:
        self._cache = Cache(repository, "config") if cached else None
        self._shelf = Cache(repository, "plans") if cached else None
        self._store = repository.objects
        self._fixed_config = config
        self._configs: dict[str | None, Config] = {None: Config()}
        self._libraries: dict[tuple[str, ...], Library] = {}
        self._by_commit: dict[str | None, Ground] = {}
        self.searches = _SEARCHES  # how often git may search the plans before all are indexed
        self.reviewed: Ground | None = None
        if plans_from:
            reviewed = self.at(plans_from)
            reviewed.catalog.library.reviewed = self._store.tree(plans_from)
            self.reviewed = reviewed

    def at(self, commit: str | None) -> Ground:
        if self.reviewed:
            return self.reviewed
        ground = self._by_commit.pop(commit, None)
        if not ground:
            tree, failure = self._store.tree(commit), None
            try:
                config = self._fixed_config or self.config_in(tree.entry(CONFIG_PATH))
            except ConfigError as error:
                config, failure = Config(), error
                config.exists = True
            ground = Ground(config, catalog_of(self._library(config), tree), failure)
        return self._keep(commit, ground)

    def follow(self, change: Change, ground: Ground) -> None:
        """Derives a stored commit's ground from its parent's, so that a range reads no tree twice."""
        file = change.files.get(CONFIG_PATH)
        if not file or self._fixed_config:
            catalog = ground.catalog.after(change.files.values())
            self._keep(
                change.commit, ground if catalog is ground.catalog else Ground(ground.config, catalog, ground.failure)
            )
        elif file.new and not ground.failure:
            try:
                self.config_in(file.new)
            except ConfigError:  # that commit is refused; those after it are still judged, by the config before it
                self._configs[file.new.oid] = ground.config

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

    def _keep(self, commit: str | None, ground: Ground) -> Ground:
        self._by_commit[commit] = ground
        if len(self._by_commit) > _KEPT_COMMITS:
            del self._by_commit[next(iter(self._by_commit))]
        return ground

    def _library(self, config: Config) -> Library:
        key = (config.log_path, *config.plans.patterns)
        if key not in self._libraries:
            self._libraries[key] = Library(config, self._store, self._shelf, self.searches)
        return self._libraries[key]


def ledger_at_head(repository: Repository, catalog: Catalog | None = None) -> Ledger:
    """The config, the plans and the finished tasks, as the next commit will see them."""
    parents = [repository.head] if repository.head else []
    history = GitHistory(repository, parents, keys_of_message, cached=True)
    if catalog:
        return Ledger(history, catalog, catalog.library.config, parents)
    ground = Grounds(repository, cached=True).at(repository.head)
    if ground.failure:
        raise ground.failure
    return Ledger(history, ground.catalog, ground.config, parents)


def require_task(catalog: Catalog, task_id: str) -> Task:
    # On the command line, the date or number that starts a plan's name may be left out.
    tasks = catalog.by_id(task_id) or [task for task in catalog.tasks() if task.id.endswith("-" + task_id)]
    if len(tasks) > 1:
        raise OnplanError(f"{task_id} could mean any of: {', '.join(task.id for task in tasks[:8])}")
    if not tasks:
        hint = did_you_mean(task_id, (task.id for task in catalog.tasks()), 0.5)
        raise OnplanError(f"no committed plan has the task {task_id}{hint}; `onplan status` lists the tasks")
    return tasks[0]
