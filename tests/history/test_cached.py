"""What the cache keeps of commits holds only as long as all that it depends on."""

import random
from unittest.mock import patch

import pytest

from onplan.git.loaded import CommitsAboveFloor
from onplan.history.classify.classifier import Classifier
from repos import LOG, PLAN, PLAN_PATH, SUBJECT, TASK, front_matter
from specs import FILES, SEATS, SpecRepo
from uncached import hold_daily_commands, same_without_cache

RELAXED = "preset: relaxed\n"


def commits_classified_by(repo, *args):
    with patch.object(Classifier, "identify", autospec=True, side_effect=Classifier.identify) as identify:
        repo.onplan(*args)
    return identify.call_count


def test_only_new_commits_are_classified(make):
    repo = make(config=RELAXED)
    for n in range(12):
        repo.stray().land(f"Tidy {n}")
    assert [commits_classified_by(repo, "status") for _ in range(2)] == [13, 0]
    repo.stray().land("Tidy again")
    repo.stray().git("add", "-A")
    assert commits_classified_by(repo, "check", "-m", "And again") == 2
    assert commits_classified_by(repo, "status") == 0
    with patch("onplan.__version__", "99.0.0"):
        assert commits_classified_by(repo, "status") == 14


def test_a_long_history_is_searched_once(make):
    repo = make(config=RELAXED)
    repo.add_commits(25_000)
    first = repo.onplan("status").expect(0)
    with patch.object(CommitsAboveFloor, "_message", autospec=True, side_effect=CommitsAboveFloor._message) as read:
        second = repo.onplan("status").expect(0)
    assert second.out == first.out
    assert read.call_count == 0


def test_what_the_default_branch_has_outlives_its_moves(make):
    repo = make(config=RELAXED)
    tips = [repo.stray().land(f"Tidy {n}") for n in range(6)]
    repo.git("branch", "-f", "main", tips[3])
    repo.onplan("status")
    repo.git("branch", "-f", "main", tips[4])
    assert commits_classified_by(repo, "status") == 2


def test_a_commit_is_a_backport_only_while_the_default_branch_has_its_source(make):
    repo = make(files={LOG: None, PLAN_PATH: None})
    start = repo.git("rev-parse", "HEAD")
    repo.write({PLAN_PATH: front_matter(SUBJECT, create="src/totals.py")}).land("Plan")
    source = repo.write({"src/totals.py": "total = 1\n"}).land()
    repo.git("switch", "-q", "-c", "release", start)
    repo.git("cherry-pick", source)
    repo.git("cherry-pick", f"{source}~1")
    repo.write({"src/totals.py": None}).land("Drop it")
    repo.git("branch", "-D", "cart")
    states = []
    for tip in (start, source, start):
        repo.git("branch", "-f", "main", tip)
        states.append(hold_daily_commands(repo)[TASK])
    assert states == ["open", "done", "open"]


def test_another_config_gives_other_records(make):
    repo = make(config=RELAXED, files={LOG: None})
    repo.write({"src/totals.py": "total = 1\n"}).land(SUBJECT + " too")
    repo.write({"src/totals.py": None}).land("Drop it")
    assert hold_daily_commands(repo)[TASK] == "done"
    repo.write({".onplan.yaml": RELAXED + "exempt: [{paths: [src/]}]\n"}).land("Exempt the source")
    assert hold_daily_commands(repo)[TASK] == "open"


def test_which_branch_holds_a_commit_is_asked_again(make):
    plans = {f"docs/plans/{name}.md": front_matter("add it", modify="src/cart.py", branch=name) for name in "ab"}
    repo = make(files=plans | {LOG: None, PLAN_PATH: None})
    repo.append("src/cart.py").land("add it")
    repo.git("branch", "a")
    assert hold_daily_commands(repo) == {"a": "done", "b": "open"}
    repo.git("branch", "-m", "a", "b")
    assert hold_daily_commands(repo) == {"a": "open", "b": "done"}


def test_a_started_plan_that_is_not_committed_leaves_nothing_behind(make):
    repo = make(config=RELAXED, files={LOG: None, PLAN_PATH: None, ".gitignore": "draft.md\n"})
    repo.write({"draft.md": PLAN})
    repo.onplan("start", "draft.md").expect(0)
    repo.write({"src/totals.py": "total = 1\n"}).append("src/cart.py").land()
    assert "[once]" in same_without_cache(repo, "check", "-m", SUBJECT).text
    repo.onplan("start", "--clear")
    repo.write({"src/totals.py": None, PLAN_PATH: PLAN}).land("Plan it again")
    assert hold_daily_commands(repo) == {TASK: "open"}


def test_a_deepened_clone_sees_what_lay_below_its_cut(repo):
    repo.do_task().land()
    repo.add_commits(30)
    clone = repo.clone("--depth=20")
    assert same_without_cache(clone, "status", "--format", "json").json["tasks"][0]["commits"] == []
    clone.git("fetch", "-q", "--unshallow")
    assert same_without_cache(clone, "status", "--format", "json").json["tasks"][0]["commits"]


def section(n):
    return f"### Task {n}: Add part {n}\n\n**Files:**\n- Create: `p{n}.py`\n\nCommit: `add part {n}`\n\n"


@pytest.mark.parametrize("seed", range(3))
def test_a_long_history_of_several_formats_with_little_discipline(tmp_path, seed):
    chance = random.Random(seed)
    repo = SpecRepo(tmp_path / "repo").init()
    config = RELAXED + "plans: [docs/plans/, .kiro/specs/, openspec/, backlog/]\n"
    cards = {
        f"backlog/tasks/task-{n} - Card.md": f"# Card {n}\n\n## Files to Modify\n\n- `p{n}.py`\n" for n in range(25)
    }
    repo.write(FILES | cards | {".onplan.yaml": config, "docs/plans/parts.md": "".join(map(section, range(1, 7)))})
    repo.land("Start")
    repo.git("switch", "-q", "-c", "cart")
    repo.add_commits(280 + 200 * seed)
    boxes = ["1.1", "1.3"]
    for step in range(14):
        n = chance.randrange(1, 7)
        subjects = [f"add part {n}", f"add part {n} now", f"Write the part {n} file", f"task-{n}: work", "Tidy"]
        repo.write({f"p{n}.py": f"step = {step}\n"})
        if boxes and chance.random() < 0.2:
            repo.tick(SEATS, boxes.pop())
        repo.git("add", "-A")
        subject = chance.choice(subjects)
        same_without_cache(repo, "check", "-m", subject, "--format", "json")
        repo.land(subject)
        move = chance.choice(["revert", "fetch", "merge", "many", None, None])
        if move == "revert":
            repo.git("revert", "--no-edit", "HEAD")
        elif move == "fetch":
            repo.git("branch", "-f", "main", f"HEAD~{chance.randrange(4)}")
        elif move == "merge":
            side = repo.git("commit-tree", "-p", f"HEAD~{chance.randrange(1, 250)}", "-m", "Aside", "HEAD^{tree}")
            repo.git("merge", "-q", "--no-ff", "-s", "ours", "-m", "Merge", side)
        elif move == "many":
            repo.add_commits(45)
        if chance.random() < 0.5:
            hold_daily_commands(repo)
