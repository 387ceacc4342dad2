"""Faults that users report of other tools, through each way from an alignment to a tree."""

import pickle
import warnings
from functools import partial

import numpy as np
import pytest
from sklearn.base import clone

import skphylo as ph
from skphylo.distances import MAX_DISTANCE
from tests.strategies import by_split


@pytest.fixture(params=["jc69", "neural"])
def distance(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["unrefined", "refined"])
def infer(distance, request):
    return partial(ph.infer_tree, distance=distance, refine=request.param)


@pytest.fixture
def read(cases):
    return lambda name: ph.read_alignment(next(cases.glob(f"{name}*.fa")))


def warned(function, *arguments):
    with warnings.catch_warnings(record=True, action="always", category=ph.DataWarning) as caught:
        return function(*arguments), [str(w.message) for w in caught if w.category is ph.DataWarning]


def is_sound(tree, alignment):
    return set(tree.names) == set(alignment.names) and tree.has_lengths and (tree.lengths[:-1] >= 0).all()


def test_the_control_gives_no_warning(read, infer):
    tree, messages = warned(infer, read("00"))
    assert is_sound(tree, read("00"))
    assert not messages


def test_saturation_gives_a_finite_distance_a_tree_and_one_warning(read, distance, infer):
    alignment = read("01")
    assert warned(ph.pairwise_distances, alignment, distance)[0].values.max() <= MAX_DISTANCE
    tree, [message] = warned(infer, alignment)
    assert is_sound(tree, alignment)
    assert "saturated" in message
    assert message[0].isdigit()
    assert sum(repr(name) in message for name in alignment.names) == 2


def test_a_pair_without_overlap_is_estimated_through_the_others(read, distance, infer):
    alignment = read("02")
    known = (alignment.codes != alignment.alphabet.missing).astype(int)
    apart = known @ known.T == 0
    values = warned(ph.pairwise_distances, alignment, distance)[0].values
    assert 0 < values[apart].min() <= 2 * values[~apart].max()
    tree, [message] = warned(infer, alignment)
    assert is_sound(tree, alignment)
    assert "shared site" in message


def test_nan_is_named_by_its_pair(cases):
    with pytest.raises(ph.InputError, match="from 'a' to 'c' is nan"):
        ph.read_distances(cases / "03_nan.dist")


def test_a_tiny_edge_survives_writing(cases):
    tree = ph.Tree.from_newick(ph.neighbor_joining(ph.read_distances(cases / "04_scientific.dist")).to_newick())
    [(length,)] = by_split(tree, tree.lengths).values()
    assert (ph.robinson_foulds(tree, "((a,b),c,d);"), length) == (0, pytest.approx(5e-7, abs=1e-15))


def test_a_negative_length_comes_only_on_request(cases):
    matrix = ph.read_distances(cases / "05_negative_branch.dist")
    assert np.nanmin(ph.neighbor_joining(matrix).lengths) == 0
    assert ph.neighbor_joining(matrix, allow_negative=True).lengths[0] == pytest.approx(-0.15)


def test_copies_are_kept_at_distance_zero_without_support(read, distance, infer):
    alignment = read("06")
    same = np.equal.outer(alignment.sequences, alignment.sequences)
    copies = {name for name, row in zip(alignment.names, same, strict=True) if row.sum() > 1}
    assert len(copies) > 2
    np.testing.assert_array_equal(ph.pairwise_distances(alignment, distance).values == 0, same)
    for tree in (infer(alignment), ph.bootstrap(alignment, infer, 3, random_state=0)):
        assert not tree.distances().reorder(alignment.names).values[same].any()
        among = [values for side, values in by_split(tree, tree.supports).items() if copies & side and copies - side]
        assert among
        assert not any(support > 0 for values in among for support in values)


def test_one_two_and_three_taxa_give_the_trivial_tree(cases, read, infer):
    assert ph.neighbor_joining(ph.read_distances(cases / "07_one_taxon.dist")).names == ("only",)
    for alignment in (read("00").take([0]), read("07"), read("00").take([0, 2, 4]), ph.Alignment("abcd", ["AC"] * 4)):
        assert is_sound(ph.Tree.from_newick(infer(alignment).to_newick()), alignment)
    assert infer(read("07")).distances().values[0, 1] > 0


