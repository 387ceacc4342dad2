"""Tables as spreadsheets save them: a header, and a row for each taxon."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from skphylo.exceptions import InputError, ParseError, listing
from skphylo.io._text import Destination, Source, atomic_write, naming, read_text, suffix_of

if TYPE_CHECKING:
    import pandas as pd

_Row = tuple[int, list[str]]  # a line number, and the cells
_Column = tuple[str, list[str]]  # a title, and the cells

_MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—", "."])
_NAME_TITLE = re.compile(
    r"(?<![a-z])(?:names?|species|taxon|taxa|tips?|labels?|sample|specimen)(?![a-z])", re.IGNORECASE
)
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


def read_table(source: Source, *, columns: Sequence[str] | None = None, decimal: str | None = None) -> "pd.DataFrame":
    """Read a table with a row for each name.

    The names are in the first column or, if that holds numbers or repeats, in one with a title such as "species".
    Cells may be separated by commas, semicolons, tabs or blanks. Titles above the header, comments that start with
    ``# ``, and empty rows and columns are skipped. Empty cells, NA and ``?`` are missing values.

    Parameters
    ----------
    source : path, open file or "-"
    columns : sequence of str, optional
        The columns to keep; all by default.
    decimal : {".", ","}, optional
        The decimal mark. It is needed only if the numbers leave it open, as 1,234 does.

    Returns
    -------
    DataFrame
        Indexed by the names, as strings. Each column holds either floats or strings.

    Examples
    --------
    >>> read_table(io.StringIO("Lizards\\n\\nspecies;mass\\n007;1,5\\nb;2\\n")).to_dict()
    {'mass': {'007': 1.5, 'b': 2.0}}
    """
    with naming(source):
        return parse_table(read_text(source), columns, decimal)


def parse_table(text: str, columns: Sequence[str] | None = None, decimal: str | None = None) -> "pd.DataFrame":
    """The table in a text: see `read_table`."""
    import pandas as pd

    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    delimiter, rows = _split(text)
    header, body = _header_and_body(rows, delimiter)
    lines = [line for line, _ in body]
    table = [
        (name, cells) for name, *cells in zip(header, *(cells for _, cells in body), strict=True) if name or any(cells)
    ]
    table = table[1:] if _numbers_rows(*table[0]) and any(map(_may_be_names, table)) else table
    index_name, names = table.pop(_name_column(table))
    if "" in names:
        raise ParseError(f"line {lines[names.index('')]}: the row has no name")
    titles = Counter(title for title, _ in table)
    if "" in titles:
        raise ParseError("a column has values but no name in the header")
    if repeated := [title for title, count in titles.items() if count > 1]:
        raise ParseError(f"the header repeats {listing(repeated)}")
    data = {_unescape(title): cells for title, cells in table}
    if absent := [title for title in columns or () if title not in data]:
        raise InputError(f"there is no column {listing(absent)}; the table has {listing(data, most=20)}")
    data = {title: data[title] for title in columns or data}

    numeric = [title for title, cells in data.items() if _holds_numbers(title, cells, lines)]
    decimal = decimal or _decimal_mark(
        [cell for title in numeric for cell in zip(lines, data[title], strict=True)], delimiter
    )
    values = {
        title: [_to_float(cell, decimal, line) for line, cell in zip(lines, cells, strict=True)]
        if title in numeric
        else [_unescape(cell) or None for cell in cells]
        for title, cells in data.items()
    }
    return pd.DataFrame(values, pd.Index([_unescape(name) for name in names], name=_unescape(index_name) or None))


def _split(text: str) -> tuple[str, list[_Row]]:
    """The first delimiter that divides most lines, and the rows that it gives."""
    problem = "expected a table: a header, and rows with a name and values, separated by commas, semicolons or tabs"
    for delimiter in "\t;, ":
        reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error:  # a cell of absurd length
            continue
        if rows[-1][1]:  # the empty line at the end became part of a cell
            problem = f"line {rows[-2][0] + 1 if len(rows) > 1 else 1}: a double quote is never closed"
            continue
        rows = [(line, cells) for line, cells in rows if any(cells) and not re.match(r"#(\s|$)|sep=", cells[0])]
        divided = [sum(map(bool, cells)) > 1 for _, cells in rows]
        if sum(divided) > 1 and 2 * sum(divided[divided.index(True) :]) > len(divided) - divided.index(True):
            return delimiter, rows
    raise ParseError(problem)


def _header_and_body(rows: list[_Row], delimiter: str) -> tuple[list[str], list[_Row]]:
    """The header is the first row that is about as full as the rows of data; what is above it is a title."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = max(Counter(n for n in filled if n > 1).items(), key=lambda item: item[::-1])[0]
    start = next(row for row, n in enumerate(filled) if n >= usual - 1)
    # A title may be as full as a header that lacks its first cell, but then the real header, all text, follows it.
    for row in range(start + 1, len(rows) - 1):
        cells, is_title = rows[row][1], filled[start] == 1 and bool(rows[start][1][0])
        if any(map(_is_number, cells[1:])):
            break
        is_text = sum(cell.lower() not in _MISSING for cell in cells) >= max(usual, filled[start] + 1)
        if is_text and (is_title or any(any(map(_is_number, later[1:])) for _, later in rows[row + 1 :])):
            start = row
    (line, header), body = rows[start], rows[start + 1 :]
    if not body:
        raise ParseError(f"line {line}: the table has a header but no rows")
    titles = [cell for cell in header[1:] if cell]
    if titles and all(map(_is_number, titles)) and header[0] and not _NAME_TITLE.search(header[0]):
        raise ParseError(f"line {line}: expected a header that names the columns, but found numbers")
    is_short = all(len(cells) == len(header) + 1 for _, cells in body) and any(cells[-1] for _, cells in body)
    if is_short and header[0] and delimiter != ",":  # R leaves out the first cell; a comma may be a decimal mark
        header = ["", *header]
    for line, cells in body:
        if any(cells[len(header) :]):
            raise ParseError(
                f"line {line} has {len(cells)} cells, but the header has {len(header)}; "
                "a name or number that holds the separator needs double quotes"
            )
    body = [(line, (cells + [""] * len(header))[: len(header)]) for line, cells in body]
    return header, [(line, cells) for line, cells in body if cells != header]


