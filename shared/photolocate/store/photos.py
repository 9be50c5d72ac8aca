"""The catalogue's record of photos: their positions, their pictures and the files they were in."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Literal

from photolocate.geo import Position
from photolocate.inputs.exif import Shot
from photolocate.inputs.geotags import Geotag
from photolocate.result import Reference

Change = Literal["added", "updated", "unchanged"]
_REFERENCE = "id, source, lat, lon, place"


@dataclass(frozen=True)
class KnownFile:
    stamp: bytes
    id: str | None  # None if it was skipped.
    geotag: Geotag | None  # Its own or a sidecar's.


def put_photo(db: Connection, reference: Reference, orientation: int, jpeg: bytes) -> Change:
    """Store a photo once. One that has been turned since is stored, and indexed, afresh."""
    query = "SELECT orientation, place FROM photos WHERE id = ?"
    stored = db.execute(query, [reference.id]).fetchone()
    if stored and stored[0] == orientation:
        return update_photo(db, reference)
    if stored:
        remove_photo(db, reference.id)
    place = reference.place or (stored[1] if stored else None)
    added = db.execute(
        f"INSERT INTO photos ({_REFERENCE}, orientation) VALUES (?, ?, ?, ?, ?, ?)",
        [reference.id, reference.source, reference.lat, reference.lon, place, orientation],
    )
    db.execute("INSERT INTO pictures VALUES (?, ?)", [added.lastrowid, jpeg])
    return "updated" if stored else "added"


def update_photo(db: Connection, reference: Reference) -> Change:
    """Take the new position, and the new place if there is one."""
    changed = db.execute(
        "UPDATE photos SET source = :source, lat = :lat, lon = :lon, "
        "place = coalesce(:place, place) "
        "WHERE id = :id AND (lat, lon, place) IS NOT (:lat, :lon, coalesce(:place, place))",
        vars(reference),
    )
    if not changed.rowcount:
        return "unchanged"
    _record_edit(db, find_number(db, reference.id))
    return "updated"


def remove_photo(db: Connection, photo_id: str) -> bool:
    if (number := find_number(db, photo_id)) is None:
        return False
    db.execute("DELETE FROM photos WHERE number = ?", [number])
    _record_edit(db, number)
    return True


def _record_edit(db: Connection, number: int | None) -> None:
    db.execute("UPDATE library SET version = version + 1, edits = edits + 1")
    db.execute("INSERT OR REPLACE INTO edits SELECT ?, edits FROM library", [number])


def edited_since(db: Connection, edits: int) -> set[int]:
    """The numbers of the photos changed or removed since the library had this count of edits."""
    return {number for (number,) in db.execute("SELECT number FROM edits WHERE edit > ?", [edits])}


def list_references(db: Connection, through: int) -> list[Reference]:
    query = f"SELECT {_REFERENCE} FROM photos WHERE number <= ? ORDER BY number"
    return [Reference(*row) for row in db.execute(query, [through])]


def find_references(db: Connection, numbers: Sequence[int]) -> dict[int, Reference]:
    rows = db.execute(
        f"SELECT number, {_REFERENCE} FROM photos WHERE number IN (SELECT value FROM json_each(?))",
        [json.dumps(numbers)],
    )
    return {number: Reference(*row) for number, *row in rows}


def count_photos(db: Connection, after: int = 0) -> int:
    return int(db.execute("SELECT count(*) FROM photos WHERE number > ?", [after]).fetchone()[0])


def list_numbers(db: Connection, after: int = 0, limit: int = -1) -> list[int]:
    query = "SELECT number FROM photos WHERE number > ? ORDER BY number LIMIT ?"
    return [number for (number,) in db.execute(query, [after, limit])]


def find_number(db: Connection, photo_id: str) -> int | None:
    row = db.execute("SELECT number FROM photos WHERE id = ?", [photo_id]).fetchone()
    return row[0] if row else None


def read_picture(db: Connection, number: int | None) -> bytes | None:
    row = db.execute("SELECT jpeg FROM pictures WHERE number = ?", [number]).fetchone()
    return row[0] if row else None


def find_file(db: Connection, key: bytes) -> KnownFile | None:
    row = db.execute(
        "SELECT stamp, id, files.lat, files.lon, is_estimate "
        "FROM files LEFT JOIN photos USING (number) WHERE key = ?",
        [key],
    ).fetchone()
    if row is None:
        return None
    stamp, photo_id, lat, lon, is_estimate = row
    geotag = None if lat is None else Geotag(Position(lat, lon), bool(is_estimate))
    return KnownFile(stamp, photo_id, geotag)


def remember_file(db: Connection, key: bytes, file: KnownFile) -> None:
    geotag = (*file.geotag.position, file.geotag.is_estimate) if file.geotag else (None, None, 0)
    db.execute(
        "INSERT OR REPLACE INTO files VALUES (?, ?, (SELECT number FROM photos WHERE id = ?), "
        "?, ?, ?)",
        [key, file.stamp, file.id, *geotag],
    )


def remember_shot(db: Connection, photo_id: str, camera: str, taken_s: float) -> None:
    query = "INSERT OR REPLACE INTO shots SELECT number, ?, ? FROM photos WHERE id = ?"
    db.execute(query, [camera, taken_s, photo_id])


def list_shots(db: Connection) -> list[tuple[Shot, Position]]:
    """The camera, time and position of each reference whose file gave all three."""
    rows = db.execute("SELECT camera, taken_s, lat, lon FROM shots JOIN photos USING (number)")
    return [(Shot(camera, taken_s), Position(lat, lon)) for camera, taken_s, lat, lon in rows]
