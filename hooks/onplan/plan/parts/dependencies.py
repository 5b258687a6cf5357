"""The tasks that a `Depends on:` field names: by id, link, number or short name. The field is often prose."""

from collections.abc import Iterator

from onplan.base.text import regex
from onplan.plan.file_list.path_words import has_extension

_ID = regex(r"[\w][\w./#-]*\w|\d")
_LINK = regex(r"\[[^\[\]]{1,200}\]\((?:\.{1,2}/){0,9}([^()\s:#]{1,300})\.md(?:#[^()\s]*)?\)")
_ASIDE = regex(r" \([^()]*\)?")
_BETWEEN = regex(r"[,;&+]| and | then ")
_NUMBERS = regex(
    r"(?i)(?:(?P<milestone>\w{1,12}\d\w{0,8})(?:'s)? (?=tasks? ))?(?P<task>tasks? ?)?#?(?P<first>\d{1,3}[a-z]?)"
    r"(?: ?(?:[-–]|to|through) ?(?P<last>\d{1,3}))?(?=$|[ :.](?!\d))(?P<rest>.*)"
)
_SHORT_NAME = regex(r"(?:(?:task|the) )?(\w[\w-]{0,80})(?: task)?")
_NOTHING = ("none", "nothing", "any", "no")
_LONGEST_RANGE = 50


def dependencies_in(value: str) -> dict[str, bool]:
    """Return each name in the field, and whether it is plainly an id. Any other may turn out to be no task."""
    found = dict.fromkeys(_LINK.findall(value), False)
    value = _LINK.sub(",", value)
    found |= {name: not name.isdigit() for name in _ids_in(value)}
    for name in _loose_names_in(value):
        found.setdefault(name, False)
    return found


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
        if text.partition(" ")[0].lower() in _NOTHING:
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
