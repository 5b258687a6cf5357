"""Whole histories of a team, one to a test, from support/histories.py. CONTRIBUTING.md says how to run many."""

import os

import pytest

from departures import DEPARTURES
from git_work import CLONE_OPTIONS
from histories import MOVES, THEMES, play, promised_by, setting_of
from repos import remove

DEFAULT_SEEDS = range(len(THEMES))
# Read at import: each test's environment is sealed.
HISTORIES = int(os.environ.get("ONPLAN_HISTORIES", len(DEFAULT_SEEDS)))
FIRST_SEED = int(os.environ.get("ONPLAN_SEED", "0"))


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + HISTORIES))
def test_honest_moves_pass_everywhere_and_a_planted_departure_does_not(seed, tmp_path):
    made = play(seed, tmp_path / "team")
    if seed in DEFAULT_SEEDS:
        assert promised_by(seed) <= made.keys()
    remove(tmp_path / "team")  # only a failing history leaves its repositories behind


def test_the_default_run_has_every_move_departure_clone_and_setting():
    """Each default history checks that it kept its promises, so here it is enough to add those up."""
    clones = {f"{owner} {kind} clone" for owner in ("an implementer's", "CI's") for kind in CLONE_OPTIONS}
    assert set().union(*map(promised_by, DEFAULT_SEEDS)) == {*MOVES, *DEPARTURES, *clones}
    settings = [setting_of(seed) for seed in DEFAULT_SEEDS]
    assert {setting.plans_from for setting in settings} == {(), ("main",), ("main", "develop")}
    for switch in ("has_develop", "has_milestone", "follow_ups", "has_union_log", "has_hook_scripts"):
        assert {getattr(setting, switch) for setting in settings} == {False, True}, switch
