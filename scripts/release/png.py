"""Compares pictures without Scumble's help, since Scumble is what is being checked."""

import math
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

from release.tools import Failure

CHANNELS_BY_COLOUR_TYPE = {2: 3, 6: 4}


@dataclass(frozen=True)
class Picture:
    size: tuple[int, int]
    rgba: bytes


@dataclass(frozen=True)
class Difference:
    """In 255ths."""

    largest: int
    rms: float


def difference(first: Picture, second: Picture) -> Difference:
    if first.size != second.size:
        raise Failure(f"a picture of {first.size} pixels can't be compared with one of {second.size}")
    errors = [abs(a - b) for a, b in zip(first.rgba, second.rgba, strict=True)]
    return Difference(max(errors), math.sqrt(sum(error**2 for error in errors) / len(errors)))


def read(path: Path) -> Picture:
    chunks = read_chunks(path.read_bytes())
    width, height, bits, colour_type, _, _, interlaced = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    if bits != 8 or interlaced or colour_type not in CHANNELS_BY_COLOUR_TYPE:
        raise Failure(f"{path} is not a plain 8-bit RGB or RGBA picture")
    channels = CHANNELS_BY_COLOUR_TYPE[colour_type]
    data = zlib.decompress(chunks[b"IDAT"])

    rgba = bytearray()
    row = bytes(width * channels)
    line_length = 1 + len(row)
    for start in range(0, len(data), line_length):
        row = unfilter(data[start : start + line_length], row, channels)
        for pixel in range(0, len(row), channels):
            rgba += row[pixel : pixel + channels].ljust(4, b"\xff")
    return Picture((width, height), bytes(rgba))


def read_chunks(file: bytes) -> dict[bytes, bytes]:
    """Chunks of one kind are joined."""
    chunks: dict[bytes, bytes] = {}
    at = len(b"\x89PNG\r\n\x1a\n")
    while at < len(file):
        length, kind = struct.unpack_from(">I4s", file, at)
        chunks[kind] = chunks.get(kind, b"") + file[at + 8 : at + 8 + length]
        at += length + 12
    return chunks


def unfilter(line: bytes, row_above: bytes, channels: int) -> bytes:
    """The line's first byte says how each of the others was predicted."""
    row = bytearray()
    for index, residual in enumerate(line[1:]):
        above = row_above[index]
        left = row[index - channels] if index >= channels else 0
        corner = row_above[index - channels] if index >= channels else 0
        predictions = [0, left, above, (left + above) // 2, paeth(left, above, corner)]
        row.append((residual + predictions[line[0]]) % 256)
    return bytes(row)


def paeth(left: int, above: int, corner: int) -> int:
    estimate = left + above - corner
    return min([left, above, corner], key=lambda neighbour: abs(estimate - neighbour))
