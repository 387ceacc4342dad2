"""Times one contender, and prints the result as JSON. It needs only the standard library, as peers may lack skphylo."""

import json
import resource
import sys
import time
import warnings
from importlib import import_module

WHO = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN


def cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main(function: str, arguments: str) -> None:
    """Keep the best of the runs: at least three and a second of them, but none more once half a minute has gone."""
    warnings.simplefilter("ignore")
    module, name = function.split(".")
    prepared = getattr(import_module(f"benchmarks.speed.{module}"), name)(*json.loads(arguments))
    work, loss = prepared if isinstance(prepared, tuple) else (prepared, None)
    walls, cpus = [], []
    while sum(walls) < 30 and (len(walls) < 3 or (sum(walls[1:]) < 1 and len(walls) < 1000)):
        output = None  # or the last one would count towards the peak
        wall, cpu = time.perf_counter(), cpu_seconds()
        output = work()
        cpus.append(cpu_seconds() - cpu)
        walls.append(time.perf_counter() - wall)
    peak = max(resource.getrusage(who).ru_maxrss for who in WHO) * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"wall": min(walls), "cpu": min(cpus), "peak": peak} | ({"loss": loss(output)} if loss else {})))


if __name__ == "__main__":
    main(*sys.argv[1:])
