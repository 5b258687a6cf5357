import pytest

from repos import LOG, SUBJECT, numbered


def test_with_neither_config_nor_plans_there_are_only_warnings(empty):
    result = empty.write({"a.py": numbered(600)}).staged("First")
    assert (result.code, result.found("warning")) == (0, ["line-limit a.py", "subject"])
    assert empty.staged("First", "--only", "line-limit").found() == ["line-limit a.py"]


@pytest.mark.parametrize(
    ("config", "errors", "warnings"),
    [
        ("preset: relaxed", ["scope src/stock.py"], ["subject"]),
        ("preset: observe", [], ["scope src/stock.py", "subject"]),
        ("{preset: observe, rules: {subject: error, scope: off}}", ["subject"], []),
        ("rules: {scope: warn}", ["subject"], ["scope src/stock.py"]),
    ],
)
def test_presets_and_severities(make, config, errors, warnings):
    result = make(config=config).do_task().stray().staged(SUBJECT + "!")
    assert (result.found(), result.found("warning")) == (errors, warnings)


@pytest.mark.parametrize(
    ("config", "waiver", "is_waived"),
    [
        ("waivable: [scope]", "scope src/stock.py -- it moved", True),
        ("preset: relaxed", "scope -- it moved", True),
        ("preset: strict", "scope src/stock.py -- it moved", False),
        ("{preset: relaxed, waivable: []}", "scope src/stock.py -- it moved", False),
        ("waivable: [scope]", "scope src/stock.py", False),
        ("waivable: [scope]", "scope src/* -- it moved", False),
    ],
)
def test_waivers(make, config, waiver, is_waived):
    result = make(config=config).do_task().stray().staged(f"{SUBJECT}\n\nPlan-Waive: {waiver}")
    assert result.found("waived" if is_waived else "error") == ["scope src/stock.py"]


def test_a_waiver_without_a_path_does_not_cover_several(make):
    repo = make(config="waivable: [scope]").do_task().stray().write({"b.py": "b\n"})
    assert len(repo.staged(f"{SUBJECT}\n\nPlan-Waive: scope -- all of it").found()) == 2


@pytest.mark.parametrize(
    ("config", "waiver", "words"),
    [
        ("preset: strict", "scope src/stock.py -- it moved", "does not let that rule be waived"),
        ("waivable: [scope]", "scope src/cart.py -- it moved", "matches no single finding"),
        ("waivable: [scope]", "scope src/stock.py", "gives no reason"),
        ("waivable: [scope]", "scpe src/stock.py -- it moved", "no such rule (did you mean scope?)"),
    ],
)
def test_a_waiver_that_does_nothing_is_reported(make, config, waiver, words):
    result = make(config=config).do_task().stray().staged(f"{SUBJECT}\n\nPlan-Waive: {waiver}")
    assert len(result.expect(1, words).found("warning")) == 1


def test_a_waiver_covers_only_one_finding_on_its_path(make):
    repo = make(config="waivable: [log-row]").do_task().log_row("one")
    waiver = f"\nPlan-Waive: log-row {LOG} -- it was done on the way"
    assert repo.staged(f"{SUBJECT}\n{waiver}").outcome == ("task",)
    assert repo.log_row("two").staged(f"{SUBJECT}\n{waiver}").outcome == ("task", f"log-row {LOG}")
    assert repo.staged(f"{SUBJECT}\n{waiver}{waiver} too").outcome == ("task",)


def test_a_waiver_does_not_cover_another_rules_finding_on_its_path(make):
    repo = make(config="waivable: [scope]").do_task().write({"src/totals.py": numbered(501)})
    result = repo.staged(f"{SUBJECT}\n\nPlan-Waive: scope src/totals.py -- it is long")
    assert result.outcome == ("task", "line-limit src/totals.py")
