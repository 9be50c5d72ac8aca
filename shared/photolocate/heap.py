"""Keeping freed memory for the next photo, whose arrays would otherwise be faulted in afresh."""

import ctypes
import sys
from functools import cache

# Under the 16 MiB blocks of Pillow's large pictures, which must go back to the system.
LARGEST_KEPT_MIB = 14
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # See mallopt(3).


@cache
def keep_freed_memory(mib: int) -> None:
    """Up to this much, in the whole process. Only glibc needs telling."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, LARGEST_KEPT_MIB * 2**20)
        mallopt(_M_TRIM_THRESHOLD, mib * 2**20)
