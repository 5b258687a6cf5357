"""The tasks that a `Depends on:` field names: by id, link, number or short name. The field is often prose."""

from onplan.base.text import regex
from onplan.plan.file_list.path_words import has_extension

_ID = regex(r"[\w][\w./#-]*\w|\d")
_LINK = regex(r"\[[^\[\]]{1,200}\]\((?:\.{1,2}/){0,9}([^()\s:#]{1,300})\.md(?:#[^()\s]*)?\)")
_ASIDE = regex(r" \([^()]*\)?")
_BETWEEN = regex(r"[,;&+]| and | then ")
_NUMBERS = regex(
    r"(?i)(?:(\w{1,12}\d\w{0,8})(?:'s)? (?=tasks? ))?(tasks? ?)?#?(\d{1,3}[a-z]?)"
    r"(?: ?(?:[-–]|to|through) ?(\d{1,3}))?(?=$|[ :.](?!\d))(.*)"
)
_SHORT_NAME = regex(r"(?:(?:task|the) )?(\w[\w-]{1,80})(?: task)?")
_NOTHING = ("none", "nothing", "any", "no")
_LONGEST_RANGE = 50


def dependencies_in(value: str) -> dict[str, bool]:
    """Each name, and whether it is plainly an id. Any other may turn out to be no task."""
    found = dict.fromkeys(_LINK.findall(value), False)
    value = _LINK.sub(",", value)
    for name in _ID.findall(value.partition(" (")[0]):
        is_file = has_extension(name) and not name.endswith(".md")
        if ("/" in name or f"`{name}`" in value) and any(char.isdigit() for char in name) and not is_file:
            found[name] = not name.isdigit()
    counts_tasks = False
    for part in _BETWEEN.split(_ASIDE.sub("", value).partition(". ")[0]):
        text = part.replace("`", "").strip(" *.")
        if text.partition(" ")[0].lower() in _NOTHING:
            break
        if (numbers := _NUMBERS.match(text)) and (numbers[2] or not numbers[5] or counts_tasks):
            counts_tasks, first = bool(numbers[2]) or counts_tasks, numbers[3]
            more = range(int(first) + 1, int(numbers[4]) + 1) if numbers[4] and first.isdigit() else range(0)
            for number in [first, *(str(n).zfill(len(first)) for n in more[:_LONGEST_RANGE])]:
                found.setdefault(f"{numbers[1]}/{number}" if numbers[1] else number, False)
        elif name := next(iter(_SHORT_NAME.findall(text)), "") if _SHORT_NAME.fullmatch(text) else "":
            found.setdefault(name, False)
    return found
