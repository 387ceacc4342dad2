"""Tables 1 to 3, as Markdown. A result that is missing shows as "not run"."""

import json
import lzma
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np

import skphylo as ph
from benchmarks.iqtree import iqtree
from benchmarks.paper.cells import Cell, score_matrices, score_trees
from benchmarks.paper.published import CONDITIONS, TABLE_1, TABLE_2, TABLE_3
from skphylo.networks import new_network

IQTREE_MODELS = {"jc": "JC", "k2p": "K2P", "hky": "HKY+F+G", "lg": "LG+G", "lg_indel": "LG+G"}
CLASSIC = ("hamming", "jc69", "jc69 uncapped", "k2p", "k2p uncapped")


def markdown(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def mean(result, key="rf", digits=3):
    return "not run" if result is None else f"{np.mean(result[key]):.{digits}f}"


def difference(result, baseline):
    """The mean difference in error on the same alignments, and its standard error."""
    if result is None or baseline is None:
        return "not run"
    gaps = np.subtract(result["rf"], baseline["rf"])
    return f"{gaps.mean():+.3f} ± {gaps.std(ddof=1) / len(gaps) ** 0.5:.3f}"


def cell(run, condition, architecture):
    return Cell(f"table2/{condition}/{architecture}", condition, architecture, run.options(architecture, condition))


def scores(run, condition, method):
    """One cell of Table 2."""
    if method in TABLE_1:
        return run.scores(cell(run, condition, method))
    name = f"table2/{condition}/{method}"
    if method == "iqtree":
        if not (run.python312 or run.sets):
            return None
        return run.result(name, [run.test_settings, run.python312 is None], lambda: _iqtree(run, condition))

    def compute():
        alignments, trees = run.test_set(condition)
        return score_matrices([_classic(alignment, method) for alignment in alignments], trees)

    return run.result(name, run.test_settings, compute)


def _classic(alignment, method):
    """One of skphylo's distances, or its textbook form, whose logarithms stop only at half a site."""
    if not method.endswith("uncapped"):
        return ph.pairwise_distances(alignment, method)
    first, second, n_states = alignment.codes[:, None], alignment.codes, alignment.alphabet.n_states
    known = np.maximum(first, second) < n_states
    compared = np.maximum(known.sum(axis=-1), 1)
    differ, transversions = ((known & d).sum(axis=-1) / compared for d in (first != second, first % 2 != second % 2))
    most = 1 - 1 / n_states
    terms = [(most, differ / most)]
    if method.startswith("k2p"):
        terms = [(1 / 2, 2 * differ - transversions), (1 / 4, 2 * transversions)]
    return ph.DistanceMatrix(alignment.names, sum(-a * np.log(np.maximum(1 - x, 0.5 / compared)) for a, x in terms))


def _iqtree(run, condition):
    alignments, truths = run.test_set(condition)
    if run.python312 is None:
        with lzma.open(run.sets.parent / "peers" / f"{condition}.iqtree_fast.jsonl.xz", "rt") as lines:
            return score_trees([json.loads(line)["tree"] for line in islice(lines, len(truths))], truths)
    with iqtree(run.python312) as ask:
        return score_trees([ask(alignment, IQTREE_MODELS[condition])["tree"] for alignment in alignments], truths)


def _memory(architecture):
    command = [sys.executable, "-m", "benchmarks.paper.memory", architecture]
    plain = {name: value for name, value in os.environ.items() if not name.startswith("MALLOC_")}
    return float(subprocess.check_output(command, cwd=Path(__file__).parents[2], env=plain))


def table_1(run):
    rows = []
    for architecture, (n_published, mb_published) in TABLE_1.items():
        count = sum(weights.numel() for weights in new_network(architecture, "dna").parameters())
        mb = run.result(f"table1/{architecture}", [], lambda architecture=architecture: _memory(architecture))
        memory = ["not run", ""] if mb is None else [f"{mb:,.0f}", f"{mb / mb_published:.1%}"]
        sizes = [f"{count:,}", f"{n_published:,}", f"{count / n_published - 1:+.0%}"]
        rows.append([f"`{architecture}`", *sizes, memory[0], f"{mb_published:,.0f}", memory[1]])
    return markdown("Table 1", ["Network", "Parameters", "Paper", "Gap", "Memory (MB)", "Paper", "Share"], rows)


def table_2_hky(run):
    hamming, jc, rows = scores(run, "hky", "hamming"), scores(run, "hky", "jc69"), []
    for architecture in TABLE_1:
        result, seconds = scores(run, "hky", architecture), run.seconds(cell(run, "hky", architecture).name)
        if result and hamming:
            ratio, published = np.mean(result["rf"]) / np.mean(hamming["rf"]), TABLE_2[architecture][2]
            ratios = [f"{ratio:.3f}", f"{published / TABLE_2['hamming'][2]:.3f}"]
            row = [f"{seconds:g}", f"{result['seen']:,}", mean(result, digits=4), *ratios, difference(result, jc)]
            rows.append([f"`{architecture}`", *row])
    header = ["Network", "CPU seconds", "Alignments seen", "Error", "Ratio to Hamming", "Paper's ratio", "Error − JC's"]
    return markdown("The six networks on hky", header, rows)


def table_2(run):
    rows = []
    for method in (*CLASSIC, *TABLE_1, "phyloformer", "iqtree"):
        published, row = TABLE_2[method.split()[0]], [f"`{method}`" if method in TABLE_1 else method]
        for condition, theirs in zip(CONDITIONS, published, strict=True):
            ours = "" if theirs is None or method == "phyloformer" else mean(scores(run, condition, method))
            quoted = theirs is not None and method not in ("jc69", "k2p")  # the paper's are uncapped
            row.append(f"{ours} ({theirs:.3f})".strip() if quoted else ours)
        rows.append(row)
    return markdown("Table 2: ours (the paper's)", ["Method", *CONDITIONS], rows)


def table_3(run):
    rows = []
    for architecture, published in TABLE_3.items():
        row = [f"`{architecture}`"]
        for condition, theirs in zip(CONDITIONS, published, strict=True):
            result = scores(run, condition, architecture)
            ours = result and f"{np.mean(result['triangles']):.2%}, {mean(result, 'compression')}"
            row.append(f"{ours or 'not run'} ({theirs})")
        rows.append(row)
    return markdown("Table 3: broken triples, compression (the paper's)", ["Network", *CONDITIONS], rows)


def budgets(run):
    rows = []
    for architecture in TABLE_1:
        cells = [cell(run, condition, architecture) for condition in CONDITIONS]
        results = [(run.seconds(one.name), run.scores(one)) for one in cells]
        rows.append([f"`{architecture}`", *(f"{s:g} s, {r['seen']:,}" if r else "not run" for s, r in results)])
    return markdown("CPU time, and alignments seen", ["Network", *CONDITIONS], rows)
