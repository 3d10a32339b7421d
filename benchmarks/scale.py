"""Scores `--scale`: how like its 720p self the built-in toon stays on larger frames. It needs NumPy and Pillow.

python benchmarks/scale.py [SCUMBLE]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SCENE = Path(__file__).parent.parent / "data/scenes/harbour.toml"
HEIGHT = 720


def scumble(*arguments: object) -> None:
    program = sys.argv[1:2] or ["cargo", "run", "--quiet", "--release", "--"]
    subprocess.run([*program, *map(str, arguments)], check=True, capture_output=True)


def styled(frame: Path, *flags: object) -> NDArray[np.float64]:
    """The look on a frame, shrunk to 720p."""
    result = frame.with_name("result.png")
    scumble("apply", "toon", frame, "--out", result, *flags)
    # With each pixel doubled, one of 720p covers a whole number of them.
    pixels = np.array(Image.open(result).convert("RGB")).repeat(2, axis=0).repeat(2, axis=1)
    side = len(pixels) // HEIGHT
    return np.asarray(pixels.reshape(HEIGHT, side, -1, side, 3).mean(axis=(1, 3)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        frame = Path(folder) / "frame.png"
        scumble("render", SCENE, "--size", "1280x720", "--out", frame)
        truth = styled(frame)
        print("| frame | scale | with none | with it | `--at-learned-size` |\n| --- | --- | --- | --- | --- |")
        for height in (1080, 1440, 2160):
            scumble("render", SCENE, "--size", f"{height * 16 // 9}x{height}", "--out", frame)
            scale = height / HEIGHT
            results = [
                styled(frame),
                styled(frame, "--scale", scale),
                styled(frame, "--scale", scale, "--at-learned-size"),
            ]
            scores = [f"{10 * np.log10(255**2 / np.mean((result - truth) ** 2)):.1f}" for result in results]
            print(f"| {height}p | {scale:g} | {' | '.join(scores)} |")


if __name__ == "__main__":
    main()
