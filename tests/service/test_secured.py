"""A service with a token, on the user's own Redis with TLS and a password. It starts empty."""

import shutil
import signal
import subprocess
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect

from loadtest.browser import press
from loadtest.processes import Service, free_port, read_metrics
from photolocate_service.client import Client
from photolocate_service.errors import ServiceError
from photolocate_service.host.scratch import scratch_path
from tests.redis_server import INSTALLED, redis_server
from tests.service.browser import choose, opened
from tests.support import LUND

TOKEN, PASSWORD = "a-t0ken", "a-passw0rd"
CERTIFY = "req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"

pytestmark = pytest.mark.skipif(
    not (INSTALLED and shutil.which("openssl")), reason="needs a Redis with TLS"
)


class OwnRedis(ExitStack):
    def __init__(self, folder):
        super().__init__()
        key, certificate, port = folder / "key.pem", folder / "certificate.pem", free_port()
        command = ["openssl", *CERTIFY.split(), "-keyout", key, "-out", certificate]
        subprocess.run(command, check=True)
        self.url = f"rediss://:{PASSWORD}@127.0.0.1:{port}?ssl_ca_certs={certificate}"
        self._arguments = [
            folder, "--port", 0, "--tls-port", port, "--tls-cert-file", certificate,
            "--tls-key-file", key, "--tls-auth-clients", "no", "--requirepass", PASSWORD,
            "--appendfsync", "always",
        ]  # fmt: skip
        self.start()

    def start(self):
        self.server = self.enter_context(redis_server(*self._arguments, binary=INSTALLED))


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with OwnRedis(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture(scope="module")
def secured(redis, tmp_path_factory):
    env = {"PHOTOLOCATE_TOKEN": TOKEN, "PHOTOLOCATE_REDIS_URL": redis.url}
    with Service(tmp_path_factory.mktemp("secured") / "new.library", env=env) as running:
        yield running


def test_every_api_route_needs_the_token(secured):
    with httpx.Client(base_url=secured.url, trust_env=False) as stranger:
        for path, methods in stranger.get("/openapi.json").json()["paths"].items():
            for method in methods:
                reply = stranger.request(method, path, headers={"Authorization": "Bearer wrong"})
                assert reply.status_code == (401 if path.startswith("/v1") else 200)


def test_the_page_asks_for_the_token_and_adds_a_first_reference(browser, secured):
    with opened(browser, secured.url) as page:
        page.refusals, field = {401, 404}, page.get_by_role("textbox", name="Token")
        field.fill("wrong")
        field.press("Enter")
        expect(page.get_by_text("That token was refused")).to_be_visible()
        field.fill(TOKEN)
        field.press("Enter")
        expect(page.locator("#empty-library")).to_be_visible()
        page.reload()
        choose(page, LUND)
        expect(page.locator("#answer")).to_contain_text("Nothing in the library resembles it")
        page.get_by_label("Latitude").fill("55.7")
        page.get_by_label("Longitude").fill("13.2")
        page.keyboard.press("Tab")
        press(page, "Add to library")
        page.locator("#review-state").get_by_role("link").click()
        expect(page.get_by_role("dialog")).to_contain_text("55.70000, 13.20000")


def test_redis_goes_away_and_comes_back(secured, redis):
    with Client(secured.url, TOKEN, patience_s=0) as impatient:
        impatient.wait(impatient.add(LUND, 55.7, 13.2, place="lund"))
        jobs = [impatient.submit(LUND) for _ in range(10)]
        redis.server.stop(signal.SIGKILL)
        assert impatient.locate(LUND).place == "lund"
        with pytest.raises(ServiceError, match="queue cannot be reached") as refused:
            impatient.submit(LUND)
    assert refused.value.status == 503
    assert read_metrics(secured.url)["redis_up",] == 0
    redis.start()
    with Client(secured.url, TOKEN) as client:
        jobs.append(client.submit(LUND))
        assert {client.wait(job).result["place"] for job in jobs} == {"lund"}


def test_no_log_holds_a_secret(secured):
    logs = [secured.log, *(scratch_path(secured.library) / "ray").glob("session_2*/logs/**/*.*")]
    assert len(logs) > 10
    secrets = PASSWORD.encode(), TOKEN.encode()
    assert [log for log in logs if any(secret in log.read_bytes() for secret in secrets)] == []
    assert secured.stop() == []
