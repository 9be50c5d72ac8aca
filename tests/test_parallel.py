import cv2
from threadpoolctl import threadpool_info

from photolocate.parallel import single_threaded_libraries


def threads():
    blas = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    return [cv2.getNumThreads(), *blas]


def test_the_last_user_to_leave_gives_the_threads_back():
    before, first, second = threads(), single_threaded_libraries(), single_threaded_libraries()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert threads()[:2] == [1, 1]
    assert threads() == before
