"""`index` and `rebuild`."""

from typing import Annotated

from typer import Option

from photolocate_service.cli import options
from photolocate_service.cli.console import exit_if_any_failed, shown_progress, tell

NAMED_SKIPS = 20
RayAddress = Annotated[
    str | None, Option(help="Spread the work over this Ray cluster: `auto` or HOST:PORT.")
]


def index(
    path: options.LibraryPath,
    sources: options.SourcePaths,
    method: options.MethodName = None,
    settings: options.Settings = None,
    place_from_folder: Annotated[
        bool, Option("--place-from-folder", help="Label each photo with its folder's name.")
    ] = False,
    include_estimates: Annotated[
        bool, Option("--include-estimates", help="Also take positions that `geotag` estimated.")
    ] = False,
    jobs: options.Jobs = None,
    ray_address: RayAddress = None,
) -> None:
    """Create a library from geotagged photos, or add to it."""
    from photolocate.library import Library
    from photolocate_service.host.offload import offloaded

    options.require_any(sources)
    library = Library.create(path, method=method, settings=options.parse_settings(settings))
    with offloaded(ray_address, jobs) as (run, jobs), shown_progress() as progress:
        report = library.add(
            sources,
            place_from_folder=place_from_folder,
            include_estimates=include_estimates,
            jobs=jobs,
            progress=progress,
            run=run,
        )
    skipped = report.skipped()
    for message in skipped[:NAMED_SKIPS]:
        tell(f"skipped: {message}")
    if len(skipped) > NAMED_SKIPS:
        tell(f"skipped: {len(skipped) - NAMED_SKIPS} more")
    try:
        exit_if_any_failed(report.failed)
    finally:
        tell(
            f"{report.added} added, {report.updated} updated, {report.unchanged} already there, "
            f"{len(report.without_position)} skipped with no position, "
            f"{len(report.estimated)} skipped as estimates, {len(report.failed)} failed. "
            f"The library holds {len(library)} photos."
        )


def rebuild(
    path: options.LibraryPath,
    method: options.MethodName = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    ray_address: RayAddress = None,
) -> None:
    """Retrain and index again from the pictures that the library stores."""
    from photolocate.library import Library
    from photolocate_service.host.offload import offloaded

    library, changes = Library.open(path), options.parse_settings(settings)
    with offloaded(ray_address, jobs) as (run, jobs), shown_progress() as progress:
        library.rebuild(method=method, settings=changes, jobs=jobs, progress=progress, run=run)
    tell(f"Rebuilt. The library holds {len(library)} photos.")
