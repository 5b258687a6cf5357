"""Is this the same code? The rules, the checks and the review all ask here.

Texts that are equal need no parser. Any others are the same if the file has a grammar and their trees are. A fragment
is put in place of the tokens that resemble it, and is there if that leaves the file's tree as it was. With no tree to
go by, `spacing.py` can only say that they are probably the same.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, product
from typing import Literal, NamedTuple

from onplan.base import limits
from onplan.base.text import regex
from onplan.syntax.code.languages import has_grammar, spacing_of
from onplan.syntax.code.spacing import is_respaced, squeezed

Likeness = Literal["same", "probably the same", "different"]
Place = Literal["start", "end", "whole", "within"]

# What a formatter may add or take away. `.`, `0` and `+` are for numbers, and `:` for the end of a signature.
_OPTIONAL = " \t\n\f'\"`\\,;:(){}|.+0"
_SKELETON = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz", _OPTIONAL)
_IMPORT_LINE = regex(r"(?m)^[ \t]*(?:pub\S* )?(?:import|from|use|mod|export)\b")
_WHOLE_NUMBER = regex(r"(?<![\d.])[1-9]\d*")
_MOST_TRIES = 6  # ways in which a fragment may begin and end at one place
_MOST_BYTES_TO_PARSE = 4 * limits.MIB  # for one question, or `_MOST_PARSES` times the file if that is more
_MOST_PARSES = 12


class Replacement(NamedTuple):
    """A span of a text, and the plan's text to try in its place."""

    start: int
    end: int
    text: str


class Occurrences(NamedTuple):
    """How often a text has a fragment."""

    sure: int
    probable: int  # with those whose spacing differs, in a file that has no tree


def compare(planned: str, actual: str, path: str) -> Likeness:
    """Return whether two versions of a whole file are the same code. The end of the last line does not count."""
    if planned.rstrip("\n") == actual.rstrip("\n"):
        return "same"
    if (form := _form(actual, path)) and (planned_form := _form(planned, path)):
        return "same" if form == planned_form else "different"
    return "probably the same" if is_respaced(planned, actual, path) else "different"


def can_be_parsed(text: str, path: str) -> bool:
    """Return True if the file has a grammar, is within the limits and has no error."""
    return _form(text, path) is not None


def skeleton(text: str) -> str:
    """Return what no formatter changes in a text. Texts with one skeleton resemble each other, which proves nothing."""
    return text.translate(_SKELETON)


