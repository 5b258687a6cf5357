"""How GSD spells the id of a phase's plan, such as `03-02`: in a file's name, a commit's scope or `depends_on`."""

from onplan.base.text import regex

_NUMBER = r"\d{1,3}[a-z]?(?:\.\d{1,3}[a-z]?){0,4}"
_ID = rf"((?:[a-z]{{1,2}}|(?-i:[A-Z]{{1,6}})-)?{_NUMBER})-({_NUMBER})"

# In both, the first group is the phase and the second is the plan.
PLAN_FILE_NAME = regex(rf"(?i){_ID}-(?:[\w-]{{1,80}}-)?PLAN\.md")
PLAN_ID = regex(rf"(?i){_ID}(?:-PLAN(?:\.md)?)?")
