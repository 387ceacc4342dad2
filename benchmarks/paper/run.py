"""A run's settings, its test sets, and the folder that holds what it has finished."""

import json
import sys
import time
import zlib
from dataclasses import asdict, dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

import skphylo as ph
from benchmarks.paper.cells import TEST_SITES, Cell, score_matrices, train_cell
from skphylo.io import atomic_write
from skphylo.networks import save_network, site_pattern_compression
from skphylo.simulation import Simulator
from skphylo.training import read_examples


@dataclass(frozen=True)
class Run:
    """The options of the command."""

    folder: Path
    budget: list[tuple[str, float]]
    alignments: int
    few: int
    width: int | None
    depth: int | None
    sets: Path | None
    python312: str | None
    only: list[str]

    def seconds(self, name):
        """The budget of the last pattern that the name matches."""
        return [seconds for pattern, seconds in self.budget if fnmatch(name, pattern)][-1]

    def options(self, architecture, condition):
        """Those of a network of Table 2."""
        sizes = {"width": self.width, "depth": self.depth} if "attention" in architecture else {}
        return {key: size for key, size in sizes.items() if size} | {"spatial": condition == "lg_indel"}

    def test_set(self, condition):
        """Alignments and their true trees."""
        return _test_set(self.sets, condition, self.alignments)

    def place(self, name, settings):
        """The folder of one result. Other settings get another, so nothing is ever stale or overwritten."""
        return self.folder / name / f"{zlib.crc32(json.dumps(settings, default=str).encode()):08x}"

    def result(self, name, settings, compute):
        """What `compute` gives, now or in an earlier run; or None if it is missing and was not asked for."""
        path = self.place(name, settings) / "result.json"
        if not path.exists():
            if not any(fnmatch(name, pattern) for pattern in self.only):
                return None
            path.parent.mkdir(parents=True, exist_ok=True)
            start, result = time.process_time(), compute()
            with atomic_write(path) as file:
                json.dump(result, file)
            print(f"{name}: {time.process_time() - start:.0f} s", file=sys.stderr, flush=True)
        return json.loads(path.read_text())

    def network(self, cell: Cell):
        """The cell's trained network, and how many alignments it saw."""
        settings = [asdict(cell), self.seconds(cell.name)]
        folder = self.place(cell.name, settings)
        folder.mkdir(parents=True, exist_ok=True)
        network, seen = train_cell(cell, self.seconds(cell.name), folder)
        save_network(network, folder / "network.safetensors", asdict(cell))
        return network, seen

    def scores(self, cell: Cell):
        """The cell's network on its condition's test set."""

        def compute():
            (network, seen), (alignments, trees) = self.network(cell), self.test_set(cell.condition)
            matrices = [ph.pairwise_distances(alignment, weights=network) for alignment in alignments]
            compression = [site_pattern_compression(network, alignment) for alignment in alignments[:5]]
            return score_matrices(matrices, trees) | {"compression": compression, "seen": seen}

        return self.result(cell.name, [asdict(cell), self.seconds(cell.name), self.test_settings], compute)

    @property
    def test_settings(self):
        return [self.alignments, self.sets is not None]


@cache
def _test_set(sets, condition, count):
    if sets is None:
        return ph.make_alignments(count, n_sites=TEST_SITES[condition], model=condition, random_state=2025)
    examples, _ = read_examples(sets / f"{condition}.jsonl.xz", Simulator(condition).alphabet, held_out=0)
    return tuple(zip(*examples[:count], strict=True))
