"""A page of sections. All text is escaped, and all pictures are inside the file."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from photolocate.inputs.pictures import Photo, upright_picture
from photolocate.outputs.text import for_terminal
from photolocate.reports.destination import save

THUMBNAIL_PX = 200


@dataclass(frozen=True)
class Tile:
    picture: str  # From `thumbnail`.
    caption: str
    is_wrong: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    table: Sequence[Sequence[object]] = ()  # The first row is the heading.
    chart: Axes | None = None
    strips: Sequence[tuple[str, Sequence[Tile]]] = ()  # Labelled rows of pictures.


def new_chart(x_label: str, y_label: str) -> Axes:
    chart = Figure((8, 3.6), layout="constrained").add_subplot(xlabel=x_label, ylabel=y_label)
    chart.grid(alpha=0.3)
    chart.set_axisbelow(True)
    return chart


def thumbnail(photo: Photo) -> str:
    picture = Image.fromarray(upright_picture(photo, THUMBNAIL_PX, "RGB"))
    picture.thumbnail((THUMBNAIL_PX, THUMBNAIL_PX))
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=70)
    return _data_address("image/jpeg", jpeg)


def write_page(path: Path, title: str, lead: str, sections: Sequence[Section]) -> None:
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    templates.filters.update(text=_text, drawn=_drawn)
    page = templates.get_template("page.html").render(title=title, lead=lead, sections=sections)
    save(path, page.encode())


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"
    return "" if value is None else for_terminal(str(value))


def _drawn(chart: Axes) -> str:
    assert isinstance(chart.figure, Figure)
    chart.figure.savefig(png := io.BytesIO(), format="png", dpi=110)
    return _data_address("image/png", png)


def _data_address(kind: str, content: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
