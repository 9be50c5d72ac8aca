"""The picture that features are found in."""

import math

import cv2
import numpy as np

from photolocate.compiled import Bytes
from photolocate.inputs.pictures import Photo, upright_picture
from photolocate.methods import Method


def working_picture(photo: Photo, method: Method) -> Bytes:
    """The photo resized, whatever its shape, to the area of a 4:3 picture `image_px` wide.

    It is grey unless the method needs colour. It is not enlarged for SIFT, which doubles it.
    """
    mode = "L" if method.global_feature == "vlad" else "RGB"
    pixels = upright_picture(photo, method.image_px, mode)
    height, width = pixels.shape[:2]
    scale = math.sqrt(0.75 * method.image_px**2 / (height * width))
    if scale >= 1 and method.features != "hessian":
        return pixels
    size = [max(1, round(side * scale)) for side in (width, height)]
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, size, interpolation=how), np.uint8)
