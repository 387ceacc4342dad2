"""The error, time and supports of skphylo's trees on benchmark sets, as Markdown tables.

    python -m benchmarks.accuracy SETS/*.jsonl.xz [--trees FOLDER]

Error is the share of the reference's splits that a tree lacks. Time is CPU time in a warm process, from the sequences'
text to the tree. A support counts as right if the reference has the split; edges that only resolve one of the
reference's polytomies can be neither right nor wrong, and are left out.
"""

import argparse
import json
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import skphylo as ph
from benchmarks.speed.losses import missed_splits, read_set


def infer(records: list[dict], refine: bool) -> tuple[list[ph.Tree], float]:
    """The trees, and the mean seconds that one took."""
    ph.infer_tree(ph.Alignment(records[0]["names"][:20], records[0]["sequences"][:20]), refine=refine)
    start = time.process_time()
    trees = [ph.infer_tree(ph.Alignment(record["names"], record["sequences"]), refine=refine) for record in records]
    return trees, (time.process_time() - start) / len(records)


def clades(tree: ph.Tree, names: list[str]) -> np.ndarray:
    """For each node and taxon, whether the node's edge parts the taxon from the first."""
    below = np.column_stack([tree.clade_sums(np.arange(tree.n_taxa) == tip) for tip in tree.index(names)]) > 0
    return (below ^ below[:, :1]).astype(np.float32)


def judged_supports(tree: ph.Tree, record: dict) -> np.ndarray:
    """Rows of (support, whether the split is true). An internal edge without a support claims 0."""
    ours, truth = (clades(t, record["names"]) for t in (tree, ph.Tree.from_newick(record["tree"])))
    shared, sizes, true_sizes = ours @ truth.T, ours.sum(axis=1, keepdims=True), truth.sum(axis=1)
    true = ((shared == sizes) & (shared == true_sizes)).any(axis=1)
    conflicts = ((shared > 0) & (shared < sizes) & (shared < true_sizes)).any(axis=1)
    judged = (true | conflicts) & (np.arange(tree.n_nodes) >= tree.n_taxa) & (tree.parents >= 0)
    return np.column_stack([np.nan_to_num(tree.supports), true])[judged]


def support_figures(supports: np.ndarray, true: np.ndarray) -> list[float]:
    bins, high = np.minimum(supports * 10, 9).astype(int), supports >= 0.95
    calibration_error = np.abs(np.bincount(bins, supports - true)).sum() / len(true)
    return [calibration_error, roc_auc_score(true, supports), high[true > 0].mean(), true[high].mean()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--trees", type=Path, metavar="FOLDER", help="keep the trees, as JSON lines")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ph.DataWarning)
    print("| Set | Learned | ms | Refined | ms | Calibration error | AUC | True at ≥ 0.95 | ≥ 0.95 that are true |")
    print("|---" * 9 + "|")
    for path in options.sets:
        name, records, cells = path.name.split(".")[0], read_set(path), []
        for refine in (False, True):
            trees, seconds = infer(records, refine)
            cells += [f"{missed_splits(records, trees):.4f}", f"{seconds * 1e3:.1f}"]
            if options.trees:
                rows = (
                    {"id": r["id"], "tree": t.to_newick(), "seconds": seconds}
                    for r, t in zip(records, trees, strict=True)
                )
                (options.trees / f"{name}.{'refined' if refine else 'learned'}.jsonl").write_text(
                    "\n".join(map(json.dumps, rows))
                )
        figures = support_figures(*np.concatenate(list(map(judged_supports, trees, records))).T)
        print("|", " | ".join([name, *cells, *(f"{figure:.3f}" for figure in figures)]), "|", flush=True)


if __name__ == "__main__":
    main()
