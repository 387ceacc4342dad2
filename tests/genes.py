"""Folders of small genes, for the tests of many-gene runs."""

from skphylo import make_alignments, write_alignment

QUICK = {"distance": "jc69", "refine": False}
QUICK_FLAGS = ["--distance", "jc69", "--no-refine"]
BAD_FILES = [b"", b">a\nACGT\n>b\nAC\n", b"\x1f\x8b\x08 cut", b"\xff\xfe>\x00", b"(a,b,c);"]


def write_genes(folder, n_genes, n_bad=0):
    """Fill a new folder with simulated genes, among which the bad files are spread."""
    folder.mkdir()
    for number, alignment in enumerate(make_alignments(n_genes, n_taxa=8, n_sites=200, random_state=0)[0]):
        write_alignment(alignment, folder / f"gene{number:04}.fa")
    for number in range(n_bad):
        (folder / f"gene{number * n_genes // n_bad:04}_bad.fa").write_bytes(BAD_FILES[number % len(BAD_FILES)])
    return folder


def contents(folder):
    """The bytes of each visible file."""
    return {file.name: file.read_bytes() for file in folder.iterdir() if not file.name.startswith(".")}
