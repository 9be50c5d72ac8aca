"""Replicas come and go with the load, and share one copy of the index."""

import threading
from concurrent.futures import ThreadPoolExecutor

from loadtest.processes import read_metrics, wait_for
from photolocate_service.client import Client
from photolocate_service.deployments.scaling import JOBS_PER_WORKER
from tests.support import LUND


def replicas(service, stage):
    return read_metrics(service.url)["replicas", stage]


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
