import io

import dendropy
import pandas as pd
import pytest
import skbio
from Bio import Align, AlignIO, Phylo, SeqIO
from Bio.Phylo import TreeConstruction
from hypothesis import given

from skphylo import Alignment, DistanceMatrix, InputError, Tree, read_tree
from skphylo.io import as_alignment, as_distance_matrix, as_tree, as_trees, to_dendropy
from tests.strategies import phrases, trees

FASTA, NEWICK = ">a\nAC-T\n>b\nACGA\n", "((a:1,b:2)90:1,(c:1,d:1)Apes:2,e:1);"


def test_alignments():
    others = [
        AlignIO.read(io.StringIO(FASTA), "fasta"),
        Align.read(io.StringIO(FASTA), "fasta"),
        SeqIO.parse(io.StringIO(FASTA), "fasta"),
        SeqIO.to_dict(SeqIO.parse(io.StringIO(FASTA), "fasta")),
        dendropy.DnaCharacterMatrix.get(data=FASTA, schema="fasta"),
        skbio.TabularMSA.read(io.StringIO(FASTA), constructor=skbio.DNA),
        skbio.TabularMSA([skbio.DNA("AC-T"), skbio.DNA("ACGA")], index=["a", "b"]),
    ]
    assert [as_alignment(other) for other in others] == [Alignment("ab", ["AC-T", "ACGA"])] * len(others)


def test_trees():
    others = [
        NEWICK,
        dendropy.Tree.get(data=NEWICK, schema="newick"),
        Phylo.read(io.StringIO(NEWICK), "newick"),
        skbio.TreeNode.read([NEWICK]),
    ]
    assert [as_trees(other) for other in others] == [[Tree.from_newick(NEWICK)]] * len(others)
    assert len(as_trees(dendropy.TreeList.get(data=NEWICK * 2, schema="newick"))) == 2


def test_distance_matrices():
    values = [[0, 3, 3], [3, 0, 4], [3, 4, 0]]
    others = [
        skbio.DistanceMatrix(values, ["a", "b", "c"]),
        TreeConstruction.DistanceMatrix(["a", "b", "c"], [[0], [3, 0], [3, 4, 0]]),
        dendropy.Tree.get(data="(a:1,b:2,c:2);", schema="newick").phylogenetic_distance_matrix(),
        pd.DataFrame(values, list("abc"), list("abc"))[list("cab")],
    ]
    assert [as_distance_matrix(other) for other in others] == [DistanceMatrix("abc", values)] * len(others)


@given(trees(phrases))
def test_a_tree_comes_back_from_dendropy(tree):
    assert as_tree(to_dendropy(tree)) == tree


def test_depth_is_no_limit(cases):
    ladder = read_tree(cases / "20_ladder_3000.nwk")
    assert as_tree(to_dendropy(ladder)) == ladder


@pytest.mark.parametrize("convert", [as_alignment, as_tree, as_distance_matrix])
def test_other_things_are_refused(convert):
    with pytest.raises(InputError, match="to read a file, call read_"):
        convert("gene.txt")
    with pytest.raises(InputError, match="the type int"):
        convert(3)
