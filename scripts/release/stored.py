"""A release's styles, graphs and checkpoints open whole: with their notes, their layout and their progress."""

import json
import math
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from release.tools import Failure, Scumble

STYLES = ["model/styles/*.json", "examples/baked/look/style.json", "tests/formats/*/style.json"]
GRAPHS = ["data/graphs/*.json", "data/scenes/*.json", "tests/formats/*/graph.*"]
SCENES = ["data/scenes/*.toml", "tests/formats/*/scene.toml"]
CHECKPOINTS = ["tests/formats/*/checkpoint.json"]

RESUMED_SCORE_MARGIN = 1.0
"""In dB, below the score that the release reached from the same checkpoint."""


def find(source: Path, patterns: list[str]) -> list[Path]:
    """Paths within the source."""
    found: list[Path] = []
    for pattern in patterns:
        paths = sorted(source.glob(pattern))
        if not paths:
            raise Failure(f"the release has no {pattern}")
        found.extend(path.relative_to(source) for path in paths)
    return found


def breaks(scumble: Scumble) -> Iterator[str]:
    for patterns, losses in [(STYLES, style_losses), (GRAPHS, graph_losses), (CHECKPOINTS, checkpoint_losses)]:
        for file in find(scumble.folder, patterns):
            try:
                yield from (f"{file}: {loss}" for loss in losses(scumble, file))
            except Failure as failure:
                yield str(failure)


def read_json(scumble: Scumble, file: Path) -> Any:
    return json.loads((scumble.folder / file).read_text())


def style_losses(scumble: Scumble, style: Path) -> Iterator[str]:
    """Its weights show in its pixels, so this is about its notes."""
    contents = read_json(scumble, style)
    notes = {key: contents[key] for key in ["half_precision", "depth_range", "training", "scores"]}
    yield from missing(notes, scumble.json(f"info {style}"))


def graph_losses(scumble: Scumble, graph: Path) -> Iterator[str]:
    """A binary graph has its JSON twin beside it."""
    scumble.run(f"graph convert {graph} --out converted.json")
    contents = read_json(scumble, graph.with_suffix(".json"))
    del contents["version"]
    yield from missing(contents, read_json(scumble, Path("converted.json")))


def checkpoint_losses(scumble: Scumble, checkpoint: Path) -> Iterator[str]:
    """Beside a checkpoint are its pair, and the style that its run ended with."""
    folder = checkpoint.parent
    out = scumble.folder / f"resumed-{folder.name}"
    out.mkdir()
    shutil.copy(scumble.folder / checkpoint, out)
    pair = f"--input {folder}/before.png --target {folder}/after.png"
    notices = scumble.notices(f"train {pair} --out {out.name} --resume --device cpu")
    step = read_json(scumble, checkpoint)["step"]
    if f"from step {step}" not in notices:
        yield f"training doesn't say that it goes on from step {step}"

    expected = scumble.json(f"info {folder}/style.json")
    resumed = scumble.json(f"info {out.name}")
    yield from missing({key: expected[key] for key in ["layers", "levels", "training"]}, resumed)
    score = resumed["scores"]["psnr"]
    if score < expected["scores"]["psnr"] - RESUMED_SCORE_MARGIN:
        yield f"it trains on to {score:.2f} dB, where the release reached {expected['scores']['psnr']:.2f}"


def missing(stored: Any, opened: Any, key: str = "") -> Iterator[str]:
    """Each value of some JSON that other JSON lacks. The other may have further keys."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        for name, value in stored.items():
            yield from missing(value, opened.get(name), f"{key}.{name}" if key else name)
    elif isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        for index, value in enumerate(stored):
            yield from missing(value, opened[index], f"{key}[{index}]")
    elif not is_same(stored, opened):
        yield f"{key} was {json.dumps(stored):.80}, and is {json.dumps(opened):.80}"


def is_same(stored: Any, opened: Any) -> bool:
    if isinstance(stored, int | float) and isinstance(opened, int | float):
        # A 32-bit float may be printed with more digits.
        return math.isclose(stored, opened, rel_tol=1e-6)
    return bool(stored == opened)
