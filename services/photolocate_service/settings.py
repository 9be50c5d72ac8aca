"""What a running service needs to know. Every replica gets a copy."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class QueueSettings:
    redis_url: str = field(repr=False)  # It may hold a password.
    name: str
    max_jobs: int = 10_000
    max_bytes: int = 4 * 2**30
    result_ttl_s: int = 24 * 3600


@dataclass(frozen=True)
class Settings:
    library: str  # The folder, as the owner's node sees it.
    owner_name: str
    owner_node: str
    cores: int
    queue: QueueSettings
    token_digest: bytes | None = field(default=None, repr=False)
