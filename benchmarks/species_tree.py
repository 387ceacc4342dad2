"""How many splits of the accepted mammal tree does a species tree from 17 genes miss?

python -m benchmarks.species_tree [--shared ../shared]
"""

import argparse
import json
import lzma
import warnings
from pathlib import Path

import skphylo as ph
from skphylo.metrics import SplitHasher


def records(path: Path) -> list[dict]:
    with lzma.open(path) as lines:
        return [json.loads(line) for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    shared = parser.parse_args().shared
    warnings.simplefilter("ignore", ph.DataWarning)
    reference = ph.read_tree(shared / "data/alignments/mammals_species.nwk")
    genes = records(shared / "benchmarks/sets/mammal_genes.jsonl.xz")
    alignments = [ph.Alignment(gene["names"], gene["sequences"]) for gene in genes]
    sources = {
        "skphylo": [ph.infer_tree(alignment) for alignment in alignments],
        "skphylo --no-refine": [ph.infer_tree(alignment, refine=False) for alignment in alignments],
    }
    for path in sorted(shared.glob("benchmarks/peers/mammal_genes.*.jsonl.xz")):
        sources[path.name.split(".")[1]] = [record["tree"] for record in records(path)]

    def splits(tree: ph.Tree) -> set[int]:
        hashes, internal = SplitHasher(reference.names)(tree)
        return set(hashes[internal].tolist())

    for source, trees in sources.items():
        missed = splits(reference) - splits(ph.species_tree(trees))
        print(f"gene trees of {source:20} miss {len(missed)} of {len(splits(reference))} splits")


if __name__ == "__main__":
    main()
