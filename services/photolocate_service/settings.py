"""What a running service needs to know. Every replica gets a copy."""

import ipaddress
import os
from collections.abc import Mapping
from dataclasses import dataclass, field

TOKEN_VARIABLE = "PHOTOLOCATE_TOKEN"
REDIS_URL_VARIABLE = "PHOTOLOCATE_REDIS_URL"
STAGES = ("extraction", "selection", "search", "voting", "worker")
MAX_JOBS = 10_000
MAX_QUEUE_MIB = 4096
RESULT_TTL_S = 24 * 3600


@dataclass(frozen=True)
class QueueSettings:
    redis_url: str = field(repr=False)  # It may hold a password.
    name: str
    max_jobs: int = MAX_JOBS
    max_bytes: int = MAX_QUEUE_MIB * 2**20
    result_ttl_s: int = RESULT_TTL_S


@dataclass(frozen=True)
class Settings:
    name: str  # Of the Serve application, and of the library's owner.
    library: str  # The folder, as the owner's node sees it.
    owner_labels: Mapping[str, str]  # Ray labels that select that node.
    cores: int  # In the whole cluster.
    queue: QueueSettings
    shards: int = 1
    min_replicas: Mapping[str, int] = field(default_factory=dict)
    # On a laptop, replicas that each reserved CPUs would never all start.
    reserve_cpus: bool = False


def read_token() -> str | None:
    return os.environ.get(TOKEN_VARIABLE, "").strip() or None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
