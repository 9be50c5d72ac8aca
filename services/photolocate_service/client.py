"""A small client for the HTTP API."""

import json
import os
import time
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, Self
from urllib.parse import quote

import httpx

from photolocate.errors import PhotoError
from photolocate.geo import Area
from photolocate.inputs.files import read_file
from photolocate.inputs.source import printable
from photolocate.result import Result
from photolocate_service.errors import ServiceError
from photolocate_service.job import DeadLetter, Job
from photolocate_service.settings import is_loopback, read_token

File = str | os.PathLike[str] | bytes
POLL_S = 20


class Client:
    """Safe to share between threads.

    A 503 or a lost connection is retried for `patience_s`, and a retried submission is one job.
    The token defaults to PHOTOLOCATE_TOKEN. An unusable photo raises `PhotoError`, except from
    `locate`; any other refusal raises `ServiceError`.
    """

    def __init__(self, url: str, token: str | None = None, patience_s: float = 300) -> None:
        try:
            base = httpx.URL(url if "://" in url else f"http://{url}")
        except httpx.InvalidURL as error:
            raise ServiceError(f"{url!r} is not a URL: {error}") from None
        token = token or read_token()
        self._http = httpx.Client(
            base_url=base,
            headers={b"Authorization": f"Bearer {token}".encode()} if token else None,
            timeout=httpx.Timeout(60, connect=10),
            trust_env=not is_loopback(base.host),  # A proxy would take photos off the machine.
        )
        self._patience_s, self._has_answered = patience_s, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def locate(
        self, photo: File, *, min_confidence: float | None = None, within: Area | None = None
    ) -> Result:
        """As `Library.locate`."""
        options = {"min_confidence": min_confidence, "within": within}
        try:
            return Result.from_dict(self._post("/v1/locate", photo, options))
        except PhotoError as error:
            return Result.failed(_name(photo), error)

    def submit(
        self, photo: File, *, min_confidence: float | None = None, within: Area | None = None
    ) -> Job:
        """Queue a photo for locating."""
        options = {"min_confidence": min_confidence, "within": within}
        return Job(**self._post("/v1/jobs", photo, options))

    def add(
        self,
        photo: File,
        lat: float | None = None,
        lon: float | None = None,
        *,
        place: str | None = None,
        name: str | None = None,
    ) -> Job:
        """Queue a reference, by its own metadata if no position is given."""
        options = {"lat": lat, "lon": lon, "place": place, "name": name or _name(photo)}
        return Job(**self._post("/v1/photos", photo, options))

    def job(self, job_id: str, wait_s: float = 0) -> Job:
        path = f"/v1/jobs/{quote(job_id, safe='')}"
        return Job(**self._call("GET", path, params={"wait": wait_s}).json())

    def wait(self, job: Job) -> Job:
        """The job, once it is done or has failed."""
        while job.state == "queued":
            job = self.job(job.id, POLL_S)
        return job

    def results(self, after: str = "0") -> Iterator[tuple[str, Job]]:
        """Finished jobs without end, each with the value of `after` that resumes behind it."""
        while True:
            response = self._call("GET", "/v1/results", stream=True, params={"after": after})
            try:
                for line in response.iter_lines():
                    field, _, value = line.partition(": ")
                    if field == "id":
                        event = value
                    elif field == "data":
                        after = event
                        yield event, Job(**json.loads(value))
            except httpx.TransportError:
                pass
            finally:
                response.close()

    def remove(self, photo_id: str) -> None:
        self._call("DELETE", f"/v1/photos/{quote(photo_id, safe='')}")

    def info(self) -> dict[str, Any]:
        return dict(self._call("GET", "/v1/library").json())

    def dead_letters(self, limit: int = 1000) -> list[DeadLetter]:
        response = self._call("GET", "/v1/dead-letters", params={"limit": limit})
        return [DeadLetter(**letter) for letter in response.json()]

    def retry(self, job_id: str) -> Job:
        return Job(**self._call("POST", f"/v1/dead-letters/{quote(job_id, safe='')}/retry").json())

    def _post(self, path: str, photo: File, options: Mapping[str, object]) -> Any:
        given = {"name": _name(photo), **options}
        return self._call(
            "POST",
            path,
            content=photo if isinstance(photo, bytes) else read_file(photo),
            params={key: str(value) for key, value in given.items() if value is not None},
            headers={"Idempotency-Key": uuid.uuid4().hex},
        ).json()

    def _call(self, method: str, path: str, stream: bool = False, **parts: Any) -> httpx.Response:
        request = self._http.build_request(method, path, **parts)
        deadline = time.monotonic() + self._patience_s
        while True:
            try:
                response = self._http.send(request, stream=stream)
                self._has_answered = True
                if response.is_success:
                    return response
                error, wait = _refusal(response), response.headers.get("Retry-After", "")
            except httpx.TransportError as cause:
                # A service that has never answered is more likely a wrong URL than a restart.
                status = 503 if self._has_answered else 502
                error, wait = (
                    ServiceError(f"cannot reach {request.url.netloc.decode()}: {cause}", status),
                    "",
                )
            if error.status != 503 or time.monotonic() >= deadline:
                raise error
            time.sleep(min(int(wait), 30) if wait.isdecimal() else 1)


def _name(photo: File) -> str | None:
    return None if isinstance(photo, bytes) else printable(photo)


def _refusal(response: httpx.Response) -> PhotoError | ServiceError:
    response.read()
    if response.headers.get("Content-Type") != "application/problem+json":
        return ServiceError(f"the server answered {response.status_code}", response.status_code)
    if response.status_code in (400, 413, 415) and "Idempotency-Key" in response.request.headers:
        return PhotoError(response.json()["detail"])
    return ServiceError(response.json()["detail"], response.status_code)
