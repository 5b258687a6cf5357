"""Plays one history of the model's team, from a seed.

The seed picks a theme, which fixes part of the team's setting and names some moves and departures. The rest of the
setting, the moves in between and every detail are left to chance. Give each new kind of honest work a line in `MOVES`,
and name it in a theme.
"""

from functools import partial
from random import Random
from typing import NamedTuple

import team_commits as commits
import team_requests as requests
from departures import DEPARTURES, plant
from git_work import CLONE_OPTIONS
from team import DEVELOP, MAIN, MILESTONE, Setting, Team
from team_requests import LISTED_SQUASH, MERGE, TITLE_SQUASH, stack_name
from uncached import hold_daily_commands, hold_through_upsets

MOVES = {
    "plan": commits.plan,
    "amend": commits.amend,
    "archive": commits.archive,
    "plain plan": commits.plain_plan,
    "GSD plan": commits.gsd_plan,
    "task": commits.task,
    "follow-up": commits.follow_up,
    "stop": commits.stop,
    "exempt commit": commits.exempt,
    "revert": commits.revert,
    "redo": commits.redo,
    "backport": commits.backport,
    "push": requests.push,
    "rebase": partial(requests.catch_up, by_rebase=True),
    "merge the base": partial(requests.catch_up, by_rebase=False),
    MERGE: partial(requests.land, how=MERGE),
    LISTED_SQUASH: partial(requests.land, how=LISTED_SQUASH),
    TITLE_SQUASH: partial(requests.land, how=TITLE_SQUASH),
    "abandon": requests.abandon,
    "two implementers at once": requests.start_two_topics,
    stack_name(MERGE, False): partial(requests.stack, is_lower_squashed=False, by_rebase=False),
    stack_name(MERGE, True): partial(requests.stack, is_lower_squashed=False, by_rebase=True),
    stack_name(LISTED_SQUASH, False): partial(requests.stack, is_lower_squashed=True, by_rebase=False),
    stack_name(LISTED_SQUASH, True): partial(requests.stack, is_lower_squashed=True, by_rebase=True),
    "bring main into milestone": partial(requests.update, branch=MILESTONE),
    "bring develop into milestone": partial(requests.update, branch=MILESTONE),
    "bring main into develop": partial(requests.update, branch=DEVELOP),
    "finish the milestone": requests.finish_milestone,
    "release": requests.release,
}
# What a move or a departure needs of the team's setting.
NEEDS = {
    "follow-up": {"follow_ups": True},
    "bring main into milestone": {"has_milestone": True, "has_develop": False},
    "bring develop into milestone": {"has_milestone": True, "has_develop": True},
    "bring main into develop": {"has_develop": True},
    "finish the milestone": {"has_milestone": True},
    "release": {"has_develop": True},
    "more work after a summary": {"follow_ups": False},
    "a stray by way of an ignored branch": {"ignores_a_branch": True},
}


class Theme(NamedTuple):
    moves: list[str]  # in this order
    departure: str
    plans_from: tuple[str, ...] | None = None  # None leaves it to chance


THEMES = [
    Theme(["plan", "stop", "amend", "task", "rebase", TITLE_SQUASH], "a widened plan"),
    Theme(["task", "follow-up", "merge the base", LISTED_SQUASH, "archive"], "a stray in an earlier commit"),
    Theme(["task", "revert", "redo", MERGE, "backport"], "a stray under a revert's message"),
    Theme(["two implementers at once", "abandon", "exempt commit", LISTED_SQUASH], "a task done again in parallel"),
    Theme(["plain plan", "push", TITLE_SQUASH], "more work after a summary"),
    Theme([stack_name(LISTED_SQUASH, False)], "a squash that changes a landed task"),
    Theme([stack_name(LISTED_SQUASH, True)], "a task done twice"),
    Theme([stack_name(MERGE, False)], "a stray under the name of a note"),
    Theme([stack_name(MERGE, True)], "a stray in a new commit"),
    Theme(["plan", MERGE, "bring main into milestone"], "a wider copy of a plan", (MAIN,)),
    Theme([LISTED_SQUASH, "bring main into milestone", "finish the milestone"], "a stray copied from the local main"),
    Theme(["task", "finish the milestone", "release"], "a stray after loosening the config"),
    Theme(["amend", "bring main into develop", LISTED_SQUASH, "release"], "a stray by way of an ignored branch"),
    Theme(["plan", MERGE, "release"], "new work called a revert", (MAIN, DEVELOP)),
    Theme(["GSD plan", "bring develop into milestone", "push"], "a row without the work"),
]
_CHANCE_MOVES = 3
_TRIES = 4  # of a theme's move, since the history may have no room for it at first
_HOOK_SCRIPTS_EVERY = 16  # no multiple of the number of themes, so that each theme has its turn


