"""What `geotag` would do to one photo, and the settings that decide it."""

from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any, Literal, Self

from photolocate.errors import InputError
from photolocate.geo import Position
from photolocate.inputs.source import Source, printable
from photolocate.result import check_min_confidence

MIN_CONFIDENCE = 0.9  # Stricter than for `locate`: a written position outlives any doubt about it.
MATCH_RADIUS_M = 100  # What a confidence is the probability of.
TIME_RADIUS_M = 250  # About three minutes' stroll.
MAX_MINUTES = 5.0

Status = Literal["proposed", "written", "tagged", "unknown", "imprecise", "doubted", "error"]
Basis = Literal["match", "time", "table"]


class SidecarName(StrEnum):
    FULL = "full"  # IMG.jpg.xmp
    STEM = "stem"  # IMG.xmp


@dataclass(frozen=True)
class Rules:
    """Which estimates are good enough to write."""

    min_confidence: float = MIN_CONFIDENCE
    max_radius_m: int | None = None  # None leaves each basis its own limit.
    max_minutes: float = MAX_MINUTES  # 0 ignores the photos' times.
    overwrite: bool = False

    def __post_init__(self) -> None:
        check_min_confidence(self.min_confidence)
        if self.max_radius_m is not None and self.max_radius_m < 1:
            raise InputError(f"the largest radius must be 1 m or more, not {self.max_radius_m}")
        if not 0 <= self.max_minutes <= 60:
            raise InputError(f"the minutes must be between 0 and 60, not {self.max_minutes:g}")

    def radius_limit_m(self, basis: Basis) -> int:
        return self.max_radius_m or (TIME_RADIUS_M if basis == "time" else MATCH_RADIUS_M)


@dataclass(frozen=True)
class Proposal:
    """It has a position only if that is to be written, so a table of these is safe to apply."""

    source: Source
    status: Status
    position: Position | None = None
    radius_m: int | None = None  # None for a position that the user gave.
    confidence: float | None = None
    basis: Basis | None = None
    place: str | None = None
    near: str | None = None
    note: str | None = None

    @classmethod
    def failed(cls, source: Source, cause: object) -> Self:
        return cls(source, "error", note=f"{printable(source.path)}: {cause}")

    def withheld(self, status: Status, note: str) -> Self:
        return replace(self, status=status, position=None, place=None, near=None, note=note)

    def to_dict(self) -> dict[str, Any]:
        lat, lon = self.position or (None, None)
        rest = {field.name: getattr(self, field.name) for field in fields(self)[3:]}
        photo = printable(self.source.path)
        return {"photo": photo, "status": self.status, "lat": lat, "lon": lon, **rest}
