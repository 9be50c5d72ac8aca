"""Putting a position into a TIFF structure, which is what an EXIF block is (CIPA DC-008).

Maker notes hold offsets that no reader can know of, and saving a block afresh breaks them. So no
byte is moved: new directories go at the end, and the header is pointed at them.
"""

import struct

from PIL.ExifTags import GPS, IFD
from PIL.TiffTags import ASCII, BYTE, LONG, RATIONAL, UNDEFINED

from photolocate.geo import Position
from photolocate.geotag.splices import Splice
from photolocate.inputs.geotags import processing_method

EMPTY_BLOCK = b"MM\0*\0\0\0\x08" + bytes(6)
_ENTRY_BYTES = 12
_SECOND_PARTS = 100_000
# These describe the fix that is being replaced.
_STALE = GPS.GPSStatus, GPS.GPSDOP, GPS.GPSMapDatum, GPS.GPSHPositioningError


def gps_splices(block: bytes, position: Position, radius_m: int | None) -> list[Splice]:
    """Raises `struct.error` where the block points outside itself, or repeats a tag."""
    order = "<" if block.startswith(b"II") else ">"
    first, following = _directory(block, order, struct.unpack_from(f"{order}I", block, 4)[0])
    gps: dict[int, bytes] = {}
    if IFD.GPSInfo in first and (at := struct.unpack_from(f"{order}I", first[IFD.GPSInfo], 8)[0]):
        gps = {tag: e for tag, e in _directory(block, order, at)[0].items() if tag not in _STALE}
    tail = bytearray(len(block) % 2)

    def append(data: bytes) -> bytes:
        """Returns the offset, as it is stored. Offsets are even."""
        offset = len(block) + len(tail)
        tail.extend(data + bytes(len(data) % 2))
        return struct.pack(f"{order}I", offset)

    def entry(tag: int, kind: int, value: bytes) -> bytes:
        count = len(value) // {RATIONAL: 8, LONG: 4}.get(kind, 1)
        held = append(value) if len(value) > 4 else value
        return struct.pack(f"{order}HHI4s", tag, kind, count, held)

    def append_directory(entries: dict[int, bytes], after: bytes) -> bytes:
        listed = b"".join(entries[tag] for tag in sorted(entries))
        return append(struct.pack(f"{order}H", len(entries)) + listed + after)

    for tag, kind, value in _fields(order, position, radius_m):
        gps[tag] = entry(tag, kind, value)
    first[IFD.GPSInfo] = entry(IFD.GPSInfo, LONG, append_directory(gps, bytes(4)))
    header = Splice(4, 8, append_directory(first, following))
    return [header, Splice(len(block), len(block), bytes(tail))]


def _directory(block: bytes, order: str, at: int) -> tuple[dict[int, bytes], bytes]:
    """Its entries by tag, and its link to the next directory, all as they are stored."""
    [count] = struct.unpack_from(f"{order}H", block, at)
    *entries, following = struct.unpack_from(f"{_ENTRY_BYTES}s" * count + "4s", block, at + 2)
    by_tag = {struct.unpack_from(f"{order}H", entry)[0]: entry for entry in entries}
    if len(by_tag) < count:  # Readers differ on which one counts, so neither can be dropped.
        raise struct.error("a tag is listed twice")
    return by_tag, following


def _fields(order: str, position: Position, radius_m: int | None) -> list[tuple[int, int, bytes]]:
    def angle(degrees: float) -> bytes:
        minutes, parts = divmod(round(abs(degrees) * 3600 * _SECOND_PARTS), 60 * _SECOND_PARTS)
        return struct.pack(f"{order}6I", minutes // 60, 1, minutes % 60, 1, parts, _SECOND_PARTS)

    method = b"ASCII\0\0\0" + processing_method(position, radius_m).encode()
    fields: list[tuple[int, int, bytes]] = [
        (GPS.GPSVersionID, BYTE, bytes([2, 3, 0, 0])),
        (GPS.GPSLatitudeRef, ASCII, b"S\0" if position.lat < 0 else b"N\0"),
        (GPS.GPSLatitude, RATIONAL, angle(position.lat)),
        (GPS.GPSLongitudeRef, ASCII, b"W\0" if position.lon < 0 else b"E\0"),
        (GPS.GPSLongitude, RATIONAL, angle(position.lon)),
        (GPS.GPSProcessingMethod, UNDEFINED, method),
    ]
    if radius_m is not None:
        fields.append((GPS.GPSHPositioningError, RATIONAL, struct.pack(f"{order}2I", radius_m, 1)))
    return fields
