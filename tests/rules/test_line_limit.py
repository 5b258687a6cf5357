import pytest

from repos import LOG, PLAN, SUBJECT, front_matter, numbered


@pytest.mark.parametrize(
    ("before", "after", "fits"),
    [
        (numbered(10), numbered(500), True),
        (numbered(10), numbered(500) + "no newline", False),
        (numbered(700), numbered(700, "other"), True),
        (numbered(700), numbered(650), True),
        (numbered(700), numbered(701), False),
        (numbered(10), numbered(9000) + "\0", True),
        ("\0" + numbered(900), numbered(800), False),
        (numbered(2000) + "\0\n", numbered(2000), False),
        (numbered(10), numbered(501).replace("\n", "\r"), False),
        (numbered(10), numbered(500).replace("\n", "\r\n"), True),
    ],
    ids=range(10),
)
@pytest.mark.parametrize("attributes", ["", "*.py binary\n"])
def test_the_line_limit_and_its_ratchet(make, before, after, fits, attributes):
    repo = make(files={"src/cart.py": before, ".gitattributes": attributes})
    assert repo.do_task().write({"src/cart.py": after}).staged().found() == ([] if fits else ["line-limit src/cart.py"])


def test_a_long_file_may_move_but_not_be_copied(make):
    plan = front_matter(SUBJECT, optional=["src/"])
    repo = make(plan, files={"src/big.py": numbered(700), LOG: None})
    assert repo.write({"src/moved.py": numbered(690), "src/big.py": None}).staged().outcome == ("task",)
    assert repo.write({"src/big.py": numbered(700)}).staged().found() == ["line-limit src/moved.py"]


def test_exclusions_and_overrides(make):
    config = "allow: ['**']\nline_limit:\n  max: 20\n  exclude: [gen/]\n  overrides: {'t/**': 30, 't/deep/**': 25}\n"
    sizes = {"gen/a.py": 99, "uv.lock": 99, "docs/plans/x.txt": 99, "t/a.py": 30, "t/deep/a.py": 26, "a.py": 21}
    repo = make(config=config).do_task().write({path: numbered(size, path) for path, size in sizes.items()})
    assert repo.staged().found() == ["line-limit a.py", "line-limit t/deep/a.py"]


@pytest.mark.parametrize(("limit", "size", "fits"), [(50, 51, False), (800, 800, True)])
def test_a_tasks_own_limit(make, limit, size, fits):
    repo = make(PLAN.replace("\n## Files", f"**Line limit:** {limit}\n\n## Files")).do_task()
    assert repo.write({"src/totals.py": numbered(size)}).staged().code == (not fits)


@pytest.mark.parametrize(("most", "errors"), [(4, []), (3, ["line-limit"])])
def test_max_changed_counts_text_whatever_the_attributes(make, most, errors):
    repo = make(config=f"line_limit: {{max_changed: {most}}}\n", files={".gitattributes": "* -diff\n"})
    assert repo.do_task().staged().found() == errors


def test_a_file_that_was_already_over_may_only_warn(make):
    repo = make(config="line_limit: {already_over: warn}\n", files={"src/cart.py": numbered(700)})
    result = repo.do_task().write({"src/totals.py": numbered(501)}).staged()
    assert (result.found(), result.found("warning")) == (["line-limit src/totals.py"], ["line-limit src/cart.py"])


@pytest.mark.parametrize(("added", "outcome"), [(4, ("task",)), (5, ("task", "line-limit"))])
def test_a_squash_gets_max_changed_once_for_each_of_its_tasks(make, added, outcome):
    stock = {"docs/plans/stock.md": front_matter("stock: count", modify="src/stock.py")}
    repo = make(config="line_limit: {max_changed: 4}\n", files=stock).do_task()
    repo.append("src/stock.py", numbered(added)).log_row("stock").land(f"Both (#2)\n\n* {SUBJECT}\n\n* stock: count")
    assert repo.check("HEAD").outcome == outcome


def test_already_over_does_not_soften_a_plans_own_limit(make):
    plan = PLAN.replace("\n## Files", "**Line limit:** 5\n\n## Files")
    repo = make(plan, "line_limit: {already_over: warn}\n")
    assert repo.do_task().staged().outcome == ("task", "line-limit src/cart.py")


def test_a_merge_is_not_held_to_max_changed(make):
    repo = make(config="line_limit: {max_changed: 1}\n")
    repo.stray().land("One line")
    repo.stray().land("Another")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "cart")
    assert repo.check("HEAD").outcome == ("merge",)


def test_a_revert_is_not_held_to_max_changed_where_it_had_a_conflict(make):
    repo = make(config="line_limit: {max_changed: 2}\n")
    target = repo.stray().stray().land("Two lines")
    repo.stray().land("A third")
    result = repo.write({"src/stock.py": numbered(20, "stock")}).staged(f"Undo\n\nThis reverts commit {target}.")
    assert (result.outcome, result.found("warning")) == (("revert",), ["scope src/stock.py"])


def test_a_clean_revert_may_bring_back_a_file_that_is_over_the_limit(make):
    repo = make(files={"src/big.py": numbered(700)})
    repo.git("revert", "--no-edit", repo.write({"src/big.py": None}).land("Remove it"))
    assert repo.check("HEAD").outcome == ("revert",)
