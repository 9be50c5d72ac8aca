"""Where each kind of photo keeps its EXIF block, and how to change that block and nothing else."""

import struct
import zlib
from collections.abc import Callable

from photolocate.errors import PhotoError
from photolocate.geo import Position
from photolocate.geotag.exif_block import EMPTY_BLOCK, gps_splices
from photolocate.geotag.splices import Splice, spliced
from photolocate.inputs.listing import RAW_SUFFIXES, suffix
from photolocate.inputs.pictures import open_picture
from photolocate.inputs.positions import read_metadata
from photolocate.inputs.raw import TIFF_HEADERS, raw_preview

_Edit = Callable[[bytes], bytes]  # From an EXIF block, or no bytes, to the one that replaces it.
_EXIF = b"Exif\0\0"
_APP0, _APP1, _START_OF_SCAN = 0xE0, 0xE1, 0xDA
_WEBP_HAS_EXIF, _WEBP_HAS_ALPHA = 0x08, 0x10


class NeedsSidecarError(PhotoError):
    """The photo cannot safely be written in place. The message says why."""


def photo_splices(name: str, data: bytes, position: Position, radius_m: int | None) -> list[Splice]:
    def edit(block: bytes) -> bytes:
        block = block.removeprefix(_EXIF) or EMPTY_BLOCK
        return spliced(block, gps_splices(block, position, radius_m))

    if suffix(name) in RAW_SUFFIXES or raw_preview(data):
        raise NeedsSidecarError("RAW files are never written in place")
    metadata, kind = read_metadata(data), open_picture(data).format
    if metadata.damage:
        raise NeedsSidecarError("its EXIF block is damaged")
    if b"GPSLatitude" in metadata.xmp:
        raise NeedsSidecarError("its embedded XMP would contradict the new position")
    try:
        if data.startswith(TIFF_HEADERS) and suffix(name) in (".tif", ".tiff"):
            return gps_splices(data, position, radius_m)
        if writer := {"JPEG": _jpeg, "MPO": _jpeg, "PNG": _png, "WEBP": _webp}.get(kind or ""):
            return writer(data, edit)
    except struct.error:
        raise NeedsSidecarError("its metadata is damaged") from None
    raise NeedsSidecarError(f"this {kind} file cannot be written in place")


def _jpeg(data: bytes, edit: _Edit) -> list[Splice]:
    at = start = end = 2
    while True:
        lead, marker, length = struct.unpack_from(">BBH", data, at)
        if lead != 0xFF or marker == 0xFF:
            raise NeedsSidecarError("it has stray bytes between its JPEG segments")
        if marker == _START_OF_SCAN:
            break
        if marker == _APP1 and data.startswith(_EXIF, at + 4):
            start, end = at, at + 2 + length
            break
        if marker == _APP0 and at == start:  # JFIF must stay first.
            start = end = at + 2 + length
        at += 2 + length
    payload = _EXIF + edit(data[start + 4 : end])
    if len(payload) + 2 > 0xFFFF:
        raise NeedsSidecarError("its EXIF block is full")
    return [Splice(start, end, struct.pack(">BBH", 0xFF, _APP1, len(payload) + 2) + payload)]


def _png(data: bytes, edit: _Edit) -> list[Splice]:
    chunks: dict[bytes, tuple[int, int]] = {}
    at = 8
    while b"IEND" not in chunks:
        length, kind = struct.unpack_from(">I4s", data, at)
        if data.startswith((b"Raw profile type exif", b"Raw profile type APP1"), at + 8):
            raise NeedsSidecarError("it keeps its EXIF in a text chunk")
        chunks.setdefault(kind, (at, at + 12 + length))
        at += 12 + length
    start, end = chunks.get(b"eXIf", (chunks[b"IHDR"][1],) * 2)
    body = b"eXIf" + edit(data[start:end][8:-4])
    chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    return [Splice(start, end, chunk)]


def _webp(data: bytes, edit: _Edit) -> list[Splice]:
    chunks: dict[bytes, tuple[int, int]] = {}
    at, riff_end = 12, 8 + struct.unpack_from("<I", data, 4)[0]
    while at < riff_end:
        kind, length = struct.unpack_from("<4sI", data, at)
        chunks.setdefault(kind, (at, length))
        at += 8 + length + length % 2
    if b"VP8X" in chunks:
        flags = Splice(20, 21, bytes([data[20] | _WEBP_HAS_EXIF]))
    else:  # Only the extended form has room for metadata.
        image = open_picture(data)
        bits = _WEBP_HAS_EXIF | (_WEBP_HAS_ALPHA if image.has_transparency_data else 0)
        canvas = b"".join((side - 1).to_bytes(3, "little") for side in image.size)
        flags = Splice(12, 12, b"VP8X" + struct.pack("<II", 10, bits) + canvas)
    if b"EXIF" in chunks:
        start, length = chunks[b"EXIF"]
        block, end = edit(data[start + 8 :][:length]), start + 8 + length + length % 2
    else:
        start = end = chunks.get(b"XMP ", (riff_end, 0))[0]
        block = edit(b"")
    changes = [flags, Splice(start, end, b"EXIF" + struct.pack("<I", len(block)) + block)]
    size = riff_end - 8 + sum(len(c.data) - (c.end - c.start) for c in changes)
    return [Splice(4, 8, struct.pack("<I", size)), *changes]
