import json
import lzma

import pytest

import skphylo as ph
from skphylo.cli import main
from skphylo.networks import read_tensors
from skphylo.training import follow_recipe

RECIPE = """
[small]
options = { width = 8, depth = 1 }
max_epochs = 2
epoch_size = 8
data = [
    { model = "hky", n_taxa = [5, 7], n_sites = 80 },
    { file = "real.jsonl.xz", alphabet = "dna", held_out = 0.3, n_taxa = [5, 6] },
]

[judge]
architecture = "chooser"
networks = ["small"]
stages = [6, 6]
data = [{ model = "gtr", n_taxa = 8, n_sites = 100 }]
"""


def test_a_recipe_rebuilds_the_same_usable_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    alignments, trees = ph.make_alignments(8, n_taxa=8, n_sites=100, diameter=1, random_state=0)
    with lzma.open("real.jsonl.xz", "wt") as file:
        for number, (a, tree) in enumerate(zip(alignments, trees, strict=True)):
            record = {"id": f"{number}_1", "names": a.names, "sequences": a.sequences, "tree": tree.to_newick()}
            print(json.dumps(record), file=file)
    (tmp_path / "recipe.toml").write_text(RECIPE)
    for folder in ("first", "second"):
        assert main(["train", "recipe.toml", "-o", folder]) == 0
    for name in ("small.safetensors", "judge.safetensors"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()
    assert read_tensors("first/judge.safetensors")[0]["choice.weight"].any()
    assert ph.pairwise_distances(alignments[0], weights="first/small.safetensors") != ph.pairwise_distances(
        alignments[0]
    )


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("[a", "line 1|end of document"),
        ("", "no table"),
        ("[a]\nlr = 1", "a.data"),
        ('[a]\nrate = 1\ndata = [{ model = "jc" }]', "'rate'"),
        ("[a]\ndata = [{ taxa = 5 }]", "taxa"),
    ],
)
def test_a_bad_recipe_names_its_fault(recipe, cause, tmp_path):
    (tmp_path / "recipe.toml").write_text(recipe)
    with pytest.raises(ph.InputError, match=cause):
        list(follow_recipe(tmp_path / "recipe.toml", tmp_path / "out"))
