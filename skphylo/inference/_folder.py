"""A tree for each file of a folder, in a run that can be killed and resumed.

Only the calling process touches files, so workers need not share its disk.
"""

import hashlib
import json
import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import skphylo
from skphylo.containers import Alignment
from skphylo.exceptions import InputError, listing
from skphylo.inference._analysis import Analysis
from skphylo.inference._warnings import collecting_warnings
from skphylo.io._read import parse_alignment_or_distances
from skphylo.io._table import write_rows
from skphylo.io._text import PARTIAL_SUFFIX, decode, read_bytes, refuse_overwriting, suffix_of, write_text

SUMMARY, _JOURNAL = "summary.tsv", ".skphylo-journal"
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class GeneReport(NamedTuple):
    """What became of one file: a row of the summary table.

    Attributes
    ----------
    file : str
    status : {"ok", "failed"}
    tree : str
        The name of the tree's file in the output folder.
    n_taxa, n_sites, alphabet, model, log_likelihood
        Each is None where it does not apply.
    message : str
        The error, or the warnings.
    """

    file: str
    status: str
    tree: str = ""
    n_taxa: int | None = None
    n_sites: int | None = None
    alphabet: str | None = None
    model: str | None = None
    log_likelihood: float | None = None
    message: str = ""


def infer_folder(
    inputs: Paths,
    output: str | os.PathLike[str],
    *,
    n_jobs: int | None = None,
    progress: bool = False,
    on_report: Callable[[GeneReport], None] | None = None,
    **options: Any,
) -> list[GeneReport]:
    """Write a Newick file for each alignment, and the table ``summary.tsv``.

    A bad file is reported, and the run goes on. A tree from an earlier run is kept only if the content of its input,
    the options, the weights, the version of skphylo and the tree's own file are all unchanged.

    Parameters
    ----------
    inputs : path or iterable of paths
        Files and folders. A folder stands for its files that are not hidden.
    output : path
        The folder for the trees, which is made if need be.
    n_jobs : int, optional
        Workers of the active joblib backend, which may be a Dask cluster.
    progress : bool
        Whether to show a progress bar.
    on_report : callable, optional
        Called with each file's report as soon as it is known.
    **options
        `format` and `alphabet` of ``read_alignment``; `distance`, `refine`, `method`, `gamma` and `weights` of
        ``infer_tree``; `bootstrap`, a number of replicates, and their `random_state`; `root`, which is "midpoint" or
        "min-variance", or `outgroup`; `min_support`, below which edges collapse; and `ladderize`.

    Returns
    -------
    list of GeneReport
        In the order of the files.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "gene.fa").write_text(">a\\nACGT\\n>b\\nACGA\\n")
    ...     [report] = infer_folder(folder, Path(folder, "trees"), distance="jc69", refine=False)
    >>> report.status, report.tree
    ('ok', 'gene.nwk')
    """
    analysis, output = Analysis(**options), Path(output)
    files = list_files(inputs, output)
    targets = dict(zip(files, _tree_names(files), strict=True))
    refuse_overwriting(files, [output / name for name in (*targets.values(), SUMMARY, _JOURNAL)])
    settings = _fingerprint(analysis)
    journal, reports = _Journal(output), {}

    def note(file: Path, report: GeneReport) -> None:
        reports[file] = report._replace(file=os.fspath(file))
        if on_report:
            on_report(reports[file])

    def key_of(file: Path, data: bytes) -> str:
        return _digest(ascii((settings, suffix_of(file))).encode() + data)

    def jobs(pending: list[Path]) -> Iterator[tuple[Any, ...]]:
        for file in pending:
            try:
                data = read_bytes(file)
            except (OSError, InputError) as error:
                yield file, "", str(getattr(error, "strerror", error)), analysis
            else:
                yield file, key_of(file, data), data, analysis

    for file in files:
        with suppress(OSError, InputError):
            if targets[file] in journal and (report := journal.recall(targets[file], key_of(file, read_bytes(file)))):
                note(file, report)
    pending = [file for file in files if file not in reports]
    (output / SUMMARY).unlink(missing_ok=True)

    results = _map(jobs(pending), 1 if len(pending) < 2 else n_jobs and min(n_jobs, len(pending)))
    if progress:
        from tqdm.auto import tqdm

        seconds = 0.2 if sys.stderr.isatty() else 5  # a log keeps every update
        results = tqdm(results, "trees", len(files), initial=len(reports), unit="file", mininterval=seconds)
    for file, key, report, newick in results:
        if newick:
            report = report._replace(tree=targets[file])
            journal.record(key, report, newick)
        else:
            journal.discard(targets[file])
        note(file, report)
    ordered = [reports[file] for file in files]
    write_rows([GeneReport._fields, *ordered], output / SUMMARY)
    return ordered


