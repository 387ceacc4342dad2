"""Other projects' ordinary files."""

import csv

import pytest

from skphylo.io import read_alignment, read_distances, read_tree

pytestmark = [pytest.mark.shared, pytest.mark.filterwarnings("ignore::skphylo.DataWarning")]


def test_every_sample_is_read_right(shared):
    folder = shared / "data" / "formats"
    rows = list(csv.DictReader((folder / "expected.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    assert len(rows) == 33
    for row in rows:
        is_tree = row["kind"] in ("newick", "nexus-trees")
        read = read_tree if is_tree else read_distances if row["kind"].startswith("dist") else read_alignment
        result = read(folder / row["file"])
        found = (result.n_taxa, getattr(result, "n_sites", "NA"), result.names[0], result.names[-1])
        assert [*map(str, found)] == [row[key] for key in ("n_taxa", "n_sites", "first_taxon", "last_taxon")], row
