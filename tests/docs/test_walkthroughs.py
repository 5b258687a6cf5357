"""The README, the tutorial and the how-to pages are carried out as they are written, and print what they show."""

import pytest

from manual import Reader
from repos import PROJECT, Repo
from specs import SpecRepo
from systems import needs_posix

pytestmark = needs_posix("the pages show the paths and quotes of a POSIX shell")

TAX_PLAN = """\
# The cart adds tax

**Commit subject:** `cart: add tax`

## Files

- Create: `tax.py`
- Modify: `cart.py`

## Steps

- [ ] Use the rate in the cart.
"""


@pytest.fixture
def shop(tmp_path):
    """The project that the how-to pages start from: the hooks are installed, and the task `tax` is planned."""
    repo = Repo(tmp_path / "shop").init()
    files = {"cart.py": "ITEMS = []\n", "receipt.py": "WIDTH = 40\n", ".onplan.yaml": "preset: strict\n"}
    repo.write(files | {"docs/plans/tax.md": TAX_PLAN}).land("Start")
    repo.onplan("install").expect(0)
    return repo


def follow(page, repo):
    """Return how many of the page's commands failed, and the subjects of the commits that there are at its end."""
    reader = Reader(repo, repo.root if not (repo.root / ".git").exists() else repo.root.parent).follow(PROJECT / page)
    return sum(map(bool, reader.codes)), reader.repo.git("log", "--reverse", "--format=%s").split("\n")


def test_the_readme(tmp_path):
    assert follow("README.md", Repo(tmp_path)) == (1, ["Plan the tax", "add tax"])
    shop = Repo(tmp_path / "shop")
    shop.git("remote", "add", "origin", str(Repo(tmp_path / "origin").init("--bare").root))
    shop.run("git", "push", "origin", "HEAD:main").expect(0, "onplan: ok: 2 commits checked")


def test_the_tutorial(tmp_path):
    subjects = ["Add the cart", "Adopt onplan", "Plan the tax", "cart: add tax"]
    assert follow("docs/tutorial.md", Repo(tmp_path)) == (2, subjects)


def test_my_commit_was_refused(shop):
    shop.write({"tax.py": "RATE = 0.2\n", "notes.txt": "ask\n"}).append("cart.py")
    subjects = ["Start", "cart: add tax", "Plan the limit", "cart: limit the items"]
    assert follow("docs/refused.md", shop) == (1, subjects)


def test_adding_a_file_to_a_started_task(shop):
    shop.with_remote()
    shop.onplan("start", "tax").expect(0)
    assert follow("docs/changing-a-plan.md", shop) == (1, ["Start", "Let tax change the receipt", "cart: add tax"])
    shop.run("git", "push", "origin", "main").expect(1, "plan-widened")
    shop.git("push", "origin", "HEAD~1:main")
    shop.git("push", "origin", "main")


def test_a_task_of_several_commits(shop):
    failed, subjects = follow("docs/several-commits.md", shop)
    assert (failed, len(subjects)) == (1, 7)
    assert shop.check("HEAD~6..").kinds == ["planning", "task", "task", "follow-up", "planning", "task"]
    shop.onplan("start", "tidy").expect(0)
    shop.append("receipt.py").commit("-am", "Widen the receipt").expect(0)
    shop.onplan("status").expect(0, "tidy, which looks finished. It stays started until `onplan start --clear`")


def test_kiro_and_openspec(tmp_path):
    page = (PROJECT / "docs/specs.md").read_text("utf-8")
    boxes, with_a_block = (page.split(f"\n{fence}markdown\n")[1].split(f"\n{fence}\n")[0] for fence in ("```", "````"))
    tasks = ".kiro/specs/seats/tasks.md"
    repo = SpecRepo(tmp_path / "shop").init()
    repo.write({tasks: boxes + "\n", ".kiro/specs/seats/requirements.md": "# Seats\n"}).land("Specify seats")
    assert follow("docs/specs.md", repo) == (0, ["Specify seats", "Adopt onplan", "Add the seat map"])
    repo.edit(tasks, with_a_block.split("\n")[0], with_a_block).land("Check the refusal")
    repo.edit(tasks, "[ ] 1.2", "[x] 1.2").append("seats.py").staged("Refuse").expect(1, "raise SeatTaken")


def test_exceptions(shop):
    assert follow("docs/exceptions.md", shop)[0] == 0
    assert shop.check("HEAD~2..").outcome == ("task", "exempt")


def test_removing(shop):
    assert follow("docs/removing.md", shop) == (
        0,
        ["Start", "Have onplan only warn", "Limit the items", "Remove onplan"],
    )
