"""subject, scope, branch, plan-edit, plan and line-limit, on the index."""

import pytest

from repos import LOG, PLAN, PLAN_PATH, SUBJECT, TASK, WIDER_PLAN, front_matter, numbered


def test_a_refusal_in_full(repo):
    repo.write({"src/totals.py": numbered(501)}).stray().git("add", "-A")
    result = repo.onplan("check", "-m", "cart: add up the total")
    assert (result.code, result.err) == (1, "")
    assert result.out == (
        'onplan: the commit "cart: add up the total" (task shop/01-totals)\n'
        '  error [subject] the subject is "cart: add up the total", but the plan says "cart: add up the totals"\n'
        "    plan: docs/plans/shop/01-totals.md:4\n"
        '    next: Use the planned subject: "cart: add up the totals".\n'
        "  error [scope] src/stock.py is modified, but is not on the task's file list\n"
        "    plan: docs/plans/shop/01-totals.md:7\n"
        "    next: Unstage it: `git restore --staged -- src/stock.py`. "
        "If the task cannot be done without it, stop and report.\n"
        '  error [log-row] docs/implementer-log.md gains no row whose Task cell is "shop/01-totals"\n'
        "    plan: docs/plans/shop/01-totals.md:5\n"
        "    next: Add the row (`onplan log` does it) and stage the log.\n"
        "  error [line-limit] src/totals.py has 501 lines; the limit is 500\n"
        "    next: Bring it down to 500 lines. If that needs a file the task does not list, stop and report.\n"
        "  error [diff-stat] src/cart.py is unchanged, but the plan has it modified\n"
        "    plan: docs/plans/shop/01-totals.md:10\n"
        "    next: Make and stage the planned change. If the plan does not fit the code, stop and report.\n"
        "  error [diff-stat] docs/implementer-log.md is unchanged, but the plan has it modified\n"
        "    plan: docs/plans/shop/01-totals.md:10\n"
        "    next: Make and stage the planned change. If the plan does not fit the code, stop and report.\n"
        "  |   path                     planned     actual\n"
        "  | x docs/implementer-log.md  modify      unchanged\n"
        "  | x src/cart.py              modify      unchanged\n"
        "  | x src/stock.py             not listed  modify +1 -0\n"
        "  |   src/totals.py            create      create +501 -0\n"
        "\n"
        "onplan: refused (6 errors)\n"
    )


def test_the_planned_commit_passes_and_nothing_is_written(repo):
    repo.do_task().git("add", "-A")
    before = repo.snapshot()
    result = repo.onplan("check", "-m", SUBJECT, cwd="src")
    assert (result.code, result.text) == (0, f'onplan: ok: the commit "{SUBJECT}" (task {TASK})\n')
    assert repo.snapshot() == before


@pytest.mark.parametrize(
    ("subject", "kind"),
    [
        ("Cart: Add up the totals.", "task"),
        (SUBJECT + " (#7)", "task"),
        (" " + SUBJECT, "task"),
        (SUBJECT + "\nand a second line", "unplanned"),
        ("Merge the carts", "unplanned"),
        ("Other words\n\n" + SUBJECT, "unplanned"),
        ("Revert it\n\nThis reverts commit 0123456789abcdef.", "unplanned"),
    ],
)
def test_another_subject(repo, subject, kind):
    assert repo.do_task().staged(subject).outcome == (kind, "subject")


def test_an_unplanned_commit_is_told_the_nearest_tasks(repo):
    repo.stray().staged("cart: add up the total\n\nPlan-Task: nope").expect(
        1, "nearest", TASK, "no task has the id nope"
    )


def test_with_neither_config_nor_plans_there_are_only_warnings(empty):
    result = empty.write({"a.py": numbered(600)}).staged("First")
    assert (result.code, result.found("warning")) == (0, ["line-limit a.py", "subject"])
    assert empty.staged("First", "--only", "line-limit").found() == ["line-limit a.py"]


