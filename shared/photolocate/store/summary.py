"""What `photolocate info` and `GET /v1/library` say of a library."""

from dataclasses import dataclass

from photolocate.methods import Value
from photolocate.store.folder import FORMAT_VERSION, Folder
from photolocate.store.generations import list_segments, read_counters, read_generation
from photolocate.store.photos import count_photos


@dataclass(frozen=True)
class LibraryInfo:
    photos: int  # Searchable now.
    pending: int  # Stored, and waiting to be indexed.
    method: str
    settings: dict[str, Value]  # With `weights`, the SHA-256 of any that built it.
    format_version: int
    version: int
    index_bytes: int
    segments: int
    clusters: int
    trained_photos: int


def summarise(folder: Folder) -> LibraryInfo:
    with folder.reading() as db:
        live = read_generation(db)
        segments = list_segments(db, live)
        pending = count_photos(db, after=live.indexed_through)
        weights = {"weights": live.method.weights} if live.method.is_learned else {}
        return LibraryInfo(
            photos=count_photos(db) - pending,
            pending=pending,
            method=live.method.name,
            settings=live.method.settings() | weights,
            format_version=FORMAT_VERSION,
            version=read_counters(db)[0],
            index_bytes=sum(segment.bytes for segment in segments),
            segments=len(segments),
            clusters=len({segment.cluster for segment in segments}),
            trained_photos=live.trained_photos,
        )
