"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from photolocate.errors import InputError
from photolocate.methods import DEFAULT_METHOD, PRESETS
from photolocate.outputs.formats import Format

LibraryPath = Annotated[Path, Argument(metavar="LIBRARY", help="The library's folder.")]
SourcePaths = Annotated[
    list[Path], Argument(metavar="SOURCE", help="Photos, folders of photos, or CSV tables.")
]
Jobs = Annotated[int | None, Option(min=1, help="Threads to use.", show_default="one a core")]
MethodName = Annotated[
    str | None,
    Option(
        "--method",
        metavar="NAME",
        help=f"One of {', '.join(PRESETS)}.",
        show_default=f"the library's own; {DEFAULT_METHOD.name} for a new one",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one of the method's settings."),
]
MinConfidence = Annotated[
    float, Option(help="Answer `unknown` below this confidence; 0 always gives the best guess.")
]
OutputFormat = Annotated[Format, Option("--format", help="How to print the rows.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    settings = {}
    for pair in pairs or []:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {pair!r}")
        settings[key.strip()] = value
    return settings


def require_any(sources: list[Path]) -> None:
    """One missing source among several fails alone; if all are missing, the call is wrong."""
    if not any(map(Path.exists, sources)):
        raise InputError(f"{sources[0]}: no such file or folder")
