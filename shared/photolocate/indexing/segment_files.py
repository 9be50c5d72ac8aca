"""Writing, merging and clearing away one generation's segments. The caller holds its lock."""

import os
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from photolocate.search.segment import Segment, keep_photos, merge_segments
from photolocate.store import generations
from photolocate.store.arrays import map_arrays, save_arrays
from photolocate.store.folder import Folder
from photolocate.store.generations import Generation, SegmentRecord
from photolocate.store.photos import edited_since, find_references

MAX_SEGMENT_PHOTOS = 4096  # Bounds the memory that a merge takes.
MERGE_RATIO = 4  # A segment is rewritten only to take in a quarter of its size or more.


def write_segment(files: Path, cluster: int, parts: Sequence[Segment]) -> SegmentRecord:
    segment, name = merge_segments(parts), f"{uuid.uuid4().hex}.segment"
    return SegmentRecord(name, cluster, len(segment.numbers), save_arrays(files / name, segment))


def sync_names(files: Path) -> None:
    """Make a folder's new entries survive a power cut, before the catalogue names them."""
    if sys.platform != "win32":
        descriptor = os.open(files, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def plan_merges(
    folder: Folder, generation: Generation, fully: bool
) -> tuple[list[list[SegmentRecord]], int]:
    """Sets of segments worth rewriting as one, and the count of edits that they account for.

    Each segment adds to the cost of searching its cluster, so a new index is merged `fully`.
    """
    with folder.reading() as db:
        records = generations.list_segments(db, generation)
        _, edits = generations.read_counters(db)
        edited = edited_since(db, generation.compacted_at_edit)
        removed = edited - find_references(db, list(edited)).keys()
    clusters: dict[int, list[SegmentRecord]] = {}
    for record in sorted(records, key=lambda record: record.photos):
        clusters.setdefault(record.cluster, []).append(record)
    plans = [small for own in clusters.values() if len(small := _smallest(own, fully)) > 1]
    if removed:
        planned = {record for plan in plans for record in plan}
        files, rest = folder.path / generation.folder, (r for r in records if r not in planned)
        plans += [[record] for record in rest if _holds_any(files / record.name, removed)]
    return plans, edits


def merge(folder: Folder, generation: Generation, records: Sequence[SegmentRecord]) -> None:
    """Replace segments of one cluster by a single one, without their removed photos."""
    files = folder.path / generation.folder
    parts = [part for part in _living_parts(folder, files, records) if len(part.numbers)]
    merged = [write_segment(files, records[0].cluster, parts)] if parts else []
    sync_names(files)
    with folder.writing() as db:
        generations.replace_segments(db, generation, records, merged)
    for record in records:
        with suppress(PermissionError):  # Windows, while a reader has it mapped.
            (files / record.name).unlink()


def sweep(folder: Folder, generation: Generation) -> None:
    """Delete segments that a killed writer left behind."""
    with folder.reading() as db:
        wanted = {record.name for record in generations.list_segments(db, generation)}
    for file in (folder.path / generation.folder).glob("*.segment"):
        if file.name not in wanted:
            with suppress(PermissionError):
                file.unlink()


def _smallest(ascending: Sequence[SegmentRecord], fully: bool) -> list[SegmentRecord]:
    count = total = 0
    for position, record in enumerate(ascending, 1):
        if total + record.photos > MAX_SEGMENT_PHOTOS:
            break
        if fully or record.photos <= MERGE_RATIO * total:
            count = position
        total += record.photos
    return list(ascending[:count])


def _holds_any(segment: Path, numbers: set[int]) -> bool:
    return not numbers.isdisjoint(map_arrays(segment, Segment).numbers.tolist())


def _living_parts(
    folder: Folder, files: Path, records: Sequence[SegmentRecord]
) -> Iterator[Segment]:
    for record in records:
        segment = map_arrays(files / record.name, Segment)
        with folder.reading() as db:
            alive = find_references(db, segment.numbers.tolist())
        yield keep_photos(segment, alive)
