"""Whole histories, from the state machine in support/team.py. docs/architecture.md says how to run many."""

import os

import pytest
from hypothesis import Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from team import Team

# Read at import: each test's environment is sealed.
HISTORIES = int(os.environ.get("ONPLAN_HISTORIES", "12"))
FIRST_SEED = int(os.environ.get("ONPLAN_SEED", "0"))
BATCH = 6


@pytest.mark.parametrize("number", range(FIRST_SEED, FIRST_SEED + HISTORIES // BATCH))
def test_honest_histories_pass_everywhere_and_a_planted_departure_does_not(number):
    Team.seen.clear()
    limits = settings(max_examples=BATCH, stateful_step_count=16, phases=[Phase.generate], derandomize=False)
    run_state_machine_as_test(seed(number)(type("Team", (Team,), {})), settings=limits)
    print("moves:", dict(Team.seen))
    assert Team.seen["histories"] >= BATCH
