"""Simulate alignments along random trees.

examples:
  skphylo simulate --taxa 12 --sites 500 --seed 1 --tree true.nwk > gene.fasta
  skphylo simulate -n 100 --model lg -o genes/ --tree true.nwk
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from skphylo.cli._options import check_outputs, whole_number
from skphylo.exceptions import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--count", type=whole_number(1), default=1, help="how many alignments (default: 1)")
    parser.add_argument("-o", "--output", metavar="PATH", help="a file (default: stdout), or a folder for several")
    parser.add_argument("--tree", metavar="FILE", help="write the true trees, one to a line")
    parser.add_argument("--taxa", type=whole_number(2), default=20, metavar="N", help="(default: 20)")
    parser.add_argument("--sites", type=whole_number(1), default=500, metavar="N", help="(default: 500)")
    parser.add_argument(
        "--model",
        type=str.lower,
        default="hky",
        help="jc, k2p, hky (default), gtr, lg, wag, jtt, lg_indel, realistic_dna or realistic_protein",
    )
    parser.add_argument("--clock", choices=["relaxed", "strict", "none"], default="relaxed", help="(default: relaxed)")
    parser.add_argument("--diameter", type=float, help="the longest path (default: drawn from real gene trees)")
    parser.add_argument("--gamma", type=float, metavar="SHAPE", help="of the site rates (default: the model's own)")
    parser.add_argument("--invariant", type=float, default=0.0, metavar="SHARE", help="of sites that never change")
    parser.add_argument("--indel-rate", type=float, default=0.0, metavar="RATE", help="relative to substitutions")
    parser.add_argument("--seed", type=whole_number(0), metavar="N", help="(default: a new one each time)")


def run(arguments: Namespace) -> None:
    from skphylo.io import write_alignment, write_trees
    from skphylo.simulation import Simulator

    options = {name: getattr(arguments, name) for name in ("clock", "diameter", "invariant", "indel_rate")}
    gamma = "auto" if arguments.gamma is None else arguments.gamma
    simulator = Simulator(arguments.model, arguments.taxa, arguments.sites, gamma=gamma, **options)  # type: ignore[arg-type]
    outputs, digits = [arguments.output], len(str(arguments.count))
    if arguments.count > 1:
        if arguments.output in (None, "-"):
            raise InputError("several alignments need a folder: name one with -o")
        Path(arguments.output).mkdir(parents=True, exist_ok=True)
        outputs = [str(Path(arguments.output, f"gene{n + 1:0{digits}}.fasta")) for n in range(arguments.count)]
        if taken := [path for path in outputs if Path(path).exists()]:
            raise InputError(f"{taken[0]}: exists already; name an empty folder")
    check_outputs([], outputs[0], arguments.tree)
    trees = []
    for output, (alignment, tree) in zip(outputs, simulator.stream(arguments.seed), strict=False):
        write_alignment(alignment, output)
        trees.append(tree)
    if arguments.tree:
        write_trees(trees, arguments.tree)
