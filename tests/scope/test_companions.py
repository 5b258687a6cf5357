"""Which files off a task's list are companions, and which never are."""

import pytest

from onplan.base import limits
from plans import GIVEN, GIVING
from repos import PLAN, PLAN_PATH, numbered

LENIENT = "strays: {companions: warn}\n"
OLD_CART = "def sum_of_items(items):\n    return 0\n"
NEW_CART = "def total_due(items):\n    return 0\n"
GAP = numbered(8, "gap")


def strays(result):
    """Each finding of `scope` as its path, its severity and its sign."""
    return [(f["path"], f["severity"], f["companion"]) for f in result.findings if f["rule"] == "scope"]


@pytest.fixture
def judge(make):
    """Carries the task out, which renames a function, and changes one more file from `old` to `new`."""

    def run(path, old="a = 1\n", new="a = 2\n", more="", config=LENIENT):
        repo = make(PLAN + more, config, {"src/cart.py": OLD_CART, path: old})
        [(found, severity, sign)] = strays(repo.do_task().write({"src/cart.py": NEW_CART, path: new}).staged())
        assert found == path and severity == ("warning" if sign and config == LENIENT else "error")
        return sign

    return run


@pytest.mark.parametrize(
    ("path", "sign"),
    [
        *((p, "it is a test of src/cart.py") for p in ("tests/test_cart.py", "src/cart_test.go", "a/CartTests.cs")),
        ("web/__tests__/totals.spec.ts", "it is a test of src/totals.py"),
        ("tests/__snapshots__/till.ambr", "it is a snapshot"),
        ("api/till_pb2.py", "it is a generated file"),
        *((p, "it is a translation") for p in ("po/fr.po", "web/i18n/fr.yaml", "web/lang/fr/a.ftl")),
        *((p, None) for p in ("src/lang/go.ts", "src/templates/order.ftl")),
        ("Cargo.lock", "it is a lock file"),
        *((p, None) for p in ("tests/test_stock.py", "web/i18n/loader.ts", "docs/cart.md", "lib/cart.py", "Makefile")),
    ],
)
@pytest.mark.parametrize("old", ["a = 1\n", None], ids=["modified", "created"])
def test_signs_in_a_files_name(judge, path, sign, old):
    assert judge(path, old) == sign


@pytest.mark.parametrize(
    ("path", "old", "new", "is_companion"),
    [
        ("a/mod.rs", "mod a;\n", "mod a;\nmod b;\n", True),
        ("a.csproj", "<a/>\n", '<Compile Include="Totals.cs"/>\n', True),
        ("src/__init__.py", "    sum_of_items,\n", "    total_due,\n", True),
        ("src/__init__.py", None, "", True),
        ("src/__init__.py", None, "from .totals import *\n", True),
        ("src/__init__.py", "", numbered(11), False),
        ("server/index.ts", "app.use(auth)\napp.run()\n", "app.run()\n", False),
        ("pages/admin/index.tsx", None, "export default Admin\n", False),
    ],
)
def test_a_small_edit_of_an_index(judge, path, old, new, is_companion):
    assert bool(judge(path, old, new)) == is_companion


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("import cart\n", "import cart\nassert 1\n", "refers to src/cart.py"),
        ("assert sum_of_items([])\n", "assert total_due([])\n", "its edit uses sum_of_items"),
        ("import stock\nassert 2\n", "import stock\nassert 1\nassert 2\n", "only gains lines"),
        ("import stock\nassert 2\n", "import stock\nassert 1\n", None),
        ("import stock\nreturn\nassert 2\n", "import stock\nassert 2\nreturn\n", None),
        (None, "import cart\n", None),
    ],
)
def test_an_existing_test_of_the_listed_change(judge, old, new, words):
    sign = judge("tests/test_till.py", old, new)
    assert words in sign if words else sign is None


@pytest.mark.parametrize(
    ("old", "new", "is_companion"),
    [
        (f"sum_of_items(a)\n{GAP}sum_of_items(b)\n", f"total_due(a)\n{GAP}total_due(b)\n", True),
        (f"sum_of_items(a)\n{GAP}is_admin = False\n", f"total_due(a)\n{GAP}is_admin = True\n", False),
        ("sum_of_items(a)\n", "total_due(a)\n" + numbered(100), False),
        (f"total_due(a)\n{GAP}total_due(b)\n{GAP}", f"total_due(c)\n{GAP}total_due(d)\n{GAP}{numbered(21)}", False),
        ("items = 1\n", "items = 2\n", False),
        (None, "total_due(a)\n", False),
        (b"\0sum_of_items(a)\n", b"\0total_due(a)\n", False),
        ("sum_of_items(a)\n", "total_due(a)" + " " * limits.COMPANION_BYTES + "\n", False),
    ],
    ids=["caller", "half-of-its-edits", "long", "and-a-feature", "a-plain-word", "new", "binary", "past-the-limit"],
)
def test_a_caller_that_follows_a_changed_name(judge, old, new, is_companion):
    assert bool(judge("src/till.py", old, new)) == is_companion


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        ("Afterwards `db/rates.json` is out of date.", True),
        ("Danach rates.json anpassen.", True),
        ("税率はdb/rates.jsonにある。", True),
        ("It is db\\rates.json, or C:/shop/db/rates.json.", True),
        ("```sh\njq . ./db/rates.json\n```", True),
        ("It is in `old/rates.json`.", False),
        ("It is in `db/tax-rates.json`, `db/rates.json.bak` and `db/rates.jsonl`.", False),
        ("It is in `db/`.", False),
        ("Add the total. Do not change `db/rates.json`.", False),
        ("`db/rates.json` must not be edited, whatever happens.", False),
        ("Leave `db/rates.json` as it is.", False),
        ("不要修改 db/rates.json。", False),
        ("Read `db/rates.json` first.", False),
        ("<read_first>\n- db/rates.json\n</read_first>", False),
        ("Read `db/rates.json` and update the rate.", True),
        ("Read `db/rates.json` first.\n\nAfterwards `db/rates.json` has the new rate.", True),
        ("Do not touch the tests, but bring `db/rates.json` up to date.", True),
    ],
)
def test_a_file_that_the_text_names(judge, text, is_named):
    assert judge("db/rates.json", more=f"\n## Notes\n\n{text}\n") == ("the task's text names it" if is_named else None)


