"""A large library on disk, made of real references hidden among synthesised ones.

Donor photos are mirrored, so that they show no real place, and cropped at random into a few
thousand views, which are described as any photo is. A synthesised reference joins the left of one
view to the right of another from the same set. Each of its descriptors is then blended with an
unrelated one, so that no two references repeat each other. From there on it is indexed by the
product's own code, which also trains the codebooks on the mixture.

So the words keep the frequencies, bursts and layout of real photos, and mirrored streets crowd the
clusters that real streets fall in. But there is less variety than in as many real photos, and the
stored pictures are blanks: after `rebuild`, or a retraining, only the real references are left.
"""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from loadtest.photo_sets import photo_set
from photolocate import Library
from photolocate.extract.descriptors import Describer, LocalFeatures
from photolocate.extract.working_picture import working_picture
from photolocate.indexing.indexer import Indexer
from photolocate.indexing.intake import store_photos
from photolocate.inputs.pictures import grey_picture
from photolocate.inputs.source import Source
from photolocate.methods import Method, choose_method
from photolocate.parallel import parallel_map
from photolocate.progress import Progress, no_progress, tracked
from photolocate.result import Reference
from photolocate.store.folder import Folder
from photolocate.store.photos import put_photo

MAX_VIEWS = 4000  # About 800 MB.
BLEND = 0.2


@dataclass
class _SynthesisingIndexer(Indexer):
    views: Sequence[Sequence[LocalFeatures]] = ()  # By donor set.
    synthesised: int = 0  # Photos up to this number are made up.

    def describe(self, number: int, method: Method) -> LocalFeatures | None:
        if number > self.synthesised:
            return super().describe(number, method)
        return _synthesise(self.views[number % len(self.views)], np.random.default_rng(number))


def build_large_library(
    path: Path,
    size: int,
    real: list[Source],
    donors: Sequence[Sequence[Source]] | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Library:
    """Create a library of `size` references at `path`, of which `real` are real.

    Each set of `donors` supplies an equal share of the rest, which are scattered over the globe.
    By default they are London's references, and the even rows of the photos with no answer.
    """
    donors = donors or [photo_set("london/reference.csv"), unrelated_donors()]
    method, count = choose_method(None, settings), size - len(real)
    if count < 0 or path.exists():
        raise ValueError(f"need a new path, and a size of at least the {len(real)} real references")
    folder = Folder(path, create_as=method)
    _store_blanks(folder, count)
    store_photos(folder, real, False, jobs, progress)
    each = max(2, min(count, MAX_VIEWS) // len(donors))
    views = [_views(photos, each, method, jobs, progress) for photos in donors]
    _SynthesisingIndexer(folder, jobs, progress, views=views, synthesised=count).update()
    return Library(folder)


def unrelated_donors() -> list[Source]:
    return photo_set("world/photos.csv")[::2] + photo_set("oxford/unknown.csv")[::2]


def _store_blanks(folder: Folder, count: int) -> None:
    Image.new("L", (8, 8)).save(blank := io.BytesIO(), "JPEG", optimize=True)
    positions = np.random.default_rng(0).uniform((-60, -180), (70, 180), (count, 2)).tolist()
    with folder.writing() as db:
        for n, (lat, lon) in enumerate(positions):
            reference = Reference(f"{n:016x}", f"synthesised/{n}.jpg", lat, lon, None)
            put_photo(db, reference, 1, blank.getvalue())


def _views(
    photos: Sequence[Source], count: int, method: Method, jobs: int | None, progress: Progress
) -> list[LocalFeatures]:
    def view(number: int) -> LocalFeatures:
        random = np.random.default_rng(number)
        mirrored = grey_picture(photos[number % len(photos)].path, method.image_px)[:, ::-1]
        height, width = (mirrored.shape * random.uniform(0.65, 1, 2)).astype(int)
        top, left = random.integers(np.subtract(mirrored.shape, (height, width)) + 1)
        crop = mirrored[top : top + height, left : left + width].copy()
        return Describer(working_picture(crop, method), method).describe()

    return list(tracked(parallel_map(view, range(count), jobs), progress, "Making views", count))


def _synthesise(views: Sequence[LocalFeatures], random: np.random.Generator) -> LocalFeatures:
    left, right, other = (views[n] for n in random.integers(len(views), size=3))
    cut = random.uniform(0, left.frames[:, 0].max(initial=1))
    kept = np.flatnonzero(np.append(left.frames[:, 0] < cut, right.frames[:, 0] >= cut))
    strength = np.append(left.strength, right.strength)
    kept = kept[np.argsort(-strength[kept])]
    joined = LocalFeatures(
        np.concatenate([left.frames, right.frames])[kept],
        strength[kept],
        np.concatenate([left.descriptors, right.descriptors]).take(kept, axis=0),
    )
    if not len(kept) or not len(other.descriptors):
        return joined
    noise = other.descriptors.take(random.integers(len(other.descriptors), size=len(kept)), axis=0)
    blended = cv2.addWeighted(joined.descriptors, 1 - BLEND, noise, BLEND, 0)
    return replace(joined, descriptors=np.asarray(blended, np.uint8))
