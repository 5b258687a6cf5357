"""`~` and wildcards, which cmd and PowerShell pass on as they are."""

import pytest

from repos import PLAN, PLAN_PATH, SUBJECT, TASK, front_matter


@pytest.fixture
def home(repo):
    files = {"sums.md": PLAN.replace(SUBJECT, "add sums"), "mine.yaml": "preset: observe\n", "message": SUBJECT}
    return repo.write({f"../{name}": text for name, text in files.items()})


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("start ~/sums.md", "Started"),
        ("start ~/s*.md", "Started"),
        ("show ~/sums.md", "add sums"),
        ("show docs/plans/*/01-*.md", SUBJECT),
        ("lint ~/sums.md", "1 plan"),
        ("lint docs/**/01-*.md", "1 plan"),
        ("lint --config ~/m???.yaml", "1 plan"),
        ("check HEAD --config ~/mine.yaml", "ok"),
        ("-C ~/repo status -C ~/repo/src", TASK),
        ("new more --modify ~/repo/src/*.py", "Wrote"),
    ],
)
def test_a_path_that_is_read(home, line, words):
    home.onplan(*line.split()).expect(0, words)


def test_a_new_plan_keeps_its_wildcard(home):
    home.onplan("new", "more", "--modify", "~/repo/src/*.py").expect(0)
    assert "`src/*.py`" in home.read("docs/plans/more.md")


def test_a_message_a_patch_and_tasks(home):
    home.do_task().git("add", "-A")
    home.write({"../work.patch": home.git("diff", "--cached") + "\n"})
    home.onplan("check", "-F", "~/message", "--patch", "~/*.patch").expect(0)
    home.land()
    for target in ("docs/plans/*", "~/repo/docs/plans", "docs/plans/shop/*.md"):
        home.onplan("done", target).expect(0, f"task {TASK} is done")


@pytest.mark.parametrize("line", ["check HEAD --output", "review HEAD --html", "audit --html", "packet make"])
def test_a_path_that_is_written(home, line):
    home.do_task().land()
    home.stray().onplan(*line.split(), "~/out").expect(0)
    assert (home.root.parent / "out").exists() and not (home.root / "~").exists()


def test_several_matches_where_one_is_needed_and_none(home):
    home.write({"../more.md": PLAN}).onplan("show", "~/*.md").expect(2, "more.md, ", "sums.md; name one")
    home.onplan("lint", "docs/*.txt").expect(2, "cannot read docs/*.txt: no such file")


def test_what_exists_under_that_very_name_and_an_id_stay(make):
    repo = make(files={"docs/plans/~/tax.md": front_matter("add tax", create="tax.py"), "~/sums.md": PLAN})
    repo.onplan("show", "~/sums.md").expect(0, SUBJECT)
    repo.onplan("show", "~/tax").expect(0, "add tax")
    repo.onplan("done", "*").expect(2, "*")
    repo.write({"a[1].md": PLAN, "a1.md": "no plan"}).onplan("show", "a[1]*.md").expect(0, SUBJECT)
    repo.onplan("show", PLAN_PATH).expect(0)