def list_files(inputs: Paths, output: Path | None = None) -> list[Path]:
    """The named files, and those of the named folders, each once."""
    files: list[Path] = []
    for path in map(Path, [inputs] if isinstance(inputs, str | os.PathLike) else inputs):
        if not path.is_dir():
            path.lstat()  # raises if there is no such file
            files.append(path)
        elif output and output.exists() and path.samefile(output):
            raise InputError(f"{path}: the trees need a folder of their own, or the next run would take them for input")
        elif found := sorted(p for p in path.iterdir() if p.name[0] != "." and (p.is_file() or not p.exists())):
            files += found
        else:
            raise InputError(f"{path}: the folder holds no files")
    return list(dict.fromkeys(files))


def _tree_names(files: list[Path]) -> list[str]:
    """``gene.nwk`` for ``gene.fa.gz``, or the whole name plus ``.nwk`` for files that would share a tree."""

    def clashes(names: list[str]) -> list[bool]:  # also on a disk that ignores case
        folded = [unicodedata.normalize("NFC", name).casefold() for name in names]
        counts = Counter(folded)
        return [counts[name] > 1 for name in folded]

    names = [Path(file.name.removesuffix(".gz") or file.name).stem for file in files]
    while renamed := [i for i, clash in enumerate(clashes(names)) if clash and names[i] != files[i].name]:
        for i in renamed:
            names[i] = files[i].name
    if same := [file for file, clash in zip(files, clashes(names), strict=True) if clash]:
        raise InputError(f"these files have the same name, so their trees would too: {listing(same)}")
    return [f"{name}.nwk" for name in names]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _fingerprint(analysis: Analysis) -> str:
    """All that a tree depends on, apart from its input."""
    weights = sorted(Path(skphylo.__file__).parent.glob("*/**/*.safetensors"))
    weights += [] if analysis.weights is None else [Path(analysis.weights)]
    contents = [_digest(path.read_bytes()) for path in weights]
    return repr((skphylo.__version__, asdict(replace(analysis, weights=None)), contents))


def _map(jobs: Iterable[tuple[Any, ...]], n_jobs: int | None) -> Iterable[tuple[Path, str, GeneReport, str]]:
    if n_jobs == 1:  # spares the import of joblib
        return (_analyse(*job) for job in jobs)
    from joblib import Parallel, delayed

    return Parallel(n_jobs, return_as="generator_unordered")(delayed(_analyse)(*job) for job in jobs)


def _analyse(file: Path, key: str, data: bytes | str, analysis: Analysis) -> tuple[Path, str, GeneReport, str]:
    """One worker's job. `data` is the file's content, or the reason why it could not be read."""
    with collecting_warnings() as messages:
        try:
            if isinstance(data, str):
                raise InputError(data)
            content = parse_alignment_or_distances(decode(data), analysis.format, analysis.alphabet, suffix_of(file))
            tree, model, log_likelihood = analysis.run(content)
        except Exception as error:  # whatever is wrong with one file must not cost the others
            message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            return file, key, GeneReport("", "failed", message=message), ""
    n_sites, alphabet = (content.n_sites, content.alphabet.name) if isinstance(content, Alignment) else (None, None)
    report = GeneReport("", "ok", "", tree.n_taxa, n_sites, alphabet, model, log_likelihood, "; ".join(messages))
    return file, key, report, tree.to_newick() + "\n"


class _Journal:
    """Which input and settings each tree of a folder came from: a line of JSON for each, and the last line counts."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for leftover in folder.glob(f".*{PARTIAL_SUFFIX}"):
            leftover.unlink(missing_ok=True)
        self._folder, self._path = folder, folder / _JOURNAL
        self._entries: dict[str, tuple[str, str, GeneReport]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError):  # a kill may have cut the line short
                key, digest, fields = json.loads(line)
                report = GeneReport(*fields)
                self._entries[report.tree] = key, digest, report
        write_text("".join(json.dumps(entry) + "\n" for entry in self._entries.values()), self._path)

    def __contains__(self, name: str) -> bool:
        """Whether the tree of this name is there, just as a run wrote it."""
        path = self._folder / name
        return name in self._entries and path.is_file() and _digest(path.read_bytes()) == self._entries[name][1]

    def recall(self, name: str, key: str) -> GeneReport | None:
        """The report on a tree, if it was made from what `key` stands for."""
        return self._entries[name][2] if self._entries[name][0] == key else None

    def discard(self, name: str) -> None:
        """Remove a stale tree, so that it cannot pass for the result of an input that has failed."""
        if name in self:
            (self._folder / name).unlink()

    def record(self, key: str, report: GeneReport, newick: str) -> None:
        """Write a tree. Its line goes first, so that no tree is ever there without one."""
        with self._path.open("a", encoding="ascii") as file:
            file.write(json.dumps([key, _digest(newick.encode()), report]) + "\n")
        write_text(newick, self._folder / report.tree)
