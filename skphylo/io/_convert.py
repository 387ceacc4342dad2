"""Other libraries' objects to and from skphylo's. They are known by their attributes, so none is imported for this."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from skphylo.containers import Alignment, DistanceMatrix, Tree
from skphylo.containers._newick import support_in
from skphylo.exceptions import InputError, listing
from skphylo.io._fasta import names_from


def _library(value: object) -> set[str]:
    return {cls.__module__.partition(".")[0] for cls in type(value).__mro__}


def as_alignment(alignment: Any) -> Alignment:
    """Take an alignment of skphylo, Biopython, DendroPy or scikit-bio, or a mapping from names to sequences.

    Examples
    --------
    >>> as_alignment({"a": "ACGT", "b": "ACGA"})
    Alignment(2 taxa, 4 sites, dna)
    """
    if isinstance(alignment, Alignment):
        return alignment
    library = _library(alignment)
    if "dendropy" in library and hasattr(alignment, "data_type"):
        return _from_character_matrix(alignment)
    if "skbio" in library and hasattr(alignment, "iter_positions"):
        ids = [row.metadata.get("id") for row in alignment]
        numbered = list(alignment.index) == list(range(len(ids)))
        kind = alignment.dtype.__name__.lower()
        alphabet = kind if kind in ("dna", "rna", "protein") else None
        return Alignment(ids if numbered and all(ids) else alignment.index, alignment, alphabet)
    if "Bio" in library and hasattr(alignment, "coordinates"):
        return Alignment(_record_names(alignment.sequences), alignment)
    if isinstance(alignment, Mapping):
        return Alignment(alignment, [str(getattr(row, "seq", row)) for row in alignment.values()])
    if ("Bio" in library and isinstance(alignment, Iterable)) or isinstance(alignment, list | tuple):
        records = list(alignment)
        if records and all(hasattr(record, "seq") for record in records):
            return Alignment(_record_names(records), [record.seq for record in records])
    raise _refusal(alignment, "an alignment", "read_alignment")


def _record_names(records: list[Any]) -> list[str]:
    ids = [getattr(record, "id", str(row)) for row, record in enumerate(records)]
    return ids if len(set(ids)) == len(ids) else names_from([record.description or record.id for record in records])


def _from_character_matrix(matrix: Any) -> Alignment:
    """Convert a DendroPy matrix. A set of states that has no letter of its own is missing data."""
    if matrix.data_type not in ("dna", "rna", "nucleotide", "protein"):
        raise InputError(f"expected DNA, RNA or protein, but the characters are of the type {matrix.data_type!r}")
    sequences = ["".join([state.symbol or "?" for state in matrix[taxon].values()]) for taxon in matrix]
    return Alignment(
        [taxon.label for taxon in matrix], sequences, "protein" if matrix.data_type == "protein" else "dna"
    )


def as_tree(tree: Any) -> Tree:
    """Take a tree of skphylo, DendroPy, Biopython or scikit-bio, or Newick text.

    Examples
    --------
    >>> as_tree("(a,b,(c,d));")
    Tree(4 tips, unrooted)
    """
    if isinstance(tree, Tree):
        return tree
    if isinstance(tree, str) and any(mark in tree for mark in "(;"):
        return Tree.from_newick(tree)
    library = _library(tree)
    if "dendropy" in library and hasattr(tree, "seed_node"):
        return _from_nodes(tree.seed_node, lambda n: (n.child_nodes(), (n.taxon or n).label, n.edge.length, None))
    if "Bio" in library and hasattr(tree, "get_terminals"):
        return _from_nodes(tree.root, lambda n: (n.clades, n.name, n.branch_length, n.confidence))
    if "skbio" in library and hasattr(tree, "children"):
        return _from_nodes(tree, lambda n: (n.children, n.name, n.length, n.support))
    raise _refusal(tree, "a tree or Newick text", "read_tree")


def as_trees(trees: Any) -> list[Tree]:
    """Take one tree or several, of any kind that `as_tree` takes, and at least one."""
    is_one = isinstance(trees, str) or any(hasattr(trees, name) for name in ("seed_node", "children", "get_terminals"))
    trees = [as_tree(tree) for tree in ([trees] if is_one or not isinstance(trees, Iterable) else trees)]
    if not trees:
        raise InputError("there are no trees")
    return trees


def _from_nodes(root: Any, describe: Callable[[Any], tuple[list[Any], Any, Any, Any]]) -> Tree:
    """Flatten linked nodes, of which `describe` gives the children, the label, the length and the support."""
    tips: list[tuple[int, str, Any, Any]] = []
    clades: list[tuple[int, str, Any, Any]] = []
    stack = [(root, -1)]
    while stack:
        node, parent = stack.pop()
        children, label, length, support = describe(node)
        stack += [(child, len(clades)) for child in reversed(children)]
        if not children and label is None:
            raise InputError(f"tip number {len(tips) + 1} of the tree has no name")
        (clades if children else tips).append((parent, "" if label is None else str(label), length, support))
    parents, texts, lengths, supports = map(list, zip(*tips, *clades, strict=True))
    labels = {}
    for node in range(len(tips), len(parents)):
        stated = support_in(texts[node])
        if texts[node] and (stated is None or "/" in texts[node]):
            labels[node] = texts[node]
        if supports[node] is None:
            supports[node] = stated
    parents = [parent + len(tips) if parent >= 0 else -1 for parent in parents]
    supports = [None if support is None else float(support) for support in supports]
    return Tree(texts[: len(tips)], parents, lengths, supports, labels)


def as_distance_matrix(matrix: Any) -> DistanceMatrix:
    """Take a distance matrix of skphylo, scikit-bio, Biopython or DendroPy, or a square DataFrame.

    Examples
    --------
    >>> import pandas as pd
    >>> as_distance_matrix(pd.DataFrame([[0, 1], [1, 0]], index=["a", "b"], columns=["a", "b"]))
    DistanceMatrix(2 taxa)
    """
    if isinstance(matrix, DistanceMatrix):
        return matrix
    library = _library(matrix)
    if "skbio" in library and hasattr(matrix, "redundant_form"):
        return DistanceMatrix(matrix.ids, matrix.redundant_form())
    if "Bio" in library and hasattr(matrix, "matrix"):
        return DistanceMatrix(matrix.names, [matrix[row] for row in range(len(matrix))])
    if "dendropy" in library and hasattr(matrix, "patristic_distance"):
        present = set(matrix.taxon_iter())
        taxa = [taxon for taxon in matrix.taxon_namespace if taxon in present]
        return DistanceMatrix([a.label for a in taxa], [[matrix.patristic_distance(a, b) for b in taxa] for a in taxa])
    if "pandas" in library and hasattr(matrix, "columns"):
        matrix = matrix.rename(index=str, columns=str)
        if sorted(matrix.index) != sorted(matrix.columns):
            raise InputError("a table of distances needs the same names on its rows and its columns")
        if text := [name for name, kind in matrix.dtypes.items() if kind.kind not in "iuf"]:
            raise InputError(f"a table of distances must hold numbers, unlike its column {listing(text)}")
        return DistanceMatrix(matrix.index, matrix[matrix.index].to_numpy(np.float64))
    raise _refusal(matrix, "a distance matrix", "read_distances")


def _refusal(value: object, expected: str, reader: str) -> InputError:
    if isinstance(value, str) or hasattr(value, "__fspath__"):
        return InputError(f"expected {expected}, but got {str(value)[:60]!r}; to read a file, call {reader}")
    return InputError(f"expected {expected}, but got an object of the type {type(value).__name__}")


def to_dendropy(tree: Any, taxon_namespace: Any = None) -> Any:
    """Convert a tree to a ``dendropy.Tree``, in which supports are the labels of internal nodes.

    Parameters
    ----------
    tree : Tree
    taxon_namespace : dendropy.TaxonNamespace, optional
        DendroPy compares only trees that share one.

    Examples
    --------
    >>> print(to_dendropy("(a,b,(c,d)0.9);").as_string("newick").strip())
    [&U] (a,b,(c,d)0.9);
    """
    import dendropy

    tree = as_tree(tree)
    taxa = dendropy.TaxonNamespace(is_case_sensitive=True) if taxon_namespace is None else taxon_namespace
    known = {taxon.label: taxon for taxon in taxa}
    nodes = [dendropy.Node(edge_length=None if math.isnan(x) else x) for x in tree.lengths.tolist()]
    for node, name in zip(nodes, tree.names, strict=False):
        node.taxon = known[name] if name in known else taxa.new_taxon(name)
    for clade, support in enumerate(tree.supports[tree.n_taxa :].tolist(), tree.n_taxa):
        nodes[clade].label = tree.labels.get(clade, None if math.isnan(support) else repr(support))
    for child in tree.preorder[1:]:
        nodes[tree.parents[child]].add_child(nodes[child])
    return dendropy.Tree(seed_node=nodes[-1], taxon_namespace=taxa, is_rooted=tree.rooted)
