import pytest

from repos import SUBJECT

ESCAPING = "diff --git a/../x b/../x\nnew file mode 100644\n--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+x\n"


def patch_of(repo):
    repo.git("add", "-A")
    patch = repo.run("git", "diff", "--cached", "--binary").out
    repo.git("reset", "-q", "--hard")
    return patch


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_a_patch_is_judged_and_nothing_is_written(repo, saved):
    repo.write({"../change.patch": saved(patch_of(repo.do_task().stray()))})
    repo.git("switch", "-q", "-c", "review")
    repo.write({"src/cart.py": "in the way\n"}).git("add", "-A")
    before = repo.snapshot()
    assert repo.check("--patch", "../../change.patch", "-m", SUBJECT, cwd="src").outcome == (
        "task",
        "scope src/stock.py",
    )
    assert repo.snapshot() == before


def test_a_patch_and_its_base(repo):
    patch = patch_of(repo.do_task())
    repo.write({"src/cart.py": "rewritten\n"}).land("Rewrite")
    repo.check("--patch", "-", "-m", SUBJECT, stdin=patch).expect(2, "does not apply", "hunk at line", "src/cart.py:8")
    assert repo.check("--patch", "-", "--base", "main", stdin=patch).outcome == ("task",)
    repo.check("--patch", "-", "--base", "nope", stdin=patch).expect(2, "unknown base")
    repo.check("--patch", "-", stdin=ESCAPING).expect(2, "does not apply", "../x")
    repo.check("--base", "main").expect(2, "--base goes with --patch")
