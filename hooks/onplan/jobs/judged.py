"""Which commits need not be judged again. No verdict is stored: a commit counts as judged if a trusted ref holds it.

Every layer asks here, and differs only in the branches that it can offer. A server's hook has seen every branch and tag
that it holds. A CI job can count on fewer: the default branch, a request's target, and a pushed branch's earlier tip.
"""

from collections.abc import Iterable, Mapping

from onplan.base.paths import Patterns
from onplan.change import Commits, first_of
from onplan.config import CONFIG_PATH, ConfigError
from onplan.git.refs import walk
from onplan.git.repository import Repository
from onplan.jobs.branches import LocalBranches
from onplan.jobs.governing import CommittedPlans, cached_plans


class JudgedWork:
    """What was judged before one push or job. `before` has the team's branches as they stood then, with their tips."""

    def __init__(self, repository: Repository, default: str | None, before: Mapping[str, str]) -> None:
        self._repository = repository
        self._default = default
        # The default branch's config decides, so that no branch can have itself ignored.
        self._ignored = _ignored_branches(CommittedPlans(repository), before.get(default) if default else None)
        self._tips: dict[str, None] = {}

    def is_ignored(self, branch: str | None) -> bool:
        """Return True for a branch that is never judged, and so vouches for nothing."""
        return branch is not None and branch != self._default and branch in self._ignored

    def vouch_by(self, branches: Iterable[tuple[str | None, str]]) -> None:
        """Count these tips and their ancestors as judged. Each comes after its branch's name, or None for a tag."""
        self._tips |= {tip: None for branch, tip in branches if not self.is_ignored(branch)}

    def new_commits(self, tips: Iterable[str]) -> Commits:
        """Return the tips and their ancestors, less those that have been judged."""
        new_tips = [tip for tip in tips if tip not in self._tips]
        return walk(self._repository, new_tips, self._tips) if new_tips else []


def is_ignored_here(repository: Repository) -> bool:
    """Return True if the checked-out branch is in `ignore_branches`, so that the local hooks have nothing to do.

    They go by HEAD's config, as for everything else. A branch such as gh-pages has none, and goes by the default's.
    """
    branch = repository.branch
    if not branch:
        return False
    branches = LocalBranches(repository)
    has_config = repository.head_tree.entry(CONFIG_PATH)
    source = repository.head if has_config else first_of(branches.judged_default)
    ignored = _ignored_branches(cached_plans(repository), source)
    return branch in ignored and branch != branches.default


def _ignored_branches(committed: CommittedPlans, commit: str | None) -> Patterns:
    try:
        return committed.config_at(commit).ignore_branches
    except ConfigError:  # that is reported when commits are judged
        return Patterns([])
