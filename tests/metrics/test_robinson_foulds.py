import dendropy
import numpy as np
import pytest
from dendropy.calculate import treecompare

from skphylo import InputError, Tree, pairwise_robinson_foulds, read_tree, robinson_foulds, weighted_robinson_foulds
from skphylo.metrics import SplitHasher, pairwise_weighted_robinson_foulds


def random_newicks(n_trees, n_tips, seed=0):
    """Trees with polytomies, rooted or not, that have some splits in common and some of their own."""
    rng, texts = np.random.default_rng(seed), []
    for _ in range(n_trees):
        clades = [f"t{tip}:{rng.random()}" for tip in np.argsort(np.arange(n_tips) + rng.normal(0, 0.7, n_tips))]
        while len(clades) > 1:
            size = min(rng.choice([2, 2, 2, 3]), len(clades))
            start = rng.integers(len(clades) - size + 1)
            clades[start : start + size] = [
                f"({','.join(rng.permutation(clades[start : start + size]))}):{rng.random()}"
            ]
        texts.append(clades[0].rpartition(":")[0] + ";")
    return texts


@pytest.mark.parametrize("n_tips", [4, 7, 90])
def test_distances_agree_with_dendropy(n_tips):
    texts = random_newicks(12, n_tips)
    theirs = dendropy.TreeList.get(data="".join(texts), schema="newick", rooting="force-unrooted")
    for i in range(11):
        pair, their_pair = texts[i : i + 2], theirs[i : i + 2]
        raw = treecompare.symmetric_difference(*their_pair)
        union = {
            split.split_bitmask for tree in their_pair for split in tree.encode_bipartitions() if not split.is_trivial()
        }
        assert robinson_foulds(*pair) == raw
        assert robinson_foulds(*pair, normalize=True) == pytest.approx(raw / (2 * (n_tips - 3)))
        assert robinson_foulds(*pair, normalize="union") == pytest.approx(raw / max(len(union), 1))
        assert weighted_robinson_foulds(*pair) == pytest.approx(
            treecompare.weighted_robinson_foulds_distance(*their_pair)
        )


def test_weighted_all_against_all_agrees_with_dendropy():
    texts = random_newicks(8, 30)
    theirs = dendropy.TreeList.get(data="".join(texts), schema="newick", rooting="force-unrooted")
    expected = [[treecompare.weighted_robinson_foulds_distance(a, b) for b in theirs] for a in theirs]
    np.testing.assert_allclose(pairwise_weighted_robinson_foulds(texts, n_jobs=2), expected, atol=1e-12)


@pytest.mark.parametrize("normalize", [False, True, "union"])
def test_all_against_all_equals_pair_by_pair(normalize):
    trees = [Tree.from_newick(text) for text in random_newicks(70, 60)]
    distances = pairwise_robinson_foulds(iter(trees), normalize, n_jobs=2)
    for row in (0, 63, 64, 69):
        assert distances[row].tolist() == [robinson_foulds(trees[row], tree, normalize) for tree in trees]
    np.testing.assert_array_equal(distances, distances.T)


def test_roots_are_ignored(cases):
    rooted, unrooted, other = (read_tree(cases / f"18_{name}.nwk") for name in ("rooted", "unrooted", "other"))
    assert (robinson_foulds(rooted, unrooted), robinson_foulds(rooted, other)) == (0, 4)
    assert weighted_robinson_foulds(rooted, unrooted) == 0
    assert isinstance(robinson_foulds(rooted, other), int)


@pytest.mark.parametrize("text", ["(((a,b)),((c,(d,e))));", "((((a,b),(c,(d,e)))));", "((((a),b),c),((e,d)));"])
def test_nodes_with_one_child_make_no_split(text):
    hashes, internal = SplitHasher("edcba")(Tree.from_newick(text))
    assert len(hashes[internal]) == 2
    assert robinson_foulds(text, "((a,b),c,(d,e));") == 0


@pytest.mark.parametrize("text", ["(a);", "(a,b);", "(a,b,c);", "(a,b,c,d);"])
@pytest.mark.parametrize("normalize", [False, True, "union"])
def test_trees_without_splits_are_at_distance_zero(text, normalize):
    assert robinson_foulds(text, text, normalize) == 0
    assert pairwise_robinson_foulds([text] * 2, normalize).tolist() == [[0, 0], [0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "((é,b c)0.9:1,d,(e,f));\n",
        "[&R] ((d,(f[x],e)name),('b c',é));",
        '\ufeff((é,"b c"),d,(e,f))',
        " ( ( é , b c ) , d , ( e , f ) ) ; [end]",
    ],
)
def test_text_is_compared_as_the_tree_that_it_stands_for(text):
    trees = [Tree.from_newick(other) for other in ("(('b c',é),d,(e,f));", "(('b c',d),é,(e,f));")]
    assert pairwise_robinson_foulds([*trees, text])[2].tolist() == [0, 2, 0]


@pytest.mark.parametrize(
    "text", ["((a,b),c,d", "((a,b),c,d);(a,b,c,d);", "((a,b),c,c);", "((a,b),c,d,d);", "", "x.nwk"]
)
def test_faulty_text_is_refused_wherever_it_comes(text):
    with pytest.raises(InputError):
        robinson_foulds("((a,b),c,d);", text)


def test_a_deep_ladder(cases):
    ladder = read_tree(cases / "20_ladder_3000.nwk")
    names = list(ladder.names)
    names[1000], names[1010] = names[1010], names[1000]
    assert robinson_foulds(ladder, Tree(names, ladder.parents)) == 20


def test_bad_input_is_named():
    with pytest.raises(InputError, match="only the first has 'c'; only the other has 'x', 'y'"):
        robinson_foulds("(a,b,c);", "(a,b,x,y);")
    with pytest.raises(InputError, match="only the other has 'x y'"):
        robinson_foulds("((a,b),c,d);", "((a,b),(c,'x y'),d);")
    with pytest.raises(InputError, match=r"only the first has 'c'\. Prune"):
        pairwise_robinson_foulds(["(a,b,c);", "(a,b);"])
    with pytest.raises(InputError, match="needs a length on every edge"):
        weighted_robinson_foulds("(a:1,b:1,c:1);", "(a,b,c);")
    with pytest.raises(InputError, match="False, True or 'union'"):
        robinson_foulds("(a,b,c);", "(a,b,c);", "max")
    with pytest.raises(InputError, match="no trees"):
        pairwise_robinson_foulds([])
