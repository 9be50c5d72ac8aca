"""Putting the same thing into photos of different places."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Overlay = Callable[[Image.Image, Image.Image, np.random.Generator], Image.Image]


def paste_object(
    scene: Image.Image, thing: Image.Image, random: np.random.Generator
) -> Image.Image:
    """The scene with `thing` somewhere in it, over 8 to 30% of its area and tilted a little."""
    area = scene.width * scene.height * random.uniform(0.08, 0.3)
    scale = np.sqrt(area / (thing.width * thing.height))
    sized = thing.convert("RGBA").resize((round(thing.width * scale), round(thing.height * scale)))
    tilted = sized.rotate(random.uniform(-8, 8), Image.Resampling.BICUBIC, expand=True)
    room = np.maximum(np.subtract(scene.size, tilted.size), 1)
    pasted = scene.convert("RGB")
    pasted.paste(tilted, tuple(random.integers(room).tolist()), tilted)
    return pasted


def add_dashboard(
    scene: Image.Image, thing: Image.Image, random: np.random.Generator
) -> Image.Image:
    """The scene with a strip of `thing` across its lowest quarter, give or take a jolt."""
    top = round(scene.height * random.uniform(0.72, 0.78))
    strip = thing.crop((0, thing.height // 3, thing.width, thing.height))
    pasted = scene.convert("RGB")
    pasted.paste(strip.resize((scene.width, scene.width // 2)), (0, top))
    return pasted


def add_watermark(
    scene: Image.Image, thing: Image.Image, random: np.random.Generator
) -> Image.Image:
    """The scene with translucent lettering in a corner, beside `thing` as a logo."""
    unit = scene.width // 16
    mark = Image.new("RGBA", (12 * unit, 3 * unit))
    mark.paste(thing.resize((3 * unit, 3 * unit)))
    font = ImageFont.load_default(unit)
    ImageDraw.Draw(mark).text(
        (3.3 * unit, 0), "© Far & Wide\nPhotography 2024", font=font, stroke_width=1, stroke_fill=0
    )
    marked = scene.convert("RGB")
    opacity = mark.getchannel("A").point(lambda alpha: alpha * 3 // 4)
    marked.paste(mark, (3 * unit, scene.height - 4 * unit), opacity)
    return marked


OVERLAYS = paste_object, add_dashboard, add_watermark
