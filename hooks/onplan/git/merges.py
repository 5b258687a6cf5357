"""Redoes merges off to the side, to see what a merge commit holds that git's own merge would not."""

from collections.abc import Iterable, Sequence

from onplan.base.encoding import from_git
from onplan.change import Change, MergeReview
from onplan.git.process import Git
from onplan.git.repository import Repository

_BATCHED_MERGE_TREE = (2, 39)
_IDENTITY = {f"GIT_{role}_{part}": "onplan" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def review_staged_merge(repository: Repository, change: Change) -> MergeReview:
    if repository.version < _BATCHED_MERGE_TREE:
        return _unlike_every_parent([_differs_from_index(repository.git, parent) for parent in change.parents])
    with repository.scratch() as aside:
        [(tree, conflicts)] = _merge(aside, [change.parents])
        objects_only = {key: value for key, value in aside.git.extra_env.items() if key != "GIT_INDEX_FILE"}
        return MergeReview(_differs_from_index(Git(aside.root, objects_only), tree), conflicts, True)


def review_stored_merges(repository: Repository, merges: Sequence[tuple[str, list[str]]]) -> dict[str, MergeReview]:
    if not merges:
        return {}
    store = repository.objects
    if repository.version < _BATCHED_MERGE_TREE:
        return {oid: _unlike_every_parent([store.diff(parent, oid) for parent in parents]) for oid, parents in merges}
    with repository.scratch() as aside:
        results = _merge(aside, [parents for _, parents in merges])
        return {
            oid: MergeReview(sorted(aside.objects.diff_trees(tree, store.commit(oid).tree)), conflicts, True)
            for (oid, _), (tree, conflicts) in zip(merges, results, strict=True)
        }


def _unlike_every_parent(differences: Sequence[Iterable[str]]) -> MergeReview:
    return MergeReview(sorted(set(differences[0]).intersection(*differences[1:])), frozenset(), False)


def _differs_from_index(git: Git, tree: str) -> list[str]:
    options = ("--cached", "--ita-invisible-in-index", "--name-only", "--no-renames", "--ignore-submodules=none", "-z")
    return from_git(git.run("diff-index", *options, tree, "--")).split("\0")[:-1]


def _merge(aside: Repository, merges: Sequence[Sequence[str]]) -> list[tuple[str, frozenset[str]]]:
    """The tree and the conflicted paths of each merge. An octopus is merged one parent at a time."""
    results = _merge_pairs(aside.git, [(parents[0], parents[1]) for parents in merges])
    for n, parents in enumerate(merges):
        for merged in range(2, len(parents)):
            tree, conflicts = results[n]
            links = [word for parent in parents[:merged] for word in ("-p", parent)]
            git = Git(aside.root, aside.git.extra_env | _IDENTITY)
            so_far = git.line("commit-tree", "--no-gpg-sign", "-m", "merge", *links, tree)
            [(tree, more)] = _merge_pairs(git, [(so_far, parents[merged])])
            results[n] = (tree, conflicts | more)
    return results


def _merge_pairs(git: Git, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, frozenset[str]]]:
    request = "".join(f"{ours} {theirs}\n" for ours, theirs in pairs).encode()
    options = ("--stdin", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
    records = from_git(git.run("merge-tree", *options, stdin=request)).split("\0\0")[:-1]
    return [(fields[1], frozenset(fields[2:])) for fields in (record.split("\0") for record in records)]
