"""Ways in which a photo comes to be worse than its references."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter, ImageOps

Damage = Callable[[Image.Image, np.random.Generator], Image.Image]


def blur(photo: Image.Image, _random: np.random.Generator) -> Image.Image:
    """A Gaussian whose deviation is 0.75% of the longer side."""
    return photo.filter(ImageFilter.GaussianBlur(0.0075 * max(photo.size)))


def darken(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    """A gamma of 2 and a quarter of the brightness, under noise of 3 levels."""
    dim = 64 * (np.asarray(photo) / 255) ** 2
    return Image.fromarray(random.normal(dim, 3).round().clip(0, 255).astype(np.uint8))


def compress(photo: Image.Image, _random: np.random.Generator) -> Image.Image:
    """JPEG quality 8, at no more than 400 px, where its blocks cannot be averaged away."""
    photo.thumbnail((400, 400))
    photo.save(jpeg := io.BytesIO(), "JPEG", quality=8)
    return Image.open(jpeg)


def crop(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    """Half of the area, anywhere."""
    return photo.crop(_box(photo, 0.5, random))


def occlude(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    """A grey box over 30% of the area, anywhere."""
    photo.paste("grey", _box(photo, 0.3, random))
    return photo


def _box(photo: Image.Image, area: float, random: np.random.Generator) -> tuple[int, int, int, int]:
    width, height = (round(side * area**0.5) for side in photo.size)
    left, top = random.integers((photo.width - width + 1, photo.height - height + 1)).tolist()
    return left, top, left + width, top + height


DAMAGES: dict[str, Damage] = {
    "Blur": blur,
    "Darkness": darken,
    "Heavy JPEG": compress,
    "Half crop": crop,
    "30% occlusion": occlude,
    "Greyscale": lambda photo, _random: ImageOps.grayscale(photo),
}
