"""A shortcut may change the time, never the answer. Here: caches, and a range against each of its commits alone."""

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from repos import LOG, PLAN_PATH, WIDER_PLAN, planned_repo, remove
from uncached import CACHE


def plan_of(n, form):
    """Some forms hide their subjects from a search of the text, or from a reading of the plan's start."""
    one = f"# Task {{0}}: Part\n\n**Commit subject:** `part {{0}} of plan\nnumber {n}`\n\n**Files:** `f{n}_{{0}}.py`\n"
    text = one.format(1) + "\nWords.\n" * 300 + one.format(2)
    return text.encode(["utf-8", "utf-16", "cp1252"][form % 3])


steps = st.tuples(
    st.integers(0, 3), st.integers(1, 2), st.sampled_from(["as planned", "stray", "reworded", "squash", "amend"])
)


@settings(max_examples=8, phases=[Phase.generate])
@given(st.lists(steps, min_size=3, max_size=6))
def test_caches_and_ranges_give_each_commit_the_verdict_it_gets_alone(tmp_path, moves):
    remove(tmp_path / "repo")
    plans = {f"docs/plans/p{n}.md": plan_of(n, n) for n in range(24)}
    repo = planned_repo(tmp_path / "repo", None, "rules: {plan-widened: off}\n", plans | {LOG: None})
    repo.add_commits(320)
    base, alone = repo.git("rev-parse", "HEAD"), []

    def essence(verdict):
        return verdict["kind"], verdict["tasks"], [(f["rule"], f["path"], f["message"]) for f in verdict["findings"]]

    for step, (n, part, how) in enumerate(moves):
        message = f"part {part} of plan number {n}" + {
            "reworded": " too",
            "squash": f"\n\n* part 1 of plan number {n + 1}",
        }.get(how, "")
        other = {"stray": "src/stock.py", "squash": f"f{n + 1}_1.py"}.get(how)
        if how == "amend":
            message, files = "Amend", {f"docs/plans/p{n}.md": plan_of(n + 30, step)}
        else:
            files = dict.fromkeys(filter(None, [f"f{n}_{part}.py", other]), f"step = {step}\n")
        warm = repo.write(files).staged(message).json["commits"][0]
        cold = repo.check("-m", message, CI="true").json["commits"][0]
        alone.append(essence(repo.check(repo.land(message)).json["commits"][0]))
        assert essence(warm) == essence(cold) == alone[-1]
        repo.onplan("status").expect(0)
    assert [essence(verdict) for verdict in repo.check(f"{base}..").json["commits"]] == alone
    assert (repo.root / CACHE).exists()


def test_a_kept_contract_follows_its_plan(repo):
    repo.do_task().stray()
    assert repo.staged().outcome == repo.staged().outcome == ("task", "scope src/stock.py")
    assert (repo.root / CACHE).exists()
    repo.write({PLAN_PATH: WIDER_PLAN}).commit("-m", "Amend", "--", PLAN_PATH).expect(0)
    assert repo.staged().outcome == ("task",)
