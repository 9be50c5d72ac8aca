"""The fields of a stream entry, as docs/queue.md gives them to producers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from photolocate.errors import InputError
from photolocate.geo import Area, Position
from photolocate.indexing.additions import Addition
from photolocate.inputs.coordinates import parse_position
from photolocate.inputs.pictures import stored_picture
from photolocate.inputs.positions import embedded_position
from photolocate.result import DEFAULT_MIN_CONFIDENCE, Reference
from photolocate_service.query import Query

MAX_TEXT_BYTES = 4096
_FIELDS = {"locate": {"min_confidence", "within"}, "reference": {"lat", "lon", "place"}}


@dataclass(frozen=True)
class Entry:
    id: str
    fields: Mapping[bytes, bytes] = field(repr=False)


@dataclass(frozen=True)
class ReferenceJob:
    id: str
    photo: bytes = field(repr=False)
    name: str | None
    position: Position | None
    place: str | None


def make_fields(photo: bytes, texts: Mapping[str, str]) -> dict[bytes, bytes]:
    return {key.encode(): value.encode() for key, value in texts.items()} | {b"photo": photo}


def parse_entry(entry: Entry) -> Query | ReferenceJob:
    if b"photo" not in entry.fields:
        raise InputError("the entry has no `photo` field, which holds the file's bytes")
    photo = entry.fields[b"photo"]
    texts = {_text(key): _text(value) for key, value in entry.fields.items() if key != b"photo"}
    kind, name = texts.pop("as", "locate"), texts.pop("name", None)
    if kind not in _FIELDS:
        raise InputError(f"`as` must be locate or reference, not {kind!r}")
    given = {key: value for key, value in texts.items() if value.strip()}
    if strange := sorted(given.keys() - _FIELDS[kind]):
        raise InputError(f"a {kind} job takes {sorted(_FIELDS[kind])}, not {strange}")
    if kind == "locate":
        confidence = _number(given.get("min_confidence", DEFAULT_MIN_CONFIDENCE), "min_confidence")
        return Query(
            photo, name, confidence, Area.parse(given["within"]) if "within" in given else None
        )
    if ("lat" in given) != ("lon" in given):
        raise InputError("give both lat and lon, or neither")
    position = parse_position(given.get("lat", ""), given.get("lon", ""))
    return ReferenceJob(entry.id, photo, name, position, given.get("place", "").strip() or None)


def reference_position(job: ReferenceJob) -> Position:
    if position := job.position or embedded_position(job.photo):
        return position
    raise InputError("the photo holds no position; give lat and lon")


def prepare_addition(job: ReferenceJob) -> Addition | InputError:
    try:
        position, picture = reference_position(job), stored_picture(job.photo)
    except InputError as error:
        return error
    reference = Reference(picture.id, job.name or picture.id, *position, job.place)
    sortable = "-".join(part.zfill(20) for part in job.id.split("-"))
    return Addition(sortable, reference, picture.orientation, picture.jpeg)


def _text(value: bytes) -> str:
    if len(value) > MAX_TEXT_BYTES:
        raise InputError(f"a field other than `photo` may hold at most {MAX_TEXT_BYTES} bytes")
    try:
        return value.decode()
    except UnicodeDecodeError:
        raise InputError(f"fields other than `photo` must be UTF-8, not {value[:40]!r}") from None


def _number(value: str | float, name: str) -> float:
    try:
        return float(value)
    except ValueError:
        raise InputError(f"{name} must be a number, not {value!r}") from None
