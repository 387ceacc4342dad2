"""The experiments of "On the Approximation of Phylogenetic Distance Functions by Artificial Neural Networks"."""
