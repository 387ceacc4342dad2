"""Infer a tree from an alignment, or one for each file of a folder.

examples:
  skphylo tree gene.fasta > gene.nwk
  skphylo tree gene.fasta --bootstrap 100 --outgroup Gallus -o gene.nwk --plot gene.pdf
  skphylo tree genes/ -o trees/ --jobs 4 --species-tree species.nwk
"""

import argparse
import os
import sys
from typing import Any

from skphylo.cli import _options
from skphylo.cli._messages import describe, say
from skphylo.exceptions import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="an alignment or distance matrix ('-': stdin); or several; or a folder",
    )
    parser.add_argument("-o", "--output", metavar="PATH", help="a file (default: stdout), or the folder for many trees")
    parser.add_argument("-q", "--quiet", action="store_true", help="report only warnings and errors")
    group = _options.add_alignment_options(parser)
    group.add_argument("--method", type=str.lower, choices=["nj", "bionj", "bme"], help="how distances become a tree")
    group.add_argument("--no-refine", dest="refine", action="store_false", help="skip the search by likelihood")
    group.add_argument(
        "-b", "--bootstrap", type=_options.whole_number(0), default=0, metavar="N", help="supports from N replicates"
    )
    group.add_argument(
        "--seed", dest="random_state", type=_options.whole_number(0), default=0, metavar="N", help="for the bootstrap"
    )
    _options.add_editing_options(parser)
    group = parser.add_argument_group("many genes and many cores")
    group.add_argument("--species-tree", metavar="FILE", help="also combine the gene trees; --plot draws the result")
    _options.add_jobs_option(group)
    group.add_argument("--scheduler", metavar="ADDRESS", help="run the genes or the replicates on a Dask cluster")


def run(arguments: argparse.Namespace) -> int:
    from dataclasses import fields

    from skphylo.inference._analysis import Analysis

    options = {field.name: getattr(arguments, field.name) for field in fields(Analysis)}
    Analysis(**options)  # refuses bad options before any file is read
    source, output = arguments.inputs[0], arguments.output or ""
    to_folder = source != "-" and (os.path.isdir(output) or output.endswith(os.sep))
    if len(arguments.inputs) > 1 or os.path.isdir(source) or to_folder:
        return _many_trees(arguments, options)
    return _one_tree(source, arguments, options)


def _one_tree(source: str, arguments: argparse.Namespace, options: dict[str, Any]) -> int:
    from skphylo.cli._workers import workers
    from skphylo.inference._analysis import Analysis
    from skphylo.io import naming, read_text, write_trees
    from skphylo.io._read import parse_alignment_or_distances
    from skphylo.io._text import suffix_of

    if arguments.species_tree:
        raise InputError("--species-tree needs several alignments, or a folder of them")
    if arguments.scheduler and not arguments.bootstrap:
        raise InputError("--scheduler shares out the files of a folder, or the replicates of --bootstrap")
    _options.check_outputs([source, arguments.weights], arguments.output, plot=arguments.plot)
    with naming(source):
        data = parse_alignment_or_distances(read_text(source), arguments.format, arguments.alphabet, suffix_of(source))
        options["outgroup"] = _options.split_names(arguments.outgroup, data.names)
        data.index(options["outgroup"])  # refuses a misspelt name before the work starts
    with workers(arguments.jobs if arguments.bootstrap else 1, arguments.scheduler) as n_jobs, naming(source):
        n_jobs = n_jobs if arguments.bootstrap else arguments.jobs  # which then are threads
        outcome = Analysis(**options).run(data, n_jobs=n_jobs, progress=sys.stderr.isatty() and not arguments.quiet)
    write_trees(outcome.tree, arguments.output)
    _options.draw(arguments.plot, "plot_tree", outcome.tree)
    if not arguments.quiet:
        fit = f"; {outcome.model}; log-likelihood {outcome.log_likelihood:.2f}" if outcome.model else ""
        say(describe(data) + fit)
    return 0


def _many_trees(arguments: argparse.Namespace, options: dict[str, Any]) -> int:
    from pathlib import Path

    from skphylo.cli._workers import workers
    from skphylo.inference._analysis import Analysis
    from skphylo.inference._folder import SUMMARY, GeneReport, infer_folder, list_files
    from skphylo.inference._species import species_tree
    from skphylo.io import read_tree, write_trees

    def on_report(report: GeneReport) -> None:
        if report.message:
            say(f"{'warning' if report.tree else 'error'}: {report.file}: {report.message}")

    if arguments.output in (None, "-") or os.path.isfile(arguments.output):
        raise InputError("several inputs give a tree each: name a folder for them with -o")
    if arguments.plot and not arguments.species_tree:
        raise InputError("with several inputs, --plot draws the species tree: add --species-tree FILE")
    output, options["outgroup"] = Path(arguments.output), _options.split_names(arguments.outgroup)
    files = list_files(arguments.inputs, output)
    output.mkdir(parents=True, exist_ok=True)
    _options.check_outputs([*files, arguments.weights], arguments.species_tree, plot=arguments.plot)
    with workers(arguments.jobs, arguments.scheduler) as n_jobs:
        reports = infer_folder(
            files, output, n_jobs=n_jobs, progress=not arguments.quiet, on_report=on_report, **options
        )
    trees = [output / report.tree for report in reports if report.tree]
    n_failed = len(reports) - len(trees)
    if n_failed or not arguments.quiet:
        say(f"trees: {len(trees)}; files that failed: {n_failed}; see {output / SUMMARY}")
    if arguments.species_tree and trees:
        _options.check_outputs([*trees, output / SUMMARY], arguments.species_tree)
        tree = species_tree(map(read_tree, trees))
        tree = Analysis(outgroup=options["outgroup"], ladderize=arguments.ladderize).finish(tree)
        write_trees(tree, arguments.species_tree)
        _options.draw(arguments.plot, "plot_tree", tree)
    return 1 if n_failed else 0
