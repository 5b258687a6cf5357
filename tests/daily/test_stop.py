import pytest

from repos import FOLLOW_UP, LOG, LOG_TEXT, PLAN, PLAN_PATH, SUBJECT, TASK, front_matter


def standing(repo):
    status = repo.onplan("status", "--format", "json").json
    return status["tasks"][0]["state"], status["tasks"][0]["reason"], status["next"]


def test_the_refusals_command_commits_a_record_and_keeps_all_work(repo):
    repo.onplan("install")
    repo.do_task().stray().git("add", "-A")
    repo.append("src/cart.py").append(LOG, "\nA note.\n").write({"scratch.txt": "s\n"})
    refusal = repo.commit("-m", SUBJECT).expect(1).text
    command = refusal.partition("stop and report: `")[2].partition("`")[0]
    before = [repo.git("status", "--short"), repo.git("diff", "--numstat"), repo.git("diff", "--cached", "--numstat")]
    repo.run("sh", "-c", command).expect(2, "in your own words")
    repo.run("sh", "-c", command.replace("REASON", "'the stock | has $(no) totals'"), cwd="src").expect(0, "Stopped")
    assert [
        repo.git("status", "--short"),
        repo.git("diff", "--numstat"),
        repo.git("diff", "--cached", "--numstat"),
    ] == before
    assert repo.git("show", "--numstat", "--format=") == f"1\t0\t{LOG}"
    assert repo.check("HEAD").outcome == ("planning",)
    assert standing(repo) == ("stopped", "the stock | has $(no) totals", None)
    repo.onplan("status").expect(0, "1 stopped", "no) totals")
    repo.onplan("start", TASK).expect(0, "was stopped")
    repo.git("restore", "--staged", "src/stock.py")
    repo.commit("-m", SUBJECT).expect(0)
    repo.git("reset", "-q", "--hard")
    repo.git("clean", "-qf")
    repo.git("revert", "--no-edit", "HEAD")
    repo.onplan("start", "--clear")
    assert standing(repo) == ("open", None, TASK)


@pytest.mark.parametrize(
    "log", [None, "| Task | Date |\n|-|-|\n", "| Task | Status | Notes |\n|-|-|-|\n", "| Task | Gate |\n|-|-|\n"]
)
def test_a_stop_stands_until_the_plan_changes(make, log):
    repo = make(PLAN + "\n## Steps\n\n- [ ] Add\n- [ ] Test\n", files={LOG: log})
    repo.onplan("start", TASK)
    repo.real("stop", "-m", "no\nway").expect(0)
    assert (repo.check("HEAD").outcome, repo.git("status", "--short")) == (("planning",), "")
    repo.write({PLAN_PATH: repo.read(PLAN_PATH).replace("[ ]", "[x]", 1)}).land("Tick")
    assert standing(repo) == ("stopped", "no way", None)
    repo.append(PLAN_PATH, "Round them.\n").land("Amend")
    assert standing(repo) == ("open", None, TASK)


@pytest.mark.parametrize(("result", "reason"), [("stopped", ""), ("**Blocked**: no tax table", "no tax table")])
def test_a_row_written_by_hand_counts_the_same(repo, result, reason):
    repo.append(LOG, f"| {TASK} | 2026-01-05 | {result} |\n").land("Log it")
    assert (repo.check("HEAD").findings, standing(repo)) == ([], ("stopped", reason, None))


def test_a_squash_may_carry_stops(make):
    repo = make(files={"docs/plans/z.md": front_matter("z", create="z.py")})
    repo.append(LOG, f"| z | x | blocked |\n| {TASK} | x | stopped |\n").do_task().land(SUBJECT + " (#1)")
    assert (repo.check("HEAD").findings, repo.states()) == ([], {TASK: "done", "z": "stopped"})


def test_what_cannot_be_stopped_changes_nothing(repo):
    def refused(*args, words):
        before = (repo.git("rev-parse", "HEAD"), repo.git("status", "--short"), repo.read(LOG))
        repo.real("stop", *args).expect(2, words)
        assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--short"), repo.read(LOG)) == before

    refused(TASK, words="give the reason")
    refused(TASK, "-m", " ", words="give the reason")
    refused("-m", "why", words="no task is started")
    refused("nope", "-m", "why", words="no committed plan has")
    for lock in (".git/index.lock", ".git/refs/heads/cart.lock"):
        repo.write({lock: ""})
        refused(TASK, "-m", "why", words=".lock")
        repo.write({lock: None})
    repo.do_task().land()
    refused(TASK, "-m", "why", words="has its commit")
    assert "onplan stop" not in repo.stray().staged(FOLLOW_UP).expect(1).text
    repo.git("switch", "-qf", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "cart")
    refused(TASK, "-m", "why", words="a merge is under way")


def test_a_done_row_needs_its_work(make):
    repo = make(files={"docs/plans/look.md": "**Log row:** `look`\n\n## Files\n\nnone\n"})
    repo.log_row().staged("Update the log").expect(1, "is done, but it has no commit", f"onplan stop {TASK}")
    assert repo.write({LOG: LOG_TEXT}).log_row("look").log_row("elsewhere").staged("Update the log").findings == []


def test_start_does_not_say_to_stop_and_then_start(make):
    repo = make(front_matter(SUBJECT, create="src/cart.py"), "preset: relaxed\n")
    assert "stop" not in repo.onplan("start", TASK).expect(0, "already exists", "Started").text.lower()
    repo.write({".onplan.yaml": "preset: strict\n"}).land("Tighten")
    repo.onplan("start", TASK).expect(1, f"onplan stop {TASK}", "was not started")


def test_a_stop_says_that_the_task_is_no_longer_started(repo):
    repo.onplan("start", TASK).expect(0)
    repo.onplan("stop", "-m", "no totals").expect(0, "No task is started now", f"`onplan start {TASK}`")


@pytest.mark.parametrize(("answer", "state"), [("- Modify: `src/stock.py`\n", "open"), ("", "stopped")])
def test_a_stop_that_is_rebased_onto_the_planners_answer_is_over(repo, answer, state):
    repo.onplan("stop", TASK, "-m", "it needs the stock").expect(0)
    repo.git("switch", "-q", "main")
    repo.append(PLAN_PATH, answer).land("Answer")
    repo.git("rebase", "-q", "main", "cart")
    assert standing(repo)[0] == state


@pytest.mark.parametrize("version", ["1" * 40, "HEAD", ""])
def test_a_stop_that_names_no_known_version_goes_by_its_own_commit(repo, version):
    repo.land(f"Stop\n\nPlan-Version: {TASK} -- {version}\nPlan-Stop: {TASK} -- no totals")
    assert standing(repo)[0] == "stopped"


def test_a_row_that_is_not_committed_yet_stays_below_the_stop(repo):
    repo.do_task().git("add", "-A")
    repo.onplan("stop", TASK, "-m", "no totals").expect(0)
    assert repo.git("diff") == "" and repo.read(LOG).endswith(f"| {TASK} | 2026-01-05 | done |\n")
    assert repo.staged().outcome == ("task",)


def test_a_commit_that_exists_is_told_to_go_before_the_stop(repo):
    repo.do_task().stray().land()
    repo.onplan("check", "HEAD").expect(1, f"take the commit back, then stop and report: `onplan stop {TASK}")
    repo.git("reset", "-q", "--soft", "HEAD~")
    repo.onplan("stop", TASK, "-m", "it needs the stock").expect(0)
