"""Messages and progress, on standard error."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer

from photolocate.outputs.text import for_terminal
from photolocate.progress import Progress

LOG_EVERY_S = 5.0


def tell(message: str) -> None:
    print(for_terminal(message), file=sys.stderr, flush=True)


def exit_if_any_failed(failures: Sequence[str]) -> None:
    for failure in failures:
        tell(f"failed: {failure}")
    if failures:
        raise typer.Exit(1)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """Bars in a terminal. In a log, a line as each step starts and then one every few seconds."""
    if not sys.stderr.isatty():
        yield _logged_progress()
        return
    from rich import console, progress

    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    screen, tasks = console.Console(stderr=True), {}
    with progress.Progress(*columns, console=screen, redirect_stdout=False) as bars:

        def show(step: str, done: int, total: int) -> None:
            if step not in tasks:
                tasks[step] = bars.add_task(step)
            bars.update(tasks[step], completed=done, total=total)

        yield show


def _logged_progress() -> Progress:
    logged: dict[str, float] = {}

    def log(step: str, done: int, total: int) -> None:
        if step not in logged or time.monotonic() - logged[step] > LOG_EVERY_S:
            logged[step] = time.monotonic()
            tell(f"{step}: {done} of {total}")

    return log
