import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

import skphylo as ph
from skphylo.cli import main, pca

DATA = Path(__file__).parents[2] / "examples/data"
TREE, TRAITS = ph.read_tree(DATA / "traits.nwk"), ph.read_table(DATA / "traits.csv")


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_examples(tmp_path, monkeypatch):
    for name in ("traits.nwk", "traits.csv", "jaws.tps", "jaws_species.csv"):
        shutil.copy(DATA / name, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scores(monkeypatch):
    """Run the command for its scores, with a blank picture, which is quicker."""
    from matplotlib.figure import Figure

    monkeypatch.setattr(pca, "_picture", lambda *_: Figure((1, 1)))

    def run(*arguments, tree="traits.nwk"):
        assert main(["pca", tree, *arguments, "-o", "out"]) == 0
        return ph.read_table("out/scores.csv")

    return run


def test_writes_what_the_estimator_gives(capsys):
    assert main(["pca", "traits.nwk", "traits.csv", "--lambda", "ml", "--correlation", "--components", "3"]) == 0
    model = ph.PhylogeneticPCA(TREE, 3, pagel_lambda="ml", mode="correlation").fit(TRAITS)
    tables = {path.stem: ph.read_table(path) for path in Path("traits_pca").glob("*.csv")}
    assert_allclose(tables["scores"].loc[TRAITS.index], model.transform(TRAITS))
    assert_allclose(tables["loadings"].loc[TRAITS.columns], model.loadings_)
    assert_allclose(tables["variance"]["variance"], model.explained_variance_)
    labelled = ph.read_tree("traits_pca/ancestors.nwk")
    states = model.set_params(tree=labelled).fit(TRAITS).ancestral_states()
    assert_allclose(tables["ancestors"].loc[list(labelled.labels.values())], states[list(labelled.labels)], atol=1e-6)
    assert Path("traits_pca/pca.png").read_bytes().startswith(b"\x89PNG")
    assert f"lambda {model.pagel_lambda_:.4g}" in capsys.readouterr().err


def test_landmarks_from_tps_or_from_a_table(scores):
    jaws, species = ph.read_tps("jaws.tps"), ph.read_table("jaws_species.csv")["species"]
    means = ph.species_means(ph.Procrustes().set_output(transform="pandas").fit_transform(jaws), species)
    expected = ph.PhylogeneticPCA(TREE, 3).fit_transform(means)
    shutil.copy("jaws.tps", "jaws.txt")
    assert_allclose(scores("jaws.txt", "--species", "jaws_species.csv", "--components", "3"), expected, atol=1e-12)
    ph.write_table(species.reset_index().set_index("species"), "swapped.csv")
    assert_allclose(scores("jaws.tps", "--species", "swapped.csv", "--components", "3"), expected, atol=1e-12)
    ph.write_table(jaws[sorted(jaws)].assign(taxon=species, sex="f", size=1.5), "jaws.csv")
    assert_allclose(scores("jaws.csv", "--species", "taxon", "--components", "3"), expected, atol=1e-12)
    assert scores("jaws.csv", "--species", "taxon", "--kind", "traits").shape[1] == 29


def test_a_specimen_that_lacks_a_landmark_is_left_out_before_alignment(scores):
    jaws = ph.read_tps("jaws.tps").assign(taxon=ph.read_table("jaws_species.csv")["species"])
    ph.write_table(jaws[1:], "fewer.csv")
    jaws.iloc[0, 3] = np.nan
    ph.write_table(jaws, "gap.csv")
    assert main(["pca", "traits.nwk", "gap.csv", "--species", "taxon"]) == 1
    assert scores("gap.csv", "--species", "taxon", "--drop-missing").equals(scores("fewer.csv", "--species", "taxon"))


def test_lddmm_with_its_picture():
    assert main(["pca", "traits.nwk", "jaws.tps", "--species", "jaws_species.csv", "--lddmm", "--plot", "a.svg"]) == 0
    assert ph.read_table("jaws_pca/scores.csv").shape == (40, 28)
    assert "PC2" in Path("a.svg").read_text()


def test_rows_are_left_out_only_on_request(scores, capsys):
    table = TRAITS.rename({"sp01": "spo1"})
    table.loc["sp02", "tail"] = np.nan
    ph.write_table(table, "gaps.csv")
    assert main(["pca", "traits.nwk", "gaps.csv", "--drop-unmatched"]) == 1
    assert "row 'sp02', column 'tail' is missing" in capsys.readouterr().err
    assert main(["pca", "traits.nwk", "gaps.csv", "--drop-missing"]) == 1
    assert "'spo1' (nearest: " in capsys.readouterr().err
    assert not Path("gaps_pca").exists()
    assert list(scores("gaps.csv", "--drop-missing", "--drop-unmatched").index) == list(TRAITS.index[2:])


def test_two_spellings_are_one_species_and_an_unrooted_tree_is_reported(scores, capsys):
    Path("tree.nwk").write_text("(a_a:1,b:1,(c:1,d:1):3);")
    Path("t.csv").write_text("name,mass\na a,1\na_a,3\nb,2\nc,6\nd,6\n")
    assert scores("t.csv", tree="tree.nwk")["PC1"].to_dict() == pytest.approx({"a a": -2, "b": -2, "c": 2, "d": 2})
    assert "midpoint" in capsys.readouterr().err


def test_awkward_names_stay_text():
    names = ["=1+1", "$x$", "<b>", "../a"]
    ph.write_trees(ph.Tree(names, [4, 4, 5, 5, 6, 6, -1], np.ones(7)), "odd.nwk")
    Path("odd.csv").write_text("name,=A1,$\\bad$\n=1+1,0,0\n$x$,0,5\n<b>,9,0\n../a,9,6\n")
    assert main(["pca", "odd.nwk", "odd.csv", "--plot", "odd.svg"]) == 0
    drawn = {element.text for element in ElementTree.parse("odd.svg").iter("{http://www.w3.org/2000/svg}text")}
    assert drawn >= {*names, "=A1", "$\\bad$"}
    assert list(ph.read_table("odd_pca/scores.csv").index) == names
    for path in Path("odd_pca").glob("*.csv"):
        assert not any(cell.startswith("=") for cell in path.read_text().replace("\n", ",").split(","))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["scores.csv", "-o", "."], "this is an input"),
        (["traits.csv", "--plot", "a.doc"], "must end in"),
        (["traits.csv", "--lddmm"], "three or more landmarks"),
        (["traits.csv", "--species", "genus"], "neither a file nor a column"),
        (["traits.csv", "--components", "7"], "these data have 6"),
        (["jaws_species.csv"], "'species' holds text"),
        (["jaws.tps"], "the tree lacks 80 of the 80 taxa"),
        (["jaws.tps", "--drop-unmatched"], "two or more species"),
        (["jaws.tps", "--species", "traits.csv"], "traits.csv: expected the specimens in the first column"),
        (["jaws.tps", "--species", "jaws_species.csv", "--lddmm", "--correlation"], "exclude each other"),
    ],
)
def test_mistakes_get_a_message(arguments, message, capsys):
    shutil.copy("traits.csv", "scores.csv")
    assert main(["pca", "traits.nwk", *arguments]) == 1
    assert message in capsys.readouterr().err
