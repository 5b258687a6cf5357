"""The page of a review, in a real browser."""

import pytest

from browser import opened
from repos import PLAN, numbered
from reviews import fenced, review

CODE = numbered(30, "total")
AS_TYPED = [
    "# ::selection --- a/x.c a##b[0] \\u200c <b>&amp;</b>",
    "\tname = 'こんにちは\u3000世界 می\u200cخواهم 👩\u200d💻'  ",
    "text = '''",
    "if in a string",
    "'''",
    "role = 'user\u202e\u2066' + 'a\u200cb\x1b'",
    "wide = " + "1 + " * 700 + "1",
]
IN_VIEW = """() => [...document.querySelectorAll(".line.to-read")].flatMap((line, n) => {
    const box = line.getBoundingClientRect();
    const header = line.closest(".file").firstElementChild.getBoundingClientRect();
    const edges = [box.top + 2, box.bottom - 2].map((y) => y >= Math.max(header.bottom, 0) && y <= innerHeight);
    return edges.flatMap((isSeen, side) => (isSeen && header.top >= -1 ? [`${n} ${side}`] : []));
})"""


@pytest.fixture
def branch(make, tmp_path):
    """A task with a stub in its block, a long new file, a stray with odd text, and many small hunks."""
    repo = make(PLAN + "- Create: `src/long.py`\n\n## Steps\n" + fenced(CODE), files={"src/cart.py": numbered(200)})
    repo.do_task().write({"src/totals.py": CODE.replace("total_15 ", "# TODO later\ntotal_15 ")})
    repo.write({"src/long.py": numbered(120, "long"), "src/odd.py": "\n".join(AS_TYPED) + "\n"})
    repo.write({"src/cart.py": numbered(200).replace("0 = ", "0 = -")}).land()
    repo.onplan("review", "--html", "../review.html").expect(0)
    return repo, tmp_path / "review.html"


@pytest.mark.parametrize("width", [1280, 390])
def test_the_keys_bring_every_line_to_read_into_view_under_its_files_name(branch, width):
    with opened(branch[1], viewport={"width": width, "height": 600}) as page:
        count = page.locator(".line.to-read").count()
        for key in "jk":
            seen, last = set(), None
            while last != (last := page.evaluate("scrollY")) or not seen:
                seen.update(page.evaluate(IN_VIEW))
                page.keyboard.press(key)
                seen.update(page.evaluate(IN_VIEW))
            assert len(seen) == 2 * count > 300, key


def test_each_lines_text_is_that_of_the_json(branch):
    repo, file = branch
    expected = [[f["path"], line["line"], line["text"]] for f in review(repo)["files"] for line in f["to_read"]]
    with opened(file) as page:
        script = "all => all.map((line) => [line.closest('.file').dataset.path, +line.dataset.n, line.textContent])"
        assert page.locator(".line.to-read").evaluate_all(script) == expected
        marks = page.locator(".odd").evaluate_all("all => all.map((mark) => mark.dataset.code)")
        assert marks == ["U+202E", "U+2066", "U+200C", "U+001B"]
        assert page.locator(".line", has_text="if in a string").locator("i").get_attribute("class") == "s"


def test_links_lead_to_their_line_and_the_keys_go_on_from_there(branch):
    with opened(branch[1], viewport={"width": 1280, "height": 600}) as page:
        assert page.title().startswith("onplan review: repo, main..cart at ") and page.title().endswith("2026-01-05")
        page.get_by_role("link", name="[stub]").click()
        box = page.locator(".line", has_text="# TODO later").bounding_box()
        assert 30 < box["y"] < 570 and "stub" in page.locator(".line:target + .note").inner_text()
        page.get_by_role("link", name="[scope] src/odd.py").click()
        assert "refused" in page.locator(".file:target > summary").inner_text()
        page.keyboard.press("j")
        assert page.locator(":focus").evaluate("stop => stop.closest('.file').dataset.path") == "src/odd.py"


def test_the_filter_the_dictated_lines_and_the_marks(branch):
    repo, file = branch
    with opened(file) as page:
        page.keyboard.type("/totals.py")
        page.keyboard.press("Enter")
        assert page.locator(".file:visible").count() == page.locator("#contents li:visible").count() == 1
        line = page.locator(".line", has_text="total_25 = 25")
        assert not line.is_visible()
        page.keyboard.press("d")
        assert line.is_visible() and page.inner_text("#toggle") == "Hide dictated lines"
        page.keyboard.type("jm")
        page.fill("#filter", "")
        page.locator(".file", has_text="src/long.py").get_by_label("Read").check()
        page.reload()
        assert page.inner_text("#progress") == "2 of 5 files read" and not line.is_visible()
        repo.append("src/long.py").land("More")
        repo.onplan("review", "--html", "../review.html").expect(0)
        page.reload()
        assert page.locator("#contents .read a").all_inner_texts() == ["src/totals.py"]


def test_in_the_dark_on_a_phone(branch):
    with opened(branch[1], color_scheme="dark", viewport={"width": 360, "height": 740}) as page:
        assert page.evaluate("getComputedStyle(document.body).color") == "rgb(255, 255, 255)"
        assert not page.locator("html, section").evaluate_all(
            "all => all.some(box => box.scrollWidth > box.clientWidth)"
        )
        assert page.locator("#contents a").first.bounding_box()["width"] > 200
