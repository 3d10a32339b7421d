"""Counts the draws of baked fragment passes, and the bytes that they move for each pixel of a 1920x1080 frame.

    python benchmarks/fragments.py [--scumble PATH] [--with mrt] [LOOK ...]

A draw is taken to read each texture that it uses once, as it does if a cache serves the other taps.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

WIDTH, HEIGHT = 1920, 1080
PIXEL_BYTES = {"rgba8": 4, "rgba16f": 8, "rgba32f": 16}


def bytes_moved(folder: Path, passes: list[Any]) -> float:
    sizes = dict.fromkeys(["cnn_colour", "cnn_depth", "cnn_guide"], 4 * WIDTH * HEIGHT)
    total = 0
    for draw in passes:
        shader = (folder / draw["files"]["opengl"]).read_text()
        # Every draw binds the frame, if only for its size.
        reads_frame = re.search(r"\bcnn_frame_colour\(", shader)
        total += sum(sizes[name] for name in draw["inputs"] if name != "cnn_colour" or reads_frame)
        rule = draw.get("size", {"add": 0, "divide": 1})
        width, height = ((side + rule["add"]) // rule["divide"] for side in (WIDTH, HEIGHT))
        for name in [draw["output"], *draw.get("further_outputs", [])]:
            sizes[name] = PIXEL_BYTES[draw["format"]] * width * height
            total += sizes[name]
    return total / (WIDTH * HEIGHT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("looks", nargs="*", default=["ink", "depth", "bloom", "starry"])
    parser.add_argument("--scumble", default=Path(__file__).resolve().parent.parent / "target/release/scumble")
    parser.add_argument("--with", dest="options")
    arguments = parser.parse_args()
    options = ["--with", arguments.options] if arguments.options else []
    for look in arguments.looks:
        with tempfile.TemporaryDirectory() as folder:
            command = [arguments.scumble, "bake", look, "--to", "glsl", *options, "--out", folder]
            subprocess.run(command, check=True, capture_output=True)
            passes = json.loads((Path(folder) / "manifest.json").read_text())["passes"]
            print(f"{look:10}{len(passes):3} draws {bytes_moved(Path(folder), passes):6.0f} bytes a pixel")


if __name__ == "__main__":
    main()
