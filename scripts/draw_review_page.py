"""Draws docs/review.png: the review page of a made-up project, with its proof.

usage: python scripts/draw_review_page.py

It needs the `test` and `browser` extras, and Chromium on PATH.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).resolve().parents[1] / "docs/review.png"
CONFIG = f"prove:\n  run: '{sys.executable} -m pytest --junitxml={{report}} {{tests}}'\n"
CART = "def total(prices):\n    return sum(prices)\n"
CART_TEST = "from cart import total\n\n\ndef test_total():\n    assert total([40, 60]) == 100\n"
TAX = '''\
RATE = 20


def tax(amount, country):
    """Return the tax on the amount, in whole cents."""
    return amount * RATE // 100
'''
TAX_TEST = 'from tax import tax\n\n\ndef test_tax():\n    assert tax(100, "home") == 20\n'
PLAN = f"""\
# The total includes tax

**Commit subject:** `cart: add tax`

## Files

- Create: `tax.py`, `test_tax.py`
- Modify: `cart.py`, `test_cart.py`

## Steps

Write `tax.py`:

```python
{TAX}```

Write `test_tax.py`:

```python
{TAX_TEST}```

## Review

- A total is never rounded twice.
"""
SLIPPED_IN = '    if country != "home":\n        return 0  # TODO: other countries\n'
WORK = {
    "tax.py": TAX.replace("    return amount", f"{SLIPPED_IN}    return amount"),
    "test_tax.py": TAX_TEST,
    "cart.py": "from tax import tax\n\n\n" + CART.replace("sum(prices)", 'sum(prices) + tax(sum(prices), "home")'),
    "test_cart.py": CART_TEST.replace("== 100", "> 100"),
}


def run(folder: Path, *command: str) -> None:
    identity = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL")
    env = os.environ | dict.fromkeys(identity, "demo") | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)


def commit(folder: Path, files: dict[str, str], message: str) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    run(folder, "git", "add", "-A")
    run(folder, "git", "commit", "-m", message)


def review_page(scratch: Path) -> Path:
    """Make the project, and return its review page."""
    shop = scratch / "shop"
    run(scratch, "git", "init", "-b", "main", "shop")
    first_files = {".onplan.yaml": CONFIG, "docs/plans/tax.md": PLAN, "cart.py": CART, "test_cart.py": CART_TEST}
    commit(shop, first_files, "Plan the tax")
    run(shop, "git", "switch", "-qc", "tax")
    commit(shop, WORK, "cart: add tax\n\nOrders from abroad have no rate yet, so they pay none.")
    run(shop, sys.executable, "-m", "onplan", "review", "--prove", "--html", "../review.html")
    return scratch / "review.html"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 1410})
        page.goto(review_page(Path(scratch)).as_uri())
        page.screenshot(path=PICTURE)
