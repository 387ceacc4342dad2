"""From the rows of a table to the tips of a tree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from skphylo.containers import Tree
from skphylo.exceptions import InputError, listing

if TYPE_CHECKING:
    import pandas as pd


def find_tips(tree: Tree, taxa: Sequence[str]) -> np.ndarray:
    """The tip of each name, or -1. A blank and an underscore match each other, where only one tip fits.

    Examples
    --------
    >>> find_tips(Tree.from_newick("(Canis_lupus,Felis_catus);"), ["Felis catus", "Lynx lynx"])
    array([ 1, -1])
    """
    positions = dict(zip(tree.names, range(tree.n_taxa), strict=True))
    tips = np.fromiter(map(positions.get, taxa, repeat(-1)), np.int64, len(taxa))
    if len(unmatched := np.flatnonzero(tips < 0)):
        positions = {}
        for tip, name in enumerate(map(_with_underscores, tree.names)):
            positions[name] = -1 if name in positions else tip
        tips[unmatched] = [positions.get(_with_underscores(taxa[row]), -1) for row in unmatched.tolist()]
    return tips


def match_taxa(tree: Tree, taxa: Sequence[str]) -> np.ndarray:
    """The tip of each name, as by :func:`find_tips`. Each must have a tip of its own.

    Examples
    --------
    >>> match_taxa(Tree.from_newick("(wolf,cat);"), ["cat", "wolfe"])
    Traceback (most recent call last):
    skphylo.exceptions.InputError: the tree lacks 1 of the 2 taxa: 'wolfe' (nearest: 'wolf')
    """
    tips = find_tips(tree, taxa)
    if len(absent := np.flatnonzero(tips < 0)):
        named = []
        for name in (str(taxa[row]) for row in absent[:10]):
            nearest = get_close_matches(_with_underscores(name), tree.names, n=2)
            named.append(f"{name!r} (nearest: {listing(nearest)})" if nearest else repr(name))
        rest = f" and {len(absent) - 10} more" if len(absent) > 10 else ""
        raise InputError(f"the tree lacks {len(absent)} of the {len(taxa)} taxa: {', '.join(named)}{rest}")
    if len(repeated := np.flatnonzero(np.bincount(tips) > 1)):
        raise InputError(
            f"there is more than one row for {listing(tree.names[tip] for tip in repeated)}: "
            "average the specimens first, with species_means"
        )
    return tips


def species_means(specimens: "pd.DataFrame", species: Any = None) -> "pd.DataFrame":
    """Average the rows of each species, in the order of their first rows. Align shapes first.

    Parameters
    ----------
    specimens : DataFrame
        Numbers, with a row for each specimen. A missing value is left out of its mean.
    species : mapping, Series or sequence, optional
        The species of each specimen, by its name in the index or row by row. By default the index is the species.

    Examples
    --------
    >>> import pandas as pd
    >>> specimens = pd.DataFrame({"mass": [4.0, 6, 30]}, index=["s1", "s2", "s3"])
    >>> species_means(specimens, {"s1": "fox", "s2": "fox", "s3": "wolf"}).to_dict()
    {'mass': {'fox': 5.0, 'wolf': 30.0}}
    """
    return specimens.groupby(species_of(specimens, species), sort=False).mean()


def species_of(specimens: "pd.DataFrame", species: Any = None) -> "pd.Index":
    """The species of each row, from any of the forms that :func:`species_means` takes."""
    import pandas as pd

    if species is None:
        species = specimens.index
    elif isinstance(species, pd.Series | Mapping) and not specimens.index.equals(getattr(species, "index", None)):
        listed = Counter(name for name, _ in dict.fromkeys(species.items()))
        if torn := [name for name, count in listed.items() if count > 1]:
            raise InputError(f"more than one species is given for the specimen {listing(torn)}")
        species = specimens.index.map(dict(species.items()))
    species = pd.Index(np.asarray(species), name="species")
    if len(species) != len(specimens):
        raise InputError(f"there are {len(specimens)} specimens, but {len(species)} names of species")
    if species.hasnans:
        raise InputError(f"no species is given for the specimen {listing(specimens.index[species.isna()])}")
    return species


def _with_underscores(name: object) -> str:
    return "_".join(str(name).split())
