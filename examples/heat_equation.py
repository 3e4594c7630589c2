"""Let heat spread over a plate. Fifty steps are captured once, and then replayed, each time as one launch.

Usage: heat_equation.py [PICTURE.png [REPLAYS]]
"""

import struct
import sys
import zlib
from pathlib import Path

import cutwater as cw

picture = Path(sys.argv[1] if len(sys.argv) > 1 else "heat.png")
replays = int(sys.argv[2]) if len(sys.argv) > 2 else 10


def save_png(path: Path, pixels: cw.Array) -> None:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    height, width, _ = pixels.shape
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    rows = b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels.numpy()))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(rows) + chunk(b"IEND"))


plate = cw.zeros((96, 128), cw.float32)
plate[0] = 1  # The top edge stays hot, and the others cold.

with cw.capture() as graph:
    for _ in range(50):
        plate[56:72, 24:40] = 1  # So does a square.
        plate[1:-1, 1:-1] = (plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]) / 4

for _ in range(replays):
    graph.replay()

# From black through red and yellow to white.
channels = [cw.clip(3 * plate - offset, 0, 1) for offset in range(3)]
save_png(picture, (255 * cw.stack(channels, axis=-1)).astype(cw.uint8))
print(f"Mean temperature after {50 * replays} steps: {float(plate.mean()):.4f}")
