"""Find where a photo was taken, from its pixels, against your own geotagged photos."""

from typing import TYPE_CHECKING

from photolocate.errors import InputError, LibraryError, PhotoError, PhotolocateError
from photolocate.geo import Area
from photolocate.result import Match, Reference, Result

if TYPE_CHECKING:
    from photolocate.library import Library

__all__ = [
    "Area",
    "InputError",
    "Library",
    "LibraryError",
    "Match",
    "PhotoError",
    "PhotolocateError",
    "Reference",
    "Result",
]


def __getattr__(name: str) -> object:
    # Library loads OpenCV and the compiled kernels, which `--help` and HTTP clients do without.
    if name == "Library":
        from photolocate.library import Library

        return Library
    raise AttributeError(f"module 'photolocate' has no attribute {name!r}")
