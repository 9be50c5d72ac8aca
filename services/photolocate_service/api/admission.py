"""Shedding load: only so many photos, and so many bytes of them, are in hand at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from photolocate_service.errors import UnavailableError

MAX_BYTES = 2**30
_OVERLOADED = "the service is overloaded; try again shortly"


class Admission:
    def __init__(self, photos: int) -> None:
        self._photos, self._bytes = photos, MAX_BYTES

    def check(self) -> None:
        if not self._photos:
            raise UnavailableError(_OVERLOADED)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Held while a photo is worked on. A slow upload does not hold one."""
        self.check()
        self._photos -= 1
        try:
            yield
        finally:
            self._photos += 1

    @contextmanager
    def memory(self) -> Iterator[Callable[[int], None]]:
        """Gives a function to call as bytes arrive. They count until the block ends."""
        held = 0

        def take(size: int) -> None:
            nonlocal held
            if size > self._bytes:
                raise UnavailableError(_OVERLOADED)
            held += size
            self._bytes -= size

        try:
            yield take
        finally:
            self._bytes += held
