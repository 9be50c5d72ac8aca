"""Each picture is read in a process of its own, which may not take more than 2 GB."""

import struct
import subprocess
import sys
import zlib

import pytest
from PIL import Image

from photolocate.errors import InputError, PhotoTooLargeError
from photolocate.inputs import limits
from photolocate.inputs.pictures import open_picture
from tests.inputs.making import HEIC, encoded, jpeg, noise, positions, put

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
from photolocate import Library
library, photos = Library.open(sys.argv[1]), sys.argv[2:]
for result in library.locate_many(photos, jobs=2):
    print(result.error or result.status)
"""
PANORAMA = 40_000, 5_500


def under_the_cap(library, *photos):
    command = [sys.executable, "-c", CAPPED, library.path, *photos]
    run = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()


def png(size, rows):
    """A black RGB picture of which only so many rows are there."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    packer, row = zlib.compressobj(1), bytes(1 + 3 * size[0])
    pixels = b"".join(packer.compress(row) for _ in range(rows)) + packer.flush()
    header = b"IHDR" + struct.pack(">IIBBBBB", *size, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, b"IDAT" + pixels, b"IEND"]))


def declaring(side):
    """Tiny files that each claim to be a square of this side."""

    def patched(data, mark, skip, value):
        at = data.index(mark) + skip
        return data[:at] + value + data[at + len(value) :]

    tiff = encoded(noise(), "TIFF")
    for tag in (256, 257):
        tiff = patched(tiff, struct.pack("<HH", tag, 4), 8, struct.pack("<I", side))
    return {
        "a.png": png((side, side), 1),
        "a.jpg": patched(jpeg(), b"\xff\xc0", 5, struct.pack(">HH", side, side)),
        "a.tif": tiff,
        "a.bmp": patched(encoded(noise(), "BMP"), b"BM", 18, struct.pack("<II", side, side)),
        "a.heic": patched(HEIC.read_bytes(), b"ispe", 8, struct.pack(">II", side, side)),
    }


def test_220_megapixel_panoramas_are_read_within_the_cap(demo_library, tmp_path):
    Image.new("RGB", PANORAMA).save(tmp_path / "a.jpg")
    put(tmp_path, {"b.png": png(PANORAMA, PANORAMA[1])})
    photos = [tmp_path / name for name in ("a.jpg", "b.png", "b.png")]
    assert under_the_cap(demo_library, *photos) == ["unknown"] * 3


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [17_400, 60_000])
def test_a_declared_size_over_the_limit_is_refused_from_the_header(side):
    for data in declaring(side).values():
        with pytest.raises(PhotoTooLargeError, match="300 megapixels"):
            open_picture(data)


def test_huge_files_and_huge_claims_are_refused_within_the_cap(demo_library, tmp_path):
    folder = put(tmp_path / "huge", declaring(60_000))
    with (folder / "b.jpg").open("wb") as file:
        file.truncate(8 * 2**30)
    *claims, large = under_the_cap(demo_library, *sorted(folder.iterdir()))
    assert ["300 megapixels" in line for line in claims] == [True] * 5
    assert "256 MiB" in large


@pytest.mark.parametrize(
    ("name", "limit"), [("a.xmp", limits.MAX_SIDECAR_BYTES), ("t.csv", limits.MAX_TABLE_BYTES)]
)
def test_sidecars_and_tables_have_limits_too(tmp_path, name, limit):
    with (put(tmp_path, {"a.jpg": jpeg()}) / name).open("wb") as file:
        file.truncate(limit + 1)
    with pytest.raises(InputError, match=f"{name}: the file is larger than the limit"):
        positions(tmp_path.iterdir())
