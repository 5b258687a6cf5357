"""How GSD spells the id of a phase's plan, such as `03-02`: in a file's name, a commit's scope or `depends_on`."""

from onplan.base.text import regex

_NUMBER = r"\d{1,3}[a-z]?(?:\.\d{1,3}[a-z]?){0,4}"
_PHASE = rf"((?:[a-z]{{1,2}}|(?-i:[A-Z]{{1,6}})-)?{_NUMBER})"
_SLUG = r"(?:-[^/]{1,120})?"

# In each, the first group is the phase and the second is the plan.
PLAN_ID = regex(rf"(?i){_PHASE}-({_NUMBER})(?:-PLAN(?:\.md)?)?")
_PLAN_PATHS = (
    regex(rf"(?i)(?:^|/){_PHASE}-({_NUMBER})-(?:[\w-]{{1,80}}-)?PLAN\.md$"),  # 03-02-PLAN.md
    regex(rf"(?i)(?:^|/){_PHASE}-PLAN-({_NUMBER}){_SLUG}\.md$"),  # 3-PLAN-02-totals.md
    regex(rf"(?i)(?:^|/){_PHASE}{_SLUG}/plans/PLAN-({_NUMBER}){_SLUG}\.md$"),  # 03-cart/plans/PLAN-02-totals.md
)
PLAN_NUMBER = regex(rf"(?i){_NUMBER}")


def phase_and_number(path: str) -> tuple[str, str] | None:
    """Return the two parts of the id that a plan's path gives it, or None if it is not named as a phase's plan is."""
    name = path.rpartition("/")[2].lower()
    forms = _PLAN_PATHS if "plan-" in name else _PLAN_PATHS[:1]
    found = next(filter(None, (form.search(path) for form in forms)), None)
    return (found[1], found[2]) if found else None
