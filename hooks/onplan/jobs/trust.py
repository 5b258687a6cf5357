"""What a range may rely on: its config, whether it is governed, the plans as they stood, and the reviewed branches.

All of it is settled here, from outside the range, for `check`, pre-push, pre-receive and `ci` alike. A layer only says
what it knows, as a `Range`.
"""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from onplan.base.errors import OnplanError
from onplan.base.paths import is_single_path
from onplan.change import Branches, Change, Commits, History, first_of
from onplan.config import CONFIG_PATH, Config, ConfigError
from onplan.git.ranges import walk
from onplan.git.repository import Repository
from onplan.jobs.governing import GoverningByCommit, Overrides, config_while_broken, reviewed_tips
from onplan.rules.case import Governing


class Target(NamedTuple):
    name: str
    tip: str


class Range(NamedTuple):
    commits: Commits
    branches: Branches
    targets: Sequence[Target] = ()  # where it is headed; the first that holds none of it gives the config
    before: Callable[[], Mapping[str, str]] = dict  # the team's branches as they stood before the push or job
    is_clone: bool = False  # then a branch that `before` lacks may only be unfetched
    pushed_to: Mapping[str, str | None] = {}  # each commit's branch, where that is not `branches.name`


class Trust:
    def __init__(
        self, repository: Repository, span: Range, overrides: Overrides, by_commit: GoverningByCommit, history: History
    ) -> None:
        self._repository = repository
        self._span = span
        self._overrides = overrides
        self._by_commit = by_commit
        self._history = history
        self._bases: dict[str, tuple[str, ...]] = {}  # for each commit of the range, its newest ancestors outside it
        self._own_configs: dict[str, Config] = {}
        self._holding: dict[str, bool] = {}
        self.note = ""  # says whose config was used

    def governing(self, change: Change) -> Governing:
        parent, bases = first_of(change.parents), self._bases_of(change)
        fixed, plans_from = self._overrides
        config = fixed or (self._by_commit.config_at(plans_from) if plans_from else self._outside_config(bases))
        if not config:  # nothing outside governs, so the range adopts onplan or repairs its config
            return self._by_commit.at(parent, self._own_config(change))
        reviewed = [plans_from] if plans_from else self._reviewed(config, bases) if config.plans_from.patterns else None
        governing = self._by_commit.at(parent, config, reviewed)
        return governing if fixed or plans_from else governing._replace(is_governed=True)

    def earlier(self, change: Change, governing: Governing) -> Iterator[Governing]:
        """The plans where the commit's line left the judged commits, then on its targets as they are now."""
        if governing.reviewed is None:
            for oid in dict.fromkeys([*self._bases_of(change), *(target.tip for target in self._targets)]):
                yield self._by_commit.at(oid, governing.config)

    @cached_property
    def _targets(self) -> list[Target]:
        return [target for target in self._span.targets if not self._holds_range(target.tip)]

    def _holds_range(self, tip: str) -> bool:
        """A branch that already has some of the commits cannot vouch for them."""
        if tip not in self._holding:
            inside = {oid for oid, _ in self._span.commits}
            first = {oid: parents for oid, parents in self._span.commits if inside.isdisjoint(parents)}
            lacking = {oid for oid, _ in walk(self._repository, first, [tip])} if first else set()
            self._holding[tip] = not lacking >= first.keys()
        return self._holding[tip]

    def _bases_of(self, change: Change) -> tuple[str, ...]:
        found = dict.fromkeys(base for parent in change.parents for base in self._bases.get(parent, (parent,)))
        is_ancestor = self._history.is_ancestor
        bases = tuple(base for base in found if not any(base != other and is_ancestor(base, other) for other in found))
        if change.commit:
            self._bases[change.commit] = bases
        return bases

    def _outside_config(self, bases: Sequence[str]) -> Config | None:
        """The target's config, else the base's, else the defaults if either has plans."""
        outside = [*self._targets[:1], *(Target("the base", base) for base in bases[:1])]
        for name, tip in outside:
            try:
                config = self._by_commit.config_at(tip)
            except ConfigError as error:
                if not self._is_repaired(tip):
                    raise OnplanError(f"the config on {name} is broken: {error}. Push its repair first.") from None
                self.note = self.note or f"config: broken on {name} and changed here, so each commit's parent gives it"
                return None
            if config.exists:
                self.note = self.note or f"config: from {name} at {tip[:10]}"
                return config
        defaults = self._by_commit.config_at(None)
        for name, tip in outside:
            if self._by_commit.catalog_at(tip, defaults).has_tasks:
                self.note = (
                    self.note or f"config: {name} has plans but no config, so the defaults apply until one lands there"
                )
                return defaults
        self.note = (
            self.note or "config: nothing before these commits has a config or plans, so each commit's parent gives it"
        )
        return None

    def _is_repaired(self, tip: str) -> bool:
        tree = self._repository.objects.tree
        broken = tree(tip).entry(CONFIG_PATH)
        pairs = ((tree(parents[0]), tree(oid)) for oid, parents in self._span.commits if parents)
        return any(old.entry(CONFIG_PATH) == broken != new.entry(CONFIG_PATH) for old, new in pairs)

    def _own_config(self, change: Change) -> Config:
        parent = first_of(change.parents)
        try:
            config = self._by_commit.config_at(parent)
        except ConfigError as error:
            # The commit that broke it is refused; those after it are still judged, by the config before it.
            config = self._own_configs.get(parent or "") or config_while_broken(change, error)
        self._own_configs[change.commit or ""] = config
        return config

    def _reviewed(self, config: Config, bases: Sequence[str]) -> list[str]:
        default = self._span.branches.default()
        tips = reviewed_tips(config, self._before, default)
        named = [name for name in config.plans_from.included if is_single_path(name) and "[" not in name]
        missing = [name for name in named if name in config.plans_from and name not in self._before]
        if self._span.is_clone and (missing or not tips):
            name = (missing or config.plans_from.included)[0]
            refspec = (
                f"+refs/heads/{name}:refs/remotes/origin/{name}" if missing else "+refs/heads/*:refs/remotes/origin/*"
            )
            raise OnplanError(
                f"plans_from names {name}, but this clone has no such branch. "
                f"Run `git fetch origin {shlex.quote(refspec)}`; if the branch is gone, take it out of the config."
            )
        if default in tips and self._holds_range(tips[default]):
            del tips[default]
            return [*([target.tip for target in self._targets] or bases)[:1], *tips.values()]
        return list(tips.values())

    @cached_property
    def _before(self) -> Mapping[str, str]:
        return self._span.before()