@pytest.mark.parametrize("path", ['src/ü b/"q".py', "src/tab\there\nline.py", "-rf", ":(top)x", "src/a[1].py"])
def test_odd_names_are_reported_as_they_are_and_the_advice_works(repo, path):
    result = repo.do_task().write({path: "x\n"}).staged()
    assert result.found() == [f"scope {path}"]
    repo.run("sh", "-c", result.findings[0]["help"].split("`")[1]).expect(0)
    assert repo.check("-m", SUBJECT).outcome == ("task",)


def test_every_way_of_changing_a_path_counts(repo):
    repo.do_task().write({"tool.sh": "x\n", "gone.txt": "y\n"}).git("add", "tool.sh", "gone.txt")
    repo.git("commit", "-q", "-m", "More files")
    repo.git("mv", "src/stock.py", "src/goods.py")
    (repo.root / "tool.sh").chmod(0o755)
    repo.write({"gone.txt": None, ".gitmodules": '[submodule "lib"]\npath = lib\nignore = all\n'}).git("add", "-A")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    paths = [".gitmodules", "gone.txt", "lib", "src/goods.py", "src/stock.py", "tool.sh"]
    assert repo.check("-m", SUBJECT).found() == [f"scope {path}" for path in paths]


def test_a_file_only_marked_to_be_added_is_not_in_the_commit(repo):
    repo.do_task().git("add", "-A")
    repo.write({"later.py": "x\n"}).git("add", "-N", "later.py")
    assert repo.check("-m", SUBJECT).outcome == ("task",)


def test_do_not_touch_beats_allow_but_any_other_file_does_not(make):
    repo = make(PLAN + "- Do not touch: `src/stock.py`, or any other file\n", "allow: [src/, '*.md']\n")
    assert repo.do_task().stray().write({"src/x.py": "x\n", "NEWS.md": "n\n"}).staged().found() == [
        "scope src/stock.py"
    ]


def test_the_branch(repo):
    repo.do_task().git("switch", "-q", "--detach")
    repo.staged().expect(1, "detached")
    assert repo.staged(SUBJECT, "--branch", "cart").outcome == ("task",)
    repo.git("switch", "-q", "main")
    assert repo.staged().outcome == ("task", "branch")


def test_plans_and_config_come_from_the_parent(repo):
    repo.do_task().stray().write({PLAN_PATH: WIDER_PLAN, ".onplan.yaml": "preset: observe\n"})
    expected = ["plan-edit .onplan.yaml", f"plan-edit {PLAN_PATH}", "scope .onplan.yaml", "scope src/stock.py"]
    assert repo.staged().found() == expected


def test_ticking_boxes_is_no_plan_edit(make):
    repo = make(PLAN + "\n## Steps\n\n- [ ] Do it\n")
    assert repo.do_task().write({PLAN_PATH: PLAN + "\n## Steps\n\n- [x] Do it\n"}).staged().outcome == ("task",)


def test_the_first_commit_with_its_own_plan(empty):
    empty.write({"docs/plans/a.md": front_matter("Begin", create=["a.py"]), "a.py": "a\n", "b.py": "b\n"})
    result = empty.staged("Begin")
    assert result.outcome == ("task", "plan-edit docs/plans/a.md", "scope b.py")
    assert "git rm --cached" in result.out


@pytest.mark.parametrize("plan", [PLAN.partition("## Files")[0], f"---\nsubject: {SUBJECT}\ncreate: [a.py]\n---\n"])
def test_an_unreadable_plan_never_passes_even_under_one_rule(make, plan):
    assert make(plan).do_task().staged(SUBJECT, "--only", "scope").found() == [f"plan {PLAN_PATH}"]


def test_another_plans_faults_block_nothing(make):
    repo = make(files={"docs/plans/bad.md": "---\nsubject: [\n---\n", "docs/plans/binary.md": bytes(range(256))})
    assert repo.do_task().staged().findings == []


