import io
import os

import dendropy
import numpy as np
import pytest
from Bio import AlignIO, Phylo
from hypothesis import given
from hypothesis import strategies as st

from skphylo import Alignment, DistanceMatrix, InputError, Tree
from skphylo import io as files
from tests.strategies import alignments, any_names, phrases, trees, words


def written(write, value, format=None, **options):
    file = io.StringIO()
    write(value, file, format, **options)
    return io.StringIO(file.getvalue())


@pytest.mark.parametrize(("format", "names"), [("fasta", words), ("phylip", words), ("nexus", phrases)])
@given(data=st.data())
def test_an_alignment_comes_back_exactly(format, names, data):
    alignment = data.draw(alignments(names))
    assert files.read_alignment(written(files.write_alignment, alignment, format)) == alignment


@pytest.mark.parametrize("format", ["newick", "nexus"])
@given(st.lists(trees(any_names.filter(lambda name: "\r" not in name)), min_size=1, max_size=3))
def test_trees_come_back_exactly(format, several):
    assert files.read_trees(written(files.write_trees, several, format)) == several


@pytest.mark.parametrize("format", ["square", "lower", "csv", "tsv"])
@given(trees(phrases, min_tips=2))
def test_distances_come_back_exactly(format, tree):
    assert files.read_distances(written(files.write_distances, tree.distances(), format)) == tree.distances()


@pytest.mark.parametrize("format", ["fasta", "phylip"])
def test_a_name_is_never_cut_in_silence(format):
    alignment = Alignment(["Homo sapiens", "Pan"], ["AC", "AG"])
    with pytest.raises(InputError, match="'Homo sapiens'"):
        written(files.write_alignment, alignment, format)
    text = written(files.write_alignment, alignment, format, replace_blanks=True)
    assert files.read_alignment(text).names == ("Homo_sapiens", "Pan")


@pytest.mark.parametrize("format", ["fasta", "phylip", "nexus"])
def test_biopython_and_dendropy_read_our_alignments(format):
    alignment = Alignment(["Poa_annua_with_a_long_name", "iso(1)", "007"], ["ACGT-R", "ACG?AN", "ACGTAA"])
    text = written(files.write_alignment, alignment, format).getvalue()
    records = AlignIO.read(io.StringIO(text), "phylip-relaxed" if format == "phylip" else format)
    options = {"preserve_underscores": True} if format == "nexus" else {}
    matrix = dendropy.DnaCharacterMatrix.get(data=text, schema=format, **options)
    assert files.as_alignment(records) == files.as_alignment(matrix) == alignment


@pytest.mark.parametrize("format", ["newick", "nexus"])
def test_biopython_and_dendropy_read_our_trees(format):
    tree = Tree.from_newick("((Poa_annua:1,b:5e-07)0.9:1,c:1,d:2);")
    text = written(files.write_trees, tree, format).getvalue()
    assert files.as_tree(dendropy.Tree.get(data=text, schema=format, preserve_underscores=True)) == tree
    np.testing.assert_array_equal(files.as_tree(Phylo.read(io.StringIO(text), format)).lengths[:-1], tree.lengths[:-1])


@pytest.mark.parametrize("format", ["square", "lower"])
def test_scikit_bio_reads_our_distances(format):
    skbio = pytest.importorskip("skbio")
    matrix = Tree.from_newick("((a_long_name_indeed:1,b:5e-07):1,c:1);").distances()
    theirs = skbio.DistanceMatrix.read(written(files.write_distances, matrix, format), "phylip_dm", strict=False)
    assert files.as_distance_matrix(theirs) == matrix


@pytest.mark.parametrize("format", ["square", "lower", "csv", "tsv"])
def test_distances_of_every_size_keep_every_bit(format):
    values = np.triu(10 ** np.random.default_rng(0).uniform(-30, 30, (40, 40)), 1)
    matrix = DistanceMatrix([f"t{number}" for number in range(40)], values + values.T)
    text = written(files.write_distances, matrix, format).getvalue()
    last_row = text.replace(",", " ").splitlines()[-1].split()
    assert [float(cell) for cell in last_row[1:40]] == matrix.values[-1, :39].tolist()
    assert files.read_distances(io.StringIO(text)) == matrix


def test_the_extension_chooses_the_format_and_gzip(tmp_path):
    files.write_alignment(Alignment("ab", ["AC", "AG"]), tmp_path / "x.nex.gz")
    files.write_distances(DistanceMatrix("ab", [[0, 1], [1, 0]]), tmp_path / "x.csv")
    assert (tmp_path / "x.nex.gz").read_bytes().startswith(b"\x1f\x8b")
    assert files.read_text(tmp_path / "x.nex.gz").startswith("#NEXUS")
    assert files.read_text(tmp_path / "x.csv").startswith("name,a,b")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "tree.nwk"
    path.write_text("old")

    def fail():
        with files.atomic_write(path) as file:
            file.write("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_writing_keeps_links_and_permissions(tmp_path):
    path, link = tmp_path / "tree.nwk", tmp_path / "link.nwk"
    path.touch(0o600)
    link.symlink_to(path)
    files.write_trees("(a,b);", link)
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "(a,b);\n", 0o600)
