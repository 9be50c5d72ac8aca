"""What large photos and large collections cost: `python -m loadtest.collections_benchmark`."""

import io
import struct
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from PIL import ExifTags, Image, ImageOps

from loadtest.photo_sets import photo_set
from loadtest.timing import wall_ms
from photolocate.library import Library
from photolocate_service.demo import PHOTOS

REPEATS = 7
PICTURES = 100  # The files are copies of this many, so that indexing them first takes little time.
FILES_A_FOLDER = 1000


def main(files: Annotated[int, typer.Option(min=1, help="Files to scan.")] = 100_000) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        library = Library.create(folder / "demo.library", PHOTOS / "reference")
        compare_sizes(library, folder)
        refuse_huge(library)
        rescan(folder, files)


def compare_sizes(library: Library, folder: Path) -> None:
    """A photo that is not recognised gets further passes, so both cases are timed."""
    large = [source.path for source in photo_set("phone/photos.csv")]
    small = [folder / f"small-{path.name}" for path in large]
    for original, reduced in zip(large, small, strict=True):
        with Image.open(original) as image:
            upright = ImageOps.exif_transpose(image)
        upright.thumbnail((1024, 1024))
        upright.save(reduced, quality=90)
    table = folder / "phone.csv"
    table.write_text("path,lat,lon\n" + "".join(f"{p.name},{n},9\n" for n, p in enumerate(small)))
    for case in ("unknown", "located"):
        if case == "located":
            library.add(table)
        rounds = [
            [wall_ms(partial(locate_all, library, paths)) for paths in (large, small)]
            for _ in range(REPEATS)
        ]
        large_ms, small_ms = (median(s) / len(large) for s in zip(*rounds, strict=True))
        statuses = {result.status for result in library.locate_many(large + small)}
        print(
            f"Locating ({'/'.join(sorted(statuses))}): 12 megapixels {large_ms:.0f} ms, "
            f"1024 px {small_ms:.0f} ms, ratio {large_ms / small_ms:.2f}"
        )


def locate_all(library: Library, paths: list[Path]) -> None:
    list(library.locate_many(paths, jobs=1))


def refuse_huge(library: Library) -> None:
    data = bytearray(tiny_jpeg(0))
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 65_000, 65_000)
    taken_ms = median(wall_ms(lambda: library.locate(bytes(data))) for _ in range(REPEATS))
    refusal = library.locate(bytes(data)).error
    print(f"{len(data)} bytes that declare 4,225 megapixels: {taken_ms:.1f} ms ({refusal})")


def rescan(folder: Path, files: int) -> None:
    pictures, collection = [tiny_jpeg(n) for n in range(PICTURES)], folder / "collection"
    for n in range(files):
        album = collection / f"{n // FILES_A_FOLDER:04}"
        album.mkdir(parents=True, exist_ok=True)
        (album / f"IMG_{n:06}.jpg").write_bytes(pictures[n % PICTURES])
    library = Library.create(folder / "collection.library", collection)
    opened: list[object] = []

    def note_photos_opened(event: str, arguments: tuple[object, ...]) -> None:
        if event == "open" and str(arguments[0]).endswith(".jpg"):
            opened.append(arguments[0])

    sys.addaudithook(note_photos_opened)
    start, report = time.perf_counter(), library.add(collection)
    print(
        f"Scanning {report.unchanged:,} indexed files (copies of {len(library)} pictures): "
        f"{time.perf_counter() - start:.1f} s, {len(opened)} opened"
    )


def tiny_jpeg(n: int) -> bytes:
    exif, file, gps = Image.Exif(), io.BytesIO(), ExifTags.GPS
    exif[ExifTags.IFD.GPSInfo] = {gps.GPSLatitude: (50, 0, 0), gps.GPSLongitude: (n, 0, 0)}
    Image.new("L", (16 + n, 16)).save(file, "JPEG", exif=exif)
    return file.getvalue()


if __name__ == "__main__":
    typer.run(main)
