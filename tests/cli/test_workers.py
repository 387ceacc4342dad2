"""Real processes, killed in earnest."""

import subprocess
import sys
import time
from functools import partial

import joblib
import psutil
import pytest
from distributed import Client, LocalCluster
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import skphylo as ph
from tests.genes import QUICK, QUICK_FLAGS, contents, write_genes

N_GENES, N_BAD = 990, 10


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    return write_genes(tmp_path_factory.mktemp("folder") / "genes", N_GENES, N_BAD)


@pytest.fixture(scope="module")
def unbroken(genes):
    ph.infer_folder(genes, genes.parent / "trees", **QUICK)
    return contents(genes.parent / "trees")


def start(genes, output, *options):
    command = [sys.executable, "-m", "skphylo", "tree", genes, "-o", output, "-q", *QUICK_FLAGS, *options]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def wait_for_trees(process, output, count):
    while len(list(output.glob("*.nwk"))) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def assert_finishes_like(unbroken, process, output):
    messages = process.communicate(timeout=300)[1]
    assert (process.returncode, messages.count("skphylo: error: ")) == (1, N_BAD), messages
    assert contents(output) == unbroken
    assert (len(unbroken), unbroken["summary.tsv"].count(b"\tfailed\t")) == (N_GENES + 1, N_BAD)


def test_a_killed_run_leaves_no_workers_and_resumes(genes, unbroken, tmp_path):
    with start(genes, tmp_path, "--jobs", "2") as process:
        wait_for_trees(process, tmp_path, 100)
        assert len(psutil.Process(process.pid).children()) >= 2
        process.kill()
        process.communicate(timeout=60)  # returns only when the workers, which share the pipe, are gone too
    times = {tree: tree.stat().st_mtime_ns for tree in tmp_path.glob("*.nwk")}
    assert len(times) < N_GENES
    assert_finishes_like(unbroken, start(genes, tmp_path), tmp_path)
    assert times == {tree: tree.stat().st_mtime_ns for tree in times}


def test_a_dask_cluster_gives_the_same_trees_though_a_worker_is_killed(genes, unbroken, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster, Client(cluster) as client:
        process = start(genes, tmp_path, "--scheduler", cluster.scheduler_address)
        wait_for_trees(process, tmp_path, 100)
        psutil.Process(cluster.workers[0].pid).kill()
        assert len(list(tmp_path.glob("*.nwk"))) < N_GENES
        assert_finishes_like(unbroken, process, tmp_path)

        alignment, infer = ph.read_alignment(genes / "gene0001.fa"), partial(ph.infer_tree, **QUICK)
        with joblib.parallel_config("dask", client=client):
            remote = ph.bootstrap(alignment, infer, 20, random_state=0, n_jobs=-1)
        assert remote == ph.bootstrap(alignment, infer, 20, random_state=0)

        examples = ph.make_alignments(6, n_taxa=6, n_sites=100, random_state=0)
        model = make_pipeline(ph.PairwiseDistance(), ph.NeighborJoining())
        grid = {"neighborjoining__method": ["nj", "bme"]}
        search = GridSearchCV(model, grid, scoring=ph.rf_scorer, cv=2, n_jobs=1)
        expected = search.fit(*examples).cv_results_["mean_test_score"].tolist()
        with joblib.parallel_config("dask", client=client):
            assert search.set_params(n_jobs=-1).fit(*examples).cv_results_["mean_test_score"].tolist() == expected
