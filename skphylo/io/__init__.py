"""File formats, and other libraries' objects."""

from skphylo.io._convert import as_alignment, as_distance_matrix, as_tree, as_trees, to_dendropy
from skphylo.io._read import read_alignment, read_distances, read_tree, read_trees
from skphylo.io._table import read_table, write_table
from skphylo.io._text import atomic_write, naming, read_text
from skphylo.io._tps import read_tps
from skphylo.io._write import write_alignment, write_distances, write_trees

__all__ = [
    "as_alignment",
    "as_distance_matrix",
    "as_tree",
    "as_trees",
    "atomic_write",
    "naming",
    "read_alignment",
    "read_distances",
    "read_table",
    "read_text",
    "read_tps",
    "read_tree",
    "read_trees",
    "to_dendropy",
    "write_alignment",
    "write_distances",
    "write_table",
    "write_trees",
]
