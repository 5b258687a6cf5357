"""The review in Markdown, in a step summary and as a page."""

import html
import re

import pyromark
import pytest

from repos import LOG, PLAN, numbered
from reviews import fenced, plan_with

HOSTILE = '<img src=x onerror="document.title=1"></script> ``` [a](http://b) @all ##[error]'
CODE = numbered(30, "total")


@pytest.fixture
def reviewed(make):
    """One task with a stub slipped into its block, and one that the plan dictates whole."""
    plan = PLAN + "\n## Steps\n" + fenced(CODE) + f"\n## Done when\n\n- {HOSTILE}\n"
    quiet = plan_with(f"- Create: `quiet.py`\n- Modify: `{LOG}`", fenced("quiet = 1\n")).replace(
        "the totals", "quietly"
    )
    repo = make(plan, files={"docs/plans/a.md": quiet})
    repo.write({"quiet.py": "quiet = 1\n"}).log_row("a").land("cart: add up quietly")
    slipped = CODE.replace("total_15 ", f"# TODO {HOSTILE}\n```\n::error::\x1b[31m\ntotal_15 ")
    repo.do_task().write({"src/totals.py": slipped}).land()
    return repo


def test_text_starts_every_line_with_words_of_ours(reviewed):
    text = reviewed.onplan("review").expect(0, "4 of 35 changed lines are left to read", "+  ::error::\\x1b[31m").out
    assert "##[" not in text and not re.search(r"(?m)^\s*::", text)
    assert "(+) total_14 = 14" in text and "total_25" not in text and "quiet.py (new, +1 -0, all dictated" in text


def test_markdown_keeps_code_and_plan_as_text(reviewed):
    rendered = pyromark.html(reviewed.onplan("review", "--format", "markdown").expect(0).out)
    assert "<img" not in rendered and "<a " not in rendered
    assert "+   ```\n+   ::error::" in html.unescape(rendered) and rendered.count("<pre>") == 2


def test_markdown_is_cut_short_between_whole_pieces(repo):
    repo.do_task().write({"src/totals.py": numbered(499, "é" * 100)}).land()
    text = repo.onplan("review", "--format", "markdown").expect(0, "500 of 500").out
    assert 40_000 < len(text.encode()) <= 65_000
    assert "</code></pre>\n<p><strong>Cut short here" in pyromark.html(text)


def test_each_hunk_is_headed_by_its_definition(repo):
    cart = "class Cart:\n    def total(self):\n" + "        go()\n" * 12
    repo.do_task().write(
        {"src/totals.py": cart, "a.cs": "class A\n{\n    void Pay()\n    {\n" + "        go();\n" * 9}
    ).land()
    repo.git("branch", "-f", "main")
    repo.append("a.cs", "        stop();\n")
    repo.write({"src/totals.py": cart + "        stop()\n"}).land("Stop")
    for format_name in ("text", "markdown"):
        repo.onplan("review", "--format", format_name).expect(0, "Cart > total", "in void Pay()")
    repo.onplan("review", "--html", "../review.html").expect(0)
    assert "Cart &gt; total" in repo.read("../review.html")


def test_the_step_summary_has_the_review(reviewed, tmp_path):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    reviewed.onplan("ci", "--base", "main", **env).expect(0)
    summary = reviewed.read("../summary.md")
    assert (
        summary.startswith("## onplan: ok")
        and "## Review: Nothing blocks the merge." in summary
        and "+   # TODO" in summary
    )


def test_the_page_needs_no_network_and_keeps_text_as_text(reviewed):
    reviewed.onplan("review", "--html", "../review.html").expect(0)
    page = reviewed.read("../review.html")
    assert "&lt;img src=x" in page and "<img" not in page and page.count("<script") == page.count("</script") == 1
    assert set(re.findall(r'(?:href|src)="(.)', page)) == {"#"}
