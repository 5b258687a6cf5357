import shutil

import pytest

from repos import LOG, TASK, numbered
from systems import ODD_NAMES

REPORT, PATCH, MANIFEST = (f"../packet/{name}" for name in ("build.md", "build.patch", "candidate-manifest.sha256"))


def verify(repo):
    return repo.onplan("packet", "verify", "../packet")


def verifies_with_plain_tools(repo):
    repo.git("reset", "-q", "--hard", "main")
    repo.git("clean", "-qfd")
    repo.git("apply", "--index", PATCH)
    if shutil.which("sha256sum"):
        repo.run("sha256sum", "-c", MANIFEST).expect(0)


@pytest.mark.parametrize("source", ["the work tree", "the index", "commit"])
@ODD_NAMES
def test_a_made_packet_verifies(repo, source):
    odd = {"bin/logo.png": bytes(range(256)), "a|b `c` é.txt": "x\r\n", "back\\slash\nline": "y", "empty": ""}
    repo.do_task().write(odd | {"src/stock.py": None, "src/goods.py": numbered(20, "stock")})
    (repo.root / "link").symlink_to("nowhere")
    if source != "the work tree":
        repo.land("Odd files") if source == "commit" else repo.git("add", "-A")
    before = repo.snapshot()
    repo.onplan("packet", "make", "../packet", *["--commit", "HEAD"] * (source == "commit")).expect(0, source)
    verify(repo).expect(0, "8/8 OK")
    assert repo.snapshot() == before
    verifies_with_plain_tools(repo)


def test_a_packet_of_deletions_and_of_nothing(repo):
    repo.onplan("packet", "make", "../packet").expect(2, "no change")
    repo.write({"src/stock.py": None}).onplan("packet", "make", "../packet").expect(0)
    verify(repo).expect(0)
    verifies_with_plain_tools(repo)


@pytest.fixture
def packed(repo):
    repo.do_task().onplan("packet", "make", "../packet").expect(0)
    return repo


@pytest.mark.parametrize(
    ("name", "old", "new", "code", "words"),
    [
        (PATCH, "+import totals", "+import malice", 1, "2/3 OK"),
        (MANIFEST, "src/totals.py", "src/other.py", 1, "src/totals.py is in the patch, but not in the manifest"),
        (REPORT, "src/totals.py", "src/other.py", 1, "src/other.py is in the Files table, but not in the patch"),
        (REPORT, "cart.py` | modified", "cart.py` | new", 1, "is called new"),
        (PATCH, " item_9", " other_9", 2, "does not apply"),
        (REPORT, "Base `", "Base `0000000` not `", 2, "unknown base"),
        (REPORT, "Base `", "On `", 2, "names no base"),
        (REPORT, "## Files", "## Things", 2, "no Files table"),
        (REPORT, "src/totals.py", "/etc/hosts", 2, "leaves the repository"),
        (MANIFEST, "  src/cart.py", "", 2, "sha256:2 is malformed"),
        (MANIFEST, "src/cart.py", "src/totals.py", 2, "listed twice"),
        (MANIFEST, "src/cart.py", "../cart.py", 2, "leaves the repository"),
    ],
)
def test_a_faulty_packet(packed, name, old, new, code, words):
    verify(packed.write({name: packed.read(name).replace(old, new)})).expect(code, words)


def test_an_empty_manifest(packed):
    verify(packed.write({MANIFEST: ""})).expect(2, "lists no file")


def test_a_report_without_marks_and_a_base_that_has_moved_on(packed):
    rows = "File\tChange\nsrc/totals.py\tnew, 2 tests\nsrc/cart.py\tnew import\ndocs/implementer-log.md\ta row\n"
    report = f"Row 7\n\nOwner: the shop. Base {packed.git('rev-parse', '--short', 'HEAD')}.\n\n"
    report += f"Files\n\n{rows}\nTests\n\nA\tB\n"
    packed.write({REPORT: report.encode("utf-16"), MANIFEST: packed.read(MANIFEST).replace("\n", "  \r\n\r")})
    packed.git("commit", "-qm", "Move on", "src/cart.py")
    verify(packed).expect(0, "3/3 OK", "changed between the base and HEAD: src/cart.py\n")


def test_a_packet_is_held_to_the_line_limit(repo):
    repo.write({"big.py": numbered(501)}).onplan("packet", "make", "../packet", "--title", "<Big>").expect(0)
    verify(repo).expect(1, "big.py has 501 lines")


def test_a_second_round_keeps_the_prose_and_renews_the_rest(packed):
    report = packed.read(REPORT).replace("modified, +1 -0 |\n| `src/t", "imports the totals |\n| `src/t")
    packed.write({REPORT: (report + "\n## Why\n\nCafé prices.\n").replace("\n", "\r\n").encode("cp1252")})
    packed.git("commit", "-qm", "Move the base", LOG)
    packed.append("src/totals.py").stray().onplan("packet", "make", "../packet").expect(0, "keeps its text")
    text = (packed.root / REPORT).read_bytes().decode("cp1252")
    assert text.startswith(f"Base `{packed.git('rev-parse', 'HEAD')}`") and text.endswith("Café prices.\r\n")
    assert [row for row in text.split("\r\n") if row.startswith("| `")] == [
        "| `src/cart.py` | imports the totals |",
        "| `src/totals.py` | new, +4 -0 |",
        "| `src/stock.py` | modified, +1 -0 |",
    ]
    verify(packed).expect(0, "3/3 OK")
    packed.write({REPORT: None}).onplan("packet", "make", "../packet").expect(2, "exists")


def test_a_packet_in_the_repository_does_not_pack_itself(repo):
    for _ in range(2):
        repo.do_task().onplan("packet", "make", "review").expect(0)
        repo.onplan("packet", "verify", "review").expect(0, "changes 3 paths")


def test_the_patch_is_judged_by_the_task_that_the_report_names(repo):
    repo.onplan("start", TASK)
    repo.do_task().stray().onplan("packet", "make", "../packet").expect(0)
    verify(repo).expect(1, f"checked as task {TASK}", "[scope] src/stock.py")
    report = repo.read(REPORT)
    verify(repo.write({REPORT: report.replace(f"Task `{TASK}`.", "\n**Task:** 01-totals")})).expect(1, "[scope]")
    verify(repo.write({REPORT: report.replace(TASK, "shop/09")})).expect(1, "which no plan at the base has")
    verify(repo.write({REPORT: report.replace(f"Task `{TASK}`.", "")})).expect(0, "only the line limit")
