"""`info`, `list` and `remove`."""

import json
import sys
from dataclasses import asdict, fields
from typing import Annotated

from typer import Argument

from photolocate.outputs.formats import Format, write_rows
from photolocate.result import Reference
from photolocate_service.cli import options
from photolocate_service.cli.console import exit_if_any_failed, tell


def info(path: options.LibraryPath, as_json: options.AsJson = False) -> None:
    """Summarise a library."""
    from photolocate.store.folder import Folder
    from photolocate.store.summary import summarise

    summary = summarise(Folder(path))
    if as_json:
        print(json.dumps(asdict(summary)))
        return
    settings = " ".join(f"{key}={value}" for key, value in summary.settings.items())
    for name, value in (asdict(summary) | {"settings": settings}).items():
        print(f"{name:16}{value}")


def list_photos(path: options.LibraryPath, form: options.OutputFormat = Format.TABLE) -> None:
    """List a library's photos."""
    from photolocate.library import Library

    columns = [field.name for field in fields(Reference)]
    write_rows(map(vars, Library.open(path).references()), columns, form, sys.stdout)


def remove(
    path: options.LibraryPath,
    ids: Annotated[list[str], Argument(metavar="ID", help="As `photolocate list` shows them.")],
) -> None:
    """Forget photos: their positions, pictures and features."""
    from photolocate.library import Library

    removed = set(Library.open(path).remove(ids))
    tell(f"{len(removed)} removed.")
    exit_if_any_failed([f"{name}: no photo has this id" for name in ids if name not in removed])
