import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import skphylo as ph
from skphylo.geometry import coordinate_names
from tests.geometry.spaces import KITE, SPACES

NEWICK = "(((a:1,b:2):1,c:1.5):0.5,((d:1,absent:1):1,e:3):2);"
TRAITS = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 3)), list("abcde"), ["mass", "tail", "$ear$"])


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def pca():
    return ph.PhylogeneticPCA(NEWICK).fit(TRAITS)


def test_scree(pca, ax):
    assert ph.plot_scree(pca, ax=ax) is ax
    assert_allclose([bar.get_height() for bar in ax.patches], 100 * pca.explained_variance_ratio_)


def test_biplot_arrows_are_the_strongest_loadings(pca, ax):
    ph.plot_biplot(pca, (0, 2), n_arrows=2, ax=ax)
    loadings = pd.DataFrame(pca.loadings_[:, [0, 2]], TRAITS.columns)
    scores = pca.transform(TRAITS)[:, [0, 2]]
    assert_allclose(ax.collections[0].get_offsets(), scores)
    assert {text.get_text() for text in ax.texts} == set((loadings**2).sum(axis=1).nlargest(2).index)
    for text in ax.texts:
        assert_allclose(text.xy, np.abs(scores).max() * loadings.loc[text.get_text()])


def test_phylomorphospace_joins_the_fitted_tips_to_the_root(pca, ax):
    ph.plot_phylomorphospace(pca, groups={"a": "_$x$", "b": "_$x$"}, ax=ax)
    edges, first, rest, root = ax.collections
    assert len(edges.get_segments()) == 9
    assert_allclose([*first.get_offsets(), *rest.get_offsets()], pca.transform(TRAITS)[:, :2])
    assert_allclose(root.get_offsets(), 0, atol=1e-12)
    assert [(text.get_text(), text.get_parse_math()) for text in ax.get_legend().texts] == [
        ("_$x$", False),
        ("other", False),
    ]


def test_the_sphere_is_seen_from_above_the_root(ax):
    sphere = SPACES["sphere"].manifold
    points = sphere.projection(TRAITS.to_numpy() + np.array([3, 0, 1]))
    pca = ph.TangentPhylogeneticPCA(NEWICK, manifold=sphere).fit(points, taxa=TRAITS.index)
    (tips,) = (artist for artist in ph.plot_tree_on_sphere(pca, ax=ax).collections if artist.get_label() == "tips")
    assert_allclose(np.linalg.norm(tips.get_offsets(), axis=1), np.sin(sphere.metric.dist(points, pca.root_)))


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("tangent", [False, True])
def test_shapes_span_the_fitted_scores(dim, tangent, ax):
    flat = KITE[:, :dim] * [1, 1, 0][:dim]
    shapes = flat * np.linspace(1, 1.2, 5)[:, None, None]
    if tangent:
        pca = ph.TangentPhylogeneticPCA(NEWICK, manifold=ph.LandmarkManifold(4, dim, 0.01)).fit(
            shapes, taxa=TRAITS.index
        )
    else:
        pca = ph.PhylogeneticPCA(NEWICK).fit(
            pd.DataFrame(shapes.reshape(5, -1), TRAITS.index, coordinate_names(4, dim))
        )
    _, _, _, low, _, high, _ = ph.plot_shapes(pca, links=[(0, 1, 2)], ax=ax).collections
    assert_allclose(
        [np.linalg.norm(dots.get_offsets()) for dots in (low, high)], np.linalg.norm(flat) * np.array([1, 1.2])
    )


def test_pictures_that_do_not_fit_the_pca_are_refused(pca, ax):
    with pytest.raises(ph.InputError, match="fitted with a tree"):
        ph.plot_phylomorphospace(ph.PhylogeneticPCA().fit(TRAITS), ax=ax)
    with pytest.raises(ph.InputError, match="no component 3"):
        ph.plot_biplot(pca, (0, 3), ax=ax)
    with pytest.raises(ph.InputError, match="Hypersphere"):
        ph.plot_tree_on_sphere(pca, ax=ax)
    with pytest.raises(ph.InputError, match="expected shapes"):
        ph.plot_shapes(pca, ax=ax)
