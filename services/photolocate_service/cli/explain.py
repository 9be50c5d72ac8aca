"""`explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from photolocate.errors import InputError
from photolocate.result import DEFAULT_MIN_CONFIDENCE
from photolocate_service.cli import options
from photolocate_service.cli.console import exit_if_any_failed, tell


def explain(
    path: options.LibraryPath,
    photo: Annotated[Path, Argument(metavar="PHOTO", help="The photo to locate.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.png", help="The drawing.")],
    min_confidence: options.MinConfidence = DEFAULT_MIN_CONFIDENCE,
) -> None:
    """Draw a photo's points, useful words and groups, its matched groups and the best ten."""
    from photolocate.explain.drawing import draw_explanation
    from photolocate.library import Library

    options.require_any([photo])
    if output.exists() and output.samefile(photo):
        raise InputError(f"{output} is the photo itself; name another file for the drawing")
    library = Library.open(path)
    result = library.locate(photo, min_confidence=min_confidence)
    exit_if_any_failed([result.error] if result.error else [])
    draw_explanation(library, photo, result, output)
    tell(f"Wrote {output}.")
