"""Times Scumble beside PyTorch, in one run on one machine.

    python benchmarks/against_pytorch.py cpu|gpu [--scumble PATH] [--frames LOOK ...] [--steps LOOK ...]

A look is a built-in one or a preset. A preset is first trained on data/pairs, since its weights decide whether it may
run in 16-bit floats.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch_looks
from torch.nn import functional

ROOT = Path(__file__).resolve().parent.parent
BATCH, PATCH, PAIRS = 16, 64, 12
PRESETS = ["classic", "wide"]


def microseconds(work: Callable[[], object], on_gpu: bool) -> float:
    """The median of several rounds, after one to warm up."""
    times, repeats = [], 50 if on_gpu else 3
    for _ in range(10):
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        if on_gpu:
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / repeats)
    return 1e6 * statistics.median(times[1:])


def pytorch_frame(style: Any, on_gpu: bool, compiled: bool) -> float:
    device, dtype = ("cuda", torch.float16) if on_gpu else ("cpu", torch.float32)
    network = torch_looks.network(style).to(device, dtype, memory_format=torch.channels_last)
    run = torch.compile(network, dynamic=False) if compiled else network
    frame = torch.rand(1, 4, 1080, 1920, device=device, dtype=dtype).contiguous(memory_format=torch.channels_last)
    with torch.inference_mode():
        return microseconds(lambda: run(frame), on_gpu)


def pytorch_step(style: Any, on_gpu: bool, padded: bool) -> float:
    device = "cuda" if on_gpu else "cpu"
    network = torch_looks.network(style, padded).to(device, memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, fused=True, capturable=on_gpu)
    pool = torch.rand(2, PAIRS * 256 * 384, 4, device=device)
    along = torch.arange(PATCH, device=device)
    offsets = along[:, None] * 384 + along

    def step() -> None:
        corners = torch.randint(pool.shape[1] - PATCH * 385, (BATCH, 1, 1), device=device)
        indices = (corners + offsets).flatten()
        before, after = (
            side.index_select(0, indices).view(BATCH, PATCH, PATCH, 4).permute(0, 3, 1, 2) for side in pool
        )
        optimiser.zero_grad()
        result = network(before)
        functional.mse_loss(result, torch_looks.middle(after, result)).backward()
        optimiser.step()

    if not on_gpu:
        return microseconds(step, on_gpu)
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return microseconds(graph.replay, on_gpu)


def row(work: str, baseline: str, theirs: float, ours: float) -> None:
    print(f"{work:16}{baseline:14}{theirs:10.1f} µs   Scumble {ours:9.1f} µs   {theirs / ours:5.1f} times as fast")


class Comparison:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.folder = arguments, folder
        self.on_gpu = arguments.device == "gpu"

    def scumble(self, *words: object) -> bytes:
        return subprocess.run([self.arguments.scumble, *map(str, words)], check=True, capture_output=True).stdout

    def bench(self, *words: object) -> Any:
        return json.loads(self.scumble("bench", "--json", *words))

    def file(self, look: str) -> Path:
        if look not in PRESETS:
            return ROOT / f"model/styles/{look}.json"
        out = self.folder / look
        if not out.exists():
            pairs = ["--input", ROOT / "data/pairs/before/train", "--target", ROOT / "data/pairs/sketch/train"]
            self.scumble("train", *pairs, "--preset", look, "--steps", 1000, "--device", "cpu", "--out", out)
        return out / "style.json"

    def step(self, look: str) -> None:
        file = self.file(look)
        theirs = min(pytorch_step(json.loads(file.read_text()), self.on_gpu, padded) for padded in (True, False))
        ours = self.bench(file, "--training", self.arguments.device)["microseconds"]["step"]
        row(f"{look} step", "CUDA graph" if self.on_gpu else "PyTorch", theirs, ours)

    def frame(self, look: str) -> None:
        file = self.file(look)
        style = json.loads(file.read_text())
        report = self.bench(file)
        ours = report["microseconds"]["fused" if self.on_gpu else "cpu"]
        row(f"{look} frame", "cuDNN" if self.on_gpu else "PyTorch", pytorch_frame(style, self.on_gpu, False), ours)
        if self.on_gpu:
            row(f"{look} frame", "torch.compile", pytorch_frame(style, self.on_gpu, True), ours)
            print(f"  as it ships: {json.dumps(report)}")
        if self.on_gpu and look == self.arguments.frames[0]:
            exact = self.folder / "exact.json"
            exact.write_text(json.dumps(style | {"half_precision": False}))
            print(f"  in 32-bit floats: {json.dumps(self.bench(exact)['microseconds'])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("--scumble", default=ROOT / "target/release/scumble")
    parser.add_argument("--frames", nargs="*", default=["ink", "depth", "bloom", "starry"], metavar="LOOK")
    parser.add_argument("--steps", nargs="*", default=["ink", *PRESETS], metavar="LOOK", help="with no levels or cells")
    arguments = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    machine = torch.cuda.get_device_name() if arguments.device == "gpu" else f"{torch.get_num_threads()} threads"
    print(f"PyTorch {torch.__version__} on {machine}")
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(arguments, Path(folder))
        for look in arguments.frames:
            comparison.frame(look)
        for look in arguments.steps:
            comparison.step(look)


if __name__ == "__main__":
    main()
