"""Setting up a replica's process."""

import gc
import ipaddress
from typing import Any

import ray
from ray._common import tls_utils
from ray._common.network_utils import build_address
from ray.serve._private import replica

from photolocate_service.logs import configure_logs


def prepare_replica() -> None:
    """Call from a deployment's constructor, which runs before the replica opens its gRPC port."""
    configure_logs()
    _keep_on_loopback()
    gc.freeze()  # Otherwise a full collection walks all of Ray and numba, and stalls a request.


def _keep_on_loopback() -> None:
    """Serve binds that port on every interface, even where the rest of Ray is on loopback."""
    address = ray.util.get_node_ip_address()
    if ipaddress.ip_address(address).is_loopback:

        def bind(server: Any, _everywhere: str) -> Any:
            return tls_utils.add_port_to_grpc_server(server, build_address(address, 0))

        setattr(replica, "add_port_to_grpc_server", bind)  # noqa: B010
