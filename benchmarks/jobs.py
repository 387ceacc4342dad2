"""Time ``skphylo tree`` on a folder of simulated genes with one job and with two, as whole processes.

python -m benchmarks.jobs [--genes 1000] [--taxa 20] [--sites 1000] [options of skphylo tree]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import skphylo as ph


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in (("--genes", 1000), ("--taxa", 20), ("--sites", 1000)):
        parser.add_argument(option, type=int, default=default)
    sizes, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        genes = Path(folder, "genes")
        genes.mkdir()
        alignments, _ = ph.make_alignments(sizes.genes, n_taxa=sizes.taxa, n_sites=sizes.sites, random_state=0)
        for number, alignment in enumerate(alignments):
            ph.write_alignment(alignment, genes / f"{number}.fasta")

        def run(source: Path, n_jobs: int) -> tuple[float, dict[str, bytes]]:
            output, start = Path(tempfile.mkdtemp(dir=folder)), time.perf_counter()
            command = [sys.executable, "-m", "skphylo", "tree", source, "-o", output, "-j", str(n_jobs), *options]
            subprocess.run(command, check=True, capture_output=True)
            return time.perf_counter() - start, {tree.name: tree.read_bytes() for tree in output.glob("*.nwk")}

        run(genes / "0.fasta", 1)  # compiles the kernels
        (start_up, _), (one, trees), (two, same_trees) = run(genes / "0.fasta", 1), run(genes, 1), run(genes, 2)
    print(f"one gene: {start_up:.1f} s; --jobs 1: {one:.1f} s; --jobs 2: {two:.1f} s; {one / two:.2f} times as fast")
    print("the trees are", "the same" if trees == same_trees else "DIFFERENT")


if __name__ == "__main__":
    main()
