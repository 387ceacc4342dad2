"""Reproduce the neural distances paper, and print its tables beside ours. Run it again to resume.

Results have names such as table1/NETWORK, table2/CONDITION/METHOD, figure1, figure2/METHOD, figure3, constructions,
bourgain, side/NETWORK/SETTINGS and concatenated/METHOD. The figures and report.md are written to the folder.

examples:
  python -m benchmarks.paper run --python312 ../peers/bin/python
  python -m benchmarks.paper run --only 'table2/hky/*' --budget 60 '*_sp=600' --width 16 --depth 2
"""

import argparse
import warnings
from pathlib import Path


def budget(text: str) -> tuple[str, float]:
    pattern, _, seconds = text.rpartition("=")
    if not float(seconds) > 0:
        raise ValueError(text)
    return pattern or "*", float(seconds)


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.paper", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, help="holds the checkpoints, weights and results")
    add(
        "--budget",
        type=budget,
        nargs="+",
        default=[],
        metavar="[PATTERN=]SECONDS",
        help="CPU time to train each network; the last match counts (default: 300)",
    )
    add(
        "--only", nargs="*", default=["*"], metavar="PATTERN", help="compute only these results; with none, just report"
    )
    add("--width", type=int, help="of the attention networks (default: the paper's 64)")
    add("--depth", type=int, help="of the attention networks (default: the paper's 6)")
    add("--alignments", type=int, default=200, help="in each test set (default: 200)")
    add("--few", type=int, default=20, help="alignments for each point of Figure 2, and concatenations (default: 20)")
    add("--sets", type=Path, help="a folder of test sets, CONDITION.jsonl.xz (default: simulate them)")
    add("--python312", help="an interpreter with piqtree, to run IQ-TREE (default: read its trees from SETS/../peers)")
    options = parser.parse_args(arguments)
    options.budget.insert(0, ("*", 300.0))
    return options


def main(arguments: list[str] | None = None) -> None:
    options = parse_arguments(arguments)
    import torch

    from benchmarks.paper import comparisons, figures, tables
    from benchmarks.paper.run import Run
    from skphylo import DataWarning

    warnings.simplefilter("ignore", DataWarning)  # many of the paper's trees are deep enough to saturate
    torch.set_num_threads(1)  # a second thread spends the budget faster than it trains
    run = Run(**vars(options))
    run.folder.mkdir(parents=True, exist_ok=True)
    parts = [
        tables.table_2_hky,
        tables.table_1,
        figures.figure_1,
        figures.figure_3,
        figures.constructions,
        figures.bourgain,
    ]
    parts += [
        tables.table_2,
        tables.budgets,
        tables.table_3,
        figures.figure_2,
        comparisons.other_measures,
        comparisons.settings,
    ]
    report = "\n".join(filter(None, (part(run) for part in parts)))
    (run.folder / "report.md").write_text(report, encoding="utf-8")
    print(report)


if __name__ == "__main__":
    main()
