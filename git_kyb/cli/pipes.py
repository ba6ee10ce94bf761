"""Reading from a pipe whose writer may stall or never stop."""

import os
import select
import time

_MOST_INPUT_BYTES = 8 << 20


def read_within(descriptor: int, seconds: float) -> bytes:
    """Read to the end of the input, or as much as arrives within `seconds`. A huge input counts as none."""
    deadline, chunks, size = time.monotonic() + seconds, [], 0
    while (left := deadline - time.monotonic()) > 0 and select.select([descriptor], [], [], left)[0]:
        if not (chunk := os.read(descriptor, 1 << 16)):
            break
        size += len(chunk)
        if size <= _MOST_INPUT_BYTES:
            chunks.append(chunk)
    return b"".join(chunks) if size <= _MOST_INPUT_BYTES else b""
