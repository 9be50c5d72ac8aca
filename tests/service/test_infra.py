"""The files in infra/, against the running service."""

import re
import signal
import sys
import tempfile
from pathlib import Path

import httpx
import yaml
from ray.serve.schema import ServeDeploySchema

from loadtest.cluster import Cluster
from loadtest.processes import ProcessTree, free_port, read_metrics, wait_for
from photolocate_service.client import Client
from photolocate_service.deployments.entrypoint import Arguments
from photolocate_service.host.cluster import SERVE_TUNING
from tests.redis_server import redis_server
from tests.support import LUND, QUERIES

INFRA = Path(__file__).parents[2] / "infra"


def test_the_dashboard_and_alerts_name_only_metrics_that_exist(service, client):
    client.locate(LUND)
    served = {key[0] for key in read_metrics(service.url)}
    for file in "grafana/dashboard.json", "prometheus/alerts.yaml":
        named = set(re.findall(r"photolocate_(\w+)", (INFRA / file).read_text()))
        assert len(named) > 4
        assert named <= served


def test_the_kubernetes_config_is_one_that_serve_and_the_builder_accept():
    _, service = yaml.safe_load_all((INFRA / "rayservice.yaml").read_text())
    config = ServeDeploySchema(**yaml.safe_load(service["spec"]["serveConfigV2"]))
    assert Arguments(**config.applications[0].args).reserve_cpus
    [head] = service["spec"]["rayClusterConfig"]["headGroupSpec"]["template"]["spec"]["containers"]
    assert {(each["name"], each["value"]) for each in head["env"]} <= SERVE_TUNING.items()


def test_serve_run_runs_the_config_with_the_redis_config(library, tmp_path):
    config, redis_port = yaml.safe_load((INFRA / "serve.yaml").read_text()), free_port()
    config["http_options"]["port"] = port = free_port()
    config["applications"][0]["args"]["library"] = str(library.path)
    (file := tmp_path / "serve.yaml").write_text(yaml.dump(config))
    url, env = (
        f"http://127.0.0.1:{port}",
        {"PHOTOLOCATE_REDIS_URL": f"redis://127.0.0.1:{redis_port}"},
    )

    def ready():
        assert run.root.poll() is None, run.log.read_text()
        try:
            return httpx.get(f"{url}/readyz", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with (
        redis_server(tmp_path, "--port", redis_port, "--include", INFRA / "redis.conf"),
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
    ):
        cluster = Cluster(Path(folder), env)
        command = [
            str(Path(sys.executable).with_name("serve")),
            "run",
            "-a",
            cluster.address,
            str(file),
        ]
        with cluster, ProcessTree(command, tmp_path / "run.log", cluster.env) as run:
            wait_for(ready)
            with Client(url) as client:
                assert list(map(client.locate, QUERIES)) == list(library.locate_many(QUERIES))
                assert client.wait(client.submit(LUND)).result["place"] == "lund"
            assert read_metrics(url)["replicas", "ingress"] == 1
            run.stop(signal.SIGKILL)
