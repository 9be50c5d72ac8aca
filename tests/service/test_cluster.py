"""Shards on a Ray cluster of three nodes."""

import shutil
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from loadtest.cluster import Cluster
from loadtest.processes import Service, read_metrics, wait_for
from photolocate import Area, Library
from photolocate_service.client import Client
from tests.support import LUND, PETRA, QUERIES, REFERENCES, photolocate

SETTINGS = {"cluster_photos": 6, "candidates": 24}


def hiding(folder):
    """A command under which `folder` is empty."""
    wrapper = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', str(folder)]
    if not shutil.which("unshare") or subprocess.run([*wrapper, "true"]).returncode:
        return []  # The nodes then share the folder, and the rest is still tested.
    return wrapper


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("owner")


@pytest.fixture(scope="module")
def cluster(home):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, Cluster(Path(folder)) as cluster:
        for _ in range(2):
            cluster.add_node(hiding(home))
        yield cluster


@pytest.fixture(scope="module")
def clustered(home):
    return Library.create(home / "a.library", REFERENCES, place_from_folder=True, settings=SETTINGS)


@pytest.fixture(scope="module")
def sharded(cluster, clustered):
    options = "--ray-address", cluster.address, "--shards", 3
    with Service(clustered.path, *options, env=cluster.env) as service:
        yield service


def test_indexing_on_the_cluster_gives_the_same_library(cluster, clustered, home):
    (home / "half.jpg").write_bytes(next(REFERENCES.glob("lund/*")).read_bytes()[:30_000])
    path, options = home / "spread.library", [f"--set={k}={v}" for k, v in SETTINGS.items()]
    options += ["--ray-address", cluster.address]
    sources = REFERENCES, home / "half.jpg", "--place-from-folder"
    done = photolocate("index", path, *sources, *options, env=cluster.env)
    assert (done.returncode, "half.jpg: the picture is damaged" in done.stderr) == (1, True)
    assert photolocate("rebuild", path, *options, env=cluster.env).returncode == 0
    assert list(Library.open(path).locate_many(QUERIES)) == list(clustered.locate_many(QUERIES))


def test_each_node_runs_one_shard(cluster, sharded):
    titles = [{p.cmdline()[0] for p in n.processes("Replica:.*:search")} for n in cluster.nodes]
    assert [len(shards) for shards in titles] == [1, 1, 1]
    assert len(set.union(*titles)) == 3


def test_sharded_answers_equal_unsharded_ones(sharded, clustered):
    assert clustered.info().clusters > 6
    with Client(sharded.url) as client, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(client.locate, QUERIES)) == list(clustered.locate_many(QUERIES))
        for area in Area(55.6985, 13.195, 0.06), Area(0, 0, 1):
            assert client.locate(LUND, within=area) == clustered.locate(LUND, within=area)


def test_an_addition_reaches_its_shard(sharded):
    with Client(sharded.url) as client:
        added = client.wait(client.add(PETRA, 30.3222, 35.4517, place="petra"))
        assert wait_for(lambda: client.locate(PETRA).place) == "petra"
        client.remove(added.result["id"])


def test_after_a_node_is_killed_every_answer_is_whole(cluster, sharded, clustered):
    cluster.nodes[1].stop(signal.SIGKILL)
    with Client(sharded.url) as client:
        assert list(map(client.locate, QUERIES)) == list(clustered.locate_many(QUERIES))
    wait_for(lambda: all(read_metrics(sharded.url)["replicas", f"search-{n}"] for n in range(3)))


def test_stopping_leaves_the_cluster_without_the_service(cluster, sharded):
    assert sharded.stop() == []
    ours = "ServeReplica|LibraryOwner"
    wait_for(lambda: not any(node.processes(ours) for node in cluster.nodes))
    assert cluster.head.processes("gcs_server")
