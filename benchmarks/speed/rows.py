"""The table of comparisons."""

from math import inf
from typing import NamedTuple


class Input(str):
    """The name of a file that `inputs` simulates, or of a benchmark set."""


class Job(NamedTuple):
    label: str
    function: str
    arguments: tuple = ()
    needs_python312: bool = False
    threads: int | None = None  # where the row itself says how many
    scale: float = 1.0  # where only a sample of the work is timed


class Row(NamedTuple):
    """Some work, our interfaces to it and the peers. The first of ours must also have no more loss than any peer."""

    name: str
    work: str
    ours: list[Job]
    peers: list[Job]
    ratio: float = 0.0  # the least time of the fastest peer over ours
    seconds: float = inf
    gigabytes: float = inf

    @property
    def target(self) -> str:
        ratio = (
            f"{self.ratio:g}× as fast" if self.ratio >= 1 else self.ratio and f"at most {1 / self.ratio:.3g}× the time"
        )
        limits = [
            f"under {limit:g} {unit}" for limit, unit in ((self.seconds, "s"), (self.gigabytes, "GB")) if limit < inf
        ]
        return ", ".join(filter(None, [ratio, *limits]))


def fasta(n_taxa: int, n_sites: int = 1000, model: str = "gtr") -> Input:
    return Input(f"{model}-{n_taxa}-{n_sites}.fasta")


def command(*arguments: str, label: str = "command", threads: int | None = None) -> Job:
    return Job(label, "ours.command", arguments, threads=threads)


def distances(name: str, file: Input, n_taxa: int, ratio: float) -> Row:
    ours = [
        Job("function", "ours.distances", (file, name)),
        Job("estimator", "ours.distance_estimator", (file, name)),
        command("distances", file, "--distance", name),
    ]
    peer = Job("fastphylo", "peers.fastphylo_distances", (file, name), needs_python312=True)
    return Row(f"{name}-{n_taxa}", f"{name} distances, {n_taxa:,} taxa × 1,000 sites", ours, [peer], ratio)


def building(method: str, n_taxa: int, ratio: float) -> Row:
    matrix = Input(f"gtr-{n_taxa}-1000.npy")
    ours = [Job("function", "ours.build", (matrix, method)), Job("estimator", "ours.build_estimator", (matrix, method))]
    if n_taxa <= 2000:  # beyond, the text alone is gigabytes
        ours.append(command("tree", Input(f"gtr-{n_taxa}-1000.dist"), "--method", method, "--no-refine"))
    peers = [Job("scikit-bio bme + nni", "peers.skbio_bme", (matrix,))]
    if method == "nj":
        peers = [
            Job(f"anjl {name}", "peers.anjl_nj", (matrix, name)) for name in ("dynamic_nj", "rapid_nj", "canonical_nj")
        ]
        peers.append(Job("scikit-bio", "peers.skbio_nj", (matrix,)))
        if n_taxa > 2000:  # the rest are ten times slower at 2,000, and take minutes beyond
            del peers[1:]
    return Row(f"{method}-{n_taxa}", f"{method} of {n_taxa:,} taxa", ours, peers, ratio)


def comparing(kind: str) -> list[Row]:
    trees, work = Input(f"{kind}-200-1000.nwk"), f"all-against-all RF of 1,000 {kind} trees of 200 tips"
    ours = [
        Job("function, from Newick", "ours.compare", (trees, False)),
        Job("function, from trees", "ours.compare", (trees, True)),
        command("compare", trees),
    ]
    dendropy = Job(
        "DendroPy, from splits (scaled up from 100 trees)", "peers.dendropy_rf", (trees, 100), scale=499500 / 4950
    )
    return [
        Row(f"rf-{kind}", work, ours, [Job("rapidtrees, from Newick", "peers.rapidtrees_rf", (trees,))], 2),
        Row(f"rf-{kind}-dendropy", work, ours[:1], [dendropy], 100),
    ]


def simulating(model: str) -> Row:
    arguments = Input("random-20-1.nwk"), model
    peer = Job("AliSim", "peers.alisim", arguments, needs_python312=True)
    return Row(
        f"simulate-{model}", f"20 × 1,000 under {model}+Γ", [Job("function", "ours.simulate", arguments)], [peer], 5
    )


def refining(name: str) -> Row:
    records = (Input(f"{name}.jsonl.xz"),)
    ours = [Job("function", "ours.refined_trees", records), Job("estimator", "ours.refining_estimator", records)]
    peer = Job("VeryFastTree", "peers.veryfasttree_set", records)
    return Row(f"refine-{name}", f"alignment to refined tree on {name}", ours, [peer], 4)


