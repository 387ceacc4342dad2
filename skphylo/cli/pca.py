"""Phylogenetic PCA of traits or landmarks.

TABLE has a header and one row for each species or specimen, with its name first. It may also be a TPS file.
Landmarks, from a TPS file or from columns named x1, y1, x2, ..., are aligned by Procrustes analysis. Rows of the
same species are averaged.

The output folder gets scores.csv, loadings.csv, variance.csv, the picture pca.png, and ancestors.csv, whose rows
are the labelled nodes of ancestors.nwk.

examples:
  skphylo pca tree.nwk traits.csv --lambda ml --correlation
  skphylo pca tree.nwk jaws.tps --species specimens.csv --lddmm -o jaws
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skphylo.cli._messages import say
from skphylo.exceptions import InputError, listing

if TYPE_CHECKING:
    import pandas as pd

    from skphylo.containers import Tree

_TABLES = ("scores", "loadings", "variance", "ancestors")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", metavar="TREE", help="a tree with branch lengths")
    add("table", metavar="TABLE", help="traits or landmarks")
    add("-o", "--output", metavar="FOLDER", help="where to write (default: the table's name with _pca)")
    add("--plot", metavar="FILE", help="write the picture here, as .png, .pdf or .svg")

    add = parser.add_argument_group("analysis").add_argument
    add("--components", type=count_or_share, metavar="K", help="a count, or a share of variance such as 0.95")
    add("--lambda", dest="pagel_lambda", type=number_or_ml, default=1.0, metavar="X", help="0 to 1, or ml (default: 1)")
    add("--rooting", choices=("auto", "given", "midpoint"), default="auto", help="auto: midpoint if it is unrooted")
    add("--correlation", action="store_true", help="standardise the traits, as different units need")
    add("--lddmm", action="store_true", help="analyse landmarks in the LDDMM shape space")

    add = parser.add_argument_group("reading the table").add_argument
    add("--kind", choices=("traits", "landmarks"), help="what the columns hold (default: by their names)")
    add("--columns", nargs="+", metavar="NAME", help="the columns to use (default: all with numbers)")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, if the numbers leave it open")
    add("--species", metavar="FILE|COLUMN", help="each specimen's species: a table of the two, or a column of TABLE")
    add("--tps-names", choices=("id", "image"), default="id", help="the line that names a specimen (default: id)")
    add("--no-curves", action="store_true", help="leave out the curves of a TPS file")
    add("--drop-missing", action="store_true", help="leave out rows with missing values")
    add("--drop-unmatched", action="store_true", help="leave out species that the tree lacks")


def count_or_share(text: str) -> float:
    return int(text) if text.isdigit() else float(text)


def number_or_ml(text: str) -> float | str:
    return "ml" if text.lower() == "ml" else float(text)


def run(arguments: argparse.Namespace) -> None:
    from skphylo import io
    from skphylo.io._text import refuse_overwriting
    from skphylo.plotting._canvas import figure_format, save_figure

    folder = Path(arguments.output or f"{Path(arguments.table).stem.strip('-') or 'table'}_pca")
    picture, labelled = arguments.plot or folder / "pca.png", folder / "ancestors.nwk"
    paths = [folder / f"{name}.csv" for name in _TABLES]
    figure_format(picture)
    refuse_overwriting([arguments.tree, arguments.table, arguments.species], [*paths, picture, labelled])
    tree = io.read_tree(arguments.tree)
    table, is_shape = _read_species(arguments, tree)
    pca = _estimator(arguments, tree, table).fit(table)
    say(f"{len(table)} of the tree's {tree.n_taxa} tips, {table.shape[1]} columns, lambda {pca.pagel_lambda_:.4g}")
    if pca.tree_ is not tree:
        say("rooted the tree at its midpoint; --rooting given keeps the root as it is written")

    tables, tree = _results(pca, table)
    folder.mkdir(parents=True, exist_ok=True)
    save_figure(_picture(pca, is_shape), picture)
    for name, path in zip(_TABLES, paths, strict=True):
        io.write_table(tables[name], path)
    io.write_trees(tree, labelled)
    print(tables["variance"].head(10).to_string(float_format="{:.4g}".format, index_names=False))
    say(f"wrote the results to {folder}")


def _read_species(arguments: argparse.Namespace, tree: "Tree") -> tuple["pd.DataFrame", bool]:
    """One row of numbers for each species, and whether they are aligned shapes."""
    from skphylo.comparative import find_tips, species_means
    from skphylo.estimators._procrustes import Procrustes

    table, species = _read_specimens(arguments)
    table, is_shape = _choose_columns(arguments, table)
    species = species.map(_as_name)
    tips = find_tips(tree, species.tolist())
    kept = (tips >= 0) | (not arguments.drop_unmatched)
    _report(species[~kept].unique(), "species that the tree lacks")
    if is_shape and arguments.drop_missing:
        incomplete = table.isna().any(axis=1).to_numpy()
        _report(table.index[kept & incomplete], "specimens that lack a landmark")
        kept &= ~incomplete
    table, species, tips = table[kept], species[kept], tips[kept]
    if is_shape and len(table):
        table = Procrustes().set_output(transform="pandas").fit_transform(table)
        say(f"aligned {len(table)} shapes")

    spelling: dict[int, str] = {}  # two spellings of one tip are one species
    names = [spelling.setdefault(tip, name) if tip >= 0 else name for tip, name in zip(tips, species, strict=True)]
    means = species_means(table, names)
    if len(means) < len(table):
        say(f"averaged {len(table)} rows into {len(means)} species")
    if arguments.drop_missing:
        _report(means.index[means.isna().any(axis=1)], "species with missing values")
        means = means.dropna()
    if len(means) < 2:
        raise InputError(f"a PCA needs two or more species, but there are {len(means)}")
    return means, is_shape


def _choose_columns(arguments: argparse.Namespace, table: "pd.DataFrame") -> tuple["pd.DataFrame", bool]:
    """The landmarks if there are any, or else all numbers; and which of the two it is."""
    from skphylo.geometry import landmark_columns

    text = table.select_dtypes(exclude="number").columns
    if len(text) and (arguments.columns or len(text) == table.shape[1]):
        raise InputError(f"expected numbers, but the column {listing(text)} holds text")
    _report(text, "columns of text")
    table = table.drop(columns=text)
    columns = None if arguments.kind == "traits" else landmark_columns(table.columns)
    if columns is not None and len(columns) >= 3:
        _report(table.columns.delete(columns.ravel()), "columns that are no landmarks (--kind traits keeps them)")
        return table.iloc[:, columns.ravel()], True
    if arguments.kind == "landmarks" or arguments.lddmm:
        raise InputError("expected three or more landmarks, in columns named like x1, y1, x2 or chin_x, chin_y")
    return table, False


def _read_specimens(arguments: argparse.Namespace) -> tuple["pd.DataFrame", "pd.Index"]:
    """The table, and the species of each of its rows."""
    from skphylo import io
    from skphylo.comparative import species_of
    from skphylo.io._table import parse_table
    from skphylo.io._tps import is_tps, parse_tps

    text, source = io.read_text(arguments.table), arguments.species
    in_file = source is not None and Path(source).exists()
    with io.naming(arguments.table):
        if not is_tps(text):
            extra = [source] if source and not in_file else []
            table = parse_table(text, arguments.columns and arguments.columns + extra, arguments.decimal)
        elif arguments.columns:
            raise InputError("--columns is for tables, and this is a TPS file")
        else:
            table = parse_tps(text, curves=not arguments.no_curves, names=arguments.tps_names)
    if in_file:
        with io.naming(source):
            return table, species_of(table, _species_by_specimen(io.read_table(source)))
    if source is not None and source not in table:
        raise InputError(f"--species {source!r} is neither a file nor a column")
    return table, species_of(table, None if source is None else table.pop(source))


def _species_by_specimen(listed: "pd.DataFrame") -> "pd.Series":
    """From a table of specimens and species, in either order if it has no other column."""
    if str(listed.index.name).lower() == "species" and listed.shape[1] == 1:
        listed = listed.reset_index().set_index(listed.columns[0]).rename(_as_name)
    titles = [title for title in listed if title.lower() == "species" or listed.shape[1] == 1]
    if not titles:
        raise InputError("expected the specimens in the first column, and a column named 'species'")
    return listed[titles[0]]


def _as_name(cell: str | float) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def _report(labels: "pd.Index", what: str) -> None:
    if len(labels):
        say(f"left out {what}: {listing(labels)}")


def _estimator(arguments: argparse.Namespace, tree: "Tree", table: "pd.DataFrame") -> Any:
    import skphylo

    options = {
        "n_components": arguments.components,
        "pagel_lambda": arguments.pagel_lambda,
        "rooting": arguments.rooting,
    }
    if not arguments.lddmm:
        return skphylo.PhylogeneticPCA(tree, mode="correlation" if arguments.correlation else "covariance", **options)
    if arguments.correlation:
        raise InputError("--correlation and --lddmm exclude each other: the metric sets the scale")
    manifold = skphylo.LandmarkManifold.from_shapes(table)
    return skphylo.TangentPhylogeneticPCA(tree, manifold=manifold, init="euclidean", **options)


def _results(pca: Any, table: "pd.DataFrame") -> tuple[dict[str, "pd.DataFrame"], "Tree"]:
    """The tables to write, and the tree with a label on each ancestor."""
    import pandas as pd

    from skphylo.containers import Tree

    tree, titles, shares = pca.tree_, pca.get_feature_names_out(), pca.explained_variance_ratio_
    labels = {node: f"node{tree.n_nodes - 1 - node}" for node in range(tree.n_taxa, tree.n_nodes)}
    labels[tree.n_nodes - 1] = "root"
    variance = {"variance": pca.explained_variance_, "share": shares, "cumulative": shares.cumsum()}
    ancestors = pd.DataFrame(
        pca.ancestral_states()[tree.n_taxa :], pd.Index(labels.values(), name="node"), table.columns
    )
    tables = {
        "scores": pd.DataFrame(pca.ancestral_scores()[pca.tips_], table.index, titles),
        "loadings": pd.DataFrame(pca.loadings_, table.columns.rename("trait"), titles),
        "variance": pd.DataFrame(variance, pd.Index(titles, name="component")),
        "ancestors": ancestors[::-1],
    }
    return tables, Tree(tree.names, tree.parents, tree.lengths, labels=labels)


def _picture(pca: Any, is_shape: bool) -> Any:
    from matplotlib.figure import Figure

    from skphylo import plotting

    if pca.n_components_ < 2:
        return plotting.plot_scree(pca, ax=Figure((4.5, 3.5), layout="constrained").add_subplot())
    figure = Figure((13, 7.5), layout="constrained")
    axes = figure.subplot_mosaic([["tree", "detail"], ["tree", "scree"]], width_ratios=[3, 2], height_ratios=[3, 2])
    plotting.plot_phylomorphospace(pca, ax=axes["tree"])
    (plotting.plot_shapes if is_shape else plotting.plot_biplot)(pca, ax=axes["detail"])
    plotting.plot_scree(pca, ax=axes["scree"])
    return figure
