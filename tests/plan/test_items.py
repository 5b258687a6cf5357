from onplan.plan.items import blocks_in, item_at, items_in, items_mentioning, line_by_line
from onplan.syntax.markdown import Document

TEXT = """\
# Totals

## Steps

A paragraph
that wraps.
**Note:** a label starts another.

- [ ] An item
  that wraps too.
  1. A nested one

---

Write this
into `a.py`:

```python
total = 0
```

### Table
Some words
File | Change
-|-
`a.py` | sum

`b.py` | tax
- `c.py` | not a row
"""


def section(text=TEXT):
    return Document("p.md", text).whole


def test_a_section_is_made_of_items():
    found = [(item.kind, item.line, item.last + 1, item.indent, item.text) for item in items_in(section())]
    assert found == [
        ("heading", 1, 1, 0, "# Totals"),
        ("heading", 3, 3, 0, "## Steps"),
        ("paragraph", 5, 6, 0, "A paragraph that wraps."),
        ("paragraph", 7, 7, 0, "**Note:** a label starts another."),
        ("list item", 9, 10, 0, "- [ ] An item that wraps too."),
        ("list item", 11, 11, 2, "1. A nested one"),
        ("paragraph", 15, 16, 0, "Write this into `a.py`:"),
        ("block", 15, 20, 0, "Write this into `a.py`:"),
        ("heading", 22, 22, 0, "### Table"),
        ("paragraph", 23, 23, 0, "Some words"),
        ("table head", 24, 24, 0, "File | Change"),
        ("table head", 25, 25, 0, "-|-"),
        ("row", 26, 26, 0, "`a.py` | sum"),
        ("row", 28, 28, 0, "`b.py` | tax"),
        ("list item", 29, 29, 0, "- `c.py` | not a row"),
    ]


def test_an_item_knows_its_headings_and_its_marks():
    [item] = items_mentioning(section(), "an item")
    assert (item.heading.text, item.opening, item.has_box) == ("Steps", "An item", True)
    row = next(item for item in items_in(section()) if item.kind == "row")
    assert (row.outline, row.columns, row.cells) == (["Table", "Steps"], ["File", "Change"], ["`a.py`", "sum"])
    [block] = blocks_in(section())
    assert (block.heading.text, block.code) == ("Steps", "total = 0\n")


def test_prose_with_a_bar_below_a_table_is_no_row():
    text = "| File |\n|-|\n| `a.py` |\n\n| `b.py` |\n\nRun `ls | wc`.\n"
    assert [item.kind for item in items_in(section(text))][2:] == ["row", "row", "paragraph"]


def test_a_wrapped_line_is_the_rest_of_its_item():
    assert item_at(section(), 9).text == "that wraps too."
    assert [item.opening for item in line_by_line(section("- a\n  b\n\nc\n"))] == ["a", "b", "c"]


def test_a_sentence_goes_on_below_a_heading_and_stops_at_a_rule():
    assert item_at(section("## Commit\n`a: b`\n---\nmore\n"), 0).sentence == "## Commit `a: b`"


def test_a_long_run_of_lines_is_cut_and_loses_none():
    items = list(items_in(section("word\n" * 100)))
    assert len(items) > 1 and " ".join(item.text for item in items).split() == ["word"] * 100
