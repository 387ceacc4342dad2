"""Prints the MB by which one training step raises the peak resident memory of a new process, which must run on Linux.

The argument is the architecture. The step takes 4 alignments of 20 taxa by 1,000 sites whose columns all differ,
which is the worst case for site patterns.
"""

import re
import sys
from pathlib import Path

import numpy as np

import skphylo as ph
from skphylo.networks import new_network
from skphylo.simulation import birth_death_tree
from skphylo.training import train


def examples(n_taxa, n_sites):
    rng, tree = np.random.default_rng(0), birth_death_tree(n_taxa, random_state=0)
    return [
        (ph.Alignment.from_codes(tree.names, codes, "dna"), tree)
        for codes in rng.integers(4, size=(4, n_taxa, n_sites))
    ]


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


if __name__ == "__main__":
    network, data = new_network(sys.argv[1], "dna"), examples(20, 1000)
    recipe = {"loss": "mae", "optimizer": "adam", "max_epochs": 1, "batch_size": 4}
    train(network, examples(4, 10), **recipe)
    before = megabytes("VmRSS")  # an earlier, higher peak can only make the rise look larger
    train(network, data, **recipe)
    print(megabytes("VmHWM") - before)
