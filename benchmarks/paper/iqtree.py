"""IQ-TREE's fast search through piqtree, which needs Python 3.12. It imports nothing of skphylo.

Reads a JSON object of names and sequences on each line, and prints a Newick tree for each. The argument is the model.
"""

import json
import sys

import cogent3
import piqtree

if __name__ == "__main__":
    model = sys.argv[1]
    for line in sys.stdin:
        alignment = cogent3.make_aligned_seqs(json.loads(line), moltype="protein" if model.startswith("LG") else "dna")
        tree = piqtree.build_tree(alignment, model, 1, other_options="-fast")
        print(tree.get_newick(with_distances=True, escape_name=False), flush=True)
