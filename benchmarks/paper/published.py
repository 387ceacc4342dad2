"""The paper's figures, quoted."""

CONDITIONS = ("jc", "k2p", "hky", "lg", "lg_indel")

# Parameters, and the total size in MB of a training step on 4 alignments of 20 taxa and 1,000 sites.
TABLE_1 = {
    "sites_invariant_s": (7_657, 103.46),
    "full_invariant_s": (15_517, 391.23),
    "sites_attention_p": (301_285, 25_744.57),
    "hybrid_attention_sp": (355_493, 14_562.70),
    "full_attention_s": (401_125, 3_989.76),
    "full_attention_sp": (405_413, 20_399.70),
}

# The mean normalised Robinson-Foulds distance under each condition.
TABLE_2 = {
    "hamming": (0.1244, 0.1204, 0.1032, 0.0847, 0.0739),
    "jc69": (0.1993, 0.1475, 0.0889, 0.0690, 0.0646),
    "k2p": (0.2229, 0.1963, 0.0893, None, None),
    "sites_invariant_s": (0.1274, 0.1389, 0.1018, 0.0810, 0.2087),
    "full_invariant_s": (0.1253, 0.1527, 0.0975, 0.0695, 0.1382),
    "sites_attention_p": (0.1269, 0.1219, 0.1060, 0.0661, 0.0716),
    "hybrid_attention_sp": (0.1163, 0.1011, 0.0856, 0.0532, 0.1299),
    "full_attention_s": (0.1664, 0.1359, 0.1222, 0.0804, 0.0826),
    "full_attention_sp": (0.1664, 0.1020, 0.0854, 0.0547, 0.0558),
    "phyloformer": (None, None, None, 0.0506, 0.0601),
    "iqtree": (0.1732, 0.1613, 0.0791, 0.0438, 0.0453),
}

# Whether the distances were a metric, and the compression of site patterns, under each condition.
TABLE_3 = {
    "sites_attention_p": ("+ 0.015", "+ 0.016", "+ 0.018", "+ 0.153", "+ 0.179"),
    "hybrid_attention_sp": ("+ 1.000", "+ 1.000", "+ 1.000", "− 1.000", "+ 1.000"),
    "full_attention_s": ("+ 1.000", "+ 1.000", "− 0.845", "− 0.963", "+ 1.000"),
    "full_attention_sp": ("+ 1.000", "+ 1.000", "+ 1.000", "− 1.000", "+ 1.000"),
}
