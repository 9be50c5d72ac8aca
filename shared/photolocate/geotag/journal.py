"""The record of what each run wrote, kept in the library, and undoing a run from it."""

import hashlib
import json
import os
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from photolocate.errors import InputError, LibraryError
from photolocate.geotag.replacing import replace_file
from photolocate.geotag.sidecars import properties_in, with_properties
from photolocate.geotag.splices import Splice, inverse, spliced
from photolocate.inputs.files import read_file
from photolocate.inputs.geotags import is_same_spot
from photolocate.inputs.source import printable
from photolocate.inputs.xmp import xmp_geotag
from photolocate.library import Library

RUNS_FOLDER = "geotag-runs"


@dataclass(frozen=True)
class Change:
    path: Path  # Absolute, and through no link.
    old: bytes | None  # None if there is no such file yet.
    splices: Sequence[Splice]
    new: bytes
    is_sidecar: bool


@dataclass
class UndoReport:
    restored: int = 0
    failed: list[str] = field(default_factory=list)  # Each names the file and the cause.


@contextmanager
def next_run(library: Library) -> Iterator[Path]:
    """The file to record a run in. One run writes, or is undone, at a time."""
    with _runs(library) as runs:
        number = int(runs[-1].stem) + 1 if runs else 1
        yield library.path / RUNS_FOLDER / f"{number:08}.jsonl"


def record(run: Path, change: Change) -> None:
    """Call this before making the change, so that a run that is killed can be undone too."""
    entry = {
        "path": str(change.path),
        "old": _digest(change.old),
        "new": _digest(change.new),
        "undo": [
            (start, end, b64encode(data).decode())
            for start, end, data in inverse(change.old or b"", change.splices)
        ],
        "sidecar": b64encode(change.new).decode() if change.is_sidecar else None,
    }
    with _storage_errors(run), run.open("a") as file:
        print(json.dumps(entry), file=file, flush=True)
        os.fsync(file.fileno())


def undo(library: Library) -> UndoReport:
    """Take back the latest run that has not been undone."""
    report, may_retry = UndoReport(), False
    with _runs(library) as runs:
        if not runs:
            raise InputError("there is no run to undo")
        with _storage_errors(runs[-1]):
            *lines, _torn = runs[-1].read_text().split("\n")
            entries = list(map(json.loads, lines))
        for entry in reversed(entries):
            try:
                report.restored += _restore(entry)
            except InputError as error:
                report.failed.append(f"{printable(entry['path'])}: {error}")
            except OSError as error:
                may_retry = True
                report.failed.append(f"{printable(entry['path'])}: {error.strerror}")
        if may_retry:
            report.failed.append(f"undo again once that is mended, or delete {runs[-1]} to go on")
        else:
            runs[-1].unlink()
    return report


def _restore(entry: dict[str, Any]) -> bool:
    path = Path(entry["path"])
    path.parent.stat()  # A disk that is not mounted does not mean that its sidecars are gone.
    now = read_file(path) if path.exists() else None
    if _digest(now) == entry["old"]:
        return False
    if now is None:
        raise InputError("it has been moved or deleted since")
    splices = [Splice(start, end, b64decode(data)) for start, end, data in entry["undo"]]
    if _digest(now) != entry["new"]:
        # Photo managers save sidecars afresh as soon as they see them. Their edits stay.
        written = b64decode(entry["sidecar"] or "")
        ours, theirs = xmp_geotag(written), xmp_geotag(now) if written else None
        if not (ours and theirs and is_same_spot(ours.position, theirs.position)):
            raise InputError("it has been changed since, and is left as it is")
        replace_file(path, with_properties(now, properties_in(spliced(written, splices))))
    elif entry["old"] is None:
        path.unlink()
    else:
        replace_file(path, spliced(now, splices))
    return True


@contextmanager
def _runs(library: Library) -> Iterator[list[Path]]:
    folder = library.path / RUNS_FOLDER
    with _storage_errors(folder):
        folder.mkdir(exist_ok=True)
        (lock := FileLock(folder / "lock", thread_local=False)).acquire()
    try:
        yield sorted(folder.glob(f"{'[0-9]' * 8}.jsonl"))
    finally:
        lock.release()


@contextmanager
def _storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise LibraryError(f"cannot use the record of runs, {path}: {error}") from error


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()
