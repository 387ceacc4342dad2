"""The peers' side of each row. All are optional, so each function imports its own."""

import os
import subprocess
from functools import partial
from itertools import combinations
from pathlib import Path


def fastphylo_distances(threads, file, name):
    import fastphylo

    alignment = fastphylo.Alignment(list(fastphylo.read_fasta(file)))
    return partial(fastphylo.distance_matrix, alignment, "LG" if name == "lg" else name)


def anjl_nj(threads, file, search):
    import anjl
    import numpy as np

    options = {} if search == "rapid_nj" else {"parallel": threads > 1}
    values = np.load(file, mmap_mode="r").astype(np.float32)  # its own precision, so that it has nothing to convert
    return partial(getattr(anjl, search), np.asarray(values), **options)


def _skbio_matrix(file):
    import numpy as np
    import skbio

    return skbio.DistanceMatrix(np.load(file))


def skbio_nj(threads, file):
    from skbio.tree import nj

    return partial(nj, _skbio_matrix(file))


def skbio_bme(threads, file):
    from skbio.tree import bme, nni

    from benchmarks.speed.losses import balanced_length

    matrix = _skbio_matrix(file)
    return lambda: nni(bme(matrix), matrix), partial(balanced_length, matrix.data)


def rapidtrees_rf(threads, file):
    from rapidtrees import pairwise_rf_from_newick_iter

    texts = Path(file).read_text().splitlines()
    return lambda: pairwise_rf_from_newick_iter(list(map(str, range(len(texts)))), iter(texts), [{}], [0] * len(texts))


def dendropy_rf(threads, file, n_trees):
    from dendropy import TreeList
    from dendropy.calculate.treecompare import symmetric_difference

    trees = TreeList.get(data="".join(Path(file).read_text().splitlines()[:n_trees]), schema="newick")
    for tree in trees:
        tree.encode_bipartitions()
    return lambda: [symmetric_difference(*pair, is_bipartitions_updated=True) for pair in combinations(trees, 2)]


def skbio_newick(threads, file):
    from skbio import TreeNode

    return partial(TreeNode.read, file, "newick")


def dendropy_newick(threads, file):
    from dendropy import Tree

    return partial(Tree.get, path=file, schema="newick")


def alisim(threads, file, model):
    import cogent3
    import piqtree

    matrix = "LG" if model == "lg" else "GTR{1,4,0.5,1.5,5}+F{0.3,0.2,0.2,0.3}"
    tree = cogent3.make_tree(Path(file).read_text().strip())
    return partial(piqtree.simulate_alignment, tree, matrix + "+G4{1.0}", 1000, 1, num_threads=threads)


def _veryfasttree(threads, is_protein=False):
    from veryfasttree import VFT_BINARY

    return [
        str(VFT_BINARY),
        "-threads",
        str(threads),
        "-quiet",
        "-nosupport",
        *(["-lg"] if is_protein else ["-nt", "-gtr"]),
    ]


def veryfasttree_file(threads, file):
    return partial(subprocess.run, [*_veryfasttree(threads), file], capture_output=True, check=True)


def veryfasttree_folder(threads, genes):
    command = ["xargs", "-0", "-n1", f"-P{threads}", *_veryfasttree(1)]
    files, environment = "\0".join(map(str, Path(genes).iterdir())), os.environ | {"OMP_NUM_THREADS": "1"}
    return partial(subprocess.run, command, input=files, env=environment, capture_output=True, text=True, check=True)


def veryfasttree_set(threads, file):
    from benchmarks.speed.losses import missed_splits, read_set

    def infer(record):
        command = _veryfasttree(threads, is_protein=bool(set("".join(record["sequences"]).upper()) & set("EFILPQ")))
        fasta = "".join(f">{name}\n{row}\n" for name, row in zip(record["names"], record["sequences"], strict=True))
        return subprocess.run(command, input=fasta, capture_output=True, text=True, check=True, timeout=3600).stdout

    records = read_set(file)
    return lambda: list(map(infer, records)), partial(missed_splits, records)
