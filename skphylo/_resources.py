"""Memory and threads."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from numbers import Integral
from typing import TypeVar

from skphylo.exceptions import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_ALWAYS_FITS = 2**26  # asking the system would take longer than the jobs that need less


def require_memory(n_bytes: float, what: str, advice: str) -> None:
    """Refuse a job that needs more memory than is available, before any is allocated.

    The message reads "`what` needs 12.0 GB of memory, but 7.5 GB are available: `advice`".
    """
    if n_bytes < _ALWAYS_FITS:
        return
    import psutil

    available = psutil.virtual_memory().available
    if n_bytes > available:
        raise InputError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB of memory, but {available / 1e9:,.1f} GB are available: {advice}"
        )


def n_threads(n_jobs: int | None) -> int:
    """How many threads `n_jobs` asks for. As in scikit-learn, None is one, -1 every core, and -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be a positive whole number, or -1 for every core, not {n_jobs!r}")
    if n_jobs > 0:
        return int(n_jobs)
    from joblib import cpu_count  # knows of affinity masks and container quotas, but is slow to import

    return max(cpu_count() + 1 + n_jobs, 1)


def thread_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None,
    setting: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> list[Result]:
    """``[function(item) for item in items]`` on `n_jobs` threads, for functions that release the GIL.

    If there are several, each works within ``setting()``.
    """
    items = list(items)
    n_workers = min(n_threads(n_jobs), len(items))
    if n_workers <= 1:
        return [function(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    waiting, results = list(enumerate(items)), {}
    tasks = iter(waiting)

    def work() -> None:  # the caller works too: a thread that only woke for each result would fight for the GIL
        try:
            with setting():
                for index, item in tasks:
                    results[index] = function(item)
        finally:
            waiting.clear()  # after an error or Ctrl-C, the others stop as well

    with ThreadPoolExecutor(n_workers - 1) as pool:
        others = [pool.submit(work) for _ in range(n_workers - 1)]
        work()
    for other in others:
        other.result()
    return [results[index] for index in range(len(items))]
