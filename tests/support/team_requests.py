"""The team's honest moves with branches: pushes, requests, stacks, milestones and releases."""

import re

import team_commits
from git_work import NO_COMMIT
from team import DEVELOP, MAIN, MILESTONE

MERGE, LISTED_SQUASH, TITLE_SQUASH = "merge", "listed squash", "title-only squash"
_LANDINGS = (MERGE, LISTED_SQUASH, TITLE_SQUASH)

# Topic branches


def push(team, branch=None):
    """Push a topic branch that has some work, and return its name."""
    branch = branch or team.a_topic()
    topic = team.topics[branch]
    if not _has_news(team, branch, topic.base):
        team_commits.task(team, branch)
    team.note("push", branch)
    team.forge.push(team.at(branch), branch, is_forced=topic.is_rewritten)
    topic.is_rewritten = False
    return branch


def catch_up(team, by_rebase):
    """Rebase a pushed topic branch, or merge its base into it, after the base has moved."""
    branch = push(team)
    _ensure_news(team, team.base_of(branch), branch)
    team_commits.catch_up(team, branch, by_rebase)
    push(team, branch)


def land(team, how, branch=None):
    """Land a topic branch's request, and delete the branch."""
    branch = branch or team.a_topic()
    if team.random.random() < 0.4:
        team_commits.task(team, branch)
    _land_request(team, push(team, branch), how)
    _delete_topic(team, branch)


def start_two_topics(team):
    """Have both implementers at work, each on a pushed branch."""
    while len(team.topics) < 2:
        team.a_topic()
    team.note("two implementers at once", str(list(team.topics)))
    for branch in team.topics:
        push(team, branch)


def abandon(team, branch=None):
    """Delete a pushed topic branch without landing it. Its tasks are free to be done elsewhere."""
    branch = push(team, branch)
    team.note("abandon", branch)
    _delete_topic(team, branch)


def stack(team, is_lower_squashed, by_rebase):
    """Land two requests, the upper of which is built on the lower one. It catches up once the lower one has landed."""
    lower = team.a_topic()
    base, clone, random = team.base_of(lower), team.at(lower), team.random
    team_commits.task(team, lower)
    random.choice([team_commits.follow_up, team_commits.stop, team_commits.exempt])(team, lower)
    team_commits.a_ready_task(team, lower)
    upper = team.start_topic(clone, push(team, lower), lower)
    team_commits.task(team, upper)
    extras = [team_commits.follow_up, team_commits.exempt]
    extras += [team_commits.stop, team_commits.task] if team_commits.ready_tasks(team, upper) else []
    random.choice(extras)(team, upper)
    team.forge.request_job(push(team, upper), lower, "The upper request").expect(0)

    how = random.choice([LISTED_SQUASH, LISTED_SQUASH, TITLE_SQUASH]) if is_lower_squashed else MERGE
    landed_by = _land_request(team, lower, how)
    _delete_topic(team, lower)
    team.topics[upper].base = base
    team.note(stack_name(landed_by, by_rebase), upper)
    team.at(upper).git("fetch", "-q")
    if by_rebase:
        clone.rebase("--onto", f"origin/{base}", lower)
        team.topics[upper].is_rewritten = True
    else:
        clone.merge(f"origin/{base}", f"Merge {base} into {upper}")
    team.account.merge(upper, base)
    team.finish_move(upper)
    _land_request(team, push(team, upper), random.choice([LISTED_SQUASH, LISTED_SQUASH, MERGE]))
    _delete_topic(team, upper)


def stack_name(lower_landing, by_rebase):
    lower = "merged" if lower_landing == MERGE else "squashed"
    return f"stack: lower {lower}, upper {'rebased' if by_rebase else 'merges its base'}"


# Shared branches


def update(team, branch):
    """Bring main into develop, or the trunk into the milestone, by a request."""
    if branch == MILESTONE:
        team.work_branch()
    _ensure_news(team, team.base_of(branch), branch)
    team_commits.catch_up(team, branch)


def finish_milestone(team):
    """Land the milestone's open requests and then its own, and delete it."""
    team.work_branch()
    for name in [topic.name for topic in team.topics.values() if topic.base == MILESTONE]:
        land(team, team.random.choice(_LANDINGS), name)
    if not _has_news(team, MILESTONE, team.trunk) or team.random.random() < 0.5:
        team_commits.task(team, MILESTONE)
    team.note("finish the milestone", f"into {team.trunk}")
    _land_request(team, MILESTONE, team.random.choice([MERGE, MERGE, LISTED_SQUASH]))
    team.forge.push(team.lead, MILESTONE, NO_COMMIT)
    team.lead.git("branch", "-q", "-D", MILESTONE)
    team.account.delete(MILESTONE)


def release(team):
    """Merge develop into main by a request."""
    if not _has_news(team, DEVELOP, MAIN):
        team_commits.task(team, DEVELOP)
    team.note("release")
    team_commits.merge_shared_branch(team, DEVELOP, MAIN)


# Landing a request


def _land_request(team, head, how):
    """Land a pushed branch as the forge does, and return how. Where that squash would be refused, it is merged."""
    base, number = team.base_of(head), team.number()
    title, tip, lead = f"Request {number}", team.forge.tips[head], team.at(base)
    report = team.forge.request_job(head, base, title).expect(0).text
    lead.git("fetch", "-q", "--prune")
    if how != MERGE:
        paths = lead.git("diff", "--name-only", f"{base}...{tip}")
        if not paths or "docs/plans/" in paths:
            how = MERGE
    if how == TITLE_SQUASH and not (squash_title := _title_for_a_squash(title, report)):
        how = MERGE
    team.note(how, f"{head} into {base}")
    if how == MERGE:
        lead.merge(tip, f"Merge pull request #{number} from us/{head}\n\n{title}")
    elif how == TITLE_SQUASH:
        _squash(lead, tip, f"{squash_title} (#{number})")
    else:
        listing = lead.git("log", "--reverse", "--topo-order", "--no-merges", "--format=* %B", f"{base}..{tip}")
        _squash(lead, tip, f"{title} (#{number})\n\n{listing}")
    team.account.merge(base, head, is_squash=how != MERGE)
    team.finish_move(base)
    return how


def _squash(clone, tip, message):
    """Squash as a forge does, where no commit hook runs."""
    clone.apply("merge", "--squash", tip)
    clone.git("commit", "-q", "--no-verify", "-m", message)


def _title_for_a_squash(title, report):
    """Return the title that `ci` says a squash would pass under, or None if it says that none would do."""
    if "under its title alone would be refused" not in report:
        return title
    offered = re.search(r'Give it the title "(.*)"', report)
    return offered[1] if offered else None


def _delete_topic(team, branch):
    """Delete the branch on the forge. The implementer's clone keeps its own refs to it."""
    team.forge.set_branch(branch, NO_COMMIT)
    team.account.delete(branch)
    del team.topics[branch]


def _has_news(team, branch, other):
    """Return True if the branch has changed a task in a way that the other has not seen."""
    seen = {name: task.version for name, task in team.account[other].items()}
    return any(task.version > seen.get(name, 0) for name, task in team.account[branch].items())


def _ensure_news(team, branch, other):
    """Have the lead change a shared branch, unless it already has something that the other lacks."""
    if not _has_news(team, branch, other):
        team_commits.task(team, branch)
