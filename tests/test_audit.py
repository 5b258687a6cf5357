import pytest
import yaml

from browser import opened
from repos import LOG, front_matter, numbered

HOSTILE = '<img src=x onerror="document.title=1"></script><script>document.title=2</script>'


@pytest.fixture
def history(make):
    plans = {f"docs/plans/{n}.md": front_matter(f"add {n}", create=f"new_{n}.py") for n in range(5)}
    repo = make(None, "waivable: [scope]\n", plans | {LOG: None})
    for n in range(4):
        repo.write({f"new_{n}.py": f"{n}\n", "NEWS.md": numbered(501 + n) if n else None}).land(f"add {n}")
    repo.stray().write({"new_4.py": "4\n"}).land("add 4\n\nPlan-Waive: scope src/stock.py -- it moved")
    for subject in (HOSTILE, "Tidy", "Tidy more"):
        repo.stray().land(subject)
    return repo


def test_the_figures(history):
    audit = history.onplan("audit", "--format", "json").expect(0).json
    assert (audit["planned"], audit["kept"], audit["strays"]) == (5, 2, {"NEWS.md": 3})
    assert audit["by_rule"] == {"scope": 3, "line-limit": 3, "subject": 3}
    assert audit["refused_by_preset"] == {"strict": 6, "relaxed": 3, "observe": 0}
    assert audit["by_plan"]["docs/plans/1.md"] == {"commits": 1, "kept": 0}
    assert history.onplan("audit", "HEAD~4..HEAD~3", "--format", "json").json["waivers"][0]["reason"] == "it moved"


def test_a_squash_counts_for_each_of_its_plans(make):
    plans = {f"docs/plans/{name}.md": front_matter(f"add {name}", create=f"{name}.py") for name in ("tax", "fee")}
    repo = make(None, "", plans | {LOG: None})
    repo.write({"tax.py": "1\n", "fee.py": "2\n"}).land("Charges (#1)\n\n* add tax\n\n* add fee")
    audit = repo.onplan("audit", "--format", "json").expect(0).json
    assert audit["by_plan"] == {plan: {"commits": 1, "kept": 1} for plan in plans}
    repo.onplan("audit", "--html", "../audit.html").expect(0)
    assert "<td>tax, fee</td>" in repo.read("../audit.html")


def test_the_suggested_config_quiets_the_noise(history):
    text = history.onplan("audit").expect(0, "2 of 5 (40%)", "left out 1 commit").out
    suggested = yaml.safe_load(text.partition("quiet the noise:\n")[2])
    history.write({"../quiet.yaml": yaml.safe_dump(suggested | {"waivable": ["scope"]})})
    history.onplan("check", "main..", "--config", "../quiet.yaml").expect(0)


def test_nothing_is_suggested_for_rules_that_only_warn(history):
    audit = history.write({".onplan.yaml": "preset: observe\n"}).onplan("audit", "--format", "json").json
    assert (audit["suggested_config"], audit["kept"]) == ({}, 2)


def test_a_shallow_clone_is_audited_as_far_as_it_goes(history):
    history.clone("--depth=3").onplan("audit").expect(0, "is shallow", "2 commits: 2 unplanned")


def test_the_page_needs_no_network_and_keeps_text_as_text(history):
    history.onplan("audit", "--html", "../audit.html").expect(0)
    page = history.read("../audit.html")
    assert "&lt;img src=x" in page and "<img" not in page and "://" not in page and page.count("<script") == 1


def test_the_page_in_a_browser(history, tmp_path):
    history.onplan("audit", "--html", "../audit.html").expect(0)
    with opened(tmp_path / "audit.html") as page:
        rows = page.locator("#commits > tbody > tr:visible")
        assert (page.title(), rows.count()) == ("onplan audit: repo", 8)
        page.select_option("#rule", "scope")
        assert page.inner_text("#count") == "3 of 8 shown"
        page.fill("#search", "ADD 2")
        rows.locator("summary").click()
        assert "not listed" in rows.inner_text() and "modify +1 -0" in rows.inner_text()


def test_each_count_of_the_page_is_that_of_the_json(history, tmp_path):
    history.write({".onplan.yaml": "preset: relaxed\n"}).land("Relax")
    audit = history.onplan("audit", "--html", "../audit.html", "--format", "json").expect(0).json
    expected = {"kept": audit["kept"], "departed": audit["planned"] - audit["kept"], "refused": audit["refused"]}
    expected |= {"unplanned": audit["work"] - audit["planned"], "other": len(audit["commits"]) - audit["work"]}
    with opened(tmp_path / "audit.html", viewport={"width": 390, "height": 700}) as page:
        rows = page.locator("#commits > tbody > tr:visible")
        for control, counts in (("#rule", audit["by_rule"]), ("#outcome", expected)):
            for value, count in counts.items():
                page.select_option(control, value)
                assert rows.count() == count > 0, value
            page.select_option(control, "")
        assert f"left out {audit['before_plans']} commit" in page.inner_text("body")
        assert rows.first.locator("td").nth(2).bounding_box()["width"] > 300
        for length in (10, 40):
            page.fill("#search", audit["commits"][2]["commit"][:length])
            assert rows.count() == 1
        page.fill("#search", "")
        page.select_option("#outcome", "refused")
        page.goto("about:blank")
        page.go_back()
        page.wait_for_timeout(100)
        assert (page.input_value("#outcome"), rows.count()) == ("refused", audit["refused"])


def test_a_source_file_that_strays_is_reported_and_never_allowed(make):
    repo = make(
        None,
        files={f"docs/plans/{n}.md": front_matter(f"add {n}", create=f"new_{n}.py") for n in range(3)} | {LOG: None},
    )
    for n in range(3):
        repo.stray().write({f"new_{n}.py": f"{n}\n"}).land(f"add {n}")
    repo.write({"README.md": "r\n"}).land("Say hello")
    audit = repo.onplan("audit", "--format", "json").json
    assert (audit["often_missed"], audit["suggested_config"], audit["work"]) == ({"src/stock.py": 3}, {}, 4)
    repo.onplan("audit").expect(0, "3 of 4 (75%) work commits belong to a task", "the plans keep missing")
