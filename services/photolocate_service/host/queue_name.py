"""The name of a library's queue in a Redis that other libraries may share."""

import json
import os
import uuid
from pathlib import Path

from photolocate.store.folder import CATALOGUE


def stored_queue_name(library: Path) -> str:
    """A library keeps its name when it is moved, or restored in place. A copy gets its own."""
    here = {"path": str(library.resolve()), "inode": (library / CATALOGUE).stat().st_ino}
    file = library / "queue-name.json"
    stored = json.loads(file.read_text()) if file.exists() else {}
    name: str = stored["name"] if here.items() & stored.items() else uuid.uuid4().hex[:12]
    if stored != here | {"name": name}:
        draft = file.with_suffix(".new")
        with draft.open("w") as out:
            json.dump(here | {"name": name}, out)
            out.flush()
            os.fsync(out.fileno())
        draft.replace(file)
    return name
