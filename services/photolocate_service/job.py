"""A queued photo's state, as the API and the client show it."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Job:
    id: str
    state: Literal["queued", "done", "failed"]
    result: dict[str, Any] | None = None  # A located photo's result, or the added reference.
    error: str | None = None


@dataclass(frozen=True)
class QueueState:
    stream: str  # Its key in Redis, for producers that add entries themselves.
    backlog: int
    backlog_bytes: int
    dead_letters: int
    max_jobs: int


@dataclass(frozen=True)
class DeadLetter:
    id: str  # The job's.
    name: str | None
    error: str
