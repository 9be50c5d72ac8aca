"""Replicas come and go with the load, and share one copy of the index."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from loadtest.processes import read_metrics, wait_for
from photolocate_service.client import Client
from photolocate_service.deployments.scaling import JOBS_PER_WORKER
from tests.support import LUND, PETRA


def replicas(service, stage):
    return read_metrics(service.url)["replicas", stage]


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's accounts of shared pages")
def test_search_replicas_read_the_same_pages_of_the_index(service, client):
    def mapped(replica):
        return next(each for each in replica.memory_maps() if "plasma" in each.path)

    searchers, size = service.processes("Replica:.*:search"), client.info()["index_bytes"]
    assert len(searchers) == 2
    wait_for(lambda: client.locate(PETRA) and all(mapped(r).rss > 0.8 * size for r in searchers))
    # A page shared with the owner alone would count by half.
    assert all(mapped(replica).pss < 0.4 * mapped(replica).rss for replica in searchers)


def test_load_adds_replicas_and_quiet_removes_them_with_no_request_lost(service):
    wait_for(lambda: replicas(service, "extraction") == replicas(service, "worker") == 1)
    done, voters = threading.Event(), service.processes("Replica:.*:voting")
    with Client(service.url, patience_s=0) as impatient, ThreadPoolExecutor(1) as pool:
        for voter in voters:  # However fast the machine, a backlog builds up.
            voter.suspend()
        try:
            jobs = [impatient.submit(LUND) for _ in range(JOBS_PER_WORKER + 100)]
            wait_for(lambda: replicas(service, "worker") > 1)
        finally:
            for voter in voters:
                voter.resume()

        def keep_asking():
            while not done.wait(0.2):
                assert impatient.locate(LUND).place == "lund"

        asking = pool.submit(keep_asking)
        try:
            wait_for(lambda: replicas(service, "extraction") > 1)
            assert {impatient.wait(job).state for job in jobs} == {"done"}
            wait_for(lambda: replicas(service, "extraction") == replicas(service, "worker") == 1)
        finally:
            done.set()
        asking.result()
