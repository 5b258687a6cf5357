import pytest

from plans import AFTER, BEFORE, EDITS
from repos import LOG, SUBJECT


@pytest.mark.parametrize(
    "text",
    [
        AFTER,
        AFTER.replace("    ", "\t").replace("\n", "\r\n"),
        AFTER.replace("with_tax(add(items), RATE)", "with_tax(\n        add(items),\n        RATE,\n    )"),
        AFTER.replace("\n\n\n", "\n\n").rstrip(),
    ],
    ids=range(4),
)
def test_exact_edits_allow_for_a_formatter(make, text):
    assert make(EDITS, files={"src/lib.rs": BEFORE, LOG: None}).write({"src/lib.rs": text}).staged().findings == []


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        (AFTER.replace("RATE", "0"), ["E1 is altered in src/lib.rs"]),
        (AFTER.replace("tax.\n   ", "tax."), ["E1 is altered in src/lib.rs"]),
        (BEFORE.replace("fn unused() {}\n", ""), ["E1 is missing from src/lib.rs"]),
        (AFTER.replace("}\n\n\n", "}\n\nfn unused() {}\n\n"), ["E2 is missing from src/lib.rs"]),
        (AFTER.replace('"a b"', '"a  b"'), ["src/lib.rs has a change at line 6 that no edit accounts for"]),
        (
            AFTER.replace("RATE", "0").replace("rest", "work"),
            ["E1 is altered in src/lib.rs", "src/lib.rs has a change at line 12 that no edit accounts for"],
        ),
    ],
    ids=range(6),
)
def test_a_departure_names_the_edit_or_shows_the_hunk(make, text, messages):
    findings = make(EDITS, files={"src/lib.rs": BEFORE, LOG: None}).write({"src/lib.rs": text}).staged().findings
    assert [finding["message"] for finding in findings] == messages
    assert all(finding["detail"] for finding in findings)


def test_a_before_block_that_is_not_there_once(make):
    repo = make(EDITS, files={"src/lib.rs": BEFORE + BEFORE, LOG: None})
    repo.write({"src/lib.rs": AFTER + BEFORE}).staged().expect(1, "E1 cannot be made", "occurs 2 times")


@pytest.mark.parametrize(("old", "is_made"), [("rate = 20", False), ("tax_rate = 2", False), ("f(rate = 2)", True)])
def test_a_before_block_may_be_part_of_a_line_but_not_of_a_word(make, old, is_made):
    plan = f"Commit subject: {SUBJECT}\n\nFiles: `a.py`\n\nIn `a.py`:\n```\nrate = 2\n```\nAfter:\n```\nrate = 3\n```\n"
    repo = make(plan, files={"a.py": old + "\n", LOG: None})
    assert (repo.write({"a.py": old.replace("2", "3") + "\n"}).staged().findings == []) == is_made


def test_a_before_block_is_found_in_a_reformatted_parent(make):
    repo = make(EDITS, files={"src/lib.rs": BEFORE.replace("add(items)", "add( items )"), LOG: None})
    assert repo.write({"src/lib.rs": AFTER}).staged().findings == []


def test_indentation_counts_where_it_has_meaning(make):
    plan = f"Commit subject: {SUBJECT}\n\nFiles: `a.py`\n\nIn `a.py`:\n```\n    go()\n```\n"
    plan += "After:\n```\n    go(1, 2)\n    stop()\n```\n"
    repo = make(plan, files={"a.py": "if x:\n    go()\n", LOG: None})
    assert repo.write({"a.py": "if x:\n    go(\n        1,\n        2,\n    )\n    stop()\n"}).staged().findings == []
    assert repo.write({"a.py": "if x:\n    go(1, 2)\nstop()\n"}).staged().found() == ["exact-edits a.py"]


@pytest.mark.parametrize("extra", ["**E3.** Append:\n\n```rust\nfn more() {}\n```\n", "**E3.** Add a function.\n"])
def test_a_file_with_an_edit_in_words_is_held_only_to_its_blocks(make, extra):
    repo = make(f"{EDITS}\n{extra}", files={"src/lib.rs": BEFORE, LOG: None})
    assert repo.write({"src/lib.rs": AFTER + "fn more() {}\n"}).staged().outcome == ("task",)
    assert repo.write({"src/lib.rs": AFTER.replace("RATE", "0")}).staged().found() == ["exact-edits src/lib.rs"]


def test_edits_to_a_given_file_start_from_the_given_text(make):
    plan = EDITS.replace("Modify:", "Copy, from `docs/plans/files/`:")
    repo = make(plan, "rules: {given-files: off}\n", {"docs/plans/files/src/lib.rs": BEFORE, LOG: None})
    assert repo.write({"src/lib.rs": AFTER}).staged().outcome == ("task",)
    assert repo.write({"src/lib.rs": AFTER.replace("RATE", "0")}).staged().outcome == ("task", "exact-edits src/lib.rs")


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("if line.startswith('#'):", ""),
        ("if line == '(':", "if line == ')':\n    pass\n"),
        ('"""Steps (see below."""\n"""\nMore (text\n"""\nif line:', ""),
    ],
    ids=["a quoted hash", "quoted brackets", "a stray bracket in a docstring"],
)
def test_text_that_looks_like_code_does_not_hide_indentation(make, above, below):
    plan = f"Commit subject: {SUBJECT}\n\nFiles: `a.py`\n\nIn `a.py`:\n```\n    go()\n```\n"
    plan += "After:\n```\n    go()\n    stop()\n```\n"
    repo = make(plan, files={"a.py": f"{above}\n    go()\n{below}", LOG: None})
    assert repo.write({"a.py": f"{above}\n    go( )\n    stop()\n{below}"}).staged().findings == []
    assert repo.write({"a.py": f"{above}\n    go()\nstop()\n{below}"}).staged().found() == ["exact-edits a.py"]


def test_a_quoted_address_is_no_comment(make):
    plan = f"Commit subject: {SUBJECT}\n\nFiles: `a.js`\n\nIn `a.js`:\n```\nget();\n```\n"
    plan += "After:\n```\nget('https://a', 1);\n```\n"
    repo = make(plan, files={"a.js": "get();\n", LOG: None})
    assert repo.write({"a.js": "get(\n  'https://a',\n  1,\n);\n"}).staged().findings == []
