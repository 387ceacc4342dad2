"""Figures 1 to 3. Each function draws into the run's folder, and gives its numbers as Markdown."""

from dataclasses import asdict

import numpy as np
import torch
from matplotlib.figure import Figure

import skphylo as ph
from benchmarks.paper.cells import score_matrices, score_trees, train_for
from benchmarks.paper.published import TABLE_1
from benchmarks.paper.tables import cell, markdown, mean
from skphylo.metrics import bourgain_embedding, distortion
from skphylo.networks import hamming_network, new_network, transitions_network
from skphylo.plotting import save_figure
from skphylo.simulation import birth_death_tree

HAMMING = np.linspace(0, 0.9, 91)
SIZES = {
    "sites": [(20, n_sites) for n_sites in (125, 250, 500, 1000)],
    "taxa": [(n_taxa, 500) for n_taxa in (10, 20, 40)],
}


def _learn(network, condition, target, seconds, **simulation):
    """Fit a formula, or with no `target` the true distances; and measure the error against it on other alignments."""
    alignments, trees = ph.make_alignments(600, model=condition, random_state=1, **simulation)
    truths = [
        ph.pairwise_distances(a, target) if target else t.distances() for a, t in zip(alignments, trees, strict=True)
    ]
    train_for(seconds, network, list(zip(alignments[100:], truths[100:], strict=True)), loss="mae", batch_size=4)
    matrices = [ph.pairwise_distances(alignment, weights=network) for alignment in alignments[:100]]
    errors = [np.abs(ours.values - truth.values).mean() for ours, truth in zip(matrices, truths, strict=False)]
    return score_matrices(matrices, trees[:100]) | {"mae": errors, "size": [t.values.mean() for t in truths[:100]]}


def figure_1(run):
    def compute(target):
        network = new_network("scalar_p", "dna")
        result = _learn(network, "jc", target, run.seconds("figure1"))
        return result | {"curve": network.curve(torch.tensor(HAMMING, dtype=torch.float32)).tolist()}

    targets = {"trained on JC distances": "jc69", "trained on true distances": None}
    results = {
        name: run.result("figure1", [t, run.seconds("figure1")], lambda t=t: compute(t)) for name, t in targets.items()
    }
    if not all(results.values()):
        return ""
    figure = Figure((5, 3.2), layout="constrained")
    ax, below, powers = figure.subplots(), HAMMING[HAMMING < 0.745], np.arange(1, 51)
    ax.plot(below, -0.75 * np.log(1 - 4 * below / 3), "k", label="−¾ ln(1 − 4x/3)")
    ax.plot(
        HAMMING, 0.75 * ((4 * HAMMING[:, None] / 3) ** powers / powers).sum(axis=1), "k:", label="its series, 50 terms"
    )
    for name, result in results.items():
        ax.plot(HAMMING, result["curve"], label=name)
    ax.set(xlabel="Hamming distance", ylabel="distance", ylim=(0, 8))
    ax.legend(frameon=False)
    save_figure(figure, run.folder / "figure1.svg")
    rows = [
        [name, mean(r, "mae"), f"{r['curve'][75]:.2f}", f"{r['curve'][80]:.2f}", mean(r)] for name, r in results.items()
    ]
    return markdown("Figure 1", ["Network", "MAE", "At 0.75", "At 0.8", "Error of the trees"], rows)


def figure_2(run):
    def compute(method, one):
        distance, errors = {"weights": run.network(one)[0]} if one else {"distance": method}, {}
        for n_taxa, n_sites in dict.fromkeys(SIZES["sites"] + SIZES["taxa"]):
            alignments, trees = ph.make_alignments(run.few, n_taxa=n_taxa, n_sites=n_sites, model="lg", random_state=2)
            joined = (ph.neighbor_joining(ph.pairwise_distances(alignment, **distance)) for alignment in alignments)
            errors[f"{n_taxa} × {n_sites}"] = score_trees(joined, trees)["rf"]
        return errors

    results = {}
    for method in ("jc69", *TABLE_1):
        one = cell(run, "lg", method) if method in TABLE_1 else None
        settings = [run.few, one and [asdict(one), run.seconds(one.name)]]
        if result := run.result(f"figure2/{method}", settings, lambda method=method, one=one: compute(method, one)):
            results[method] = result
    if not results:
        return ""
    figure = Figure((7, 3.2), layout="constrained")
    for ax, (varied, sizes) in zip(figure.subplots(1, 2, sharey=True), SIZES.items(), strict=True):
        for number, (method, result) in enumerate(results.items()):
            errors, places = (
                np.array([result[f"{n} × {m}"] for n, m in sizes]),
                np.arange(len(sizes)) + (number - 3) / 25,
            )
            (line,) = ax.plot(places, errors.mean(axis=1), ".-", label=method)
            ax.vlines(places, *np.quantile(errors, [0.25, 0.75], axis=1), color=line.get_color(), linewidth=0.6)
        ax.set_xticks(range(len(sizes)), [size[varied == "sites"] for size in sizes])
        ax.set_xlabel(varied)
    figure.axes[0].set_ylabel("normalised RF")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside right center", frameon=False, fontsize="small")
    save_figure(figure, run.folder / "figure2.svg")
    rows = [[method, *(mean(result, size) for size in result)] for method, result in results.items()]
    return markdown("Figure 2", ["Taxa × sites", *next(iter(results.values()))], rows)


def figure_3(run):
    def compute():
        return [birth_death_tree(20, random_state=seed).distances().values.max() for seed in range(5000)]

    if not (diameters := run.result("figure3", [], compute)):
        return ""
    figure = Figure((5, 2.4), layout="constrained")
    ax = figure.subplots()
    ax.hist(diameters, 26, histtype="stepfilled")
    ax.set(xlabel="diameter", ylabel="trees")
    save_figure(figure, run.folder / "figure3.svg")
    rows = [
        ["Ours", *(f"{f(diameters):.2f}" for f in (np.mean, np.median, np.max))],
        ["Paper", "3.70", "< 2.5", "19.15"],
    ]
    return markdown("Figure 3", ["Diameter", "Mean", "Median", "Largest"], rows)


def constructions(run):
    networks = {
        ("`hamming_network`", "jc69"): hamming_network,
        ("`transitions_network`", "k2p"): transitions_network,
        ("`pair_invariant_p`", "jc69"): lambda: new_network("pair_invariant_p", "dna"),
        ("`pair_invariant_p`", "k2p"): lambda: new_network("pair_invariant_p", "dna"),
    }
    rows, seconds = [], run.seconds("constructions")
    for (name, target), build in networks.items():

        def compute(build=build, target=target):
            return _learn(build(), "k2p", target, seconds, diameter=1.0)

        result = run.result("constructions", [name, target, seconds], compute)
        rows.append([name, target, mean(result, "mae", 5), mean(result, "size")])
    return markdown("Learning JC and K2P", ["Network", "Target", "MAE", "Mean distance"], rows)


def bourgain(run):
    def compute(n_taxa):
        matrices = [birth_death_tree(n_taxa, random_state=seed).distances() for seed in range(20)]
        points = [bourgain_embedding(matrix, random_state=0) for matrix in matrices]
        return {"dimensions": points[0].shape[1], "distortion": list(map(distortion, matrices, points))}

    results = {n: run.result("bourgain", n, lambda n=n: compute(n)) for n in (8, 32, 128, 512)}
    rows = [[n, mean(r, "dimensions", 0), mean(r, "distortion", 1)] for n, r in results.items()]
    return markdown("Bourgain's embedding of tree distances", ["Taxa", "Dimensions", "Distortion"], rows)
