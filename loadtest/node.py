"""One more Ray node on this machine. Its arguments are the head's address and folder.

`ray start` adds a node only where Ray listens on every interface. This starts one the way that
`ray.cluster_utils` does, which keeps it on loopback, but in a process of its own.
"""

import signal
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams

STORE_BYTES = 2**29

if __name__ == "__main__":
    address, folder = sys.argv[1:]
    Node(
        RayParams(
            gcs_address=address,
            node_ip_address="127.0.0.1",
            temp_dir=folder,
            num_cpus=1,
            object_store_memory=STORE_BYTES,
            dashboard_agent_listen_port=0,
        )
    )
    print("Ray runtime started", flush=True)
    signal.pause()
