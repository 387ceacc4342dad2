"""Compare trees by the Robinson-Foulds distance, which counts the splits that only one of two trees has.

Roots are ignored. Two trees give one number; more give a table of all against all.

examples:
  skphylo compare a.nwk b.nwk --plot differences.pdf
  skphylo compare trees/*.nwk --shared-tips --normalize
"""

import argparse
from typing import Any

from skphylo.cli import _options
from skphylo.cli._messages import say
from skphylo.exceptions import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="TREES", help="Newick or NEXUS files, or '-' for stdin")
    parser.add_argument("-o", "--output", metavar="FILE", help="(default: stdout)")
    scale = parser.add_mutually_exclusive_group()
    scale.add_argument("--normalize", action="store_true", help="divide by 2(n - 3), the most that is possible")
    scale.add_argument(
        "--union", dest="normalize", action="store_const", const="union", help="divide by the splits of either tree"
    )
    scale.add_argument("--weighted", action="store_true", help="add up the differences in branch length")
    parser.add_argument("--shared-tips", action="store_true", help="first prune the trees to the tips that all have")
    parser.add_argument("--plot", metavar="FILE", help="draw two trees face to face, as .pdf, .svg or .png")
    _options.add_jobs_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from skphylo.io._table import write_rows, write_square
    from skphylo.io._text import suffix_of
    from skphylo.metrics import pairwise_robinson_foulds, pairwise_weighted_robinson_foulds

    _options.check_outputs(arguments.files, arguments.output, plot=arguments.plot)
    titles, trees = _options.read_titled_trees(arguments.files)
    if len(trees) < 2 or (arguments.plot and len(trees) > 2):
        raise InputError(f"{'--plot' if arguments.plot else 'a comparison'} needs two trees, but got {len(trees)}")
    trees = _on_shared_tips(trees) if arguments.shared_tips else trees
    _options.check_same_tips(titles, trees, "--shared-tips compares the rest")
    if arguments.weighted:
        distances = pairwise_weighted_robinson_foulds(trees, n_jobs=arguments.jobs)
    else:
        distances = pairwise_robinson_foulds(trees, arguments.normalize, n_jobs=arguments.jobs)
    delimiter = "," if suffix_of(arguments.output) == "csv" else "\t"
    if len(trees) == 2:
        write_rows([[distances[0, 1].item()]], arguments.output, delimiter)
    else:
        write_square("tree", titles, distances, arguments.output, delimiter)
    _options.draw(arguments.plot, "plot_comparison", *trees, titles=titles)


def _on_shared_tips(trees: list[Any]) -> list[Any]:
    from skphylo.editing import prune

    shared = set(trees[0].names).intersection(*(tree.names for tree in trees))
    if len(shared) < 4:
        raise InputError(f"the trees share {len(shared)} tips, and a split needs 4")
    say(f"comparing the {len(shared)} tips that all trees have")
    return [prune(tree, shared) for tree in trees]