def inferring(name: str, n_taxa: int, ratio: float) -> Row:
    file, refine = fasta(n_taxa), name == "refine"
    ours = [
        Job("function", "ours.tree", (file, "neural", refine)),
        Job("estimator", "ours.tree_estimator", (file, refine)),
        command("tree", file, *([] if refine else ["--no-refine"])),
    ]
    work = f"learned distances and {'refined ' * refine}tree, {n_taxa:,} taxa × 1,000 sites"
    return Row(f"{name}-{n_taxa}", work, ours, [Job("VeryFastTree", "peers.veryfasttree_file", (file,))], ratio)


def batch(distance: str) -> Row:
    arguments = Input("gtr-20-1000.genes"), distance
    ours, plain = Job("pipeline", "ours.pipeline", arguments), Job("functions", "ours.loop", arguments)
    return Row(f"overhead-{distance}", f"{distance} trees of 200 alignments of 20 × 1,000", [ours], [plain], 1 / 1.1)


def two_threads(name: str, function: str, *arguments: object) -> Row:
    two, one = (Job("function", function, arguments, threads=threads) for threads in (2, 1))
    return Row(f"threads-{name}", f"{name} of one large input, on two threads and on one", [two], [one], 1.7)


def growth(distance: str, axis: str, small: Input, large: Input, factor: int) -> Row:
    ours, base = (
        Job(file.removesuffix(".fasta"), "ours.tree", (file, distance, False), threads=1) for file in (large, small)
    )
    return Row(f"growth-{distance}-{axis}", f"{distance} tree, ten times the {axis}", [ours], [base], 1 / factor)


NEWICK, GENES = Input("random-100000-1.nwk"), Input("gtr-20-1000.genes")
ROWS = [
    *(distances("k2p", fasta(n_taxa), n_taxa, ratio) for n_taxa, ratio in ((20, 1), (200, 1), (2000, 4))),
    distances("lg", fasta(200, model="lg"), 200, 2),
    *(building("nj", n_taxa, ratio) for n_taxa, ratio in ((200, 1), (2000, 2), (10000, 2))),
    building("bme", 2000, 2),
    *comparing("similar"),
    *comparing("random"),
    Row(
        "newick",
        "reading Newick with 100,000 tips",
        [Job("function", "ours.read_newick", (NEWICK,))],
        [Job("scikit-bio", "peers.skbio_newick", (NEWICK,)), Job("DendroPy", "peers.dendropy_newick", (NEWICK,))],
        5,
    ),
    *map(simulating, ("gtr", "lg")),
    *map(refining, ("gtr_200", "lg_200", "gtr_2000", "treebase_large")),
    inferring("refine", 2000, 4),
    inferring("neural", 10000, 5)._replace(gigabytes=4),
    Row(
        "folder",
        "a folder of 200 genes of 20 × 1,000, as a whole process on two cores",
        [Job("command", "ours.folder", (GENES,), threads=2)],
        [Job("VeryFastTree under xargs", "peers.veryfasttree_folder", (GENES,), threads=2)],
        3,
    ),
    Row(
        "import",
        "import skphylo",
        [Job("process", "ours.python", ("-c", "import skphylo"), threads=1)],
        [],
        seconds=0.3,
    ),
    Row(
        "help",
        "skphylo --help",
        [Job("process", "ours.python", ("-m", "skphylo", "--help"), threads=1)],
        [],
        seconds=0.3,
    ),
    Row(
        "one-file",
        "skphylo tree on 20 × 1,000, as a whole process",
        [command("tree", fasta(20), threads=1)],
        [Job("import torch", "ours.python", ("-c", "import torch"), threads=1)],
        1 / 2,
    ),
    Row(
        "first-run",
        "the same from a read-only copy, with nothing compiled",
        [Job("command", "ours.first_run", (fasta(20),), threads=1)],
        [],
        seconds=30,
    ),
    *map(batch, ("k2p", "neural")),
    two_threads("k2p", "ours.distances", fasta(5000), "k2p"),
    two_threads("lg", "ours.distances", fasta(1000, model="lg"), "lg"),
    two_threads("neural", "ours.distances", fasta(2000), "neural"),
    two_threads("refine", "ours.tree", fasta(2000), "neural", True),
    *(growth(distance, "sites", fasta(200), fasta(200, 10000), 10) for distance in ("k2p", "neural")),
    *(growth(distance, "taxa", fasta(200), fasta(2000), 100) for distance in ("k2p", "neural")),
]
