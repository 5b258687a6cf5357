"""`onplan explain`, the page that shares its source, and the line of a refusal that names it."""

import json
import re
import runpy
import sys

import pytest

from onplan.config import KEYS, SECTIONS
from onplan.report.rule_docs import as_markdown
from onplan.rules import TABLE
from onplan.verdict import RULES
from repos import PLAN_PATH, PROJECT, SUBJECT, TASK, Repo

PARTS = ["What it checks", "Why", "Example", "If you are refused", "Options", "Fine points"]


def prose_of(text):
    """The lines of `explain` that are not an example's."""
    return "\n".join(line for line in text.splitlines() if not line.startswith("    "))


def test_the_pages_are_not_stale():
    script = runpy.run_path(str(PROJECT / "scripts/write_rule_pages.py"))
    on_disk = {path: path.read_text("utf-8") for path in PROJECT.glob("docs/rules*/*.md")}
    on_disk[PROJECT / "docs/rules.md"] = (PROJECT / "docs/rules.md").read_text("utf-8")
    assert on_disk == script["pages"](), "run scripts/write_rule_pages.py"


def test_each_rule_has_one_file():
    assert {path.stem for path in (PROJECT / "hooks/onplan/rule_docs").iterdir()} == set(RULES) == set(TABLE)


@pytest.mark.parametrize("rule", RULES)
def test_a_section_reads_as_text(empty, rule):
    text = empty.onplan("explain", rule, COLUMNS="72").expect(0).out
    assert text.startswith(f"{rule}\n{'=' * len(rule)}\n\n{RULES[rule]}\n")
    assert re.findall(r"(?m)^(\w.*)\n-+$", text) == PARTS
    prose = prose_of(text)
    assert max(map(len, prose.splitlines())) <= 70
    assert not re.search(r"(?m)\]\(|^#|^\||^\*\*|```|\x1b", prose)
    assert all(line.count("`") % 2 == 0 for line in prose.splitlines())
    for example in re.findall(r"(?ms)^```console\n(.*?)^```", as_markdown(rule)):
        assert "\n".join(f"    {line}".rstrip() for line in example.splitlines()) in text


@pytest.mark.parametrize("rule", RULES)
def test_a_section_teaches_no_way_round_the_hooks(empty, rule):
    text = empty.onplan("explain", rule).expect(0, "whoever owns").out
    assert not re.search(r"no-verify|hooksPath|SKIP=|Plan-Waive|uninstall", text)


@pytest.mark.parametrize("rule", RULES)
def test_a_section_names_only_real_config_keys(rule):
    options = as_markdown(rule).partition("## Options")[2].partition("## Fine")[0].partition("In a plan:")[0]
    named = re.findall("`(.+?)`", " ".join(re.findall(r"(?m)^- (.+?):", options)))
    assert named and set(named) <= {*KEYS, *(f"{section}.{key}" for section in SECTIONS for key in SECTIONS[section])}


def test_the_severities(empty):
    def said(rule):
        return " ".join(empty.onplan("explain", rule).out.split())

    assert "an error under `strict` and `relaxed`, and a warning under `observe`." in said("scope")
    assert "an error under `strict`, and a warning under `relaxed` and `observe`." in said("once")


def test_with_no_rule_it_lists_them(empty):
    lines = empty.onplan("explain").expect(0).out.splitlines()
    assert [tuple(line.split(maxsplit=1)) for line in lines] == list(RULES.items())
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize(("word", "nearest"), [("scpoe", "scope"), ("line_limit", "line-limit"), ("[once]", "once")])
def test_an_unknown_rule_gets_the_nearest(empty, word, nearest):
    assert empty.onplan("explain", word).expect(2, f"(did you mean {nearest}?)").out == ""


def test_capitals_and_colour(empty):
    empty.onplan("explain", "SCOPE", FORCE_COLOR="1").expect(0, "\x1b[1mscope\x1b[0m\n")
    empty.onplan("explain", "scope,once").expect(2, "invalid choice")


def test_it_needs_no_git_no_repository_and_no_sound_config(make, tmp_path):
    broken = make(config="preset: [\n")
    broken.onplan("status").expect(2, ".onplan.yaml")
    for place in (broken, Repo(tmp_path)):
        place.run(sys.executable, "-m", "onplan", "explain", "scope", PATH="").expect(0, "stray")


def test_bash_completes_a_rules_id(empty):
    script = 'eval "$(onplan completion bash)"; COMP_WORDS=(onplan explain plan-); COMP_CWORD=2; _shtab_onplan'
    offered = empty.run("bash", "-c", script + '; echo "${COMPREPLY[@]}"').expect(0).out
    assert offered.split() == ["plan-edit", "plan-widened"]


def test_a_refusal_names_it_once_in_each_layer(repo):
    repo.onplan("install").expect(0)
    repo.with_remote()
    repo.do_task().stray().write({"notes.txt": "x\n"}).git("add", "-A")
    results = [repo.commit("-m", SUBJECT), repo.onplan("check", "-m", SUBJECT)]
    repo.land()
    results += [repo.run("git", "push", "origin", "cart"), repo.onplan("ci", "--base", "main")]
    for result in results:
        assert result.expect(1, "(2 errors). About this rule: `onplan explain scope`\n").text.count("explain") == 1


def test_it_names_an_error_and_not_a_warning(make):
    repo = make(config="preset: relaxed\n").do_task()
    repo.git("add", "-A")
    assert "explain" not in repo.onplan("check", "-m", SUBJECT).expect(0).text
    assert "explain" not in repo.onplan("check", "-m", SUBJECT + "!").expect(0, "warning [subject]").text
    repo.stray().git("add", "-A")
    repo.onplan("check", "-m", SUBJECT + "!").expect(1, "About this rule: `onplan explain scope`")


def test_a_packets_own_finding_is_no_rule_to_explain(repo):
    repo.do_task().onplan("packet", "make", "../packet").expect(0)
    manifest = "../packet/candidate-manifest.sha256"
    repo.write({manifest: "0" * 64 + repo.read(manifest)[64:]})
    assert "explain" not in repo.onplan("packet", "verify", "../packet").expect(1, "error [packet]").text


def test_a_rule_that_could_not_run_is_not_named(repo):
    repo.do_task().land()
    blob = repo.git("rev-parse", "HEAD:src/totals.py")
    repo.write({f".git/objects/{blob[:2]}/{blob[2:]}": None})
    assert "explain" not in repo.onplan("check", "HEAD").expect(2, "could not be checked").text


def test_an_agent_that_is_sent_back_is_told_of_it(repo):
    repo.onplan("start", TASK).expect(0)
    repo.do_task().append(PLAN_PATH, "More.\n")
    result = repo.onplan("hook", "agent", stdin=json.dumps({"hook_event_name": "Stop", "stop_hook_active": False}))
    assert "would be refused" in result.text and result.text.count("`onplan explain plan-edit`") == 1


def test_sarif_has_the_section_of_each_rule_that_it_reports(repo):
    repo.do_task().stray().land()
    [run] = repo.onplan("check", "HEAD", "--format", "sarif").expect(1).json["runs"]
    helps = {rule["id"]: rule["help"] for rule in run["tool"]["driver"]["rules"]}
    assert helps["once"] == {"text": RULES["once"]}
    assert helps["scope"]["text"] == RULES["scope"]
    assert "## If you are refused" in helps["scope"]["markdown"] and "](" not in helps["scope"]["markdown"]
