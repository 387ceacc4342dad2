"""The cells of a table: numbers as people write them, and text that stays text."""

import math
import re
from collections.abc import Sequence

import numpy as np

from skphylo.containers._decimal import UNREAD, read_decimals
from skphylo.exceptions import ParseError

MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—", "."])
# A spreadsheet would run such a cell as a formula. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"'*(?:\s*[-=+@]|[\t\r])")
_THOUSANDS = {".": ", '’\xa0\u202f", ",": ". '’\xa0\u202f"}  # what may group digits, by the decimal mark
_NUMBERS = {
    mark: re.compile(
        rf"[-+−]?(?:(?:[0-9]+|[1-9][0-9]?[0-9]?(?:[{groups}][0-9]{{3}})+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"(?:[eE][-+]?[0-9]+)?"
    )
    for mark, groups in _THOUSANDS.items()
}
_TO_PLAIN = {mark: str.maketrans(mark + "−", ".-", groups) for mark, groups in _THOUSANDS.items()}


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in _NUMBERS.values())


def all_numbers(cells: Sequence[str]) -> bool:
    """Whether every cell is a number."""
    return all(is_number(cells[row]) for row in np.flatnonzero(~np.isfinite(read_decimals(cells))))


def column_values(
    columns: dict[str, list[str]], lines: list[int], decimal: str | None, delimiter: str
) -> dict[str, np.ndarray | list[str | None]]:
    """Each column as floats or as text. Plain numbers are read in bulk, and only the rest one by one."""
    plain = {title: read_decimals(cells) for title, cells in columns.items()}
    numeric = {title: cells for title, cells in columns.items() if _holds_numbers(title, cells, lines, plain[title])}
    if not decimal and any("," in "".join(cells) for cells in numeric.values()):
        decimal = _decimal_mark(
            [cell for cells in numeric.values() for cell in zip(lines, cells, strict=True)], delimiter
        )
    for title, cells in numeric.items():
        for row in range(len(cells)) if decimal == "," else np.flatnonzero(plain[title] == UNREAD):
            plain[title][row] = _to_float(cells[row], decimal or ".", lines[row])
    return {
        title: plain[title] if title in numeric else [unescape(cell) or None for cell in cells]
        for title, cells in columns.items()
    }


def _holds_numbers(title: str, cells: list[str], lines: list[int], plain: np.ndarray) -> bool:
    others = [row for row in np.flatnonzero(plain == UNREAD) if cells[row].lower() not in MISSING]
    words = [row for row in others if not is_number(cells[row])]
    if words and 2 * len(words) < len(others) + np.isfinite(plain).sum():
        line, word = lines[words[0]], cells[words[0]]
        raise ParseError(f"line {line}: {word!r} is no number, unlike the rest of the column {title!r}")
    return not words


def _decimal_mark(cells: list[tuple[int, str]], delimiter: str) -> str:
    """The decimal mark that the numbers show. One such as 1,234 could have either, so the others must decide."""
    point = [(line, cell) for line, cell in cells if "." in cell and cell.lower() not in MISSING]
    comma = [(line, cell) for line, cell in cells if "," in cell]
    needs_point = [cell for _, cell in point if not _NUMBERS[","].fullmatch(cell)]
    needs_comma = [cell for _, cell in comma if not _NUMBERS["."].fullmatch(cell)]
    groups_digits = any("," in cell for _, cell in point)
    if not needs_point and (groups_digits or (not point and (needs_comma or delimiter == ";"))):
        return ","
    if needs_point and not needs_comma and (groups_digits or delimiter == ","):
        return "."
    if point:
        raise ParseError(
            f"line {comma[0][0]} has {comma[0][1]!r} and line {point[0][0]} has {point[0][1]!r}: "
            "use one decimal mark throughout, and no mark between thousands"
        )
    raise ParseError(
        f"line {comma[0][0]}: the comma in {comma[0][1]!r} may mark decimals or thousands: "
        "say which the decimal mark is, with the option 'decimal'"
    )


def _to_float(cell: str, decimal: str, line: int) -> float:
    if cell.lower() in MISSING:
        return math.nan
    if not _NUMBERS[decimal].fullmatch(cell):
        raise ParseError(f"line {line}: {cell!r} is no number with the decimal mark {decimal!r}")
    return float(cell.translate(_TO_PLAIN[decimal]))


def unescape(cell: str) -> str:
    """Undo `escape`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def escape(cell: object) -> object:
    """A value as a cell: nothing for NaN, and text that no spreadsheet runs."""
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    return "" if cell != cell else cell
