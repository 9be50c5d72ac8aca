"""Running many methods over one set of photos, with the product's own stages.

A method gives here what `index` and `evaluate` would give. But the index stays in memory, each kind
of feature is extracted once, and methods share what they can of training.
"""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from photolocate.compiled import Doubles, Floats, Mask
from photolocate.evaluation.scores import RECALL_M, Trial
from photolocate.extract.describers import PictureDescriber, with_regions
from photolocate.extract.descriptors import LocalFeatures
from photolocate.extract.features import (
    Attempt,
    Codebooks,
    Features,
    Quantised,
    arrange,
    extract_features,
    quantise,
)
from photolocate.extract.useful_words import tf_idf
from photolocate.extract.working_picture import working_picture
from photolocate.indexing.indexer import describe_picture, training_sample
from photolocate.indexing.training.codebooks import train_codebooks
from photolocate.inputs.pictures import Photo
from photolocate.methods import Method
from photolocate.parallel import parallel_map, single_threaded_libraries
from photolocate.pipeline import run_stages
from photolocate.progress import Progress, no_progress, tracked
from photolocate.reproduction.photo_set import PhotoSet
from photolocate.search.segment import merge_segments, photo_segment
from photolocate.search.shelf import Scope, Shelf
from photolocate.selection.clusters import own_cluster
from photolocate.store.snapshot import Snapshot
from photolocate.vote.verdict import to_result

_T = TypeVar("_T")


@dataclass(frozen=True)
class Run:
    """Times are CPU milliseconds a query."""

    trials: list[Trial]
    words_ms: float  # From the file to visual words.
    search_ms: float  # From there to the answer.
    vocabulary: int

    @property
    def voted_right(self) -> Mask:
        return np.array([t.is_right(t.result, RECALL_M) for t in self.trials])

    @property
    def first_right(self) -> Mask:
        """As if the best reference alone had voted."""
        firsts = [(t, t.result.matches[:1]) for t in self.trials]
        return np.array([any(t.is_right(m, RECALL_M) for m in first) for t, first in firsts])


@dataclass(frozen=True)
class _Trained:
    codebooks: Codebooks
    photos: list[Quantised]
    took_s: Doubles


class Bench:
    def __init__(
        self, photo_set: PhotoSet, jobs: int | None = None, progress: Progress = no_progress
    ) -> None:
        self.photo_set, self._jobs, self._progress = photo_set, jobs, progress
        self._references = len(photo_set.references)
        self._photos: list[Photo] = [*photo_set.pictures, *(q.path for q in photo_set.queries)]
        self._described: dict[Hashable, tuple[list[LocalFeatures], Doubles]] = {}
        self._trained: dict[Hashable, _Trained] = {}
        self._runs: dict[Hashable, Run] = {}

    def run(self, method: Method, limit: int | None = None) -> Run:
        """Ask every query, or `limit` of them, evenly spread."""
        if (key := (*method.settings().items(), limit)) not in self._runs:
            self._runs[key] = self._ask(method, limit)
        return self._runs[key]

    def tf_idf(self, method: Method) -> list[Floats]:
        """Each reference's points' scores by equation 1."""
        trained = self._train(method)
        idf = trained.codebooks.idf
        return [tf_idf(photo.words[:, 0], idf) for photo in trained.photos[: self._references]]

    def _ask(self, method: Method, limit: int | None) -> Run:
        (local, described_s), trained = self._describe(method), self._train(method)
        snapshot, queries = self._index(method), self.photo_set.queries

        def ask(number: int) -> Trial:
            def extract(attempt: Attempt, codebooks: Codebooks) -> list[Features]:
                if attempt.turns_deg == (0,):
                    return [arrange(local[number], trained.photos[number], codebooks, method)]
                describer = PictureDescriber(working_picture(self._photos[number], method), method)
                return extract_features(describer, attempt, codebooks)

            query = queries[number - self._references]
            result = to_result(run_stages(extract, snapshot, Scope()), query.name, 0)
            return Trial(result, query.position, query.place, is_landmark=bool(query.place))

        step = max(1, len(queries) // (limit or len(queries)))
        asked = list(range(self._references, len(self._photos), step))[:limit]
        trials, asked_s = self._each("Locating", ask, asked)
        words_ms = 1000 * float((described_s + trained.took_s)[asked].mean())
        return Run(trials, words_ms, 1000 * float(asked_s.mean()), len(trained.codebooks.idf))

    def _describe(self, method: Method) -> tuple[list[LocalFeatures], Doubles]:
        if (key := (_kind(method), method.groups)) not in self._described:
            every, photos = range(len(self._photos)), self._photos
            if method.groups == "mser":
                local, before_s = self._describe(replace(method, groups="mean_shift"))
                found, took_s = self._each(
                    "Finding regions",
                    lambda n: with_regions(local[n], working_picture(photos[n], method)),
                    every,
                )
                self._described[key] = found, before_s + took_s
            else:
                step = f"Extracting features ({method.features}, {method.global_feature})"
                self._described[key] = self._each(
                    step, lambda n: describe_picture(photos[n], method), every
                )
        return self._described[key]

    def _train(self, method: Method) -> _Trained:
        key = (
            _kind(method), method.max_words, method.points_per_word, method.useful == "best",
            method.signatures, method.probes, method.clusters, method.cluster_photos,
            method.global_feature == "vlad" and (method.candidates, bool(method.selected)),
            method.ranking == "global",
        )  # fmt: skip
        if key in self._trained:
            return self._trained[key]
        local, _ = self._describe(replace(method, groups="mean_shift"))
        parts = training_sample(range(self._references), method)
        sample, others = ([local[n] for n in part] for part in parts)
        with single_threaded_libraries():
            codebooks = train_codebooks(sample, others, self._references, method, self._jobs)

        def to_words(number: int) -> Quantised:
            probes = 1 if number < self._references else method.probes
            photo = quantise(local[number], codebooks, method, probes)
            unused = method.signatures == "no"  # Then the vectors would only fill memory.
            return replace(photo, vectors=photo.vectors[:0].copy()) if unused else photo

        photos, took_s = self._each("Assigning words", to_words, range(len(local)))
        self._trained[key] = _Trained(codebooks, photos, took_s)
        return self._trained[key]

    def _index(self, method: Method) -> Snapshot:
        (local, _), trained = self._describe(method), self._train(method)
        codebooks, every = trained.codebooks, range(self._references)
        segments, _ = self._each(
            "Indexing",
            lambda n: photo_segment(n, arrange(local[n], trained.photos[n], codebooks, method)),
            every,
        )
        members: dict[int, list[int]] = {}
        for number in every:
            cluster = own_cluster(trained.photos[number].global_feature, codebooks.cluster_centres)
            members.setdefault(cluster, []).append(number)
        shelves = {
            str(cluster): Shelf(
                cluster,
                merge_segments([segments[n] for n in own]),
                tuple(self.photo_set.references[n] for n in own),
            )
            for cluster, own in members.items()
        }
        return Snapshot(0, 0, "", method, codebooks, shelves)

    def _each(
        self, step: str, work: Callable[[int], _T], numbers: Sequence[int]
    ) -> tuple[list[_T], Doubles]:
        """Also gives the CPU seconds that each took."""

        def timed(number: int) -> tuple[_T, float]:
            started = time.thread_time()
            return work(number), time.thread_time() - started

        working = parallel_map(timed, numbers, self._jobs)
        done = list(tracked(working, self._progress, step, len(numbers)))
        return [value for value, _ in done], np.array([took_s for _, took_s in done])


def _kind(method: Method) -> Hashable:
    return method.features, method.image_px, method.points, method.global_feature
