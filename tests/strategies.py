"""Random trees and alignments with awkward names, for property tests."""

import numpy as np
from hypothesis import strategies as st

from skphylo import Alignment, Tree

AWKWARD = [
    "=1+1",
    "$x$",
    "<b>",
    "../a",
    "007",
    "1",
    "iso(1)",
    "O'Neill,x",
    "s[5];z",
    "a_b",
    "中文",
    '"q"',
    "#1",
    "A",
    "a",
]
words = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1, max_size=12)
phrases = words | st.builds("{} {}".format, words, words)
any_names = phrases | st.text(max_size=6)


def random_tree(names, random, *, polytomies=0.3):
    """A tree with a length and a distinct support on every edge, whose root has two children or more."""
    names = [f"t{tip}" for tip in range(names)] if isinstance(names, int) else names
    parents, free = [-1] * len(names), list(range(len(names)))
    while len(free) > 1:
        for _ in range(min(2 + (random.random() < polytomies), len(free))):
            parents[free.pop(random.integers(len(free)))] = len(parents)
        free.append(len(parents))
        parents.append(-1)
    lengths, supports = random.exponential(size=len(parents)), random.random(len(parents))
    supports[: len(names)] = supports[-1] = lengths[-1] = np.nan
    if len(halves := np.flatnonzero(np.array(parents) == len(parents) - 1)) == 2:  # of one and the same edge
        supports[halves] = supports[halves].min()
    return Tree(names, parents, lengths, supports)


@st.composite
def trees(draw, names=words, min_tips=1):
    tips = draw(st.lists(names, min_size=min_tips, max_size=14, unique=True))
    return random_tree(tips, np.random.default_rng(draw(st.integers(0, 2**32))))


@st.composite
def alignments(draw, names=words):
    taxa = draw(st.lists(names, min_size=1, max_size=6, unique=True))
    first, letters = draw(
        st.sampled_from([("A", "ACGTRYN-?"), ("A", "ACGU-"), ("EFILPQEFILPQ", "ARNDCQEGHILKMFPSTWYVBZJUOX*-")])
    )
    n_sites = draw(st.integers(0, 70))
    return Alignment(taxa, [first + draw(st.text(letters, min_size=n_sites, max_size=n_sites)) for _ in taxa])


def by_split(tree, values):
    """The values of the edges of each non-trivial split, which is the side that lacks the least name."""
    below = [frozenset([name]) for name in tree.names] + [frozenset()] * (tree.n_nodes - tree.n_taxa)
    for node, parent in enumerate(tree.parents[:-1]):
        below[parent] |= below[node]
    found = {}
    for node, side in enumerate(below):
        if 1 < len(side) < tree.n_taxa - 1:
            found.setdefault(below[-1] - side if min(tree.names) in side else side, set()).add(values[node])
    return found
