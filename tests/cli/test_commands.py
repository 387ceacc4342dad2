import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import skphylo as ph
from skphylo.cli import main
from tests.genes import QUICK, QUICK_FLAGS, contents, write_genes


@pytest.fixture
def run(cases, tmp_path, monkeypatch, capsys):
    """Run a command among copies of the hard cases, and return its status, its output and its lines of messages."""
    monkeypatch.chdir(shutil.copytree(cases, tmp_path / "cases"))

    def run(line, *more):
        try:
            status = main([*line.split(), *more])
        except SystemExit as stop:
            status = stop.code
        output, messages = capsys.readouterr()
        return status, output, [message for message in messages.splitlines() if "compiling" not in message]

    return run


def test_tree_prints_newick_and_reports_the_alphabet_and_the_fit(run):
    status, output, [report] = run("tree 00_base.fa")
    assert (status, output) == (0, ph.infer_tree(ph.read_alignment("00_base.fa")).to_newick() + "\n")
    assert "5 taxa, 24 sites, read as DNA" in report
    assert "log-likelihood -" in report
    assert "read as protein" in run("tree 14_snp_iupac.fa --alphabet protein -d poisson --no-refine")[2][-1]


def test_tree_reads_standard_input_and_matrices(run, monkeypatch):
    expected = run("tree 00_base.fa -q", *QUICK_FLAGS)
    matrix = run("distances 00_base.fa -d jc69")[1]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(matrix.encode())))
    assert ph.robinson_foulds(run("tree -")[1], expected[1]) == 0
    assert expected[2] == []


def test_a_warning_is_one_line(run):
    status, _, [warning] = run("tree 17_empty_row.fa -q", *QUICK_FLAGS)
    assert (status, warning[:18]) == (0, "skphylo: warning: ")


def test_supports_a_root_and_a_picture(run):
    run("tree 09_newick_characters.fa -b 10 --ladderize -o t.nex --plot t.png --outgroup O'Neill,x", *QUICK_FLAGS)
    tree = ph.read_tree("t.nex")
    assert (tree.names[0], tree.parents[0]) == ("O'Neill,x", tree.n_nodes - 1)
    assert 0 < tree.supports[tree.n_taxa] <= 1
    with open("t.png", "rb") as picture:
        assert picture.read(4) == b"\x89PNG"


def test_an_outgroup_that_the_gene_contradicts_does_not_cost_the_tree(run):
    status, output, [warning] = run("tree 00_base.fa -q --outgroup a,d", *QUICK_FLAGS)
    assert (status, ph.Tree.from_newick(output).rooted) == (0, False)
    assert "left unrooted" in warning


def test_distances(run):
    assert run("distances 08_duplicate_after_space.fa -q -d k2p -o d.csv --plot d.svg") == (0, "", [])
    assert ph.read_distances("d.csv") == ph.pairwise_distances(ph.read_alignment("08_duplicate_after_space.fa"), "k2p")


def test_compare(run):
    assert run("compare 18_rooted.nwk 18_other.nwk --plot c.pdf")[:2] == (0, "4\n")
    assert run("compare 18_rooted.nwk 18_other.nwk --normalize")[1] == "1.0\n"
    assert run("compare 18_rooted.nwk 18_unrooted.nwk --weighted")[1] == "0.0\n"
    assert run("compare 18_rooted.nwk 18_unrooted.nwk 18_other.nwk")[1].splitlines()[1] == "18_rooted.nwk\t0\t0\t4"
    run("edit 18_other.nwk --drop p -o four.nwk")
    assert run("compare 18_rooted.nwk four.nwk --shared-tips")[1] == "2\n"


def test_edit_and_consensus(run):
    assert run("edit 18_other.nwk --keep p,q,s,t --outgroup p")[1] == "(p,(t,(q,s)));\n"
    for method in ("majority", "species"):
        output = run("consensus 18_rooted.nwk 18_unrooted.nwk 18_other.nwk --method", method)[1]
        assert ph.robinson_foulds(output, ph.read_tree("18_rooted.nwk")) == 0


