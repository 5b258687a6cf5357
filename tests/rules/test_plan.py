import pytest

from repos import PLAN, PLAN_PATH, SUBJECT


@pytest.mark.parametrize("plan", [PLAN.partition("## Files")[0], f"---\nsubject: {SUBJECT}\ncreate: [a.py]\n---\n"])
def test_an_unreadable_plan_never_passes_even_under_one_rule(make, plan):
    assert make(plan).do_task().staged(SUBJECT, "--only", "scope").found() == [f"plan {PLAN_PATH}"]


def test_another_plans_faults_block_nothing(make):
    repo = make(files={"docs/plans/bad.md": "---\nsubject: [\n---\n", "docs/plans/binary.md": bytes(range(256))})
    assert repo.do_task().staged().findings == []


def test_a_planning_commit_answers_for_the_faults_it_brings_in(make):
    broken = "Commit subject: x\n\n- [ ] Step\n"
    repo = make(files={"docs/plans/old.md": broken})
    assert repo.write({"docs/plans/old.md": broken.replace("[ ]", "[x]")}).staged("Tick").findings == []
    assert repo.write({"docs/plans/old.md": None, "docs/plans/a/old.md": broken}).staged("Move").findings == []
    result = repo.write({"docs/plans/new.md": "Commit subject: y\n", "docs/plans/twin.md": PLAN}).staged("Plan")
    assert (result.found(), result.found("warning")) == (["plan docs/plans/new.md"], ["plan docs/plans/twin.md"])


@pytest.mark.parametrize("config", [None, "preset: lax\n"])
def test_breaking_or_removing_the_config_is_refused_under_any_preset(make, config):
    result = make(config="preset: observe\n").write({".onplan.yaml": config}).staged("Change the config")
    assert result.outcome == ("planning", "plan .onplan.yaml")


def test_a_broken_config_is_left_to_the_rule_plan_when_rules_run_alone(repo):
    repo.write({".onplan.yaml": "preset: lax\n"})
    assert repo.staged("Change the config", "--only", "subject").outcome == ("planning",)
    assert repo.staged("Change the config", "--only", "plan").outcome == ("planning", "plan .onplan.yaml")


def test_a_merge_may_not_slip_in_a_broken_config_under_any_preset(make):
    repo = make(config="preset: observe\n")
    repo.stray().land("Theirs")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "cart")
    assert repo.staged("Merge").outcome == ("merge",)
    assert repo.write({".onplan.yaml": "preset: lax\n"}).staged("Merge").outcome == ("merge", "plan .onplan.yaml")
