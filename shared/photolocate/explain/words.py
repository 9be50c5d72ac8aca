"""A picture's words as a method sees them, with where each one lies."""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Bytes, Floats
from photolocate.extract.describers import PictureDescriber
from photolocate.extract.features import Codebooks, Features, arrange, quantise, useful_points
from photolocate.extract.working_picture import working_picture
from photolocate.inputs.pictures import Photo
from photolocate.methods import Method


@dataclass(frozen=True)
class PictureWords:
    """Coordinates are in the working picture's pixels."""

    working: Bytes
    points: Floats  # (points, 2), and after them any patches
    useful: Floats  # (n, 2), in the order of the features' words
    features: Features


def picture_words(photo: Photo, codebooks: Codebooks, method: Method, probes: int) -> PictureWords:
    working = working_picture(photo, method)
    local = PictureDescriber(working, method).describe()
    quantised, xy = quantise(local, codebooks, method, probes), local.frames[:, :2]
    kept = useful_points(local, quantised.words[:, 0], codebooks.idf, method)
    patches = local.patches.frames[:, :2] if local.patches else xy[:0]
    found, useful = np.concatenate([xy, patches]), np.concatenate([xy[kept], patches])
    return PictureWords(working, found, useful, arrange(local, quantised, codebooks, method))
