"""Lays text out for where it is going: coloured or not, and wrapped to a terminal's width or not at all."""

from collections.abc import Iterable, Sequence

from onplan.base.text import printable, regex

Cell = str | tuple[str, str]  # a table's text, alone or with its style

_STYLES = {"error": "1;31", "warning": "1;33", "waived": "1;36", "ok": "1;32", "bold": "1", "dim": "2"}
_STYLES |= {"added": "32", "removed": "31", "name": "36"}
_IN_QUOTES = regex(r'"[^"`]*"')
_WIDEST_COLUMN = 70  # a longer cell pushes the rest of its own row aside
_LEAST_ROOM = 24  # columns, for the text of a table's last column to hang in
_STEP_IN = 4  # where that text hangs if it has less room


class Painter:
    """`paint(text, style)` returns the text safe to print, and coloured if colour is on.

    `width` is the terminal's. Without one, as for a pipe or a file, no line is wrapped.
    """

    def __init__(self, colour: bool = False, width: int | None = None) -> None:
        self.colour = colour
        self.width = width

    def __call__(self, text: str, style: str = "") -> str:
        text = printable(text)
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour and style and text else text

    def wrap(self, line: str, hanging: int | None = None, keep: Iterable[str | None] = ()) -> str:
        """Return a line that is already safe to print, broken at words as `wrap_line` describes.

        `keep` has the paths that the line may name, since a path can have a space in it.
        """
        if not self.width:
            return line
        from onplan.base.wrapping import wrap_line  # piped output does without it

        whole = [printable(text) for text in keep if text]
        # What is in quotes is mostly a subject, which someone will copy.
        whole += [text for text in _IN_QUOTES.findall(line) if len(text) <= self.width * 2 // 3]
        return wrap_line(line, self.width, hanging, whole)

    def table(self, rows: Sequence[Sequence[Cell]], margin: str = "", keep: Sequence[str] = ()) -> list[str]:
        """Return each row after the margin, padded so that the columns line up. The last column wraps below itself."""
        cells = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows]
        widths = [max(self._columns_of(text) for text, _ in column) for column in zip(*cells, strict=True)]
        widths = [min(width, _WIDEST_COLUMN) for width in widths[:-1]]
        hanging = len(margin) + sum(width + 2 for width in widths)
        if self.width and self.width - hanging < _LEAST_ROOM:
            hanging = len(margin) + _STEP_IN
        lines = []
        for *first, last in cells:
            start = margin
            for (text, style), width in zip(first, widths, strict=True):
                start += self(text, style) + " " * (width - self._columns_of(text)) + "  "
            line = (start + self(*last)).rstrip()
            lines.append(self.wrap(line, hanging, [*keep, *(text for text, _ in first)]))
        return lines

    def _columns_of(self, text: str) -> int:
        if not self.width:
            return len(printable(text))
        from onplan.base.wrapping import columns_of

        return columns_of(printable(text))


PLAIN = Painter()  # for a file, or for another program to read