@pytest.mark.parametrize("entry", ["- Read: `src/auth.py`", "- Reference: `auth.py`"])
def test_a_file_that_is_listed_for_reading_is_not_named_for_a_change(judge, entry):
    assert judge("src/auth.py", more=f"{entry}\n\n## Notes\n\nStart with auth.py.\n") is None


def test_a_name_that_means_a_listed_file_names_no_other(judge):
    assert judge("lib/cart.py", more="\n## Notes\n\nMind cart.py.\n") is None


def test_the_text_of_another_task_names_nothing(make):
    task = "### Task {0}: A\n\n**Files:**\n- Modify: `src/cart.py`\n\n{1}\n\n```sh\ngit commit -m 'feat: {0}'\n```\n\n"
    repo = make(task.format(1, "") + task.format(2, "Mind `src/stock.py`."), "preset: relaxed\n" + LENIENT)
    repo.append("src/cart.py").stray()
    assert strays(repo.staged("feat: 1")) == [("src/stock.py", "error", None)]
    assert strays(repo.staged("feat: 2")) == [("src/stock.py", "warning", "the task's text names it")]


@pytest.mark.parametrize(
    ("entry", "is_open"),
    [
        ("- Modify: every caller of `sum_of_items()`", True),
        ("- Modify: whatever the compiler complains of", True),
        ("- Modify: `src/tax.py`, and all its users", True),
        ("- Modify: `src/tax.py` (all of it)", False),
        ("- Modify: `src/tax.py` — every function gets a type", False),
        ("- Delete: all old caches", False),
    ],
)
def test_an_entry_that_leaves_the_list_open(judge, entry, is_open):
    assert judge("src/auth.py", more=entry + "\n") == ("an entry leaves the list open" if is_open else None)


@pytest.mark.parametrize("entry", ["- Do not touch: `tests/`", "- Do not touch: any other file"])
def test_a_forbidden_path_and_a_closed_list_have_no_companions(judge, entry):
    assert judge("tests/test_cart.py", more=f"- Modify: every caller\n{entry}\n") is None


def test_a_deleted_file_is_no_companion(judge):
    assert judge("tests/test_cart.py", new=None, more="- Modify: every caller\n") is None


def test_nor_is_a_moved_file_a_link_or_another_mode(make):
    repo = make(config=LENIENT, files={"tests/test_cart.py": numbered(9), "tests/test_totals.py": "a\n"}).do_task()
    repo.git("mv", "tests/test_cart.py", "tests/cart_test.py")
    repo.git("add", "-A")
    repo.git("update-index", "--chmod=+x", "tests/test_totals.py")
    repo.git("update-index", "--add", "--cacheinfo", f"120000,{repo.git('rev-parse', ':src/cart.py')},src/index.ts")
    found = strays(repo.check("-m", "cart: add up the totals"))
    assert len(found) == 4 and {(severity, sign) for _, severity, sign in found} == {("error", None)}


@pytest.mark.parametrize("path", [".onplan.yaml", GIVEN, PLAN_PATH])
def test_an_open_list_does_not_open_the_rules(make, path):
    repo = make(GIVING + "- Modify: every caller\n", LENIENT, {GIVEN: "a\n"})
    repo.do_task().write({"tests/totals.rs": "a\n"}).append(path, "\n# more\n")
    assert f"plan-edit {path}" in repo.staged().found()
    assert not any(sign for _, _, sign in strays(repo.staged()))


def test_each_stray_of_a_commit_goes_by_its_own_edits(make):
    old = f"sum_of_items(a)\n{GAP}is_admin = False\n"
    edits = {
        "src/a.py": old.replace("False", "True"),
        "src/b.py": old.replace("sum_of_items", "total_due"),
        "src/c.py": old.replace("sum_of_items", "total_due").replace("False", "True"),
        "src/d.py": old.replace("sum_of_items(a)", "total_due(b)"),
    }
    repo = make(config=LENIENT, files={"src/cart.py": OLD_CART} | dict.fromkeys(edits, old)).do_task()
    found = strays(repo.write({"src/cart.py": NEW_CART} | edits).staged())
    assert sorted(path for path, _, sign in found if sign) == ["src/b.py", "src/d.py"]


def test_among_many_strays_only_names_are_signs(make):
    callers = {f"src/till_{n}.py": "sum_of_items(a)\n" for n in range(50)}
    repo = make(config=LENIENT, files={"src/cart.py": OLD_CART} | callers).do_task()
    repo.write({"src/cart.py": NEW_CART} | dict.fromkeys(callers, "total_due(a)\n"))
    assert repo.staged().found() == []
    found = strays(repo.write({"tests/test_cart.py": "a\n"}).staged())
    assert [path for path, _, sign in found if sign] == ["tests/test_cart.py"]


def test_a_file_that_the_text_forbids_is_no_companion_by_any_sign(judge):
    assert judge("tests/test_cart.py", more="\n## Steps\n\nDo not change `tests/test_cart.py`.\n") is None


def test_an_open_entry_covers_no_new_file(judge):
    assert judge(".env", None, more="- Modify: every caller of total()\n") is None
