"""No subject, path, branch or plan can write a command to a CI system that reads onplan's output."""

import json
import re
from xml.etree import ElementTree

import pytest

from onplan.base.text import printable
from onplan.report.formats import FORMATS
from repos import LOG, front_matter

ANYWHERE = "##vso[a.b]c ##[error]d ##teamcity[e] ##VSO[f.g] section_start:1:h travis_fold:start:i time:end:j"
AT_THE_START = ["::error::k", "  ::add-mask::l", "--- m", "+++ n", "~~~ o", "^^^ +++"]
NAME = "##vso[a.b]##teamcity[c]##[d]"  # what Windows allows in a file's name too
# What each system looks for, after any colour codes are taken out.
OBEYED = re.compile(
    r"(?im)##(vso|teamcity)?\[|section_(start|end):\d|(fold|time):(start|end):|^\s*::|^(---|\+\+\+|~~~)\s|^\^\^\^\s+\+"
)


def obeyed(text):
    return [found[0] for found in OBEYED.finditer(re.sub(r"\x1b\[[\d;]*m", "", text))]


@pytest.fixture
def hostile(make):
    lines = "".join(f"{line}\n" for line in [ANYWHERE, *AT_THE_START, "++ p", "-- q"])  # a diff adds a sign to each
    plan = front_matter(ANYWHERE, create=[f"{NAME}.txt"], modify=["old.txt", LOG], branch=NAME)
    plan += f"# ::error::{ANYWHERE}\n\n## Done when\n\n" + "".join(f"- {line}\n" for line in [ANYWHERE, *AT_THE_START])
    faulty = front_matter("::error::s", modify=f"{NAME}.missing")
    files = {f"docs/plans/{NAME}.md": plan, f"docs/plans/{NAME}2.md": faulty}
    repo = make(None, "preset: strict\n", files | {"old.txt": f"{lines}::error::kept\n"})
    repo.write({f"{NAME}.txt": lines, f"{NAME}.stray": lines, "old.txt": "::error::kept\nnew\n"}).land(ANYWHERE)
    for subject in AT_THE_START:
        repo.append("old.txt").land(subject)
    return repo


DAILY = ("audit", f"show {NAME}", "done docs/plans", f"start {NAME}", f"log {NAME}", f"stop {NAME}2 -m x")
COMMANDS = [
    *(f"{command} --format {name}" for command in ("check main..", "ci --base main", "lint") for name in FORMATS),
    *(f"{command} --format {name}" for command in ("review main..", "status") for name in ("text", "markdown", "json")),
    *(f"{command} --format {name}" for command in DAILY for name in ("text", "json")),
    *("review main.. --all", "doctor", "init -y", f"packet make ../{NAME} --commit HEAD", f"packet verify ../{NAME}"),
]


def test_every_command_in_every_format(hostile):
    for command in COMMANDS:
        text = hostile.onplan(*command.split(), FORCE_COLOR="1").text
        if command.endswith("github"):  # its own annotations
            text = re.sub(r"(?m)^::(error|warning|notice) file=[^:,]+,line=\d+,title=onplan [\w-]+::", "x", text)
        assert text and "usage:" not in text and obeyed(text) == [], command


@pytest.mark.parametrize("word", [ANYWHERE, "x\n::error::y", "x\r--- y"])
def test_errors(repo, word):
    for args in (["check", word], [word], ["status", word], ["show", word], ["lint", word], ["-C", word, "status"]):
        assert obeyed(repo.onplan(*args).expect(2).text) == [], args
    assert obeyed(repo.onplan("hook", "agent", "-C", word).expect(0, "did nothing").text) == []


def test_data_formats_decode_to_the_very_text(hostile):
    def report(name):
        return hostile.onplan("check", "main..", "--format", name).expect(1).out

    assert json.loads(report("json"))["commits"][0]["subject"] == ANYWHERE
    assert any(ANYWHERE in issue["description"] for issue in json.loads(report("gitlab")))
    messages = [result["message"]["text"] for result in json.loads(report("sarif"))["runs"][0]["results"]]
    assert any(ANYWHERE in re.sub(r"\\(.)", r"\1", message) for message in messages)  # SARIF's own escape
    case = ElementTree.fromstring(report("junit")).find(".//testcase")
    assert ANYWHERE in case.get("name") and ANYWHERE in case.find("failure").text


@pytest.mark.parametrize("text", ["## Title [x]", "std::vector", "a --- b", "---", "time: 3", "x[0] # c", "-- x"])
def test_ordinary_text_is_left_alone(text):
    assert printable(text) == text
