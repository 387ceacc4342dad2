from itertools import pairwise
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

import skphylo as ph
from tests.strategies import random_tree

NAMES = ["=1+1", "$x$", "<b>", "../a", r"$\nonsense{$", "&amp;"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def texts_in(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_names_stay_text_in_every_picture_and_in_a_notebook(tmp_path):
    tree = random_tree(NAMES, np.random.default_rng(0))
    assert set(NAMES) <= set(texts_in(tree._repr_svg_()))
    for ax in (ph.plot_tree(tree), ph.plot_distances(tree.distances()), ph.plot_comparison(tree, tree)):
        ph.save_figure(ax, tmp_path / "picture.svg")
        assert set(NAMES) <= set(texts_in((tmp_path / "picture.svg").read_text()))


def test_a_control_character_does_not_break_the_notebook():
    assert r"a\x01" in texts_in(ph.Tree(["a\x01", "b"], [2, 2, -1])._repr_svg_())


def test_500_names_are_in_full_size_inside_the_figure_and_apart():
    ax = ph.plot_tree(random_tree([f"Genus species {n}" for n in range(500)], np.random.default_rng(0)), supports=False)
    names = ax.texts[:500]
    boxes = sorted((name.get_window_extent() for name in names), key=lambda box: box.y0)
    assert min(name.get_size() for name in names) > 7.5
    assert all(below.y1 <= above.y0 for below, above in pairwise(boxes))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in (box.p0, box.p1))


def test_tips_supports_and_the_scale_bar_are_where_they_belong():
    ax = Figure().add_subplot()
    assert ph.plot_tree("((a:1,b:7)0.95:1,c:2);", ax, colors={"c": "red"}) is ax
    places = {text.get_text(): text.get_position() for text in ax.texts}
    assert [places[key] for key in ("a", "b", "c", "0.95")] == [(2, 0), (8, 1), (2, 2), (1, 0.5)]
    assert (ax.lines[1].get_xdata().tolist(), ax.texts[-1].get_text()) == ([0, 2], "2")


@pytest.mark.parametrize("newick", ["a;", "(a,b);", "(a:0,b:0,c:0);", "((a:-1,b:1):1,c:1);"])
def test_odd_trees_are_drawn(newick):
    for ax in (ph.plot_tree(newick), ph.plot_comparison(newick, newick)):
        assert {text.get_text() for text in ax.texts} >= set(ph.Tree.from_newick(newick).names)


def test_a_ladder_of_3000_tips_is_drawn(cases):
    ladder = ph.read_tree(cases / "20_ladder_3000.nwk")
    assert np.isfinite(ph.plot_tree(ladder, Figure().add_subplot()).lines[0].get_ydata()).sum() == 3 * (
        ladder.n_nodes - 1
    )
    assert ladder._repr_svg_() is None


def test_the_heat_map_follows_the_tree():
    matrix = ph.Tree.from_newick("((a:1,b:1):1,c:3);").distances()
    assert ph.plot_distances(matrix, "(b,(x,(c,a)));").images[0].get_array().tolist() == [
        [0, 5, 2],
        [5, 0, 5],
        [2, 5, 0],
    ]
    with pytest.raises(ph.InputError, match="lacks these taxa of the matrix: 'c'"):
        ph.plot_distances(matrix, "(a,b);")


def test_a_comparison_marks_just_the_edges_that_differ():
    left, right, _ = ph.plot_comparison("(((a,b),c),((d,e),f));", "(f,(d,e),(b,(a,c)));").collections
    assert (len(left.get_segments()), len(right.get_segments())) == (1, 1)
    tree = random_tree(20, np.random.default_rng(1), polytomies=0)
    left, right, links = ph.plot_comparison(tree, ph.root_at_outgroup(tree, "t3")).collections
    assert not left.get_segments() + right.get_segments()
    assert all(start[1] == end[1] for start, end in links.get_segments())


def test_training_curves():
    history = [{"epoch": 1, "train_loss": 0.9, "valid_rf": 0.3, "dur": 9}, {"epoch": 2, "train_loss": 0.7}]
    loss, rf = ph.plot_training(history).figure.axes
    assert [line.get_xydata().tolist() for line in (*loss.lines, *rf.lines)] == [[[1, 0.9], [2, 0.7]], [[1, 0.3]]]
    with pytest.raises(ph.InputError, match="fit the estimator first"):
        ph.plot_training(object())