def test_first_words_that_collide_give_whole_headers(read):
    assert read("08").names[:3] == ("Quercus robur", "Quercus ilex", "Fagus sylvatica")


def test_newick_characters_survive(read, infer):
    names = {"iso(1)", "iso(2)", "chr3:10-34", "O'Neill,x", "s[5];z"}
    assert set(ph.Tree.from_newick(infer(read("09")).to_newick()).names) == names


def test_case_gap_columns_u_and_kinds_of_missing_data_change_nothing(read, distance, infer):
    base = read("00")
    rna = ph.Alignment(base.names, [row.replace("T", "U") for row in base.sequences])
    for one, other in ((read("10"), base), (read("23"), base), (rna, base), (read("12_dot"), read("12_same"))):
        assert ph.pairwise_distances(one, distance) == ph.pairwise_distances(other, distance)
        assert infer(one) == infer(other)


def test_a_compatible_code_is_no_mismatch(read, distance, infer):
    alignment = read("13")
    masks = alignment.alphabet.masks[alignment.codes]
    compatible = (masks[:, None] & masks).all(axis=2)
    assert compatible.sum() > alignment.n_taxa
    assert not ph.pairwise_distances(alignment, distance).values[compatible].any()
    assert is_sound(infer(alignment), alignment)


def test_snps_with_many_codes_are_dna_unless_overridden(cases, read, infer):
    assert read("14").alphabet.name == "dna"
    assert ph.read_alignment(cases / "14_snp_iupac.fa", alphabet="protein").alphabet.name == "protein"
    assert is_sound(warned(infer, read("14"))[0], read("14"))


def test_stops_and_rare_amino_acids_are_missing_or_ambiguous(read, distance, infer):
    alignment, distance = read("15"), distance.replace("jc69", "lg")
    dashed = [row.translate(str.maketrans("*UOX", "----")) for row in alignment.sequences]
    assert ph.pairwise_distances(alignment, distance) == (
        ph.pairwise_distances(ph.Alignment(alignment.names, dashed), distance)
    )
    assert is_sound(infer(alignment, distance=distance), alignment)


def test_ragged_sequences_must_be_aligned_first(read):
    with pytest.raises(ph.InputError, match=r"'\w+' has \d+ sites, but others have 24: .* aligned first"):
        read("16")


def test_an_empty_row_is_never_placed(read, infer):
    alignment, [message] = warned(read, "17")
    assert "'blank'" in message
    assert alignment == read("00")
    tree, [message] = warned(infer, ph.Alignment([*alignment.names, "blank"], [*alignment.sequences, "N" * 24]))
    assert is_sound(tree, alignment)


def test_rf_is_unrooted_and_lists_different_tips(cases):
    rooted, unrooted, other = (ph.read_tree(cases / f"18_{name}.nwk") for name in ("rooted", "unrooted", "other"))
    assert (ph.robinson_foulds(rooted, unrooted), ph.robinson_foulds(rooted, other)) == (0, 4)
    with pytest.raises(ph.InputError, match=r"'t'.*'x'"):
        ph.robinson_foulds(rooted, "(p,q,(r,(s,x)));")


def test_underscores_and_digits_stay(cases, read, infer):
    tree = ph.read_tree(cases / "19_underscores.nwk")
    assert tree.names == read("19").names == ("Poa_annua", "Poa_alpina", "Zea_mays", "Zea_nana", "007")
    assert set(ph.Tree.from_newick(infer(read("19")).to_newick()).names) == set(tree.names)


def test_a_ladder_of_3000_tips_needs_no_recursion(cases, tmp_path):
    ladder = ph.read_tree(cases / "20_ladder_3000.nwk")
    ph.write_trees(ladder, tmp_path / "ladder.nex")
    assert ph.read_tree(tmp_path / "ladder.nex") == pickle.loads(pickle.dumps(ladder)) == ladder
    assert clone(ladder, safe=False) == ladder
    for edited in (ph.ladderize(ladder), ph.root_at_outgroup(ladder, ladder.names[1500]), ph.consensus([ladder] * 2)):
        assert ph.robinson_foulds(edited, ladder) == 0
