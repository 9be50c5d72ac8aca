"""Storing references that arrive through a queue, which may deliver them again or out of order."""

from collections.abc import Iterable
from dataclasses import dataclass

from photolocate.result import Reference
from photolocate.store.folder import Folder
from photolocate.store.photos import put_photo


@dataclass(frozen=True)
class Addition:
    job: str  # Later jobs sort after earlier ones.
    reference: Reference
    orientation: int
    jpeg: bytes


def store_additions(folder: Folder, additions: Iterable[Addition]) -> None:
    """Apply each addition, unless it or a later one of the same photo has been applied already.

    The receipt outlives the photo, so a replay cannot bring a removed reference back.
    """
    with folder.writing() as db:
        for addition in additions:
            receipt = addition.reference.id, addition.job
            if db.execute(
                "SELECT 1 FROM receipts WHERE photo = ? AND job >= ?", receipt
            ).fetchone():
                continue
            db.execute("INSERT OR REPLACE INTO receipts (photo, job) VALUES (?, ?)", receipt)
            put_photo(db, addition.reference, addition.orientation, addition.jpeg)
