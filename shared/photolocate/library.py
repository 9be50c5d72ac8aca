"""The Python API."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Self

from photolocate.errors import InputError, LibraryError, PhotoError
from photolocate.geo import Area, Position
from photolocate.indexing.indexer import Indexer
from photolocate.indexing.intake import AddReport, store_photos
from photolocate.inputs.exif import Shot
from photolocate.inputs.pictures import Photo
from photolocate.inputs.source import printable
from photolocate.inputs.sources import Sources, each_once, find_photos
from photolocate.methods import DEFAULT_METHOD, Method, choose_method
from photolocate.parallel import (
    Run,
    parallel_map,
    run_here,
    single_threaded_blas,
    single_threaded_libraries,
)
from photolocate.pipeline import locate
from photolocate.progress import Progress, no_progress
from photolocate.result import DEFAULT_MIN_CONFIDENCE, Reference, Result, check_min_confidence
from photolocate.search.shelf import Scope
from photolocate.store import photos as catalogue
from photolocate.store.folder import CATALOGUE, Folder
from photolocate.store.generations import read_generation
from photolocate.store.snapshot import Snapshot, load_snapshot
from photolocate.store.summary import LibraryInfo, summarise
from photolocate.vote.verdict import to_result


class Library:
    """Geotagged reference photos in searchable form.

    Any number of threads and processes may read and write one library at once. `jobs` is always
    the number of threads to use, and defaults to one for each core.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._snapshot: Snapshot | None = None

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        return cls(Folder(path))

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        sources: Sources = (),
        *,
        method: str | None = None,
        settings: Mapping[str, object] | None = None,
        place_from_folder: bool = False,
        jobs: int | None = None,
    ) -> Self:
        """Create a library from `sources`, or add them to the one that is already at `path`.

        Photos that cannot be read, or have no position, are passed over with a warning. To know
        which, create the library empty and read what `add` returns.
        """
        exists = Path(path, CATALOGUE).is_file()  # Then settings are judged against its own method.
        first = DEFAULT_METHOD if exists else _usable(choose_method(method, settings))
        library = cls(Folder(path, create_as=first))
        with library._folder.reading() as db:
            current, stored = read_generation(db).method, catalogue.count_photos(db)
        if (method or settings) and _usable(choose_method(method, settings, current)) != current:
            if stored:
                raise LibraryError(
                    f"{path} was built with another method or other settings; "
                    "`photolocate rebuild` changes them"
                )
            library.rebuild(method=method, settings=settings)
        if sources:
            report = library.add(sources, place_from_folder=place_from_folder, jobs=jobs)
            if problems := report.failed + report.skipped():
                warnings.warn(f"{len(problems)} not added; first {problems[0]}", stacklevel=2)
        return library

    @property
    def path(self) -> Path:
        return self._folder.path

    def __len__(self) -> int:
        return self.info().photos

    def __repr__(self) -> str:
        return f"Library.open({str(self.path)!r})"

    def info(self) -> LibraryInfo:
        return summarise(self._folder)

    def references(self) -> list[Reference]:
        with self._folder.reading() as db:
            return catalogue.list_references(db, read_generation(db).indexed_through)

    def shots(self) -> list[tuple[Shot, Position]]:
        """When and where references were taken, for those that name their camera and time."""
        with self._folder.reading() as db:
            return catalogue.list_shots(db)

    def picture(self, photo_id: str) -> bytes | None:
        """The stored JPEG of a reference, or None if there is no such reference."""
        with self._folder.reading() as db:
            return catalogue.read_picture(db, catalogue.find_number(db, photo_id))

    def add(
        self,
        sources: Sources,
        *,
        place_from_folder: bool = False,
        include_estimates: bool = False,
        jobs: int | None = None,
        progress: Progress = no_progress,
        run: Run = run_here,
    ) -> AddReport:
        """Add photos, folders and CSV tables, and finish any indexing that was interrupted.

        Photos whose position `geotag` estimated are skipped, unless `include_estimates` is set.
        """
        found = each_once(find_photos(sources, place_from_folder=place_from_folder))
        report = store_photos(self._folder, found, include_estimates, jobs, progress, run)
        Indexer(self._folder, jobs, progress, run).update()
        return report

    def remove(self, ids: str | Iterable[str]) -> list[str]:
        """Forget photos, with their pictures and features. Returns the ids that were there."""
        wanted = [ids] if isinstance(ids, str) else list(ids)
        with self._folder.writing() as db:
            removed = [photo_id for photo_id in wanted if catalogue.remove_photo(db, photo_id)]
        Indexer(self._folder).merge()
        return removed

    def rebuild(
        self,
        *,
        method: str | None = None,
        settings: Mapping[str, object] | None = None,
        jobs: int | None = None,
        progress: Progress = no_progress,
        run: Run = run_here,
    ) -> None:
        """Retrain and index again from the stored pictures. The old index answers meanwhile."""
        with self._folder.reading() as db:
            current = read_generation(db).method
        chosen = _usable(choose_method(method, settings, current))
        Indexer(self._folder, jobs, progress, run).rebuild(chosen)

    def snapshot(self) -> Snapshot:
        """The current version, as the stages in `photolocate.pipeline` take it."""
        snapshot = load_snapshot(self._folder, self._snapshot)
        if not self._snapshot or self._snapshot.method != snapshot.method:
            _usable(snapshot.method)
        self._snapshot = snapshot
        return snapshot

    def locate(
        self,
        photo: Photo,
        *,
        min_confidence: float = DEFAULT_MIN_CONFIDENCE,
        within: Area | None = None,
    ) -> Result:
        """Where a photo was taken: a path, a file's bytes, a PIL image or an RGB array.

        A photo that cannot be read gives a result whose status is `error`.
        """
        check_min_confidence(min_confidence)
        snapshot = self.snapshot()
        # Of one photo's steps, only SIFT is long enough to gain from OpenCV's own threads.
        is_sift = snapshot.method.features == "sift"
        with single_threaded_blas if is_sift else single_threaded_libraries():
            return _answer(snapshot, Scope(within), min_confidence, photo)

    def locate_many(
        self,
        photos: Iterable[Photo],
        *,
        min_confidence: float = DEFAULT_MIN_CONFIDENCE,
        within: Area | None = None,
        jobs: int | None = None,
    ) -> Iterator[Result]:
        """One result for each photo, in order, all from one version of the library."""
        check_min_confidence(min_confidence)
        if isinstance(photos, str | bytes | os.PathLike):
            raise InputError("locate_many takes a list of photos; for one photo, call locate")
        answer = partial(_answer, self.snapshot(), Scope(within), min_confidence)
        return parallel_map(answer, photos, jobs)


def _answer(snapshot: Snapshot, scope: Scope, min_confidence: float, photo: Photo) -> Result:
    name = printable(photo) if isinstance(photo, str | os.PathLike) else None
    try:
        return to_result(locate(photo, snapshot, scope), name, min_confidence)
    except PhotoError as error:
        return Result.failed(name, error)


def _usable(method: Method) -> Method:
    """Fetch and check any weights that the method needs, before there is work to lose."""
    if not method.is_learned:
        return method
    from photolocate.network.weights import with_weights  # Needs the extra.

    return with_weights(method)
