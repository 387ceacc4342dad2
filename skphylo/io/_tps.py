"""Landmarks in the TPS format of tpsDig and its relatives."""

import math
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Literal

import numpy as np

from skphylo.exceptions import DataWarning, InputError, ParseError, listing
from skphylo.io._text import Source, naming, read_text

if TYPE_CHECKING:
    import pandas as pd

_KEYWORD = re.compile(r"([A-Za-z][A-Za-z0-9]*)\s*=(.*)")
_DIMENSIONS = {"LM": 2, "LM3": 3}
_MISSING_WORDS = {"na", "nan", "?"}
_MISSING_NUMBERS = (-999, -9999, 9999)
_Lines = Iterator[tuple[int, str]]


@dataclass
class _Specimen:
    line: int
    dim: int
    landmarks: list[list[float]]
    curves: list[list[list[float]]] = field(default_factory=list)
    scale: float | None = None
    labels: dict[str, str] = field(default_factory=dict)


def read_tps(source: Source, *, curves: bool = True, names: Literal["id", "image"] = "id") -> "pd.DataFrame":
    """Read 2-D (``LM=``) or 3-D (``LM3=``) landmarks.

    Coordinates are multiplied by ``SCALE=``. A missing point becomes NaN: it is written ``NA``, ``nan`` or ``?``, or
    has -999, -9999 or 9999 in every coordinate, or tpsDig's -1 in a file that has no other negative number.

    Parameters
    ----------
    source : path or open file
    curves : bool
        Whether the points of curves and outlines follow the landmarks, as fixed semilandmarks, or are left out.
    names : {"id", "image"}
        Whether ``ID=`` or the stem of ``IMAGE=`` names a specimen. One that lacks it takes the other, or its number.

    Returns
    -------
    DataFrame
        One row for each specimen, with the columns ``x1, y1, x2, ...``.

    Examples
    --------
    >>> from io import StringIO
    >>> read_tps(StringIO("LM=2\\n10 20\\nNA NA\\nID=fox\\nSCALE=0.5")).loc["fox"].to_dict()
    {'x1': 5.0, 'y1': 10.0, 'x2': nan, 'y2': nan}
    """
    with naming(source):
        return parse_tps(read_text(source), curves=curves, names=names)


def is_tps(text: str) -> bool:
    """Whether a text starts as a TPS file does."""
    return bool(re.match(r"\s*LM3?\s*=", text, re.IGNORECASE))


def parse_tps(text: str, *, curves: bool = True, names: str = "id") -> "pd.DataFrame":
    """The landmarks in a text: see `read_tps`."""
    import pandas as pd

    from skphylo.geometry import coordinate_names

    if names not in ("id", "image"):
        raise InputError(f"names must be 'id' or 'image', not {names!r}")
    specimens = _parse(text)
    points = _stack(specimens, curves)
    index = [_name(specimen, names) or str(number) for number, specimen in enumerate(specimens, 1)]
    unscaled = [name for name, specimen in zip(index, specimens, strict=True) if specimen.scale is None]
    if 0 < len(unscaled) < len(specimens):
        message = f"no SCALE= for {listing(unscaled)}: their shapes are right, but their sizes are in other units"
        warnings.warn(message, DataWarning, stacklevel=3)
    columns = coordinate_names(*points.shape[1:])
    return pd.DataFrame(points.reshape(len(points), -1), pd.Index(index, name="specimen"), columns)


def _parse(text: str) -> list[_Specimen]:
    lines = ((number, line) for number, line in enumerate(map(str.strip, text.split("\n")), 1) if line)
    specimens: list[_Specimen] = []
    for number, line in lines:
        match = _KEYWORD.fullmatch(line)
        keyword, value = (match[1].upper(), match[2].strip()) if match else ("", "")
        if keyword in _DIMENSIONS:
            dim = _DIMENSIONS[keyword]
            specimens.append(_Specimen(number, dim, _points(lines, value, dim, number)))
        elif not specimens:
            raise ParseError(f"line {number}: a TPS file starts with LM= or LM3=, not {line[:40]!r}")
        elif not keyword:
            raise ParseError(f"line {number}: expected a keyword such as ID=, not {line[:40]!r}; is a count too low?")
        elif keyword == "POINTS":
            specimens[-1].curves.append(_points(lines, value, specimens[-1].dim, number))
        elif keyword == "SCALE" and value:
            specimens[-1].scale = scale = _number(value, number)
            if not scale > 0:
                raise ParseError(f"line {number}: SCALE= must be a positive number, not {value[:40]!r}")
        elif keyword in ("ID", "IMAGE"):
            specimens[-1].labels[keyword.lower()] = value
    if not specimens:
        raise ParseError("line 1: the TPS file is empty")
    return specimens


def _points(lines: _Lines, count: str, dim: int, start: int) -> list[list[float]]:
    """The `count` lines of coordinates that the keyword on line `start` announces."""
    if not re.fullmatch(r"[0-9]{1,9}", count):
        raise ParseError(f"line {start}: expected a number of points, not {count[:40]!r}")
    points: list[list[float]] = []
    while len(points) < int(count):
        number, line = next(lines, (start, "="))
        if "=" in line:
            raise ParseError(f"line {start}: {count} points are announced, but {len(points)} follow")
        if len(words := line.split()) != dim:
            raise ParseError(f"line {number}: expected {dim} coordinates with blanks between them, not {line[:40]!r}")
        points.append([_number(word, number) for word in words])
    return points


def _number(word: str, line: int) -> float:
    if word.lower() in _MISSING_WORDS:
        return math.nan
    try:
        value = float(word.replace(",", "."))  # tpsDig follows the locale's decimal mark
    except ValueError:
        value = math.inf
    if abs(value) > 1e100:
        raise ParseError(f"line {line}: {word[:40]!r} is not a usable number")
    return value


def _stack(specimens: list[_Specimen], curves: bool) -> np.ndarray:
    """The scaled points, as specimens × landmarks × dimensions."""
    parts = [[specimen.landmarks, *(specimen.curves if curves else [])] for specimen in specimens]
    layouts = [
        f"{' + '.join(str(len(part)) for part in own)} points in {specimen.dim}-D"
        for own, specimen in zip(parts, specimens, strict=True)
    ]
    for specimen, layout in zip(specimens, layouts, strict=True):
        if layout != layouts[0]:
            advice = "; curves=False leaves out the curves" if "+" in layout + layouts[0] else ""
            raise ParseError(
                f"line {specimen.line}: this specimen has {layout}, but the first has {layouts[0]}{advice}"
            )
    points = np.array([[point for part in own for point in part] for own in parts])
    if not points.size:
        raise ParseError(f"line {specimens[0].line}: the specimens have no points")
    for marker in _MISSING_NUMBERS:
        points[(points == marker).all(axis=2)] = np.nan
    skipped = (points == -1).all(axis=2)
    if not (points[~skipped] < 0).any():
        points[skipped] = np.nan
    points[np.isnan(points).any(axis=2)] = np.nan
    return points * np.array([specimen.scale or 1.0 for specimen in specimens])[:, None, None]


def _name(specimen: _Specimen, prefer: str) -> str:
    identifier, image = specimen.labels.get("id", ""), PureWindowsPath(specimen.labels.get("image", "")).stem
    return identifier or image if prefer == "id" else image or identifier
