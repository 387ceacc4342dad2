"""CPU time on the benchmark sets beside the peers', ten alignments at a time in turn; and a check of the likelihood.

    python -m benchmarks.beside_peers SETS/*.jsonl.xz --python312 ../peers/bin/python [--every 4]

The peers are told the model's family. IQ-TREE is timed on DNA alone: on proteins it is several times slower than
VeryFastTree. The last column is the largest relative gap between our log-likelihood and IQ-TREE's for our tree and
model, over the first three alignments. An alignment on which a peer fails or hangs is named, and left out.
"""

import argparse
import re
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from veryfasttree import VFT_BINARY

import skphylo as ph
from benchmarks.iqtree import iqtree
from benchmarks.speed.losses import read_set
from benchmarks.speed.worker import cpu_seconds


def time_skphylo(record: dict, refine: bool) -> float:
    start = time.process_time()
    ph.infer_tree(ph.Alignment(record["names"], record["sequences"]), refine=refine)
    return time.process_time() - start


def time_peers(record: dict, ask_iqtree) -> tuple[dict, list[float]]:
    """The record, and the seconds of VeryFastTree and IQ-TREE."""
    alignment = ph.Alignment(record["names"], record["sequences"])
    is_dna = alignment.alphabet.name == "dna"
    family = re.sub(r"\{.*?\}", "", record.get("model") or "GTR+G").replace("G32", "G")
    flags = ["-nt", *["-gtr"] * (family != "JC")] if is_dna else ["-lg"]
    command = [VFT_BINARY, "-threads", "1", "-quiet", "-nosupport", *flags, *["-nocat"] * ("+G" not in family)]
    fasta, start = "".join(map(">{}\n{}\n".format, record["names"], record["sequences"])), cpu_seconds()
    subprocess.run(command, input=fasta, capture_output=True, text=True, check=True, timeout=30)  # it can hang
    return record, [cpu_seconds() - start, ask_iqtree(alignment, family)["seconds"] if is_dna else np.nan]


def time_all(records: list[dict], ask_iqtree) -> np.ndarray:
    """For each record, the seconds of the learned tree, the refined tree and the peers."""
    records, peers = zip(*measured(time_peers, records, ask_iqtree), strict=True)
    return np.column_stack([*([time_skphylo(record, refine) for record in records] for refine in (False, True)), peers])


def likelihood_gap(record: dict, ask_iqtree) -> float:
    distinct = list(dict.fromkeys(record["sequences"]))  # IQ-TREE fails on a given tree with copies
    alignment = ph.Alignment(map("t{}".format, range(len(distinct))), distinct)
    tree, model, ours = ph.reconstruct(alignment)
    bare = ph.Tree(tree.names, tree.parents, tree.lengths.clip(1e-6))
    return abs(ours / ask_iqtree(alignment, str(model), bare.to_newick())["log_likelihood"] - 1)


def measured(measure, records: list[dict], ask_iqtree):
    for record in records:
        try:
            yield measure(record, ask_iqtree)
        except (subprocess.TimeoutExpired, ChildProcessError) as error:
            print(f"{record['id']} is left out: {error}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--python312", required=True, help="an interpreter with piqtree")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="time every Nth alignment")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ph.DataWarning)
    print(
        "| Set | Learned, ms | Refined | VeryFastTree | IQ-TREE | Fastest ÷ learned | ÷ refined | Gap |\n"
        + "|---" * 8
        + "|"
    )
    with iqtree(options.python312) as ask_iqtree:
        for path in options.sets:
            records = read_set(path)
            gap = max(measured(likelihood_gap, records[:3], ask_iqtree))  # which also warms up
            records = records[:: options.every]
            times = np.vstack([time_all(records[i : i + 10], ask_iqtree) for i in range(0, len(records), 10)])
            means = np.mean(times, axis=0)
            cells = [f"{value:.1f}" for value in (*means * 1e3, *np.nanmin(means[2:]) / means[:2])]
            print("|", " | ".join([path.name.split(".")[0], *cells, f"{gap:.0e}"]), "|", flush=True)


if __name__ == "__main__":
    main()
