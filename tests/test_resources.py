import threading

import pytest
from joblib import cpu_count

from skphylo import InputError
from skphylo._resources import n_threads, require_memory, thread_map


def test_a_job_past_the_available_memory_is_refused_with_advice():
    require_memory(1e8, "a small job", "none")
    with pytest.raises(InputError, match=r"a huge job needs 1,000,000.0 GB of memory, but .* are available: split it"):
        require_memory(1e15, "a huge job", "split it")


def test_n_jobs_counts_as_in_scikit_learn():
    assert [n_threads(n_jobs) for n_jobs in (None, 3, -1, -10_000)] == [1, 3, cpu_count(), 1]
    for wrong in (0, 1.5, "2"):
        with pytest.raises(InputError, match="n_jobs"):
            n_threads(wrong)


def test_threads_run_together_and_keep_the_order():
    meeting = threading.Barrier(2, timeout=10)
    assert thread_map(lambda item: (meeting.wait(), item)[1], range(6), 2) == list(range(6))


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_on_any_thread_reaches_the_caller(in_caller):
    meeting, caller = threading.Barrier(2, timeout=10), threading.current_thread()

    def work(_):
        meeting.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise InputError("bad item")

    with pytest.raises(InputError, match="bad item"):
        thread_map(work, range(2), 2)
