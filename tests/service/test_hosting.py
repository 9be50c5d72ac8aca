"""Starting the service: what it refuses, and running it with a token and the user's own Redis."""

import os
import shutil
import signal
import socket
import subprocess

import httpx
import pytest

from loadtest.processes import Service, free_port, read_metrics
from photolocate_service.client import Client
from photolocate_service.errors import ServiceError
from photolocate_service.host.scratch import scratch_path
from tests.redis_server import INSTALLED, redis_server
from tests.support import LUND, photolocate

TOKEN, PASSWORD = "a-t0ken", "a-passw0rd"


def refusal(*arguments):
    done = photolocate("serve", *arguments)
    assert done.returncode == 2
    return done.stderr


def test_a_host_beyond_loopback_needs_a_token(tmp_path):
    assert "PHOTOLOCATE_TOKEN" in refusal(tmp_path / "new", "--host", "0.0.0.0")
    assert not (tmp_path / "new").exists()


def test_a_port_in_use_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in refusal(tmp_path / "new", "--port", taken.getsockname()[1])


def test_a_library_is_served_once(service):
    assert "already running" in refusal(service.library, "--port", 0)


def test_the_private_redis_and_ray_are_the_users_alone(service):
    assert scratch_path(service.library).parent.stat().st_mode & 0o077 == 0
    [redis] = service.processes("^[^ ]*(redis|valkey)-server")
    assert redis.net_connections("inet") == []
    assert list((service.library / "queue").rglob("*.aof"))


@pytest.mark.skipif(not (INSTALLED and shutil.which("openssl")), reason="needs a Redis with TLS")
def test_a_token_and_a_tls_redis_that_goes_away_and_comes_back(library, tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    options = [
        "--port", 0, "--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key,
        "--tls-auth-clients", "no", "--requirepass", PASSWORD, "--appendfsync", "always",
    ]  # fmt: skip
    url = f"rediss://:{PASSWORD}@127.0.0.1:{port}?ssl_ca_certs={certificate}"
    env = {"PHOTOLOCATE_TOKEN": TOKEN, "PHOTOLOCATE_REDIS_URL": url}
    with (
        redis_server(tmp_path, *options, binary=INSTALLED) as redis,
        Service(library.path, env=env) as service,
        httpx.Client(base_url=service.url, trust_env=False) as stranger,
        Client(service.url, TOKEN, patience_s=0) as impatient,
    ):
        routes = stranger.get("/openapi.json").json()["paths"]
        for path, methods in routes.items():
            for method in methods:
                reply = stranger.request(method, path, headers={"Authorization": "Bearer wrong"})
                assert reply.status_code == (401 if path.startswith("/v1") else 200)

        jobs = [impatient.submit(LUND) for _ in range(10)]
        redis.stop(signal.SIGKILL)
        assert impatient.locate(LUND).place == "lund"
        with pytest.raises(ServiceError, match="queue cannot be reached") as refused:
            impatient.submit(LUND)
        assert refused.value.status == 503
        assert read_metrics(service.url)["redis_up",] == 0

        with (
            redis_server(tmp_path, *options, binary=INSTALLED),
            Client(service.url, TOKEN) as client,
        ):
            jobs.append(client.submit(LUND))
            assert {client.wait(job).result["place"] for job in jobs} == {"lund"}
        logs = [service.log, *(scratch_path(library.path) / "ray").glob("session_2*/logs/**/*.*")]
        assert len(logs) > 10
        assert [
            f
            for f in logs
            if PASSWORD.encode() in f.read_bytes() or TOKEN.encode() in f.read_bytes()
        ] == []
        assert service.stop() == []


def test_the_demo_gets_every_photo_right_with_nothing_installed(tmp_path):
    done = photolocate("demo", cwd=tmp_path, env=os.environ | {"PATH": str(tmp_path)})
    assert "12 of 12 right over HTTP; 12 the same through the queue" in done.stdout
    assert done.returncode == 0
