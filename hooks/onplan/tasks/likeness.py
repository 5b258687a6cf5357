"""How alike two subjects are: twice their longest common subsequence over their lengths, whatever the letter case."""

from collections.abc import Sequence

NEAR_MISS = 0.8
_SCREENED = 1_000  # texts; screening more takes longer than importing rapidfuzz


def most_alike(subject: str, texts: Sequence[str], least: float, most: int | None = None) -> list[tuple[str, float]]:
    """The texts that are at least that alike, from 0 to 1, the closest first."""
    subject = subject[:1000]
    if len(texts) < _SCREENED and not _any_alike(subject.lower(), texts, least):
        return []
    from rapidfuzz import fuzz, process

    found = process.extract(
        subject, texts, scorer=fuzz.ratio, processor=str.lower, limit=most, score_cutoff=least * 100
    )
    return [(text, score / 100) for text, score, _ in found]


def _any_alike(subject: str, texts: Sequence[str], least: float) -> bool:
    """Most commits resemble no earlier one, and this spares them the import."""
    places: dict[str, int] = {}
    for n, char in enumerate(subject):
        places[char] = places.get(char, 0) | 1 << n
    every = (1 << len(subject)) - 1
    for text in map(str.lower, texts):
        needed = least * (len(subject) + len(text)) / 2 - 1e-6
        if min(len(subject), len(text)) >= needed:
            unmatched = every  # Hyyrö's bit-parallel form: a bit is cleared for each character in common
            for char in text:
                matches = unmatched & places.get(char, 0)
                unmatched = ((unmatched + matches) | (unmatched - matches)) & every
            if len(subject) - unmatched.bit_count() >= needed:
                return True
    return False
