"""Fuzz the readers with atheris: ``python -m tests.fuzz.readers newick -max_total_time=600``.

The other target is ``files``. Kernels run as plain Python, so that the fuzzer sees their branches and every index is
checked. Options after the target go to libFuzzer.
"""

import io
import os
import re
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

SEEDS = {
    "newick": [
        "[&R] ((a:1,'b ''c''':2e-3)98.8/95:1[98],(\"d\",e f)X[&&NHX:B=90][a[b]]:0,(g)0.9)root;\n(a,b)",
    ],
    "files": [
        ">a x\nAC-T\n;c\n>b\nacgu\n",
        "2 8 I\nname one  ACGT\nb         ACGA\n\nACGT\nACGT\n",
        "3\na\nb 0.1\nc 0,2 3e-1\n",
        "CLUSTAL W\n\na ACGT 4\nb ACGA 4\n  ***\n\na AC\nb AC\n",
        "# STOCKHOLM 1.0\n#=GF ID x\na AC.T\nb ACgT\n//\n",
        "#NEXUS\nbegin data; dimensions ntax=2 nchar=3; format datatype=dna interleave matchchar=. gap=-;\n"
        "matrix\n'a b' A{AG}T\nb ..C [c]\n;end;",
        "#NEXUS\nbegin taxa; taxlabels a b; end; begin trees; translate 1 a, 2 'b'; tree t = [&U] (1:1,2); end;",
        "LM=2\n1 2\nNA NA\nCURVES=1\nPOINTS=1\n3,5 4\nIMAGE=a.jpg\nID=a\nSCALE=0.5\n",
        'Title\n;a;b\na;0;"1.000,5"\nb;1000,5;NA\n',
    ],
}


def check_newick(data):
    """A text is either trees that survive a round trip, or a ParseError with a position."""
    from skphylo import ParseError, Tree
    from skphylo.containers._newick import parse_newick

    try:
        trees = [Tree(*fields) for fields in parse_newick(data.decode(errors="replace"))]
    except ParseError as error:
        if not re.match(r"line \d+, column \d+: ", str(error)):
            raise
        return
    for tree in trees:
        again = Tree.from_newick(tree.to_newick())
        assert (again, again.names) == (tree, tree.names)


def check_files(data):
    """A reader raises nothing but InputError."""
    import skphylo.io

    for read in ("read_alignment", "read_trees", "read_distances", "read_table", "read_tps"):
        with suppress(skphylo.InputError), warnings.catch_warnings(action="ignore"):
            getattr(skphylo.io, read)(io.BytesIO(data))


def main():
    os.environ["NUMBA_DISABLE_JIT"] = "1"
    import atheris

    with atheris.instrument_imports(include=["skphylo"]):
        import skphylo.io  # noqa: F401

    target, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS[target]):
            Path(corpus, str(number)).write_text(seed)
        check = {"newick": check_newick, "files": check_files}[target]
        atheris.Setup([sys.argv[0], "-timeout=20", "-max_len=400", *options, corpus], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
