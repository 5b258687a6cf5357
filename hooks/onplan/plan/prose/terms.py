"""Reads the fields that bind a task's commit without helping to find it: `Line limit:` and `Depends on:`.

The second is often prose. It may name a task by id, link, number or short name.
"""

from collections.abc import Iterator

from onplan.base.text import regex
from onplan.plan.contract import Contract, Fault
from onplan.plan.file_list.words import has_extension
from onplan.plan.model import Stated
from onplan.plan.prose.fields import NOTHING, Fields, find_fields
from onplan.syntax.markdown import LINK, Section

_EXAMPLES = {
    "commit subject": "`parser: accept tabs`",
    "branch": "`m1`",
    "log row": "`M1/01-tabs`",
    "line limit": "300",
    "max lines": "300",
    "depends on": "`M1/00-setup`",
}

_ID = regex(r"[\w][\w./#-]*\w|\d")
_LINKED_PLAN = regex(r"(?:\.{1,2}/){0,9}([^()\s:#]{1,300})\.md(?:#.*)?")
_ASIDE = regex(r" \([^()]*\)?")
_BETWEEN = regex(r"[,;&+]| and | then ")
_NUMBERS = regex(
    r"(?i)(?:(?P<milestone>\w{1,12}\d\w{0,8})(?:'s)? (?=tasks? ))?(?P<task>(?:task|unit)s? ?)?#?"
    r"(?P<first>\d{1,3}(?:\.\d{1,3}){0,2}[a-z]?)"
    r"(?: ?(?:[-–]|to|through) ?(?P<last>\d{1,3}))?(?=$|[ :.](?!\d))(?P<rest>.*)"
)
_SHORT_NAME = regex(r"(?i)(?:(?:task|the) )?(\w[\w-]{0,80})(?: task)?")
_ENDS_THE_LIST = ("none", "nothing", "any", "no")
_LONGEST_RANGE = 50


def read_terms(contract: Contract, fields: Fields) -> None:
    """Read the task's own line limit and the tasks it depends on, and warn of any field that cannot be read."""
    _read_line_limit(contract, fields)
    _read_dependencies(contract, fields)
    for name in ("commit subject", "branch", "log row"):
        if name in fields and not fields[name].text.strip("`* "):
            _warn(contract, name, fields[name])


def read_dependencies_in(section: Section, contract: Contract) -> None:
    """Read the field in another tool's plan, where it may be any prose. What it names may be no task at all."""
    found = Contract()
    _read_dependencies(found, find_fields(section))
    new = found.depends_on.keys() - contract.depends_on.keys()
    contract.depends_on |= {name: line for name, line in found.depends_on.items() if name in new}
    contract.loosely_named |= new
    contract.uses += found.uses
    contract.faults += (fault._replace(level="advice") for fault in found.faults)


def _read_line_limit(contract: Contract, fields: Fields) -> None:
    name = "line limit" if "line limit" in fields else "max lines"
    field = fields.get(name)
    if not field:
        return
    number = field.text.strip("`* ").partition(" ")[0].strip("`*.").replace(",", "")
    if number.isdecimal() and len(number) < 10:
        contract.max_lines = int(number)
        contract.limit_line = field.line
        contract.use(field.line, f"{name} {field.text.partition(' ')[0]}", "line-limit")
    else:
        _warn(contract, name, field)


def _read_dependencies(contract: Contract, fields: Fields) -> None:
    field = fields.get("depends on")
    if not field:
        return
    found = {}  # each name, and whether it is plainly an id; any other may turn out to be no task
    text = field.text
    for link in LINK.finditer(field.text):
        if plan := _LINKED_PLAN.fullmatch(link[2]):
            found[plan[1]] = False
            text = text.replace(link[0], ",")
    found |= {name: not name.isdigit() for name in _ids_in(text)}
    for name in _loose_names_in(text):
        found.setdefault(name, False)
    contract.depends_on |= dict.fromkeys(found, field.line)
    contract.loosely_named |= {name for name, is_an_id in found.items() if not is_an_id}
    contract.use(field.line, " ".join(["depends on", *found]), "order")
    if not found:
        _warn(contract, "depends on", field)


def _warn(contract: Contract, name: str, field: Stated) -> None:
    """Warn that a field cannot be read, unless it says "none" or the like."""
    if field.text.strip("`*_ ").partition(" ")[0].strip(".,;:()").lower() not in (*NOTHING, "no", "default"):
        problem = f'the field "{name.capitalize()}: {field.text[:80]}" cannot be read, so it is not checked'
        fix = f"Write it as in: {name.capitalize()}: {_EXAMPLES[name]}"
        contract.faults.append(Fault(problem, fix, field.line, "warning"))


def _ids_in(value: str) -> Iterator[str]:
    """Yield the words before any bracket that have a digit, and a slash or code marks, and are no source file."""
    for name in _ID.findall(value.partition(" (")[0]):
        is_file = has_extension(name) and not name.endswith(".md")
        if ("/" in name or f"`{name}`" in value) and any(char.isdigit() for char in name) and not is_file:
            yield name


def _loose_names_in(value: str) -> Iterator[str]:
    """Yield the task numbers and short names that the first sentence lists, up to a word such as "none"."""
    counts_tasks = False  # after "task 1", a bare number is a task even with more words behind it
    for part in _BETWEEN.split(_ASIDE.sub("", value).partition(". ")[0]):
        text = part.replace("`", "").strip(" *.")
        if text.partition(" ")[0].lower() in _ENDS_THE_LIST:
            return
        numbers = _NUMBERS.match(text)
        if numbers and (numbers["task"] or counts_tasks or not numbers["rest"]):
            counts_tasks = counts_tasks or bool(numbers["task"])
            for number in _range(numbers["first"], numbers["last"]):
                yield f"{numbers['milestone']}/{number}" if numbers["milestone"] else number
        elif _SHORT_NAME.fullmatch(text):
            yield _SHORT_NAME.findall(text)[0]


def _range(first: str, last: str | None) -> list[str]:
    """Return the numbers from `first` to `last`, each padded with zeros as the first is."""
    if not last or not first.isdigit():
        return [first]
    more = range(int(first) + 1, int(last) + 1)[:_LONGEST_RANGE]
    return [first, *(str(number).zfill(len(first)) for number in more)]
