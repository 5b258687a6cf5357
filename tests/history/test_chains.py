"""Commits whose kind depends on the one before, in chains longer than Python's stack could follow."""

from repos import LOG, front_matter


def add(repo, commits):
    """Make commits on `cart`, quickly. Each is a message, and the paths that it writes or, with None, removes."""
    script = ""
    for n, (message, files) in enumerate(commits):
        script += f"commit refs/heads/cart\ncommitter T <t@example.com> {1770000000 + n} +0000\n"
        script += f"data {len(message)}\n{message}\n" + ("" if n else "from cart^0\n")
        for path, text in files.items():
            script += f"D {path}\n" if text is None else f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"
    repo.run("git", "fast-import", "--quiet", stdin=script).expect(0)
    repo.git("reset", "-q", "--hard")


def test_each_commit_mentions_the_task_before_it(make):
    count = 250
    plans = {f"docs/plans/{n}.md": front_matter(f"step {n}", create=f"f{n}.py") for n in range(count + 1)}
    repo = make(None, files=plans | {LOG: None})
    add(repo, [(f"step {n}\n\nAfter:\n- step {n - 1}", {f"f{n}.py": "x\n"}) for n in range(count)])
    repo.write({f"f{count}.py": "x\n"})
    assert repo.staged(f"step {count}\n\nAfter:\n- step {count - 1}").outcome == ("task",)
    assert repo.staged(f"step {count - 1}").found() == [f"diff-stat f{count - 1}.py", "once", f"scope f{count}.py"]


def test_a_revert_of_a_revert_of_a_revert(make):
    repo = make(front_matter("Add it", create="it.py"), files={LOG: None})
    repo.write({"it.py": "x\n"}).land("Add it")
    for count in range(1, 6):
        repo.git("revert", "--no-edit", "HEAD")
        assert repo.states() == {"shop/01-totals": "open" if count % 2 else "done"}
