"""Noticing photos as they arrive in a folder, once they have been copied whole."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from photolocate.errors import PhotoError
from photolocate.inputs.pictures import grey_picture
from photolocate.inputs.source import Source
from photolocate.inputs.sources import find_photos

SCAN_EVERY_S = 1.0
SETTLED_S = 2.0
GIVE_UP_S = 60.0  # A file that is still not a whole picture is handed on, to be reported.

_Stamp = tuple[tuple[int, int], ...]


def watch_photos(
    folders: Sequence[Path], place_from_folder: bool, with_sidecars: bool
) -> Iterator[Source]:
    """The photos there now, then each that appears or changes, without end."""
    sent: dict[Path, _Stamp] = {}
    waiting: dict[Path, tuple[_Stamp, float]] = {}
    while True:
        start = time.monotonic()
        found = list(find_photos(folders, place_from_folder=place_from_folder))
        stamps = {s.path: _stamp([s.path, *(s.sidecars if with_sidecars else ())]) for s in found}
        scan_s = time.monotonic() - start
        sent = {path: stamp for path, stamp in sent.items() if stamps.get(path) == stamp}
        waiting = {
            path: waiting[path] if path in waiting and waiting[path][0] == stamp else (stamp, start)
            for path, stamp in stamps.items()
            if stamp and path not in sent
        }
        for source in found:
            _, since = waiting.get(source.path, ((), start))
            quiet_s = start - since
            if quiet_s >= GIVE_UP_S or (quiet_s >= SETTLED_S and _is_whole(source.path)):
                sent[source.path] = waiting.pop(source.path)[0]
                yield source
        time.sleep(max(SCAN_EVERY_S, 4 * scan_s))  # A huge folder must not keep a core busy.


def _stamp(paths: Sequence[Path]) -> _Stamp:
    try:
        return tuple((facts.st_size, facts.st_mtime_ns) for facts in map(os.stat, paths))
    except OSError:
        return ()


def _is_whole(path: Path) -> bool:
    """A copy over a network can stall for longer than any settling time."""
    try:
        grey_picture(path, 64)
    except PhotoError:
        return False
    return True
