"""The demo: build a library, serve it, and locate photos whose positions were removed."""

import logging
import signal
import tempfile
from pathlib import Path

import typer
from rich.console import Console
from rich.table import Table

from photolocate.geo import distance_m, unit_vectors
from photolocate.inputs.source import Source
from photolocate.inputs.sources import find_photos
from photolocate.library import Library
from photolocate.result import Result
from photolocate_service.cli.console import shown_progress, tell
from photolocate_service.client import Client
from photolocate_service.demo import PHOTOS
from photolocate_service.host.service import Hosting, running_service, until_stopped
from photolocate_service.logs import configure_logs


def run_demo(port: int, keep_serving: bool) -> None:
    configure_logs(logging.WARNING)
    all_right = False
    with until_stopped(), tempfile.TemporaryDirectory(prefix="photolocate-demo-") as folder:
        library = Library.create(Path(folder) / "demo.library")
        with shown_progress() as progress:
            library.add(PHOTOS / "reference", place_from_folder=True, progress=progress)
        tell(f"Starting the service on {len(library)} references...")
        with running_service(library.path, Hosting(port=port)) as url, Client(url) as client:
            tell(f"Locating the photos in {PHOTOS / 'query'}")
            all_right = _show_answers(client, list(find_photos(PHOTOS / "truth.csv")))
            if keep_serving:
                tell(f"Ready at {url} (Ctrl-C stops it)")
                while True:
                    signal.pause()
    if not all_right:
        raise typer.Exit(1)


def _show_answers(client: Client, queries: list[Source]) -> bool:
    answers = [client.locate(query.path) for query in queries]
    jobs = [client.submit(query.path) for query in queries]
    queued = [client.wait(job).result for job in jobs]
    table = Table("photo", "truth", "answer", "position", "off by", "confidence", box=None)
    for query, answer in zip(queries, answers, strict=True):
        table.add_row(query.path.name, query.place or "not in library", *_cells(query, answer))
    right = sum(
        (answer.status, answer.place) == ("located" if query.place else "unknown", query.place)
        for query, answer in zip(queries, answers, strict=True)
    )
    same = sum(answer.to_dict() == job for answer, job in zip(answers, queued, strict=True))
    console = Console(highlight=False, width=100)
    console.print(table)
    console.print(f"{right} of {len(queries)} right over HTTP; {same} the same through the queue.")
    return right == same == len(queries)


def _cells(query: Source, answer: Result) -> list[str]:
    if answer.lat is None or answer.lon is None:
        return [answer.status, "", "", f"{answer.confidence:.2f}"]
    off_by = ""
    if query.position:
        metres = distance_m(unit_vectors(*query.position), unit_vectors(answer.lat, answer.lon))
        off_by = f"{metres:.0f} m"
    return [
        str(answer.place),
        f"{answer.lat:.5f}, {answer.lon:.5f}",
        off_by,
        f"{answer.confidence:.2f}",
    ]
