from repos import FOLLOW_UP, LOG, PLAN_PATH, SUBJECT, WIDER_PLAN, front_matter


def test_revisions_are_read_as_git_show_reads_them(repo):
    root = repo.git("rev-parse", "HEAD")
    first = repo.do_task().land(SUBJECT + " (#12)")
    second = repo.append("src/totals.py").land(FOLLOW_UP)
    repo.git("tag", "-am", "A tag", "v1", first)

    def commits(*revisions):
        return [commit["commit"] for commit in repo.check(*revisions).expect(0).json["commits"]]

    assert commits("HEAD") == commits("HEAD^!") == [second]
    assert commits("main..") == commits("cart", "^main") == commits("HEAD", "v1", "HEAD") == [first, second]
    assert commits("v1..HEAD", "--branch", "cart", "main") == [root, second]
    repo.onplan("check", "HEAD..HEAD").expect(0, "the range is empty")
    repo.onplan("check", "main..nope").expect(2, "unknown revision 'nope'")
    repo.onplan("check", "HEAD", "-m", "x").expect(2, "leave out the revisions")


def test_a_bare_repository(repo):
    repo.do_task().stray().land()
    bare = repo.clone("--bare")
    assert bare.check("main..cart").outcome == ("task", "scope src/stock.py")
    bare.onplan("check").expect(2, "needs a work tree")
    bare.onplan("show", "01-totals").expect(0, SUBJECT)


def test_the_summary_lists_what_a_reviewer_should_see(make):
    repo = make(config="waivable: [scope]\n")
    repo.do_task().land()
    follow_up = repo.stray().land(FOLLOW_UP + "\nPlan-Waive: scope src/stock.py -- it moved")[:10]
    planning = repo.write({PLAN_PATH: None, ".onplan.yaml": "preset: strict\n"}).land("Archive")[:10]
    assert repo.onplan("check", "main..cart").expect(0).out.partition("\n\n")[2] == (
        f'Follow-ups:\n  {follow_up} "cart: round the totals": shop/01-totals\n'
        f'Waivers:\n  {follow_up} "cart: round the totals": scope src/stock.py -- it moved\n'
        f'Plan changes:\n  {planning} "Archive": {PLAN_PATH}\n'
        f'Config changes:\n  {planning} "Archive": .onplan.yaml\n'
        "onplan: ok: 3 commits checked (1 waived)\n"
    )


def test_a_config_broken_on_the_way_does_not_end_the_range(repo):
    repo.write({".onplan.yaml": "preset: [\n"}).land("Break it")
    repo.do_task().stray().land()
    assert repo.check("main..").outcome == ("planning", "task", "plan .onplan.yaml", "scope src/stock.py")


def test_another_config_and_reviewed_plans(repo, tmp_path):
    repo.write({PLAN_PATH: WIDER_PLAN, ".onplan.yaml": "preset: observe\n"}).land("Loosen")
    repo.do_task().stray().land()
    (tmp_path / "mine.yaml").write_text("preset: observe\n")
    assert repo.check("main..").found() == [f"plan-widened {PLAN_PATH}"]
    assert repo.check("main..", "--config", tmp_path / "mine.yaml").found("warning") == [f"plan-widened {PLAN_PATH}"]
    assert repo.check("main..", "--plans-from", "main").found() == ["scope src/stock.py"]
    repo.onplan("check", "HEAD", "--config", "nope.yaml").expect(2, "cannot read nope.yaml")
    repo.onplan("check", "HEAD", "--only", "scop").expect(2, "did you mean scope")


def test_shallow_clones(repo):
    repo.write({"docs/plans/notes.md": "n\n"}).land("Notes")
    repo.do_task().land()
    clone = repo.clone("--depth=1")
    clone.onplan("check", "HEAD").expect(2, "too shallow", "fetch-depth: 0")
    clone.append("src/totals.py").staged(FOLLOW_UP).expect(0)
    clone.check("--amend").expect(2, "too shallow")
    clone.git("fetch", "-q", "--deepen=1")
    assert clone.check("HEAD").outcome == ("task",)


def test_a_shallow_clone_that_may_hide_the_tasks_commit(make):
    repo = make(front_matter(SUBJECT, modify="src/stock.py"), files={LOG: None})
    repo.stray().land()
    repo.write({"docs/plans/notes.md": "n\n"}).land("Notes")
    clone = repo.clone("--depth=1").stray()
    assert clone.staged().found("warning") == ["once"]
    clone.staged(FOLLOW_UP).expect(2, "too shallow")
    clone.land()
    clone.check("HEAD").expect(2, "too shallow")