def balance(text: str) -> int:
    """Return how many more brackets a text opens than it closes, in its strings too."""
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def only_formatting(text: str, path: str, groups: Sequence[Sequence[Replacement]]) -> list[bool]:
    """Return for each group of replacements whether it leaves the file's tree as it is. None may overlap another.

    All are tried at once, and then by halves, so that faithful work takes one parse.
    """
    results = [False] * len(groups)
    trial = _Trial(text, path)
    likely = [n for n, group in enumerate(groups) if _keeps_its_numbers(group, text)]
    pending = [likely] if likely else []
    while pending and trial.can_go_on:
        some = pending.pop(0)
        if trial.keeps_tree([replacement for n in some for replacement in groups[n]]):
            for n in some:
                results[n] = True
        elif len(some) > 1:
            pending += (some[: len(some) // 2], some[len(some) // 2 :])
    return results


def _keeps_its_numbers(group: Sequence[Replacement], text: str) -> bool:
    """Return False if a number gains or loses a zero. A skeleton cannot see that, and this spares a parse."""
    planned = " ".join(replacement.text for replacement in group)
    actual = " ".join(text[replacement.start : replacement.end] for replacement in group)
    return sorted(_WHOLE_NUMBER.findall(planned)) == sorted(_WHOLE_NUMBER.findall(actual))


def occurrences(fragment: str, text: str, path: str, enough: int | None = None, as_words: bool = False) -> Occurrences:
    """Return how often a file has a fragment, which may be part of a line. Stop at `enough`, if that is given.

    With `as_words`, it may not be part of a longer word, as `0.2` is of `0.25`.
    """
    as_written = len(_whole_words(fragment, text)) if as_words else text.count(fragment)
    if "\n" in fragment.strip():
        as_written = max(as_written, len(_shifted_spans(fragment, text)))
    if (enough is not None and as_written >= enough) or len(text) > limits.EDITED_FILE_BYTES:
        return Occurrences(as_written, as_written)
    if has_grammar(path):
        places = list(_resembling(fragment, text, path))
        if not places:
            return Occurrences(as_written, as_written)
        if can_be_parsed(text, path):
            wanted = len(places) if enough is None else enough - as_written
            sure = as_written + len(_formatted_spans(places, text, path, wanted))
            return Occurrences(sure, sure)
    return Occurrences(as_written, max(as_written, len(_probable_spans(fragment, text, path)[0])))


def stands_in(block: str, place: Place, text: str, path: str) -> Likeness:
    """Return whether a file starts with a block of whole lines, ends with it, is it or has it within."""
    if _is_at(place, _shifted_spans(block, text), text):
        return "same"
    if place == "whole":
        return compare(_shifted(block, ""), text, path)
    if can_be_parsed(text, path):
        places = list(_resembling(block, text, path, with_exact=True))
        places = [tries for tries in places if _is_at(place, [tries[0][:2]], text, is_rough=True)]
        return "same" if _is_at(place, _formatted_spans(places, text, path, 1), text) else "different"
    return "probably the same" if _is_at(place, *_probable_spans(block, text, path)) else "different"


def _form(text: str, path: str) -> object | None:
    if not has_grammar(path):
        return None
    from onplan.syntax.code.forms import file_form  # a commit that is just as planned does without the parser

    return file_form(text, path)


class _Trial:
    """Tries replacements in one file. Its work is bounded, and what is left untried counts as different."""

    def __init__(self, text: str, path: str) -> None:
        self._text = text
        self._path = path
        self._tries_left = max(_MOST_PARSES, _MOST_BYTES_TO_PARSE // max(len(text), 16 * limits.KIB))

    @property
    def can_go_on(self) -> bool:
        return self._tries_left > 0

    def keeps_tree(self, replacements: list[Replacement]) -> bool:
        self._tries_left -= 1
        pieces: list[str] = []
        position = 0
        for start, end, planned in sorted(replacements):
            pieces += (self._text[position:start], planned)
            position = end
        form = _form(self._text, self._path)
        return form is not None and form == _form("".join([*pieces, self._text[position:]]), self._path)


def _is_at(place: Place, spans: Sequence[tuple[int, int]], text: str, is_rough: bool = False) -> bool:
    """Return True if one of the spans is at that place. Only the end of a statement may follow one at the end."""
    for start, end in spans[-1:] if place == "end" else spans[:1]:
        before, after = text[:start], text[end:]
        if is_rough:
            before, after = skeleton(before), skeleton(after)
        is_at_start, is_at_end = not before.strip(), not after.strip(" \t\n;")
        return {"start": is_at_start, "end": is_at_end, "whole": is_at_start and is_at_end, "within": True}[place]
    return False


def _shifted(block: str, margin: str) -> str:
    """Return the block with this margin in place of the indentation of its least indented line."""
    lines = block.split("\n")
    shared = min((margin_of(line) for line in lines if line.strip()), key=len, default="")
    return "\n".join(margin + line.removeprefix(shared) if line.strip() else line for line in lines)


def margin_of(line: str) -> str:
    """Return a line's indentation."""
    return line[: len(line) - len(line.lstrip(" \t"))]


def _shifted_spans(block: str, text: str) -> list[tuple[int, int]]:
    """Return where the text has the block as whole lines, at any indentation. A plan may show a method bare."""
    bare = _shifted(block.strip("\n"), "")
    first_line = bare.partition("\n")[0]
    if not bare.strip() or first_line not in text:
        return []
    margins = {line.removesuffix(first_line) for line in text.split("\n") if line.endswith(first_line)}
    spans = []
    for margin in margins:
        if not margin.strip(" \t"):
            wanted = f"\n{_shifted(bare, margin)}\n"
            spans += [(at, at + len(wanted) - 2) for at in _places_of(wanted, f"\n{text}\n", len(wanted) - 1)]
    return sorted(spans)


def _places_of(wanted: str, text: str, step: int) -> Iterator[int]:
    at = text.find(wanted)
    while at >= 0:
        yield at
        at = text.find(wanted, at + step)


def _probable_spans(fragment: str, text: str, path: str) -> tuple[list[tuple[int, int]], str]:
    """Return where the text has the fragment once both have lost their spacing, and the text without its spacing."""
    if spacing_of(path) == "exact":
        return [], text
    whole, wanted = squeezed(text, path), squeezed(fragment, path)
    if "\n" in wanted:
        return _shifted_spans(wanted, whole), whole
    return _whole_words(wanted.strip().removesuffix(","), whole), whole


def _whole_words(wanted: str, text: str) -> list[tuple[int, int]]:
    spans = [(at, at + len(wanted)) for at in _places_of(wanted, text, len(wanted))] if wanted else []
    return [span for span in spans if not _cuts_a_word(text, *span)]


def _cuts_a_word(text: str, start: int, end: int) -> bool:
    edges = (text[at - 1 : at + 1] for at in (start, end) if 0 < at < len(text))
    return any(edge.replace("_", "a").isalnum() for edge in edges)


def _formatted_spans(places: list[list[Replacement]], text: str, path: str, enough: int) -> list[tuple[int, int]]:
    """Return the places where the fragment can stand in for the text. Each comes with its tries, the best first."""
    trial = _Trial(text, path)
    if len(places) > 1 and enough > 1 and trial.keeps_tree([tries[0] for tries in places]):
        return [tries[0][:2] for tries in places]
    spans = []
    for tries in places:
        found = next((one for one in tries if trial.can_go_on and trial.keeps_tree([one])), None)
        if found:
            spans.append(found[:2])
        if len(spans) >= enough:
            break
    return spans


class _Skeletons:
    """A file's skeleton, and the way back from there to its text."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        skeletons = list(map(skeleton, self._lines))
        self.whole = "".join(skeletons)
        self.starts = [0, *accumulate(map(len, skeletons))]  # of each line in the skeleton, and of the end
        self._offsets = [0, *accumulate(len(line) + 1 for line in self._lines)]  # the same in the text
        self._columns: dict[int, list[int]] = {}  # of a line, those that its skeleton keeps

    def offset(self, at: int) -> int:
        """Return where the text has the character that the skeleton has at this index."""
        line = bisect_right(self.starts, at) - 1
        if line not in self._columns:
            self._columns[line] = [n for n, char in enumerate(self._lines[line]) if char not in _OPTIONAL]
        return self._offsets[line] + self._columns[line][at - self.starts[line]]


_skeletons = lru_cache(2)(_Skeletons)  # a file is asked about for each of its checks


def _resembling(fragment: str, text: str, path: str, with_exact: bool = False) -> Iterator[list[Replacement]]:
    """Yield the tries for each place that resembles the fragment. Only `with_exact` where it equals it."""
    core = skeleton(fragment)
    skeletons = _skeletons(text)
    if not core:
        return
    places = list(_places_of(core, skeletons.whole, len(core)))
    if not places and _IMPORT_LINE.search(fragment):
        places = list(_in_another_order(core, skeletons))
    lead = next(n for n, char in enumerate(fragment) if char not in _OPTIONAL)
    for at in places[: limits.RESEMBLING_PLACES]:
        start = skeletons.offset(at)
        end = skeletons.offset(at + len(core) - 1) + 1
        is_as_written = text.startswith(fragment, max(start - lead, 0))
        if (with_exact or not is_as_written) and (tries := _tries(fragment, text, start, end, path)):
            yield tries


def _in_another_order(core: str, skeletons: _Skeletons) -> Iterator[int]:
    """Yield where some whole lines have the characters of the core in any order, as sorted imports do."""
    sums = [0, *accumulate(map(ord, skeletons.whole))]
    wanted = sum(map(ord, core))
    line_ends = set(skeletons.starts)
    for start in sorted(line_ends):
        end = start + len(core)
        if (
            end in line_ends
            and sums[end] - sums[start] == wanted
            and sorted(skeletons.whole[start:end]) == sorted(core)
        ):
            yield start


def _tries(fragment: str, text: str, start: int, end: int, path: str) -> list[Replacement]:
    """Return the likeliest spans for the fragment around its core. Its quotes and brackets may lie beyond that."""
    lead = "".join(fragment[: len(fragment) - len(fragment.lstrip(_OPTIONAL))].split())
    tail = "".join(fragment[len(fragment.rstrip(_OPTIONAL)) :].split())
    starts = [start, *(at for at in _optional_marks(text, range(start - 1, -1, -1), len(lead) + 2))]
    ends = [end, *(at + 1 for at in _optional_marks(text, range(end, len(text)), len(tail) + 6))]
    ranked = []
    for (before, first), (after, last) in product(enumerate(starts), enumerate(ends)):
        replaced = text[first:last]
        has_whole_strings = sum(map(replaced.count, "'\"")) % 2 == sum(map(fragment.count, "'\"")) % 2
        if balance(replaced) == balance(fragment) and not _cuts_a_word(text, first, last):
            ends_its_line = fragment.endswith("\n") and not text[last : last + 1].strip()
            distance = abs(before - len(lead)) + abs(after - len(tail))
            ranked.append((not has_whole_strings, not ends_its_line, distance, first, last))
    return [_in_place_of(fragment, text, first, last, path) for *_, first, last in sorted(ranked)[:_MOST_TRIES]]


def _optional_marks(text: str, positions: range, most: int) -> Iterator[int]:
    """Yield the first few positions of punctuation, as long as the text has nothing else there but white space."""
    for at in positions:
        if text[at] not in _OPTIONAL or not most:
            return
        if not text[at].isspace():
            most -= 1
            yield at


def _in_place_of(fragment: str, text: str, start: int, end: int, path: str) -> Replacement:
    """Return the replacement. Where indentation has a meaning, the fragment gets that of the line where it starts."""
    margin = text[text.rfind("\n", 0, start) + 1 : start]
    if spacing_of(path) != "indented" or margin.strip():
        return Replacement(start, end, fragment)
    own = margin_of(_shifted(fragment.lstrip("\n"), ""))
    return Replacement(start, end, _shifted(fragment, margin.removesuffix(own)).lstrip())
