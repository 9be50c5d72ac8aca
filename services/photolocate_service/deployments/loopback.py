"""Keeping replicas' own ports off the network."""

import ipaddress
from typing import Any

import ray
from ray._common import tls_utils
from ray._common.network_utils import build_address
from ray.serve._private import replica


def keep_replica_on_loopback() -> None:
    """Call from a deployment's constructor, which runs before the replica opens its gRPC port.

    Serve binds that port on every interface, even where the rest of Ray is on loopback, and has no
    setting for it.
    """
    address = ray.util.get_node_ip_address()
    if ipaddress.ip_address(address).is_loopback:

        def bind(server: Any, _everywhere: str) -> Any:
            return tls_utils.add_port_to_grpc_server(server, build_address(address, 0))  # type: ignore[no-untyped-call]

        setattr(replica, "add_port_to_grpc_server", bind)  # noqa: B010
