"""The photos that the experiments run on."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from photolocate.errors import InputError, PhotoError
from photolocate.geo import Position
from photolocate.indexing.intake import store_photos
from photolocate.inputs.pictures import grey_picture
from photolocate.inputs.positions import source_position
from photolocate.inputs.source import Source, printable
from photolocate.inputs.sources import each_once, find_photos
from photolocate.methods import DEFAULT_METHOD
from photolocate.progress import Progress
from photolocate.result import Reference
from photolocate.store import photos
from photolocate.store.folder import Folder

OXFORD_QUERIES = 100  # TIP 2015, section VIII-A.
NOMINAL_STEP_DEG = 0.01


@dataclass(frozen=True)
class PhotoSet:
    references: list[Reference]
    pictures: list[bytes]  # Each reference's, as a library would store it.
    queries: list[Source]  # All have a place, or else none has and all have a position.
    failed: list[str]


def read_sources(path: Path) -> list[Source]:
    """A table as it is; a folder with each photo labelled by its subfolder."""
    return each_once(find_photos(path, place_from_folder=path.is_dir()))


def oxford_buildings(images: Path, truth: Path) -> tuple[list[Source], list[Source]]:
    """References and queries: the photos listed as good or ok, split at random."""
    places: dict[str, str] = {}
    for file in sorted(truth.glob("*.txt")):
        if named := re.fullmatch(r"(.+)_\d+_(good|ok)", file.stem):
            places |= dict.fromkeys(file.read_text(errors="replace").split(), named[1])
    if not places:
        raise InputError(f"{truth} has no ground truth files, such as all_souls_1_good.txt")
    found = [
        replace(s, place=places[s.path.stem]) for s in find_photos(images) if s.path.stem in places
    ]
    if len(found) < 2:
        raise InputError(f"{images} does not hold the photos that {truth} lists")
    order = np.random.default_rng(0).permutation(len(found))
    asked, kept = np.split(order, [min(OXFORD_QUERIES, len(found) // 2)])
    return [found[n] for n in sorted(kept)], [found[n] for n in sorted(asked)]


def load_photo_set(
    references: list[Source], queries: list[Source], jobs: int | None, progress: Progress
) -> PhotoSet:
    failed: list[str] = []
    references, queries = _readable(references, failed), _readable(queries, failed)
    if not (references and queries):
        cause = f": {failed[0]}" if failed else ""
        raise InputError(f"there is no {'query' if references else 'reference'} to use{cause}")
    labelled = all(query.place for query in queries)
    if labelled and not {q.place for q in queries} & {r.place for r in references}:
        raise InputError("no query's place is among the references'; check the labels")
    if not labelled:
        queries = [replace(query, place=None) for query in queries]
    if labelled and not all(source.position for source in references):
        references = _at_nominal_positions(references)
    if lacking := [s for s in references + ([] if labelled else queries) if not s.position]:
        raise InputError(
            f"{printable(lacking[0].path)} has no position; "
            "give every photo a place, or every photo a position"
        )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(scratch, create_as=DEFAULT_METHOD)
        failed += store_photos(folder, references, True, jobs, progress).failed
        with folder.reading() as db:
            numbers = photos.list_numbers(db)
            stored = photos.find_references(db, numbers)
            pictures = [photos.read_picture(db, number) or b"" for number in numbers]
    return PhotoSet([stored[number] for number in numbers], pictures, queries, failed)


def _readable(sources: list[Source], failed: list[str]) -> list[Source]:
    """Those that can be decoded, each with its position if it has one."""
    kept = []
    for source in sources:
        try:
            if source.problem:
                raise PhotoError(source.problem)
            grey_picture(source.path, 64)
            kept.append(replace(source, position=source_position(source)))
        except InputError as error:
            failed.append(f"{printable(source.path)}: {error}")
    return kept


def _at_nominal_positions(references: list[Source]) -> list[Source]:
    """Where only labels are known, each place stands about a kilometre from the next."""
    places = sorted({source.place for source in references if source.place})
    positions: dict[str | None, Position] = {
        place: Position(*(NOMINAL_STEP_DEG * part for part in divmod(n, 1000)))
        for n, place in enumerate(places)
    }
    return [replace(source, position=positions.get(source.place)) for source in references]
