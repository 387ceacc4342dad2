"""The comparisons that the paper's text only describes. All are on hky."""

import random
from dataclasses import asdict

import dendropy
import numpy as np
from dendropy.simulate import treesim

import skphylo as ph
from benchmarks.paper.cells import Cell, score_matrices
from benchmarks.paper.published import TABLE_1
from benchmarks.paper.tables import cell, difference, markdown, mean, scores
from skphylo.io import as_tree, to_dendropy
from skphylo.simulation import birth_death_tree, simulate_alignment
from skphylo.substitution import hky

DISTANCE_LOSSES = ("edge", "relative", "mae", "mse", "l21", "smooth_max", "mae+logdet", "mae+von_neumann")
PAPER_RECIPE = {"loss": "mae", "optimizer": "adam", "lr": 0.01, "weight_decay": 0.0}


def variants(run):
    """Each varies one thing. Equal cells have equal names, and so are trained once."""

    def variant(architecture, options=None, training=None, n_examples=None):
        options = run.options(architecture, "hky") | (options or {})
        settings = [*options.values(), *(training or {}).values(), n_examples]
        name = f"side/{architecture}/{'-'.join(map(str, settings))}"
        return Cell(name, "hky", architecture, options, training or {}, n_examples)

    attention, invariant, pair = "full_attention_s", "full_invariant_s", "sites_attention_p"
    covariance = {"output": "inner_product"}
    return {
        "Heads": {heads: variant(pair, {"heads": heads}) for heads in (1, 2, 4, 8)},
        "Channels": {width: variant(pair, {"width": width}) for width in (8, 32, 64, 128)},
        "Training set": {size or "stream": variant(pair, n_examples=size) for size in (20, 200, None)},
        "Loss": {loss: variant(pair, training={"loss": loss}) for loss in DISTANCE_LOSSES},
        "Recipe": {"Adam, MAE": variant(pair, training=PAPER_RECIPE)},
        "Output": {kind: variant(invariant, {"output": kind}) for kind in ("sitewise", "euclidean", "inner_product")},
        "Loss on S_c": {
            loss: variant(invariant, covariance, {"loss": loss}) for loss in ("covariance_mse", "logdet", "von_neumann")
        },
        "Attention": {"sites and taxa": variant(attention), "taxa alone": variant("taxa_attention_s")},
    }


def settings(run):
    hamming, rows = scores(run, "hky", "hamming"), []
    for what, cells in variants(run).items():
        for value, one in cells.items():
            result = run.scores(one)
            effort = f"{run.seconds(one.name):g} s, {result['seen']:,}" if result else ""
            figures = [mean(result), difference(result, hamming), mean(result, "weighted_rf", 2)]
            rows.append([what, value, f"`{one.architecture}`", effort, *figures])
    header = ["Varied", "Value", "Network", "CPU, alignments seen", "Error", "Error − Hamming's", "Weighted RF"]
    return markdown("Sizes, losses and outputs", header, rows)


def other_measures(run):
    rows, columns = [], [("rf", 3), ("bionj_rf", 3), ("nj_to_bionj", 3), ("weighted_rf", 2), ("four_point", 3)]
    for method in ("hamming", "jc69", "k2p", *TABLE_1, "iqtree"):
        result = scores(run, "hky", method)
        row = [mean(result, key, digits) if not result or key in result else "" for key, digits in columns]
        row.append("" if method == "iqtree" else mean(_concatenated(run, method)))
        rows.append([f"`{method}`" if method in TABLE_1 else method, *row])
    header = ["Method", "NJ", "BIONJ", "RF between them", "Weighted RF", "Four-point δ", "Concatenated"]
    return markdown("BIONJ, weighted RF and concatenated alignments", header, rows)


def _concatenated(run, method):
    one = cell(run, "hky", method) if method in TABLE_1 else None

    def compute():
        alignments, trees = zip(*(_concatenation(seed) for seed in range(run.few)), strict=True)
        distance = {"weights": run.network(one)[0]} if one else {"distance": method}
        return score_matrices([ph.pairwise_distances(alignment, **distance) for alignment in alignments], trees)

    return run.result(f"concatenated/{method}", [run.few, one and [asdict(one), run.seconds(one.name)]], compute)


def _concatenation(seed, n_genes=20, n_sites=200):
    """Genes with their own coalescent trees, rates and models, joined end to end; and their species tree."""
    rng = np.random.default_rng(seed)
    species = birth_death_tree(20, clock="strict", random_state=rng)
    container = to_dendropy(species)
    genes = dendropy.TaxonNamespaceMapping.create_contained_taxon_mapping(
        container.taxon_namespace, 1, contained_taxon_label_fn=lambda taxon, _: taxon.label
    )
    population, lots, blocks = np.nanmedian(species.lengths) / 2, random.Random(seed), []
    for _ in range(n_genes):
        tree = as_tree(treesim.contained_coalescent_tree(container, genes, default_pop_size=population, rng=lots))
        tree = ph.Tree(tree.names, tree.parents, tree.lengths.clip(min=0) * rng.lognormal(0, 0.3))
        model = hky(rng.lognormal(1.0, 0.5), rng.dirichlet([20] * 4))
        gene = simulate_alignment(tree, model, n_sites, gamma=1.0, random_state=rng)
        blocks.append(gene.codes[gene.index(species.names)])
    return ph.Alignment.from_codes(species.names, np.hstack(blocks), "dna"), species
