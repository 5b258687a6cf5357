import pytest

from repos import SUBJECT, numbered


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
