"""The entry point: the list of commands, and what errors do to the exit status."""

import sys
from typing import Annotated

import typer

from photolocate.errors import PhotolocateError
from photolocate_service.cli import evaluate, index, library, locate, service, submit
from photolocate_service.cli.console import tell

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
app.command()(index.index)
app.command()(locate.locate)
app.command()(evaluate.evaluate)
app.command()(library.info)
app.command("list")(library.list_photos)
app.command()(library.remove)
app.command()(index.rebuild)
app.command()(service.serve)
app.command()(submit.submit)
app.command()(submit.dead_letters)
app.command()(submit.retry)
app.command()(service.demo)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"photolocate {version('photolocate')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Find where photos were taken, from their pixels, against your own geotagged photos."""


def main() -> None:
    try:
        app(prog_name="photolocate")
    except PhotolocateError as error:
        tell(f"error: {error}")
        sys.exit(2)
