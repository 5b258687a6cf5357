"""The index and stored commits, each as a `Change`."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice

from onplan.base.encoding import from_git
from onplan.base.errors import OnplanError, ShallowError
from onplan.base.paths import folders_above
from onplan.change import Change, Commits, Entry, FileChange, Origin
from onplan.git.cat_file import OBJECTS
from onplan.git.process import GitError
from onplan.git.repository import REFS, SETTINGS, Repository
from onplan.message import Message

# Git leaves a larger file uncounted rather than load it; `Change.line_counts` counts it if a rule asks.
_SMALL_FILES_ONLY = ("-c", "core.bigFileThreshold=8m")
# The rename limit is stated so that no user setting moves it, and finite so that a huge commit stays linear.
_UNCOUNTED = ("-r", "-z", "--raw", "--no-abbrev", "-M", "-l1000")
_DIFF = (*_UNCOUNTED, "--numstat", "--diff-algorithm=myers")
_NAMES_ONLY = ("-r", "-z", "--raw", "--no-abbrev", "-M100%")
_PLAIN = ("--ignore-submodules=none", "--no-ext-diff", "--no-textconv")
_INDEX_DIFF = (*_SMALL_FILES_ONLY, "diff-index", "--cached", "--ita-invisible-in-index", *_DIFF, *_PLAIN)
# The git commands that a check of the index nearly always needs. The commit hook starts them ahead of time.
FOR_THE_INDEX = (SETTINGS, REFS, OBJECTS, (*_INDEX_DIFF, "HEAD", "--"))
_MOST_SKIPPED = 20  # commits; to count the lines of more that nobody asked about takes longer than to start git again


def next_parents(repository: Repository, amend: bool) -> list[str]:
    """Return the parents that the commit being made will have."""
    head = repository.head
    if not head:
        if amend:
            raise OnplanError("there is no commit to amend")
        return []
    if not amend:
        return [head, *(repository.git_file("MERGE_HEAD") or "").split()]
    parents = repository.objects.commit(head).parents
    if repository.is_shallow and not all(map(repository.resolve, parents)):
        raise ShallowError("the parent of the commit to amend is missing")
    return parents


def staged_change(
    repository: Repository, message: Message, parents: list[str], origin: Origin = "index", is_on_disk: bool = False
) -> Change:
    """Return the change from the parents to the index. Unlike `write-tree`, this writes nothing."""
    parents = [repository.require(parent) for parent in parents] if len(parents) > 1 else parents
    # By the name HEAD, the command is the one in FOR_THE_INDEX, which may be running already.
    base = "HEAD" if parents[:1] == [repository.head] else next(iter(parents), repository.empty_tree)
    fields = iter(repository.git.run(*_INDEX_DIFF, base, "--").split(b"\0")[:-1])
    files: dict[str, FileChange] = {}
    for field in fields:
        _read_record(field, fields, files)

    def author() -> str:
        return repository.git.line("var", "GIT_AUTHOR_IDENT", accept=(0, 128)).rpartition(">")[0] + ">"

    trees = repository.objects.parent_trees(parents)
    merge = repository.replayer.compare_merge(parents, files) if len(parents) > 1 else None
    return Change(origin, message, parents, trees, files, author, None, merge, is_on_disk)


def squashed_change(repository: Repository, base: str, tip: str, message: Message) -> Change:
    """Return the change of the one commit that a forge would make by squashing the tip onto the base."""
    [files] = _diffs(repository, [(tip, [base])], _DIFF)
    store = repository.objects
    return Change("commit", message, [base], [store.tree(base)], files, _known(store.commit(tip).author))


def net_changes(repository: Repository, spans: Sequence[tuple[str | None, str]]) -> Iterator[dict[str, FileChange]]:
    """Yield the files that differ between each base and its tip, with renames. With no base, all the files are new."""
    diffs = _diffs(repository, [(tip, [base]) for base, tip in spans if base], _UNCOUNTED)
    with closing(diffs):
        for base, tip in spans:
            yield next(diffs) if base else repository.objects.diff(None, tip)


def stored_changes(repository: Repository, commits: Commits) -> Iterator[Change]:
    """Yield each commit's change against its first parent, in order, from a fixed number of git processes."""
    if not commits:
        return
    store = repository.objects
    for oid, parents in commits:
        if not parents and store.commit(oid).parents:  # at the cut of a shallow clone a commit looks like a root
            raise ShallowError(f"the parent of {oid[:10]} is missing")
    if merges := [parents for _, parents in commits if len(parents) > 1]:
        repository.replayer.expect_merges(merges)
    # In a partial clone, counting lines has git fetch each commit's files at once and not one by one.
    diffs = _diffs(repository, commits, _DIFF if repository.is_partial else _UNCOUNTED)
    counter = _LineCounter(repository, commits)
    for place, ((oid, parents), files) in enumerate(store.expecting(zip(commits, diffs, strict=True), _to_be_read)):
        commit = store.commit(oid)
        trees = store.parent_trees(parents)
        merge = repository.replayer.compare_merge(parents, files, commit.tree) if len(parents) > 1 else None
        count_lines = partial(counter.count, place, files)
        author = _known(commit.author)
        yield Change("commit", commit.message, parents, trees, files, author, commit, merge, count_lines=count_lines)


