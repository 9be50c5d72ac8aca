"""Replacing a user's file so that a kill at any moment leaves the old file or the new."""

import os
import shutil
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from photolocate.inputs.listing import suffix


def replace_file(path: Path, data: bytes, new_mode: int = 0o666) -> None:
    """Permissions, owner and a photo's times are kept. `new_mode` is for a file not yet there."""
    old = path.stat() if path.exists() else None
    draft = path.with_name(f".photolocate-{uuid.uuid4().hex}.tmp")
    mode = 0o600 if old else new_mode
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if old:
            if sys.platform != "win32":
                for owner in ((-1, old.st_gid), (old.st_uid, -1)):
                    with suppress(PermissionError):  # Only root may give a file away.
                        os.chown(draft, *owner)
            shutil.copystat(path, draft)
            if suffix(path.name) == ".xmp":  # Photo managers notice a changed sidecar by its time.
                os.utime(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
