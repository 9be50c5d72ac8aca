"""Fit the probes in `photolocate.network.people`, on the boxes that find_people.py printed."""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer
from sklearn.linear_model import LogisticRegression

from photolocate.compiled import Floats, Mask
from photolocate.extract.patches import describe_patches
from photolocate.extract.working_picture import working_picture
from photolocate.methods import Method, choose_method
from photolocate.network.people import PROBES
from photolocate.network.weights import PUBLISHED, with_weights

MIN_AREA = 0.03  # Of the picture. The patches of a smaller figure are mostly scenery.
CORE = 0.25, 0.45  # Reach from a box's middle, across and down, that is taken to be the person.


def examples(path: str, boxes: Floats, method: Method) -> Iterator[tuple[Floats, Mask]]:
    """Tokens, and whether each is a person's. Those near the edge of a box are left out."""
    working = working_picture(path, method)
    middles, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    is_large = sizes.prod(axis=1) > MIN_AREA
    for turn in (0, 90 * (1 + len(boxes) % 3)) if is_large.any() else (0,):
        patches = describe_patches(working, method, turn)
        xy = patches.frames[:, :2] @ cv2.getRotationMatrix2D((0, 0), -turn, 1)[:, :2]
        reach = np.abs(xy[:, None] / working.shape[1::-1] - middles) / sizes
        is_person = ((reach < CORE).all(axis=2) & is_large).any(axis=1)
        known = is_person | (reach > 0.55).any(axis=2).all(axis=1)
        yield patches.tokens[known].astype(np.float32), is_person[known]


def main(boxes: Path) -> None:
    labelled, probes = json.loads(boxes.read_text()), {}
    for model in PUBLISHED:
        method = with_weights(choose_method("hybrid", {"model": model}))
        found = (examples(path, np.reshape(own, (-1, 4)), method) for path, own in labelled.items())
        tokens, people = map(np.concatenate, zip(*(e for own in found for e in own), strict=True))
        fitted = LogisticRegression(C=0.01, max_iter=300).fit(tokens, people)
        probes[method.weights] = np.append(fitted.coef_[0], fitted.intercept_).astype(np.float32)
        flagged = fitted.predict(tokens)
        print(
            f"{model}, on the patches it was fitted to: flags {flagged[people].mean():.0%} of "
            f"{people.sum():,} on people, and {flagged[~people].mean():.1%} of the others"
        )
    np.savez(PROBES, allow_pickle=False, **probes)


if __name__ == "__main__":
    typer.run(main)
