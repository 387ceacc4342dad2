"""The options that several commands share, and what they do."""

import argparse
import os
from collections.abc import Callable, Iterable
from typing import Any

from skphylo.exceptions import InputError, listing


def whole_number(least: int) -> Callable[[str], int]:
    """An argparse type for integers from `least` up."""

    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more, not {text}")
        return int(text)

    return number


def add_alignment_options(parser: argparse.ArgumentParser) -> Any:
    """How an alignment is read and its distances are estimated. Returns the group of the latter."""
    group = parser.add_argument_group("input")
    group.add_argument(
        "--format", help="fasta, phylip, nexus, clustal, stockholm, a2m or a3m (default: what the content shows)"
    )
    group.add_argument("--alphabet", type=str.lower, choices=["dna", "rna", "protein"], help="(default: a guess)")
    group = parser.add_argument_group("method")
    group.add_argument(
        "-d",
        "--distance",
        type=str.lower,
        default="neural",
        metavar="NAME",
        help="neural (default) or hamming; for DNA jc69, k2p, f84, tn93, logdet; for protein poisson, lg, wag, jtt",
    )
    group.add_argument("--gamma", type=float, metavar="SHAPE", help="gamma rates for a classic distance")
    group.add_argument("--weights", metavar="FILE", help="a network from 'skphylo train' (default: the shipped one)")
    return group


def add_jobs_option(group: Any) -> None:
    """How many cores to use."""

    def count(text: str) -> int:
        if int(text) == 0:
            raise ValueError
        return int(text)

    group.add_argument("-j", "--jobs", type=count, default=1, metavar="N", help="cores to use; -1: all (default: 1)")


def add_editing_options(parser: argparse.ArgumentParser) -> Any:
    """What is done to a tree before it is written. Returns their group."""
    group = parser.add_argument_group("after the tree")
    rooting = group.add_mutually_exclusive_group()
    rooting.add_argument("--root", choices=["midpoint", "min-variance"], help="root by the branch lengths")
    rooting.add_argument(
        "--outgroup", action="append", default=[], metavar="NAMES", help="root on these tips, given with commas between"
    )
    group.add_argument(
        "--collapse", dest="min_support", type=float, metavar="SUPPORT", help="collapse the edges with less support"
    )
    group.add_argument("--ladderize", action="store_true", help="put the smaller clade of each node first")
    group.add_argument("--plot", metavar="FILE", help="draw the tree, as .pdf, .svg or .png")
    return group


def split_names(values: Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """The names in options such as ``a,b``. A name that is known to hold a comma stays whole."""
    known = set(known)
    return [name.strip() for value in values for name in ([value] if value in known else value.split(",")) if name]


def check_outputs(inputs: Iterable[Any], *outputs: str | None, plot: str | None = None) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would overwrite something."""
    from skphylo.io._text import refuse_overwriting

    paths = [path for path in (*outputs, plot) if path not in (None, "-")]
    refuse_overwriting(inputs, paths)
    for path in map(str, paths):
        if os.path.isdir(path) or path.endswith(os.sep):
            raise InputError(f"{path}: expected the name of a file, but this is a folder")
        if not os.path.isdir(folder := os.path.dirname(path) or "."):
            raise InputError(f"{path}: there is no folder {folder!r}")
        if [os.path.realpath(str(other)) for other in paths].count(os.path.realpath(path)) > 1:
            raise InputError(f"{path}: two results cannot go to the same file")
    if plot:
        import matplotlib

        from skphylo.plotting._canvas import figure_format

        matplotlib.use("agg")
        figure_format(plot)


def draw(path: str | None, function: str, *data: Any, **options: Any) -> None:
    """Save a picture by a function of `skphylo.plotting`, which is slow to import, if one was asked for."""
    if path:
        import matplotlib.pyplot as plt

        from skphylo import plotting

        ax = getattr(plotting, function)(*data, **options)
        plotting.save_figure(ax, path)
        plt.close(ax.figure)


def edit_and_write(trees: list[Any], arguments: argparse.Namespace) -> None:
    """Apply the editing options, write the trees, and draw the first."""
    from skphylo.editing._finish import finish
    from skphylo.io import write_trees

    options = {key: getattr(arguments, key) for key in ("root", "min_support", "ladderize")}
    trees = [finish(tree, outgroup=split_names(arguments.outgroup, tree.names), **options) for tree in trees]
    write_trees(trees, arguments.output)
    draw(arguments.plot, "plot_tree", trees[0])


def read_titled_trees(files: Iterable[str]) -> tuple[list[str], list[Any]]:
    """Every tree of the files, and a title for each: its file, with its number if the file has several."""
    from skphylo.io import read_trees

    titles, trees = [], []
    for file in files:
        trees += (found := read_trees(file))
        titles += [f"{file}:{number}" for number in range(1, len(found) + 1)] if len(found) > 1 else [file]
    return titles, trees


def check_same_tips(titles: list[str], trees: list[Any], advice: str) -> None:
    """Name the first tree whose tips are not those of the first of all."""
    tips = set(trees[0].names)
    for title, tree in zip(titles, trees, strict=True):
        if tips != set(tree.names):
            sides = (titles[0], tips - set(tree.names)), (title, set(tree.names) - tips)
            details = "; ".join(f"only {side} has {listing(sorted(names), 20)}" for side, names in sides if names)
            raise InputError(f"the trees have different tips: {details}; {advice}")
