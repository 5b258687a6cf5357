"""The docs keep in step with the code."""

import re

import pytest
import yaml

from onplan.base import limits
from onplan.plan.accounting import Account
from onplan.plan.block_keys import CHECK_KEYS
from onplan.plan.blocks import FRONT_KEYS
from onplan.plan.reader import read_plan
from repos import LOG, LOG_TEXT, PLAN, PROJECT

PAGES = {path.name: path.read_text("utf-8") for path in [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]}


def first_column(page, header):
    table = PAGES[page].partition(f"\n| {header} |")[2].partition("\n\n")[0]
    cells = [row.replace("\\|", "/").split("|")[1] for row in table.splitlines()[2:]]
    return {name.split()[0] for cell in cells for name in re.findall("`(.+?)`", cell)}


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", PAGES[page], re.S | re.M)


def test_hook_ids():
    manifest = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert first_column("hooks.md", "Hook id") == {hook["id"] for hook in manifest}


def test_front_matter_keys():
    assert tuple(next(yaml.safe_load_all(blocks("plans.md", "yaml")[0]))) == FRONT_KEYS


def test_the_keys_of_a_check_and_the_example_block():
    assert first_column("checks.md", "Key") == set(CHECK_KEYS)
    example = PAGES["checks.md"].split("````")[1].removeprefix("markdown")
    [task] = read_plan("p.md", f"{PLAN}\n## Done when\n{example}".encode(), []).tasks
    assert len(task.contract.checks) == 3 and Account(task, bool, "make gate").unheld == []


def test_stated_limits():
    for name, value in vars(limits).items():
        if name.isupper() and name not in ("KIB", "MIB"):
            stated = limits.too_large("", value).rpartition(" is ")[2] if name.endswith("BYTES") else f"{value:,} "
            assert stated in PAGES["limits.md"], name


@pytest.mark.parametrize("page", [PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md"))], ids=lambda p: p.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], anchor
    assert page.parent.name != "docs" or f"(docs/{page.name})" in PAGES["README.md"]


def test_the_manual_has_one_word_for_each_thing():
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/**/*.md"), PROJECT / "hooks/onplan/guide.md"]:
        prose = re.sub(r"`[^`\n]*`|\]\(.*?\)", "", page.read_text("utf-8"))
        insiders = re.findall(r"(?i)\b(?:judg\w+|govern\w*|tie[sd]?|stored commits?|dialects?)\b", prose)
        assert page.name == "architecture.md" or not insiders, (page.name, insiders)


def test_the_adoption_guides_commands(empty):
    script = "".join(blocks("adoption.md", "sh"))
    empty.run("sh", "-ec", script).expect(0, "the commit-msg hook runs onplan")
    assert empty.git("log", "--format=%s") == "Adopt onplan" and (empty.root.parent / "audit.html").exists()


def test_the_guide_to_two_agents(empty):
    script = "".join(blocks("agents.md", "sh")).replace(" && ", "\n")
    empty.run("sh", "-ec", script).expect(0, "2 of 2 tasks done")


def test_the_gitlab_job_is_the_one_that_init_writes(empty):
    empty.onplan("init", "--ci", "gitlab").expect(0)
    assert empty.read(".gitlab-ci.yml") in blocks("ci.md", "yaml")


RECIPES = dict(
    zip(
        re.findall("^## (.+)", PAGES["recipes.md"].partition("The config is")[2], re.M),
        blocks("recipes.md", "sh"),
        strict=True,
    )
)


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_under_strict_against_a_server(empty, name):
    plan = blocks("recipes.md", "markdown")[0]
    files = {"docs/plans/M1/01-tabs.md": plan, ".onplan.yaml": blocks("recipes.md", "yaml")[0], LOG: LOG_TEXT}
    empty.write(files | dict.fromkeys(["src/parser.py", "src/lexer.py", "VERSION", "CHANGELOG.md"], "first\n")).land(
        "Start"
    )
    server = empty.with_remote()
    server.onplan("install", "--server").expect(0)
    empty.onplan("install").expect(0)
    before = server.git("for-each-ref")
    task = 'do_the_task() { echo "TAB = 9" > src/tabs.py; echo "import tabs" >> src/parser.py; }\n'
    # Under `set -e` a failure before `&&` would go unnoticed.
    script = task + RECIPES[name].replace(" && ", "\n")
    assert "warning" not in empty.run("sh", "-ec", script).expect(0, "remote: onplan: ok").text
    assert server.git("for-each-ref") != before
