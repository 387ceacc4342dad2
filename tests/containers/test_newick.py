import re

import dendropy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skphylo import InputError, ParseError, Tree
from tests.fuzz.readers import check_newick
from tests.strategies import any_names, trees


@settings(max_examples=100)
@given(trees(any_names), st.lists(any_names | st.sampled_from(["12", "98.5/100", "1e3"]), max_size=3))
def test_a_round_trip_is_exact(tree, labels):
    labels = dict(zip(range(tree.n_taxa, tree.n_nodes), labels, strict=False))
    tree = Tree(tree.names, tree.parents, tree.lengths, tree.supports, labels)
    again = Tree.from_newick(tree.to_newick())
    assert [again.names[n] for n in again.preorder if n < tree.n_taxa] == [
        tree.names[n] for n in tree.preorder if n < tree.n_taxa
    ]
    assert [again.labels.get(n) for n in again.preorder] == [tree.labels.get(n) for n in tree.preorder]
    np.testing.assert_array_equal(again.lengths[again.preorder], tree.lengths[tree.preorder])
    np.testing.assert_array_equal(again.supports[again.preorder], tree.supports[tree.preorder])


@given(trees(min_tips=2))
def test_dendropy_reads_the_same_path_lengths(tree):
    options = {"preserve_underscores": True, "case_sensitive_taxon_labels": True}
    theirs = dendropy.Tree.get(data=tree.to_newick(), schema="newick", **options)
    paths, taxa = theirs.phylogenetic_distance_matrix(), {taxon.label: taxon for taxon in theirs.taxon_namespace}
    expected = [[paths(taxa[a], taxa[b]) for b in tree.names] for a in tree.names]
    np.testing.assert_allclose(tree.distances().values, expected)


def test_numbers_get_the_same_bits_as_from_float():
    random = np.random.default_rng(0)
    values = (random.random(20_000) * 10.0 ** random.integers(-12, 6, 20_000)).tolist()
    numbers = [format(value, form) for value in values for form in ("", ".6f", ".18f", ".17e")]
    numbers += ["9007199254740993", "9007199254740992.5", "-0.5", "+1", ".5", "5.", "1E-3", "1e+2", "-0", "1e-400"]
    tree = Tree.from_newick("(" + ",".join(f"t{tip}:{number}" for tip, number in enumerate(numbers)) + ");")
    assert tree.lengths[:-1].tobytes() == np.array([*map(float, numbers)]).tobytes()


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("\ufeff [&R] ( a : 1 ,\r\n b [x, (y); [z]] :2e0\t)\n;\n", "(a:1,b:2);"),
        ("(Homo sapiens ,O'Neill,\"a, b\",'it''s')", "('Homo sapiens','O''Neill','a, b','it''s');"),
        ("((a,b):1[98],c);", "((a,b)98:1,c);"),
        ("((a[&&NHX:S=x],b):1[&&NHX:S=y:B=90:D=N],c);", "((a,b)90:1,c);"),
        ("((a,b)[&height_95%_HPD={1,2},posterior=0.9]:1[&rate=2],c);", "((a,b)0.9:1,c);"),
        ("((a,b)[&prob=1.00e+00,prob_stddev=0.1],c);", "((a,b)1,c);"),
        ("(a:nan,b);", "(a,b);"),
    ],
)
def test_other_programs_ways_of_writing(text, clean):
    assert Tree.from_newick(text).to_newick() == clean


def test_labels_and_supports():
    tree = Tree.from_newick("((a,b)98.8/95,(c,d)Apes,(e,f)'14',(g,h)7);")
    clades = tree.parents[:8:2]
    assert [tree.labels.get(node) for node in clades] == ["98.8/95", "Apes", "14", None]
    np.testing.assert_array_equal(tree.supports[clades], [95, np.nan, np.nan, 7])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a,b", "line 1, column 5: the tree ends before"),
        ("((a,b);", "column 7: the tree ends before"),
        ("(a,b));", "column 6: ')' lies outside"),
        ("a,b;", "column 2: ',' lies outside"),
        ("(a,\n,b);", "line 2, column 1: a tip has no name"),
        ("(中,b:x);", "column 6: 'x' is no branch length"),
        ("(a:1 b:2);", "column 7: unexpected ':'"),
        ("(a:inf,b);", "'inf' is no branch length"),
        ("(a:,b);", "column 4: a branch length must follow"),
        ("(iso(1),b);", "column 5: unexpected '('"),
        ("(a,'b);", "column 4: this quote or comment is never closed"),
        ("(a,b[);", "column 5: this quote or comment is never closed"),
        ("(a,b,'a');", "column 6: the tip name 'a' is repeated"),
        ("(a,b)\n(a,b)", "line 2, column 1: unexpected '('"),
        ("hello", "column 1: expected a Newick tree"),
    ],
)
def test_errors_give_the_position(text, message):
    with pytest.raises(ParseError, match=re.escape(message)):
        Tree.from_newick(text)


@pytest.mark.parametrize(("text", "count"), [(" ", 0), ("(a,b);(a,b);", 2)])
def test_from_newick_wants_one_tree(text, count):
    with pytest.raises(InputError, match=f"found {count}"):
        Tree.from_newick(text)


@settings(max_examples=300)
@given(st.text("(),:;[]'\" \nab1.e-/é", max_size=20))
def test_any_text_is_a_tree_or_our_error(text):
    check_newick(text.encode())
