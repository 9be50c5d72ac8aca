"""Decoding pictures: upright, 8 bits deep, and no larger than they need to be."""

import hashlib
import io
import os
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import cv2
import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from photolocate.errors import InputError, NotAPhotoError, PhotoError, PhotoTooLargeError
from photolocate.inputs.files import read_file
from photolocate.inputs.limits import MAX_PHOTO_PIXELS, check_photo_bytes
from photolocate.inputs.pixels import flatten, memory_turn
from photolocate.inputs.raw import raw_preview

Photo = str | os.PathLike[str] | bytes | Image.Image | NDArray[np.uint8]

STORED_PX = 1024
STORED_QUALITY = 90
# Pillow knows many more, and hands some of them to outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "BMP", "GIF")
_END_OF_JPEG = b"\xff\xd9"
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pi_heif.register_heif_opener(thumbnails=False, decode_threads=1)
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PHOTO_PIXELS)


@dataclass(frozen=True)
class StoredPicture:
    """What a library keeps of a photo's picture."""

    id: str  # From the pixels before they are turned upright, so no metadata affects it.
    orientation: int
    jpeg: bytes


@dataclass(frozen=True)
class _Opened:
    image: Image.Image
    data: bytes | None = None  # What `image` is read from.
    orientation: int | None = None  # A RAW file's, which wins over its preview's.


def open_picture(data: bytes) -> Image.Image:
    """Read the header alone, and refuse what is too large before any pixel is decoded."""
    return _open(data).image


def grey_picture(photo: Photo, image_px: int) -> NDArray[np.uint8]:
    return upright_picture(photo, image_px, "L")


def upright_picture(photo: Photo, image_px: int, mode: str) -> NDArray[np.uint8]:
    """In "L" or "RGB", reduced to no less than the area of a 4:3 picture `image_px` wide."""
    if isinstance(photo, str | os.PathLike):
        photo = read_file(photo)
    if isinstance(photo, np.ndarray):
        photo = _from_array(photo)
    if not isinstance(photo, bytes | Image.Image):
        raise InputError(f"a photo is a path, bytes, a PIL image or an array, not {type(photo)}")
    opened = _open(photo) if isinstance(photo, bytes) else _Opened(photo)
    if not (area := opened.image.width * opened.image.height):
        raise PhotoError("the picture has no pixels")
    pixels, orientation = _decode(opened, mode, float(np.sqrt(area / (0.75 * image_px**2))))
    return np.asarray(_turn_upright(pixels, orientation))


def stored_picture(data: bytes) -> StoredPicture:
    """An upright colour JPEG of at most 1024 px, without metadata."""
    opened = _open(data)
    pixels, orientation = _decode(opened, "RGB", max(opened.image.size) / STORED_PX)
    array = np.asarray(pixels)
    digest = hashlib.sha256(repr(array.shape).encode())
    digest.update(array.data)
    if (scale := STORED_PX / max(pixels.size)) < 1:
        size = max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale))
        array = np.asarray(cv2.resize(array, size, interpolation=cv2.INTER_AREA), np.uint8)
    jpeg = io.BytesIO()
    _turn_upright(Image.fromarray(array), orientation).save(jpeg, "JPEG", quality=STORED_QUALITY)
    return StoredPicture(digest.hexdigest()[:16], orientation, jpeg.getvalue())


@contextmanager
def decoder_errors() -> Iterator[None]:
    try:
        yield
    except PhotoError:
        raise
    except UnidentifiedImageError:
        known = ", ".join(FORMATS)
        raise NotAPhotoError(f"not a picture ({known} or RAW), or its header is damaged") from None
    except MemoryError:
        raise PhotoTooLargeError("there is not enough memory to decode the picture") from None
    except Image.DecompressionBombError:
        limit = MAX_PHOTO_PIXELS // 10**6
        raise PhotoTooLargeError(f"the picture is over the limit of {limit} megapixels") from None
    except Exception as error:  # Decoders report damage with almost any type.
        raise PhotoError(f"the picture is damaged or incomplete: {error}") from error


def _from_array(array: NDArray[np.uint8]) -> Image.Image:
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in [(), (3,), (4,)]:
        raise PhotoError(
            f"an array must be uint8 of shape (height, width, 3), not {array.dtype} {array.shape}"
        )
    return Image.fromarray(array)


def _open(data: bytes) -> _Opened:
    check_photo_bytes(len(data))
    if not data:
        raise PhotoError("the file is empty")
    with decoder_errors():
        data, orientation = raw_preview(data) or (data, None)
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        if image.width * image.height > MAX_PHOTO_PIXELS:
            raise Image.DecompressionBombError
    return _Opened(image, data, orientation)


def _decode(opened: _Opened, mode: str, shrink: float) -> tuple[Image.Image, int]:
    """Pixels in `mode`, smaller by at most `shrink`, and the EXIF orientation still to apply."""
    image, width, orientation = opened.image, opened.image.width, opened.orientation
    with decoder_errors(), memory_turn(image):
        if opened.data and image.format in ("JPEG", "MPO"):
            image = _decode_jpeg(image, opened.data, mode, shrink)
            shrink *= image.width / width
        elif opened.data and image.format == "TIFF":
            image, orientation = _decode_tiff(image)
        image.load()
        orientation = orientation or _orientation(image)
        pixels = flatten(image, mode, max(1, int(shrink)))
        if opened.data and pixels is not image:
            image.close()  # Frees the full-size pixels before the next large picture's turn.
    return pixels, orientation


def _orientation(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):  # The picture itself is sound.
        return 1
    return int(orientation) if orientation in _UPRIGHT else 1


def _decode_jpeg(image: Image.Image, data: bytes, mode: str, shrink: float) -> Image.Image:
    """Decode at a half, a quarter or an eighth of the size where that is enough."""
    size = max(1, int(image.width / max(shrink, 1))), max(1, int(image.height / max(shrink, 1)))

    def load(candidate: Image.Image) -> Image.Image:
        candidate.draft(mode, size)
        candidate.load()
        return candidate

    try:
        return load(image)
    except OSError:
        # If only the end marker is missing, the decoder never uses bytes put in front of a new one.
        plain, padded = (
            load(open_picture(data + end + _END_OF_JPEG)) for end in (b"", b"Z" * 4096)
        )
        if plain.tobytes() != padded.tobytes():
            raise
        return plain


def _decode_tiff(image: Image.Image) -> tuple[Image.Image, int]:
    """Pillow turns a TIFF as it loads it. It is turned back, or the tag would affect the id."""
    if (orientation := _orientation(image)) == 1:
        return image, 1
    with closing(image):
        opposite = {6: 8, 8: 6}.get(orientation, orientation)
        return image.transpose(_UPRIGHT[opposite]), orientation


def _turn_upright(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image
