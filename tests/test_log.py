"""The ways in which a long log is spared a full parse, each against that parse."""

from unittest.mock import patch

import pyromark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onplan import log
from onplan.catalog.keys import last_part_of_id
from onplan.log import _Version
from onplan.syntax.markdown import plain

HEAD = "| Task | Result |\n|---|---|\n"
log_lines = st.sampled_from(
    [
        HEAD,
        "| Date | Task |\n|:-|-:|\n",
        "| a | done |\n",
        "| `b` | x |\n",
        "| | |\n",
        "\n",
        "## M2\n",
        "c | d\n",
        "Task | Date\n-|-\n",
        "```\n",
        "|\xa0-|\n",
    ]
)


filler = st.sampled_from(["", "| z | y |\n" * 500])
some_lines = st.lists(log_lines, max_size=4).map("".join)
rows = st.lists(st.sampled_from(["| a | done |\n", "| n | new |\n", "| M1/N | x |\n"]), max_size=2).map("".join)


@settings(max_examples=1200)
@given(filler, some_lines | rows, some_lines | rows, some_lines | rows, st.booleans())
def test_rows_added_anywhere_in_the_log(filler, above, added, below, is_in_a_range):
    old = HEAD + filler + above + "| last | row |\n" + below
    new = old.removesuffix(below) + added + below

    def read():
        earlier = log.LogChange(old.removesuffix("| last | row |\n"), old) if is_in_a_range else None
        change = log.LogChange(old, new, earlier)
        gained = [(row.columns, row.cells, change.line_of(row)) for row in change.gained]
        return gained, change.lost, change.has_column("Date")

    with patch.object(log, "_place_of_new_rows", return_value=0):
        long_way = read()
    assert read() == long_way


def test_a_row_at_the_top_is_found_without_parsing_the_rest():
    old = HEAD + "| z | y |\n" * 500
    with patch.object(log, "read_tables", wraps=log.read_tables) as parse:
        change = log.LogChange(old, old.replace("| z |", "| a | done |\n| z |", 1))
    assert [(row.cells, change.line_of(row)) for row in change.gained] == [(["a", "done"], 3)]
    assert max(len(call.args[0]) for call in parse.call_args_list) < 100


@settings(max_examples=600)
@given(st.lists(some_lines | rows, max_size=4), st.sampled_from(["a", "b", "n", "M1/N", "c", "Task"]), st.booleans())
def test_rows_that_are_searched_for(parts, cell, by_id):
    text, key_of = HEAD + "".join(parts), last_part_of_id if by_id else str
    long_way = [row for row in log.read_rows(text) if row.cell("Task") and key_of(row.cell("Task")) == key_of(cell)]
    version = _Version(text, "Task")
    assert [version.rows_by(key_of, key_of(cell)) for _ in range(10)] == [long_way] * 10


@pytest.mark.parametrize(
    "cell",
    [
        "`a_b`",
        "**M1/01**",
        "[M1/01](plans/(a).md)",
        "[`a`](b)",
        "a\\_b\\|c",
        "_a_ snake_case_name",
        "a * b * c",
        "<b>x</b> &amp; y",
    ],
)
def test_a_cell_reads_as_commonmark_shows_it(cell):
    events = (event for event in pyromark.events(f"x {cell}") if isinstance(event, dict))
    assert plain(cell) == "".join(event.get("Text") or event.get("Code") or "" for event in events)[2:]


def test_a_row_below_a_blank_line_needs_outer_bars_only_if_its_head_has_them():
    assert [row.cells for row in log.read_rows("Task | Result\n-|-\na | done\n\nb | x\n")] == [
        ["a", "done"],
        ["b", "x"],
    ]
    assert [row.cells for row in log.read_rows(HEAD + "| a | done |\n\nRun `ls | wc`.\n")] == [["a", "done"]]
