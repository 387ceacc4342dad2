"""Combine trees into their consensus, or gene trees into a species tree.

examples:
  skphylo consensus replicates.nwk --method greedy
  skphylo consensus trees/*.nwk --method species --outgroup Gallus --plot species.pdf
"""

import argparse

from skphylo.cli import _options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="TREES", help="Newick or NEXUS files, or '-' for stdin")
    parser.add_argument("-o", "--output", metavar="FILE", help="NEXUS if it ends in .nex (default: Newick on stdout)")
    parser.add_argument(
        "--method",
        choices=["majority", "greedy", "strict", "species"],
        default="majority",
        help="only 'species' lets trees lack tips (default: majority)",
    )
    _options.add_editing_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from skphylo.editing import consensus
    from skphylo.inference._species import species_tree

    _options.check_outputs(arguments.files, arguments.output, plot=arguments.plot)
    titles, trees = _options.read_titled_trees(arguments.files)
    if arguments.method == "species":
        tree = species_tree(trees)
    else:
        _options.check_same_tips(titles, trees, "--method species allows that")
        tree = consensus(trees, arguments.method)
    _options.edit_and_write([tree], arguments)
