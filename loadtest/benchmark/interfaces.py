"""Each feature through each interface, as a user waits for it: wall milliseconds, on all cores."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from PIL import Image, ImageOps
from playwright.sync_api import Page

from loadtest.accuracy import Figures
from loadtest.benchmark.batch import run_command
from loadtest.benchmark.large import ten_thousand
from loadtest.browser import chromium, press
from loadtest.photo_sets import datasets, photo_set, write_table
from loadtest.processes import Service
from loadtest.timing import wall_ms
from photolocate import Library
from photolocate.geo import Position
from photolocate.geotag.plan import propose
from photolocate.geotag.proposal import Rules
from photolocate.inputs.pictures import stored_picture
from photolocate.inputs.source import Source
from photolocate_service.client import Client
from photolocate_service.demo import PHOTOS

MEGAPIXELS = 0.1, 1, 12
PHOTOS_A_SIZE = 3
NOWHERE = Position(10, 10)

_Photos = Mapping[float, list[Path]]  # By megapixels.
_Features = Mapping[str, Callable[[Path], object]]  # Called in order, on each photo.


def measure_interfaces(scratch: Path, large: Path | None) -> Figures:
    """Each figure is a median over phone photos, whose middles are references."""
    figures, (photos, references) = Figures(), _phone_photos(scratch)
    for size, source in ("52", PHOTOS / "reference"), ("1000", datasets() / "london/reference.csv"):
        figures |= _prefixed(f"{size}_photos", _building(scratch / size, source))
    libraries = {
        "small": Library.create(scratch / "small", PHOTOS / "reference"),
        "large": Library.open(large) if large else ten_thousand(scratch),
    }
    for size, library in libraries.items():
        library.add(write_table(scratch / "middles.csv", references))
        try:
            figures |= _prefixed(size, dict(_using(library, photos)))
        finally:
            library.remove(_id(reference.path) for reference in references)
    return figures


def _building(path: Path, source: Path) -> Figures:
    return {
        "python_index": wall_ms(partial(Library.create, path, source)),
        "python_rebuild": wall_ms(Library.open(path).rebuild),
        "command_index": wall_ms(partial(run_command, "index", path.with_suffix(".2"), source)),
        "command_rebuild": wall_ms(partial(run_command, "rebuild", path)),
    }


def _using(library: Library, photos: _Photos) -> Iterator[tuple[str, float]]:
    yield "python_start", wall_ms(lambda: Library.open(library.path).snapshot())
    yield from _timed("python", _python(library), photos)
    yield "command_start", wall_ms(partial(run_command, "info", library.path))
    yield from _timed("command", _command(library.path), photos)
    with ExitStack() as stack:
        started = time.perf_counter()
        service = stack.enter_context(Service(library.path))
        yield "http_start", 1000 * (time.perf_counter() - started)
        client = stack.enter_context(Client(service.url))
        yield from _timed("http", {"locate": client.locate}, photos)
        yield from _timed("queue", _queue(client), photos)
        page = stack.enter_context(chromium()).new_page()
        yield "page_start", wall_ms(partial(page.goto, service.url))
        yield from _timed("page", _page(page), photos)


def _python(library: Library) -> _Features:
    return {
        "locate": library.locate,
        "geotag": lambda photo: propose(library, photo, Rules()),
        "add": lambda photo: library.add(photo.with_suffix(".csv")),
        "remove": lambda photo: library.remove(photo.stem),
    }


def _command(library: Path) -> _Features:
    return {
        "locate": partial(run_command, "locate", library),
        "geotag": partial(run_command, "geotag", library),
        "add": lambda photo: run_command("index", library, photo.with_suffix(".csv")),
        "remove": lambda photo: run_command("remove", library, photo.stem),
    }


def _queue(client: Client) -> _Features:
    return {
        "locate": lambda photo: client.wait(client.submit(photo)),
        "add": lambda photo: client.wait(client.add(photo, *NOWHERE)),
        "remove_over_http": lambda photo: client.remove(photo.stem),
    }


def _page(page: Page) -> _Features:
    def locate(photo: Path) -> None:
        page.reload()
        page.locator("input[type=file]").set_input_files(photo)
        page.locator(".pair").first.wait_for()

    def add(_: Path) -> None:
        press(page, "Add to library")
        page.locator("#review-state").get_by_role("link").wait_for()

    def remove(_: Path) -> None:
        page.locator("#review-state").get_by_role("link").click()
        press(page, "Remove…")
        press(page, "Remove")
        page.get_by_role("dialog").first.wait_for(state="hidden")
        page.get_by_role("link", name="Locate").click()

    return {"load_and_locate": locate, "add": add, "remove": remove}


def _timed(interface: str, features: _Features, photos: _Photos) -> Iterator[tuple[str, float]]:
    for megapixels, paths in photos.items():
        rounds = [[wall_ms(partial(use, path)) for use in features.values()] for path in paths]
        for feature, times_ms in zip(features, zip(*rounds, strict=True), strict=True):
            yield f"{interface}_{feature}_{megapixels}_mp", median(times_ms)


def _phone_photos(scratch: Path) -> tuple[_Photos, list[Source]]:
    """Each photo is named by its id, and has no position but in a table of the same name."""
    photos: dict[float, list[Path]] = {megapixels: [] for megapixels in MEGAPIXELS}
    references = []
    for number, source in enumerate(photo_set("phone/photos.csv")[:PHOTOS_A_SIZE]):
        with Image.open(source.path) as original:
            picture = ImageOps.exif_transpose(original)
        ImageOps.crop(picture, 200).reduce(3).save(middle := scratch / f"middle-{number}.jpg")
        references.append(replace(source, path=middle))
        for megapixels, paths in photos.items():
            scale = (1e6 * megapixels / picture.width / picture.height) ** 0.5
            ImageOps.scale(picture, scale).save(made := scratch / "made.jpg", quality=92)
            paths.append(path := made.rename(scratch / f"{_id(made)}.jpg"))
            write_table(path.with_suffix(".csv"), [replace(source, path=path, position=NOWHERE)])
    return photos, references


def _id(photo: Path) -> str:
    return stored_picture(photo.read_bytes()).id


def _prefixed(prefix: str, figures: Figures) -> Figures:
    return {f"{prefix}_{name}_ms": value for name, value in figures.items()}
