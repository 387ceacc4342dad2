"""Time skphylo beside its peers, and print a Markdown table. The exit status is 1 if a row misses its target.

examples:
  python -m benchmarks.speed --list
  python -m benchmarks.speed 'k2p-*' 'nj-*' --threads 1 --python312 ../peers/bin/python
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from math import inf
from pathlib import Path

from benchmarks.speed.rows import ROWS, Input, Job, Row

ROOT = Path(__file__).resolve().parents[2]
THREAD_LIMITS = [f"{pool}_NUM_THREADS" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.speed", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("rows", nargs="*", default=["*"], help="names or patterns (default: all)")
    parser.add_argument("--list", action="store_true", help="only name the rows")
    parser.add_argument(
        "--threads", type=int, nargs="+", default=sorted({1, os.cpu_count()}), help="(default: 1 and all)"
    )
    parser.add_argument("--function-only", action="store_true", help="skip the estimators and the command line")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine; meaningless on several threads")
    parser.add_argument("--rounds", type=int, default=1, help="of all contenders in turn; the median counts")
    parser.add_argument("--seed", type=int, default=0, help="of the simulated inputs")
    parser.add_argument("--python312", default=sys.executable, help="an interpreter with fastphylo and piqtree")
    parser.add_argument(
        "--sets", type=Path, default=ROOT.parent / "shared/benchmarks/sets", help="a folder of *.jsonl.xz"
    )
    return parser.parse_args()


def locate(argument: object, options: argparse.Namespace, folder: Path) -> object:
    """The path of an input, which is simulated on first use in another process, so that this one stays small."""
    if not isinstance(argument, Input):
        return argument
    if argument.endswith(".jsonl.xz"):
        return str(options.sets.resolve() / argument)
    if not (folder / argument).exists():
        command = [sys.executable, "-m", "benchmarks.speed.inputs", folder / argument, str(options.seed)]
        subprocess.run(command, cwd=ROOT, check=True)
    return str(folder / argument)


def measure(job: Job, threads: int, options: argparse.Namespace, folder: Path) -> dict:
    """The seconds, peak bytes and loss of one contender, or under "failure" why there are none."""
    arguments = json.dumps([threads, *(locate(argument, options, folder) for argument in job.arguments)])
    python = options.python312 if job.needs_python312 else sys.executable
    run = subprocess.run(
        [python, "-m", "benchmarks.speed.worker", job.function, arguments],
        cwd=ROOT,
        env=os.environ | dict.fromkeys(THREAD_LIMITS, str(threads)),
        capture_output=True,
        text=True,
        check=False,
    )
    if run.returncode:
        return {"failure": (run.stderr.strip() or f"exit status {run.returncode}").splitlines()[-1]}
    result = json.loads(run.stdout.splitlines()[-1])
    return result | {"seconds": result["cpu" if options.cpu_time else "wall"] * job.scale}


def misses(row: Row, ours: dict, peers: list[dict]) -> list[str]:
    """The targets of a row that our result misses, beside the peers that ran."""
    fastest = min((peer["seconds"] for peer in peers), default=inf)
    losses = [peer["loss"] for peer in peers if "loss" in peer]
    checks = {
        "ratio": fastest >= row.ratio * ours["seconds"],
        "time": ours["seconds"] < row.seconds,
        "memory": ours["peak"] < row.gigabytes * 1e9,
        "loss": all(ours["loss"] <= loss * (1 + 1e-9) for loss in losses),
    }
    return [name for name, passed in checks.items() if not passed]


def report(row: Row, threads: int, options: argparse.Namespace, folder: Path) -> bool:
    """Print a line for each contender. Whether no target was missed; targets hold for the first of ours."""
    ours = row.ours[:1] if options.function_only else row.ours
    rounds = [
        [measure(job, job.threads or threads, options, folder) for job in (*ours, *row.peers)]
        for _ in range(options.rounds)
    ]
    results = [
        sorted(runs, key=lambda run: run.get("seconds", inf))[len(runs) // 2] for runs in zip(*rounds, strict=True)
    ]
    peers = [result for result in results[len(ours) :] if "seconds" in result]
    verdict, missed = "", []
    if "seconds" in results[0] and threads == 1:
        missed = misses(row, results[0], peers)
        verdict = f"{row.target}: " + (f"MISSED {', '.join(missed)}" if missed else "met")
        if not missed and len(peers) < len(row.peers):
            verdict = f"{row.target}: not judged without every peer"
    for number, (job, result) in enumerate(zip((*ours, *row.peers), results, strict=True)):
        cells = [f"not run: {result.get('failure')}", "", "", "", ""]
        if "seconds" in result:
            ratio = min(peer["seconds"] for peer in peers) / result["seconds"] if peers and number < len(ours) else None
            cells = [
                f"{result['seconds'] * 1e3:,.{2 if result['seconds'] < 0.1 else 0}f}",
                f"{result['peak'] / 1e6:,.0f}",
                f"{result['loss']:.6g}" if "loss" in result else "",
                f"{ratio:.3g}" if ratio else "",
                "" if number else verdict,
            ]
        print("|", " | ".join([row.name, job.label, str(job.threads or threads), *cells]), "|", flush=True)
    return not missed and all("seconds" in result for result in results[: len(ours)])


def main() -> int:
    options = parse_arguments()
    if unknown := [pattern for pattern in options.rows if not any(fnmatch(row.name, pattern) for row in ROWS)]:
        sys.exit(f"no row is called {', '.join(unknown)}: see --list")
    rows = [row for row in ROWS if any(fnmatch(row.name, pattern) for pattern in options.rows)]
    if options.list:
        print(*(f"{row.name:26}{row.work} ({row.target})" for row in rows), sep="\n")
        return 0
    clock = "CPU time" if options.cpu_time else "wall clock"
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}; {clock}\n")
    print("| Row | Contender | Threads | ms | Peak MB | Loss | Fastest peer ÷ this | Target |\n" + "|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        outcomes = [
            report(row, threads, options, Path(folder))
            for row in rows
            for threads in ([1] if row.ours[0].threads else options.threads)
        ]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
