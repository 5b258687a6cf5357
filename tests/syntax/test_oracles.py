"""The comparison of Python code, held against Python's own parser and against a real formatter."""

import random
import subprocess
import sys
from pathlib import Path

import pytest

import onplan
from layout_edits import layout_edit, meaning
from onplan.syntax.code.compare import compare

TRICKY = (Path(__file__).parents[1] / "support/tricky.txt").read_text(encoding="utf-8")
OTHER_STYLE = ("--line-length", "60", "--config", "format.quote-style='single'", "--config", "indent-width=2")


@pytest.mark.parametrize("seed", range(4))
def test_no_edit_that_changes_the_meaning_is_seen_as_the_same(seed):
    rng = random.Random(seed)
    meant = meaning(TRICKY)
    edited = [layout_edit(rng, TRICKY) for _ in range(250)]
    changed = [text for text in edited if meaning(text) not in (meant, None)]
    assert len(changed) > 10
    assert [text for text in changed if compare(TRICKY, text, "a.py") != "different"] == []


def test_what_ruff_formats_is_the_same(tmp_path):
    pytest.importorskip("ruff")
    sources = {path.name: path.read_text(encoding="utf-8") for path in Path(onplan.__file__).parent.glob("review/*.py")}
    for name, text in sources.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--isolated", *OTHER_STYLE, tmp_path], check=True)
    formatted = {name: (tmp_path / name).read_text(encoding="utf-8") for name in sources}
    assert sum(formatted[name] != text for name, text in sources.items()) > 5
    assert [name for name, text in sources.items() if compare(text, formatted[name], name) != "same"] == []