class _LineCounter:
    """Counts the changed lines of a range's commits on request. That is most of git's work, and few rules need it.

    One git process serves all the requests that come in order, so a range that needs every count costs no more.
    """

    def __init__(self, repository: Repository, commits: Commits) -> None:
        self._repository = repository
        self._commits = commits
        self._diffs: Generator[dict[str, FileChange], None, None] | None = None
        self._place = 0  # of the commit whose diff comes next
        repository.at_close(self._close)

    def count(self, place: int, files: dict[str, FileChange]) -> None:
        """Fill in the counts of the files that the commit at that place in the range changes."""
        if not self._diffs or not 0 <= place - self._place <= _MOST_SKIPPED:
            self._close()
            self._diffs = _diffs(self._repository, self._commits[place:], _DIFF)
            self._place = place
        counted = next(islice(self._diffs, place - self._place, None))
        self._place = place + 1
        for path in files.keys() & counted.keys():
            files[path].counts = counted[path].counts

    def _close(self) -> None:
        if self._diffs:
            self._diffs.close()


def _known(author: str) -> Callable[[], str]:
    """Return a function that gives the author. `Change` takes one, since finding the index's author starts git."""
    return lambda: author


def _to_be_read(change: tuple[tuple[str, list[str]], dict[str, FileChange]]) -> list[str]:
    """Return the names of the objects worth reading ahead: the commit, and its new files and folders."""
    (oid, parents), files = change
    if len(parents) > 1:  # its files are nearly all those of the commits that it merges
        return [oid, f"{oid}:"]
    folders = (f"{oid}:{folder}" for folder in folders_above(files))
    return [oid, *(file.new.oid for file in files.values() if file.new and file.new.is_file), *folders]


def _diffs(
    repository: Repository, commits: Commits, options: Sequence[str]
) -> Generator[dict[str, FileChange], None, None]:
    """Yield each commit's changed files.

    Git gives up at a blob that it cannot read. That commit's files then come without line counts, and a new git process
    takes the rest.
    """
    done = 0
    while done < len(commits):
        try:
            for files in _stream_diffs(repository, commits[done:], options):
                done += 1
                yield files
        except GitError as error:
            if error.was_killed or not any(map(repository.objects.is_missing, error.object_ids)):
                raise
            try:
                [files] = _stream_diffs(repository, commits[done : done + 1], options)
            except GitError:
                [files] = _stream_diffs(repository, commits[done : done + 1], _NAMES_ONLY)
            done += 1
            yield files


def _stream_diffs(repository: Repository, commits: Commits, options: Sequence[str]) -> Iterator[dict[str, FileChange]]:
    """Yield each commit's changed files from one `git diff-tree`, as its output comes."""
    request = "".join(" ".join([oid, *parents[:1]]) + "\n" for oid, parents in commits).encode()
    command = (*_SMALL_FILES_ONLY, "diff-tree", "--stdin", "--always", "--root", *options, *_PLAIN)
    fields = repository.git.stream(*command, stdin=request)
    files: dict[str, FileChange] = {}
    seen = 0
    for field in fields:
        if field.startswith(b":") or b"\t" in field:
            _read_record(field, fields, files)
            continue
        if seen:  # a commit is whole only once the next one starts, or git has ended well
            yield files
        files = {}
        seen += 1
    if seen != len(commits):
        raise OnplanError("git diff-tree stopped before the last commit: an object may be missing")
    yield files


def _read_record(field: bytes, fields: Iterator[bytes], files: dict[str, FileChange]) -> None:
    """Add one `--raw` or `--numstat` record to `files`, taking its paths from the fields that follow."""

    def next_path() -> str:
        if not (path := next(fields, b"")):
            raise OnplanError("git's diff ended in the middle of a record")
        return from_git(path)

    if not field.startswith(b":"):
        added, removed, name = field.split(b"\t", 2)
        if name:
            path = from_git(name)
        else:  # a rename, whose counts belong to the new path
            _old_path, path = next_path(), next_path()
        if added != b"-" and path in files:
            files[path].counts = (int(added), int(removed))
        return
    old_mode, new_mode, old_oid, new_oid, status = field[1:].decode().split()
    old = Entry(old_mode, old_oid) if old_mode != "000000" else None
    new = Entry(new_mode, new_oid) if new_mode != "000000" else None
    path = next_path()
    if status == "U":
        raise OnplanError(f"{path} has an unresolved merge conflict: resolve it and stage it first")
    if status.startswith("R"):
        source = files[path] = FileChange(path, old, None)
        source.moved_to = next_path()
        target = files[source.moved_to] = FileChange(source.moved_to, None, new)
        target.moved_from = source
    else:
        files[path] = FileChange(path, old, new)
