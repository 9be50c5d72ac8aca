"""`submit`, `dead-letters` and `retry`: the queue of a running service."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, fields
from enum import StrEnum
from queue import Queue
from typing import Annotated

from typer import Argument, Exit, Option

from photolocate.errors import InputError
from photolocate.geo import Area
from photolocate.inputs.source import Source, printable
from photolocate.outputs.formats import Format, Row, write_rows
from photolocate.progress import no_progress, tracked
from photolocate.result import DEFAULT_MIN_CONFIDENCE, Reference, Result, check_min_confidence
from photolocate_service.cli import options
from photolocate_service.cli.console import exit_if_any_failed, shown_progress, tell
from photolocate_service.cli.locate import Within, print_results
from photolocate_service.errors import NotFoundError, ServiceError
from photolocate_service.job import Job

UPLOADS = 4
AHEAD = 2000  # Photos submitted beyond the one whose outcome is awaited.
Server = Annotated[str, Option(metavar="URL", help="The service, as http://127.0.0.1:8000.")]
_Sent = tuple[str, Job | None]  # With no job, the photo was skipped.


class Kind(StrEnum):
    LOCATE = "locate"
    REFERENCE = "reference"


def submit(
    sources: options.SourcePaths,
    server: Server,
    kind: Annotated[Kind, Option("--as", help="What to do with the photos.")] = Kind.LOCATE,
    wait: Annotated[bool, Option("--wait", help="Print outcomes in place of job ids.")] = False,
    watch: Annotated[bool, Option("--watch", help="Go on with photos that arrive later.")] = False,
    place_from_folder: Annotated[
        bool, Option("--place-from-folder", help="Label each reference with its folder's name.")
    ] = False,
    form: options.OutputFormat = Format.TABLE,
    min_confidence: options.MinConfidence = DEFAULT_MIN_CONFIDENCE,
    within: Within = None,
) -> None:
    """Stream photos into a running service's queue."""
    from photolocate.inputs.positions import source_position
    from photolocate.inputs.sources import find_photos
    from photolocate_service.cli.watching import watch_photos
    from photolocate_service.client import Client

    options.require_any(sources)
    check_min_confidence(min_confidence)
    area = Area.parse(within) if within else None
    if not wait and form not in (Format.TABLE, Format.JSONL, Format.CSV):
        raise InputError(f"--format {form} needs --wait: a queued job has no position yet")

    def send(source: Source) -> _Sent:
        name = printable(source.path)
        try:
            if kind == Kind.LOCATE:
                return name, client.submit(source.path, min_confidence=min_confidence, within=area)
            if not (position := source_position(source)):
                return name, None
            return name, client.add(source.path, *position, place=source.place, name=source.name)
        except InputError as error:
            return name, Job("", "failed", error=str(error))

    with Client(server) as client, shown_progress() as progress:
        client.info()
        photos: Iterable[Source]
        if watch:
            photos, total = watch_photos(sources, place_from_folder, kind == Kind.REFERENCE), 0
        else:
            photos = list(find_photos(sources, place_from_folder=place_from_folder))
            total = len(photos)
        sent = _in_order(send, photos)
        if wait:
            sent = ((name, job and client.wait(job)) for name, job in sent)
        # Bars and rows on one terminal would overwrite each other.
        shown = no_progress if watch or sys.stdout.isatty() else progress
        sent = tracked(sent, shown, "Finished" if wait else "Submitted", total)
        if wait and kind == Kind.LOCATE:
            print_results((_result(name, job) for name, job in sent if job), form)
        else:
            _print_jobs(sent, form, as_references=wait)


def dead_letters(server: Server, form: options.OutputFormat = Format.TABLE) -> None:
    """List the jobs that failed, newest first."""
    from photolocate_service.client import Client

    with Client(server) as client:
        letters = client.dead_letters(100_000)
    rows = ({"id": dead.id, "photo": f"{dead.name or '-'}: {dead.error}"} for dead in letters)
    if form == Format.TABLE:
        write_rows(rows, ["id", "photo"], form, sys.stdout)
    elif form in (Format.JSONL, Format.CSV):
        write_rows(map(asdict, letters), ["id", "name", "error"], form, sys.stdout)
    else:
        raise InputError(f"--format {form} needs positions; use table, jsonl or csv")


def retry(
    ids: Annotated[list[str], Argument(metavar="JOB", help="As `dead-letters` shows them.")],
    server: Server,
) -> None:
    """Queue failed jobs again, and print the new jobs' ids."""
    from photolocate_service.client import Client

    failures = []
    with Client(server) as client:
        client.info()
        for job_id in ids:
            try:
                print(client.retry(job_id).id)
            except ServiceError as error:
                if error.status != NotFoundError.status:
                    raise
                failures.append(str(error))
    exit_if_any_failed(failures)


def _in_order(send: Callable[[Source], _Sent], photos: Iterable[Source]) -> Iterator[_Sent]:
    """Each outcome as soon as it is known, even while `photos` is waiting for its next."""
    pool, sending = ThreadPoolExecutor(UPLOADS), Queue[Future[_Sent] | BaseException | None](AHEAD)

    def feed() -> None:
        try:
            for photo in photos:
                sending.put(pool.submit(send, photo))
            sending.put(None)
        except Exception as error:
            sending.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while item := sending.get():
            if isinstance(item, BaseException):
                raise item
            yield item.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _result(name: str, job: Job) -> Result:
    return Result.from_dict(job.result) if job.result else Result.failed(name, job.error)


def _print_jobs(sent: Iterable[_Sent], form: Format, as_references: bool) -> None:
    counts = {"added" if as_references else "queued": 0, "skipped": 0, "failed": 0}

    def rows() -> Iterator[Row]:
        for name, job in sent:
            if job is None:
                counts["skipped"] += 1
                tell(f"skipped: {name}: no position")
            elif job.error:
                counts["failed"] += 1
                tell(f"failed: {name}: {job.error}")
            else:
                counts[next(iter(counts))] += 1
                yield job.result if as_references and job.result else {"id": job.id, "photo": name}

    columns = [field.name for field in fields(Reference)] if as_references else ["id", "photo"]
    write_rows(rows(), columns, form, sys.stdout)
    tell(", ".join(f"{count} {what}" for what, count in counts.items()) + ".")
    if counts["failed"]:
        raise Exit(1)
