"""Tables as spreadsheets save them: a header, and a row for each taxon."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from skphylo.exceptions import InputError, ParseError, listing
from skphylo.io._cells import MISSING, all_numbers, column_values, escape, is_number, unescape
from skphylo.io._text import Destination, Source, atomic_write, format_numbers, naming, read_text, suffix_of

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

_Row = tuple[int, list[str]]  # a line number, and the cells
_Column = tuple[str, list[str]]  # a title, and the cells

_NAME_TITLE = re.compile(
    r"(?<![a-z])(?:names?|species|taxon|taxa|tips?|labels?|sample|specimen)(?![a-z])", re.IGNORECASE
)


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
    data = {unescape(title): cells for title, cells in table}
    if absent := [title for title in columns or () if title not in data]:
        raise InputError(f"there is no column {listing(absent)}; the table has {listing(data, most=20)}")
    data = {title: data[title] for title in columns or data}
    values = column_values(data, lines, decimal, delimiter)
    return pd.DataFrame(values, pd.Index([unescape(name) for name in names], name=unescape(index_name) or None))


def _split(text: str) -> tuple[str, list[_Row]]:
    """The first delimiter that divides most lines, and the rows that it gives."""
    problem = "expected a table: a header, and rows with a name and values, separated by commas, semicolons or tabs"
    for delimiter in filter(text.__contains__, "\t;, "):
        reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [*map(str.strip, cells)]) for cells in reader]
        except csv.Error:  # a cell of absurd length
            continue
        if rows[-1][1]:  # the empty line at the end became part of a cell
            problem = f"line {rows[-2][0] + 1 if len(rows) > 1 else 1}: a double quote is never closed"
            continue
        rows = [(line, cells) for line, cells in rows if any(cells) and not re.match(r"#(\s|$)|sep=", cells[0])]
        divided = [len(cells) - cells.count("") > 1 for _, cells in rows]
        if sum(divided) > 1 and 2 * sum(divided[divided.index(True) :]) > len(divided) - divided.index(True):
            return delimiter, rows
    raise ParseError(problem)


def _header_and_body(rows: list[_Row], delimiter: str) -> tuple[list[str], list[_Row]]:
    """The header is the first row that is about as full as the rows of data; what is above it is a title."""
    filled = [len(cells) - cells.count("") for _, cells in rows]
    usual = max(Counter(n for n in filled if n > 1).items(), key=lambda item: item[::-1])[0]
    start = next(row for row, n in enumerate(filled) if n >= usual - 1)
    # A title may be as full as a header that lacks its first cell, but then the real header, all text, follows it.
    for row in range(start + 1, len(rows) - 1):
        cells, is_title = rows[row][1], filled[start] == 1 and bool(rows[start][1][0])
        if any(map(is_number, cells[1:])):
            break
        is_text = sum(cell.lower() not in MISSING for cell in cells) >= max(usual, filled[start] + 1)
        if is_text and (is_title or any(any(map(is_number, later[1:])) for _, later in rows[row + 1 :])):
            start = row
    (line, header), body = rows[start], rows[start + 1 :]
    if not body:
        raise ParseError(f"line {line}: the table has a header but no rows")
    titles = [cell for cell in header[1:] if cell]
    if titles and all(map(is_number, titles)) and header[0] and not _NAME_TITLE.search(header[0]):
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
    if column not in titled and all_numbers(cells) and not all(map(str.isdigit, cells)):
        raise ParseError("the table needs a column of names, but its first holds measurements")
    return column


def _may_be_names(column: _Column) -> bool:
    cells = column[1]
    return all(cells) and not all_numbers(cells) and len(set(cells)) == len(cells)


def _numbers_rows(title: str, cells: list[str]) -> bool:
    """Whether a column is the row numbers that R and pandas write."""
    return not title and any(cells == [str(first + row) for row in range(len(cells))] for first in (0, 1))


def write_rows(rows: Iterable[Iterable[object]], destination: Destination, delimiter: str | None = None) -> None:
    """Write rows of cells as `write_table` does."""
    delimiter = delimiter or ("\t" if suffix_of(destination) in ("tsv", "tab", "txt") else ",")
    with atomic_write(destination) as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(map(escape, row) for row in rows)


def write_square(
    corner: str, names: Sequence[str], values: "np.ndarray", destination: Destination, delimiter: str
) -> None:
    """Write a matrix of finite numbers, with the names on its rows and its columns."""

    def line(*cells: str) -> str:
        write_rows([cells], text := io.StringIO(), delimiter)
        return text.getvalue()

    with atomic_write(destination) as file:
        file.write(line(corner, *names))
        for name, row in zip(names, values, strict=True):
            file.write(f"{line(name, '')[:-1]}{format_numbers(row, delimiter)}\n")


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
