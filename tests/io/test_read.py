import gzip
import io
import re
from types import SimpleNamespace

import numpy as np
import pytest

from skphylo import Alignment, InputError, Tree, read_alignment, read_distances, read_tree, read_trees

ALIGNMENT = Alignment(["Homo", "Pan_t", "007"], ["ACGTACGTAC-T", "ACGTTCGTACGT", "ACGAACGRAC?T"])
ALIGNMENTS = {
    "fasta": ";a comment\n>Homo sapiens\nACGTAC\nGTAC-T\n>Pan_t\nACGTTC GTACGT\n> 007\nACGAACGRAC?T\n",
    "relaxed": "3 12\nHomo ACGTACGTAC-T\nPan_t\tACGTTCGTACGT\n007    ACGAACGRAC ?T\n",
    "wrapped": " 3 12\nHomo\nACGTAC\nGTAC-T\nPan_t\nACGTTC\nGTACGT\n007\nACGAAC\nGRAC?T\n",
    "interleaved": "3 12 I\nHomo      ACGTAC\nPan_t     ACGTTC\n007       ACGAAC\n\nGTAC-T\nGTACGT\nGRAC?T\n",
    "names in each block": "3 12\nHomo ACGTAC\nPan_t ACGTTC\n007 ACGAAC\n\nHomo GTAC-T\nPan_t GTACGT\n007 GRAC?T\n",
    "nexus": "#NEXUS\n[it's a [nested] comment;]\nBEGIN DATA;\nDIMENSIONS NTAX = 3 NCHAR=12;\n"
    "FORMAT DATATYPE=DNA MISSING=N GAP=_ MATCHCHAR=.;\nMATRIX\nHomo ACGTAC\nGTAC_T\n'Pan_t'\n....T.....G. [12]\n"
    "007 ACGAACG{AG}ACNT;\nEND;\nbegin sets; charset a = 1-3; end;\n",
    "interleaved nexus": "#nexus\nbegin taxa; dimensions ntax=3; taxlabels Homo Pan_t 007; end;\nbegin characters;\n"
    "dimensions nchar=12; format interleave=yes datatype=dna;\nmatrix\nHomo ACGTAC\nPan_t ACGTTC\n007 ACGAAC\n\n"
    "Homo GTAC-T\nPan_t GTACGT\n007 GRAC?T\n;\nend;\n",
    "clustal": "MUSCLE (3.8)\n\nHomo   ACGTAC 6\nPan_t  ACGTTC 6\n007    ACGAAC 6\n       ***  *\n\n"
    "Homo   GTAC-T 11\nPan_t  GTACGT 12\n007    GRAC?T 12\n       * ** *\n",
    "stockholm": "# STOCKHOLM 1.0\n#=GF ID x\nHomo ACGTAC\n#=GR Homo PP 999999\nPan_t ACGTTC\n007 ACGAAC\n\n"
    "Homo GTAC.T\nPan_t GTACGT\n007 GRAC?T\n//\n",
}
TREES = {
    "newick": "((a:1,\n'b c':2)0.9:1,d_e:1);\n",
    "nexus": "#NEXUS\nbegin trees;\ntranslate\n1 a,\n2 'b c',\n3 d_e;\n"
    "tree * 'x=y' [&lnP=-1] = [&R] ((1:1,2:2)[&posterior=0.9]:1,3:1);\nend;\n",
    "numbered taxa": "#NEXUS\nbegin taxa; taxlabels a 'b c' d_e; end;\n"
    "begin trees; tree t=((1:1,2:2)0.9:1,3:1); end;\n",
}
MATRIX = np.array([[0, 0.1, 2e-7], [0.1, 0, 0.3], [2e-7, 0.3, 0]])
MATRICES = {
    "square": "3\nTaxon 1   0 0.1 2e-7\nb         0.1 0 0.3\nabcdefghij2E-7 0.3 0\n",
    "wrapped": "3\nTaxon 1  0 0.1\n 2e-7\nb  0.1 0\n 0.3\nabcdefghij  2e-7 0.3\n 0\n",
    "lower": "3\nTaxon 1\nb\t0,1\nabcdefghij\t2e-7\t0,3\n",
    "lower with diagonal": "3\nTaxon 1  0\nb  0.1 0\nabcdefghij  2e-7 0.3 0\n",
    "upper": "3\nTaxon 1  0.1 2e-7\nb  0.3\nabcdefghij\n",
    "table": '"","Taxon 1","b","abcdefghij"\n"Taxon 1",0,0.1,2e-7\n"b",0.1,0,0.3\n"abcdefghij",2e-7,0.3,0\n',
    "half a table": ";Taxon 1;b;abcdefghij\nTaxon 1;;;\nb;0,1;;\nabcdefghij;2e-7;0,3;\n",
}
SAVINGS = {
    "clean": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "lower case": lambda text: re.sub(r"\b[ACGTR?-]{6,}", lambda run: run[0].lower(), text).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_every_format_however_it_was_saved(save, tmp_path):
    path = tmp_path / "wrong.phy"
    for name, text in ALIGNMENTS.items():
        path.write_bytes(save(text))
        assert read_alignment(path) == ALIGNMENT, name
    for name, text in TREES.items():
        path.write_bytes(save(text))
        assert read_trees(path) == [Tree.from_newick(TREES["newick"])], name
    for name, text in MATRICES.items():
        path.write_bytes(save(text))
        matrix = read_distances(path)
        assert (matrix.names, matrix.values.tolist()) == (("Taxon 1", "b", "abcdefghij"), MATRIX.tolist()), name


def test_open_files_and_standard_input(tmp_path, monkeypatch):
    path = tmp_path / "gene.fa.gz"
    path.write_bytes(gzip.compress(ALIGNMENTS["fasta"].encode("utf-8-sig")))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    with path.open("rb") as raw, gzip.open(path, "rt", encoding="utf-8") as text:
        assert [read_alignment(source) for source in (str(path), raw, text, "-")] == [ALIGNMENT] * 4


def test_strict_phylip_names_may_hold_blanks_and_touch_the_sequence():
    alignment = read_alignment(io.StringIO("2 4\nB. virginiACGT\nPan pan   ACGA\n"))
    assert alignment == Alignment(["B. virgini", "Pan pan"], ["ACGT", "ACGA"])


def test_phylip_that_fits_two_layouts_needs_the_format():
    text = "2 4\na AC\nc G\nt A\nGTC\n"
    with pytest.raises(InputError, match="sequential or as interleaved"):
        read_alignment(io.StringIO(text))
    assert read_alignment(io.StringIO(text), "phylip-sequential").names == ("a", "t")
    assert read_alignment(io.StringIO(text), "phylip-interleaved").names == ("a", "c")


def test_case_marks_insertions_only_in_a2m_and_a3m(tmp_path):
    for name in ("x.a2m", "x.fa"):
        (tmp_path / name).write_text(">a\nMEeP\n>b\nM-.P\n")
    assert read_alignment(tmp_path / "x.fa").sequences == ("MEEP", "M-.P")
    assert read_alignment(tmp_path / "x.a2m").sequences == ("MEP", "M-P")
    a3m = io.StringIO("#1\n>ss_pred\nCCH\n>a\nMEekP\n>b\nM-P\n")
    assert read_alignment(a3m, "a3m") == Alignment("ab", ["MEP", "M-P"])


def test_nexus_declares_the_alphabet():
    text = "#NEXUS begin data; dimensions ntax=1 nchar=4; format datatype=protein; matrix a ACGT; end;"
    assert read_alignment(io.StringIO(text)).alphabet.name == "protein"
    assert read_alignment(io.StringIO(text), alphabet="dna").alphabet.name == "dna"


def test_one_of_several_trees():
    def read(index):
        return read_tree(io.StringIO("(a,b);(c,d);\n(e,f);"), index).names

    assert (read(0), read(1), read(-1)) == (("a", "b"), ("c", "d"), ("e", "f"))
    with pytest.raises(InputError, match="the file has 3"):
        read(3)


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_alignment, "", "the file is empty"),
        (read_alignment, "Dear all,\n", "the file starts with 'Dear all,'"),
        (read_alignment, "(a,b);", "the file holds a tree"),
        (read_alignment, ">a\nAC\n>a\nAC\n", "repeated: 'a'"),
        (read_alignment, ">a\nAC\n>\nAC\n", "number 2 has no name"),
        (read_alignment, ">a\nAC\n".encode("utf-16"), "line 1 is not UTF-8"),
        (read_alignment, ">a\nAC\n>\xe9\nAC".encode("latin-1"), "line 3 is not UTF-8"),
        (read_alignment, gzip.compress(b">a\nAC\n", mtime=0)[:-9], "damaged or cut short"),
        (read_alignment, "3 4\na ACGT\nb ACG\nc ACGT\n", "line 3: sequence 'b' has 3 sites, but line 1 announces 4"),
        (read_alignment, "99999999999 4\na ACGT\n", "99999999999 taxa, but 1 lines follow"),
        (read_alignment, "2 4\na ACGT\nb ACGT\nc ACGT\n", "line 4: the file goes on"),
        (read_alignment, "2 4\na ACGT\nb ACGT\n" * 2, "line 4: a second alignment"),
        (read_alignment, "CLUSTAL W\n\n", "no sequences"),
        (read_alignment, ALIGNMENTS["stockholm"] * 2, "the file has 2"),
        (read_alignment, ALIGNMENTS["clustal"].replace("007    GRAC?T 12\n", ""), "no valid Clustal"),
        (read_alignment, ALIGNMENTS["nexus"].replace("NTAX = 3", "NTAX=4"), "3 sequences, but NTAX is 4"),
        (read_alignment, ALIGNMENTS["nexus"].replace("GTAC_T", "GTAC"), "'Homo' has 10 sites, but NCHAR is 12"),
        (read_alignment, ALIGNMENTS["nexus"].replace("=DNA", "=STANDARD"), "the datatype is 'standard'"),
        (read_alignment, TREES["nexus"], "no DATA or CHARACTERS block"),
        (read_tree, ">a\nAC\n", "the file holds an alignment"),
        (read_tree, ALIGNMENTS["nexus"], "no tree"),
        (read_tree, TREES["nexus"].replace("3:1", "3:x"), "line 7, column 62: 'x' is no branch length"),
        (read_tree, "#NEXUS\n[never closed", "never closed"),
        (read_distances, "2\na 0 x\nb 1 0\n", "line 2: the row of 'a' needs 2 numbers"),
        (read_distances, "3\na 0 1 2\nb 1 0 3\nc 2 3\n", "line 4: the row of 'c' has 2 distances, but should have 3"),
        (read_distances, ",a,b\na,0,1\nc,1,0\n", "the same names"),
    ],
)
def test_a_bad_file_gets_its_name_and_the_cause(read, content, message, tmp_path):
    path = tmp_path / "bad.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError, match=rf"^{re.escape(str(path))}: .*{re.escape(message)}"):
        read(path)


def test_a_file_too_large_for_the_memory_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**8))
    with (tmp_path / "huge.fa").open("wb") as file:
        file.truncate(10**8)
    for source in (tmp_path / "huge.fa", io.BytesIO(gzip.compress(bytes(2**20)) * 100)):
        with pytest.raises(InputError, match=r"of memory, but 0\.1 GB are available"):
            read_alignment(source)
