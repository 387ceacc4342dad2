import skphylo as ph
from skphylo.cli import main


def test_the_command_writes_what_the_function_draws(tmp_path, capsys):
    arguments = ["simulate", "--taxa", "5", "--sites", "30", "--model", "lg", "--seed", "3"]
    alignments, trees = ph.make_alignments(2, n_taxa=5, n_sites=30, model="lg", random_state=3)
    assert main([*arguments, "-n", "2", "-o", str(tmp_path / "genes"), "--tree", str(tmp_path / "true.nwk")]) == 0
    assert [ph.read_alignment(path) for path in sorted((tmp_path / "genes").iterdir())] == list(alignments)
    assert list(ph.read_trees(tmp_path / "true.nwk")) == list(trees)
    assert main(arguments) == 0
    assert capsys.readouterr().out == (tmp_path / "genes/gene1.fasta").read_text()


def test_genes_are_never_overwritten(tmp_path, capsys):
    (tmp_path / "gene2.fasta").write_text("mine")
    assert main(["simulate", "-n", "2", "-o", str(tmp_path)]) != 0
    assert "gene2.fasta: exists" in capsys.readouterr().err
    assert (tmp_path / "gene2.fasta").read_text() == "mine"
