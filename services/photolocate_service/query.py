"""A request to locate one photo, whether it came over HTTP or from the queue."""

from dataclasses import dataclass, field

from photolocate.geo import Area
from photolocate.result import DEFAULT_MIN_CONFIDENCE, check_min_confidence


@dataclass(frozen=True)
class Query:
    photo: bytes = field(repr=False)
    name: str | None = None
    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    within: Area | None = None

    def __post_init__(self) -> None:
        check_min_confidence(self.min_confidence)
