"""Landmarks as rows of a table, with the columns x1, y1, x2, ..."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from skphylo.exceptions import InputError

_AXIS_FIRST = re.compile(r"(?:[a-z]*[ ._]?)??(?P<axis>[xyz])[ ._]?(?P<landmark>[0-9]+)")
_AXIS_LAST = re.compile(r"(?P<landmark>.*[0-9]|.+(?=[ ._]))[ ._]?(?P<axis>[xyz])")


def coordinate_names(n_landmarks: int, ambient_dim: int) -> list[str]:
    """The names of the columns that hold shapes.

    Examples
    --------
    >>> coordinate_names(2, 3)
    ['x1', 'y1', 'z1', 'x2', 'y2', 'z2']
    """
    return [f"{axis}{landmark}" for landmark in range(1, n_landmarks + 1) for axis in "xyz"[:ambient_dim]]


def landmark_columns(columns: Iterable[object]) -> np.ndarray | None:
    """The position of each landmark's x, y and perhaps z among columns named like ``x1``, ``1.X`` or ``chin_x``.

    Other columns are passed over. Without at least two landmarks that all have the same axes, the result is None.

    Examples
    --------
    >>> landmark_columns(["size", "X1", "X2", "Y1", "Y2"]).tolist()
    [[1, 3], [2, 4]]
    """
    landmarks: dict[str, list[tuple[str, int]]] = {}
    for position, column in enumerate(columns):
        name = str(column).strip().lower()
        if match := _AXIS_LAST.fullmatch(name) or _AXIS_FIRST.fullmatch(name):
            landmarks.setdefault(match["landmark"], []).append((match["axis"], position))
    axes = {"".join(axis for axis, _ in sorted(found)) for found in landmarks.values()}
    if len(landmarks) < 2 or axes not in ({"xy"}, {"xyz"}):
        return None
    return np.array([[position for _, position in sorted(found)] for found in landmarks.values()])


def as_shapes(shapes: Any, ambient_dim: int | None = None) -> np.ndarray:
    """Shapes as an array of specimens × landmarks × dimensions.

    Parameters
    ----------
    shapes : array-like or DataFrame
        Such an array, a table whose columns are named as :func:`landmark_columns` expects, or rows of
        ``x1, y1, x2, ...`` together with `ambient_dim`.
    ambient_dim : {2, 3}, optional

    Examples
    --------
    >>> as_shapes([[0, 0, 1, 0, 0, 1]], ambient_dim=2).shape
    (1, 3, 2)
    """
    columns = landmark_columns(getattr(shapes, "columns", ()))
    if columns is not None:
        array = shapes.iloc[:, columns.ravel()].to_numpy(np.float64).reshape(len(shapes), *columns.shape)
    else:
        array = np.asarray(shapes, np.float64)
    if array.ndim == 2 and ambient_dim and array.shape[1] % ambient_dim == 0:
        array = array.reshape(len(array), array.shape[1] // ambient_dim, ambient_dim)
    if array.ndim != 3 or array.shape[2] not in ((ambient_dim,) if ambient_dim in (2, 3) else (2, 3)) or not array.size:
        raise InputError(
            f"expected shapes in {ambient_dim or '2-D or 3'}-D, but got an array of shape {array.shape}: give "
            "specimens × landmarks × dimensions, or name the columns x1, y1, x2, ..., or set ambient_dim"
        )
    return array
