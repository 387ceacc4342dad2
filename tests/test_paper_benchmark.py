import json

import numpy as np
import pytest
import torch

import skphylo as ph
from benchmarks.paper import cells, comparisons, tables
from benchmarks.paper.__main__ import main

pytestmark = pytest.mark.filterwarnings("ignore::skphylo.DataWarning")


def test_the_command_reports_what_it_ran_and_resumes(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    arguments = [str(tmp_path), "--alignments", "3", "--only", "table2/hky/hamming", "table2/hky/sites_invariant_s"]
    main([*arguments, "--budget", "9", "*_s=0.2"])
    first = capsys.readouterr()
    alignments, trees = ph.make_alignments(3, n_sites=1000, random_state=2025)
    (weights,) = tmp_path.glob("table2/hky/sites_invariant_s/*/network.safetensors")
    error = -ph.NeuralDistanceEstimator(pretrained=weights).score(alignments, trees)
    (scored,) = tmp_path.glob("table2/hky/sites_invariant_s/*/result.json")
    result = json.loads(scored.read_text())
    assert f"| `sites_invariant_s` | 0.2 | {result['seen']} | {error:.4f} |" in first.out
    assert "| `full_invariant_s` | not run (0.125) |" in first.out

    monkeypatch.setattr(cells, "train", None)
    scored.unlink()
    main([*arguments, "--budget", "9", "*_s=0.2"])
    assert capsys.readouterr().out == first.out


@pytest.mark.parametrize("distance", ["jc69", "k2p"])
def test_uncapped_distances_differ_only_where_pairs_saturate(distance):
    for diameter in (0.5, 30):
        (alignment,), _ = ph.make_alignments(1, n_taxa=6, model="k2p", diameter=diameter, random_state=0)
        capped, uncapped = (tables._classic(alignment, name).values for name in (distance, f"{distance} uncapped"))
        assert np.allclose(capped, uncapped) == (diameter < 1)


def test_concatenated_genes_follow_their_species_tree():
    alignment, species = comparisons._concatenation(0)
    assert alignment.codes.shape == (20, 4000)
    assert ph.robinson_foulds(ph.neighbor_joining(ph.pairwise_distances(alignment, "jc69")), species, True) < 0.4
