"""`onplan check` on the index."""

import pytest

from repos import PLAN, SUBJECT, TASK, numbered

STOP = f"stop and report: `onplan stop {TASK} -m REASON`."


def test_a_refusal_in_full(repo):
    repo.write({"src/totals.py": numbered(501)}).stray().git("add", "-A")
    result = repo.real("check", "-m", "cart: add up the total")
    assert (result.code, result.err) == (1, "")
    assert result.out == (
        'onplan: the commit "cart: add up the total" (task shop/01-totals)\n'
        '  error [subject] the subject is "cart: add up the total", but the plan says "cart: add up the totals"\n'
        "    plan: docs/plans/shop/01-totals.md:4\n"
        '    next: Use the planned subject: "cart: add up the totals".\n'
        "  error [scope] src/stock.py is modified, but is not on the task's file list\n"
        "    plan: docs/plans/shop/01-totals.md:7\n"
        "    next: Unstage it: `git restore --staged -- :/src/stock.py`. "
        f"If the task cannot be done without it, {STOP}\n"
        '  error [log-row] docs/implementer-log.md gains no row whose Task cell is "shop/01-totals"\n'
        "    plan: docs/plans/shop/01-totals.md:5\n"
        "    next: Add the row (`onplan log` does it) and stage the log.\n"
        "  error [line-limit] src/totals.py has 501 lines; the limit is 500\n"
        f"    next: Bring it down to 500 lines. If that needs a file the task does not list, {STOP}\n"
        "  error [diff-stat] src/cart.py is unchanged, but the plan has it modified\n"
        "    plan: docs/plans/shop/01-totals.md:10\n"
        f"    next: Make and stage the planned change. If the plan does not fit the code, {STOP}\n"
        "  error [diff-stat] docs/implementer-log.md is unchanged, but the plan has it modified\n"
        "    plan: docs/plans/shop/01-totals.md:10\n"
        f"    next: Make and stage the planned change. If the plan does not fit the code, {STOP}\n"
        "  |   path                     planned     actual\n"
        "  | x docs/implementer-log.md  modify      unchanged\n"
        "  | x src/cart.py              modify      unchanged\n"
        "  | x src/stock.py             not listed  modify +1 -0\n"
        "  |   src/totals.py            create      create +501 -0\n"
        "\n"
        "onplan: refused (6 errors). To read about a rule: `onplan explain subject`\n"
    )


def test_the_planned_commit_passes_and_nothing_is_written(repo):
    repo.do_task().git("add", "-A")
    before = repo.snapshot()
    result = repo.real("check", "-m", SUBJECT, cwd="src")
    assert (result.code, result.text) == (0, f'onplan: ok: the commit "{SUBJECT}" (task {TASK})\n')
    assert repo.snapshot() == before


def test_no_user_diff_setting_changes_the_verdict(make):
    repo = make(PLAN.replace("`src/cart.py`", "`src/cart.py` (+1 -0)"))
    settings = "diff.noprefix=true diff.external=false color.ui=always diff.relative=true diff.renames=copies "
    settings += "diff.algorithm=patience core.bigFileThreshold=1 core.quotepath=on i18n.logOutputEncoding=UTF-16"
    for setting in settings.split():
        repo.git("config", *setting.split("="))
    repo.write({".git/info/attributes": "* -diff\n"})
    assert repo.do_task().staged().outcome == ("task",)
    repo.git("replace", "--graft", repo.land())
    assert repo.check("HEAD", cwd="src").outcome == ("task",)


def test_without_a_message(repo):
    repo.onplan("check").expect(2, "nothing is staged")
    repo.stray().git("add", "-A")
    repo.onplan("check").expect(1, "no task lists these files")
    repo.do_task().git("add", "-A")
    repo.onplan("check").expect(1, f"the best fit, task {TASK}", "src/stock.py")
    assert repo.check("--task", "01-totals").found() == ["scope src/stock.py"]
    assert repo.check("--task", TASK, "-m", "Other words").found() == ["scope src/stock.py", "subject"]
    assert repo.check("--task", TASK, "-m", SUBJECT).found() == ["scope src/stock.py"]
    repo.onplan("check", "--task", "shop/01-total").expect(2, f"did you mean {TASK}")
    repo.land()
    assert repo.check("--amend").found() == ["scope src/stock.py"]
    repo.write({"docs/plans/notes.md": "notes\n"}).git("add", "-A")
    assert repo.check().outcome == ("planning",)


@pytest.mark.parametrize(
    "content",
    [
        f"{SUBJECT}\r\n\r\nWhy.\r\n".encode("utf-8-sig"),
        SUBJECT.encode("utf-16"),
        f"\n{SUBJECT}\n# Please\n#\n".encode(),
    ],
)
def test_a_message_file_as_people_save_it(repo, content):
    repo.do_task().write({".git/msg": content}).git("add", "-A")
    assert repo.check("-F", ".git/msg").outcome == ("task",)
    assert repo.check("-F", "-", stdin=SUBJECT).outcome == ("task",)
