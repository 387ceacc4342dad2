"""Where the jobs of a command run: in this process, in worker processes, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager

from skphylo.cli._main import collect_less_garbage
from skphylo.cli._messages import announcer
from skphylo.exceptions import InputError

_CONNECTION_SECONDS = 10


@contextmanager
def workers(n_jobs: int, scheduler: str | None) -> Iterator[int]:
    """Choose joblib's backend for the block, and give the `n_jobs` to use in it."""
    if scheduler:
        with _cluster(scheduler):
            yield -1
    elif n_jobs == 1:
        yield 1
    else:
        from joblib import parallel_config

        from skphylo._resources import n_threads

        try:
            with parallel_config("loky", inner_max_num_threads=1, initializer=_start_worker, initargs=(os.getpid(),)):
                yield n_threads(n_jobs)
        except BrokenExecutor:
            raise OSError("a worker was killed, perhaps for lack of memory: run again, with fewer --jobs") from None


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    collect_less_garbage()
    from numba.core import event

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    event.register("numba:compile", announcer())


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    from joblib import parallel_config

    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'skphylo[dask]'") from None
    try:
        client = Client(address, timeout=_CONNECTION_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    try:
        with client, parallel_config("dask", client=client, wait_for_workers_timeout=60):
            yield
    except KilledWorker:
        raise OSError("one job has killed several Dask workers in turn, perhaps for lack of memory") from None
