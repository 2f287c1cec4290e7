"""Tuning the C allocator. That lasts for the process, so only commands and training do it."""

import ctypes
import platform

# glibc's names for two `mallopt` parameters.
_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. Otherwise each batch faults all its pages in afresh."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
