"""Open-loop traffic: each request leaves when it is due, whether or not earlier ones are back."""

import json
import os
import time
from pathlib import Path
from typing import Any

import gevent
from gevent.pool import Group
from locust import FastHttpUser, task

from loadtest.load.plan import Arrival, Sample

PLAN = Path(os.environ["PHOTOLOCATE_LOAD_PLAN"])


class ScheduledTraffic(FastHttpUser):  # type: ignore[misc]
    concurrency = 1000
    network_timeout = 60

    @task  # type: ignore[untyped-decorator]
    def follow_plan(self) -> None:
        plan = json.loads(PLAN.read_text())
        photos = [Path(path).read_bytes() for path in plan["photos"]]
        additions = [Path(path).read_bytes() for path in plan["additions"]]
        samples: list[Sample] = []
        token = os.environ.get("PHOTOLOCATE_TOKEN")
        headers = {"Content-Type": "image/jpeg", "Authorization": f"Bearer {token}"}

        def send(arrival: Arrival) -> None:
            adding = arrival.kind == "photos"
            path = f"/v1/{arrival.kind}{'?lat=-89&lon=0&place=load+test' * adding}"
            body = additions.pop() if adding else photos[arrival.photo]
            reply: Any = self.client.post(path, data=body, headers=dict(headers))
            latency_s, status = time.time() - start - arrival.due_s, reply.status_code
            if status == 503 and "Retry-After" not in reply.headers:
                status = 0
            answer = (
                reply.json().get("id") or reply.json().get("place") if 0 < status < 300 else None
            )
            samples.append(Sample(*arrival, latency_s, status, answer))

        sending, start = Group(), time.time()
        for arrival in map(Arrival._make, plan["arrivals"]):
            gevent.sleep(max(0, start + arrival.due_s - time.time()))
            sending.spawn(send, arrival)
        sending.join()
        PLAN.with_name("samples.json").write_text(json.dumps({"start": start, "samples": samples}))
        self.environment.runner.quit()
