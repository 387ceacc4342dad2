import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skphylo import InputError, Tree, species_means
from skphylo.comparative import find_tips, match_taxa

names = st.text("ab中", max_size=4)


@given(st.lists(names, min_size=1, max_size=60, unique=True), st.lists(names, max_size=60))
def test_finds_what_a_dict_finds(known, wanted):
    star = Tree(known, [len(known)] * len(known) + [-1])
    assert find_tips(star, wanted).tolist() == [known.index(name) if name in known else -1 for name in wanted]


def test_blanks_and_underscores_match_both_ways():
    tree = Tree.from_newick("(Canis_lupus,'Felis catus',007);")
    assert match_taxa(tree, ["007", "Felis_catus", "Canis lupus"]).tolist() == [2, 1, 0]


def test_accents_match_however_they_are_encoded():
    assert match_taxa(Tree.from_newick("(a,Iso\u00ebtes);"), ["Isoe\u0308tes"]).tolist() == [1]


def test_an_exact_name_wins_and_an_ambiguous_one_is_refused():
    tree = Tree.from_newick("('a b_c','a_b c',d);")
    assert match_taxa(tree, ["a_b c", "a b_c"]).tolist() == [1, 0]
    with pytest.raises(InputError, match="lacks 1 of the 1 taxa: 'a b c'"):
        match_taxa(tree, ["a b c"])


def test_absent_names_come_with_their_nearest_matches():
    tree = Tree.from_newick("(Canis_lupus,Felis_catus,Lynx_lynx);")
    with pytest.raises(InputError, match=r"'Canis lupis' \(nearest: 'Canis_lupus'\), 'Gorilla'$"):
        match_taxa(tree, ["Canis lupis", "Lynx_lynx", "Gorilla"])


def test_two_rows_for_one_tip_are_refused():
    with pytest.raises(InputError, match="more than one row for 'a_b'"):
        match_taxa(Tree.from_newick("(a_b,c);"), ["a_b", "c", "a b"])


SPECIMENS = pd.DataFrame({"mass": [30, 4, 6], "tail": [5, np.nan, 3]}, ["s1", "s2", "s3"])


@pytest.mark.parametrize(
    "species",
    [
        ["wolf", "fox", "fox"],
        {"s3": "fox", "s2": "fox", "s1": "wolf", "s4": "cat"},
        pd.Series(["fox", "fox", "wolf", "fox"], ["s3", "s2", "s1", "s3"]),
    ],
)
def test_means_per_species(species):
    means = species_means(SPECIMENS, species)
    assert (means.index.tolist(), means.to_numpy().tolist()) == (["wolf", "fox"], [[30, 5], [5, 3]])


@pytest.mark.parametrize(
    ("species", "message"),
    [
        ({"s1": "wolf", "s2": "fox"}, "no species is given for the specimen 's3'"),
        (["wolf"], "3 specimens, but 1 names"),
        (pd.Series(["a", "a", "a", "b"], ["s1", "s2", "s3", "s3"]), "more than one species .* 's3'"),
    ],
)
def test_no_specimen_is_lost_or_misplaced(species, message):
    with pytest.raises(InputError, match=message):
        species_means(SPECIMENS, species)
