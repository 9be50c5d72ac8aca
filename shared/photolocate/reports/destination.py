"""The file that a report or a drawing goes to."""

import os
from pathlib import Path

from photolocate.errors import InputError


def check_destination(path: Path, suffix: str) -> None:
    """Refuse a bad name before the work is done, not after."""
    if path.suffix.lower() != suffix:
        raise InputError(f"{path}: the output's name must end in {suffix}")
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        raise InputError(f"{path}: the output must be a file in a folder that exists")


def save(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
