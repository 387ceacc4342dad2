import re

import torch
from threadpoolctl import threadpool_info, threadpool_limits

from skphylo.networks._inferring import _ONE_BLAS_THREAD, inferring


def numpy_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_blas_has_one_thread_while_any_caller_infers_and_then_the_users_again():
    with threadpool_limits(2, "blas"):
        before = numpy_threads()
        with inferring():
            _ONE_BLAS_THREAD.__enter__()  # as another thread would, which leaves later
        still = numpy_threads()
        _ONE_BLAS_THREAD.__exit__()
        assert min(still, default=1) == 1
        assert numpy_threads() == before


def test_torch_has_one_thread_though_the_user_has_asked_for_more():
    def limits():
        return set(re.findall(r"(?:::get_num|_get_max)_threads\(\) : (\d+)", torch.__config__.parallel_info()))

    usual = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        before = limits()
        with inferring():
            assert limits() == {"1"}
        assert limits() == before
    finally:
        torch.set_num_threads(usual)
