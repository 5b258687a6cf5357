"""Every format carries the findings, and keeps subjects and paths as text."""

import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pyromark
import pytest

from onplan.report.formats import FORMATS
from repos import SUBJECT, numbered
from systems import ODD_NAMES
from terminals import TERMINAL, on_a_terminal

PATH = "::warning::a,b%0A\n::stop-commands::x ##[error]<img src=x>|[l](u)`\x1b[2J.py"
FORGED = "::error::forged <script>alert(1)</script> ![i](http://e.example/i) \x1b]0;title\x07 \u202e ##[group]"


@pytest.fixture
def hostile(make):
    repo = make(config="waivable: [scope]\n")
    repo.do_task().stray().write({PATH: "x\n", "src/cart.py": numbered(10)})
    repo.land(f"{SUBJECT}\n\nPlan-Waive: scope src/stock.py -- <b>it moved</b>")
    repo.stray().land(FORGED)
    return lambda name: repo.real("check", "main..", "--format", name).expect(1).out


@ODD_NAMES
def test_no_format_lets_a_control_character_or_a_log_command_through(hostile):
    for name in FORMATS:
        output = hostile(name)
        assert all(line.isprintable() for line in output.split("\n")), name
        assert "##[" not in output, name
        commands = [line.split()[0] for line in output.splitlines() if line.lstrip().startswith("::")]
        assert commands == (["::error", "::notice", "::error", "::error"] if name == "github" else []), name
        assert "it moved" in output, name


@ODD_NAMES
def test_github(hostile):
    assert hostile("github").startswith("::error file=%3A%3Awarning%3A%3Aa%2Cb%250A%0A%3A%3Astop-commands%3A%3Ax ")


@ODD_NAMES
def test_markdown(hostile):
    page = pyromark.html(hostile("markdown"), options=pyromark.Options.ENABLE_TABLES)
    assert "&lt;script&gt;" in page and page.count("<table>") == 3
    assert not any(tag in page for tag in ("<script", "<img", "<a ", "<b>"))


@ODD_NAMES
def test_json(hostile):
    task, unplanned = json.loads(hostile("json"))["commits"]
    assert task["task"] == {"id": "shop/01-totals", "plan": "docs/plans/shop/01-totals.md", "line": 1}
    assert (unplanned["subject"], unplanned["task"], task["findings"][0]["path"]) == (FORGED, None, PATH)
    assert task["findings"][0].keys() >= {"rule", "severity", "path", "line", "plan_line", "message", "help"}


@ODD_NAMES
def test_sarif(hostile):
    [run] = json.loads(hostile("sarif"))["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [unquote(place["artifactLocation"]["uri"]) for place in places] == [
        *(PATH, "src/stock.py", "src/cart.py", ".onplan.yaml")
    ]
    assert [result["level"] for result in run["results"]] == ["error", "note", "error", "error"]
    assert {result["ruleId"] for result in run["results"]} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}


@ODD_NAMES
def test_gitlab(hostile):
    issues = json.loads(hostile("gitlab"))
    assert len({issue["fingerprint"] for issue in issues}) == 4
    assert (issues[1]["severity"], issues[1]["location"]) == ("info", {"path": "src/stock.py", "lines": {"begin": 21}})


@ODD_NAMES
def test_junit(hostile):
    suite = ElementTree.fromstring(hostile("junit"))[0]
    assert (suite.get("tests"), suite.get("failures")) == ("2", "2")
    assert [case.find("failure").get("type") for case in suite] == ["scope", "subject"]


def test_text_on_the_screen_and_a_report_in_a_file(repo):
    repo.do_task().stray().land()
    repo.onplan("check", "HEAD", "--output", "out/report.json").expect(1, "error [scope]")
    assert json.loads(repo.read("out/report.json"))["ok"] is False
    repo.onplan("check", "HEAD", "--output", "src/cart.py/report").expect(2, "cannot write")


@TERMINAL
def test_a_long_range_shows_progress_on_a_terminal(repo):
    repo.add_commits(200)
    repo.with_remote()
    repo.onplan("install").expect(0)
    for command in ("check main..", "audit"):
        assert "Checking commits" in on_a_terminal(repo, *command.split()).out
    assert "Checking commits" in on_a_terminal(repo, "push", "origin", "cart", program="git").out
    assert re.search(r"Checking commits.*Reviewing the change\.\.\. *\r +\ronplan:", on_a_terminal(repo, "review").out)
    assert repo.onplan("check", "main..").err == ""


@TERMINAL
def test_init_asks_on_a_terminal(repo):
    assert "[strict]" in on_a_terminal(repo, "init", typed=b"lax\nobserve\n").out
    assert "preset: observe" in repo.read(".onplan.yaml")
