"""The answer for one photo: the same value in Python, in JSON lines and over HTTP."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from photolocate.errors import InputError

DEFAULT_MIN_CONFIDENCE = 0.8


@dataclass(frozen=True)
class Reference:
    """A geotagged photo in a library."""

    id: str
    source: str
    lat: float
    lon: float
    place: str | None


@dataclass(frozen=True)
class Match(Reference):
    """A reference that resembles the photo. Scores compare only within one result."""

    score: float


@dataclass(frozen=True)
class Result:
    """Where a photo was taken. `lat`, `lon`, `radius_m` and `place` are None unless located."""

    photo: str | None
    status: Literal["located", "unknown", "error"]
    lat: float | None = None
    lon: float | None = None
    radius_m: int | None = None
    confidence: float = 0.0
    place: str | None = None
    near: str | None = None
    matches: tuple[Match, ...] = ()
    error: str | None = None

    @classmethod
    def failed(cls, photo: str | None, cause: object) -> Self:
        return cls(photo, "error", error=f"{photo}: {cause}" if photo else str(cause))

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"matches": [dict(vars(match)) for match in self.matches]}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), matches=tuple(Match(**m) for m in fields["matches"]))


def check_min_confidence(value: float) -> float:
    if not 0 <= value <= 1:
        raise InputError(f"the minimum confidence must be between 0 and 1, not {value}")
    return value
