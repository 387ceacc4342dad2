"""Checks on tables of numbers, with messages that name the row and the column."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from skphylo.exceptions import InputError, listing


def row_names(table: Any) -> list[str] | None:
    """The index of a DataFrame, if it holds strings."""
    index: Any = getattr(table, "index", None)
    if getattr(index, "inferred_type", None) == "categorical":
        index = index.astype(object)
    return np.asarray(index).tolist() if getattr(index, "inferred_type", None) == "string" else None


def column_names(table: Any, chosen: np.ndarray) -> str:
    """Quote some columns for a message, by name or else by number."""
    return listing(np.asarray(getattr(table, "columns", np.arange(len(chosen))))[chosen])


def validate_table(estimator: BaseEstimator, table: Any, *, reset: bool, min_rows: int = 1) -> np.ndarray:
    """A copy of the table as finite floats. An array of three or more dimensions has each row flattened."""
    if isinstance(table, list | tuple | np.ndarray) and np.ndim(table) > 2:
        table = np.reshape(table, (len(table), -1))
    try:
        values = validate_data(
            estimator,
            table,
            reset=reset,
            dtype=np.float64,
            order="C",
            copy=True,
            ensure_all_finite=False,
            ensure_min_samples=min_rows,
        )
    except ValueError as error:
        if hasattr(table, "select_dtypes") and len(text := table.select_dtypes(exclude=["number", "bool"]).columns):
            raise InputError(f"the column {listing(text)} holds text: leave it out, or make it the index") from error
        raise InputError(str(error)) from error
    if not np.isfinite(values).all():
        rows, columns = np.nonzero(~np.isfinite(values))
        row = (row_names(table) or range(len(values)))[rows[0]]
        column = column_names(table, np.arange(values.shape[1]) == columns[0])
        fault = "missing (NaN)" if np.isnan(values[rows[0], columns[0]]) else "infinite"
        others = f", and {len(rows) - 1} more are unusable" if len(rows) > 1 else ""
        raise InputError(f"the value in row {row!r}, column {column} is {fault}{others}: fill in or drop such rows")
    return values
