"""Upload one piece, compute on another and download a third, all at once.

No event is written here: work waits by itself for earlier work on the same memory, whatever its stream.

Usage: pipeline.py [TIMELINE.json]
"""

import sys

import numpy as np

import cutwater as cw

pieces, size = 8, 100_000
uploads, kernels, downloads = cw.Stream(), cw.Stream(), cw.Stream()

# Only pinned memory can be copied while the host goes on.
source = cw.empty_pinned((pieces, size), cw.float32)
result = cw.empty_pinned((pieces, size), cw.float32)
source.host_view()[...] = np.random.default_rng(0).random((pieces, size))

with cw.profile() as profile:
    for piece in range(pieces):
        with uploads:
            x = cw.empty(size, cw.float32)
            x[...] = source[piece]
        with kernels:
            y = (cw.sqrt(x) * x + 1).eval()
        with downloads:
            result[piece] = y

print("Agrees with NumPy:", np.allclose(result.host_view(), source.host_view() ** 1.5 + 1))
print(profile)
if len(sys.argv) > 1:
    profile.save_timeline(sys.argv[1])  # Perfetto shows a track for each stream.
