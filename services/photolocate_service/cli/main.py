"""The entry point: the list of commands, and what errors do to the exit status."""

import io
import sys
import warnings
from typing import Annotated

import typer

from photolocate.errors import PhotolocateError
from photolocate_service.cli import (
    evaluate,
    explain,
    geotag,
    index,
    library,
    locate,
    reproduce,
    service,
    submit,
)
from photolocate_service.cli.console import tell

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(index.index)
app.command()(locate.locate)
app.command()(geotag.geotag)
app.command()(explain.explain)
app.command()(evaluate.evaluate)
app.command()(reproduce.reproduce)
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
    if isinstance(sys.stdout, io.TextIOWrapper):  # Tables are UTF-8, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    # Damage is either harmless or reported with the file's name, which Pillow's warnings lack.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    try:
        app(prog_name="photolocate")
    except PhotolocateError as error:
        tell(f"error: {error}")
        sys.exit(2)
