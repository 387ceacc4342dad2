"""Root, prune, collapse, ladderize or draw trees, or convert them between Newick and NEXUS.

examples:
  skphylo edit gene.nwk --root midpoint --ladderize --plot gene.pdf
  skphylo edit gene.nwk --drop Mus,Rattus --collapse 0.7 -o pruned.nex
"""

import argparse

from skphylo.cli import _options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="TREES", help="a Newick or NEXUS file, or '-' for stdin")
    parser.add_argument("-o", "--output", metavar="FILE", help="NEXUS if it ends in .nex (default: Newick on stdout)")
    pruning = parser.add_mutually_exclusive_group()
    pruning.add_argument("--keep", action="append", metavar="NAMES", help="keep only these tips, with commas between")
    pruning.add_argument("--drop", action="append", metavar="NAMES", help="leave out these tips")
    _options.add_editing_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from skphylo.editing import prune
    from skphylo.io import naming, read_trees

    _options.check_outputs([arguments.file], arguments.output, plot=arguments.plot)
    with naming(arguments.file):
        trees = read_trees(arguments.file)
        if arguments.keep:
            trees = [prune(tree, _options.split_names(arguments.keep, tree.names)) for tree in trees]
        if arguments.drop:
            trees = [prune(tree, drop=_options.split_names(arguments.drop, tree.names)) for tree in trees]
        _options.edit_and_write(trees, arguments)
