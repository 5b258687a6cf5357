"""What is known of a plan without reading or resolving all of it, against doing so."""

from itertools import product

import pytest

from onplan.catalog.keys import keys_of_task, possible_keys
from onplan.change import Change, Entry, FileChange
from onplan.git.repository import Repository
from onplan.history.likeness import may_touch
from onplan.message import Message
from onplan.plan.reader import read_plan
from onplan.scope.scope import Scope
from repos import PLAN, front_matter


@pytest.mark.parametrize("quoted", ["", "```\n- [ ] a box in a block\n```\n"])
def test_ticked_versions_of_a_plan_share_their_tasks(quoted):
    text = f"{PLAN}\n## Steps\n\n- [ ] one\n- [ ] two\n\n{quoted}"
    first = read_plan("p.md", text.encode(), [])
    ticked = read_plan("p.md", text.replace("[ ]", "[x]").encode(), [], "", first)
    assert (ticked.tasks is first.tasks) == (not quoted)
    assert read_plan("p.md", text.replace("[ ]", "[x]", 1).encode(), [], "", first).tasks is first.tasks
    assert (first.is_ticked(first.tasks[0]), ticked.is_ticked(ticked.tasks[0])) == (False, True)
    assert ("[x] a box" in ticked.tasks[0].section.document.text) == bool(quoted)


LIST = "# Totals\n\n## Files to Modify\n\n- `src/cart.py`\n"


@pytest.mark.parametrize("text", [LIST, LIST + "\n## Dev Agent Record\n"])
@pytest.mark.parametrize(
    "path",
    [
        "docs/plans/totals.md",
        "docs/plans/2026-01-02-cart-12-shop-3-totals.md",
        "docs/plans/issue-77.md",
        "docs/plans/1-2-totals.md",
        "backlog/tasks/task-epic-4.12 - Totals.md",
    ],
)
def test_a_plain_plan_has_only_the_keys_that_its_path_foretells(path, text):
    plan = read_plan(path, text.encode(), ["docs/plans/"])
    assert plan.reading.is_plain_or_no_plan and not plan.governs
    [task] = plan.tasks
    assert set(keys_of_task(task)) <= set(possible_keys(path, task.id))


def test_a_file_with_no_list_is_no_task_though_its_name_could_be_one(make):
    repo = make(config="preset: relaxed\n", files={"docs/plans/CART-12.md": "# Notes\n", "docs/plans/CART-13.md": LIST})
    repo.append("src/cart.py")
    assert repo.staged("CART-12: round").kinds == ["unplanned"]
    assert repo.staged("CART-13: round").json["commits"][0]["task"]["id"] == "CART-13"


WRITTEN = [
    *("src/cart.py", "cart.py", "src", "src/", "src/*.py", "**/*.py", "web/*", "lib/vendor/x.c", "../src/cart.py"),
    *(
        "/home/me/shop/src/cart.py",
        "/home/me/*/cart.py",
        "/home/me/s*",
        "src/caf\xe9.py",
        "app/[id]/page.tsx",
        "src/..",
    ),
]
CHANGED = ["src/cart.py", "api/src/cart.py", "web/a/b.js", "lib/vendor", "src/cafe\u0301.py", "app/[id]/page.tsx", "sh"]


@pytest.mark.parametrize("plan", ["docs/plans/p.md", "api/docs/plans/p.md"])
def test_the_screen_by_names_lets_every_listed_path_through(repo, plan):
    repo.write({".gitmodules": "\n", "api/src/cart.py": "\n"}).git("add", "-A")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib/vendor")
    repo.commit("-qm", "More").expect(0)
    outcomes = set()
    with Repository(str(repo.root)) as repository:
        tree = repository.head_tree
        for written, path in product(WRITTEN, CHANGED):
            [task] = read_plan(plan, front_matter("s", modify=[written]).encode(), []).tasks
            files = {path: FileChange(path, tree.entry(path), Entry("100644", "2" * 40))}
            is_let_through = may_touch(Change("commit", Message(""), [], [tree], files, str), task)
            is_listed = Scope(task, tree, files).lists(path)
            assert is_let_through or not is_listed, (written, path)
            outcomes.add((is_let_through, is_listed))
    assert outcomes == {(False, False), (True, False), (True, True)}