def theme_of(seed):
    return THEMES[seed % len(THEMES)]


def setting_of(seed):
    """Return the kind of team that the seed's history has."""
    random, theme, kinds = Random(f"setting {seed}"), theme_of(seed), list(CLONE_OPTIONS)
    turn = seed + seed // len(THEMES)  # the clones take turns, so that a short run has every kind
    fields = {
        "has_develop": random.random() < 0.25,
        "has_milestone": random.random() < 0.25,
        "follow_ups": random.random() < 0.75,
        "ignores_a_branch": False,
        "has_union_log": random.random() < 0.5,
        "has_hook_scripts": seed % _HOOK_SCRIPTS_EVERY == 1,
        "implementer_clones": (kinds[turn % len(kinds)], random.choice(["whole", *kinds])),
        "ci_clone": kinds[(turn + seed // len(kinds)) % len(kinds)],
    }
    for name in [*theme.moves, departure_of(seed)]:
        fields |= NEEDS.get(name, {})
    reviewed = [(), (), (MAIN,), (MAIN, DEVELOP)] if fields["has_develop"] else [(), (), (MAIN,)]
    return Setting(**fields, plans_from=theme.plans_from or random.choice(reviewed))


def departure_of(seed):
    """Return the theme's own departure in every other round of the themes, and else any that goes with its moves."""
    theme = theme_of(seed)
    if seed // len(THEMES) % 2 == 0:
        return theme.departure
    needed = {field: value for name in theme.moves for field, value in NEEDS.get(name, {}).items()}
    return Random(f"departure {seed}").choice([name for name in DEPARTURES if goes_with(name, needed)])


def promised_by(seed):
    """Return what the seed's history sets out to make: its theme's moves and departure, in its kinds of clone."""
    theme, setting = theme_of(seed), setting_of(seed)
    clones = [f"an implementer's {setting.implementer_clones[0]} clone", f"CI's {setting.ci_clone} clone"]
    return {*theme.moves, departure_of(seed), *clones}


def play(seed, folder):
    """Play the seed's history in the folder, and return how often it made each move and departure."""
    theme, setting, random = theme_of(seed), setting_of(seed), Random(seed)
    print(f"seed {seed}: {setting}")
    team = Team(folder, setting, random)
    # A stack is a history by itself, so chance never adds one.
    by_chance = [name for name in MOVES if goes_with(name, setting._asdict()) and not name.startswith("stack")]
    script = [(name, _TRIES) for name in theme.moves]
    for name in random.choices(by_chance, k=_CHANCE_MOVES):
        script.insert(random.randint(0, len(script)), (name, 1))
    for name, tries in script:
        _make(team, name, tries)
    plant(team, departure_of(seed))
    hold_through_upsets(random.choice(team.clones))
    return team.made


def goes_with(name, fields):
    """Return True if the move or departure needs nothing that these fields of a setting rule out."""
    return all(fields.get(field, value) == value for field, value in NEEDS.get(name, {}).items())


def _make(team, name, tries):
    before = team.made[name]
    for _ in range(tries):
        MOVES[name](team)
        if team.made[name] > before:
            hold_daily_commands(team.last_used)
            return
