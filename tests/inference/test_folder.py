import threading
import warnings

import pytest

from skphylo import DataWarning, InputError, infer_folder, infer_tree, read_alignment, read_table, read_tree
from skphylo.inference import _folder
from skphylo.inference._warnings import collecting_warnings
from tests.genes import QUICK, contents, write_genes


@pytest.fixture
def genes(tmp_path):
    return write_genes(tmp_path / "genes", 4)


@pytest.fixture
def run(genes, tmp_path, monkeypatch):
    """Run the folder, and return the names of the files that were really analysed."""
    analyse = _folder._analyse

    def run(**options):
        analysed = []
        monkeypatch.setattr(_folder, "_analyse", lambda file, *rest: analysed.append(file.stem) or analyse(file, *rest))
        infer_folder(genes, tmp_path / "trees", **(QUICK | options))
        return analysed

    return run


def test_bad_files_are_reported_and_the_rest_get_their_trees(tmp_path, cases):
    genes = write_genes(tmp_path / "genes", 5, n_bad=5)
    (genes / "gone.fa").symlink_to(genes / "nothing")
    (genes / ".hidden").touch()
    reports = infer_folder([genes, cases / "17_empty_row.fa", cases / "07_one_taxon.dist"], tmp_path / "out", **QUICK)
    assert [report.status for report in reports] == ["ok", "failed"] * 5 + ["failed", "ok", "ok"]
    assert all(report.message for report in reports if report.status == "failed")
    assert "'blank'" in reports[-2].message
    assert read_tree(tmp_path / "out" / "gene0003.nwk").to_newick() == (
        infer_tree(read_alignment(genes / "gene0003.fa"), **QUICK).to_newick()
    )
    assert read_table(tmp_path / "out" / "summary.tsv")["status"].to_dict() == {r.file: r.status for r in reports}


def test_only_what_changed_is_done_again(run, genes, tmp_path):
    assert len(run()) == 4
    first = contents(tmp_path / "trees")
    assert run() == []
    (tmp_path / "trees" / "gene0001.nwk").write_text("(half")
    (tmp_path / "trees" / "gene0002.nwk").unlink()
    assert run() == ["gene0001", "gene0002"]
    assert contents(tmp_path / "trees") == first
    (genes / "gene0000.fa").write_text((genes / "gene0000.fa").read_text().replace("AC", "CA"))
    assert run() == ["gene0000"]
    assert len(run(distance="k2p")) == len(run(distance="k2p", root="midpoint")) == len(run()) == 4


def test_new_weights_or_a_new_version_are_a_change(run, tmp_path, monkeypatch):
    weights, fingerprints = tmp_path / "mine.safetensors", set()
    for content in (b"1", b"2"):
        weights.write_bytes(content)
        fingerprints.add(_folder._fingerprint(_folder.Analysis(weights=weights)))
    assert len(fingerprints) == 2
    run()
    monkeypatch.setattr("skphylo.__version__", "99")
    assert len(run()) == 4


def test_an_input_that_went_bad_leaves_no_old_tree(run, genes, tmp_path):
    run()
    (genes / "gene0000.fa").write_text("oops")
    run()
    assert not (tmp_path / "trees" / "gene0000.nwk").exists()


def test_a_journal_that_was_cut_short_costs_one_gene(run, tmp_path):
    run()
    journal = tmp_path / "trees" / ".skphylo-journal"
    journal.write_bytes(journal.read_bytes()[:-20])
    assert (run(), run()) == (["gene0003"], [])


def test_files_never_share_a_tree_and_their_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=1+1.fa", "a.fa", "A.phy", "a.fa.fa", "b.fa.gz", "$x$ <b>"]
    for name in names:
        (tmp_path / name).write_text(">../a\nACGT\n>b\nACGA\n")
    trees = [report.tree for report in infer_folder(names, "out", **QUICK)]
    assert trees == ["=1+1.nwk", "a.fa.nwk", "A.phy.nwk", "a.fa.fa.nwk", "b.nwk", "$x$ <b>.nwk"]
    assert "\n'=1+1.fa\tok\t'=1+1.nwk" in (tmp_path / "out" / "summary.tsv").read_text()


def test_no_input_is_overwritten(genes):
    (genes / "gene0000.fa").rename(genes / "gene0000.nwk")
    before = contents(genes)
    with pytest.raises(InputError, match="a folder of their own"):
        infer_folder(genes, genes, **QUICK)
    with pytest.raises(InputError, match="this is an input"):
        infer_folder(list(genes.iterdir()), genes, **QUICK)
    assert contents(genes) == before


def test_a_bad_option_is_refused_before_any_old_tree_goes(run, tmp_path):
    run()
    before = contents(tmp_path / "trees")
    for options in ({"distance": "k3p"}, {"gamma": -1.0}, {"distance": "neural", "gamma": 1.0}, {"format": "x"}):
        with pytest.raises(InputError):
            run(**options)
    assert contents(tmp_path / "trees") == before


def test_each_thread_collects_its_own_warnings():
    barrier, seen = threading.Barrier(2), {}

    def job(name):
        with collecting_warnings() as seen[name]:
            barrier.wait()
            warnings.warn(name, DataWarning, stacklevel=1)
            barrier.wait()

    threads = [threading.Thread(target=job, args=(name,)) for name in "ab"]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    assert seen == {"a": ["a"], "b": ["b"]}
