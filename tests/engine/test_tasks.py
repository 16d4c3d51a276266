"""The thread pool."""

import scipy.linalg  # noqa: F401  (it has a BLAS of its own)
from threadpoolctl import threadpool_info, threadpool_limits

from subsetlab.tasks import thread_pool


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_blas_has_one_thread_until_the_last_pool_closes():
    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), thread_pool(1), thread_pool(2)
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() <= {1}
        assert blas_threads() == before
