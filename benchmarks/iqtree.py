"""IQ-TREE through piqtree. That needs Python 3.12, so this file also runs as a server in another interpreter."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def iqtree(python312: str) -> Iterator[Callable[..., dict]]:
    """A function of an alignment and a model, which gives the ``tree`` of the fast search and its CPU ``seconds``.

    Given a Newick tree too, it gives that tree's ``log_likelihood`` instead.
    """
    with subprocess.Popen(
        [python312, "-I", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:

        def ask(alignment, model, tree=None):
            sequences = dict(zip(alignment.names, alignment.sequences, strict=True))
            print(json.dumps([sequences, alignment.alphabet.name, model, tree]), file=server.stdin, flush=True)
            if "error" in (answer := json.loads(server.stdout.readline())):
                raise ChildProcessError(f"IQ-TREE: {answer['error']}")
            return answer

        yield ask


def _answer(sequences: dict[str, str], alphabet: str, model: str, tree: str | None) -> dict:
    import cogent3
    import piqtree

    alignment, start = cogent3.make_aligned_seqs(sequences, moltype=alphabet), time.process_time()
    if tree:
        return {
            "log_likelihood": piqtree.fit_tree(alignment, cogent3.make_tree(tree), model, bl_fixed=True).params["lnL"]
        }
    found = piqtree.build_tree(alignment, model, 1, other_options="-fast")
    return {"seconds": time.process_time() - start, "tree": found.get_newick(with_distances=True, escape_name=False)}


if __name__ == "__main__":
    from piqtree.exceptions import IqTreeError

    for line in sys.stdin:
        try:
            print(json.dumps(_answer(*json.loads(line))), flush=True)
        except IqTreeError as error:
            print(json.dumps({"error": str(error)}), flush=True)