def test_a_folder_with_a_bad_file_and_a_species_tree(run, tmp_path):
    write_genes(tmp_path / "genes", 3, n_bad=1)
    status, output, messages = run("tree ../genes -o trees -q --species-tree s.nwk --plot s.svg", *QUICK_FLAGS)
    assert (status, output) == (1, "")
    assert messages[0] == "skphylo: error: ../genes/gene0000_bad.fa: the file is empty"
    assert "files that failed: 1" in messages[1]
    genes = [ph.infer_tree(ph.read_alignment(f"../genes/gene000{n}.fa"), **QUICK) for n in range(3)]
    assert ph.robinson_foulds(ph.read_tree("s.nwk"), ph.species_tree(genes)) == 0


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("tree absent.fa -o out", 1, "absent.fa: No such file"),
        ("tree 16_ragged.fa -o out", 1, "16_ragged.fa: sequence"),
        ("tree 03_nan.dist -o out", 1, "03_nan.dist: the distance from 'a' to 'c'"),
        ("tree 00_base.fa -d lg -o out", 1, "00_base.fa: "),
        ("tree 00_base.fa -d k3p", 1, "'k2p'"),
        ("tree 00_base.fa -o ./00_base.fa", 1, "this is an input"),
        ("tree 00_base.fa -o absent/out", 1, "no folder 'absent'"),
        ("tree 00_base.fa -o out --plot out.doc", 1, "out.doc: the name of a picture"),
        ("tree 00_base.fa -o out.svg --plot out.svg", 1, "the same file"),
        ("tree 00_base.fa --outgroup Mus", 1, "no taxon named 'Mus'"),
        ("tree 00_base.fa --collapse 70", 1, "between 0 and 1"),
        ("tree 00_base.fa --weights 00_base.fa", 1, "00_base.fa"),
        ("tree 00_base.fa 07_two_taxa.fa", 1, "name a folder"),
        ("tree 04_scientific.dist -b 10", 1, "supports need an alignment"),
        ("tree 00_base.fa -b -1", 2, "must be 0 or more"),
        ("tree 00_base.fa -j 0", 2, "--jobs"),
        ("distances 18_other.nwk", 1, "18_other.nwk: expected an alignment"),
        ("compare 18_other.nwk", 1, "needs two trees"),
        ("compare 18_other.nwk 19_underscores.nwk", 1, "only 19_underscores.nwk has '007'"),
        ("edit 18_other.nwk --root midpoint", 1, "18_other.nwk: the tree has edges without a length"),
        ("plant", 2, "invalid choice"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, tmp_path, line, status, message):
    before = contents(tmp_path / "cases")
    found, output, [error] = run(line)
    assert (found, output) == (status, "")
    assert message in error
    assert contents(tmp_path / "cases") == before


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "numba"}),
        (
            ["tree", "00_base.fa", *QUICK_FLAGS],
            {"torch", "sklearn", "pandas", "matplotlib", "Bio", "dendropy", "joblib"},
        ),
    ],
)
def test_a_command_imports_only_what_it_needs(cases, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "skphylo", *arguments]
    report = subprocess.run(command, cwd=cases, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "argparse" in imported
    assert not imported & unwanted


def test_compiling_is_announced_once(capsys):
    from numba import njit
    from numba.core.event import install_listener

    from skphylo.cli._messages import announcer

    with install_listener("numba:compile", announcer()):
        assert njit(lambda: 1)() + njit(lambda: 2)() == 3
    assert capsys.readouterr().err.count("compiling") == 1


def test_an_installation_that_cannot_be_written_to(cases, tmp_path):
    package = Path(ph.__file__).parent
    copy = shutil.copytree(package, tmp_path / "skphylo", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in {file.parent for file in copy.rglob("*.py")}:
        (folder / "__pycache__").touch()  # unlike a permission, a file in the way stops the superuser too
    environment = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], os.devnull)
    command = [sys.executable, "-m", "skphylo", "distances", cases / "07_two_taxa.fa", "-d", "hamming"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout[:2]) == (0, "2\n"), result.stderr
    assert "compiling" in result.stderr
