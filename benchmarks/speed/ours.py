"""skphylo's side of each row. A function returns the work to time, or the work and the loss of its output."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import skphylo as ph


def python(threads, *arguments, **options):
    return partial(subprocess.run, [sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True, **options)


def command(threads, *arguments, **options):
    return python(threads, "-m", "skphylo", *arguments, "--jobs", str(threads), **options)


def folder(threads, genes):
    def work():
        with tempfile.TemporaryDirectory() as trees:  # empty each time, or the command would resume
            command(threads, "tree", genes, "-o", trees)()

    return work


def first_run(threads, file):
    def work():
        with tempfile.TemporaryDirectory() as home:
            copy = Path(home, "skphylo")
            shutil.copytree(Path(ph.__file__).parent, copy, ignore=shutil.ignore_patterns("*.nb[ic]"))
            for path in (copy, *copy.rglob("*")):
                path.chmod(0o555)
            environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
            command(threads, "tree", file, cwd=home, env=environment | {"HOME": home, "XDG_CACHE_HOME": home})()

    return work


def distances(threads, file, name):
    return partial(ph.pairwise_distances, ph.read_alignment(file), name, n_jobs=threads)


def distance_estimator(threads, file, name):
    return partial(ph.PairwiseDistance(name, n_jobs=threads).transform, [ph.read_alignment(file)])


def _read_matrix(file):
    import numpy as np

    values = np.load(file)
    return ph.DistanceMatrix._trusted(tuple(map(str, range(len(values)))), values)  # checks would set the peak memory


def build(threads, file, method):
    from benchmarks.speed.losses import balanced_length

    matrix = _read_matrix(file)
    work = partial(ph.neighbor_joining, matrix, method, n_jobs=threads)
    return (work, partial(balanced_length, matrix.values)) if method == "bme" else work


def build_estimator(threads, file, method):
    return partial(ph.NeighborJoining(method, n_jobs=threads).predict, [_read_matrix(file)])


def compare(threads, file, is_parsed):
    trees = ph.read_trees(file) if is_parsed else Path(file).read_text().splitlines()
    return partial(ph.pairwise_robinson_foulds, trees, n_jobs=threads)


def read_newick(threads, file):
    return partial(ph.read_tree, file)


def simulate(threads, file, model):
    from benchmarks.speed.inputs import rate_matrix
    from skphylo.simulation import simulate_alignment

    phylogeny = ph.read_tree(file)
    return lambda: simulate_alignment(phylogeny, rate_matrix(model), 1000, gamma=1.0, random_state=1)


def _fresh(alignments):
    """Copies without the site patterns that an alignment keeps from its first use."""
    return [ph.Alignment(alignment.names, alignment.sequences, alignment.alphabet) for alignment in alignments]


def tree(threads, file, distance, refine):
    alignments = [ph.read_alignment(file)]
    return lambda: ph.infer_tree(*_fresh(alignments), distance, refine=refine, n_jobs=threads)


def _on_set(file, infer):
    from benchmarks.speed.losses import missed_splits, read_set

    records = read_set(file)
    infer([ph.Alignment(records[0]["names"][:20], records[0]["sequences"][:20])])  # a long row runs only once

    def work():
        return infer([ph.Alignment(record["names"], record["sequences"]) for record in records])

    return work, partial(missed_splits, records)


def refined_trees(threads, file):
    return _on_set(file, lambda alignments: [ph.infer_tree(alignment, n_jobs=threads) for alignment in alignments])


def _pipeline(threads, distance, method="nj"):
    from sklearn.pipeline import make_pipeline

    first = ph.NeuralDistanceEstimator(pretrained="auto") if distance == "neural" else ph.PairwiseDistance(distance)
    return make_pipeline(first.set_params(n_jobs=threads), ph.NeighborJoining(method, n_jobs=threads))


def tree_estimator(threads, file, refine):
    model = ph.LikelihoodRefiner(n_jobs=threads) if refine else _pipeline(threads, "neural", "bme")
    alignments = [ph.read_alignment(file)]
    return lambda: model.predict(_fresh(alignments))


def refining_estimator(threads, file):
    return _on_set(file, ph.LikelihoodRefiner(n_jobs=threads).predict)


def pipeline(threads, genes, distance):
    alignments = list(map(ph.read_alignment, sorted(Path(genes).iterdir())))
    return partial(_pipeline(threads, distance).predict, alignments)


def loop(threads, genes, distance):
    alignments = list(map(ph.read_alignment, sorted(Path(genes).iterdir())))
    return lambda: [ph.neighbor_joining(ph.pairwise_distances(alignment, distance)) for alignment in alignments]