def _name_column(table: list[_Column]) -> int:
    """The first column, unless its cells are numbers or repeat, and another column is plainly that of the names."""
    titled = [column for column, (title, _) in enumerate(table) if _NAME_TITLE.search(title)]
    fitting = [column for column in range(len(table)) if _may_be_names(table[column])]
    column = 0 if 0 in fitting else [*titled, *fitting, 0][0]
    cells = table[column][1]
    if column not in titled and all(map(_is_number, cells)) and not all(map(str.isdigit, cells)):
        raise ParseError("the table needs a column of names, but its first holds measurements")
    return column


def _may_be_names(column: _Column) -> bool:
    cells = column[1]
    return all(cells) and len(set(cells)) == len(cells) and not all(map(_is_number, cells))


def _numbers_rows(title: str, cells: list[str]) -> bool:
    """Whether a column is the row numbers that R and pandas write."""
    return not title and any(cells == [str(first + row) for row in range(len(cells))] for first in (0, 1))


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBERS.values())


def _holds_numbers(title: str, cells: list[str], lines: list[int]) -> bool:
    known = [(line, cell) for line, cell in zip(lines, cells, strict=True) if cell.lower() not in _MISSING]
    words = [(line, cell) for line, cell in known if not _is_number(cell)]
    if words and 2 * len(words) < len(known):
        raise ParseError(f"line {words[0][0]}: {words[0][1]!r} is no number, unlike the rest of the column {title!r}")
    return not words


def _decimal_mark(cells: list[tuple[int, str]], delimiter: str) -> str:
    """The decimal mark that the numbers show. One such as 1,234 could have either, so the others must decide."""
    point = [(line, cell) for line, cell in cells if "." in cell and cell.lower() not in _MISSING]
    comma = [(line, cell) for line, cell in cells if "," in cell]
    if not comma:
        return "."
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
    if cell.lower() in _MISSING:
        return math.nan
    if not _NUMBERS[decimal].fullmatch(cell):
        raise ParseError(f"line {line}: {cell!r} is no number with the decimal mark {decimal!r}")
    return float(cell.translate(_TO_PLAIN[decimal]))


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _escape(cell: object) -> object:
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    return "" if cell != cell else cell


def write_rows(rows: Iterable[Iterable[object]], destination: Destination, delimiter: str | None = None) -> None:
    """Write rows of cells as `write_table` does."""
    delimiter = delimiter or ("\t" if suffix_of(destination) in ("tsv", "tab", "txt") else ",")
    with atomic_write(destination) as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(map(_escape, row) for row in rows)


def write_table(table: "pd.DataFrame", destination: Destination = None, *, delimiter: str | None = None) -> None:
    """Write a table with its index, and every digit of its numbers.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, which `read_table` takes off again.

    Parameters
    ----------
    table : DataFrame
    destination : path or open file, optional
        Standard output by default.
    delimiter : str, optional
        By default a tab for ``.tsv``, ``.tab`` and ``.txt``, and otherwise a comma.

    Examples
    --------
    >>> import pandas as pd
    >>> write_table(pd.DataFrame({"x": [-1.5]}, index=["=1+1"]))
    name,x
    '=1+1,-1.5
    """
    cells = table.astype(object).where(table.notna(), None)
    write_rows([[table.index.name or "name", *table.columns], *cells.itertuples(name=None)], destination, delimiter)
