"""One sheet that shows how an answer came about, after Figures 2, 5 and 9 of TIP 2015."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Circle
from PIL import Image

from photolocate.compiled import Bytes, Doubles, Floats
from photolocate.errors import LibraryError
from photolocate.explain.matching import Matching, match_pictures
from photolocate.explain.words import PictureWords, picture_words
from photolocate.inputs.pictures import Photo, upright_picture
from photolocate.library import Library
from photolocate.methods import WHOLE_PHOTO_RANKINGS, Method
from photolocate.outputs.text import for_terminal
from photolocate.reports.destination import check_destination, save
from photolocate.result import Match, Result

SHOWN_PX = 640
PAIRS_SHOWN = 6
GAP_PX = 20
CAPTION_LETTERS = 34
_COLOURS = colormaps["hsv"](np.arange(64) * 0.381966 % 1)  # Neighbours in the list differ most.


def draw_explanation(library: Library, photo: Photo, result: Result, path: Path) -> None:
    """Write a PNG of the photo's words, and of what `result` matched them with."""
    check_destination(path, ".png")
    snapshot = library.snapshot()
    if (codebooks := snapshot.codebooks) is None:
        raise LibraryError(f"{library.path} holds no photos; `photolocate index` adds some")
    method, shown = snapshot.method, upright_picture(photo, SHOWN_PX, "RGB")
    matches = [(match, jpeg) for match in result.matches if (jpeg := library.picture(match.id))]
    has_pairs = bool(matches) and method.ranking not in WHOLE_PHOTO_RANKINGS
    heights = [3.4, *[5.4] * has_pairs, *[5.2] * bool(matches)]
    sheet = Figure((15, sum(heights) + 0.5), layout="constrained")
    sheet.suptitle(_headline(result, method), fontsize=15, parse_math=False)
    rows = sheet.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    _draw_words(rows[0], shown, picture_words(photo, codebooks, method, method.probes), method)
    if has_pairs:
        matching = match_pictures(photo, best := matches[0][1], codebooks, method)
        _draw_pairs(rows[1].subplots(), shown, upright_picture(best, SHOWN_PX, "RGB"), matching)
    if matches:
        _draw_ranking(rows[-1], matches)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A name in a script that the font lacks.
        sheet.savefig(png := io.BytesIO(), format="png", dpi=100)
    save(path, png.getvalue())


def _headline(result: Result, method: Method) -> str:
    where = "unknown"
    if result.status == "located":
        where = ", ".join(filter(None, [result.place, f"{result.lat:.5f}, {result.lon:.5f}"]))
    return for_terminal(f"{where} (confidence {result.confidence}, method {method.name})")


def _draw_words(row: SubFigure, shown: Bytes, words: PictureWords, method: Method) -> None:
    groups, size = words.features.groups, words.working.shape[:2]
    has_groups = method.ranking not in (*WHOLE_PHOTO_RANKINGS, "spatial_coding")
    titles = ["The photo"]
    if method.features != "none":
        found = "points and patches" if method.is_learned else "points"
        titles += [f"{len(words.points):,} {found}", f"{len(words.useful):,} useful words"]
    if has_groups:
        titles.append(f"{len(np.unique(groups.group)):,} groups")
    panels = row.subplots(1, len(titles), squeeze=False)[0]
    for number, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        _show(panel, shown // 2 if number else shown, title, size)
    for panel, xy in zip(panels[1:3], [words.points, words.useful], strict=False):
        panel.scatter(*xy.T, s=3, color="yellow", linewidths=0)
    if has_groups:
        for number in np.unique(groups.group):
            colour = _COLOURS[number % len(_COLOURS)]
            _draw_group(
                panels[3], groups.centres[number], words.useful[groups.group == number], colour
            )


def _draw_pairs(panel: Axes, photo: Bytes, reference: Bytes, matching: Matching) -> None:
    pairs, height = matching.pairs[:PAIRS_SHOWN], SHOWN_PX
    left, right = (
        np.asarray(Image.fromarray(p).resize((max(1, height * p.shape[1] // p.shape[0]), height)))
        for p in (photo, reference)
    )
    both = np.hstack([left // 4 * 3, np.full((height, GAP_PX, 3), 255, np.uint8), right // 4 * 3])
    title = f"Matched groups with the best reference: the fullest {len(pairs)} pairs"
    turned = f", with the photo turned {matching.turn_deg} degrees" if matching.turn_deg else ""
    _show(panel, both, title + turned if pairs else "No matched groups with the best reference")
    for pair, colour in zip(pairs, _COLOURS, strict=False):
        own = np.array([pair.photo_centre, *pair.photo_words]) * (left.shape[1], height)
        its = np.array([pair.reference_centre, *pair.reference_words]) * (right.shape[1], height)
        its[:, 0] += left.shape[1] + GAP_PX
        for spots in (own, its):
            _draw_group(panel, spots[0], spots[1:], colour, 14)
        lines = list(np.stack([own[1:], its[1:]], axis=1))
        panel.add_collection(LineCollection(lines, colors=[colour], linewidths=0.6, alpha=0.6))


def _draw_ranking(row: SubFigure, matches: Sequence[tuple[Match, bytes]]) -> None:
    panels = row.subplots(2, 5).ravel()
    for panel in panels:
        panel.set_axis_off()
    for rank, (panel, (match, jpeg)) in enumerate(zip(panels, matches, strict=False), 1):
        heading = for_terminal(f"{rank}. score {match.score:g}  {match.place or ''}")
        title = f"{heading[:CAPTION_LETTERS]}\n{for_terminal(match.source)[-CAPTION_LETTERS:]}"
        _show(panel, upright_picture(jpeg, SHOWN_PX // 2, "RGB"), title)


def _draw_group(
    panel: Axes, centre: Floats | Doubles, xy: Floats | Doubles, colour: Doubles, dot: int = 5
) -> None:
    """As in the paper, the circle reaches the group's furthest word."""
    radius = float(np.linalg.norm(xy - centre, axis=1).max())
    panel.scatter(xy[:, 0], xy[:, 1], s=dot, color=tuple(colour), linewidths=0)
    panel.add_patch(Circle((centre[0], centre[1]), radius, fill=False, color=colour, lw=0.9))


def _show(panel: Axes, pixels: Bytes, title: str, size: Sequence[int] = ()) -> None:
    height, width = size or pixels.shape[:2]
    panel.imshow(pixels, extent=(0, width, height, 0))
    panel.set_title(title, fontsize=11, parse_math=False)
    panel.set_autoscale_on(False)
    panel.set_axis_off()
