import pytest

from repos import PLAN, PLAN_PATH, WIDER_PLAN, front_matter


def test_plans_and_config_come_from_the_parent(repo):
    repo.do_task().stray().write({PLAN_PATH: WIDER_PLAN, ".onplan.yaml": "preset: observe\n"})
    expected = ["plan-edit .onplan.yaml", f"plan-edit {PLAN_PATH}", "scope .onplan.yaml", "scope src/stock.py"]
    assert repo.staged().found() == expected


def test_ticking_boxes_is_no_plan_edit(make):
    repo = make(PLAN + "\n## Steps\n\n- [ ] Do it\n")
    assert repo.do_task().write({PLAN_PATH: PLAN + "\n## Steps\n\n- [x] Do it\n"}).staged().outcome == ("task",)


def test_the_first_commit_with_its_own_plan(empty):
    empty.write({"docs/plans/a.md": front_matter("Begin", create=["a.py"]), "a.py": "a\n", "b.py": "b\n"})
    result = empty.staged("Begin")
    assert result.outcome == ("task", "plan-edit docs/plans/a.md", "scope b.py")
    assert "git rm --cached" in result.out


def test_a_commit_that_rewrites_a_known_task_is_not_read_by_its_own_version(make):
    repo = make(config="rules: {plan-edit: warn}\n")
    repo.write({PLAN_PATH: front_matter("stock: count", modify="src/stock.py")}).stray()
    assert repo.staged("stock: count").outcome == ("unplanned", "subject")


STEPS = """\
- Do not touch: `lib/a.py`,
  `lib/b.py`

## Steps

- [ ] Do it
- [ ] Write

```python
a = 1
b = 2
```
"""


@pytest.mark.parametrize(
    ("old", "new", "is_a_tick"),
    [
        ("- [ ] Do it\n", "- [x] Do it\n\n\n", True),
        ("## Steps\n\n- [ ]", "\n## Steps\n- [x]", True),
        ("a = 1\n", "a = 1\n\n", False),
        ("- Do not touch: `lib/a.py`,\n  ", "- Do not touch: `lib/a.py`,\n\n  ", False),
    ],
)
def test_blank_lines_go_with_a_tick_unless_they_change_what_the_plan_says(make, old, new, is_a_tick):
    repo = make(PLAN + STEPS).do_task().write({PLAN_PATH: PLAN + STEPS.replace(old, new)})
    assert repo.staged().found() == ([] if is_a_tick else [f"plan-edit {PLAN_PATH}"])
