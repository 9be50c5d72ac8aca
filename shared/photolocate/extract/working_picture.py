"""The grey picture that features are found in."""

import math

import cv2
import numpy as np

from photolocate.compiled import Bytes
from photolocate.inputs.pictures import Photo, grey_picture
from photolocate.methods import Method


def working_picture(photo: Photo, method: Method) -> Bytes:
    """The photo resized, whatever its shape, to the area of a 4:3 picture `image_px` wide."""
    grey = grey_picture(photo, method.image_px)
    scale = math.sqrt(0.75 * method.image_px**2 / grey.size)
    size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(grey, size, interpolation=how), np.uint8)
