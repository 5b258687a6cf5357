"""Trees, blobs and line counts that a range reads ahead, late or by difference, against reading each afresh."""

import contextlib
import random
import subprocess

import pytest

from onplan.base.paths import PathsByEnd
from onplan.git.cat_file import measure_of
from onplan.git.changes import stored_changes
from onplan.git.objects import GitTree
from onplan.git.refs import walk
from onplan.git.repository import Repository
from onplan.scope.locate import paths_in
from repos import numbered


def test_the_trees_of_a_range_answer_as_fresh_ones(repo):
    chance, base = random.Random(2), repo.git("rev-parse", "HEAD")
    paths = ["t/a", "t/a/b", "t/a/b/c", "t/a/d", "t/e", "t/e/f"]
    for step in range(25):
        repo.git("rm", "-rq", "--ignore-unmatch", chance.choice(paths))
        with contextlib.suppress(OSError):  # a file stands where the folder would be, or the other way round
            repo.write({chance.choice(paths): f"{step % 3}\n"})
        repo.land("Change")
    asked = ["", "t", *paths, *(path + "/" for path in paths)]
    with Repository(str(repo.root)) as repository:
        for change in stored_changes(repository, walk(repository, ["HEAD"], [base])):
            fresh = GitTree(repository.objects, change.parents[0])
            assert list(map(change.before.entry, asked)) == list(map(fresh.entry, asked))
            files, index = fresh.files(), paths_in(change.before)
            assert {path for in_folder in index.by_folder.values() for path in in_folder} == set(files)
            assert sorted(index.by_end.with_tail("b")) == sorted(PathsByEnd(files).with_tail("b"))


def many_commits(repo):
    """Enough for a second git to read ahead, with every kind of large file. Returns them, oldest first."""
    large = {"text": b"line\r\n" * 60_000, "picture": b"\0\r" * 200_000, "late-nul": b"line\n" * 80_000 + b"\0"}
    script = b""
    for n in range(60):
        files = {"src/cart.py": numbered(n % 7, f"step{n % 3}").encode()}
        files |= {name: data + b"%d\n" % n for name, data in large.items()} if n % 25 == 5 else {}
        script += b"commit refs/heads/cart\ncommitter T <t@example.com> 1770000000 +0000\ndata 4\nstep\n"
        script += b"from cart^0\n" * (n == 0)
        script += b"".join(b"M 100644 inline %s\ndata %d\n%s\n" % (k.encode(), len(v), v) for k, v in files.items())
    subprocess.run(["git", "fast-import", "--quiet"], input=script, cwd=repo.root, check=True)
    return repo.git("rev-list", "--reverse", "main..cart").split()


@pytest.mark.parametrize("is_killed", [False, True])
def test_what_is_read_ahead_is_what_git_holds(repo, is_killed):
    many_commits(repo)
    with Repository(str(repo.root)) as repository:
        store = repository.objects
        for change in stored_changes(repository, walk(repository, ["cart"], ["main"])):
            if is_killed:
                store._read_ahead._cat_file.child.process.kill()
            for oid in (file.new.oid for file in change.files.values()):
                data = repository.git.run("cat-file", "blob", oid)
                assert store.lines_of_text(oid) == (None if b"\0" in data else len(data.splitlines()))
                assert (store.measure(oid), store.read(oid, 1 << 20)) == (measure_of([data]), data)
        assert store._read_ahead.asked


@pytest.mark.parametrize("places", [range(1, 60), [1, 2, 40, 41, 59], [50, 3, 2, 30]])
def test_lines_that_are_counted_on_request(repo, places):
    oids = many_commits(repo)
    with Repository(str(repo.root)) as repository:
        changes = list(stored_changes(repository, walk(repository, ["cart"], ["main"])))
        assert not any(file.counts for change in changes for file in change.files.values())
        for place in places:
            added, removed, _ = repo.git("show", "--format=", "--numstat", oids[place], "--", "src/cart.py").split()
            assert changes[place].line_counts(changes[place].files["src/cart.py"]) == (int(added), int(removed))
