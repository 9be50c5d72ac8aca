"""Keeping the index in step with the stored photos.

Features always come from the stored pictures, so a rebuild gives what a fresh index would. Files
are written first and named in the catalogue after, so a kill loses at most the batch in hand.
"""

import shutil
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from photolocate.extract.describers import PictureDescriber
from photolocate.extract.descriptors import LocalFeatures
from photolocate.extract.features import Codebooks, codebooks_type, encode_features
from photolocate.extract.working_picture import working_picture
from photolocate.indexing import segment_files
from photolocate.inputs.pictures import Photo
from photolocate.methods import Method
from photolocate.parallel import Run, parallel_map, run_here, single_threaded_libraries
from photolocate.progress import Progress, no_progress, tracked
from photolocate.search.segment import Segment, photo_segment
from photolocate.selection.clusters import cluster_count, own_cluster
from photolocate.store import generations, photos
from photolocate.store.arrays import map_arrays, save_arrays
from photolocate.store.folder import Folder
from photolocate.store.generations import CODEBOOKS_FILE, Generation, Role

BATCH_PHOTOS = 2048  # About 64 MB of postings.
BATCHES_PER_MERGE = 8
CAUGHT_UP_PHOTOS = 64  # Few enough to index while additions wait for the switch.
TRAINING_PHOTOS = 1200  # About 240 MB of descriptors by default.
TRAINING_PHOTOS_PER_CLUSTER = 24


