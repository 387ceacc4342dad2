"""Estimate the distance between every two sequences of an alignment.

examples:
  skphylo distances gene.fasta > gene.dist
  skphylo distances gene.fasta --distance k2p -o gene.csv --plot heatmap.png
"""

import argparse

from skphylo.cli import _options
from skphylo.cli._messages import describe, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("alignment", metavar="ALIGNMENT", help="a file, or '-' for stdin")
    parser.add_argument("-q", "--quiet", action="store_true", help="report only warnings and errors")
    _options.add_jobs_option(_options.add_alignment_options(parser))
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="FILE", help="(default: stdout)")
    group.add_argument(
        "--layout",
        choices=["square", "lower", "csv", "tsv"],
        help="the first two are PHYLIP (default: what the extension says, or square)",
    )
    group.add_argument("--replace-blanks", action="store_true", help="write underscores for the blanks in names")
    group.add_argument("--plot", metavar="FILE", help="draw a heat map, as .pdf, .svg or .png")


def run(arguments: argparse.Namespace) -> None:
    from skphylo.inference import pairwise_distances
    from skphylo.io import naming, read_alignment, write_distances

    _options.check_outputs([arguments.alignment, arguments.weights], arguments.output, plot=arguments.plot)
    with naming(arguments.alignment):
        alignment = read_alignment(arguments.alignment, arguments.format, alphabet=arguments.alphabet)
        matrix = pairwise_distances(
            alignment, arguments.distance, gamma=arguments.gamma, weights=arguments.weights, n_jobs=arguments.jobs
        )
    write_distances(matrix, arguments.output, arguments.layout, replace_blanks=arguments.replace_blanks)
    _options.draw(arguments.plot, "plot_distances", matrix)
    if not arguments.quiet:
        say(describe(alignment))
