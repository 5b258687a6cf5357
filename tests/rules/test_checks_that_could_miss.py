"""A check that the files do not meet never passes in silence."""

import pytest

from repos import FOLLOW_UP, PLAN, PLAN_PATH, TASK, block, numbered
from reviews import plan_with

OPEN_PLAN = PLAN + "- Modify: `src/`\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["old(a[0]).*x", "café au lait", "éè"])
def test_a_search_of_a_folder_reads_every_encoding(make, encoding, text):
    repo = make(PLAN + block(f'{{file: src/, lacks: "{text}"}}'), files={"src/a.txt": f"a = {text}\n".encode(encoding)})
    assert repo.do_task().staged().outcome == ("task", "checks src/a.txt")


def test_only_adds_follows_a_file_through_its_renames(make):
    repo = make(OPEN_PLAN + block("{file: src/, only_adds: true}"))
    repo.do_task().git("mv", "src/stock.py", "src/b.py")
    repo.land()
    repo.append("src/b.py", numbered(5, "own")).git("mv", "src/b.py", "src/c.py")
    repo.land(FOLLOW_UP)
    assert repo.write({"src/c.py": numbered(20, "stock")}).staged(FOLLOW_UP).outcome == ("follow-up",)
    assert repo.write({"src/c.py": numbered(19, "stock")}).staged(FOLLOW_UP).outcome == ("follow-up", "checks src/c.py")
    repo.land(FOLLOW_UP)
    repo.write({".onplan.yaml": "preset: observe\n"}).land("Only observe")
    repo.onplan("done", TASK).expect(1, "only gains lines")


@pytest.mark.parametrize("place", ["lib/stock.py", "lib/*.py"])
@pytest.mark.parametrize(("lines", "findings"), [(21, ()), (19, ("checks lib/stock.py",))])
def test_only_adds_on_a_new_name_holds_the_file_to_its_old_lines(make, place, lines, findings):
    plan = plan_with("- Move: `src/stock.py` to `lib/stock.py`", block(f"{{file: '{place}', only_adds: true}}"))
    repo = make(plan).write({"src/stock.py": None, "lib/stock.py": numbered(lines, "stock")}).log_row()
    assert repo.staged().outcome == ("task", *findings)


@pytest.mark.parametrize("demand", ["lacks: DEBUG", "never_adds: DEBUG", "only_adds: true", "max_lines: 9"])
def test_a_check_on_a_misspelt_path_is_refused_and_linted(make, demand):
    repo = make(OPEN_PLAN + block(f"{{file: src/stok.py, {demand}}}"))
    repo.onplan("lint", PLAN_PATH).expect(0, "did you mean src/stock.py")
    assert repo.do_task().staged().expect(1, "matches no file").outcome == ("task", "checks src/stok.py")


def test_a_check_on_a_file_that_is_deleted_or_optional_holds_and_an_idle_glob_warns(make):
    checks = block("{file: [src/stock.py, src/tax.py], lacks: DEBUG}", "{file: 'src/*.sql', lacks: DROP}")
    repo = make(OPEN_PLAN + "- Create if needed: `src/tax.py`\n" + checks)
    result = repo.do_task().write({"src/stock.py": None}).staged()
    assert (result.outcome, result.found("warning")) == (("task",), ["checks"])


@pytest.mark.parametrize(
    ("check", "is_linted"),
    [("contains: color = #fff", True), ("lacks: [a, b #c\n    ]", True), ("contains: 'color = #fff' # white", False)],
)
def test_lint_says_where_yaml_cuts_a_text(make, check, is_linted):
    repo = make(PLAN + block(f"file: src/totals.py\n    {check}"))
    assert ("since `#` starts a comment" in repo.onplan("lint", PLAN_PATH).expect(0).out) == is_linted


@pytest.mark.parametrize(("text", "refused"), [("“TODO”", True), ("‘TODO’", True), ("'“TODO”'", False)])
def test_quotes_that_an_editor_has_curled_are_quotes(make, text, refused):
    repo = make(PLAN + block(f"{{file: “src/totals.py”, lacks: {text}}}"))
    assert repo.do_task().append("src/totals.py", "# TODO\n").staged().code == refused
