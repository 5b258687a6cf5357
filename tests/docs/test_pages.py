"""The docs keep in step with the code."""

import re

import pytest
import yaml

from onplan import __version__
from onplan.base import limits
from onplan.plan.accounting import Account
from onplan.plan.block_keys import CHECK_KEYS
from onplan.plan.blocks import FRONT_KEYS
from onplan.plan.reader import read_plan
from repos import PLAN, PROJECT, Repo

PAGES = {path.name: path.read_text("utf-8") for path in [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]}
ALL_MARKDOWN = sorted(page for glob in ("*.md", "docs/**/*.md", "benchmarks/*.md") for page in PROJECT.glob(glob))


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


@pytest.mark.parametrize("page", ALL_MARKDOWN, ids=lambda page: page.relative_to(PROJECT).as_posix())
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
        insiders = re.findall(r"(?i)\b(?:judg\w+|govern\w*|tie[sd]?|stored commits?|dialects?|held)\b", prose)
        assert not insiders, (page.name, insiders)


def test_the_adoption_guides_commands(empty):
    script = "".join(blocks("adoption.md", "sh"))
    empty.run("sh", "-ec", script).expect(0, "the commit-msg hook runs onplan")
    assert empty.git("log", "--format=%s") == "Adopt onplan" and (empty.root.parent / "audit.html").exists()


def test_the_guide_to_two_agents(empty):
    empty.run("sh", "-ec", "".join(blocks("agents.md", "sh")).replace(" && ", "\n")).expect(0)
    for worktree, name in (("one", "tax"), ("two", "tip")):
        agent = Repo(empty.root.parent / worktree)
        agent.onplan("start", "--next").expect(0, f"Task M1/{name}")
        agent.write({f"src/{name}.py": "RATE = 1\n"}).onplan("log").expect(0)
        agent.git("add", "-A")
        agent.commit("-m", f"add {name}").expect(0)
    for branch in ("one", "two"):
        empty.git("merge", "--no-edit", branch)
    empty.onplan("done", "docs/plans/M1").expect(0, "2 of 2 tasks done")


def test_the_github_job_gives_the_action_only_inputs_that_it_has():
    inputs = set(yaml.safe_load((PROJECT / "action.yml").read_text())["inputs"])
    used = set(yaml.safe_load(blocks("ci.md", "yaml")[0])["jobs"]["onplan"]["steps"][-1]["with"])
    others = re.search(r"(?s)Its other inputs are (.+?)\.\s", PAGES["ci.md"])[1]
    assert used | set(re.findall("`(.+?)`", others)) == inputs


def test_the_manual_stays_short():
    assert sum(len(text.split()) for text in PAGES.values()) <= 20_000


def test_the_changelog_begins_with_this_version():
    assert re.search(r"(?m)^## (\d.+)", (PROJECT / "CHANGELOG.md").read_text("utf-8"))[1] == __version__
