"""Mapping a file into memory without keeping it open. A laptop allows 256 open files, and an index has over 100."""

import mmap
import os
import sys
from functools import cache
from typing import Any, BinaryIO

# The same on Linux, macOS and the BSDs. The module `mmap` lacks it.
_MAP_FIXED = 0x10


def map_file(file: BinaryIO, size: int, *, private: bool = False) -> memoryview:
    """The file's bytes, for as long as any view of them lives. A `private` map can be written to, but not the file."""
    access = mmap.ACCESS_COPY if private else mmap.ACCESS_READ
    if sys.platform == "win32":
        # There a map holds a handle, of which a process may have millions.
        return memoryview(mmap.mmap(file.fileno(), size, access=access))
    if sys.version_info >= (3, 13):
        return memoryview(mmap.mmap(file.fileno(), size, access=access, trackfd=False))
    return _map_with_c_library(file, size, private)


def map_extended(file: BinaryIO, start: int, stored: memoryview, size: int, width: int) -> memoryview:
    """The bytes `stored` from `start` on in the file, and then their last `width` again and again, up to `size`.

    The file's pages are laid over the start of fresh memory, whose zeros take no room.
    """
    before = start % mmap.PAGESIZE
    if sys.platform == "win32":
        memory, shared = mmap.mmap(-1, before + size), 0
    else:
        import ctypes

        memory = mmap.mmap(-1, before + size, flags=mmap.MAP_PRIVATE)
        if shared := (before + len(stored)) // mmap.PAGESIZE * mmap.PAGESIZE:
            address, flags = ctypes.addressof(ctypes.c_char.from_buffer(memory)), mmap.MAP_SHARED | _MAP_FIXED
            if _c_library().mmap(address, shared, mmap.PROT_READ, flags, file.fileno(), start - before) != address:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), file.name)
    content, copied_from = memoryview(memory)[before:], max(shared - before, 0)
    content[copied_from : len(stored)] = stored[copied_from:]
    if any(stored[-width:]):
        filling = stored[-width:].tobytes() * 4096
        for first in range(len(stored), size, len(filling)):
            content[first : first + len(filling)] = filling[: size - first]
    return content.toreadonly()


def _map_with_c_library(file: BinaryIO, size: int, private: bool) -> memoryview:
    """Before Python 3.13, each `mmap.mmap` keeps a descriptor of its own, though the system needs none."""
    import ctypes
    import weakref

    library = _c_library()
    protection = mmap.PROT_READ | (mmap.PROT_WRITE if private else 0)
    address = library.mmap(None, size, protection, mmap.MAP_PRIVATE if private else mmap.MAP_SHARED, file.fileno(), 0)
    if address == ctypes.c_void_p(-1).value:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), file.name)
    content = (ctypes.c_ubyte * size).from_address(address)
    # Not at exit, when other threads may still be reading.
    weakref.finalize(content, library.munmap, address, size).atexit = False
    view = memoryview(content).cast("B")
    return view if private else view.toreadonly()


@cache
def _c_library() -> Any:
    from ctypes import CDLL, c_int, c_long, c_size_t, c_void_p

    library = CDLL(None, use_errno=True)
    library.mmap.argtypes = [c_void_p, c_size_t, c_int, c_int, c_int, c_long]
    library.mmap.restype = c_void_p
    library.munmap.argtypes = [c_void_p, c_size_t]
    return library
