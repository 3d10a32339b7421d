"""A release's `examples/` build against today's crates, and draw the look."""

import re
import shutil
from collections.abc import Iterator

from release.tools import Checkout, Scumble, run

SAME_PSNR = 50.0


def breaks(scumble: Scumble, checkout: Checkout) -> Iterator[str]:
    examples = scumble.folder / "examples"
    for manifest in examples.glob("*/Cargo.toml"):
        text = re.sub(r'path = "\.\./\.\./', lambda _: f'path = "{checkout.root}/', manifest.read_text())
        manifest.write_text(text)
    # With the same lock file and build folder as scripts/check-examples, wgpu is built once for both.
    shutil.copy(checkout.root / "Cargo.lock", examples)
    target = checkout.target / "examples"
    Checkout(examples, target).cargo("build --examples")

    programs = target / "debug/examples"
    run([programs / "baked"], examples)
    run([programs / "effect", "baked/look"], examples)
    if psnr_of_drawings(scumble) < SAME_PSNR:
        yield "`effect` and `baked` draw the same look differently"
    run([programs / "effect", "identity"], examples)
    if psnr_of_drawings(scumble) >= SAME_PSNR:
        yield "`baked` draws no look"


def psnr_of_drawings(scumble: Scumble) -> float:
    return float(scumble.json("eval identity --input examples/effect.tga --target examples/baked.tga")["psnr"])
