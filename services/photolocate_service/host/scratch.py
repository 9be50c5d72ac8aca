"""The private folder that holds a running service's sockets and Ray's logs."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from photolocate_service.errors import StartError


def library_key(library: Path) -> str:
    return hashlib.sha256(os.fsencode(library.resolve())).hexdigest()[:10]


def scratch_path(library: Path) -> Path:
    """Under /tmp, since a socket's whole path may take only about 100 bytes."""
    return Path(f"/tmp/photolocate-{os.getuid()}") / library_key(library)


@contextmanager
def sole_service(library: Path) -> Iterator[None]:
    try:
        held = FileLock(library / "serve.lock").acquire(timeout=0)
    except Timeout:
        raise StartError(f"another `photolocate serve` is already running on {library}") from None
    except OSError as error:
        raise StartError(f"cannot write to {library}: {error.strerror}") from None
    with held:
        yield


@contextmanager
def scratch_folder(library: Path) -> Iterator[Path]:
    """Its name follows from the library's, so the next start clears what a killed service left."""
    folder = scratch_path(library)
    parent = folder.parent
    with suppress(FileExistsError):
        parent.mkdir(mode=0o700)
    facts = parent.lstat()
    if not stat.S_ISDIR(facts.st_mode) or facts.st_uid != os.getuid() or facts.st_mode & 0o077:
        raise StartError(f"{parent} is not a folder that only you can open; remove it")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
