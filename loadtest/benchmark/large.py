"""Serving a large library: its memory on one node, and its shards on three."""

import tempfile
from pathlib import Path

from loadtest.accuracy import Figures, share
from loadtest.cluster import Cluster
from loadtest.photo_sets import photo_set
from loadtest.processes import Service
from loadtest.synthetic import build_large_library
from photolocate import Library
from photolocate_service.client import Client


def measure_memory(scratch: Path, large: Path | None) -> Figures:
    """Of all the service's processes, with pages that they share counted once."""
    library = Library.open(large) if large else ten_thousand(scratch)
    figures = {"references": len(library), "index_mb": library.info().index_bytes / 1e6}
    for name, path, replicas in [
        ("empty_library", scratch / "empty", 1),
        ("one_search_replica", library.path, 1),
        ("two_search_replicas", library.path, 2),
    ]:
        option = f"--min-replicas=search={replicas}"
        with Service(path, option) as service, Client(service.url) as client:
            for query in _queries():
                client.locate(query)
            figures[f"{name}_mb"] = service.memory_mb()
    return figures


def measure_shards(scratch: Path) -> Figures:
    library, queries = ten_thousand(scratch), _queries()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, Cluster(Path(folder)) as cluster:
        for _ in range(2):
            cluster.add_node()
        options = "--ray-address", cluster.address, "--shards", 3
        with (
            Service(library.path, *options, env=cluster.env) as service,
            Client(service.url) as client,
        ):
            answers = list(map(client.locate, queries))
            stores = {
                f"node_{n}_store_mb": node.object_store_mb() for n, node in enumerate(cluster.nodes)
            }
    same = share(a == b for a, b in zip(answers, library.locate_many(queries), strict=True))
    return {"index_mb": library.info().index_bytes / 1e6, **stores, "same_answers": same}


def ten_thousand(scratch: Path) -> Library:
    return build_large_library(scratch / "large", 10_000, photo_set("oxford/reference.csv"))


def _queries() -> list[Path]:
    return [s.path for s in photo_set("oxford/query.csv") + photo_set("london/query.csv")[:100]]
