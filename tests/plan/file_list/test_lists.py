"""File lists that say more than their plain paths."""

import pytest

from repos import LOG, PLAN, PLAN_PATH

SHARED = """\
# Till

## Part one

**Files:**
- Modify: `src/cart.py`, `src/stock.py`

### Task 1: Tips

- [ ] Commit `feat: tips`.

### Task 2: Tax

**Files:**
- Create: `src/tax.py`

- [ ] Commit `feat: tax`.
"""


@pytest.mark.parametrize(
    ("entry", "paths"),
    [
        ("- Create: `ui/Till.razor` + `.razor.css`", ["ui/Till.razor", "ui/Till.razor.css"]),
        ("- Create: `web/till/page.html` + `icons/`", ["web/till/page.html", "web/till/icons/tip.svg"]),
    ],
)
def test_a_short_path_continues_the_one_before_it(make, entry, paths):
    assert make(PLAN + entry + "\n").do_task().write(dict.fromkeys(paths, "a\n")).staged().findings == []


def test_an_extension_alone_requires_and_grants_no_file(make):
    repo = make(PLAN + "- Rebuild: `.pdf`\n", files={"docs/cart.pdf": "a\n"}).do_task()
    assert repo.staged().findings == []
    [finding] = repo.write({"docs/till.pdf": "a\n"}).staged().findings
    assert (finding["severity"], finding["companion"]) == ("error", "the task's text names it")


def test_a_task_with_no_list_shares_that_of_its_part(make):
    repo = make(SHARED, files={LOG: None})
    assert repo.append("src/cart.py").staged("feat: tips").findings == []
    repo.write({"src/tax.py": "a\n"})
    assert repo.staged("feat: tips").found() == ["scope src/tax.py"]
    assert repo.staged("feat: tax").found() == ["scope src/cart.py"]


def test_an_allowlist_is_a_file_list(make):
    repo = make("# Tips\n\nFile allowlist:\n- src/cart.py\n", files={LOG: None}).append("src/cart.py").stray()
    assert repo.staged(f"Tips\n\nPlan-Task: {PLAN_PATH}").found() == ["scope src/stock.py"]
