"""Decoding pictures: upright, 8 bits deep, and no larger than they need to be."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from photolocate.errors import InputError, NotAPhotoError, PhotoError, PhotoTooLargeError
from photolocate.inputs.limits import MAX_PHOTO_PIXELS, check_photo_bytes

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


def read_file(path: str | os.PathLike[str]) -> bytes:
    file = Path(path)
    try:
        check_photo_bytes(file.stat().st_size)
        if not file.is_file():
            raise PhotoError("this is a folder or a device, not a photo")
        return file.read_bytes()
    except OSError as error:
        raise PhotoError(f"cannot read the file: {error.strerror}") from error


def open_picture(data: bytes) -> Image.Image:
    """Read the header alone, and refuse what is too large before any pixel is decoded."""
    check_photo_bytes(len(data))
    if not data:
        raise PhotoError("the file is empty")
    with _decoder_errors():
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        if image.width * image.height > MAX_PHOTO_PIXELS:
            raise Image.DecompressionBombError
    return image


def grey_picture(photo: Photo, image_px: int) -> NDArray[np.uint8]:
    """The upright picture in grey, reduced to no less than the area that features are found at."""
    if isinstance(photo, str | os.PathLike):
        photo = read_file(photo)
    if isinstance(photo, np.ndarray):
        photo = _from_array(photo)
    if not isinstance(photo, bytes | Image.Image):
        raise InputError(f"a photo is a path, bytes, a PIL image or an array, not {type(photo)}")
    image = open_picture(photo) if isinstance(photo, bytes) else photo
    if not image.width * image.height:
        raise PhotoError("the picture has no pixels")
    shrink = float(np.sqrt(image.width * image.height / (0.75 * image_px**2)))
    with _decoder_errors():
        pixels, orientation = _decode(image, photo, "L", shrink)
        return np.asarray(_turn_upright(pixels, orientation))


def stored_picture(data: bytes) -> StoredPicture:
    """An upright colour JPEG of at most 1024 px, without metadata."""
    image = open_picture(data)
    with _decoder_errors():
        pixels, orientation = _decode(image, data, "RGB", max(image.size) / STORED_PX)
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
def _decoder_errors() -> Iterator[None]:
    try:
        yield
    except PhotoError:
        raise
    except UnidentifiedImageError:
        raise NotAPhotoError(f"not a picture in a known format ({', '.join(FORMATS)})") from None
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


def _decode(image: Image.Image, photo: Photo, mode: str, shrink: float) -> tuple[Image.Image, int]:
    """Pixels in `mode`, smaller by at most `shrink`, and the EXIF orientation still to apply."""
    width = image.width
    if isinstance(photo, bytes) and image.format in ("JPEG", "MPO"):
        image = _decode_jpeg(image, photo, mode, shrink)
        shrink *= image.width / width
    image.load()
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if image.mode.startswith("I"):
        image = image.point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        image = image.convert("RGBA")
        image, transparent = Image.new("RGB", image.size, "white"), image
        image.paste(transparent, mask=transparent)
    if image.mode != mode:
        image = image.convert(mode)
    if shrink >= 2:
        image = image.reduce(int(shrink))
    return image, int(orientation) if orientation in _UPRIGHT else 1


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


def _turn_upright(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image