@dataclass
class Indexer:
    folder: Folder
    jobs: int | None = None
    progress: Progress = no_progress
    run: Run = run_here
    # The training sample, kept so that those photos are described only once.
    _described: dict[int, LocalFeatures] = field(default_factory=dict)

    def update(self) -> None:
        """Make every stored photo searchable, retraining first if that is due."""
        self.retrain_if_due()
        self.extend()
        self.merge()

    def retrain_if_due(self) -> None:
        """Retrain once as many photos have arrived as the codebooks were trained for."""
        if self._retraining_due():
            with self.folder.lock("staged"):
                if self._retraining_due():
                    self._retrain(None)

    def rebuild(self, method: Method) -> None:
        with self.folder.lock("staged"):
            self._retrain(method)
        self.update()

    def extend(self) -> None:
        """Index the photos that are waiting, with the codebooks as they are."""
        if not self._generation("live").trained_photos:
            self.retrain_if_due()
        done = 0
        while True:
            with self.folder.lock("live"):
                if not (count := self._index_batch("live", done)):
                    return
            done += count

    def merge(self) -> None:
        with self.folder.lock("live"):
            self._merge("live")

    def _generation(self, role: Role) -> Generation:
        with self.folder.reading() as db:
            return generations.read_generation(db, role)

    def _retraining_due(self) -> bool:
        with self.folder.reading() as db:
            live = generations.read_generation(db)
            arrived = photos.count_photos(db, after=live.trained_through)
            unfinished = generations.find_generation(db, "staged") is not None
        return unfinished or arrived >= max(live.trained_photos, 1)

    def _retrain(self, method: Method | None) -> None:
        """Fill a staged generation, resuming one if it is there, and switch to it in one step."""
        with self.folder.reading() as db:
            staged = generations.find_generation(db, "staged")
        if staged is None or method not in (None, staged.method):
            self._train(method or self._generation("live").method)
        done = 0
        while (count := self._index_batch("staged", done)) > CAUGHT_UP_PHOTOS:
            done += count
            if done % (BATCHES_PER_MERGE * BATCH_PHOTOS) == 0:
                self._merge("staged")
        done += count
        self._merge("staged", fully=True)
        with self.folder.lock("live"):
            while count := self._index_batch("staged", done):
                done += count
            with self.folder.writing() as db:
                generations.promote_staged(db)
                current = generations.read_generation(db).folder
            for files in self.folder.path.glob("index-*"):
                if files.name != current:
                    shutil.rmtree(files, ignore_errors=True)
        self._described.clear()

    def _train(self, method: Method) -> None:
        from photolocate.indexing.training.codebooks import train_codebooks  # Loads faiss.

        with self.folder.reading() as db:
            numbers = photos.list_numbers(db)
        files = self.folder.path / f"index-{uuid.uuid4().hex[:12]}"
        files.mkdir()
        if numbers:
            first, rest = training_sample(numbers, method)
            self._described = dict(self._describe_all(first, method, "Sampling features"))
            sample = list(self._described.values())
            others = (local for _, local in self._describe_all(rest, method, "Clustering"))
            self.progress("Training", 0, 1)
            with single_threaded_libraries():
                codebooks = train_codebooks(sample, others, len(numbers), method, self.jobs)
            self.progress("Training", 1, 1)
            save_arrays(files / CODEBOOKS_FILE, codebooks)
            segment_files.sync_names(files)
        segment_files.sync_names(self.folder.path)
        with self.folder.writing() as db:
            through = max(numbers, default=0)
            generations.add_generation(db, "staged", method, files.name, len(numbers), through)

    def describe(self, number: int, method: Method) -> LocalFeatures | None:
        """None if the photo has been removed meanwhile."""
        if local := self._described.pop(number, None):
            return local
        with self.folder.reading() as db:
            jpeg = photos.read_picture(db, number)
        return self.run(describe_picture, jpeg, method) if jpeg else None

    def _describe_all(
        self, numbers: Sequence[int], method: Method, step: str
    ) -> Iterator[tuple[int, LocalFeatures]]:
        if numbers:
            found = parallel_map(lambda n: (n, self.describe(n, method)), numbers, self.jobs)
            for number, local in tracked(found, self.progress, step, len(numbers)):
                if local:
                    yield number, local

    def _index_batch(self, role: Role, done: int) -> int:
        """Index the next photos as one segment a cluster, and return how many there were."""
        generation = self._generation(role)
        with self.folder.reading() as db:
            numbers = photos.list_numbers(db, generation.indexed_through, BATCH_PHOTOS)
            total = done + photos.count_photos(db, generation.indexed_through)
        if not numbers or not generation.trained_photos:
            return 0
        files, method = self.folder.path / generation.folder, generation.method
        codebooks = map_arrays(files / CODEBOOKS_FILE, codebooks_type(method))

        def encode(number: int) -> tuple[int, Segment] | None:
            local = self.describe(number, method)
            return self.run(_encode_photo, number, local, codebooks, method) if local else None

        clusters: dict[int, list[Segment]] = {}
        encoded = parallel_map(encode, numbers, self.jobs)
        for cluster, part in filter(None, tracked(encoded, self.progress, "Indexing", total, done)):
            clusters.setdefault(cluster, []).append(part)
        records = [segment_files.write_segment(files, *item) for item in sorted(clusters.items())]
        segment_files.sync_names(files)
        with self.folder.writing() as db:
            generations.replace_segments(db, generation, [], records)
            generations.mark_indexed(db, generation, numbers[-1])
        return len(numbers)

    def _merge(self, role: Role, fully: bool = False) -> None:
        generation = self._generation(role)
        plans, edits = segment_files.plan_merges(self.folder, generation, fully)
        for records in plans:
            segment_files.merge(self.folder, generation, records)
        if edits != generation.compacted_at_edit:
            with self.folder.writing() as db:
                generations.mark_compacted(db, generation, edits)
        segment_files.sweep(self.folder, generation)


def training_sample(numbers: Sequence[int], method: Method) -> tuple[list[int], list[int]]:
    """The photos that all codebooks learn from, and further ones for the clusters."""
    shuffled = np.random.default_rng(0).permutation(numbers).tolist()
    wanted = TRAINING_PHOTOS_PER_CLUSTER * cluster_count(len(numbers), method)
    return shuffled[:TRAINING_PHOTOS], shuffled[TRAINING_PHOTOS:wanted]


def describe_picture(photo: Photo, method: Method) -> LocalFeatures:
    return PictureDescriber(working_picture(photo, method), method).describe()


def _encode_photo(
    number: int, local: LocalFeatures, codebooks: Codebooks, method: Method
) -> tuple[int, Segment]:
    """The photo's cluster, and its postings."""
    features = encode_features(local, codebooks, method, probes=1)
    return own_cluster(features.global_feature, codebooks.cluster_centres), photo_segment(
        number, features
    )
