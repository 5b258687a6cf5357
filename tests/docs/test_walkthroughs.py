"""The README, the tutorial and the how-to pages are carried out as they are written, and print what they show."""

import pytest
import yaml

from manual import Reader
from proofs import PYTEST
from repos import LOG, LOG_TEXT, PROJECT, Repo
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
README_TEST = "from tax import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n"
README_CODE = "def tax(price):\n    if price < 0:\n        raise ValueError(price)\n    return price // 5\n"
README_PLAN = f"""\
# Add tax

**Commit subject:** `add tax`

## Files

- Create: `tax.py`, `test_tax.py`

## Steps

Write `test_tax.py`:

```python
{README_TEST}```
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
    repo = Repo(tmp_path / "shop").init()
    config = yaml.safe_dump({"prove": {"run": PYTEST}})
    repo.write({".onplan.yaml": config, "docs/plans/tax.md": README_PLAN}).land("Plan the tax")
    repo.onplan("install").expect(0)
    repo.git("switch", "-qc", "tax")
    repo.write({"tax.py": README_CODE, "test_tax.py": README_TEST, "notes.txt": "ask\n"})
    assert follow("README.md", repo) == (1, ["Plan the tax", "add tax"])


def test_the_tutorial(tmp_path):
    subjects = ["Add the cart", "Adopt onplan", "Plan the tax", "cart: add tax"]
    assert follow("docs/tutorial.md", Repo(tmp_path)) == (2, subjects)


def test_daily_work(shop):
    shop.with_remote()
    subjects = ["Plan the limit", "cart: limit the items", "Let tax change the receipt", "cart: add tax"]
    assert follow("docs/daily.md", shop) == (0, ["Start", *subjects, "cart: cap the tax"])
    shop.run("git", "push", "origin", "HEAD~1:main").expect(1, "plan-widened")
    shop.git("push", "origin", "HEAD~2:main")
    shop.git("push", "origin", "main")


def test_a_plain_plan_takes_commits_until_it_is_cleared(shop):
    shop.write({"docs/plans/tidy.md": "# Tidy\n\n## Files to Modify\n\n- `cart.py`\n"}).land("Plan the tidying")
    shop.onplan("start", "tidy").expect(0, "it stays started until `onplan start --clear`")
    for subject in ("Say what the cart is", "Say it again"):
        shop.append("cart.py").commit("-am", subject).expect(0)
    assert [commit["task"]["id"] for commit in shop.check("HEAD~2..").expect(0).json["commits"]] == ["tidy", "tidy"]
    shop.onplan("start", "--clear").expect(0)
    shop.append("cart.py").commit("-am", "And again").expect(1, "[subject]")


def test_kiro_and_openspec(tmp_path):
    page = (PROJECT / "docs/specs.md").read_text("utf-8")
    boxes, with_a_block = (page.split(f"\n{fence}markdown\n")[1].split(f"\n{fence}\n")[0] for fence in ("```", "````"))
    tasks = ".kiro/specs/seats/tasks.md"
    repo = SpecRepo(tmp_path / "shop").init()
    repo.write({tasks: boxes + "\n", ".kiro/specs/seats/requirements.md": "# Seats\n"}).land("Specify seats")
    assert follow("docs/specs.md", repo) == (0, ["Specify seats", "Adopt onplan", "Add the seat map"])
    repo.edit(tasks, with_a_block.split("\n")[0], with_a_block).land("Check the refusal")
    repo.edit(tasks, "[ ] 1.2", "[x] 1.2").append("seats.py").staged("Refuse").expect(1, "raise SeatTaken")


def test_removing_onplan_and_its_log(shop):
    shop.write({LOG: LOG_TEXT}).land("Keep a log")
    shop.write({LOG: None}).commit("-am", "Drop the log").expect(1, "[log-row]")
    shop.write({".onplan.yaml": "rules: {log-row: off}\n"}).commit("-m", "Need no log", ".onplan.yaml").expect(0)
    shop.commit("-am", "Drop the log").expect(0)
    shop.write({".onplan.yaml": "preset: observe\n"}).commit("-am", "Only warn").expect(0)
    shop.write({".onplan.yaml": None}).commit("-am", "Remove onplan").expect(1)
    shop.onplan("uninstall").expect(0)
    shop.commit("-am", "Remove onplan").expect(0)
