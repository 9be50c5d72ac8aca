"""The catalogue's record of the index: generations and their segments."""

import json
from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass
from sqlite3 import Connection
from typing import Literal

from photolocate.methods import Method

Role = Literal["live", "staged"]
CODEBOOKS_FILE = "codebooks.arrays"


@dataclass(frozen=True)
class Generation:
    number: int
    role: Role
    folder: str
    method: Method
    trained_photos: int  # The library's size at training. With 0 there are no codebooks.
    trained_through: int
    indexed_through: int
    compacted_at_edit: int


@dataclass(frozen=True)
class SegmentRecord:
    name: str
    cluster: int
    photos: int
    bytes: int


def read_counters(db: Connection) -> tuple[int, int]:
    """The library's version and its count of edits."""
    version, edits = db.execute("SELECT version, edits FROM library").fetchone()
    return version, edits


def find_generation(db: Connection, role: Role) -> Generation | None:
    row = db.execute("SELECT * FROM generations WHERE role = ?", [role]).fetchone()
    if row is None:
        return None
    number, _, folder, method, *progress = row
    return Generation(number, role, folder, Method(**json.loads(method)), *progress)


def read_generation(db: Connection, role: Role = "live") -> Generation:
    generation = find_generation(db, role)
    assert generation is not None
    return generation


def add_generation(
    db: Connection, role: Role, method: Method, folder: str, photos: int, through: int
) -> None:
    db.execute("DELETE FROM generations WHERE role = ?", [role])
    db.execute(
        "INSERT INTO generations (role, folder, method, trained_photos, trained_through) "
        "VALUES (?, ?, ?, ?, ?)",
        [role, folder, json.dumps(asdict(method)), photos, through],
    )


def promote_staged(db: Connection) -> None:
    db.execute("DELETE FROM generations WHERE role = 'live'")
    db.execute("UPDATE generations SET role = 'live'")
    db.execute("UPDATE library SET version = version + 1")


def mark_indexed(db: Connection, generation: Generation, through: int) -> None:
    query = "UPDATE generations SET indexed_through = ? WHERE number = ?"
    db.execute(query, [through, generation.number])


def mark_compacted(db: Connection, generation: Generation, edits: int) -> None:
    query = "UPDATE generations SET compacted_at_edit = ? WHERE number = ?"
    db.execute(query, [edits, generation.number])


def list_segments(db: Connection, generation: Generation) -> list[SegmentRecord]:
    query = "SELECT name, cluster, photos, bytes FROM segments WHERE generation = ? ORDER BY number"
    return [SegmentRecord(*row) for row in db.execute(query, [generation.number])]


def replace_segments(
    db: Connection,
    generation: Generation,
    old: Iterable[SegmentRecord],
    new: Iterable[SegmentRecord],
) -> None:
    db.executemany("DELETE FROM segments WHERE name = ?", [[record.name] for record in old])
    db.executemany(
        "INSERT INTO segments (generation, name, cluster, photos, bytes) VALUES (?, ?, ?, ?, ?)",
        [(generation.number, *astuple(record)) for record in new],
    )
    if generation.role == "live":
        db.execute("UPDATE library SET version = version + 1")
