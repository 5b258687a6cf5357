"""Reads the config and the plans that a commit holds, or that the reviewed branches do."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from onplan.base import limits
from onplan.base.cache import NO_CACHE, Cache
from onplan.base.errors import OnplanError
from onplan.base.paths import Patterns, fixed_folder, is_single_path
from onplan.catalog.catalog import Catalog, CatalogsByTree
from onplan.catalog.index import PlanIndex
from onplan.change import Change, Entry, Tree
from onplan.config import CONFIG_PATH, Config, ConfigError, parse_config
from onplan.git.repository import Repository
from onplan.rules.case import Governing
from onplan.syntax.safe_yaml import Node, load


class Overrides(NamedTuple):
    """What the command line gives in place of what a check would find by itself."""

    config: Config | None = None
    plans_from: str | None = None  # the one commit whose plans count


class CommittedPlans:
    """Reads the config and the plans of any commit, and each version of them only once."""

    def __init__(self, repository: Repository, cache: Cache = NO_CACHE) -> None:
        self._cache = cache
        self._store = repository.objects
        self._configs: dict[str | None, Config] = {None: Config()}
        self._configs[None].blob = ""
        self._catalogs: dict[tuple[str, ...], CatalogsByTree] = {}
        self._merged = lru_cache(4)(_merged)
        self._dropped_places = lru_cache(64)(self._find_dropped_places)

    def config_at(self, commit: str | None) -> Config:
        """Return a commit's config, or the defaults if it has none. A broken one raises ConfigError."""
        entry = self._store.tree(commit).entry(CONFIG_PATH)
        return self.config_in(entry.oid if entry and not entry.is_folder else None)

    def config_in(self, oid: str | None) -> Config:
        """Return the config that a blob holds, or the defaults for None."""
        if oid and oid not in self._configs:
            data = self._store.read(oid, limits.CONFIG_BYTES)
            self._configs[oid] = parse_config(data, CONFIG_PATH, lambda text: self._load_yaml(oid, text))
            self._configs[oid].blob = oid
        return self._configs[oid]

    def catalog_at(self, commit: str | None, config: Config) -> Catalog:
        """Return the plans of a commit, in the places that the config gives."""
        catalog = self.catalogs(config).at(self._store.tree(commit))
        catalog.index.keep(catalog.plans)
        return catalog

    def catalog_then(self, config: Config, tree: Tree) -> Catalog:
        """Return an earlier tree's plans, wherever they were kept then."""
        return self.catalogs(self.with_places_of(tree, config)).at(tree)

    def with_places_of(self, tree: Tree, config: Config) -> Config:
        """Return the config, with any folders of plans that only an earlier tree's config had.

        So a plan that has since been moved to a new folder keeps its commits.
        """
        entry = tree.entry(CONFIG_PATH)
        oid = entry.oid if entry and entry.is_file else None
        places = [place for place in self._dropped_places(oid, config) if tree.entry(fixed_folder(place).rstrip("/"))]
        return config.replace(plans=Patterns([*places, *config.plans.patterns], is_config=True)) if places else config

    def _find_dropped_places(self, oid: str | None, config: Config) -> list[str]:
        """Return the `plans` patterns of an earlier config that are for folders which this one no longer covers."""
        if (oid or "") == config.blob:
            return []
        try:
            earlier = self.config_in(oid).plans.included
        except OnplanError:  # that config was broken, or this clone lacks it
            return []
        covered = tuple(config.plan_folders)
        return [place for place in earlier if not fixed_folder(place).startswith(covered)]

    def catalogs(self, config: Config) -> CatalogsByTree:
        key = (config.log_path, *config.plans.patterns)
        if key not in self._catalogs:
            self._catalogs[key] = CatalogsByTree(PlanIndex(config, self._store, self._cache), self._cache)
        return self._catalogs[key]

    def governing(
        self, commit: str | None, config: Config, reviewed: Sequence[str] | None = None, earlier: Sequence[str] = ()
    ) -> Governing:
        """Return what a child of the commit is held to.

        With `reviewed`, only the plans of those tips count, and before them those of the same branches' `earlier` tips.
        """
        tree = self._store.tree(commit)
        own = self.catalog_at(commit, config)
        if reviewed is None:
            return Governing(config, own, tree, config.exists or own.has_tasks)
        tips = [*earlier, *reviewed]
        catalog = self._merged(own, *(self.catalog_at(tip, config) for tip in tips))
        given = _ReviewedTree(tree, [self._store.tree(tip) for tip in tips])
        return Governing(config, catalog, given, config.exists or catalog.has_tasks, tuple(reviewed), own)

    def _load_yaml(self, oid: str, text: str) -> Node:
        """Parse a config, through the cache: importing PyYAML would be a quarter of a commit's check."""
        if data := self._cache.get(("config", oid)):
            return Node.from_data(*data)
        node = load(text)
        self._cache.put(("config", oid), node.as_data())
        return node


@lru_cache(2)
def cached_plans(repository: Repository) -> CommittedPlans:
    """Return the one reader that goes through the cache, for the checks of the index and the daily commands."""
    return CommittedPlans(repository, repository.cache)


def reviewed_tips(config: Config, branches: Mapping[str, str], default: str | None) -> dict[str, str]:
    """Return the branches that `plans_from` names, with their tips, the default one first."""
    names = sorted((name for name in branches if name in config.plans_from), key=lambda name: (name != default, name))
    return {name: branches[name] for name in names}


def unseen_reviewed(config: Config, branches: Mapping[str, str]) -> str | None:
    """Return a branch that `plans_from` names and these lack, or its first pattern if none of them matches at all."""
    patterns = config.plans_from
    missing = [name for name in patterns.included if is_branch_name(name) and name in patterns and name not in branches]
    if missing:
        return missing[0]
    return None if any(name in patterns for name in branches) else patterns.included[0]


def is_branch_name(pattern: str) -> bool:
    """Return True if a pattern of branches is just one name."""
    return is_single_path(pattern) and "[" not in pattern


def config_while_broken(change: Change, error: ConfigError) -> Config:
    """Return the defaults, to judge a commit that changes a broken config. Any other commit is an error."""
    if CONFIG_PATH not in change.files:
        if error.needs_upgrade:
            raise error
        raise OnplanError(f"the committed config is broken: {error}. Commit its repair first.") from None
    return Config().replace(exists=True)


def _merged(own: Catalog, *reviewed: Catalog) -> Catalog:
    """Return the reviewed plans, each in the commit's own version if that is a reviewed one, else in the first."""
    plans: dict[str, str] = {}
    for catalog in reversed(reviewed):
        plans |= catalog.plans
    for catalog in reviewed:
        plans |= own.plans.items() & catalog.plans.items()
    return Catalog(own.index, plans)


class _ReviewedTree:
    """The files of the reviewed branches, each in the version that `_merged` would choose for a plan."""

    def __init__(self, own: Tree, reviewed: Sequence[Tree]) -> None:
        self.blobs = own.blobs
        self._own = own
        self._reviewed = reviewed

    def entry(self, path: str) -> Entry | None:
        entries = list(filter(None, (tree.entry(path) for tree in self._reviewed)))
        own = self._own.entry(path)
        return own if own in entries else next(iter(entries), None)

    def files(self, folder: str = "") -> dict[str, Entry]:
        paths = set().union(*(tree.files(folder) for tree in self._reviewed))
        entries = {path: self.entry(path) for path in paths}
        return {path: entry for path, entry in entries.items() if entry}
