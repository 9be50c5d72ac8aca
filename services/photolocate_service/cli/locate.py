"""`locate`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from photolocate.errors import InputError
from photolocate.geo import Area
from photolocate.outputs.formats import Format, Row, write_rows
from photolocate.result import DEFAULT_MIN_CONFIDENCE, Result, check_min_confidence
from photolocate_service.cli import options
from photolocate_service.cli.console import tell

COLUMNS = ["photo", "status", "lat", "lon", "radius_m", "confidence", "place", "near", "error"]
REQUESTS_AT_ONCE = 8

Within = Annotated[str | None, typer.Option(metavar="LAT,LON,KM", help="Search only this circle.")]


def locate(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="LIBRARY SOURCE",
            help="The library's folder, then photos, folders of photos, or CSV tables.",
        ),
    ],
    form: options.OutputFormat = Format.TABLE,
    min_confidence: options.MinConfidence = DEFAULT_MIN_CONFIDENCE,
    within: Within = None,
    jobs: options.Jobs = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask a running service, in place of LIBRARY.")
    ] = None,
) -> None:
    """Estimate where photos were taken, from their pixels alone."""
    from photolocate.inputs.sources import find_photos

    check_min_confidence(min_confidence)
    area, sources = Area.parse(within) if within else None, paths if server else paths[1:]
    if not sources:
        raise InputError("name a library, and then the photos to locate")
    options.require_any(sources)
    if server and _is_library(sources[0]):
        raise InputError(f"--server uses the service's own library; leave out {sources[0]}")
    photos = [source.path for source in find_photos(sources)]
    if server:
        from photolocate.parallel import parallel_map
        from photolocate_service.client import Client

        with Client(server) as client:
            client.info()
            ask = partial(client.locate, min_confidence=min_confidence, within=area)
            print_results(parallel_map(ask, photos, jobs or REQUESTS_AT_ONCE), form)
        return
    from photolocate.library import Library

    library = Library.open(paths[0])
    summary = library.info()
    if pending := summary.pending:
        tell(f"{pending} stored photos are not searchable yet; `photolocate index` finishes them.")
    elif not summary.photos:
        tell(f"{paths[0]} is empty; `photolocate index` adds photos that have a position.")
    results = library.locate_many(photos, min_confidence=min_confidence, within=area, jobs=jobs)
    print_results(results, form)


def print_results(results: Iterable[Result], form: Format) -> None:
    counts: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        for result in results:
            counts[result.status] += 1
            if result.error:
                tell(f"failed: {result.error}")
            yield result.to_dict()

    write_rows(rows(), COLUMNS, form, sys.stdout)
    if counts.total() != 1:
        tell(f"{counts['located']} located, {counts['unknown']} unknown, {counts['error']} failed.")
    if counts["error"]:
        raise typer.Exit(1)


def _is_library(path: Path) -> bool:
    from photolocate.store.folder import CATALOGUE

    return (path / CATALOGUE).is_file()
