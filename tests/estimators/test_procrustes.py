import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import pdist
from scipy.stats import special_ortho_group
from sklearn.pipeline import make_pipeline

import skphylo as ph
from skphylo import InputError, Procrustes
from skphylo.geometry import as_shapes, coordinate_names


def specimens(dim):
    rng = np.random.default_rng(0)
    return rng.normal(size=(6, dim)) + rng.normal(0, 0.1, (5, 6, dim))


@pytest.mark.parametrize("dim", [2, 3])
def test_position_size_orientation_and_order_are_irrelevant(dim):
    shapes, sizes = specimens(dim), np.arange(1, 6)[:, None, None]
    moved = sizes * shapes @ special_ortho_group.rvs(dim, 5, random_state=0) - 7 * sizes
    aligned = Procrustes().fit_transform(shapes)
    assert_allclose(pdist(Procrustes().fit_transform(moved)), pdist(aligned))
    assert_allclose(Procrustes().fit_transform(shapes[::-1])[::-1], aligned, atol=1e-12)
    assert_allclose(np.linalg.norm(aligned, axis=1), 1)


@pytest.mark.parametrize("scale", [True, False])
def test_no_turn_brings_a_shape_nearer_to_the_mean(scale):
    model = Procrustes(scale=scale)
    aligned = model.fit_transform(specimens(3)).reshape(5, 6, 3)
    assert_allclose(aligned.mean(axis=0), model.mean_shape_, atol=1e-12)
    for shape in aligned:
        assert_allclose(orthogonal_procrustes(shape, model.mean_shape_)[0], np.eye(3), atol=1e-12)


def test_a_mirror_image_differs_unless_reflection_is_allowed():
    pair = [specimens(3)[0], specimens(3)[0] * [1, 1, -1]]
    assert pdist(Procrustes().fit_transform(pair))[0] > 0.1
    assert pdist(Procrustes(reflect=True).fit_transform(pair))[0] < 1e-12


@pytest.mark.parametrize(
    "pattern", ["{axis}{n}", "{AXIS}.{n}", "{n}.{AXIS}", "LM{n}{axis}", "{word}_{axis}", "Coord_{AXIS}{n}"]
)
def test_columns_are_found_by_name_in_any_order(pattern):
    shapes, words = specimens(2), ["chin", "apex", "tip", "notch", "eye", "body"]
    columns = {
        pattern.format(axis=axis, AXIS=axis.upper(), n=n + 1, word=words[n]): shapes[:, n, "xy".index(axis)]
        for axis in "yx"
        for n in range(6)
    }
    assert_allclose(as_shapes(pd.DataFrame({"sex": "f", "body_size": 3.0, **columns})), shapes)


def test_feeds_a_pca_in_a_pipeline():
    tree, rows = "(((a:1,b:2):1,c:1):1,(d:1,e:3):2);", pd.DataFrame(specimens(2).reshape(5, -1), list("abcde"))
    model = make_pipeline(Procrustes(2), ph.PhylogeneticPCA(tree, 2)).set_output(transform="pandas")
    assert list(model.fit_transform(rows).index) == list("abcde")
    assert list(model[-1].feature_names_in_) == coordinate_names(6, 2)


def test_bad_shapes_are_named():
    rows = pd.DataFrame(specimens(2).reshape(5, -1), list("abcde"), coordinate_names(6, 2))
    with pytest.raises(InputError, match="landmark 2 of 'c' is missing"):
        Procrustes().fit(rows.assign(y2=[1, 1, np.nan, 1, 1]))
    with pytest.raises(InputError, match="all landmarks of 'b' lie at one point"):
        Procrustes().fit(rows.mul([1, 0, 1, 1, 1], axis=0))
    with pytest.raises(InputError, match="set ambient_dim"):
        Procrustes().fit(rows.to_numpy())
    with pytest.raises(InputError, match="has 6 landmarks, but these have 5"):
        Procrustes().fit(rows).transform(rows.iloc[:, :10])


@pytest.mark.shared
def test_raw_jaws_give_the_reference_means(shared):
    folder = shared / "data/traits/carnivora_jaws3d"
    species, expected = ph.read_table(folder / "specimens.csv")["species"], ph.read_table(folder / "traits.csv")
    jaws = ph.read_tps(folder / "specimens.tps").loc[species.index[species.isin(expected.index)]]
    means = ph.species_means(Procrustes().set_output(transform="pandas").fit_transform(jaws), species)
    assert_allclose(pdist(means.loc[expected.index]), pdist(expected), atol=1e-12)
