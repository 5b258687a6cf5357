"""A small Python project whose tests `onplan prove` runs, and ways to read the result."""

import json

from repos import Repo, front_matter

# Our own run of pytest may have options and plugins, which would only slow these down.
PYTEST = (
    "PYTEST_ADDOPTS= PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "
    "python -m pytest -q --continue-on-collection-errors --junitxml={report} {tests}"
)
SUBJECT = "stock: reserve items"
CODE, TESTS = "depot/stock.py", "tests/test_stock.py"
OLD_CODE = "def count(shelf):\n    return len(shelf)\n"
OLD_TESTS = "from depot import stock\n\n\ndef test_count():\n    assert stock.count([7, 8]) == 2\n"
RESERVE = """

def reserve(have, wanted):
    if wanted > have:
        raise ValueError("too few")
    return have - wanted
"""
RESERVES = "\n\ndef test_reserves():\n    assert stock.reserve(9, 4) == 5\n"
REFUSES = """

def test_refuses():
    import pytest

    with pytest.raises(ValueError):
        stock.reserve(1, 4)
"""
HALF_TESTED = {CODE: OLD_CODE + RESERVE, TESTS: OLD_TESTS + RESERVES}
WELL_TESTED = {CODE: OLD_CODE + RESERVE, TESTS: OLD_TESTS + RESERVES + REFUSES}
WRONG = HALF_TESTED | {CODE: OLD_CODE + RESERVE.replace("have - wanted", "have + wanted")}
DEPOT = {"depot/__init__.py": "", CODE: OLD_CODE, TESTS: OLD_TESTS}


def project(folder, work, before=DEPOT, run=PYTEST, plan="", **settings):
    """A repository on the branch `work`, whose one commit is that of a task which may change any file."""
    repo = Repo(folder / "repo").init()
    config = f"preset: relaxed\nprove: {json.dumps({'run': run} | settings)}\n"
    plan = front_matter(SUBJECT) + "# Reserve\n\n## Files\n\n- Modify: `**`\n" + plan
    repo.write({".onplan.yaml": config, "docs/plans/reserve.md": plan} | before).land("Start")
    repo.git("switch", "-q", "-c", "work")
    repo.write(work).land(SUBJECT)
    return repo


def proof_of(repo, code=0, **env):
    found = repo.onplan("prove", "--format", "json", **env).expect(code).json
    assert found["ok"] == (code == 0)
    return found


def notes_of(repo, code=0, **env):
    """Each note as its kind, and its test's own name or else its place."""
    notes = proof_of(repo, code, **env)["notes"]
    places = (
        n["test"].rpartition(" > ")[2] if n["test"] else f"{n['path']}:{n['line']}-{n['end_line']}" for n in notes
    )
    return [f"{note['kind']} {place.removesuffix(':None-None')}" for note, place in zip(notes, places, strict=True)]


def reporting(*cases):
    """A command that reports these test cases, whatever the files are."""
    return f"echo '<testsuite>{''.join(cases)}</testsuite>' > {{report}}"
