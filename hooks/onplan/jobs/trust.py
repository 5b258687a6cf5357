"""What a range may rely on: its config, whether it is governed, the plans as they stood, and the reviewed branches.

All of it is settled here, from outside the range, so that a range cannot loosen its own rules. That is the same for
`check`, pre-push, pre-receive and `ci`.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from onplan.base.errors import OnplanError
from onplan.change import Change, Commits, first_of
from onplan.commit_graph import History, Target
from onplan.config import CONFIG_PATH, Config, ConfigError
from onplan.git.refs import fetch_command, walk
from onplan.git.repository import Repository
from onplan.jobs.governing import (
    CommittedPlans,
    Overrides,
    config_while_broken,
    is_branch_name,
    reviewed_tips,
    unseen_reviewed,
)
from onplan.jobs.ranges import Range
from onplan.rules.case import Governing


class Trust:
    """Chooses the config and the plans for each commit of a range. Ask about the commits oldest first."""

    def __init__(
        self, repository: Repository, span: Range, overrides: Overrides, committed: CommittedPlans, history: History
    ) -> None:
        self._repository = repository
        self._span = span
        self._overrides = overrides
        self._committed = committed
        self._history = history
        self._bases: dict[str, tuple[str, ...]] = {}
        self._own_configs: dict[str | None, Config] = {}
        self._holding: dict[str, bool] = {}
        self._first_parent_lines: dict[str, Commits] = {}
        self.notes: dict[str, str] = {}  # for the report, by topic; the first on each topic stays

    def governing(self, change: Change) -> Governing:
        """Return the config and the plans that a commit of the range is held to."""
        parent = first_of(change.parents)
        bases = self._bases_of(change)
        fixed_config, plans_from = self._overrides
        if plans_from:
            config = fixed_config or self._committed.config_at(plans_from)
            return self._committed.governing(parent, config, [plans_from])
        if fixed_config:
            return self._under(fixed_config, change, bases)
        if outside := self._outside_config(bases):
            return self._under(outside, change, bases)._replace(is_governed=True)
        # Nothing outside governs, so the range adopts onplan or repairs its config.
        return self._committed.governing(parent, self._own_config(change))

    def earlier(self, change: Change, governing: Governing) -> Iterator[Governing]:
        """Yield the plans as they were where the commit's line joins older history, then as its targets have them."""
        if governing.reviewed is None:
            for oid in dict.fromkeys([*self._bases_of(change), *(target.tip for target in self._targets)]):
                yield self._committed.governing(oid, governing.config)

    def once_landed(self, change: Change, governing: Governing) -> Governing | None:
        """Return what would govern the commit if its branch's change to the config had landed, or None if it has none.

        This serves only to advise. No verdict rests on it.
        """
        parent = first_of(change.parents)
        if not parent or any(self._overrides):
            return None
        try:
            own = self._committed.config_at(parent)
            if own.blob == governing.config.blob:
                return None
            bases = self._bases_of(change)
            forks = self._repository.merge_bases([self._targets[0].tip, parent]) if self._targets else bases
            is_only_behind = any(self._committed.config_at(fork).blob == own.blob for fork in forks)
            return None if is_only_behind else self._under(own, change, bases)._replace(is_governed=True)
        except OnplanError:
            return None  # a config that cannot be used would let nothing pass

    @property
    def config_source(self) -> str:
        """The name of the branch whose config counts."""
        return self._targets[0].name if self._targets else "the branch that this is for"

    @property
    def landing(self) -> Target | None:
        """The branch that the range lands on: its request's target if it has one, else the default branch or base."""
        return self._targets[-1] if self._targets else None

    def outside_config(self, commit: str | None) -> Config | None:
        """Return the config that the range had no say in, if there is one. Give a commit that has been asked about."""
        fixed_config, plans_from = self._overrides
        if fixed_config or plans_from:
            return fixed_config or self._committed.config_at(plans_from)
        return self._outside_config(self._bases[commit] if commit else ())

    def bases_of(self, commit: str) -> tuple[str, ...]:
        """Return the newest ancestors outside the range, of a commit that has been asked about."""
        return self._bases[commit]

    def _under(self, config: Config, change: Change, bases: Sequence[str]) -> Governing:
        """Return the config with the plans that count under it: the parent's, or those of the reviewed branches."""
        reviewed = self._reviewed(config, bases)
        tips_before = (self._tip_before(change, tip) for tip in reviewed or ())
        earlier_tips = list(filter(None, tips_before))
        return self._committed.governing(first_of(change.parents), config, reviewed, earlier_tips)

    def _tip_before(self, change: Change, tip: str) -> str | None:
        """Return where a reviewed branch stood before it took the commit, or None if it has not taken it.

        A release request carries such commits, whose plans may have been amended or archived on that branch since.
        """
        commit = change.commit
        if not commit or not self._holds_range(tip) or not self._history.is_ancestor(commit, tip):
            return None
        if tip not in self._first_parent_lines:
            older = [target.tip for target in self._targets]
            self._first_parent_lines[tip] = walk(self._repository, [tip], older, "--first-parent")
        line = self._first_parent_lines[tip]
        taken_at = bisect_left(line, True, key=lambda later: self._history.is_ancestor(commit, later[0]))
        return first_of(line[taken_at][1])

    @cached_property
    def _targets(self) -> list[Target]:
        """The range's targets, less those that already have some of its commits, and so cannot vouch for them."""
        return [target for target in self._span.targets if not self._holds_range(target.tip)]

    def _holds_range(self, tip: str) -> bool:
        """Return True if the tip has any commit of the range."""
        if tip not in self._holding:
            inside = {oid for oid, _ in self._span.commits}
            oldest = {oid for oid, parents in self._span.commits if inside.isdisjoint(parents)}
            lacking = {oid for oid, _ in walk(self._repository, oldest, [tip])} if oldest else set()
            self._holding[tip] = not oldest <= lacking
        return self._holding[tip]

    def _bases_of(self, change: Change) -> tuple[str, ...]:
        """Return the commit's newest ancestors outside the range."""
        bases: tuple[str, ...] = ()
        for parent in change.parents:
            bases = self._newest_of(bases, self._bases.get(parent, (parent,)))
        if change.commit:
            self._bases[change.commit] = bases
        return bases

    def _newest_of(self, some: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
        """Return the commits of both groups that are no ancestor of another. Within each group, none is."""
        if not some or some == others:
            return others
        is_ancestor = self._history.is_ancestor
        shared = set(some).intersection(others)
        own = [oid for oid in some if oid not in shared]
        new = [oid for oid in others if oid not in shared]
        older = {oid for oid in own if any(is_ancestor(oid, other) for other in new)}
        older |= {oid for oid in new if any(is_ancestor(oid, other) for other in own)}
        return tuple(oid for oid in (*some, *new) if oid not in older)

    def _outside_config(self, bases: Sequence[str]) -> Config | None:
        """Return the target's config, else the base's, else the defaults if either has plans, else None."""
        outside = [*self._targets[:1], *(Target("the base", base) for base in bases[:1])]
        for name, tip in outside:
            try:
                config = self._committed.config_at(tip)
            except ConfigError as error:
                if self._is_repaired(tip):
                    self._say(f"broken on {name} and changed here, so each commit is checked by the one in its parent")
                    return None
                if error.needs_upgrade:
                    raise
                raise OnplanError(f"the config on {name} is broken: {error}. Push its repair first.") from None
            if config.exists:
                self._say(f"from {name} at {tip[:10]}")
                return config
        defaults = self._committed.config_at(None)
        for name, tip in outside:
            if self._committed.catalog_at(tip, defaults).has_tasks:
                self._say(f"{name} has plans but no config, so the defaults apply until one lands there")
                return defaults
        self._say("there is none before these commits, so each is checked by the one in its parent")
        return None

    def _say(self, whose_config: str) -> None:
        self.notes.setdefault("config", f"config: {whose_config}")

    def _is_repaired(self, tip: str) -> bool:
        """Return True if a commit of the range changes the very config that is broken at the tip."""
        tree = self._repository.objects.tree
        broken = tree(tip).entry(CONFIG_PATH)
        pairs = ((tree(parents[0]), tree(oid)) for oid, parents in self._span.commits if parents)
        return any(old.entry(CONFIG_PATH) == broken != new.entry(CONFIG_PATH) for old, new in pairs)

    def _own_config(self, change: Change) -> Config:
        """Return the config of the commit's parent."""
        parent = first_of(change.parents)
        try:
            config = self._committed.config_at(parent)
        except ConfigError as error:
            # The commit that broke it is refused; those after it are still judged, by the config before it.
            config = self._own_configs.get(parent) or config_while_broken(change, error)
        self._own_configs[change.commit] = config
        return config

    def _reviewed(self, config: Config, bases: Sequence[str]) -> list[str] | None:
        """Return the commits whose plans count under `plans_from`, or None if this check is not to go by that."""
        if not config.plans_from.patterns:
            return None
        default = self._span.branches.default
        tips = reviewed_tips(config, self._span.before, default)
        missing = unseen_reviewed(config, self._span.before) if self._span.is_clone else None
        if missing:
            fetch = fetch_command(missing if is_branch_name(missing) else "*")
            raise OnplanError(
                f"plans_from names {missing}, but this clone has no such branch. "
                f"Run `{fetch}`; if the branch is gone, take it out of the config."
            )
        if unseen := sorted(name for name in self._span.unseen if name in config.plans_from):
            self.notes["plans"] = f"this clone cannot see {unseen[0]}, so `plans_from` is left to the server"
            return None
        if default in tips and self._holds_range(tips[default]):
            # The range is on the default branch already, so the commit before it stands in for that branch.
            del tips[default]
            stand_in = [target.tip for target in self._targets] or bases
            return [*stand_in[:1], *tips.values()]
        return list(tips.values())