@pytest.mark.parametrize(
    ("before", "after", "fits"),
    [
        (numbered(10), numbered(500), True),
        (numbered(10), numbered(500) + "no newline", False),
        (numbered(700), numbered(700, "other"), True),
        (numbered(700), numbered(650), True),
        (numbered(700), numbered(701), False),
        (numbered(10), numbered(9000) + "\0", True),
        ("\0" + numbered(900), numbered(800), False),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("attributes", ["", "*.py binary\n"])
def test_the_line_limit_and_its_ratchet(make, before, after, fits, attributes):
    repo = make(files={"src/cart.py": before, ".gitattributes": attributes})
    assert repo.do_task().write({"src/cart.py": after}).staged().found() == ([] if fits else ["line-limit src/cart.py"])


def test_a_long_file_may_move_but_not_be_copied(make):
    plan = front_matter(SUBJECT, optional=["src/"])
    repo = make(plan, files={"src/big.py": numbered(700), LOG: None})
    assert repo.write({"src/moved.py": numbered(690), "src/big.py": None}).staged().outcome == ("task",)
    assert repo.write({"src/big.py": numbered(700)}).staged().found() == ["line-limit src/moved.py"]


def test_exclusions_and_overrides(make):
    config = "allow: ['**']\nline_limit:\n  max: 20\n  exclude: [gen/]\n  overrides: {'t/**': 30, 't/deep/**': 25}\n"
    sizes = {"gen/a.py": 99, "uv.lock": 99, "docs/plans/x.txt": 99, "t/a.py": 30, "t/deep/a.py": 26, "a.py": 21}
    repo = make(config=config).do_task().write({path: numbered(size, path) for path, size in sizes.items()})
    assert repo.staged().found() == ["line-limit a.py", "line-limit t/deep/a.py"]


@pytest.mark.parametrize(("limit", "size", "fits"), [(50, 51, False), (800, 800, True)])
def test_a_tasks_own_limit(make, limit, size, fits):
    repo = make(PLAN.replace("\n## Files", f"**Line limit:** {limit}\n\n## Files")).do_task()
    assert repo.write({"src/totals.py": numbered(size)}).staged().code == (not fits)


@pytest.mark.parametrize(("most", "errors"), [(4, []), (3, ["line-limit"])])
def test_max_changed_counts_text_whatever_the_attributes(make, most, errors):
    repo = make(config=f"line_limit: {{max_changed: {most}}}\n", files={".gitattributes": "* -diff\n"})
    assert repo.do_task().staged().found() == errors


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


@pytest.mark.parametrize(
    ("config", "errors", "warnings"),
    [
        ("preset: relaxed", ["scope src/stock.py"], ["subject"]),
        ("preset: observe", [], ["scope src/stock.py", "subject"]),
        ("{preset: observe, rules: {subject: error, scope: off}}", ["subject"], []),
        ("rules: {scope: warn}", ["subject"], ["scope src/stock.py"]),
    ],
)
def test_presets_and_severities(make, config, errors, warnings):
    result = make(config=config).do_task().stray().staged(SUBJECT + "!")
    assert (result.found(), result.found("warning")) == (errors, warnings)


@pytest.mark.parametrize(
    ("config", "waiver", "is_waived"),
    [
        ("waivable: [scope]", "scope src/stock.py -- it moved", True),
        ("preset: relaxed", "scope -- it moved", True),
        ("preset: strict", "scope src/stock.py -- it moved", False),
        ("{preset: relaxed, waivable: []}", "scope src/stock.py -- it moved", False),
        ("waivable: [scope]", "scope src/stock.py", False),
        ("waivable: [scope]", "scope src/* -- it moved", False),
    ],
)
def test_waivers(make, config, waiver, is_waived):
    result = make(config=config).do_task().stray().staged(f"{SUBJECT}\n\nPlan-Waive: {waiver}")
    assert result.found("waived" if is_waived else "error") == ["scope src/stock.py"]


def test_a_waiver_without_a_path_does_not_cover_several(make):
    repo = make(config="waivable: [scope]").do_task().stray().write({"b.py": "b\n"})
    assert len(repo.staged(f"{SUBJECT}\n\nPlan-Waive: scope -- all of it").found()) == 2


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
