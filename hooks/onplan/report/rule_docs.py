"""Each rule's section of the manual: as Markdown for docs/rules/, and as text for `onplan explain`.

A section is written in `rule_docs/ID.md`. What the code knows is added here: the heading, the rule's sentence from
`verdict.RULES`, and its severity under each preset. The files use only headings, paragraphs, flat lists and fences.
"""

from importlib.resources import files

from onplan.base.text import regex
from onplan.base.wrapping import wrapped
from onplan.config import PRESET_ERRORS
from onplan.report.painter import Painter
from onplan.syntax.markdown import LINK
from onplan.verdict import RULES

_FENCE = regex(r"(?ms)^(`{3,})\w*\n(.*?)^\1\n")
_BOLD = regex(r"(?m)^\*\*(.+?)\*\*")
_BETWEEN_ITEMS = regex(r"\n(?=- )")
_ABOUT_EXAMPLES = "Here `onplan check` stands in for the hooks: it gives the same verdict, and commits nothing."


def as_markdown(rule: str) -> str:
    """Return the rule's whole section. Its links lead to the other pages of docs/."""
    body = files("onplan").joinpath("rule_docs", f"{rule}.md").read_text(encoding="utf-8")
    body = body.replace("## Example\n\n", f"## Example\n\n{_ABOUT_EXAMPLES}\n")
    above, heading, own_options = body.partition("## Options\n\n")
    gap = "" if own_options.startswith("- ") else "\n"  # a rule's own config keys go on in the same list
    return f"# {rule}\n\n{RULES[rule]}\n\n{above}{heading}{_common_options(rule)}{gap}{own_options}"


def _common_options(rule: str) -> str:
    """Return the start of a rule's options: the config keys that every rule has."""
    errors = " and ".join(f"`{preset}`" for preset, rules in PRESET_ERRORS.items() if rule in rules)
    warnings = " and ".join(f"`{preset}`" for preset, rules in PRESET_ERRORS.items() if rule not in rules)
    return (
        "Leave these to whoever owns the config and the plans. In the config, `.onplan.yaml`:\n\n"
        f"- `preset`: the rule is an error under {errors}, and a warning under {warnings}. The default is `strict`.\n"
        f"- `rules`: sets `{rule}` to `error`, `warn` or `off`, whatever the preset.\n"
        "- `waivable`: whether the rule allows [a waiver](daily.md#waive-one-finding) of one finding.\n"
    )


def without_links(rule: str) -> str:
    """Return the section as Markdown for a place that has no docs/ beside it. Each link leaves its words."""
    return LINK.sub(r"\1", as_markdown(rule))


def as_text(rule: str, paint: Painter) -> str:
    """Return the section for a terminal."""
    return for_a_terminal(without_links(rule), paint)


def for_a_terminal(markdown: str, paint: Painter) -> str:
    """Return one of our own pages as text: prose wrapped to the terminal's width, and examples indented as they are."""
    blocks = []
    *pieces, last = _FENCE.split(markdown)
    for prose, code in zip(pieces[::3], pieces[2::3], strict=True):
        blocks += _prose(prose, paint)
        blocks.append("\n".join(f"    {line}".rstrip() for line in code.splitlines()))
    return "\n\n".join([*blocks, *_prose(last, paint)]) + "\n"


def _prose(markdown: str, paint: Painter) -> list[str]:
    """Return each heading, paragraph, list and table as text."""
    blocks = []
    for block in filter(None, _BOLD.sub(r"\1", markdown).strip().split("\n\n")):
        marks, _, title = block.partition(" ")
        if marks == "###":
            blocks.append(paint(f"{title}:", "bold"))
        elif marks in ("#", "##"):
            blocks.append(paint(title, "bold") + "\n" + ("=" if marks == "#" else "-") * len(title))
        elif marks == "-":
            blocks.append("\n".join(wrapped(item, hanging=2) for item in _BETWEEN_ITEMS.split(block)))
        elif marks == "|":
            rows = [row.strip("| ").split(" | ") for row in block.split("\n") if not row.startswith("|-")]
            blocks.append("\n".join(paint.table(rows)))
        else:
            blocks.append(wrapped(block))
    return blocks
